"""A checked proof in words and formulas, for a referee, and its certificates for Coq."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import sympy

from npi_exact.report.document import Document, Math, ProofParagraph
from npi_exact.symbolic.proving import checker, reasons, regions, terms
from npi_exact.symbolic.proving.checker import Claim, Goal, ProofTree
from npi_exact.symbolic.proving.reading import SPARE, Reader
from npi_exact.symbolic.proving.regions import Linear, Region
from npi_exact.symbolic.proving.terms import Polynomial, Term
from npi_exact.symbolic.proving.typesetting import Parts, equal, paragraphs, plain, prose

__all__ = ["Symbols", "certificates", "document", "plain", "ranges_text"]

_NEAR = 6
_CONVENTIONS = (
    "All variables are integers. Each step rests on later ones. In a total that is written in"
    " factorials, a sum is 0 if its upper limit is below its lower, and in every term that is"
    " present each factorial has an argument of at least 0. Terms that differ by a rational factor"
    " are added where their ranges meet. They cancel if, with their common factorials taken out,"
    " the polynomials that are left total 0."
)
_MULTIPLE_SUMS = (
    "A product of sums is a multiple sum. As it is finite, its order of summation may be changed,"
    " and two indices may be exchanged throughout its summand and its range."
)


class Symbols:
    """The prover's forms and terms in SymPy, with a symbol for each place."""

    def __init__(self, reader: Reader, names_floors: bool = True) -> None:
        taken = {symbol.name for symbol in reader.symbols if symbol.is_Symbol}

        def fresh(letters: str) -> Iterator[Any]:
            names = (f"{letter}{suffix or ''}" for suffix in count() for letter in letters)
            return (sympy.Symbol(name) for name in names if name not in taken)

        indices, lemmas, floors = fresh("ijlh"), fresh("xyzw"), fresh("q")
        shown = [x if x.is_Symbol or not names_floors else next(floors) for x in reader.symbols]
        self.symbols = [*(next(indices) for _ in SPARE), *(next(lemmas) for _ in SPARE), *shown]
        self.floors = [
            (x, node) for x, node in zip(shown, reader.symbols, strict=True) if x != node
        ]

    def form(self, form: Linear) -> Any:
        return sympy.Add(*map(sympy.Mul, form.slope, self.symbols), form.constant)

    def polynomial(self, polynomial: Polynomial) -> Any:
        """A polynomial as the product of its factors."""

        def expanded(factor: Polynomial) -> Any:
            monomials = (
                _number(coefficient) * math.prod(map(pow, self.symbols, map(int, exponents)))
                for exponents, coefficient in factor.terms()
            )
            return sympy.Add(*monomials)

        number, factors = terms.factored(polynomial)
        powers = [expanded(factor) ** exponent for factor, exponent in factors]
        return sympy.Mul(_number(number), *powers)

    def summand(self, term: Term) -> Any:
        top, bottom, factorials = _shortened(term)
        return sympy.Mul(
            self.polynomial(top) / self.polynomial(bottom),
            *(sympy.factorial(self.form(form)) ** e for form, e in factorials),
            *((b if isinstance(b, int) else self.form(b)) ** self.form(e) for b, e in term.powers),
        )

    def term(self, term: Term, summand: Any = None) -> Any:
        """A term as nested sums of its summand, or of the one given, with any condition on it."""
        expression, rows = self.summand(term) if summand is None else summand, term.domain
        for x in range(term.depth):
            index = self.symbols[x]
            # Each row bounds the index from one side. A bound that may not be whole is rounded.
            ends = {row: index - self.form(row) / row[x] for row in rows if row[x]}
            whole = {1: lambda end: end, -1: lambda end: end}
            first = [
                whole.get(row[x], sympy.ceiling)(end) for row, end in ends.items() if row[x] > 0
            ]
            last = [whole.get(row[x], sympy.floor)(end) for row, end in ends.items() if row[x] < 0]
            limits = index, sympy.Max(*first, evaluate=False), sympy.Min(*last, evaluate=False)
            expression = sympy.Sum(expression, limits)
            rest = frozenset(row for row in rows if not row[x])
            rows = regions.eliminated(rows, x) if x + 1 < term.depth else rest
        if conditions := self.conditions(
            row for row in term.domain if min(row.variables) >= term.depth
        ):
            return sympy.Piecewise((expression, sympy.And(*conditions)), (0, True), evaluate=False)
        return expression

    def conditions(self, region: Iterable[Linear]) -> list[Any]:
        """Inequalities, each with one variable on the left."""
        rows, relations = set(region), []
        for row in sorted(rows, key=lambda row: (_subject(row), -row[_subject(row)])):
            x = _subject(row)
            left = abs(row[x]) * self.symbols[x]
            right = left - self.form(row if row[x] > 0 else -row)
            if -row not in rows or row[x] > 0:
                relation = "==" if -row in rows else ">=" if row[x] > 0 else "<="
                relations.append(sympy.Rel(left, right, relation, evaluate=False))
        return relations


