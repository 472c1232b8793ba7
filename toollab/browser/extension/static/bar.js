// The bar above each lesson: whether Python is ready, where the work lives, and the ways on.
import { inEachLanguage, tr } from "../../toollab/static/language.js";
import { workIn } from "../../toollab/static/versions.js";
import { prepareDownload } from "./download.js";
import { translate } from "./languages.js";
import { showTheModel } from "./model_bar.js";
import { offerToRunAgain } from "./other_language.js";
import { GONE, SiteIsGone } from "./site.js";
import { LOADING, Starting } from "./starting.js";
import { offerToStop } from "./stop.js";

const LIVES_HERE = () => tr("Your work lives in this browser only, and clearing its data erases it.");
const NEWER = () => tr("This lesson has a newer version. Start afresh gets it, and keeps your copy.");
// The classes of a lesson's outputs start with "tl-", so none of these may.
const STYLE = `
.toollab-bar { display: flex; flex-wrap: wrap; align-items: center; align-content: center; gap: 4px 10px;
  box-sizing: border-box; padding: 4px 10px; min-height: 44px; color: var(--jp-ui-font-color1);
  background: var(--jp-layout-color2); font: var(--jp-ui-font-size1)/1.15 var(--jp-ui-font-family); }
.toollab-bar [role=status] { flex: 1 1 12em; min-width: 0; overflow-wrap: anywhere; }
.toollab-bar progress { width: 70px; }
.toollab-bar a { color: inherit; text-decoration: underline; }
.toollab-bar button { padding: 4px 10px; font: inherit; color: inherit; cursor: pointer; white-space: nowrap;
  background: var(--jp-layout-color1); border: 1px solid var(--jp-border-color0); border-radius: 4px; }
.toollab-bar .toollab-stop { color: #fff; background: #b3261e; font-weight: 700; }
.toollab-bar:has(.toollab-stop:not([hidden])) :is(a, .toollab-afresh, .toollab-language) { display: none; }
.toollab-bar .toollab-other-language:not([hidden]) { display: flex; flex: 100%; flex-wrap: wrap; align-items: center; gap: 4px 10px; }
.toollab-bar .toollab-other-language button { font-weight: 700; }
@media (max-width: 760px) {
  .toollab-bar { min-height: 80px; column-gap: 8px; }
  .toollab-bar [role=status] { flex-basis: calc(100% - 80px); }
  .toollab-bar button { padding: 4px 6px; }
}
@media (max-width: 520px) { .toollab-bar { min-height: 102px; } }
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
  #isOld = false;
  #resting = () => (this.#isOld ? `${LIVES_HERE()} ${NEWER()}` : LIVES_HERE());
  node = worded("span", () => ({ role: "status", textContent: this.#words() }));

  get words() {
    return this.#words;
  }

  set words(words) {
    [this.#words, this.node.textContent] = [words, words()];
  }

  set isOld(isOld) {
    this.#isOld = isOld;
    if (this.#words === this.#resting) this.rest();
  }

  // Goes back to what it says while nothing is happening.
  rest() {
    this.words = this.#resting;
  }
}

const wordsFor = (error) =>
  error instanceof SiteIsGone ? GONE : () => tr("That failed: {message}", { message: error.message });

// Its action may give the status new words. It is not begun again until it has ended.
function actionButton(status, properties, action) {
  const button = worded("button", properties);
  button.onclick = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    status.words = (await action().catch(wordsFor)) ?? status.words;
    button.ariaBusy = null;
  };
  return button;
}

// The first click may move the buttons, so the second could press a different one.
function dropSecondClick(event) {
  if (event.detail < 2) return;
  event.stopPropagation();
  event.preventDefault();
}

export class Bar {
  #app;
  #storage;
  #site;
  #languages;
  #model;
  #starts = new WeakMap(); // for each lesson, how its Python is starting
  #copies = new Map(); // for each lesson that was started afresh, the name of the learner's copy
  #zipping; // promises a function that downloads the work

  constructor(app, storage, site, languages, model) {
    [this.#app, this.#storage, this.#site, this.#languages, this.#model] = [app, storage, site, languages, model];
    this.#zipping = prepareDownload(site);
    document.head.append(element("style", { textContent: STYLE }));
  }

  sayPythonFailed(reason) {
    for (const panel of this.#app.shell.widgets("main")) this.#starts.get(panel)?.failed(reason);
  }

  nodeFor(panel) {
    const status = new Status();
    const button = (properties, action) => actionButton(status, properties, action);
    const spinner = worded("progress", () => ({ ariaLabel: tr("Loading Python") }));
    const retry = button(() => ({ textContent: tr("Try again") }), () => starting.tryAgain());
    const starting = new Starting(panel, this.#site, { status, spinner, retry });
    this.#starts.set(panel, starting);
    const stop = offerToStop(this.#app, panel, this.#model, status, button);
    const model = showTheModel(panel, this.#model, status, button);
    const download = button(
      () => ({ textContent: tr("Download my work"), title: tr("All lessons and progress") }),
      () => this.#download(),
    );
    const afresh = button(
      () => ({ textContent: tr("Start afresh"), title: tr("Your copy is kept"), className: "toollab-afresh" }),
      () => this.#startAfresh(panel, status),
    );
    const switches = Object.entries(this.#languages.offered).map(([code, { name }]) => button(
      () => ({ textContent: name, className: "toollab-language", hidden: code === this.#languages.current.code }),
      () => this.#site.unlessGone(this.#languages.choose(code, this.#app)),
    ));
    retry.hidden = afresh.hidden = true;
    panel.context.ready.then(async () => {
      const { file, fingerprint } = panel.model.getMetadata("toollab") ?? {};
      const newest = (await this.#site.lessons().catch(() => ({ [file]: fingerprint })))[panel.context.path];
      afresh.hidden = !newest;
      status.isOld = newest && newest !== fingerprint;
    });
    const bar = element("div", { className: "toollab-bar" });
    bar.addEventListener("click", dropSecondClick, { capture: true });
    bar.append(spinner, status.node, ...model, retry, stop, download, afresh);
    bar.append(this.#link(() => tr("Course"), "index.html"), this.#link(() => tr("Manual"), "manual.html"));
    bar.append(...switches, offerToRunAgain(this.#app, panel, this.#languages, button));
    return bar;
  }

  #link(words, page) {
    return worded("a", () => {
      const { pages } = this.#languages.offered[this.#languages.current.code];
      return { textContent: words(), href: `${this.#site.baseUrl}../${pages}${page}` };
    });
  }

  async #download() {
    for (const { context } of this.#app.shell.widgets("main")) {
      if (context?.isReady && context.model.dirty) await context.save();
    }
    this.#zipping = this.#zipping.catch(() => prepareDownload(this.#site));
    const name = (await this.#zipping)(await this.#storage.own(), this.#languages.current);
    return () => tr("Your work is in {name}. Unzipped, it is a lesson folder for toollab on a computer.", { name });
  }

  async #startAfresh({ context, sessionContext }, status) {
    const { path, model } = context;
    const fresh = translate(await (await this.#site.original(path)).json(), this.#languages.current);
    await context.save(); // which takes in what another tab has done
    const content = model.toJSON();
    if (workIn(content) !== workIn(fresh)) {
      this.#copies.set(path, await this.#app.commands.execute("toollab:keep-copy", { path, content }));
    }
    fresh.metadata.toollab.renewed = new Date().toISOString(); // for any other tab that has it open
    model.fromJSON(fresh);
    await context.save();
    status.isOld = false;
    sessionContext.restartKernel();
    const spare = this.#copies.get(path);
    if (!spare) return () => tr("This lesson is fresh. There was no work in it to keep.");
    return () => tr("This lesson is fresh. Your copy is now {spare}, in the list of files.", { spare });
  }
}
