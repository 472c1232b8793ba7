"""Saying what is wrong with a model's arguments, in words that it can act on.

The wording is our own: a library's changes between versions, and recordings would stop matching.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from toollab.errors import ToolError
from toollab.outline import Outline, types_of
from toollab.text import clip, dumps
from toollab.tools.validator_errors import ValidatorCrashError, crash_in, may_be_a_bug, own_words

Place = Sequence[str | int]  # the keys that lead to a value

MOST_PROBLEMS = 10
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
    "minProperties": "with at least {} keys",
    "maxProperties": "with at most {} keys",
}
HIDDEN_CHECK = "It failed a check that the schema does not show. Try another value or form."
FORMS = {
    "date": "YYYY-MM-DD",
    "date-time": "YYYY-MM-DDTHH:MM:SS+HH:MM",
    "time": "HH:MM:SS",
    "duration": "such as P2DT1H30M",
}


def quoted(place: Place) -> str:
    """Return the place of a value as the model reads it, such as 'address.city'."""
    return "'" + clip(".".join(map(str, place)), 80) + "'"


class Wording:
    """Writes the error sentences for one schema. `noun` is what they call its keys."""

    def __init__(self, outline: Outline, noun: str = "argument") -> None:
        self._outline, self._noun = outline, noun

    def allowed(self, schema: Any) -> str:
        """Describe the values that fit a schema, in words that complete "It must be …"."""
        schema = self._outline.resolved(schema)
        if "const" in schema:
            return f"one of {dumps(schema['const'])}"
        if schema.get("enum"):
            return "one of " + ", ".join(map(dumps, schema["enum"]))
        if options := schema.get("anyOf", schema.get("oneOf")):
            return " or ".join(map(self.allowed, options))
        kinds = " or ".join(TYPES.get(kind, f"a {kind}") for kind in types_of(schema))
        rules = [rule.format(schema[key]) for key, rule in RULES.items() if key in schema]
        if schema.get("format") in FORMS:
            rules[0] += f" ({FORMS[schema['format']]})"
        is_open_dict = schema.get("additionalProperties") and not schema.get("properties")
        if "properties" in schema and not is_open_dict:
            rules.append(f"with these keys: {', '.join(schema['properties']) or '(none)'}")
        return ", ".join([kinds or "a value that fits the schema", *rules])

    def of_mismatch(self, error: Any) -> Iterator[str]:
        """Yield the sentences for one of jsonschema's errors."""
        place, sent = list(error.absolute_path), error.instance
        properties = self._outline.resolved(error.schema).get("properties", {})
        noun, capital = self._noun, self._noun.title()
        deeper = _stray_keys_of_the_chosen(error) or [x for x in error.context if x.relative_path]
        if error.validator in ("required", "dependentRequired"):
            for key in _needed(error) - set(sent):
                allowed = self.allowed(properties.get(key))
                yield f"{capital} {quoted([*place, key])} is missing. It must be {allowed}."
        elif error.validator == "additionalProperties":
            yield self.of_unknown_keys(place, sent, properties)
        elif deeper:
            yield from self.of_mismatch(deeper[0])
        else:
            what = f"{capital} {quoted(place)} was" if place else f"The {noun}s were"
            yield f"{what} {clip(dumps(sent))}, but must be {self.allowed(error.schema)}."

    def of_unknown_keys(self, place: Place, unknown: Iterable[str], allowed: Iterable[str]) -> str:
        """Return the sentence for keys that the object at this place may not have."""
        extra = clip(", ".join(quoted([*place, key]) for key in sorted(unknown)))
        listed = ", ".join(allowed) or f"no {self._noun}s"
        return f"There is no {self._noun} {extra}. Allowed: {listed}."

    def of_conversion(self, error: ValidationError, sent: Any) -> ToolError:
        """Return the error for values that fit the schema but not their types, as a bad date."""
        problems = error.errors()
        message = " ".join(self.of_problems(problems, sent))
        if crash := next(filter(None, map(crash_in, problems)), None):
            return ValidatorCrashError(message, crash, any(map(may_be_a_bug, problems)))
        tool_error = ToolError(message)
        tool_error.__cause__ = error
        return tool_error

    def of_problems(self, problems: list[ErrorDetails], sent: Any) -> Iterator[str]:
        """Yield one sentence for each value that pydantic rejected. A union has many problems."""
        by_place: dict[Place, list[ErrorDetails]] = {}
        for problem in problems:
            by_place.setdefault(self._located(problem, sent)[0], []).append(problem)
        for its_own in islice(by_place.values(), MOST_PROBLEMS):
            problem = next(filter(own_words, its_own), its_own[0])
            place, schema, value = self._located(problem, sent)
            reason = f"It must be {self.allowed(schema)}."
            if words := own_words(problem):
                reason = clip(f"The reason: {words}", 500)
            elif any(map(crash_in, its_own)):
                reason = HIDDEN_CHECK
            what = f"{self._noun.title()} {quoted(place)}" if place else "The whole object"
            yield f"{what} was {clip(dumps(value))}, which was not accepted. {reason}"

    def _located(self, problem: ErrorDetails, sent: Any) -> tuple[Place, Any, Any]:
        """Return the place of a problem, the schema there, and the value that the model sent.

        The value in pydantic's error is not used, since a validator may have added a secret to it.
        """
        schema: Any = self._outline.root
        place: tuple[str | int, ...] = ()
        for key in problem["loc"]:  # it also holds the names of a union's members
            if (child := self._outline.child(schema, key)) and _holds(sent, key):
                schema, place, sent = child, (*place, key), sent[key]
        return place, schema, sent


def _stray_keys_of_the_chosen(error: Any) -> list[Any]:
    """Return the unknown-key errors of those members of a union that a tag does not rule out."""
    ruled_out = {
        x.relative_schema_path[0] for x in error.context if x.validator in ("enum", "const")
    }
    return [
        one
        for one in error.context
        if ruled_out
        and one.validator == "additionalProperties"
        and one.relative_schema_path[0] not in ruled_out
    ]


def _holds(value: Any, key: str | int) -> bool:
    if isinstance(value, list):
        return key in range(len(value))
    return isinstance(value, dict) and key in value


def _needed(error: Any) -> set[str]:
    if error.validator == "required":
        return set(error.validator_value)
    needs = error.validator_value
    return {needed for key in error.instance for needed in needs.get(key, ())}
