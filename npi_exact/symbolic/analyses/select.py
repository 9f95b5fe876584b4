"""The best of several groups, worked through step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from npi_exact import limits
from npi_exact.analyses.reporting.methods import study_sentences
from npi_exact.analyses.reporting.phrases import series
from npi_exact.analyses.select.mathematics import Selection, Selections, select
from npi_exact.analyses.select.probability import SelectionProbability, groups_of
from npi_exact.core import criterion, orderings
from npi_exact.data.study import Marker, Study
from npi_exact.errors import InputError, option
from npi_exact.symbolic.derivations import counting, derivation, pictures
from npi_exact.symbolic.derivations.notation import Plus, Ratio, Times
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph, prose
from npi_exact.symbolic.derivations.steps import Section, Step, equate

_MOST_PEOPLE, _MOST_GROUPS, _LARGEST_M = 5_000, 10, 1_000


def derive(study: Study, *, m: int = 1, rank: Any = None, **options: Any) -> derivation.Derivation:
    """Derive the bounds on each group or subset winning, for one m and one rank."""
    people = max(sum(test.n) for test in study.tests.values())
    at_most = "a derivation of select takes at most {}"
    limits.check_limit(people, _MOST_PEOPLE, f"{at_most} people")
    limits.check_limit(len(study.groups), _MOST_GROUPS, f"{at_most} groups")
    limits.check_limit(m, _LARGEST_M, "a derivation of select takes an m of at most {}")
    if m > 1 if rank is None else len(criterion.sweep(rank, "rank")) > 1:
        raise InputError(f"a derivation is for one rank: give it with {option('rank')}")
    result, seen = select(study, m=m, rank=rank, **options), Explanations()
    sections = []
    for test, selections in groupby(result.results, lambda row: row.test):
        rows, marker = list(selections), pictures.ascending(study.marker(test))
        sections.append(Section(test, tuple(_order_statistics(study, marker, rows[0], seen))))
        counter = _selection_probability(result, marker, rows[0])
        sections += [_subset(study.groups, marker.n, counter, row, seen) for row in rows]
    aim = prose(
        f"Each group competes with number $r = {result.results[0].rank}$ of its next $m = {m}$"
        " results, counted from the smallest."
    )
    opening = [*study_sentences(study), aim, *_cuts(result)]
    return derivation.derivation_of(result, "Which group will be the best?", opening, sections)


def _cuts(result: Selections) -> Iterator[str]:
    for side, cuts in (("below", result.cut_below), ("above", result.cut_above)):
        pairs = zip(result.study.groups, cuts, strict=True)
        if named := [f"{cut} in {name}" for name, cut in pairs if cut]:
            yield f"Results {side} {series(named)} are only counted, and may lie anywhere there."


def _order_statistics(
    study: Study, marker: Marker, row: Selection, seen: Explanations
) -> Iterator[Step]:
    """Where each group's contender falls: Equation (2) for each of its intervals."""
    m, r, names = row.m, row.rank, pictures.letters(len(study.groups))
    opening = paragraph(
        pictures.introduce_letters(study.groups, seen), f"The {row.best} result wins."
    )
    is_first, n = seen.is_new("A(n)"), marker.n[0]
    why = "Count the first group's orderings."
    if is_first:
        why = paragraph(counting.assumption(n), counting.equally_likely(m), why)
    question = "How many orderings of past and future results has the first group?"
    step = counting.all_orderings(n, m, paragraph(opening, why), paragraph(opening, question))
    yield replace(step, figure=pictures.plain_figure(marker, seen))
    if is_first:
        yield counting.equation_2(names[0], n, m, r, 1)
    for letter, n in zip(names, marker.n, strict=True):
        if seen.is_new("masses", n):
            every = counting.sum_over_intervals(letter, n, m, r, range(1, n + 2))
            reason = prose(f"Count the orderings for each interval, with $n = {n}$.")
            question = prose(
                f"For each interval of ${letter}$, count the orderings with ${letter}_({r})$ in it."
            )
            yield Step(reason, (every.sigma, every.terms, 1), question=question)


def _selection_probability(
    result: Selections, marker: Marker, row: Selection
) -> SelectionProbability:
    """What counts a selection's orderings. If the smallest wins, the line is mirrored."""
    groups = groups_of(marker, result.cut_below, result.cut_above)
    if row.best == "largest":
        return SelectionProbability(groups, row.m, row.rank)
    return SelectionProbability([group.mirrored() for group in groups], row.m, row.m + 1 - row.rank)


def _subset(
    names: Sequence[str],
    n: Sequence[int],
    counter: SelectionProbability,
    row: Selection,
    seen: Explanations,
) -> Section:
    """The section on a subset winning: each bound as a sum of products of counts of orderings."""
    subset = [names.index(name) for name in row.subset]
    who = ", ".join(pictures.letters(len(names))[g] for g in subset)
    members = series(row.subset)
    title, event, contender = f"{members} wins", f"best = {who}", "its result"
    if len(subset) > 1 and row.event == "all":
        title, event, contender = f"{members} all beat the rest", "all", "the worst of them"
    elif len(subset) > 1:
        title, event, contender = f"one of {members} wins", "any", "the best of them"
    reasons = (
        seen.once(
            "$A(n)$ does not say where in its interval a result lies. The lower probability puts"
            " those that are to win at the worst end and the others at the best, and ties lose."
            f" There is a term for each place of {contender}, from the worst: the orderings that"
            " put it there, times those of each other group that it then beats."
        ),
        seen.once("The upper probability takes the other ends, and ties win."),
    )
    steps, total = [], Times(*(int(orderings.count_orderings(size, row.m)) for size in n))
    by_bound = counter.factors(subset, row.event)
    for bound, why, factors in zip(counting.BOUNDS, reasons, by_bound, strict=True):
        counts = zip(*(map(int, factor) for factor in factors), strict=True)
        terms, value = (Times(*term) for term in counts if all(term)), getattr(row, bound)
        chain = equate(f"{bound} P({event})", Ratio(Plus(*terms), total), value)
        question = f"Find the {bound} probability that {title}."
        again = f"Count the orderings in the same way, for the {bound} probability."
        steps.append(Step(why or again, chain, question=question))
    return Section(f"{row.test}: {title}", tuple(steps))
