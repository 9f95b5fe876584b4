"""A test against the criterion: each group, their product, and the comparison of two tests."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from sympy import Expr

from npi_exact.analyses.reporting.phrases import series
from npi_exact.core.arithmetic import AnyBounds
from npi_exact.core.equations import Bound, indication
from npi_exact.data.study import Marker
from npi_exact.report.fields import to_decimals
from npi_exact.symbolic.derivations import counting, notation, pictures
from npi_exact.symbolic.derivations.counting import BOUNDS, UPPER_ONLY, M, R, V, orderings, pattern
from npi_exact.symbolic.derivations.drawing import Figure
from npi_exact.symbolic.derivations.pictures import DiagnosedGroup, Diagnosis
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph, prose
from npi_exact.symbolic.derivations.steps import Ordering, Section, Step, equate, prefixed

# The equations of the lower and the upper probability: for two groups, and for more.
_EQUATIONS = {
    "first": {"two": (6, 7), "more": (15, 16)},
    "middle": {"two": (17, 18), "more": (17, 18)},
    "last": {"two": (8, 9), "more": (19, 20)},
    "outside": {"two": (3, 3), "more": (3, 3)},
}
_CORRECT_SIDE = {
    ("first", "rising"): "<=",
    ("first", "falling"): ">=",
    ("last", "rising"): ">",
    ("last", "falling"): "<",
}
_VERDICTS = {(True, True): "both", (False, True): UPPER_ONLY, (False, False): "neither"}


def _probability(group: DiagnosedGroup, bound: Bound, event: str = "") -> Expr:
    """The bound on enough of the group being right, or on an `event` that means the same."""
    event = event or f"C_{group.letter} >= {group.v}"
    return notation.Named.of(f"{bound} P({event})", getattr(group.bounds, bound))


class GroupSteps:
    """The steps to one group's lower and upper probability of enough being right.

    Each idea is explained where it is first needed. Later groups show only their numbers.
    """

    def __init__(
        self, diagnosis: Diagnosis, index: int, proportion: Fraction, seen: Explanations
    ) -> None:
        self.group, self.proportion, self.seen = diagnosis.groups[index], proportion, seen
        group, has_many = self.group, len(diagnosis.groups) > 2
        self.equations = _EQUATIONS[group.position]["more" if has_many else "two"]
        self.has_results = isinstance(diagnosis.data, Marker)
        self.direction = "falling" if diagnosis.decreasing else "rising"
        self.c = f"c_{max(index, 1)}" if has_many else "c"
        # The future order statistic that decides for an end group.
        self.r = {"first": group.v, "last": group.m - group.v + 1}.get(group.position)

    def section(self, title: str, opening: str = "", figure: Figure | None = None) -> Section:
        """The group's section. Its first step starts with the `opening`, and shows the `figure`."""
        group = self.group
        steps = [replace(self._data(opening), figure=figure), *self._required()]
        steps += self._by_count() if self.r is None else self._by_rank(self.r)
        counts = {intervals: self._counts(intervals) for intervals in orderings(group.n, group.m)}
        if counts and self.seen.is_new("orderings", self.r is None):
            steps += self._orderings(counts)
        listed = (Ordering(pattern(group.n, key), *bounds) for key, bounds in counts.items())
        return Section(title, tuple(steps), tuple(listed))

    def _data(self, opening: str) -> Step:
        """The first step: the group's correct count, and the interval that each threshold cuts."""
        group, n, m = self.group, self.group.n, self.group.m
        cut = " and ".join(f"$I_{j}$" for j in dict.fromkeys(group.shading.unsure))
        where = "the thresholds lie" if self.r is None else f"the threshold ${self.c}$ lies"
        reason = prose(
            f"${group.letter}$ has $s = {group.s}$ of $n = {n}$ right, and {where} in {cut}."
        )
        question = prose(f"Say where {where} among the intervals of ${group.letter}$.")
        if self.has_results:
            question = paragraph(
                prose(f"How many results of ${group.letter}$ are right?"), question
            )
        if self.seen.is_new("A(n)"):
            reason = paragraph(counting.assumption(n), reason, counting.equally_likely(m))
            question = paragraph(question, prose("What does $A(n)$ say of the next result?"))
        reason, question = paragraph(opening, reason), paragraph(opening, question)
        if not self.seen.is_new("N", n, m):
            return Step(reason, question=question)
        more = prose(
            f"In how many ways can $m = {m}$ future results be ordered among the past ones?"
        )
        return counting.all_orderings(n, m, reason, paragraph(question, more))

    def _required(self) -> Iterator[Step]:
        """The step from the proportion to the required count v, unless it was shown before."""
        group = self.group
        if self.seen.is_new("v", self.proportion, group.m):
            reason = f"At least $v$ of the next $m = {group.m}$ must be right."
            if self.seen.is_new("C"):
                reason = f"$C_{group.letter}$ counts the future results that are right. {reason}"
                reason += " A count is whole, so the required proportion of $m$ rounds up."
            chain = V, notation.Ceiling(notation.Times(self.proportion, group.m)), group.v
            question = prose(f"How many, $v$, of the next $m = {group.m}$ must be right?")
            yield Step(prose(reason), chain, {V: group.v}, question)

    def _by_rank(self, r: int) -> Iterator[Step]:
        """The steps by Equation (2), for a first or a last group.

        There, enough are right just when future order statistic number r is.
        """
        group, letter = self.group, self.group.letter
        (sure,), (cut,) = group.shading
        lower, upper = (_probability(group, bound) for bound in BOUNDS)
        rank = "$r = v" if group.position == "first" else "$r = m - v + 1"
        why = prose(f"Here {rank} = {r}$. Add the intervals wholly on the correct side.")
        if self.seen.is_new("rank", group.position):
            statement = f"{letter}_({r}) {_CORRECT_SIDE[group.position, self.direction]} {self.c}"
            lower, upper = (_probability(group, bound, statement) for bound in BOUNDS)
            yield self._order_statistic(r, statement, lower)
            why = "The lower probability takes the intervals wholly on the correct side."
        if self.seen.is_new("Equation (2)"):
            yield counting.equation_2(letter, group.n, group.m, r, cut)
        wholly = counting.sum_over_intervals(letter, group.n, group.m, r, sure)
        yield self._bound("lower", why, lower, *((wholly.sigma, wholly.terms) if sure else ()))

        reach = range(min(sure.start, cut), max(sure.stop, cut + 1))
        partly = counting.sum_over_intervals(letter, group.n, group.m, r, reach)
        counts = notation.Plus(partly.total * group.bounds.lower, partly.counts.term(cut))
        why = self.seen.once(
            "The upper probability adds the threshold's interval, where a result may lie on either"
            " side."
        )
        why = why or "Add the threshold's interval."
        yield self._bound("upper", why, upper, partly.sigma, notation.Ratio(counts, partly.total))

    def _order_statistic(self, r: int, statement: str, lower: Expr) -> Step:
        """The step that says which future order statistic decides, and why."""
        group = self.group
        question = prose(
            f"Let ${group.letter}_(r)$ be future result number $r$, in {self.direction} order. For"
            f" which $r$ does its side of ${self.c}$ decide whether enough are right?"
        )
        if group.position == "first":
            reason = prose(
                f"Sort the future results too, and call number $r$ the order statistic"
                f" ${group.letter}_(r)$. At least $v$ are right just when the first $v$ are, so"
                f" $r = v = {r}$ decides."
            )
            return Step(reason, (_probability(group, "lower"), lower), question=question)
        reason = prose(
            f"This group is right on the far side of ${self.c}$, so its last $v$ future results"
            " must be there. The first of those has $m - v$ before it, and the event is"
            f" ${statement}$."
        )
        formula, values = notation.Plus(notation.Minus(M, V), 1), {M: group.m, V: group.v, R: r}
        return Step(reason, (R, formula, formula.xreplace(values), r), values, question)

    def _by_count(self) -> Iterator[Step]:
        """The steps by Equation (3). With two thresholds no single order statistic decides."""
        group, count = self.group, f"C_{self.group.letter}"
        if self.seen.is_new("Equation (3)"):
            step = counting.equation_3(count, group.n, group.m, group.k[0], group.v)
            why = "With two thresholds, no single order statistic decides."
            yield replace(step, reason=paragraph(why, step.reason))
        side = "between" if group.position == "middle" else "outside"
        for bound, k, how in zip(BOUNDS, group.k, ("Wholly", "At least partly"), strict=True):
            why = prose(f"{how} {side} the thresholds: $k = {k}$ of the intervals.")
            tail = counting.sum_over_counts(count, group.n, group.m, k, group.v)
            chain = (tail.sigma, tail.terms) if 0 < k <= group.n else ()
            yield self._bound(bound, why, _probability(group, bound), *chain)

    def _bound(self, bound: Bound, why: str, *chain: Expr) -> Step:
        reason = paragraph(why, f"This is Equation ({self.equations[BOUNDS.index(bound)]}).")
        question = prose(
            f"Find the {bound} probability that enough of the next $m = {self.group.m}$ are right."
        )
        return Step(reason, (*chain, getattr(self.group.bounds, bound)), question=question)

    def _counts(self, intervals: tuple[int, ...]) -> tuple[bool, bool]:
        """Whether an ordering counts toward the lower probability, and toward the upper."""
        colours = list(map(self.group.shading.colour, intervals))
        sure = colours.count("sure")
        return sure >= self.group.v, sure + colours.count("unsure") >= self.group.v

    def _orderings(self, counts: dict[tuple[int, ...], tuple[bool, bool]]) -> Iterator[Step]:
        """The step that checks both bounds against a picture of all the orderings."""
        group = self.group
        caption = "Blue is wholly on the correct side, and a threshold cuts the yellow."
        verdicts = {intervals: _VERDICTS[bounds] for intervals, bounds in counts.items()}
        figure = counting.figure(group.n, verdicts, group.shading, caption, self.r)
        both, only = (list(verdicts.values()).count(verdict) for verdict in ("both", UPPER_ONLY))
        reason = paragraph(
            f"To check this, go through the {len(counts)} orderings: {both} count for both bounds,"
            f" and {only} more for the upper only.",
            self.seen.once(
                "Those reach $v$ only with a future result in an interval that a threshold cuts,"
                " and $A(n)$ does not say on which side it lies."
            ),
        )
        question = "Mark the orderings that count for both bounds, and those for the upper only."
        if figure:
            chain = (
                _probability(group, "upper"),
                notation.Ratio(notation.Plus(both, only), len(counts)),
                group.bounds.upper,
            )
            yield Step(reason, chain, question=question, figure=figure)


