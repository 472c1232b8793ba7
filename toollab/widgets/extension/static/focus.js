// Keeps the keyboard inside a widget, where JupyterLab would read `x` as "cut this cell".

const CONTROLS = "button, input, select, textarea";
const TEXT_BOXES = "textarea, [type=text], [type=password]";
const OUTERMOST = ".tl-widget:not(.tl-widget *)";
const MARK = "data-lm-suppress-shortcuts";
const SETTLING_MS = 60; // one click changes several controls, each by a message of its own
const KEY_S = 83;
const INPUT_METHOD = 229; // Safari gives only this code, as it ends the word before the key

let marked;

export const isForAnInputMethod = (event) => event.isComposing || event.keyCode === INPUT_METHOD;

// By its code, as JupyterLab does, so that it is the same key in any alphabet.
export const isSaveKey = (event) =>
  event.keyCode === KEY_S && (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey;

// A text box has its own uses for these, such as Ctrl+Z.
function isJupytersKey(event) {
  const runsTheCell = event.shiftKey && event.key === "Enter";
  return (event.ctrlKey || event.metaKey || runsTheCell) && !event.target.matches(TEXT_BOXES);
}

// ipywidgets lets no key out of a text box, so saving and leaving are done here, for any control.
function routeKey(app, event) {
  marked?.removeAttribute(MARK); // one left on an ancestor would swallow JupyterLab's keys too
  marked = null;
  if (!event.target.closest?.(".tl-widget, .tl")) return;
  if (isSaveKey(event)) {
    event.preventDefault();
    app.commands.execute("docmanager:save");
  } else if (event.key === "Escape" && !isForAnInputMethod(event)) {
    event.target.closest(".jp-Cell")?.focus({ preventScroll: true });
  } else if (isJupytersKey(event)) return;
  marked = event.target;
  marked.setAttribute(MARK, "");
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
  activate(app) {
    window.addEventListener("keydown", (event) => routeKey(app, event), { capture: true });
    followFocus();
  },
};
