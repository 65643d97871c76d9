// The third screen: the report's explorer, whose tree is replaced after every edit.

class Workbench {
  constructor() {
    this.explorer = new Explorer((element, node) => this.drawDetails(element, node));
    onClick("undo", () => this.edit({ action: "undo" }));
    onClick("redo", () => this.edit({ action: "redo" }));
    addEventListener("keydown", (event) => this.press(event));
    for (const link of document.querySelectorAll("[data-download]")) {
      link.addEventListener("click", () => {
        byId("downloads").open = false;
        byId("downloads").firstElementChild.focus();
        attempt(() => this.download(link.dataset.download));
      });
    }
    addEventListener(
      "click",
      ({ target }) => target.closest("#downloads") || (byId("downloads").open = false),
    );
    // Another tab may have changed the tree meanwhile.
    addEventListener("focus", () => this.refresh());
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh());
    this.refresh();
  }

  refresh() {
    lastJob = lastJob.then(async () => {
      try {
        const view = await ask(
          "GET",
          `tree?${new URLSearchParams({ revision: this.revision ?? "" })}`,
        );
        if (view.revision !== this.revision) this.show(view);
      } catch (error) {
        showFailure(error);
      }
    });
  }

  /** Replace all that depends on the tree. */
  show(view) {
    // Another table, or other settings: nothing of this view carries over.
    if (!view.data || (this.work ?? view.work) !== view.work) return location.reload();
    Object.assign(this, { revision: view.revision, work: view.work });
    const hadFocus = byId("tree").contains(document.activeElement);
    for (const [id, markup] of Object.entries(view.parts)) byId(id).innerHTML = markup;
    byId("tree-notes").textContent = view.notes;
    this.explorer.load(view.data);
    const lost = [
      ["undo", view.canUndo],
      ["redo", view.canRedo],
    ].filter(([id, isOn]) => {
      const wasFocused = document.activeElement === byId(id);
      byId(id).disabled = !isOn;
      return wasFocused && !isOn;
    });
    if (hadFocus || lost.length) this.currentCard.focus({ preventScroll: true });
  }

  get currentCard() {
    return this.explorer.picture.cards.get(this.explorer.current);
  }

  /** A step at a node is for the tree of `revision`. Undo and redo are for whichever is shown. */
  edit(step, revision) {
    attempt(async () => {
      try {
        const view = await ask("POST", "edit", { ...step, revision: revision ?? this.revision });
        if ("node" in step) this.explorer.unfold(step.node);
        this.show(view);
      } catch (error) {
        if (error.body?.view) this.show(error.body.view);
        throw error;
      }
    });
  }

  /** The controls come first. The arithmetic takes longer, and nothing waits for it. */
  async drawDetails(element, node, column) {
    const { revision } = this;
    const asked = (this.asked = new URLSearchParams({
      node,
      revision,
      ...(column >= 0 && { column }),
    }));
    const edit = (step) => element.ariaBusy === "true" || this.edit({ ...step, node }, revision);
    const choose = (other) => this.drawDetails(element, node, other);
    // What is there belongs to another node or tree, and must not be acted on.
    element.ariaBusy = "true";
    try {
      const details = await ask("GET", `node?${asked}`);
      if (asked !== this.asked) return;
      const parts = editingParts(details, { edit, choose });
      const keepsMenu = this.drawn === `${revision} ${node}` && byId("split-column");
      keepingFocus(
        () => (keepsMenu ? replaceAroundMenu(element, parts) : element.replaceChildren(...parts)),
        () => this.currentCard,
      );
      this.drawn = `${revision} ${node}`;
      element.ariaBusy = "false";
      await new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
      if (asked !== this.asked) return;
      const { arithmetic } = await ask("GET", `arithmetic?${asked}`);
      if (asked === this.asked) element.append(arithmeticOf(arithmetic));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (asked !== this.asked) return;
      if (error.body.view) return this.refresh();
      if (element.ariaBusy === "true") element.replaceChildren();
      element.append(html("p", { class: "caution" }, error.message));
      element.ariaBusy = "false";
    }
  }

  press(event) {
    if (event.key === "Escape") {
      showProblem("");
      byId("downloads").open = false;
    }
    if (event.target.matches("input:not([type=range]), textarea")) return;
    // By the key's place where it types no Latin letter, as in a Russian layout.
    const letter = /^[a-z]$/i.test(event.key)
      ? event.key.toLowerCase()
      : event.code.replace("Key", "").toLowerCase();
    let id;
    if (event.ctrlKey || event.metaKey)
      id = { z: event.shiftKey ? "redo" : "undo", y: "redo" }[letter];
    else if (event.key === "Delete" && byId("tree").contains(event.target)) id = "prune";
    if (!id) return;
    event.preventDefault();
    byId(id)?.click();
  }

  async download(kind) {
    const query = new URLSearchParams({ dialect: byId("dialect").value, revision: this.revision });
    try {
      const response = await request("GET", `download/${kind}?${query}`);
      const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
      const link = html("a", { href: URL.createObjectURL(await response.blob()), download: name });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    } catch (error) {
      if (error.body?.view) this.show(error.body.view);
      throw error;
    }
  }
}
