// JupyterLite's kernel loads this in place of Pyodide, and gets a Pyodide with the course in it.
import { gunzipSync, unzipSync } from "./fflate.mjs";
import { loadPyodide as loadBarePyodide } from "./pyodide.mjs";

// The query is the build's version, which keeps a cache from mixing two builds.
const beside = (name) => new URL(name + new URL(import.meta.url).search, import.meta.url).href;

async function fetchPackages() {
  const response = await fetch(beside("packages.bin"));
  if (!response.ok) throw new Error(`packages.bin: ${response.status}`);
  return unzipSync(gunzipSync(new Uint8Array(await response.arrayBuffer())));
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
  const ask = lineTo(pageId);
  try {
    const [pyodide, files] = await Promise.all([
      loadBarePyodide({ ...options, stdLibURL: beside("python_stdlib.zip") }),
      fetchPackages(),
    ]);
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
