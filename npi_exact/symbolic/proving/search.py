"""The search for a proof: which rule to try on which goal. Nothing here is trusted."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, islice, permutations, product
from typing import Any

import sympy

from npi_exact.symbolic.proving import checker, regions, summation, terms
from npi_exact.symbolic.proving.checker import Claim, Goal, InferenceRule, ProofTree
from npi_exact.symbolic.proving.reading import SPARE
from npi_exact.symbolic.proving.regions import Linear, Region
from npi_exact.symbolic.proving.terms import MOST_INDICES, Term

# How many rules that are guesses may stand one within another.
_MOST_GUESSES = 10
_MOST_PAIRINGS, _WIDEST_SPLIT = 48, 128


def search(goal: Claim | Goal, dimension: float = math.inf, guesses: int = 0) -> ProofTree | None:
    """A proof of a goal, by a search in depth, or None if none is found.

    A simplification is applied whenever there is one. Any other rule is a guess, and `guesses`
    counts those that led here. An induction needs fewer variables than `dimension`, which is their
    number in the induction around it.
    """
    if isinstance(goal, Claim):
        rules: Iterator[InferenceRule] = chain(
            [] if guesses else chain(_pairings(goal), _bernstein(goal)), [checker.Read()]
        )
    elif _is_evident(goal):
        return ProofTree(checker.Evident(), ())
    elif rule := simplification(goal):
        return _proved_by(rule, rule.premises(goal), dimension, guesses)
    else:
        rules = (
            _guesses(goal, dimension) if guesses < _MOST_GUESSES else iter(_bounded_splits(goal))
        )
    for rule in rules:
        premises = _premises(rule, goal)
        if premises is None or not all(map(_is_plausible, premises)):
            continue
        next_dimension = (
            len(goal.variables)
            if isinstance(goal, Goal) and isinstance(rule, checker.Induction)
            else dimension
        )
        # Splitting a bounded range into its values must end, so it is no guess.
        is_guess = not (isinstance(goal, Goal) and rule in _bounded_splits(goal))
        if proof := _proved_by(rule, premises, next_dimension, guesses + is_guess):
            return proof
    return None


def _proved_by(
    rule: InferenceRule, premises: Sequence[Claim | Goal], dimension: float, guesses: int
) -> ProofTree | None:
    """The proof by a rule, if each of its premises can be proved."""
    proofs = []
    for premise in premises:
        if not (proof := search(premise, dimension, guesses)):
            return None
        proofs.append(proof)
    return ProofTree(rule, tuple(proofs))


@lru_cache(maxsize=256)
def _read(claim: Claim) -> list[Goal]:
    return checker.Read().premises(claim)


def _premises(rule: InferenceRule, goal: Claim | Goal) -> Sequence[Claim | Goal] | None:
    """A rule's premises for a goal, or None if the checker would refuse it."""
    try:
        return _read(goal) if isinstance(rule, checker.Read) else rule.premises(goal)
    except checker.InvalidStep:
        return None


def _is_plausible(goal: Claim | Goal) -> bool:
    """Whether a goal holds at a few points. That saves searching for a proof of what is false."""
    if isinstance(goal, Claim):
        return all(map(_is_plausible, _read(goal)))
    if not goal.terms:
        return goal.relation != ">" or regions.is_empty(goal.region)
    where = goal.region, goal.variables, goal.terms[0].size
    for point in (*summation.inner_points(*where, 3), *summation.first_points(*where, 6)):
        try:
            value = summation.value_at(goal.terms, point)
        except regions.OutOfReach:  # The numbers are too large to work out.
            return True
        if not {"==": value == 0, ">=": value >= 0, ">": value > 0}[goal.relation]:
            return False
    return True


