"""Saving a conversation as data or JSON, and opening it. The classes are the file's schema."""

import json
from collections.abc import Mapping
from concurrent.futures import Future
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, ValidationError

from toollab.errors import ModelError, SavedError
from toollab.files import check_versioned, read_versioned, replace_file
from toollab.loop.calls import finished, result_so_far
from toollab.loop.history import Entry, History, Needs, Step, checked_copy, offered_among
from toollab.loop.plain_text import error_kind_in, flags_in
from toollab.models import Template, ToolCall, repaired
from toollab.models.reply import Flag, usage_of, with_total
from toollab.models.request_rules import tool_faults
from toollab.text import Json, clip, dumps, sendable
from toollab.tools import ToolResult
from toollab.tools.result import ErrorKind

KIND, FORMAT = "saved conversation", 4


class _Saved(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)


class SavedCall(_Saved):
    """A ToolCall, as it is saved."""

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    id: str
    name: str
    arguments: str
    needs_approval: bool
    error: str = Field(alias="refusal")


class SavedResult(_Saved):
    """A ToolResult, as it is saved. An exception is kept only as its type's name and words."""

    content: str
    is_error: bool
    exception: str | None
    traceback: str
    python_call: str
    printed: str
    repairs: list[str]
    seconds: float
    error_kind: ErrorKind | None = None  # before format 4, only the content tells

    @classmethod
    def of(cls, result: ToolResult) -> Self:
        """Return what is saved of this result."""
        error, words = result.exception, None
        if isinstance(error, SavedError):
            words = str(error)
        elif error is not None:
            words = sendable(f"{type(error).__name__}: {error}")
        fields: Json = vars(result) | {"exception": words, "repairs": list(result.repairs)}
        return cls(**fields)

    def opened(self) -> ToolResult:
        """Return the result that was saved."""
        error = None if self.exception is None else SavedError(self.exception)
        fields: Json = dict(self) | {"exception": error, "repairs": tuple(self.repairs)}
        if self.error_kind is None:
            fields["error_kind"] = error_kind_in(self.content)
        return ToolResult(**fields)


