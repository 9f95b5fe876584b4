"""A checked proof in words and formulas, for a referee, and its certificates for Coq."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any, TypeAlias

import sympy
from sympy.printing.str import StrPrinter

from npi_exact.report.document import Document, Math, ProofParagraph, Prose
from npi_exact.symbolic.proving import checker, regions, terms
from npi_exact.symbolic.proving.checker import Claim, Goal, ProofTree
from npi_exact.symbolic.proving.reading import SPARE, Reader
from npi_exact.symbolic.proving.regions import Linear, Region
from npi_exact.symbolic.proving.terms import Polynomial, Term

# Words, and mathematics in SymPy or already written.
Parts: TypeAlias = list[Any]

_NEAR = 6
_RELATIONS = {"==": ("=", "="), ">=": (">=", r"\geq"), ">": (">", ">")}
_CONVENTIONS = (
    "All variables are integers. Each step rests on later ones. Within a step's range every"
    " factorial has an argument of at least 0, and a sum whose range is empty is 0. After each"
    " rule, terms that differ by a rational factor are added where their ranges meet."
)


class Symbols:
    """The prover's forms and terms in SymPy, with a symbol for each place."""

    def __init__(self, reader: Reader, names_floors: bool = True) -> None:
        taken = {symbol.name for symbol in reader.symbols if symbol.is_Symbol}

        def fresh(letters: str) -> Iterator[Any]:
            names = (f"{letter}{suffix or ''}" for suffix in count() for letter in letters)
            return (sympy.Symbol(name) for name in names if name not in taken)

        indices, lemmas, floors = fresh("ijlh"), fresh("xyzw"), fresh("q")
        own = [x if x.is_Symbol or not names_floors else next(floors) for x in reader.symbols]
        self.symbols = [*(next(indices) for _ in SPARE), *(next(lemmas) for _ in SPARE), *own]
        self.floors = [(x, node) for x, node in zip(own, reader.symbols, strict=True) if x != node]

    def form(self, form: Linear) -> Any:
        return sympy.Add(*map(sympy.Mul, form.slope, self.symbols), form.constant)

    def polynomial(self, polynomial: Polynomial) -> Any:
        """In factors."""
        number, factors = terms.factored(polynomial)
        expanded = [
            sympy.Add(
                *(_number(c) * math.prod(map(pow, self.symbols, map(int, p))) for p, c in f.terms())
            )
            ** e
            for f, e in factors
        ]
        return (
            sympy.Mul(_number(number), *expanded)
            if len(expanded) != 1
            else _number(number) * expanded[0]
        )

    def quotient(self, top: Polynomial, bottom: Polynomial) -> Any:
        shared = top.gcd(bottom)
        return self.polynomial(top / shared) / self.polynomial(bottom / shared)

    def summand(self, term: Term) -> Any:
        """Factorials with nearly the same argument are written as one, and a rational function."""
        near: Counter[Linear] = Counter()
        for form, exponent in term.factorials:
            earlier = (own for own in near if own.slope == form.slope and own + _NEAR >= form)
            near[next(earlier, form)] += exponent
        factorials = tuple(pair for pair in near.items() if pair[1])
        plain = term._replace(polynomial=terms.constant(1, term.size), factorials=factorials)
        return sympy.Mul(
            self.quotient(*terms.aligned([term, plain])[1]),
            *(sympy.factorial(self.form(form)) ** e for form, e in factorials),
            *(base ** self.form(form) for base, form in term.powers),
        )

    def term(self, term: Term) -> Any:
        expression, rows = self.summand(term), term.domain
        for x in range(term.depth):
            index = self.symbols[x]
            ends = {row: index - self.form(row) / row[x] for row in rows if row[x]}
            whole = {1: lambda end: end, -1: lambda end: end}
            first = [whole.get(r[x], sympy.ceiling)(end) for r, end in ends.items() if r[x] > 0]
            last = [whole.get(r[x], sympy.floor)(end) for r, end in ends.items() if r[x] < 0]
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
        """Inequalities, each with its last variable on the left."""
        rows, found = set(region), []
        for row in sorted(
            rows,
            key=lambda row: (max(row.variables, default=0), -row[max(row.variables, default=0)]),
        ):
            x = max(row.variables, default=0)
            left = abs(row[x]) * self.symbols[x]
            right = left - self.form(row if row[x] > 0 else -row)
            if -row not in rows or row[x] > 0:
                relation = "==" if -row in rows else ">=" if row[x] > 0 else "<="
                found.append(sympy.Rel(left, right, relation, evaluate=False))
        return found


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
    found: Document = [ProofParagraph(_prose("Claim: ", claim, ".")), ProofParagraph(answer)]
    if not inferences:
        return found
    symbols = Symbols(inferences[0].goal.reader)
    found.append(ProofParagraph(_CONVENTIONS))
    found += (ProofParagraph(_prose("Write ", x, " for ", q, ".")) for x, q in symbols.floors)
    steps = [step for inference in inferences for step in _in_order(inference)]
    # Where a rule leaves one goal and that has no terms, it needs no step of its own.
    ends = {
        id(step.proofs[0]) for step in steps if len(step.proofs) == 1 and _cancels(step.proofs[0])
    }
    steps = [step for step in steps if id(step) not in ends]
    numbers = {id(step): number for number, step in enumerate(steps, 1)}
    for step in steps:
        later = [numbers.get(id(proof)) for proof in step.proofs]
        goal, lines = _goal(step.goal, symbols)
        text, reason = [f"Step {numbers[id(step)]}. ", *goal], _reason(step, later, symbols)
        if lines:
            found.append(ProofParagraph(_prose(*text), lines, _prose(*reason)))
        else:
            found.append(ProofParagraph(_prose(*text, *reason)))
    return found


