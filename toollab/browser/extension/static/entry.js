// What JupyterLab expects of a prebuilt extension. It borrows JupyterLab's own modules at run
// time, so it needs no bundler.
(() => {
  const here = document.currentScript.src;
  let shared;
  const borrow = async (name) => (await Object.values(shared[name])[0].get())();
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["toollab-browser"] = {
    init(scope) {
      shared = scope;
    },
    async get() {
      const [{ makePlugin }, { PageConfig }, { Widget }] = await Promise.all([
        import(new URL("plugin.js", here)),
        borrow("@jupyterlab/coreutils"),
        borrow("@lumino/widgets"),
      ]);
      const plugin = await makePlugin(PageConfig, Widget);
      return () => ({ __esModule: true, default: [plugin] });
    },
  };
})();
