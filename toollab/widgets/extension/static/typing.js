// While the kernel is busy, ipywidgets holds back all but the first letter that is typed, and
// sends a click or Enter at once. So those wait here until the text has gone ahead of them.

const FORM = ".tl-widget";

function waitForText(panel) {
  let isUnsent = false;
  let held = null;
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
  listen("keypress", (event, target) => {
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