def groups(
    diagnosis: Diagnosis, proportions: Sequence[Fraction], seen: Explanations, aim: str = ""
) -> Iterator[Section]:
    """A section for each group. The first states the `aim`, and shows the picture of all."""
    introduction, figure = _introduction(diagnosis, seen)
    opening = paragraph(aim, introduction)
    for index, (group, proportion) in enumerate(zip(diagnosis.groups, proportions, strict=True)):
        steps, title = (
            GroupSteps(diagnosis, index, proportion, seen),
            f"{diagnosis.test}: {group.name}",
        )
        yield steps.section(title) if index else steps.section(title, opening, figure)


def counts(diagnosis: Diagnosis, seen: Explanations) -> Step:
    """The picture of a test, and how many it gets right."""
    opening, figure = _introduction(diagnosis, seen)
    right = series([f"{group.s} of {group.n} in ${group.letter}$" for group in diagnosis.groups])
    reason, question = prose(f"It gets {right} right."), "How many of each group are right?"
    if not isinstance(diagnosis.data, Marker):
        wrong = series([str(group.n - group.s) for group in diagnosis.groups])
        reason = paragraph(reason, f"That leaves {wrong} wrong.")
        question = "How many of each group are wrong?"
    return prefixed(opening, Step(reason, question=question, figure=figure))


