"""The rules of inference, and the replay of a proof. Whatever a search suggests is doubted here.

Each rule gives the premises from which a goal follows, or refuses if one of its conditions fails.
A proof is a tree of rules. `Read` turns a claim into goals on terms, the other rules turn goals
into simpler ones, and every branch ends in `Evident`. For example, to show that the sum of C(n, i)
is 2**n, `Induction` on n leaves a first case and a recurrence, whose sum `Telescope` removes.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import flint
import sympy

from npi_exact.symbolic.proving import regions, terms
from npi_exact.symbolic.proving.reading import Reader
from npi_exact.symbolic.proving.regions import Linear, Region
from npi_exact.symbolic.proving.terms import MOST_INDICES, Polynomial, Term

Relation: TypeAlias = Literal["==", ">=", ">"]


class InvalidStep(Exception):
    """A rule's condition is not met."""


def require(is_met: object, condition: str) -> None:
    if not is_met:
        raise InvalidStep(condition)


class Claim(NamedTuple):
    """Two SymPy expressions stand in a relation throughout a region."""

    reader: Reader
    region: Region
    left: Any
    relation: Relation
    right: Any


class Goal(NamedTuple):
    """The total of some terms stands in a relation to 0 throughout a region."""

    region: Region
    terms: tuple[Term, ...]
    relation: Relation

    @classmethod
    def of(cls, region: Region, summands: Iterable[Term], relation: Relation) -> "Goal":
        """In normal form. A variable that no term has is eliminated, where that is exact."""
        if regions.is_empty(region):
            return cls(region, (), relation)
        normal = terms.normal_form(region, summands)
        for x in regions.variables_of(region).difference(*(term.variables for term in normal)):
            if normal and all(abs(row[x]) <= 1 for row in region):
                region = regions.eliminated(region, x)
        return cls(regions.essential(region), normal, relation)

    @property
    def variables(self) -> set[int]:
        return regions.variables_of(self.region).union(*(term.variables for term in self.terms))

    def within(self, region: Region) -> "Goal":
        """This goal on another region."""
        return Goal.of(region, self.terms, self.relation)

    def substituted(self, x: int, value: Linear) -> "Goal":
        """This goal with a linear form in place of the variable x, in its region and its terms."""
        _require_no_index({x, *value.variables})
        region = frozenset(row.substituted({x: value}) for row in self.region)
        return Goal.of(region, (term.substituted({x: value}) for term in self.terms), self.relation)


class InferenceRule(Protocol):
    def premises(self, goal: Any) -> Sequence[Claim | Goal]:
        """The goals from which this one follows.

        Raises `InvalidStep` if the rule does not apply.
        """


class ProofTree(NamedTuple):
    """A proof: a rule, and a proof of each of its premises. `check` fills in the `goal`."""

    rule: InferenceRule
    proofs: tuple["ProofTree", ...]
    goal: Any = None


def check(claim: Claim, proof: ProofTree) -> ProofTree:
    """The proof with each step's goal as worked out here, if every step is valid."""

    def replayed(goal: Claim | Goal, proof: ProofTree) -> ProofTree:
        require(type(proof.rule) in _RULES, "the rule is one of these")
        require(_is_well_formed(proof.rule, claim.reader.size), "the rule is well formed")
        premises = proof.rule.premises(goal)
        require(len(premises) == len(proof.proofs), "each premise has a proof")
        return ProofTree(proof.rule, tuple(map(replayed, premises, proof.proofs)), goal)

    return replayed(claim, proof)


def _is_well_formed(part: object, size: int) -> bool:
    """Whether all its forms, sums and places fit a claim of so many variables."""
    if isinstance(part, Linear):
        return len(part) == size + 1 and all(type(c) is int for c in part)
    if isinstance(part, Term) and not 0 <= part.depth <= MOST_INDICES:
        return False
    if isinstance(part, Substitute | Lemma) and (part.x or 0) >= size:
        return False
    return not isinstance(part, tuple | frozenset) or all(_is_well_formed(p, size) for p in part)


