// A widget lives in its kernel. Once that is gone, this shows the HTML that Python wrote beside
// it, in place of JupyterLab's error or of buttons that do nothing.
import { changeWhatIsSaved, hasExtension } from "./library_internals.js";

const WIDGET = "application/vnd.jupyter.widget-view+json";
const HTML = "text/html";
const TRANSCRIPT = ".tl-scroll .tl-lanes";

const isOurs = (data) => WIDGET in data && String(data[HTML]).includes("tl-run-again");

function* ourWidgets(panel) {
  for (const [place, cell] of panel.content.widgets.entries()) {
    for (let index = 0; index < (cell.model.outputs?.length ?? 0); index++) {
      const { data } = cell.model.outputs.get(index);
      if (isOurs(data)) yield { place, cell, index, id: data[WIDGET].model_id };
    }
  }
}

// The saved HTML is from before the first step, so give it the transcript that is on screen.
function upToDate({ cell, index }) {
  const saved = document.createElement("template");
  saved.innerHTML = cell.model.outputs.get(index).data[HTML];
  const shown = cell.outputArea.widgets[index]?.node.querySelector(TRANSCRIPT);
  if (shown) {
    saved.content.querySelector(".tl-lanes")?.replaceWith(shown.cloneNode(true));
    saved.content.querySelector(".tl-next")?.remove();
  }
  return saved.innerHTML;
}

// Changing an output would draw its widget again, so only what goes to the file is changed.
function saveTranscripts(panel) {
  changeWhatIsSaved(panel.context.model, (notebook) => {
    for (const one of panel.isDisposed ? [] : ourWidgets(panel)) {
      const data = notebook.cells[one.place]?.outputs?.[one.index]?.data;
      if (data?.[WIDGET]?.model_id === one.id) data[HTML] = upToDate(one);
    }
    return notebook;
  });
}

function changesATranscript({ target, removedNodes }) {
  if (!target.matches(".tl-widget .widget-html-content")) return false;
  const before = removedNodes[0]?.querySelector?.(TRANSCRIPT);
  return before && !before.isEqualNode(target.querySelector(TRANSCRIPT));
}

// A step changes what would be saved, though JupyterLab sees no change.
function noteSteps(panel) {
  let isNewerThanTheSave = false;
  new MutationObserver((changes) => {
    if (panel.model && changes.some(changesATranscript)) panel.model.dirty = isNewerThanTheSave = true;
  }).observe(panel.node, { subtree: true, childList: true });
  panel.context.saveState.connect((_, state) => {
    if (state === "started") isNewerThanTheSave = false;
    else if (isNewerThanTheSave) panel.model.dirty = true; // the end of a save clears the mark
  });
}

function retire(panel, isGone) {
  const wasDirty = panel.model.dirty;
  for (const one of [...ourWidgets(panel)].filter((one) => isGone(one.id))) {
    const output = one.cell.model.outputs.get(one.index).toJSON();
    output.data[HTML] = upToDate(one);
    delete output.data[WIDGET];
    one.cell.model.outputs.set(one.index, output);
  }
  panel.model.dirty = wasDirty;
}

// A reloaded page may find its old kernel still running, with the widgets in it.
async function retireUnknown(panel) {
  const kernel = panel.sessionContext.session?.kernel;
  const ids = new Set([...ourWidgets(panel)].map((one) => one.id));
  if (!ids.size) return;
  // JupyterLite's kernels never answer this. None outlives its page, which so knows every widget.
  const canAsk = !hasExtension("toollab-browser");
  const reply = canAsk ? await kernel?.requestCommInfo({ target_name: "jupyter.widget" }) : null;
  const isAlive = (id) => (canAsk ? reply?.content.comms?.[id] : kernel?.hasComm(id));
  if (!panel.isDisposed) retire(panel, (id) => ids.has(id) && !isAlive(id));
}

async function look(panel) {
  await panel.context.ready;
  saveTranscripts(panel);
  noteSteps(panel);
  panel.sessionContext.statusChanged.connect((_, status) => {
    if (["restarting", "autorestarting", "dead"].includes(status)) retire(panel, () => true);
  });
  panel.sessionContext.kernelChanged.connect(() => retireUnknown(panel));
  panel.context.fileChanged.connect(() => retireUnknown(panel)); // such as Reload from Disk
  await panel.sessionContext.ready;
  retireUnknown(panel);
}

export const plugin = {
  id: "toollab:saved",
  autoStart: true,
  activate(app) {
    app.docRegistry.addWidgetExtension("Notebook", { createNew: (panel) => void look(panel) });
  },
};
