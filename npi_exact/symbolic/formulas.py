"""Equations (1) to (9) and (13) to (20) as SymPy expressions, closed forms, and related events.

Edges are separate pieces, never left to the sums: `simplify` turns C(-1, 0) = 1 into 0.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any, Literal, NamedTuple, TypeAlias, cast, get_args

import mpmath
import sympy
from sympy import Expr, Piecewise, Sum, binomial
from sympy.concrete.summations import eval_sum_direct

from npi_exact import limits
from npi_exact.core import criterion, equations, parsing
from npi_exact.errors import InputError, listed, one_of, short_repr
from npi_exact.symbolic.proportions import Required, as_proportion
from npi_exact.symbolic.proving import evaluation, grammar
from npi_exact.symbolic.proving.regions import Linear, is_empty

GroupPosition: TypeAlias = Literal["first", "middle", "last"]

_GUARD_DIGITS = 30
# Dummies, so that a user's own i or j is never captured by a sum.
_COUNT, _INTERVAL = sympy.Dummy("i", integer=True), sympy.Dummy("j", integer=True)


class Formulas(NamedTuple):
    """The expressions for a lower and an upper probability, as a named tuple.

    Attributes
    ----------
    lower : sympy.Expr
        The lower probability.
    upper : sympy.Expr
        The upper probability.

    Examples
    --------
    >>> import npi_exact as npi
    >>> lower, upper = npi.symbolic.group_bounds(2, n=4, m=3, required=1)
    >>> upper - lower
    6/35
    """

    lower: Expr
    upper: Expr

    def _repr_latex_(self) -> str:
        lower, upper = map(sympy.latex, self)
        return rf"$\displaystyle \underline{{P}} = {lower}, \quad \overline{{P}} = {upper}$"


def _integer(value: Any, name: str, least: int | None = None, most: Expr | None = None) -> Expr:
    """An expression as it is, or a checked whole number."""
    if isinstance(value, sympy.Expr) and not value.is_Number:
        return value
    limit = int(most) if most is not None and most.is_Integer else None
    number = str(value) if isinstance(value, sympy.Float) else value
    return sympy.Integer(parsing.whole(number, name, least, limit))


def _sizes(n: Any, m: Any) -> tuple[Expr, Expr]:
    return _integer(n, "n", 0), _integer(m, "m", 1)


class DirectSum(Sum):  # type: ignore[misc]
    """A sum that `doit` adds term by term, once its limits are numbers.

    Past 100 terms SymPy's own looks for a closed form, which can be wrong where a binomial is 0.
    """

    def doit(self, **hints: Any) -> Expr:
        *inner, (index, first, last) = self.limits
        if not (first.is_Integer and last.is_Integer):
            return self
        term = self.func(self.function, *inner) if inner else self.function
        sign, indices = (
            (1, range(first, last + 1)) if first <= last else (-1, range(last + 1, first))
        )
        terms = (term.xreplace({index: sympy.Integer(i)}).doit(**hints) for i in indices)
        return sign * sympy.Add(*terms)


def _is_possible(inequalities: Iterable[Any]) -> bool:
    """Whether whole numbers may meet all the inequalities. Only False is certain.

    They become rows for the prover's test of an empty region. A term that is not linear counts as
    one more unknown, and a row with a term that need not be whole is left out.
    """
    given = [inequality for inequality in inequalities if inequality is not sympy.true]
    if sympy.false in given:
        return False
    rows = []  # Each is at least 0.
    for inequality in given:
        difference = (inequality.gts - inequality.lts).expand().as_content_primitive()[1]
        rows.append(difference - int(inequality.rel_op in ("<", ">")))
        # A required count is at most its m.
        rows += (count.args[1] - count for count in difference.atoms(Required))
    terms = {term for row in rows for term in row.as_coefficients_dict()} - {sympy.S.One}
    unknowns = sorted(terms, key=sympy.default_sort_key)
    for x in unknowns:
        signs = [(x - 1, x.is_positive), (x, x.is_nonnegative)]
        signs += [(-x - 1, x.is_negative), (-x, x.is_nonpositive)]
        rows += (row for row, is_assumed in signs if is_assumed)
    whole = {x for x in unknowns if x.is_polynomial() or x.is_integer} | {sympy.S.One}
    return not is_empty(
        frozenset(
            Linear(int(row.get(x, 0)) for x in (*unknowns, sympy.S.One))
            for row in (row.as_coefficients_dict() for row in rows)
            if all(x in whole and c.is_Integer for x, c in row.items())
        )
    )


def _piecewise(ranges: Sequence[Any], *edges: tuple[Any, ...], otherwise: Any) -> Expr:
    """A Piecewise without what the ranges rule out.

    An edge is a value, and then some inequalities of which any one selects it.
    """
    # Ranges that nothing meets would rule out every branch.
    known = list(ranges) if _is_possible(ranges) else []
    pieces: list[tuple[Any, Any]] = []
    for value, *conditions in edges:
        possible = [condition for condition in conditions if _is_possible([*known, condition])]
        known += (~condition for condition in possible)
        if not _is_possible(known):
            return Piecewise(*pieces, (value, True))
        pieces.append((value, sympy.Or(*possible)))
    return Piecewise(*pieces, (otherwise, True))


def evaluate(formula: Expr, /, **values: Any) -> Fraction:
    """A formula's exact value. This is far quicker than ``subs`` and ``doit``.

    Parameters
    ----------
    formula : sympy.Expr
        One expression, such as a lower probability.
    **values : number or str
        A value for each symbol, by its name. A float means the decimal that was typed.

    Returns
    -------
    fractions.Fraction
        The value.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m, k, v = sympy.symbols("n m k v")
    >>> formula = npi.symbolic.at_least(v, n=n, m=m, intervals=k)
    >>> npi.symbolic.evaluate(formula, n=999, m=501, k=500, v=251)
    Fraction(1, 2)
    """
    if not isinstance(formula, Expr):
        raise InputError(
            f"give one SymPy expression, such as a .lower or an .upper, not {short_repr(formula)}"
        )
    grammar.check_formula(formula)
    names = sorted({symbol.name for symbol in formula.free_symbols})
    numbers = {one_of("symbol", name, names): _exact(values[name], name) for name in values}
    if missing := [name for name in names if name not in numbers]:
        raise InputError(f"the formula needs a value for {listed(missing)}")
    for symbol in formula.free_symbols:
        grammar.check_value(symbol, numbers[symbol.name])
    try:
        value = evaluation.compiled(formula)(numbers)
    except InputError:
        raise
    except (ArithmeticError, TypeError, ValueError) as error:  # SymPy's functions raise all three.
        raise InputError(f"the formula is undefined at these values: {error}") from None
    if isinstance(value, Expr) and not value.is_Rational:
        raise InputError(f"SymPy's value for the formula is not a fraction: {short_repr(value)}")
    return parsing.exact(value, "the formula's value")


def _exact(value: Any, name: str) -> Fraction:
    """A symbol's value as a fraction. A float that seems to have been rounded is refused."""
    number = parsing.exact(value, name)
    try:
        evaluation.exactly(value)
    except InputError:
        raise InputError(
            f"{name} is the rounded float {value}: give a Fraction, or text such as '1/3'"
        ) from None
    return number


