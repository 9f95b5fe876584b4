"""Closed forms and recurrences: guessed case by case, written in binomials, and then proved."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, product
from typing import Any, NamedTuple, TypeAlias

import sympy

from npi_exact import limits
from npi_exact.errors import InputError, short_repr
from npi_exact.symbolic.proving import (
    checker,
    claims,
    evaluation,
    grammar,
    regions,
    search,
    summation,
    terms,
)
from npi_exact.symbolic.proving.checker import Goal
from npi_exact.symbolic.proving.claims import Proof
from npi_exact.symbolic.proving.ranges import Ends, Range, parse_ranges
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
        It is right throughout the ranges. It is a `Piecewise` if a part of them, such as an edge,
        needs another formula or has no closed form.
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
        The right side, in closed form.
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
        proof = _closed(expression, parse_ranges(expression, ranges))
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
        spans = parse_ranges(expression, ranges)
        moving = {x for x in expression.free_symbols if x.name == str(variable)}
        if len(moving) != 1:
            raise InputError(f"the expression needs one variable called {short_repr(variable)}")
        (x,) = moving
        weights = _weights(expression, x, spans)
        values = [expression.subs(x, x + step) for step in range(len(weights))]
        left = sympy.Add(*map(sympy.Mul, weights, values))
        proof = _closed(left, _also_at(spans, x, len(weights) - 1))
    named = (sympy.Function("F")(x + step) for step in range(len(weights)))
    equation = sympy.Eq(sympy.Add(*map(sympy.Mul, weights, named)), proof.claim.rhs, evaluate=False)
    return Recurrence(equation, tuple(weights), proof.claim.rhs, proof.ranges, proof)


@contextmanager
def _refusing(what: str, expression: Any) -> Iterator[None]:
    """Give a search its time limit, and turn its failure into an error that names `what`."""
    if not isinstance(expression, sympy.Expr):
        raise InputError(f"a {what} needs one SymPy expression, not {short_repr(expression)}")
    try:
        with regions.time_limit(2 * limits.PROOF_SECONDS):
            yield
    except (OutOfReach, RecursionError, grammar.Unsupported) as error:
        raise InputError(f"no {what} was proved: {error}") from None


def _also_at(ranges: Sequence[Range], x: Any, steps: int) -> list[Range]:
    """The ranges within which x may be so many steps larger."""

    def tighter(symbol: Any, end: Any, side: int) -> Any:
        """The stricter of an end as it is, and as it is after the steps."""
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
    """The expression's terms on each part of the ranges, with the symbols and the whole region.

    Parts that lie on the fewest edges come first. With `guesses`, sums are replaced by guesses at
    their closed forms.
    """
    reader, region = claims.region_of(ranges, expression)
    pieces = [
        piece
        for part, value in reader.cases(expression, region, {})
        for piece in _simplified(_Piece(part, Goal.of(part, value, "==")), _MOST_LEMMAS * guesses)
    ]
    if not pieces:
        raise OutOfReach("the ranges are empty")
    pieces.sort(
        key=lambda piece: sum(regions.holds(piece.region, -row + 2) for row in piece.region)
    )
    return Symbols(reader, names_floors=False), region, pieces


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
    """The coefficients of a recurrence in x, of the lowest order that Zeilberger's method finds."""
    symbols, _, pieces = _pieces(expression, ranges, guesses=False)
    goal = next((piece.goal for piece in pieces if piece.goal.terms), pieces[0].goal)
    summands = [term for term in goal.terms if term.depth] or goal.terms
    if not summands or any(term.depth > 1 for term in summands):
        raise OutOfReach("it has a sum inside another" if summands else "it is 0")
    place = next(
        i for i, symbol in enumerate(symbols.symbols) if i >= SPARE.stop and str(symbol) == str(x)
    )
    for order in range(1, _HIGHEST_ORDER + 1):
        if weights := summation.zeilberger(summands, -Linear.unit(place, summands[0].size), order):
            side = 1 if weights[-1].leading_coefficient() > 0 else -1
            return [symbols.polynomial(weight * side) for weight in weights]
    raise OutOfReach(f"none has an order of at most {_HIGHEST_ORDER}")


