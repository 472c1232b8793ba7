"""Putting a cell's own text into a program, in place of one of that program's functions."""

import ast
import builtins
import dis
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from types import CodeType

NOT_INSTALLED = {"toollab", "IPython"}  # where the program is to run


def without_check(cell: str) -> str:
    """Return the cell as it was typed, but for its `check(...)`."""
    for statement in reversed(ast.parse(cell).body):
        match statement:
            case ast.Expr(ast.Call(ast.Name("check"))):
                cell = _replaced(cell, statement, "")
    return cell.strip() + "\n"


def spliced(program: str, cells: Mapping[str, str]) -> str:
    """Return the program with each cell in place of the function that has its key as a name."""
    for statement in reversed(ast.parse(program).body):
        if isinstance(statement, ast.FunctionDef) and statement.name in cells:
            program = _replaced(program, statement, cells[statement.name].rstrip())
    docstring, *rest = ast.parse(program).body
    futures = [x for x in rest if isinstance(x, ast.ImportFrom) and x.module == "__future__"]
    for statement in reversed(futures):  # Python takes these only at the top of a file
        program = _replaced(program, statement, "")
    top = [ast.get_source_segment(program, docstring) or "", *map(ast.unparse, futures)]
    return _replaced(program, docstring, "\n\n".join(top))


def _replaced(code: str, statement: ast.stmt, new: str) -> str:
    lines = code.encode().splitlines(keepends=True)  # ast counts its columns in bytes
    start = len(b"".join(lines[: statement.lineno - 1])) + statement.col_offset
    end = len(b"".join(lines[: (statement.end_lineno or 1) - 1])) + (statement.end_col_offset or 0)
    return code.encode()[:start].decode() + new + code.encode()[end:].decode()


def definitions(code: str) -> dict[str, set[str]]:
    """Return each global name that the code sets, with the statements that set it."""
    found: dict[str, set[str]] = {}
    for statement in ast.parse(code).body:
        for text in _one_import_at_a_time(statement):
            for name in _globals_of(text)[0]:
                found.setdefault(name, set()).add(text)
    return found


def _one_import_at_a_time(statement: ast.stmt) -> list[str]:
    """So that two cells which import one thing in different company are seen to agree."""
    match statement:
        case ast.Import(names):
            return [
                f"import {ast.unparse(x) if x.asname else x.name.partition('.')[0]}" for x in names
            ]
        case ast.ImportFrom(module, names):
            return [f"from {module} import {ast.unparse(name)}" for name in names]
    return [ast.unparse(statement)]


@lru_cache  # each check reads the whole program again
def _globals_of(code: str) -> tuple[set[str], set[str]]:
    """Return the global names that the code sets, and those that it reads, without Python's own."""

    def names(scope: CodeType, *operations: str) -> set[str]:
        found = (step.argval for step in dis.get_instructions(scope) if step.opname in operations)
        return {name for name in found if not name.startswith("__")}

    # symtable would take a comprehension's variable for a global one, from Python 3.12.
    scopes = [compile(code, "<cell>", "exec", dont_inherit=True)]
    written, read = names(scopes[0], "STORE_NAME", "DELETE_NAME"), set()
    for scope in scopes:  # the list grows as inner scopes are found
        written |= names(scope, "STORE_GLOBAL")
        read |= names(scope, "LOAD_GLOBAL", "LOAD_NAME") - names(scope, "STORE_NAME")
        scopes += [inner for inner in scope.co_consts if isinstance(inner, CodeType)]
    return written, read


def borrowed_names(code: str) -> set[str]:
    """Return the global names that the code reads and does not set, built-in ones among them."""
    written, read = _globals_of(code)
    return read - written


def clashes(first: str, second: str) -> set[str]:
    """Return the names whose meaning would change if the two stood in one file."""
    ours, theirs = definitions(first), definitions(second)
    hidden = (ours.keys() & borrowed_names(second)) | (theirs.keys() & borrowed_names(first))
    differing = {name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]}
    return differing | (hidden & vars(builtins).keys())


def unportable_import(code: str) -> str:
    """Return an import that needs the course or its folder, or that hides the names it sets."""
    for node in ast.walk(ast.parse(code)):
        match node:
            case ast.ImportFrom(_, [ast.alias("*")]):
                return ast.unparse(node)
            case ast.ImportFrom(str(module)) if _is_only_here(module):
                return ast.unparse(node)
            case ast.Import(names) if any(_is_only_here(alias.name) for alias in names):
                return ast.unparse(node)
    return ""


def _is_only_here(module: str) -> bool:
    package = module.partition(".")[0]
    is_beside_the_lesson = Path(package).is_dir() or Path(f"{package}.py").exists()
    is_standard = package in sys.stdlib_module_names
    return package in NOT_INSTALLED or (is_beside_the_lesson and not is_standard)
