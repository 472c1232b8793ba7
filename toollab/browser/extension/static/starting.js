// Python is fetched from the site at each start. This says how that goes, and offers another try.
import { tr } from "../../toollab/static/language.js";
import { beforeEachRestart } from "../../toollab/static/library_internals.js";
import { GONE } from "./site.js";

export const LOADING = () => tr("Loading Python… The first visit downloads nearly 30 MB. You can read meanwhile.");

export class Starting {
  #sessionContext;
  #site;
  #parts;
  #endTheWait; // set while Python is starting
  #failure;

  constructor({ sessionContext }, site, parts) {
    [this.#sessionContext, this.#site, this.#parts] = [sessionContext, site, parts];
    // A Python that is running is worth more than one that cannot start.
    beforeEachRestart(sessionContext, () => site.require().then(() => this.#clearUp(), (error) => {
      parts.status.words = GONE;
      throw error;
    }));
    sessionContext.kernelChanged.connect(() => this.#follow());
    sessionContext.statusChanged.connect(() => this.#follow());
    sessionContext.ready.then(() => this.#endTheWait ?? this.#stopWaiting()); // it was running already
    sessionContext.disposed.connect(() => this.#stopWaiting());
  }

  failed(reason) {
    this.#fail(() => tr(
      "Python did not load ({reason}). Check your connection, and reload. If it fails again, try a newer browser.",
      { reason: reason.slice(-200) },
    ));
  }

  // A kernel that never started cannot be restarted, so it is replaced.
  async tryAgain() {
    await this.#site.require();
    this.#stopWaiting();
    this.#parts.status.words = LOADING;
    await this.#sessionContext.changeKernel({ name: this.#sessionContext.specsManager.specs.default });
  }

  #fail(words) {
    if (!this.#endTheWait) return;
    const { status, spinner, retry } = this.#parts;
    this.#failure = words;
    [status.words, spinner.hidden, retry.hidden] = [words, true, false];
  }

  #clearUp() {
    const { status } = this.#parts;
    if ([LOADING, GONE, this.#failure].includes(status.words)) status.rest();
  }

  #follow() {
    const kernel = this.#sessionContext.session?.kernel;
    const isStarting = !!kernel && !["idle", "busy", "dead"].includes(kernel.status);
    if (isStarting && !this.#endTheWait) this.#wait();
    if (!isStarting && this.#endTheWait) this.#stopWaiting();
  }

  #wait() {
    this.#parts.spinner.hidden = false;
    this.#site.unlessGone(new Promise((resolve) => (this.#endTheWait = resolve))).catch(() => this.#fail(GONE));
  }

  #stopWaiting() {
    this.#endTheWait?.();
    [this.#endTheWait, this.#parts.spinner.hidden, this.#parts.retry.hidden] = [null, true, true];
    this.#clearUp();
  }
}
