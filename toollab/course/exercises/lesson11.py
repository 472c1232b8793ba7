from typing import Any

from toollab.course.checking import Untouched, exercise, expect


@exercise(
    "Walk through the names, and either extend the last batch or start a new one.",
    "Extend it only if this call is a read, and so is the last batch.",
    solution="""
    def batches(names, reads):
        planned = []
        for name in names:
            if name in reads and planned and planned[-1][0] in reads:
                planned[-1].append(name)
            else:
                planned.append([name])
        return planned
    """,
)
def plan_the_batches(batches: Any) -> None:
    for planned, because in [
        ([["time", "weather"]], "adjacent reads should share a batch."),
        ([["pay"], ["pay"]], "each write should have a batch to itself."),
        ([["time"], ["pay"], ["time", "time"]], "a read must not move past a write."),
        ([], "no calls should give no batches."),
    ]:
        got = batches([name for batch in planned for name in batch], {"time", "weather"})
        expect(got == planned, because, got)


@exercise(
    "Test `order_id in outbox` first.",
    'A repeat is not an error. Say "already sent", so that the model stops trying.',
    solution="""
    def send_receipt(outbox, order_id):
        if order_id in outbox:
            return "already sent"
        outbox.append(order_id)
        return "sent"
    """,
)
def safe_to_repeat(send_receipt: Any) -> None:
    outbox: list[str] = []
    first, second = send_receipt(outbox, "A100"), send_receipt(outbox, "A100")
    if outbox == ["A100", "A100"] and first == second == "sent":
        raise Untouched
    expect(outbox == ["A100"], "two calls for one order should send one receipt.", outbox)
    expect(first != second, "the model should be told that it was a repeat.", second)
    send_receipt(outbox, "A101")
    expect(outbox == ["A100", "A101"], "another order should still get its receipt.", outbox)


@exercise(
    'Keep two dicts, names and arguments, with piece["index"] as the key.',
    'Only the first piece of a call has a name: use piece["function"].get("name").',
    solution="""
    def join_pieces(pieces):
        names, arguments = {}, {}
        for piece in pieces:
            index, function = piece["index"], piece["function"]
            names[index] = names.get(index) or function.get("name")
            arguments[index] = arguments.get(index, "") + function.get("arguments", "")
        return [(names[index], arguments[index]) for index in sorted(names)]
    """,
)
def join_the_pieces(join_pieces: Any) -> None:
    def pieces(index: int, name: str, *scraps: str) -> list[Any]:
        opening = {"index": index, "id": f"c{index}", "function": {"name": name, "arguments": ""}}
        return [opening, *({"index": index, "function": {"arguments": x}} for x in scraps)]

    one, two = pieces(0, "weather", '{"ci', 'ty": "A"}'), pieces(1, "weather", '{"city"', ': "B"}')
    joined = [("weather", '{"city": "A"}'), ("weather", '{"city": "B"}')]
    for stream, calls, because in [
        (one, joined[:1], "one call's scraps should be joined in order."),
        (one + two, joined, "two calls to one tool should stay apart."),
        ([x for both in zip(one, two, strict=True) for x in both], joined, "it ignores the index."),
    ]:
        got = join_pieces(stream)
        expect(isinstance(got, list) and [tuple(pair) for pair in got] == calls, because, got)
