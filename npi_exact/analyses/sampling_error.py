"""Standard errors, 95% confidence intervals and p-values. They lie outside NPI, and are floats.

All come from the delta method. To first order, a test's measure is a sum of one mean for each
group: the mean of its people's *influence values*. So the variance of the measure is the sum over
the groups of their variance, over n. For a lead of one test over another on the same people, take
each person's difference in influence values.

    Measure                           A person's influence value, up to a constant
    AUC or VUS                        Their placement value: the share of the other groups' people
                                      with whom they are in order. This is DeLong's method.
    A function of the proportions     1 if they are classified correctly, times the function's
    correctly classified              slope in their group's proportion

DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988). Comparing the areas under two or more
correlated receiver operating characteristic curves. Biometrics 44, 837-845.

Hanley, J. A. and McNeil, B. J. (1982). The meaning and use of the area under a receiver operating
characteristic (ROC) curve. Radiology 143, 29-36.

Newcombe, R. G. (2006). Confidence intervals for an effect size measure based on the Mann-Whitney
statistic. Part 2. Statistics in Medicine 25, 559-573.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from typing import Annotated, Any, NamedTuple, TypeAlias

import numpy as np

from npi_exact.core.arithmetic import AnyBounds
from npi_exact.core.criterion import Criterion
from npi_exact.core.decimals import for_parsers
from npi_exact.core.leads import Paired
from npi_exact.data.study import CorrectCounts, Counts, Keys, Marker, Sample
from npi_exact.floats import distributions
from npi_exact.floats.distributions import critical_t, normal_cdf
from npi_exact.floats.tails import Floats, clopper_pearson
from npi_exact.report import fields

LEVEL = 0.05


@dataclass(frozen=True)
class ConfidenceInterval:
    """A two-sided 95% confidence interval.

    Attributes
    ----------
    lower, upper : float
        Its ends. Those of a Clopper-Pearson interval are right to ten significant digits.
    """

    lower: float
    upper: float


def _end_json(end: float, style: fields.Style) -> fields.Json:
    decimal = for_parsers(Fraction(abs(end)), min(style.digits or 10, 10))
    return {"exact": None, "decimal": f"-{decimal}" if end < 0 else decimal}


INTERVAL = fields.FieldSerializer(
    {**fields.BOUNDS.schema, "properties": dict.fromkeys(("lower", "upper"), fields.VALUE.schema)},
    json=lambda ends, style: {name: _end_json(end, style) for name, end in vars(ends).items()},
    csv=lambda ends, style: {
        name: fields.APPROXIMATION.json(end, style) for name, end in vars(ends).items()
    },
)
OptionalInterval = Annotated[ConfidenceInterval | None, fields.optional(INTERVAL)]


class Difference(NamedTuple):
    """One test's measure less another's. Where a group has one person, it has no standard error."""

    estimate: float
    standard_error: float | None
    degrees_of_freedom: float = math.inf

    @property
    def statistic(self) -> float:
        return self.estimate / self.standard_error if self.standard_error else 0.0

    @property
    def p_value(self) -> float | None:
        if not self.standard_error:
            return None
        return distributions.two_sided_p(self.statistic, self.degrees_of_freedom)

    @property
    def interval(self) -> ConfidenceInterval | None:
        if not self.standard_error:
            return None
        reach = critical_t(self.degrees_of_freedom) * self.standard_error
        return ConfidenceInterval(self.estimate - reach, self.estimate + reach)

    def is_firm(self, for_first: bool) -> bool:
        """Whether it is significant, and in favour of the test that NPI indicates."""
        p_value = self.p_value
        return p_value is not None and p_value <= LEVEL and (self.estimate > 0) == for_first


def _variance(values: Any, people: Any = None) -> float:
    """Of influence values, each of which may stand for so many `people`."""
    # Measured from one of them, equal values give exactly 0.
    offsets = np.asarray(values) - values[0]
    if people is None:
        return float(offsets.var())
    shares = people / people.sum()
    return float((offsets - offsets @ shares) ** 2 @ shares)


# Measures of the proportions correctly classified

# From each group's true proportion correct to a measure, and its slope in each.
Measure: TypeAlias = Callable[[Sequence[float]], tuple[float, Sequence[float]]]


@dataclass(frozen=True)
class WeightedTotal:
    weights: tuple[float, ...]

    def __call__(self, proportions: Sequence[float]) -> tuple[float, Sequence[float]]:
        return sum(map(mul, self.weights, proportions)), self.weights


@dataclass(frozen=True)
class CriterionProbit:
    """The probit of the probability of meeting a criterion, on which scale errors are normal.

    With the true proportion p, a group meets it with the probability P(Binomial(m, p) >= v). That
    is the distribution function of Beta(v, m - v + 1) at p, so its slope is that density.
    """

    criterion: Criterion

    def __call__(self, proportions: Sequence[float]) -> tuple[float, Sequence[float]]:
        betas = [(v, m - v + 1, p) for m, v, p in zip(*self.criterion, proportions, strict=True)]
        log_met, log_missed = zip(*(distributions.log_beta_tails(*b) for b in betas), strict=True)
        log_all_met, worst = sum(log_met), max(log_missed)
        if worst < -30:  # So near 1, the groups' chances of missing simply add.
            log_any_missed = worst + math.log(sum(math.exp(x - worst) for x in log_missed))
            probit = -distributions.normal_quantile_of_log(log_any_missed)
        elif log_all_met > -math.log(2):
            probit = -distributions.normal_quantile_of_log(math.log(-math.expm1(log_all_met)))
        else:
            probit = distributions.normal_quantile_of_log(log_all_met)
        log_scale = log_all_met - distributions.log_normal_density(probit)
        return probit, [
            math.exp(log_scale - own + distributions.log_beta_density(*beta))
            for own, beta in zip(log_met, betas, strict=True)
        ]


def criterion_interval(
    criterion: Criterion, test: "ObservedCounts", bounds: AnyBounds
) -> ConfidenceInterval:
    """For the probability of meeting a criterion. It is widened, if need be, to hold the `bounds`.

    Like NPI's bounds, its lower end starts from the proportions s / (n + 1) and its upper end from
    (s + 1) / (n + 1), for held-out counts s. So it has a width even for a test that made no
    mistake. Such a test may be perfect, whatever its held-out counts.
    """
    ends, n = [], test.n
    for extra, side in ((0, -1), (1, 1)):
        shares = (float(s + extra) / (size + 1) for s, size in zip(test.held_out, n, strict=True))
        proportions = [min(max(p, 1e-12), 1 - 1e-12) for p in shares]
        probit, slopes = CriterionProbit(criterion)(proportions)
        variance = _variance_of_measure(slopes, proportions, [size + 1 for size in n])
        ends.append(normal_cdf(probit + side * critical_t(math.inf) * math.sqrt(variance)))
    upper = 1.0 if list(test.correct) == list(n) else max(ends[1], float(bounds.upper))
    return ConfidenceInterval(min(ends[0], float(bounds.lower)), upper)


def proportion_interval(correct: Fraction | int, n: int) -> ConfidenceInterval:
    """Clopper and Pearson's. A held-out count is rounded outwards."""
    return ConfidenceInterval(*clopper_pearson(correct, n))


