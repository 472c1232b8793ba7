// When a file has changed behind its tab, JupyterLab asks which version to lose, and the next
// Enter answers. Here nothing is asked: one version stays the file, and the other becomes a copy.
import { tr } from "./language.js";
import { afterEachRevert, saveThrough, settleConflictsWith } from "./library_internals.js";
import { withLock } from "./locks.js";

const text = (lines) => [lines ?? ""].flat().join("");
const shownBy = ({ data = {}, ...rest }) =>
  text(data["text/html"] ?? data["text/plain"] ?? rest.text ?? rest.evalue);

// What was typed in a notebook or a text file, and that with its outputs too.
function summaryOf(content) {
  if (!content.cells) return { typed: content, whole: content };
  const sources = content.cells.map((cell) => text(cell.source));
  const outputs = content.cells.map((cell) => cell.outputs?.map(shownBy).join(""));
  const renewed = content.metadata.toollab?.renewed;
  const byId = new Map(content.cells.map((cell, place) => [cell.id, sources[place]]));
  const [typed, whole] = [renewed, outputs].map((more) => JSON.stringify([sources, more]));
  return { typed, whole, renewed, byId };
}

// As `toollab reset` names its copies. tests/test_python_and_javascript.py compares the two.
export function copyName(path, number) {
  const [, folder, stem, ending] = path.match(/^(.*\/)?(.+?)(\.[^.]*)?$/);
  const short = ending === ".ipynb" && stem.match(/^\p{Nd}+(?=[_ -])/u);
  return `${folder ?? ""}${short || stem}-yours-${number}${ending ?? ""}`;
}

const kindOf = (content) =>
  content.cells ? { type: "notebook", format: "json" } : { type: "file", format: "text" };

async function keepCopy(app, path, content) {
  const { contents } = app.serviceManager;
  const isFree = (error) => (error.response?.status === 404 ? null : Promise.reject(error));
  for (let number = 1; ; number++) {
    const name = copyName(path, number);
    const taken = await contents.get(name, { content: true, ...kindOf(content) }).catch(isFree);
    if (!taken) await contents.save(name, { content, ...kindOf(content) });
    if (!taken || summaryOf(taken.content).whole === summaryOf(content).whole) return name;
  }
}

class Versions {
  #app;
  #context;
  #opened; // what this tab last loaded
  #stored; // what it last loaded or saved
  #saving = Promise.resolve();

  constructor(app, context) {
    [this.#app, this.#context] = [app, context];
    this.#noteLoaded();
    saveThrough(context, (save) => this.#inTurn(save));
    afterEachRevert(context, () => this.#noteLoaded());
    settleConflictsWith(context, (options) => this.#settle(options));
  }

  // Loads a newer version when the learner comes back to this tab, before they type in the old.
  async catchUp() {
    const { contents } = this.#app.serviceManager;
    await this.#saving;
    const { path, contentsModel: known } = this.#context;
    const now = await contents.get(path, { content: false, hash: true }).catch(() => known);
    const stamp = (file) => file.hash ?? file.last_modified;
    if (stamp(now) !== stamp(known)) await this.#context.save();
  }

  get #content() {
    const { model } = this.#context;
    return model.cells ? model.toJSON() : model.toString();
  }

  #noteLoaded() {
    this.#opened = this.#stored = summaryOf(this.#content);
  }

  // Of two saves at once, each would take the other for someone else's.
  #inTurn(save) {
    const saving = this.#saving.then(async () => {
      const [sent, before] = [summaryOf(this.#content), this.#stored];
      await withLock(`toollab ${this.#context.path}`, () => save());
      if (this.#stored === before) this.#stored = sent;
      if (summaryOf(this.#content).typed !== this.#stored.typed) this.#context.model.dirty = true;
    });
    this.#saving = saving.catch(() => {});
    return saving;
  }

  async #settle(options) {
    const [{ contents }, { path }] = [this.#app.serviceManager, this.#context];
    const kind = kindOf(options.content);
    const { content } = await contents.get(path, { content: true, ...kind });
    const [theirs, mine] = [summaryOf(content), summaryOf(options.content)];
    const isKnown = (one, ...others) => others.some((other) => other.whole === one.whole);
    const isTypedInBoth = new Set([theirs.typed, mine.typed, this.#stored.typed]).size === 3;
    if (theirs.typed === this.#stored.typed && !isKnown(mine, this.#stored)) {
      if (!isKnown(theirs, this.#stored, mine)) await keepCopy(this.#app, path, content);
      await contents.save(path, options);
    } else if (isTypedInBoth && theirs.renewed === this.#stored.renewed) {
      await this.#join(content, options);
    } else if (theirs.typed !== mine.typed || !isKnown(theirs, mine)) {
      // The other tab only ran again what this one had saved.
      const replaced = theirs.typed === mine.typed ? [this.#stored] : [];
      await this.#takeTheirs((latest) => !isKnown(latest, this.#opened, theirs, ...replaced));
    }
    return contents.get(path, { content: false, hash: true });
  }

  // Someone may still be typing here, so this tab stays, and takes the cells that only they changed.
  async #join(theirs, options) {
    const { path, model } = this.#context;
    const copy = await keepCopy(this.#app, path, theirs);
    for (const cell of model.sharedModel.cells ?? []) {
      const other = theirs.cells.find(({ id }) => id === cell.id);
      const before = this.#stored.byId.get(cell.id);
      if (!other || cell.source !== before || text(other.source) === before) continue;
      cell.setSource(text(other.source));
      cell.setOutputs?.(other.outputs ?? []);
    }
    const content = this.#content;
    await this.#app.serviceManager.contents.save(path, { ...options, content });
    this.#stored = summaryOf(content);
    this.#tell(tr("{path} was changed elsewhere too. That version is kept whole, as {copy}.", { path, copy }));
  }

  #tell(message) {
    const options = { autoClose: 20000 };
    this.#app.commands.execute("apputils:notify", { message, type: "info", options });
  }

  async #takeTheirs(isWorthKeeping) {
    const { path, model } = this.#context;
    let message = tr("{path} was changed elsewhere, so this tab now shows that version.", { path });
    model.readOnly = true; // a letter typed now would be in neither
    try {
      if (isWorthKeeping(summaryOf(this.#content))) {
        const copy = await keepCopy(this.#app, path, this.#content);
        message += tr(" What it showed is kept as {copy}.", { copy });
      }
      await this.#context.revert();
    } finally {
      model.readOnly = false;
    }
    this.#tell(message);
  }
}

export const plugin = {
  id: "toollab:versions",
  autoStart: true,
  activate(app) {
    const watched = new WeakMap();
    const watch = async (_, context) => {
      await context.ready;
      if (!watched.has(context)) watched.set(context, new Versions(app, context));
    };
    for (const kind of ["Notebook", "Editor"]) {
      app.docRegistry.addWidgetExtension(kind, { createNew: (...both) => void watch(...both) });
    }
    const catchUp = () => watched.get(app.shell.currentWidget?.context)?.catchUp();
    window.addEventListener("focus", catchUp);
    app.shell.currentChanged?.connect(catchUp);
    app.commands.addCommand("toollab:keep-copy", {
      describedBy: { args: { type: "object" } },
      execute: ({ path, content }) => keepCopy(app, path, content),
    });
  },
};
