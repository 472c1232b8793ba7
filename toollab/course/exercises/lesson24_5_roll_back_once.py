from typing import Any

from toollab.course.exercises.oncall_suite import stage, try_stage


@stage(
    5,
    "In ask, put the live release's id in the turn. In decide, send it as expected_release. A"
    " 409 then means that the state has changed.",
    "Make the key in ask too, with str(uuid.uuid4()), and keep it in the turn. After an "
    "httpx2.TimeoutException, send the same request with the same key.",
    "If no try gets an answer, you do not know what happened, so rolled_back is None. After a"
    " write has been tried, do not let the model propose another in the same turn.",
)
def roll_back_once(answer: Any) -> str:
    return try_stage(5, answer)
