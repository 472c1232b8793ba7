// While the kernel is busy, ipywidgets holds back all but the first letter that is typed, and
// sends a click or Enter at once. So those wait here until the text has gone ahead of them.

const FORM = ".tl-widget";
const FOR_AN_INPUT_METHOD = 229; // Safari gives only this sign, as it ends the word before the key

function waitForText(panel) {
  let isUnsent = false;
  let held = null;
  let confirmsAWord = false; // an input method takes Enter for that, and it must send nothing
  const hold = async (event, repeat) => {
    event.stopImmediatePropagation();
    if (held) return; // impatience
    held = event;
    while (isUnsent) {
      isUnsent = false;
      // The kernel answers in turn, and each answer lets go of what was held back behind it.
      await panel.sessionContext.session?.kernel?.requestKernelInfo().catch(() => {});
    }
    held = null;
    repeat();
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
  listen("keydown", (event) => (confirmsAWord = event.isComposing || event.keyCode === FOR_AN_INPUT_METHOD));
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
