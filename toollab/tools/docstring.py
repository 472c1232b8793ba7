"""A docstring -> the description of a tool and of each parameter."""

import re

import docstring_parser

CHINESE_HEADINGS = {"参数": "Args", "返回": "Returns", "返回值": "Returns", "异常": "Raises"}
HEADING = re.compile(rf"({'|'.join(CHINESE_HEADINGS)}|Args|Returns|Raises)\s*[:：]\s*(.*)")
ENTRY = re.compile(r"^(?:[-*]\s*)?(\w+)\s*(?:[(（][^)）]*[)）])?\s*[:：]\s*")


def read_docstring(text: str) -> tuple[str, dict[str, str]]:
    """Read the Google, NumPy and Sphinx styles, and Google's with Chinese headings."""
    parsed = docstring_parser.parse("\n" + _with_english_headings(text))
    parameters = {
        name.strip(): " ".join(entry.description.split())
        for entry in parsed.params
        if entry.description
        for name in entry.arg_name.split(",")
    }
    return (parsed.description or "").strip(), parameters


def _with_english_headings(text: str) -> str:
    lines, in_section = [], False
    for line in text.splitlines():
        if heading := HEADING.fullmatch(line.strip()):
            lines.append(f"{CHINESE_HEADINGS.get(heading[1], heading[1])}:")
            line, in_section = heading[2], heading[1] in CHINESE_HEADINGS or "：" in text
            if line and not in_section:
                line = f"    {line}"
        if in_section and line.strip():
            entry, found = ENTRY.subn(r"\1: ", line.strip())
            line = ("    " if found or lines[-1].endswith(":") else "        ") + entry
        if line or not heading:
            lines.append(line)
    return "\n".join(lines)
