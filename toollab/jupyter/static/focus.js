// Keeps the keyboard inside a widget, where JupyterLab would read `x` as "cut this cell".

const CONTROLS = "button, input, select, textarea";
const SETTLING_MS = 60; // one click changes several controls, each by a message of its own

function keepKey(event) {
  if (!event.target.closest?.(".tl-widget, .tl")) return;
  const runsTheCell = event.shiftKey && event.key === "Enter";
  const isJupyters = event.ctrlKey || event.metaKey || event.key === "Escape" || runsTheCell;
  event.target.toggleAttribute("data-lm-suppress-shortcuts", !isJupyters);
}

const isUsable = (control) => control.isConnected && !control.disabled && control.offsetParent;

function successorIn(widget) {
  const marked = [...widget.querySelectorAll(".tl-takes-focus")];
  const controls = marked.map((one) => (one.matches(CONTROLS) ? one : one.querySelector(CONTROLS)));
  // Never Allow or Ask: Enter may still be held down.
  return controls.findLast((control) => control && isUsable(control)) ?? widget;
}

// A control that is disabled or hidden drops the focus, so hand it on.
function followFocus() {
  let widget, focused, timer;
  const handOn = () => {
    const isDropped = document.activeElement === document.body && !isUsable(focused);
    const isStranded = document.activeElement === focused && !isUsable(focused);
    if (!isDropped && !isStranded && document.activeElement !== widget) return;
    widget.tabIndex = -1;
    successorIn(widget).focus({ preventScroll: true });
  };
  const changes = new MutationObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(handOn, SETTLING_MS);
  });
  document.addEventListener("focusin", (event) => {
    changes.disconnect();
    clearTimeout(timer);
    focused = event.target;
    widget = focused.closest(".tl-widget:not(.tl-widget *)");
    if (widget) changes.observe(widget, { subtree: true, childList: true, attributes: true });
  });
}

export const plugin = {
  id: "toollab:focus",
  autoStart: true,
  activate() {
    window.addEventListener("keydown", keepKey, { capture: true });
    followFocus();
  },
};
