import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toollab import tool

WHEN = "Use when the user asks about rain."
SECTIONS = {
    "google": "Args:\n    city (str): The\n        city.\n    days: How many.",
    "google, and a result": "Args:\n    city: The city.\n    days: How many.\n\nReturns:\n    Sky.",
    "google, not indented": "Args:\ncity: The city.\ndays: How many.",
    "bullets": "Parameters:\n- city (str): The city.\n- days - How many.",
    "numpy": "Parameters\n----------\ncity : str\n    The city.\ndays : int\n    How many.",
    "numpy, and a result": (
        "Parameters\n----------\ncity : str\n    The city.\ndays\n    How many.\n\n"
        "Returns\n-------\ndict\n    Sky."
    ),
    "sphinx": ":param str city: The\n    city.\n:param days: How many.\n:type days: int",
    "sphinx, and a result": ":param city: The city.\n:param days: How many.\n:return: Sky.",
    "epydoc": "@param city: The city.\n@param days: How many.\n@rtype: dict",
    "chinese": "参数：\n    city：The city.\n    days：How many.\n返回：\n    Sky.",
    "an example": "Args:\n    city: The city.\n    days: How many.\nExample:\n    >>> f()\n    Sky",
}
AFTERWARDS = [
    f"\n\n{WHEN}",
    f"\n{WHEN}",
    f"\n\nNote: {WHEN}",
    f"\nNote:\n    {WHEN}",
    f"\n\nNotes\n-----\n{WHEN}",
    f"\n\n.. note:: {WHEN}",
    f"\n\nWhen to use:\n    {WHEN}",
    f"\n\nThis is slow. {WHEN}",
    f"\n注意：{WHEN}",
]


def read(docstring):
    def weather(city: str, days: int = 1): ...

    weather.__doc__ = docstring
    definition = tool(weather, description=None if docstring.strip() else "d").definition
    properties = definition.input_schema["properties"]
    return definition.description, [field.get("description") for field in properties.values()]


@pytest.mark.parametrize("afterwards", AFTERWARDS)
@pytest.mark.parametrize("style", SECTIONS)
def test_prose_after_the_parameters_is_description(style, afterwards):
    body = textwrap.indent(SECTIONS[style] + afterwards, "    ")
    description, parameters = read(f"Look up.\n\n{body}\n    ")
    assert description.startswith("Look up.\n\n")
    assert description.endswith(WHEN)
    assert not {"Sky", "Sky.", "city.", "many."} & set(description.split())
    assert parameters == ["The city.", "How many."]


@pytest.mark.parametrize("prose", [WHEN, f"\n    {WHEN}", f"Note: {WHEN}"])
@pytest.mark.parametrize("last", ["", "\nReturns:\n    Sky."])
def test_prose_that_is_indented_like_a_parameter_is_description(last, prose):
    description, parameters = read(f"Look up.\n\nArgs:\n    city: The city.{last}\n    {prose}")
    assert description.endswith(WHEN)
    assert parameters == ["The city.", None]


def test_a_parameters_own_advice_stays_with_it():
    docstring = (
        "Look up.\n\nArgs:\n    city: The city.\n        Use its English name.\n    old: Gone."
    )
    assert read(docstring) == ("Look up.", ["The city. Use its English name.", None])


def test_plain_prose_is_kept_as_written():
    docstring = "Look up: today only.\nSee :func:`other`.\n\n- one\n  - two\n\ncity: any"
    assert read(docstring) == (docstring, [None, None])


SCRAPS = [
    "Args:",
    "Args",
    "---",
    "Returns:",
    ":param",
    ":param :",
    ":",
    "：",
    "city",
    "city:",
    "参数：",
]


@pytest.mark.filterwarnings("ignore:weather has no description")
@given(st.lists(st.sampled_from([*SCRAPS, "@", "(", "\n", "\n", "\n    ", " ", "\t", "\r", "a."])))
def test_no_docstring_crashes(scraps):
    description, _ = read("".join(scraps))
    assert description
