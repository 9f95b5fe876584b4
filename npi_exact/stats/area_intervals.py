"""The 95% confidence interval of an AUC, a partial AUC or a VUS.

It is symmetric on the logit scale, with Student's t on the smallest group's n - 1 degrees of
freedom. Where the standard error is 0, as under perfect separation, it is a score interval.

Newcombe, R. G. (2006). Confidence intervals for an effect size measure based on the Mann-Whitney
statistic. Part 2. Statistics in Medicine 25, 559-573.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from npi_exact.floats.distributions import critical_t
from npi_exact.stats.confidence import ConfidenceInterval


def area_interval(
    area: Fraction,
    standard_error: float | None,
    n: Sequence[int],
    fpr: Fraction = Fraction(1),
    corrected: Fraction | None = None,
) -> ConfidenceInterval:
    """The interval of an `area` up to `fpr`. It keeps its width if moved to a `corrected` area."""
    # A partial area is at most `fpr`, so it is scaled by that to take the place of an AUC.
    scaled, centre = float(area / fpr), float((area if corrected is None else corrected) / fpr)
    if standard_error and 0 < scaled < 1 and 0 < centre < 1:
        # The slope of the logit at p is 1 / (p (1 - p)), and its inverse is (1 + tanh(x / 2)) / 2.
        margin = critical_t(min(n) - 1) * standard_error / float(fpr) / (scaled * (1 - scaled))
        logit = math.log(centre / (1 - centre))
        ends = [(1 + math.tanh((logit + side * margin) / 2)) / 2 for side in (-1, 1)]
    else:
        ends = [_score_limit(centre, n, float(fpr), outside) for outside in (0.0, 1.0)]
    return ConfidenceInterval(*(end * float(fpr) for end in ends))


def _score_limit(observed: float, n: Sequence[int], fpr: float, outside: float) -> float:
    """One end of the score interval of a scaled area, found by bisection.

    It is the true value, towards `outside`, from which the observed one is 1.96 standard errors.
    """

    def variance(true: float) -> float:
        if len(n) == 2 and fpr == 1:  # Newcombe's method 5: Hanley and McNeil's, at the mean n.
            covariances = (sum(n) / 2 - 1) * ((1 - true) / (2 - true) + true / (1 + true))
            return true * (1 - true) * (1 + covariances) / math.prod(n)
        # No more than that of a proportion in the smallest group, as in Wilson's interval.
        return true * (1 - true) / min(n[0] * fpr, *n[1:])

    inside = observed
    while abs(outside - inside) > 1e-14:
        middle = (inside + outside) / 2
        is_inside = (middle - observed) ** 2 <= critical_t(math.inf) ** 2 * variance(middle)
        inside, outside = (middle, outside) if is_inside else (inside, middle)
    return outside
