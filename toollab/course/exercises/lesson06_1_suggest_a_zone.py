from typing import Any, no_type_check

from toollab import ToolError
from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call


@no_type_check
def stub():
    def suggest(zone):
        return ...

    return suggest


@no_type_check
def solution(ZONES):
    from difflib import get_close_matches

    def suggest(zone):
        if zone in ZONES:
            return zone
        close = get_close_matches(zone, ZONES, n=1)
        advice = f"Did you mean {close[0]}?" if close else "Send one of the form Area/City."
        raise ToolError(f"{zone!r} is not an IANA zone. {advice}")

    return suggest


@exercise(
    "get_close_matches(zone, ZONES, n=1) returns a list, which is empty if nothing is close.",
    "Suggest, but do not return, the close match. A close match can be the wrong place.",
    stub=stub,
    solution=solution,
)
def suggest_a_zone(suggest: Any) -> None:
    for zone in ("Asia/Tokyo", "America/New_York", "UTC"):
        try_call(suggest, zone).expect_equal(zone, "a valid zone should be returned as it is.")
    invalid = "an invalid zone should raise a ToolError."
    for sent, closest, because in [
        ("America/New York", "America/New_York", invalid),
        ("Europe/Lundon", "Europe/London", invalid),
        ("Asia/Mumbai", "", invalid),
        ("北京", "", "a zone with no close match needs a ToolError too."),
        ("../etc/passwd", "", invalid),
    ]:
        said = try_call(suggest, sent).expect_error(ToolError, because)
        said.expect(sent in said.text, "the error should quote what was sent.")
        said.expect(closest in said.text, "the error should suggest the closest zone.")
        is_short = said.text.count("/") < 50
        said.expect(is_short, "the error should suggest a zone, and not list hundreds.")
