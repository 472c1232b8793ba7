// A browser cannot interrupt its Python. So a cell that does not end gets one way on: a restart
// that comes back to the same place.
import { tr } from "../../toollab/static/language.js";

const SECONDS_BEFORE_THE_OFFER = 5;
const SETTLING_MS = 300; // after a command, the notebook takes the focus back
const INTERRUPTS = ["notebook:interrupt-kernel", "kernelmenu:interrupt"];
const OFFER = () => tr("Python is still busy. In a browser, only a restart can stop it. Your work is kept.");
const ASKING = () => tr("Python is waiting for your answer. Type it in the box under the cell, and press Enter.");
const RESTARTING = () => tr("Restarting Python, and running the cells above…");
const BACK = () => tr("Python was restarted, and the cells above have run. You can go on from here.");

function placeOfTheWork({ content }) {
  const running = content.widgets.findIndex((cell) => cell.model.executionState === "running");
  return running < 0 ? content.activeCellIndex : running; // else it is a widget's button
}

// Gives the button, which is hidden until it is of use.
export function offerToStop(app, panel, model, status, makeButton) {
  const { sessionContext } = panel;
  const kernel = () => sessionContext.session?.kernel;
  let timer;
  let restarts = 0;
  const offer = () => {
    button.hidden = false;
    if (!kernel()?.hasPendingInput) status.words = OFFER;
  };
  const follow = () => {
    clearTimeout(timer);
    button.hidden = true;
    if ([OFFER, ASKING].includes(status.words)) status.rest();
    if (kernel()?.status !== "busy" || model.activity) return; // the model has a Stop of its own
    if (kernel().hasPendingInput) status.words = ASKING;
    else timer = setTimeout(offer, SECONDS_BEFORE_THE_OFFER * 1000);
  };
  const restart = async () => {
    const [place, thisRestart] = [placeOfTheWork(panel), ++restarts];
    status.words = RESTARTING;
    await sessionContext.restartKernel();
    // Not awaited, since a cell above may not end either, and the button is then wanted again.
    app.commands.execute("toollab:run-above", { place }).then((isBack) => {
      if (isBack) status.words = BACK;
      else if (status.words === RESTARTING && thisRestart === restarts) status.rest();
    });
  };
  const properties = () => ({ textContent: tr("Restart, and run the cells above"), className: "toollab-stop" });
  const button = Object.assign(makeButton(properties, restart), { hidden: true });
  sessionContext.statusChanged.connect(follow);
  model.addEventListener("change", follow);
  sessionContext.kernelChanged.connect(() => kernel()?.pendingInput.connect(follow));
  app.commands.commandExecuted.connect((_, { id }) => {
    if (!INTERRUPTS.includes(id) || app.shell.currentWidget !== panel || kernel()?.status !== "busy") return;
    if (model.activity) return model.stop();
    offer();
    setTimeout(() => button.focus(), SETTLING_MS);
  });
  return button;
}
