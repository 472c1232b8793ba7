"""Explaining a request that is not recorded: how it differs, and what is recorded instead."""

import json
from collections.abc import Collection
from difflib import SequenceMatcher

from toollab.models.recordings import Recording, meaning
from toollab.models.responses_server import as_chat, is_for_responses
from toollab.text import Json, clip, dumps

NAMED_QUESTIONS = 6
NOT_OPTIONS = ("messages", "tools")


def explain_miss(request: Json, recordings: Collection[Recording]) -> str:
    """Say how a request differs from the nearest recording, and which questions are recorded."""
    differs = difference(request, recordings)
    if is_for_responses(request):
        request = as_chat(request) | {"api": "responses"}
    asked = _first_questions(request, recordings)
    return f"No reply to this request was recorded. {differs}\n{asked}"


def next_questions(request: Json, recordings: Collection[Recording]) -> list[str]:
    """Return what a user can say after this request's messages, and get a recorded answer to."""
    meant = meaning(request)
    # An answer is not enough: the call before it may have been forced, or written by hand.
    first = [
        one for one in recordings if len(one.meaning["messages"]) == len(meant["messages"]) + 1
    ]
    begun = _questions_after(meant, first)
    answered = _questions_after(meant, [one for one in recordings if _is_answer(one.reply)])
    return [question for question in answered if question in begun]


def _first_questions(request: Json, recordings: Collection[Recording]) -> str:
    system = [message for message in request["messages"][:1] if message["role"] == "system"]
    opening = request | {"messages": system}
    offer = "these tools" if request.get("tools") else "a request with no tools"
    if system:
        offer += " and this system prompt"
    found = _openers(opening, recordings)
    if not found and (options := _options_recorded_for(request, opening, recordings)) is not None:
        offer += f", but with the options {dumps(options)}" if options else ", but with no options"
        found = _openers(_without_options(opening) | options, recordings)
    users = [place for place, one in enumerate(request["messages"]) if one["role"] == "user"]
    if not found and len(users) > 1:  # the messages before the question may be a fixed example
        offer += ", after these messages"
        found = _openers(request | {"messages": request["messages"][: users[-1]]}, recordings)
    if not found:
        return f"No question is recorded for {offer}."
    named = ", ".join(dumps(question) for question in found[:NAMED_QUESTIONS])
    more = f", and {len(found) - NAMED_QUESTIONS} more" if len(found) > NAMED_QUESTIONS else ""
    return f"Recorded for {offer}: {named}{more}."


def _openers(opening: Json, recordings: Collection[Recording]) -> list[str]:
    # An evaluation, or a tool whose result is the answer, records only the first reply.
    return next_questions(opening, recordings) or _questions_after(meaning(opening), recordings)


def _options_recorded_for(
    request: Json, opening: Json, recordings: Collection[Recording]
) -> Json | None:
    """Return the fewest options with which this request, or one that starts alike, was recorded."""
    whole, start = (meaning(_without_options(one)) for one in (request, opening))
    same = [one for one in recordings if _without_options(one.meaning) == whole]
    alike = (x for x in recordings if _questions_after(_options(x.meaning) | start, [x]))
    return min((_options(one.meaning) for one in same or alike), key=len, default=None)


def _options(request: Json) -> Json:
    return {key: value for key, value in request.items() if key not in NOT_OPTIONS}


def _without_options(request: Json) -> Json:
    return {key: value for key, value in request.items() if key in NOT_OPTIONS}


def _questions_after(meant: Json, recordings: Collection[Recording]) -> list[str]:
    length = len(meant["messages"])
    questions = []
    for recording in recordings:
        before, after = (
            recording.meaning["messages"][:length],
            recording.meaning["messages"][length:],
        )
        users = [message["content"] for message in after if message["role"] == "user"]
        if len(users) != 1 or after[0]["role"] != "user" or not isinstance(users[0], str):
            continue
        if recording.meaning | {"messages": before} == meant:
            questions.append(users[0])
    return list(dict.fromkeys(questions))


def _is_answer(reply: Json) -> bool:
    match reply:
        case {"choices": [{"message": dict(message)}, *_]}:
            return not message.get("tool_calls")
        case {"output": list(items)}:
            return all(item["type"] != "function_call" for item in items)
    return False


def difference(request: Json, recordings: Collection[Recording]) -> str:
    """Say, in a sentence, how a request differs from the nearest recorded one."""
    if not recordings:
        return "There are no recordings here."
    mine = _parts(meaning(request))
    others = [_parts(recording.meaning) for recording in recordings]

    def differing(theirs: dict[str, str]) -> list[str]:
        return [name for name in mine | theirs if mine.get(name) != theirs.get(name)]

    def likeness(theirs: dict[str, str]) -> float:
        name = differing(theirs)[0]
        return SequenceMatcher(None, mine.get(name, "")[:300], theirs.get(name, "")[:300]).ratio()

    if not all(map(differing, others)):
        return "It differs from the nearest recording in which call a result answers."
    fewest = min(len(differing(theirs)) for theirs in others)
    nearest = max((other for other in others if len(differing(other)) == fewest), key=likeness)
    name = differing(nearest)[0]
    now, then = mine.get(name, "(none)"), nearest.get(name, "(none)")
    shared = next((i for i, (a, b) in enumerate(zip(now, then, strict=False)) if a != b), len(then))
    start = max(0, min(shared, len(now)) - 60)
    now, then = (("…" if start else "") + clip(text[start:], 140) for text in (now, then))
    return (
        f"It differs from the nearest recording in {name}:\n  yours:    {now}\n  recorded: {then}"
    )


def _parts(meant: Json) -> dict[str, str]:
    parts = {}
    for number, message in enumerate(meant["messages"], 1):
        shown = message.get("calls") or message["content"]
        parts[f"message {number} ({message['role']})"] = dumps(shown)
    tools = [entry["function"] for entry in meant["tools"]]
    parts["the tools on offer"] = ", ".join(entry["name"] for entry in tools) or "(none)"
    for entry in tools:
        parts[f"the definition of {entry['name']}"] = json.dumps(
            entry, sort_keys=True, ensure_ascii=False
        )
    return parts | {"the options": dumps(_options(meant))}
