"""Turning a conversation's messages into the data that `toollab.display` draws."""

from toollab.display.transcript import Card, Run
from toollab.errors import ToolError
from toollab.loop.history import Entry
from toollab.models.reply import reasoning_of
from toollab.tools import ToolResult


def card_of(number: int, entry: Entry) -> Card:
    """Return what is shown of the message with this number, counting from 1."""
    step, usage = entry.step, entry.step.usage
    return Card(
        number=number,
        role=entry.role,
        text=entry.message["content"] or "",
        calls=tuple((call.name, call.arguments) for call in step.calls),
        source=step.source,
        model=step.model,
        repairs=step.repairs,
        notes=step.notes,
        tokens=(usage["prompt_tokens"], usage["completion_tokens"]) if usage else None,
        total_tokens=usage["total_tokens"] if usage else 0,
        seconds=step.seconds,
        run=run_of(step.result) if step.result else None,
        is_direct=entry.is_direct,
        fault=entry.fault,
        reasoning=reasoning_of(entry.message, step.reply),
    )


def run_of(result: ToolResult) -> Run:
    """Return what is shown of a result, beside the text that the model is told."""
    error, private_error = result.exception, ""
    if error is not None and result.traceback and not isinstance(error, ToolError):
        private_error = f"{type(error).__name__}: {error}"
    return Run(
        is_error=result.is_error,
        python_call=result.python_call,
        printed=result.printed,
        private_error=private_error,
        traceback=result.traceback,
    )
