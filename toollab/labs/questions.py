"""Questions with the call that each should get, from Python or from a spreadsheet's CSV."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path

from toollab.jsontext import Json, clip, read_arguments

MAX_BYTES = 5_000_000
NO_TOOL = {"", "none", "no tool", "-", "无"}
COLUMNS = {
    **dict.fromkeys(["question", "questions", "问题"], "question"),
    **dict.fromkeys(["tool", "expected tool", "expected", "工具"], "tool"),
    **dict.fromkeys(["arguments", "expected arguments", "args", "参数"], "arguments"),
}


@dataclass(frozen=True)
class Question:
    """`tool` is None where no call is right. Only the `arguments` that you list are compared."""

    text: str
    tool: str | None = None
    arguments: Json | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.text, str) or not self.text.strip():
            raise ValueError("The question is blank.")
        if self.arguments and not (self.tool and isinstance(self.arguments, dict)):
            raise ValueError("Expected arguments must be a dict, and need an expected tool.")


def read_questions(path: str | Path) -> list[Question]:
    """Read a CSV with the columns question, tool and, if you like, arguments (as JSON)."""
    path = Path(path)
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_BYTES:,} bytes. Split it.")
    try:
        lines = list(io.StringIO(path.read_text(encoding="utf-8-sig")))
    except UnicodeDecodeError:
        raise ValueError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    start, delimiter, header = _find_header(lines, path)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    questions, line = [], start + 1
    try:
        for row in reader:
            cells = [cell.replace("\xa0", " ").strip() for cell in row]
            is_fence = "".join(cells) == "```"  # left by pasting from a chat
            if any(cells) and not is_fence and _columns(cells) != header:
                questions.append(_question(cells, header))
            line = start + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"{path}, line {line}: check its quotation marks ({error}).") from None
    except ValueError as error:
        raise ValueError(f"{path}, line {line}: {error}") from None
    if not questions:
        raise ValueError(f"{path} has a header, but no questions under it.")
    return questions


def _columns(cells: list[str]) -> list[str]:
    names = [re.sub(r"[\s_-]+", " ", cell).strip().lower() for cell in cells]
    return [COLUMNS.get(name, name) for name in names]


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header is the first line that names our columns, and it shows the delimiter too."""
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t|":
            header = _columns([cell.strip().strip('"') for cell in line.split(delimiter)])
            if {"question", "tool"} <= set(header):
                header = _columns(
                    next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                )
                if twice := [x for x in ("question", "tool", "arguments") if header.count(x) > 1]:
                    raise ValueError(f"{path}, line {number}: two columns are named {twice[0]}.")
                return number, delimiter, header
    raise ValueError(f'{path} has no header row with the columns "question" and "tool".')


def _question(cells: list[str], header: list[str]) -> Question:
    named = max(place for place, name in enumerate(header) if name) + 1
    if any(cells[named:]):
        raise ValueError("It has more cells than the header. Put text with commas in quotes.")
    row = dict(zip(header, cells, strict=False))
    tool, text = row.get("tool", ""), row.get("arguments", "")
    try:
        arguments = None if text.lower() in NO_TOOL else read_arguments(text)[0]
    except ValueError as error:
        example = '{"city": "Beijing"}'
        raise ValueError(f"The arguments {error}: {clip(text)}. Write them as {example}.") from None
    return Question(row.get("question", ""), None if tool.lower() in NO_TOOL else tool, arguments)
