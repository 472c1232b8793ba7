"""Two small banks of interview questions, with an answer key that candidates must not see."""

from typing import Annotated

from pydantic import BaseModel, Field

from toollab import ToolError, tool


class InterviewQuestion(BaseModel):
    """A question, with an answer key that a candidate must not see."""

    id: int
    text: str
    answer_key: str


_WRITTEN = {
    "python": [
        ("Which keyword turns a function into a generator?", "yield"),
        ("Which built-in type is an immutable set?", "frozenset"),
        ("Which method does a with block call on the way out?", "__exit__"),
        ("Which module holds partial and cache?", "functools"),
        ("Which exception ends an iterator?", "StopIteration"),
    ],
    "sql": [
        ("Which clause filters groups?", "HAVING"),
        ("Which join keeps every row of the first table?", "LEFT JOIN"),
        ("Which statement undoes a transaction?", "ROLLBACK"),
        ("Which function gives its first value that is not null?", "COALESCE"),
        ("Which keyword removes repeated rows?", "DISTINCT"),
    ],
}
BANKS = {
    bank: [
        InterviewQuestion(id=10 * place + number, text=text, answer_key=key)
        for number, (text, key) in enumerate(entries, 1)
    ]
    for place, (bank, entries) in enumerate(_WRITTEN.items(), 1)
}


@tool
def list_banks() -> dict[str, list[str]]:
    """List the interview question banks. Use when the user asks which topics there are."""
    return {"banks": list(BANKS)}


@tool(read_only=True)
def draw_questions(
    bank: Annotated[str, "Name of the bank, such as python"],
    count: Annotated[int, "How many questions", Field(ge=1, le=5)] = 1,
) -> dict[str, list[str]]:
    """Draw interview questions from a bank. Use when the user wants to practise."""
    if bank.lower() not in BANKS:
        raise ToolError(f"There is no bank {bank!r}. The banks are: {', '.join(BANKS)}.")
    return {"questions": [question.text for question in BANKS[bank.lower()][:count]]}
