"""Small changes to a source file, each of which some test should notice."""

import ast
from pathlib import Path
from typing import NamedTuple

OPERATORS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.LShift: ast.RShift,
    ast.RShift: ast.LShift,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
PAIRS = [
    ("min", "max"),
    ("minimum", "maximum"),
    ("any", "all"),
    ("lower", "upper"),
    ("left", "right"),
    ("bisect_left", "bisect_right"),
]
OPPOSITES = dict(PAIRS) | {second: first for first, second in PAIRS}
NOT_RUN = ("annotation", "returns", "decorator_list")


class Mutant(NamedTuple):
    """The `index`-th change to the file at `path`."""

    path: Path
    index: int
    line: int
    before: str
    after: str

    def source(self):
        tree = ast.parse(self.path.read_text("utf-8"))
        node, field, value = list(changes(tree))[self.index]
        setattr(node, field, value)
        return ast.unparse(tree)


def mutants_of(path):
    found = []
    for index, (node, field, value) in enumerate(changes(ast.parse(path.read_text("utf-8")))):
        before, kept = ast.unparse(node), getattr(node, field)
        setattr(node, field, value)
        found.append(Mutant(path, index, node.lineno, before, ast.unparse(node)))
        setattr(node, field, kept)
    return found


def changes(node, in_function=False):
    """Each (node, field, new value) within functions, but for their type annotations."""
    if in_function:
        yield from ((node, field, value) for field, value in changes_to(node))
    in_function = in_function or isinstance(node, ast.FunctionDef | ast.Lambda)
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in NOT_RUN and not is_strict(child):
                yield from changes(child, in_function)


def is_strict(node):
    """`zip(..., strict=True)` only guards against faults elsewhere."""
    return isinstance(node, ast.keyword) and node.arg == "strict"


def changes_to(node):
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op) if type(op) in OPERATORS:
            yield "op", OPERATORS[type(op)]()
        case ast.Compare(ops=ops):
            for i, op in enumerate(ops):
                yield "ops", [*ops[:i], OPERATORS[type(op)](), *ops[i + 1 :]]
        case ast.UnaryOp(op=ast.USub() | ast.Not() | ast.Invert() as op, operand=operand):
            yield "operand", ast.UnaryOp(op, operand)
        case ast.Constant(value=bool(value)):
            yield "value", not value
        case ast.Constant(value=int(value)):
            yield "value", value + 1
        case ast.Constant(value=str(word)) if word in OPPOSITES:
            yield "value", OPPOSITES[word]
        case ast.Name(id=word, ctx=ast.Load()) if word in OPPOSITES:
            yield "id", OPPOSITES[word]
        case ast.Attribute(attr=word, ctx=ast.Load()) if word in OPPOSITES:
            yield "attr", OPPOSITES[word]
