// The node panel's controls. They only say what the person wants; the server works it out.

function button(id, text, action, attributes = {}) {
  const element = html("button", { type: "button", id, ...attributes }, text);
  element.addEventListener("click", action);
  return element;
}

const applyButton = (text) => html("button", { id: "apply", class: "primary" }, text);

function splitForm(submit, ...parts) {
  const form = html("form", { id: "split-form" }, ...parts);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  return form;
}

/** A typed threshold. A bare number is in the page's notation, whatever the file's was. */
function readThreshold(text, column) {
  const format = { ...column.format, decimal: showCount(0.5).includes(",") ? "comma" : "point" };
  const bare = readCell(text, { ...column, format: { ...format, unit: "" } }, []);
  return bare.complaint ? readCell(text, { ...column, format }, []) : bare;
}

/** A histogram whose threshold follows a slider that lies over it, or a field. */
function thresholdEditor({ position, isOwn, histogram: drawn, reading, stops, start }, edit) {
  const figure = histogram({ ...drawn, caption: `${say("drag")} ${drawn.caption}` });
  const chart = figure.querySelector("svg");
  const knob = chart.appendChild(svg("circle", { class: "knob", cy: HISTOGRAM.bottom, r: 7 }));
  const field = html("input", {
    id: "threshold",
    required: "",
    spellcheck: false,
    autocomplete: "off",
  });
  const [left, right] = [stops[0].share, 1 - stops.at(-1).share];
  const slider = html("input", {
    type: "range",
    id: "threshold-slider",
    max: stops.length - 1,
    "aria-label": say("move_threshold"),
    style: `--left:${100 * left}%;--right:${100 * right}%`,
  });
  const follow = () => {
    const { text, share } = stops[slider.value];
    slider.setAttribute("aria-valuetext", (field.value = text));
    markThreshold(chart, share, text);
    knob.setAttribute("cx", share * HISTOGRAM.width);
  };
  const submit = () => {
    const stop = stops[slider.value];
    const { value, complaint } =
      field.value === stop.text ? stop : readThreshold(field.value, reading);
    if (complaint) showProblem(complaint);
    else edit({ action: "split", column: position, at: String(value) });
  };
  slider.value = start;
  follow();
  slider.addEventListener("input", follow);
  // A pointer lets go once, but keys move a step at a time, and so wait for Enter.
  slider.addEventListener("pointerup", () => isOwn && slider.valueAsNumber !== start && submit());
  figure.prepend(html("div", { class: "sliding" }, chart, slider));
  const label = html("label", { for: "threshold" }, `${drawn.column} ≤`);
  const apply = applyButton(say(isOwn ? "move_here" : "split_here"));
  return splitForm(submit, figure, html("p", { class: "actions" }, label, field, apply));
}

/** Each category with its rows, and the branch that it is to take. */
function groupEditor({ position, isOwn, categories, leadName, remark }, edit) {
  const full = Math.max(...categories.map(({ bar }) => totalWeight(bar)));
  const most = Math.max(...categories.map(({ branch }) => branch + 2), 3);
  const rows = categories.map(({ code, name, bar, lead, rows, branch }) => {
    const options = Array.from(
      { length: Math.min(most, categories.length) },
      (_, at) => new Option(at + 1, at, false, at === branch),
    );
    const select = html(
      "select",
      { id: `branch-${code}`, "data-code": code, "aria-label": say("branch_of", { name }) },
      ...options,
    );
    const cells = [
      html("td", { title: showCount(rows) }, stackedBar(bar, full)),
      html("td", { class: "figure" }, lead),
      html("td", {}, select),
    ];
    return html("tr", {}, html("th", { scope: "row" }, html("bdi", {}, name)), ...cells);
  });
  const table = tableOf("groups", [say("category"), say("rows"), leadName, say("branch")], rows);
  const submit = () => {
    const byBranch = Map.groupBy(table.querySelectorAll("select"), ({ value }) => Number(value));
    const groups = [...byBranch.keys()]
      .sort((one, other) => one - other)
      .map((at) => byBranch.get(at).map(({ dataset }) => Number(dataset.code)));
    edit({ action: "split", column: position, groups });
  };
  const apply = applyButton(say(isOwn ? "regroup" : "split_so"));
  return splitForm(
    submit,
    html("div", { class: "limited" }, table),
    remark ? note(remark) : "",
    html("p", { class: "actions" }, apply),
  );
}

function tableOf(id, headings, rows) {
  const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  return html("table", { id, class: "plain" }, html("thead", {}, head), html("tbody", {}, ...rows));
}

function candidateTable({ candidates, hasRatio }, edit, choose) {
  const rows = candidates.map(({ position, name, split, gain, ratio }) => {
    const label = { "aria-label": say("split_on", { column: name }) };
    const take = button(
      `take-${position}`,
      say("split"),
      () => edit({ action: "split", column: position }),
      label,
    );
    const show = button(`show-${position}`, name, () => choose(position), { class: "link" });
    const cells = [
      html("td", {}, split),
      ...[gain, ...(hasRatio ? [ratio] : [])].map((text) => html("td", { class: "figure" }, text)),
      html("td", {}, take),
    ];
    return html("tr", {}, html("th", { scope: "row" }, show), ...cells);
  });
  return tableOf(
    "candidates",
    [say("column"), say("best_split"), say("gain"), ...(hasRatio ? [say("gain_ratio")] : []), ""],
    rows,
  );
}

/** Redraw a node's panel around its menu of columns: a new menu would forget the letters typed. */
function replaceAroundMenu(element, parts) {
  const menu = byId("split-column");
  const row = menu.parentElement;
  const at = parts.findIndex((part) => part.querySelector("#split-column"));
  menu.value = parts[at].querySelector("#split-column").value;
  for (const child of [...element.children]) if (child !== row) child.remove();
  row.before(...parts.slice(0, at));
  row.after(...parts.slice(at + 1));
}

/** The panel under a node's summary. `choose(column)` asks for it again, about that column. */
function editingParts(details, { edit, choose }) {
  const { isLeaf, candidates, column } = details;
  const parts = [];
  const prune = button("prune", say("prune"), () => edit({ action: "prune" }));
  const grow = button("grow", say(isLeaf ? "grow" : "regrow"), () => edit({ action: "grow" }));
  parts.push(html("p", { class: "actions" }, isLeaf ? "" : prune, grow));
  if (column) {
    const option = ({ position, name }) =>
      new Option(name, position, false, position === column.position);
    const select = html("select", { id: "split-column" }, ...details.columns.map(option));
    select.addEventListener("change", () => choose(Number(select.value)));
    const editor = column.histogram
      ? thresholdEditor
      : column.categories
        ? groupEditor
        : () => note(say("one_value"));
    parts.push(
      html(
        "p",
        { class: "actions" },
        html("label", { for: "split-column" }, say("split_by")),
        select,
      ),
      editor(column, edit),
    );
  }
  if (candidates.length)
    parts.push(html("h4", {}, say("candidates")), candidateTable(details, edit, choose));
  else parts.push(note(say("no_candidates")));
  return parts;
}
