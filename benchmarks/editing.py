"""How long an edit takes to show in the app: from the click to the next painted frame.

python benchmarks/editing.py [ROWS ...]
"""

import shutil
import statistics
import sys
import tempfile
import threading
from io import BytesIO
from pathlib import Path

import numpy as np
import polars as pl
from playwright.sync_api import sync_playwright

from gainwood.app.choices import choices_of
from gainwood.app.server import Server
from gainwood.app.session import Session
from gainwood.app.store import Store, TableBytes

REPEATS = 5
TIMED_CLICK = """async (selector) => {
  const shown = new Promise((resolve) => {
    new MutationObserver(resolve).observe(document.querySelector("#tree"), { childList: true });
  });
  const start = performance.now();
  document.querySelector(selector).click();
  await shown;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return (performance.now() - start) / 1000;
}"""
# Each is made at the root, which holds all the rows.
EDITS = {
    "move the threshold": "#apply",
    "split on another column": "#candidates tbody tr:nth-child(2) td button",
    "prune": "#prune",
}


def table(n_rows: int) -> TableBytes:
    """16 columns of numbers and 4 of categories, with two classes."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(n_rows, 16)).round(3)
    words = {f"word_{at}": rng.choice(list("abcdefgh"), n_rows) for at in range(4)}
    score = numbers[:, 0] + numbers[:, 1] * numbers[:, 2] + rng.normal(size=n_rows)
    file = BytesIO()
    pl.DataFrame(numbers).with_columns(**words, y=score > 1).write_parquet(file)
    return TableBytes("table.parquet", file.getvalue())


def measure(page, n_rows: int, folder: Path) -> None:
    session = Session(Store(folder), "en")
    session.open(table(n_rows), choices_of({"target": ["y"], "max_leaves": ["16"]}))
    server = Server(session)
    thread = threading.Thread(target=server.run)
    thread.start()

    def timed(selector: str) -> float:
        page.wait_for_selector("#node-details[aria-busy='false'] math", timeout=0)
        if selector == "#apply":
            page.fill("#threshold", "0.25")
        return page.evaluate(TIMED_CLICK, selector)

    try:
        page.goto(server.guard.address)
        for name, selector in EDITS.items():
            seconds = [(timed(selector), timed("#undo"))[0] for _ in range(REPEATS)]
            median, slowest = statistics.median(seconds), max(seconds)
            print(f"{n_rows:>10,} rows  {name:<24} median {median:.3f} s, slowest {slowest:.3f} s")
    finally:
        server.stop()
        thread.join()


def main() -> None:
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for n_rows in map(int, sys.argv[1:] or [100_000, 1_000_000]):
            measure(browser.new_page(viewport={"width": 1400, "height": 900}), n_rows, Path(folder))


if __name__ == "__main__":
    main()
