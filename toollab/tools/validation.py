"""Checking a model's arguments against the schema that it was shown, with jsonschema."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from itertools import islice
from typing import Any

from pydantic import TypeAdapter, ValidationError

from toollab.errors import DefinitionError, ToolError
from toollab.library_internals import import_jsonschema
from toollab.outline import Outline, each_part, types_of
from toollab.runtime import IN_BROWSER
from toollab.text import Json, clip, dumps, parse, read_arguments, refuse_rival_values
from toollab.tools.closing import UnknownKeys, closed, extra_for, is_pieced_together
from toollab.tools.schema import in_current_draft
from toollab.tools.wording import MOST_PROBLEMS, Place, Wording, quoted

DATE_FORMATS = ("date", "date-time", "time", "duration")


class Checker:
    """Parses, repairs and validates the JSON that a model writes for one schema.

    Args:
        name: The name of the tool, for an error about its schema.
        schema: The JSON Schema that the model was shown.
        strict: Whether the model must send every key, with null for those that it leaves out.
        types: The Python types from which pydantic wrote the schema. A hand-written one has none.
        noun: What the error messages call a key.
    """

    def __init__(
        self,
        name: str,
        schema: Json,
        *,
        strict: bool,
        types: TypeAdapter[Any] | None = None,
        noun: str = "argument",
    ) -> None:
        self._name, self._strict, self._types = name, strict, types
        self._schema = in_current_draft(schema)
        self._outline = Outline(self._schema)
        self._is_pieced_together = is_pieced_together(self._schema)  # by allOf or the like
        self._extra = extra_for(self._schema) if types else None  # pydantic's rule for other keys
        self._is_schema_checked = types is not None  # pydantic writes only valid ones
        self.wording = Wording(self._outline, noun)

    def check_schema(self) -> None:
        """Raise a DefinitionError if the schema is not valid JSON Schema."""
        if not self._is_schema_checked:
            check_valid(self._schema, self._name)
            self._is_schema_checked = True

    def validate(self, text: str, all_errors: bool = True) -> tuple[Json, tuple[str, ...]]:
        """Return the values in JSON text and the repairs that they needed, or raise a ToolError.

        With `all_errors`, an error also names what `convert` would reject, which saves a round.
        """
        self.check_schema()
        if text.strip() == "null" and not self._schema.get("required"):
            text = ""
        try:
            values, repairs = read_arguments(text)
            refuse_rival_values(text)
        except ValueError as error:
            allowed = self.wording.allowed(self._schema)
            raise ToolError(f"The arguments {error}: {clip(text)}\nSend {allowed}.") from None
        values = self._repaired(values, self._schema, (), repairs)
        sentences, fitting = self._schema_errors(values)
        if sentences:
            raise ToolError(
                " ".join(sentences + (self._type_errors(fitting) if all_errors else []))
            )
        return values, tuple(repairs)

    def convert(self, values: Json) -> Any:
        """Return valid values in their Python types, or raise a ToolError, as for a bad date."""
        try:
            return self._in_their_types(values)
        except ValidationError as error:
            tool_error = self.wording.of_conversion(error, values)
        raise tool_error

    def _schema_errors(self, values: Json) -> tuple[list[str], Json]:
        """Return a sentence for each break of the schema, and the values that do fit it."""
        errors = list(islice(self._validator.iter_errors(values), MOST_PROBLEMS))
        sentences = {sentence for error in errors for sentence in self.wording.of_mismatch(error)}
        bad_keys = {error.absolute_path[0] for error in errors if error.absolute_path}
        if self._is_pieced_together:
            found = UnknownKeys(self._outline, self._fits).find(values, [self._schema])
            for place, unknown, allowed in islice(found, MOST_PROBLEMS):
                sentences.add(self.wording.of_unknown_keys(place, unknown, allowed))
                bad_keys.update(place[:1] or unknown)
        checked = values if len(errors) < MOST_PROBLEMS else {}
        return sorted(sentences), {key: x for key, x in checked.items() if key not in bad_keys}

    def _type_errors(self, values: Json) -> list[str]:
        """Return a sentence for each of these values that its Python type rejects."""
        try:
            self._in_their_types(values)
        except ValidationError as error:
            names = self._schema.get("properties", {}).keys() & values.keys()
            problems = [one for one in error.errors() if one["loc"] and one["loc"][0] in names]
            return list(self.wording.of_problems(problems, values))
        except Exception:  # a validator may count on a value that is left out here
            pass
        return []

    def _in_their_types(self, values: Json) -> Any:
        return (
            self._types.validate_json(dumps(values), extra=self._extra) if self._types else values
        )

    @cached_property
    def _validator(self) -> Any:
        schema, is_hand_written = self._schema, self._types is None
        if not self._is_pieced_together:
            schema = closed(schema, is_hand_written)  # which forbids unknown keys
        return validator_for(schema, refuse_numbers_as_dates=not is_hand_written)

    def _fits(self, value: Any, part: Any) -> bool:
        return next(self._validator.descend(value, part), None) is None

    def _repaired(self, value: Any, schema: Any, place: Place, repairs: list[str]) -> Any:
        """Return a value with its harmless slips mended, such as 2.0 for 2, at any depth."""
        if not isinstance(value, str | float | list | dict):  # no repair applies to the rest
            return value
        outline = self._outline
        kinds = {kind for option in outline.options(schema) for kind in types_of(option)}
        if isinstance(value, str) and "string" not in kinds and kinds & {"array", "object"}:
            with suppress(ValueError):
                if isinstance(decoded := parse(value), list | dict):
                    value = decoded
                    repair = f"Argument {quoted(place)} was JSON inside text, and was decoded."
                    repairs.append(repair)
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
        """Return whether a null for this optional key means that it was left out.

        It does in strict mode, where a model must send every key, and where the default is None.
        """
        for option in self._outline.options(schema):
            field = option.get("properties", {}).get(key)
            if not isinstance(field, dict) or key in option.get("required", ()):
                continue
            defaults_to_null = "default" in field and field["default"] is None
            if (self._strict or defaults_to_null) and "null" not in types_of(field):
                return True
        return False


def check_valid(schema: Json, tool_name: str) -> None:
    """Raise a DefinitionError that names the first invalid part of a schema, if there is one."""
    jsonschema = import_jsonschema()
    try:
        jsonschema.Draft202012Validator.check_schema(schema, format_checker=None)
    except jsonschema.SchemaError as error:
        problem = f"at {error.json_path}: {error.message}"
    else:
        problem = next(_unusable_parts(schema), "")
    if problem:
        raise DefinitionError(
            f"The input_schema of {tool_name} is not valid JSON Schema {problem}. "
            "Correct that entry."
        )


def validator_for(schema: Json, refuse_numbers_as_dates: bool) -> Any:
    """Return a jsonschema validator that never fetches a remote `$ref`."""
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


def _unusable_parts(schema: Json) -> Iterator[str]:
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
    """Return a validator class whose patterns use `regex`, since `re` lacks some of the syntax."""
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
    """Import the module for patterns, which few schemas need. A browser has only `re`."""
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
