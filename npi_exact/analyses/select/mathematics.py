"""The best of several groups, judged by an order statistic of their future results.

Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive inference
for future order statistics. Communications in Statistics - Theory and Methods 47, 2527-2548.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Literal, get_args

from npi_exact import limits
from npi_exact.analyses import options, result
from npi_exact.analyses.select import probability
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.criterion import Sweep, sweep
from npi_exact.data.building import Data, Names, as_study, name_list
from npi_exact.data.names import NameIndex, split_all
from npi_exact.data.study import Study
from npi_exact.errors import InputError, listed, one_of, option, option_context
from npi_exact.progress import tracked
from npi_exact.report import fields
from npi_exact.report.fields import FieldSerializer, each, optional, rows

_Event = Literal["all", "any"]
_End = Literal["largest", "smallest"]
EVENTS, BEST = get_args(_Event), get_args(_End)
_CUTS = each(optional(FieldSerializer(fields.TEXT.schema, json=lambda cut, _: str(cut))))


@dataclass(frozen=True)
class Selection(Bounded[Fraction]):
    """Bounds on a subset of the groups beating the rest.

    Attributes
    ----------
    test : str
        The test's name.
    subset : tuple of str
        The groups that are to win.
    event : {"all", "any"}
        `"all"` if each of the subset must beat every other group, and `"any"` if the best group
        must be in it.
    best : {"largest", "smallest"}
        Which value wins.
    m, rank : int
        Groups compete by the `rank`-th smallest of `m` future results.
    bounds : Bounds
        The bounds on the event.
    lower, upper : Fraction
        The two ends of `bounds`.
    """

    test: fields.Test
    subset: Annotated[tuple[str, ...], each(fields.TEXT)]
    event: Annotated[_Event, fields.choice(*EVENTS)]
    best: Annotated[_End, fields.choice(*BEST)]
    m: fields.FutureSize
    rank: fields.Integer
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Selections(result.StudyResult):
    """The result of `select`.

    Attributes
    ----------
    results : tuple of Selection
        One for each test, m, rank and subset.
    cut_below, cut_above : tuple of Reading or None
        Where each group's lower and upper tail is terminated, or None if it is not.
    study : Study
        The data.
    notes : tuple of str
        Warnings, and what was done in reading the data.
    approximate : bool
        Whether the probabilities come from the float path.

    Examples
    --------
    >>> import npi_exact as npi
    >>> data = {"yield": [[1, 3], [2, 4]]}
    >>> [(row.subset, row.lower) for row in npi.select(data, groups=["A", "B"]).results]
    [(('A',), Fraction(1, 9)), (('B',), Fraction(1, 3))]
    """

    cut_below: Annotated[probability.Cuts, _CUTS]
    cut_above: Annotated[probability.Cuts, _CUTS]
    results: Annotated[tuple[Selection, ...], rows(Selection)]


def select(
    data: Study | Data,
    *,
    m: Sweep = 1,
    rank: Sweep | None = None,
    subset: Names | None = None,
    event: _Event = "all",
    best: _End | None = None,
    cut_below: probability.TypedCuts | None = None,
    cut_above: probability.TypedCuts | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
) -> Selections:
    """Bound the probability that a group is the best, or that a subset holds the best.

    Ties count against the lower probability and for the upper.

    Parameters
    ----------
    data : Study or mapping
        A study, or each test's results as for `study`. A study's times may be censored.
    m : int, str or iterable of int, default 1
        The number of future results in every group, or a sweep.
    rank : int, str or iterable of int, optional
        Groups compete by the `rank`-th smallest of them. By default, by each in turn. A rank
        skips any m of the sweep that is below it.
    subset : str or sequence of str, optional
        The groups that are to win. By default, each group alone.
    event : {"all", "any"}, default "all"
        `"all"` if each of the subset must beat every other group, and `"any"` if the best group
        must be in it.
    best : {"largest", "smallest"}, optional
        Which value wins. By default the largest does, except for a decreasing test.
    cut_below, cut_above : number or sequence of numbers, optional
        Terminate the tails: results beyond a cut are only counted. Give one value for all groups,
        or a value or None for each.
    groups, decreasing
        As for `compare`.

    Returns
    -------
    Selections
        The bounds for each test, m, rank and subset.

    References
    ----------
    Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive
    inference for future order statistics. Communications in Statistics - Theory and Methods 47,
    2527-2548.

    Examples
    --------
    >>> import npi_exact as npi
    >>> data = {"yield": [[1, 3], [2, 4]]}
    >>> npi.select(data, groups=["A", "B"], subset="B").results[0].bounds
    Bounds(lower=1/3, upper=8/9)
    """
    study = as_study(data, groups, decreasing, may_be_censored=True)
    with option_context("event"):
        one_of("event", event, EVENTS)
    with option_context("best"):
        one_of("best end", BEST[0] if best is None else best, BEST)
    subsets, cases = _subsets(study, subset), _cases(m, rank)
    first = study.marker(next(iter(study.tests)))
    below = probability.parse_cuts(first, cut_below, "cut_below")
    above = probability.parse_cuts(first, cut_above, "cut_above")
    if any(below) and first.censored:
        raise InputError(f"{option('cut_below')} does not apply to censored times")
    if any(below + above) and len(study.tests) > 1:
        raise InputError(f"cuts are in one test's units: take one of {listed(study.tests)}")

    by_test: dict[tuple[str, _End], list[probability.IntervalEnds]] = {}
    for test in study.tests:
        marker = study.marker(test)
        # The largest key wins, which is a decreasing test's smallest result.
        by_keys: _End = "smallest" if marker.decreasing else "largest"
        ends = probability.groups_of(marker, below, above)
        ends = ends if best in (None, by_keys) else [group.mirrored() for group in ends]
        by_test[test, best or by_keys] = ends
    _check_size(list(by_test.values()), subsets, [size for size, _ in cases])

    results = []
    for (test, winner), (size, r) in tracked([(c, case) for c in by_test for case in cases]):
        # Where the smallest wins the ends are mirrored, and so ranks count from the other end.
        oriented_rank = r if winner == "largest" else size + 1 - r
        selection = probability.SelectionProbability(by_test[test, winner], size, oriented_rank)
        for chosen, bounds in zip(subsets, selection.bounds(subsets, event), strict=True):
            names = tuple(study.groups[g] for g in chosen)
            results.append(Selection(test, names, event, winner, size, r, bounds))
    return Selections(
        study=study, notes=study.notes, cut_below=below, cut_above=above, results=tuple(results)
    )


@option_context("subset")
def _subsets(study: Study, subset: Names | None) -> list[list[int]]:
    """The subsets that are to win, as indices of groups: the one given, or each group alone."""
    if subset is None:
        return [[g] for g in range(len(study.groups))]
    typed = split_all(name_list(subset), NameIndex(study.groups), "group")
    names = {one_of("group", options.spelt(name, study.groups), study.groups) for name in typed}
    chosen = sorted(map(study.groups.index, names))
    if not 0 < len(chosen) < len(study.groups):
        raise InputError(f"a subset needs some of the groups {listed(study.groups)}, but not all")
    return [chosen]


def _cases(m: Sweep, rank: Sweep | None) -> list[tuple[int, int]]:
    """Each m with each of its ranks."""
    with option_context("m"):
        sizes = sweep(m)
    with option_context("rank"):
        ranks = None if rank is None else sweep(rank, "rank", most=max(sizes))
    ascending = sorted(ranks or ())
    count = sum(bisect_right(ascending, size) if ranks else size for size in sizes)
    advice = f"name a few ranks with {option('rank')}"
    limits.check_limit(
        count, limits.SWEEP_LENGTH, "a selection has at most {} pairs (m, rank)", advice
    )
    return [(size, r) for size in sizes for r in ranks or range(1, size + 1) if r <= size]


def _check_size(
    tests: Sequence[Sequence[probability.IntervalEnds]], subsets: list[list[int]], sizes: list[int]
) -> None:
    """Refuse a selection that is too much work, and say what would make it less."""
    work_by_m = {
        m: sum(probability.estimated_work(groups, subsets, m) for groups in tests)
        for m in set(sizes)
    }
    remedies = {
        f"a smaller {option('m')}": max(sizes) > 1,
        f"one {option('rank')}": len(sizes) > len(work_by_m),
        f"one {option('subset')}": len(subsets) > 1,
        "fewer tests": len(tests) > 1,
        "fewer groups or observations": True,
    }
    limits.check_limit(
        sum(map(work_by_m.__getitem__, sizes)),
        limits.SELECTION_STEPS,
        "a selection may take {} steps",
        f"take {', or '.join(remedy for remedy in remedies if remedies[remedy])}",
    )
