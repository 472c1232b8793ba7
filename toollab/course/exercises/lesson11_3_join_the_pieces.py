from copy import deepcopy
from typing import Any, no_type_check

from toollab.course.checking import exercise
from toollab.course.exercises.trials import try_call
from toollab.text import Json


@no_type_check
def stub():
    def join_pieces(pieces):
        return ...

    return join_pieces


@no_type_check
def solution():
    def join_pieces(pieces):
        names, arguments = {}, {}
        for piece in pieces:
            index, function = piece["index"], piece["function"]
            names[index] = names.get(index) or function.get("name")
            arguments[index] = arguments.get(index, "") + function["arguments"]
        return [(names[index], arguments[index]) for index in names]

    return join_pieces


@exercise(
    'Keep two dicts, names and arguments, with piece["index"] as the key.',
    'Only the first piece of a call has a name: use piece["function"].get("name").',
    stub=stub,
    solution=solution,
)
def join_the_pieces(join_pieces: Any) -> None:
    first = _pieces(0, "get_weather", '{"city":', ' "Beijin', 'g"}')
    second = _pieces(1, "get_weather", '{"city":', ' "Chengd', 'u"}')
    third = _pieces(2, "get_current_time", "{}")
    echo = _pieces(0, "greet", '{"text": "', "ha", "ha", '"}')
    in_turns = [piece for pair in zip(first, second, strict=True) for piece in pair]
    calls = [
        ["get_weather", '{"city": "Beijing"}'],
        ["get_weather", '{"city": "Chengdu"}'],
        ["get_current_time", "{}"],
    ]
    for stream, wanted, because in [
        (first, calls[:1], "it should return a list of (name, arguments), with the text joined."),
        (echo, [["greet", '{"text": "haha"}']], "a piece may repeat the one before it."),
        (first + second, calls[:2], "two calls to one tool should stay apart."),
        (in_turns, calls[:2], "the pieces of two calls may alternate, so use the index."),
        (first + second + third, calls, "each call should keep its own name, and its place."),
    ]:
        trial = try_call(join_pieces, deepcopy(stream))
        trial.expect(isinstance(trial.got, list | tuple), because)
        pairs = [list(pair) if isinstance(pair, tuple) else pair for pair in trial.got]
        trial.expect(pairs == wanted, because)


def _pieces(index: int, name: str, *parts: str) -> list[Json]:
    """One call, cut up just as the lesson prints it."""
    function = {"arguments": "", "name": name}
    opening = {"index": index, "id": f"call_{index + 1}", "function": function, "type": "function"}
    return [opening, *({"index": index, "function": {"arguments": part}} for part in parts)]