def required(proportion: Any, m: Any) -> Expr:
    """The fewest of `m` individuals that make up at least `proportion` of them.

    Parameters
    ----------
    proportion : number, str or sympy.Expr
        Above 0 and at most 1. A float means the decimal that was typed.
    m : int or sympy.Expr
        The number of future observations.

    Returns
    -------
    sympy.Expr
        The ceiling of proportion * m, which stays exact if a float is substituted.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> alpha = sympy.Symbol("alpha")
    >>> npi.symbolic.required(alpha, 25).subs(alpha, 0.28)
    7
    """
    return Required(as_proportion(proportion), _integer(m, "m", 1))


def ordering_probability(*, n: Any, m: Any) -> Expr:
    """The probability of each ordering of past and future observations: Equation (1).

    Parameters
    ----------
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.

    Returns
    -------
    sympy.Expr
        One over the number of orderings.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m = sympy.symbols("n m")
    >>> npi.symbolic.ordering_probability(n=n, m=m)
    1/binomial(m + n, n)
    """
    n, m = _sizes(n, m)
    return 1 / binomial(n + m, n)


def orderings_with_rank(r: Expr, n: Expr, m: Expr, j: Expr, choose: Any = binomial) -> Expr:
    """The numerator of Equation (2)."""
    return choose(j + r - 2, j - 1) * choose(n - j + 1 + m - r, n - j + 1)


