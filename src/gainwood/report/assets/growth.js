// The line under the slider: how much of the tree is shown, and how that much does on the training
// rows. Any set of nodes may be folded, so the sums cannot come ready made.

/** The chance that a positive row has a higher rate than another row; a tie counts half. */
function areaUnderCurve(ends, positive) {
  const byRate = Map.groupBy(ends, ({ value }) => value[positive]);
  let [area, positives, negatives] = [0, 0, 0];
  for (const rate of [...byRate.keys()].sort((one, other) => other - one)) {
    const rowsOf = (label) => sum(byRate.get(rate).map(({ counts }) => counts[label]));
    area += rowsOf(1 - positive) * (positives + rowsOf(positive) / 2);
    positives += rowsOf(positive);
    negatives += rowsOf(1 - positive);
  }
  return area / (positives * negatives);
}

function growthState({ model, growth }, layout) {
  const ends = layout.nodes.filter((node) => layout.childrenOf(node).length === 0);
  const loss = sum(ends.map((node) => growth.losses[node]));
  const value = {
    accuracy: () => showShare(1 - loss),
    cost: () => showEstimate(loss),
    rmse: () => showEstimate(Math.sqrt(loss)),
  }[growth.measure]();
  const score = (name, value) =>
    say(name, { value: growth.isRough ? say("about", { value }) : value });
  const scores = [score(growth.measure, value)];
  if (model.positive !== null) {
    const segments = ends.map((node) => ({
      value: model.values[node],
      counts: model.counts[node],
    }));
    const area = areaUnderCurve(segments, model.positive);
    const digits = { minimumFractionDigits: 3, maximumFractionDigits: 3 };
    if (area >= 0) scores.unshift(score("auc", showNumber(area, digits)));
  }
  return say("growth", {
    shown: layout.nodes.length - ends.length,
    splits: growth.splits,
    ends: ends.length,
    leaves: model.childCounts.length - growth.splits,
    scores: scores.join(say("comma")),
  });
}
