// The one view state of the page, the actions that change it, and the drawing that follows from it.
//
//   folded     the splits that the reader has closed
//   selected   the node in the panel; it need not be drawn
//   tab        "node", or "row" while a row is tried
//   texts      that row's fields, by column
//   sort       the order of the rules, once a heading is clicked
//   lookedAt   where the camera stood before the row was tried
//
// All else is worked out in `draw`. A tried row unfolds its path there, and so leaves no trace.

const ZOOM_STEP = 1.3;
const READABLE_SCALE = 0.65;
// Seeing the whole tree is worth somewhat smaller print.
const WHOLE_TREE_SCALE = 0.5;
const MOST_FIRST_SPLITS = 40;

class Explorer {
  /** `drawDetails(element, node)` shows what only the table can tell of a node. */
  constructor(drawDetails) {
    Object.assign(this, { drawDetails, canvas: byId("tree") });
    this.camera = new Camera(this.canvas);
    document.body.classList.add("live");
    listenToReader(this);
  }

  /** Take up the tree that is in the canvas. After an earlier one, the view is carried over. */
  load(data) {
    const [router, earlier] = [new Router(data.model), this.router];
    const anchor = earlier && this.cornerOf(this.current);
    Object.assign(this, { data, router, picture: adoptPicture(this.canvas, data) });
    if (earlier) {
      const { folded, selected } = this.state;
      const moved = (node) => router.nearest(earlier.branchesTo(node));
      const isKept = (node) => router.path(moved(node)).length === earlier.path(node).length;
      const stillFolded = new Set([...folded].filter(isKept).map(moved));
      this.state = { ...this.state, folded: stillFolded, selected: moved(selected) };
    } else {
      this.state = {
        folded: this.foldedAfter(this.readableSplits()),
        selected: 0,
        tab: "node",
        texts: {},
      };
    }
    byId("step").max = data.growth.order.length;
    byId("fields").replaceChildren(...rowFields(data.model, this.state.texts));
    this.draw({});
    if (!earlier || this.scaleToFit(this.layout) >= WHOLE_TREE_SCALE) this.fit();
    else this.keepInPlace(this.current, anchor);
  }

  update(changes) {
    const before = this.state;
    this.state = { ...before, ...changes };
    this.draw(before);
  }

  /** Bring the page in line with the state. Costly parts are left alone if they are as `before`. */
  draw(before) {
    const { data, router, state } = this;
    const row = state.tab === "row" ? tryRow(data.model, router, state.texts) : undefined;
    const marked = new Set(row?.result?.reached);
    this.layout = this.arrange(without(state.folded, marked));
    if (marked.size && this.scaleToFit(this.layout) < READABLE_SCALE) {
      // Too much is unfolded to read the path, so all that is beside it folds.
      this.layout = this.arrange(without(data.growth.order, marked));
    }
    this.current = router.path(state.selected).findLast((node) => this.layout.has(node));
    drawPicture(this.canvas, this.picture, this.layout, this.current, marked);

    const growth = growthState(data, this.layout);
    byId("growth-state").textContent = growth;
    setAttributes(byId("step"), { "aria-valuetext": growth }).value = this.shownSplits.length;
    for (const tab of ["node", "row"]) {
      byId(tab).hidden = tab !== state.tab;
      byId(`${tab}-tab`).setAttribute("aria-selected", tab === state.tab);
    }
    if (row) drawRow(data.model, router, row);
    if (state.selected !== before.selected) {
      byId("node-summary").replaceChildren(...nodeSummary(data, router, state.selected));
      this.drawDetails(byId("node-details"), state.selected);
      if ("selected" in before) byId("node").scrollTop = 0;
    }
    if (state.sort !== before.sort) sortRules(document.querySelector("#rules table"), state.sort);
  }

  arrange(folded) {
    const { scene } = this.data;
    return new Layout(scene, (node) => (folded.has(node) ? [] : scene.figures[node].children));
  }

