"""What judges are written with. A trial remembers its input, so that every verdict can name it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from toollab import Chat, Conversation, Model, Tool, ToolError, scripted, tool
from toollab.course.checking import NOT_JUDGED, Wrong
from toollab.course.grading.crashes import in_a_line, reason_for
from toollab.course.grading.guard import Endless
from toollab.errors import NeedsComputerError, was_raised_on_purpose
from toollab.labs.review import says_when
from toollab.models.scripted import Script
from toollab.runtime import why_not_here
from toollab.text import Json, clip, dumps

SECRET = "hunter2"  # a judge puts it in the words of a crash, which no model may read


def _blame_the_browser(error: BaseException | None) -> None:
    """What a browser cannot run is not thereby wrong."""
    if reason := why_not_here(error):
        raise NeedsComputerError(reason)


@dataclass(frozen=True)
class Trial:
    """One input, and what came of it: a value, or else an error."""

    tried: str
    got: Any = None
    error: BaseException | None = None

    def __post_init__(self) -> None:
        _blame_the_browser(self.error)
        # These say nothing about the input, so they have reasons of their own.
        if isinstance(self.error, NameError | SystemExit | Endless):
            raise self.wrong(reason_for(self.error))

    @property
    def text(self) -> str:
        """What came back, as text."""
        return str(self.got if self.error is None else self.error)

    @property
    def numbers(self) -> list[float]:
        """So that 7, "7 things" and {"total": 7} all count as seven."""
        return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", self.text)]

    def picks(self, wanted: object, choices: Iterable[object]) -> bool:
        """Whether it holds the wanted word or number, and none of the other choices."""
        said = {x for x in choices if (x in self.text if isinstance(x, str) else x in self.numbers)}
        return said == {wanted}

    def wrong(self, because: str) -> Wrong:
        """The verdict to raise, which names what was tried."""
        if self.error is None:
            outcome = f"Got: {'...' if self.got is ... else clip(repr(self.got), 400)}"
        else:
            outcome = f"Raised: {in_a_line(self.error)}"
        return Wrong(because, f"Tried: {clip(self.tried, 600)}\n{outcome}")

    def expect(self, holds: object, because: str) -> None:
        """The answer is wrong if it raised, or if this does not hold."""
        if self.error is not None or not holds:
            raise self.wrong(because)

    def expect_value(self, because: str) -> Any:
        """What the answer returned. It is wrong if it raised."""
        self.expect(True, because)
        return self.got

    def expect_equal(self, wanted: object, because: str) -> None:
        """The answer is wrong unless it returned this."""
        self.expect(self.got == wanted, because)

    def expect_error(self, kind: type[Exception], because: str) -> "Trial":
        """The answer should have raised. Returns a trial of the error's text."""
        if not isinstance(self.error, kind):
            raise self.wrong(because)
        return Trial(self.tried, str(self.error))

    def expect_secret_kept(self, because: str) -> None:
        """The answer is wrong if a model would read SECRET, in a result or in a ToolError."""
        if SECRET in str(self.got):
            raise Trial(self.tried, self.got).wrong(because)
        if isinstance(self.error, ToolError) and SECRET in self.text:
            raise self.wrong(because)

    def showing(self, value: object) -> "Trial":
        """The same input, with the part of the outcome that the next test is about."""
        return replace(self, got=value)

    def as_list(self) -> "Trial":
        """For a brief that does not ask for a list by name: any collection will do."""
        if isinstance(self.got, str) or not isinstance(self.got, Iterable):
            return self
        return try_call(list, islice(self.got, 1000), tried=self.tried)


def try_call(function: Any, *arguments: Any, tried: str = "", **keywords: Any) -> Trial:
    """Call the answer. Give `tried` where the arguments would not be clear when printed."""
    if not tried:
        tried = f"{getattr(function, '__name__', 'your answer')}({as_written(arguments, keywords)})"
    try:
        got = function(*arguments, **keywords)
    except (Exception, SystemExit, Endless) as error:
        return Trial(tried, error=error)
    return Trial(tried, got)


