// Sorting the table of rules. A cell sorts by its `data-key`, or else by its text.

/** The order that a click on a heading asks for. Figures go largest first at the first click. */
function sortAfterClick(heading) {
  const before = heading.getAttribute("aria-sort");
  const descends = before ? before === "ascending" : heading.classList.contains("figure");
  return { by: heading.dataset.sort, descends };
}

function sortRules(table, { by, descends }) {
  const headings = [...table.tHead.rows[0].cells];
  const at = headings.findIndex((heading) => heading.dataset.sort === by);
  if (at < 0) return;
  const collator = new Intl.Collator(LANGUAGE, { numeric: true });
  const compare = (one, other) =>
    "key" in one.dataset
      ? one.dataset.key - other.dataset.key
      : collator.compare(one.textContent, other.textContent);
  const rows = [...table.tBodies[0].rows];
  rows.sort((one, other) => compare(one.cells[at], other.cells[at]) * (descends ? -1 : 1));
  table.tBodies[0].append(...rows);
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[at].setAttribute("aria-sort", descends ? "descending" : "ascending");
  table.closest(".scroll").scrollTop = 0;
}
