"""Closed forms and recurrences: guessed case by case, written in binomials, and then proved."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias

import sympy

from npi_exact import limits
from npi_exact.errors import InputError, short_repr
from npi_exact.symbolic.proving import (
    checker,
    claims,
    evaluation,
    regions,
    search,
    summation,
    terms,
)
from npi_exact.symbolic.proving.checker import Goal
from npi_exact.symbolic.proving.claims import Ends, Proof, Range
from npi_exact.symbolic.proving.reading import SPARE
from npi_exact.symbolic.proving.regions import Linear, OutOfReach, Region
from npi_exact.symbolic.proving.terms import Term
from npi_exact.symbolic.proving.writing import Symbols, plain

# A top, a bottom, and an exponent.
_Binomial: TypeAlias = tuple[Linear, Linear, int]
_HIGHEST_ORDER, _MOST_LEMMAS, _MOST_SPELLINGS = 3, 12, 32


@dataclass(frozen=True, repr=False)
class ClosedForm:
    """The result of `closed_form`.

    Attributes
    ----------
    expression : sympy.Expr
        It has no sum. If an edge needs a formula of its own, it is a `Piecewise`.
    ranges : str
        The ranges throughout which it is proved.
    proof : Proof
        The proof that it equals the original expression there.

    Examples
    --------
    >>> import npi_exact as npi
    >>> from sympy.abc import k, m, n
    >>> npi.symbolic.closed_form(npi.symbolic.at_least(m, n=n, m=m, intervals=k)).expression
    binomial(k + m - 1, m)/binomial(m + n, m)
    """

    expression: Any
    ranges: str
    proof: Proof

    def __repr__(self) -> str:
        return f"{plain(self.expression)}\nfor {self.ranges}"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {sympy.latex(self.expression)}$ for {self.ranges}"


@dataclass(frozen=True, repr=False)
class Recurrence:
    """The result of `recurrence`: c0 F(x) + c1 F(x + 1) + ... = right.

    Attributes
    ----------
    expression : sympy.Eq
        The recurrence, with the function F for the original expression.
    coefficients : tuple of sympy.Expr
        The polynomials c0, c1 and so on.
    right : sympy.Expr
        The right side, which has no sum.
    ranges : str
        The ranges throughout which it is proved.
    proof : Proof
        Its proof, whose `claim` has the original expression in place of F.

    Examples
    --------
    >>> import npi_exact as npi
    >>> from sympy import Sum, binomial
    >>> from sympy.abc import i, n
    >>> npi.symbolic.recurrence(Sum(binomial(n, i) ** 2, (i, 0, n)), n).coefficients
    (-4*n - 2, n + 1)
    """

    expression: Any
    coefficients: tuple[Any, ...]
    right: Any
    ranges: str
    proof: Proof

    __repr__, _repr_latex_ = ClosedForm.__repr__, ClosedForm._repr_latex_


def closed_form(expression: Any, /, **ranges: Ends) -> ClosedForm:
    """Write an expression without sums, in binomials. What cannot be proved is refused.

    Parameters
    ----------
    expression : sympy.Expr
        Any that `verify.prove` reads.
    **ranges : (first, last), int or range
        The variables' ranges, as for `verify.prove`.

    Returns
    -------
    ClosedForm
        The formula, and its proof for all integers in the ranges.

    Examples
    --------
    >>> import npi_exact as npi
    >>> from sympy.abc import k, m, n
    >>> npi.symbolic.closed_form(npi.symbolic.at_least(1, n=n, m=m, intervals=k))
    1 - C(-k + m + n, m)/C(m + n, m)
    for n >= 1, m >= 1, 0 <= k <= n + 1
    """
    with _refusing("closed form", expression):
        proof = _closed(expression, claims.parse_ranges(expression, ranges))
    return ClosedForm(proof.claim.rhs, proof.ranges, proof)


def recurrence(expression: Any, variable: Any, /, **ranges: Ends) -> Recurrence:
    """Find a linear recurrence by Zeilberger's algorithm. What cannot be proved is refused.

    Parameters
    ----------
    expression : sympy.Expr
        Any that `verify.prove` reads, with no sum inside another.
    variable : sympy.Symbol or str
        The variable that moves.
    **ranges : (first, last), int or range
        The variables' ranges, as for `verify.prove`.

    Returns
    -------
    Recurrence
        One of order at most 3, proved wherever all its values of F are within the ranges.

    Examples
    --------
    >>> import npi_exact as npi
    >>> from sympy.abc import k, m, n, v
    >>> npi.symbolic.recurrence(npi.symbolic.at_least(v, n=n, m=m, intervals=k), m).coefficients
    (-1, 1)
    """
    with _refusing("recurrence", expression):
        own = claims.parse_ranges(expression, ranges)
        moving = {x for x in expression.free_symbols if x.name == str(variable)}
        if len(moving) != 1:
            raise InputError(f"the expression needs one variable called {short_repr(variable)}")
        (x,) = moving
        weights = _weights(expression, x, own)
        values = [expression.subs(x, x + step) for step in range(len(weights))]
        left = sympy.Add(*map(sympy.Mul, weights, values))
        proof = _closed(left, _also_at(own, x, len(weights) - 1))
    named = (sympy.Function("F")(x + step) for step in range(len(weights)))
    equation = sympy.Eq(sympy.Add(*map(sympy.Mul, weights, named)), proof.claim.rhs, evaluate=False)
    return Recurrence(equation, tuple(weights), proof.claim.rhs, proof.ranges, proof)


@contextmanager
def _refusing(what: str, expression: Any) -> Iterator[None]:
    if not isinstance(expression, sympy.Expr):
        raise InputError(f"a {what} needs one SymPy expression, not {short_repr(expression)}")
    try:
        with regions.time_limit(2 * limits.PROOF_SECONDS):
            yield
    except (OutOfReach, RecursionError) as error:
        raise InputError(f"no {what} was proved: {error}") from None


def _also_at(ranges: Sequence[Range], x: Any, steps: int) -> list[Range]:
    """The ranges within which x may be so many steps larger."""

    def tighter(symbol: Any, end: Any, side: int) -> Any:
        if end is None:
            return None
        later = end.subs(x, x + steps) - steps * (symbol.name == x.name)
        return later if (side * (later - end)).is_positive else end

    return [Range(y, tighter(y, first, 1), tighter(y, last, -1)) for y, first, last in ranges]


class _Piece(NamedTuple):
    """A part of the ranges, and the expression's terms there."""

    region: Region
    goal: Goal


