// The mouse, the keyboard and the printer, wired to the explorer's actions.

const onClick = (id, action) => byId(id).addEventListener("click", action);

function listenToReader(explorer) {
  const { canvas, camera } = explorer;
  byId("step").addEventListener("input", ({ target }) => explorer.growTo(target.valueAsNumber));
  onClick("step-back", () => explorer.growTo(explorer.shownSplits.length - 1));
  onClick("step-on", () => explorer.growTo(explorer.shownSplits.length + 1));
  onClick("unfold", () => explorer.unfoldAll());
  onClick("zoom-in", () => camera.zoom(ZOOM_STEP));
  onClick("zoom-out", () => camera.zoom(1 / ZOOM_STEP));
  onClick("fit", () => explorer.fit());
  onClick("node-tab", () => explorer.openTab("node"));
  onClick("row-tab", () => explorer.openTab("row"));

  canvas.addEventListener("click", ({ target }) => {
    const card = target.closest("[data-node]");
    if (!card || camera.wasDragged) return;
    if (target.closest(".toggle")) explorer.toggle(Number(card.dataset.node));
    else explorer.select(Number(card.dataset.node));
  });
  canvas.addEventListener("keydown", (event) => pressInTree(explorer, event));

  const form = byId("cells");
  form.addEventListener("input", () => {
    const fields = [...form.querySelectorAll("[data-column]")];
    explorer.fillIn(Object.fromEntries(fields.map((field) => [field.dataset.column, field.value])));
  });
  form.addEventListener("reset", () => explorer.fillIn({}));
  form.addEventListener("submit", (event) => event.preventDefault());

  // On the document, since the app replaces the sections that hold these.
  document.addEventListener("click", (event) => {
    const heading = event.target.closest("[data-sort]");
    if (heading) explorer.update({ sort: sortAfterClick(heading) });
    const link = event.target.closest("[data-show]");
    if (!link) return;
    event.preventDefault();
    byId("explorer").scrollIntoView();
    explorer.visit(Number(link.dataset.show));
  });

  let lastWidth = innerWidth;
  addEventListener("resize", () => {
    if (matchMedia("print").matches || !explorer.layout) return;
    // A phone changes the height alone whenever its address bar slides away.
    if (innerWidth === lastWidth) camera.moveTo(...camera.position);
    else explorer.fit();
    lastWidth = innerWidth;
  });
  addEventListener("beforeprint", () => drawForPaper(explorer));
}

function pressInTree(explorer, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { camera, current, layout } = explorer;
  const next = neighbour(layout, current, event.key);
  const action = {
    Enter: () => explorer.toggle(current),
    " ": () => explorer.toggle(current),
    "+": () => camera.zoom(ZOOM_STEP),
    "=": () => camera.zoom(ZOOM_STEP),
    "-": () => camera.zoom(1 / ZOOM_STEP),
    0: () => explorer.fit(),
  }[event.key];
  if (next === undefined && !action) return;
  event.preventDefault();
  if (action) action();
  else explorer.visit(next);
}
