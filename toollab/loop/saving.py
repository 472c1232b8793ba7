"""A conversation as a JSON file, and back."""

import json
from collections.abc import Callable
from pathlib import Path

from pydantic import TypeAdapter

from toollab.errors import SavedError
from toollab.files import read_versioned, replace_file
from toollab.jsontext import Json, sendable
from toollab.loop.order import check_order, checked_copy
from toollab.loop.step import History, Step
from toollab.models import Template, ToolCall, mend
from toollab.tools import ToolResult

KIND, FORMAT = "saved conversation", 1


def save(path: Path, history: History) -> None:
    templates = list({id(x.template): x.template for _, x in history if x.template}.values())
    steps = [
        {key: value for key, value in vars(step).items() if key not in ("history", "position")}
        | {"template": step.template and templates.index(step.template)}
        for _, step in history
    ]
    saved = {"kind": KIND, "format": FORMAT, "messages": [message for message, _ in history]}
    saved |= {"steps": steps, "templates": templates}
    replace_file(path, sendable(json.dumps(saved, ensure_ascii=False, indent=1, default=_plain)))


def _plain(value: object) -> object:
    if isinstance(value, BaseException):  # an exception cannot be rebuilt, so its words are kept
        return str(value) if type(value) is SavedError else f"{type(value).__name__}: {value}"
    return vars(value)


def load(path: Path, append: Callable[[Json, Step], None]) -> None:
    saved = read_versioned(path, KIND, FORMAT)
    history: History = []
    try:
        templates = TypeAdapter(list[Template]).validate_python(saved["templates"])
        for message, fields in zip(saved["messages"], saved["steps"], strict=True):
            step = _step(fields, templates)
            check_order(checked_copy(message), history)
            mended = mend(message, ())
            if [x.id for x in step.calls] != [x.id for x in mended.calls] or mended.repairs:
                raise ValueError("the calls are not as they were saved")
            history.append((message, step))
            append(message, step)
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise ValueError(
            f"{path} is a damaged conversation, at message {len(history) + 1}. Use another copy."
        ) from error


def _step(fields: Json, templates: list[Template]) -> Step:
    rebuilt: Json = {
        "calls": tuple(ToolCall(**call) for call in fields["calls"]),
        "repairs": tuple(fields["repairs"]),
        "notes": tuple(fields["notes"]),
        "result": fields["result"] and _result(fields["result"]),
        "ahead": {call_id: _result(result) for call_id, result in fields["ahead"].items()},
        "template": None if fields["template"] is None else templates[fields["template"]],
    }
    return Step(**fields | rebuilt)


def _result(fields: Json) -> ToolResult:
    exception = fields["exception"] and SavedError(fields["exception"])
    rebuilt: Json = {"exception": exception, "repairs": tuple(fields["repairs"])}
    return ToolResult(**fields | rebuilt)
