from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.demo.clock import get_current_time
from toollab.course.demo.interview import list_banks
from toollab.course.exercises.trials import try_call
from toollab.course.weather import get_weather


@no_type_check
def stub():
    def prompt_with_rules(tools, rules):
        return ...

    return prompt_with_rules


@no_type_check
def solution():
    def prompt_with_rules(tools, rules):
        lines = [f"- {each.name}. {rules.get(each.name, '')}" for each in tools]
        return "\n".join(["Your tools:", *lines])

    return prompt_with_rules


@exercise(
    "Loop over the tools, not over the rules.",
    'rules.get(each.name, "") is empty for a tool that has no rule.',
    stub=stub,
    solution=solution,
)
def rules_follow_tools(prompt_with_rules: Any) -> str | None:
    rules = {
        "get_weather": "Give degrees in Celsius.",
        "list_banks": "Sort the topics first.",
        "refund_order": "Ask why before paying.",
    }
    for tools in ([get_weather, list_banks], [get_current_time, get_weather], [get_current_time]):
        trial = try_call(prompt_with_rules, list(tools), dict(rules))
        prompt, names = trial.got, [each.name for each in tools]
        trial.expect(isinstance(prompt, str), "it should return text, even if a tool has no rule.")
        is_named = all(name in prompt for name in names)
        trial.expect(is_named, "it should name every tool, with a rule or without.")
        for name, rule in rules.items():
            if name in names:
                trial.expect(rule.rstrip(".") in prompt, "an offered tool's rule is missing.")
            else:
                is_stale = rule.rstrip(".") in prompt or name in prompt
                trial.expect(not is_stale, "it speaks of a tool that is not on offer.")
    if "None" in prompt:
        return f'Advice: a model reads the word "None" too. For a tool with no rule: {prompt!r}'
    return None
