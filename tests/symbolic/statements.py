"""True and false statements about NPI, false mutants of the true ones, and a plain evaluator.

Nothing here uses the package. Each range is in terms of the variables before it.
"""

import math
import operator
import random
from fractions import Fraction
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import sympy
from sympy import Abs, Max, Min, Product, Rational, Sum, binomial, ceiling, factorial, floor

n, m, k, v, s, r, t, i, j, h, p, a, b = sympy.symbols("n m k v s r t i j h p a b", integer=True)
equal, at_least, above = (partial(own, evaluate=False) for own in (sympy.Eq, sympy.Ge, sympy.Gt))


class Statement(NamedTuple):
    claim: sympy.Basic
    ranges: dict


def in_interval(r, j, n=n, m=m):
    """The probability that the r-th of m future values is in the j-th interval of n data."""
    return binomial(j + r - 2, j - 1) * binomial(n - j + 1 + m - r, n - j + 1) / binomial(n + m, n)


def exactly(i, k, n=n, m=m):
    """The probability that i future values are in the first k intervals."""
    return binomial(k - 1 + i, i) * binomial(n - k + m - i, m - i) / binomial(n + m, n)


def tail(k, v, n=n, m=m):
    return Sum(in_interval(v, j, n, m), (j, 1, k))


def tail_by_counts(k, v):
    return Sum(exactly(i, k), (i, v, m))


def mean_of(function):
    return Sum(function * exactly(i, k), (i, 0, m))


def bernstein(i, x, y):
    return binomial(m, i) * x**i * y ** (m - i)


def pairs(term, first):
    """The sum of a term at j times the same at h, for h from `first`."""
    return Sum(term * term.subs(j, h), (h, first, n + 1), (j, 1, n + 1))


ORDERINGS = binomial(n + m, n)
JOINT = (
    binomial(j + r - 2, j - 1)
    * binomial(h - j + t - r - 1, h - j)
    * binomial(n - h + 1 + m - t, n - h + 1)
    / ORDERINGS
)
BERNOULLI = binomial(s + h - 1, s - 1) * binomial(n - s + m - h, n - s) / ORDERINGS
MEAN = m * k / (n + 1)
SPREAD = m * k * (n + 1 - k) * (n + m + 1)
INVERSE_MOMENT = equal(
    mean_of(1 / (i + 1)),
    n / ((m + 1) * (k - 1)) * (1 - binomial(n - k + m + 1, m + 1) / binomial(n + m, m + 1)),
)
BERNOULLI_LOWER = equal(1 - Sum(BERNOULLI, (h, 0, v - 1)), tail(s, v))
TWO_VIEWS = equal(tail(k, v), tail_by_counts(k, v))

SIZES = {"n": (1, None), "m": (1, None)}
K, R = SIZES | {"k": (0, n + 1)}, SIZES | {"r": (1, m)}
KV, SV = K | {"v": (1, m)}, SIZES | {"s": (0, n), "v": (1, m)}
INNER_KV, J = KV | {"k": (1, n)}, SIZES | {"j": (1, n + 1)}
RT, WHOLE = R | {"t": (r + 1, m)}, {"n": (0, None)}
S, TWO_GROUPS = SIZES | {"s": (0, n)}, INNER_KV | {"b": (1, None), "p": (1, None), "t": (1, p)}
FIRST, SECOND = tail_by_counts(k, v), tail(b, t, b, p)


def _statements(**given):
    return {name: Statement(*pair) for name, pair in given.items()}


