"""Saying what is wrong with a model's arguments, in words that it can act on.

The wording is our own: a library's changes between versions, and recordings would stop matching.
A validator's own refusal is passed on. An accident inside it is not, as it may hold a secret.
"""

import dis
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from types import TracebackType
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from toollab.errors import ToolError
from toollab.outline import Outline, types_of
from toollab.text import clip, dumps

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
    """A value's place, as in 'address.city'."""
    return "'" + clip(".".join(map(str, place)), 80) + "'"


class Wording:
    """The sentences for one schema. `noun` is what they call its keys."""

    def __init__(self, outline: Outline, noun: str = "argument") -> None:
        self._outline, self._noun = outline, noun

    def allowed(self, schema: Any) -> str:
        """What fits this part of the schema. It completes "It must be …"."""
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
        """The sentences for one of jsonschema's errors."""
        place, sent = list(error.absolute_path), error.instance
        known = self._outline.resolved(error.schema).get("properties", {})
        noun, capital = self._noun, self._noun.title()
        deeper = _stray_keys_of_the_chosen(error) or [x for x in error.context if x.relative_path]
        if error.validator in ("required", "dependentRequired"):
            for key in _needed(error) - set(sent):
                allowed = self.allowed(known.get(key))
                yield f"{capital} {quoted([*place, key])} is missing. It must be {allowed}."
        elif error.validator == "additionalProperties":
            yield self.of_unknown_keys(place, sent, known)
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
        """Why values that fit the schema were refused by their types, as a bad date is."""
        accident, said = accident_in(error), " ".join(self.of_problems(error.errors(), sent))
        refusal = (
            AccidentError(said, not is_about_the_value(error)) if accident else ToolError(said)
        )
        refusal.__cause__ = accident or error
        return refusal

    def of_problems(self, problems: list[ErrorDetails], sent: Any) -> Iterator[str]:
        """A sentence for each value that pydantic refused. A union has a problem per member."""
        by_place: dict[Place, list[ErrorDetails]] = {}
        for problem in problems:
            by_place.setdefault(self._located(problem, sent)[0], []).append(problem)
        for its_own in islice(by_place.values(), MOST_PROBLEMS):
            problem = next(filter(own_words, its_own), its_own[0])
            place, schema, value = self._located(problem, sent)
            reason = f"It must be {self.allowed(schema)}."
            if words := own_words(problem):
                reason = clip(f"The reason: {words}", 500)
            elif any(map(is_an_accident, its_own)):
                reason = HIDDEN_CHECK
            what = f"{self._noun.title()} {quoted(place)}" if place else "The whole object"
            yield f"{what} was {clip(dumps(value))}, which was not accepted. {reason}"

    def _located(self, problem: ErrorDetails, sent: Any) -> tuple[Place, Any, Any]:
        """Its place, its schema, and what was sent. pydantic's copy may hold a validator's work."""
        schema: Any = self._outline.root
        place: tuple[str | int, ...] = ()
        for key in problem["loc"]:  # it also holds the names of a union's members
            if (child := self._outline.child(schema, key)) and _holds(sent, key):
                schema, place, sent = child, (*place, key), sent[key]
        return place, schema, sent


def _stray_keys_of_the_chosen(error: Any) -> list[Any]:
    """Where a value such as its `kind` rules out some of a union, the fault is in another."""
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


class AccidentError(ToolError):
    """Its message is safe for the model. Its cause is for the programmer alone."""

    def __init__(self, message: str, may_be_a_bug: bool = True) -> None:
        super().__init__(message)
        self.may_be_a_bug = may_be_a_bug  # and not a helper's way of refusing this value


def own_words(problem: ErrorDetails) -> str:
    """What the author's validator said, in a `raise` or an `assert` in its own body."""
    if "url" not in problem:  # pydantic's own errors each link to its manual
        return problem["msg"]
    error = _raised(problem)
    return str(error) if error and _is_deliberate(error) else ""


def accident_in(refusal: ValidationError) -> BaseException | None:
    """The first error that came out of something that a validator called."""
    return next(map(_raised, filter(is_an_accident, refusal.errors())), None)


def is_an_accident(problem: ErrorDetails) -> bool:
    """Whether it came out of something that a validator called."""
    error = _raised(problem)
    return error is not None and not _is_deliberate(error)


def is_about_the_value(refusal: ValidationError) -> bool:
    """Whether each error quotes its value, or was raised on purpose in the validator's module."""
    for problem in refusal.errors():
        if (error := _raised(problem)) and repr(problem["input"]) not in str(error):
            frames = _frames(error)
            modules = {one.tb_frame.f_globals.get("__name__") for one in frames}
            if len(modules) != 1 or not _is_a_raise(frames[-1]):
                return False
    return True


def _raised(problem: ErrorDetails) -> BaseException | None:
    error = problem.get("ctx", {}).get("error")
    return error if isinstance(error, BaseException) else None


def _is_deliberate(error: BaseException) -> bool:
    frames = _frames(error)
    return len(frames) == 1 and _is_a_raise(frames[0])


def _frames(error: BaseException) -> list[TracebackType]:
    """From the validator's own to the one that raised."""
    entry, frames = error.__traceback__, []
    while entry and entry.tb_next and _is_pydantics(entry.tb_frame.f_globals):
        entry = entry.tb_next
    while entry:
        frames.append(entry)
        entry = entry.tb_next
    return frames


def _is_a_raise(entry: TracebackType) -> bool:
    """A built-in such as int() has no frame of its own, so only the instruction tells."""
    return entry.tb_frame.f_code.co_code[entry.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def _is_pydantics(names: dict[str, object]) -> bool:
    return str(names.get("__name__")).startswith("pydantic.")