def orderings_with_count(i: Expr, n: Expr, m: Expr, k: Expr, choose: Any = binomial) -> Expr:
    """The numerator of one term of Equation (3)."""
    return choose(k - 1 + i, i) * choose(n - k + m - i, m - i)


def order_statistic(r: Any, *, n: Any, m: Any, interval: Any) -> Expr:
    """The probability that a future order statistic falls in an interval: Equation (2).

    Parameters
    ----------
    r : int or sympy.Expr
        The rank among the future observations, from 1 (the smallest) to `m`.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    interval : int or sympy.Expr
        The interval, from 1 (the lowest) to n + 1.

    Returns
    -------
    sympy.Expr
        The probability.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.order_statistic(1, n=4, m=3, interval=2)
    2/7
    """
    n, m = _sizes(n, m)
    r, j = _integer(r, "r", 1, m), _integer(interval, "interval", 1, n + 1)
    return orderings_with_rank(r, n, m, j) / binomial(n + m, n)


def at_least(v: Any, *, n: Any, m: Any, intervals: Any) -> Expr:
    """The probability of at least `v` future observations in so many intervals: Equation (3).

    Parameters
    ----------
    v : int or sympy.Expr
        The least number of future observations.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    intervals : int or sympy.Expr
        How many of the n + 1 intervals count: k.

    Returns
    -------
    sympy.Expr
        A number or, while symbols remain, a piecewise sum that `evaluate` works out.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> k = sympy.Symbol("k")
    >>> formula = npi.symbolic.at_least(1, n=4, m=3, intervals=k)
    >>> [str(npi.symbolic.evaluate(formula, k=value)) for value in (0, 2, 5)]
    ['0', '5/7', '1']
    """
    n, m = _sizes(n, m)
    v, k = _integer(v, "v"), _integer(intervals, "intervals")
    return _at_least(v, n, m, k, [n >= 0, m >= 1])


def _at_least(v: Expr, n: Expr, m: Expr, k: Expr, ranges: Sequence[Any]) -> Expr:
    inner = Sum(orderings_with_count(_COUNT, n, m, k), (_COUNT, v, m)) / binomial(n + m, n)
    edges = (0, v > m), (1, v <= 0, k > n), (0, k <= 0)
    return _settled(_piecewise(ranges, *edges, otherwise=inner))


def joint_order_statistics(intervals: Mapping[Any, Any], *, n: Any, m: Any) -> Expr:
    """The probability that several future order statistics all fall in their intervals.

    Parameters
    ----------
    intervals : mapping
        From each rank, 1 to `m`, to an interval's number, 1 to n + 1, or to a run of intervals:
        ``(first, last)`` or a range. Write symbolic ranks from the lowest to the highest: the
        formula holds where they are in that order.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.

    Returns
    -------
    sympy.Expr
        A product of binomials, with a sum for each run.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m, s, v = sympy.symbols("n m s v")
    >>> npi.symbolic.joint_order_statistics({v: s + 1, v + 1: s + 1}, n=n, m=m)
    binomial(s + v - 1, s)*binomial(m + n - s - v - 1, n - s)/binomial(m + n, n)
    """
    n, m = _sizes(n, m)
    if not isinstance(intervals, Mapping):
        raise InputError(
            f"give each rank's interval, as in {{1: 2, 3: 4}}, not {short_repr(intervals)}"
        )
    runs = [(_integer(r, "a rank", 1, m), *_run(run, n)) for r, run in intervals.items()]
    ranges = [n >= 0, m >= 1]
    # `stops` has each rank with its interval, in the order of the ranks. A run of intervals gets an
    # index, which is summed over at the end.
    sums: list[tuple[Expr, Expr, Expr]] = []
    stops: list[tuple[Expr, Expr]] = []
    for r, first, last in runs:
        j = first if first == last else sympy.Dummy(f"j{len(sums) + 1}", integer=True)
        sums += [] if first == last else [(j, first, last)]
        ranges += [r >= 1, r <= m, first >= 1, first <= j, j <= last, last <= n + 1]
        higher = (at for at, (rank, _) in enumerate(stops) if not _is_possible([*ranges, r > rank]))
        stops.insert(next(higher, len(stops)), (r, j))
    # Between rank r in interval i and rank s in interval j lie s - r - 1 future and j - i past
    # observations, in any order. The two ends of the line count as stops too.
    steps = list(pairwise([(0, sympy.S.One), *stops, (m + 1, n + 1)]))
    ways = sympy.Mul(*(binomial(s - r - 1 + j - i, j - i) for (r, i), (s, j) in steps))
    ways = _piecewise(ranges, (0, *(j < i for (_, i), (_, j) in steps)), otherwise=ways)
    for ends in sums:
        ways = DirectSum(ways, ends)
    return _settled(ways / binomial(n + m, n))


