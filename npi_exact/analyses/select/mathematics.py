"""The best of several groups, judged by an order statistic of their future results.

Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive inference
for future order statistics. Communications in Statistics - Theory and Methods 47, 2527-2548.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any

from npi_exact import limits
from npi_exact.analyses.options import spelt
from npi_exact.analyses.result import Result
from npi_exact.analyses.select import report
from npi_exact.analyses.select.probability import (
    Cuts,
    IntervalEnds,
    SelectionProbability,
    TypedCuts,
    groups_of,
    parse_cuts,
    work,
)
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.criterion import Sweep, sweep
from npi_exact.data.building import Data, Names, as_study, name_list
from npi_exact.data.names import Index, split_all
from npi_exact.data.study import Study
from npi_exact.errors import InputError, listed, one_of, option, option_context
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.document import Document
from npi_exact.report.fields import FieldSerializer, Json, Style, each, optional, rows

EVENTS, BEST = ("all", "any"), ("largest", "smallest")
_CUTS = each(optional(FieldSerializer(fields.TEXT.schema, json=lambda cut, _: str(cut))))


@dataclass(frozen=True)
class Selection(Bounded[Fraction]):
    """Bounds on `all` or `any` of a `subset` beating the other groups.

    Groups compete by the `rank`-th smallest of `m` future results, and the `best` one wins.
    """

    test: fields.Text
    subset: Annotated[tuple[str, ...], each(fields.TEXT)]
    event: Annotated[str, fields.choice(*EVENTS)]
    best: Annotated[str, fields.choice(*BEST)]
    m: fields.Count
    rank: fields.Count
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Selections(Result):
    """The result of `select`. `results` has a `Selection` for each test, m, rank and subset."""

    KIND = "select"
    OPTIONS = ("cut_below", "cut_above")

    cut_below: Annotated[Cuts, _CUTS]
    cut_above: Annotated[Cuts, _CUTS]
    results: Annotated[tuple[Selection, ...], rows(Selection)]

    def plot(self, ax: Any = None) -> Any:
        from npi_exact.analyses.select import figure

        return figure.draw(self, ax)

    def _describe(self, style: Style) -> Document:
        return report.describe(self, style)

    def _records(self, style: Style) -> list[Json]:
        return report.records(self, style)


def select(
    data: Study | Data,
    *,
    m: Sweep = 1,
    rank: Sweep | None = None,
    subset: Names | None = None,
    event: str = "all",
    best: str | None = None,
    cut_below: TypedCuts | None = None,
    cut_above: TypedCuts | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
) -> Selections:
    """Bounds on each group being the best, or on a subset holding the best.

    Ties count against the lower probability and for the upper. `data`, `groups` and `decreasing`
    are as for `compare`.

    :param m: The number of future results in every group, or a sweep.
    :param rank: Groups compete by the `rank`-th smallest of them. By default, by each in turn.
    :param subset: The names of the groups that are to win. By default, each group alone.
    :param event: `"all"` if each of the subset must beat every other group, and `"any"` if the
        best group must be in it.
    :param best: Whether the `"largest"` wins or the `"smallest"`. By default the largest does,
        except for a decreasing test.
    :param cut_below: Terminates the lower tails: results below it are only counted. One value
        for all groups, or a value or None for each.
    :param cut_above: Likewise for the upper tails.

    >>> select({"yield": [[1, 3], [2, 4]]}, groups=["A", "B"], subset="B").results[0].bounds
    Bounds(lower=1/3, upper=8/9)
    """
    study = as_study(data, groups, decreasing)
    with option_context("event"):
        one_of("event", event, EVENTS)
    with option_context("best"):
        one_of("best end", BEST[0] if best is None else best, BEST)
    subsets, cases = _subsets(study, subset), _cases(m, rank)
    first = study.marker(next(iter(study.tests)))
    below = parse_cuts(first, cut_below, "cut_below")
    above = parse_cuts(first, cut_above, "cut_above")
    if any(below + above) and len(study.tests) > 1:
        raise InputError(f"cuts are in one test's units: take one of {listed(study.tests)}")

    contests: dict[tuple[str, str], list[IntervalEnds]] = {}
    for test in study.tests:
        marker = study.marker(test)
        # A race is won by the largest key, which is a decreasing test's smallest result.
        by_keys = "smallest" if marker.decreasing else "largest"
        ends = groups_of(marker, below, above)
        ends = ends if best in (None, by_keys) else [group.mirrored() for group in ends]
        contests[test, best or by_keys] = ends
    _admit(list(contests.values()), subsets, [size for size, _ in cases])

    results = []
    for (test, winner), (size, r) in tracked([(c, case) for c in contests for case in cases]):
        race = SelectionProbability(
            contests[test, winner], size, r if winner == "largest" else size + 1 - r
        )
        for chosen in subsets:
            names, bounds = tuple(study.groups[g] for g in chosen), race.bounds(chosen, event)
            results.append(Selection(test, names, event, winner, size, r, bounds))
    return Selections(
        study=study, notes=study.notes, cut_below=below, cut_above=above, results=tuple(results)
    )


@option_context("subset")
def _subsets(study: Study, subset: Names | None) -> list[list[int]]:
    if subset is None:
        return [[g] for g in range(len(study.groups))]
    typed = split_all(name_list(subset), Index(study.groups), "group")
    names = {one_of("group", spelt(name, study.groups), study.groups) for name in typed}
    chosen = sorted(map(study.groups.index, names))
    if not 0 < len(chosen) < len(study.groups):
        raise InputError(f"a subset needs some of the groups {listed(study.groups)}, but not all")
    return [chosen]


def _cases(m: Sweep, rank: Sweep | None) -> list[tuple[int, int]]:
    """Each m with each of its ranks."""
    with option_context("m"):
        sizes = sweep(m)
    with option_context("rank"):
        ranks = None if rank is None else sweep(rank, "rank", most=min(sizes))
    count = sum(sizes) if ranks is None else len(sizes) * len(ranks)
    advice = f"name a few ranks with {option('rank')}"
    limits.check_limit(
        count, limits.SWEEP_LENGTH, "a selection has at most {} pairs (m, rank)", advice
    )
    return [(size, r) for size in sizes for r in ranks or range(1, size + 1)]


def _admit(
    tests: Sequence[Sequence[IntervalEnds]], subsets: list[list[int]], sizes: list[int]
) -> None:
    each_m = {m: sum(work(groups, subsets, m) for groups in tests) for m in set(sizes)}
    limits.check_limit(
        sum(map(each_m.__getitem__, sizes)),
        limits.SELECTION_STEPS,
        "a selection may take {} steps",
        f"take a smaller {option('m')}, one {option('rank')} or one {option('subset')}",
    )
