"""The probability that enough of the next m people outlive a time. See `core.lifetimes`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
from typing import Annotated

from npi_exact import limits
from npi_exact.analyses.result import StudyResult
from npi_exact.core import integers, lifetimes, parsing
from npi_exact.core.bounds import Bounded, Bounds
from npi_exact.core.criterion import Proportions, comma_list, parse_proportions
from npi_exact.core.decimals import number_text
from npi_exact.core.integers import digit_count
from npi_exact.core.parsing import Number
from npi_exact.data.building import Data, Names, any_study
from npi_exact.data.readings import Reading
from npi_exact.data.study import Marker, Study
from npi_exact.errors import InputError, listed, option_context, short_repr
from npi_exact.progress import tracked
from npi_exact.report import fields

_DEFAULT_TIMES = 5


@dataclass(frozen=True)
class SurvivalBounds(Bounded[Fraction]):
    """Bounds on enough of one group's next m people outliving a time.

    Attributes
    ----------
    group : str
        The group's name.
    time : Fraction
        The time to be outlived. An event at that very time does not outlive it.
    m, required : int
        The number of future people, and how many of them must outlive it.
    at_risk : int
        How many of the group were still observed after that time.
    bounds : Bounds
        The bounds on that event.
    lower, upper : Fraction
        The two ends of `bounds`.
    kaplan_meier : Fraction or None
        The Kaplan-Meier estimate of one person's surviving it. None beyond a final censoring.
    """

    group: fields.Text
    time: Annotated[Fraction, fields.NUMBER]
    m: fields.FutureSize
    required: fields.RequiredCount
    at_risk: fields.Integer
    bounds: Annotated[Bounds, fields.OWN_BOUNDS]
    kaplan_meier: Annotated[Fraction | None, fields.optional(fields.PROBABILITY)]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Survival(StudyResult):
    """The result of `survival`.

    Attributes
    ----------
    results : tuple of SurvivalBounds
        One for each group and time, group by group.
    proportions : tuple of Fraction
        The proportion of each group that must outlive the time.
    study, notes, approximate
        As for `Comparison`.

    Examples
    --------
    >>> import npi_exact as npi
    >>> result = npi.survival(npi.datasets.load("gehan"), times=12.5)
    >>> [(row.group, f"{row.bounds:.2f}") for row in result.results]
    [('control', '[0.18, 0.23]'), ('6-MP', '[0.71, 0.76]')]
    """

    proportions: fields.Numbers
    results: Annotated[tuple[SurvivalBounds, ...], fields.rows(SurvivalBounds)]


def survival(
    data: Study | Data,
    *,
    times: Number | Iterable[Number] | None = None,
    m: int = 1,
    proportions: Proportions = 1,
    groups: Names | None = None,
) -> Survival:
    """Bound the probability that enough of each group's next m people outlive some times.

    Parameters
    ----------
    data : Study or mapping
        One test that is a time to an event, in one or more groups. For censored times, make the
        study with `censored=`.
    times : number or sequence of numbers, optional
        The times to be outlived. By default a few round ones.
    m : int, default 1
        The number of future people in every group.
    proportions : number or sequence of numbers, default 1
        The proportion of them that must outlive the time, or one for each group.
    groups : sequence of str, optional
        As for `study`, if `data` is not yet one.

    Returns
    -------
    Survival
        The bounds and the Kaplan-Meier estimate, for each group and time.

    Notes
    -----
    This assumes rc-A(n): a censored person's remaining time is exchangeable with that of everyone
    still at risk. Its extension to m above 1 is ours.

    References
    ----------
    Coolen, F. P. A. and Yan, K. J. (2004). Nonparametric predictive inference with right-censored
    data. Journal of Statistical Planning and Inference 126, 25-54.

    Examples
    --------
    >>> import npi_exact as npi
    >>> flags = [False, True, False, True, False, False]
    >>> study = npi.study({"time": [[3, 4, 6, 7, 8, 9]]}, censored=[flags])
    >>> npi.survival(study, times=5).results[0].bounds
    Bounds(lower=24/35, upper=6/7)
    """
    study = any_study(data, groups, ())
    if len(study.tests) > 1:
        raise InputError(f"survival takes one column of times, not {listed(study.tests)}")
    marker = study.marker(test := next(iter(study.tests)))
    marker.check_times(test)
    with option_context("m"):
        size = parsing.whole(m, "m", 1, limits.FUTURE_SIZE)
    required_proportions = parse_proportions(proportions, len(study.groups))
    points = _round_times(marker) if times is None else _times(times)
    required = [parsing.required(proportion, size) for proportion in required_proportions]
    for (_, is_censored), v in zip(marker.lifetimes, required, strict=True):
        limits.check_censored_size(len(is_censored), size, v, int(is_censored.sum()), len(points))
    rows = tuple(
        row
        for group in tracked(range(len(study.groups)))
        for row in _of_group(study.groups[group], marker, group, points, size, required[group])
    )
    return Survival(
        study=study,
        notes=(*study.notes, *_notes(rows)),
        proportions=required_proportions,
        results=rows,
    )


def _of_group(
    name: str, marker: Marker, group: int, times: Sequence[Fraction], m: int, required: int
) -> Iterator[SurvivalBounds]:
    """One group's bounds at each time.

    The lower probability counts the intervals that lie wholly above the time, and the upper those
    that lie partly so.
    """
    is_censored = marker.lifetimes[group].is_censored
    n, last_events = len(is_censored), lifetimes.last_events(is_censored)
    # `from_on[i]` is the probability that enough people fall in interval i or a later one.
    from_on = lifetimes.Survivors(is_censored, m, required)
    kaplan_meier = lifetimes.KaplanMeier(is_censored)
    for time in tracked(times):
        # The numbers of observations strictly before the time, and at or before it.
        before, up_to = (marker.count_up_to(group, Reading(time, side)) for side in (-1, 0))
        last_event = int(last_events[up_to])
        events_then = max(last_event - before, 0)
        # An interval is open at a censoring, at an untied event, and at 0 unless an event is there.
        first_above = before + 1 + (events_then if events_then > 1 else 0)
        if time == 0 and not events_then:
            first_above = 0
        upper = from_on[last_event]
        is_beyond_data = before == n and is_censored[-1]
        estimate = None if is_beyond_data else kaplan_meier[last_event]
        yield SurvivalBounds(
            name, time, m, required, n - up_to, Bounds(from_on[first_above], upper), estimate
        )


@option_context("times")
def _times(typed: Number | Iterable[Number]) -> list[Fraction]:
    """The distinct times that the user typed, in their order."""
    if isinstance(typed, str) and re.search(r"\d,0\d\d", typed):
        raise InputError(f"commas separate times: {short_repr(typed)} takes no thousands mark")
    times = [parsing.exact(time, "a time") for time in comma_list(typed, "the times")]
    if not times or min(times) < 0:
        raise InputError(f"give one or more times that are not negative, not {short_repr(typed)}")
    limits.check_sweep_length(len(times), typed)
    return list(dict.fromkeys(times))


def _round_times(marker: Marker) -> list[Fraction]:
    """The multiples of 1, 2 or 5 times a power of ten, as far as the last observation."""
    last = Fraction(marker.reading(max(keys.max() for keys in marker.keys)).number)
    if not last:
        return [last]
    # Start from a step that is surely too small, and take the first that gives few times.
    power = digit_count(last.numerator) - digit_count(last.denominator) - 3
    steps = (digit * Fraction(10) ** exponent for exponent in count(power) for digit in (1, 2, 5))
    step = next(step for step in steps if last // step <= _DEFAULT_TIMES)
    return [step * multiple for multiple in range(1, last // step + 1)]


def _notes(rows: Sequence[SurvivalBounds]) -> Iterator[str]:
    """A note on any time at which the Kaplan-Meier estimate lies outside the bounds."""
    below = (
        row.time
        for row in rows
        if row.m == 1
        and row.kaplan_meier is not None
        and integers.exceeds(row.lower, row.kaplan_meier)
    )
    if times := ", ".join(map(number_text, dict.fromkeys(below))):
        yield (
            f"At the time of an untied event ({times}), the bounds coincide and the Kaplan-Meier"
            " estimate lies below them: it counts that event, but NPI gives a future time no chance"
            " of equalling it."
        )
