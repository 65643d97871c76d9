// The tree on paper: in as many parts as it takes for each to fit a page at a legible size.

// At this scale the smallest type of a card is 6 pt.
const PRINTED_SCALE = 0.8;
// In pixels: what A4 and Letter both leave for a picture under its heading.
const PAGES = { portrait: { width: 670, height: 800 }, landscape: { width: 930, height: 540 } };
const MOST_PRINTED_SPLITS = 60;
const PART_MARGIN = 8;

/** Layouts that fit the page and together hold all of `splits`, given in the order of growth. */
function divideIntoParts(scene, splits, page) {
  const parts = [];
  const waiting = [[0, splits.length ? scene.figures[0].children : []]];
  while (waiting.length) {
    const [root, branches] = waiting.shift();
    const opened = new Map([[root, []]]);
    const arrange = () => new Layout(scene, (node) => opened.get(node) ?? [], root);
    const tryOpening = (node, children) => {
      const before = opened.get(node) ?? [];
      opened.set(node, children);
      const box = arrange().bounds();
      const fits = ["width", "height"].every(
        (side) => (box[side] + 2 * PART_MARGIN) * PRINTED_SCALE <= page[side],
      );
      if (!fits) opened.set(node, before);
      return fits;
    };
    // A wide fan goes on in a further part with the same root.
    let taken = 1;
    opened.set(root, branches.slice(0, taken));
    while (taken < branches.length && tryOpening(root, branches.slice(0, taken + 1))) taken++;
    const continued = [];
    const shown = new Set(opened.get(root));
    for (const node of splits) {
      if (!shown.has(node)) continue;
      const { children } = scene.figures[node];
      if (tryOpening(node, children)) children.forEach((child) => shown.add(child));
      else continued.push(node);
    }
    const layout = arrange();
    parts.push({ layout, continued });
    continued.sort((one, other) => layout.centres.get(one) - layout.centres.get(other));
    const rest = taken < branches.length ? [[root, branches.slice(taken)]] : [];
    waiting.unshift(...rest, ...continued.map((node) => [node, scene.figures[node].children]));
  }
  return parts;
}

function printedPart(canvas, { cards, edges }, { layout, continued }, partAt) {
  const drawing = canvas.cloneNode(false);
  for (const name of ["id", "role", "class", "aria-describedby"]) drawing.removeAttribute(name);
  const lines = svg("g", { fill: "none" });
  drawing.append(lines);
  for (const node of layout.nodes) {
    const card = svg("g", {}, ...cards.get(node).cloneNode(true).children);
    const edge = node === layout.root ? undefined : edges.get(node).cloneNode();
    card.querySelector(".toggle")?.remove();
    // The caption gives the way to the root of a part, so its label goes.
    if (!edge) card.replaceChildren(card.querySelector(".box"));
    for (const name of ["class", "data-edge"]) edge?.removeAttribute(name);
    layout.place(node, card, edge);
    if (continued.includes(node)) {
      const { width, height } = layout.scene.figures[node];
      const text = say("see_part", { part: partAt(node) });
      card.append(svg("text", { x: width / 2, y: height + 12, class: "onward" }, text));
    }
    drawing.append(card);
    if (edge) lines.append(edge);
  }
  const box = layout.bounds();
  const [width, height] = [box.width + 2 * PART_MARGIN, box.height + 2 * PART_MARGIN];
  const viewBox = `${box.x - PART_MARGIN} ${box.y - PART_MARGIN} ${width} ${height}`;
  return setAttributes(drawing, { viewBox, width: width * PRINTED_SCALE });
}

/** Fill `#paper` with a small tree whole, or with the splits of a large one that are shown. */
function drawForPaper({ canvas, picture, data, router, layout }) {
  const { scene, model, growth } = data;
  const isSmall = growth.splits <= MOST_PRINTED_SPLITS;
  const splits = growth.order.filter(
    (node) => isSmall || (layout.has(node) && layout.childrenOf(node).length),
  );
  const pages = Object.entries(PAGES).map(([orientation, page]) => {
    const parts = divideIntoParts(scene, splits, page);
    const partAt = (node) => 1 + parts.findIndex((part) => part.layout.root === node);
    const figures = parts.map((part, at) => {
      const way = router
        .path(part.layout.root)
        .slice(1)
        .map((node) => model.shortConditions[node] ?? model.conditions[node]);
      const title = html("b", {}, say("part_of", { part: at + 1, parts: parts.length }));
      const caption = parts.length > 1 ? html("figcaption", {}, title, " ", way.join(" → ")) : "";
      return html("figure", {}, caption, printedPart(canvas, picture, part, partAt));
    });
    return html("div", { class: orientation }, ...figures);
  });
  const isCut = splits.length < growth.splits;
  byId("paper").replaceChildren(...pages, isCut ? note(growthState(data, layout)) : "");
}
