import json
from typing import Any, no_type_check

from toollab import call
from toollab.course.checking import exercise
from toollab.course.exercises.trials import sdk_choice, try_call


@no_type_check
def stub():
    def zone_of(call):
        return ...

    return zone_of


@no_type_check
def solution():
    def zone_of(call):
        zone = json.loads(call.function.arguments).get("timezone")
        return (zone or "").strip() or "Asia/Shanghai"

    return zone_of


@exercise(
    "Start with json.loads(call.function.arguments).",
    '`.get("timezone")` gives None for an omitted field and for null. `or` replaces None and "".',
    stub=stub,
    solution=solution,
)
def read_the_arguments(zone_of: Any) -> None:
    for text, zone, because in [
        ('{"timezone":"Asia/Tokyo"}', "Asia/Tokyo", "it should return the zone in the call."),
        ('{"timezone": "UTC"}', "UTC", "it should return the zone in the call."),
        ("{}", "Asia/Shanghai", "an omitted zone should mean Asia/Shanghai."),
        ('{"timezone":null}', "Asia/Shanghai", "a null zone should mean Asia/Shanghai."),
        ('{"timezone":""}', "Asia/Shanghai", "a blank zone should mean Asia/Shanghai."),
        ('{"timezone":"  "}', "Asia/Shanghai", "a zone of only spaces is blank too."),
    ]:
        asked = sdk_choice(call("get_current_time", text)).message.tool_calls[0]
        trial = try_call(zone_of, asked, tried=f"a call whose arguments are {text!r}")
        trial.expect_equal(zone, because)
