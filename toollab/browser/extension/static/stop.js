// A browser cannot interrupt its Python. So a cell that does not end gets one way on: a restart
// that comes back to the same place.
import { inEachLanguage, tr } from "../../toollab/static/language.js";

const SECONDS_BEFORE_THE_OFFER = 5;
const SETTLING_MS = 300; // after a command, the notebook takes the focus back
const INTERRUPTS = ["notebook:interrupt-kernel", "kernelmenu:interrupt"];
const OFFER = () => tr("Python is still busy. In a browser, only a restart can stop it. Your work is kept.");
const RESTARTING = () => tr("Restarting Python, and running the cells above…");
const BACK = () => tr("Python was restarted, and the cells above have run. You can go on from here.");

function placeOfTheWork({ content }) {
  const running = content.widgets.findIndex((cell) => cell.model.executionState === "running");
  return running < 0 ? content.activeCellIndex : running; // else it is a widget's button
}

export function offerToStop(app, panel, button, status) {
  const { sessionContext } = panel;
  let timer, saidBefore;
  const offer = () => {
    if (!button.hidden) return;
    [saidBefore, status.words, button.hidden] = [status.words, OFFER, false];
  };
  const withdraw = () => {
    clearTimeout(timer);
    if (status.words === OFFER) status.words = saidBefore;
    button.hidden = true;
  };
  sessionContext.statusChanged.connect((_, state) => {
    withdraw();
    if (state === "busy") timer = setTimeout(offer, SECONDS_BEFORE_THE_OFFER * 1000);
  });
  app.commands.commandExecuted.connect((_, { id }) => {
    const isBusy = sessionContext.session?.kernel?.status === "busy";
    if (!INTERRUPTS.includes(id) || app.shell.currentWidget !== panel || !isBusy) return;
    offer();
    setTimeout(() => button.focus(), SETTLING_MS);
  });
  inEachLanguage(() => (button.textContent = tr("Restart, and run the cells above")));
  button.onclick = async () => {
    const place = placeOfTheWork(panel);
    withdraw();
    status.words = RESTARTING;
    await sessionContext.restartKernel();
    const isBack = await app.commands.execute("toollab:run-above", { place });
    if (status.words === RESTARTING) status.words = isBack ? BACK : saidBefore;
  };
}
