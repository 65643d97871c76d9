"""The built manual works with no network, from a folder and from a server."""

import functools
import http.server
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.browser import chromium

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "docs", folder / "docs")
    shutil.copy(ROOT / "mkdocs.yml", folder)
    subprocess.run([sys.executable, "-m", "zensical", "build"], cwd=folder, check=True)
    return folder / "site"


@pytest.fixture(scope="module")
def served(site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def page(site, served):
    """A page whose test fails on a script error, a missing file or a request to another host."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1400, "height": 900})
        page.route(lambda url: not url.startswith((f"{site.as_uri()}/", f"{served}/")), refuse)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        yield page
    assert faults == []


def test_each_page_opens_styled_from_a_folder(site, page):
    for path in sorted((ROOT / "docs").glob("*.md")):
        page.goto((site / f"{path.stem}.html").as_uri())
        expect(page.locator("header.md-header")).to_have_css("position", "sticky")
        assert [cell for cell in page.locator("td").all_inner_texts() if "\\|" in cell] == []
        assert page.locator("nav.md-nav--primary a.md-nav__link--active").count(), "not in the menu"
    page.goto((site / "commands.html").as_uri())
    expect(page.locator("td code", has_text="--lang en|ru|zh").first).to_be_visible()


@pytest.mark.parametrize("place", ["folder", "server"])
def test_search_leads_to_a_page(place, site, served, page):
    home = site.as_uri() if place == "folder" else served
    page.goto(f"{home}/index.html")
    page.locator(".md-search__button").click()
    page.get_by_placeholder("Search").press_sequentially("Snowflake")
    page.locator("a[href*='export.html']", has_text="Snowflake").first.click()
    expect(page.locator("h1")).to_contain_text("Export")
