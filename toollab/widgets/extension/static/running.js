// Running a lesson down to one of its cells, as "Run the lesson to here" does.
import { tr } from "./language.js";

const SECONDS_TO_DRAW = 5;

const outputsOf = (cell) => cell.model.outputs?.toJSON() ?? [];
const isSavedView = (output) => String(output.data?.["text/html"]).includes("tl-run-again");

// One at a time, because a cell loses its output as soon as it is queued.
async function runCell(app, panel, cell) {
  if (cell.model.type !== "code" || !cell.model.sharedModel.source.trim()) return true;
  const before = outputsOf(cell).filter(isSavedView);
  select(app, panel, cell);
  const hasRun = await app.commands.execute("notebook:run-cell");
  if (!hasRun && !cell.isDisposed && !outputsOf(cell).some(isSavedView)) {
    for (const output of before) cell.model.outputs.add(output);
  }
  return hasRun;
}

function select(app, panel, cell) {
  app.shell.activateById(panel.id);
  panel.content.deselectAll();
  panel.content.activeCellIndex = panel.content.widgets.indexOf(cell);
}

async function show(app, panel, cell) {
  select(app, panel, cell);
  await panel.content.scrollToCell(cell, "start");
  panel.content.mode = "command";
  cell.node.focus({ preventScroll: true });
}

async function focusItsWidget(cell) {
  for (let tries = SECONDS_TO_DRAW * 10; tries && document.activeElement === cell.node; tries--) {
    cell.node.querySelector(".tl-widget button:enabled")?.focus({ preventScroll: true });
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
}

// Runs the first `count` cells, and goes to the one at `place`. Promises whether all of them ran.
async function runDown(app, panel, count, place) {
  const cells = [...panel.content.widgets];
  if (!panel.sessionContext.session?.kernel) await panel.sessionContext.startKernel();
  for (const cell of cells.slice(0, count)) {
    // The commands act on the lesson in front, so a learner who has left this one is let go.
    if (app.shell.currentWidget !== panel || cell.isDisposed) return false;
    if (await runCell(app, panel, cell)) continue;
    if (outputsOf(cell).some((output) => output.output_type === "error")) {
      await show(app, panel, cell);
      const message = tr("This cell stopped the lesson. Correct it, and then go on.");
      app.commands.execute("apputils:notify", { message, options: { autoClose: 10000 } });
    }
    return false;
  }
  await show(app, panel, cells[place]);
  focusItsWidget(cells[place]);
  return true;
}

function answerButtons(app, panel) {
  let isRunning = false;
  panel.node.addEventListener("click", async ({ target }) => {
    if (isRunning || !target.matches(".tl-run-again:not(.tl-open-file) button")) return;
    const place = panel.content.widgets.findIndex((cell) => cell.node.contains(target));
    isRunning = true;
    await runDown(app, panel, place + 1, place).finally(() => (isRunning = false));
  });
}

export const plugin = {
  id: "toollab:running",
  autoStart: true,
  activate(app) {
    document.body.dataset.toollab = ""; // page.css hides the button where nothing would answer it
    app.commands.addCommand("toollab:run-above", {
      describedBy: { args: { type: "object", properties: { place: { type: "number" }, count: { type: "number" } } } },
      execute: ({ place, count = place }) => runDown(app, app.shell.currentWidget, count, place),
    });
    app.docRegistry.addWidgetExtension("Notebook", { createNew: (x) => answerButtons(app, x) });
  },
};
