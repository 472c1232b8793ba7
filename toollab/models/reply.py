"""Reading a server's reply, and repairing its message so that it can go into the history."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal

from toollab.errors import ModelError, RefusedError, UnreadableCallError
from toollab.text import TOOL_NAME, Json, clip, dumps, read_arguments

MAX_CALLS = 128
LOOKS_LIKE_A_CALL = re.compile(
    r"<\|?tool.?calls?|\[TOOL_CALLS\]|<function[= ]|"
    r"""["']name["']\s*:\s*["'][\w.-]+["']\s*,\s*["'](arguments|parameters)["']"""
)
# The same, with nothing before it but punctuation, a code fence or a garbled tag. The group is
# atomic, or a long run of backticks could be split in too many ways ever to try.
STARTS_WITH_A_CALL = re.compile(rf"(?>```+\w*|</?\w+>|\W){{0,40}}?(?:{LOOKS_LIKE_A_CALL.pattern})")
CUT_OFF = "Your reply was cut off at the token limit, so this call was not run. Send a shorter one."
FILTERED = "A content filter stopped your reply, so this call was not run."

# What the program needs to know of a reply. The notes say the same to a reader.
Flag = Literal["refusal", "cut_off", "filtered", "logprobs_refused", "prompt_cut"]
NOTES: dict[Flag, str] = {
    "refusal": "The model refused. This is its refusal, and not an answer to the question.",
    "cut_off": "The reply was cut off at the token limit.",
    "filtered": "The provider's content filter stopped this reply.",
    "logprobs_refused": "The server refused logprobs, so the request was sent again without them.",
}

OTHER_NAMES = {"model_length": "length", "max_tokens": "length", "safety": "content_filter"}
NOT_TO_RUN = "not_to_run"  # see `with_not_to_run`
UNFINISHED = "The stream ended before the reply did, so none of it was used. Try the step again."
# How Groq, Gemini, Ollama and llama-server say that the model wrote a call which they cannot read.
UNREADABLE_CALL = re.compile(r"(?i)tool_use_failed|malformed_function_call|pars(e|ing) tool call")
BROKEN_OFF = {  # finish reasons which mean that the server gave up
    "error": "it gave no reason",
    "abort": "the request was aborted",
    "insufficient_system_resource": "it is overloaded (insufficient_system_resource)",
}

USAGE_DETAILS = {  # in Chat Completions, and in the Responses API
    "cached_tokens": ("prompt_tokens_details", "input_tokens_details"),
    "reasoning_tokens": ("completion_tokens_details", "output_tokens_details"),
}

REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")
WORDS_OF_A_PART = ("text", "summary", "thinking", "content")


@dataclass(frozen=True)
class ToolCall:
    """A request to run a tool. The model only asks; your program decides.

    Attributes:
        id: What the call's result must quote.
        name: The tool's name, as the model wrote it.
        arguments: JSON text, or whatever came in its place.
        needs_approval: Whether it waits for a decision.
        error: If it must not run, as when it was cut off, the reason that the model is given.
    """

    id: str
    name: str
    arguments: str
    needs_approval: bool = False
    error: str = field(default="", repr=False)


@dataclass
class Reply:
    """A message that can go into the history, and what is known of how it came."""

    message: Json
    calls: tuple[ToolCall, ...] = ()
    repairs: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    raw: Json | None = None
    model: str = ""
    usage: dict[str, int] | None = None
    seconds: float = 0.0
    source: str = ""
    finish_reason: object = None
    flags: tuple[Flag, ...] = ()

    def flag(self, flag: Flag, note: str = "") -> None:
        """Set a flag for the program, and add its note for the reader."""
        self.flags += (flag,)
        self.notes += (note or NOTES[flag],)


def repaired(received: Json, used_ids: Collection[str], finish_reason: object = None) -> Reply:
    """Return a server's message as a Reply, changing only what would make a request invalid."""
    message: Json = {"role": "assistant", "content": None} | received | {"role": "assistant"}
    for key in ("refusal", "annotations", "audio", "function_call", "tool_calls"):
        message.pop(key, None)
    repairs: list[str] = []
    finish_reason = OTHER_NAMES.get(str(finish_reason).lower(), finish_reason)
    raw_calls = _raw_calls(received, repairs)
    error = {"length": CUT_OFF, "content_filter": FILTERED}.get(str(finish_reason), "")
    ids, calls = set(used_ids), []
    for raw_call in raw_calls:
        kept, call = _repaired_call(raw_call, ids, repairs, error)
        message.setdefault("tool_calls", []).append(kept)
        calls.append(call)
    text = text_of(received.get("content")) or text_of(received.get("refusal"))
    message["content"] = text or (None if calls else "")
    reply = Reply(message, tuple(calls), tuple(repairs), finish_reason=finish_reason)
    if not calls and (holds_a_refusal(received) or finish_reason == "refusal"):
        reply.flag("refusal")
    if finish_reason == "length":
        reply.flag("cut_off")
    if finish_reason == "content_filter":
        reply.flag("filtered")
    if not calls:
        reply.notes += _notes_on_answer(text)
    return reply


