"""One test on many samples at once, for simulation studies."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from npi_exact import limits
from npi_exact.analyses.compare.mathematics import check_one_criterion, compare
from npi_exact.analyses.pipeline.performance import HeldOut, Optimum
from npi_exact.analyses.pipeline.plan import future_sizes
from npi_exact.core import equations, parsing
from npi_exact.core.arithmetic import ExactArithmetic, Probability
from npi_exact.core.bounds import BoundsOf
from npi_exact.core.criterion import Criterion, PerGroup, Proportions, Rule, parse_proportions
from npi_exact.core.integers import LARGEST_EXACT_INTEGER
from npi_exact.core.own_criterion import AnyCriterion, tabulated
from npi_exact.core.own_functions import FunctionOfCounts
from npi_exact.data.study import Counts, Keys, Marker, Study
from npi_exact.errors import InputError, check_booleans, listed, option_context, short_repr
from npi_exact.floats.tails import Floats
from npi_exact.progress import tracked
from npi_exact.thresholds import gaps, methods
from npi_exact.thresholds.classifying import assigned_groups
from npi_exact.thresholds.many_exhaustive import many_fitter
from npi_exact.thresholds.many_samples import Fits, chunks
from npi_exact.thresholds.methods import ThresholdMethod
from npi_exact.thresholds.scores import distinct

# Enough to repay the fixed cost of the many small steps that settle a chunk's ties.
_RESULTS_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False, repr=False)
class Batch(Sequence[Optimum]):
    """The result of `batch`: a sequence with an exact `Optimum` for each sample.

    Its arrays have a row for each sample.

    Attributes
    ----------
    n : tuple of int
        The number of observations in each group.
    m : tuple of int
        The number of future individuals in each group.
    required : tuple of int or None
        How many of each group's m must be diagnosed correctly. A criterion of one's own has None.
    correct : ndarray of int
        How many observations of each group the thresholds classify correctly.
    thresholds : ndarray of float
        The thresholds, in the test's own units.
    lower, upper : ndarray of float
        The nearest doubles to the lower and the upper probabilities.
    held_out : tuple of HeldOut or None
        Each sample's corrected bounds, if they were asked for. A sample that is too large to be
        resampled by default has None.

    Examples
    --------
    >>> import npi_exact as npi
    >>> runs = npi.batch([[[1, 2], [1, 4]], [[3, 4], [2, 3]]], m=1, proportions=1)
    >>> len(runs), runs[0].lower, runs.upper.round(3).tolist()
    (2, Fraction(4, 9), [1.0, 0.667])
    """

    n: tuple[int, ...]
    m: tuple[int, ...]
    required: tuple[int, ...] | None
    held_out: tuple[HeldOut | None, ...] | None
    _criterion: AnyCriterion
    _fits: Fits
    _scale: Marker
    _arithmetic: ExactArithmetic = field(default_factory=ExactArithmetic)

    @property
    def correct(self) -> Counts:
        """How many of each group the thresholds get right."""
        return self._fits.correct

    @cached_property
    def thresholds(self) -> Floats:
        """The thresholds, in the test's own units."""
        _, low, high = self._fits
        parts = chunks(len(self), len(self.n))
        return np.vstack(
            [gaps.threshold_values(self._scale, low[rows], high[rows]) for rows in parts]
        )

    @property
    def lower(self) -> Floats:
        """The nearest doubles to the lower probabilities."""
        return self._both_bounds[:, 0]

    @property
    def upper(self) -> Floats:
        """The nearest doubles to the upper probabilities."""
        return self._both_bounds[:, 1]

    def count_correct(self, future: Iterable[ArrayLike]) -> Counts:
        """Classify new results by each sample's thresholds, and count those that are correct.

        Parameters
        ----------
        future : iterable of array_like
            An array for each group, with a row for each sample, as the data have.

        Returns
        -------
        ndarray of int
            A row for each sample, and a column for each group.
        """
        groups = _arrays(future)
        if (len(groups[0]), len(groups)) != self.correct.shape:
            raise InputError(
                f"the future needs {len(self.n)} groups of {len(self):,} samples, as the data have"
            )
        # Keys rise with the groups, so a decreasing test's thresholds are negated like its results.
        sign = -1 if self._scale.decreasing else 1
        counts = np.empty_like(self.correct)
        for rows in chunks(len(self), sum(group.shape[1] for group in groups)):
            keys = _keys(groups, rows, self._scale.decreasing)
            points = (sign * self.thresholds[rows]).astype(keys[0].dtype)
            # Between neighbouring floats, the one nearest to a threshold may be the one above it.
            points = np.where(points == self._fits.high[rows], self._fits.low[rows], points)
            for group, results in enumerate(keys):
                is_right = assigned_groups(Rule.of(len(keys)), results, points) == group
                counts[rows, group] = np.count_nonzero(is_right, axis=1)
        return counts

    def __len__(self) -> int:
        return len(self.correct)

    @overload
    def __getitem__(self, row: int) -> Optimum: ...
    @overload
    def __getitem__(self, row: slice) -> list[Optimum]: ...
    def __getitem__(self, row: int | slice) -> Optimum | list[Optimum]:
        if isinstance(row, slice):
            return [self[i] for i in range(len(self))[row]]
        correct, low, high = (array[row].tolist() for array in self._fits)
        thresholds = gaps.exact_thresholds(self._scale, low, high)
        return Optimum(tuple(correct), thresholds, self._bounds(correct))

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} samples with n = {listed(self.n)}>"

    def _bounds(self, correct: Sequence[int]) -> BoundsOf[Probability]:
        k = equations.intervals(Rule.of(len(self.n)), correct)
        return equations.bounds(k, self.n, self._criterion, self._arithmetic)

    @cached_property
    def _both_bounds(self) -> Floats:
        """Each sample's lower and upper probability. Samples with equal counts share the work."""
        counts, which = distinct(self.correct.T)
        bounds = [(float(b.lower), float(b.upper)) for b in map(self._bounds, counts)]
        return np.array(bounds)[which]


