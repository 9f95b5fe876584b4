"""Reference quantities of right-censored times."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, TypeAlias

from npi_exact.analyses.select.mathematics import select
from npi_exact.analyses.survival.mathematics import survival
from npi_exact.core.parsing import required, whole
from npi_exact.data.building import study
from npi_exact.data.study import Study
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase

_Flags: TypeAlias = Sequence[Sequence[int]]

CENSORED = q.InputColumn(
    "censored",
    "censored_i",
    "for each of data_i, 1 if it is censored and 0 if it is an event",
    lambda cell, header: [q.switch(word, header) for word in cell.split()],
)
TIME = q.InputColumn("time", "time", "the time to be outlived", q.number)


def _study(data: q.GroupSamples, censored: _Flags) -> Study:
    return study({"time": data}, censored=[list(map(bool, flags)) for flags in censored])


def _survival(
    bound: str, data: q.GroupSamples, censored: _Flags, m: int, v: int, time: Fraction
) -> Fraction:
    share = Fraction(whole(v, "v", 1, m), m)
    (row,) = survival(_study(data, censored), times=time, m=m, proportions=share).results
    return Fraction(getattr(row, bound))


def _selection(
    bound: str, data: q.GroupSamples, censored: _Flags, m: int, v: int, group: int
) -> Fraction:
    times = _study(data, censored)
    winner = times.groups[whole(group, "group", 1, len(data)) - 1]
    (row,) = select(times, m=m, rank=v, subset=[winner]).results
    return Fraction(getattr(row, bound))


def _mistakes(
    quantity: Any, bound: str, data: q.GroupSamples, censored: _Flags, **rest: Any
) -> Mistakes:
    """The values that usual mistakes with censoring give."""
    exact, groups = partial(quantity, bound, **rest), list(zip(data, censored, strict=True))
    yield "the censoring ignored", exact(data, [[0] * len(flags) for flags in censored])
    yield "events and censorings swapped", exact(data, [[1 - c for c in f] for f in censored])
    events = [[x for x, flag in zip(*group, strict=True) if not flag] for group in groups]
    if all(events):
        yield "the censored left out", exact(events, [[0] * len(times) for times in events])


def _with_censoring(row: Inputs) -> Inputs:
    """A row of data with every third time censored, from another start in each group."""
    m, groups = row["m"][0], enumerate(row["data"])
    flags = [[int((i + g) % 3 == 1) for i in range(len(times))] for g, times in groups]
    return {"censored": flags} | row | {"m": m, "v": required(row["proportions"][0], m)}


def _at_times(row: Inputs) -> Iterator[Inputs]:
    """A row for each of three times: at an observation, between two, and after the last."""
    (times,) = row["data"]
    middle = Fraction(times[len(times) // 2])
    for time in (middle, middle + Fraction(1, 2), Fraction(times[-1] + 1)):
        yield _with_censoring(row) | {"time": time}


def _tied_times() -> Iterator[ReferenceCase]:
    for flags in ([0, 0, 0, 1, 1, 0], [0, 1, 0, 1, 0, 1], [1, 1, 1, 1, 1, 1]):
        row = q.data_row([[1, 2, 2, 2, 3, 4]], 3, Fraction(2, 3))
        yield ReferenceCase("ties", row | {"censored": [flags]})


QUANTITIES = (
    Quantity(
        name="survival_{bound}",
        definition="The {bound} probability, by rc-A(n), that at least v of m future lifetimes"
        " exceed the time. A future lifetime can equal an event's time only if events tie there.",
        inputs=(q.DATA, CENSORED, q.ONE_M, q.V, TIME),
        exact=_survival,
        grid=partial(q.data_grid, (1,)),
        hard_cases=_tied_times,
        mistakes=partial(_mistakes, _survival),
        variants=_at_times,
        groups=range(1, 2),
        cost=20,
        largest_m=1000,
    ),
    Quantity(
        name="select_censored_{bound}",
        definition="The {bound} probability, by rc-A(n), that the group's v-th smallest future"
        " lifetime exceeds that of every other group. Ties between events count against the lower"
        " and for the upper. A censoring lies just above every event at its time.",
        inputs=(q.DATA, CENSORED, q.ONE_M, q.V, q.GROUP),
        exact=_selection,
        grid=partial(q.data_grid, (2, 3)),
        hard_cases=partial(q.tied_cases, (2, 3)),
        mistakes=partial(_mistakes, _selection),
        variants=lambda row: [_with_censoring(row) | {"group": len(row["data"])}],
        cost=20,
        largest_m=100,
    ),
)
