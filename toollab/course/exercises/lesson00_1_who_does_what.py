from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial


@no_type_check
def stub():
    who = {
        "decides which tools are on offer": ...,
        "chooses the arguments": ...,
        "runs the function": ...,
        "words the final answer": ...,
    }
    return who


@no_type_check
def solution():
    who = {
        "decides which tools are on offer": "program",
        "chooses the arguments": "model",
        "runs the function": "program",
        "words the final answer": "model",
    }
    return who


@exercise(
    "Look at the lanes in the transcript above. In which lane does each thing first appear?",
    "The model can only write text. Which two of the four are just writing?",
    stub=stub,
    solution=solution,
)
def who_does_what(who: Any) -> None:
    Trial("reading your answer", who).expect(isinstance(who, dict), "it should be a dict.")
    for act, actor, because in [
        ("decides which tools are on offer", "program", "the model sees only what tools= lists."),
        ("chooses the arguments", "model", "the arguments first appear in the model's call."),
        ("runs the function", "program", "the model cannot run anything. It can only ask."),
        ("words the final answer", "model", "the tool gives data, and the model the sentence."),
    ]:
        trial = Trial(f"who[{act!r}]", who.get(act))
        given = trial.text.strip().lower()
        trial.expect(given in ("model", "program"), 'each answer is "model" or "program".')
        trial.expect(given == actor, because)
