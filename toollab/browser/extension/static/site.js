// The site's server, which may have gone: in a classroom it is often someone's laptop.
import { tr } from "../../toollab/static/language.js";

const SECONDS_BETWEEN_CHECKS = 3;
const SECONDS_TO_ANSWER = 15;
const SMALL_FILE = "course/lessons.json";

export const GONE = () => tr(
  "The site does not answer, so Python cannot start or restart, and no new lesson can be fetched. Keep this page open, and try again when it is back. Download my work still works.",
);

export class SiteIsGone extends Error {
  constructor() {
    super(GONE());
  }
}

export class Site {
  constructor(baseUrl) {
    this.baseUrl = baseUrl;
  }

  async fetch(path) {
    const response = await this.unlessGone(fetch(this.baseUrl + path, { cache: "no-cache" }));
    if (!response.ok) throw new Error(`${path} could not be fetched (${response.status}).`);
    return response;
  }

  original = (path) => this.fetch(`files/${path.split("/").map(encodeURIComponent).join("/")}`);

  // Each lesson's fingerprint, by its path.
  lessons = async () => (await this.fetch(SMALL_FILE)).json();

  // A proxy in front of a server that has gone answers, but with an error.
  async require() {
    const options = { cache: "no-store", signal: AbortSignal.timeout(SECONDS_TO_ANSWER * 1000) };
    const response = await fetch(this.baseUrl + SMALL_FILE, options).catch(() => null);
    if (!response?.ok) throw new SiteIsGone();
  }

  // Work that needs the site may fail obscurely without it, or wait for good.
  unlessGone(work) {
    let timer;
    const watching = new Promise((_, reject) => {
      timer = setInterval(() => this.require().catch(reject), SECONDS_BETWEEN_CHECKS * 1000);
    });
    const explain = async (error) => {
      if (error instanceof TypeError) await this.require(); // which is how a fetch fails
      throw error;
    };
    return Promise.race([work.catch(explain), watching]).finally(() => clearInterval(timer));
  }
}