def _shortened(term: Term) -> tuple[Polynomial, Polynomial, tuple[tuple[Linear, int], ...]]:
    """Factorials with nearly the same argument are written as one, and a rational function."""
    near: Counter[Linear] = Counter()
    for form, exponent in term.factorials:
        earlier = (other for other in near if other.slope == form.slope and other + _NEAR >= form)
        near[next(earlier, form)] += exponent
    factorials = tuple(pair for pair in near.items() if pair[1])
    bare = term._replace(polynomial=terms.constant(1, term.size), factorials=factorials)
    top, bottom = terms.aligned([term, bare])[1]
    shared = top.gcd(bottom)
    return top / shared, bottom / shared, factorials


def _subject(row: Linear) -> int:
    """The variable that an inequality bounds: its innermost index, or else its last variable."""
    return min(row.variables & {*range(terms.MOST_INDICES)}, default=max(row.variables, default=0))


def _number(fraction: Any) -> Any:
    return sympy.Rational(int(fraction.p), int(fraction.q))


def ranges_text(ranges: Iterable[tuple[Any, Any, Any]]) -> str:
    texts = []
    for x, first, last in ranges:
        name, low, high = (end if end is None else plain(end) for end in (x, first, last))
        if low is None:
            texts.append(f"any {name}" if high is None else f"{name} <= {high}")
        elif high is None:
            texts.append(f"{name} >= {low}")
        else:
            texts.append(f"{name} = {low}" if low == high else f"{low} <= {name} <= {high}")
    return ", ".join(texts) or "no variables"


def document(claim: Any, answer: str, inferences: Sequence[ProofTree]) -> Document:
    """The claim, the answer, and a numbered paragraph for each step of its proofs."""
    parts: Document = [ProofParagraph(prose("Claim: ", claim, ".")), ProofParagraph(answer)]
    if not inferences:
        return parts
    symbols = Symbols(inferences[0].goal.reader)
    steps = [step for inference in inferences for step in _in_order(inference)]
    used = [*reasons.conventions([inference.goal for inference in inferences])]
    if any(reasons.has_multiple_sum(step.goal) for step in steps):
        used.append(_MULTIPLE_SUMS)
    parts.append(ProofParagraph(" ".join([_CONVENTIONS, *used])))
    parts += (ProofParagraph(prose("Write ", x, " for ", q, ".")) for x, q in symbols.floors)
    # Where a rule leaves one goal and that has no terms, it needs no step of its own.
    ends = {
        id(step.proofs[0]) for step in steps if len(step.proofs) == 1 and _cancels(step.proofs[0])
    }
    steps = [step for step in steps if id(step) not in ends]
    numbers = {id(step): number for number, step in enumerate(steps, 1)}
    names: dict[Any, Any] = {}
    for step in steps:
        later = [numbers.get(id(proof)) for proof in step.proofs]
        goal, reason = _goal(step.goal, symbols), _reason(step, later, symbols)
        parts += paragraphs([f"Step {numbers[id(step)]}. ", *goal, *reason], names)
    return parts


