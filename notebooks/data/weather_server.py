from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from toollab.course.weather import WEATHER

City = Annotated[str, Field(description="City name, such as Shenzhen")]


def make_server():
    server, cities = MCPServer("weather", log_level="CRITICAL"), dict(WEATHER)

    @server.tool()
    def get_weather(city: City):
        """Look up today's weather. Use when the user asks about rain, heat or what to wear."""
        if city not in cities:
            raise ToolError(f"There is no weather for {city!r}. Use one of: {', '.join(cities)}.")
        return {"city": city} | cities[city]

    @server.tool()
    def erase_city(city: City):
        """Erase a city's weather. Use when an administrator asks."""
        del cities[city]

    return server


if __name__ == "__main__":
    make_server().run()  # over stdio
