// The second screen: how the table was read, and what to learn from it.

/** The texts of each option. */
function filledIn(form) {
  const fields = {};
  for (const [name, text] of new FormData(form)) {
    const isList = "lines" in (form.elements[name].dataset ?? {});
    (fields[name] ??= []).push(...(isList ? text.split("\n") : [text]));
  }
  for (const { value, dataset } of form.querySelectorAll("[data-use]")) {
    (fields[value] ??= []).push(dataset.use);
  }
  return { table: form.dataset.table, fields };
}

function showPreview({ verdict, columns, names, lastColumn, isRead }) {
  byId("verdict").innerHTML = verdict;
  keepingFocus(() => (byId("columns").innerHTML = columns));
  if (!isRead) byId("corrections").open = true;
  if (names.length === 0) return;
  if (byId("option-target")) byId("option-target").options[0].text = lastColumn;
  for (const select of document.querySelectorAll("[data-columns]")) {
    const option = ([name, shown]) => new Option(shown, name, false, name === select.value);
    select.replaceChildren(select.options[0], ...names.map(option));
  }
}

/** Open the way to the options that a message names. */
function pointAtOptions(message) {
  for (const flag of document.querySelectorAll("#setup label code")) {
    const isNamed = message.match(/--[a-z-]+/g)?.includes(flag.textContent) ?? false;
    flag.classList.toggle("named", isNamed);
    if (isNamed) flag.closest("details")?.setAttribute("open", "");
  }
}

function setupScreen() {
  const form = byId("setup");
  const read = () =>
    attempt(async () => {
      const preview = await ask("PUT", "choices", filledIn(form));
      showPreview(preview);
      showProblem(preview.problem);
      pointAtOptions(
        preview.problem + (byId("verdict").querySelector(".caution")?.textContent ?? ""),
      );
    });
  read();
  form.addEventListener("change", ({ target }) => target.type !== "file" && read());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    // Enter in a field that corrects the reading asks only to read again.
    if (byId("reading").contains(document.activeElement)) return;
    attempt(async () => {
      try {
        location.assign((await ask("POST", "tree", filledIn(form))).next);
      } catch (error) {
        pointAtOptions(error.message);
        throw error;
      }
    });
  });
  byId("model")?.addEventListener("change", ({ target }) => {
    const [file] = target.files;
    target.value = "";
    advance(() => upload("model", file.name, file));
  });
  byId("previous")?.addEventListener("click", () => advance(() => ask("POST", "previous")));
  byId("drop-model")?.addEventListener("click", () => advance(() => ask("DELETE", "model")));
}
