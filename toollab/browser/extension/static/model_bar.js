// The part of a lesson's bar that shows what the model in the page is doing, and stops it.
import { tr } from "../../toollab/static/language.js";

// Gives its nodes, which are hidden while the model rests.
export function showTheModel(panel, model, status, makeButton) {
  const { sessionContext } = panel;
  const [progress, amount] = [document.createElement("progress"), document.createElement("span")];
  const stop = makeButton(() => ({ textContent: tr("Stop the model"), className: "toollab-stop" }), async () => model.stop());
  let shown;
  const draw = () => {
    const { words, done, total } = model.activity ?? {};
    amount.hidden = stop.hidden = !words;
    progress.hidden = !total; // one with no value is animated, which takes the CPU from the model
    if (words && words !== shown) status.words = words; // a screen reader is told only of these
    else if (!words && status.words === shown) status.rest();
    [shown, progress.ariaLabel, amount.textContent] = [words, words?.(), model.activity?.amount ?? ""];
    if (total) progress.value = done / total;
  };
  let wasBusy = false;
  sessionContext.statusChanged.connect((_, now) => {
    if (wasBusy && now !== "idle" && now !== "busy") model.stop(); // Python is restarting, or has gone
    wasBusy = now === "busy";
  });
  model.addEventListener("change", draw);
  panel.disposed.connect(() => model.removeEventListener("change", draw));
  draw();
  return [amount, progress, stop];
}
