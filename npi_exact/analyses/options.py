"""The options that analyses share, as a user types them."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from npi_exact.data.names import assignments, matches
from npi_exact.data.study import Study
from npi_exact.errors import InputError, option, short_repr
from npi_exact.thresholds.gaps import check_sign


@dataclass(frozen=True)
class Option:
    """A keyword of an analysis, as a user types it.

    Without a `metavar` it is a switch, which sets the keyword to `switch`. One with an `example`
    is required. `parse` turns what was typed into the keyword's value, if text will not do.
    """

    name: str
    help: str
    metavar: str | None = None
    section: str = "future individuals"
    example: str | None = None
    repeatable: bool = False
    switch: bool = True
    parse: Callable[[Any, Study], Any] | None = None


def spelt(typed: str, known: Collection[str]) -> str:
    """A name as the study spells it."""
    fitting = matches(typed, known)
    return list(known)[fitting[0]] if len(fitting) == 1 else typed


def _thresholds_by_test(items: list[str], study: Study) -> dict[str, str]:
    """The thresholds that were typed with `--at`, by test."""
    at = dict(_test_and_thresholds(item, study) for item in items)
    if len(at) < len(items):
        raise InputError(f"{option('at')} gives a test twice: {short_repr(' '.join(items))}")
    return at


def _test_and_thresholds(item: str, study: Study) -> tuple[str, str]:
    """Split TEST=VALUES, or TEST>=VALUE and the like, into the test and its thresholds.

    A name or a grade may hold a sign too, so each sign is tried, from the last, until what stands
    before it is a test.
    """
    for sign in reversed(list(re.finditer("[<>]=?|[≤≥=]", item))):
        test = spelt(item[: sign.start()].strip(), study.tests)
        if test in study.tests:
            if sign[0] != "=":
                check_sign(test, study.marker(test), sign[0])
            # Keep a sign such as >= with its number: it puts a result of that value on the other
            # side.
            start = sign.end() if sign[0] in ("<", "=", ">") else sign.start()
            return test, item[start:].strip()
    # No test fits. Split it anyway, so that the later error names the unknown test.
    ((test, value),) = assignments([item], "at", "CK=53.5 or 'CK>=54'").items()
    return test.rstrip("<>"), value


OTHER_METHODS = (
    "youden, npi-youden, npi-youden-upper, liu, pairwise, specificity=0.9 or sensitivity=0.9"
)
THRESHOLDS = Option(
    "thresholds",
    f"what the thresholds maximise: lower (the default), upper, {OTHER_METHODS}",
    "METHOD",
    section="thresholds",
)
AT = Option(
    "at",
    "a test's thresholds, as CK=53.5, or its positive results, as 'CK>=54'; repeatable",
    "TEST=VALUES",
    section="thresholds",
    repeatable=True,
    parse=_thresholds_by_test,
)
INSIDE = Option(
    "inside",
    "of two groups, the one that lies between two thresholds",
    "GROUP",
    section="thresholds",
    parse=lambda typed, study: spelt(typed, study.groups),
)
_BOOTSTRAP = "optimism and sampling error"
RESAMPLING = (
    Option(
        "resample",
        "bootstrap resamples, from 100 (default: 1,000; fewer if large)",
        "N",
        _BOOTSTRAP,
    ),
    Option("seed", "picks the resamples (default: 1)", "N", _BOOTSTRAP),
    Option(
        "held_out",
        "NPI alone: no correction for optimism, and no p-values",
        section=_BOOTSTRAP,
        switch=False,
    ),
)
M = Option("m", "the number in every group", "M")
SWEEP = Option("m", "the number in every group, or a sweep: 10 or 5,10,20 or 1..30", "M")
M_PER_GROUP = Option(
    "m_per_group", f"in place of {option('m')}: 20,10, or n for the observed sizes", "SIZES"
)
ARITHMETIC = Option(
    "arithmetic", "exact (the default), or float for sizes at which fractions get too long", "KIND"
)
AGAINST = Option(
    "against",
    "compare each test with this one only",
    "TEST",
    section="report",
    parse=lambda typed, study: spelt(typed, study.tests),
)
ALL_PAIRS = Option(
    "all_pairs", "give every pair, even of more than a dozen tests", section="report"
)
