// Joins the page to its kernels, and gives it the bar.
import { readThrough } from "../../toollab/static/library_internals.js";
import { Bar } from "./bar.js";
import { Languages } from "./languages.js";
import { PageModel } from "./model.js";
import { Site, SiteIsGone } from "./site.js";
import { Storage } from "./storage.js";

const KERNEL_PLUGIN = "@jupyterlite/pyodide-kernel-extension:kernel";
const [START_PAGE, FIRST_LESSON] = ["start_here.ipynb", "00_first_tool_call.ipynb"];
const SECONDS_BETWEEN_SAVES = 1;

// Kernels are workers of another extension's making, so they reach us on a channel of this name.
function nameTheChannel(PageConfig) {
  const pageId = `toollab-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  const settings = JSON.parse(PageConfig.getOption("litePluginSettings"));
  settings[KERNEL_PLUGIN].loadPyodideOptions.pageId = pageId;
  PageConfig.setOption("litePluginSettings", JSON.stringify(settings));
  return pageId;
}

function panelOf(app, session) {
  const isAsking = (widget) => widget.sessionContext?.session?.kernel?.clientId === session;
  return [...app.shell.widgets("main")].find(isAsking);
}

const folderOf = (panel) => (panel?.sessionContext.path ?? "").split("/").slice(0, -1).join("/");

function codeAbove(panel, id) {
  const cells = panel?.model?.sharedModel.cells ?? [];
  const above = cells.slice(0, Math.max(0, cells.findIndex((cell) => cell.id === id)));
  return above.filter((cell) => cell.cell_type === "code").map((cell) => cell.source);
}

function answerKernels(pageId, answers) {
  const channel = new BroadcastChannel(pageId);
  let turn = Promise.resolve(); // one at a time, so that two kernels' changes cannot interleave
  channel.onmessage = ({ data }) => {
    if (!("question" in data)) return;
    const question = JSON.parse(data.question);
    const isSlow = question.about === "model"; // it may take minutes, and touches no lesson's file
    const answering = (isSlow ? Promise.resolve() : turn)
      .then(() => answers[question.about](question))
      .catch((error) => ({ error: String(error?.message ?? error), kind: error?.kind }))
      .then((answer) => channel.postMessage({ id: data.id, answer: JSON.stringify(answer ?? {}) }));
    if (!isSlow) turn = answering;
  };
}

// JupyterLite takes the lesson out of the address, so a reload would not come back to it.
function putInTheAddress(app) {
  const path = app.shell.currentWidget?.context?.path;
  if (!path) return;
  const address = new URL(location.href);
  address.searchParams.set("path", path);
  history.replaceState(history.state, "", address);
}

async function saveAsTheyGo(app) {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, SECONDS_BETWEEN_SAVES * 1000));
    for (const { context } of [...app.shell.widgets("main")]) {
      // JupyterLab shows any failure itself.
      if (context?.isReady && context.model.dirty) await context.save().catch(() => {});
    }
  }
}

async function openWhereTheyAre(app, storage) {
  const isBack = "progress.json" in (await storage.own());
  await app.commands.execute("docmanager:open", { path: isBack ? START_PAGE : FIRST_LESSON });
}

// JupyterLite asks the site even for a file that the browser holds.
function openWithoutTheSite(app, site, storage) {
  readThrough(app.serviceManager.contents, (reading, path, { format } = {}) => site.unlessGone(reading).catch(async (error) => {
    if (!(error instanceof SiteIsGone)) throw error;
    const file = await storage.held(path);
    if (file && file.format === (format ?? file.format)) return file;
    for (const { context } of app.shell.widgets("main")) {
      // Or JupyterLab would offer to save the blank notebook that it had made ready.
      if (context?.path === path && !context.isReady) context.model.dirty = false;
    }
    throw error;
  }));
}

// The bar grows with its words, and Lumino reads a height only when asked.
function putAbove(panel, holder, bar) {
  holder.node.append(bar);
  panel.contentHeader.addWidget(holder);
  const sizes = new ResizeObserver(() => {
    holder.node.style.minHeight = `${bar.offsetHeight}px`;
    panel.contentHeader.fit();
  });
  sizes.observe(bar);
  panel.disposed.connect(() => sizes.disconnect());
}

export async function makePlugin(PageConfig, Widget) {
  // JupyterLite adds to the history at each start, and again at each Back, which so never leaves.
  history.pushState = history.replaceState;
  const pageId = nameTheChannel(PageConfig);
  const namesALesson = new URLSearchParams(location.search).has("path");
  const offered = JSON.parse(PageConfig.getOption("toollabLanguages"));
  const languages = new Languages(PageConfig.getBaseUrl(), offered);
  await languages.restore();
  return {
    id: "toollab:browser",
    autoStart: true,
    activate(app) {
      const { contents } = app.serviceManager;
      const site = new Site(PageConfig.getBaseUrl());
      const storage = new Storage(contents, site, languages.isDrawing);
      openWithoutTheSite(app, site, storage);
      languages.translateWhatOpens(contents);
      languages.followOtherTabs(app);
      const model = new PageModel(site);
      const bar = new Bar(app, storage, site, languages, model);
      answerKernels(pageId, {
        files: ({ changes, stamps }) => storage.exchange(changes, stamps),
        folder: ({ session }) => ({ folder: folderOf(panelOf(app, session)) }),
        above: ({ session, cell }) => ({ code: codeAbove(panelOf(app, session), cell) }),
        language({ known }) {
          const { code, saved } = languages.current;
          return code === known ? { code } : { code, saved };
        },
        model: (question) => model.actions[question.action](question),
        failure: ({ reason }) => bar.sayPythonFailed(reason),
      });
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew(panel) {
          putAbove(panel, new Widget(), bar.nodeFor(panel));
          panel.context.ready.then(() => putInTheAddress(app));
          return { isDisposed: false, dispose() {} };
        },
      });
      app.shell.currentPathChanged.connect(() => putInTheAddress(app));
      saveAsTheyGo(app);
      if (!namesALesson) app.restored.then(() => openWhereTheyAre(app, storage));
    },
  };
}
