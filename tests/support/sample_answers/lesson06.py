from sample_answers import samples
from toollab import ToolError, tool

samples(
    "suggest-a-zone",
    right=[
        {"n=1": "n=3, cutoff=0.8", "Did you mean {close[0]}?": "也许是 {close}"},
        {"{zone!r} is not an IANA zone.": "No {zone}."},
    ],
    wrong=[
        ("not list hundreds", {"{close[0]}": "{sorted(ZONES)}"}),
        ("should raise a ToolError", {"ToolError": "ValueError"}),
        ("should raise a ToolError", {"    advice =": "    return close[0]\n    advice ="}),
        ("no close match", {" if close else": " if True else"}),
        ("quote what was sent", {"{zone!r}": "That"}),
        ("closest", {"{close[0]}": "America/New_York"}),
        ("from difflib import get_close", {"from difflib import get_close_matches": ""}),
    ],
)


def with_a_dict():
    def office_zone(zone):
        proper = {
            zone.casefold(): zone for zone in ["Asia/Shanghai", "Europe/London", "America/New_York"]
        }
        try:
            return proper[zone.strip().casefold()]
        except KeyError:
            raise ToolError(str(list(proper))) from None

    return office_zone


SAME = "office.lower() == zone.lower()"

samples(
    "allow-the-offices",
    right=[with_a_dict, {SAME: "office == zone.title()"}],
    wrong=[
        ("Tried: office_zone('asia/shanghai')", {SAME: "office == zone"}),
        ("proper spelling", {"return office": "return zone"}),
        ("any other", {SAME: "zone.lower() in office.lower()"}),
        ("any other", {SAME: "office.lower() in zone.lower()"}),
        ("all three", {"join(OFFICES)": "join(OFFICES[:2])"}),
    ],
)


def with_a_literal():
    from typing import Literal

    @tool
    def temperature(city: Literal["Beijing", "Shanghai", "Chengdu"]):
        """Temperature."""
        return {"celsius": {"Beijing": 31, "Shanghai": 29, "Chengdu": 24}[city]}

    return temperature


samples(
    "no-silent-fallback",
    right=[
        with_a_literal,
        {"{', '.join(known)}": "北京、上海、成都"},
        {"raise ToolError": "return str"},
    ],
    wrong=[
        ("known city", {"return known[city]": "return known"}),
        ("needs a ToolError", {"ToolError": "ValueError"}),
        ("needs a ToolError", {"raise ToolError": "return print"}),
        ("needs a ToolError", {"raise ToolError": "return 25 or str"}),
        ("needs a ToolError", {"not in known": '== "Harbin"', "[city]": ".get(city, 20)"}),
        ("has no words", {"raise ToolError(": "raise ToolError()  # "}),
        ("should still work", {"known[city]": "24"}),
    ],
)