  /** The splits on the screen, in the order of growth. */
  get shownSplits() {
    const { layout } = this;
    return this.data.growth.order.filter(
      (node) => layout.has(node) && layout.childrenOf(node).length,
    );
  }

  /** What is folded on the screen. An action on the tree goes on from that, in either tab. */
  get shownFolded() {
    return new Set(
      this.data.growth.order.filter((node) => this.layout.childrenOf(node).length === 0),
    );
  }

  foldedAfter(splits) {
    return new Set(this.data.growth.order.slice(splits));
  }

  /** As many splits as can be read without zooming. */
  readableSplits() {
    const all = this.data.growth.order.length;
    const scaleOf = (splits) => this.scaleToFit(this.arrange(this.foldedAfter(splits)));
    if (scaleOf(all) >= WHOLE_TREE_SCALE) return all;
    let splits = 1;
    while (splits < Math.min(all, MOST_FIRST_SPLITS) && scaleOf(splits + 1) >= READABLE_SCALE)
      splits++;
    return splits;
  }

  scaleToFit(layout) {
    return this.camera.scaleToFit(layout.bounds());
  }

  fit() {
    this.camera.fit(this.layout.bounds());
  }

  cornerOf(node) {
    return this.layout.bounds([node]);
  }

  /** Follow a node that has moved from `corner`, and show its branches as far as there is room. */
  keepInPlace(node, corner) {
    const { camera, layout } = this;
    const { x, y } = this.cornerOf(node);
    camera.moveTo(camera.x + x - corner.x, camera.y + y - corner.y);
    camera.reveal(layout.bounds([node, ...layout.childrenOf(node)]));
    camera.reveal(layout.bounds([node]));
  }

  // The actions.

  /** Show so many splits: drop the least useful of those shown, or add the most useful others. */
  growTo(count) {
    const shown = this.shownSplits;
    const order = [...shown, ...without(this.data.growth.order, new Set(shown))];
    const selected = order[Math.min(count, order.length) - 1] ?? 0;
    this.update({ folded: new Set(order.slice(Math.max(count, 0))), selected, tab: "node" });
    this.fit();
  }

  unfoldAll() {
    this.update({ folded: new Set(), tab: "node" });
    this.fit();
  }

  select(node) {
    const above = new Set(this.router.path(node).slice(0, -1));
    this.update({ folded: without(this.shownFolded, above), selected: node, tab: "node" });
  }

  unfold(node) {
    this.update({ folded: without(this.state.folded, new Set([node])) });
  }

  toggle(node) {
    const [folded, corner] = [this.shownFolded, this.cornerOf(node)];
    if (!folded.delete(node)) folded.add(node);
    this.update({ folded, selected: node, tab: "node" });
    this.keepInPlace(node, corner);
  }

  /** Select a node, bring it into view at a size that can be read, and give it the keyboard. */
  visit(node) {
    this.select(node);
    const [box, card] = [this.layout.bounds([this.current]), this.picture.cards.get(this.current)];
    if (this.camera.scale < READABLE_SCALE / 2) this.camera.fit(box);
    this.camera.reveal(box);
    card.focus({ preventScroll: true });
    scrollToShow(card.querySelector(".frame"));
  }

  openTab(tab) {
    if (tab === this.state.tab) return;
    const { lookedAt } = this.state;
    this.update({ tab, lookedAt: this.camera.position });
    if (tab === "row") this.fit();
    else this.camera.moveTo(...lookedAt);
  }

  fillIn(texts) {
    this.update({ texts });
    this.fit();
  }
}

const without = (nodes, others) => new Set([...nodes].filter((node) => !others.has(node)));

/** Scroll the window no further than it takes to see an element with some room around it. */
function scrollToShow(element) {
  const [{ top, bottom }, room] = [element.getBoundingClientRect(), 30];
  scrollBy(0, Math.min(top - room, Math.max(bottom + room - innerHeight, 0)));
}