def _prose(*parts: Any) -> Prose:
    return Prose.of(x if isinstance(x, str | Math) else Math(plain(x), _latex(x)) for x in parts)


def _cancels(step: ProofTree) -> bool:
    return isinstance(step.goal, Goal) and not step.goal.terms


def _in_order(step: ProofTree) -> Iterator[ProofTree]:
    if not regions.is_empty(step.goal.region):
        yield step
        for proof in step.proofs:
            yield from _in_order(proof)


def _listed(items: Sequence[Any]) -> Parts:
    return [part for item in items for part in (", ", item)][1:]


def _region(region: Region, symbols: Symbols) -> Parts:
    """A variable's two bounds stand on either side of it."""
    found: Parts = []
    for own in symbols.conditions(region):
        last = found[-1] if found else None
        if isinstance(last, sympy.GreaterThan) and own.rel_op == "<=" and own.lhs == last.lhs:
            chain = last.rhs, own.lhs, own.rhs
            found[-1] = Math(" <= ".join(map(plain, chain)), r" \leq ".join(map(_latex, chain)))
        else:
            found.append(own)
    return _listed(found)


def _goal(goal: Claim | Goal, symbols: Symbols) -> tuple[Parts, list[Math]]:
    """Its words, and the lines of its display if it has one."""
    conditions = _region(goal.region, symbols)
    where = ["For ", *conditions, ", "] if conditions else ["For all integers, "]
    if isinstance(goal, Claim):
        relation = sympy.Rel(goal.left, goal.right, goal.relation, evaluate=False)
        return [*where, "show ", relation, ". "], []
    if not goal.terms:
        return [*where, "all terms cancel."], []
    first, *rest = map(symbols.term, goal.terms)
    signed = [
        ("", first),
        *(("- ", -x) if x.could_extract_minus_sign() else ("+ ", x) for x in rest),
    ]
    *lines, last = (Math(sign + plain(x), sign + sympy.latex(x)) for sign, x in signed)
    text, latex = _RELATIONS[goal.relation]
    return [*where, "show"], [*lines, Math(f"{last.plain} {text} 0.", f"{last.latex} {latex} 0.")]


def _steps(numbers: Iterable[int | None]) -> str:
    own = [str(number) for number in numbers if number]
    return f"step{'s' * (len(own) > 1)} {', '.join(own)}" if own else "no case"


