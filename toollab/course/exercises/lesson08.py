from typing import Any

from toollab import Tool, tools_from
from toollab.course.checking import Untouched, exercise, expect
from toollab.course.exercises.trials import as_tool, expect_refusal, expect_result


@exercise(
    "Make the list in __init__, so that each object has its own.",
    "Each tool is a method with @tool on top, a docstring, and `self` first.",
    solution='''
    class Basket:
        def __init__(self):
            self.items = []

        @tool
        def add_item(self, item: Annotated[str, "What to add"]):
            """Add an item to the basket. Use when the user wants to buy something."""
            self.items.append(item)

        @tool
        def list_items(self):
            """List the basket. Use when the user asks what is in it."""
            return {"items": self.items}
    ''',
)
def basket(kind: Any) -> None:
    mine, yours = ({found.name: found for found in tools_from(kind())} for _ in range(2))
    both = {"add_item", "list_items"} <= set(mine)
    expect(both, "add_item and list_items should be methods with @tool.", list(mine))
    for item in ("teapot", "lamp"):
        expect_result(mine["add_item"], {"item": item}, "add_item should take just an item.")
    listed = expect_result(mine["list_items"], {}, "list_items should take no arguments.")
    expect("teapot" in listed and "lamp" in listed, "it should list all that was added.", listed)
    other = yours["list_items"].run().content
    expect("teapot" not in other, "two baskets share their items.", other)


@exercise(
    "Only the type has to change.",
    "Or keep datetime, and raise a ToolError when at.tzinfo is None.",
    solution='''
    from pydantic import AwareDatetime


    @tool
    def set_alarm(at: Annotated[AwareDatetime, "ISO-8601, such as 2026-07-16T07:00:00+08:00"]):
        """Set an alarm. Use when the user asks to be woken or reminded at a time."""
        alarms.append(at)
    ''',
)
def aware_alarm(answer: Any) -> None:
    alarm, naive = as_tool(answer), {"at": "2026-07-16T07:00:00"}
    for at in ("2026-07-16T07:00:00+08:00", "2026-07-16T07:00:00Z", "2026-07-16T07:00:00-05:00"):
        expect_result(alarm, {"at": at}, "a time with any offset should be accepted.")
    if alarm.run(naive).content == "Done." and not alarm.accepts({"at": "seven"}):
        raise Untouched
    expect_refusal(alarm, naive, "a time with no offset should get a readable error.")
    expect_refusal(alarm, {"at": "seven"}, "text that is no time should get a readable error.")


@exercise(
    'The field is {"type": "string", "enum": list(banks)}.',
    "The function can be a lambda, since the definition gives the name: lambda bank: len(…).",
    solution="""
    def count_tool(banks):
        bank = {"type": "string", "description": "Which bank", "enum": list(banks)}
        definition = ToolDefinition(
            name="count_questions",
            description="Count a bank's questions. Use when the user asks how many there are.",
            input_schema={"type": "object", "properties": {"bank": bank}, "required": ["bank"]},
        )
        return Tool(definition, lambda bank: len(banks[bank]))
    """,
)
def build_from_data(count_tool: Any) -> None:
    built = count_tool({"go": ["a", "b", "c"], "css": ["a"]})
    expect(isinstance(built, Tool), "it should return a Tool.", built)
    choices = built.definition.input_schema.get("properties", {}).get("bank", {}).get("enum", [])
    expect(sorted(choices) == ["css", "go"], "the enum should be the banks it was given.", choices)
    for bank, count in [("go", "3"), ("css", "1")]:
        got = expect_result(built, {"bank": bank}, "it should run for each bank that it was given.")
        expect(count in got, "it should return the bank's number of questions.", got)
    expect_refusal(built, {}, "bank should be required.")
