"""A checked proof in words and formulas, for a referee, and its certificates for Coq."""

import math
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple, TypeAlias

import sympy
from sympy.printing.str import StrPrinter

from npi_exact.report.latex import escape_latex, with_fallbacks
from npi_exact.symbolic.proving import checker, regions, terms
from npi_exact.symbolic.proving.checker import Claim, Goal, Inference
from npi_exact.symbolic.proving.reading import SPARE, Reader
from npi_exact.symbolic.proving.regions import Linear, Region
from npi_exact.symbolic.proving.terms import Polynomial, Term


class Display(NamedTuple):
    """A long formula, with a line for each of its terms."""

    addends: Sequence[Any]
    relation: str


class Between(NamedTuple):
    first: Any
    middle: Any
    last: Any


# Words, SymPy expressions and displays.
Parts: TypeAlias = list[Any]

_NEAR = 6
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


def passages(claim: Any, answer: str, inferences: Sequence[Inference]) -> list[Parts]:
    found: list[Parts] = [["Claim: ", claim, "."], [answer]]
    if not inferences:
        return found
    symbols = Symbols(inferences[0].goal.reader)
    found.append([_CONVENTIONS])
    found += (["Write ", x, " for ", node, "."] for x, node in symbols.floors)
    steps = [step for inference in inferences for step in _in_order(inference)]
    # Where a rule leaves one goal and that has no terms, it needs no step of its own.
    ends = {
        id(step.proofs[0]) for step in steps if len(step.proofs) == 1 and _cancels(step.proofs[0])
    }
    steps = [step for step in steps if id(step) not in ends]
    numbers = {id(step): number for number, step in enumerate(steps, 1)}
    for step in steps:
        later = [numbers.get(id(proof)) for proof in step.proofs]
        found.append(
            [
                f"Step {numbers[id(step)]}. ",
                *_goal(step.goal, symbols),
                *_reason(step, later, symbols),
            ]
        )
    return found


def _cancels(step: Inference) -> bool:
    return isinstance(step.goal, Goal) and not step.goal.terms


def _in_order(step: Inference) -> Iterator[Inference]:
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
            found[-1] = Between(last.rhs, own.lhs, own.rhs)
        else:
            found.append(own)
    return _listed(found)


def _goal(goal: Claim | Goal, symbols: Symbols) -> Parts:
    conditions = _region(goal.region, symbols)
    where = ["For ", *conditions, ", "] if conditions else ["For all integers, "]
    if isinstance(goal, Claim):
        return [
            *where,
            "show ",
            sympy.Rel(goal.left, goal.right, goal.relation, evaluate=False),
            ". ",
        ]
    if not goal.terms:
        return [*where, "all terms cancel."]
    return [*where, "show", Display([symbols.term(term) for term in goal.terms], goal.relation)]


def _steps(numbers: Iterable[int | None]) -> str:
    own = [str(number) for number in numbers if number]
    return f"step{'s' * (len(own) > 1)} {', '.join(own)}" if own else "no case"


def _reason(step: Inference, later: list[int | None], symbols: Symbols) -> Parts:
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


def _lines(display: Display, printed: Callable[[Any], str], relations: dict[str, str]) -> list[str]:
    first, *rest = display.addends
    signed = [
        f"- {printed(-x)}" if x.could_extract_minus_sign() else f"+ {printed(x)}" for x in rest
    ]
    *lines, last = printed(first), *signed
    return [*lines, f"{last} {relations.get(display.relation, display.relation)} 0."]


def _to_text(found: Sequence[Parts]) -> str:
    def written(part: Any) -> str:
        if isinstance(part, Display):
            return "".join(f"\n    {line}" for line in _lines(part, plain, {"==": "="})) + "\n"
        if isinstance(part, Between):
            return " <= ".join(map(plain, part))
        return part if isinstance(part, str) else plain(part)

    def filled(line: str) -> str:
        return textwrap.fill(
            line, 100, subsequent_indent=" " * (6 if line[:1] == " " else 0), break_long_words=False
        )

    texts = ("".join(map(written, parts)).splitlines() for parts in found)
    return "\n\n".join("\n".join(map(filled, lines)) for lines in texts) + "\n"


def _typeset(found: Sequence[Parts], words: Callable[[str], str], before: str, after: str) -> str:
    def written(part: Any) -> str:
        if isinstance(part, Display):
            lines = _lines(part, sympy.latex, {"==": "=", ">=": r"\geq"})
            return before + " \\\\\n".join(f"& {line}" for line in lines) + after
        if isinstance(part, Between):
            return "${}$".format(" \\leq ".join(map(sympy.latex, part)))
        return words(part) if isinstance(part, str) else f"${_latex(part)}$"

    return "\n\n".join("".join(map(written, parts)).strip() for parts in found) + "\n"


def _to_latex(found: Sequence[Parts]) -> str:
    def words(text: str) -> str:
        return escape_latex(text.replace("<=", "≤").replace(">=", "≥"))

    body = _typeset(found, words, "\n\\begin{align*}\n", "\n\\end{align*}\n")
    return f"% Needs \\usepackage{{amsmath}}.\n{with_fallbacks(body)}"


def _to_markdown(found: Sequence[Parts]) -> str:
    def words(text: str) -> str:
        return "".join(
            f"\\{c}" if c in "*_$<>" else c for c in text.replace("<=", "≤").replace(">=", "≥")
        )

    return _typeset(found, words, "\n\n$$\\begin{aligned}\n", "\n\\end{aligned}$$\n\n")


WRITERS = {"text": _to_text, "markdown": _to_markdown, "latex": _to_latex}


def certificates(inference: Inference) -> Iterator[str]:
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
