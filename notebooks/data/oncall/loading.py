"""Loading an assistant's file afresh, as a restart of the program would."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

PACKAGE = "my_oncall"
USUAL_FILE = Path(__file__).parents[2] / "my_oncall/assistant.py"


@contextmanager
def started(file):
    """The file as a module, for the length of a block. It may import files that are beside it."""
    file = Path(file).absolute()
    imported_before, writes_no_cache = forget_modules_in(file.parent), sys.dont_write_bytecode
    package, module = ModuleType(PACKAGE), ModuleType(f"{PACKAGE}.assistant")
    package.__path__, module.__package__, module.__file__ = [str(file.parent)], PACKAGE, str(file)
    sys.modules |= {PACKAGE: package, module.__name__: module}
    sys.path.insert(0, str(file.parent))
    sys.dont_write_bytecode = True  # a cached copy could hide an edit made in the same second
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
        yield module
    finally:
        sys.dont_write_bytecode = writes_no_cache
        sys.path.remove(str(file.parent))
        forget_modules_in(file.parent)
        sys.modules |= imported_before


def forget_modules_in(folder):
    """Take them out of Python's cache of imports, and return them."""
    beside = {path.stem for path in folder.iterdir()}

    def is_there(name):
        if (top := name.partition(".")[0]) not in beside:
            return top == PACKAGE
        return folder in Path(getattr(sys.modules[name], "__file__", None) or "").parents

    return {name: sys.modules.pop(name) for name in list(sys.modules) if is_there(name)}


def call_in(file, function, *arguments):
    """Start the program, and call one of its functions. What it returns is stored as JSON."""
    with started(file) as assistant:
        turn = getattr(assistant, function)(*arguments)
    if not isinstance(turn, dict):
        raise TypeError(f"{function} should return a dict, and it returned {turn!r}.")
    return json.loads(json.dumps(turn))
