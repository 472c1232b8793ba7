"""`evaluate_tasks`, and the shop that lesson 17 gives it."""

from dataclasses import dataclass

import pytest
from pressing import control, text
from samples import completion, entry

from toollab import ToolError, call, connect, scripted, tool
from toollab.course import Shop
from toollab.labs import Rate, Task, Variant, evaluate, evaluate_tasks
from toollab.widgets import Failures

REFUND = Task("Refund my latest order.", lambda shop: shop.changes() == {"H774": "refunded"})
NOTHING = ("Hello!", lambda shop: not shop.changes())
DESIGN = {"all": lambda shop: [shop]}
RIGHT, WRONG = (call("refund_order", {"order_id": number}) for number in ("H774", "T208"))


def measure(*replies, tasks=(REFUND,), designs=DESIGN, **options):
    return evaluate_tasks(designs, tasks, Shop, scripted(*replies), **options)


@pytest.mark.parametrize(
    ("replies", "verdict", "judged"),
    [
        ([call("list_orders"), RIGHT, "Done."], "passed", 1),
        (["It is refunded."], "wrong state", 1),
        ([[RIGHT, WRONG], "Done."], "wrong state", 1),
        ([RIGHT] * 3, "out of rounds", 1),
        ([completion(content="I will", finish="length")], "cut off", 1),
        ([{"error": {"code": "tool_use_failed"}}], "unreadable call", 1),
        ([RIGHT, {"error": {"message": "down"}}], "failed request", 0),
    ],
)
def test_verdicts(replies, verdict, judged):
    results = measure(*replies, max_rounds=3)
    assert [attempt.verdict for attempt in results.outcomes()] == [verdict]
    assert results.rate("all") == Rate(verdict == "passed", judged)
    assert "all | " in repr(results)


def test_tries_have_fresh_state_and_are_counted_by_task():
    passes, fails = [RIGHT, "Done."], ["No."]
    results = measure(*passes, *fails, *passes, *["Hi."] * 3, tasks=[REFUND, NOTHING], tries=3)
    assert (results.rate("all").count, results.rate("all").total) == (5, 6)
    assert results.every_try("all") == Rate(1, 2)
    assert [results.all_of("all", k) for k in (1, 2, 3)] == pytest.approx([5 / 6, 2 / 3, 1 / 2])
    assert results.rounds("all") == pytest.approx(8 / 6)
    assert Rate(4, 8, tasks=2).interval == Rate(1, 2).interval
    assert results.rate("all").tasks == 2
    seeds = {attempt.conversation.steps[1].request["seed"] for attempt in results.outcomes()}
    assert len(seeds) == 6


def test_a_hosted_server_gets_no_seed_and_a_cold_one_a_warning(server):
    usage = {"usage": {"prompt_tokens": 10, "completion_tokens": 5}}
    server.policy = lambda body: completion(content="Hi.") | usage
    hosted, local = (connect(name, base_url=server.url, api_key="k") for name in ("groq", "ollama"))
    assert evaluate_tasks(DESIGN, [NOTHING], Shop, hosted, tries=2).tokens("all") == 15
    assert not any("seed" in sent for sent in server.requests)
    assert "temperature is 0" in repr(evaluate_tasks(DESIGN, [NOTHING], Shop, local, tries=2))


def test_designs_are_compared_in_pairs_and_failures_open():
    designs = DESIGN | {"ruled": lambda shop: Variant([shop], "<b>Rules</b>")}
    results = measure(
        "<i>No.", "Hi.", RIGHT, "Done.", "Hi.", tasks=[REFUND, NOTHING], designs=designs
    )
    assert "on 2 tasks: 1 fixed, 0 broken" in repr(results.compare("all", "ruled"))
    assert "Tasks passed: all 1/2, ruled 2/2" in repr(results.chart())
    view = Failures(results)
    control(view, "Open").value = 0
    assert "Model answers" in text(view)
    assert "<i>" not in text(view)


def test_an_interrupt_keeps_what_is_finished_and_the_rest_starts_afresh(server):
    stops = [KeyboardInterrupt]

    def design(shop):
        def refund():
            shop.refund_order("H774")
            if stops:
                raise stops.pop()

        return [tool(refund, description="d")]

    asks, ends = completion(entry("a", "refund", "{}")), completion(content="Done.")
    server.replies = [ends, asks, asks, ends]
    results = evaluate_tasks({"a": design}, [NOTHING, REFUND], Shop, connect(base_url=server.url))
    assert "Interrupted with 1 still to ask" in repr(results)
    assert results.resume().rate("a") == Rate(2, 2)
    assert not results.outcomes()[1].conversation.steps[2].result.is_error


