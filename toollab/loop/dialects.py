"""Translating the log of another API into Chat Completions messages."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from toollab.models.reply import CUT_OFF, NOT_TO_RUN, text_of, without_commentary
from toollab.text import Json, clip, dumps, plain_copy

MAX_MESSAGES = 10_000
READABLE = "It reads Chat Completions messages, Responses items and Anthropic's messages."
LANGCHAIN_TYPES = ("human", "ai", "system", "tool", "constructor", "HumanMessage", "AIMessage")

CHAT_FIELDS = ("role", "content", "tool_calls", "tool_call_id")
THINKING = ("reasoning", "thinking", "redacted_thinking")
THINKING_LEFT_OUT = "Its reasoning was left out, as only the server that wrote it takes that back."
COMMENTARY_LEFT_OUT = "The commentary before its final answer was left out."


def messages_in(log: Any) -> list["Logged"]:
    """Return the messages of a log, which is a list of dicts or SDK objects, or a whole request."""
    items = _in_a_request(log) if isinstance(log, Mapping) else log
    if not isinstance(items, list | tuple):
        raise ValueError(
            f"from_messages takes a list of messages, not a {type(items).__name__}. "
            "Read JSON text with json.loads first."
        )
    if not 0 < len(items) <= MAX_MESSAGES:
        raise ValueError(
            f"A log must hold from 1 to {MAX_MESSAGES:,} messages, not {len(items):,}."
        )
    data = [_as_dict(item, number) for number, item in enumerate(items, 1)]
    for number, item in enumerate(data, 1):
        if name := _other_format(item):
            raise ValueError(
                f"Message {number} is in the format of {name}, which from_messages does not read. "
                f"{READABLE}"
            )
    return in_chat_shapes(data)


def _in_a_request(request: Mapping[str, Any]) -> Any:
    if request.get("kind") == "saved conversation":  # its messages alone would lose its guards
        raise ValueError("This is a saved conversation. Open it with from_dict.")
    keys = [key for key in ("messages", "input", "contents") if key in request]
    if not keys:
        raise ValueError(f"from_messages found no messages or input in this dict. {READABLE}")
    items = request[keys[0]]
    if keys[0] == "input" and isinstance(items, str):
        items = [{"role": "user", "content": items}]
    system = request.get("system") or request.get("instructions")
    if system and isinstance(items, list | tuple):
        return [{"role": "system", "content": system}, *items]
    return items


def _as_dict(message: Any, number: int) -> Json:
    try:
        data = plain_copy({"message": message}, default=_fields_of)["message"]
    except (TypeError, ValueError, RecursionError) as error:
        cause = error if isinstance(error, TypeError) else "something that is not JSON data"
        raise ValueError(f"Message {number} holds {cause}. {READABLE}") from None
    if not isinstance(data, dict):
        return {"content": data}
    return {key: value for key, value in data.items() if value is not None}


def _fields_of(part: Any) -> Any:
    if not hasattr(part, "to_dict"):
        raise TypeError(f"a {type(part).__module__}.{type(part).__name__}, which is not JSON data")
    return part.to_dict()


def _other_format(item: Json) -> str:
    """Name the format of an item that we cannot read, and whose calls would be lost unseen."""
    parts = [*blocks(item), *blocks(item, "parts")]
    kinds, keys = [str(part.get("type")) for part in parts], {key for x in parts for key in x}
    if "role" not in item and item.get("type") in LANGCHAIN_TYPES:
        return "LangChain"
    if "part_kind" in keys:
        return "Pydantic AI"
    if "toolInvocations" in item or any(kind.startswith("tool-") for kind in kinds):
        return "Vercel's AI SDK"
    if "parts" in item and "content" not in item:
        return "Vercel's AI SDK or OpenTelemetry" if "type" in keys else "Gemini"
    if "type" not in keys and keys & {"text", "toolUse", "toolResult"}:
        return "Amazon Bedrock's Converse API"
    if item.get("role") in ("USER", "CHATBOT"):
        return "Cohere's first API"
    if "tool_name" in item and "tool_call_id" not in item:
        return "Ollama's own API"
    if item.keys() >= {"from", "value"}:
        return "ShareGPT"
    return ""


@dataclass
class Logged:
    """One message of a log, which nothing has checked yet."""

    message: Json
    repairs: list[str] = field(default_factory=list)
    is_error: bool = False


def in_chat_shapes(items: list[Json]) -> list[Logged]:
    """Translate the items. One may become several messages, and several may become one."""
    pieces: list[Logged] = []
    for _, run in groupby(items, lambda item: "phase" in item or item.get("type") in THINKING):
        kept = set(map(id, without_commentary(reply := list(run))))
        for item in reply:
            if id(item) not in kept:
                pieces.append(Logged({"role": "assistant"}, [COMMENTARY_LEFT_OUT]))
            else:
                pieces += [_from_responses(item)] if _is_an_item(item) else _from_message(item)
    is_chat = not any(_is_an_item(x) or _has_tool_blocks(x) or "phase" in x for x in items)
    return pieces if is_chat else _joined(pieces)


def _is_an_item(item: Json) -> bool:
    return "type" in item and "role" not in item


def _has_tool_blocks(item: Json) -> bool:
    return any(part.get("type") in ("tool_use", "tool_result") for part in blocks(item))


def blocks(item: Json, key: str = "content") -> list[Json]:
    """Return the parts of a message whose content is a list of parts."""
    content = item.get(key)
    return [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []


def _without_thinking(item: Json) -> Logged:
    if not any(block.get("type") in THINKING for block in blocks(item)):
        return Logged(item)
    rest = [block for block in blocks(item) if block.get("type") not in THINKING]
    return Logged(item | {"content": rest or ""}, [THINKING_LEFT_OUT])


def _from_responses(item: Json) -> Logged:
    kind = text_of(item["type"])
    if kind in THINKING:
        return Logged({"role": "assistant"}, [THINKING_LEFT_OUT])
    if kind.endswith("_call_output"):
        output = item.get("output", "")
        is_text = kind == "function_call_output" or isinstance(output, str)
        return _result(item.get("call_id"), output if is_text else dumps(output))
    if kind == "function_call":
        was_cut = item.get("status") in ("incomplete", "in_progress")
        call = _call(item.get("call_id"), item.get("name"), item.get("arguments"), was_cut)
        return Logged({"role": "assistant", "tool_calls": [call]})
    if kind.endswith("_call") and "call_id" in item:  # such as a custom tool's, or a shell's
        unsaid = ("type", "id", "call_id", "name", "status")
        arguments = dumps({key: value for key, value in item.items() if key not in unsaid})
        call = _call(item["call_id"], item.get("name", kind), arguments)
        repair = f"A {clip(kind, 40)} was read as a function's call."
        return Logged({"role": "assistant", "tool_calls": [call]}, [repair])
    repair = f"An item of the type {clip(kind, 40)} was left out, as only its server can read it."
    return Logged({"role": "assistant"}, [repair])


def _from_message(item: Json) -> Iterator[Logged]:
    """Yield a message, or several if it holds Anthropic's blocks for calls and results."""
    was_cut = item.get("stop_reason") == "max_tokens"
    if item.get("type") == "message":  # its id, status and so on mean nothing to another API
        item = {key: value for key, value in item.items() if key in CHAT_FIELDS}
    logged = _without_thinking(item)
    if not _has_tool_blocks(item):
        yield logged
        return
    parts, repairs = blocks(logged.message), logged.repairs
    for are_results, group in groupby(parts, lambda part: part.get("type") == "tool_result"):
        if are_results:
            for part in group:
                is_error = part.get("is_error") is True
                yield _result(part.get("tool_use_id"), part.get("content"), is_error)
        else:
            yield Logged(_with_its_calls(item.get("role"), list(group), was_cut), repairs)
            repairs = []


