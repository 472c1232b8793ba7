"""A typed answer: its schema, its check, and whether asking again could help. See lesson 16."""

import re
from contextlib import suppress
from dataclasses import dataclass, is_dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel, PydanticUserError, TypeAdapter, ValidationError

from toollab.errors import DefinitionError, ToolError
from toollab.loop.history import Entry, History, Needs
from toollab.models.model import Model
from toollab.models.providers import provider_named
from toollab.models.reply import CUT_OFF_NOTE, FILTERED_NOTE, REFUSED_NOTE
from toollab.text import Json, clip, dumps, parse
from toollab.tools.closing import extra_for
from toollab.tools.schema import for_providers, make_strict, simplified, without_null_defaults
from toollab.tools.validation import Checker
from toollab.tools.wording import AccidentError

FENCE = re.compile(r"\A```(?:json)?|```\Z", re.IGNORECASE)
# Some templates write the opening tag themselves, so that the reply has only the closing one.
END_OF_REASONING = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]")
MOST_STARTS = 10

NO_RETRY_CURES = {  # by the note on the reply
    REFUSED_NOTE: "The model refused to answer: {}\nChange the question.",
    FILTERED_NOTE: "The provider's content filter stopped the answer. Change the question.",
    CUT_OFF_NOTE: "The answer was cut off at the token limit. Raise max_tokens, or ask for less.",
}
EMPTY_AGAIN = (
    "The reply was empty twice running. The server may have put the answer with the reasoning, "
    "or dropped it. Read the steps' .reply, or use another model."
)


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

    def options_for(self, model: Model, has_tools: bool, is_retry: bool) -> Json:
        """The schema as a request's options, if this model's server takes it now."""
        provider = provider_named(model.provider)
        if provider.takes_answer_schema(has_tools, is_retry):
            return {"response_format": provider.answer_format(self.response_format)}
        return {}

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


class Answers:
    """Checks each answer once, when it is first read. A conversation's forks share one."""

    def __init__(self, kind: AnswerType | None, needs: Needs) -> None:
        self.kind, self._needs = kind, needs
        self._readings: WeakKeyDictionary[Entry, Reading] = WeakKeyDictionary()

    def reading(self, history: History) -> Reading:
        """The verdict on the answer with which this history ends, if it does. It never raises."""
        if (text := history.answer()) is None:
            return NOTHING_READ
        if not self.kind:  # it was opened without its type
            return Reading(misfit="" if text == self._needs.fitting_answer else "It is unchecked.")
        last = history.entries[-1]
        if last not in self._readings:
            self._readings[last] = self._in_its_place(self.kind.read(text), text, history)
        return self._readings[last]

    def _in_its_place(self, reading: Reading, text: str, history: History) -> Reading:
        *earlier, last = history.entries
        if reading.misfit or REFUSED_NOTE in last.step.notes:
            for note, cause in NO_RETRY_CURES.items():
                if note in last.step.notes:
                    return Reading(misfit=cause.format(clip(text)), is_final=True)
        is_retry = bool(earlier[1:]) and earlier[-1].is_correction
        if is_retry and not (text + str(earlier[-2].message["content"])).strip():
            return Reading(misfit=EMPTY_AGAIN, is_final=True)
        if is_retry and reading.accident:
            # One accident may be the value's fault. The same one again is the validator's.
            before = self._readings.get(earlier[-2], NOTHING_READ)
            return replace(reading, is_final=repr(before.accident) == repr(reading.accident))
        return reading

    def correction(self, history: History) -> str:
        """What the model is told next, if its answer does not fit and a retry could."""
        reading = self.reading(history)
        if self.kind and reading.misfit and not reading.is_final:
            is_the_models = history.entries[-1].role == "assistant"
            return self.kind.correction(reading.misfit) if is_the_models else ""
        return ""

    def dead_end(self, history: History) -> str:
        """Why no retry can give an answer that fits. It is empty if one could."""
        reading = self.reading(history)
        if reading.is_final and (error := reading.accident):
            return f"A validator of the answer failed with {type(error).__name__}: {error}"
        return reading.misfit if reading.is_final else ""

    def forget(self, history: History) -> None:
        """Have the last answer checked afresh, as what failed in a validator may have passed."""
        del self._readings[history.entries[-1]]