def _variance_of_measure(
    slopes: Sequence[float], proportions: Sequence[float], n: Sequence[int]
) -> float:
    groups = zip(slopes, proportions, n, strict=True)
    return sum(slope**2 * p * (1 - p) / size for slope, p, size in groups)


class ObservedCounts(NamedTuple):
    """A test's `correct` and `held_out` counts, and the variance that fitting thresholds adds."""

    n: Sequence[int]
    correct: Sequence[int]
    held_out: Sequence[Fraction | int]
    variance_from_fitting: float = 0.0


def shrunk(correct: Sequence[Any], n: Sequence[int], smaller: Sequence[int]) -> list[float]:
    """Proportions as if a group of the `smaller` size had one more person right, and one wrong.

    This is Agresti and Caffo's adjustment. Taking it from the smaller of two groups keeps a perfect
    test on many people from seeming to differ from a perfect one on few.
    """
    groups = zip(correct, n, smaller, strict=True)
    return [(float(s) / size * least + 1) / (least + 2) for s, size, least in groups]


def lead_in_proportions(
    measure: Measure, a: ObservedCounts, b: ObservedCounts, discordance: Sequence[Paired] | None
) -> Difference:
    """The lead is that at the held-out counts, and its variance is from the observed ones."""
    smaller = list(map(min, a.n, b.n))
    (of_a, slopes_a), (of_b, slopes_b) = (measure(shrunk(t.held_out, t.n, smaller)) for t in (a, b))
    variance = a.variance_from_fitting + b.variance_from_fitting
    if discordance is None:
        for test, slopes in ((a, slopes_a), (b, slopes_b)):
            observed = shrunk(test.correct, test.n, smaller)
            variance += _variance_of_measure(slopes, observed, [n + 2 for n in test.n])
    else:
        for (n, only_a, only_b), s, x, y in zip(
            discordance, a.correct, slopes_a, slopes_b, strict=True
        ):
            # Both right, A alone, B alone and neither, with half a person more in each cell.
            people = np.array([s - only_a, only_a, only_b, n - s - only_b]) + 0.5
            variance += _variance([x - y, x, -y, 0], people) / (n + 2)
    return Difference(of_a - of_b, math.sqrt(variance) if min(smaller) > 1 else None)


