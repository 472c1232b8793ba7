// While the kernel is busy, ipywidgets holds back all but the first letter that is typed, and
// sends a click or Enter at once. So those wait here until the text has gone ahead of them.
import { isForAnInputMethod, isSaveKey } from "./focus.js";

const FORM = ".tl-widget";

function waitForText(panel) {
  let isUnsent = false;
  let held = null;
  let confirmsAWord = false; // an input method takes Enter for that, and it must send nothing
  // The kernel answers in turn, and each answer lets go of what was held back behind it.
  const kernelsTurn = () => panel.sessionContext.session?.kernel?.requestKernelInfo().catch(() => {});
  const hold = async (event, repeat) => {
    event.stopImmediatePropagation();
    if (held) return; // impatience
    held = event;
    while (isUnsent) {
      isUnsent = false;
      await kernelsTurn();
    }
    held = null;
    repeat();
  };
  // Ctrl+S waits for no kernel, so it can overtake the Enter that was pressed before it.
  const saveAgain = async () => {
    while (held) await kernelsTurn();
    await kernelsTurn();
    if (panel.model?.dirty) panel.context.save().catch(() => {}); // JupyterLab shows any failure
  };
  const listen = (type, act) => {
    const ifOurs = (event) => event.target.closest(FORM) && act(event, event.target);
    panel.node.addEventListener(type, ifOurs, { capture: true });
  };
  listen("input", () => (isUnsent = true));
  listen("click", (event, target) => {
    const button = target.closest("button");
    if (button && (isUnsent || held)) hold(event, () => button.click());
  });
  listen("keydown", (event) => (confirmsAWord = isForAnInputMethod(event)));
  listen("keydown", (event) => isSaveKey(event) && saveAgain());
  listen("keypress", (event, target) => {
    if (event.key === "Enter" && (event.isComposing || confirmsAWord)) return event.stopImmediatePropagation();
    if (event.key !== "Enter" || !target.matches("input") || !(isUnsent || held)) return;
    hold(event, () => target.dispatchEvent(new KeyboardEvent("keypress", event)));
  });
}

export const plugin = {
  id: "toollab:typing",
  autoStart: true,
  activate(app) {
    app.docRegistry.addWidgetExtension("Notebook", { createNew: waitForText });
  },
};
