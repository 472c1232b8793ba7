// The bar above each lesson: whether Python is ready, where the work lives, and the ways on.
import { inEachLanguage, tr } from "../../toollab/static/language.js";
import { prepareDownload } from "./download.js";
import { translate } from "./languages.js";
import { offerToStop } from "./stop.js";

const LOADING = () => tr("Loading Python… The first visit downloads nearly 30 MB. You can read meanwhile.");
const LIVES_HERE = () => tr("Your work lives in this browser only, and clearing its data erases it.");
const NEWER = () => tr("This lesson has a newer version. Start afresh gets it, and keeps your copy.");
const STYLE = `
.tl-bar { display: flex; flex-wrap: wrap; align-items: center; align-content: center; gap: 4px 10px;
  padding: 0 10px; min-height: 44px; color: var(--jp-ui-font-color1); background: var(--jp-layout-color2);
  font: var(--jp-ui-font-size1)/1.15 var(--jp-ui-font-family); }
.tl-bar [role=status] { flex: 1; max-height: 44px; overflow-y: auto; }
.tl-bar progress { width: 70px; }
.tl-bar a { color: inherit; text-decoration: underline; }
.tl-bar button { padding: 4px 10px; font: inherit; color: inherit; cursor: pointer; white-space: nowrap;
  background: var(--jp-layout-color1); border: 1px solid var(--jp-border-color0); border-radius: 4px; }
.tl-bar .tl-stop { color: #fff; background: #b3261e; font-weight: 700; }
.tl-bar:has(.tl-stop:not([hidden])) :is(a, .tl-afresh, .tl-language) { display: none; }
@media (max-width: 760px) {
  .tl-bar { min-height: 80px; column-gap: 8px; }
  .tl-bar [role=status] { flex-basis: 70%; }
  .tl-bar button { padding: 4px 6px; }
}
@media (max-width: 520px) { .tl-bar { min-height: 102px; } }
`;

const element = (name, properties) => Object.assign(document.createElement(name), properties);

// An element whose properties are worked out again when the language changes.
function worded(name, properties) {
  const node = element(name);
  inEachLanguage(() => Object.assign(node, properties()));
  return node;
}

// Its `words` are a function that gives them, in whichever language it then is.
class Status {
  #words = LOADING;
  node = worded("span", () => ({ role: "status", textContent: this.#words() }));

  get words() {
    return this.#words;
  }

  set words(words) {
    [this.#words, this.node.textContent] = [words, words()];
  }
}

export class Bar {
  #app;
  #storage;
  #baseUrl;
  #languages;
  #loading = new Set(); // for each lesson that waits for its Python, how to end the wait
  #zipping; // promises a function that downloads the work

  constructor(app, storage, baseUrl, languages) {
    [this.#app, this.#storage, this.#baseUrl, this.#languages] = [app, storage, baseUrl, languages];
    this.#zipping = prepareDownload(baseUrl, this.#fetchCurrent);
    document.head.append(element("style", { textContent: STYLE }));
  }

  sayPythonFailed(reason) {
    const words = () => tr(
      "Python did not load ({reason}). Check your connection, and reload. If it fails again, try a newer browser.",
      { reason: reason.slice(-200) },
    );
    for (const stop of this.#loading) stop(words);
  }

  nodeFor(panel) {
    const status = new Status();
    const spinner = worded("progress", () => ({ ariaLabel: tr("Loading Python") }));
    const failure = ({ message }) => () => tr("That failed: {message}", { message });
    const button = (properties, action) => Object.assign(worded("button", properties), {
      onclick: async () => (status.words = (await action().catch(failure)) ?? status.words),
    });
    const download = button(
      () => ({ textContent: tr("Download my work"), title: tr("All lessons and progress") }),
      () => this.#download(),
    );
    const afresh = button(
      () => ({ textContent: tr("Start afresh"), title: tr("Your copy is kept") }),
      () => this.#startAfresh(panel),
    );
    Object.assign(afresh, { hidden: true, className: "tl-afresh" });
    const switches = Object.entries(this.#languages.offered).map(([code, { name }]) => button(
      () => ({ textContent: name, className: "tl-language", hidden: code === this.#languages.current.code }),
      () => this.#languages.choose(code, this.#app),
    ));
    const stop = element("button", { className: "tl-stop", hidden: true });
    panel.context.ready.then(async () => {
      const waiting = this.#showLoading(panel, spinner, status);
      const current = await (await this.#fetchCurrent("course/lessons.json")).json();
      const newest = current[panel.context.path];
      afresh.hidden = !newest;
      const isReady = await waiting;
      const isOld = newest && newest !== panel.model.getMetadata("toollab")?.fingerprint;
      if (isReady && isOld) status.words = () => `${LIVES_HERE()} ${NEWER()}`;
    });
    offerToStop(this.#app, panel, stop, status);
    const bar = element("div", { className: "tl-bar" });
    bar.append(spinner, status.node, stop, download, afresh);
    bar.append(this.#link(() => tr("Course"), "index.html"), this.#link(() => tr("Manual"), "manual.html"));
    bar.append(...switches);
    return bar;
  }

  #link(words, page) {
    return worded("a", () => {
      const { pages } = this.#languages.offered[this.#languages.current.code];
      return { textContent: words(), href: `${this.#baseUrl}../${pages}${page}` };
    });
  }

  // Promises whether Python came.
  #showLoading(panel, spinner, status) {
    return new Promise((resolve) => {
      const stop = (failure) => {
        if (!this.#loading.delete(stop)) return;
        spinner.hidden = true;
        if (failure || status.words === LOADING) status.words = failure ?? LIVES_HERE;
        resolve(!failure);
      };
      this.#loading.add(stop);
      panel.sessionContext.ready
        .then(() => panel.sessionContext.session?.kernel?.info)
        .then(() => stop());
    });
  }

  #fetchCurrent = async (path) => {
    const response = await fetch(this.#baseUrl + path, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${path} could not be fetched (${response.status}).`);
    return response;
  };

  async #download() {
    for (const { context } of this.#app.shell.widgets("main")) {
      if (context?.model.dirty) await context.save();
    }
    this.#zipping = this.#zipping.catch(() => prepareDownload(this.#baseUrl, this.#fetchCurrent));
    const name = (await this.#zipping)(await this.#storage.own(), this.#languages.current);
    return () => tr("Your work is in {name}. Unzipped, it is a lesson folder for toollab on a computer.", { name });
  }

  async #startAfresh(panel) {
    const { path, model } = panel.context;
    const fresh = await (await this.#fetchCurrent(`files/${encodeURIComponent(path)}`)).json();
    const yours = { path, content: model.toJSON() };
    const spare = await this.#app.commands.execute("toollab:keep-copy", yours);
    fresh.metadata.toollab.renewed = new Date().toISOString(); // for any other tab that has it open
    model.fromJSON(translate(fresh, this.#languages.current));
    await panel.context.save();
    panel.sessionContext.restartKernel();
    return () => tr("This lesson is fresh. Your copy is now {spare}, in the list of files.", { spare });
  }
}