TRUE = _statements(
    intervals_total_one=(equal(tail(n + 1, r), 1), R),
    counts_total_one=(equal(mean_of(1), 1), K),
    two_views=(TWO_VIEWS, KV),
    conjugacy=(equal(tail(k, v) + tail(n + 1 - k, m - v + 1), 1), KV),
    hypergeometric_view=(
        equal(
            tail(k, v),
            Sum(
                binomial(k + v - 1, i) * binomial(n + m - k - v + 1, m - i) / binomial(n + m, m),
                (i, v, m),
            ),
        ),
        KV,
    ),
    swapped_sizes=(equal(tail(k, v) + tail(v, k, m, n), 1), INNER_KV),
    last_group=(equal(Sum(in_interval(m - v + 1, j), (j, n - s + 2, n + 1)), tail(s, v)), SV),
    bernoulli_upper=(
        equal(
            binomial(s + v, s) * binomial(n - s + m - v, n - s) / ORDERINGS
            + Sum(BERNOULLI, (h, v + 1, m)),
            tail(s + 1, v),
        ),
        SV,
    ),
    bernoulli_lower=(BERNOULLI_LOWER, SV | {"s": (1, n)}),
    vandermonde=(
        equal(Sum(binomial(n, i) * binomial(m, k - i), (i, 0, k)), binomial(n + m, k)),
        dict.fromkeys("nmk", (0, None)),
    ),
    mean=(equal(mean_of(i), MEAN), K),
    variance=(equal(mean_of((i - MEAN) ** 2), SPREAD / ((n + 1) ** 2 * (n + 2))), K),
    third_factorial_moment=(
        equal(
            mean_of(i * (i - 1) * (i - 2)),
            math.prod((m - x) * (k + x) / (n + 1 + x) for x in range(3)),
        ),
        K,
    ),
    binomial_moment=(
        equal(
            mean_of(binomial(i, p)), binomial(m, p) * binomial(k + p - 1, p) / binomial(n + p, p)
        ),
        K | {"p": (0, m)},
    ),
    mean_interval=(equal(Sum((j - 1) * in_interval(r, j), (j, 1, n + 1)), r * n / (m + 1)), R),
    sum_over_ranks=(equal(Sum(in_interval(r, j), (r, 1, m)), m / (n + 1)), J),
    recurrence_in_m=(
        equal(
            (m + 1) * tail(k, v), (m + 1 - v) * tail(k, v, n, m + 1) + v * tail(k, v + 1, n, m + 1)
        ),
        KV,
    ),
    recurrence_in_n=(
        equal((n + 1) * tail(k, v), (n + 1 - k) * tail(k, v, n + 1) + k * tail(k + 1, v, n + 1)),
        KV,
    ),
    imprecision=(
        equal(
            tail_by_counts(s + 1, v) - tail_by_counts(s, v),
            binomial(s + v - 1, s) * binomial(n + m - s - v, n - s) / ORDERINGS,
        ),
        SV,
    ),
    all_of_them=(equal(tail(k, m), binomial(k + m - 1, m) / binomial(n + m, m)), K),
    at_least_one=(equal(tail(k, 1), 1 - binomial(n - k + m, m) / binomial(n + m, m)), K),
    first_margin=(equal(Sum(JOINT, (h, j, n + 1)), in_interval(r, j)), RT | J),
    second_margin=(equal(Sum(JOINT, (j, 1, h)), in_interval(t, h)), RT | {"h": (1, n + 1)}),
    median=(
        equal(tail(k, v, 2 * k - 1, 2 * v - 1), Rational(1, 2)),
        dict.fromkeys("kv", (1, None)),
    ),
    updating=(equal(mean_of((k + i) / (n + m + 1)), k / (n + 1)), K),
    subsample=(
        equal(
            mean_of(binomial(i, a) * binomial(m - i, p - a) / binomial(m, p)), exactly(a, k, n, p)
        ),
        K | {"p": (1, m), "a": (0, p)},
    ),
    inverse_moment=(INVERSE_MOMENT, K | {"k": (2, n + 1)}),
    conjugacy_of_two_groups=(
        equal(
            Sum(in_interval(t, h, b, p) * tail(h, r), (h, 1, b + 1))
            + Sum(
                in_interval(t, h, b, p) * Sum(in_interval(r, j), (j, h + 1, n + 1)), (h, 1, b + 1)
            ),
            1,
        ),
        SIZES | {"b": (1, n), "p": (1, None), "r": (1, m), "t": (1, p)},
    ),
    lower_below_upper=(at_least(tail_by_counts(s + 1, v), tail_by_counts(s, v)), SV),
    monotone_in_v=(at_least(tail(k, v), tail(k, v + 1)), K | {"v": (1, m - 1)}),
    monotone_in_m=(at_least(tail(k, v, n, m + 1), tail(k, v)), KV),
    monotone_in_n=(at_least(tail(k, v), tail(k, v, n + 1)), KV),
    monotone_in_k=(at_least(tail_by_counts(h, v), tail_by_counts(k, v)), KV | {"h": (k, n + 1)}),
    one_more_success=(at_least(tail(k + 1, v, n + 1), tail(k, v)), KV),
    at_most_one=(at_least(1, tail(k, v)), KV),
    markov=(at_least(MEAN / v, tail_by_counts(k, v)), KV),
    log_concave_tail=(at_least(tail(k, v) ** 2, tail(k - 1, v) * tail(k + 1, v)), INNER_KV),
    # Symbolic bases.
    binomial_theorem=(equal(Sum(bernstein(i, s, n - s), (i, 0, m)), n**m), S),
    binomial_mean=(equal(Sum(i * bernstein(i, s / n, 1 - s / n), (i, 0, m)), m * s / n), S),
    geometric=(equal((a - 1) * Sum(a**i, (i, 0, n)), a ** (n + 1) - 1), WHOLE | {"a": (-n, None)}),
    bernoullis_inequality=(at_least((1 + a) ** n, 1 + n * a), WHOLE | {"a": (-1, None)}),
    # Products.
    one_by_one=(equal(Product((s + i - 1) / (n + i), (i, 1, m)), exactly(m, s)), S),
    none_of_them=(equal(Product(1 - k / (n + i), (i, 1, m)), exactly(0, k)), K),
    telescoping_product=(equal(Product(1 - 1 / i**2, (i, 2, n)), (n + 1) / (2 * n)), SIZES),
    product_with_a_power=(equal(Product(s * i, (i, 1, m)), s**m * factorial(m)), S),
    # Sums that join.
    excess_less_shortfall=(
        equal(mean_of(Max(i - v, 0)) - mean_of(Max(v - i, 0)), MEAN - v),
        INNER_KV,
    ),
    larger_and_smaller=(equal(mean_of(Max(i, v)) + mean_of(Min(i, v)), MEAN + v), INNER_KV),
    two_parts_of_a_moment=(
        equal(
            Sum((i + v) * binomial(m, i), (i, 0, v)) + Sum((i + v) * binomial(m, i), (i, v + 1, m)),
            (m + 2 * v) * 2 ** (m - 1),
        ),
        {"m": (1, None), "v": (1, m)},
    ),
    # Indices that swap.
    two_copies=(equal(pairs(in_interval(r, j), j + 1) + pairs(in_interval(r, j), j), 1), R),
    ties_count_half=(
        equal(2 * pairs(binomial(n, j - 1), j + 1) + binomial(2 * n, n), 4**n),
        WHOLE,
    ),
    copies_in_order=(at_least(2 * pairs(in_interval(r, j), j), 1), R),
    # Terms dropped from a known sum.
    excess=(at_least(Sum((i - v) * exactly(i, k), (i, v, m)), MEAN - v), INNER_KV),
    capped_mean=(at_least(MEAN, mean_of(Min(i, v))), INNER_KV),
    absolute_deviation=(at_least(mean_of(Abs(i - v)), v - MEAN), INNER_KV),
    # Factors within [0, 1].
    bonferroni=(at_least(FIRST * SECOND, FIRST + SECOND - 1), TWO_GROUPS),
    both_below_one=(at_least(FIRST + SECOND, 2 * FIRST * SECOND), TWO_GROUPS),
    square_of_a_tail=(at_least(1 + tail(k, v), 2 * tail(k, v) ** 2), KV),
    # One term against its sum.
    imprecision_is_bounded=(
        at_least(m / (n + m), tail_by_counts(s + 1, v) - tail_by_counts(s, v)),
        SV,
    ),
    term_of_vandermonde=(
        at_least(binomial(n + m, s + v), binomial(n, s) * binomial(m, v)),
        SV,
    ),
    term_of_a_power=(at_least(3**n, 2**s * binomial(n, s)), S),
    # A single peak.
    central_binomial=(at_least(binomial(n, floor(n / 2)), binomial(n, s)), S),
    central_by_ceiling=(at_least(binomial(n, ceiling(n / 2)), binomial(n, s)), S),
    weighted_peak=(
        at_least(4**n * binomial(3 * n, n), 2**s * binomial(3 * n, s)),
        WHOLE | {"s": (0, 3 * n)},
    ),
    least_product=(
        at_least(factorial(s) * factorial(2 * n - s), factorial(n) ** 2),
        WHOLE | {"s": (0, 2 * n)},
    ),
)

