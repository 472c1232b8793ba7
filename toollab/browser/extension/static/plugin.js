// Joins the page to its kernels, and gives it the bar.
import { Bar } from "./bar.js";
import { Languages } from "./languages.js";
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

function folderOf(app, session) {
  const isAsking = (widget) => widget.sessionContext?.session?.kernel?.clientId === session;
  const path = [...app.shell.widgets("main")].find(isAsking)?.sessionContext.path ?? "";
  return path.split("/").slice(0, -1).join("/");
}

function answerKernels(pageId, answers) {
  const channel = new BroadcastChannel(pageId);
  let turn = Promise.resolve(); // one at a time, so that two kernels' changes cannot interleave
  channel.onmessage = ({ data }) => {
    if (!("question" in data)) return;
    const question = JSON.parse(data.question);
    turn = turn
      .then(() => answers[question.about](question))
      .catch((error) => ({ error: String(error?.message ?? error) }))
      .then((answer) => channel.postMessage({ id: data.id, answer: JSON.stringify(answer ?? {}) }));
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
      languages.translateWhatOpens(contents);
      const storage = new Storage(contents, PageConfig.getBaseUrl(), languages.isDrawing);
      const bar = new Bar(app, storage, PageConfig.getBaseUrl(), languages);
      answerKernels(pageId, {
        files: ({ changes, stamps }) => storage.exchange(changes, stamps),
        folder: ({ session }) => ({ folder: folderOf(app, session) }),
        language({ known }) {
          const { code, saved } = languages.current;
          return code === known ? { code } : { code, saved };
        },
        failure: ({ reason }) => bar.sayPythonFailed(reason),
      });
      app.docRegistry.addWidgetExtension("Notebook", {
        createNew(panel) {
          panel.contentHeader.addWidget(new Widget({ node: bar.nodeFor(panel) }));
          panel.context.ready.then(() => putInTheAddress(app));
          return { isDisposed: false, dispose() {} };
        },
      });
      // The bar has more rows in a narrow window, and Lumino reads its height only when asked.
      addEventListener("resize", () => {
        for (const panel of app.shell.widgets("main")) panel.contentHeader?.fit();
      });
      app.shell.currentPathChanged.connect(() => putInTheAddress(app));
      saveAsTheyGo(app);
      if (!namesALesson) app.restored.then(() => openWhereTheyAre(app, storage));
    },
  };
}
