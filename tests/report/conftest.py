"""Opening a report in the browser. Any console message or request fails the test that caused it."""

import pytest

from gainwood.cli import run
from support import browser


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as running:
        yield running


@pytest.fixture
def show(chromium, tmp_path):
    page, complaints = chromium.new_page(viewport={"width": 1400, "height": 1000}), []
    page.set_default_timeout(10_000)
    path = tmp_path / "report.html"
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("request", lambda sent: sent.url == path.as_uri() or complaints.append(sent.url))

    def opened(html, width=1400, height=1000):
        path.write_text(html, "utf-8")
        page.set_viewport_size({"width": width, "height": height})
        page.goto(path.as_uri())
        page.wait_for_selector("#node h3")
        return page

    yield opened
    page.close()
    assert complaints == []


@pytest.fixture
def report(tmp_path):
    """A function that gives the page that `gainwood report` writes with some arguments."""

    def written(*arguments):
        path = tmp_path / "written.html"
        assert run(["report", *map(str, arguments), "-o", str(path)]) == 0
        return path.read_text("utf-8")

    return written