FALSE = _statements(
    no_success=(BERNOULLI_LOWER, SV),
    two_views_from_zero=(TWO_VIEWS, K | {"v": (0, m)}),
    flipped_binomial=(
        equal(
            Sum(binomial(k - 1 + i, i) * binomial(n - k + m - i, n - k) / ORDERINGS, (i, 0, m)), 1
        ),
        K | {"k": (1, n + 1)},
    ),
    ranks_from_zero=(equal(Sum(in_interval(r, j), (r, 0, m)), m / (n + 1)), J),
    pole=(INVERSE_MOMENT, K | {"k": (1, n + 1)}),
    strict_in_k=(above(tail(k + 1, v), tail(k, v)), KV),
    alternating_at_zero=(equal(Sum((-1) ** i * binomial(n, i), (i, 0, n)), 0), WHOLE),
    alternating_at_45=(
        equal(Sum((-1) ** i * binomial(n, i) * binomial(i, 45), (i, 0, n)), 0),
        {"n": (1, None)},
    ),
    only_42_intervals=(equal(tail(42, r), 1), R),
    risk_floor=(at_least(1 - tail(n, 3, n, 3), Rational(1, 15)), {"n": (1, None)}),
    mean_until_41=(equal(mean_of(i), MEAN + binomial(n, 41)), K),
    leading_coefficient=(
        equal(Sum(i * (i - 1) * (i - 2) * (i - 3) * binomial(n, i), (i, 0, n)), 0),
        WHOLE,
    ),
    reversed_sum=(equal(Sum(i**2 * binomial(n, i), (i, n + 1, 0)), 0), WHOLE),
    slip_in_variance=(equal(mean_of((i - MEAN) ** 2), SPREAD / ((n + 1) * (n + 2) ** 2)), K),
    zero_to_the_zero=(
        equal(Sum(a**i, (i, 0, n)), a * Sum(a**i, (i, 0, n - 1))),
        WHOLE | {"a": (0, 0)},
    ),
    pole_of_a_power=(equal(s * s ** (m - 2), s ** (m - 1)), S),
    negative_base=(at_least((s - 1) ** m, 0), S),
    bernoulli_too_far=(at_least((1 + a) ** n, 1 + n * a), WHOLE | {"a": (-4, None)}),
    pole_in_a_product=(equal(Product(1 + 1 / (s + i), (i, 0, m)) * s, s + m + 1), S),
    reversed_product=(equal(Product(i, (i, 3, n)), factorial(n) / 2), WHOLE | {"n": (-1, None)}),
    joined_with_overlap=(
        equal(Sum(i * exactly(i, k), (i, 0, v)) + Sum(i * exactly(i, k), (i, v, m)), MEAN),
        INNER_KV,
    ),
    ties_left_out=(equal(2 * pairs(in_interval(r, j), j + 1), 1), R),
    unlike_copies=(
        at_least(2 * Sum(in_interval(r, j) * in_interval(1, h), (h, j, n + 1), (j, 1, n + 1)), 1),
        R,
    ),
    positive_terms_dropped=(
        at_least(Sum((i - v) * exactly(i, k), (i, v + 2, m)), MEAN - v),
        INNER_KV,
    ),
    factors_past_one=(at_least(2 * FIRST * SECOND, 2 * FIRST + SECOND - 1), TWO_GROUPS),
    strict_bonferroni=(above(tail(k, v) ** 2, 2 * tail(k, v) - 1), KV),
    term_is_the_whole_sum=(above(binomial(n + m, s + v), binomial(n, s) * binomial(m, v)), SV),
    beside_the_peak=(at_least(binomial(n, floor(n / 2) + 1), binomial(n, s)), S),
    two_peaks=(above(binomial(2 * n + 1, n), binomial(2 * n + 1, s + 1)), S),
)

