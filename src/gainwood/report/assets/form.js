// The row that the reader fills in, its answer and its path.

const MOST_CLASSES_SHOWN = 5;
const MOST_PARTS_SHOWN = 12;

/** A labelled field for each tested column, the most important first, holding `texts`. */
function rowFields(model, texts) {
  return model.byImportance.flatMap((at) => {
    const [column, id] = [model.columns[at], `cell-${at}`];
    const option = (value, text) => html("option", { value }, text);
    let field = html("input", { placeholder: exampleCell(column), spellcheck: false });
    if (column.kind === "category") {
      field = html("select", {}, option("", say("missing")));
      column.categories.forEach((category, code) => field.append(option(code, category)));
      field.append(option(-1, say("not_listed")));
    }
    setAttributes(field, { id, "data-column": at }).value = texts[at] ?? "";
    const name = html("bdi", {}, column.utc ? `${column.name} (UTC)` : column.name);
    return [
      html("label", { for: id }, name),
      html("span", {}, field, html("small", { class: "echo" })),
    ];
  });
}

/** Each tested column's reading of `texts` and, if all can be read, the way that they take. */
function tryRow(model, router, texts) {
  const readings = model.byImportance.map((at) => [
    at,
    readCell(texts[at] ?? "", model.columns[at], model.missingMarkers),
  ]);
  const isReadable = readings.every(([, { complaint }]) => !complaint);
  const cells = Object.fromEntries(readings.map(([at, { value }]) => [at, value]));
  return {
    readings: new Map(readings),
    cells,
    result: isReadable ? router.follow(cells) : undefined,
  };
}

function answerParts(model, { answer, value, ends }) {
  const target = html("span", { class: "word" }, `${model.target} = `);
  const heading = html("h3", {}, target, html("output", {}, answer));
  if (model.classes.length === 0) {
    const mean = model.leads[ends[0].node];
    const differs = model.hasSmoothedMeans && mean !== answer;
    return differs ? [heading, note(say("smoothed_mean", { mean }))] : [heading];
  }
  const likely = [...value.keys()]
    .filter((at) => value[at] > 0 || at === model.positive)
    .sort(
      (one, other) =>
        (other === model.positive) - (one === model.positive) || value[other] - value[one],
    );
  const bar = stackedBar(
    likely.map((at) => [model.colours[at], value[at]]),
    1,
  );
  const item = (at) =>
    html("li", {}, swatch(model.colours[at]), `${model.classes[at]}: ${showShare(value[at])}`);
  const parts = [
    heading,
    bar,
    html("ul", { class: "key" }, ...likely.slice(0, MOST_CLASSES_SHOWN).map(item)),
  ];
  if (ends.length > 1) return parts;
  const [lead, counts] = [likely[0], model.counts[ends[0].node]];
  const [counted, estimated] = [showShare(counts[lead] / sum(counts)), showShare(value[lead])];
  if (counted !== estimated) {
    const fields = {
      label: model.classes[lead],
      part: counts[lead],
      rows: sum(counts),
      counted,
      estimated,
    };
    parts.push(
      note(say(model.hasClassWeights ? "weighted_estimate" : "smoothed_estimate", fields)),
    );
  }
  return parts;
}

function ending(model, { node, reason }) {
  const fields = { node: String(node), column: model.columns[model.column[node]]?.name };
  const key =
    reason === undefined
      ? "ends_at_leaf"
      : reason === NO_VALUE
        ? "ends_at_missing"
        : "ends_at_unseen";
  return html("p", { "data-end": node }, say(key, fields), " ", model.contents[node]);
}

function pathParts(model, router, { cells, result: { ends, reached } }) {
  const steps = (end) => [conditionList(model, router.path(end.node)), ending(model, end)];
  if (ends.length === 1) return steps(ends[0]);
  const lacking = new Set(
    reached.map((node) => model.column[node]).filter((at) => cells[at] === null),
  );
  const columns = [...lacking].map((at) => model.columns[at].name).join(say("comma"));
  const largest = ends.toSorted((one, other) => other.share - one.share);
  const part = (end) =>
    html(
      "section",
      { class: "part" },
      html("b", {}, say("part", { share: showShare(end.share) })),
      ...steps(end),
    );
  const rest = sum(largest.slice(MOST_PARTS_SHOWN).map(({ share }) => share));
  return [
    html("p", {}, say("divided", { columns })),
    ...largest.slice(0, MOST_PARTS_SHOWN).map(part),
    rest ? html("p", {}, say("elsewhere", { share: showShare(rest) })) : "",
  ];
}

function drawRow(model, router, row) {
  const asked = new Set(row.result?.reached.map((node) => model.column[node]));
  for (const [at, { complaint, echo }] of row.readings) {
    const field = byId(`cell-${at}`);
    field.setAttribute("aria-invalid", Boolean(complaint));
    field.nextSibling.textContent = echo ? say("read_as", { value: echo }) : "";
    field.labels[0].classList.toggle("asked", asked.has(at));
  }
  if (!row.result) {
    const { complaint } = [...row.readings.values()].find((reading) => reading.complaint);
    byId("answer").replaceChildren(html("p", { class: "caution" }, complaint));
    byId("path").replaceChildren();
    return;
  }
  byId("answer").replaceChildren(...answerParts(model, row.result));
  byId("path").replaceChildren(html("h3", {}, say("path")), ...pathParts(model, router, row));
}
