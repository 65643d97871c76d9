// The first screen: a table is chosen, dropped or pasted.

function upload(path, name, content) {
  return ask("PUT", `${path}?${new URLSearchParams({ name })}`, content);
}

function openTable(name, content) {
  advance(() => upload("table", name, content));
}

/** On any screen, since a browser would leave the page to show a file that is dropped on it. */
function takeDroppedTables() {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    const [file] = event.dataTransfer.files;
    openTable(file.name, file);
  });
}

function startScreen() {
  byId("file").addEventListener("change", ({ target }) => {
    const [file] = target.files;
    openTable(file.name, file);
    target.value = "";
  });
  byId("paste").addEventListener("submit", (event) => {
    event.preventDefault();
    openTable(say("pasted"), byId("pasted").value);
  });
  addEventListener("paste", ({ target, clipboardData }) => {
    const [file] = clipboardData.files;
    const text = clipboardData.getData("text/plain");
    // A spreadsheet puts a picture of the cells beside their text.
    if (text && target !== byId("pasted")) openTable(say("pasted"), text);
    else if (file && !text) openTable(file.name, file);
  });
  byId("forget")?.addEventListener("click", ({ target }) => {
    if (!confirm(target.dataset.confirm)) return;
    advance(() => ask("DELETE", "table"));
  });
}