def _total(summands: Iterable[Term], symbols: Symbols, ending: str) -> Parts:
    """A total's parts for a display: each term with the ending "+", the last with its own."""
    formulas = list(map(symbols.term, summands)) or [sympy.S.Zero]
    return [*(part for formula in formulas for part in ("+", formula)), ending][1:]


def _cancels(step: ProofTree) -> bool:
    return isinstance(step.goal, Goal) and not step.goal.terms


def _in_order(step: ProofTree) -> Iterator[ProofTree]:
    """A proof's steps, each before those that it rests on. Steps on empty regions are left out."""
    if not regions.is_empty(step.goal.region):
        yield step
        for proof in step.proofs:
            yield from _in_order(proof)


def _listed(items: Sequence[Any]) -> Parts:
    return [part for item in items for part in (", ", item)][1:]


def _region(region: Region, symbols: Symbols) -> Parts:
    """A region's conditions in a list. A variable's two bounds stand on either side of it."""
    parts: Parts = []
    for condition in symbols.conditions(region):
        last = parts[-1] if parts else None
        if (
            isinstance(last, sympy.GreaterThan)
            and condition.rel_op == "<="
            and condition.lhs == last.lhs
        ):
            chain = last.rhs, condition.lhs, condition.rhs
            parts[-1] = Math(
                " <= ".join(map(plain, chain)), r" \leq ".join(map(sympy.latex, chain))
            )
        else:
            parts.append(condition)
    return _listed(parts)


def _goal(goal: Claim | Goal, symbols: Symbols) -> Parts:
    """The sentence that says what a step is to show."""
    conditions = _region(goal.region, symbols)
    where = ["For ", *conditions, ", "] if conditions else ["For all integers, "]
    if isinstance(goal, Claim):
        relation = sympy.Rel(goal.left, goal.right, goal.relation, evaluate=False)
        return [*where, "show", [relation, "."]]
    if not goal.terms:
        return [*where, "all terms cancel. "]
    return [*where, "show", _total(goal.terms, symbols, f" {goal.relation.replace('==', '=')} 0.")]


def _steps(numbers: Iterable[int | None]) -> str:
    cited = [str(number) for number in numbers if number]
    return f"step{'s' * (len(cited) > 1)} {', '.join(cited)}" if cited else "no case"


def _reason(step: ProofTree, later: list[int | None], symbols: Symbols) -> Parts:
    """Why a step's goal follows from its premises, which have the step numbers in `later`."""
    then = f" ({_steps(later)})." if any(later) else ". Then all terms cancel."
    match step.rule:
        case checker.Factorwise():
            return [
                "Compare the two products factor by factor. ",
                "Equal factors give equal products"
                if step.goal.relation == "=="
                else "Factors that are not negative keep their order in a product",
                then,
            ]
        case checker.Products():
            return [
                f"The inequality of {_steps(later[:1])} is this one with products added to its",
                f" right side. Each factor of those is at least 0 ({_steps(later[1:])}).",
            ]
        case checker.Read():
            return [
                "It is defined throughout. ",
                f"Write its left side less its right in factorials{then}",
            ]
        case checker.SplitCases(form):
            (condition,) = symbols.conditions([form])
            return ["Either ", condition, f" fails, or it holds{then}"]
        case checker.Substitute(x, value):
            why = "This change of variable is one to one" if value[x] else "The range fixes a value"
            return [f"{why}: replace ", symbols.symbols[x], " by ", symbols.form(value), then]
        case checker.Residues(multiple):
            (x,) = multiple.variables
            values = [symbols.form(multiple + rest) for rest in range(multiple[x])]
            why = ", which between them give every integer"
            return ["Replace ", symbols.symbols[x], " by each of ", *_listed(values), why, then]
        case checker.Telescope():
            return [*_telescope(step.rule, step.goal, symbols), then]
        case checker.Lemma(_, _, x):
            summed = [] if x is None else [", summed over all integers ", symbols.symbols[x], ","]
            return [
                f"This total is that of {_steps(later[:1])}",
                *summed,
                f" plus that of {_steps(later[1:])}.",
                *_exchanges(step.rule, step.goal, symbols),
            ]
        case checker.Induction():
            return _induction(step.rule, step.goal, later, symbols)
    return _evident(step.goal, symbols) if step.goal.terms else []