def batch(
    data: Iterable[ArrayLike],
    *,
    proportions: Proportions | None = None,
    criterion: FunctionOfCounts | None = None,
    m: int | None = None,
    m_per_group: PerGroup | None = None,
    thresholds: ThresholdMethod = "lower",
    decreasing: bool = False,
    held_out: bool = False,
) -> Batch:
    """Fit one test's thresholds to many samples, and give what `compare` would for each.

    Parameters
    ----------
    data : iterable of array_like
        An array for each group, with one sample in each row.
    proportions : number or sequence of numbers
        The proportion of each group to be diagnosed correctly, or one for all.
    criterion : function, optional
        In place of `proportions`, as for `compare`.
    m, m_per_group
        As for `compare`, but for one m and not a sweep.
    thresholds : ThresholdMethod, default "lower"
        As for `compare`.
    decreasing : bool, default False
        Whether the test's results fall from the first group to the last.
    held_out : bool, default False
        Also correct the bounds for optimism. Resampling each sample is far slower.

    Returns
    -------
    Batch
        Each sample's thresholds, counts and bounds.

    Examples
    --------
    >>> import npi_exact as npi
    >>> runs = npi.batch([[[1, 2], [1, 4]], [[3, 4], [2, 3]]], m=1, proportions=1)
    >>> runs.correct.tolist(), runs.thresholds.tolist(), runs[1].bounds
    ([[2, 2], [1, 2]], [[2.5], [1.5]], Bounds(lower=2/9, upper=2/3))
    """
    check_booleans(decreasing=decreasing, held_out=held_out)
    groups = _arrays(data)
    n, samples = tuple(group.shape[1] for group in groups), len(groups[0])
    if len(n) < 2:
        raise InputError(f"a batch needs two or more groups, not {len(n)}")
    (sizes, *further_sizes), rule = future_sizes(n, m, m_per_group), Rule.of(len(n))
    if further_sizes:
        raise InputError(f"a batch is for one m, not {short_repr(m)}")
    check_one_criterion(proportions, criterion)
    limits.check_exact_size(n, sizes, searches=1, advice="take a smaller m")
    with option_context("thresholds"):
        method = methods.find_method(thresholds, rule)
        method = method if criterion is None else methods.for_own_criterion(method)
    # What `compare` needs to resample one sample. It shares the function's table and values.
    options: dict[str, Any] = {"m_per_group": sizes, "thresholds": method}
    fitted_to: AnyCriterion
    if criterion is None:
        assert proportions is not None
        options["proportions"] = parse_proportions(proportions, len(n))
        fitted_to = Criterion.of(sizes, options["proportions"])
    else:
        fitted_to = options["criterion"] = tabulated(criterion, [sizes], [n])[0]
    dtype = _float_type(groups)
    fitter = many_fitter(rule, method, n, [fitted_to], samples, dtype)
    corrected: list[HeldOut | None] = []
    for rows in tracked(chunks(samples, sum(n), _RESULTS_AT_ONCE)):
        keys = _keys(groups, rows, decreasing)
        fitter.add_rows(keys)
        for sample in zip(*keys, strict=True) if held_out else ():
            study = Study(tuple(map(str, range(len(n)))), {"test": Marker(sample, decreasing)})
            corrected.append(compare(study, **options).results[0].held_out)
    # A marker without results, which only tells `gaps` the type of float and the direction.
    (fits,), scale = fitter.fits, Marker((np.empty(0, dtype),), decreasing)
    fits.correct.flags.writeable = False
    return Batch(
        n,
        sizes,
        fitted_to.required,
        tuple(corrected) if held_out else None,
        fitted_to,
        fits,
        scale,
    )


