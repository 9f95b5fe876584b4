"""Cuts a formula's LaTeX into pieces that fit a line, as TeX breaks no fraction or bracket."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sympy

# In letters, of which a line of LaTeX's article class has about 60.
_LINE = 52
_SIGNS = {"==": "=", "!=": r"\neq", ">=": r"\geq", "<=": r"\leq", ">": ">", "<": "<"}
# LaTeX, and its width.
Piece = tuple[str, float]


def _width(node: Any) -> float:
    """An expression's printed width in letters. The estimate errs on the wide side."""
    if node.is_Atom:
        return len(str(node))
    widths = list(map(_width, node.args))
    if node.is_Mul or node.is_Pow:
        top, bottom = _fraction(node)
        if bottom:
            return max(sum(map(_bracketed_width, side)) for side in (top, bottom)) + 1
        return sum(map(_bracketed_width, node.args))
    if isinstance(node, sympy.Sum):
        return _bracketed_width(node.function) + _limits_width(node)
    if isinstance(node, sympy.binomial):
        return max(widths) + 3
    if isinstance(node, sympy.factorial):
        return _bracketed_width(node.args[0]) + 1
    if isinstance(node, sympy.Piecewise):
        return sum(max(map(_width, column)) for column in zip(*node.args, strict=True)) + 11
    return sum(widths) + 2 * len(widths) + (4 if node.is_Function else -1)


def _bracketed_width(node: Any) -> float:
    return _width(node) + 2 * bool(node.is_Add)


def _limits_width(node: Any) -> float:
    return sum(3 + 0.7 * max(map(_width, limits)) for limits in node.limits)


def _fraction(node: Any) -> tuple[list[Any], list[Any]]:
    """The factors above the line, and those below."""
    pairs = [sympy.fraction(factor) for factor in sympy.Mul.make_args(node)]
    return [a for a, _ in pairs if a != 1], [b for _, b in pairs if b != 1]


def _packed(items: Iterable[tuple[Any, float]], room: float) -> list[list[Any]]:
    """Items with their widths, filled in order into lines that have so much `room`."""
    rows: list[list[Any]] = []
    used = room
    for item, width in items:
        if used + width > room:
            rows.append([])
            used = 0
        rows[-1].append(item)
        used += width
    return rows


def pieces(node: Any, latex: Callable[[Any], str], before: str = "") -> Iterator[Piece]:
    """A formula's LaTeX in pieces that each fit a line, with something written `before` it.

    A formula that is too wide is cut at its outermost operation, and so on inwards.
    """

    def bracketed(part: Any, opening: str, closing: str) -> Iterator[Piece]:
        *rest, (last, width) = pieces(part, latex, opening)
        yield from (*rest, (last + closing, width + 2))

    def factor(part: Any, sign: str) -> Iterator[Piece]:
        if part.is_Add or part.could_extract_minus_sign():
            return bracketed(part, rf"{sign}\bigl(", r"\bigr)")
        return pieces(part, latex, sign)

    if isinstance(node, sympy.Sum) and (len(node.limits) > 1 or _width(node) > _LINE):
        *inner, outer = node.limits
        index, first, last = map(latex, outer)
        yield rf"{before}\sum_{{{index}={first}}}^{{{last}}}", _limits_width(sympy.Sum(1, outer))
        yield from factor(sympy.Sum(node.function, *inner) if inner else node.function, "")
    elif _width(node) <= _LINE:
        yield before + latex(node), _width(node) + 2
    elif node.is_Relational:
        yield from pieces(node.lhs, latex, before)
        yield from pieces(node.rhs, latex, f"{_SIGNS[node.rel_op]} ")
    elif isinstance(node, sympy.And):
        for place, part in enumerate(node.args):
            yield from pieces(part, latex, r"\quad\text{and}\quad " if place else before)
    elif node.is_Add:
        for place, part in enumerate(node.as_ordered_terms()):
            is_negative = part.could_extract_minus_sign() and not (-part).is_Add
            sign = "- " if is_negative else "+ " if place else ""
            yield from pieces(
                -part if is_negative else part, latex, sign if place else before + sign
            )
    elif isinstance(node, sympy.Piecewise):
        for place, (value, condition) in enumerate(node.args):
            yield from pieces(value, latex, r",\ " if place else rf"{before}\bigl(")
            if condition == sympy.true:
                yield r"\text{ otherwise}", 9
            else:
                yield from pieces(condition, latex, r"\text{ if }")
        yield r"\bigr)", 1
    elif node.is_Pow:
        yield from bracketed(node.base, rf"{before}\bigl(", rf"\bigr)^{{{latex(node.exp)}}}")
    elif node.is_Mul:
        top, bottom = _fraction(node)
        if top[:1] == [-1]:
            top, before = top[1:], f"{before}-"
        # A long fraction becomes a product of fractions that each fit.
        tops, bottoms = (
            _packed(((x, _bracketed_width(x)) for x in side), _LINE - 2) for side in (top, bottom)
        )
        while tops or bottoms:
            above, below = (
                sympy.Mul(*side.pop(0) if side else (), evaluate=False) for side in (tops, bottoms)
            )
            if (width := max(_width(above), _width(below))) <= _LINE and below != 1:
                yield rf"{before}\frac{{{latex(above)}}}{{{latex(below)}}}", width + 3
            else:
                yield from factor(above, before)
                if below != 1:
                    yield from bracketed(below, r"\big/ \bigl(", r"\bigr)")
            before = r"\times "
    else:
        yield before + latex(node), _width(node)


def inline(parts: Iterable[Piece]) -> str:
    """The pieces as inline mathematics, which may break between them."""
    return " \\allowbreak\n".join(text for text, _ in parts)


def displayed(parts: Iterable[Piece]) -> str:
    """The pieces as the rows of an alignment."""
    return " \\\\\n& \\quad ".join(map(" ".join, _packed(parts, _LINE + 4)))
