"""A wrapper around a tool keeps its options, or does not run it."""

import asyncio
import copy
import inspect
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cache, partial, partialmethod, update_wrapper, wraps

import pytest
from samples import converse, results

from toollab import Chat, DefinitionError, Tool, ToolDefinition, call, scripted, tool, tools_from
from toollab.loop.calls import DECLINED
from toollab.tools.options import OPTIONS as NAMES

OPTIONS = dict.fromkeys(NAMES, True) | {"result_converter": repr, "timeout": 30}
ORDER = {"order_id": {"type": "string", "enum": ["H774"]}}
ASKED = call("refund", {"order_id": "H774"})


def logged(function):
    @wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


def refunding(paid, **options):
    @tool(name="refund", description="Pay it back.", **options)
    def pay(order_id: str, user: str = "mei"):
        paid.append((order_id, user))

    return pay


def written(properties, **more):
    schema = {"type": "object", "properties": properties, "required": list(properties)} | more
    return ToolDefinition(name="refund", description="Pay it back.", input_schema=schema)


WRAPPERS = {
    "partial": lambda inner: partial(inner, user="mei"),
    "wraps": logged,
    "cache": cache,
    "wraps over partial": lambda inner: tool(logged(partial(inner, user="mei")), name="refund"),
    "partial over wraps": lambda inner: partial(logged(inner), user="mei"),
    "named partial": lambda inner: update_wrapper(partial(inner, user="mei"), inner),
    "by hand": lambda inner: Tool(written(ORDER), inner),
    "by hand over partial": lambda inner: Tool(written(ORDER), partial(inner, user="mei")),
    "twice": lambda inner: logged(tool(logged(inner))),
    "copy": copy.copy,
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_every_option_is_kept(wrap):
    paid = []
    chat = Chat(scripted(ASKED, "done"), approve=lambda asked: False)
    paused = chat.start("go", [wrap(refunding(paid, **OPTIONS))]).run(pause=True)
    offered = paused.tools["refund"]
    assert {option: getattr(offered, option) for option in OPTIONS} == OPTIONS
    assert offered.definition.description == "Pay it back."
    assert (results(paused.fork().run()), paid) == ([DECLINED.content], [])
    paused.step(approved=True)
    assert paid == [("H774", "mei")]


@pytest.mark.parametrize("name", [name for name in WRAPPERS if "partial" in name])
def test_a_model_cannot_overrule_a_bound_value(name):
    paid, asked = [], call("refund", {"order_id": "H774", "user": "omar"})
    (said,) = results(converse(asked, tools=[WRAPPERS[name](refunding(paid))]))
    assert "no argument 'user'" in said
    assert paid == []


def test_an_option_that_you_name_wins():
    paid = []
    free = tool(partial(refunding(paid, needs_approval=True), user="omar"), needs_approval=False)
    converse(ASKED, tools=[free])
    assert paid == [("H774", "omar")]


@pytest.mark.parametrize("bind", [lambda x: partial(x, "mei"), lambda x: partial(x, user="mei")])
def test_a_hand_written_schema_keeps_its_rules(bind):
    def pay(user: str, order_id: str):
        return user

    fields = {"user": {"type": "string"}} | ORDER
    bound = tool(bind(Tool(written(fields), pay, needs_approval=True)))
    assert (bound.definition, bound.needs_approval) == (written(ORDER), True)
    assert bound.run({"order_id": "H774"}).content == "mei"
    with pytest.raises(DefinitionError, match="may let a model send user"):
        tool(bind(Tool(written(fields, additionalProperties={}), pay)))


def test_pieces_inside_an_argument_do_not_stop_another_being_bound():
    order = {"order_id": {"allOf": [{"type": "string"}, {"minLength": 4}]}}
    inner = Tool(written({"user": {}} | order), lambda user, order_id: user)
    assert tool(partial(inner, user="mei")).run({"order_id": "H774"}).content == "mei"


def test_a_method_under_a_decorator_is_offered_with_its_approval():
    class Desk:
        @logged
        @tool(needs_approval=True, description="d")
        def refund(self, order_id: str, user: str):
            return f"{order_id} for {user}"

        for_mei = partialmethod(refund, user="mei")

    whole, bound = tools_from(Desk())
    assert (whole.needs_approval, bound.needs_approval) == (True, True)
    assert bound.run({"order_id": "H774"}).content == "H774 for mei"


@pytest.mark.parametrize("options", [{}, {"timeout": 30}])
@pytest.mark.parametrize("kind", ["closure", "async", "thread", "pool", "object", "run"])
def test_a_tool_inside_a_body_runs_only_if_the_outer_one_was_approved(kind, options):
    paid = []
    refund = refunding(paid, needs_approval=True)

    def closure(order_id: str):
        refund(order_id)

    async def awaited(order_id: str):
        refund(order_id)

    async def threaded(order_id: str):
        await asyncio.to_thread(refund, order_id)

    def pooled(order_id: str):
        with ThreadPoolExecutor() as pool:
            pool.submit(copy_context().run, closure, order_id).result()

    def through_another(order_id: str):
        if error := tool(closure, description="d").run({"order_id": order_id}).exception:
            raise error

    class Holder:
        def __call__(self, order_id: str):
            refund(order_id)

    wrappers = {"closure": closure, "async": awaited, "thread": threaded, "object": Holder()}
    wrappers |= {"pool": pooled, "run": through_another}
    outer = tool(wrappers[kind], name="refund", description="d", **options)
    refused = converse(ASKED, tools=[outer])
    assert "needs_approval=True" in refused.steps[2].notes[0]
    assert paid == []
    converse(ASKED, tools=[tool(outer, needs_approval=True)], approve=lambda asked: True)
    assert paid == [("H774", "mei")]


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_direct_call_raises_and_names_the_way_round(wrap):
    paid = []
    refund = refunding(paid, needs_approval=True)
    with pytest.raises(DefinitionError, match=r"\.function"):
        wrap(refund)("H774")
    assert paid == []
    refund.function("H774")
    assert not tool(wrap(refund)).run({"order_id": "H774"}).is_error
    assert len(paid) == 2


def test_a_helper_in_a_pool_does_not_get_round_an_approval():
    paid = []
    desk = {"pay": refunding(paid, needs_approval=True)}

    def helper(order_id):
        desk["pay"](order_id)

    def outer(order_id: str):
        with ThreadPoolExecutor() as pool:
            pool.submit(helper, order_id).result()

    refused = converse(ASKED, tools=[tool(outer, name="refund", description="d")])
    assert (".function" in refused.steps[2].notes[0], paid) == (True, [])


def test_an_approval_reaches_no_other_conversation_and_ends_with_its_call():
    paid, contexts = [], []
    refund = refunding(paid, needs_approval=True)
    hidden = tool(lambda: refund("H774"), name="hidden", description="d")

    @tool(needs_approval=True, description="d")
    def delegate():
        contexts.append(copy_context())  # as a task that it starts would have
        return results(converse(call("hidden"), tools=[hidden]))[0]

    (said,) = results(converse(call("delegate"), tools=[delegate], approve=lambda asked: True))
    assert said == "Error: hidden failed with DefinitionError."
    with pytest.raises(DefinitionError):
        contexts[0].run(refund, "H774")
    assert paid == []


@pytest.mark.parametrize(
    "more",
    [
        {"anyOf": [{"required": ["order_id"]}]},
        {"allOf": [{"properties": {"user": {}}}]},
        {"additionalProperties": True},
        {"patternProperties": {"^u": {}}},
    ],
)
@pytest.mark.parametrize("wrap", [lambda x: x, logged])
def test_no_schema_lets_a_model_overrule_a_bound_value(more, wrap):
    bound = Tool(written(ORDER, **more), wrap(partial(lambda **given: given["user"], user="mei")))
    overruling = {"order_id": "H774", "user": "omar"}
    assert "There is no argument 'user'" in bound.run(overruling).content
    assert not bound.accepts(overruling)
    assert bound.run({"order_id": "H774"}).content == "mei"


def test_nor_one_that_a_class_has_bound():
    class Desk:
        __call__ = partialmethod(lambda self, **given: given["user"], user="mei")

    bound = Tool(written({}, additionalProperties=True), Desk())
    assert (bound.run().content, bound.accepts({"user": "omar"})) == ("mei", False)


def test_a_schema_that_asks_for_a_bound_value_is_refused():
    with pytest.raises(DefinitionError, match="asks a model for user"):
        Tool(written(ORDER | {"user": {}}), partial(lambda order_id, user: user, user="mei"))


@pytest.mark.parametrize("public", [tool, Tool])
def test_help_shows_every_option_with_its_default(public):
    shown = inspect.signature(public).parameters
    assert {name: shown[name].default for name in OPTIONS} == refunding([]).options
    assert list(inspect.signature(refunding([])).parameters) == ["order_id", "user"]


def test_a_misspelt_option_is_refused():
    with pytest.raises(TypeError, match="no option needs_aproval"):
        refunding([], needs_aproval=True)
