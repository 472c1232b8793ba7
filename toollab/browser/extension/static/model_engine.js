// Loading a model's file into wllama, which is llama.cpp's server built for a page.
import { tr } from "../../toollab/static/language.js";
import { damaged } from "./model_file.js";

export const CONTEXT_TOKENS = 4096; // as in the recordings; each 1,000 take 200 MB of memory
// Progress is reported only between two batches, and smaller ones than these are slower.
const TOKENS_IN_A_BATCH = { cpu: 64, gpu: 256 };
const OUT_OF_MEMORY = /out of memory|(failed|unable) to allocate|(cannot|could not) allocate|bad_alloc|enlarge memory/i;

export class TooLittleMemory extends Error {
  constructor() {
    super(tr("There is too little memory for the model, which needs about 2 GB. Close other tabs and programs, and try again. Your work and the model's file are kept."));
  }
}

// Without these two, wllama would fetch a slower build from another host, and Python could not wait.
export function canRun() {
  const usesMemory64 = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0, 5, 3, 1, 4, 1);
  return "Suspending" in WebAssembly && WebAssembly.validate(usesMemory64);
}

// A GPU that is imitated in software is slower than the CPU, and llama.cpp needs 16-bit floats.
export async function hasGpu() {
  const adapter = await navigator.gpu?.requestAdapter().catch(() => null);
  return !!adapter && !adapter.info.isFallbackAdapter && adapter.features.has("shader-f16");
}

export const threads = () => (crossOriginIsolated ? navigator.hardwareConcurrency : 1);

export class Engine {
  #site;
  #parts; // wllama and its template, which are kept in case the site goes
  #complaints = []; // the last few errors in wllama's log
  #loaded; // { id, wllama }

  constructor(site) {
    this.#site = site;
  }

  has = ({ name, blob }) => this.#loaded?.id === `${name} ${blob.size}`;

  async fetchParts() {
    const part = async (name, type) => new Blob([await (await this.#site.fetch(`course/model/${name}`)).blob()], { type });
    return (this.#parts ??= await Promise.all([
      part("wllama.js", "text/javascript").then((code) => import(URL.createObjectURL(code))),
      part("wllama.wasm", "application/wasm").then(URL.createObjectURL),
      part("smollm2.jinja").then((template) => template.text()),
    ]));
  }

  async loaded(file) {
    if (this.has(file)) return this.#loaded.wllama;
    const [, , template] = await this.fetchParts();
    const onGpu = await hasGpu();
    let wllama = await this.#load(file, onGpu, template);
    // A model whose own template knows of tools was trained on that form, and not on SmolLM2's.
    if (wllama.getChatTemplate()?.includes("tools")) wllama = await this.#load(file, onGpu);
    return wllama;
  }

  async #load(file, onGpu, template) {
    const { name, blob } = file;
    await this.unload();
    const [{ Wllama }, wasm] = this.#parts;
    const note = (words) => (this.#complaints = [...this.#complaints.slice(-20), words]);
    const logger = { debug() {}, log: note, warn() {}, error: note };
    // Its own cache needs navigator.storage, which plain HTTP lacks.
    const wllama = new Wllama({ default: wasm }, { cacheManager: {}, logger });
    const batch = TOKENS_IN_A_BATCH[onGpu ? "gpu" : "cpu"];
    const options = { n_ctx: CONTEXT_TOKENS, n_parallel: 1, n_batch: batch, n_ubatch: batch };
    Object.assign(options, { n_threads: threads(), n_gpu_layers: onGpu ? undefined : 0 });
    try {
      await wllama.loadModel([blob], { ...options, jinja: true, chat_template: template });
      if (!wllama.getLoadedContextInfo().success) throw new Error();
    } catch (error) {
      await wllama.exit();
      if (onGpu) return this.#load(file, false, template); // a small GPU says nothing of the file
      throw this.lackedMemory(error) ? new TooLittleMemory() : Object.assign(damaged(name), { isDamage: true });
    }
    this.#loaded = { id: `${name} ${blob.size}`, wllama };
    return wllama;
  }

  // When llama.cpp throws, only its log has the reason.
  reasonFor = (error) => this.#complaints.findLast((one) => typeof one === "string" && !one.startsWith("Stack trace")) ?? error;

  lackedMemory = (error) => OUT_OF_MEMORY.test(`${error?.message ?? error} ${this.#complaints}`);

  async unload() {
    await this.#loaded?.wllama.exit();
    [this.#loaded, this.#complaints] = [null, []];
  }
}