def _pairings(claim: Claim) -> Iterator[InferenceRule]:
    """Ways to compare two products factor by factor.

    Each sum on the side that has more of them anchors a pair. Every other factor joins an anchor
    with which it shares the most variables. Pairings that spread the factors evenly come first.
    """
    sides = checker.products(claim)
    sums = [[factor for factor in side if factor.has(sympy.Sum, sympy.Piecewise)] for side in sides]
    richer = int(len(sums[1]) > len(sums[0]))
    anchors = sums[richer]
    if len(anchors) < 2 or claim.right == 0 == sides[1][0]:
        return
    loose = [
        (side_number, factor)
        for side_number, side in enumerate(sides)
        for factor in side
        if factor != 1
    ]
    for anchor in anchors:
        loose.remove((richer, anchor))

    def nearest(factor: Any) -> list[int]:
        shared = [len(factor.free_symbols & anchor.free_symbols) for anchor in anchors]
        return [place for place, count in enumerate(shared) if count == max(shared)]

    def unevenness(places: tuple[int, ...]) -> int:
        return len(places) - len(
            {(place, side_number) for place, (side_number, _) in zip(places, loose, strict=True)}
        )

    choices = islice(product(*(nearest(factor) for _, factor in loose)), 10**4)
    for places in sorted(choices, key=unevenness)[:_MOST_PAIRINGS]:
        pairs: list[list[tuple[Any, ...]]] = [[(), ()] for _ in anchors]
        placed = [(i, (richer, anchor)) for i, anchor in enumerate(anchors)]
        ones = [
            (0, (side_number, factor))
            for side_number, side in enumerate(sides)
            for factor in side
            if factor == 1
        ]
        for place, (side_number, factor) in (*placed, *ones, *zip(places, loose, strict=True)):
            pairs[place][side_number] += (factor,)
        # Of a strict inequality, the first pair is the strict one.
        for first in range(len(pairs) if claim.relation == ">" else 1):
            yield checker.Factorwise(tuple((a, b) for a, b in pairs[first:] + pairs[:first]))


def _bernstein(claim: Claim) -> Iterator[InferenceRule]:
    """The rule that writes a polynomial in some sums in the Bernstein basis, if it applies.

    That is a sum of products of each x and 1 - x, where x is one of the sums. It helps if the sums
    lie in [0, 1], as probabilities do.
    """
    sums = sympy.ordered(sympy.Tuple(claim.left, claim.right).atoms(sympy.Sum, sympy.Piecewise))
    names = {summed: sympy.Dummy() for summed in sums}
    gap = claim.left.xreplace(names) - claim.right.xreplace(names)
    used = {x: summed for summed, x in names.items() if gap.has(x)}
    if claim.relation == "==" or not used or gap.free_symbols - used.keys():
        return
    if (
        not (poly := gap.as_poly(*used))
        or poly.total_degree() < 2
        or sum(poly.degree_list()) > MOST_INDICES
    ):
        return
    degrees, products = poly.degree_list(), []
    for powers in product(*(range(degree + 1) for degree in degrees)):
        # x**e is x**e (x + (1 - x))**(d - e), which gives the coefficient of x**p (1 - x)**(d - p).
        weight = sum(
            c
            * math.prod(
                sympy.binomial(d - e, p - e)
                for d, e, p in zip(degrees, exponents, powers, strict=True)
            )
            for exponents, c in poly.terms()
        )
        factors = [weight] * (weight != 1)
        for summed, d, p in zip(used.values(), degrees, powers, strict=True):
            factors += [summed] * p + [1 - summed] * (d - p)
        products += [tuple(factors)] * (weight != 0)
    rule = checker.Products(tuple(products))
    try:
        _read(rule.premises(claim)[0])
    except regions.OutOfReach:  # The products may have too many sums, where the claim has not.
        return
    yield rule


def simplification(goal: Goal) -> InferenceRule | None:
    """A rule that can only help, if there is one."""
    # In order: solve an equation of the region, split on a condition without an index, make a sum's
    # limits plain, and telescope.
    for row in sorted(goal.region):
        if regions.holds(goal.region, -row):
            return _solved(row)
    for term in goal.terms:
        for row in sorted(term.domain):
            if min(row.variables) >= MOST_INDICES:
                return checker.SplitCases(row)
    for term in (term for term in goal.terms if term.depth == 1):
        if rule := _plain_limits(goal.region, term):
            return rule
    for term in goal.terms:
        for index in range(term.depth):
            if rule := _telescope(goal.region, term, index):
                return rule
    return None


