// Takes the place of Sphinx's file of this name. searchindex.js calls it with every section.
/* global tr */
const LETTERS_BEFORE = 70, LETTERS_IN_ALL = 240;

const made = (name, ...children) => {
  const element = document.createElement(name);
  element.append(...children);
  return element;
};

function excerptOf(text, anyWord) {
  const start = Math.max(0, text.search(anyWord) - LETTERS_BEFORE);
  const pieces = text.slice(start, start + LETTERS_IN_ALL).split(anyWord);
  const marked = pieces.map((piece, place) => (place % 2 ? made("mark", piece) : piece));
  return made("p", start ? "…" : "", ...marked, start + LETTERS_IN_ALL < text.length ? "…" : "");
}

// eslint-disable-next-line no-unused-vars -- the index, searchindex.js, calls it
function searchIn(sections) {
  const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
  for (const box of document.querySelectorAll("input[name=q]")) box.value = query;
  if (!query) return;
  const words = query.toLowerCase().split(/\s+/);
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const anyWord = new RegExp(`(${escaped.join("|")})`, "gi");
  const times = (text) => text.match(anyWord)?.length ?? 0;
  const score = ({ title, text }) => 10 * times(title) + times(text);
  const found = sections
    .filter(({ title, text }) => words.every((x) => `${title} ${text}`.toLowerCase().includes(x)))
    .sort((one, other) => score(other) - score(one));
  const results = found.map(({ title, address, text }) =>
    made("li", Object.assign(made("a", title), { href: address }), excerptOf(text, anyWord)),
  );
  const few = [tr("No sections have “{query}”.", { query }), tr("1 section has “{query}”.", { query })];
  const count = few[found.length] ?? tr("{n} sections have “{query}”.", { n: found.length, query });
  const list = Object.assign(made("ul", ...results), { className: "search" });
  document.getElementById("search-results").append(made("h1", tr("Search")), made("p", count), list);
}
