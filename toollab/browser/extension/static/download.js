// The learner's work as a lesson folder, in a zip file.
import { ENGLISH, translate } from "./languages.js";

const FOLDER = "toollab-lessons";
const COPIED = ".toollab/copied.json";
const LANGUAGE = ".toollab/language.json";
const KERNEL = { display_name: "Python 3 (ipykernel)", language: "python", name: "python3" };

const parse = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
const encode = (value) => new TextEncoder().encode(JSON.stringify(value, null, 1));

// The browser's copy leaves out the cells that speak of a terminal.
function restoreComputerCells(notebook, original) {
  let after = -1;
  for (const cell of original.cells) {
    const place = notebook.cells.findIndex((each) => each.id === cell.id);
    if (place >= 0) after = place;
    else if (cell.metadata.tags?.includes("computer-only")) notebook.cells.splice(++after, 0, cell);
  }
}

function forAComputer(notebook, originals) {
  const original = originals[notebook.metadata.toollab?.file];
  if (original) restoreComputerCells(notebook, parse(original));
  delete notebook.metadata.toollab;
  notebook.metadata.kernelspec = KERNEL;
  for (const cell of notebook.cells) {
    const { shown, source } = cell.metadata.toollab ?? {};
    if (shown === [cell.source].flat().join("")) cell.source = source; // reworded for a browser
    delete cell.metadata.toollab;
  }
}

// Fetched ahead, since a classroom's server may be gone by the time that the work is wanted.
export async function prepareDownload(site) {
  const { unzipSync, zipSync } = await import(`${site.baseUrl}course/fflate.mjs`);
  const archive = await (await site.fetch("course/lessons.zip")).arrayBuffer();
  const originals = unzipSync(new Uint8Array(archive), { filter: ({ name }) => !name.endsWith("/") });
  return (own, language) => download(own, language, originals, zipSync);
}

function download(own, language, originals, zipSync) {
  const files = { ...originals, ...own };
  const copied = parse(originals[COPIED]);
  for (const path of Object.keys(files)) {
    const isAsWanted = language === ENGLISH && !(path in own);
    if (!path.endsWith(".ipynb") || path.startsWith(".") || isAsWanted) continue;
    try {
      const notebook = parse(files[path]);
      // So that `toollab update` knows which version of the lesson this work began from.
      const began = notebook.metadata.toollab;
      if (began?.file === path) copied.files[path] = began.fingerprint;
      if (path in own) forAComputer(translate(notebook, ENGLISH), originals);
      files[path] = encode(translate(notebook, language));
    } catch {
      // A damaged notebook goes as it is.
    }
  }
  files[COPIED] = encode(copied);
  if (language.saved) files[LANGUAGE] = new TextEncoder().encode(language.saved);
  const inFolder = Object.entries(files).map(([path, bytes]) => [`${FOLDER}/${path}`, bytes]);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([zipSync(Object.fromEntries(inFolder))]));
  link.download = `${FOLDER}.zip`;
  link.click();
  return link.download;
}
