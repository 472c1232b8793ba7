"""A checklist for a set of tools. It reads definitions and types, and runs nothing."""

import inspect
import re
import typing
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any

from toollab import Tool
from toollab.display.html import Html, box, join, page, tag
from toollab.outline import children, own_types
from toollab.text import Json, clip, printable
from toollab.tools import tools_by_name

LIMITS = (
    "A review reads names, descriptions, schemas and result types. It cannot judge whether a "
    "description is true or works (evaluate that), what a function really returns or changes, "
    "or who may call it."
)
LESSONS = {
    "no-when": "12_measure_descriptions",
    "undescribed-parameter": "03_decorator",
    "unbounded-number": "07_break_things",
    "look-alike": "12_measure_descriptions",
    "secret-field": "13_keep_secrets",
    "unapproved-write": "13_keep_secrets",
    "dropped-keyword": "04_inspect_schema",
}
# Ordinary ways to say when a tool should be used. Each is looked for in one sentence at a time.
WHEN = [
    # "Use this function for …", "Call this to …", "Should be used whenever …"
    r"\b(?<!\ba )(use[ds]?|call(ed)?|invoked?|choose|pick|prefer|run|try|reach for)"
    r"( (it|me|this|(this|the) (\w+ )?(tool|function|one)))?( (only|first|always))?"
    r" (for|to|on|with|before|after|once|while|during|as soon as|instead|in case|if|when(ever)?)\b",
    # "Best for …", "Helpful when …", "Not for …"
    r"\b(best|good|great|ideal|useful|helpful|handy|suitable|suited|meant|intended|designed"
    r"|appropriate|needed|required|only|not|the (right )?tool) (for|to|before|after|when|if)\b",
    # "For questions about …", "Answers questions such as …", "In response to …"
    r"^for\b|\b(any|every|each) time (the|a|an|you|they|some\w+)\b|\bin response to\b",
    r"\b(for|answers?|handles?|helps? with) (\S+ ){0,2}(questions|queries|requests|inquiries)"
    r" (about|on|of|like|such as|that|regarding|involving)\b",
    # "… when the user asks", "For users who want …"
    r"\b(when(ever)?|if|once) (asked|needed|requested|you (need|want)|the question)\b",
    r"\b(users?|customers?|candidates?|someone|somebody|people|they) (who |is |are )?"
    r"(ask(s|ing)?|wants?|needs?|mentions?|says?|names?|gives?|wish(es)?)\b",
    # Chinese. 当前 is "current" and 时间 is "time", so 当 or 时 alone is not enough.
    r"当(?![前天地日时今年月下])|[用适]于|适[合用]|用来|如果|若|每当|询问|问[到及起]|的时候|场景",
    r"(?<![小当实同即准按计定临])时(，|,|$|[请可应才就再]|[使调]?用)|[请应][使调]用|[使调]用[此本该这]",
]
CONDITION = re.compile(r"\b(when(ever)?|if)\b")
# After one of these, "if" and "when" are part of what the tool does: "Check if a year is leap."
REPORTS = re.compile(
    r"\b(check|test|tell|say|see|show|find|get|look|know|determine|verify|report|estimate|predict"
    r"|return|raise|fail)s?\b"
)
SECRET = re.compile(
    r"\b(pass(word|wd)|secret|token|credentials?|ssn|answer|solution|"
    r"(api|private|access) ?key|card number)\b"
)
# No list of the verbs that write could be complete, so these are the few that are taken as reads.
READS = {"get", "list", "read", "search", "find", "fetch", "lookup", "show", "describe", "count"}
DOES_MORE = {"and", "or", "then", "replace", "write", "delete", "remove"}  # get_or_create_user
# Ollama keeps these keywords of a property, and drops the rest before the model reads it.
KEPT = {"type", "description", "enum", "items", "anyOf", "properties", "required"}
HARMLESS = {"title", "additionalProperties", "$defs"}


@dataclass(frozen=True)
class Finding:
    """One thing to look at: the `rule` that found it, the `tool`, and a `message`."""

    rule: str
    tool: str
    message: str

    @property
    def lesson(self) -> str:
        """The number of the lesson that teaches the rule."""
        return LESSONS[self.rule]

    def __repr__(self) -> str:
        return printable(f"{self.tool}: {self.message} [{self.rule}; lesson {self.lesson}]")


@dataclass(frozen=True)
class Part:
    """One schema inside a tool's, with the description that covers it."""

    path: str
    schema: Json
    description: str
    needs_description: bool
    is_in_items: bool


class Findings(list[Finding]):
    """A list, so a test can say `assert review(tools) == []`."""

    def __repr__(self) -> str:
        return "\n".join([*(map(repr, self) if self else ["No findings."]), LIMITS])

    def _repr_html_(self) -> str:
        return page(self.html())

    def html(self) -> Html:
        """A box for each finding, and then what a review cannot see."""
        boxes = []
        for finding in self:
            source = tag("small", f"{finding.rule} · see lesson {finding.lesson}")
            boxes.append(box(f"{finding.tool}:", finding.message, source))
        if not boxes:
            boxes.append(box("No findings.", css="tl-good"))
        return join(*boxes, tag("small", LIMITS))


