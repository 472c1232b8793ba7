// The learner's files, as the browser stores them. Kernels keep in step through `exchange`.
import { storedFiles } from "../../toollab/static/library_internals.js";

const isSettings = (path) => path.split("/").at(-1) === ".env";
const stampOf = (entry) => `${entry.last_modified} ${entry.size}`;
const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

function bytesOf({ format, content }) {
  if (format === "base64") return fromBase64(content);
  return new TextEncoder().encode(format === "json" ? JSON.stringify(content, null, 1) : content);
}

export class Storage {
  #contents;
  #site;
  #isTranslatedDrawing;
  #settings = new Map(); // a .env file may hold a key, so it stays in this page's memory

  constructor(contents, site, isTranslatedDrawing) {
    [this.#contents, this.#site, this.#isTranslatedDrawing] = [contents, site, isTranslatedDrawing];
  }

  // Every stored file's path, with a stamp that changes when the file does.
  async list(folder = "") {
    const stamps = {};
    for (const entry of (await this.#contents.get(folder, { content: true })).content) {
      if (entry.type === "directory") Object.assign(stamps, await this.list(entry.path));
      else stamps[entry.path] = stampOf(entry);
    }
    return stamps;
  }

  // What the learner has changed or made. It needs no server, which JupyterLite's own `get` does.
  async own() {
    const files = {};
    await (await storedFiles(this.#contents)).iterate((file, path) => {
      if (file.type !== "directory") files[path] = bytesOf(file);
    });
    return files;
  }

  async held(path) {
    return (await storedFiles(this.#contents)).getItem(path);
  }

  async #read(path) {
    const file = await this.held(path);
    if (file) return bytesOf(file);
    return new Uint8Array(await (await this.#site.original(path)).arrayBuffer());
  }

  // Makes each change unless the kernel's copy was stale, and gives the files that are newer here.
  async exchange(changes, known) {
    const before = await this.#stamps();
    const accepted = Object.keys(changes).filter((path) => !before[path] || before[path] === known[path]);
    for (const path of accepted) {
      if (changes[path] !== null) await this.#write(path, changes[path]);
      else if (before[path]) await this.#remove(path);
    }
    const stamps = accepted.length ? await this.#stamps() : before;
    const newer = {};
    await Promise.all(Object.keys(stamps).map(async (path) => {
      const isOnlyToRead = path.endsWith(".ipynb") || this.#isTranslatedDrawing(path);
      if (isOnlyToRead && !(path in known) && !(path in changes)) {
        delete stamps[path]; // no kernel needs them, and open lessons change every second
      } else if (stamps[path] !== known[path] && !accepted.includes(path)) {
        newer[path] = this.#settings.get(path)?.content ?? toBase64(await this.#read(path));
      }
    }));
    return { stamps, newer };
  }

  async #stamps() {
    const stamps = await this.list();
    for (const [path, { stamp }] of this.#settings) stamps[path] = stamp;
    return stamps;
  }

  async #write(path, content) {
    if (isSettings(path)) return this.#settings.set(path, { content, stamp: `${Math.random()}` });
    const names = path.split("/");
    for (let depth = 1; depth < names.length; depth++) {
      const folder = names.slice(0, depth).join("/");
      await this.#contents.get(folder).catch(() => this.#contents.save(folder, { type: "directory" }));
    }
    await this.#contents.save(path, { type: "file", format: "base64", content });
  }

  async #remove(path) {
    if (!this.#settings.delete(path)) await this.#contents.delete(path);
  }
}
