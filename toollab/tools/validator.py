"""The jsonschema library, set up for the schemas that tools really have."""

import sys
import threading
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from toollab.errors import DefinitionError
from toollab.jsontext import Json
from toollab.runtime import IN_BROWSER
from toollab.schema import Outline, each_part

DATE_FORMATS = ("date", "date-time", "time", "duration")
SLOW_TO_IMPORT = "rfc3987_syntax"
_importing = threading.Lock()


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


def import_jsonschema() -> Any:
    """Import it without the second that it spends on a grammar of URLs that we never use.

    jsonschema imports that grammar whenever it is installed, as it is with JupyterLab. It gets a
    stand-in that loads the real one at its first use, so its other users lose nothing.
    """
    with _importing:
        if sys.modules.keys() & {"jsonschema", SLOW_TO_IMPORT} or not find_spec(SLOW_TO_IMPORT):
            return import_module("jsonschema")
        stand_in: Any = ModuleType(SLOW_TO_IMPORT)
        stand_in.is_valid_syntax = _is_valid_syntax
        sys.modules[SLOW_TO_IMPORT] = stand_in
        try:
            return import_module("jsonschema")
        finally:
            del sys.modules[SLOW_TO_IMPORT]


def _is_valid_syntax(rule: str, text: str) -> Any:
    return import_module(SLOW_TO_IMPORT).is_valid_syntax(rule, text)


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
        yield import_jsonschema().ValidationError("has other keys")
        return
    for key in others:
        yield from validator.descend(value[key], part, path=key)