def _pieces(
    expression: Any, ranges: Sequence[Range], guesses: bool
) -> tuple[Symbols, Region, list[_Piece]]:
    """Those that lie on the fewest edges come first."""
    reader, region = claims.region_of(ranges, expression)
    found = [
        piece
        for part, value in reader.cases(expression, region, {})
        for piece in _simplified(_Piece(part, Goal.of(part, value, "==")), _MOST_LEMMAS * guesses)
    ]
    if not found:
        raise OutOfReach("the ranges are empty")
    found.sort(key=lambda own: sum(regions.holds(own.region, -row + 2) for row in own.region))
    return Symbols(reader, names_floors=False), region, found


def _simplified(piece: _Piece, lemmas: int) -> Iterator[_Piece]:
    """Apply the rules that keep the variables' meaning. A guess is taken on trust for now."""
    region, goal = piece
    if regions.is_empty(goal.region):
        return
    rule = search.simplification(goal)
    if isinstance(rule, checker.SplitCases):
        for row, premise in zip((~rule.form, rule.form), rule.premises(goal), strict=True):
            yield from _simplified(_Piece(region | {row}, premise), lemmas)
    elif isinstance(rule, checker.Telescope) or (
        isinstance(rule, checker.Substitute) and not rule.value[rule.x]
    ):
        yield from _simplified(_Piece(region, *rule.premises(goal)), lemmas)
    elif lemmas and (lemma := next(search.closing_lemmas(goal), None)):
        yield from _simplified(_Piece(region, lemma.premises(goal)[1]), lemmas - 1)
    else:
        yield piece


def _weights(expression: Any, x: Any, ranges: Sequence[Range]) -> list[Any]:
    symbols, _, pieces = _pieces(expression, ranges, guesses=False)
    goal = next((piece.goal for piece in pieces if piece.goal.terms), pieces[0].goal)
    summands = [term for term in goal.terms if term.depth] or goal.terms
    if not summands or any(term.depth > 1 for term in summands):
        raise OutOfReach("it has a sum inside another" if summands else "it is 0")
    place = next(
        i for i, own in enumerate(symbols.symbols) if i >= SPARE.stop and str(own) == str(x)
    )
    for order in range(1, _HIGHEST_ORDER + 1):
        if weights := summation.zeilberger(summands, -Linear.unit(place, summands[0].size), order):
            side = 1 if weights[-1].leading_coefficient() > 0 else -1
            return [symbols.polynomial(weight * side) for weight in weights]
    raise OutOfReach(f"none has an order of at most {_HIGHEST_ORDER}")


