"""Whole jobs in the app. A script error, or a request to anywhere else, fails its test."""

import io

import duckdb
import polars as pl
import pytest

from support import browser
from support.pictured import AWKWARD_TEXTS

DROP = """([name, text]) => {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""
TRY_ROWS = """(rows) => rows.map((row) => {
  for (const field of document.querySelectorAll("[data-column]")) {
    const text = row[field.labels[0].textContent] ?? "";
    field.value = [...(field.options ?? [])].find((each) => each.text === text)?.value ?? text;
  }
  document.querySelector("#cells").dispatchEvent(new Event("input"));
  return document.querySelector("output").textContent;
})"""


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as running:
        yield running


@pytest.fixture
def new_tab(chromium, client):
    context, faults = chromium.new_context(viewport={"width": 1400, "height": 900}), []
    context.set_default_timeout(180_000)  # The first fit may have to compile.
    context.on("weberror", lambda error: faults.append(str(error.error)))
    own = (client.address, "blob:")
    context.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))

    def opened():
        page = context.new_page()
        page.goto(client.address)
        return page

    yield opened
    context.close()
    assert faults == []


def settle(page):
    """Wait until the page has the answers to all that was done."""
    page.wait_for_selector(
        "body:not([aria-busy='true']) #node-details[aria-busy='false']", state="attached"
    )


def first_step(page):
    return page.locator("#node .branches dt").first.inner_text()


def tab_to(page, selector, key="Tab"):
    for _ in range(80):
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press(key)
    pytest.fail(f"{selector} is not in the Tab order")


def check_sql_against_the_screen(page, download, loans):
    texts, rows = pl.read_csv(loans, infer_schema=False), pl.read_csv(loans)
    sql = download.path().read_text("utf-8")
    answers = [answer for (answer,) in duckdb.from_arrow(rows.to_arrow()).select(sql).fetchall()]
    page.click("#row-tab")
    assert page.evaluate(TRY_ROWS, texts.to_dicts()[::4]) == answers[::4]
    assert len(set(answers)) == 2


def test_a_whole_job_by_mouse(new_tab, loans):
    page = new_tab()
    page.evaluate(DROP, ["loans.csv", loans.decode()])
    page.get_by_label("Use of loan_id").select_option("ignore")
    page.wait_for_selector("tr.ignore")
    page.select_option("#option-target", "outcome")
    page.select_option("#option-algorithm", "cart")
    page.click("#more summary")
    page.fill("#option-max_depth", "3")
    page.click("#build")
    settle(page)
    learnt = page.inner_text("#validation-score")

    page.click("#prune")
    settle(page)
    assert page.locator("[data-node]").count() == 1
    page.click("#candidates tbody tr:first-child td button")
    settle(page)
    before = first_step(page)
    box = page.locator("#node .histogram").bounding_box()
    page.mouse.click(box["x"] + box["width"] * 0.6, box["y"] + 60)
    settle(page)
    assert (
        before
        != first_step(page)
        == f"{page.inner_text('[for=threshold]')} {page.input_value('#threshold')}"
    )

    page.click("[data-node='1'] .box")
    settle(page)
    page.select_option("#split-column", label="purpose")
    settle(page)
    selects = page.locator("#groups select").all()
    for at, select in enumerate(selects):
        select.select_option(index=min(at, 2))
    page.click("#apply")
    settle(page)
    assert first_step(page) == f"purpose = {page.inner_text('#groups tbody th')}"
    assert page.locator("#node .branches dt").count() == 3
    page.click("[data-node='2'] .box")
    settle(page)
    page.click("#grow")
    settle(page)
    grown = page.inner_text("#growth-state")
    page.click("#undo")
    settle(page)
    assert "4 of 4 leaves" in page.inner_text("#growth-state") != grown
    assert page.locator("#tree .beside").count() == 4
    page.click("#redo")
    settle(page)
    page.reload()
    settle(page)
    assert page.inner_text("#growth-state") == grown
    assert page.inner_text("#validation-score") != learnt
    page.wait_for_selector("#node math")

    for kind, start in {
        "model": "{",
        "picture": "<svg",
        "report": "<!doctype",
        "sql": "CASE",
    }.items():
        page.click("#downloads summary")
        with page.expect_download() as download:
            page.click(f"[data-download='{kind}']")
        assert download.value.path().read_text("utf-8").lstrip().startswith(start)
    assert download.value.suggested_filename == "outcome.sql"
    check_sql_against_the_screen(page, download.value, loans)


def test_a_whole_job_by_keyboard(new_tab, loans):
    page = new_tab()
    press, write = page.keyboard.press, page.keyboard.insert_text
    tab_to(page, "#pasted")
    write(pl.read_csv(io.BytesIO(loans)).drop("loan_id").write_csv(separator="\t"))
    press("Tab")
    press("Enter")
    page.wait_for_selector("#columns table")
    tab_to(page, "#option-max_leaves")
    write("4")
    press("Enter")
    settle(page)

    tab_to(page, "[data-node]")
    press("Delete")
    settle(page)
    assert page.locator("[data-node]:focus").count() == page.locator("[data-node]").count() == 1
    tab_to(page, "#split-column")
    page.keyboard.type("income")
    settle(page)
    tab_to(page, "#threshold")
    write("55,000")
    press("Enter")
    settle(page)
    assert first_step(page).startswith("income ≤ 55,000")
    tab_to(page, "#threshold-slider", "Shift+Tab")
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        press(key)
    settle(page)
    assert not first_step(page).startswith("income ≤ 55,000")
    press("Control+z")
    settle(page)
    assert first_step(page).startswith("income ≤ 55,000")

    tab_to(page, "[data-node]", "Shift+Tab")
    press("ArrowDown")
    settle(page)
    tab_to(page, "#grow")
    press("Enter")
    settle(page)
    tab_to(page, "#downloads summary", "Shift+Tab")
    press("Enter")
    tab_to(page, "[data-download='sql']")
    with page.expect_download() as download:
        press("Enter")
    check_sql_against_the_screen(page, download.value, loans)


def test_the_menu_of_columns_outlasts_a_choice_and_so_keeps_the_letters_typed(new_tab, loans):
    page = new_tab()
    page.evaluate(DROP, ["loans.csv", loans.decode()])
    page.wait_for_selector("#columns table")
    page.click("#build")
    settle(page)
    menu = page.query_selector("#split-column")
    menu.select_option(label="housing")
    settle(page)
    assert page.locator("#split-form #groups").count() == 1
    page.get_by_role("button", name="debt_ratio", exact=True).click()
    settle(page)
    assert menu.evaluate("(menu) => menu.isConnected")
    assert page.inner_text("#split-column option:checked") == "debt_ratio"
    assert page.inner_text("label[for='threshold']") == "debt_ratio ≤"


def test_a_table_that_is_misread_is_corrected_in_the_page(new_tab):
    page = new_tab()
    page.fill("#pasted", "day;answer\n01/02/2031;yes\n03/04/2031;no\n05/06/2031;\n")
    page.click("#paste button")
    assert "--dates" in page.inner_text("#verdict .caution")
    page.select_option("#option-dates", "month-first")
    page.wait_for_selector("#columns >> text=2031-01-02")
    page.click("#build")
    assert "--drop-missing-target" in page.inner_text("#problem:visible")
    page.check("#option-drop_missing_target")
    page.click("#build")
    settle(page)
    assert page.inner_text("#node .contents").startswith("2 rows")


def test_two_tabs_share_the_tree_and_a_refusal_is_shown(new_tab, client, loans):
    client.upload(loans)
    client.build(algorithm="cart", max_depth=2, ignore=["loan_id"])
    page = new_tab()
    # Asking for the arithmetic would tell the page of the other tab's edit before the click does.
    page.wait_for_selector("#node-details .gainwood-explanation", state="attached")
    page.fill("#threshold", "-7")
    page.click("#apply")
    assert "without rows" in page.inner_text("#problem:visible")
    client.edit("prune", node=1)
    page.click("#prune")
    assert "another tab" in page.inner_text("#problem:has-text('tab')")
    assert page.locator("[data-node]").count() == 5
    other = new_tab()
    settle(other)
    other.click("#undo")
    settle(other)
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.wait_for_selector("[data-node='6']")


def test_awkward_text_stays_text_on_every_screen_and_fits_a_phone(new_tab, client):
    name = AWKWARD_TEXTS[0] + AWKWARD_TEXTS[1]
    table = pl.DataFrame({name: AWKWARD_TEXTS * 6, f"{name}?": AWKWARD_TEXTS[:2] * 36})
    client.upload(table.write_csv().encode(), name)
    page = new_tab()
    page.set_viewport_size({"width": 390, "height": 800})

    def check():
        assert name in page.inner_text("body")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

    page.wait_for_selector("#columns table")
    check()
    page.select_option("#option-algorithm", "id3")
    page.click("#build")
    settle(page)
    check()
    page.goto(client.address + "start")
    check()
