// Keeps the keyboard inside a widget, where JupyterLab would read `x` as "cut this cell".

const CONTROLS = "button, input, select, textarea";
const OUTERMOST = ".tl-widget:not(.tl-widget *)";
const MARK = "data-lm-suppress-shortcuts";
const SETTLING_MS = 60; // one click changes several controls, each by a message of its own

let marked;

function keepKey(event) {
  marked?.removeAttribute(MARK); // one left on an ancestor would swallow Ctrl+S too
  const runsTheCell = event.shiftKey && event.key === "Enter";
  const isJupyters = event.ctrlKey || event.metaKey || event.key === "Escape" || runsTheCell;
  const isOurs = event.isComposing || !isJupyters; // an input method has uses for Escape too
  marked = !isOurs || !event.target.closest?.(".tl-widget, .tl") ? null : event.target;
  marked?.setAttribute(MARK, "");
}

const isUsable = (control) => control.isConnected && !control.disabled && control.offsetParent;

const firstIn = (part) => (part.matches(CONTROLS) ? part : part.querySelector(CONTROLS));

function successorIn(widget) {
  const takers = [...widget.querySelectorAll(".tl-takes-focus")];
  const controls = takers.map((one) => one.querySelector(":checked:is(input)") ?? firstIn(one));
  // Never Allow or Ask: Enter may still be held down.
  return controls.findLast((control) => control && isUsable(control)) ?? widget;
}

// A control that is disabled or hidden drops the focus, so hand it on.
function followFocus() {
  let outermost, nearest, focused, timer;
  const handOn = () => {
    const isDropped = document.activeElement === document.body && !isUsable(focused);
    const isStranded = document.activeElement === focused && !isUsable(focused);
    const widget = isUsable(nearest) ? nearest : outermost; // a form inside a stepper keeps it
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
    [nearest, outermost] = [focused.closest(".tl-widget"), focused.closest(OUTERMOST)];
    if (outermost) changes.observe(outermost, { subtree: true, childList: true, attributes: true });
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