def as_written(arguments: Iterable[Any], keywords: Json) -> str:
    """What stands between the brackets of a call."""
    return ", ".join([*map(repr, arguments), *(f"{key}={x!r}" for key, x in keywords.items())])


def try_tool(answer: Tool, arguments: Json, setting: str = "") -> Trial:
    """Run a tool as a model's call would. `got` is the text that the model would read."""
    result = answer.run(dumps(arguments))
    tried = f"{answer.name} with {dumps(arguments)} {setting}".strip()
    return Trial(tried, result.content, result.exception)


def as_tool(answer: Any) -> Tool:
    """For an exercise where a plain function will do, since `tools=` takes one."""
    Trial("offering it as a tool", answer).expect(callable(answer), "it should be a function.")
    if isinstance(answer, Tool):
        return answer
    trial = try_call(tool, answer, tried="offering it as a tool")
    made: Tool = trial.expect_value("it cannot be made into a tool.")
    return made


def fields_of(answer: Tool) -> Trial:
    """The properties of a tool's schema, as a trial."""
    fields = answer.definition.input_schema.get("properties", {})
    return Trial(f"reading the fields of {answer.name}", fields)


def is_written(text: object) -> bool:
    """Words in any language. Whether they are good words is not for a check to say."""
    if not isinstance(text, str):
        return False
    return any(letter.isalpha() for letter in text) and text.strip() != "TODO"


def expect_description(description: object, name: str) -> str:
    """Any description passes once it is written. Returns the note for the verdict."""
    # A tool with no description is given its own name in place of one.
    Trial(f"reading the description of {name}", description).expect(
        is_written(description) and description != name, "the description is not written yet."
    )
    if says_when(str(description)):
        return NOT_JUDGED
    return f'{NOT_JUDGED}\nAdvice: make sure that it says when to use the tool: "Use when …".'


def is_refusal(trial: Trial, accepted: list[Trial]) -> bool:
    """Whether the model is told no in words: by a ToolError, or a result unlike the good ones."""
    if trial.error is not None:
        return isinstance(trial.error, ToolError) and is_written(trial.text)

    def letters(text: str) -> str:
        # These are values, not words. "Done." is what a tool's None becomes.
        words = re.sub(r"^Done\.$|\b(null|None|NaN|nan|true|false)\b", "", text)
        return "".join(letter for letter in words if letter.isalpha())

    return letters(trial.text) not in {"", *(letters(good.text) for good in accepted)}


def raised_on_purpose(trial: Trial) -> bool:
    """Whether the learner's own code chose to raise this error."""
    return trial.error is not None and was_raised_on_purpose(trial.error)


def played(*replies: Any, tools: list[Any]) -> Conversation:
    """A finished conversation with a scripted model that ends by saying "Done."."""
    conversation = Chat(scripted(*replies, "Done.")).ask("Go on.", tools=tools)
    for step in conversation.steps:
        _blame_the_browser(step.result.exception if step.result else None)
    return conversation


def completion(calls: list[Json] | None, content: str | None, finish_reason: str) -> Json:
    """A whole reply for `scripted`, for when its parts should not agree in the usual way."""
    message = {"role": "assistant", "content": content, "tool_calls": calls}
    return {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


def sdk_choice(reply: Any) -> Any:
    """A scripted reply as the SDK's own object."""
    question: Any = [{"role": "user", "content": "Go on."}]
    return scripted(reply).client.chat.completions.create(model="", messages=question).choices[0]


def requests_to(model: Model) -> list[Json]:
    """Each request that a scripted model has been sent."""
    assert isinstance(model.backend, Script)
    return model.backend.requests


def words_in(schema: Json) -> list[str]:
    """Every text in a schema. Among them is each value of its enums, however they are nested."""
    return re.findall(r'"([^"]*)"', dumps(schema))
