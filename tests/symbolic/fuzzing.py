"""Random claims, each built twice: in SymPy, and as plain Python that never sees SymPy's form.

So a claim that SymPy rewrites into another as it is built counts as misread.
"""

import math
import operator
import random
from collections.abc import Callable
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import sympy

import npi_exact as npi

OUTCOMES = "Holds, confirmed", "Fails, confirmed", "Refused", "Undecided", "Out of time", "Wrong"
_RELATIONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
# Each assumption, with the values that it allows.
_ASSUMED = {
    "integer": lambda x: True,
    "positive": lambda x: x > 0,
    "nonnegative": lambda x: x >= 0,
    "negative": lambda x: x < 0,
    "even": lambda x: True,  # No printed range says so.
}


class Twin(NamedTuple):
    symbolic: Any
    plain: Callable


def _choose(top, bottom):
    return 0 if bottom < 0 else math.prod(range(top, top - bottom, -1)) // math.factorial(bottom)


def _applied(symbolic, plain, *parts):
    return Twin(
        symbolic(*(part.symbolic for part in parts)),
        lambda at: plain(*(part.plain(at) for part in parts)),
    )


def _symbol(chance, name):
    assumed = chance.choice(list(_ASSUMED)) if chance.random() < 0.2 else None
    return sympy.Symbol(name, **{assumed: True} if assumed else {}), assumed or "integer"


def _linear(chance, symbols):
    weights = {
        x: chance.choice((-1, 1, 1, 2)) for x in chance.sample(symbols, chance.randint(0, 1))
    }
    weights |= {symbols[-1]: 1} if chance.random() < 0.5 else {}
    constant = chance.randint(-2, 2)
    return Twin(
        sympy.Add(constant, *(c * x for x, c in weights.items())),
        lambda at: constant + sum(c * at[x.name] for x, c in weights.items()),
    )


def _compared(chance, left, right, **options):
    relation = chance.choice(list(_RELATIONS))
    compare = getattr(operator, _RELATIONS[relation])
    return _applied(lambda x, y: sympy.Rel(x, y, relation, **options), compare, left, right)


def _sum(chance, symbols, depth):
    name = chance.choice("iija")  # It may hide a variable or an outer index.
    index = _symbol(chance, name)[0]
    first, last = _linear(chance, symbols), _linear(chance, symbols)
    term = _expression(chance, [*(x for x in symbols if x.name != name), index], depth - 1)

    def total(at):
        start, stop = first.plain(at), last.plain(at) + 1
        terms = (term.plain(at | {name: x}) for x in range(min(start, stop), max(start, stop)))
        return sum(terms) if start <= stop else -sum(terms)

    return Twin(sympy.Sum(term.symbolic, (index, first.symbolic, last.symbolic)), total)


def _product(chance, symbols):
    """It is never reversed, as SymPy may cancel the pole that a factor of 0 would then give."""
    index = sympy.Symbol("h")
    first, other = _linear(chance, symbols), _linear(chance, symbols)
    last = _applied(lambda x, y: sympy.Max(x - 1, y), lambda x, y: max(x - 1, y), first, other)
    x, y = (_linear(chance, [*symbols, index]) for _ in range(2))
    factor = _applied(operator.mul, operator.mul, x, y)

    def total(at):
        span = range(first.plain(at), last.plain(at) + 1)
        return math.prod(factor.plain(at | {"h": h}) for h in span)

    return Twin(sympy.Product(factor.symbolic, (index, first.symbolic, last.symbolic)), total)


