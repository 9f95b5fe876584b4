"""From each test's results to a study, with an account of who was left out."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from npi_exact.errors import InputError, listed, shown
from npi_exact.studies.cells import Mask
from npi_exact.studies.keys import make_marker
from npi_exact.studies.marker import Marker
from npi_exact.studies.sample import Counts
from npi_exact.studies.study import Study, Tally
from npi_exact.studies.values import Values

# As many as the future individuals may be.
MOST_PEOPLE = 10**9


class Results(NamedTuple):
    """One test's results in one group. With `weights`, each stands for so many people."""

    values: Values
    weights: Counts | None = None

    def people(self, chosen: Mask) -> int:
        return int(chosen.sum() if self.weights is None else self.weights[chosen].sum())

    def without(self, dropped: Mask) -> "Results":
        kept = np.flatnonzero(~dropped)
        return Results(self.values.take(kept), None if self.weights is None else self.weights[kept])


def assemble(
    groups: Sequence[str],
    tests: Mapping[str, Sequence[Results]],
    decreasing: Collection[str],
    *,
    paired: bool,
    same_rows: bool,
) -> Study:
    """The study takes over the arrays. With `same_rows`, a row is one person in every test.

    If it is `paired`, a person who lacks any result is left out of all tests.
    """
    lacking: dict[str, dict[str, int]] = {}
    left_out = dict.fromkeys(groups, 0)
    kept: dict[str, list[Results]] = {test: [] for test in tests}
    for index, group in enumerate(groups):
        results = {test: by_group[index] for test, by_group in tests.items()}
        gaps = _gaps(results, group)
        for test, gap in gaps.items():
            lacking.setdefault(test, dict.fromkeys(groups, 0))[group] = results[test].people(gap)
        if gaps and paired:
            gaps = dict.fromkeys(results, _anyone(results, gaps, group))
        left_out[group] = _in_no_test(results, gaps, same_rows or paired)
        for test, own in results.items():
            kept[test].append(own.without(gaps[test]) if test in gaps else own)
    markers = {test: _marker(test, groups, kept[test], test in decreasing) for test in tests}
    different_sizes = size_notes(markers)
    paired = paired and not different_sizes
    everyone = sum(left_out.values())
    notes = [*different_sizes, *_notes(markers, everyone if paired else 0)]
    source = _record(tests, markers, lacking, left_out)
    return Study(tuple(groups), markers, everyone, tuple(notes), source, paired)


def _gaps(results: Mapping[str, Results], group: str) -> dict[str, Mask]:
    """For each test that lacks a result in this group, where it does."""
    gaps = {}
    for test, own in results.items():
        if not len(own.values):
            whose = (
                f" in test {shown(test)}" if any(len(r.values) for r in results.values()) else ""
            )
            raise InputError(f"group {shown(group)} is empty{whose}")
        if own.values.missing and (gap := np.isnan(own.values.floats)).any():
            if gap.all():
                cause = f"nobody in it has a result for test {shown(test)}"
                raise InputError(f"group {shown(group)} is empty: {cause}")
            gaps[test] = gap
    return gaps


def _anyone(results: Mapping[str, Results], gaps: Mapping[str, Mask], group: str) -> Mask:
    """Who lacks any result."""
    sizes = [len(own.values) for own in results.values()]
    if len(set(sizes)) > 1:
        raise InputError(
            f"group {shown(group)} has missing values, and its tests have {listed(sizes)} results,"
            " so people cannot be matched; with paired=False each test has its own"
        )
    dropped: Mask = np.logical_or.reduce(list(gaps.values()))
    if dropped.all():
        raise InputError(
            f"group {shown(group)} is empty: nobody in it has a result for every one of"
            f" {listed(gaps)}. Choose fewer tests, or let each keep its own people"
        )
    return dropped


def _in_no_test(results: Mapping[str, Results], gaps: Mapping[str, Mask], same_rows: bool) -> int:
    if not same_rows:
        return sum(results[test].people(gap) for test, gap in gaps.items())
    if len(gaps) < len(results):
        return 0
    return next(iter(results.values())).people(np.logical_and.reduce(list(gaps.values())))


def _marker(test: str, groups: Sequence[str], kept: Sequence[Results], falls: bool) -> Marker:
    weights = tuple(own.weights for own in kept if own.weights is not None)
    for group, counts in zip(groups, weights, strict=False):
        if (n := int(counts.sum())) > MOST_PEOPLE:
            rule = f"a group may have {MOST_PEOPLE:,} people"
            raise InputError(f"{rule}, and the counts of {shown(group)} add up to {n:,}")
    return make_marker(test, [own.values for own in kept], falls, weights or None)


def size_notes(tests: Mapping[str, Marker | Tally]) -> list[str]:
    if len({test.n for test in tests.values()}) == 1:
        return []
    return ["The tests' group sizes differ, so they were not all made on the same people."]


def _notes(markers: Mapping[str, Marker], left_out: int) -> list[str]:
    notes = [
        f"Results of {test} given as a limit of detection are tied at {limit}."
        for test, marker in markers.items()
        for limit in marker.detection_limits
    ]
    if not left_out:
        return notes
    people = "1 person was" if left_out == 1 else f"{left_out:,} people were"
    return [f"{people} left out for a missing value, so all tests use the same people.", *notes]


def _record(
    tests: Mapping[str, Sequence[Results]],
    markers: Mapping[str, Marker],
    lacking: Mapping[str, Mapping[str, int]],
    left_out: Mapping[str, int],
) -> dict[str, Any]:
    """What reports and JSON say about the reading: the grades, and what was missing."""
    record: dict[str, Any] = {}
    if graded := {test: list(map(str, m.grades)) for test, m in markers.items() if m.grades}:
        record["levels"] = graded
    if lacking:
        spellings = (text for test in lacking for own in tests[test] for text in own.values.missing)
        record["missing"] = {
            "results": {test: lacking[test] for test in tests if test in lacking},
            "left_out": left_out,
            "spellings": sorted(set(spellings)),
        }
    return record
