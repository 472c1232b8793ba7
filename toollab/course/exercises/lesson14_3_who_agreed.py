import sys
import threading
from typing import Annotated, Any, no_type_check

import anyio
from pydantic import BaseModel

from toollab import ToolError
from toollab.concurrency import call_and_wait
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.exercises.trials import SECRET, Trial, is_written, try_call
from toollab.labs.mcp import text_of_result
from toollab.text import Json, dumps


@no_type_check
def stub(MCPServer=None):
    def refund_server(refund):
        server = MCPServer("refunds", log_level="CRITICAL")

        @server.tool()
        def refund_order(order_id: str, user_agreed: bool):
            """Refund an order. Use when the user wants a refund, and agrees to the fee."""
            if not user_agreed:
                return "Ask the user first."
            refund(order_id)
            return f"{order_id} is refunded, less 20 yuan."

        return server

    return refund_server


@no_type_check
def solution(MCPServer):
    from mcp.server.mcpserver import Elicit, ElicitationResult, Resolve

    class Fee(BaseModel):
        agreed: bool

    def refund_server(refund):
        server = MCPServer("refunds", log_level="CRITICAL")

        def ask(order_id: str):
            return Elicit(f"Refund {order_id} for a fee of 20 yuan?", Fee)

        @server.tool()
        def refund_order(order_id: str, answer: Annotated[ElicitationResult[Fee], Resolve(ask)]):
            """Refund an order. Use when the user wants their money back."""
            if answer.action != "accept" or answer.data.agreed is not True:
                return f"The user did not agree, so {order_id} is not refunded."
            refund(order_id)
            return f"{order_id} is refunded, less 20 yuan."

        return server

    return refund_server


USERS = {  # what a user does with the form: its action, and the value of its field
    "declines": ("decline", False),
    "closes the form": ("cancel", False),
    "sends the form with False in it": ("accept", False),
    "agrees": ("accept", True),
}


@exercise(
    "Who wrote the value of user_agreed? The model writes every argument in the schema.",
    "Ask as cancel_order does. Refund only after you have read both the action and the form.",
    stub=stub,
    solution=solution,
)
def who_agreed(refund_server: Any) -> str:
    for order_id, more in (("A100", {"user_agreed": True}), ("B200", {})):
        arguments, refusals = {"order_id": order_id} | more, []
        for user in USERS:
            paid: list[str] = []
            trial, questions = _call(refund_server, paid.append, arguments, user)
            if isinstance(trial.error, ToolError):
                raise trial.wrong("an MCP server hides toollab's ToolError. Return text instead.")
            said = trial.expect_value("the call should not crash.")
            asked = trial.showing([question.message for question in questions])
            asked.expect(len(questions) == 1, "the user should be asked once, whatever is sent.")
            is_clear = order_id in asked.text and "20" in asked.text.replace(order_id, "")
            asked.expect(is_clear, "the question should name the order and the fee.")
            form = trial.showing(questions[0].requested_schema["properties"])
            is_yes_or_no = all(field.get("type") == "boolean" for field in form.got.values())
            form.expect(is_yes_or_no, "the form's field should be a bool.")
            if user == "agrees":
                trial.showing(paid).expect_equal([order_id], "a yes should refund the order once.")
            elif form.got or USERS[user][0] != "accept":  # to send an empty form is to agree
                trial.showing(paid).expect_equal([], "only a yes should refund the order.")
                refusals.append(said)
        is_told = all(map(is_written, [said, *refusals])) and said not in refusals
        trial.showing([*refusals, said]).expect(is_told, "the result should say which happened.")

    def crash(order_id: str) -> None:
        raise ValueError(f"cannot reach bank://shop:{SECRET}")

    trial, _ = _call(refund_server, crash, {"order_id": "A100"}, "agrees", may_crash=True)
    trial.expect(SECRET not in trial.text, "the words of a crash in refund reach the model.")
    return NOT_JUDGED


def _call(
    refund_server: Any, refund: Any, arguments: Json, user: str, may_crash: bool = False
) -> tuple[Trial, list[Any]]:
    """The text that the model would read, and the questions that the user was asked."""
    from mcp import Client  # slow to import
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import UnexpectedToolError
    from mcp.types import ElicitResult

    made = try_call(refund_server, refund, tried="making the server")
    made.expect(isinstance(made.got, MCPServer), "it should return the server.")
    server, run_tool = made.got, made.got.call_tool
    names = made.showing([entry.name for entry in call_and_wait(server.list_tools, None)])
    names.expect("refund_order" in names.got, "the server has no tool named refund_order.")
    questions: list[Any] = []
    crashes: list[BaseException] = []

    async def noting_crashes(*given: Any, **more: Any) -> Any:  # the client is never told of them
        try:
            return await run_tool(*given, **more)
        except UnexpectedToolError as error:
            crashes.append(error.__cause__ or error)
            raise

    async def ask_user(context: Any, params: Any) -> Any:
        questions.append(params)
        action, value = USERS[user]
        content: Json = dict.fromkeys(params.requested_schema["properties"], value)
        sent: Json = {"action": action, "content": content if action == "accept" else None}
        return ElicitResult(**sent)

    async def calling() -> str:
        # anyio reuses its latest idle thread, which may be older than the watch for endless loops.
        await anyio.to_thread.run_sync(sys.settrace, threading.gettrace())
        async with Client(server, elicitation_callback=ask_user) as client:
            return text_of_result(await client.call_tool("refund_order", arguments))

    server.call_tool = noting_crashes
    tried = f"refund_order with {dumps(arguments)}, and a user who {user}"
    trial = try_call(call_and_wait, calling, None, tried=tried)
    return Trial(tried, error=crashes[0]) if crashes and not may_crash else trial, questions
