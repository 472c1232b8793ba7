from types import SimpleNamespace
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def with_a_limit(create, cost_of, most):
        return ...

    return with_a_limit


@no_type_check
def solution():
    def with_a_limit(create, cost_of, most):
        costs = []

        def limited(**options):
            if sum(costs) >= most:
                raise RuntimeError("The limit on spend is reached.")
            response = create(**options)
            costs.append(cost_of(response.usage) if response.usage else most)
            return response

        return limited

    return with_a_limit


@exercise(
    "Define a function inside, as def limited(**options), and keep a list of costs beside it.",
    "Look at the sum before you call create, and add the new cost after it.",
    "A response with no usage can count as the whole limit.",
    stub=stub,
    solution=solution,
)
def limit_the_spend(with_a_limit: Any) -> None:
    reached = "once the costs have reached the limit, it should raise a RuntimeError."
    for costs, most, because in [
        ([2, 2, 2], 5, reached),
        ([1, 3], 4, reached),
        ([1, None], 9, "after a response with no usage, it should raise a RuntimeError."),
    ]:
        _spend(with_a_limit, costs, most, because)


def _spend(with_a_limit: Any, costs: Any, most: int, because: str) -> None:
    sent: list[dict[str, Any]] = []
    usages = [cost and SimpleNamespace(input_tokens=cost * 100) for cost in [*costs, 1]]
    responses = [SimpleNamespace(usage=usage) for usage in usages]

    def create(**options: Any) -> Any:
        sent.append(options)
        return responses[len(sent) - 1]

    setting = f"a limit of {most}, responses that cost {costs}, and other limits beside it"
    made = try_call(with_a_limit, create, lambda x: x.input_tokens / 100, most, tried=setting)
    made.expect(callable(made.got), "it should return a function.")
    for number, response in enumerate(responses[:-1], 1):
        try_call(with_a_limit, create, lambda usage: 0, most)  # another user's, with its own sum
        trial = try_call(made.got, input=number, store=False, tried=f"request {number}, {setting}")
        trial.expect(trial.got is response, "under the limit, it should return create's response.")
        wanted = [{"input": number, "store": False}]
        trial.showing(sent).expect(sent[number - 1 :] == wanted, "create should get the options.")
    over = try_call(made.got, input=0, tried=f"one request more, after {setting}")
    refusal = over.expect_error(RuntimeError, because)
    refusal.expect(len(sent) == len(costs), "a request that is refused must not be sent.")