def _run(run: Any, n: Expr) -> tuple[Expr, Expr]:
    """The first and the last of a run of intervals. One interval alone is both."""
    if isinstance(run, range) and run.step == 1 and run:
        run = run[0], run[-1]
    given = run if isinstance(run, tuple | list) else [run]
    ends = [_integer(end, "an interval", 1, n + 1) for end in given]
    if len(ends) not in (1, 2) or (ends[-1] - ends[0]).is_negative:
        raise InputError(f"a run of intervals is (first, last), not {short_repr(run)}")
    return ends[0], ends[-1]


def count_in(first: Any, last: Any, *, successes: Any, n: Any, m: Any) -> Formulas:
    """Bounds on the number of successes in `m` future trials being from `first` to `last`.

    Parameters
    ----------
    first : int or sympy.Expr
        The least count of the run, from 0 to `m`.
    last : int or sympy.Expr
        The greatest count of the run, from `first` to `m`.
    successes : int or sympy.Expr
        The number of successes in the past trials, from 0 to `n`.
    n : int or sympy.Expr
        The number of past trials.
    m : int or sympy.Expr
        The number of future trials.

    Returns
    -------
    Formulas
        The `lower` and the `upper` probability, as in `npi_exact.count_in`.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.count_in(1, 2, successes=2, n=4, m=3)
    Formulas(lower=16/35, upper=27/35)
    """
    n, m = _sizes(n, m)
    s, a = _integer(successes, "successes", 0, n), _integer(first, "first", 0, m)
    b = _integer(last, "last", int(a) if a.is_Integer else 0, m)
    ranges = [s >= 0, s <= n, m >= 1, a >= 0, a <= b, b <= m]
    # A difference of two tails would be shorter, but in floating point it loses a small result.
    too_few_failures = binomial(n - s + m - b - 1, n - s)

    def orderings(excluded: Any, *case: Any) -> Expr:
        """The orderings with a to b successes, less the `excluded` ways to place the rest."""
        rest = binomial(n - s + m - _COUNT, m - _COUNT) - excluded
        no_success = _piecewise(
            [*ranges, *case, s <= 0], (0, a > 0), otherwise=rest.subs(_COUNT, 0)
        )
        inner = DirectSum(binomial(s - 1 + _COUNT, _COUNT) * rest, (_COUNT, a, b))
        return _piecewise([*ranges, *case], (no_success, s <= 0), otherwise=inner)

    # The upper bound adds the orderings in which rank a falls in the interval of doubt, s + 1.
    in_doubt = _piecewise(ranges, (0, a <= 0), otherwise=orderings_with_rank(a, n, m, s + 1))
    lower = _piecewise(
        ranges,
        (orderings(0, b >= m), b >= m),
        otherwise=orderings(too_few_failures, b < m),
    )
    upper = orderings(0) + in_doubt
    return Formulas(*(_settled(count / binomial(n + m, n)) for count in (lower, upper)))


