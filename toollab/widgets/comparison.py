"""A tool's Python beside its definition, line for line."""

import ast
import inspect
from contextlib import suppress
from textwrap import dedent

from toollab import Tool
from toollab.display.html import Html, join, pair, tag
from toollab.text import dumps
from toollab.tools.wrapping import signature_of


def rows(tool: Tool) -> list[tuple[str, str]]:
    """Each line of the function, with the part of the definition that came from it."""
    entry = tool.entry["function"]
    schema = entry["parameters"]
    name, written = _as_written(tool)
    properties, required = schema.get("properties", {}), schema.get("required", [])
    found = [(f"def {name}(", f'"name": {dumps(entry["name"])}')]
    for key in written | properties:
        python = f"    {written[key]}," if key in written else "    **kwargs,"
        need = "required" if key in required else "optional"
        shown = f"{dumps(key)}: {dumps(properties[key], 2)}  ← {need}" if key in properties else ""
        found.append((python, shown or "(hidden from the model)"))
    rest = {key: value for key, value in schema.items() if key not in ("type", "properties")}
    rest |= {"strict": True} if tool.strict else {}
    found.append(("):", "\n".join(f"{dumps(key)}: {dumps(value)}" for key, value in rest.items())))
    doc = inspect.getdoc(getattr(tool.function, "func", tool.function))
    docstring = f'    """{doc}"""' if doc else "    # no docstring"
    found.append((docstring, f'"description": {dumps(entry["description"])}'))
    return [*found, ("    ...  # the body", "(never sent)")]


def comparison(tool: Tool) -> Html:
    """Those rows, in two columns."""
    head = pair(tag("b", "Your Python"), tag("b", "What the model is sent"))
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