def holds_a_refusal(received: Json) -> bool:
    """Return whether the model refused, in the `refusal` field or in a part of the content."""
    parts = received["content"] if isinstance(received.get("content"), list) else []
    return any(isinstance(one, dict) and one.get("refusal") for one in (received, *parts))


def without_commentary(items: list[Json]) -> list[Json]:
    """Leave out what a Responses model says as it works, if it goes on to a final answer."""
    has_an_answer = any(item.get("phase") == "final_answer" for item in items)
    return [item for item in items if not (has_an_answer and item.get("phase") == "commentary")]


def with_not_to_run(raw_call: Json, call: ToolCall) -> Json:
    """Return a message's call with a `not_to_run` key, if the call must not run.

    The history holds valid JSON in place of broken arguments. Without this key, a copy of the
    messages would run the call on that stand-in.
    """
    if not call.error and raw_call["function"]["arguments"] == call.arguments:
        return raw_call
    return raw_call | {NOT_TO_RUN: {"arguments": call.arguments, "reason": call.error}}


def _stand_in(arguments: str) -> str:
    """Return the arguments if they can be read, or else the `{}` that the history holds."""
    try:
        read_arguments(arguments)
    except ValueError:
        return "{}"
    return arguments


def text_of(content: Any) -> str:
    """Return a message's content as text, whether it came as text or as a list of parts."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "".join(map(_text_of_part, content))
    if isinstance(content, dict) and content.get("type") == "text":
        return _text_of_part(content)
    return "" if content is None else dumps(content)


def _text_of_part(part: object) -> str:
    if isinstance(part, dict):
        part = part.get("text") or part.get("refusal")
    return part if isinstance(part, str) else ""


def _raw_calls(received: Json, repairs: list[str]) -> list[Json]:
    raw_calls = received.get("tool_calls") or []
    if not raw_calls and received.get("function_call"):
        raw_calls = [{"function": received["function_call"]}]
        repairs.append("An old-style function_call was read as a tool call.")
    raw_calls = [raw_calls] if isinstance(raw_calls, dict) else raw_calls
    if not isinstance(raw_calls, list) or not all(
        isinstance(raw_call, dict) for raw_call in raw_calls
    ):
        raise UnreadableCallError(
            f"The reply's tool_calls are unreadable: {clip(dumps(raw_calls))}"
        )
    if len(raw_calls) > MAX_CALLS:
        raise RefusedError(
            f"The reply holds {len(raw_calls):,} calls, past the limit of {MAX_CALLS}. "
            "None was run. Try again, or ask for less at once."
        )
    return raw_calls


def _repaired_call(
    raw_call: Json, ids: set[str], repairs: list[str], error: str
) -> tuple[Json, ToolCall]:
    function = raw_call["function"] if isinstance(raw_call.get("function"), dict) else {}
    call_id = raw_call.get("id")
    if not isinstance(call_id, str) or not call_id.strip() or call_id in ids:
        numbered = (f"call_{number:04}" for number in count(1))
        call_id = next(candidate for candidate in numbered if candidate not in ids)
        repairs.append(f"A missing or repeated call id was replaced with {call_id}.")
    ids.add(call_id)

    name = safe_name = text_of(function.get("name"))
    if not TOOL_NAME.fullmatch(name):
        safe_name = "invalid_name"
        repairs.append(f"The name {clip(name, 80)!r} is not valid; the history has {safe_name}.")

    arguments = function.get("arguments")
    match raw_call.get(NOT_TO_RUN):  # it holds only if the arguments are unchanged
        case {"arguments": str(came), "reason": str(reason)} if _stand_in(came) == arguments:
            arguments, error = came, error or reason
    if not isinstance(arguments, str):
        if arguments is not None:
            repairs.append("The arguments came as a JSON value, and were turned into text.")
        arguments = "" if arguments is None else dumps(arguments)
    try:
        values, changes = read_arguments(arguments)
        arguments = safe_arguments = dumps(values) if changes else arguments
        repairs += changes
    except ValueError as cause:  # the tool still gets what was sent, and its error quotes that
        safe_arguments = "{}"
        repairs.append(f"The arguments {cause}, so the history has {{}} in their place.")

    kept = {key: value for key, value in raw_call.items() if key not in ("index", NOT_TO_RUN)}
    function = function | {"name": safe_name, "arguments": safe_arguments}
    kept = {"id": call_id, "type": "function"} | kept
    kept |= {"id": call_id, "type": "function", "function": function}
    return kept, ToolCall(call_id, name, arguments, error=error)


def _notes_on_answer(text: str) -> tuple[str, ...]:
    if not text.strip():
        return ("The reply is empty. Some servers drop a call that they cannot parse.",)
    if LOOKS_LIKE_A_CALL.search(text):
        return (
            "This looks like a tool call written as text. It is not in tool_calls, so nothing ran. "
            "Check that the model, and its server's template, support tools.",
        )
    return ()


class ServerSaidError(Exception):
    """The body of a reply holds an error, which `model_error_for` has still to explain."""

    def __init__(self, body: object) -> None:
        super().__init__()
        self.body = body


def raise_reported_error(raw: Json) -> None:
    """Raise if a reply reports an error, as some servers do under the status 200."""
    reason = str(raw.get("finish_reason"))
    if raw.get("error"):
        raise ServerSaidError(raw["error"])
    if UNREADABLE_CALL.search(reason):
        raise ServerSaidError(reason)
    if reason in BROKEN_OFF:
        raise ModelError(
            f"The server stopped in the middle of the reply: {BROKEN_OFF[reason]}. "
            "None of it was used.\nWait a little, and try the step again."
        )


def usage_of(raw: Json) -> dict[str, int] | None:
    """Return the tokens read and written, and their total, which may also count reasoning."""
    usage = raw.get("usage")
    given = usage.items() if isinstance(usage, dict) else ()
    counts = {name: count for name, count in given if type(count) is int}
    total = counts.get("total_tokens")
    read = counts.get("prompt_tokens", counts.get("input_tokens"))
    written = counts.get("completion_tokens", counts.get("output_tokens"))
    if total is None and None in (read, written):
        return None
    return with_total(read or 0, written or 0, total or 0)


def with_total(read: int, written: int, total: int = 0) -> dict[str, int]:
    """Return a step's usage, with a total that is at least the sum of its parts."""
    total = max(total, read + written)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": total}


