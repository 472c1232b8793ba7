"""Made-up weather for six cities."""

from typing import Annotated

from toollab import ToolError, tool

WEATHER: dict[str, dict[str, str | int]] = {
    "Beijing": {"sky": "sunny", "celsius": 31},
    "Shanghai": {"sky": "cloudy", "celsius": 29},
    "Guangzhou": {"sky": "thunderstorm", "celsius": 32},
    "Shenzhen": {"sky": "rain", "celsius": 28},
    "Hangzhou": {"sky": "overcast", "celsius": 27},
    "Chengdu": {"sky": "fog", "celsius": 24},
}
CHINESE_NAMES = dict(zip(["北京", "上海", "广州", "深圳", "杭州", "成都"], WEATHER, strict=True))


@tool
def get_weather(city: Annotated[str, "City name, such as Shenzhen"]) -> dict[str, str | int]:
    """Look up today's weather. Use when the user asks about rain, heat or what to wear."""
    name = CHINESE_NAMES.get(city, city.strip().title())
    if name not in WEATHER:
        raise ToolError(f"There is no weather for {city!r}. The cities are: {', '.join(WEATHER)}.")
    print(f"[get_weather ran for {name}]")
    return {"city": name} | WEATHER[name]
