// The picture of the tree. The cards come drawn; this moves, hides and marks them, and keeps no
// state of its own.

/** Find the cards and edges in the canvas, and make the cards the items of a tree widget. */
function adoptPicture(canvas, { scene, model, beside }) {
  const picture = { cards: new Map(), edges: new Map() };
  for (const edge of canvas.querySelectorAll("[data-edge]")) {
    picture.edges.set(Number(edge.dataset.edge), edge);
  }
  for (const card of canvas.querySelectorAll("[data-node]")) {
    const node = Number(card.dataset.node);
    const figure = scene.figures[node];
    picture.cards.set(node, card);
    setAttributes(card, { role: "treeitem", "aria-level": figure.depth + 1 });
    card.querySelector("title").textContent = [
      nodeTitle(model, node),
      model.conditions[node],
      model.contents[node],
    ]
      .filter(Boolean)
      .join("\n");
    if (figure.children.length) card.append(foldingCircle(figure, scene.downward));
    else if (node in beside) {
      card.append(
        svg(
          "text",
          { class: "beside", x: figure.width / 2, y: figure.height + 11 },
          beside[node].rate,
        ),
      );
    }
  }
  return picture;
}

function foldingCircle({ width, height }, downward) {
  const place = downward ? `${width / 2} ${height + 5}` : `${width + 5} ${height / 2}`;
  return svg(
    "g",
    { class: "toggle", transform: `translate(${place})` },
    svg("circle", { r: 16, class: "reach" }),
    svg("circle", { r: 8 }),
    svg("path", { d: "M-4 0h8" }),
    svg("path", { d: "M0 -4v8", class: "upright" }),
  );
}

/** Show the nodes of a layout. `current` takes the keyboard; `marked` is a row's path. */
function drawPicture(canvas, { cards, edges }, layout, current, marked) {
  canvas.classList.toggle("marking", marked.size > 0);
  for (const [node, card] of cards) {
    for (const part of [card, edges.get(node)]) {
      part?.classList.toggle("gone", !layout.has(node));
      part?.classList.toggle("marked", marked.has(node));
    }
    setAttributes(card, { tabindex: node === current ? 0 : -1, "aria-selected": node === current });
    if (!layout.has(node)) continue;
    layout.place(node, card, edges.get(node));
    if (layout.scene.figures[node].children.length) {
      card.setAttribute("aria-expanded", layout.childrenOf(node).length > 0);
    }
  }
}

/** The node that an arrow key or Home leads to from `node`; undefined for another key. */
function neighbour(layout, node, key) {
  const { figures, downward } = layout.scene;
  const { depth, parent, children } = figures[node];
  const level = layout.nodes.filter((each) => figures[each].depth === depth);
  const [up, down, previous, next] = downward
    ? ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"]
    : ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];
  return {
    [up]: Math.max(parent, 0),
    [down]: children[0] ?? node,
    [previous]: level[level.indexOf(node) - 1] ?? node,
    [next]: level[level.indexOf(node) + 1] ?? node,
    Home: 0,
  }[key];
}
