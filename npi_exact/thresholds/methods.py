"""The ways to choose thresholds. Each says what to maximise, and the one search does the rest.

Coolen-Maturi, T., Coolen, F. P. A. and Alabdulhadi, M. H. (2020). Nonparametric predictive
inference for diagnostic test thresholds. Communications in Statistics - Theory and Methods 49,
697-725.
"""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from npi_exact.core import equations
from npi_exact.core.arithmetic import Arithmetic, TailTable
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.decimals import number_text
from npi_exact.core.equations import Bound
from npi_exact.core.integers import fraction
from npi_exact.core.orderings import Tail
from npi_exact.core.parsing import proportion, required
from npi_exact.errors import InputError, unknown
from npi_exact.thresholds.search import Objective

Counts: TypeAlias = tuple[int, ...]


class FitProblem(NamedTuple):
    """What thresholds are fitted to: groups of `n`, under a rule, and perhaps for a criterion."""

    rule: Rule
    n: Counts
    criterion: Criterion | None
    arithmetic: Arithmetic

    def shifts(self, bound: Bound) -> Counts:
        """Each group's k, less its correct count."""
        shifts: Counts = getattr(_with_none_correct(self.rule), bound)
        return shifts


@lru_cache
def _with_none_correct(rule: Rule) -> equations.Intervals:
    return equations.intervals(rule, [0] * len(rule.positions))


@dataclass(frozen=True)
class Method:
    """A method's `name`, what it `maximises` in words, and what it is `published_as`."""

    name: str
    maximises: str
    published_as: str = ""

    needs_criterion = False
    # Whether an optimum can give up on a group altogether.
    gives_up = True

    @property
    def tie_break(self) -> "Method | None":
        """What decides among equal maxima, before the earliest does."""
        return None

    def objective(self, fit: FitProblem) -> Objective:
        raise NotImplementedError

    def value(self, fit: FitProblem, correct: Counts) -> Fraction:
        """The maximised value at these counts, for a method that does not maximise a bound."""
        raise NotImplementedError


@dataclass(frozen=True)
class JointProbability(Method):
    """The joint lower or upper probability of the criterion."""

    bound: Bound = "lower"
    needs_criterion = True

    @property
    def gives_up(self) -> bool:  # type: ignore[override]
        return self.bound == "upper"

    @property
    def tie_break(self) -> Method:
        return LOWER if self.bound == "upper" else UPPER

    def objective(self, fit: FitProblem) -> Objective:
        assert fit.criterion
        tails = fit.arithmetic.tails(fit.n, fit.criterion)
        return Objective(fit.rule, fit.n, tails, fit.shifts(self.bound))