@pytest.mark.parametrize("judge", [lambda shop: None, lambda shop: "no", lambda shop: shop.typo])
def test_a_try_on_which_the_judge_fails_has_failed(judge):
    results = measure("Hi.", "Hi.", tasks=[("Hello!", judge), NOTHING])
    assert results.resume().rate("all") == Rate(1, 2)
    assert "The judge failed on 1 tries, which count as failing" in repr(results)


def test_approval_is_given_on_purpose():
    designs = {"all": lambda shop: [tool(shop.refund_order, needs_approval=True)]}
    with pytest.raises(ValueError, match="approve="):
        measure(designs=designs)
    assert measure(RIGHT, "Done.", designs=designs, approve=lambda asked: True).rate("all").count


def test_a_faulty_plan_is_refused_before_any_request():
    shop = Shop()
    for designs, tasks, fresh, words in [
        (DESIGN | {"listed": [shop]}, [REFUND], Shop, "must be a function from the state"),
        (DESIGN, ["Hello!"], Shop, "has no judge"),
        (DESIGN, [], Shop, "at least one"),
        (DESIGN, [REFUND], shop, "new state each time"),
        (DESIGN, [REFUND], lambda: shop, "new state each time"),
    ]:
        with pytest.raises(ValueError, match=words):
            evaluate_tasks(designs, tasks, fresh, scripted())


@pytest.mark.parametrize("number", ["K822", "T208", "x' OR '1'='1"])
def test_the_shop_cancels_only_the_customers_own_packing_orders(number):
    shop = Shop()
    with pytest.raises(ToolError):
        shop.cancel_order(number)
    shop.cancel_order("K417")
    assert shop.changes() == {"K417": "cancelled"}


def only(results):
    (attempt,) = results.outcomes()
    return attempt


def attempt_at(task, *replies, design=lambda shop: [shop], **options):
    return only(evaluate_tasks({"all": design}, [task], Shop, scripted(*replies), **options))


@pytest.mark.parametrize(
    ("said", "verdict"), [("K417.", "passed"), ("K4.", "wrong state or answer")]
)
@pytest.mark.parametrize(
    "judge",
    [
        lambda shop, talk: "K417" in talk.answer,
        lambda shop, conversation=None: "K417" in conversation.answer,
    ],
)
def test_a_judge_can_read_the_answer(judge, said, verdict):
    assert attempt_at(Task("Which is my kettle?", judge=judge), said).verdict == verdict


def test_a_judges_own_default_is_left_alone():
    task = Task("Hello.", lambda shop, wanted={}: shop.changes() == wanted)
    assert attempt_at(task, "Hi.").passed
    assert task.passes(Shop())


def test_each_turn_is_said_after_an_answer_and_has_its_own_rounds():
    task = Task(["Cancel one.", "K417."], lambda shop: shop.changes() == {"K417": "cancelled"})
    cancel = call("cancel_order", {"order_id": "K417"})
    attempt = attempt_at(task, call("list_orders"), "Which?", cancel, "Done.", max_rounds=2)
    assert attempt.passed
    assert [x["content"] for x in attempt.conversation.messages[3:5]] == ["Which?", "K417."]
    assert attempt.row[1] == "Cancel one. | K417."


def cut_off(text):
    reply = completion(content=text)
    reply["choices"][0]["finish_reason"] = "length"
    return reply


def test_a_turn_that_is_cut_off_ends_the_task():
    attempt = attempt_at(Task(["A.", "B."], lambda shop: True), cut_off("Whi"), "Done.")
    assert (attempt.verdict, attempt.rounds) == ("cut off", 1)


@pytest.mark.parametrize("text", [[], ["A.", " "], ["A.", None], None, {"A."}])
def test_a_task_that_cannot_be_said_is_refused(text):
    with pytest.raises(ValueError, match="task is"):
        Task(text, bool)


@dataclass
class Count:
    orders: int


@pytest.mark.parametrize(
    ("replies", "verdict"),
    [
        (["Five.", '{"orders": 5}'], "passed"),
        (['{"orders": 4}'], "wrong state or answer"),
        (["Five.", "Five."], "out of rounds"),
        ([cut_off('{"ord')], "cut off"),
    ],
)
def test_a_design_can_have_a_typed_answer(replies, verdict):
    task = Task("How many?", lambda shop, talk: talk.parsed == Count(5))
    variant = Variant([], answer_type=Count)
    assert attempt_at(task, *replies, design=lambda shop: variant, max_rounds=2).verdict == verdict


def test_evaluate_does_not_ignore_an_answer_type():
    with pytest.raises(ValueError, match="use evaluate_tasks"):
        evaluate({"typed": Variant([], answer_type=Count)}, [("Hi.", None)], scripted())
