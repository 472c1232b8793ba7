// Where both extensions reach past the public interface of JupyterLab or JupyterLite, and why they
// must. toollab/library_internals.py has the same for Python, and names the few uses elsewhere.

// JupyterLab has no hook for a file that changed behind its tab. It only shows its own dialog.
export function settleConflictsWith(context, settle) {
  context._raiseConflict = (_, options) => settle(options);
}

// A document signals that it has begun to save, but nobody can make that save wait.
export function saveThrough(context, wrapper) {
  const save = context.save.bind(context);
  context.save = () => wrapper(save);
}

// No signal says that a document was loaded again from its file.
export function afterEachRevert(context, listener) {
  const revert = context.revert.bind(context);
  context.revert = () => revert().then(listener);
}

// The page has no hook between a notebook and the file that is written.
export function changeWhatIsSaved(model, change) {
  const toJSON = model.toJSON.bind(model);
  model.toJSON = () => change(toJSON());
}

// Nor has it one between a file and the tab that opens it.
export function readThrough(contents, wrapper) {
  const get = contents.get.bind(contents);
  contents.get = (...request) => wrapper(get(...request), ...request);
}

// A session signals that it has begun to restart, but by then its kernel cannot be kept.
export function beforeEachRestart(sessionContext, check) {
  const restart = sessionContext.restartKernel.bind(sessionContext);
  sessionContext.restartKernel = () => check().then(restart);
}

// JupyterLite's own `get` asks the server too, and does not say which files the browser holds.
export const storedFiles = (contents) => contents.defaultDrive.storage;

// The global in which each prebuilt extension registers itself can be read with no `app` at hand.
export const hasExtension = (name) => name in window._JUPYTERLAB;