def usage_details(raw: Json) -> dict[str, int]:
    """Return a reply's cached and reasoning tokens, which its total already includes."""
    usage = raw.get("usage") or {}
    found = [("cached_tokens", usage.get("prompt_cache_hit_tokens"))]  # DeepSeek's name
    for name, places in USAGE_DETAILS.items():
        details = (usage.get(place) for place in places)
        found += [(name, one.get(name)) for one in details if isinstance(one, dict)]
    return {name: tokens for name, tokens in found if type(tokens) is int}


def reasoning_of(message: Json, raw: Json | None) -> str:
    """Return what the model wrote before its reply, as far as the server shows it."""
    for key in REASONING_FIELDS:
        if words := _words(message.get(key)):
            return words
    match raw:
        case {"choices": [{"message": {"content": list(parts)}}, *_]} | {"output": list(parts)}:
            return _words([part for part in parts if _is_reasoning(part)])
    return ""


def _is_reasoning(part: Any) -> bool:
    return isinstance(part, dict) and part.get("type") in ("thinking", "reasoning")


def _words(value: Any) -> str:
    if isinstance(value, dict):
        value = [value.get(key) for key in WORDS_OF_A_PART]
    if isinstance(value, list):
        return "\n\n".join(filter(None, map(_words, value)))
    return value.strip() if isinstance(value, str) else ""
