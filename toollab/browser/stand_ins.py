"""What a cell shows when a browser cannot run it, and whether its inputs are still the lesson's."""

import ast
import hashlib
import sys
from contextlib import suppress
from pathlib import Path

from toollab.connecting.course_recordings import shipped_lessons
from toollab.display.html import box, page
from toollab.files import files_under
from toollab.language import tr
from toollab.runtime import PROCESS, SOCKET, THREAD
from toollab.text import Json, in_a_row

KEY = "toollab"  # in the metadata of a browser's copy of such a cell
WAITS = "solved("  # in a cell that runs the learner's answer
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)

Setters = dict[str, dict[ast.stmt, str]]  # for each name, what sets it, with its cell's source


def show_stand_in(stand_in: Json, code: str, above: list[str], language: str) -> None:
    """`stand_in` holds what the cell needs, and its source, inputs and outputs from the build."""
    from IPython.display import display

    names = {THREAD: tr("a thread"), SOCKET: tr("a socket"), PROCESS: tr("a process")}
    need = tr(" and ").join(names[one] for one in stand_in["needs"].split(" and "))
    reason = tr("This needs {need}, which Python does not have in a browser.", need=need)
    if name := stand_in["exercise"]:
        from toollab.course.checking import exercises, not_checked

        if name in exercises():
            display(not_checked(name, reason))
            return
    title, label = tr("Not run here."), label_for(stand_in, code, above)
    note = page(box(title, in_a_row(reason, label)))
    display({"text/plain": in_a_row(title, reason, label), "text/html": str(note)}, raw=True)
    for output in stand_in.get("outputs_in", {}).get(language, stand_in["outputs"]):
        if output["output_type"] == "stream":
            getattr(sys, output["name"]).write(output["text"])
        elif output["output_type"] == "error":
            print(f"{output['ename']}: {output['evalue']}", file=sys.stderr)
        else:
            display(output["data"], raw=True)


def label_for(stand_in: Json, code: str, above: list[str]) -> str:
    """Not every change can be found, so the last label is true whatever the learner has done."""
    if code.strip() != stand_in["source"].strip():
        return tr(
            "Below is what it gave on a computer before your change. "
            "To run other code here, use a new cell."
        )
    if WAITS in code:
        return tr("Below is what the lesson's own solutions, and not yours, gave on a computer.")
    before, setters = stand_in.get("inputs", {}), _setters(above)
    changed = [name for name in before if _digest(setters.get(name, {})) != before[name]]
    if changed := changed + _changed_files(code, setters):
        return tr(
            "You have changed {names}. Below is what it gave on a computer before your change.",
            names=", ".join(changed),
        )
    return tr("Below is what the lesson, without any change of yours, gave on a computer.")


def inputs_of(code: str, above: list[str]) -> dict[str, str]:
    """Each name that the code takes from the cells above, with a digest of what sets it."""
    setters = _setters(above)
    return {name: _digest(setters[name]) for name in sorted(_names_used(code, setters))}


def _setters(cells: list[str]) -> Setters:
    setters: Setters = {}
    for source in cells:
        for statement in _statements(source):
            for name in _set_by(statement):
                earlier = setters.get(name, {}) if name in _read_by(statement) else {}
                setters[name] = earlier | {statement: source}
    return setters


def _names_used(code: str, setters: Setters) -> set[str]:
    """Those that the code reads, and those that they are made from."""
    waiting: set[str] = set()
    for statement in reversed(_statements(code)):
        waiting = waiting - _set_by(statement) | _read_by(statement)
    used: set[str] = set()
    while waiting := (waiting & setters.keys()) - used:
        used |= waiting
        waiting = {x for name in waiting for one in setters[name] for x in _read_by(one)}
    return used


def _digest(statements: dict[ast.stmt, str]) -> str:
    """Of their text, since the trees of two versions of Python differ."""
    parts = [
        ast.get_source_segment(source, part)
        for one, source in statements.items()
        for part in [*getattr(one, "decorator_list", []), one]
        if not isinstance(one, ast.Import | ast.ImportFrom)  # one more name there changes nothing
    ]
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


def _statements(source: str) -> list[ast.stmt]:
    with suppress(SyntaxError, ValueError):
        return ast.parse(source).body
    return []


def _set_by(node: ast.AST) -> set[str]:
    """The global names that it binds, or whose items or attributes it sets."""
    if isinstance(node, DEFINITIONS):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name.partition(".")[0]}
    if isinstance(node, ast.comprehension):
        return set()
    if isinstance(getattr(node, "ctx", None), ast.Store):
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name):
            return {node.id}
    return set().union(*map(_set_by, ast.iter_child_nodes(node)))


def _read_by(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {node.id for node in names} - own


def _changed_files(code: str, setters: Setters) -> list[str]:
    """Of the course's files that the code names. A lesson copies data/NAME whole to my_NAME."""
    statements = _statements(code) + [x for one in _names_used(code, setters) for x in setters[one]]
    named = {_path_in(node) for statement in statements for node in ast.walk(statement)}
    changed = []
    for name, original in files_under(shipped_lessons() / "data").items():
        shared, own = Path("data", name), Path(f"my_{name}")
        used = [shared] if named & {x.as_posix() for x in (shared, *shared.parents[:-2])} else []
        used += [own] if any(path.startswith(own.parts[0]) for path in named) else []
        changed += [x for x in used if x.is_file() and x.read_bytes() != original.read_bytes()]
    return [path.as_posix() for path in changed]


def _path_in(node: ast.AST) -> str:
    if isinstance(node, ast.Constant):
        return str(node.value)
    module = node.name if isinstance(node, ast.alias) else getattr(node, "module", "")
    return f"{module}".replace(".", "/") + ".py"
