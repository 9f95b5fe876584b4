"""Gosper's and Zeilberger's algorithms, and guesses at closed forms. Nothing here is trusted."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import chain, islice, product
from typing import Any, NamedTuple, TypeAlias

import flint

from npi_exact.symbolic.proving import regions, terms
from npi_exact.symbolic.proving.regions import Linear, Region
from npi_exact.symbolic.proving.terms import Polynomial, Term, prime_powers

_Vector: TypeAlias = dict[tuple[int, int], Polynomial]
# Among a vector's keys, this marks the unknowns of which it is a combination.
_UNKNOWN = -1
# Factors that lie farther apart stay in the ratio, as they would give c too high a degree.
_FARTHEST_MOVE = 12
_MOST_FACTORS = 40


class _GosperForm(NamedTuple):
    """A factorial part is c(i) H(i), where H(i + 1)/H(i) = q(i)/r(i + 1).

    No factor of q is one of r's moved forward, which is what makes the certificate a polynomial.
    """

    q: Polynomial
    r: Polynomial
    c: Polynomial


def _gosper_form(term: Term, index: int) -> _GosperForm:
    """The Gosper form of a term's factorial part, along an index.

    The ratio of consecutive terms is a quotient of linear factors. A factor above that is one
    below, moved forward by some whole steps, is taken out with it, and the factors between the two
    go to c.
    """
    step = Linear.unit(index, term.size)
    unit = term._replace(polynomial=terms.constant(1, term.size))
    _, sides = terms.aligned([unit.shifted(step), unit])
    (top, above), (bottom, below) = map(_linear_factors, sides)
    moved = []
    for a, b in product(list(above), [b for b in below if b[index]]):
        distance, rest = divmod(a.constant - b.constant, b[index])
        if (
            a.slope == b.slope
            and 0 <= distance <= _FARTHEST_MOVE
            and not rest
            and a in above
            and b in below
        ):
            above.remove(a)
            below.remove(b)
            moved += [b + b[index] * h for h in range(distance)]
    return _GosperForm(
        terms.times_forms(unit.polynomial * top, above),
        terms.times_forms(unit.polynomial * bottom, [b - b[index] for b in below]),
        terms.times_forms(unit.polynomial, moved),
    )


def _moves_a_base(term: Term, variables: set[int]) -> bool:
    """Whether the base of a power has one of these variables.

    Then the term is not hypergeometric in them: n**m is so in m, but not in n.
    """
    return any(isinstance(b, Linear) and b.variables & variables for b, _ in term.powers)


def _linear_factors(polynomial: Polynomial) -> tuple[Any, list[Linear]]:
    """A polynomial's constant factor, and its linear factors, each as often as it divides."""
    number, factors = terms.factored(polynomial)
    return number, [form for f, e in factors for form in [terms.form_of(f)] * e if form]


def _by_power(polynomial: Polynomial, index: int) -> dict[int, Polynomial]:
    """The coefficients of the index's powers."""
    monomials: dict[int, dict[tuple[int, ...], Any]] = defaultdict(dict)
    for powers, c in polynomial.terms():
        monomials[powers[index]][*powers[:index], 0, *powers[index + 1 :]] = c
    return {
        power: polynomial.context().from_dict(coefficients)
        for power, coefficients in monomials.items()
    }


def _degree_bound(form: _GosperForm, sides: Sequence[Polynomial], index: int) -> int:
    """A bound on the degree of f, if q(i) f(i + 1) - r(i) f(i) is a combination of the sides.

    Twice that expression is (q - r)(f(i + 1) + f(i)) + (q + r)(f(i + 1) - f(i)). Let f have degree
    d, and q + r degree e. If q - r has degree at least e, the first product leads. Otherwise the
    coefficient of i**(d + e - 1) is a multiple of 2B + dA, where A is that of i**e in q + r, and B
    that of i**(e - 1) in q - r. So either that power leads, or d = -2B/A.
    """
    degree = max(int(side.degrees()[index]) for side in sides)
    total, difference = _by_power(form.q + form.r, index), _by_power(form.q - form.r, index)
    top = max(total, default=-1)
    if max(difference, default=-1) >= top:
        return degree - int(max(difference))
    special, rest = divmod(-2 * difference.get(top - 1, 0 * form.q), total[top])
    root = terms.form_of(special) if rest.is_zero() and special.is_constant() else None
    return max(degree - int(top) + 1, root.constant if root else 0)


