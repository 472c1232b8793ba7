"""From the lesson folder: pytest my_assistant"""

import json

import pytest

from toollab import Chat, call, connect, scripted
from toollab.course import BANKS
from toollab.labs import evaluate, review

from .tools import TOOLS

# Add every question that the assistant ever gets wrong.
QUESTIONS = [
    ("Give me a python interview question.", "get_question", {"topic": "python"}),
    ("Give me a sql interview question.", "get_question", {"topic": "sql"}),
    ("What time is it in London?", "get_current_time", {"timezone": "Europe/London"}),
    ("Hello!", None),
]


@pytest.mark.parametrize("question", QUESTIONS, ids=[question[0] for question in QUESTIONS])
def test_the_model_asks_for_the_right_tool(question):
    (outcome,) = evaluate({"assistant": TOOLS}, [question], connect()).outcomes()
    if outcome.unrecorded:
        pytest.skip("not recorded for these tools, so it needs a live model")
    assert outcome.verdict == "right", f"{outcome.verdict}: {outcome.got}"


def test_the_tools_pass_review():
    assert review(TOOLS) == []


@pytest.mark.parametrize("topic", BANKS)
def test_no_answer_key_enters_the_conversation(topic):
    model = scripted(call("get_question", {"topic": topic}))
    sent = json.dumps(Chat(model).ask("Quiz me.", tools=TOOLS).messages)
    assert any(question.text in sent for question in BANKS[topic])
    assert not any(question.answer_key in sent for question in BANKS[topic])
