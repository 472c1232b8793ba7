"""Reading the description of a tool, and of each parameter, from a docstring.

It reads the Google, NumPy and Sphinx styles, and Google's with Chinese headings. Whatever is not
about a parameter, the result, an exception or an example is description, wherever it stands.
docstring-parser and griffe would drop some of that text, which the model needs.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

PARAMETERS = {"args", "arguments", "parameters", "params", "keyword args", "keyword arguments"}
PARAMETERS |= {"other parameters", "attributes", "参数"}
LEFT_OUT = {"returns", "return", "yields", "raises", "exceptions", "except", "example", "examples"}
LEFT_OUT |= {"返回", "返回值", "异常", "示例"}
PARAMETER_TAGS = {"param", "parameter", "arg", "argument", "key", "keyword"}
LEFT_OUT_TAGS = {"type", "return", "returns", "rtype", "raise", "raises", "yield", "yields"}

HEADING = re.compile(r"([^\W\d][\w ]*?)\s*[:：]\s*(.*)")  # Args:
UNDERLINE = re.compile(r"-{3,}|={3,}")
TAG = re.compile(r"[:@](\w+)([^:]*):(?!`)\s*(.*)")  # :param str city: The city.
ENTRY = re.compile(
    r"(?:[-*]\s+|-)?"  # a bullet
    r"[*`]*(\w+(?:,\s*\w+)*)[*`]*"  # the names
    r"\s*(?:[(（].*?[)）])?"  # a type
    r"\s*(?:[:：]|- |$)\s*(.*)"  # the text
)
NOTE = re.compile(r"(notes?|warning|important|caution|tip|注意|说明|提示)\s*[:：]", re.IGNORECASE)
WHEN_TO_USE = re.compile(r"(use|call|only|do not|don't|not for|never)\b|当|用于", re.IGNORECASE)
SENTENCE_ENDS = (".", "!", "?", "。", "！", "？")


def read_docstring(text: str, names: Collection[str]) -> tuple[str, dict[str, str]]:
    """Return the description, and the text about each of the parameters with these names."""
    reader = _Reader(names)
    lines = text.splitlines()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        reader.read(line.rstrip(), following.rstrip())
    description = re.sub(r"\n{3,}", "\n\n", "\n".join(reader.prose)).strip()
    notes = {name: " ".join(" ".join(words).split()) for name, words in reader.notes.items()}
    return description, {name: note for name, note in notes.items() if note}


@dataclass
class _Section:
    """A part of the docstring that is not prose."""

    indent: int  # of its heading
    is_parameters: bool
    is_numpy: bool = False  # its entries are not indented, and their text is on the lines below
    entry_indent: int | None = None
    words: list[str] = field(default_factory=list)  # the text of the entry that is being read


class _Reader:
    def __init__(self, names: Collection[str]) -> None:
        self.names = names
        self.prose: list[str] = []
        self.notes: dict[str, list[str]] = {}
        self._section: _Section | None = None
        self._previous = ""

    def read(self, line: str, following: str) -> None:
        text, section = line.strip(), self._section
        if not text:
            if section is None:
                self.prose.append("")
        elif UNDERLINE.fullmatch(text) and self._previous:
            pass  # its heading has been read
        elif not self._opens_section(line, following) and not self._belongs(line, following):
            self._add_prose(line)
        self._previous = text

    def _add_prose(self, line: str) -> None:
        if self._section:
            self._section = None
            self.prose += ["", line.strip()]
        else:
            self.prose.append(line)

    def _opens_section(self, line: str, following: str) -> bool:
        text, indent = line.strip(), _indent(line)
        heading, tag = HEADING.fullmatch(text), TAG.fullmatch(text)
        if UNDERLINE.fullmatch(following.strip()):
            title = text.rstrip(":")
            if title.lower() in PARAMETERS | LEFT_OUT:
                self._section = _Section(indent, title.lower() in PARAMETERS, is_numpy=True)
            else:
                self._add_prose(title if title.endswith(SENTENCE_ENDS) else f"{title}:")
        elif tag and tag[1] in PARAMETER_TAGS | LEFT_OUT_TAGS:
            self._section = _Section(indent, is_parameters=False, entry_indent=indent)
            if tag[1] in PARAMETER_TAGS:
                self._start_entry(self._section, tag[2].split()[-1:], tag[3])
        elif heading and self._is_heading(heading[1], indent):
            self._section = section = _Section(indent, heading[1].lower() in PARAMETERS)
            if heading[2]:  # the first entry is on the heading's line
                section.entry_indent = indent
                if entry := section.is_parameters and ENTRY.fullmatch(heading[2]):
                    self._start_entry(section, entry[1].split(","), entry[2])
        else:
            return False
        return True

    def _is_heading(self, title: str, indent: int) -> bool:
        is_inside = self._section is not None and indent > self._section.indent
        return title.lower() in PARAMETERS | LEFT_OUT and title not in self.names and not is_inside

    def _belongs(self, line: str, following: str) -> bool:
        """Take a line into the open section, unless it is prose that follows the section."""
        section, text, indent = self._section, line.strip(), _indent(line)
        if section is None:
            return False
        entry = ENTRY.fullmatch(text)
        named = [name.strip() for name in entry[1].split(",")] if entry else []
        is_deeper = section.entry_indent is not None and indent > section.entry_indent
        is_first_level = not is_deeper or section.entry_indent == section.indent
        if section.is_parameters and entry and named[0] in self.names and is_first_level:
            section.entry_indent = indent
            self._start_entry(section, named, "" if section.is_numpy else entry[2])
        elif is_deeper:
            section.words.append(text)
        elif NOTE.match(text) or (self._starts_a_sentence(text) and WHEN_TO_USE.match(text)):
            return False
        elif self._is_other_entry(section, line, following):
            section.entry_indent, section.words = indent, []
        elif self._starts_a_sentence(text):
            return False
        else:
            section.words.append(text)
        return True

    def _is_other_entry(self, section: _Section, line: str, following: str) -> bool:
        """Return whether a line is about a result, an exception, an example or an unknown name."""
        text, indent = line.strip(), _indent(line)
        if not section.is_parameters and (section.entry_indent is None or indent > section.indent):
            return True
        if section.is_numpy:
            if text.startswith(">>>") or (not section.is_parameters and self._previous):
                return True  # an example, or its output
            return " : " in text or (_indent(following) > indent and not text.endswith(":"))
        is_entry = ENTRY.fullmatch(text) is not None and not text.isalpha()
        return is_entry and (indent > section.indent or not self._starts_a_sentence(text))

    def _starts_a_sentence(self, text: str) -> bool:
        if not self._previous or self._previous.endswith(SENTENCE_ENDS):
            return True
        return text[0].isupper() and WHEN_TO_USE.match(text) is not None

    def _start_entry(self, section: _Section, names: list[str], text: str) -> None:
        section.words = [text]
        self.notes |= {name.strip(): section.words for name in names}


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
