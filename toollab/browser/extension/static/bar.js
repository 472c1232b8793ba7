// The bar above each lesson: whether Python is ready, where the work lives, and the ways on.
import { prepareDownload } from "./download.js";
import { offerToStop } from "./stop.js";

const LOADING = "Loading Python… The first visit downloads nearly 30 MB. You can read meanwhile.";
const LIVES_HERE = "Your work lives in this browser only, and clearing its data erases it.";
const NEWER = "This lesson has a newer version. Start afresh gets it, and keeps your copy.";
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
.tl-bar:has(.tl-stop:not([hidden])) :is(a, .tl-afresh) { display: none; }
@media (max-width: 760px) {
  .tl-bar { min-height: 80px; column-gap: 8px; }
  .tl-bar [role=status] { flex-basis: 70%; }
  .tl-bar button { padding: 4px 6px; }
}
`;

const element = (name, properties) => Object.assign(document.createElement(name), properties);

export class Bar {
  #app;
  #storage;
  #baseUrl;
  #loading = new Set(); // for each lesson that waits for its Python, how to end the wait
  #zipping; // promises a function that downloads the work

  constructor(app, storage, baseUrl) {
    [this.#app, this.#storage, this.#baseUrl] = [app, storage, baseUrl];
    this.#zipping = prepareDownload(baseUrl, this.#fetchCurrent);
    document.head.append(element("style", { textContent: STYLE }));
  }

  sayPythonFailed(reason) {
    const cure = "Check your connection, and reload. If it fails again, try a newer browser.";
    for (const stop of this.#loading) stop(`Python did not load (${reason.slice(-200)}). ${cure}`);
  }

  nodeFor(panel) {
    const status = element("span", { role: "status", textContent: LOADING });
    const say = (text) => (status.textContent = text);
    const spinner = element("progress", { ariaLabel: "Loading Python" });
    const button = (textContent, title, action) => {
      const onclick = () => action().then(say, (error) => say(`That failed: ${error.message}`));
      return element("button", { textContent, title, onclick });
    };
    const download = button("Download my work", "All lessons and progress", () => this.#download());
    const afresh = button("Start afresh", "Your copy is kept", () => this.#startAfresh(panel));
    Object.assign(afresh, { hidden: true, className: "tl-afresh" });
    const stop = element("button", { className: "tl-stop", hidden: true });
    const link = (textContent, page) => element("a", { textContent, href: this.#baseUrl + page });
    panel.context.ready.then(async () => {
      const waiting = this.#showLoading(panel, spinner, say);
      const current = await (await this.#fetchCurrent("course/lessons.json")).json();
      const newest = current[panel.context.path];
      afresh.hidden = !newest;
      const isReady = await waiting;
      const isOld = newest && newest !== panel.model.getMetadata("toollab")?.fingerprint;
      if (isReady && isOld) say(`${LIVES_HERE} ${NEWER}`);
    });
    offerToStop(this.#app, panel, stop, status);
    const bar = element("div", { className: "tl-bar" });
    bar.append(spinner, status, stop, download, afresh);
    bar.append(link("Course", "../index.html"), link("Manual", "../manual.html"));
    return bar;
  }

  // Promises whether Python came.
  #showLoading(panel, spinner, say) {
    return new Promise((resolve) => {
      const stop = (failure) => {
        if (!this.#loading.delete(stop)) return;
        spinner.hidden = true;
        if (failure || spinner.nextSibling.textContent === LOADING) say(failure ?? LIVES_HERE);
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
    const name = (await this.#zipping)(await this.#storage.own());
    return `Your work is in ${name}. Unzipped, it is a lesson folder for toollab on a computer.`;
  }

  async #startAfresh(panel) {
    const { path, model } = panel.context;
    const fresh = await (await this.#fetchCurrent(`files/${encodeURIComponent(path)}`)).json();
    const yours = { path, content: model.toJSON() };
    const spare = await this.#app.commands.execute("toollab:keep-copy", yours);
    fresh.metadata.toollab.renewed = new Date().toISOString(); // for any other tab that has it open
    model.fromJSON(fresh);
    await panel.context.save();
    panel.sessionContext.restartKernel();
    return `This lesson is fresh. Your copy is now ${spare}, in the list of files.`;
  }
}
