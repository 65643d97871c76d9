"""Debian's chromium, driven by Playwright, and a measure of the text in a picture."""

from contextlib import contextmanager

from support import needs

# Text that overlaps other text, sticks out of its box or leaves the picture, as a browser sets it.
TEXT_FAULTS = """(svg) => {
  const whole = svg.getBoundingClientRect(), faults = [], slack = 0.6;
  const within = (a, b) => a.left >= b.left - slack && a.right <= b.right + slack
    && a.top >= b.top - slack && a.bottom <= b.bottom + slack;
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > slack
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack;
  const measured = (selector) => [...svg.querySelectorAll(selector)]
    .map((each) => [each, each.getBoundingClientRect()]);
  const texts = measured("text");
  for (const [text, box] of texts) {
    const frame = text.closest("[data-node]")
      && (text.parentNode.querySelector(".frame") ?? text.parentNode.querySelector("rect"));
    if (!within(box, frame ? frame.getBoundingClientRect() : whole)) {
      faults.push(`clipped: ${text.textContent}`);
    }
  }
  const nodes = measured("[data-node]");
  for (const [node, box] of nodes) {
    if (!within(box, whole)) faults.push(`outside: ${node.textContent}`);
  }
  for (const group of [texts, nodes]) {
    group.forEach(([one, a], at) => group.slice(0, at).forEach(([other, b]) => {
      if (meet(a, b)) faults.push(`overlap: ${one.textContent} / ${other.textContent}`);
    }));
  }
  return texts.length ? faults : ["no text"];
}"""


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = needs.program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


def text_faults(page):
    return page.locator("svg").evaluate(TEXT_FAULTS)
