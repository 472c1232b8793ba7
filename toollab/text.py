"""Keeping text from a model, a tool or a server as text."""

import re

# All but tab and newline. A terminal would obey them, and they can hide or fake what is shown.
CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text, with each control code spelled out as Python would write it."""
    return CONTROL_CODES.sub(lambda code: ascii(code[0])[1:-1], text.replace("\r\n", "\n"))
