// What JupyterLab expects of a prebuilt extension. This one imports nothing of JupyterLab's, so
// it needs no bundler: these files are served as they are written.
(() => {
  const here = document.currentScript.src;
  const NAMES = [
    "focus", "folds", "language", "narrow", "own_files", "running", "saved", "styles", "typing", "versions",
  ];
  const load = (name) => import(new URL(name, here));
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB.toollab = {
    init() {},
    async get() {
      const parts = await Promise.all(NAMES.map((name) => load(`${name}.js`)));
      return () => ({ __esModule: true, default: parts.map((part) => part.plugin) });
    },
  };
})();
