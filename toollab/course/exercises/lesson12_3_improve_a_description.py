from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import Trial, expect_description


@no_type_check
def stub():
    my_description = ...
    return my_description


@no_type_check
def solution():
    my_description = (
        "Look up an order's item and status. Use when the user asks where a purchase is or when "
        "it will arrive. Needs the order number. Does not cancel or change anything."
    )
    return my_description


@exercise(
    'Write four short sentences: what it does; "Use when …"; "Needs …"; "Does not …".',
    "Describe the kind of question. Quoting B200 would fit this one question and no other.",
    stub=stub,
    solution=solution,
)
def improve_a_description(description: Any) -> str:
    given = Trial("reading your description", description)
    given.expect(isinstance(description, str), "it should be one text, in quotes.")
    is_new = description.strip(" .\n").lower() != "look up an order"
    given.expect(is_new, "that is the plain description, so there would be nothing to compare.")
    note = expect_description(description, "the tool")
    if "B200 get here" in description:
        return f"{note}\nAdvice: it quotes the failing question, which may not help with the next."
    return note