# Areas under the ROC curve, and volumes under the ROC surface


class Placements(NamedTuple):
    """An empirical `area`, and each group's influence `values` in the order of its people.

    A combination also has a `held_out` area.
    """

    area: Fraction
    marker: Marker
    values: list[Floats]
    held_out: Fraction | None = None

    @property
    def expected(self) -> Fraction:
        return self.area if self.held_out is None else self.held_out

    @property
    def variance_hidden_by_fitting(self) -> float:
        """Many weights can make a score look nearly perfect, and so its variance too small."""
        if self.held_out is None:
            return 0
        seen, true = (hanley_mcneil(float(a), self.marker.n) for a in (self.area, self.held_out))
        return max(true - seen, 0)

    def variances(self, values: Sequence[Floats] | None = None) -> list[float]:
        """Each group's sample variance."""
        people = self.marker.weights or [None] * len(self.values)
        groups = zip(self.values if values is None else values, people, self.marker.n, strict=True)
        return [_variance(own, weights) * n / (n - 1) for own, weights, n in groups]

    @property
    def standard_error(self) -> float | None:
        if min(self.marker.n) == 1:
            return None
        return math.sqrt(sum(v / n for v, n in zip(self.variances(), self.marker.n, strict=True)))


def placements(marker: Marker, area: Fraction, fpr: Fraction = Fraction(1)) -> Placements:
    """The influence values of the AUC up to a false-positive rate, or of the VUS."""
    orders = list(map(np.argsort, marker.keys))
    people = marker.weights or [np.ones(n) for n in marker.n]
    groups = [
        _Sorted(sample.keys, np.divide(weights[order], n, dtype=float))
        for sample, weights, order, n in zip(marker.samples, people, orders, marker.n, strict=True)
    ]
    x, y, *last = groups
    in_order = _of_volume(x, y, last[0]) if last else _of_area(x, y, float(fpr))
    values = [np.empty(len(order)) for order in orders]
    for own, order, found in zip(values, orders, in_order, strict=True):
        own[order] = found
    return Placements(area, marker, values)


class _Sorted(NamedTuple):
    """A group's sorted `keys`, and the share of the group that each stands for."""

    keys: Keys
    shares: Floats

    def around(self, other: "_Sorted", values: Any = 1) -> tuple[Floats, Floats, Floats]:
        """The sums of shares times `values`: below each of the other's keys, at it and above it."""
        sums = np.append(0, np.cumsum(self.shares * values))
        below, up_to = (sums[self.keys.searchsorted(other.keys, s)] for s in ("left", "right"))
        return below, up_to - below, sums[-1] - up_to


def _of_area(x: _Sorted, y: _Sorted, fpr: float) -> list[Floats]:
    """A y adds to the area the false-positive rates, up to `fpr`, at which it is positive.

    It turns positive once the x above it have, at a random place among those that tie with it.
    An x takes from the area of each y below it whose turn comes before `fpr`.
    """
    _, tied, above = x.around(y)
    room = np.maximum(fpr - above, 0)
    in_time = np.divide(room, tied, out=(room > 1e-12) * 1.0, where=tied > 0).clip(max=1)
    of_y = room * in_time - tied * in_time**2 / 2
    return [-y.around(x, in_time)[0] - y.around(x, in_time**2 / 2)[1], of_y]


def _of_volume(x: _Sorted, y: _Sorted, z: _Sorted) -> list[Floats]:
    """Two that tie are in order half of the time, and three a sixth of the time."""
    (x_below, x_tied, _), (_, z_tied, z_above) = x.around(y), z.around(y)
    x_before, x_if_tied = x_below + x_tied / 2, x_below / 2 + x_tied / 6
    z_after, z_if_tied = z_above + z_tied / 2, z_above / 2 + z_tied / 6
    return [
        y.around(x, z_after)[2] + y.around(x, z_if_tied)[1],
        x_below * z_after + x_tied * z_if_tied,
        y.around(z, x_before)[0] + y.around(z, x_if_tied)[1],
    ]


