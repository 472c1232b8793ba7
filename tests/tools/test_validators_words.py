"""A model is told only the words that a validator raised itself."""

import ipaddress
from dataclasses import dataclass
from typing import Annotated

import pytest
from pydantic import AfterValidator, BaseModel, BeforeValidator, TypeAdapter, field_validator
from pydantic_core import PydanticCustomError
from samples import converse, taking

from toollab import Chat, ToolError, call, scripted
from toollab.tools.wording import HIDDEN_CHECK

URL = "postgres://shop:hunter2@db"


def passed_on(value):
    try:
        int(URL)
    except ValueError as error:
        raise error


def through_a_helper(value):
    def port_of(url):
        raise ValueError(f"no port in {url}")

    port_of(URL)


def in_a_builtin(value):
    raise ValueError(int(URL))


ACCIDENTS = [
    lambda value: int(URL),
    lambda value: ipaddress.ip_address(URL),
    lambda value: TypeAdapter(int).validate_python(URL),
    passed_on,
    through_a_helper,
    in_a_builtin,
]


@pytest.mark.parametrize("validator", ACCIDENTS)
def test_an_accident_is_not_told_to_the_model(validator):
    kind = Annotated[str, AfterValidator(validator)]
    told = taking(kind)[0].run({"value": "x"}).content
    said = """Error: Argument 'value' was "x", which was not accepted. """
    assert told in (said + HIDDEN_CHECK, said + "It must be a string.")

    @dataclass
    class Answer:
        value: kind

    conversation = Chat(scripted('{"value": "x"}')).start("go", answer_type=Answer).step().step()
    assert "not accepted" in conversation.messages[-1]["content"]
    assert "hunter2" not in str(conversation.next_request())


def test_the_programmer_sees_the_accident():
    broken = taking(Annotated[str, AfterValidator(ACCIDENTS[0])])[0]
    conversation = converse(call("function", {"value": "x"}), tools=[broken])
    assert "invalid literal" in conversation.cards[2].run.private_error


def test_what_a_validator_adds_to_a_value_is_not_quoted():
    kind = Annotated[int, BeforeValidator(lambda value: URL)]
    assert "was 1, which" in taking(kind)[0].run({"value": 1}).content


@pytest.mark.parametrize("mode", ["before", "after", "plain"])
@pytest.mark.parametrize(
    "error",
    [ValueError, AssertionError, ToolError, lambda words: PydanticCustomError("mine", words)],
)
def test_its_own_words_are_told(error, mode):
    class Order(BaseModel):
        item: str

        @field_validator("item", mode=mode)
        @classmethod
        def is_sold(cls, item):
            raise error("We sell no pets.")

    assert "We sell no pets." in taking(Order)[0].run({"value": {"item": "cat"}}).content
