import json
from contextlib import suppress
from typing import Annotated, Literal

import httpx2
import jsonschema
import openai
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, create_model
from samples import TOOLS, completion, ping
from strict_server import chat_chunks, check_chat, check_responses

from toollab import Chat, Model, ModelError, RoundLimitError, ToolError, call, tool

words = st.sampled_from(["", "a", "b", "深", "ping", "double", "\ud800"])
scalars = st.none() | st.booleans() | st.integers(-2, 7) | st.sampled_from([0.5, 2.0]) | words


def values(leaves):
    def containers(inner):
        return st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner)

    return st.recursive(leaves, containers, max_leaves=5)


def paired(kind, fitting):
    return st.just((kind, fitting))


def wrapped(inner):
    def wrap(pair, how):
        kind, fitting = pair
        return [
            (list[kind], st.lists(fitting, max_size=2)),
            (dict[str, kind], st.dictionaries(st.just("a"), fitting)),
            (kind | None, fitting | st.none()),
            (create_model("M", a=(kind, ...), b=(int, 1)), st.fixed_dictionaries({"a": fitting})),
        ][how]

    return st.builds(wrap, inner, st.integers(0, 3))


kinds = st.recursive(
    paired(int, st.integers())
    | paired(bool, st.booleans())
    | paired(float, st.just(0.5))
    | paired(Annotated[str, Field(min_length=1)], st.just("a"))
    | paired(Literal["a", "b"], st.just("b"))
    | paired(Annotated[int, "n", Field(ge=0, le=5)], st.integers(0, 5)),
    wrapped,
    max_leaves=3,
)


@settings(max_examples=200)
@given(kinds, st.data())
def test_a_tool_accepts_exactly_what_its_schema_does(pair, data):
    def function(value):
        """Take a value."""

    function.__annotations__ = {"value": pair[0]}
    made = tool(function)
    arguments = {"value": data.draw(pair[1] | values(scalars.filter(lambda x: x != "\ud800")))}
    fits = jsonschema.Draft202012Validator(made.definition.input_schema).is_valid(arguments)
    result = made.run(json.dumps(arguments))
    assert result.is_error != fits
    assert fits or isinstance(result.exception, ToolError)


def model_that_sends(next_reply, api="chat"):
    """A model, and the faults found in the requests that it was sent."""
    faults = []

    def handle(request):
        body = json.loads(request.content)
        try:
            (check_chat if api == "chat" else check_responses)(body)
        except Exception as error:
            faults.append((error, body))
        reply, kind = next_reply(), "application/json"
        text = json.dumps(reply)
        if body.get("stream"):
            events = [reply, {"type": "response.completed", "response": reply}]
            with suppress(Exception):
                events = list(chat_chunks(reply))
            kind = "text/event-stream"
            text = "".join(f"data: {json.dumps(event)}\n\n" for event in events)
        return httpx2.Response(200, content=text, headers={"content-type": kind})

    http = httpx2.Client(transport=httpx2.MockTransport(handle), trust_env=False)
    return Model(openai.OpenAI(api_key="k", http_client=http, max_retries=0), "m", api), faults


junk = values(scalars)
arguments = (
    st.sampled_from(['{"n": 1}', "{}", "", '{"xs": [1,', '"{}"']) | junk.map(json.dumps) | junk
)


def mostly(strategy):
    return st.integers(0, 7).flatmap(lambda roll: strategy if roll < 7 else junk)


def shaped(**fields):
    return mostly(st.fixed_dictionaries({key: mostly(x) for key, x in fields.items()}))


calls = st.lists(shaped(id=words, function=shaped(name=words, arguments=arguments)), max_size=3)
message = shaped(content=st.none() | words, tool_calls=calls, reasoning=junk)
choice = shaped(message=message, finish_reason=st.sampled_from(["stop", "length", "tool_calls"]))
item = shaped(
    type=st.just("function_call"), call_id=words, name=words, arguments=arguments
) | shaped(type=st.sampled_from(["message", "reasoning"]), role=st.just("assistant"), content=words)
REPLIES = {
    "chat": shaped(choices=st.lists(choice, min_size=1, max_size=1), usage=junk),
    "responses": shaped(output=st.lists(item, max_size=3), status=st.just("completed")),
}


@settings(max_examples=250)
@given(st.sampled_from(list(REPLIES)), st.booleans(), st.data())
def test_any_replies_end_in_an_answer_or_a_named_error(tmp_path_factory, api, stream, data):
    replies = data.draw(st.lists(REPLIES[api], min_size=4, max_size=4))
    model, faults = model_that_sends(replies.pop, api)
    conversation = Chat(model, stream=stream, max_rounds=2).start("go", tools=TOOLS)
    for _ in range(2):
        with suppress(ModelError, RoundLimitError):
            assert isinstance(conversation.run().answer, str)
        conversation.say("more")
    assert not faults
    assert conversation._repr_html_().encode()
    conversation.save(path := tmp_path_factory.getbasetemp() / "arbitrary.json")
    assert conversation.chat.load(path, tools=TOOLS).next_request() == conversation.next_request()


moves = st.sampled_from(["step", "step", "deny", "fork", "say", "call", "result", "answer"])


@settings(max_examples=150)
@given(st.lists(st.tuples(moves, st.integers(0, 9)), max_size=25))
def test_requests_are_valid_under_any_order_of_step_fork_and_add(plan):
    pair = [call("ping", id="a"), call("ping", "", id="a")]
    replies = [completion(*pair), completion(content="done")] * 30
    model, faults = model_that_sends(replies.pop)
    conversation = Chat(model, max_rounds=99).start("go", tools=[tool(ping, read_only=True)])
    for move, n in plan:
        ids = [x.id for x in reversed(conversation.pending)] + ["a"]
        written = {
            "say": {"role": "user", "content": "more"},
            "call": {"role": "assistant", "tool_calls": pair},
            "result": {"role": "tool", "tool_call_id": ids[n % len(ids)], "content": "mine"},
            "answer": {"role": "assistant", "content": "mine"},
        }
        before = conversation.messages
        try:
            if move == "fork":
                conversation = conversation.fork(n)
                continue
            conversation.add(written[move]) if move in written else conversation.step(
                move == "step"
            )
            assert conversation.messages[:-1] == before
        except ValueError:
            assert conversation.messages == before
    assert not faults