def _exchanges(rule: checker.Lemma, goal: Goal, symbols: Symbols) -> Parts:
    display: Parts = []
    for before, after in reasons.exchanges(rule, goal):
        display += [symbols.term(before), " =", symbols.term(after), "."]
    words = " In what is left when the first is taken from this total, exchange the indices:"
    return [words, display] if display else []


def _telescope(rule: checker.Telescope, goal: Goal, symbols: Symbols) -> Parts:
    """A telescoping step in words: its certificate G, and the boundary terms that are left.

    G may be undefined past the sum's last index, so it is used only within the sum's range.
    """
    here, along = rule
    i, named = symbols.symbols[along], sympy.Function("G")
    moved = here.shifted(Linear.unit(along, here.size))

    def at_end(term: Term, beyond: Region) -> list[Term]:
        """The part of a sum that lies outside another domain: its term at one end."""
        parts = regions.without(goal.region | term.domain, beyond)
        return [*terms.normal_form(goal.region, (term.within(part) for part in parts))]

    rows = regions.essential(here.domain, goal.region)
    both = here._replace(domain=regions.essential(here.domain | moved.domain, goal.region))
    boundary = at_end(here, moved.domain) + at_end(moved.scaled(-1), here.domain)
    parts = [
        *("For ", *_region(rows, symbols), ", the certificate is"),
        [equal(named(i), symbols.summand(here)), "."],
        *("Its differences telescope to ", named(i), " at the last ", i, " less ", named(i)),
        " at the first:",
        [symbols.term(both, named(i + 1) - named(i)), " =", *_total(boundary, symbols, ".")],
    ]
    for term in _telescoped(rule, goal):
        return [
            *parts,
            *("With the common factorials taken out, ", named(i + 1) - named(i)),
            *(f" is seen to be the summand of term {goal.terms.index(term) + 1}. So that sum is",),
            *(" these boundary terms plus its own part at the last ", i, ", which is"),
            _total(at_end(term, moved.domain), symbols, "."),
            "Put them in its place",
        ]
    return [*parts, "Sum by parts: take the left side from the total, and add the right"]


def _telescoped(rule: checker.Telescope, goal: Goal) -> Iterator[Term]:
    """The term whose summand is G(i + 1) - G(i). In summation by parts there is none."""
    here = rule.antidifference
    moved = here.shifted(Linear.unit(rule.along, here.size))
    for term in goal.terms:
        if (term.domain, term.similarity) == (here.domain, here.similarity):
            first, second, third = terms.aligned([term, here, moved])[1]
            if first + second == third:
                yield term


def _evident(goal: Goal, symbols: Symbols) -> Parts:
    """Why no term of a goal is negative, and which is positive."""
    parts: Parts = ["No term is negative: factorials and powers of positive numbers are positive. "]
    for number, term in enumerate(goal.terms, 1):
        is_positive = not term.domain and checker.sign(goal.region, term.polynomial, True) > 0
        strict = goal.relation == ">" and is_positive
        top, bottom, _ = _shortened(term)
        if signs := _signs(goal.region | term.domain, top * bottom, strict, symbols):
            parts += [f"On the range of term {number}, ", *signs]
        parts += [f"So term {number} is positive. "] * strict
    return parts


