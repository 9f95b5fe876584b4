"""The best of several groups, worked through step by step."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from npi_exact import limits
from npi_exact.analyses.phrases import series, study_sentences
from npi_exact.analyses.select.mathematics import Selection, Selections, select
from npi_exact.analyses.select.probability import SelectionProbability, groups_of
from npi_exact.core.criterion import sweep
from npi_exact.core.orderings import count_orderings
from npi_exact.data.study import Marker, Study
from npi_exact.errors import InputError, option
from npi_exact.symbolic.derivations import counting, pictures
from npi_exact.symbolic.derivations.counting import BOUNDS, probability
from npi_exact.symbolic.derivations.derivation import Derivation
from npi_exact.symbolic.derivations.notation import Plus, Ratio, Times, Told, say, together
from npi_exact.symbolic.derivations.pictures import letters
from npi_exact.symbolic.derivations.steps import Section, Step

_MOST_PEOPLE, _MOST_GROUPS, _LARGEST_M = 5_000, 10, 1_000


def derive(study: Study, *, m: int = 1, rank: Any = None, **options: Any) -> Derivation:
    people = max(sum(test.n) for test in study.tests.values())
    limits.check_limit(people, _MOST_PEOPLE, "a derivation of select takes at most {} people")
    limits.check_limit(
        len(study.groups), _MOST_GROUPS, "a derivation of select takes at most {} groups"
    )
    limits.check_limit(m, _LARGEST_M, "a derivation of select takes an m of at most {}")
    if m > 1 if rank is None else len(sweep(rank, "rank")) > 1:
        raise InputError(f"a derivation is for one rank: give it with {option('rank')}")
    result, told = select(study, m=m, rank=rank, **options), Told()
    sections = []
    for test, found in groupby(result.results, lambda row: row.test):
        rows, marker = list(found), pictures.rising(study.marker(test))
        sections.append(Section(test, tuple(_masses(study, marker, rows[0], told))))
        race = _race(result, marker, rows[0])
        sections += [_contest(study.groups, marker.n, race, row, told) for row in rows]
    aim = say(
        f"Each group competes with number $r = {result.results[0].rank}$ of its next $m = {m}$"
        " results, counted from the smallest."
    )
    opening = [*study_sentences(study), aim, *_cuts(result)]
    return Derivation.of(result, "Which group will be the best?", opening, sections)


def _cuts(result: Selections) -> Iterator[str]:
    for side, cuts in (("below", result.cut_below), ("above", result.cut_above)):
        named = [
            f"{cut} in {name}" for name, cut in zip(result.study.groups, cuts, strict=True) if cut
        ]
        if named:
            yield f"Results {side} {series(named)} are only counted, and may lie anywhere there."


def _masses(study: Study, marker: Marker, row: Selection, told: Told) -> Iterator[Step]:
    """Where each group's contender falls: Equation (2) for each of its intervals."""
    m, r, names = row.m, row.rank, letters(len(study.groups))
    opening = together(pictures.introduced(study.groups, told), f"The {row.best} result wins.")
    is_first, n = told.is_new("A(n)"), marker.n[0]
    why = together(counting.assumption(n), counting.equally_likely(m)) if is_first else ""
    question = together(
        opening, "How many orderings of past and future results has the first group?"
    )
    step = counting.all_orderings(n, m, together(opening, why), question)
    yield replace(step, figure=pictures.plain_figure(marker, told))
    if is_first:
        yield counting.equation_2(names[0], n, m, r, 1)
    for letter, n in zip(names, marker.n, strict=True):
        if told.is_new("masses", n):
            every = counting.sum_over_intervals(letter, n, m, r, range(1, n + 2))
            reason = say(f"Each interval's orderings, for $n = {n}$.")
            question = say(
                f"For each interval of ${letter}$, count the orderings with ${letter}_({r})$ in it."
            )
            yield Step(reason, (every.sigma, every.terms, 1), question=question)


def _race(result: Selections, marker: Marker, row: Selection) -> SelectionProbability:
    groups = groups_of(marker, result.cut_below, result.cut_above)
    if row.best == "largest":
        return SelectionProbability(groups, row.m, row.rank)
    return SelectionProbability([group.mirrored() for group in groups], row.m, row.m + 1 - row.rank)


def _contest(
    names: Sequence[str], n: Sequence[int], race: SelectionProbability, row: Selection, told: Told
) -> Section:
    subset = [names.index(name) for name in row.subset]
    who = ", ".join(letters(len(names))[g] for g in subset)
    title, event, contender = f"{series(row.subset)} wins", f"best = {who}", "its result"
    if len(subset) > 1 and row.event == "all":
        title, event, contender = (
            f"{series(row.subset)} all beat the rest",
            "all",
            "the worst of them",
        )
    elif len(subset) > 1:
        title, event, contender = f"one of {series(row.subset)} wins", "any", "the best of them"
    reasons = (
        told.once(
            "$A(n)$ does not say where in its interval a result lies. The lower probability puts"
            " those that are to win at the worst end and the others at the best, and ties lose."
            f" There is a term for each place of {contender}, from the worst: the orderings that"
            " put it there, times those of each other group that it then beats."
        ),
        told.once("The upper probability takes the other ends, and ties win."),
    )
    steps, total = [], Times(*(int(count_orderings(size, row.m)) for size in n))
    for bound, why, factors in zip(BOUNDS, reasons, race.factors(subset, row.event), strict=True):
        counts = zip(*(map(int, factor) for factor in factors), strict=True)
        terms, value = (Times(*term) for term in counts if all(term)), getattr(row, bound)
        chain = probability(bound, event, value), Ratio(Plus(*terms), total), value
        question = f"Find the {bound} probability that {title}."
        steps.append(Step(why or f"The {bound} probability.", chain, question=question))
    return Section(f"{row.test}: {title}", tuple(steps))
