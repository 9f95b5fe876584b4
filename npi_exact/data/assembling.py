"""From each test's results to a study, with an account of who was left out."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from npi_exact.core.integers import plain
from npi_exact.data.cells import Indices, Mask, Values
from npi_exact.data.readings import Reading
from npi_exact.data.study import CorrectCounts, Counts, Keys, Marker, Study
from npi_exact.errors import InputError, listed, one_of, option, short_repr

# As many as the future individuals may be.
MOST_PEOPLE = 10**9


@dataclass(frozen=True, eq=False)
class _Levels(Sequence[Fraction | Reading]):
    """Distinct results in order. Few are ever shown, so each becomes a fraction when asked for."""

    values: Values

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: Any) -> Any:
        level = self.values[index]
        return level if isinstance(level, Reading) else plain(level)


def _ranks(values: Values) -> tuple[_Levels | None, Keys]:
    """The distinct results in order, and each result's dense rank.

    Rounding to the nearest float keeps their order, so only those that share a float are compared.
    """
    if values.exact is None or not np.not_equal(values.exact, None).any():  # type: ignore[call-overload]
        return None, values.floats
    order = np.argsort(values.floats)
    floats = values.floats[order]
    is_new = np.append(True, floats[1:] != floats[:-1])
    tied = np.flatnonzero(~is_new & np.isfinite(floats))
    # Neighbours with the same float, but different exact values, are sorted again exactly.
    rounded_together = tied[values.exact[order[tied]] != values.exact[order[tied - 1]]]
    for shared in np.unique(floats[rounded_together]):
        start, stop = floats.searchsorted(shared), floats.searchsorted(shared, "right")
        results = np.array([values[row] for row in order[start:stop].tolist()], object)
        rising = np.argsort(results)
        order[start:stop] = order[start:stop][rising]
        is_new[start + 1 : stop] = results[rising[1:]] != results[rising[:-1]]
    ranks = np.empty(len(order))
    ranks[order] = is_new.cumsum() - 1
    return _Levels(values.take(order[is_new])), ranks


def _tie_at_limits(test: str, values: Values) -> Mask:
    """Tie the results at each limit of detection, and return the measured ones among them.

    Results of <2, <5 and 3 have no known order. So on each side the widest limit holds for all, and
    for the measured values that it covers. The values are changed in place.
    """
    floats, exact, covered = values.floats, values.exact, np.zeros(len(values), bool)
    if exact is None:
        return covered
    limits = {}
    for side in (-1, 1):
        if (beyond := floats == side * np.inf).any():
            distinct_limits = {id(limit): limit for limit in exact[beyond]}.values()
            limits[side] = (max if side < 0 else min)(distinct_limits)
    if len(limits) == 2 and limits[-1] >= limits[1]:
        raise InputError(
            f"test {test!r} has both {limits[-1]} and {limits[1]}: their order is unknown. If they"
            f" are grades, give {option('levels')}"
        )
    # A word comes last, as it stands at the nearest result that is left.
    for side, limit in sorted(limits.items(), key=lambda item: item[1].label is not None):
        measured = np.isfinite(floats)
        if limit.label is None:
            nearest = Values.of([limit.number]).floats[0]
            inside = measured & (side * floats > side * nearest)
            # Floats cannot decide these, so compare them exactly.
            for row in np.flatnonzero(floats == nearest).tolist():
                inside[row] = limit >= values[row] if side < 0 else limit <= values[row]
            covered |= inside
            floats[inside] = side * np.inf
        elif measured.any():
            rows = np.flatnonzero(floats == side * (side * floats[measured]).max()).tolist()
            outermost = (min if side < 0 else max)(values[row] for row in rows)
            limit = replace(limit, number=plain(outermost))
        else:
            limit = replace(limit, number=limits.get(-side, limit).number)
        exact[floats == side * np.inf] = limit
    return covered


class Results(NamedTuple):
    """One test's results in one group. With `weights`, each stands for so many people."""

    values: Values
    weights: Counts | None = None
    rows: Indices | None = None
    censored: Mask | None = None

    def people(self, chosen: Mask) -> int:
        return int(chosen.sum() if self.weights is None else self.weights[chosen].sum())

    def take(self, kept: Indices) -> "Results":
        others: list[Any] = [None if column is None else column[kept] for column in self[1:]]
        return Results(self.values.take(kept), *others)

    def with_status(
        self, is_censored: Mask, is_missing: Mask, spellings: Sequence[str]
    ) -> "Results":
        """These times with their censoring. A person whose status is missing has no time either."""
        values = self.values
        if is_missing.any():
            missing_rows = np.flatnonzero(is_missing)
            values = values.put(missing_rows, Values.of([None] * len(missing_rows)))
            values = replace(values, missing=(*values.missing, *spellings))
        return self._replace(values=values, censored=is_censored)


