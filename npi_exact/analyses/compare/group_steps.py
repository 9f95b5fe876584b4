"""One group's part of a derivation, from its ordered data to its bounds."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, pairwise

import sympy

from npi_exact.arithmetic.integers import binomial
from npi_exact.assessment.performance import Performance
from npi_exact.derivations.notation import Ceiling, Choose, Named, Ratio, Series, Terms, Times
from npi_exact.derivations.steps import Ordering, Section, Step
from npi_exact.formulas.equations import Expr, orderings_with_count, orderings_with_rank
from npi_exact.studies.marker import Marker
from npi_exact.studies.study import Study

MOST_ORDERINGS = 126
_SHOWN_VALUES = 12
_EQUATIONS = {  # By position: for two groups, and for more.
    "first": (("(6)", "(7)"), ("(15)", "(16)")),
    "last": (("(8)", "(9)"), ("(19)", "(20)")),
}
_CORRECT_SIDE = {
    ("first", "rising"): ("<=", r"\leq"),
    ("first", "falling"): (">=", r"\geq"),
    ("last", "rising"): (">", ">"),
    ("last", "falling"): ("<", "<"),
}
n, m, v, r, k, s, i, j = sympy.symbols("n m v r k s i j", integer=True)


def probability(bound: str, plain: str, latex: str, definition: Expr) -> Expr:
    line = "underline" if bound == "lower" else "overline"
    return Named.of(f"{bound} P({plain})", rf"\{line}{{P}}\left({latex}\right)", definition)


class GroupSteps:
    def __init__(self, study: Study, result: Performance, group: int, proportion: Fraction) -> None:
        self.data, self.result, self.group = study.tests[result.test], result, group
        self.title, self.proportion = f"{result.test}: {study.groups[group]}", proportion
        groups = len(study.groups)
        self.letter = "XYZ"[group] if groups <= 3 else f"G{group + 1}"
        self.is_of_two = groups == 2
        self.position = result.rule.positions[group]
        self.n, self.m = result.n[group], result.m[group]
        self.s, self.v = result.correct[group], result.required[group]
        self.edges = self._edges()

    def _edges(self) -> list[int]:
        """How many of the group's observations lie before each of its thresholds."""
        rule, data = self.result.rule, self.data
        if isinstance(data, Marker):
            return [
                data.count_up_to(self.group, data.oriented(threshold.value))
                for threshold, sides in zip(self.result.thresholds, rule.sides, strict=True)
                if self.group in sides
            ]
        # From counts alone any placing will do, as only the number of intervals matters.
        if self.position in _EQUATIONS:
            return [self.s if self.position == "first" else self.n - self.s]
        between = self.s if self.position == "middle" else self.n - self.s
        return [(self.n - between) // 2, (self.n - between) // 2 + between]

    def event(self, bound: str) -> Expr:
        """The group's lower or upper probability, defined by Equation (3)."""
        intervals = self.result.intervals[self.group][bound == "upper"]
        definition = sympy.Integer(intervals > 0)
        if 0 < intervals <= self.n:
            definition = self._filled(self._count_formula(), {k: intervals})
        count = f"C_{self.letter} >= {self.v}", rf"C_{{{self.letter}}} \geq {self.v}"
        return probability(bound, *count, definition)

    def section(self) -> Section:
        steps = [self._data(), self._required()]
        for bound in ("lower", "upper"):
            steps += self._by_rank(bound) if self.position in _EQUATIONS else self._by_count(bound)
        is_tiny = (
            self.n + self.m <= MOST_ORDERINGS
            and binomial(self.n + self.m, self.m) <= MOST_ORDERINGS
        )
        return Section(self.title, tuple(steps), tuple(self._orderings()) if is_tiny else ())

    def _data(self) -> Step:
        intervals = " and ".join(str(edge + 1) for edge in self.edges)
        text = (
            f"Call this group {self.letter}. The test gets s = {self.s} of its n = {self.n} right."
        )
        text += f" The observations cut the line into n + 1 = {self.n + 1} intervals."
        if isinstance(self.data, Marker):
            order = "falling" if self.data.decreasing else "rising"
            text += f" In {order} order, with a bar for a threshold: {self._ordered(self.data)}."
        elif len(self.edges) > 1:
            return Step(text)
        if len(self.edges) > 1:
            return Step(f"{text} So the thresholds lie in intervals {intervals}.")
        return Step(f"{text} So the threshold c lies in interval {intervals}.")

    def _ordered(self, marker: Marker) -> str:
        stretches = []
        for start, stop in pairwise([0, *self.edges, self.n]):
            keys = marker.samples[self.group].keys[start:stop]
            shown = keys if len(keys) <= _SHOWN_VALUES else (*keys[:3], None, *keys[-3:])
            values = (
                "..." if key is None else marker.oriented(marker.reading(key)) for key in shown
            )
            stretches.append(", ".join(map(str, values)))
        return " | ".join(stretches).strip()

    def _required(self) -> Step:
        share = sympy.Rational(self.proportion)
        reason = (
            f"C counts the group's correct diagnoses among m = {self.m} future individuals."
            " A count is whole, so the required share rounds up."
        )
        chain = (v, Ceiling(Times(share, sympy.Integer(self.m))), sympy.Integer(self.v))
        return Step(reason, chain, {v: sympy.Integer(self.v)})

    def _by_rank(self, bound: str) -> Iterator[Step]:
        """An end group's count is a statement about one future order statistic."""
        is_first, is_upper = self.position == "first", int(bound == "upper")
        rank = self.v if is_first else self.m - self.v + 1
        ends = (1, s + is_upper) if is_first else (n - s + 2 - is_upper, n + 1)
        series = Series(orderings_with_rank(r, n, m, j, Choose), j, *map(sympy.sympify, ends))
        formula = Ratio(series, Choose(n + m, n))
        falls = isinstance(self.data, Marker) and self.data.decreasing
        plain, latex = _CORRECT_SIDE[self.position, "falling" if falls else "rising"]
        statistic = f"{self.letter}_({rank}) {plain} c", rf"{self.letter}_{{({rank})}} {latex} c"
        event = probability(bound, *statistic, self._filled(formula, {r: rank}))
        if not is_upper:
            yield Step(
                f"Sort the future results too. The count on the correct side of c reaches {self.v}"
                f" just when result number r = {rank} is on that side: an order statistic.",
                (self.event(bound), event),
            )
        which = (
            "also takes the interval that holds c"
            if is_upper
            else "takes the intervals wholly on that side"
        )
        equation = _EQUATIONS[self.position][not self.is_of_two][is_upper]
        reason = f"The {bound} probability {which}: Equation {equation}, a sum of Equation (2)."
        yield from self._worked(
            bound, reason, (self.event(bound), event) if is_upper else (event,), formula, {r: rank}
        )

    def _by_count(self, bound: str) -> Iterator[Step]:
        is_upper = bound == "upper"
        intervals = self.result.intervals[self.group][is_upper]
        place = "between" if self.position == "middle" else "outside"
        which = f"reach {place}" if is_upper else f"lie wholly {place}"
        equation = f"Equation ({17 + is_upper}), by way of " if self.position == "middle" else ""
        reason = f"The {bound} probability takes the k = {intervals} intervals that {which}"
        reason += " the thresholds"
        if 0 < intervals <= self.n:
            reason += f": {equation}Equation (3)."
            yield from self._worked(
                bound, reason, (self.event(bound),), self._count_formula(), {k: intervals}
            )
        else:
            reason += (
                ". Every future result falls in them."
                if intervals
                else ". No future result falls there."
            )
            yield Step(reason, (self.event(bound), self._value(bound)))

    def _worked(
        self, bound: str, reason: str, start: tuple[Expr, ...], formula: Expr, more: dict[Expr, int]
    ) -> Iterator[Step]:
        values, filled = self._values(more), self._filled(formula, more)
        yield Step(reason, (*start, formula), values)
        used = ", ".join(
            f"{x} = {value}" for x, value in values.items() if x in formula.free_symbols
        )
        series, total = filled.args
        terms = Ratio(Terms(series), total.doit())
        reason = f"Put in {used}. Each term counts orderings, and all orderings are equally likely."
        yield Step(reason, (start[-1], filled, terms, self._value(bound)))

    def _count_formula(self) -> Expr:
        return Ratio(Series(orderings_with_count(i, n, m, k, Choose), i, v, m), Choose(n + m, n))

    def _values(self, more: dict[Expr, int]) -> dict[Expr, Expr]:
        numbers = {n: self.n, m: self.m, s: self.s, v: self.v, **more}
        return {symbol: sympy.Integer(number) for symbol, number in numbers.items()}

    def _filled(self, formula: Expr, more: dict[Expr, int]) -> Expr:
        return formula.xreplace(self._values(more))

    def _value(self, bound: str) -> Expr:
        return sympy.Rational(getattr(self.result.group_bounds[self.group], bound))

    def _orderings(self) -> Iterator[Ordering]:
        """Intervals are numbered from 0 here, so a threshold lies in the one its edge names."""
        starts_right = self.position in ("first", "outside")
        for future in combinations(range(self.n + self.m), self.m):
            intervals = [place - rank for rank, place in enumerate(future)]
            unsure = sum(interval in self.edges for interval in intervals)
            sure = sum(
                interval not in self.edges
                and sum(edge < interval for edge in self.edges) % 2 != starts_right
                for interval in intervals
            )
            pattern = " ".join("xo"[place in future] for place in range(self.n + self.m))
            yield Ordering(pattern, sure >= self.v, sure + unsure >= self.v)
