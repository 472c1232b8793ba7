// JupyterLite's kernel loads this in place of Pyodide, and gets a Pyodide with the course in it.
import { unzipSync } from "./fflate.mjs";
import { loadPyodide as loadBarePyodide } from "./pyodide.mjs";

// The query is the build's version, which keeps a cache from mixing two builds.
const beside = (name) => new URL(name + new URL(import.meta.url).search, import.meta.url).href;

async function fetchCompressed(name) {
  const response = await fetch(beside(name));
  if (!response.ok) throw new Error(`${name}: ${response.status}`);
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

async function loadInterpreter(options) {
  const parts = ["glue.bin", "interpreter.bin", "library.bin"];
  const [glue, wasm, library] = await Promise.all(parts.map(fetchCompressed));
  const script = URL.createObjectURL(new Blob([glue], { type: "text/javascript" }));
  const createPyodideModule = (await import(script)).default;
  // Pyodide has no option for taking these two from memory, so its own fetches are answered here.
  const ready = {
    "pyodide.asm.wasm": new Response(wasm, { headers: { "Content-Type": "application/wasm" } }),
    "python_stdlib.zip": new Response(library),
  };
  const realFetch = self.fetch;
  self.fetch = async (url, ...rest) => ready[`${url}`.split("/").at(-1)] ?? realFetch(url, ...rest);
  const loading = loadBarePyodide({ ...options, createPyodideModule });
  return loading.finally(() => (self.fetch = realFetch));
}

// Gives a function that sends the page a question in JSON, and promises its answer.
function lineTo(pageId) {
  const channel = new BroadcastChannel(pageId);
  const waiting = new Map();
  channel.onmessage = ({ data }) => "answer" in data && waiting.get(data.id)?.(data.answer);
  return (question) => {
    const id = Math.random();
    channel.postMessage({ id, question });
    return new Promise((resolve) => waiting.set(id, resolve)).finally(() => waiting.delete(id));
  };
}

export async function loadPyodide({ packages, pageId, ...options }) {
  const ask = (self.askThePage = lineTo(pageId));
  try {
    const unzipping = fetchCompressed("packages.bin").then((zip) => unzipSync(new Uint8Array(zip)));
    const [pyodide, files] = await Promise.all([loadInterpreter(options), unzipping]);
    for (const [name, content] of Object.entries(files)) {
      pyodide.FS.mkdirTree(`/${name.slice(0, name.lastIndexOf("/"))}`);
      pyodide.FS.writeFile(`/${name}`, content, { canOwn: true });
    }
    pyodide.pyimport("toollab.browser.kernel").start(ask);
    return pyodide;
  } catch (error) {
    ask(JSON.stringify({ about: "failure", reason: String(error.message ?? error) }));
    throw error;
  }
}
