// The file of the model in the page: where it comes from, and keeping it in this browser.
import { tr } from "../../toollab/static/language.js";

const MAKERS_OWN = {
  name: "smollm2-1.7b-instruct-q4_k_m",
  bytes: 1.06e9,
  host: "huggingface.co",
  url: "https://huggingface.co/HuggingFaceTB/SmolLM2-1.7B-Instruct-GGUF/resolve/main/smollm2-1.7b-instruct-q4_k_m.gguf",
};
const STORE = "toollab-model"; // in IndexedDB, since a room's plain HTTP has no other large store
const BYTES_IN_A_BLOB = 2 ** 24; // a browser can move a blob out of memory, to the disk
const SECONDS_OF_SILENCE = 60;

export const megabytes = (bytes) => Math.ceil(bytes / 1e6).toLocaleString("en");

export const damaged = (name) => new Error(tr(
  "{name} is damaged, or is not a GGUF file of a chat model, so it was not kept. Download or copy it again.",
  { name },
));

function inTheStore(mode, act) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(STORE);
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(STORE, mode);
      const request = act(transaction.objectStore(STORE));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

// Promises the kept file as { name, blob, hasLoaded }, or undefined.
export async function keptFile() {
  const read = (key) => inTheStore("readonly", (store) => store.get(key));
  const [file, hasLoaded] = await Promise.all([read("file"), read("hasLoaded")]);
  return file && { ...file, hasLoaded };
}

export const markAsLoaded = () => inTheStore("readwrite", (store) => store.put(true, "hasLoaded"));
export const removeFile = () => inTheStore("readwrite", (store) => store.clear());

async function requireGguf(name, blob) {
  if ((await blob.slice(0, 4).text()) !== "GGUF") throw damaged(name);
}

const noRoom = (bytes) => new Error(tr(
  "This browser has no room for the model's {size} MB. Free some space on the disk, or leave a private window, and try again. Your work is kept.",
  { size: megabytes(bytes) },
));

export async function requireRoom(bytes) {
  const { quota = Infinity, usage = 0 } = (await navigator.storage?.estimate()) ?? {};
  if (quota - usage < bytes) throw noRoom(bytes);
}

export async function keep(name, blob) {
  await requireGguf(name, blob);
  await removeFile();
  await inTheStore("readwrite", (store) => store.put({ name, blob }, "file")).catch(() => {
    throw noRoom(blob.size);
  });
}

// The site's own model, if `toollab site --model` gave it one, or else SmolLM2 from its makers.
export async function sourceFor(site) {
  const response = await site.unlessGone(fetch(`${site.baseUrl}../model.json`, { cache: "no-cache" }));
  const own = await response.json().catch(() => null); // some hosts answer a missing file with a page
  return response.ok && own ? { ...own, host: location.host, url: `${site.baseUrl}../model.gguf` } : MAKERS_OWN;
}

export async function download({ url, host, bytes }, stop, report) {
  const [silence, blobs] = [new AbortController(), []];
  let [pieces, done, timer] = [[], 0];
  const heard = () => {
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(new Error(tr("it went silent"))), SECONDS_OF_SILENCE * 1000);
  };
  try {
    heard();
    const signal = AbortSignal.any([stop, silence.signal]);
    const response = await fetch(url, { signal, cache: "no-store", referrerPolicy: "no-referrer" });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const total = Number(response.headers.get("content-length")) || bytes;
    for await (const piece of response.body) {
      heard();
      pieces.push(piece);
      report((done += piece.length), total);
      if (done > (blobs.length + 1) * BYTES_IN_A_BLOB) blobs.push(new Blob(pieces.splice(0)));
    }
    return new Blob([...blobs, ...pieces]);
  } catch (error) {
    throw new Error(tr(
      "The download from {host} failed ({reason}). Check your connection and try again, or choose a copy of the file.",
      { host, reason: error.message },
    ));
  } finally {
    clearTimeout(timer);
  }
}
