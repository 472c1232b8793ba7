"""Loading an assistant's file afresh, as a restart of the program would."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

NAME = "the_assistant"
USUAL_FILE = Path(__file__).parents[2] / "my_oncall/assistant.py"


@contextmanager
def started(file):
    """The file as a module, for the length of a block. It may import files that are beside it."""
    file = Path(file).absolute()
    folder, before, cached = str(file.parent), set(sys.modules), sys.dont_write_bytecode
    sys.modules[NAME] = module = ModuleType(NAME)  # dataclasses and pydantic look for it there
    module.__file__ = str(file)
    sys.path.insert(0, folder)
    sys.dont_write_bytecode = True  # a cached copy could hide an edit made in the same second
    try:
        exec(compile(file.read_bytes(), module.__file__, "exec"), vars(module))
        yield module
    finally:
        sys.dont_write_bytecode = cached
        sys.path.remove(folder)
        beside = {NAME, *(path.stem for path in file.parent.iterdir())}
        for name in set(sys.modules) - before:
            if name.partition(".")[0] in beside:
                del sys.modules[name]


def call_in(file, function, *arguments):
    """Start the program, and call one of its functions. What it returns is stored as JSON."""
    with started(file) as assistant:
        turn = getattr(assistant, function)(*arguments)
    if not isinstance(turn, dict):
        raise TypeError(f"{function} should return a dict, and it returned {turn!r}.")
    return json.loads(json.dumps(turn))
