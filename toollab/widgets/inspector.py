"""The Inspector: what the model sees of a tool, and what it would be told."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import ipywidgets as widgets

from toollab import Chat, Tool, tool
from toollab.display.html import Html, box, folded, join, needs_kernel, page, panel, tag
from toollab.display.transcript import run_html
from toollab.labs.review import review
from toollab.loop.calls import cut_to_limit
from toollab.loop.cards import run_of
from toollab.text import dumps, parse
from toollab.widgets.base import View
from toollab.widgets.comparison import comparison
from toollab.widgets.form import Form


class Inspector(View):
    """A tool's Python beside what the model is sent, with a form that runs it.

    Give it a Tool or a plain function. It also shows strict mode, and what `review` finds.
    """

    def __init__(self, tool: Tool | Callable[..., Any]) -> None:
        super().__init__()
        self.tool = self._shown = _as_tool(tool)
        self._comparison, self._result = widgets.HTML(), widgets.HTML()
        self._strict = widgets.Checkbox(self.tool.strict, description="Strict mode", indent=False)
        self._strict.observe(self._ticked, "value")
        self._arguments = widgets.Textarea(description="As JSON", rows=2)
        self._arguments.observe(lambda _: self._forget_result(), "value")
        self._form = Form(self.tool.definition.input_schema, self._copy_field)
        self._copied = ""  # the form, as it was last written into that box
        run = self.button("Run the tool", self._run, "Really runs your function", main=True)
        invitation = tag(
            "p", tag("b", "Fill in the form, as a model would."), " Try wrong values too."
        )
        self.children = [
            *(self.styles, self._strict, self.problem, self._comparison),
            *(widgets.HTML(panel(invitation)), self._form, self._arguments),
            *(widgets.HBox([run]), self._result),
        ]
        self._copy_form()
        self.render()

    def _ticked(self, change: Any) -> None:
        if change.new != self._shown.strict:  # else `render` is undoing a tick that was refused
            self.attempt(self._toggle_strict)

    def _toggle_strict(self) -> None:
        self._shown = tool(self.tool, strict=self._strict.value)
        self._forget_result()
        self._copy_form()

    def _copy_form(self) -> None:
        self._form.set_strict(self._shown.strict)
        if self._arguments.value.strip() in (self._copied, ""):  # else the learner has typed there
            self._arguments.value = self._copied = dumps(self._form.arguments())

    def _copy_field(self, name: str) -> None:
        self._forget_result()
        self._copy_form()
        if self._arguments.value != self._copied:
            self.attempt(partial(self._change_typed_json, name))

    def _change_typed_json(self, name: str) -> None:
        typed = None
        with suppress(ValueError):
            typed = parse(self._arguments.value)
        if not isinstance(typed, dict):
            raise ValueError(
                "As JSON holds text of yours that is no JSON object, so the form left it alone. "
                "Correct it or clear it."
            )
        filled_in = self._form.arguments()
        if name in filled_in:
            typed[name] = filled_in[name]
        else:
            typed.pop(name, None)
        self._arguments.value = dumps(typed)

    def _forget_result(self) -> None:
        self._result.value = ""

    def _run(self) -> None:
        self._copy_form()
        self._result.value = panel(box("Running…"))
        try:
            result = self._shown.run(self._arguments.value)
        finally:
            self._result.value = ""
        told = cut_to_limit(result.content, Chat.max_result_chars)
        body = run_html(run_of(result), told, timed=True)
        repairs = (tag("p", f"Repaired: {repair}") for repair in result.repairs)
        title, css = ("✗ Error", "tl-bad") if result.is_error else ("✓ Result", "tl-good")
        self._result.value = panel(tag("div", box(title, body, *repairs, css=css), role="status"))

    def _sheet(self) -> Html:
        findings = review([self.tool])
        return join(
            comparison(self._shown),
            folded("The exact entry in the request", tag("pre", dumps(self._shown.entry, 2))),
            folded(f"Review: {len(findings) or 'nothing'} to look at", findings.html()),
        )

    def render(self) -> None:
        """Draw the definition as it now is."""
        self._strict.value = self._shown.strict
        self._comparison.value = panel(self._sheet())

    def static_html(self) -> str:
        """The definition, without the form."""
        return page(self._sheet(), needs_kernel("the form and the strict switch"))

    def __repr__(self) -> str:
        return dumps(self._shown.entry["function"], 2)


def _as_tool(given: Tool | Callable[..., Any]) -> Tool:
    found = given if isinstance(given, Tool) else tool(given)
    found.check_ready()  # a broken schema is explained now, not when the form is built
    return found
