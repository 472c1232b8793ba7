from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from typing import Any, no_type_check
from uuid import uuid4

from toollab import ToolError, tool
from toollab.course.checking import NOT_JUDGED, exercise
from toollab.course.exercises.trials import SECRET, Trial, as_tool, fields_of, try_call, try_tool
from toollab.course.grading.reading import functions_behind, global_names


@no_type_check
def stub():
    def refund_tool(pay_back):
        @tool
        def refund(order_id: str, item_id: str, reason: str):
            """Refund one item of an order. Use when the customer wants their money back."""
            try:
                pay_back(order_id, item_id, key=str(uuid4()))
            except TimeoutError as error:
                raise ToolError("The bank did not answer. It may have paid.") from error
            return "Refunded."

        return refund

    return refund_tool


@no_type_check
def solution():
    def refund_tool(pay_back):
        @tool
        def refund(order_id: str, item_id: str, reason: str):
            """Refund one item of an order. Use when the customer wants their money back."""
            try:
                # The key names the action. The reason is only the model's words for it.
                pay_back(order_id, item_id, key=f"refund/{order_id}/{item_id}")
            except TimeoutError as error:
                raise ToolError("The bank did not answer. It may have paid.") from error
            return "Refunded."

        return refund

    return refund_tool


@dataclass
class Bank:
    """As in the lesson. A timeout may come after the payment, or in place of it."""

    paid: dict[object, tuple[str, str]] = field(default_factory=dict)
    crash: type[Exception] | None = None
    is_reached: bool = True

    def pay_back(self, order_id: str, item_id: str, key: str) -> None:
        """Pay, unless the key has been seen before."""
        if self.is_reached:
            self.paid.setdefault(key, (order_id, item_id))
        if self.crash:
            raise self.crash(f"no reply from https://shop:{SECRET}@bank.example")


@exercise(
    "The bank ignores a key that it has seen. Compare the keys that it got for the two calls.",
    "Which arguments say what is refunded, and which can the model word differently next time?",
    'Build the key from the order and the item, with a separator: "A10" + "11" is "A101" + "1".',
    stub=stub,
    solution=solution,
)
def refund_only_once(refund_tool: Any) -> str:
    start = _starter(refund_tool)
    for is_reached in (True, False):
        bank = Bank(crash=TimeoutError, is_reached=is_reached)
        refund = start(bank)
        _fails(refund).expect_error(ToolError, "a timeout should reach the model as a ToolError.")
        fate = "was paid" if is_reached else "was not paid"
        bank.crash, bank.is_reached, wanted = None, True, []
        for order_id, item_id, reason, is_restarted, because in [
            ("A101", "1", "Broken", False, "a repeat after a timeout should leave one refund."),
            ("A101", "1", "It is cracked", False, "a repeat in other words was paid again."),
            ("A101", "1", "Broken", True, "a repeat after a restart was paid again."),
            ("A101", "2", "Broken", False, "another item of the order should be refunded."),
            ("B200", "1", "Broken", False, "another order should be refunded."),
            ("A10", "11", "Broken", False, "two different refunds got the same key."),
        ]:
            refund = start(bank) if is_restarted else refund
            arguments = {"order_id": order_id, "item_id": item_id, "reason": reason}
            setting = f"after a call for item 1 of A101 timed out, and {fate}"
            trial = try_tool(refund, arguments, setting)
            if (order_id, item_id) not in wanted:  # a known repeat may be refused
                trial.expect_value("once the bank answers, the model should get a result.")
                wanted.append((order_id, item_id))
            paid = Trial(trial.tried, {"paid": bank.paid})
            paid.expect(list(bank.paid.values()) == wanted, because)
    _fails(start(Bank(crash=ValueError)))
    start(Bank())  # so that the next cell finds none of these refunds remembered
    used = {name for one in functions_behind(refund_tool) for name in global_names(one.__code__)}
    because = "Python's hash() of a text changes at each restart, and so would the key."
    Trial("reading your code", "hash").expect("hash" not in used, because)
    return NOT_JUDGED


def _starter(refund_tool: Any) -> Callable[[Bank], Any]:
    """Makes the tool as a restart would: the dicts and sets around it lose what they gained."""
    around = [
        one.__globals__.get(name)
        for one in functions_behind(refund_tool)
        for name in global_names(one.__code__)
    ]
    at_first = [(memory, copy(memory)) for memory in around if isinstance(memory, dict | set)]

    def start(bank: Bank) -> Any:
        for memory, content in at_first:
            memory.clear()
            memory.update(content)
        return _made(refund_tool, bank)

    return start


def _made(refund_tool: Any, bank: Bank) -> Any:
    trial = try_call(refund_tool, bank.pay_back, tried="refund_tool(pay_back)")
    refund = as_tool(trial.expect_value("it should return the tool."))
    fields = fields_of(refund)
    because = "it should keep the three parameters. A model cannot be trusted to repeat a key."
    fields.expect(set(fields.got) == {"order_id", "item_id", "reason"}, because)
    return refund


def _fails(refund: Any) -> Trial:
    arguments = {"order_id": "A101", "item_id": "1", "reason": "Broken"}
    trial = try_tool(refund, arguments, "when the bank raises an exception")
    trial.expect_secret_kept("an exception's own words reached the model.")
    return trial