def _introduction(diagnosis: Diagnosis, seen: Explanations) -> tuple[str, Figure | None]:
    """What is to be said of a test before its groups, and its picture."""
    data, sentences = diagnosis.data, [pictures.introduce_letters(diagnosis.names, seen)]
    caption = seen.once(
        "Blue intervals lie wholly on their group's correct side, and a threshold cuts the yellow"
        " ones."
    )
    if isinstance(data, Marker):
        values = ", ".join(str(data.oriented(threshold)) for threshold in diagnosis.thresholds)
        sentences.append(f"{diagnosis.test} is cut at {values}.")
        if data.decreasing:
            sentences.append("It is decreasing, so its results are numbered from the largest.")
        if any(len(np.unique(sample.keys)) < sample.n for sample in data.samples):
            ties = seen.once("The interval between two equal results is a single point.")
            caption = paragraph(caption, ties)
    else:
        counts = (f"{group.s}/{group.n}" for group in diagnosis.groups)
        sentences.append(f"{diagnosis.test} is known by its counts alone: {', '.join(counts)}.")
    return paragraph(*sentences), pictures.diagnosis_figure(diagnosis, caption, seen)


def all_groups(diagnosis: Diagnosis, seen: Explanations, *remarks: Step) -> Section:
    """The product of the groups' probabilities, and then any remarks on it."""
    steps = *product(diagnosis, seen), *remarks
    return Section(f"{diagnosis.test}: all groups", steps, movable=diagnosis)


