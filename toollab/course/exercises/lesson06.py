from typing import Any

from toollab.course.checking import Untouched, exercise, expect
from toollab.course.exercises.trials import as_tool, expect_refusal, expect_result, tool_error_of

OFFICES = ["Asia/Shanghai", "Europe/London", "America/New_York"]


@exercise(
    "get_close_matches(zone, ZONES, n=1) returns a list, which is empty if nothing is close.",
    "Suggest, but do not return, the close match. A close match can be the wrong place.",
    solution="""
    from difflib import get_close_matches


    def suggest(zone):
        if zone in ZONES:
            return zone
        close = get_close_matches(zone, ZONES, n=1)
        advice = f"Did you mean {close[0]}?" if close else "Send one of the form Area/City."
        raise ToolError(f"{zone!r} is not an IANA zone. {advice}")
    """,
)
def suggest_a_zone(suggest: Any) -> None:
    got = suggest("Asia/Tokyo")
    expect(got == "Asia/Tokyo", "a valid zone should be returned as it is.", got)
    for sent, meant in [("America/New York", "America/New_York"), ("Europe/Lundon", OFFICES[1])]:
        said = tool_error_of(suggest, sent, because="an invalid zone should raise a ToolError.")
        expect(sent in said, "the error should quote what was sent.", said)
        expect(meant in said, "the error should suggest the closest zone.", said)
    tool_error_of(suggest, "北京", because="a zone with no close match needs a ToolError too.")


@exercise(
    "Loop over OFFICES, and compare office.lower() with zone.lower().",
    '", ".join(OFFICES) lists them for the error.',
    solution="""
    OFFICES = ["Asia/Shanghai", "Europe/London", "America/New_York"]


    def office_zone(zone):
        for office in OFFICES:
            if office.lower() == zone.lower():
                return office
        raise ToolError(f"{zone!r} is not an office's zone. Use one of: {', '.join(OFFICES)}.")
    """,
)
def allow_the_offices(office_zone: Any) -> None:
    for office in OFFICES:
        for sent in (office, office.lower(), office.upper()):
            got = office_zone(sent)
            expect(got == office, "an office's zone should come back properly spelled.", got)
    for sent in ("Etc/GMT+8", "EST", "Asia", "../etc/passwd", ""):
        said = tool_error_of(office_zone, sent, because="any other text should raise a ToolError.")
        expect(all(x in said for x in OFFICES), "the error should list all three zones.", said)


@exercise(
    "What is the user told about Harbin today? Where did that number come from?",
    "If the city is not in `known`, raise a ToolError that lists the cities that are.",
    solution='''
    @tool
    def temperature(city: Annotated[str, "City name"]):
        """Get the temperature in Celsius. Use when the user asks how warm it is."""
        known = {"Beijing": 31, "Shanghai": 29, "Chengdu": 24}
        if city not in known:
            raise ToolError(f"There is no reading for {city!r}. Use one of: {', '.join(known)}.")
        return known[city]
    ''',
)
def no_silent_fallback(answer: Any) -> None:
    temperature = as_tool(answer)
    if temperature.run({"city": "Harbin"}).content == "20":
        raise Untouched
    said = expect_result(temperature, {"city": "Chengdu"}, "a known city should still work.")
    expect("24" in said, "a known city should still work.", said)
    said = expect_refusal(temperature, {"city": "Harbin"}, "an unknown city needs a ToolError.")
    listed = all(city in said for city in ("Beijing", "Shanghai", "Chengdu"))
    expect(listed, "the error should say which cities are allowed.", said)
