// Gives each transcript buttons that reveal its messages one at a time. No kernel is involved.
/* global tr */
addEventListener("DOMContentLoaded", () => {
  for (const lanes of document.querySelectorAll(".tl-lanes")) {
    const rows = [...lanes.querySelectorAll(".tl-row:not(.tl-head)")];
    if (rows.length < 2) continue;
    const bar = Object.assign(document.createElement("div"), { className: "tl-replay" });
    const place = Object.assign(document.createElement("span"), { role: "status" });
    let shown;
    const show = (count) => {
      shown = Math.min(rows.length, Math.max(1, count));
      rows.forEach((row, index) => (row.style.display = index < shown ? "" : "none"));
      place.textContent = tr("{shown} of {in_all} messages", { shown, in_all: rows.length });
    };
    const moves = [
      [tr("Step"), () => shown + 1],
      [tr("Back"), () => shown - 1],
      [tr("Run to end"), () => rows.length],
      [tr("Reset"), () => 1],
    ];
    for (const [label, target] of moves) {
      const button = Object.assign(document.createElement("button"), { textContent: label });
      button.addEventListener("click", () => show(target()));
      bar.append(button);
    }
    bar.append(place);
    lanes.before(bar);
    // A stepper waits for the reader. Other transcripts are what the prose goes on to discuss.
    show(lanes.parentElement.querySelector(".tl-rehearsed") ? 1 : rows.length);
  }
});

/* global wakeTokens */
addEventListener("DOMContentLoaded", () => document.querySelectorAll(".tl-tokens").forEach(wakeTokens));

// A browser runs no Python from a folder, so there the link says what does work.
addEventListener("DOMContentLoaded", () => {
  if (location.protocol !== "file:") return;
  for (const link of document.querySelectorAll(".tl-run a")) {
    if (link.dataset.read) link.href = link.dataset.read;
    else link.replaceWith(tr("To run the lessons, this folder must be served: open serve.py in it with Python."));
  }
});
