"""Sums of hypergeometric terms, and their normal form.

A term is the sum, over the points of its domain, of

    polynomial * product of (L!)**e * product of c**L

with linear forms L. A base c is a prime, -1 or a linear form. One invariant makes the algebra safe:
the domain is finite, and there each factorial's argument is at least 0, and each linear base at
least 1. So the factorial part is never zero or infinite, and nothing is divided by a polynomial.

Variables are known by their places. The first `MOST_INDICES` are the indices of a term's sums.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise, permutations
from typing import Any, NamedTuple, TypeAlias

import flint
from flint.utils.flint_exceptions import DomainError

from npi_exact import limits
from npi_exact.symbolic.proving import regions
from npi_exact.symbolic.proving.regions import Linear, OutOfReach, Region

# A polynomial over the rationals, as FLINT keeps it.
Polynomial: TypeAlias = Any
MOST_INDICES = 3
# A sum of at most so many terms is written out.
_SHORT_SUM = 16
_LOW_DEGREE = 8


@lru_cache
def constant(value: Any, size: int) -> Polynomial:
    """A constant polynomial in `size` variables."""
    return flint.fmpq_mpoly_ctx.get(("x", size)).constant(value)


@lru_cache(maxsize=2**14)
def polynomial_of(form: Linear) -> Polynomial:
    start = constant(form.constant, len(form.slope))
    return sum((c * x for c, x in zip(form, start.context().gens(), strict=False) if c), start)


def form_of(polynomial: Polynomial) -> Linear | None:
    """The polynomial as a linear form, if it is one."""
    if polynomial.total_degree() > 1 or any(c.q != 1 for c in polynomial.coeffs()):
        return None
    coefficients = [0] * (polynomial.context().nvars() + 1)
    for powers, c in polynomial.terms():
        coefficients[powers.index(1) if any(powers) else -1] = int(c)
    return Linear(coefficients)


def variables_in(polynomial: Polynomial) -> set[int]:
    return {x for x, degree in enumerate(polynomial.degrees()) if degree > 0}


def check_size(monomials: int) -> None:
    """Give up on a polynomial of too many monomials, or if the time is up.

    FLINT cannot be interrupted, so it only gets work that cannot overrun the time by much.
    """
    regions.check_time()
    if monomials > limits.PROOF_MONOMIALS:
        raise OutOfReach("a polynomial grew past the limit on size")


def times(a: Polynomial, b: Polynomial) -> Polynomial:
    check_size(len(a) * len(b) // 100)
    check_size(len(product := a * b))
    return product


def times_forms(polynomial: Polynomial, forms: Iterable[Linear]) -> Polynomial:
    for form in forms:
        polynomial = times(polynomial, polynomial_of(form))
    return polynomial


def factored(polynomial: Polynomial) -> tuple[Any, list[tuple[Polynomial, int]]]:
    """A number, and factors with their exponents. Past a low degree, only linear ones are sought.

    There FLINT's own factoring can take hours, and cannot be interrupted.
    """
    if polynomial.total_degree() <= _LOW_DEGREE:
        number, factors = polynomial.factor()
        return number, factors
    number, squarefree = polynomial.factor_squarefree()
    factors = []
    for part, exponent in squarefree:
        rest = part
        for candidate in _tangent_planes(part):
            with suppress(DomainError):  # It is no factor.
                rest /= candidate
                factors.append((candidate, exponent))
        content, others = rest.factor() if rest.total_degree() <= _LOW_DEGREE else (1, [(rest, 1)])
        number *= content**exponent
        factors += ((factor, e * exponent) for factor, e in others)
    return number, factors


def _tangent_planes(polynomial: Polynomial) -> Iterator[Polynomial]:
    """Candidates for the linear factors of a squarefree polynomial P.

    If P = LQ with L linear, then at a point z where L is 0, grad P(z) = Q(z) grad L. So unless Q
    is 0 there too, the tangent plane grad P(z) . (x - z) is a multiple of L. Such points are among
    the rational zeros of P on lines parallel to the axes.
    """
    gens, variables = polynomial.context().gens(), variables_in(polynomial)
    gradient = {y: polynomial.derivative(y) for y in variables}
    # Far apart, so that two factors are unlikely to meet on a line through this point.
    start = [1009 ** (y + 1) for y in range(len(gens))]
    for x in variables:
        on_line = polynomial.subs({y: start[y] for y in variables - {x}})
        by_power = {powers[x]: c for powers, c in on_line.terms()}
        coefficients = [by_power.get(power, 0) for power in range(max(by_power, default=0) + 1)]
        in_x_alone = flint.fmpq_poly(coefficients)
        for root, _multiplicity in in_x_alone.roots():
            regions.check_time()
            zero = [*start[:x], root, *start[x + 1 :]]
            plane: Polynomial = sum(
                slope(*zero) * (gens[y] - zero[y]) for y, slope in gradient.items()
            )
            yield from (factor for factor, _ in plane.factor()[1])


def composed(polynomial: Polynomial, values: Mapping[int, Polynomial]) -> Polynomial:
    """Put linear polynomials in place of some of a polynomial's variables."""
    variables = variables_in(polynomial)
    if variables.isdisjoint(values):
        return polynomial
    replaced = variables & values.keys()
    after = (variables - replaced).union(*(variables_in(values[x]) for x in replaced))
    # Two bounds on the monomials of the result. A polynomial of degree d in t terms, or in t
    # variables, has at most C(d + t, t).
    degrees = polynomial.degrees()
    growth = math.prod(
        math.comb(int(degrees[x]) + len(values[x]), len(values[x])) for x in replaced
    )
    of_that_degree = math.comb(int(polynomial.total_degree()) + len(after), len(after))
    check_size(min(growth * len(polynomial), of_that_degree) // 10)
    result = polynomial.compose(
        *(values.get(x, g) for x, g in enumerate(polynomial.context().gens()))
    )
    check_size(len(result))
    return result


def small(number: int) -> int:
    """The number itself, unless it is too large to take its factorial or a power to it."""
    if abs(number) > limits.PROOF_CONSTANT:
        raise OutOfReach(f"it needs a factorial or a power past {limits.PROOF_CONSTANT:,}")
    return number


def prime_powers(number: Any) -> list[tuple[int, int]]:
    """A fraction's primes with their exponents, and -1 if it is negative."""
    if max(abs(number.p), number.q) > 10**18:
        raise OutOfReach("the base of a power has more than 18 digits")
    powers = [(int(prime), int(e)) for prime, e in number.p.factor()]
    return (
        powers
        + [(int(prime), -int(e)) for prime, e in number.q.factor()]
        + [(-1, 1)] * (number < 0)
    )


class Term(NamedTuple):
    """A sum over the first `depth` variables. With none, the `domain` says where it is not 0."""

    polynomial: Polynomial
    factorials: tuple[tuple[Linear, int], ...] = ()
    powers: tuple[tuple[int | Linear, Linear], ...] = ()
    domain: Region = frozenset()
    depth: int = 0

    @property
    def size(self) -> int:
        """The number of variables, indices included."""
        return int(self.polynomial.context().nvars())

    @property
    def variables(self) -> set[int]:
        """The variables that the term depends on, other than its own indices."""
        forms = [*self.domain, *dict(self.factorials), *(form for _, form in self.powers)]
        forms += [base for base, _ in self.powers if isinstance(base, Linear)]
        return (regions.variables_of(forms) | variables_in(self.polynomial)) - {*range(self.depth)}

    @property
    def similarity(self) -> tuple[Any, ...]:
        """A key that is equal for terms whose summands differ by a rational function."""
        net: Counter[tuple[int, ...]] = Counter()
        for form, exponent in self.factorials:
            net[form.slope] += exponent
        return self.depth, tuple(sorted(item for item in net.items() if item[1])), self.powers

    def scaled(self, factor: Polynomial | int) -> "Term":
        factor = constant(factor, self.size) if isinstance(factor, int) else factor
        return self._replace(polynomial=times(self.polynomial, factor))

    def within(self, rows: Iterable[Linear]) -> "Term":
        return self._replace(domain=self.domain.union(rows))

    def substituted(self, values: Mapping[int, Linear]) -> "Term":
        return Term(
            composed(self.polynomial, {x: polynomial_of(form) for x, form in values.items()}),
            tuple((form.substituted(values), e) for form, e in self.factorials),
            tuple(
                (b.substituted(values) if isinstance(b, Linear) else b, form.substituted(values))
                for b, form in self.powers
            ),
            frozenset(row.substituted(values) for row in self.domain),
            self.depth,
        ).collected()

    def shifted(self, step: Linear) -> "Term":
        """This term at the point that is a `step` further on."""
        return self.substituted({x: Linear.unit(x, self.size) + step[x] for x in step.variables})

    def renamed(self, places: Mapping[int, int]) -> "Term":
        return self.substituted({x: Linear.unit(y, self.size) for x, y in places.items() if x != y})

    def summed_over(self, x: int) -> "Term":
        """The sum of this term over the variable x, which becomes its last index."""
        _check_depth(self.depth + 1)
        return self.renamed({x: self.depth})._replace(depth=self.depth + 1)

    def freed(self, index: int, value: Linear) -> "Term":
        """This term at one `value` of an index, which it then no longer sums over."""
        later = {x: x - 1 for x in range(index + 1, self.depth)}
        return self.substituted({index: value}).renamed(later)._replace(depth=self.depth - 1)

    def times(self, other: "Term") -> "Term":
        """The product of two terms. A product of sums is a multiple sum."""
        _check_depth(self.depth + other.depth)
        other = other.renamed({x: x + self.depth for x in range(other.depth)})
        return Term(
            times(self.polynomial, other.polynomial),
            self.factorials + other.factorials,
            self.powers + other.powers,
            self.domain | other.domain,
            self.depth + other.depth,
        ).collected()

    def collected(self) -> "Term":
        """This term with like factors joined, and constant ones worked out."""
        polynomial, factorials, powers = self.polynomial, Counter[Linear](), dict[Any, Linear]()
        for form, exponent in self.factorials:
            # A negative constant can stand only in a term whose domain is empty.
            if any(form.slope) or form.constant < 0:
                factorials[form] += exponent
            else:
                polynomial = (
                    polynomial * flint.fmpq(math.factorial(small(form.constant))) ** exponent
                )
        for base, form in (
            reduced for power in self.powers for reduced in _in_lowest_terms(*power)
        ):
            # An exponent's constant part moves into the polynomial, or for 1/L into factorials.
            if isinstance(base, int):
                polynomial = polynomial * flint.fmpq(base) ** small(form.constant)
            elif small(form.constant) >= 0:
                polynomial = times_forms(polynomial, [base] * form.constant)
            else:
                factorials.update(
                    {factorial: e * -form.constant for factorial, e in reciprocal(base)}
                )
            total = form - form.constant + powers.get(base, 0)
            # Of an exponent of -1, only the parity matters.
            powers[base] = Linear(c % 2 for c in total) if base == -1 else total
        kept = [item for item in powers.items() if any(item[1])]
        return self._replace(
            polynomial=polynomial,
            factorials=tuple(sorted(item for item in factorials.items() if item[1])),
            powers=tuple(sorted(kept, key=lambda item: (isinstance(item[0], Linear), item))),
        )


def _in_lowest_terms(base: int | Linear, exponent: Linear) -> list[tuple[int | Linear, Linear]]:
    """A power with its base's common divisor split into primes: (2n + 4)**L is 2**L (n + 2)**L.

    1**L is 1, and is left out. A base of 0 stands only on an empty domain.
    """
    if isinstance(base, int) or not (divisor := math.gcd(*base)):
        return [(base, exponent)]
    rest = Linear(c // divisor for c in base)
    powers: list[tuple[Any, int]] = [
        *prime_powers(flint.fmpq(divisor)),
        *[(rest, 1)] * any(rest - 1),
    ]
    return [(part, exponent * e) for part, e in powers]


def _check_depth(depth: int) -> None:
    if depth > MOST_INDICES:
        raise OutOfReach(f"it nests or multiplies more than {MOST_INDICES} sums")


def reciprocal(form: Linear) -> tuple[tuple[Linear, int], ...]:
    """1/L as (L - 1)!/L!, which keeps the invariant where L is positive."""
    return (form - 1, 1), (form, -1)


def common_factor(terms: Sequence[Term]) -> tuple[Term, list[list[Linear]]]:
    """One factorial part for similar terms, and for each the linear factors by which it has more.

    For example (n + 2)! and n! have the common factor n!, and the first has (n + 1)(n + 2) more.
    """
    factorials: list[tuple[Linear, int]] = []
    more: list[list[Linear]] = [[] for _ in terms]
    by_slope = defaultdict(set)
    for term in terms:
        for form, _ in term.factorials:
            by_slope[form.slope].add(form)
    for slope, forms in by_slope.items():
        with_slope = [
            [(form, e) for form, e in term.factorials if form.slope == slope] for term in terms
        ]
        factorials.append((min(forms), sum(e for _, e in with_slope[0])))
        for low, high in pairwise(sorted(forms)):
            # Each term has high!/low! to this power.
            exponents = [sum(e for form, e in pairs if form >= high) for pairs in with_slope]
            factorials += (high, min(exponents)), (low, -min(exponents))
            for factors, exponent in zip(more, exponents, strict=True):
                if excess := exponent - min(exponents):
                    gap = small(high.constant - low.constant)
                    factors += [high - step for step in range(gap)] * excess
    first = terms[0]
    common = first._replace(polynomial=constant(1, first.size), factorials=tuple(factorials))
    return common.collected(), more


def aligned(terms: Sequence[Term]) -> tuple[Term, list[Polynomial]]:
    """Similar summands, as one factorial part and a polynomial for each."""
    common, more = common_factor(terms)
    return common, [times_forms(t.polynomial, forms) for t, forms in zip(terms, more, strict=True)]


def normal_form(region: Region, terms: Iterable[Term]) -> tuple[Term, ...]:
    """Add similar terms where their domains meet, keeping the total throughout the region.

    Factorials whose arguments differ by a constant differ by linear factors. So similar terms are
    p H and q H, with one factorial part H and polynomials p and q. On domains A and B they total

        (p + q) H on A and B,    p H on A but not B,    q H on B but not A.

    A term goes if its polynomial is 0 or its domain is empty, and an identity is proved when none
    is left. Thus Pascal's rule, for 0 < k < n and with H = (n - 1)!/(k! (n - k)!), is

        C(n, k) - C(n - 1, k - 1) - C(n - 1, k) = (n - k - (n - k)) H = 0.

    Where two sums cancel but for their ends, short sums are left. Those are written out as terms
    with one index fewer, which is why the deepest sums come first. Terms that are left may still
    total 0: showing that is the work of the rules in `checker`.
    """
    normal = _added(region, terms)
    # Where two multiple sums met, the parts that are left may be alike with their indices swapped.
    multiple = [term.similarity for term in normal if term.depth > 1]
    return normal if len(set(multiple)) == len(multiple) else _added(region, normal)


def _added(region: Region, terms: Iterable[Term]) -> tuple[Term, ...]:
    """One pass of `normal_form`: overlay the similar terms of each depth, from the deepest."""
    pending = [piece for term in terms for piece in _pieces(region, term)]
    normal: list[Term] = []
    for depth in range(max((term.depth for term in pending), default=0), -1, -1):
        similar: dict[Hashable, list[Term]] = defaultdict(list)
        for term in pending:
            if term.depth == depth:
                similar[term.similarity] = overlaid(region, similar[term.similarity], term)
        for term in (term for alike in similar.values() for term in alike):
            for piece in _pieces(region, term):
                (normal if piece.depth == depth else pending).append(piece)
    return tuple(normal)


def overlaid(region: Region, disjoint: list[Term], new: Term) -> list[Term]:
    """Terms with disjoint domains, after a similar one is added to them."""
    result, uncovered = [], [region | new.domain]
    for old in disjoint:
        if regions.is_empty(region | old.domain | new.domain):
            result.append(old)
            continue
        common, polynomials = aligned([old, new])
        result.append(common._replace(polynomial=sum(polynomials), domain=old.domain | new.domain))
        outside = regions.without(region | old.domain, new.domain)
        result += (old._replace(domain=part - region) for part in outside)
        uncovered = [rest for part in uncovered for rest in _beside(part, old.domain)]
    return result + [new._replace(domain=part - region) for part in uncovered]


def _beside(part: Region, domain: Region) -> list[Region]:
    """Disjoint regions that make up what lies in `part`, and outside the domain."""
    return [part] if regions.is_empty(part | domain) else regions.without(part, domain)


def _pieces(region: Region, term: Term) -> Iterator[Term]:
    """The term with a short sum written out, no needless rows, and its indices in a fixed order."""
    domain = regions.strongest(term.domain)
    if term.polynomial.is_zero() or (domain and regions.is_empty(region | domain)):
        return
    # Two opposite rows that are close confine an index to a few values.
    by_slope = {row.slope: row for row in domain}
    for row in sorted(domain):
        opposite = by_slope.get((-row).slope)
        index = next((x for x in range(term.depth) if abs(row[x]) == 1), None)
        if opposite and index is not None and (width := (row + opposite).constant) < _SHORT_SUM:
            for value in range(width + 1):
                solved = Linear.unit(index, term.size) - (row - value) * row[index]
                yield from _pieces(region, term.freed(index, solved))
            return
    term = term._replace(domain=regions.essential(domain, region))
    orders = [term.renamed(dict(enumerate(order))) for order in permutations(range(term.depth))]
    yield min(
        orders, key=lambda piece: (piece.similarity, sorted(row.slope for row in piece.domain))
    )
