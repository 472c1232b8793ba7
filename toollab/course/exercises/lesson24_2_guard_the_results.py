from typing import Any

from toollab.course.exercises.oncall_suite import stage, try_stage


@stage(
    2,
    "Ask the service for only a few lines, and cut each one too. A single line can be longer "
    "than a whole request may be.",
    "Send every GET through one function. If the response is not a success, raise an "
    "exception with words of your own, and never with the response's body.",
    "Catch that exception where you run a call, and make its words the result. Build a URL "
    "only from an id that the service gave you.",
)
def guard_the_results(answer: Any) -> str:
    return try_stage(2, answer)