def lead_in_area(a: Placements, b: Placements, paired: bool) -> Difference:
    """Of unpaired tests, both take the larger variance: a small group can show none by chance."""
    lead, smallest = float(a.expected - b.expected), min(*a.marker.n, *b.marker.n)
    if smallest == 1:
        return Difference(lead, None)
    if paired:
        variances = a.variances(list(map(np.subtract, a.values, b.values)))
        variance = sum(v / n for v, n in zip(variances, a.marker.n, strict=True))
    else:
        groups = zip(map(max, a.variances(), b.variances()), a.marker.n, b.marker.n, strict=True)
        variance = sum(v * (1 / n_a + 1 / n_b) for v, n_a, n_b in groups)
    variance += a.variance_hidden_by_fitting + b.variance_hidden_by_fitting
    # What is left of equal influence values is rounding error.
    return Difference(lead, math.sqrt(variance) if variance > 1e-26 else 0.0, smallest - 1)


def empirical_auc(x: Sample, y: Sample) -> Fraction:
    """The proportion of pairs with x < y, where a tie counts half."""
    halves = int(y.frequencies @ (x.below(y.keys) + x.up_to(y.keys)))
    return Fraction(halves, 2 * x.n * y.n)


def hanley_mcneil(auc: float, n: Sequence[float]) -> float:
    """The variance of an AUC, from its value and the groups' sizes alone."""
    others = (n[1] - 1) * (1 - auc) / (2 - auc) + (n[0] - 1) * auc / (1 + auc)
    return auc * (1 - auc) * (1 + others) / math.prod(n)


def combination_z(found: Placements) -> float:
    """A combination's held-out AUC against 1/2, with at least Hanley and McNeil's variance."""
    auc = float(found.expected)
    variance = max((found.standard_error or 0) ** 2, hanley_mcneil(auc, found.marker.n))
    return (auc - 0.5) / math.sqrt(variance or hanley_mcneil(0.5, found.marker.n))


def area_interval(
    observed: Placements, fpr: Fraction = Fraction(1), centre: Fraction | None = None
) -> ConfidenceInterval:
    """Symmetric on the logit scale of the area over `fpr`. A held-out area moves its `centre`."""
    n, error = observed.marker.n, observed.standard_error
    share = float(observed.area / fpr)
    middle = float((observed.expected if centre is None else centre) / fpr)
    if error and 0 < share < 1 and 0 < middle < 1:
        reach = critical_t(min(n) - 1) * error / float(fpr) / (share * (1 - share))
        logit = math.log(middle / (1 - middle))
        ends = [(1 + math.tanh((logit + side * reach) / 2)) / 2 for side in (-1, 1)]
    else:
        ends = [_score_limit(middle, n, float(fpr), beyond) for beyond in (0.0, 1.0)]
    return ConfidenceInterval(*(end * float(fpr) for end in ends))


def _score_limit(observed: float, n: Sequence[int], fpr: float, beyond: float) -> float:
    """The true value, on one side, from which the observed one lies 1.96 standard errors."""

    def variance(true: float) -> float:
        if len(n) == 2 and fpr == 1:  # Newcombe's form of Hanley and McNeil's
            others = (sum(n) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
            return true * (1 - true) * (1 + others) / math.prod(n)
        # No more than that of a proportion in the smallest group, as in Wilson's interval.
        return true * (1 - true) / min(n[0] * fpr, *n[1:])

    within = observed
    while abs(beyond - within) > 1e-14:
        true = (within + beyond) / 2
        is_within = (true - observed) ** 2 <= critical_t(math.inf) ** 2 * variance(true)
        within, beyond = (true, beyond) if is_within else (within, true)
    return beyond


def mann_whitney_z(test: Marker | CorrectCounts) -> float | None:
    """The first group against the last, corrected for ties and for continuity.

    Counts of two groups are those of a binary test. Counts of more groups do not tell.
    """
    n_x, n_y = test.n[0], test.n[-1]
    ties: Counts | Floats
    if isinstance(test, Marker):
        x, y = test.samples[0], test.samples[-1]
        keys = np.sort(np.concatenate([x.keys, y.keys]), kind="stable")
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        at_x, at_y = (np.diff(sample.up_to(keys), prepend=0.0) for sample in (x, y))
    elif len(test.n) == 2:
        negatives, positives = map(float, test.correct)
        at_x, at_y = np.array([[negatives, n_x - negatives], [n_y - positives, positives]])
    else:
        return None
    excess = at_y @ (np.cumsum(at_x) - at_x / 2) - n_x * n_y / 2
    ties, n = at_x + at_y, n_x + n_y
    variance = n_x * n_y / 12 * (n + 1 - (ties**3 - ties).sum() / (n * (n - 1)))
    if np.count_nonzero(ties) == 1 or not excess:
        return 0.0
    # The least float keeps the direction of an excess that the correction takes away whole.
    return math.copysign(max((abs(excess) - 0.5) / math.sqrt(variance), 1e-300), excess)