def assemble(
    groups: Sequence[str],
    tests: Mapping[str, Sequence[Results]],
    decreasing: Collection[str],
    *,
    paired: bool,
    same_rows: bool,
) -> Study:
    """Make a study of each test's results by group, leaving out those that are missing.

    With `same_rows`, a row is one person in every test. If the study is `paired`, a person who
    lacks any result is left out of all tests (listwise deletion). The study takes over the arrays.
    """
    decreasing = {one_of("test", test, tests) for test in decreasing}
    missing_counts: dict[str, dict[str, int]] = {}
    left_out = dict.fromkeys(groups, 0)
    kept: dict[str, list[Results]] = {test: [] for test in tests}
    for index, group in enumerate(groups):
        results = {test: by_group[index] for test, by_group in tests.items()}
        missing = _missing_masks(results, group)
        for test, is_missing in missing.items():
            counts = missing_counts.setdefault(test, dict.fromkeys(groups, 0))
            counts[group] = results[test].people(is_missing)
        if missing and paired:
            missing = dict.fromkeys(results, _incomplete_cases(results, missing, group))
        left_out[group] = _count_left_out(results, missing, same_rows or paired)
        for test, test_results in results.items():
            kept[test].append(
                test_results.take(np.flatnonzero(~missing[test]))
                if test in missing
                else test_results
            )
    markers = {test: _marker(test, groups, kept[test], test in decreasing) for test in tests}
    for test, marker in markers.items():
        if marker.censored:
            if len(markers) > 1:
                raise InputError(f"censoring is for one column of times, not {listed(markers)}")
            marker.check_times(test)
    different_sizes = size_notes(markers)
    paired = paired and not different_sizes
    total_left_out = sum(left_out.values())
    notes = [*different_sizes, *_notes(markers, total_left_out if paired else 0)]
    source = _record(tests, markers, missing_counts, left_out)
    return Study(tuple(groups), markers, total_left_out, tuple(notes), source, paired)


def _missing_masks(results: Mapping[str, Results], group: str) -> dict[str, Mask]:
    """For each test that lacks a result in this group, where it does."""
    missing = {}
    for test, test_results in results.items():
        if not len(test_results.values):
            others_have_results = any(len(other.values) for other in results.values())
            whose = f" in test {short_repr(test)}" if others_have_results else ""
            raise InputError(f"group {short_repr(group)} is empty{whose}")
        if (
            test_results.values.missing
            and (is_missing := np.isnan(test_results.values.floats)).any()
        ):
            if is_missing.all():
                cause = f"nobody in it has a result for test {short_repr(test)}"
                raise InputError(f"group {short_repr(group)} is empty: {cause}")
            missing[test] = is_missing
    return missing


def _incomplete_cases(
    results: Mapping[str, Results], missing: Mapping[str, Mask], group: str
) -> Mask:
    """Who lacks any result."""
    sizes = [len(test_results.values) for test_results in results.values()]
    if len(set(sizes)) > 1:
        raise InputError(
            f"group {short_repr(group)} has missing values, and its tests have {listed(sizes)}"
            " results, so people cannot be matched; with paired=False each test has its own"
        )
    dropped: Mask = np.logical_or.reduce(list(missing.values()))
    if dropped.all():
        raise InputError(
            f"group {short_repr(group)} is empty: nobody in it has a result for every one of"
            f" {listed(missing)}. Choose fewer tests, or let each keep its own people"
        )
    return dropped


def _count_left_out(
    results: Mapping[str, Results], missing: Mapping[str, Mask], same_rows: bool
) -> int:
    """How many people are left out of every test."""
    if not same_rows:
        return sum(results[test].people(is_missing) for test, is_missing in missing.items())
    if len(missing) < len(results):
        return 0
    return next(iter(results.values())).people(np.logical_and.reduce(list(missing.values())))


