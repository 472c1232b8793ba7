"""A field for a key. ipywidgets' Password keeps its text as state, which a notebook can save."""

from typing import Any

import anywidget
import traitlets

from toollab.language import tr

# The text goes to the kernel as a message, which nothing keeps.
SCRIPT = """
function render({ model, el }) {
  const label = Object.assign(document.createElement("label"), { className: "tl-key" });
  const input = Object.assign(document.createElement("input"), {
    type: "password",
    autocomplete: "off",
  });
  input.addEventListener("input", () => model.send({ key: input.value }));
  input.addEventListener("keypress", ({ key }) => {
    if (key === "Enter") model.send({ key: input.value, event: "submit" });
  });
  model.on("change:times_cleared", () => (input.value = ""));
  const name = Object.assign(document.createElement("span"), { textContent: model.get("label") });
  label.append(name, input);
  el.append(label);
}
export default { render };
"""


class KeyField(anywidget.AnyWidget):
    """A password field whose text is in no widget's state, so no notebook can save it."""

    _esm = SCRIPT
    label = traitlets.Unicode().tag(sync=True)
    times_cleared = traitlets.Int(0).tag(sync=True)

    def __init__(self) -> None:
        super().__init__(label=tr("Key"))
        self.typed = ""
        self.on_msg(self._receive)

    def _receive(self, _: object, content: Any, buffers: object) -> None:
        self.typed = str(content.get("key", ""))

    def clear(self) -> None:
        """Forget the key, here and on the page."""
        self.typed = ""
        self.times_cleared += 1
