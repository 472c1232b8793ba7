"""A class as the type of an answer: its schema, and the check of a model's text against it."""

import re
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from typing import Any

from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

from toollab.errors import DefinitionError, ToolError
from toollab.jsontext import Json, dumps, parse
from toollab.tools.accidents import AccidentError
from toollab.tools.arguments import Checker
from toollab.tools.closing import extra_for
from toollab.tools.portable import for_providers, simplified, without_null_defaults
from toollab.tools.strict import make_strict

FENCE = re.compile(r"\A```(?:json)?|```\Z", re.IGNORECASE)
# Some templates write the opening tag themselves, so that the reply has only the closing one.
END_OF_REASONING = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]")
MOST_STARTS = 10


@dataclass(frozen=True)
class Reading:
    """An answer as an object, or else why it does not fit, in words for the model."""

    value: Any = None
    misfit: str = ""
    accident: BaseException | None = None  # what went wrong inside a validator
    is_final: bool = False  # no retry can cure it, so the model is not told


NOTHING_READ = Reading()


class AnswerType:
    """Holds an answer to the same rules as a tool's arguments."""

    def __init__(self, kind: Any) -> None:
        self._adapter, whole = _described(kind)
        self.name: str = kind.__name__
        self._schema = without_null_defaults(whole)
        self._extra = extra_for(self._schema)
        self._checker = Checker(self.name, whole, strict=True, is_hand_written=False, noun="field")
        safe_name = re.sub(r"[^A-Za-z0-9_-]", "_", self.name)[:64]
        form: Json = {"name": safe_name, "schema": self._schema}
        with suppress(DefinitionError):  # an open dict has no strict form, and is checked here
            form |= {"schema": make_strict(self._schema, self.name), "strict": True}
        self.response_format: Json = {"type": "json_schema", "json_schema": form}

    def read(self, text: str) -> Reading:
        """Check an answer. Reasoning before it, or a Markdown fence around it, is no fault."""
        starts = [0, *(found.end() for found in END_OF_REASONING.finditer(text))][:MOST_STARTS]
        bare = (FENCE.sub("", text[start:].lstrip("\ufeff").strip()) for start in starts)
        if (written := next(filter(_is_an_object, bare), None)) is None:
            return Reading(misfit="It is not one JSON object.")
        try:
            return Reading(self._converted(self._checker.read(written)[0]))
        except AccidentError as error:
            return Reading(
                misfit=str(error), accident=error.__cause__ if error.may_be_a_bug else None
            )
        except ToolError as error:
            return Reading(misfit=str(error))
        except Exception as error:
            return Reading(misfit="It could not be checked.", accident=error, is_final=True)

    def _converted(self, fields: Json) -> Any:
        try:
            return self._adapter.validate_json(dumps(fields), extra=self._extra)
        except ValidationError as error:
            refusal = self._checker.wording.of_conversion(error, fields)
        raise refusal

    def correction(self, misfit: str) -> str:
        """What the model is told. It holds the schema, which some servers never show it."""
        return (
            f"That answer does not fit. {misfit}\n"
            f"Answer again, with only a JSON object that fits this schema: {dumps(self._schema)}"
        )


def _described(kind: Any) -> tuple[TypeAdapter[Any], Json]:
    cure = "Give a pydantic model or a dataclass. For a list or one value, give it one field."
    if not isinstance(kind, type) or not (issubclass(kind, BaseModel) or is_dataclass(kind)):
        raise DefinitionError(f"{kind!r} cannot be an answer_type. {cure}")
    try:
        adapter: TypeAdapter[Any] = TypeAdapter(kind)
        schema = for_providers(simplified(adapter.json_schema()))
    except PydanticUserError as error:
        raise DefinitionError(
            f"{kind.__name__} has a field whose type is unknown, or cannot be written as JSON. "
            "Use str, int, float, bool, a date, a list, a dict, an Enum or a model."
        ) from error
    if schema.get("type") != "object":
        raise DefinitionError(f"{kind.__name__} is not an object with fields. {cure}")
    if schema.get("description", "").startswith(f"{kind.__name__}("):  # a dataclass makes it up
        del schema["description"]
    return adapter, schema


def _is_an_object(text: str) -> bool:
    try:
        return isinstance(parse(text), dict)
    except ValueError:
        return False
