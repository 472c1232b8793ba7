"""What the widgets share: their styles, their static form, and errors that can be seen."""

import io
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from toollab.display.html import PAGE_CSS, box, folded, panel, tag
from toollab.errors import ExplainedError
from toollab.language import in_this_language, tr

WIDGET_CSS = Path(__file__).with_name("widget.css").read_text(encoding="utf-8")
TAKES_FOCUS = "tl-takes-focus"  # the extension moves focus here when a control goes away


def show(widget: Any, visible: object) -> None:
    """Show or hide a widget, which keeps its state."""
    widget.layout.display = None if visible else "none"


def on_enter(field: Any, action: Callable[[], None]) -> None:
    """Call `action` when Enter is pressed in a one-line field."""

    def receive(_: object, content: Any, buffers: object) -> None:
        if content.get("event") == "submit":
            action()

    field.on_msg(receive)


class View(widgets.VBox):  # type: ignore[misc]
    """A widget of ours. Its callbacks go through `attempt`, which then calls `render`."""

    def __init__(self) -> None:
        super().__init__()
        self.add_class("tl-widget")
        self.styles = widgets.HTML(f"<style>{PAGE_CSS}{WIDGET_CSS}</style>")
        show(self.styles, False)
        self.problem = widgets.HTML()
        self.attempt = in_this_language(self._attempt)

    def render(self) -> None:
        """Bring every part up to date."""

    def static_html(self) -> str:
        """What stands in for the widget where there is no kernel."""
        raise NotImplementedError

    def button(self, label: str, action: Callable[[], None], tip: str, main: bool = False) -> Any:
        """A button whose action's errors are shown."""
        style = "primary" if main else ""
        button = widgets.Button(description=label, tooltip=tip, button_style=style)
        button.on_click(lambda _: self.attempt(action))
        return button

    def _attempt(self, action: Callable[[], None]) -> None:
        """Run a callback. ipywidgets would swallow its error, so we show it."""
        self.problem.value = ""
        try:
            with redirect_stdout(io.StringIO()):  # a tool's prints appear with its result
                action()
        except KeyboardInterrupt:
            self.report(tr("Interrupted."), tr("You can go on from here."))
        except (ExplainedError, ValueError) as error:
            self.report(tr("That did not work."), tag("p", str(error)))
        except Exception as error:
            details = folded(tr("Traceback"), tag("pre", traceback.format_exc()))
            self.report(f"{type(error).__name__}:", str(error), details)
        self.render()

    def report(self, title: str, *details: object) -> None:
        """Show a problem above the rest."""
        self.problem.value = panel(tag("div", box(title, *details, css="tl-bad"), role="alert"))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        static = {"text/plain": repr(self), "text/html": str(self.static_html())}
        return dict(super()._repr_mimebundle_(**options)) | static