_COMPARISONS = {
    "==": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "<": operator.lt,
}


_FUNCTIONS = {Max: max, Min: min, Abs: abs, floor: math.floor, ceiling: math.ceil}


class Undefined(Exception):
    pass


def _whole(number):
    if number.denominator != 1:
        raise TypeError(f"{number} is not whole")
    return int(number)


def value(node, point):
    """At a point. A sum from a down to b is minus that from b + 1 to a - 1."""
    if isinstance(node, int):
        return node
    if node.is_Symbol:
        return point[node.name]
    if node.is_Rational:
        return node.p if node.q == 1 else Fraction(node.p, node.q)
    if isinstance(node, Sum):
        return _total(node.function, node.limits, point)
    if isinstance(node, Product):
        ((index, *ends),) = node.limits
        start, stop = _whole(value(ends[0], point)), _whole(value(ends[1], point)) + 1
        span = range(min(start, stop), max(start, stop))
        total = Fraction(math.prod(value(node.function, point | {index.name: x}) for x in span))
        if start > stop and not total:
            raise Undefined
        return total if start <= stop else 1 / total
    if isinstance(node, sympy.Piecewise):
        for piece, condition in node.args:
            if condition is sympy.true or value(condition, point):
                return value(piece, point)
        raise Undefined
    parts = [value(own, point) for own in node.args]
    if node.is_Add or node.is_Mul:
        return sum(parts) if node.is_Add else math.prod(parts)
    if node.is_Relational:
        return _COMPARISONS[node.rel_op](*parts)
    if node.is_Pow:
        if parts[0] == 0 and parts[1] < 0:
            raise Undefined
        return Fraction(parts[0]) ** _whole(parts[1])
    if isinstance(node, binomial):
        top, bottom = map(_whole, parts)
        falling = math.prod(range(top, top - bottom, -1))
        return 0 if bottom < 0 else falling // math.factorial(bottom)
    if isinstance(node, sympy.factorial):
        if parts[0] < 0:
            raise Undefined
        return math.factorial(_whole(parts[0]))
    if node.func in _FUNCTIONS:
        return _FUNCTIONS[node.func](*parts)
    raise TypeError(f"cannot work out {node}")


