"""The Inspector: a tool's Python beside its definition, and a form that runs it."""

import ast
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from textwrap import dedent
from typing import Any

import ipywidgets as widgets

from toollab import Chat, Tool, tool
from toollab.display.html import Html, box, folded, join, needs_kernel, page, pair, panel, tag
from toollab.display.transcript import run_html
from toollab.labs.review import review
from toollab.language import tr
from toollab.loop.calls import cut_to_limit
from toollab.loop.cards import run_of
from toollab.outline import Outline, types_of
from toollab.text import Json, dumps, parse
from toollab.tools.wrapping import signature_of
from toollab.widgets.base import View, on_enter


class Inspector(View):
    """A tool's Python beside what the model is sent, with a form that runs it.

    Give it a Tool or a plain function. It also shows strict mode, and what `review` finds.
    """

    def __init__(self, tool: Tool | Callable[..., Any]) -> None:
        super().__init__()
        self.tool = self._shown = _as_tool(tool)
        self._comparison, self._result = widgets.HTML(), widgets.HTML()
        self._strict = widgets.Checkbox(
            self.tool.strict, description=tr("Strict mode"), indent=False
        )
        self._strict.observe(self._ticked, "value")
        self._arguments = widgets.Textarea(description=tr("As JSON"), rows=2)
        self._arguments.observe(lambda _: self._forget_result(), "value")
        self._form = Form(self.tool.definition.input_schema, self._copy_field)
        for field in self._form.fields.values():
            on_enter(field, lambda: self.attempt(self._run))
        self._copied = ""  # the form, as it was last written into that box
        run = self.button(tr("Run the tool"), self._run, tr("Really runs your function"), main=True)
        invitation = tag(
            "p", tag("b", tr("Fill in the form, as a model would.")), tr(" Try wrong values too.")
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
                tr(
                    "As JSON holds text of yours that is no JSON object, so the form left it "
                    "alone. Correct it or clear it."
                )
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
        self._result.value = panel(box(tr("Running…")))
        try:
            result = self._shown.run(self._arguments.value)
        finally:
            self._result.value = ""
        told = cut_to_limit(result.content, Chat.max_result_chars)
        body = run_html(run_of(result), told, timed=True)
        repairs = (tag("p", tr("Repaired: {repair}", repair=repair)) for repair in result.repairs)
        title, css = (
            (tr("✓ Result"), "tl-good") if result.has_a_value else (tr("✗ Error"), "tl-bad")
        )
        self._result.value = panel(tag("div", box(title, body, *repairs, css=css), role="status"))

    def _sheet(self) -> Html:
        findings = review([self.tool])
        summary = tr("Review: nothing to look at")
        if findings:
            summary = tr("Review: {n} to look at", n=len(findings))
        return join(
            comparison(self._shown),
            folded(tr("The exact entry in the request"), tag("pre", dumps(self._shown.entry, 2))),
            folded(summary, findings.html()),
        )

    def render(self) -> None:
        """Draw the definition as it now is."""
        self._strict.value = self._shown.strict
        self._comparison.value = panel(self._sheet())

    def static_html(self) -> str:
        """The definition, without the form."""
        return page(self._sheet(), needs_kernel(tr("the form and the strict switch")))

    def __repr__(self) -> str:
        return dumps(self._shown.entry["function"], 2)


def _as_tool(given: Tool | Callable[..., Any]) -> Tool:
    found = given if isinstance(given, Tool) else tool(given)
    found.check_ready()  # a broken schema is explained now, not when the form is built
    return found


def rows(tool: Tool) -> list[tuple[str, str]]:
    """Each line of the function, with the part of the definition that came from it."""
    entry = tool.entry["function"]
    schema = entry["parameters"]
    name, written = _as_written(tool)
    properties, required = schema.get("properties", {}), schema.get("required", [])
    found = [(f"def {name}(", f'"name": {dumps(entry["name"])}')]
    for key in written | properties:
        python = f"    {written[key]}," if key in written else "    **kwargs,"
        need = tr("required") if key in required else tr("optional")
        shown = f"{dumps(key)}: {dumps(properties[key], 2)}  ← {need}" if key in properties else ""
        found.append((python, shown or tr("(hidden from the model)")))
    rest = {key: value for key, value in schema.items() if key not in ("type", "properties")}
    rest |= {"strict": True} if tool.strict else {}
    found.append(("):", "\n".join(f"{dumps(key)}: {dumps(value)}" for key, value in rest.items())))
    doc = inspect.getdoc(getattr(tool.function, "func", tool.function))
    docstring = f'    """{doc}"""' if doc else "    # no docstring"
    found.append((docstring, f'"description": {dumps(entry["description"])}'))
    return [*found, ("    ...  # the body", tr("(never sent)"))]


def comparison(tool: Tool) -> Html:
    """Those rows, in two columns."""
    head = pair(tag("b", tr("Your Python")), tag("b", tr("What the model is sent")))
    return join(head, *(pair(tag("pre", left), tag("pre", right)) for left, right in rows(tool)))


def _as_written(tool: Tool) -> tuple[str, dict[str, str]]:
    """The function's name and parameters, in the author's own spelling where we can find it."""
    function = getattr(tool.function, "func", tool.function)
    written: dict[str, str] = {}
    with suppress(OSError, TypeError, ValueError, SyntaxError):
        parameters = signature_of(tool.function).parameters
        # Defaults are left out: a partial's bound value may be a key.
        written = {k: str(p.replace(default=p.empty)) for k, p in parameters.items()}
        source = dedent(inspect.getsource(function))
        if isinstance(node := ast.parse(source).body[0], ast.FunctionDef | ast.AsyncFunctionDef):
            given = node.args
            ordered = [*given.posonlyargs, *given.args]
            padded = [None] * (len(ordered) - len(given.defaults)) + given.defaults
            defaults = [*padded, *given.kw_defaults]
            for arg, default in zip([*ordered, *given.kwonlyargs], defaults, strict=True):
                parts = [
                    ast.get_source_segment(source, part) or "" for part in (arg, default) if part
                ]
                if arg.arg in written:
                    written[arg.arg] = " = ".join(parts)
    return getattr(function, "__name__", type(function).__name__), written


class Form(widgets.VBox):  # type: ignore[misc]
    """Fields are free text where they can be, so that a wrong value can be tried on purpose."""

    def __init__(self, schema: Json, on_change: Callable[[str], None]) -> None:
        outline = Outline(schema)
        self.properties = {
            name: outline.resolved(part) for name, part in schema.get("properties", {}).items()
        }
        self._required, self._is_strict = schema.get("required", []), False
        self.fields = {name: _field(name, part) for name, part in self.properties.items()}
        for name, field in self.fields.items():
            field.observe(lambda _, name=name: on_change(name), "value")
        super().__init__(list(self.fields.values()))

    def set_strict(self, is_strict: bool) -> None:
        """In strict mode every field is required, so a blank one is sent as null."""
        self._is_strict = is_strict
        for name, field in self.fields.items():
            if isinstance(field, widgets.Text):
                kinds = tr(" or ").join(types_of(self.properties[name])) or "JSON"
                field.placeholder = tr("{kind}, {need}", kind=kinds, need=self._need(name))

    def _need(self, name: str) -> str:
        if name in self._required:
            return tr("required")
        return tr("required; blank sends null") if self._is_strict else tr("optional")

    def arguments(self) -> Json:
        """What is filled in, as a model would send it."""
        return {
            name: self._value(name, field.value)
            for name, field in self.fields.items()
            if field.value or self._is_strict
        }

    def _value(self, name: str, text: str) -> object:
        is_text = "string" in types_of(self.properties[name])
        if isinstance(self.fields[name], widgets.Dropdown) or not is_text:
            with suppress(ValueError):
                return parse(text)
        return text or None


def _field(name: str, schema: Json) -> Any:
    kinds = types_of(schema)
    choices = [
        value for option in [schema, *schema.get("anyOf", [])] for value in option.get("enum", [])
    ]
    if choices := choices or ([True, False] if kinds[:1] == ["boolean"] else []):
        options = [(tr("(blank)"), ""), *((dumps(choice), dumps(choice)) for choice in choices)]
        return widgets.Dropdown(description=name, options=options)
    return widgets.Text(description=name)
