"""Checking a typed answer, and deciding whether to ask again. Lesson 16 teaches this."""

import re
from contextlib import suppress
from dataclasses import dataclass, is_dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel, PydanticUserError, TypeAdapter

from toollab.errors import DefinitionError, NoAnswerError, ToolError
from toollab.loop.history import Entry, History, Needs
from toollab.models.model import Model
from toollab.models.providers import provider_named
from toollab.models.reply import Flag
from toollab.text import Json, clip, dumps, parse
from toollab.tools.schema import for_providers, make_strict, simplified, without_null_defaults
from toollab.tools.validation import Checker
from toollab.tools.validator_errors import ValidatorCrashError

FENCE = re.compile(r"\A```(?:json)?|```\Z", re.IGNORECASE)
# Some chat templates write the opening tag, so that the reply has only the closing one.
END_OF_REASONING = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/THINK\]")
MOST_STARTS = 10

UNCHECKED = "It is unchecked."
NO_RETRY_HELPS: dict[Flag, str] = {
    "refusal": "The model refused to answer: {}\nChange the question.",
    "filtered": "The provider's content filter stopped the answer. Change the question.",
    "cut_off": "The answer was cut off at the token limit. Raise max_tokens, or ask for less.",
}
EMPTY_AGAIN = (
    "The reply was empty twice running. The server may have put the answer with the reasoning, "
    "or dropped it. Read the steps' .reply, or use another model."
)


@dataclass(frozen=True)
class CheckedAnswer:
    """An answer as an object of its type, or else the reason why it does not fit."""

    value: Any = None
    error: str = ""  # in words for the model
    crash: BaseException | None = None  # what a validator raised, if that may be a bug in it
    is_hopeless: bool = False  # no retry can help, so the model is not asked again


NOTHING_TO_CHECK = CheckedAnswer()


class AnswerType:
    """The class that an answer must fit. The answer is checked as a tool's arguments are."""

    def __init__(self, kind: Any) -> None:
        types, whole = _adapter_and_schema(kind)
        self.name: str = kind.__name__
        self._schema = without_null_defaults(whole)
        self._checker = Checker(self.name, whole, strict=True, types=types, noun="field")
        safe_name = re.sub(r"[^A-Za-z0-9_-]", "_", self.name)[:64]
        form: Json = {"name": safe_name, "schema": self._schema}
        with suppress(DefinitionError):  # an open dict has no strict form, and is checked here
            form |= {"schema": make_strict(self._schema, self.name), "strict": True}
        self.response_format: Json = {"type": "json_schema", "json_schema": form}

    def check(self, text: str) -> CheckedAnswer:
        """Check the text of an answer. It may follow reasoning, or stand in a Markdown fence."""
        starts = [0, *(found.end() for found in END_OF_REASONING.finditer(text))][:MOST_STARTS]
        bare = (FENCE.sub("", text[start:].lstrip("\ufeff").strip()) for start in starts)
        if (written := next(filter(_is_an_object, bare), None)) is None:
            return CheckedAnswer(error="It is not one JSON object.")
        try:
            fields, _ = self._checker.validate(written, all_errors=False)
            return CheckedAnswer(self._checker.convert(fields))
        except ValidatorCrashError as error:
            return CheckedAnswer(
                error=str(error), crash=error.crash if error.may_be_a_bug else None
            )
        except ToolError as error:
            return CheckedAnswer(error=str(error))
        except Exception as error:
            return CheckedAnswer(error="It could not be checked.", crash=error, is_hopeless=True)

    def correction(self, error: str) -> str:
        """Return what the model is told. It holds the schema, which some servers never show it."""
        return (
            f"That answer does not fit. {error}\n"
            f"Answer again, with only a JSON object that fits this schema: {dumps(self._schema)}"
        )


def _adapter_and_schema(kind: Any) -> tuple[TypeAdapter[Any], Json]:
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
    """Checks a conversation's answers against its type, once each. Its forks share the checks."""

    def __init__(self, answer_type: AnswerType | None, needs: Needs) -> None:
        self.answer_type, self._needs = answer_type, needs
        self._checked: WeakKeyDictionary[Entry, CheckedAnswer] = WeakKeyDictionary()

    def request_options(self, model: Model, has_tools: bool, history: History) -> Json:
        """Return the options that send the schema, if this model's server takes it now."""
        if not self.answer_type:
            return {}
        provider = provider_named(model.provider)
        is_retry = any(entry.is_correction for entry in history.entries[-1:])
        if not provider.takes_answer_schema(has_tools, is_retry):
            return {}
        return {"response_format": provider.answer_format(self.answer_type.response_format)}

    def check(self, history: History) -> CheckedAnswer:
        """Check the answer with which a history ends, if it has one. This never raises."""
        is_typed = self.answer_type or self._needs.answer_type
        if not is_typed or (text := history.answer()) is None:
            return NOTHING_TO_CHECK
        if not self.answer_type:  # it was opened without its type, so only the file can tell
            return CheckedAnswer(error="" if text == self._needs.fitting_answer else UNCHECKED)
        last = history.entries[-1]
        if last not in self._checked:
            self._checked[last] = self._with_outlook(self.answer_type.check(text), text, history)
        return self._checked[last]

    def _with_outlook(self, checked: CheckedAnswer, text: str, history: History) -> CheckedAnswer:
        """Mark an answer as hopeless if the replies so far show that a retry would not help."""
        *earlier, last = history.entries
        if checked.error or "refusal" in last.step.flags:
            for flag, cause in NO_RETRY_HELPS.items():
                if flag in last.step.flags:
                    return CheckedAnswer(error=cause.format(clip(text)), is_hopeless=True)
        is_retry = bool(earlier[1:]) and earlier[-1].is_correction
        if is_retry and not (text + str(earlier[-2].message["content"])).strip():
            return CheckedAnswer(error=EMPTY_AGAIN, is_hopeless=True)
        if is_retry and checked.crash:
            # A bad value may cause one crash. The same crash again is a bug in the validator.
            before = self._checked.get(earlier[-2], NOTHING_TO_CHECK)
            return replace(checked, is_hopeless=repr(before.crash) == repr(checked.crash))
        return checked

    def correction(self, history: History) -> str:
        """Return what to tell the model, if its answer does not fit and a retry could help."""
        checked = self.check(history)
        if self.answer_type and checked.error and not checked.is_hopeless:
            is_the_models = history.entries[-1].role == "assistant"
            return self.answer_type.correction(checked.error) if is_the_models else ""
        return ""

    def why_hopeless(self, history: History) -> str:
        """Say why no retry can give an answer that fits, or return "" if one could."""
        checked = self.check(history)
        if checked.is_hopeless and (crash := checked.crash):
            return f"A validator of the answer failed with {type(crash).__name__}: {crash}"
        return checked.error if checked.is_hopeless else ""

    def raise_if_hopeless(self, history: History) -> None:
        """Raise a validator's bug, or else a NoAnswerError, if no retry can help."""
        checked = self.check(history)
        if checked.is_hopeless and checked.crash:
            del self._checked[history.entries[-1]]  # the next step checks again, as it may pass
            raise checked.crash
        if checked.is_hopeless:
            raise NoAnswerError(checked.error)
