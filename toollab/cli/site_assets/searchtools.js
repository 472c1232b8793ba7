// Takes the place of Sphinx's file of this name. searchindex.js calls it with every section.
/* global tr */
const LETTERS_BEFORE = 70, LETTERS_IN_ALL = 240;
const USUAL_TITLE = 50, USUAL_TEXT = 800; // in letters
const MOST_RESULTS = 30;

// These make a question, and say nothing of its subject. A reader may ask in either language.
const ASKING = new Set(`a about an and are at be can could did do does for from happens how i if in is it me
  mean means my need of on or s should t that the there this to too use want was what when where which who
  why will with would you your`.split(/\s+/));
const ASKING_IN_CHINESE = /如何|怎[么样][办样用]?|[为是]?什么(?:是|意思)?|为何|哪[里些个]?|请问|可以|应该|[我的了吗呢]/g;
const CHINESE = /\p{sc=Han}/u;
const ENDING = /(?<=^[a-z]{3,})(ies|ied|y|(?<=([gmnpt]))\2(ing|ed)|ing|ed|es|e|s)$/;

const query = new URLSearchParams(location.search).get("q")?.trim() ?? "";
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

const made = (name, ...children) => {
  const element = document.createElement(name);
  element.append(...children);
  return element;
};

// Chinese has no spaces, but most of its words have two characters, so each such pair is looked for.
const pairsIn = (run) => Array.from(run.slice(1) || run, (_, place) => run.slice(place, place + 2));

// It finds "retries" for "retry". A short stem must start a word, or "key" would find "monkey".
function patternFor(word) {
  const stem = word.replace(ENDING, "");
  return `${stem.length < 4 ? "(?<![a-z])" : ""}${stem}[a-z]*`;
}

// A pattern for each word that matters.
function wordsOf(question) {
  const runs = question.toLowerCase().replace(ASKING_IN_CHINESE, " ").match(/\p{sc=Han}+|[^\P{L}\p{sc=Han}]+(?:_\w+)*|\d+/gu);
  const words = (runs ?? []).filter((run) => !ASKING.has(run));
  const patterns = words.flatMap((word) => (CHINESE.test(word) ? pairsIn(word) : patternFor(word)));
  return patterns.length ? patterns : [escaped(question)];
}

// As in BM25, a rare word counts for more than a common one, and a repeat for less than the first.
function scoresFor(pattern, sections) {
  const word = new RegExp(pattern, "gi");
  const weightIn = (text, usualLength) => {
    const times = text.match(word)?.length ?? 0;
    return times / (times + 0.6 + (0.6 * text.length) / usualLength);
  };
  const weights = sections.map(({ title, text }) => weightIn(title, USUAL_TITLE) + weightIn(text, USUAL_TEXT));
  const rarity = Math.log(1 + sections.length / (weights.filter(Boolean).length || 1));
  return weights.map((weight) => rarity * weight);
}

// Best first. Words that stand together as they do in the query count again.
function bestOf(sections, words) {
  const ofWords = words.map((word) => scoresFor(word, sections));
  if (ofWords.filter(sum).length < words.length / 3) return []; // most of it is in another language
  const phrases = [...words.slice(1).map((word, place) => `${words[place]}.{0,2}${word}`), escaped(query)];
  const ofPhrases = phrases.map((phrase) => scoresFor(phrase, sections));
  const scored = sections.map((section, place) => {
    const total = (lists) => sum(lists.map((scores) => scores[place]));
    return { ...section, score: total(ofWords) + total(ofPhrases) / 2 };
  });
  return scored.filter(({ score }) => score).sort((one, other) => other.score - one.score).slice(0, MOST_RESULTS);
}

// The stretch of the text that has the most of the words.
function excerptOf(text, words) {
  const anyWord = new RegExp(`(${words.join("|")})`, "gi");
  const from = (start) => text.slice(start, start + LETTERS_IN_ALL);
  const held = (start) => words.filter((word) => new RegExp(word, "i").test(from(start))).length;
  const starts = [...text.matchAll(anyWord)].map(({ index }) => Math.max(0, index - LETTERS_BEFORE));
  const [start = 0] = starts.sort((one, other) => held(other) - held(one));
  const marked = from(start).split(anyWord).map((piece, place) => (place % 2 ? made("mark", piece) : piece));
  return made("p", start ? "…" : "", ...marked, start + LETTERS_IN_ALL < text.length ? "…" : "");
}

let otherLanguages; // the links to those that are still to be searched

// eslint-disable-next-line no-unused-vars -- the index, searchindex.js, calls it
function searchIn(sections) {
  // After Back, a browser would otherwise put the next query above this one's results.
  for (const box of document.querySelectorAll("input[name=q]")) Object.assign(box, { value: query, autocomplete: "off" });
  if (!query) return;
  const words = wordsOf(query), found = bestOf(sections, words);
  otherLanguages ??= [...document.querySelectorAll(".mobile-header .tl-languages a")];
  if (!found.length && otherLanguages.length) {
    const src = new URL("searchindex.js", otherLanguages.shift().href);
    return document.body.append(Object.assign(made("script"), { src }));
  }
  const results = found.map(({ title, address, text }) => {
    const href = new URL(address, document.currentScript.src);
    return made("li", Object.assign(made("a", title), { href }), excerptOf(text, words));
  });
  const lead = found.length ? tr("The best matches for “{query}”:", { query }) : tr("No sections have “{query}”.", { query });
  const list = Object.assign(made("ul", ...results), { className: "search" });
  document.getElementById("search-results").append(made("h1", tr("Search")), made("p", lead), list);
}