def _reason(step: ProofTree, later: list[int | None], symbols: Symbols) -> Parts:
    then = f" ({_steps(later)})." if any(later) else ". Then all terms cancel."
    match step.rule:
        case checker.Factorwise():
            return [f"Compare the two products factor by factor{then}"]
        case checker.Read():
            return [
                "It is defined throughout. ",
                f"Write its left side less its right in factorials{then}",
            ]
        case checker.SplitCases(form):
            (condition,) = symbols.conditions([form])
            return ["Either ", condition, f" fails, or it holds{then}"]
        case checker.Substitute(x, value):
            return ["Replace ", symbols.symbols[x], " by ", symbols.form(value), then]
        case checker.Residues(multiple):
            (x,) = multiple.variables
            values = [symbols.form(multiple + rest) for rest in range(multiple[x])]
            return ["Replace ", symbols.symbols[x], " by each of ", *_listed(values), then]
        case checker.Telescope(term, along):
            i, named = symbols.symbols[along], sympy.Function("G")
            return [
                "The certificate is ",
                sympy.Eq(named(i), symbols.summand(term), evaluate=False),
                ". Take ",
                named(i + 1),
                " less ",
                named(i),
                f" from the summand, and add the boundary terms of that telescoping sum{then}",
            ]
        case checker.Lemma(_, _, x):
            summed = [] if x is None else [", summed over ", symbols.symbols[x], ","]
            return [
                f"This total is that of {_steps(later[:1])}",
                *summed,
                f" plus that of {_steps(later[1:])}.",
            ]
        case checker.Induction():
            return _induction(step.rule, step.goal.relation, later, symbols)
    if step.goal.relation == ">":
        return ["No term is negative, and one is positive."]
    return ["No term is negative."] if step.goal.terms else []


def _induction(
    rule: checker.Induction, relation: str, later: list[int | None], symbols: Symbols
) -> Parts:
    step, weights = rule
    signs = "never 0" if relation == "==" else "positive and no other is"
    moving, named = sorted(step.variables), sympy.Function("F")
    values = [
        named(*(symbols.symbols[x] - back * step[x] for x in moving))
        for back in range(len(weights))
    ]
    combination = sympy.Add(*map(sympy.Mul, map(symbols.polynomial, weights), values))
    return [
        *("Call this total ", values[0], f", and use induction. {_steps(later[:1]).capitalize()}"),
        *(" is about ", combination, ", where the coefficient of ", values[0], f" is {signs}."),
        f" The first cases are in {_steps(later[1:])}.",
    ]


def _dummy_names(expression: Any) -> dict[Any, str]:
    """An index such as the i of `at_least` is primed if another symbol has its name."""
    symbols = sympy.sympify(expression).atoms(sympy.Symbol)
    taken, names = {x.name for x in symbols if not x.is_Dummy}, {}
    for x in sympy.ordered(x for x in symbols if x.is_Dummy):
        names[x] = next(name for k in count() if (name := x.name + "'" * k) not in taken)
        taken.add(names[x])
    return names


def _latex(expression: Any) -> str:
    primed = {x: name for x, name in _dummy_names(expression).items() if name != x.name}
    return str(sympy.latex(expression, symbol_names=primed))


class _Printer(StrPrinter):  # type: ignore[misc]
    def __init__(self, names: dict[Any, str]) -> None:
        super().__init__()
        self.names = names

    def _print_binomial(self, node: Any) -> str:
        return f"C({self._print(node.args[0])}, {self._print(node.args[1])})"

    def _print_factorial(self, node: Any) -> str:
        (argument,) = node.args
        return f"{self._print(argument)}!" if argument.is_Atom else f"({self._print(argument)})!"

    def _print_And(self, node: Any) -> str:
        return " and ".join(map(self._print, node.args))

    def _print_Dummy(self, node: Any) -> str:
        return self.names[node]

    def _print_Relational(self, node: Any) -> str:
        return f"{self._print(node.lhs)} {node.rel_op.replace('==', '=')} {self._print(node.rhs)}"


def plain(expression: Any) -> str:
    return str(_Printer(_dummy_names(expression)).doprint(expression))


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
            for term in step.goal.terms:
                three = [term, here, moved]
                if (term.domain, term.similarity) != (here.domain, here.similarity):
                    continue
                first, second, third = terms.aligned(three)[1]
                if first + second == third:  # Otherwise it is summation by parts.
                    scale = math.lcm(*(int(c.q) for t in three for c in t.polynomial.coeffs()))
                    more = terms.common_factor(three)[1]
                    sides = map(written, (t.polynomial for t in three), more, [scale] * 3)
                    yield "{}\n  + {}\n  = {}".format(*sides)
