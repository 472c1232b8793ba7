// When a file has changed behind its tab, JupyterLab asks which version to lose, and the next
// Enter answers. Here nothing is asked: the two are joined, and what does not fit becomes a copy.
import { dropsWork, joined, outputOf, showInPlace, text } from "./joining.js";
import { tr } from "./language.js";
import { afterEachRevert, saveThrough, settleConflictsWith } from "./library_internals.js";
import { withLock } from "./locks.js";

const otherTabs = new BroadcastChannel("toollab versions");

// What was typed in a notebook or a text file, and what its cells show.
export const workIn = (content) =>
  content.cells ? JSON.stringify(content.cells.map((cell) => [text(cell.source), outputOf(cell)])) : content;
const isAmong = (content, ...others) => others.map(workIn).includes(workIn(content));
const renewalOf = (content) => content.metadata?.toollab?.renewed;
const hasCellIds = (content) => content.cells?.every((cell) => cell.id);
const stampOf = (file) => file.hash ?? file.last_modified;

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
    if (!taken || isAmong(content, taken.content)) return name;
  }
}

class Versions {
  #app;
  #context;
  #opened; // the last version that no tab wrote: what has changed since is the learner's work
  #stored; // the last version that this tab loaded or saved
  #savedByATab; // the stamp of the last version that another tab wrote
  #saving = Promise.resolve();

  constructor(app, context) {
    [this.#app, this.#context] = [app, context];
    this.#noteLoaded();
    saveThrough(context, (save) => this.#inTurn(save));
    afterEachRevert(context, () => this.#noteLoaded());
    settleConflictsWith(context, (options) => this.#settle(options));
    otherTabs.addEventListener("message", this.#hear);
    context.disposed.connect(() => otherTabs.removeEventListener("message", this.#hear));
    this.#announce();
  }

  // The learner has come back to this tab, and should not type in an old version.
  comeBack() {
    this.#announce();
    this.#catchUp();
  }

  get #name() {
    return `toollab ${this.#app.serviceManager.serverSettings.baseUrl}${this.#context.path}`;
  }

  // Each other tab that has this file then saves what it holds, and takes what is new.
  #announce(stamp) {
    otherTabs.postMessage({ name: this.#name, stamp });
  }

  #hear = ({ data: { name, stamp } }) => {
    if (name !== this.#name) return;
    this.#savedByATab = stamp ?? this.#savedByATab;
    this.#catchUp(this.#context.model.dirty);
  };

  async #catchUp(mustSave = false) {
    const { contents } = this.#app.serviceManager;
    await this.#saving;
    const { path, contentsModel: known } = this.#context;
    const now = await contents.get(path, { content: false, hash: true }).catch(() => known);
    if (mustSave || stampOf(now) !== stampOf(known)) await this.#context.save();
  }

  get #content() {
    const { model } = this.#context;
    return model.cells ? model.toJSON() : model.toString();
  }

  #noteLoaded() {
    this.#opened = this.#stored = this.#content;
  }

  // Of two saves at once, each would take the other for someone else's.
  #inTurn(save) {
    const saveAndAnnounce = async () => {
      const [sent, before] = [this.#content, this.#stored];
      await save();
      if (this.#stored === before) this.#noteSaved(sent, this.#context.contentsModel);
      if (!isAmong(this.#content, this.#stored)) this.#context.model.dirty = true;
      // JupyterLab takes a join for an edit that came too late to be saved.
      else if (JSON.stringify(this.#content) === JSON.stringify(this.#stored)) this.#context.model.dirty = false;
    };
    const saving = this.#saving.then(() => withLock(this.#name, saveAndAnnounce));
    this.#saving = saving.catch(() => {});
    return saving;
  }

  #noteSaved(content, file) {
    this.#stored = content;
    this.#announce(stampOf(file));
  }

  async #settle(options) {
    const [{ contents }, { path }] = [this.#app.serviceManager, this.#context];
    const file = await contents.get(path, { content: true, hash: true, ...kindOf(options.content) });
    const [base, mine, theirs] = [this.#stored, this.#content, file.content];
    // Another tab builds on what was saved here. Any other program may have written over it.
    const isFromATab = stampOf(file) === this.#savedByATab;
    const isRenewed = renewalOf(theirs) !== renewalOf(base);
    if (!isRenewed && [base, mine, theirs].every(hasCellIds)) {
      await this.#join(theirs, isFromATab, options);
    } else if (isRenewed || (isAmong(mine, base) && !isAmong(mine, theirs))) {
      const copy = await this.#takeTheirs([theirs, this.#opened, ...(isFromATab ? [base] : [])]);
      if (copy || isRenewed || !isFromATab) this.#tellOfTheChange(copy);
    } else {
      if (!isAmong(theirs, base, mine)) await this.#keepTheirs(theirs);
      await this.#write(mine, options);
    }
    return contents.get(path, { content: false, hash: true });
  }

  async #join(theirs, isFromATab, options) {
    const { path, model } = this.#context;
    const [base, mine, wasDirty] = [this.#stored, this.#content, model.dirty];
    const both = joined(base, mine, theirs);
    // A copy comes first, and the learner may type while it is made.
    const copy = !isFromATab && dropsWork(this.#opened, mine, both) && (await keepCopy(this.#app, path, mine));
    if (dropsWork(base, theirs, both)) await this.#keepTheirs(theirs);
    showInPlace(model, joined(base, this.#content, theirs));
    if (wasDirty || !isAmong(this.#content, theirs)) await this.#write(this.#content, options);
    else this.#stored = this.#content;
    if (isFromATab) return;
    this.#opened = theirs;
    if (!isAmong(both, mine)) this.#tellOfTheChange(copy);
  }

  async #write(content, options) {
    const [{ contents }, { path }] = [this.#app.serviceManager, this.#context];
    await contents.save(path, { ...options, content });
    this.#noteSaved(content, await contents.get(path, { content: false, hash: true }));
  }

  async #keepTheirs(theirs) {
    const { path } = this.#context;
    const copy = await keepCopy(this.#app, path, theirs);
    this.#tell(tr("{path} was changed elsewhere too. That version is kept whole, as {copy}.", { path, copy }));
  }

  // What this tab shows becomes a copy, unless it is one of `spare`. Promises the copy's name.
  async #takeTheirs(spare) {
    const { path, model } = this.#context;
    model.readOnly = true; // a letter typed now would be in neither
    try {
      const copy = !isAmong(this.#content, ...spare) && (await keepCopy(this.#app, path, this.#content));
      await this.#context.revert();
      return copy;
    } finally {
      model.readOnly = false;
    }
  }

  #tellOfTheChange(copy) {
    const message = tr("{path} was changed elsewhere, so this tab now shows that version.", { path: this.#context.path });
    this.#tell(copy ? message + tr(" What it showed is kept as {copy}.", { copy }) : message);
  }

  #tell(message) {
    const options = { autoClose: 20000 };
    this.#app.commands.execute("apputils:notify", { message, type: "info", options });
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
    const comeBack = () => watched.get(app.shell.currentWidget?.context)?.comeBack();
    window.addEventListener("focus", comeBack);
    app.shell.currentChanged?.connect(comeBack);
    app.commands.addCommand("toollab:keep-copy", {
      describedBy: { args: { type: "object" } },
      execute: ({ path, content }) => keepCopy(app, path, content),
    });
  },
};
