"""Changing the tools in mid-conversation."""

import pytest
from samples import ping

from toollab import Chat, call, scripted, tool
from toollab.course import get_current_time, get_weather


def names(request):
    return [entry["function"]["name"] for entry in request.get("tools", [])]


def looked(*replies, **options):
    return Chat(scripted(call("ping"), *replies), **options).start("Go.", [ping]).step().step()


def test_later_requests_have_the_new_tools_and_the_defaults_and_earlier_ones_keep_theirs():
    talk = looked(call("ping"), "Done.", default_tools=[get_current_time])
    talk.offer([get_weather]).run()
    assert names(talk.steps[1].request) == ["get_current_time", "ping"]
    assert names(talk.steps[3].request) == ["get_current_time", "get_weather"]
    assert talk.steps[4].result.is_error  # ping is no longer on offer


@pytest.mark.parametrize(
    ("n", "offered"), [(1, ["ping"]), (2, ["ping"]), (3, ["get_weather"]), (4, []), (None, [])]
)
def test_a_fork_has_the_tools_of_its_time(n, offered):
    talk = looked("Done.").offer([get_weather]).run().offer([])
    for fork in (talk.fork(n), talk.fork().fork(n)):
        assert list(fork.tools) == names(fork.next_request()) == offered


def test_a_pending_call_keeps_its_tool():
    talk = Chat(scripted(call("ping"))).start("Go.", [ping]).step()
    with pytest.raises(ValueError, match="ping has no result yet"):
        talk.offer([get_weather])
    assert list(talk.tools) == ["ping"]


def test_an_approval_is_not_lost_by_way_of_another_offer_or_a_save():
    chat = Chat(scripted(call("ping")))
    talk = chat.start("Go.", [tool(ping, needs_approval=True)]).offer([])
    with pytest.raises(ValueError, match="ping has needed approval"):
        talk.offer([ping])
    assert "needed approval" in chat.from_dict(talk.to_dict(), [ping]).obstacle
