import json
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Literal

import pytest
from pressing import control, press, text
from pydantic import AfterValidator, BaseModel, Field, RootModel, model_validator
from samples import TOOLS, completion, entry
from strict_server import check_schema

from toollab import (
    Chat,
    DefinitionError,
    NoAnswerError,
    RoundLimitError,
    call,
    connect,
    scripted,
    tool,
)
from toollab.widgets import Stepper


class Order(BaseModel):
    item: str
    quantity: int = Field(1, ge=1)

    @model_validator(mode="after")
    def is_sold_here(self):
        if self.item == "cat":
            raise ValueError("We sell no pets.")
        return self


@dataclass
class Parcel:
    due: date
    size: Literal["small", "large"] = "small"
    orders: list[Order] = field(default_factory=list)


KETTLE = '{"item": "kettle", "quantity": 2}'


def ask(*replies, kind=Order, tools=(), **options):
    return Chat(scripted(*replies), **options).ask("go", tools, answer_type=kind)


@pytest.mark.parametrize("answer", [KETTLE, f"```json\n{KETTLE}\n```\n", f" ```{KETTLE}```"])
def test_an_answer_that_fits_is_parsed(answer):
    conversation = ask(answer)
    assert conversation.parsed == Order(item="kettle", quantity=2)
    assert (conversation.answer, len(conversation.messages)) == (answer, 2)


def test_a_dataclass_gets_its_types_and_a_strict_schema():
    conversation = ask(
        '{"due": "2026-07-15", "size": null, "orders": [{"item": "x"}]}', kind=Parcel
    )
    assert conversation.parsed == Parcel(date(2026, 7, 15), "small", [Order(item="x")])
    form = conversation.steps[1].request["response_format"]["json_schema"]
    check_schema(form["schema"], form["strict"])
    assert "description" not in form["schema"]


def test_an_open_dict_is_sent_without_strict():
    class Counts(BaseModel):
        counts: dict[str, int]

    conversation = ask('{"counts": {"a": 1}}', kind=Counts)
    assert conversation.parsed.counts == {"a": 1}
    assert "strict" not in conversation.steps[1].request["response_format"]["json_schema"]


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ("Two kettles.", "not one JSON object"),
        ("", "not one JSON object"),
        ("[1]", "not one JSON object"),
        ("[" * 500, "not one JSON object"),
        ("{}", "Field 'item' is missing"),
        (
            '{"item": "x", "quantity": 0}',
            "Field 'quantity' was 0, but must be an integer, at least 1",
        ),
        ('{"item": "x", "colour": 1}', "There is no field 'colour'"),
        ('{"item": "cat"}', "We sell no pets."),
    ],
)
def test_a_misfit_is_kept_explained_and_retried(answer, reason):
    conversation = ask(answer, KETTLE)
    _, misfit, correction, _ = conversation.messages
    assert misfit["content"] == answer
    assert reason in correction["content"]
    assert conversation.steps[2].source == "program"
    assert conversation.parsed.quantity == 2
    halfway = conversation.fork(2)
    assert (halfway.done, halfway.answer, halfway.parsed) == (False, None, None)
    assert halfway.next_request() == conversation.steps[3].request


def test_retries_count_as_rounds_and_survive_a_save():
    with pytest.raises(RoundLimitError, match="does not fit Order.*not one JSON") as raised:
        ask("no", "no", KETTLE, max_rounds=2)
    stuck = raised.value.conversation
    opened = stuck.chat.from_dict(stuck.to_dict(), answer_type=Order)
    with pytest.raises(RoundLimitError):
        opened.run()
    assert opened.say("Once more.").run().parsed.item == "kettle"


def test_a_direct_result_is_the_answer_only_if_it_fits():
    def form(item: str):
        return {"item": item}

    tools = [tool(form, description="d", return_direct=True)]
    assert ask(call("form", {"item": "x"}), tools=tools).parsed.item == "x"
    assert ask(call("form", {"item": "cat"}), KETTLE, tools=tools).parsed.item == "kettle"


@pytest.mark.parametrize(
    ("provider", "with_tools", "without"),
    [
        ("openai", [True, True, True], True),
        ("ollama", [False, False, True], True),
        ("groq", [False, False, False], True),
        ("deepseek", [False, False, False], False),
    ],
)
def test_the_schema_is_sent_only_when_the_server_can_use_it(server, provider, with_tools, without):
    answers = [completion(content=words) for words in ("Two.", KETTLE, KETTLE)]
    server.replies = [completion(entry("a", "ping", "{}")), *answers]
    chat = Chat(connect(provider, base_url=server.url, api_key="k"))
    assert (
        chat.ask("go", TOOLS, answer_type=Order).parsed == chat.ask("go", answer_type=Order).parsed
    )
    assert ["json_schema" in json.dumps(sent) for sent in server.requests] == [*with_tools, without]


def test_the_responses_api_has_its_own_spelling(server):
    server.replies = [completion(content=KETTLE)]
    options = {"text": {"verbosity": "low"}}
    chat = Chat(connect(base_url=server.url, api="responses"), request_options=options)
    chat.ask("go", answer_type=Order)
    (sent,) = server.requests
    assert "response_format" not in sent
    assert sent["text"]["verbosity"] == "low"
    assert set(sent["text"]["format"]) == {"type", "name", "schema", "strict"}


