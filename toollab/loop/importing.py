"""Another program's Chat Completions log as a History. A fault is noted, and never refused."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

from toollab.errors import ModelError
from toollab.jsontext import Json, clip, dumps, plain_copy
from toollab.loop.history import Entry, History, offered_among
from toollab.loop.order import fault_in_order
from toollab.loop.step import Step
from toollab.models import repaired
from toollab.models.reply import text_of
from toollab.models.rules import call_faults, is_content
from toollab.tools import ToolResult

SOURCE = "imported"
MAX_MESSAGES = 10_000
NEWER_NAMES = {"developer": "system", "function": "tool"}
TEXT_PARTS = ("text", "refusal", "input_text", "output_text")
EMPTY_CALLS = "Its tool_calls was an empty list, which OpenAI refuses. It has been left out."


def history_of(log: Iterable[Any] | Json, tools: Container[str]) -> History:
    """`log` holds dicts or the SDK's own messages, or is a whole request."""
    importer = _Importer(tools)
    for number, message in enumerate(_messages_in(log), 1):
        importer.add(_as_dict(message, number))
    return importer.history


def _messages_in(log: Any) -> list[Any]:
    if isinstance(log, Mapping) and "messages" in log:
        log = log["messages"]
    if not isinstance(log, list | tuple):
        raise ValueError(
            f"from_messages takes a list of messages, not a {type(log).__name__}. "
            "Read JSON text with json.loads first."
        )
    if not 0 < len(log) <= MAX_MESSAGES:
        raise ValueError(f"A log must hold from 1 to {MAX_MESSAGES:,} messages, not {len(log):,}.")
    return list(log)


def _as_dict(message: Any, number: int) -> Json:
    try:
        plain = plain_copy({"message": message}, default=lambda part: part.to_dict())["message"]
    except (AttributeError, TypeError, ValueError, RecursionError):
        raise ValueError(f"Message {number} holds something that is not JSON data.") from None
    if not isinstance(plain, dict):
        return {"content": plain}
    return {key: value for key, value in plain.items() if value is not None}


class _Importer:
    def __init__(self, tools: Container[str]) -> None:
        self.history, self._tools = History(), tools
        self._ids: dict[str, str] = {}  # of the last reply's calls: theirs, and ours

    def add(self, given: Json) -> None:
        role = text_of(given.get("role"))
        repairs = _parts_left_out(given.get("content"))
        if role in NEWER_NAMES:
            repairs.append(f"The role {role} was read as {NEWER_NAMES[role]}.")
        if role == "assistant":
            entry = self._reply(given)
        elif role in ("tool", "function"):
            entry = self._result(given)
        else:
            message = {"role": NEWER_NAMES.get(role, role), "content": _text(given.get("content"))}
            entry = Entry(message, Step(SOURCE))
        out_of_order = fault_in_order(entry.message, self.history)
        if entry.role != "tool":
            self._note_missing_results()
        fault = f"{out_of_order} {entry.fault or _content_fault(given, entry)}".strip()
        step = replace(entry.step, repairs=(*repairs, *entry.step.repairs))
        if fault:
            step = replace(step, notes=(f"A server would refuse this. {fault}", *step.notes))
        self.history.append(replace(entry, step=step, fault=fault))

    def _reply(self, given: Json) -> Entry:
        calls, text = given.get("tool_calls"), _text(given.get("content"))
        fault = "" if calls in (None, []) else next(call_faults(calls, "the message"), "")
        try:
            reply = repaired(given | {"content": text}, self.history.call_ids)
        except ModelError as error:
            reply, fault = repaired({"content": text}, ()), str(error)
        fault = fault[:1].upper() + fault[1:]
        if isinstance(calls, list) and reply.calls:
            pairs = reversed(list(zip(calls, reply.calls, strict=False)))
            self._ids = {text_of(theirs.get("id")): ours.id for theirs, ours in pairs}
        notes = (*reply.notes, EMPTY_CALLS) if calls == [] else reply.notes
        step = Step(SOURCE, calls=reply.calls, repairs=reply.repairs, notes=notes)
        return Entry(
            reply.message, step, offered=offered_among(reply.calls, self._tools), fault=fault
        )

    def _result(self, given: Json) -> Entry:
        theirs, text = text_of(given.get("tool_call_id")), _text(given.get("content"))
        call_id = self._ids.get(theirs, theirs)
        if given["role"] == "function":  # the older form, which has no ids
            call_id = next((call.id for call in self.history.unanswered()), "")
        message = {"role": "tool", "tool_call_id": call_id, "content": text}
        return Entry(message, Step(SOURCE, result=ToolResult(text)))

    def _note_missing_results(self) -> None:
        """The reader looks for the fault where the call is, though a server finds it later."""
        if waiting := self.history.unanswered():
            entries = self.history.entries
            place = len(entries) - len(self.history.since("assistant")) - 1
            notes = [f"The log has no result here for {x.name} ({clip(x.id)})." for x in waiting]
            step = replace(entries[place].step, notes=(*entries[place].step.notes, *notes))
            entries[place] = replace(entries[place], step=step)


def _content_fault(given: Json, entry: Entry) -> str:
    if "content" not in given:
        may_be_bare = entry.step.calls or given.get("refusal")
        return "" if may_be_bare else "It has no content."
    if is_content(given["content"]):
        return ""
    return f"Its content must be text or a list of parts, and was {clip(dumps(given['content']))}."


def _text(content: Any) -> str:
    if not is_content(content):
        return "" if content is None else dumps(content)
    if isinstance(content, str):
        return content
    return "\n".join(text_of([part]) if _is_text(part) else f"[{part['type']}]" for part in content)


def _is_text(part: Json) -> bool:
    return part["type"] in TEXT_PARTS


def _parts_left_out(content: Any) -> list[str]:
    parts = content if isinstance(content, list) and is_content(content) else []
    kinds = dict.fromkeys(clip(str(part["type"]), 40) for part in parts if not _is_text(part))
    return [f"Only text is kept, so [{kind}] stands for a part of that type." for kind in kinds]
