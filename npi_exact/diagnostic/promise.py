"""The inverse question: how large a proportion can be promised."""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction

from npi_exact.arithmetic.parsing import Number, proportion
from npi_exact.diagnostic.comparison import Analysis
from npi_exact.diagnostic.criterion import Criterion, PerGroup, Sweep
from npi_exact.diagnostic.paths import greater
from npi_exact.diagnostic.performance import Assessor, Performance
from npi_exact.diagnostic.setting import Given, make_setting, tracked
from npi_exact.diagnostic.study import Data, Names, Study, as_study
from npi_exact.errors import InputError


@dataclass(frozen=True)
class Promise:
    """The largest `proportion` that a test can promise, and its `performance` at that proportion.

    If it can promise none, `proportion` is None, and `performance` is for one correct per group.
    """

    proportion: Fraction | None
    performance: Performance


@dataclass(frozen=True, repr=False, eq=False)
class Promises(Analysis):
    """The result of `promise`. `results` has a `Promise` for each test and m."""

    probability: Fraction
    results: tuple[Promise, ...]


def promise(
    data: Study | Data,
    *,
    probability: Number,
    m: Sweep | None = None,
    m_per_group: PerGroup | None = None,
    thresholds: str | None = None,
    at: Given | None = None,
    inside: str | None = None,
    groups: Names | None = None,
    decreasing: Names = (),
    arithmetic: str = "exact",
) -> Promises:
    """The largest proportion, common to all groups, whose lower probability reaches `probability`.

    Thresholds are optimised for it, unless they are given by `at` or `thresholds="youden"`.
    The other arguments are those of `compare`.

    >>> from npi_exact import from_counts
    >>> counts = from_counts({"CK": ["70/82", "32/38"]})
    >>> promise(counts, probability=0.9, m=20).results[0].proportion
    Fraction(13, 20)
    """
    study = as_study(data, groups, decreasing)
    setting = make_setting(study, m, m_per_group, thresholds, at, inside, arithmetic)
    if setting.method == "upper":
        raise InputError(
            "a promise rests on the lower probability, so thresholds cannot be 'upper'"
        )
    level = proportion(probability, "the probability")
    assessors = setting.assessors(searches_per_size=max(max(setting.sizes)).bit_length())
    jobs = [(assessor, sizes) for assessor in assessors for sizes in setting.sizes]
    results = tuple(_largest(assessor, sizes, level) for assessor, sizes in tracked(jobs))
    return Promises(setting, tuple(setting.notes), level, results)


def _largest(assessor: Assessor, m: tuple[int, ...], level: Fraction) -> Promise:
    """The lower probability falls as the proportion rises, and steps only at multiples of 1/m."""

    def at(share: Fraction) -> Performance:
        return assessor(Criterion.of(m, [share] * len(m)))

    def best_multiple(size: int) -> Fraction:
        def falls_short(v: int) -> bool:
            return greater(level, at(Fraction(v, size)).lower)

        return Fraction(bisect_left(range(1, size + 1), True, key=falls_short), size)

    best = max(map(best_multiple, set(m)))
    return Promise(best or None, at(best or Fraction(1, max(m))))