@dataclass
class Holder:
    chat: json.JSONDecoder


@pytest.mark.parametrize("kind", [int, list[Order], Order(item="x"), RootModel[list[int]], Holder])
def test_other_types_are_refused_with_the_cure(kind):
    with pytest.raises(DefinitionError, match="dataclass|a model"):
        ask(kind=kind)


def test_a_class_as_a_request_option_points_to_answer_type():
    with pytest.raises(TypeError, match="answer_type=Order"):
        Chat(scripted(), request_options={"response_format": Order}).start("go")


def test_the_stepper_shows_whose_turn_it_is():
    view = Stepper(Chat(scripted("no", KETTLE)).start("go", answer_type=Order))
    press(view, "Step")
    assert "does not fit its type" in text(view)
    assert control(view, "Take the model's seat").disabled
    press(view, "Run to end")
    assert "Program refuses the answer" in text(view)
    assert text(view).count("User asks") == 1


@pytest.mark.parametrize(
    "answer",
    [
        f"<think></think>{KETTLE}",
        f'<think>\nPerhaps {{"item": "cat"}}.\n</think>\n\n```json\n{KETTLE}\n```',
        f"<think>a</think><think>b</think>{KETTLE}",
        f"\ufeff{KETTLE}",
        f"Two, I think.</think>\n{KETTLE}",
        completion(content=KETTLE, finish="length"),
    ],
)
def test_reasoning_before_an_answer_is_no_fault(answer):
    assert ask(answer).parsed == Order(item="kettle", quantity=2)
    assert ask('{"item": "</think>"}').parsed.item == "</think>"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (completion(refusal="I cannot help."), "refused to answer: I cannot help."),
        (completion(content='{"item": "ket', finish="length"), "Raise max_tokens"),
        (completion(content="<think>Hm", finish="length"), "Raise max_tokens"),
        (completion(content="", finish="content_filter"), "content filter"),
    ],
)
def test_what_no_retry_can_cure_stops_at_once(server, reply, cause, api, stream):
    server.replies = [reply, completion(content=KETTLE)]
    chat = Chat(connect(base_url=server.url, api=api), stream=stream)
    with pytest.raises(NoAnswerError, match=cause) as raised:
        chat.ask("go", answer_type=Order)
    stuck = chat.from_dict(raised.value.conversation.to_dict(), answer_type=Order)
    with pytest.raises(NoAnswerError, match=cause):
        stuck.run()
    assert (len(server.requests), stuck.answer, stuck.correction) == (1, None, "")
    assert cause in text(Stepper(stuck))
    assert stuck.say("A kettle, then.").run().parsed.item == "kettle"


def checked_by(validator):
    @dataclass
    class Checked:
        item: Annotated[str, AfterValidator(validator)]
        quantity: int

    return Checked


def test_each_answer_is_checked_once_and_afresh():
    stock = ["kettle"]

    def take(item):
        if not stock:
            raise ValueError("Sold out.")
        return stock.pop()

    conversation = ask(KETTLE, KETTLE, kind=checked_by(take))
    assert conversation.fork().parsed.item == conversation.parsed.item == "kettle"
    conversation.say("Another.").step()
    assert (conversation.parsed, conversation.done) == (None, False)
    assert "Sold out." in conversation.correction


def test_a_validators_bug_is_raised_by_a_move_and_never_by_reading():
    names = {}
    kind = checked_by(lambda item: names[item])
    conversation = Chat(scripted(KETTLE)).start("go", answer_type=kind)
    with pytest.raises(KeyError, match="kettle"):
        conversation.run()
    names["kettle"] = "Kettle"
    assert conversation.run().parsed.item == "Kettle"
    names.clear()
    broken = conversation.chat.from_dict(conversation.to_dict(), answer_type=kind)
    assert (broken.done, broken.answer, broken.parsed) == (False, None, None)
    assert "failed with KeyError" in repr(Stepper(broken))


def test_the_same_accident_twice_is_a_bug():
    with pytest.raises(ValueError, match="invalid literal"):
        ask(KETTLE, KETTLE, kind=checked_by(lambda item: int("db://secret")))
    assert ask(KETTLE, '{"item": "7", "quantity": 1}', kind=checked_by(lambda x: int(x))).done


def not_sold(item):
    if item == "kettle":
        raise ValueError("Not sold.")


@pytest.mark.parametrize("check", [not_sold, date.fromisoformat])
def test_a_helper_may_refuse_a_value_again_and_again(check):
    right = '{"item": "2026-07-15", "quantity": 1}'
    assert ask(KETTLE, KETTLE, right, kind=checked_by(lambda item: check(item))).done


def test_other_replies_that_a_retry_will_not_cure():
    with pytest.raises(NoAnswerError, match="empty twice"):
        ask(*[completion(content="", reasoning_content=KETTLE)] * 2)
    with pytest.raises(NoAnswerError, match="max_tokens"):
        ask(completion(content="{", finish="model_length"))


def test_calls_that_are_always_cut_off_name_the_token_limit():
    with pytest.raises(RoundLimitError, match="raise max_tokens"):
        ask(completion(entry("a", "ping", ""), finish="length"), max_rounds=1)
