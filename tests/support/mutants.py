"""Small changes to a solution, each of a kind that a learner might make by mistake."""

import ast
from copy import deepcopy
from dataclasses import dataclass

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn, ast.Eq],
    ast.NotIn: [ast.In],
}
NAMES = {
    "all": "any",
    "any": "all",
    "sum": "max",
    "int": "float",
    "float": "int",
    "str": "int",
    "ToolError": "ValueError",
    "RuntimeError": "ValueError",
    "ValueError": "KeyError",
    "Exception": "TypeError",
}


@dataclass(frozen=True)
class Mutant:
    change: str  # "old => new"
    source: str
    is_wording: bool  # only words for a model or a person have changed


def mutants_of(source):
    """Every different mutant, always in the same order."""
    tree = ast.parse(source)
    prose, seen = prose_in(tree), {ast.unparse(tree)}
    for node in list(ast.walk(tree)):
        for new in replacements(node):
            # deepcopy takes what its memo holds for a node, in place of copying that node.
            changed = ast.unparse(ast.fix_missing_locations(deepcopy(tree, {id(node): new})))
            if changed not in seen:
                seen.add(changed)
                yield Mutant(difference(node, new), changed, node in prose)


def difference(old, new):
    """The first line that differs, less the words at both ends that stay the same."""
    old_lines, new_lines = (ast.unparse(node).strip().splitlines() for node in (old, new))
    lines = next(pair for pair in zip(old_lines, new_lines, strict=False) if pair[0] != pair[1])
    # Python versions differ in which quotes they write.
    before, after = (line.replace('"', "'").split() for line in lines)
    if before[0].startswith("@"):
        return f"{before[0]} => nothing"
    for end in (0, -1):
        while min(len(before), len(after)) > 1 and before[end] == after[end]:
            del before[end], after[end]
    return f"{' '.join(before)} => {' '.join(after)}"


def prose_in(tree):
    """The nodes that hold only words: docstrings, descriptions, and the fixed text of messages."""
    found = []
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant(str()) as docstring):
                found += [node, docstring]
            case ast.Subscript(ast.Name("Annotated"), ast.Tuple(parts)) | ast.JoinedStr(parts):
                found += [part for part in parts if isinstance(part, ast.Constant)]
            case ast.keyword("description", text) | ast.Attribute(ast.Constant() as text, "join"):
                found.append(text)
            case ast.Assign([ast.Name("my_description")], text):
                found.append(text)
            case ast.Raise(ast.Call(args=[ast.Constant() as text])):
                found.append(text)
            case ast.Dict(keys, values):
                pairs = zip(map(ast.unparse, keys), values, strict=True)
                found += [text for key, text in pairs if key == "'description'"]
    return found


def replacements(node):
    yield from changed_values(node)
    yield from changed_operators(node)
    yield from changed_branches(node)
    yield from dropped_parts(node)


def but(node, **fields):
    return type(node)(**(vars(node) | fields))


def without_each(items):
    return [items[:place] + items[place + 1 :] for place in range(len(items))]


def changed_values(node):
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(str()):
            yield ast.Constant("XX")
        case ast.Constant(None):
            yield ast.Constant("XX")
        case ast.Name(name, ast.Load()) if name in NAMES:
            yield but(node, id=NAMES[name])
        case ast.Return(value) if value:
            yield but(node, value=ast.Constant(None))
        case ast.Raise(error) if error:
            yield ast.Return(error)


def changed_operators(node):
    match node:
        case ast.BinOp(left, operator, right):
            yield from (but(node, op=other()) for other in OPERATORS.get(type(operator), []))
            yield from (left, right)
        case ast.BoolOp(operator, values):
            yield from (but(node, op=other()) for other in OPERATORS[type(operator)])
            for rest in without_each(values):
                yield but(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.Compare(left, [operator], [right]):
            yield from (but(node, ops=[other()]) for other in OPERATORS.get(type(operator), []))
            if isinstance(operator, ast.In):
                yield but(node, left=right, comparators=[left])
        case ast.UnaryOp(_, operand):
            yield operand


def changed_branches(node):
    match node:
        case ast.If(test) | ast.IfExp(test):
            yield but(node, test=ast.UnaryOp(ast.Not(), test))
            yield from (but(node, test=ast.Constant(value)) for value in (True, False))
        case ast.For() | ast.comprehension():
            for only in ("[:1]", "[1:]"):
                yield but(node, iter=ast.parse(f"[*{ast.unparse(node.iter)}]{only}").body[0].value)


def dropped_parts(node):
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield ast.Pass()
    match node:
        case ast.FunctionDef() | ast.ClassDef():
            yield from (but(node, decorator_list=x) for x in without_each(node.decorator_list))
        case ast.arguments(defaults=[*_, _]):
            yield but(node, defaults=[])
        case ast.comprehension():
            yield from (but(node, ifs=rest) for rest in without_each(node.ifs))
        case ast.Call(function, arguments, keywords):
            yield from (but(node, keywords=rest) for rest in without_each(keywords))
            if len(arguments) > 1:
                yield but(node, args=arguments[:-1])
                yield but(node, args=arguments[::-1])
            if len(arguments) == 1 and not isinstance(arguments[0], ast.Starred):
                yield arguments[0]
            if isinstance(function, ast.Attribute):
                yield function.value
        case ast.Dict(keys, values):
            for rest in zip(without_each(keys), without_each(values), strict=True):
                yield ast.Dict(*rest)
        case ast.List(items, ast.Load()) | ast.Tuple(items, ast.Load()):
            yield from (but(node, elts=rest) for rest in without_each(items))
        case ast.JoinedStr(parts):
            for part, rest in zip(parts, without_each(parts), strict=True):
                if isinstance(part, ast.FormattedValue):
                    yield but(node, values=rest)
        case ast.Subscript(value, ast.Slice(), ast.Load()):
            yield value