def precedence(r: Any, s: Any, *, x: Iterable[Any], y: Iterable[Any], m: Any) -> Formulas:
    """Bounds on X(r) < Y(s), for future order statistics of two independent groups.

    Parameters
    ----------
    r : int or sympy.Expr
        The rank among the future observations of X, from 1 to its m.
    s : int or sympy.Expr
        The rank among the future observations of Y, from 1 to its m.
    x : iterable of numbers
        The past observations of X, or their ranks among both groups.
    y : iterable of numbers
        Those of Y. As in `select`, a tie with X counts for the upper probability only.
    m : int, sympy.Expr or a pair of them
        The number of future observations: one for both groups, or that of X and that of Y.

    Returns
    -------
    Formulas
        The `lower` and the `upper` probability.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.precedence(1, 1, x=[1, 4], y=[2, 3, 5], m=1)
    Formulas(lower=1/3, upper=5/6)
    """
    sizes = [_integer(size, "m", 1) for size in (m if isinstance(m, tuple | list) else (m, m))]
    if len(sizes) != 2:
        raise InputError(f"m is one size, or one for x and one for y, not {short_repr(m)}")
    m_x, m_y = sizes
    x, y = (
        sorted(parsing.exact(value, "an observation") for value in parsing.as_list(data, name))
        for name, data in (("x", x), ("y", y))
    )
    r, s = _integer(r, "r", 1, m_x), _integer(s, "s", 1, m_y)

    def within(rank: Expr, n: int, size: Expr, first: int, last: int) -> Expr:
        """The orderings with the future value of this rank in the intervals `first` to `last`."""
        term = orderings_with_rank(rank, n, size, _INTERVAL)
        if first == last:
            return term.subs(_INTERVAL, first)
        return DirectSum(term, (_INTERVAL, first, last))

    def probability(below: list[int]) -> Expr:
        """P(X(r) < Y(s)), if `below[j - 1]` of X's intervals count as below Y's interval j."""
        terms = []
        for count, run in groupby(range(1, len(y) + 2), lambda j: below[j - 1]):
            js = list(run)
            if count:
                terms.append(
                    within(r, len(x), m_x, 1, count) * within(s, len(y), m_y, js[0], js[-1])
                )
        total = binomial(len(x) + m_x, len(x)) * binomial(len(y) + m_y, len(y))
        return _settled(sympy.Add(*terms) / total)

    return Formulas(
        probability([0, *(bisect_left(x, value) for value in y)]),
        probability([*(bisect_right(x, value) + 1 for value in y), len(x) + 1]),
    )


def group_bounds(
    correct: Any, *, n: Any, m: Any, required: Any, position: GroupPosition = "first"
) -> Formulas:
    """Bounds on enough of one group being correctly classified, in the paper's form.

    Parameters
    ----------
    correct : int or sympy.Expr
        How many of the group's `n` observations are correctly classified: s.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    required : int or sympy.Expr
        How many of the `m` must be correctly classified: v, from 1 to `m`.
    position : {"first", "middle", "last"}, default "first"
        The group's place in the order of the groups.

    Returns
    -------
    Formulas
        The `lower` and the `upper` probability.

    Notes
    -----
    The first group has Equations (6) and (7), or (15) and (16); a middle group (17) and (18); and
    the last (8) and (9), or (19) and (20).

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.group_bounds(2, n=4, m=3, required=1)
    Formulas(lower=5/7, upper=31/35)
    """
    s, n, m, v = _group_arguments(correct, n, m, required, position)
    known = _group_ranges(s, n, m, v)
    if position == "middle":
        return Formulas(*(_at_least(v, n, m, k, known) for k in equations.middle_group(s)))
    if position == "first":
        rank, ranges = v, [(1, s), (1, s + 1)]
    else:
        rank, ranges = m - v + 1, [(n - s + 2, n + 1), (n - s + 1, n + 1)]
    term = orderings_with_rank(rank, n, m, _INTERVAL)
    lower, upper = (Sum(term, (_INTERVAL, *ends)) / binomial(n + m, n) for ends in ranges)
    return Formulas(_settled(_piecewise(known, (0, s <= 0), otherwise=lower)), _settled(upper))


def _group_arguments(correct: Any, n: Any, m: Any, v: Any, position: str) -> tuple[Expr, ...]:
    """One group's s, n, m and v, each as an expression or a checked number."""
    one_of("position", position, get_args(GroupPosition))
    n, m = _sizes(n, m)
    return _integer(correct, "correct", 0, n), n, m, _integer(v, "required", 1, m)


def _group_ranges(s: Expr, n: Expr, m: Expr, v: Expr) -> list[Any]:
    return [s >= 0, s <= n, v >= 1, v <= m]


