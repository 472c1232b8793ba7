"""Checking a model's arguments, and saying what is wrong in words that it can act on.

The wording is our own. A library's messages change between versions, and recordings would
stop matching.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from toollab.errors import DefinitionError, ToolError
from toollab.jsontext import Json, clip, dumps, parse, read_arguments
from toollab.tools.definition import ToolDefinition
from toollab.tools.schema import types_of

TYPES = {"integer": "an integer", "array": "an array", "object": "an object", "null": "null"}
RULES = {
    "format": "in {} format",
    "minimum": "at least {}",
    "exclusiveMinimum": "above {}",
    "maximum": "at most {}",
    "exclusiveMaximum": "below {}",
    "multipleOf": "a multiple of {}",
    "minLength": "of at least {} characters",
    "maxLength": "of at most {} characters",
    "pattern": "matching {}",
    "minItems": "of at least {} items",
    "maxItems": "of at most {} items",
    "uniqueItems": "with no repeats",
}
OPENERS = {"additionalProperties", "patternProperties", "allOf", "anyOf", "oneOf", "$ref"}


class Checker:
    """Holds arguments to the schema that the model was shown."""

    def __init__(self, definition: ToolDefinition, strict: bool, hand_written: bool) -> None:
        import jsonschema  # slow to import, and not needed to define a tool
        from referencing import Registry

        self.schema, self.strict = definition.input_schema, strict
        kind = jsonschema.validators.validator_for(self.schema, jsonschema.Draft202012Validator)
        try:
            if hand_written:
                kind.check_schema(self.schema)
        except jsonschema.SchemaError as error:
            raise DefinitionError(
                f"The input_schema of {definition.name} is not valid JSON Schema at "
                f"{error.json_path}: {error.message}. Correct that entry."
            ) from None
        # Closed unless it says otherwise, so a model cannot set a parameter that was left out.
        closed = {} if self.schema.keys() & OPENERS else {"additionalProperties": False}
        # An empty registry never fetches a remote $ref.
        self._validator = kind(self.schema | closed, registry=Registry())

    def read(self, text: str, repairs: list[str]) -> Json:
        """Return valid arguments, noting any repairs, or raise a ToolError."""
        if text.strip() == "null" and not self.schema.get("required"):
            text = ""
        try:
            arguments, mended = read_arguments(text)
        except ValueError as error:
            raise ToolError(
                f"The arguments {error}: {clip(text)}\nSend {self.allowed(self.schema)}."
            ) from None
        repairs += mended
        arguments = self._repair(arguments, self.schema, (), repairs)
        errors = islice(self._validator.iter_errors(arguments), 10)
        if problems := sorted({line for error in errors for line in self._explain(error)}):
            raise ToolError(" ".join(problems))
        return dict(arguments)

    def refusal(self, path: Iterable[str | int], value: object) -> str:
        """Why a value that fits the schema's shape could not be converted, such as a bad date."""
        schema = self.schema
        known: list[str | int] = []
        for key in path:
            if child := self._child(self._resolve(schema), key):
                schema, known = child, [*known, key]
        return (
            f"Argument {_name(known)} was {clip(dumps(value))}, which was not accepted. "
            f"It must be {self.allowed(schema)}."
        )

    def allowed(self, schema: Any) -> str:
        schema = self._resolve(schema)
        if choices := schema.get("enum", [schema["const"]] if "const" in schema else None):
            return "one of " + ", ".join(map(dumps, choices))
        if options := schema.get("anyOf", schema.get("oneOf")):
            return " or ".join(map(self.allowed, options))
        kinds = " or ".join(TYPES.get(kind, f"a {kind}") for kind in types_of(schema))
        rules = [rule.format(schema[key]) for key, rule in RULES.items() if key in schema]
        if "properties" in schema:
            rules.append(f"with these keys: {', '.join(schema['properties']) or '(none)'}")
        return ", ".join([kinds or "a value that fits the schema", *rules])

    def _explain(self, error: Any) -> Iterator[str]:
        path, sent = list(error.absolute_path), error.instance
        known = self._resolve(error.schema).get("properties", {})
        deeper = [inner for inner in error.context if inner.relative_path]
        if error.validator == "required":
            for key in set(error.validator_value) - set(sent):
                allowed = self.allowed(known.get(key))
                yield f"Argument {_name([*path, key])} is missing. It must be {allowed}."
        elif error.validator == "additionalProperties":
            extra = clip(", ".join(_name([*path, key]) for key in sorted(set(sent) - set(known))))
            yield f"There is no argument {extra}. Allowed: {', '.join(known) or 'no arguments'}."
        elif deeper:
            yield from self._explain(deeper[0])
        else:
            what = f"Argument {_name(path)} was" if path else "The arguments were"
            yield f"{what} {clip(dumps(sent))}, but must be {self.allowed(error.schema)}."

    def _repair(self, value: Any, schema: Any, path: tuple[Any, ...], repairs: list[str]) -> Any:
        schema = self._resolve(schema)
        kinds = {kind for option in self._options(schema) for kind in types_of(option)}
        if isinstance(value, str) and "string" not in kinds and kinds & {"array", "object"}:
            with suppress(ValueError):
                if isinstance(decoded := parse(value), list | dict):
                    value = decoded
                    repairs.append(f"Argument {_name(path)} was JSON inside text, and was decoded.")
        if isinstance(value, float) and value.is_integer() and kinds - {"null"} == {"integer"}:
            return int(value)
        if isinstance(value, list) and (item := self._child(schema, 0)):
            return [self._repair(x, item, (*path, i), repairs) for i, x in enumerate(value)]
        if isinstance(value, dict):
            return {
                key: self._repair(x, self._child(schema, key), (*path, key), repairs)
                for key, x in value.items()
                if not (x is None and self.strict and self._null_means_omitted(schema, key))
            }
        return value

    def _null_means_omitted(self, schema: Json, key: str) -> bool:
        """Strict mode makes a model send every key, so null is its way to leave one out."""
        return any(
            key not in option.get("required", ()) and "null" not in types_of(properties[key])
            for option in self._options(schema)
            if key in (properties := option.get("properties", {}))
        )

    def _child(self, schema: Json, key: str | int) -> Any:
        for option in self._options(schema):
            named = option.get("properties", {}).get(key, option.get("additionalProperties"))
            if isinstance(child := option.get("items") if isinstance(key, int) else named, dict):
                return child
        return None

    def _options(self, schema: Json) -> list[Json]:
        return [schema, *map(self._resolve, schema.get("anyOf", []))]

    def _resolve(self, schema: Any) -> Json:
        if not isinstance(schema, dict):
            return {}
        name = schema.get("$ref", "").removeprefix("#/$defs/")
        return dict(self.schema.get("$defs", {}).get(name, schema)) if name else schema


def _name(path: Iterable[str | int]) -> str:
    return "'" + clip(".".join(map(str, path)), 80) + "'"
