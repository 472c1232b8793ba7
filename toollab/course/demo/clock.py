"""The course's clock, and the tool that reads it."""

from datetime import UTC, datetime
from difflib import get_close_matches
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from toollab import ToolError, tool
from toollab.connecting.settings import read_settings
from toollab.language import tr
from toollab.loop.calls import asking_model

DEFAULT_ZONE = "Asia/Shanghai"
STOPPED_AT = datetime(2026, 7, 15, 6, 30, tzinfo=UTC)  # in summer, when EST is not New York's time


def is_stopped() -> bool:
    """The running conversation's model decides. Where there is none, the settings do."""
    model = asking_model.get()
    if model is None or model.source == "scripted":
        return read_settings().replays
    return model.source != "live"


def now(zone: str = DEFAULT_ZONE) -> datetime:
    """The real time with a live model. On recorded replies, the instant that they were told."""
    instant = STOPPED_AT if is_stopped() else datetime.now(UTC)
    return instant.astimezone(ZoneInfo(zone)).replace(microsecond=0)


def clock_note() -> str:
    """A sentence that says which time `now` gives."""
    if not is_stopped():
        return tr("The course clock shows the real time, because the model is live.")
    stopped = tr(
        "The course clock is stopped at {time:%H:%M on %d %B %Y}, Shanghai time.", time=now()
    )
    if read_settings().provider == "recorded":
        return stopped
    return stopped + tr(" It stays stopped for live replies too, so that all the answers agree.")


@cache
def zones() -> list[str]:
    """The name of every IANA zone."""
    return sorted(available_timezones())


@tool
def get_current_time(
    timezone: Annotated[str | None, "IANA zone, such as Europe/London"] = None,
) -> dict[str, str]:
    """Get the current date and time. Use when the user asks what time or day it is."""
    zone = (timezone or "").strip() or DEFAULT_ZONE
    if zone not in zones():
        nearest = get_close_matches(zone[:60], zones(), n=1, cutoff=0.85) or [DEFAULT_ZONE]
        raise ToolError(f"{zone[:60]!r} is not an IANA zone. Send one such as {nearest[0]}.")
    remark = ", clock stopped" if is_stopped() else ""
    print(f"[get_current_time ran for {zone}{remark}]")
    return {"time": now(zone).isoformat(), "timezone": zone}
