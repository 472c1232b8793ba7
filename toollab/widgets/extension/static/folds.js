// A widget draws its HTML anew at each move. This opens again what the learner had unfolded.

const opened = new WeakMap(); // for each piece of HTML, the names of its open folds

function nameOf(fold) {
  const card = fold.closest(".tl-card")?.firstChild.textContent;
  return `${card} ${fold.firstChild.textContent.replace(/\d/g, "")}`;
}

function remember({ target: fold }) {
  const html = fold.closest(".tl-widget .widget-html-content");
  if (!html) return;
  if (!opened.has(html)) {
    opened.set(html, new Set());
    new MutationObserver(() => reopen(html)).observe(html, { childList: true });
  }
  opened.get(html)[fold.open ? "add" : "delete"](nameOf(fold));
}

function reopen(html) {
  for (const fold of html.querySelectorAll("details")) {
    fold.open = opened.get(html).has(nameOf(fold));
  }
}

export const plugin = {
  id: "toollab:folds",
  autoStart: true,
  activate() {
    document.addEventListener("toggle", remember, { capture: true });
  },
};
