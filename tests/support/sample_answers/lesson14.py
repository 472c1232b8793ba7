from sample_answers import samples
from toollab import tool


def with_add_tool():
    from mcp.server import MCPServer

    def order_server():
        async def status(order_id: str) -> dict[str, str]:
            return {"status": {"A100": "shipped"}.get(order_id, "unknown")}

        server = MCPServer("mine", log_level="CRITICAL")
        server.add_tool(status, name="order_status", description="Tracks a late parcel.")
        return server

    return order_server


RESULT = '"shipped" if order_id == "A100" else "unknown"'

samples(
    "serve-a-tool",
    right=[with_add_tool],
    wrong=[
        ("no tool named", {"def order_status": "def status"}),
        ("no tool named", {"@server.tool()": "@tool"}),
        ("TypeError", {"@server.tool()": "@server.tool"}),
        ("not written", {"Look up an order. Use when the user asks where a purchase is.": ""}),
        ("A101 should give", {'order_id == "A100"': 'order_id.startswith("A")'}),
        ("KeyError", {RESULT: '{"A100": "shipped"}[order_id]'}),
        ("The name statuses", {RESULT: "statuses[order_id]"}),
    ],
)


def copying_only_the_writes():
    def guarded(tools, reads):
        return (each if each.name in reads else tool(each, needs_approval=True) for each in tools)

    return guarded


GATE = "each.name not in reads"

samples(
    "guard-the-writes",
    right=[copying_only_the_writes],
    wrong=[
        ("whatever it claims", {GATE: f"{GATE} and not each.read_only"}),
        ("should not need", {GATE: "True"}),
        ("should not need", {GATE: "each not in reads"}),
        ("whatever it claims", {GATE: 'not each.name.startswith("get_")'}),
        ("every tool", {"in tools]": f"in tools if {GATE}]"}),
    ],
)

DIFFERS = "approved.get(each.name) != each.definition"

samples(
    "notice-a-change",
    right=[{"[each": "{each", f"{DIFFERS}]": "each.definition not in approved.values()}"}],
    wrong=[
        ("description", {DIFFERS: "each.name not in approved"}),
        ("equal", {" != ": " is not "}),
        ("never approved", {".get(each.name)": "[each.name]"}),
        ("every such tool", {"definition]": "definition][:1]"}),
        ("description", {"[each.name for": "[each for"}),
    ],
)