def bounds(
    correct: Sequence[Any], *, n: Sequence[Any], m: Sequence[Any], proportions: Sequence[Any]
) -> Formulas:
    """Bounds on every group meeting the criterion: Equations (4) and (5), or (13) and (14).

    Parameters
    ----------
    correct : sequence of int or sympy.Expr
        For each group in order, its number of correctly classified observations.
    n : sequence of int or sympy.Expr
        Each group's number of past observations.
    m : sequence of int or sympy.Expr
        Each group's number of future observations.
    proportions : sequence of number, str or sympy.Expr
        The proportion of each group's future observations that must be correctly classified.

    Returns
    -------
    Formulas
        The products of the groups' `lower` and `upper` probabilities.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.bounds([70, 32], n=[82, 38], m=[1, 1], proportions=[0.5, 0.7])
    Formulas(lower=2240/3237, upper=781/1079)
    """
    columns = [parsing.as_list(given, "the groups") for given in (correct, n, m, proportions)]
    lengths = list(map(len, columns))
    if len(set(lengths)) > 1 or lengths[0] < 2:
        raise InputError(
            f"correct, n, m and proportions each need one entry per group; they have {lengths}"
        )
    positions = cast(Sequence[GroupPosition], criterion.Rule.of(lengths[0]).positions)
    groups = [
        group_bounds(s, n=size, m=future, required=required(p, future), position=position)
        for s, size, future, p, position in zip(*columns, positions, strict=True)
    ]
    return Formulas(*(sympy.Mul(*factors) for factors in zip(*groups, strict=True)))


def _settled(expression: Expr) -> Expr:
    """The expression worked out to a number if it has no symbols, and otherwise as it is."""
    if expression.free_symbols:
        return expression
    # From 100 terms on, SymPy seeks a closed form, which takes far longer than adding them up.
    return expression.replace(
        _is_numeric_sum, lambda total: eval_sum_direct(total.function, *total.limits)
    ).doit()


def _is_numeric_sum(part: Expr) -> bool:
    is_single = isinstance(part, Sum) and len(part.limits) == 1 and not part.free_symbols
    return is_single and bool(part.limits[0][1] <= part.limits[0][2])


def rational_bounds(
    correct: Any, *, n: Any, m: int, required: int, position: GroupPosition = "first"
) -> Formulas:
    """`group_bounds` for a fixed m and required count, as factored rational functions.

    Parameters
    ----------
    correct : int or sympy.Expr
        How many of the group's `n` observations are correctly classified: s.
    n : int or sympy.Expr
        The number of past observations.
    m : int
        The number of future observations.
    required : int
        How many of the `m` must be correctly classified: v, from 1 to `m`.
    position : {"first", "middle", "last"}, default "first"
        The group's place in the order of the groups.

    Returns
    -------
    Formulas
        The `lower` and the `upper` probability.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, s = sympy.symbols("n s")
    >>> npi.symbolic.rational_bounds(s, n=n, m=2, required=2).lower
    s*(s + 1)/((n + 1)*(n + 2))
    """
    s, n, future, v = _group_arguments(correct, n, m, required, position)
    if not (future.is_Integer and v.is_Integer):
        raise InputError(
            f"a rational function needs numbers for m and required, not {m} and {required}"
        )

    def tail(k: Expr) -> Expr:
        # Rising factorials, unlike Equation (3)'s binomials, are right at k = 0 and k = n + 1.
        terms = (
            binomial(future, i) * _rising(k, i) * _rising(n + 1 - k, future - i)
            for i in range(v, future + 1)
        )
        return sympy.factor(sympy.Add(*terms)) / _rising(n + 1, future)

    if position != "middle":
        return Formulas(tail(s), tail(s + 1))
    lower = _piecewise(_group_ranges(s, n, future, v), (0, s < 1), otherwise=tail(s - 1))
    return Formulas(lower, tail(s + 1))


def _rising(x: Expr, count: int) -> Expr:
    """The rising factorial x (x + 1) ... (x + count - 1)."""
    return sympy.Mul(*(x + i for i in range(count)))


def imprecision(
    correct: Any, *, n: Any, m: Any, required: Any, position: GroupPosition = "first"
) -> Expr:
    """A group's upper probability less its lower.

    Parameters
    ----------
    correct : int or sympy.Expr
        How many of the group's `n` observations are correctly classified: s.
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    required : int or sympy.Expr
        How many of the `m` must be correctly classified: v, from 1 to `m`.
    position : {"first", "middle", "last"}, default "first"
        The group's place in the order of the groups.

    Returns
    -------
    sympy.Expr
        The difference in closed form: one term of Equation (2) for each threshold.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.imprecision(2, n=4, m=3, required=1)
    6/35
    """
    s, n, m, v = _group_arguments(correct, n, m, required, position)
    orderings = orderings_with_rank(v, n, m, s + 1)
    if position == "middle":
        second = orderings_with_rank(v, n, m, s)
        orderings += _piecewise(_group_ranges(s, n, m, v), (0, s < 1), otherwise=second)
    return orderings / binomial(n + m, n)