def _closed(expression: Any, ranges: Sequence[Range]) -> Proof:
    symbols, region, pieces = _pieces(expression, ranges, guesses=True)
    if any(term.depth or term.domain for piece in pieces for term in piece.goal.terms):
        raise OutOfReach("a sum is not hypergeometric, at least in a part of the ranges")
    size = len(symbols.symbols)
    everything = set(range(SPARE.stop, size))
    points = [
        summation.inner_points(own, everything, size, 4)
        + summation.first_points(own, everything, size, 25)
        for own, _ in pieces
    ]

    def covered(formula: Any) -> set[int]:
        """The pieces on whose points the formula has the right values."""
        value = evaluation.judge(sympy.Eq(formula, sympy.Dummy("value"), evaluate=False))
        names = [str(symbol) for symbol in symbols.symbols]

        def is_right(piece: _Piece, point: Sequence[int]) -> bool:
            case = dict(zip(names[SPARE.stop :], point[SPARE.stop :], strict=True))
            return value(
                case | {"value": _fraction(summation.value_at(piece.goal.terms, point))}
            ).holds

        return {i for i, own in enumerate(pieces) if all(is_right(own, p) for p in points[i])}

    # Each formula takes all the pieces that it fits, and the first needs no condition.
    branches, left = [], set(range(len(pieces)))
    while left:
        first = min(left)
        spellings = _in_binomials(pieces[first].goal.terms, points[first][:1], symbols)
        formula = max(
            spellings, key=lambda own: (first in (found := covered(own)), len(found & left))
        )
        taken = (covered(formula) & left) | {first}
        rows = (regions.essential(pieces[i].region - region, region) for i in sorted(taken))
        condition = sympy.Or(*(sympy.And(*_conditions(own, region, symbols)) for own in rows))
        branches.insert(0, (formula, condition if branches else True))
        left -= taken
    claim = sympy.Eq(expression, sympy.Piecewise(*branches), evaluate=False)
    proof = claims.decide(claim, ranges, limits.PROOF_SECONDS, narrows=False)
    if proof.status != "proved":
        raise OutOfReach(f"the guess {plain(claim.rhs)} is {proof.status}")
    return proof


def _fraction(number: Any) -> Any:
    return evaluation.exactly(sympy.Rational(int(number.p), int(number.q)))


def _conditions(rows: Region, region: Region, symbols: Symbols) -> list[Any]:
    """An edge is written as an equation."""
    return symbols.conditions(rows | {-row for row in rows if regions.holds(region | rows, -row)})


def _in_binomials(
    summands: Sequence[Term], points: Sequence[Sequence[int]], symbols: Symbols
) -> list[Any]:
    """Ways to write a total. C(a, b) and C(a, a - b) differ where a is negative, as on an edge."""
    by_term = []
    for term in summands:
        net = dict(term.similarity[1])
        forms = {form.slope: form for form, _ in term.factorials if form.slope in net}
        binomials = _grouped(
            {form: net[slope] for slope, form in forms.items()}, points[0] if points else ()
        )[1]
        for place in [*range(len(binomials))] * 2:
            top, bottom, e = binomials[place]
            nearby = [(top + a, bottom + b, e) for a, b in product((0, -1, 1, -2, 2), repeat=2)]
            choices = [[*binomials[:place], own, *binomials[place + 1 :]] for own in nearby]
            binomials = min(choices, key=lambda own: _untidiness(term, own))
        rest = symbols.summand(_divided(term, binomials))
        bottoms = (
            sorted({b, a - b}, key=lambda form: len(form.variables)) for a, b, _ in binomials
        )
        by_term.append(
            [
                sympy.Mul(
                    rest,
                    *(
                        sympy.binomial(symbols.form(a), symbols.form(b)) ** e
                        for (a, _, e), b in zip(binomials, own, strict=True)
                    ),
                )
                for own in islice(product(*bottoms), _MOST_SPELLINGS)
            ]
        )
    return [sympy.Add(*own) for own in islice(product(*by_term), _MOST_SPELLINGS)]


def _grouped(factorials: dict[Linear, int], point: Sequence[int]) -> tuple[int, list[_Binomial]]:
    """Binomials that use up most of the factorials, and a cost that counts each one left as 3."""
    regions.check_time()
    factorials = {form: e for form, e in factorials.items() if e}
    if not factorials:
        return 0, []
    # The largest can only be a top.
    top = max(factorials, key=lambda form: (form.at(point) - form.constant, len(form.variables)))
    e = 1 if factorials[top] > 0 else -1
    rest = factorials | {top: factorials[top] - e}
    options = []
    for bottom in (form for form in factorials if factorials[form] * e < 0):
        other = next(
            (form for form in factorials if form.slope == (top - bottom).slope), top - bottom
        )
        used = rest | {bottom: rest[bottom] + e}
        used[other] = used.get(other, 0) + e
        if sum(map(abs, used.values())) < sum(map(abs, factorials.values())):
            cost, binomials = _grouped(used, point)
            options.append((cost + 1, [(top, bottom, e), *binomials]))
    if not options:
        cost, binomials = _grouped(rest, point)
        options.append((cost + 3, binomials))
    return min(options)


def _divided(term: Term, binomials: Sequence[_Binomial]) -> Term:
    factorials = [pair for a, b, e in binomials for pair in ((a, -e), (b, e), (a - b, e))]
    return term._replace(factorials=(*term.factorials, *factorials)).collected()


def _untidiness(term: Term, binomials: Sequence[_Binomial]) -> tuple[int, int]:
    """The degree of the rational function that stands beside the binomials, and their constants."""
    rest = _divided(term, binomials)
    net = dict(rest.similarity[1])
    kept = tuple(pair for pair in rest.factorials if pair[0].slope in net)
    top, bottom = terms.aligned(
        [rest, rest._replace(polynomial=rest.polynomial**0, factorials=kept)]
    )[1]
    degree = top.total_degree() + bottom.total_degree() - 2 * top.gcd(bottom).total_degree()
    return int(degree), sum(abs(a.constant) + abs(b.constant) for a, b, _ in binomials)
