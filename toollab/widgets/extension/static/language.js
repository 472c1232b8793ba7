// The words that the page shows, in the lesson folder's language. `toollab start` supplies them.

const config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
const labels = new Set();
let words = {};

export function tr(english, values = {}) {
  return (words[english] ?? english).replace(/\{(\w+)\}/g, (braces, name) => values[name] ?? braces);
}

// Runs `draw` now, and again whenever the language changes.
export function inEachLanguage(draw) {
  labels.add(draw);
  draw();
}

export function speak(language) {
  words = language.words;
  document.body.lang = language.tag; // or Chinese may be drawn with a Japanese font's shapes
  for (const draw of labels) draw();
}

export const plugin = {
  id: "toollab:language",
  autoStart: true,
  activate() {
    if (config.toollabLanguage) speak(JSON.parse(config.toollabLanguage));
  },
};
