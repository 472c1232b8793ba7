from typing import Any

from toollab import Chat, ModelError, call, scripted
from toollab.course.checking import exercise, expect
from toollab.course.clock import get_current_time
from toollab.course.exercises.trials import requests_to
from toollab.course.weather import get_weather


@exercise(
    "A dict from role to list keeps the whole policy in one place.",
    "Think about a role that nobody foresaw. Which list should `.get` fall back on?",
    solution="""
    def tools_for(role):
        guest = [get_current_time]
        customer = [*guest, order_status]
        return {"customer": customer, "staff": [*customer, refund_order]}.get(role, guest)
    """,
)
def tools_by_role(tools_for: Any) -> None:
    def names(role: object) -> set[str]:
        return set(Chat(scripted()).start("Hi.", tools=tools_for(role)).tools)

    ladder = ["get_current_time", "order_status", "refund_order"]
    for role, rungs in [("staff", 3), ("customer", 2), ("guest", 1)]:
        got = names(role)
        expect(got == set(ladder[:rungs]), f"{role} should get {ladder[:rungs]}.", sorted(got))
    for stranger in ("intern", "", None):
        expect(names(stranger) <= {ladder[0]}, "an unknown role should get no more than a guest.")


@exercise(
    "Test any(c.name == name for step in conversation.steps for c in step.calls).",
    'conversation.say(f"You must use {name}.").run() asks again, in the same conversation.',
    solution="""
    def insist(chat, question, name):
        def was_called():
            return any(asked.name == name for step in conversation.steps for asked in step.calls)

        conversation = chat.ask(question)
        if not was_called():
            conversation.say(f"You must use {name} to answer.").run()
        if not was_called():
            raise RuntimeError(f"The model would not call {name}.")
        return conversation
    """,
)
def insist(answer: Any) -> None:
    def attempt(*replies: Any) -> tuple[Any, list[Any]]:
        model = scripted(*replies)
        chat = Chat(model, default_tools=[get_current_time, get_weather])
        try:
            return answer(chat, "Rain?", "get_weather"), requests_to(model)
        except (RuntimeError, ModelError) as error:
            return error, requests_to(model)

    fog = call("get_weather", {"city": "Chengdu"})
    got, _ = attempt(fog, "Fog.")
    expect(getattr(got, "answer", "") == "Fog.", "after a call, return the conversation.", got)
    for first in (["No idea."], [call("get_current_time"), "Noon."]):
        got, requests = attempt(*first, fog, "Fog.")
        because = "with no call to that very tool, it should ask again."
        expect(getattr(got, "answer", "") == "Fog.", because, got)
        said = requests[len(first)]["messages"][-1]["content"]
        expect("get_weather" in said, "the follow-up should name the tool.", said)
    got, requests = attempt("No.", "Still no.", "Never.")
    gave_up = isinstance(got, RuntimeError) and len(requests) == 2
    expect(gave_up, "after the second refusal it should raise a RuntimeError.", got)


@exercise(
    "Loop over the tools, not over the rules.",
    'rules.get(each.name, "") is empty for a tool that has no rule.',
    solution="""
    def prompt_with_rules(tools, rules):
        lines = [f"- {each.name}. {rules.get(each.name, '')}".strip() for each in tools]
        return "\\n".join(["Your tools:", *lines])
    """,
)
def rules_follow_tools(prompt_with_rules: Any) -> None:
    rules = {"get_weather": "Give degrees in Celsius.", "refund_order": "Ask why first."}
    prompt = prompt_with_rules([get_current_time, get_weather], rules)
    expect(isinstance(prompt, str), "it should return text.", prompt)
    named = "get_current_time" in prompt and "get_weather" in prompt
    expect(named, "it should name every tool, with a rule or without.", prompt)
    expect(rules["get_weather"] in prompt, "an offered tool's rule is missing.", prompt)
    stale = rules["refund_order"] in prompt or "refund_order" in prompt
    expect(not stale, "it speaks of a tool that is not on offer.", prompt)
