// The details of one node: the way to it, how its rows divide, and its arithmetic.

const MOST_BRANCH_BARS = 30;
const HISTOGRAM = { width: 400, top: 24, bottom: 134 };

function nodeTitle(model, node) {
  return model.childCounts[node]
    ? say("node_tests", { node: String(node), column: model.columns[model.column[node]].name })
    : say("node_answers", { node: String(node), answer: model.answers[node] });
}

function conditionList(model, path) {
  const items = path.slice(1).map((node) => html("li", {}, model.conditions[node]));
  return html("ol", { class: "steps" }, ...items);
}

/** Rows along a column. `cut` counts the bars to the left of the threshold. */
function histogram({ column, bars, cut, edges, caption }) {
  const { width, top, bottom } = HISTOGRAM;
  const step = width / bars.length;
  const tallest = Math.max(...bars.map(totalWeight));
  const chart = svg("svg", {
    class: "chart histogram",
    viewBox: `0 0 ${width} ${bottom + 20}`,
    role: "img",
    "aria-label": say("histogram", { column, cut: edges[cut] }),
  });
  bars.forEach((parts, bin) => {
    const tip = say("bar", { low: edges[bin], high: edges[bin + 1], rows: totalWeight(parts) });
    const bar = svg("g", { class: "bar" }, svg("title", {}, tip));
    let y = bottom;
    for (const [fill, weight] of parts) {
      const height = ((bottom - top) * weight) / tallest;
      y -= height;
      bar.append(svg("rect", { x: bin * step + 0.5, y, width: step - 1, height, fill }));
    }
    chart.append(bar);
  });
  chart.append(
    svg("path", { class: "grid", d: `M0 ${bottom}H${width}` }),
    svg("path", { class: "threshold" }),
    svg("text", { class: "threshold", y: 14 }),
    svg("text", { x: 0, y: bottom + 16 }, edges[0]),
    svg("text", { x: width, y: bottom + 16, "text-anchor": "end" }, edges.at(-1)),
  );
  markThreshold(chart, cut / bars.length, edges[cut]);
  return html("figure", {}, chart, html("figcaption", { class: "note" }, caption));
}

/** Put a histogram's threshold at a share of its width. */
function markThreshold(chart, position, text) {
  const x = position * HISTOGRAM.width;
  const side =
    position > 0.5 ? { x: x - 6, "text-anchor": "end" } : { x: x + 6, "text-anchor": "start" };
  chart.querySelector("path.threshold").setAttribute("d", `M${x} 2V${HISTOGRAM.bottom + 4}`);
  setAttributes(chart.querySelector("text.threshold"), side).textContent = text;
}

function branchBars(model, children) {
  const barOf = (child) => {
    const parts = model.counts[child].map((count, at) => [
      model.colours[at] ?? "var(--bar)",
      count,
    ]);
    // The positive class comes first, where its bars can be compared.
    return model.positive === 1 ? parts.reverse() : parts;
  };
  const full = Math.max(...children.map((child) => sum(model.counts[child])));
  const rows = children.flatMap((child) => [
    html("dt", {}, model.conditions[child]),
    html(
      "dd",
      { title: model.contents[child] },
      stackedBar(barOf(child), full),
      model.leads[child],
    ),
  ]);
  return html("dl", { class: "branches" }, ...rows);
}

/** What the tree itself tells of a node, drawn or not. */
function nodeSummary({ model, scene, beside }, router, node) {
  const path = router.path(node);
  const parts = [
    html("h3", {}, nodeTitle(model, node)),
    conditionList(model, path),
    html("p", { class: "contents" }, model.contents[node]),
  ];
  if (node in beside) parts.push(html("p", { class: "contents" }, beside[node].contents));
  const drawn = path.findLast((each) => each in scene.figures);
  if (drawn !== node) parts.push(note(say("not_drawn", { node: String(drawn) })));
  const children = router.children(node).slice(0, MOST_BRANCH_BARS);
  if (children.length) parts.push(branchBars(model, children));
  return parts;
}

/** A node's arithmetic, which the library has written and escaped. */
function arithmeticOf(markup) {
  return Object.assign(html("div", { class: "gainwood-explanation" }), { innerHTML: markup });
}
