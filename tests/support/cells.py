"""Running an exercise's cell in this process, with only the names that its lesson gives it."""

import ast
import io
import symtable
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache

from toollab.connecting.course_recordings import shipped_lessons
from toollab.course.checking import exercises, judge
from toollab.course.folder import lessons_in
from toollab.course.lesson_files import CHECK, read_lesson


@dataclass
class Place:
    earlier: list[ast.stmt]  # the lesson above the exercise, with its exercises solved
    stub: str
    handed_in: str  # the second argument of check(...)


@cache
def places():
    found = {}
    for path in lessons_in(shipped_lessons()):
        earlier = []
        for cell in read_lesson(path).cells:
            if cell.cell_type != "code":
                continue
            source = cell.source
            if "exercise" in cell.metadata.get("tags", ()):
                check = CHECK.search(source)
                handed_in = ast.unparse(ast.parse(source).body[-1].value.args[1])
                found[check[1]] = Place(list(earlier), source[: check.start()], handed_in)
                source = exercises()[check[1]].solution
            earlier += ast.parse(source).body
    return found


def compiled(statement):
    return compile(ast.Module([statement], []), "<cell>", "exec")


def names_defined(statement):
    match statement:
        case ast.Import(names) | ast.ImportFrom(_, names):
            return {(alias.asname or alias.name).partition(".")[0] for alias in names}
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
            return {name}
    return set()


def names_needed(statements):
    """The names that these statements take from the cells above them."""
    needed = set()
    scopes = [symtable.symtable(ast.unparse(ast.Module(statements, [])), "<cell>", "exec")]
    for scope in scopes:
        needed |= {x.get_name() for x in scope.get_symbols() if x.is_global() and x.is_referenced()}
        scopes += scope.get_children()
    return needed.difference(*map(names_defined, statements))


def answer_from(name, source):
    """Run the cell, after just those earlier statements that it needs, so no model is asked."""
    place, statements = places()[name], ast.parse(source).body
    needed = names_needed(statements)
    for statement in reversed(place.earlier):
        if names_defined(statement) & needed:
            needed = (needed - names_defined(statement)) | names_needed([statement])
            statements.insert(0, statement)
    notebook = {"__name__": "__main__"}
    with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
        if any("alarms" in names_defined(statement) for statement in place.earlier):
            notebook["alarms"] = []  # a judge reads it, even if the answer does not
        for statement in statements:  # one at a time, as a kernel compiles them
            exec(compiled(statement), notebook)
    return eval(place.handed_in, notebook)


def verdict_on(name, source):
    return judge(name, answer_from(name, source))
