"""Deciding whether a call runs, and running it. The model only asks."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile

from toollab.jsontext import clip
from toollab.models import ToolCall
from toollab.tools import Tool, ToolResult
from toollab.tools.running import in_thread

DECLINED = ToolResult.error("The user declined this call, so it was not run. Do not try it again.")
INTERRUPTED = ToolResult.error("The call was interrupted. It may or may not have taken effect.")


def run_next(
    pending: list[ToolCall],
    tools: dict[str, Tool],
    results: dict[str, ToolResult],
    approved: bool | None,
    approve: Callable[[ToolCall], bool] | None,
) -> None:
    """Put the first pending call's result in `results`, with those of any reads beside it."""

    def is_free_read(call: ToolCall) -> bool:
        tool = tools.get(call.name)
        return bool(tool and tool.read_only and not (call.needs_approval or call.refusal))

    call = pending[0]
    if call.refusal:
        results[call.id] = ToolResult.error(call.refusal)
    elif call.name not in tools:
        offered = ", ".join(tools) or "(none)"
        message = f"There is no tool named {clip(call.name, 80)!r}. The tools are: {offered}."
        results[call.id] = ToolResult.error(message)
    elif approved is False or (
        call.needs_approval and not (approved or (approve and approve(call)))
    ):
        results[call.id] = DECLINED
    else:
        results[call.id] = INTERRUPTED  # until the real result takes its place
        reads = [read for read in takewhile(is_free_read, pending) if read.id not in results]
        beside = {x.id: in_thread(partial(tools[x.name].run, x.arguments)) for x in reads}
        results[call.id] = tools[call.name].run(call.arguments)
        for call_id, future in beside.items():
            results[call_id] = future.result()


def fit(content: str, limit: int) -> str:
    """Cut a long result to the limit, and tell the model so."""
    if len(content) <= limit:
        return content
    notice = f"\n[Cut: the whole result has {len(content):,} characters. Ask for less.]"
    return content[: max(0, limit - len(notice))] + notice