def product(diagnosis: Diagnosis, seen: Explanations) -> Iterator[Step]:
    """The joint lower probability, and then the upper."""
    groups = diagnosis.groups
    for bound, equation in zip(BOUNDS, (4, 5) if len(groups) == 2 else (13, 14), strict=True):
        names = notation.Times(*(_probability(group, bound) for group in groups))
        values = notation.Times(*(getattr(group.bounds, bound) for group in groups))
        chain = equate(f"{bound} P(all)", names, values, getattr(diagnosis.bounds, bound))
        why = seen.once("All groups must meet the criterion, and they are independent.")
        question = f"Find the {bound} probability that all groups meet the criterion."
        how = f"Multiply the groups' {bound} probabilities, as in Equation ({equation})."
        yield Step(paragraph(why, how), chain, question=question)


def in_brief(diagnosis: Diagnosis, seen: Explanations) -> Iterator[Step]:
    """The `product` for another criterion, whose groups are not worked through."""
    groups, (lower, upper) = diagnosis.groups, product(diagnosis, seen)
    facts = series([f"{group.s} of {group.n} in ${group.letter}$" for group in groups])
    needed = series([f"{group.v} of {group.m}" for group in groups])
    how = prose(f"It gets {facts} right, and needs {needed}. The steps are the same.")
    yield replace(lower, reason=paragraph(how, lower.reason))
    yield upper


def optimism_warning(method: str, held_out: AnyBounds | None, seen: Explanations) -> Iterator[Step]:
    """The caution that is due where the data chose the thresholds."""
    if method in ("given", "counts"):
        return
    reason = seen.once("These data also chose the thresholds, and so the bounds are optimistic.")
    if held_out:
        how = seen.once(
            "A bootstrap estimates how many of the correct counts are due to that, and takes them"
            " off. It is a simulation, and no part of NPI."
        )
        ends = f"{to_decimals(held_out.lower)} and {to_decimals(held_out.upper)}"
        reason = paragraph(reason, how, f"Corrected for optimism, the bounds are {ends}.")
    if reason:
        yield Step(reason)


def verdict(
    bounds: Mapping[str, AnyBounds], groups: int, noun: str = "probability"
) -> Iterator[Step]:
    """The steps from two tests' bounds to the indication between them.

    The bounds are on a probability, an area or a volume, which `noun` names.
    """
    a, b = sorted(bounds, key=lambda test: bounds[test].lower, reverse=True)
    strong, lower, upper = (10, 11, 12) if groups <= 2 else (21, 22, 23)

    def inequality(of_a: Bound, of_b: Bound, equation: int, question: str = "") -> Step:
        left, right = getattr(bounds[a], of_a), getattr(bounds[b], of_b)
        verb, outcome = ("is", "holds") if left > right else ("is not", "fails")
        reason = (
            f"The {of_a} {noun} of {a} {verb} above the {of_b} of {b}, so"
            f" Equation ({equation}) {outcome}."
        )
        return Step(reason, (notation.compared(left, right),), question=question)

    by = "" if noun == "probability" else f", by the {noun}"
    question = f"Is either test better{by}? How strong is the indication?"
    yield inequality("lower", "upper", strong, question)
    strength = indication(bounds[a], bounds[b])
    if strength != "strong":
        yield inequality("lower", "lower", lower)
        yield inequality("upper", "upper", upper)
    if strength == "none":
        yield Step(f"Nor is the lower {noun} of {b} the larger, so there is no indication.")
    else:
        yield Step(f"That is a {strength} indication that {a} is better than {b}{by}.")