class Factorwise(NamedTuple):
    """Two products, compared factor by factor. Each pair has some factors of either side.

    If a >= b >= 0 and c >= d >= 0, then ac >= bc >= bd. For ac > bd it is enough that also a > b
    and c > 0, so only the first pair has to be strict.
    """

    pairs: tuple[tuple[tuple[Any, ...], tuple[Any, ...]], ...]

    def premises(self, goal: Claim) -> list[Claim]:
        # No factor may be lost or invented.
        for side, paired in zip(products(goal), zip(*self.pairs, strict=True), strict=True):
            require(Counter(side) == Counter(sum(paired, ())), "the pairs have all the factors")
        premises = []
        for place, pair in enumerate(self.pairs):
            left, right = (sympy.Mul(*factors, evaluate=False) for factors in pair)
            is_weak = goal.relation == ">" and place > 0
            premises.append(
                goal._replace(left=left, relation=">=" if is_weak else goal.relation, right=right)
            )
            if goal.relation != "==":
                premises.append(goal._replace(left=right, relation=">=", right=sympy.S.Zero))
            if is_weak:
                premises.append(goal._replace(left=left, right=sympy.S.Zero))
        return premises


def products(claim: Claim) -> tuple[list[Any], list[Any]]:
    """The factors of the two sides. A claim on a difference a - b and 0 is one on a and b."""
    if claim.right == 0 and claim.left.is_Add and len(claim.left.args) == 2:
        a, b = sorted(map(_factors, claim.left.args), key=lambda factors: -1 in factors)
        if -1 in b:
            b.remove(-1)
            return a, b
    return _factors(claim.left), _factors(claim.right)


def _factors(node: Any) -> list[Any]:
    """An expression's factors, with a small whole power written out as repeated ones."""
    if node.is_Mul:
        return [factor for argument in node.args for factor in _factors(argument)]
    if node.is_Pow and node.exp.is_Integer and 1 < abs(node.exp) <= 6:
        factor = node.base if node.exp > 0 else sympy.Pow(node.base, -1, evaluate=False)
        return [factor] * abs(node.exp)
    return [node]


class Products(NamedTuple):
    """Products of factors that are at least 0 may be added to the smaller side.

    Thus ab >= a + b - 1 if 1 - a and 1 - b are at least 0, for ab = a + b - 1 + (1 - a)(1 - b).
    """

    products: tuple[tuple[Any, ...], ...]

    def premises(self, goal: Claim) -> list[Claim]:
        require(goal.relation != "==", "only an inequality may lose a product")
        added = (sympy.Mul(*factors, evaluate=False) for factors in self.products)
        factors = dict.fromkeys(factor for side in self.products for factor in side)
        return [
            goal._replace(right=sympy.Add(goal.right, *added, evaluate=False)),
            *(goal._replace(left=factor, relation=">=", right=sympy.S.Zero) for factor in factors),
        ]


class Read(NamedTuple):
    """A claim is defined, and its left side less its right is these terms in these cases."""

    def premises(self, goal: Claim) -> list[Goal]:
        return [
            Goal.of(part, [*left, *(term.scaled(-1) for term in right)], goal.relation)
            for part, (left, right) in goal.reader.together(
                [goal.left, goal.right], goal.region, {}
            )
        ]


class Evident(NamedTuple):
    """No point is left, or no term. Or for an inequality, no term is negative.

    Factorials and powers of positive numbers are positive, so a summand has its polynomial's sign.
    """

    def premises(self, goal: Goal) -> list[Goal]:
        if regions.is_empty(goal.region):
            return []
        require(goal.relation != "==" or not goal.terms, "the terms cancel")
        for term in goal.terms:
            require(all(base != -1 for base, _ in term.powers), "no sign alternates")
            require(sign(goal.region | term.domain, term.polynomial) > 0, "no term is negative")
        if goal.relation == ">":
            everywhere = (term.polynomial for term in goal.terms if not term.domain)
            signs = (sign(goal.region, polynomial, strict=True) for polynomial in everywhere)
            require(1 in signs, "one term is positive")
        return []


