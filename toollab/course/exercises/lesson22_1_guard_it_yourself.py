from typing import Any, no_type_check

from pydantic import BaseModel

from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, try_call

PASSWORD = "db-password-4417"


@no_type_check
def stub():
    def result_of(tools, name, arguments, approve):
        return ...

    return result_of


@no_type_check
def solution(ValidationError):
    def result_of(tools, name, arguments, approve):
        if name not in tools:
            return f"Error: there is no tool {name}."
        try:
            request = tools[name].model_validate_json(arguments)
        except ValidationError as error:
            return f"Error: {error}"
        if request.needs_approval and approve(request) is not True:
            return "Error: the user declined."
        try:
            return request.run()
        except Exception:
            return "Error: the tool failed."

    return result_of


@exercise(
    "tools[name].model_validate_json(arguments) gives a request, or raises ValidationError.",
    "Ask approve(request) only after that, and only if request.needs_approval.",
    "Give request.run() a try of its own, whose words are always the same.",
    stub=stub,
    solution=solution,
)
def guard_it_yourself(result_of: Any) -> None:
    events: list[str] = []

    class Look(BaseModel):
        order_id: str

        @property
        def needs_approval(self) -> bool:
            return isinstance(self, Refund)

        def run(self) -> str:
            events.append("ran")
            if self.order_id == "X":
                raise OSError(f"Cannot log in with {PASSWORD}")
            return f"Order {self.order_id}."

    class Refund(Look):
        pass

    def attempt(name: str, arguments: str, decision: object = True) -> Trial:
        def approve(request: Look) -> object:
            events.append(f"asked about {request.order_id}")
            return decision

        events.clear()
        tried = f"{name} with {arguments}, where approve returns {decision!r}"
        tools = {"Look": Look, "Refund": Refund}
        return try_call(result_of, tools, name, arguments, approve, tried=tried)

    def expect_error(trial: Trial, what: str) -> None:
        is_error = isinstance(trial.got, str) and trial.got.startswith("Error:")
        trial.expect(is_error, f"{what} should return text that starts with Error:")

    look = attempt("Look", '{"order_id": "T208"}')
    look.expect_equal("Order T208.", "it should return what run() returns.")
    look.showing(events).expect(events == ["ran"], "a read should run once, with nobody asked.")
    refund = attempt("Refund", '{"order_id": "U561"}')
    refund.expect_equal("Order U561.", "an allowed call should return what run() returns.")
    because = "approve should be asked once, with the request, before it runs."
    refund.showing(events).expect(events == ["asked about U561", "ran"], because)
    for decision in (False, None, "no"):
        declined = attempt("Refund", '{"order_id": "U561"}', decision)
        declined.expect("ran" not in events, "a call that is not allowed must not run.")
        expect_error(declined, "a declined call")
    expect_error(attempt("Find", "{}"), "an unknown tool")
    for arguments in ('{"order_id": "U5', "[]", '{"order": "U561"}'):
        expect_error(invalid := attempt("Refund", arguments), "arguments that do not fit")
        invalid.showing(events).expect(not events, "nobody should be asked about a broken call.")
    invalid.expect(
        "order_id" in invalid.text, "the model should be told what is wrong, and in which field."
    )
    expect_error(crash := attempt("Look", '{"order_id": "X"}'), "a tool that raises")
    crash.expect(PASSWORD not in crash.text, "an exception's own words must not reach the model.")