def _total(summand, limits, point):
    if not limits:
        return value(summand, point)
    *inner, (index, *ends) = limits
    first, last = (_whole(value(end, point)) for end in ends)
    sign, span = (1, range(first, last + 1)) if first <= last else (-1, range(last + 1, first))
    return sign * sum(_total(summand, inner, point | {index.name: x}) for x in span)


def holds_at(claim, point):
    try:
        return value(claim, point)
    except Undefined:
        return False


@cache
def _points(ranges, top):
    found = [{}]
    for name, (first, last) in ranges:
        found = [
            point | {name: x}
            for point in found
            for x in range(value(first, point), (top if last is None else value(last, point)) + 1)
        ]
    return found


def points(ranges, top):
    """All points at which no unbounded variable is past the `top`."""
    return _points(tuple(ranges.items()), top)


def far_points(ranges, far):
    """Points at which the first variable is `far`, and the other unbounded ones are small."""
    return points(ranges | {next(iter(ranges)): (far, far)}, 1)


def witness(claim, candidates):
    return next((point for point in candidates if not holds_at(claim, point)), None)


class Mutant(NamedTuple):
    parent: str
    kind: str
    statement: Statement
    witness: dict


def _nodes(node, path=()):
    yield path, node
    for place, own in enumerate(node.args):
        # The first of a sum's limits is its index.
        if place or not isinstance(node, sympy.Tuple):
            yield from _nodes(own, (*path, place))


