"""Lesson 23's last step: the finished agent's file, with your functions in place of ours."""

import dis
import hashlib
import inspect
import shutil
from pathlib import Path
from textwrap import dedent

from data.agent import agent

ORIGINAL = Path(agent.__file__).parent


def build_agent(folder, functions):
    """Write folder/agent.py, unless you have edited it. `functions` maps our names to yours."""
    source, defined = (ORIGINAL / "agent.py").read_text(encoding="utf-8"), set(functions)
    for name, function in functions.items():
        ours = inspect.getsource(getattr(agent, name))
        source = source.replace(ours, "\n\n".join(definitions(name, function, defined)))
    file, stamp = Path(folder, "agent.py"), Path(folder, "as_built.txt")
    if file.exists() and not (stamp.exists() and stamp.read_bytes() == digest(file)):
        print(f"You have edited {file.as_posix()}, so it stays. To build it again, rename it.")
        return
    for name in ["guards.py", *(f"shop/{x}" for x in agent.files_in(ORIGINAL / "shop"))]:
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        if not Path(folder, name).exists():
            shutil.copyfile(ORIGINAL / name, Path(folder, name))
    file.write_bytes(source.encode())
    stamp.write_bytes(digest(file))
    print(f"Your agent is in {file.as_posix()}")


def digest(file):
    return hashlib.sha256(file.read_bytes()).hexdigest().encode()


def definitions(name, value, defined):
    """The code that gives this name its value, after that for each name which it uses."""
    if inspect.ismodule(value):
        yield f"import {value.__name__}" + ("\n" if name == value.__name__ else f" as {name}\n")
    elif inspect.isfunction(value) and value.__module__ == "__main__":
        text = dedent(inspect.getsource(value))
        for used in sorted(names_in(compile(text, name, "exec", dont_inherit=True))):
            if used in value.__globals__ and used not in {*defined, value.__name__}:
                defined.add(used)
                yield from needed(used, value.__globals__[used], defined)
        yield text if value.__name__ in (name, "<lambda>") else f"{text}{name} = {value.__name__}\n"
    elif getattr(value, "__module__", "__main__") != "__main__" and hasattr(value, "__name__"):
        yield f"from {value.__module__} import {value.__name__} as {name}\n"
    elif isinstance(value, str | int | float | tuple | list | set | dict):
        yield f"{name} = {value!r}\n"
    else:
        raise ValueError(f"{name} cannot be copied. Define it inside the function that uses it.")


def needed(name, value, defined):
    if not hasattr(agent, name):
        yield from definitions(name, value, defined)
    elif getattr(agent, name) != value:
        raise ValueError(f"agent.py has a {name} of its own. Give yours another name.")


def names_in(code):
    """The global names that this code reads."""
    steps = dis.get_instructions(code)
    own = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return own.union(*(names_in(inner) for inner in code.co_consts if inspect.iscode(inner)))
