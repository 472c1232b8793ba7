import re
from math import isclose
from typing import Any

from toollab.course.checking import exercise, expect
from toollab.course.exercises.trials import expect_what_and_when


@exercise(
    "Split the pairs in two first: those whose `expected` is None, and the rest.",
    "Each fraction has its own denominator. A call to the wrong tool is not a right call.",
    solution="""
    def rates(pairs):
        needed = [called == expected for expected, called in pairs if expected]
        unneeded = [called is not None for expected, called in pairs if not expected]
        return sum(needed) / len(needed), sum(unneeded) / len(unneeded)
    """,
)
def both_errors(rates: Any) -> None:
    needed = [("time", "time"), ("time", None), ("time", "weather"), ("weather", "weather")]
    right, false = rates([*needed, (None, "time"), *[(None, None)] * 4])
    expect(not isclose(right, 0.75), "a call to the wrong tool was counted as right.", right)
    expect(isclose(right, 0.5), "2 right calls, of 4 questions that need one, is 0.5.", right)
    expect(isclose(false, 0.2), "1 false call, on 5 questions that need none, is 0.2.", false)
    got = tuple(rates([("time", "time"), (None, "time")]))
    expect(got == (1, 1), "a model that always calls should score 1 on both.", got)


@exercise(
    "How do people ask about a purchase without that word? A parcel, a delivery, just a number.",
    'What else can "order" mean? Think of sorting.',
    solution="""
    my_questions = [
        ("Where is order A100?", "get_order"),
        ("Has my parcel A101 left yet?", "get_order"),
        ("B200 到哪里了？", "get_order"),
        ("In what order do the planets come?", None),
        ("What size is A4 paper?", None),
        ("Good morning!", None),
    ]
    """,
)
def hard_questions(pairs: Any) -> None:
    expect(all(isinstance(x, tuple | list) and len(x) == 2 for x in pairs), "each is a pair.")
    labels = {text.strip().lower(): label for text, label in pairs}
    expect(set(labels.values()) <= {"get_order", None}, 'each label is "get_order" or None.')
    expect(len(labels.keys() - {""}) >= 6, "it takes at least six different questions.")
    needing = [text for text, label in labels.items() if label]
    others = [text for text, label in labels.items() if not label]
    expect(len(needing) >= 2, "at least two should need the tool.")
    expect(len(others) >= 2, "at least two should need no tool, or false calls go unseen.")
    says_order = re.compile(r"\border").search
    expect(not all(map(says_order, needing)), 'one should need it without saying "order".')
    expect(any(map(says_order, others)), 'one should say "order" and need no tool.')


@exercise(
    'Write four short sentences: what it does; "Use when …"; "Needs …"; "Does not …".',
    "Describe the kind of question. Quoting B200 would fit this one question and no other.",
    solution="""
    my_description = (
        "Look up an order's item and status. Use when the user asks where a purchase is or when "
        "it will arrive. Needs the order number. Does not cancel or change anything."
    )
    """,
)
def improve_a_description(description: Any) -> None:
    expect_what_and_when(description)
    needs = re.search(r"number|\bid\b|_id|reference|code|[单编]号", description, re.I)
    expect(needs, "it should say what the tool needs first: the order number.")
    limit = r"\b(no|not|never|only|nothing|cannot|without|except)\b|n['’]t|不|只"
    # The "not" of "when a parcel has not arrived" says when, and sets no limit.
    when_clause = r"\b(when|if)\b.*?(?=[.,;:(—\n]|\b(but|not for|never for|except)\b|$)"
    rest = re.sub(when_clause, "", description, flags=re.I)
    expect(re.search(limit, rest, re.I), "it should also say what the tool is not for.")
    fitted = "B200 get here" in description
    expect(not fitted, "it quotes the failing question, which will not help with the next one.")