def _solved(row: Linear) -> checker.Substitute:
    """A substitution that solves row = 0 or, if no coefficient is 1, takes a step of Euclid's."""
    x = min(row.variables, key=lambda x: (abs(row[x]), -x))
    unit = Linear.unit(x, len(row.slope))
    if abs(row[x]) == 1:
        return checker.Substitute(x, unit - row * row[x])
    return checker.Substitute(x, unit * 2 - Linear([*(c // row[x] for c in row.slope), 0]))


def _plain_limits(region: Region, term: Term) -> InferenceRule | None:
    """A step towards one whole lower limit, and one whole upper limit that is not far below."""
    # Place 0 is the index. A limit such as n/2 is whole within each residue class of n.
    for row in sorted(term.domain):
        for x in row.variables:
            if (modulus := abs(row[0]) // math.gcd(row[0], row[x])) > 1:
                return checker.Residues(Linear.unit(x, term.size) * modulus)
    # Of two limits on one side, one must be known to be the tighter.
    for a, b in combinations(sorted(term.domain), 2):
        if a[0] == b[0] and not regions.is_decided(region, a - b):
            return checker.SplitCases(a - b)
    # A sum from 1 to 0 needs no case of its own, but one from 1 to -1 does.
    rows = (row for row in sorted(_projection(term)) if not regions.holds(region, row + 1))
    return next(map(checker.SplitCases, rows), None)


def _telescope(region: Region, term: Term, index: int) -> InferenceRule | None:
    """The rule that telescopes a sum along an index, if Gosper's algorithm finds a certificate."""
    if any(abs(row[index]) > 1 for row in term.domain) or not (
        ratio := summation.gosper(term, index)
    ):
        return None
    antidifference = summation.rescaled(region, term, *ratio)
    if isinstance(antidifference, Linear):  # Where the certificate has a pole is a case of its own.
        return _sign_cases(region, antidifference)
    return checker.Telescope(antidifference, index) if antidifference else None


def _sign_cases(region: Region, form: Linear) -> InferenceRule | None:
    """A split towards knowing whether a form is negative, 0 or positive, unless it has an index."""
    rows = (row for row in (form, form - 1) if not regions.is_decided(region, row))
    return (
        next(map(checker.SplitCases, rows), None) if min(form.variables) >= MOST_INDICES else None
    )


def _guesses(goal: Goal, dimension: float) -> Iterator[InferenceRule]:
    """The rules that may help with a goal, in the order in which to try them."""
    depth = max((term.depth for term in goal.terms), default=0)
    is_inequality = goal.relation != "=="
    if goal.relation == ">":
        yield from _end_terms(goal)
    yield from _completions(goal)
    if depth > 1:
        yield from _inner_sums(goal, compares=True)
    elif depth and is_inequality:
        yield from _summation_by_parts(goal)
        yield from _moments(goal)
    elif is_inequality:
        yield from _terms_of_sums(goal)
    if len(goal.variables) < dimension and (depth == 1 or (is_inequality and not depth)):
        yield from _inductions(goal)
    if not is_inequality:
        yield from islice(_highest_moments(goal), 1)
    if splits := _bounded_splits(goal):
        yield from splits
        return
    # An alternating sign is constant on the even values, and on the odd ones.
    for base, form in (power for term in goal.terms for power in term.powers):
        if base == -1 and (x := max(form.variables)) >= MOST_INDICES:
            yield checker.Residues(Linear.unit(x, len(form.slope)) * 2)
            return
    if is_inequality:
        yield from islice(_signs_of_factors(goal), 1)
    if is_inequality and not depth:
        yield from islice(_peaks(goal), 1)


def _bounded_splits(goal: Goal) -> list[InferenceRule]:
    """A split of the narrowest bounded row into 0 and at least 1, as in integer programming."""
    used = set[int]().union(*(term.variables for term in goal.terms))
    rows = sorted(row for row in goal.region if row.variables & used)
    bounded = [row for row in rows if regions.holds(goal.region, -row + _WIDEST_SPLIT)]
    for width in (1, 4, 16, _WIDEST_SPLIT):
        for row in bounded:
            if regions.holds(goal.region, -row + width):
                return [checker.SplitCases(row - 1)]
    return []


def _signs_of_factors(goal: Goal) -> Iterator[InferenceRule]:
    """Cases that may settle the sign of a polynomial's factor."""
    for term in goal.terms:
        for factor, _ in terms.factored(term.polynomial)[1]:
            if checker.sign(goal.region | term.domain, factor):
                continue
            if form := terms.form_of(factor):
                yield from filter(None, [_sign_cases(goal.region, form)])
            elif not term.depth:
                variables = terms.variables_in(factor)
                unbounded = variables - regions.variables_of(goal.region)
                yield from (checker.SplitCases(Linear.unit(x, term.size)) for x in unbounded)
                yield from (
                    checker.SplitCases(row - 1)
                    for row in sorted(goal.region)
                    if row.variables <= variables
                )


def _peaks(goal: Goal) -> Iterator[InferenceRule]:
    """Cases on either side of where a term stops rising, so that an induction can start there."""
    for term, step in product(goal.terms, _directions(goal)[0]):
        if not any(step.variables & other.variables for other in goal.terms if other is not term):
            here, before = terms.aligned([term, term.shifted(-step)])[1]
            for factor, _ in terms.factored(here - before)[1]:
                if (form := terms.form_of(factor)) and not checker.sign(goal.region, factor):
                    yield checker.SplitCases(form)


def _directions(goal: Goal) -> tuple[list[Linear], list[Linear]]:
    """The steps along which to try an induction: in one variable, and diagonally in two."""
    variables = set[int]().union(*(term.variables for term in goal.terms))
    units = [Linear.unit(x, goal.terms[0].size) for x in sorted(variables, reverse=True)]
    return units, [a + b * side for a, b in combinations(units, 2) for side in (1, -1)]


def _inductions(goal: Goal) -> Iterator[InferenceRule]:
    """Inductions along each step for which Zeilberger's algorithm finds a recurrence."""
    sums = [term for term in goal.terms if term.depth]
    units, diagonals = _directions(goal)
    higher = [(2, units), (3, units)] if goal.relation == "==" else []
    for order, steps in [(1, units), (1, diagonals), *higher]:
        for step in [*steps, *(-step for step in steps)]:
            rises = {row: row.at(step) - row.constant for row in goal.region}
            inner = goal.region | {row - order * rise for row, rise in rises.items() if rise > 0}
            if inner == goal.region or regions.is_empty(inner):
                continue
            for part in [sums] if sums else [[term] for term in goal.terms]:
                if weights := summation.zeilberger(part, step, order):
                    yield from _induction(goal.region, inner, step, weights)


def _induction(
    region: Region, inner: Region, step: Linear, weights: list[Any]
) -> Iterator[InferenceRule]:
    """The induction by these weights or, if the leading one may be 0, a split on its sign."""
    if side := checker.sign(inner, weights[0], strict=True):
        yield checker.Induction(step, tuple(weight * side for weight in weights))
        return
    # Where the leading coefficient is 0, the recurrence says nothing.
    doubtful = (
        f for f, _ in terms.factored(weights[0])[1] if not checker.sign(inner, f, strict=True)
    )
    forms = list(map(terms.form_of, doubtful))
    if all(forms) and forms[0] and (rule := _sign_cases(region, forms[0])):
        yield rule


def closing_lemmas(goal: Goal) -> Iterator[checker.Lemma]:
    """Guesses that take a sum out of a goal."""
    if any(term.depth > 1 for term in goal.terms):
        yield from _inner_sums(goal, compares=False)
    elif any(term.depth for term in goal.terms):
        guess = summation.closed_form(goal.region, goal.terms)
        yield from [] if guess is None else [_equality(goal.terms, guess, frozenset(), None)]


def _inner_sums(goal: Goal, compares: bool) -> Iterator[checker.Lemma]:
    """Lemmas on inner sums for each value x of an outer index: a comparison, or a closed form."""
    free = [x for x in SPARE if x not in goal.variables]
    deepest = max(term.depth for term in goal.terms)
    if not free:
        return
    x = Linear.unit(free[0], goal.terms[0].size)

    def outer_factor(term: Term) -> frozenset[tuple[int, ...]]:
        """The slopes of the factorials that have x, and no index of the inner sum."""
        indices = range(term.depth)
        forms = (form for form, _ in term.factorials if not any(form[i] for i in indices))
        return frozenset(form.slope for form in forms if form[free[0]])

    # Each term with each of its indices in turn set to x. Those with the same factor in x belong to
    # one lemma.
    opened = [(term, term.freed(i, x)) for term in goal.terms for i in range(term.depth)]
    for shared in dict.fromkeys(
        outer_factor(inner) for term, inner in opened if term.depth == deepest
    ):
        alike = {id(term): inner for term, inner in opened if outer_factor(inner) >= shared}
        deep = [inner for inner in alike.values() if inner.depth == deepest - 1]
        rows = frozenset[Linear]().union(*map(_projection, deep))
        for group in ([*alike.values()], deep) if len(deep) < len(alike) else (deep,):
            if compares:
                summands = tuple(inner.within(rows) for inner in group)
                yield checker.Lemma(summands, "==" if goal.relation == "==" else ">=", free[0])
            region = goal.region | rows
            if deepest == 2 and not regions.is_empty(region):
                inner = terms.normal_form(region, group)
                if (guess := summation.closed_form(region, inner)) is not None:
                    yield _equality(group, guess, rows, free[0])
                elif compares and goal.relation != "==":
                    yield from _whole_sums(region, inner, group, rows, free[0])


def _whole_sums(
    region: Region, inner: Sequence[Term], group: Sequence[Term], rows: Region, x: int
) -> Iterator[checker.Lemma]:
    """Lemmas that bound a part of a sum by the whole, where that has a closed form."""
    for whole in filter(None, (summation.unrestricted(term) for term in inner if term.depth)):
        if guess := summation.closed_form(region, [whole]):
            yield _equality(group, guess, rows, x)._replace(relation=">=")


def _completions(goal: Goal) -> Iterator[InferenceRule]:
    """A lemma that takes away a whole sum with a closed form, if the rest is then evident."""
    for term in (term for term in goal.terms if term.depth):
        whole = summation.unrestricted(term)
        if not whole or not terms.normal_form(goal.region, [whole, term.scaled(-1)]):
            continue
        # A triangle and its mirror image make up a square.
        for summand in (whole, whole._replace(polynomial=whole.polynomial / 2))[: term.depth]:
            rest = terms.normal_form(goal.region, [*goal.terms, summand.scaled(-1)])
            sums = goal._replace(terms=tuple(left for left in rest if left.depth >= term.depth))
            if _is_evident(sums) and (guess := _total(goal.region, summand)) is not None:
                rule = _equality([summand], guess, frozenset(), None)
                if not sums.terms or _settles(rule, goal):
                    yield rule
                    return


def _settles(rule: checker.Lemma, goal: Goal) -> bool:
    """Whether what is left of a goal, once a lemma is taken from it, is evident."""
    premises = _premises(rule, goal)
    return premises is not None and _is_evident(premises[1])


def _is_evident(goal: Claim | Goal) -> bool:
    return _premises(checker.Evident(), goal) is not None


def _total(region: Region, whole: Term) -> list[Term] | None:
    """A guess at a closed form of a whole sum: moment by moment, and the inner sum first."""
    if whole.depth == 1:
        total = []
        for weight, moment in summation.moments(whole):
            if (guess := summation.closed_form(region, [moment])) is None:
                return None
            total += [term.scaled(weight) for term in guess]
        return total
    free = [x for x in SPARE if x not in whole.variables | regions.variables_of(region)]
    if not free:
        return None
    inner = whole.freed(0, Linear.unit(free[0], whole.size))
    rows = _projection(inner)
    outer = [term.within(rows).summed_over(free[0]) for term in _total(region | rows, inner) or []]
    return summation.closed_form(region, terms.normal_form(region, outer)) or None


def _highest_moments(goal: Goal) -> Iterator[InferenceRule]:
    """Lemmas that put a closed form in place of a sum's highest factorial moment.

    A sum of several moments may have no simple recurrence, though each of them has.
    """
    for term in goal.terms:
        if term.depth == 1 and len(moments := summation.moments(term)) > 1:
            weight, moment = moments[0]
            if guess := summation.closed_form(goal.region, [moment]):
                closed = [guessed.scaled(weight) for guessed in guess]
                yield _equality([moment.scaled(weight)], closed, frozenset(), None)


def _terms_of_sums(goal: Goal) -> Iterator[InferenceRule]:
    """Lemmas that bound a negative term by a whole sum, of which it is one term.

    The sum runs along a line on which another term of the goal is constant. For example, C(n, k) is
    at most 2**n, the sum along k.
    """
    for (term, other), step in product(permutations(goal.terms, 2), chain(*_directions(goal))):
        if checker.sign(goal.region, term.polynomial) >= 0 or other.shifted(step) != other:
            continue
        term, t = summation.absorbed(term), Linear.unit(0, term.size)
        line = {x: Linear.unit(x, term.size) + t * step[x] for x in step.variables}
        whole = summation.unrestricted(term.substituted(line)._replace(depth=1))
        if whole:
            # If no closed form is found, the other term may itself be the total.
            guess = summation.closed_form(goal.region, [whole]) or [other.scaled(-1)]
            parts = [whole.within([~t]), term, whole.within([t - 1])]
            rule = _equality(parts, guess, frozenset(), None)
            if _settles(rule, goal):
                yield rule


def _projection(term: Term) -> Region:
    """Where a sum has any term: its domain, projected along its indices."""
    rows = term.domain
    for index in range(term.depth):
        rows = regions.eliminated(rows, index)
    return rows


def _equality(
    left: Sequence[Term], right: Sequence[Term], rows: Region, x: int | None
) -> checker.Lemma:
    """The lemma that two totals are equal, where the rows hold and the second is defined."""
    rows |= {form for term in right if not term.domain for form, _ in term.factorials}
    summands = [*left, *(term.scaled(-1) for term in right)]
    return checker.Lemma(tuple(term.within(rows) for term in summands), "==", x)


def _end_terms(goal: Goal) -> Iterator[InferenceRule]:
    """Lemmas that take away all but the first or the last term of a sum.

    A sum is positive if that term is, and the rest is not negative.
    """
    for term in goal.terms:
        if term.depth:
            yield from (
                checker.Lemma((term.within([row - 1]),), ">=") for row in sorted(term.domain)
            )


def _summation_by_parts(goal: Goal) -> Iterator[InferenceRule]:
    """Rules that move a multiple of a summand by one step, so that the terms at one end cancel."""
    sums = [term for term in goal.terms if term.depth]
    # The end is the sum's last term, or the one after it.
    for term, row, beyond in (
        (summed, limit, offset)
        for summed in sums
        for limit in sorted(summed.domain)
        for offset in (0, 1)
    ):
        domain = term.domain - {row} | {row + beyond}
        unit = term._replace(polynomial=terms.constant(1, term.size), domain=domain)
        if not all(regions.holds(goal.region | domain, form) for form, _ in term.factorials):
            continue
        end = terms.normal_form(goal.region, [unit.within([-row - beyond])])
        alike = [other for other in goal.terms if end and other.similarity == end[0].similarity]
        total = terms.normal_form(goal.region, [term.within([-row - beyond]), *alike])
        if alike and len(total) == len(end) == 1:
            antidifference = summation.rescaled(
                goal.region, unit, *terms.aligned([*total, *end])[1]
            )
            if isinstance(antidifference, Term):
                back = -Linear.unit(0, term.size)
                yield checker.Telescope(
                    antidifference.scaled(-1) if row[0] < 0 else antidifference.shifted(back)
                )


def _moments(goal: Goal) -> Iterator[InferenceRule]:
    """Lemmas that write a term as a moment of a summand, as in Markov's inequality."""
    by_similarity = defaultdict(list)
    for term in goal.terms:
        by_similarity[term.similarity].append(term)
    for whole in filter(None, (summation.unrestricted(term) for term in goal.terms if term.depth)):
        index = terms.polynomial_of(Linear.unit(0, whole.size))
        for weight in (index**0, index, index * (index - 1)):
            moment = whole._replace(polynomial=weight)
            guess = summation.closed_form(goal.region, [moment]) or []
            for term in by_similarity[guess[0].similarity] if len(guess) == 1 else []:
                top, bottom = terms.aligned([term, *guess])[1]
                antidifference = summation.rescaled(goal.region, moment, top * weight, bottom)
                if isinstance(antidifference, Term):
                    yield checker.Lemma((term, antidifference.scaled(-1)), "==")