class SavedUsage(_Saved):
    """The tokens that a reply cost."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int | None = None

    def opened(self, reply: Json | None) -> dict[str, int]:
        """Return a step's usage. Before format 3, the server's total was kept only in its reply."""
        total = self.total_tokens or (usage_of(reply or {}) or {}).get("total_tokens", 0)
        return with_total(self.prompt_tokens, self.completion_tokens, total)


class SavedStep(_Saved):
    """All of an Entry but its message, as it is saved."""

    source: Literal["live", "recorded", "scripted", "program", "you", "imported"]
    model: str
    reply: Json | None
    calls: list[SavedCall]
    repairs: list[str]
    notes: list[str]
    usage: SavedUsage | None
    seconds: float
    result: SavedResult | None
    direct: bool
    ahead: dict[str, SavedResult]  # the calls that have started and have no message yet, by id
    template: NonNegativeInt | None  # a place in the file's list of templates
    fault: str = ""  # format 1 had no imported messages
    offered: list[str] | None = None  # before format 3, only the template tells
    flags: list[Flag] | None = None  # before format 4, only the notes tell


class SavedTemplate(_Saved):
    """A Template, saved once for all the steps that share it."""

    model: str
    api: Literal["chat", "responses"]
    tools: list[Json]
    options: Json
    stream: bool
    provider: str = "custom"


class SavedNeeds(_Saved):
    """The Needs of a conversation, as they are saved."""

    approval: list[str]
    answer_type: str
    fitting_answer: str | None


class SavedConversation(_Saved):
    """The whole file. Message i goes with step i."""

    kind: str
    format: int
    messages: list[Json]
    steps: list[SavedStep]
    templates: list[SavedTemplate]
    needs: SavedNeeds | None = None  # before format 3, nothing tells


def save(path: Path, data: Json) -> None:
    """Replace the file, all at once."""
    replace_file(path, dumps(data, indent=1))


def to_dict(started: Mapping[str, Future[ToolResult]], history: History, needs: Needs) -> Json:
    """Return a history as data that shares nothing with it.

    A call that has `started` and is still running is saved as interrupted, so that no copy runs it
    again.
    """
    entries = list(history.entries)
    if running := {call.id: started[call.id] for call in history.pending if call.id in started}:
        entries[-1] = replace(entries[-1], started={**entries[-1].started, **running})
    templates: list[Template] = []
    for entry in entries:
        if entry.template and entry.template not in templates:
            templates.append(entry.template)
    saved = SavedConversation(
        kind=KIND,
        format=FORMAT,
        messages=[entry.message for entry in entries],
        steps=[_saved_step(entry, templates) for entry in entries],
        templates=[SavedTemplate(**vars(template)) for template in templates],
        needs=SavedNeeds(
            approval=sorted(needs.approval),
            answer_type=needs.answer_type,
            fitting_answer=needs.fitting_answer,
        ),
    )
    data: Json = json.loads(sendable(dumps(saved.model_dump())))
    return data


def _saved_step(entry: Entry, templates: list[Template]) -> SavedStep:
    step = entry.step
    early = {call_id: result_so_far(read) for call_id, read in entry.started.items()}
    return SavedStep(
        source=step.source,  # type: ignore[arg-type]
        model=step.model,
        reply=step.reply,
        calls=[SavedCall(**vars(call)) for call in step.calls],
        repairs=list(step.repairs),
        notes=list(step.notes),
        usage=SavedUsage(**step.usage) if step.usage else None,
        seconds=step.seconds,
        result=SavedResult.of(step.result) if step.result else None,
        direct=entry.is_direct,
        ahead={call_id: SavedResult.of(result) for call_id, result in early.items()},
        template=templates.index(entry.template) if entry.template else None,
        fault=entry.fault,
        offered=sorted(entry.offered),
        flags=list(step.flags),
    )


def load(path: Path) -> tuple[History, Needs]:
    """Open a file, or raise a ValueError that says where it is damaged."""
    return _opened(read_versioned(path, KIND, FORMAT), str(path))


def from_dict(data: Json) -> tuple[History, Needs]:
    """Open what `to_dict` gave, or raise a ValueError that says where it is damaged."""
    if not isinstance(data, dict):
        raise ValueError(
            f"from_dict takes the dict that to_dict() gave, not a {type(data).__name__}. "
            "Read JSON text with json.loads, and a list of messages with from_messages."
        )
    return _opened(deepcopy(check_versioned(data, "The dict", KIND, FORMAT)), "The dict")


def _opened(content: Json, name: str) -> tuple[History, Needs]:
    try:
        saved = SavedConversation.model_validate(content)
        return _history_of(saved), _needs_of(saved)
    except ValidationError as error:
        first = error.errors()[0]
        damage = f"{clip('.'.join(map(str, first['loc'])))}: {first['msg']}."
    except (ValueError, ModelError) as error:
        damage = str(error)
    raise ValueError(f"{name} is a damaged conversation, at {damage} Use another copy.")


def _needs_of(saved: SavedConversation) -> Needs:
    if needs := saved.needs:
        return Needs(frozenset(needs.approval), needs.answer_type, needs.fitting_answer)
    if saved.format >= 3:
        raise ValueError("needs: they are missing.")
    return Needs()


def _history_of(saved: SavedConversation) -> History:
    if len(saved.steps) != len(saved.messages):
        raise ValueError(f"steps: there are {len(saved.steps)} for {len(saved.messages)} messages.")
    templates = [Template(**dict(template)) for template in saved.templates]
    for template in templates:
        if fault := next(tool_faults({"tools": template.tools}), None):
            raise ValueError(f"templates: {fault}")
    history = History()
    for number, (message, step) in enumerate(zip(saved.messages, saved.steps, strict=True), 1):
        try:
            if step.source == "imported":
                _check_imported(message, step.fault, history)
            else:
                history.check_order(checked_copy(message))
            entry = _entry_of(message, step, templates, history)
            _check_parts_agree(entry, history)
        except ValueError as error:
            raise ValueError(f"message {number}: {error}") from None
        history.append(entry)
    return history


def _check_imported(message: Json, fault: str, earlier: History) -> None:
    """Check an imported message. It may break the rules only if it is marked with its fault."""
    needed = ["role", "tool_call_id"] if message.get("role") == "tool" else ["role"]
    if not message.get("tool_calls"):
        needed.append("content")
    if not all(isinstance(message.get(key), str) for key in needed):
        raise ValueError(f"It needs text for each of {', '.join(needed)}.")
    if not fault and (unmarked := earlier.fault_in_order(message)):
        raise ValueError(unmarked)


def _entry_of(
    message: Json, saved: SavedStep, templates: list[Template], earlier: History
) -> Entry:
    if saved.template is not None and saved.template >= len(templates):
        raise ValueError("Its request's template is missing.")
    template = None if saved.template is None else templates[saved.template]
    step = Step(
        source=saved.source,
        model=saved.model,
        reply=saved.reply,
        calls=tuple(ToolCall(**dict(call)) for call in saved.calls),
        repairs=tuple(saved.repairs),
        notes=tuple(saved.notes),
        usage=saved.usage.opened(saved.reply) if saved.usage else None,
        seconds=saved.seconds,
        result=saved.result.opened() if saved.result else None,
        sent=earlier.sent(template) if template else None,
        flags=flags_in(saved.notes) if saved.flags is None else tuple(saved.flags),
    )
    in_request = [one["function"]["name"] for one in template.tools] if template else []
    return Entry(
        message,
        step,
        offered=offered_among(step.calls, in_request if saved.offered is None else saved.offered),
        is_direct=saved.direct,
        started={call_id: finished(read.opened()) for call_id, read in saved.ahead.items()},
        fault=saved.fault,
    )


def _check_parts_agree(entry: Entry, earlier: History) -> None:
    """Raise a ValueError if the parts of an entry have the right types, but do not go together."""
    step, is_result = entry.step, entry.role == "tool"
    if is_result != (step.result is not None) or (entry.is_direct and not is_result):
        raise ValueError("A tool's message must have a result, and no other message may.")
    if entry.template and entry.role != "assistant":
        raise ValueError("Only a model's message has a request behind it.")
    answered = entry.message.get("tool_call_id")
    waiting = {call.id for call in (*earlier.pending, *step.calls) if call.id != answered}
    if not entry.started.keys() <= waiting:
        raise ValueError("It holds the result of a call that is not waiting.")
    if not _calls_agree(entry, earlier):
        raise ValueError("Its calls are not as they were saved.")


def _calls_agree(entry: Entry, earlier: History) -> bool:
    """Return whether the step's calls, which would run, are those that the message shows."""
    if entry.role != "assistant":
        return not entry.step.calls and "tool_calls" not in entry.message
    in_message = repaired(entry.message, earlier.call_ids)
    if in_message.repairs or in_message.message != entry.message:
        return False
    as_they_came = [_as_sent(call) for call in entry.step.calls]
    as_repaired = repaired({"tool_calls": as_they_came}, ()).message.get("tool_calls", [])
    if as_repaired != [_as_sent(call) for call in in_message.calls]:
        return False
    if entry.template and entry.template.api == "responses":
        return _calls_in_response(entry.step.reply) == len(entry.step.calls)
    return True


def _as_sent(call: ToolCall) -> Json:
    function = {"name": call.name, "arguments": call.arguments}
    return {"id": call.id, "type": "function", "function": function}


def _calls_in_response(raw: Json | None) -> int | None:
    """Count the calls in a raw Responses reply, or return None if it could not be sent back."""
    items = (raw or {}).get("output")
    if not isinstance(items, list):
        return None
    if not all(isinstance(item, dict) and "type" in item for item in items):
        return None
    return sum(item["type"] == "function_call" for item in items)