class SplitCases(NamedTuple):
    """A form is at least 0, or it is not."""

    form: Linear

    def premises(self, goal: Goal) -> list[Goal]:
        _require_no_index(self.form.variables)
        return [goal.within(goal.region | {row}) for row in (~self.form, self.form)]


class Substitute(NamedTuple):
    """A variable equals a form throughout the region, or the change of variable is one to one."""

    x: int
    value: Linear

    def premises(self, goal: Goal) -> list[Goal]:
        gap = self.value - Linear.unit(self.x, len(self.value.slope))
        is_equal = regions.holds(goal.region, gap) and regions.holds(goal.region, -gap)
        require(is_equal or abs(self.value[self.x]) == 1, "the substitution loses no point")
        return [goal.substituted(self.x, self.value)]


class Residues(NamedTuple):
    """A variable is c times an integer, plus one of 0 to c - 1. The `multiple` is c times it."""

    multiple: Linear

    def premises(self, goal: Goal) -> list[Goal]:
        (x,) = self.multiple.variables
        return [goal.substituted(x, self.multiple + rest) for rest in range(abs(self.multiple[x]))]


class Telescope(NamedTuple):
    """Moving an index by 1 leaves any sum G as it is, so G less G with i + 1 for i may be added.

    If G is Gosper's antidifference of a summand, they cancel, and only boundary terms are left.
    For t(i) = G(i + 1) - G(i) on a..b, the sum of G(i) over a..b less that of G(i + 1) over
    a - 1..b - 1 is 0. Adding it to the sum of t leaves G(b) + t(b) - G(a). A wrong G still adds 0.
    """

    antidifference: Term
    along: int = 0

    def premises(self, goal: Goal) -> list[Goal]:
        term = self.antidifference
        _require_invariant(goal.region, term)
        require(0 <= self.along < term.depth, "it moves an index of the sum")
        moved = term.shifted(Linear.unit(self.along, term.size))
        return [Goal.of(goal.region, [*goal.terms, term, moved.scaled(-1)], goal.relation)]


class Lemma(NamedTuple):
    """Some terms are 0, or at least 0, for every x. So their sum over x may be taken away."""

    summands: tuple[Term, ...]
    relation: Relation
    x: int | None = None

    def premises(self, goal: Goal) -> list[Goal]:
        require(self.relation == "==" or goal.relation != "==", "an equation needs an equation")
        total = self.summands
        if self.x is not None:
            _require_no_index({self.x})
            require(self.x not in regions.variables_of(goal.region), "x has no range of its own")
            total = tuple(term.summed_over(self.x) for term in total)
        for term in (*self.summands, *total):
            _require_invariant(goal.region, term)
        rest = [*goal.terms, *(term.scaled(-1) for term in total)]
        return [
            Goal.of(goal.region, self.summands, self.relation),
            Goal.of(goal.region, rest, goal.relation),
        ]


class Induction(NamedTuple):
    """The rule of induction along a step, by a linear recurrence for the goal's total F.

    The premise is that w0 F(p) + w1 F(p - step) + w2 F(p - 2 step) + ... is 0, or at least 0.

    The first cases are the points from which those steps lead out of the region. Some row of the
    region falls with each step back and cannot pass 0, so every point comes down to first cases.

    Elsewhere w0 F(p) equals, or is at least, -w1 F(p - step) - ... If the earlier values are 0 and
    w0 is not, F(p) is 0. If they are at least 0, w0 > 0 and no other weight is positive, F(p) >= 0.
    If they are positive and some weight is negative, F(p) > 0 even if the combination is just 0.
    """

    step: Linear
    weights: tuple[Polynomial, ...]

    def premises(self, goal: Goal) -> list[Goal]:
        _require_no_index(self.step.variables.union(*map(terms.variables_in, self.weights)))
        # The rows that fall with each step back. `inner` is where all those steps stay within them.
        walls = [row for row in goal.region if self._rise(row) > 0]
        require(walls, "the induction starts somewhere")
        leading, *earlier = self.weights
        rows = [row - len(earlier) * self._rise(row) for row in walls]
        inner, relation = goal.region.union(rows), goal.relation
        require(sign(inner, leading, strict=True), "the leading coefficient is never 0")
        if relation != "==":
            require(sign(inner, leading) > 0, "the leading coefficient is positive")
            require(all(sign(inner, -w) > 0 for w in earlier), "the others are not positive")
            if any(sign(inner, -w, strict=True) > 0 for w in earlier):
                relation = ">="
        combination = [
            term.shifted(self.step * -back).scaled(weight)
            for back, weight in enumerate(self.weights)
            for term in goal.terms
        ]
        first_cases = map(goal.within, regions.without(goal.region, rows))
        return [Goal.of(inner, combination, relation), *first_cases]

    def _rise(self, row: Linear) -> int:
        """How much a row grows with one step forward."""
        return row.at(self.step) - row.constant