def _signs(region: Region, polynomial: Polynomial, strict: bool, symbols: Symbols) -> Parts:
    """The sign of each factor, and why. An even power needs none, unless it must not be 0."""
    relations, why = [], []
    for factor, exponent in terms.factored(polynomial)[1]:
        if exponent % 2 == 0 and not strict:
            continue
        sign, shown = checker.sign(region, factor, strict), symbols.polynomial(factor)
        relation = (">" if sign > 0 else "<") + "=" * (not strict)
        relations.append(sympy.Rel(shown, 0, relation, evaluate=False))
        if factor.total_degree() > 1 and (
            slack_form := checker.in_slacks(region, factor * sign, strict)
        ):
            rows, rewritten = slack_form
            taken = {str(x) for x in symbols.symbols}
            fresh = (sympy.Symbol(f"u{k}") for k in count(1) if f"u{k}" not in taken)
            slacks = dict(zip(rows, fresh, strict=False))
            values = [equal(u, symbols.form(rows[x])) for x, u in slacks.items()]
            total = symbols.polynomial(rewritten * sign)
            total = total.xreplace({symbols.symbols[x]: u for x, u in slacks.items()})
            why += ["With ", *_listed(values), ", each at least 0, the coefficients have one sign:"]
            why.append([equal(shown, sympy.expand(total)), "."])
    return [*_listed(relations), ". ", *why] if relations else []


def _induction(
    rule: checker.Induction, goal: Goal, later: list[int | None], symbols: Symbols
) -> Parts:
    """An induction step in words: its recurrence, the signs of its weights, and its first cases."""
    step, weights = rule
    signs = "never 0" if goal.relation == "==" else "positive and no other is"
    moving, named = sorted(step.variables), sympy.Function("F")
    values = [
        named(*(symbols.symbols[x] - back * step[x] for x in moving))
        for back in range(len(weights))
    ]
    combination = sympy.Add(*map(sympy.Mul, map(symbols.polynomial, weights), values))
    parts = [
        *("Call this total ", values[0], f", and use induction. {_steps(later[:1]).capitalize()}"),
        *(" is about ", combination, ", where the coefficient of ", values[0], f" is {signs}. "),
    ]
    # Where every step back stays in the region.
    reach = step * (len(weights) - 1)
    inner = goal.region | {
        row - (row.at(reach) - row.constant) for row in goal.region if row.at(step) > row.constant
    }
    for back, weight in enumerate(weights[: 1 if goal.relation == "==" else None]):
        strict = not back or (goal.relation == ">" and checker.sign(inner, weight, True) != 0)
        if why_signed := _signs(inner, weight, strict, symbols):
            parts += ["There, in the coefficient of ", values[back], ", ", *why_signed]
    return [*parts, f"The first cases are in {_steps(later[1:])}."]


def certificates(inference: ProofTree) -> Iterator[str]:
    """For each telescoped sum, the equation of polynomials behind it, in Coq's notation.

    It says that the summand plus G(i) is G(i + 1), with their common factorials left out.
    """
    symbols = Symbols(inference.goal.reader)

    def written(polynomial: Polynomial, forms: Sequence[Linear], scale: int) -> str:
        factors = [symbols.polynomial(polynomial * scale), *map(symbols.form, forms)]
        return " * ".join(f"({plain(factor).replace('**', '^')})" for factor in factors)

    for step in _in_order(inference):
        if isinstance(step.rule, checker.Telescope):
            here = step.rule.antidifference
            moved = here.shifted(Linear.unit(step.rule.along, here.size))
            for term in _telescoped(step.rule, step.goal):
                three = [term, here, moved]
                scale = math.lcm(*(int(c.q) for t in three for c in t.polynomial.coeffs()))
                more = terms.common_factor(three)[1]
                sides = map(written, (t.polynomial for t in three), more, [scale] * 3)
                yield "{}\n  + {}\n  = {}".format(*sides)
