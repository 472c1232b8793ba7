from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.agent_guards import finished, try_part


@no_type_check
def stub():
    def run_agent(ask, answer, task, max_rounds, max_tokens):
        return ...

    return run_agent


@exercise(
    "It is the loop of lesson 02, with for _ in range(max_rounds) around it.",
    "Look for an answer first. Then add reply.usage.total_tokens to a sum, unless usage is None.",
    "Leave the loop when the sum reaches max_tokens, and raise RuntimeError after the loop.",
    stub=stub,
    solution=finished("run_agent"),
)
def keep_the_budget(answer: Any) -> str:
    return try_part("run_agent", answer, refusal=RuntimeError)