def count_mean(*, n: Any, m: Any, intervals: Any) -> Expr:
    """The mean number of future observations in `intervals` of the n + 1.

    Parameters
    ----------
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    intervals : int or sympy.Expr
        How many of the n + 1 intervals count: k.

    Returns
    -------
    sympy.Expr
        The mean of the beta-binomial distribution with parameters m, k and n + 1 - k.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m, k = sympy.symbols("n m k")
    >>> npi.symbolic.count_mean(n=n, m=m, intervals=k)
    k*m/(n + 1)
    """
    n, m = _sizes(n, m)
    return m * _integer(intervals, "intervals", 0, n + 1) / (n + 1)


def count_variance(*, n: Any, m: Any, intervals: Any) -> Expr:
    """The variance of the number of future observations in `intervals` of the n + 1.

    Parameters
    ----------
    n : int or sympy.Expr
        The number of past observations.
    m : int or sympy.Expr
        The number of future observations.
    intervals : int or sympy.Expr
        How many of the n + 1 intervals count: k.

    Returns
    -------
    sympy.Expr
        The variance of the beta-binomial distribution with parameters m, k and n + 1 - k.

    Examples
    --------
    >>> import sympy
    >>> import npi_exact as npi
    >>> n, m, k = sympy.symbols("n m k")
    >>> npi.symbolic.count_variance(n=n, m=m, intervals=k)
    k*m*(-k + n + 1)*(m + n + 1)/((n + 1)**2*(n + 2))
    """
    n, m = _sizes(n, m)
    k = _integer(intervals, "intervals", 0, n + 1)
    return sympy.Mul(m, k, n + 1 - k, n + m + 1) / ((n + 1) ** 2 * (n + 2))


def limit(proportion: Any, *, n: Any, intervals: Any) -> Expr:
    """The limit of Equation (3) as m grows with v = ceil(proportion * m).

    Parameters
    ----------
    proportion : number, str or sympy.Expr
        Above 0 and at most 1. A float means the decimal that was typed.
    n : int or sympy.Expr
        The number of past observations.
    intervals : int or sympy.Expr
        How many of the n + 1 intervals count: k.

    Returns
    -------
    sympy.Expr
        The regularised incomplete beta tail 1 - I(proportion; k, n + 1 - k).

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.limit("1/3", n=4, intervals=2).evalf(6)
    0.592593
    """
    n, k = _integer(n, "n", 0), _integer(intervals, "intervals")
    tail = sympy.betainc_regularized(n + 1 - k, k, 0, 1 - as_proportion(proportion))
    return _piecewise([n >= 0], (0, k <= 0), (1, k > n), otherwise=tail)


def limit_decimal(proportion: Any, *, n: int, intervals: int, digits: int = 15) -> Decimal:
    """`limit` to any number of significant digits, by mpmath.

    Parameters
    ----------
    proportion : number or str
        Above 0 and at most 1. A float means the decimal that was typed.
    n : int
        The number of past observations.
    intervals : int
        How many of the n + 1 intervals count: k.
    digits : int, default 15
        The number of significant digits.

    Returns
    -------
    decimal.Decimal
        The rounded limit.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.symbolic.limit_decimal("1/3", n=4, intervals=2, digits=30)
    Decimal('0.592592592592592592592592592593')
    """
    alpha = parsing.proportion(proportion)
    n, k = parsing.whole(n, "n", 0, limits.FLOAT_SIZE), parsing.whole(intervals, "intervals")
    digits = parsing.whole(digits, "digits", least=1)
    if k <= 0 or k > n or alpha == 1:
        return Decimal(int(k > n))
    context = mpmath.MPContext()
    context.dps = digits + _GUARD_DIGITS
    # The beta tail is the chance of fewer than k successes in n trials. That sum has no
    # cancellation, and unlike the hypergeometric series it does not stall at large n.
    misses = alpha.denominator - alpha.numerator
    total, term = context.zero, (context.mpf(misses) / alpha.denominator) ** n
    for j in range(k):
        total += term
        term = term * ((n - j) * alpha.numerator) / ((j + 1) * misses)
    return Decimal(context.nstr(total, digits, strip_zeros=False))
