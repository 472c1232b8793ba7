// On a phone there is room for the lesson or the list of files, and not for both.

const NARROW = matchMedia("(max-width: 760px)");

export const plugin = {
  id: "toollab:narrow",
  autoStart: true,
  activate(app) {
    const makeRoom = () => NARROW.matches && app.shell.collapseLeft?.();
    NARROW.addEventListener("change", makeRoom);
    app.restored.then(makeRoom);
    app.shell.currentPathChanged?.connect(makeRoom);
    app.commands.commandExecuted.connect((_, { id, result }) => {
      // A link to a lesson unfolds the list, to show where the lesson is.
      if (id === "filebrowser:go-to-path") result.then(makeRoom);
    });
  },
};
