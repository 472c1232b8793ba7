// The files that a learner writes in, such as my_oncall/assistant.py.
const OWN_FILE = /(^|\/)my_\w+\/[^/]+\.py$/;
const WIDE_ENOUGH_FOR_TWO = 1200; // pixels

const edited = new Set(); // the context of each text file that is open

function watchEditor(editor, context) {
  edited.add(context);
  context.disposed.connect(() => edited.delete(context));
}

// A check reads the file, so it would judge an older version than the one on screen.
function saveOwnFiles() {
  for (const context of edited) {
    if (context.isReady && context.model.dirty && OWN_FILE.test(context.path)) context.save();
  }
}

function open(app, path) {
  const isWide = window.innerWidth >= WIDE_ENOUGH_FOR_TWO;
  if (isWide) app.shell.collapseLeft?.();
  app.commands.execute("docmanager:open", { path, options: isWide ? { mode: "split-right" } : {} });
}

function watchLesson(app, panel) {
  panel.node.addEventListener("focusin", ({ relatedTarget }) => {
    if (!panel.node.contains(relatedTarget)) saveOwnFiles();
  });
  panel.node.addEventListener("click", ({ target }) => {
    if (!target.matches(".tl-open-file button")) return;
    open(app, panel.context.path.replace(/[^/]*$/, "") + target.value);
  });
}

export const plugin = {
  id: "toollab:own-files",
  autoStart: true,
  activate(app) {
    app.docRegistry.addWidgetExtension("Notebook", { createNew: (x) => watchLesson(app, x) });
    app.docRegistry.addWidgetExtension("Editor", { createNew: watchEditor });
  },
};