def _replaced(node, path, new):
    if not path:
        return new
    parts = list(node.args)
    parts[path[0]] = _replaced(parts[path[0]], path[1:], new)
    return node.func(*parts, evaluate=False) if node.is_Relational else node.func(*parts)


def _changed(kind, statement, chance):
    """A changed statement, and the points at which it may be false."""
    claim, ranges = statement
    name = chance.choice(list(ranges))
    x, (first, last) = sympy.Symbol(name, integer=True), ranges[name]
    step, near = chance.choice((-2, -1, -1, 1, 1, 2)), points(ranges, 2)
    if kind == "range":
        wider = (first - abs(step), last) if step < 0 or last is None else (first, last + step)
        return Statement(claim, ranges | {name: wider}), points(ranges | {name: wider}, 2)
    if kind == "relation":
        relation = chance.choice(list(_COMPARISONS))
        return Statement(sympy.Rel(*claim.args, relation, evaluate=False), ranges), near
    if kind == "edge":
        edge = first if last is None else chance.choice((first, last))
        spike = binomial(0, x - edge) * Rational(1, chance.randint(1, 9))
        return Statement(_replaced(claim, (1,), claim.rhs + spike), ranges), near
    if kind == "far":
        x, far = sympy.Symbol(next(iter(ranges)), integer=True), chance.randint(12, 60)
        spike = chance.choice((binomial(x, far), binomial(0, x - far)))
        changed = _replaced(claim, (1,), claim.rhs + spike)
        return Statement(changed, ranges), far_points(ranges, far)[:3]
    nodes = dict(_nodes(claim))
    is_place = {
        "constant": lambda path: nodes[path].is_Rational,
        "limit": lambda path: isinstance(nodes[path[:-1]], sympy.Tuple),
        "argument": lambda path: isinstance(nodes[path[:-1]], binomial),
        "sign": lambda path: isinstance(nodes[path], sympy.Expr),
        "variable": lambda path: nodes[path].is_Symbol,
    }[kind]
    path = chance.choice([path for path in nodes if path and is_place(path)] or [(1,)])
    if kind in ("limit", "argument") and chance.random() < 0.3:
        step *= x
    new = {"sign": -nodes[path], "variable": x}.get(kind, nodes[path] + step)
    return Statement(_replaced(claim, path, new), ranges), near


KINDS = ("constant", "limit", "argument", "sign", "variable", "range", "relation", "edge", "far")


def mutants(count, seed=0):
    """Distinct mutants of the true statements, each false at its witness."""

    def generate():
        chance, seen = random.Random(seed), set()
        while True:
            parent, kind = chance.choice(list(TRUE)), chance.choice(KINDS)
            try:
                statement, candidates = _changed(kind, TRUE[parent], chance)
                key = statement.claim, tuple(statement.ranges.items())
                if key in seen:
                    continue
                seen.add(key)
                found = witness(statement.claim, candidates)
            except (TypeError, KeyError):  # SymPy made it nan, or an index left its sum.
                continue
            if found is not None:
                yield Mutant(parent, kind, statement, found)

    return islice(generate(), count)