def _closed(expression: Any, ranges: Sequence[Range]) -> Proof:
    """Guess a closed form for an expression, and prove it. The proof's claim has the form.

    Each piece of the ranges gets a few sample points with their exact values. A way of writing one
    piece's terms in binomials is then used for every piece whose samples it fits.
    """
    symbols, region, pieces = _pieces(expression, ranges, guesses=True)
    names = [str(symbol) for symbol in symbols.symbols]
    where = set(range(SPARE.stop, len(names))), len(names)
    samples = [
        [
            (point, _fraction(summation.value_at(goal.terms, point)))
            for point in summation.inner_points(piece_region, *where, 4)
            + summation.first_points(piece_region, *where, 20)
        ]
        for piece_region, goal in pieces
    ]

    @cache
    def fits(formula: Any, piece: int) -> bool:
        """Whether a formula has the right value at each of a piece's sample points."""
        sides_at = evaluation.judge(sympy.Eq(formula, sympy.Symbol(""), evaluate=False))
        cases = (
            dict(zip(["", *names], [value, *point], strict=True)) for point, value in samples[piece]
        )
        return all(sides_at(case).holds for case in cases)

    # Each formula takes all the pieces that it fits, and the first needs no condition.
    branches: list[tuple[Any, Any]] = []
    remaining = list(range(len(pieces)))
    while remaining:
        first, summands = remaining[0], pieces[remaining[0]].goal.terms
        if not samples[first] or any(term.depth or term.domain for term in summands):
            if not branches:
                raise OutOfReach("a sum is not hypergeometric")
            formula, taken = expression, [first]
        else:
            spellings = _spellings(summands, samples[first][0][0], symbols)
            formula = max(
                spellings,
                key=lambda spelling: (
                    fits(spelling, first),
                    sum(fits(spelling, i) for i in remaining),
                ),
            )
            taken = [i for i in remaining if i == first or fits(formula, i)]
        conditions = (_conditions(pieces[i].region, region, symbols) for i in taken)
        branches.insert(0, (formula, sympy.Or(*conditions) if branches else True))
        remaining = [i for i in remaining if i not in taken]
    claim = sympy.Eq(expression, sympy.Piecewise(*branches), evaluate=False)
    grammar.check(claim)  # SymPy has rebuilt it.
    proof = claims.decide(claim, ranges, limits.PROOF_SECONDS, narrows=False)
    if proof.status != "proved":
        raise OutOfReach(f"the guess {plain(claim.rhs)} is {proof.status}")
    return proof


def _fraction(number: Any) -> Any:
    return evaluation.exactly(sympy.Rational(int(number.p), int(number.q)))


def _conditions(part: Region, whole: Region, symbols: Symbols) -> Any:
    """What sets a part off from the whole, with an edge as an equation."""
    rows = regions.essential(part - whole, whole)
    return sympy.And(
        *symbols.conditions(rows | {-row for row in rows if regions.holds(part, -row)})
    )


def _spellings(summands: Sequence[Term], point: Sequence[int], symbols: Symbols) -> list[Any]:
    """Ways to write a total in binomials, the tidiest first."""
    by_term = [islice(_term_spellings(term, point, symbols), _MOST_SPELLINGS) for term in summands]
    numbered = sorted(
        islice(product(*map(enumerate, by_term)), 10**4),
        key=lambda spelling: sum(place for place, _ in spelling),
    )
    return [sympy.Add(*(spelt for _, spelt in spelling)) for spelling in numbered[:_MOST_SPELLINGS]]