def _expression(chance, symbols, depth):
    x, y = _linear(chance, symbols), _linear(chance, symbols)
    kind = chance.choice(("sum", "sum", "add", "times", "pieces", "leaf")) if depth else "leaf"
    if kind == "sum":
        return _sum(chance, symbols, depth)
    if kind != "leaf":
        left, right = (_expression(chance, symbols, own) for own in (depth - 1, 0))
        if kind != "pieces":
            join = operator.add if kind == "add" else operator.mul
            return _applied(join, join, left, right)
    share = Fraction(chance.randint(1, 7), chance.choice((2, 3, 4, 5)))
    typed = float(share) if chance.random() < 0.3 else sympy.Rational(share)
    leaves = [
        (lambda x, y: x, lambda x, y: x),
        (sympy.binomial, _choose),
        (sympy.Max, max),
        (lambda x, y: sympy.Abs(x), lambda x, y: abs(x)),
        (lambda x, y: sympy.Mod(x, 3), lambda x, y: x % 3),
        (lambda x, y: (-1) ** x, lambda x, y: Fraction(-1) ** x),
        (lambda x, y: 2**x, lambda x, y: Fraction(2) ** x),
        (lambda x, y: x ** sympy.Abs(y), lambda x, y: x ** abs(y)),
        (lambda x, y: sympy.floor(typed * x), lambda x, y: math.floor(share * x)),
    ]
    if kind == "leaf":
        if chance.random() < 0.1:
            return _product(chance, symbols)
        if chance.random() < 0.75:
            return _applied(*chance.choice(leaves), x, y)
        left, right = (_applied(*chance.choice(leaves), y, x) for _ in range(2))
    return _applied(
        lambda test, yes, no: sympy.Piecewise((yes, test), (no, True)),
        lambda test, yes, no: yes if test else no,
        *(_compared(chance, x, y), left, right),
    )


def outcomes(seed, seconds):
    """What `prove` and `conjecture` make of one random claim."""
    chance = random.Random(seed)
    variables = dict(_symbol(chance, name) for name in "ab")
    sides = [_expression(chance, list(variables), chance.randint(0, top)) for top in (4, 1)]
    if chance.random() < 0.1:  # The same pole on both sides.
        pole = Twin(1 / (next(iter(variables)) - 2), lambda at: Fraction(1, at["a"] - 2))
        sides = [_applied(operator.add, operator.add, side, pole) for side in sides]
    claim = _compared(chance, *sides, evaluate=False)
    starts = {x.name: chance.randint(-3, 2) for x in variables if x in claim.symbolic.free_symbols}
    ends = {name: (first, first + chance.randint(0, 5)) for name, first in starts.items()}
    endless = {x: (own[0], None) if chance.random() < 0.6 else own for x, own in ends.items()}

    def is_true(case):
        try:
            return claim.plain(unseen | case)
        except ZeroDivisionError:
            return False

    def cases(ranges):
        spans = (range(first, 8 if last is None else last + 1) for first, last in ranges.values())
        every = (dict(zip(ranges, point, strict=True)) for point in product(*spans))
        return [case for case in every if is_allowed(case)]

    def is_allowed(case):
        return all(_ASSUMED[own](case[x.name]) for x, own in variables.items() if x.name in case)

    def judged(tool, ranges, **options):
        try:
            found = tool(claim.symbolic, **ranges, **options)
        except npi.InputError as error:
            return "Wrong" if "no case" in str(error) and cases(ranges) else "Refused"
        if getattr(found, "status", None) == "undecided":
            return "Out of time" if "time limit" in found.reason else "Undecided"
        if (case := found.counterexample) is None:
            is_right = cases(ranges) and all(map(is_true, cases(ranges)))
            return "Holds, confirmed" if is_right else "Wrong"
        is_right = case.keys() == ranges.keys() and is_allowed(case) and not is_true(case)
        if is_right and found.left is not None:
            is_right = [found.left, found.right] == [side.plain(unseen | case) for side in sides]
        return "Fails, confirmed" if is_right else "Wrong"

    # SymPy may cancel a variable, which then has any value that its assumption allows.
    unseen = {x.name: -4 if own == "negative" else 4 for x, own in variables.items()}
    return {
        "prove": judged(npi.verify.prove, endless, seconds=seconds),
        "conjecture": judged(npi.verify.conjecture, ends),
    }
