"""The note on a step whose prompt the server has cut. A live test tries it on real Ollama."""

import pytest
from samples import completion

from toollab import Chat, connect

SENTENCE = "The quick brown fox jumps over the lazy dog. "  # ten tokens


def notes(server, *turns, **fields):
    """Each turn is a question, and the tokens that the server says it read."""
    server.replies = [
        completion(content="Yes.", **fields)
        | {"usage": {"prompt_tokens": read, "completion_tokens": 2}}
        for _, read in turns
    ]
    conversation = Chat(connect(base_url=server.url)).ask(turns[0][0])
    for question, _ in turns[1:]:
        conversation.say(question).run()
    return ["cut this prompt" in str(step.notes) for step in conversation.steps if step.model]


@pytest.mark.parametrize(
    ("question", "read", "is_cut"),
    [
        (SENTENCE * 500, 5020, False),
        (SENTENCE * 500, 2050, True),
        (SENTENCE * 440, 4096, True),
        ("深圳今天天气怎么样？" * 1000, 6000, False),
        ("深圳今天天气怎么样？" * 1000, 2000, True),
        ("=" * 20_000, 1300, False),
        ("Hello!", 3, False),
    ],
    ids=range(7),
)
def test_one_long_message(server, question, read, is_cut):
    assert notes(server, (question, read)) == [is_cut]


def test_old_messages_that_are_dropped(server):
    turns = [(SENTENCE * 200, 2020), (SENTENCE * 200, 4040), (SENTENCE * 20, 2240), ("And?", 2250)]
    assert notes(server, *turns) == [False, False, True, True]


def test_reasoning_that_is_left_out_is_no_cut(server):
    assert notes(server, ("Why?", 3000), ("And?", 900), reasoning_content="hm") == [False, False]
