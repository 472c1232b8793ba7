"""A form generated from a tool's schema."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ipywidgets as widgets

from toollab.outline import Outline, types_of
from toollab.text import Json, dumps, parse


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
                kinds = " or ".join(types_of(self.properties[name])) or "JSON"
                field.placeholder = f"{kinds}, {self._need(name)}"

    def _need(self, name: str) -> str:
        if name in self._required:
            return "required"
        return "required; blank sends null" if self._is_strict else "optional"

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
        options = [("(blank)", ""), *((dumps(choice), dumps(choice)) for choice in choices)]
        return widgets.Dropdown(description=name, options=options)
    return widgets.Text(description=name)