def _with_its_calls(role: Any, parts: list[Json], was_cut: bool) -> Json:
    uses = [part for part in parts if part.get("type") == "tool_use" and role == "assistant"]
    message = {"role": role, "content": [part for part in parts if part not in uses] or ""}
    calls = [
        _call(use.get("id"), use.get("name"), dumps(use.get("input")), was_cut) for use in uses
    ]
    return message | {"tool_calls": calls} if calls else message


def _call(call_id: Any, name: Any, arguments: Any, was_cut: bool = False) -> Json:
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}
    return call | {NOT_TO_RUN: {"arguments": arguments, "reason": CUT_OFF}} if was_cut else call


def _result(call_id: Any, content: Any, is_error: bool = False) -> Logged:
    content = "" if content in (None, []) else content
    return Logged({"role": "tool", "tool_call_id": call_id, "content": content}, [], is_error)


def _joined(pieces: list[Logged]) -> list[Logged]:
    """Join the pieces of each reply, which these formats give one after another."""
    runs = [list(run) for _, run in groupby(pieces, lambda x: x.message.get("role") == "assistant")]
    whole: list[Logged] = []
    for run, after in zip(runs, [*runs[1:], []], strict=True):
        if run[0].message.get("role") != "assistant":
            whole += run
            continue
        is_answered = bool(after) and after[0].message.get("role") == "tool"
        replies = run[:1]
        for piece in run[1:]:
            # Words after a call that gets no result are a message of their own, and so a fault.
            is_words = piece.message.get("content") and not piece.message.get("tool_calls")
            if is_words and replies[-1].message.get("tool_calls") and not is_answered:
                replies.append(piece)
            else:
                _extend(replies[-1], piece)
        whole += replies
    return _without_blanks(whole)


def _extend(reply: Logged, piece: Logged) -> None:
    reply.repairs += [repair for repair in piece.repairs if repair not in reply.repairs]
    for key in ("content", "tool_calls"):
        if more := piece.message.get(key):
            parts = [*_as_list(reply.message.get(key)), *_as_list(more)]
            reply.message = reply.message | {key: parts}


def _as_list(value: Any) -> list[Any]:
    if not value or isinstance(value, list):
        return value or []
    return [{"type": "text", "text": text_of(value)}]


def _without_blanks(messages: list[Logged]) -> list[Logged]:
    """Drop each reply that has nothing left in it, and move its repairs to a neighbour."""
    kept: list[Logged] = []
    unsaid: list[str] = []
    for one in messages:
        unsaid += one.repairs
        if one.message != {"role": "assistant"} or not one.repairs:
            kept.append(Logged(one.message, unsaid, one.is_error))
            unsaid = []
    if not kept:
        raise ValueError("This log holds no message, call or result.")
    kept[-1].repairs += unsaid
    return kept
