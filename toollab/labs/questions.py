"""Questions with the call that each should get, from Python or from a spreadsheet's CSV."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

from toollab import Tool
from toollab.outline import Outline
from toollab.text import Json, clip, read_arguments
from toollab.tools.serializing import as_data
from toollab.tools.wrapping import signature_of

MAX_BYTES = 5_000_000
NO_TOOL = {"", "none", "no tool", "-", "无"}
COLUMNS = {
    **dict.fromkeys(["question", "questions", "问题"], "question"),
    **dict.fromkeys(["tool", "tool name", "expected tool", "expected", "工具"], "tool"),
    **dict.fromkeys(["arguments", "argument", "args", "parameters", "params", "参数"], "arguments"),
}
# A question that runs on into its tool, because what parts them is not the file's delimiter.
RUNS_ON = re.compile(r"([，；、,;|\t])\s*([A-Za-z_][\w-]*|无|)\s*(?:\1\s*(?:\{.*)?)?$")


@dataclass(frozen=True)
class Question:
    """A question, and the call that it should get.

    Args:
        text: What the user says.
        tool: The name of the tool that it needs, or None where no call is right.
        arguments: Values that the call must have. Any that you leave out are not compared.
            A call that omits an argument has that argument's default.
    """

    text: str
    tool: str | None = None
    arguments: Json | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise ValueError("The question is blank.")
        if self.arguments and not (self.tool and isinstance(self.arguments, dict)):
            raise ValueError("Expected arguments must be a dict, and need an expected tool.")

    def is_met_by(self, tool: Tool, arguments: str) -> bool:
        """Return whether the arguments are valid, and give the tool each expected value."""
        if (sent := tool.accepted(arguments)) is None:
            return False
        wanted, schema = self.arguments or {}, tool.definition.input_schema
        sent = _defaults_of(tool.function, wanted.keys() - sent.keys()) | sent
        got, expected = (Outline(schema).with_defaults(one, schema) for one in (sent, wanted))
        return all(name in got and got[name] == expected[name] for name in wanted)


def read_questions(path: str | Path) -> list[Question]:
    """Read a CSV with the columns question, tool and, if you like, arguments (as JSON).

    A row that could be misread raises a ValueError that names its line.
    """
    path = Path(path)
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_BYTES:,} bytes. Split it.")
    try:
        lines = list(io.StringIO(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise ValueError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    start, delimiter, header = _find_header(lines, path)
    rows = _rows(lines, start, delimiter, path)
    rows = {line: cells for line, cells in rows.items() if _columns(cells) != header}
    tools = {dict(zip(header, cells, strict=False)).get("tool", "") for cells in rows.values()}
    questions = []
    for line, cells in rows.items():
        try:
            questions.append(_question(cells, header, tools, delimiter))
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None
    if not questions:
        raise ValueError(f"{path} has a header, but no questions under it.")
    return questions


def _rows(lines: list[str], start: int, delimiter: str, path: Path) -> dict[int, list[str]]:
    """The cells of each row that holds anything, by the line on which it starts."""
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = {}, start + 1
    try:
        for row in reader:
            cells = [cell.replace("\xa0", " ").strip() for cell in row]
            is_fence = "".join(cells) == "```"  # left by pasting from a chat
            if any(cells) and not is_fence:
                rows[line] = cells
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path}, line {line}: check its quotation marks ({error}).") from None
    return rows


def _columns(cells: list[str]) -> list[str]:
    return [_column(cell) for cell in cells]


def _column(heading: str) -> str:
    """Our name for a column, whatever its case, and without a remark such as "(JSON)"."""
    name = unicodedata.normalize("NFKC", heading).lower()
    name = re.sub(r"\(.*?\)|\[.*?\]", " ", name)
    name = re.sub(r"[\s_*:?-]+", " ", name).strip() or name.strip()
    bare = name.removeprefix("expected ").removesuffix(" json")
    return COLUMNS.get(name) or COLUMNS.get(bare) or name


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header is the first line that names our columns, and it shows the delimiter too."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            if delimiter not in line:
                continue
            named = _columns([cell.strip().strip('"') for cell in line.split(delimiter)])
            if {"question", "tool"} <= set(named):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                header = _columns(cells)
                for name in ("question", "tool", "arguments"):
                    if header.count(name) > 1:
                        raise ValueError(f"{path}, line {number}: two columns are named {name}.")
                return number, delimiter, header
    raise ValueError(f'{path} has no header row with the columns "question" and "tool".')


def _question(cells: list[str], header: list[str], tools: set[str], delimiter: str) -> Question:
    named = max(place for place, name in enumerate(header) if name) + 1
    if any(cells[named:]):
        raise ValueError("It has more cells than the header. Put text with commas in quotes.")
    row = dict(zip(header, cells, strict=False))
    if not row.get("tool"):
        _check_not_run_on(row.get("question", ""), tools, delimiter)
    if "arguments" not in header:
        _check_no_arguments_elsewhere(row)
    tool, text = row.get("tool", ""), row.get("arguments", "")
    try:
        arguments = None if text.lower() in NO_TOOL else read_arguments(text)[0]
    except ValueError as error:
        example = '{"city": "Beijing"}'
        raise ValueError(f"The arguments {error}: {clip(text)}. Write them as {example}.") from None
    return Question(row.get("question", ""), None if tool.lower() in NO_TOOL else tool, arguments)


def _check_not_run_on(question: str, tools: set[str], delimiter: str) -> None:
    """Such a row would be read as a question that needs no tool."""
    found = RUNS_ON.search(question) or re.search(r"(\s)(\w+_\w+)$", question)
    if not found or not found[2]:
        return
    separator, name = found[1], found[2]
    is_a_tool = name in tools
    if separator != " ":
        is_a_tool = is_a_tool or "_" in name or name.lower() in NO_TOOL or not question[0].isascii()
    if is_a_tool:
        raise ValueError(
            f"The question ends in {found[0]!r}, which looks like its tool. Part the cells with "
            f"{delimiter!r}, as the header does. If it needs no tool, write none as its tool."
        )


def _check_no_arguments_elsewhere(row: dict[str, str]) -> None:
    for column, cell in row.items():
        if column not in ("question", "tool") and cell.startswith("{") and cell.endswith("}"):
            raise ValueError(
                f"The column {column!r} holds JSON, and would be ignored. If those are the "
                'expected arguments, name it "arguments".'
            )


def _defaults_of(function: Callable[..., Any], names: Iterable[str]) -> Json:
    """Return the defaults of these parameters, as JSON data. A schema may not show them all."""
    defaults = {}
    for name in names:
        with suppress(KeyError, TypeError, ValueError):  # it has none, or one that is not data
            default = signature_of(function).parameters[name].default
            if isinstance(default, FieldInfo):
                default = default.get_default(call_default_factory=True)
            defaults[name] = as_data(default)
    return defaults
