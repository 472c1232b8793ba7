from sample_answers import samples

samples(
    "basket",
    right=[
        {"@tool\n    def add_item": '@tool(name="add_item")\n    def put'},
        {"= []": "= set()", "append": "add", '{"items": self.items}': '", ".join(self.items)'},
    ],
    wrong=[
        ("share", {"def __init__(self):\n        self.items = []": "items = []"}),
        (
            "share",
            {"(self):\n        self.items = []": "(self, items=[]):\n        self.items = items"},
        ),
        ("share", {"self.items = []": "Basket.items = []"}),
        ("with @tool", {"    @tool\n": ""}),
        ("all that was added", {".append(item)": " = [item]"}),
        ("all that was added", {'return {"items": self.items}': "print(self.items)"}),
        ("still a `...`", {"= []": "= ..."}),
    ],
)


def _in_the_body(line: str, test: str = "at.tzinfo is None") -> dict[str, str]:
    return {
        "from pydantic import AwareDatetime": "from toollab import ToolError",
        "[AwareDatetime": "[datetime",
        "    alarms": f"    if {test}:\n        {line}\n    alarms",
    }


samples(
    "aware-alarm",
    right=[
        _in_the_body('raise ToolError("Add the offset.")'),
        _in_the_body('raise ValueError("Add the offset.")'),
        _in_the_body('return "Error: add the offset."'),
        {"append(at)": 'append(at)\n    return f"Set for {at}."'},
    ],
    wrong=[
        ("should be refused", _in_the_body("return")),
        ("should be refused", _in_the_body("at = at.astimezone()")),
        ("should be refused", {"[AwareDatetime": "[str"}),
        ("any offset", {"AwareDatetime": "NaiveDatetime"}),
        ("any offset", _in_the_body('raise ToolError("No.")', test="not at.utcoffset()")),
        ("sets the alarm anyway", _in_the_body('alarms.append(at); raise ToolError("No.")')),
        ("still set the alarm", {"alarms.append(at)": "pass"}),
    ],
)


def with_the_decorator(tool):
    from typing import Literal

    def count_tool(banks):
        @tool
        def size(bank: Literal[tuple(banks)]):  # type: ignore[valid-type]
            """Size."""
            return {"questions": len({question.id for question in banks[bank]})}

        return size

    return count_tool


samples(
    "build-from-data",
    right=[
        {"list(banks)": "tuple(banks)", '["bank"]': '("bank",)'},
        with_the_decorator,
        {"list(banks)": "sorted(banks)"},
    ],
    wrong=[
        ("no other's", {"len(banks[bank])": "{name: len(banks[name]) for name in banks}"}),
        ("banks it was given", {"list(banks)": "list(BANKS)"}),
        ("number of questions", {"len(banks[bank])": "len(banks)"}),
        ("number of questions", {"len(banks[bank])": "banks[bank]"}),
        ("KeyError", {"banks[bank]": "BANKS[bank]"}),
        ("required", {'["bank"]': "[]"}),
    ],
)