def _solve(
    blocks: Sequence[tuple[_GosperForm | None, list[Polynomial]]], index: int
) -> tuple[list[Polynomial], list[Polynomial]] | None:
    """Weights w, and for each block an f, with the sum of w p equal to q(i) f(i + 1) - r(i) f(i).

    A block without a Gosper form is no sum, and its f is 0. The last weight is not 0.
    The equations are linear in the weights and in the coefficients of each f: every unknown has a
    column, and every power of i in a block has a row.
    """
    zero = 0 * blocks[0][1][0]
    i = zero.context().gens()[index]
    columns: list[list[tuple[int, Polynomial]]] = []
    owners = []
    for block, (form, sides) in enumerate(blocks):
        for power in range(terms.small(_degree_bound(form, sides, index)), -1, -1) if form else ():
            assert form
            regions.check_time()
            columns.append([(block, form.r * i**power - form.q * (i + 1) ** power)])
            owners.append((block, power))
    columns += map(list, map(enumerate, zip(*(sides for _, sides in blocks), strict=True)))
    vectors = [
        {(b, power): c for b, side in column for power, c in _by_power(side, index).items()}
        | {(_UNKNOWN, place): zero + 1}
        for place, column in enumerate(columns)
    ]
    if (dependence := _last_depends(vectors)) is None:
        return None
    unknowns = [dependence.get((_UNKNOWN, place), zero) for place in range(len(columns))]
    certificates = [zero] * len(blocks)
    for (block, power), c in zip(owners, unknowns, strict=False):
        certificates[block] += c * i**power
    return unknowns[len(owners) :], certificates


def _last_depends(vectors: list[_Vector]) -> _Vector | None:
    """How the last vector depends linearly on the others, or None if it does not.

    This is Gaussian elimination without fractions. Each vector also has an entry that marks its own
    unknown, so once all others are cleared, those entries are the combination.
    """
    pivots: dict[tuple[int, int], _Vector] = {}
    for vector in vectors:
        for key, pivot in pivots.items():
            if key in vector:
                vector = _cleared(vector, pivot, key)
        if (key := max(vector))[0] != _UNKNOWN:
            pivots[key] = vector
    return vector if key[0] == _UNKNOWN else None


def _cleared(vector: _Vector, pivot: _Vector, key: tuple[int, int]) -> _Vector:
    """The combination of a vector and a pivot that is 0 at the key, without common factors."""
    shared = vector[key].gcd(pivot[key])
    result = {entry: terms.times(c, pivot[key] / shared) for entry, c in vector.items()}
    for entry, c in pivot.items():
        result[entry] = result.get(entry, 0) - terms.times(c, vector[key] / shared)
    result = {entry: c for entry, c in result.items() if not c.is_zero()}
    terms.check_size(sum(map(len, result.values())))
    shared = reduce(lambda a, b: a.gcd(b), sorted(result.values(), key=len))
    return {entry: c / shared for entry, c in result.items()}


def gosper(term: Term, index: int) -> tuple[Polynomial, Polynomial] | None:
    """Gosper's algorithm: a G with G(i + 1) - G(i) = t(i), so that the sum of t telescopes.

    G is the term's factorial part times a rational function, whose numerator and denominator are
    returned. With p the term's polynomial, its Gosper form is t = p c H. Try G = r f H. Then

        G(i + 1) - G(i) = (q(i) f(i + 1) - r(i) f(i)) H(i),

    so f must solve q(i) f(i + 1) - r(i) f(i) = p(i) c(i). Gosper showed that a rational f can only
    be a polynomial. Its degree has a bound, so linear equations give it if there is one.

    Gosper, R. W. (1978). Decision procedure for indefinite hypergeometric summation. Proceedings of
    the National Academy of Sciences 75, 40-42. See also Chapter 5 of A = B.

    For t = (i + a)!/i!, as in the sum of C(i + a, a), G is i t/(a + 1). Here x0 is i, and x1 is a.

    >>> i, a = Linear.unit(0, 2), Linear.unit(1, 2)
    >>> top, bottom = gosper(Term(terms.constant(1, 2), ((i + a, 1), (i, -1))), 0)
    >>> -top, -bottom
    (x0, x1 + 1)
    >>> top(5, 3) / bottom(5, 3) * math.comb(5 + 3, 3), sum(math.comb(i + 3, 3) for i in range(5))
    (70, 70)
    """
    if _moves_a_base(term, {index}):
        return None
    form = _gosper_form(term, index)
    if not (solution := _solve([(form, [terms.times(term.polynomial, form.c)])], index)):
        return None
    (weight,), (f,) = solution
    return form.r * f, weight * form.c


