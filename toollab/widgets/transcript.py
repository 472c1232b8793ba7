"""A conversation in three lanes, as HTML and as text.

Only a running widget shows times and tracebacks (`timed`), so that saved outputs are the same
on every machine.
"""

from collections.abc import Iterable, Iterator
from textwrap import indent

from toollab import Conversation, Step, ToolError, ToolResult
from toollab.jsontext import Json, clip
from toollab.widgets.html import Html, folded, join, page, tag

LANES = {"user": "user", "assistant": "model", "tool": "program", "system": "program"}
HEADS = {"user": "User", "model": "Model", "program": "Program"}
SHOWN_CHARS = 1200


def transcript_page(conversation: Conversation, *after: object) -> Html:
    pairs = zip(conversation.messages, conversation.steps, strict=True)
    return page(lanes(card(message, step) for message, step in pairs), *after)


def transcript_text(conversation: Conversation) -> str:
    lines = []
    for message, step in zip(conversation.messages, conversation.steps, strict=True):
        parts = [clip(message["content"], SHOWN_CHARS)] if message["content"] else []
        parts += [f"calls {clip(call.name)} {clip(call.arguments)}" for call in step.calls]
        parts += [f"({remark})" for remark in _remarks(step)]
        if message["role"] == "assistant" or (step.result and step.source == "you"):
            parts.append(f"[{source_of(step)}]")
        text = indent("\n".join(parts), " " * 12).lstrip()
        lines.append(f"{step.position + 1:>2} {LANES[message['role']]:<8} {text}")
    return "\n".join(lines)


def lanes(cards: Iterable[Html]) -> Html:
    heads = (tag("b", title, " ", css=f"tl-{lane}") for lane, title in HEADS.items())
    return tag("div", tag("div", *heads, css="tl-row tl-head"), *cards, css="tl-lanes")


def card(message: Json, step: Step, timed: bool = False) -> Html:
    role, text = message["role"], clip(message["content"] or "", SHOWN_CHARS)
    if step.result:
        body = result_html(step.result, text, timed)
    else:
        calls = (call_html(call.name, call.arguments) for call in step.calls)
        body = join(text and tag("p", text), *calls)
    remarks = (tag("p", remark, css="tl-aside") for remark in _remarks(step))
    facts = _facts(step, timed) if role in ("assistant", "tool") else ""
    failed = " tl-bad" if step.result and step.result.is_error else ""
    title = tag("b", f"{step.position + 1}. {_title(role, step)}")
    parts = (title, body, *remarks, facts and tag("small", facts))
    return tag("div", tag("div", *parts, css=f"tl-card tl-{LANES[role]}{failed}"), css="tl-row")


def arriving_card(message: Json) -> Html:
    """A reply that is still streaming in."""
    functions = (call.get("function", {}) for call in message.get("tool_calls") or [])
    calls = (call_html(x.get("name") or "", x.get("arguments") or "") for x in functions)
    text = tag("p", str(message.get("content") or "")[-SHOWN_CHARS:])
    arriving = tag("div", tag("b", "Model is writing…"), text, *calls, css="tl-card tl-model")
    return tag("div", arriving, css="tl-row")


def call_html(name: object, arguments: object) -> Html:
    return tag("pre", tag("b", clip(str(name))), "\n", clip(str(arguments), SHOWN_CHARS))


def result_html(result: ToolResult, told: str, timed: bool) -> Html:
    """What happened in Python, and then what the model is told."""
    error, private = result.exception, Html()
    if error is not None and result.traceback and not isinstance(error, ToolError):
        private = _labelled("Only you see", clip(f"{type(error).__name__}: {error}", SHOWN_CHARS))
        private = join(private, timed and folded("Traceback", tag("pre", result.traceback)))
    return join(
        _labelled("Python call", result.python_call),
        _labelled("It printed", clip(result.printed.rstrip(), SHOWN_CHARS)),
        private,
        _labelled("The model is told", told or "(nothing)"),
    )


def source_of(step: Step) -> str:
    if step.source in ("recorded", "live"):
        return f"{step.source}: {step.model}"
    return {"you": "written by you", "scripted": "scripted, not a model's"}.get(step.source, "")


def _labelled(label: str, text: str) -> Html:
    return join(tag("small", label), tag("pre", text)) if text else Html()


def _title(role: str, step: Step) -> str:
    if step.result:
        if step.source == "you":
            return "Program reports your result"
        if step.result.is_error:
            return "✗ Tool failed" if step.result.python_call else "✗ Program ran nothing"
        return "Program ran the tool" + (", and this is the answer" if step.direct else "")
    if step.calls:
        return "Model asks for " + (
            "a tool" if len(step.calls) == 1 else f"{len(step.calls)} tool calls"
        )
    return {"user": "User asks", "assistant": "Model answers"}.get(role, "System prompt")


def _remarks(step: Step) -> Iterator[str]:
    yield from (f"Repaired: {repair}" for repair in step.repairs)
    yield from (f"Note: {note}" for note in step.notes)


def _facts(step: Step, timed: bool) -> str:
    facts = [source_of(step)]
    if step.usage:
        facts.append("{prompt_tokens} tokens in, {completion_tokens} out".format(**step.usage))
    if timed and step.seconds:
        took = f"{step.seconds:.1f} s" if step.seconds >= 1 else f"{step.seconds * 1000:.1f} ms"
        facts.append(took + (" when recorded" if step.source == "recorded" else ""))
    return " · ".join(filter(None, facts))