_RULES = (
    *(Factorwise, Products, Read),
    *(Evident, SplitCases, Substitute, Residues, Telescope, Lemma, Induction),
)


def _require_no_index(variables: set[int]) -> None:
    """Refuse variables that are the indices of sums, where only free ones may stand."""
    require(min(variables, default=MOST_INDICES) >= MOST_INDICES, "an index stays within its sum")


def _require_invariant(region: Region, term: Term) -> None:
    """Refuse a term unless its sum is finite, and its factorials and powers are defined."""
    _require_no_index(term.variables)
    require(regions.is_bounded(term.domain, range(term.depth)), "the sum is finite")
    for base, _ in term.powers:
        if isinstance(base, Linear):
            require(regions.holds(region | term.domain, base - 1), "a linear base is positive")
        else:
            require(base > 0 or base == -1, "a power is defined")
    for form, _ in term.factorials:
        require(regions.holds(region | term.domain, form), "a factorial is defined")


def sign(region: Region, polynomial: Polynomial, strict: bool = False) -> int:
    """1 if the polynomial is certainly at least 0, -1 if at most 0, and otherwise 0.

    If `strict`, it must never be 0.
    """
    if polynomial.is_zero():
        return int(not strict)
    number, factors = terms.factored(polynomial)
    signs = [1 if number > 0 else -1]
    for factor, exponent in factors:
        # An even power is at least 0, whatever its factor's sign.
        if strict or exponent % 2:
            is_above = _is_positive(region, factor, strict)
            factor_sign = 1 if is_above else -_is_positive(region, -factor, strict)
            signs.append(factor_sign**exponent)
    return math.prod(signs)


def _is_positive(region: Region, polynomial: Polynomial, strict: bool) -> bool:
    """Whether a polynomial is certainly at least 0 in the region or, if `strict`, above 0."""
    if form := terms.form_of(polynomial):
        return regions.holds(region, form - strict)
    return in_slacks(region, polynomial, strict) is not None


def in_slacks(
    region: Region, polynomial: Polynomial, strict: bool
) -> tuple[dict[int, Linear], Polynomial] | None:
    """Rows of the region to replace the variables, so that no coefficient is negative.

    Those rows are at least 0 in the region, and so is any such polynomial in them. For example, on
    0 <= k <= n take a = k and b = n - k. Then n**2 - nk + k**2 is a**2 + ab + b**2.
    """
    variables, gens = sorted(terms.variables_in(polynomial)), polynomial.context().gens()
    for x in regions.variables_of(region).difference(variables):
        region = regions.eliminated(region, x)
    for rows in combinations(sorted(regions.essential(region)), len(variables)):
        regions.check_time()
        matrix = flint.fmpq_mat([[row[x] for x in variables] for row in rows])
        # These rows are independent, so each variable can be solved for in terms of them.
        if matrix.det():
            slacks = [gens[x] - row.constant for x, row in zip(variables, rows, strict=True)]
            values = {}
            for x, line in zip(variables, matrix.inv().tolist(), strict=True):
                values[x] = sum(c * slack for c, slack in zip(line, slacks, strict=True))
            rewritten = terms.composed(polynomial, values)
            if min(rewritten.coeffs()) > 0 and (not strict or rewritten(*[0] * len(gens))):
                return dict(zip(variables, rows, strict=True)), rewritten
    return None
