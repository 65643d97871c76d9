// The layout of draw/layout.py and draw/scene.py. The page needs its own, since what is left after
// folding is laid out with no Python at hand. tests/report/test_explorer.py holds the two equal.
// An outline holds, for each level of a subtree, its [start, end] from the root's centre.

/** Each node's centre across the tree. `nodes` lists parents before their children. */
function tidy(nodes, childrenOf, breadthOf, gap) {
  const outlines = new Map();
  const fromParent = new Map();
  for (const node of [...nodes].reverse()) {
    const below = childrenOf(node);
    const [outline, places] = pack(
      below.map((child) => outlines.get(child)),
      gap,
    );
    const middle = (places[0] + places.at(-1)) / 2;
    below.forEach((child, at) => fromParent.set(child, places[at] - middle));
    const half = breadthOf(node) / 2;
    const centred = outline.map(([start, end]) => [start - middle, end - middle]);
    outlines.set(node, [[-half, half], ...centred]);
  }
  const [root] = nodes;
  const centres = new Map([[root, -Math.min(...outlines.get(root).map(([start]) => start))]]);
  for (const node of nodes) {
    for (const child of childrenOf(node)) {
      centres.set(child, centres.get(node) + fromParent.get(child));
    }
  }
  return centres;
}

function pack(outlines, gap) {
  const mirror = (outline) => outline.map(([start, end]) => [-end, -start]);
  const mirrored = pushTogether(outlines.map(mirror).reverse(), gap).reverse();
  const places = pushTogether(outlines, gap).map((place, at) => (place - mirrored[at]) / 2);
  const joint = [];
  outlines.forEach((outline, at) => {
    outline.forEach(([start, end], level) => {
      joint[level] = [joint[level]?.[0] ?? start + places[at], end + places[at]];
    });
  });
  return [joint, places];
}

function pushTogether(outlines, gap) {
  const ends = [];
  return outlines.map((outline, at) => {
    const overlaps = outline.slice(0, ends.length).map(([start], level) => ends[level] - start);
    const place = at ? Math.max(...overlaps) + gap : 0;
    outline.forEach(([, end], level) => (ends[level] = end + place));
    return place;
  });
}

// Below a card, for the circle that folds it.
const TOGGLE_ROOM = 14;

/** Where the cards and edges go, of the part of a scene that `childrenOf` reaches from `root`. */
class Layout {
  constructor(scene, childrenOf, root = 0) {
    Object.assign(this, { scene, childrenOf, root, nodes: [root] });
    const { figures, gap, stem, curve } = scene;
    for (const node of this.nodes) this.nodes.push(...childrenOf(node));
    this.centres = tidy(this.nodes, childrenOf, (node) => figures[node].breadth, gap);
    const top = figures[root].depth;
    const rows = [];
    for (const node of this.nodes) (rows[figures[node].depth] ??= []).push(node);
    this.levels = { [top]: { curves: 0, labels: 0, cards: 0, end: figures[root].length } };
    for (let depth = top + 1; depth < rows.length; depth++) {
      const most = (measure) => Math.max(...rows[depth].map(measure));
      const sweep = most((node) =>
        Math.abs(this.centres.get(node) - this.centres.get(figures[node].parent)),
      );
      const curves = this.levels[depth - 1].end;
      const room = Math.min(Math.max(curve.factor * Math.sqrt(sweep), curve.least), curve.most);
      const labels = curves + Math.floor(room);
      const cards = labels + most((node) => figures[node].labelLength) + stem;
      const end = cards + most((node) => figures[node].length);
      this.levels[depth] = { curves, labels, cards, end };
    }
  }

  has(node) {
    return this.centres.has(node);
  }

  point(across, along) {
    return this.scene.downward ? [across, along] : [along, across];
  }

  /** The box around the cards and labels of some nodes. */
  bounds(nodes = this.nodes) {
    const spans = nodes.map((node) => {
      const { breadth, depth, length } = this.scene.figures[node];
      const [centre, { labels, cards }] = [this.centres.get(node), this.levels[depth]];
      return [centre - breadth / 2, labels, centre + breadth / 2, cards + length + TOGGLE_ROOM];
    });
    const extreme = (pick, at) => pick(...spans.map((span) => span[at]));
    const [x, y] = this.point(extreme(Math.min, 0), extreme(Math.min, 1));
    const [right, bottom] = this.point(extreme(Math.max, 2), extreme(Math.max, 3));
    return { x, y, width: right - x, height: bottom - y };
  }

  /** Move a node's card, and the edge that leads to it, to their places. */
  place(node, card, edge) {
    const { figures, downward } = this.scene;
    const { depth, parent, port, width, height } = figures[node];
    const [end, { curves, labels, cards }] = [this.centres.get(node), this.levels[depth]];
    const at = this.point.bind(this);
    const corner = at(end - (downward ? width : height) / 2, cards);
    card.setAttribute("transform", `translate(${corner.join(" ")})`);
    if (node === this.root) return;
    const exit = this.levels[depth - 1].cards + figures[parent].length;
    const [start, middle] = [this.centres.get(parent) + port, (curves + labels) / 2];
    const curve = `C${at(start, middle)} ${at(end, middle)} ${at(end, labels)}`;
    edge.setAttribute("d", `M${at(start, exit)}L${at(start, curves)}${curve}L${at(end, cards)}`);
  }
}
