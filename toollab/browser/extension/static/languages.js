// The site holds each lesson once, in English. This puts it into the reader's language as it opens.
import { speak } from "../../toollab/static/language.js";
import { changeWhatIsRead } from "../../toollab/static/library_internals.js";

export const ENGLISH = { code: "en", tag: "en", words: {}, texts: {} };

// As toollab/course/translation/lessons.py does it: a text that the learner has edited stays.
// tests/test_python_and_javascript.py compares the two.
function swapped(holder, lines, { texts }) {
  const [text, before] = [[lines].flat().join(""), holder.metadata.translation];
  const english = (before?.shown === text ? before.english : null) ?? text;
  const shown = Object.hasOwn(texts, english) ? texts[english] : english;
  if (shown === text) return lines;
  if (shown === english) delete holder.metadata.translation;
  else holder.metadata.translation = { english, shown };
  return shown;
}

export function translate(notebook, language) {
  for (const cell of notebook.cells) {
    if (cell.cell_type === "markdown") cell.source = swapped(cell, cell.source, language);
    for (const output of cell.outputs ?? []) {
      const list = output.data?.["text/markdown"]; // of lessons, on the start page
      if (list && output.metadata) output.data["text/markdown"] = swapped(output, list, language);
    }
  }
  return notebook;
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
    if (code) await this.#load(code).catch(console.error);
  }

  async choose(code, app) {
    await this.#load(code);
    for (const panel of app.shell.widgets("main")) {
      if (panel.context?.isReady && panel.model?.cells) translateOpen(panel, this.current);
    }
    const address = new URL(location.href);
    address.searchParams.delete("language");
    history.replaceState(history.state, "", address);
  }

  translateWhatOpens(contents) {
    changeWhatIsRead(contents, (file) => {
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
    speak(this.current);
    localStorage.setItem(this.#storedAs, code);
  }

  async #fetch(path) {
    const response = await fetch(this.#baseUrl + path, { cache: "no-cache" });
    if (!response.ok) throw new Error(`${path} could not be fetched (${response.status}).`);
    return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).json();
  }
}