def zeilberger(summands: Sequence[Term], step: Linear, order: int) -> list[Polynomial] | None:
    """Weights for which w0 F(p) + w1 F(p - step) + ... telescopes, for each of these terms F.

    This is Zeilberger's creative telescoping (Chapter 6 of A = B). A summand F(p, i) may have no
    antidifference in i, though such a combination has one. The shifted summands are similar, so it
    is one factorial part times a polynomial that is linear in the weights. Gosper's equation is
    then linear in the weights as well as in f, and is solved for both. The weights have no i, so
    summing over i gives a recurrence for the sum, up to boundary terms.

    For F = C(n, i), F(n, i) - 2 F(n - 1, i) is G(i + 1) - G(i) with G = -C(n - 1, i - 1). So the
    sum over i doubles with each n.
    """
    blocks: list[tuple[_GosperForm | None, list[Polynomial]]] = []
    for term in summands:
        if _moves_a_base(term, {0, *step.variables}):
            return None
        common, sides = terms.aligned([term.shifted(step * -back) for back in range(order + 1)])
        form = _gosper_form(common, 0) if term.depth else None
        blocks.append((form, [terms.times(side, form.c) if form else side for side in sides]))
    if not (solution := _solve(blocks, 0)) or solution[0][0].is_zero():
        return None
    # Scale the weights to have whole coefficients, and no common factor.
    shared = reduce(lambda a, b: a.gcd(b), solution[0])
    weights = [weight / shared for weight in solution[0]]
    whole = math.lcm(*(int(c.q) for weight in weights for c in weight.coeffs()))
    content = math.gcd(*(int(c * whole) for weight in weights for c in weight.coeffs()))
    return [weight * whole / content for weight in weights]


def rescaled(
    region: Region, term: Term, top: Polynomial, bottom: Polynomial
) -> Term | Linear | None:
    """The term with top/bottom as its polynomial, or else a factor of `bottom` that may be 0."""
    shared = top.gcd(bottom)
    number, forms = _linear_factors(bottom / shared)
    if len(forms) != (bottom / shared).total_degree():
        return None
    polynomial, factorials = top / shared / number, term.factorials
    for form in forms:
        sides = (s for s in (1, -1) if regions.holds(region | term.domain, form * s - 1))
        if not (side := next(sides, 0)):
            return form
        polynomial, factorials = polynomial * side, factorials + terms.reciprocal(form * side)
    return term._replace(polynomial=polynomial, factorials=factorials).collected()


def value_at(summands: Sequence[Term], point: Sequence[int]) -> Any:
    """The exact total of some terms at a point, by adding up every one of their summands."""
    total = flint.fmpq(0)
    for term in summands:
        for at in _index_values(term.domain, term.depth, list(point)):
            regions.check_time()
            value = term.polynomial(*at)
            for form, exponent in term.factorials:
                value *= flint.fmpq(math.factorial(terms.small(form.at(at)))) ** exponent
            for base, form in term.powers:
                number = base.at(at) if isinstance(base, Linear) else base
                value *= flint.fmpq(number) ** terms.small(form.at(at))
            total += value
    return total


def _index_values(domain: Region, depth: int, point: list[int]) -> Iterator[list[int]]:
    """The point with its first `depth` places set to each value that the domain allows."""
    if not depth:
        yield from [point] if all(row.at(point) >= 0 for row in domain) else []
        return
    x = depth - 1
    for outer in _index_values(regions.eliminated(domain, x), x, point):
        first, last = regions.ends(domain, x, outer)
        yield from (
            [*outer[:x], i, *outer[depth:]]
            for i in range(first, first + terms.small(last + 1 - first))
        )


def inner_points(
    region: Region, variables: set[int], size: int, count: int
) -> list[tuple[int, ...]]:
    """Points that are some way from the region's edges, if it has room."""
    for margin in (3, 1, 0):
        if not regions.is_empty(inner := frozenset(row - margin for row in region)):
            break
    return first_points(inner, variables, size, count)


def first_points(
    region: Region, variables: set[int], size: int, count: int
) -> list[tuple[int, ...]]:
    """So many of a region's points, from those nearest to its lowest corner."""
    ordered = sorted(variables | regions.variables_of(region))
    return list(islice(regions.points(region, ordered, size, farthest=30), count))


def unrestricted(term: Term) -> Term | None:
    """A term summed over all values at which its factorials are defined, if those are finite."""
    if _moves_a_base(term, {*range(term.depth)}):  # Outside its range, the base may be 0.
        return None
    rows = regions.strongest(form for form, _ in term.factorials)
    return term._replace(domain=rows) if regions.is_bounded(rows, range(term.depth)) else None


def moments(term: Term) -> list[tuple[Polynomial, Term]]:
    """A single sum as multiples of its factorial moments, the highest first.

    The polynomial in the index i is written in the basis 1, i, i (i - 1), ... Each pair has a
    coefficient, and the sum with that falling factorial as its polynomial.
    """
    by_order, rest, i = [], term.polynomial, term.polynomial.context().gens()[0]
    while not rest.is_zero():
        degree, weight = max(_by_power(rest, 0).items())
        falling = math.prod((i - back for back in range(degree)), start=i**0)
        by_order.append((weight, term._replace(polynomial=falling)))
        rest = rest - weight * falling
    return by_order