@dataclass(frozen=True)
class ProbabilitySum(Method):
    """The sum of the groups' lower or upper probabilities."""

    bound: Bound = "lower"
    needs_criterion = True

    def objective(self, fit: FitProblem) -> Objective:
        tails = self._tails(fit)
        common = math.lcm(*(tail.total for tail in tails))
        weights = [_Scaled(tail, common // tail.total) for tail in tails]
        bends = [tail.steepest for tail in tails]
        return Objective(fit.rule, fit.n, weights, fit.shifts(self.bound), operator.add, bends)

    def value(self, fit: FitProblem, correct: Counts) -> Fraction:
        groups = zip(self._tails(fit), correct, fit.shifts(self.bound), strict=True)
        return sum((fraction(t[s + shift], t.total) for t, s, shift in groups), Fraction(0))

    def _tails(self, fit: FitProblem) -> list[Tail]:
        assert fit.criterion
        return fit.arithmetic.exact_tails(fit.n, fit.criterion)


class YoudenIndex(Method):
    """The sum of s / n. A group of nobody adds nothing."""

    def objective(self, fit: FitProblem) -> Objective:
        common = math.lcm(*filter(None, fit.n))
        weights = [_LinearWeight(common // n if n else 0, start=common + 1) for n in fit.n]
        return Objective(fit.rule, fit.n, weights, [0] * len(fit.n), operator.add)

    def value(self, fit: FitProblem, correct: Counts) -> Fraction:
        return sum(map(Fraction, correct, fit.n), Fraction(0))


class Liu(Method):
    """The product of s / n."""

    gives_up = False

    def objective(self, fit: FitProblem) -> Objective:
        return Objective(
            fit.rule, fit.n, [_LinearWeight(1, start=0)] * len(fit.n), [0] * len(fit.n)
        )

    def value(self, fit: FitProblem, correct: Counts) -> Fraction:
        return math.prod(map(Fraction, correct, fit.n), start=Fraction(1))


@dataclass(frozen=True, kw_only=True)
class MinimumProportion(Method):
    """Of two groups, the other's s / n, while this `group` has at least `share` right."""

    group: int
    share: Fraction

    def objective(self, fit: FitProblem) -> Objective:
        weights, shifts = [_LinearWeight(1, start=0)] * 2, [1, 1]
        weights[self.group] = _LinearWeight(1, start=0, most=1)
        shifts[self.group] = 1 - required(self.share, fit.n[self.group])
        return Objective(fit.rule, fit.n, weights, shifts)

    def value(self, fit: FitProblem, correct: Counts) -> Fraction:
        return Fraction(correct[1 - self.group], fit.n[1 - self.group])


class Pairwise(JointProbability):
    """2-NPI-L on each pair of neighbouring groups alone. `pairwise.py` joins the pairs."""


@dataclass(frozen=True)
class _LinearWeight:
    """`start` + `slope` * k, kept from 0 to `most`."""

    slope: int
    start: int
    most: float = math.inf

    def __getitem__(self, k: int) -> int:
        return int(max(0, min(self.start + self.slope * k, self.most)))


@dataclass(frozen=True)
class _Scaled:
    """A tail over the common denominator, plus 1 so that no weight rules a choice out."""

    tail: TailTable
    factor: int

    def __getitem__(self, k: int) -> int:
        return self.tail[k] * self.factor + 1  # type: ignore[no-any-return]


LOWER = JointProbability("lower", "the lower probability", "NPI-L", "lower")
UPPER = JointProbability("upper", "the upper probability", "NPI-U", "upper")
METHODS = {
    method.name: method
    for method in (
        LOWER,
        UPPER,
        YoudenIndex("youden", "the sum of the shares right, as Youden's index does"),
        ProbabilitySum("npi-youden", "the sum of the lower probabilities", "NPI-Y-L", "lower"),
        ProbabilitySum(
            "npi-youden-upper", "the sum of the upper probabilities", "NPI-Y-U", "upper"
        ),
        Liu("liu", "the product of the shares right"),
        Pairwise("pairwise", "the lower probability of each pair of neighbouring groups alone"),
    )
}
_SHARES = ("specificity", "sensitivity")


def find_method(name: object, rule: Rule) -> Method:
    """The method of that name, such as `"youden"` or `"specificity=0.9"`, if it suits the rule."""
    kind, _, typed = (part.strip() for part in str(name).partition("="))
    if kind in _SHARES and typed:
        if len(rule.sides) > 1:
            raise InputError(f"a least {kind} needs two groups and one threshold")
        group, share = _SHARES.index(kind), proportion(typed, f"the least {kind}")
        aim = f"the {_SHARES[1 - group]}, at a {kind} of at least {number_text(share)}"
        return MinimumProportion(f"{kind}={number_text(share)}", aim, group=group, share=share)
    if not isinstance(name, str) or name not in METHODS:
        raise unknown("threshold method", name, [*METHODS, *(f"{s}=0.9" for s in _SHARES)])
    if isinstance(METHODS[name], Pairwise) and rule.inside is not None:
        raise InputError("pairwise thresholds need ordered groups, not one inside an interval")
    return METHODS[name]
