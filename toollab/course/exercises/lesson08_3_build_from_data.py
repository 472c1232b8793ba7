from typing import Any, no_type_check

from toollab import Tool, ToolDefinition, ToolError
from toollab.course.checking import exercise
from toollab.course.demo.interview import InterviewQuestion
from toollab.course.exercises.trials import fields_of, try_call, try_tool


@no_type_check
def stub():
    def count_tool(banks):
        return ...

    return count_tool


@no_type_check
def solution():
    def count_tool(banks):
        bank = {"type": "string", "description": "Which bank", "enum": list(banks)}
        definition = ToolDefinition(
            name="count_questions",
            description="Count a bank's questions. Use when the user asks how many there are.",
            input_schema={"type": "object", "properties": {"bank": bank}, "required": ["bank"]},
        )
        return Tool(definition, lambda bank: len(banks[bank]))

    return count_tool


@exercise(
    'The field is {"type": "string", "enum": list(banks)}.',
    "The function can be a lambda, since the definition gives the name: lambda bank: len(…).",
    stub=stub,
    solution=solution,
)
def build_from_data(count_tool: Any) -> None:
    question = InterviewQuestion(id=0, text="Why?", answer_key="Because.")
    for sizes in ({"go": 3, "css": 1}, {"sql": 2, "rust": 7, "go": 4}):
        banks = {
            bank: [question.model_copy(update={"id": 100 + n}) for n in range(size)]
            for bank, size in sizes.items()
        }
        setting = f"for banks with these numbers of questions: {sizes}"
        trial = try_call(count_tool, banks, tried=f"count_tool {setting}")
        built = trial.got
        trial.expect(isinstance(built, Tool), "it should return a Tool.")
        fields = trial.showing(fields_of(built).got)
        fields.expect(list(fields.got) == ["bank"], "its one field should be bank.")
        for_bank = fields.got["bank"]
        choices = for_bank.get("enum", []) if isinstance(for_bank, dict) else []
        is_exact = sorted(map(str, choices)) == sorted(sizes)
        fields.expect(is_exact, "the enum should be the banks it was given.")
        for bank, size in sizes.items():
            trial = try_tool(built, {"bank": bank}, setting)
            because = "it should return that bank's number of questions, and no other's."
            trial.expect(trial.picks(size, sizes.values()), because)
        try_tool(built, {}).expect_error(ToolError, "bank should be required.")
