// The site holds each lesson once, in English. This puts it into the reader's language as it opens.
import { text as textOf } from "../../toollab/static/joining.js";
import { speak } from "../../toollab/static/language.js";
import { readThrough } from "../../toollab/static/library_internals.js";

export const ENGLISH = { code: "en", tag: "en", words: {}, texts: {} };

// The English of each text cell, by its text in any language that this page has loaded.
const englishByTranslation = {};

const entry = (texts, text) => (Object.hasOwn(texts, text) ? texts[text] : null);

// As toollab/course/translation/lessons.py does it: a text that the learner has edited stays.
// tests/test_python_and_javascript.py compares the two.
function swapped(holder, lines, { texts }, originals) {
  const [text, before] = [textOf(lines), holder.metadata.translation];
  const noted = (before?.shown === text ? before.english : null) ?? text;
  const english = entry(originals, text) ?? noted;
  const shown = entry(texts, english) ?? english;
  if (shown === text && english === noted) return lines;
  if (shown === english) delete holder.metadata.translation;
  else holder.metadata.translation = { english, shown };
  return shown;
}

export function translate(notebook, language, originals = englishByTranslation) {
  const swap = (holder, lines) => swapped(holder, lines, language, originals);
  for (const cell of notebook.cells) {
    if (cell.cell_type === "markdown") cell.source = swap(cell, cell.source);
    for (const output of cell.outputs ?? []) {
      joinLines(output.data ?? {});
      const list = output.data?.["text/markdown"]; // of lessons, on the start page
      if (list && output.metadata) output.data["text/markdown"] = swap(output, list);
    }
  }
  return notebook;
}

// A file holds an output as a list of lines. Jupyter's server joins them, and JupyterLite does not,
// so they would be drawn with commas between them.
function joinLines(data) {
  for (const type of Object.keys(data).filter((type) => !type.endsWith("json"))) {
    data[type] = textOf(data[type]);
  }
}

// In place, so that its kernel, its widgets and the reader's place all stay.
function translateOpen({ model }, language) {
  const [before, after] = [model.toJSON(), translate(structuredClone(model.toJSON()), language)];
  for (const [place, cell] of after.cells.entries()) {
    if (JSON.stringify(cell) === JSON.stringify(before.cells[place])) continue;
    const shared = model.sharedModel.cells[place];
    if (cell.outputs) {
      model.cells.get(place).outputs.fromJSON(cell.outputs);
    } else {
      shared.setSource(cell.source);
      shared.setMetadata(cell.metadata);
    }
  }
}

export class Languages {
  current = ENGLISH;
  #baseUrl;

  // `offered` has each language's name and the folder of its pages to read, by its code.
  constructor(baseUrl, offered) {
    [this.#baseUrl, this.offered] = [baseUrl, offered];
  }

  // That of the link, or else the last one. If it cannot be fetched, the course is still there.
  async restore() {
    const linked = new URLSearchParams(location.search).get("language");
    const isOffered = (code) => Object.hasOwn(this.offered, code);
    const code = [linked, localStorage.getItem(this.#storedAs)].find(isOffered);
    if (code) await this.#load(code).then(() => localStorage.setItem(this.#storedAs, code), console.error);
  }

  async choose(code, app) {
    await this.#change(code, app);
    localStorage.setItem(this.#storedAs, code);
  }

  // Two tabs share their files, so they share one language.
  followOtherTabs(app) {
    let turn = Promise.resolve();
    addEventListener("storage", ({ key, newValue: code }) => {
      if (key !== this.#storedAs || !Object.hasOwn(this.offered, code)) return;
      turn = turn.then(() => this.#change(code, app)).catch(console.error);
    });
  }

  async #change(code, app) {
    await this.#load(code);
    for (const panel of app.shell.widgets("main")) {
      if (panel.context?.isReady && panel.model?.cells) translateOpen(panel, this.current);
    }
    const address = new URL(location.href);
    address.searchParams.delete("language");
    history.replaceState(history.state, "", address);
  }

  translateWhatOpens(contents) {
    readThrough(contents, async (reading) => {
      const file = await reading;
      if (!file.content?.cells) return file;
      return { ...file, content: translate(structuredClone(file.content), this.current) };
    });
  }

  isDrawing = (path) => Object.keys(this.offered).some((code) => path.startsWith(`images/${code}/`));

  get #storedAs() {
    return `toollab language ${this.#baseUrl}`;
  }

  async #load(code) {
    this.current = code === ENGLISH.code ? ENGLISH : await this.#fetch(`course/${code}.bin`);
    for (const [english, shown] of Object.entries(this.current.texts)) englishByTranslation[shown] = english;
    speak(this.current);
  }

  async #fetch(path) {
    const response = await fetch(this.#baseUrl + path, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${path} could not be fetched (${response.status}).`);
    return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).json();
  }
}
