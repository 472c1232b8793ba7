from typing import Any, no_type_check

from toollab import Chat, scripted
from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, raised_on_purpose, try_call


@no_type_check
def stub():
    def tools_for(role):
        return ...

    return tools_for


@no_type_check
def solution(get_current_time, order_status, refund_order):
    def tools_for(role):
        guest = [get_current_time]
        customer = [*guest, order_status]
        return {"customer": customer, "staff": [*customer, refund_order]}.get(role, guest)

    return tools_for


@exercise(
    "A dict from role to list keeps the whole policy in one place.",
    "Think about a role that nobody foresaw. Which list should `.get` fall back on?",
    stub=stub,
    solution=solution,
)
def tools_by_role(tools_for: Any) -> None:
    ladder = ["get_current_time", "order_status", "refund_order"]
    # From the most tools to the fewest, so that a list which is kept between calls shows.
    for role, count in [("staff", 3), ("customer", 2), ("guest", 1)]:
        names = _names(try_call(tools_for, role))
        names.expect_equal(ladder[:count], f"{role} should get {ladder[:count]}.")
    for stranger in ("intern", "admin", "former staff", ""):
        trial = try_call(tools_for, stranger)
        if not raised_on_purpose(trial):  # to turn a stranger away gives them nothing
            names = _names(trial)
            names.expect(
                names.got in ([], ladder[:1]), "an unknown role should get no more than a guest."
            )


def _names(trial: Trial) -> Trial:
    """The names of the tools that would be on offer."""
    if trial.error is not None:
        return trial
    started = try_call(Chat(scripted()).start, "Hi.", tools=trial.got, tried=trial.tried)
    conversation = started.expect_value("it should return a list of the tools themselves.")
    return trial.showing(sorted(conversation.tools))
