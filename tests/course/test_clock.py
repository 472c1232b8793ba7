"""The course's clock follows the conversation's model."""

import pytest
from samples import completion, entry, results

from toollab import Chat, connect, tool
from toollab.course import get_current_time
from toollab.course.demo.clock import STOPPED_AT

pytestmark = pytest.mark.usefixtures("unset")


SHANGHAI = "What time is it in Shanghai?"


STOPPED = STOPPED_AT.strftime("%Y-%m-%dT14:30:00")


@pytest.mark.parametrize("options", [{}, {"read_only": True}, {"timeout": 20}])
def test_a_live_model_gets_the_real_time_whatever_is_set(server, options):
    calls = [entry(call_id, "get_current_time", "{}") for call_id in "ab"]
    server.replies = [completion(*calls), completion(content="done")]
    chat = Chat(connect("ollama", base_url=server.url))
    told = results(chat.ask("go", tools=[tool(get_current_time, **options)]))
    assert [STOPPED in result for result in told] == [False, False]


def test_recorded_replies_get_the_stopped_clock_whatever_is_set(monkeypatch):
    monkeypatch.setenv("TOOLLAB_PROVIDER", "ollama")
    conversation = Chat(connect("recorded")).ask(SHANGHAI, tools=[get_current_time])
    assert STOPPED in results(conversation)[0]