def review(tools: Iterable[object], ignore: Iterable[str] = ()) -> Findings:
    """Review anything that `tools=` takes. `ignore` names rules to leave out."""
    ignored, offered = set(ignore), tools_by_name(tools).values()
    if unknown := sorted(ignored - set(LESSONS)):
        raise ValueError(f"There is no rule {unknown[0]!r}. The rules are: {', '.join(LESSONS)}.")
    found = [Finding(rule, tool.name, text) for tool in offered for rule, text in _faults(tool)]
    for one, other in combinations(offered, 2):
        if _alike(one, other):
            text = f"It looks like {other.name}. Say in each description when to use which."
            found.append(Finding("look-alike", one.name, text))
    return Findings(finding for finding in found if finding.rule not in ignored)


def says_when(description: str) -> bool:
    """A guess from keywords, in English and Chinese, at whether it says when to use the tool."""
    for sentence in re.split(r"[.!?;。！？；]", description.lower()):
        sentence = " ".join(sentence.split())
        if any(re.search(wording, sentence) for wording in WHEN):
            return True
        condition = CONDITION.search(sentence)
        if condition and not REPORTS.search(sentence[: condition.start()]):
            return True
    return False


def _faults(tool: Tool) -> Iterator[tuple[str, str]]:
    if not says_when(tool.definition.description):
        yield "no-when", "The description does not say when to use the tool."
    for part in _parts(tool.definition.input_schema):
        yield from _parameter_faults(part)
    for field in sorted(_fields(_result_type(tool.result_converter or tool.function), set())):
        if SECRET.search(" ".join(_words(field))):
            yield "secret-field", f"Its result has a field {field!r}. Return only allowed fields."
    verb, *rest = _words(tool.name)
    is_named_as_a_read = verb in READS and DOES_MORE.isdisjoint(rest)
    if not (tool.needs_approval or tool.read_only or is_named_as_a_read):
        yield "unapproved-write", "It may write. Set needs_approval, or read_only if it does not."


def _parts(schema: Json, path: str = "", inherited: str = "") -> Iterator[Part]:
    """Every schema inside this one."""
    for keyword, name, child in children(schema):
        if keyword == "items" and "prefixItems" in schema:  # it only repeats them
            continue
        place = f"{path}.{name}".strip(".")
        # An alternative or an item has no name, and leans on its parent's description.
        description = child.get("description", "" if name else inherited)
        needs_description = bool(name) and keyword not in ("$defs", "definitions")
        yield Part(place, child, description, needs_description, keyword == "items")
        for inner in _parts(child, place, description):
            yield replace(inner, is_in_items=True) if keyword == "items" else inner


def _parameter_faults(part: Part) -> Iterator[tuple[str, str]]:
    path, schema, description = part.path, part.schema, part.description
    if part.needs_description and not description.strip():
        yield "undescribed-parameter", f"The parameter {path!r} has no description."
    kinds = set(own_types(schema))
    edges = [{"minimum", "exclusiveMinimum", "enum"}, {"maximum", "exclusiveMaximum", "enum"}]
    if kinds & {"integer", "number"} and not all(schema.keys() & edge for edge in edges):
        yield "unbounded-number", f"The number {path!r} needs a minimum and a maximum."
    unsaid = [
        key
        for key, value in schema.items()
        if key not in KEPT | HARMLESS
        and not re.search(rf"(?<!\w){re.escape(str(value))}(?!\w)", description, re.I)
    ]
    if unsaid and not part.is_in_items:  # Ollama passes an array's items on whole
        dropped = ", ".join(f"{key}={clip(str(schema[key]), 60)}" for key in sorted(unsaid))
        text = f"Ollama drops {dropped} from {path!r}. Repeat each value in its description."
        yield "dropped-keyword", text


def _result_type(function: Any) -> Any:
    function = inspect.unwrap(getattr(function, "func", function))
    with suppress(Exception):  # a type that cannot be resolved cannot be judged
        return typing.get_type_hints(function).get("return")


def _fields(kind: Any, seen: set[type]) -> set[str]:
    names, inner = set(), list(typing.get_args(kind))
    if isinstance(kind, type) and kind not in seen:
        seen.add(kind)
        with suppress(Exception):
            if hasattr(kind, "model_fields"):
                hints = {
                    k: one.annotation for k, one in kind.model_fields.items() if not one.exclude
                }
            else:
                hints = typing.get_type_hints(kind)
            names, inner = set(hints), [*inner, *hints.values()]
    return names.union(*(_fields(part, seen) for part in inner))


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)] or [name]


def _alike(one: Tool, other: Tool) -> bool:
    def subject(tool: Tool) -> set[str]:
        fetching = {"get", "fetch", "find", "lookup", "look", "up", "read", "query", "check"}
        return set(_words(tool.name)) - fetching

    first, second = one.definition.description, other.definition.description
    if one.name in second or other.name in first:  # a description tells them apart by name
        return False
    these, those = (re.findall(r"[a-z]+|\w", text.lower()) for text in (first, second))
    return subject(one) == subject(other) or SequenceMatcher(None, these, those).ratio() > 0.85
