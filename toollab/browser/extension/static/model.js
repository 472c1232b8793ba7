// The model in the page, as kernels use it. toollab/models/in_page.py has their half.
import { tr } from "../../toollab/static/language.js";
import { withLongLock } from "../../toollab/static/locks.js";
import { canRun, CONTEXT_TOKENS, Engine, hasGpu, threads, TooLittleMemory } from "./model_engine.js";
import { download, keep, keptFile, markAsLoaded, megabytes, removeFile, requireRoom, sourceFor } from "./model_file.js";

// As Ollama made the recordings. Without its penalty, SmolLM2 often repeats a call without end.
const DEFAULTS = { temperature: 0, max_tokens: 400, repeat_penalty: 1.1, parallel_tool_calls: true };

// Its kind tells Python which error to raise.
const failure = (kind, message) => Object.assign(new Error(message), { kind });

export class PageModel extends EventTarget {
  activity = null; // what the bar shows: { words, amount, done, total }
  #site;
  #engine;
  #picked; // a file that the learner has just chosen
  #turn = Promise.resolve();
  #awaited = new Set(); // the controllers of the work that a kernel waits for
  #readingAhead; // the controller of the work that none does
  #jobs = new Map();

  constructor(site) {
    super();
    [this.#site, this.#engine] = [site, new Engine(site)];
    // A file of this size cannot pass through Python, so the page takes it and presses the button.
    document.addEventListener("change", ({ target }) => {
      if (!target.matches(".tl-model-file") || !target.files.length) return;
      [this.#picked, target.value] = [target.files[0], ""];
      target.closest(".tl-widget").querySelector(".tl-agree").click();
    });
  }

  // What a kernel may ask for.
  actions = {
    name: async () => ({ name: (await this.#usableFile())?.name }),
    offer: () => this.#offer(),
    get: () => this.#run(new AbortController(), (signal) => this.#get(signal)),
    remove: () => removeFile().then(() => this.#engine.unload()),
    start: ({ request, seconds }) => this.#start(request, seconds),
    next: ({ job }) => this.#jobs.get(job).reader.read(),
    end: ({ job }) => {
      this.#jobs.get(job).controller.abort();
      this.#jobs.delete(job);
    },
    readAhead: ({ request }) => this.#readAhead(request),
  };

  stop() {
    for (const controller of this.#awaited) controller.abort(failure("stopped", tr("You stopped the model.")));
  }

  #show(activity) {
    this.activity = activity;
    this.dispatchEvent(new Event("change"));
  }

  // Gives a function that shows how far some work is, until that work is given up.
  #reporter = (signal) => (activity) => signal.aborted || this.#show(activity);

  #inTurn(signal, work) {
    const working = this.#turn.then(() => (signal.throwIfAborted(), work(signal)));
    this.#turn = working.catch(() => {});
    return working;
  }

  // A kernel stops waiting at once, though wllama first finishes its batch.
  async #run(controller, work) {
    const { signal } = controller;
    this.#readingAhead?.abort();
    this.#awaited.add(controller);
    if (!this.activity) this.#show({ words: () => tr("The model is starting.") });
    const aborted = new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    try {
      return await Promise.race([aborted, this.#inTurn(signal, work)]);
    } finally {
      this.#awaited.delete(controller);
      if (!this.#awaited.size) this.#show(null);
    }
  }

  async #usableFile() {
    const file = await keptFile();
    if (!file) await this.#engine.unload(); // another tab may have removed it
    return file?.hasLoaded && canRun() ? file : null;
  }

  async #offer() {
    const file = await keptFile();
    const source = file ? { name: file.name, bytes: file.blob.size } : await sourceFor(this.#site);
    return { ...source, canRun: canRun(), isKept: !!file, hasGpu: await hasGpu(), threads: threads() };
  }

  async #get(signal) {
    const [picked, show] = [this.#picked, this.#reporter(signal)];
    this.#picked = null;
    if (navigator.deviceMemory <= 2) throw new TooLittleMemory();
    await this.#engine.fetchParts();
    show({ words: () => tr("Another tab is getting the model. This one will use it too.") });
    const file = await withLongLock("model", async () => {
      signal.throwIfAborted();
      if (!(await keptFile())) await this.#fetchAndKeep(picked, signal, show);
      return keptFile();
    });
    await this.#loaded(file, show);
    signal.throwIfAborted();
    await markAsLoaded();
    return { name: file.name };
  }

  async #fetchAndKeep(picked, signal, show) {
    const source = picked ? { name: picked.name.replace(/\.gguf$/i, ""), bytes: picked.size } : await sourceFor(this.#site);
    await requireRoom(source.bytes);
    const words = () => tr("Downloading the model from {host}.", source);
    if (!picked) show({ words });
    const blob = picked ?? await download(source, signal, (done, total) => {
      show({ words, done, total, amount: tr("{done} of {total} MB", { done: megabytes(done), total: megabytes(total) }) });
    });
    show({ words: () => tr("Keeping the model in this browser.") });
    await keep(source.name, blob);
    if (signal.aborted) await removeFile();
    signal.throwIfAborted();
  }

  async #loaded(file, show) {
    if (!this.#engine.has(file)) show({ words: () => tr("Loading the model into memory.") });
    return this.#engine.loaded(file).catch(async (error) => {
      if (error.isDamage) await removeFile();
      throw error;
    });
  }

  #start(request, seconds) {
    const [controller, job] = [new AbortController(), Math.random()];
    const tooSlow = () => failure("timed out", tr("The model timed out. Try the step again, or allow longer with connect(timeout=...)."));
    if (seconds) setTimeout(() => controller.abort(tooSlow()), seconds * 1000);
    const start = (stream) => void this
      .#run(controller, (signal) => this.#write(request, signal, this.#reporter(signal), (piece) => stream.enqueue(piece)))
      .then(() => stream.close(), (error) => stream.error(error));
    this.#jobs.set(job, { controller, reader: new ReadableStream({ start }).getReader() });
    return { job };
  }

  // wllama keeps the last prompt that it read, so the next request reads only what is new.
  #readAhead(request) {
    if (this.#awaited.size) return;
    this.#readingAhead?.abort();
    const { signal } = (this.#readingAhead = new AbortController());
    this.#inTurn(signal, () => this.#write(onlyThePrompt(request), signal, () => {}, () => {})).catch(() => {});
  }

  async #write(request, abortSignal, show, send) {
    const file = await this.#usableFile();
    if (file?.name !== request.model) {
      throw new Error(tr('This browser does not hold the model {name}. Choose one with "Get a live model".', { name: request.model }));
    }
    const parts = request.messages.flatMap(({ content }) => (Array.isArray(content) ? content : []));
    if (parts.some(({ type }) => type !== "text")) throw failure("refused", tr("The model in this page reads only text. Send no image, sound or file."));
    const wllama = await this.#loaded(file, show);
    const [reading, writing] = [() => tr("The model is reading the prompt."), () => tr("The model is writing its reply.")];
    const follow = (pass) => ({ prompt_progress: read, timings, ...chunk }) => {
      if (read) {
        const [done, total] = [read.processed, read.total];
        return show({ words: reading, done, total, amount: tr("{done} of {total} tokens", { done, total }) });
      }
      show({ words: writing, amount: timings && tr("Tokens so far: {done}", { done: timings.predicted_n }) });
      pass(chunk);
    };
    const ask = (body) => wllama.createChatCompletion({ ...DEFAULTS, ...body, abortSignal });
    const stream = (body, pass) => ask({ ...body, return_progress: true, timings_per_token: true, onData: follow(pass) });
    show({ words: reading });
    try {
      if (request.stream) return await stream(request, send);
      await stream(onlyThePrompt(request), () => {}); // a reply that comes whole reports no progress
      show({ words: writing });
      send(await ask(request));
    } catch (error) {
      abortSignal.throwIfAborted();
      throw await this.#explained(error);
    }
  }

  async #explained(error) {
    const hasCrashed = error?.type !== "inference_error";
    const [reason, lackedMemory] = [hasCrashed ? this.#engine.reasonFor(error) : error.message, this.#engine.lackedMemory(error)];
    if (hasCrashed) await this.#engine.unload();
    if (lackedMemory) return new TooLittleMemory();
    if (!/context size/.test(reason)) return failure("refused", tr("The model in this page could not answer this request: {reason}", { reason }));
    return failure("refused", tr(
      "The prompt does not fit in the {limit} tokens that the model in this page can read. Send less, offer fewer tools, or lower max_result_chars.",
      { limit: CONTEXT_TOKENS.toLocaleString("en") },
    ));
  }
}

const onlyThePrompt = (request) => ({ ...request, stream: true, max_tokens: 1, max_completion_tokens: 1, logprobs: false, top_logprobs: undefined });
