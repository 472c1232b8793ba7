"""Holding a model's arguments to the schema that it was shown, with the jsonschema library."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from itertools import islice
from typing import Any

from toollab.errors import DefinitionError, ToolError
from toollab.library_internals import import_jsonschema
from toollab.outline import Outline, each_part, types_of
from toollab.runtime import IN_BROWSER
from toollab.text import Json, clip, parse, read_arguments, refuse_rival_values
from toollab.tools.closing import UnknownKeys, closed, is_pieced_together
from toollab.tools.schema import in_current_draft
from toollab.tools.wording import MOST_PROBLEMS, Place, Wording, quoted

DATE_FORMATS = ("date", "date-time", "time", "duration")


class MismatchError(ToolError):
    """Some arguments do not fit the schema. `fitting` holds the others."""

    def __init__(self, message: str, fitting: Json) -> None:
        super().__init__(message)
        self.fitting = fitting


class Checker:
    """Reads arguments for one tool."""

    def __init__(
        self,
        name: str,
        schema: Json,
        *,
        strict: bool,
        is_hand_written: bool,
        noun: str = "argument",
    ) -> None:
        self._name, self._strict, self._is_hand_written = name, strict, is_hand_written
        self._schema = in_current_draft(schema)
        self._outline = Outline(self._schema)
        self.wording = Wording(self._outline, noun)
        self._is_known_valid = not is_hand_written

    def check_schema(self) -> None:
        """Raise a DefinitionError if the schema itself is at fault."""
        if not self._is_known_valid:
            check_valid(self._schema, self._name)
            self._is_known_valid = True

    def read(self, text: str) -> tuple[Json, tuple[str, ...]]:
        """Return valid arguments and the repairs that they needed, or raise a ToolError."""
        self.check_schema()
        if text.strip() == "null" and not self._schema.get("required"):
            text = ""
        try:
            arguments, repairs = read_arguments(text)
            refuse_rival_values(text)
        except ValueError as error:
            allowed = self.wording.allowed(self._schema)
            raise ToolError(f"The arguments {error}: {clip(text)}\nSend {allowed}.") from None
        arguments = self._repaired(arguments, self._schema, (), repairs)
        errors = list(islice(self._validator.iter_errors(arguments), MOST_PROBLEMS))
        problems = {sentence for error in errors for sentence in self.wording.of_mismatch(error)}
        at_fault = {error.absolute_path[0] for error in errors if error.absolute_path}
        if self._is_pieced_together:
            found = UnknownKeys(self._outline, self._fits).find(arguments, [self._schema])
            for place, unknown, known in islice(found, MOST_PROBLEMS):
                problems.add(self.wording.of_unknown_keys(place, unknown, known))
                at_fault.update(place[:1] or unknown)
        if problems:
            checked = arguments if len(errors) < MOST_PROBLEMS else {}
            fitting = {key: value for key, value in checked.items() if key not in at_fault}
            raise MismatchError(" ".join(sorted(problems)), fitting)
        return arguments, tuple(repairs)

    @cached_property
    def _is_pieced_together(self) -> bool:
        return is_pieced_together(self._schema)

    @cached_property
    def _validator(self) -> Any:
        schema = self._schema
        if not self._is_pieced_together:
            schema = closed(schema, self._is_hand_written)
        return validator_for(schema, refuse_numbers_as_dates=not self._is_hand_written)

    def _fits(self, value: Any, part: Any) -> bool:
        return next(self._validator.descend(value, part), None) is None

    def _repaired(self, value: Any, schema: Any, place: Place, repairs: list[str]) -> Any:
        if not isinstance(value, str | float | list | dict):  # no repair applies to the rest
            return value
        outline = self._outline
        kinds = {kind for option in outline.options(schema) for kind in types_of(option)}
        if isinstance(value, str) and "string" not in kinds and kinds & {"array", "object"}:
            with suppress(ValueError):
                if isinstance(decoded := parse(value), list | dict):
                    value = decoded
                    note = f"Argument {quoted(place)} was JSON inside text, and was decoded."
                    repairs.append(note)
        if isinstance(value, float) and value.is_integer() and kinds - {"null"} == {"integer"}:
            return int(value)
        if isinstance(value, list) and "array" in kinds:
            return [
                self._repaired(item, outline.child(schema, index), (*place, index), repairs)
                for index, item in enumerate(value)
            ]
        if isinstance(value, dict):
            return {
                key: self._repaired(item, outline.child(schema, key), (*place, key), repairs)
                for key, item in value.items()
                if item is not None or not self._null_means_omitted(schema, key)
            }
        return value

    def _null_means_omitted(self, schema: Any, key: str) -> bool:
        """So it does in strict mode, which sends every key, and wherever the default is None."""
        for option in self._outline.options(schema):
            field = option.get("properties", {}).get(key)
            if not isinstance(field, dict) or key in option.get("required", ()):
                continue
            defaults_to_null = "default" in field and field["default"] is None
            if (self._strict or defaults_to_null) and "null" not in types_of(field):
                return True
        return False


def check_valid(schema: Json, tool_name: str) -> None:
    """Raise a DefinitionError that names the entry at fault, if there is one."""
    jsonschema = import_jsonschema()
    try:
        jsonschema.Draft202012Validator.check_schema(schema, format_checker=None)
    except jsonschema.SchemaError as error:
        fault = f"at {error.json_path}: {error.message}"
    else:
        fault = next(_unusable_entries(schema), "")
    if fault:
        raise DefinitionError(
            f"The input_schema of {tool_name} is not valid JSON Schema {fault}. Correct that entry."
        )


def validator_for(schema: Json, refuse_numbers_as_dates: bool) -> Any:
    """A validator that never fetches a remote `$ref`."""
    formats = import_jsonschema().FormatChecker(formats=())
    if refuse_numbers_as_dates:  # pydantic would read "0" as seconds since 1970
        for name in DATE_FORMATS:
            formats.checks(name)(_is_no_number)
    registry = import_module("referencing").Registry()
    return _validator_class()(schema, registry=registry, format_checker=formats)


def _is_no_number(value: object) -> bool:
    if not isinstance(value, str):
        return True
    try:
        float(value)
    except ValueError:
        return True
    return False


def _unusable_entries(schema: Json) -> Iterator[str]:
    outline = Outline(schema)
    for part in each_part(schema):
        if part.get("$ref", "").startswith("#/") and outline.target(part["$ref"]) is None:
            yield f"in the $ref {part['$ref']}: it points at nothing"
        patterns = list(part.get("patternProperties", ()))
        if "pattern" in part:
            patterns.append(part["pattern"])
        for pattern in patterns:
            try:
                _matches(pattern, "")
            except _patterns().error as error:
                yield f"in the pattern {pattern}: {error}"


@cache
def _validator_class() -> Any:
    """Python's `re`, which jsonschema uses, lacks parts of JSON Schema's patterns."""
    jsonschema = import_jsonschema()
    keywords = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
    }
    return jsonschema.validators.extend(jsonschema.Draft202012Validator, keywords)


def _matches(pattern: str, text: str) -> bool:
    return _patterns().search(pattern, text) is not None


def _patterns() -> Any:
    """Imported late, as few schemas have a pattern. `regex` has no build for a browser."""
    return import_module("re" if IN_BROWSER else "regex")


def _pattern(validator: Any, pattern: str, value: object, schema: Json) -> Iterator[Any]:
    if isinstance(value, str) and not _matches(pattern, value):
        yield import_jsonschema().ValidationError("does not match")


def _pattern_properties(validator: Any, by_pattern: Json, value: Any, _: Json) -> Iterator[Any]:
    for key in value if isinstance(value, dict) else ():
        for pattern, part in by_pattern.items():
            if _matches(pattern, key):
                yield from validator.descend(value[key], part, path=key, schema_path=pattern)


def _additional_properties(validator: Any, part: Any, value: Any, schema: Json) -> Iterator[Any]:
    if not isinstance(value, dict):
        return
    patterns = schema.get("patternProperties", ())
    unnamed = [key for key in value if key not in schema.get("properties", ())]
    others = [key for key in unnamed if not any(_matches(pattern, key) for pattern in patterns)]
    if others and part is False:
        yield import_jsonschema().ValidationError("has other keys", instance=others)
        return
    for key in others:
        yield from validator.descend(value[key], part, path=key)