def _marker(test: str, groups: Sequence[str], kept: Sequence[Results], decreasing: bool) -> Marker:
    """One test's marker, from its groups' results, of which none is missing.

    It takes over their arrays.
    """
    weights = tuple(group.weights for group in kept if group.weights is not None)
    for group, counts in zip(groups, weights, strict=False):
        if (n := int(counts.sum())) > MOST_PEOPLE:
            rule = f"a group may have {MOST_PEOPLE:,} people"
            raise InputError(f"{rule}, and the counts of {short_repr(group)} add up to {n:,}")
    values = [group.values for group in kept]
    keys = [group.floats for group in values]
    levels: Sequence[Fraction | Reading] | None = None
    grades, covered, as_reported = values[0].grades, 0, None
    has_exact = any(group.exact is not None for group in values)
    # Floats alone would misorder these results, so the keys become ranks over all groups.
    if not grades and (has_exact or len({group.dtype for group in keys}) > 1):
        joined = Results(Values.joined(values), np.concatenate(weights) if weights else None)
        group_ends = np.cumsum([len(group) for group in values[:-1]])
        if np.isinf(joined.values.floats).any():
            as_reported = tuple(np.split(_as_reported(joined.values), group_ends))
        covered = joined.people(_tie_at_limits(test, joined.values))
        levels, ranks = _ranks(joined.values)
        keys = np.split(ranks, group_ends)
        if levels and _are_two_grades(levels):
            grades = tuple(map(str, levels))
    if grades:
        levels = [Reading(Fraction(rank), label=label) for rank, label in enumerate(grades)]
    if decreasing:
        keys = [np.negative(group, out=group) for group in keys]
    rows = tuple(group.rows for group in kept if group.rows is not None)
    censored = tuple(group.censored for group in kept if group.censored is not None)
    return Marker(
        keys=tuple(keys),
        decreasing=decreasing,
        levels=levels,
        weights=weights or None,
        notation=values[0].notation,
        covered=covered,
        as_reported=as_reported,
        rows=rows or None,
        censored=censored or None,
    )


def _as_reported(values: Values) -> Keys:
    """Each result's float, with a limit of detection as its number. A word stays infinite."""
    floats = values.floats.copy()
    for row in np.flatnonzero(np.isinf(floats)).tolist():
        if (limit := values[row]).label is None:
            floats[row] = max(-1e300, min(limit.number, 1e300))
    return floats


def _are_two_grades(levels: Sequence[Fraction | Reading]) -> bool:
    """Whether the only results are two that meet, such as <5 and >=5."""
    low, high = levels[0], levels[-1]
    if len(levels) != 2 or not (isinstance(low, Reading) and isinstance(high, Reading)):
        return False
    return low.number == high.number and any(x.inclusive or x.label for x in (low, high))


def size_notes(tests: Mapping[str, Marker | CorrectCounts]) -> list[str]:
    """A note if the tests differ in their groups' sizes."""
    if len({test.n for test in tests.values()}) == 1:
        return []
    return ["The tests' group sizes differ, so they were not all made on the same people."]


def _notes(markers: Mapping[str, Marker], left_out: int) -> list[str]:
    """Notes on the people who were left out, and on results that were tied at a limit."""
    notes = []
    for test, marker in markers.items():
        for limit in marker.detection_limits:
            side = "below" if limit.side < 0 else "above"
            place = f"{limit}, {side} every measured value" if limit.label else limit
            notes.append(f"Results of {test} given as a limit of detection are tied at {place}.")
        if marker.covered:
            covered = f"{marker.covered:,} measured value(s) of {test}"
            notes.append(f"{covered} lie within a limit, and are tied with it.")
    if not left_out:
        return notes
    people = "1 person was" if left_out == 1 else f"{left_out:,} people were"
    return [f"{people} left out for a missing value, so all tests use the same people.", *notes]


def _record(
    tests: Mapping[str, Sequence[Results]],
    markers: Mapping[str, Marker],
    missing_counts: Mapping[str, Mapping[str, int]],
    left_out: Mapping[str, int],
) -> dict[str, Any]:
    """What reports and JSON say about the reading: the grades, and what was missing."""
    record: dict[str, Any] = {}
    if graded := {
        test: list(map(str, marker.grades)) for test, marker in markers.items() if marker.grades
    }:
        record["levels"] = graded
    if missing_counts:
        lacking = (group.values for test in missing_counts for group in tests[test])
        record["missing"] = {
            "results": {test: missing_counts[test] for test in tests if test in missing_counts},
            "left_out": left_out,
            "spellings": sorted({text for values in lacking for text in values.missing}),
        }
    return record
