"""Holding a model's arguments to the schema that it was shown."""

from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from toollab.errors import ToolError
from toollab.jsontext import Json, clip, parse, read_arguments, refuse_rival_values
from toollab.schema import Outline, types_of
from toollab.tools.closing import closed
from toollab.tools.portable import in_current_draft
from toollab.tools.validator import check_valid, validator_for
from toollab.tools.wording import MOST_PROBLEMS, Place, Wording, quoted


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
        if problems:
            at_fault = {error.absolute_path[0] for error in errors if error.absolute_path}
            checked = arguments if len(errors) < MOST_PROBLEMS else {}
            fitting = {key: value for key, value in checked.items() if key not in at_fault}
            raise MismatchError(" ".join(sorted(problems)), fitting)
        return arguments, tuple(repairs)

    @cached_property
    def _validator(self) -> Any:
        schema = closed(self._schema, self._is_hand_written)
        return validator_for(schema, refuse_numbers_as_dates=not self._is_hand_written)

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