def _arrays(data: Iterable[ArrayLike]) -> list[Any]:
    """Each group's samples as a two-dimensional array of numbers, with as many rows in each."""
    layout = "give an array of numbers for each group, with one sample in each row"
    typed = parsing.as_list(data, "the groups")
    try:
        groups = [np.asarray(group) for group in typed]
    except ValueError:
        raise InputError(f"the samples of a group differ in size: {layout}") from None
    if not groups or any(g.ndim != 2 or not g.size or g.dtype.kind not in "biuf" for g in groups):
        raise InputError(layout)
    if len({len(group) for group in groups}) > 1:
        raise InputError(f"the groups have {listed(map(len, groups))} samples: {layout}")
    if any(map(np.ma.is_masked, typed)):
        raise InputError("a batch cannot have missing values, as its samples are of one size")
    return groups


def _float_type(groups: list[Any]) -> np.dtype[Any]:
    """The type of float in which a batch is worked out.

    A float stands for its shortest decimal, which depends on its width. So widths cannot be mixed.
    """
    widths = {group.dtype for group in groups if group.dtype.kind == "f"}
    if widths <= {np.dtype(float)}:
        return np.dtype(float)
    if {group.dtype for group in groups} != {np.dtype(np.float32)}:
        raise InputError(f"a batch takes floats of 64 bits, or all of 32, not {listed(widths)}")
    return np.dtype(np.float32)


def _keys(groups: list[Any], rows: slice, decreasing: bool) -> list[Keys]:
    """Some rows of each group, as finite and exact floats that rise with the groups."""
    keys, dtype = [], _float_type(groups)
    for number, group in enumerate(groups, 1):
        results = group[rows].astype(dtype, copy=False)
        is_usable = (
            np.isfinite(results)
            if group.dtype.kind == "f"
            else abs(results) < LARGEST_EXACT_INTEGER
        )
        if not is_usable.all():
            row, column = np.argwhere(~is_usable)[0]
            raise InputError(
                f"group {number}, row {rows.start + row}: {group[rows][row, column]} is missing,"
                " infinite or too long an integer for a batch"
            )
        keys.append(-results if decreasing else results)
    return keys
