"""A form generated from a tool's schema."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import ipywidgets as widgets

from toollab.jsontext import Json, dumps, parse
from toollab.tools.schema import types_of


class Form(widgets.VBox):  # type: ignore[misc]
    """Fields are free text where they can be, so that a wrong value can be tried on purpose."""

    def __init__(self, schema: Json, on_change: Callable[[], None]) -> None:
        self.properties = {
            name: child if isinstance(child, dict) else {}
            for name, child in schema.get("properties", {}).items()
        }
        required = schema.get("required", [])
        self.fields = {
            name: _field(name, part, name in required) for name, part in self.properties.items()
        }
        for field in self.fields.values():
            field.observe(lambda _: on_change(), "value")
        super().__init__(list(self.fields.values()))

    def arguments(self, blank_is_null: bool) -> str:
        """What is filled in, as the JSON text that a model would send."""
        values = {
            name: self._value(name, field.value)
            for name, field in self.fields.items()
            if field.value or blank_is_null
        }
        return dumps(values)

    def _value(self, name: str, text: str) -> object:
        is_text = "string" in types_of(self.properties[name])
        if isinstance(self.fields[name], widgets.Dropdown) or not is_text:
            with suppress(ValueError):
                return parse(text)
        return text or None


def _field(name: str, schema: Json, required: bool) -> Any:
    kinds = types_of(schema)
    choices = [
        value for option in [schema, *schema.get("anyOf", [])] for value in option.get("enum", [])
    ]
    if choices := choices or ([True, False] if kinds[:1] == ["boolean"] else []):
        options = [("(left out)", ""), *((dumps(choice), dumps(choice)) for choice in choices)]
        return widgets.Dropdown(description=name, options=options)
    hint = f"{' or '.join(kinds) or 'JSON'}, {'required' if required else 'optional'}"
    return widgets.Text(description=name, placeholder=hint)