def absorbed(term: Term) -> Term:
    """Move a term's linear factors into its factorials: k/k! is 1/(k - 1)!, k (k - 1)! is k!."""
    for factor, exponent in terms.factored(term.polynomial)[1]:
        for form in (signed for f in [terms.form_of(factor)] if f for signed in [f, -f] * exponent):
            exponents = dict(term.factorials)
            quotient, rest = divmod(term.polynomial, terms.polynomial_of(form))
            if rest.is_zero() and exponents.get(form - 1, 0) > 0:
                factorials = (*term.factorials, (form, 1), (form - 1, -1))
                term = term._replace(polynomial=quotient, factorials=factorials).collected()
    return term


def closed_form(region: Region, summands: Sequence[Term]) -> list[Term] | None:
    """A guess at terms without sums that equal these single sums, away from the region's edges."""
    sums = [term for term in summands if term.depth]
    if not sums:
        return list(summands)
    # A whole sum may be hypergeometric where the given one, which lacks a few terms, is not.
    singles = (
        [candidate] for term in sums for candidate in (term, unrestricted(term)) if candidate
    )
    for target in chain(singles, [sums, list(summands)]):
        rest = terms.normal_form(region, [*summands, *(term.scaled(-1) for term in target)])
        is_simpler = sum(term.depth for term in rest) < len(sums)
        if is_simpler and (guess := _hypergeometric(region, target)) is not None:
            others = closed_form(region, rest)
            return None if others is None else [*guess, *others]
    return None


def _hypergeometric(region: Region, summands: Sequence[Term]) -> list[Term] | None:
    """A guess at one term that equals a total, or at none if the total seems to be 0.

    In each variable the guess is given the ratio of the total's first-order recurrence. Its
    constant comes from one point, and it is then tried at the others.
    """
    size, variables = summands[0].size, set[int]().union(*(term.variables for term in summands))
    values = {p: value_at(summands, p) for p in inner_points(region, variables, size, 12)}
    if not (point := max(filter(values.get, values), key=sum, default=None)):
        return [] if values else None
    guess: Term | None = Term(terms.constant(1, size))
    for x in sorted(variables):
        step = Linear.unit(x, size)
        if not (weights := zeilberger([t for t in summands if t.depth], step, 1)):
            return None
        assert guess
        if not (guess := _with_ratio(guess, step, -weights[1], weights[0], point)):
            return None
    assert guess
    guess = _with_polynomial_factors(guess)
    defined = [p for p in values if all(form.at(p) >= 0 for form, _ in guess.factorials)]
    if point not in defined or not (guessed := value_at([guess], point)):
        return None
    guess = guess._replace(polynomial=guess.polynomial * values[point] / guessed)
    return [guess] if all(value_at([guess], p) == values[p] for p in defined) else None


def _with_ratio(
    guess: Term, step: Linear, top: Polynomial, bottom: Polynomial, point: Sequence[int]
) -> Term | None:
    """The guess, times factors that make its ratio over one step equal to top/bottom.

    Each pass looks at what the ratio still lacks. A linear factor L is supplied by L!, a nonlinear
    one by itself, and a constant c by a power of c.
    """
    (x,), one = step.variables, terms.constant(1, guess.size)
    for _ in range(_MOST_FACTORS):
        _, (here, before) = terms.aligned([guess, guess.shifted(-step)])
        shared = (top * before).gcd(bottom * here)
        (a, above), (b, below) = (
            terms.factored(side / shared) for side in (top * before, bottom * here)
        )
        linear_factors = [(terms.form_of(f), 1) for f, _ in above] + [
            (terms.form_of(f), -1) for f, _ in below
        ]
        if nonlinear := [f for f, _ in above if f.total_degree() > 1]:
            guess = guess.scaled(nonlinear[0])
        elif not linear_factors:
            return guess.times(Term(one, (), tuple((p, step * e) for p, e in prime_powers(a / b))))
        elif not all(form and form[x] for form, _ in linear_factors):
            return None
        else:
            form, e = max(
                ((f, e) for f, e in linear_factors if f), key=lambda pair: abs(pair[0][x])
            )
            form = form if form.at(point) > 0 else -form
            guess = guess.times(Term(one, ((form, e) if form[x] > 0 else (form - 1, -e),)))
    return None


def _with_polynomial_factors(term: Term) -> Term:
    """Write a quotient such as k!/(k - 1)! as the factor k, which is right for any k."""
    net = Counter[tuple[int, ...]]()
    for form, exponent in term.factorials:
        net[form.slope] += exponent
    kept = tuple((form, e) for form, e in term.factorials if net[form.slope])
    common, (polynomial, _) = terms.aligned([term, term._replace(factorials=kept)])
    return common._replace(polynomial=polynomial)
