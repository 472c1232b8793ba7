// Each output brings its own styles, but Jupyter strips them in a notebook that it does not trust,
// such as one that was downloaded from a browser. page.css is a copy of toollab/display's.

export const plugin = {
  id: "toollab:styles",
  autoStart: true,
  activate() {
    const href = new URL("page.css", import.meta.url);
    document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));
  },
};