def _term_spellings(term: Term, point: Sequence[int], symbols: Symbols) -> Iterator[Any]:
    """Ways to write one term as a rational function times binomials, the tidiest first."""
    net = dict(term.similarity[1])
    forms = {form.slope: form for form, _ in term.factorials if form.slope in net}
    groupings = list(_groupings({form: net[slope] for slope, form in forms.items()}, point))
    fewest = min(left_over for left_over, _ in groupings)
    shortest = sorted(
        (grouping for left_over, grouping in groupings if left_over == fewest), key=len
    )
    tidied = (_tidied(term, grouping) for grouping in shortest[:_MOST_SPELLINGS])
    for binomials in sorted(tidied, key=lambda grouping: _untidiness(term, grouping)):
        rest = symbols.summand(_divided(term, binomials))
        # C(a, b) and C(a, a - b) differ where a is negative, as it may be on an edge.
        choices = [
            [
                sympy.binomial(symbols.form(a), symbols.form(x)) ** e
                for x in sorted(
                    {b, a - b}, key=lambda form: (_length(form), abs(form.constant), form)
                )
            ]
            for a, b, e in binomials
        ]
        yield from (sympy.Mul(rest, *factors) for factors in product(*choices))


def _length(form: Linear) -> int:
    """The sum of the sizes of a form's coefficients, as a measure of how long it is to write."""
    return sum(map(abs, form.slope))


def _tidied(term: Term, binomials: list[_Binomial]) -> list[_Binomial]:
    """Shift the binomials' constants, to take in as much of the rational function as they can."""
    for place in [*range(len(binomials))] * 2:
        top, bottom, e = binomials[place]
        nearby = [(top + a, bottom + b, e) for a, b in product((0, -1, 1), repeat=2)]
        choices = [[*binomials[:place], neighbour, *binomials[place + 1 :]] for neighbour in nearby]
        binomials = min(choices, key=partial(_untidiness, term))
    return binomials


def _groupings(
    factorials: dict[Linear, int], point: Sequence[int]
) -> Iterator[tuple[int, list[_Binomial]]]:
    """Ways to make binomials of factorials, each with the number of those that are left over.

    The factorials map each argument to its exponent. As C(a, b) = a! / (b! (a - b)!), a top is
    matched with a bottom from the other side of the fraction, whenever that leaves fewer.
    """
    regions.check_time()
    factorials = {form: e for form, e in factorials.items() if e}
    if not factorials:
        yield 0, []
        return
    # The largest can only be a top.
    top = max(factorials, key=lambda form: (form.at(point) - form.constant, _length(form)))
    e = 1 if factorials[top] > 0 else -1
    rest, options = factorials | {top: factorials[top] - e}, {}
    for bottom in (form for form in factorials if factorials[form] * e < 0):
        other = next(
            (form for form in factorials if form.slope == (top - bottom).slope), top - bottom
        )
        used = rest | {bottom: rest[bottom] + e}
        used[other] = used.get(other, 0) + e
        if sum(map(abs, used.values())) < sum(map(abs, factorials.values())):
            options[frozenset((bottom, other))] = bottom, used
    for bottom, used in options.values():
        for left_over, binomials in islice(_groupings(used, point), 100):
            yield left_over, [(top, bottom, e), *binomials]
    if not options:
        yield from ((left_over + 1, binomials) for left_over, binomials in _groupings(rest, point))


def _divided(term: Term, binomials: Sequence[_Binomial]) -> Term:
    """What is left of a term when it is divided by these binomials."""
    factorials = [pair for a, b, e in binomials for pair in ((a, -e), (b, e), (a - b, e))]
    return term._replace(factorials=(*term.factorials, *factorials)).collected()


def _untidiness(term: Term, binomials: Sequence[_Binomial]) -> tuple[int, int, int]:
    """A key that is the smaller, the tidier a term is when written with these binomials.

    It counts the factors, then the length of those in the denominator, and then their constants.
    """
    rest = _divided(term, binomials)
    net = dict(rest.similarity[1])
    kept = tuple(pair for pair in rest.factorials if pair[0].slope in net)
    top, bottom = terms.aligned(
        [rest, rest._replace(polynomial=rest.polynomial**0, factorials=kept)]
    )[1]
    shared = top.gcd(bottom).total_degree()
    # A polynomial that divides may be 0 on an edge, so it counts double.
    factors = len(binomials) + top.total_degree() + 2 * bottom.total_degree() - 3 * shared
    below = sum(_length(a) + _length(b) + _length(a - b) for a, b, e in binomials if e < 0)
    return int(factors), below, sum(abs(a.constant) + abs(b.constant) for a, b, _ in binomials)
