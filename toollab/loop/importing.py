"""Making a History of another program's log. A fault is marked, and does not stop it opening."""

from collections.abc import Container, Iterable
from dataclasses import replace
from typing import Any

from toollab.errors import ModelError
from toollab.loop.dialects import Logged, blocks, messages_in
from toollab.loop.history import Entry, History, Step, offered_among
from toollab.loop.plain_text import error_kind_in
from toollab.models import repaired
from toollab.models.reply import text_of
from toollab.models.request_rules import call_faults, is_content
from toollab.text import Json, clip, dumps
from toollab.tools import ToolResult

SOURCE = "imported"
NEWER_NAMES = {"developer": "system", "function": "tool"}
TEXT_PARTS = ("text", "refusal", "input_text", "output_text")
EMPTY_CALLS = "Its tool_calls was an empty list, which OpenAI refuses. It has been left out."


def history_of(log: Iterable[Any] | Json, tools: Container[str]) -> History:
    """Return the history of a log, for a conversation that offers the tools with these names."""
    importer = _Importer(tools)
    for logged in messages_in(log):
        importer.add(logged)
    return importer.history


class _Importer:
    def __init__(self, tools: Container[str]) -> None:
        self.history, self._tools = History(), tools
        self._their_ids: dict[str, str] = {}  # of the last reply's calls, by the id that we gave

    def add(self, logged: Logged) -> None:
        given, role = logged.message, text_of(logged.message.get("role"))
        repairs = [*logged.repairs, *_parts_left_out(given.get("content"))]
        if given.get("name") and role in ("user", "system", "developer"):
            repairs.append(f"Its writer's name, {clip(text_of(given['name']), 40)}, was left out.")
        if role in NEWER_NAMES:
            repairs.append(f"The role {role} was read as {NEWER_NAMES[role]}.")
        if role == "assistant":
            entry = self._reply(given)
        elif role in ("tool", "function"):
            entry = self._result(given, logged.is_error)
        else:
            message = {"role": NEWER_NAMES.get(role, role), "content": _text(given.get("content"))}
            entry = Entry(message, Step(SOURCE))
        out_of_order = self.history.fault_in_order(entry.message)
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
        theirs = [text_of(call.get("id")) for call in blocks(given, "tool_calls")]
        ours = [call.id for call in reply.calls]
        self._their_ids = dict(zip(ours, theirs if len(theirs) == len(ours) else ours, strict=True))
        notes = (*reply.notes, EMPTY_CALLS) if calls == [] else reply.notes
        step = Step(
            SOURCE, calls=reply.calls, repairs=reply.repairs, notes=notes, flags=reply.flags
        )
        return Entry(
            reply.message, step, offered=offered_among(reply.calls, self._tools), fault=fault
        )

    def _result(self, given: Json, is_error: bool) -> Entry:
        theirs, text = text_of(given.get("tool_call_id")), _text(given.get("content"))
        waiting = self.history.pending
        if given["role"] == "function":  # the older form, which has names and no ids
            answered = [call for call in waiting if given.get("name", call.name) == call.name]
        else:
            answered = [call for call in waiting if self._their_ids[call.id] == theirs]
        if answered:
            call_id = answered[0].id
        else:  # it is a stray, even if we happen to have given its id to a call
            call_id = f"{theirs} (in the log)" if theirs in [x.id for x in waiting] else theirs
        message = {"role": "tool", "tool_call_id": call_id, "content": text}
        result = ToolResult(text, is_error, error_kind=error_kind_in(text))
        return Entry(message, Step(SOURCE, result=result))

    def _note_missing_results(self) -> None:
        """Note each missing result on the message with the call, where a reader looks for it."""
        if waiting := self.history.pending:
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
