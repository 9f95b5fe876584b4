"""The weights of a combination, fitted to many resamples at once, in floating point.

`values` has a row for each person, the `controls` first, and a column for each test. `times` has
a row for each resample, which says how often it holds each person. Each resample standardises the
values by its own means and standard deviations.

Coolen-Maturi, T. (2017). Predictive inference for best linear combination of biomarkers subject to
limits of detection. Statistics in Medicine 36, 2844-2874.
"""

import numpy as np

from npi_exact.core.concordance import pairs_by_row
from npi_exact.data.combinations import SCORE_DECIMALS
from npi_exact.data.study import Counts
from npi_exact.floats.tails import Floats
from npi_exact.progress import tracked

# The ridge penalty is this times |w|^2, as with scikit-learn's C = 0.25.
_PENALTY = 2
# The search's weights are multiples of 1 over this, so that four digits give them exactly.
_WHOLE = 10_000
STEPS_PER_TEST = 60
_LARGEST_ARRAY, _IN_CACHE = 2**20, 2**15


def moments(values: Floats, times: Counts) -> tuple[Floats, Floats]:
    """Each resample's means and standard deviations. A constant column has the deviation 1."""
    weights = times / times.sum(axis=1, keepdims=True)
    means = weights @ values
    variances = weights @ values**2 - means**2
    return means, np.sqrt(np.where(variances > 1e-12, variances, 1))


def by_logistic_regression(
    values: Floats, controls: int, times: Counts, tolerance: float
) -> Floats:
    """Each resample's standardised weights by ridge logistic regression.

    Newton steps minimise minus the log likelihood plus the penalty, with a free intercept.

    With the coefficients b of the given values, a standardised weight is b times the deviation. So
    the gradient is X'(t (p - y)) + 2 penalty deviation^2 b, for fitted probabilities p, and the
    Hessian is X' diag(t p (1 - p)) X + 2 penalty diag(deviation^2).

    A step that would move some log odds by d is shortened by the factor log(1 + d) / d. Along it
    p (1 - p) changes by at most e^d, so that always descends, even under perfect separation.
    """
    x = np.column_stack([values, np.ones(len(values))])
    signs, columns = np.where(np.arange(len(x)) < controls, -1.0, 1.0), x.shape[1]
    # With each person's x x' at hand, all the Hessians are one product of matrices.
    is_small = len(times) > 1 and x.size * columns <= _LARGEST_ARRAY
    squares = np.einsum("ij,ik->ijk", x, x).reshape(len(x), -1) if is_small else None

    def fit(times: Counts, start: Floats) -> Floats:
        ridge = np.pad(2 * _PENALTY * moments(values, times)[1] ** 2, [(0, 0), (0, 1)])
        halves, b, moved = times / 2, np.tile(start, (len(times), 1)), np.ones(1)
        while moved.max() > tolerance:
            fitted = np.tanh(b / 2 @ x.T)  # 2p - 1
            gradient = (halves * (fitted - signs)) @ x + ridge * b
            curvature = halves * (1 - fitted**2)
            twice = (x.T * curvature[:, np.newaxis]) @ x if squares is None else curvature @ squares
            hessian = twice.reshape(-1, columns, columns) / 2
            hessian[:, range(columns), range(columns)] += ridge
            step = np.linalg.solve(hessian, gradient[..., np.newaxis])[..., 0]
            moved = abs(step @ x.T).max(axis=1, keepdims=True) + 1e-300
            b -= np.log1p(moved) / moved * step
        return b

    start = np.zeros(columns)
    if len(times) > 1:  # A resample's fit lies near the study's.
        start = fit(np.ones_like(times[:1]), start)
    size = max(_IN_CACHE // max(len(x), columns**2 // 4), 1)
    b = np.vstack([fit(times[i : i + size], start) for i in range(0, len(times), size)])
    return b[:, :-1] * moments(values, times)[1]


def by_auc(values: Floats, controls: int, times: Counts, stream: int) -> tuple[Floats, Counts]:
    """Weights in [0, 1] that sum to 1, with many pairs in order; and the number of those pairs.

    That number, which decides the lower AUC, is a step function of the weights. So this is a random
    search: try each test alone, and then move from the best weights so far by ever smaller steps.
    """
    rows, tests = len(times), values.shape[1]
    people = np.repeat(np.tile(np.arange(len(values)), rows), times.ravel()).reshape(rows, -1)
    drawn = values[people] / moments(values, times)[1][:, np.newaxis]
    split, generator = int(times[0, :controls].sum()), np.random.PCG64([stream])
    best, most = np.zeros((rows, tests)), np.full(rows, -1)
    steps = STEPS_PER_TEST * tests
    for step in tracked(range(-tests, steps), activity="Fitting weights"):
        if step < 0:
            tried = np.tile(np.eye(tests)[step], (rows, 1))
        else:
            # Uniform noise on (-1, 1), over a reach that shrinks a hundredfold. Rounding the
            # cumulative sums keeps the weights' total at exactly 1.
            noise = (generator.random_raw((rows, tests)) >> 11) / 2**52 - 1
            reach = 2 / tests * 0.01 ** (step / steps)
            sums = np.maximum(best + reach * noise, 1e-9).cumsum(axis=1)
            tried = np.diff(np.rint(_WHOLE * sums / sums[:, -1:]), prepend=0) / _WHOLE
        scores = whole_scores((drawn @ tried[..., np.newaxis])[..., 0])
        pairs = pairs_by_row(scores[:, :split], scores[:, split:], with_ties=False)
        is_better = pairs >= most
        best[is_better], most[is_better] = tried[is_better], pairs[is_better]
    return best, most


def whole_scores(scores: Floats) -> Counts:
    """Scores in units of their last decimal, so that they tie as a combination's do."""
    return np.asarray(np.rint(scores * 10**SCORE_DECIMALS), dtype=np.int64)
