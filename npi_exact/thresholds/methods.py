"""The ways to choose thresholds. Each says what to maximise, and the one search does the rest.

Coolen-Maturi, T., Coolen, F. P. A. and Alabdulhadi, M. H. (2020). Nonparametric predictive
inference for diagnostic test thresholds. Communications in Statistics - Theory and Methods 49,
697-725.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, Literal, NamedTuple, TypeAlias

from npi_exact.core import equations, orderings, own_functions, parsing
from npi_exact.core.arithmetic import Arithmetic, Tails, TailTable
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.decimals import number_text
from npi_exact.core.integers import fraction
from npi_exact.core.own_criterion import AnyCriterion, OwnCriterion
from npi_exact.core.own_functions import FunctionOfCounts
from npi_exact.errors import InputError, unknown
from npi_exact.thresholds.candidates import Choice, counts_below
from npi_exact.thresholds.scores import CountScore, CriterionBound, FunctionScore

# Any least specificity or sensitivity works, but a `Literal` can only list the usual ones.
_MethodName: TypeAlias = Literal[
    "lower", "upper", "youden", "npi-youden", "npi-youden-upper", "liu", "pairwise",
    "specificity=0.8", "specificity=0.85", "specificity=0.9", "specificity=0.95",
    "sensitivity=0.8", "sensitivity=0.85", "sensitivity=0.9", "sensitivity=0.95",
    "specificity=0.99", "sensitivity=0.99",
]  # fmt: skip
ThresholdMethod: TypeAlias = _MethodName | FunctionOfCounts
GroupCounts: TypeAlias = tuple[int, ...]
# An integer, or on the float path an estimate that compares as the exact value does.
Score: TypeAlias = Any


@dataclass(frozen=True)
class Objective:
    """A group with s correct observations scores `weights[s + shift]`, and the scores `combine`.

    Weights rise with s. If they multiply they are log-concave, and positive from index 1 on. If
    they add they are positive and concave, or else convex up to their `inflections` and concave
    after. The objective `is_linear` if they add, and rise in equal steps from index 0 on.
    """

    rule: Rule
    n: GroupCounts
    weights: Tails
    shifts: Sequence[int]
    combine: Callable[[Score, Score], Score] = operator.mul
    inflections: Sequence[int] = ()
    is_linear: bool = False

    @property
    def identity(self) -> int:
        """The score of no group at all."""
        return 0 if self.combine is operator.add else 1

    def score(self, correct: Sequence[int]) -> Score:
        """The objective's value at these correct counts."""
        groups = zip(self.weights, correct, self.shifts, strict=True)
        return reduce(self.combine, [weights[s + shift] for weights, s, shift in groups])

    def score_at(self, choice: Choice) -> Score:
        """The objective's value at a choice of thresholds."""
        return self.score(self.rule.correct(counts_below(choice), self.n))


class FitProblem(NamedTuple):
    """What thresholds are fitted to: groups of `n`, under a rule, and perhaps for a criterion."""

    rule: Rule
    n: GroupCounts
    criterion: AnyCriterion | None
    arithmetic: Arithmetic

    def shifts(self, bound: equations.Bound) -> GroupCounts:
        """Each group's k, less its correct count."""
        shifts: GroupCounts = getattr(_with_none_correct(self.rule), bound)
        return shifts


@lru_cache
def _with_none_correct(rule: Rule) -> equations.Intervals:
    """Each group's k at a correct count of 0. A k rises by 1 with each further count."""
    return equations.intervals(rule, [0] * len(rule.positions))


@dataclass(frozen=True)
class Method:
    """A method's `name`, what it `maximises` in words, and what it is `published_as`."""

    name: str
    maximises: str
    published_as: str = ""

    needs_criterion = False
    # Whether an optimum can leave a group's segment empty.
    allows_empty_segment = True
    # Of the optima that are still tied then, the paper's methods take the earliest, and the
    # others the middle one.
    takes_earliest = False

    @property
    def tie_break(self) -> "Method":
        """What decides among equal maxima. The product of the proportions favours no group."""
        return LIU

    def objective(self, problem: FitProblem) -> Objective:
        """What the search is to maximise, as a weight for each group's correct count."""
        raise NotImplementedError

    def value(self, problem: FitProblem, correct: GroupCounts) -> Fraction:
        """The maximised value at these counts, for a method that does not maximise a bound."""
        raise NotImplementedError


@dataclass(frozen=True)
class JointProbability(Method):
    """The joint lower or upper probability of the criterion."""

    bound: equations.Bound = "lower"
    needs_criterion = takes_earliest = True

    @property
    def allows_empty_segment(self) -> bool:  # type: ignore[override]
        return self.bound == "upper"

    @property
    def tie_break(self) -> Method:
        return LOWER if self.bound == "upper" else UPPER

    def objective(self, problem: FitProblem) -> Objective:
        assert isinstance(problem.criterion, Criterion)
        tails = problem.arithmetic.tails(problem.n, problem.criterion)
        return Objective(problem.rule, problem.n, tails, problem.shifts(self.bound))


@dataclass(frozen=True)
class ProbabilitySum(Method):
    """The sum of the groups' lower or upper probabilities."""

    bound: equations.Bound = "lower"
    needs_criterion = True

    def objective(self, problem: FitProblem) -> Objective:
        """Each group's Equation (3) over a common denominator, so that integers add.

        If every m is 1, a probability is k / (n + 1), which is linear.
        """
        tails = self._tails(problem)
        common = math.lcm(*(tail.total for tail in tails))
        weights = [_ScaledTail(tail, common // tail.total) for tail in tails]
        inflections = [tail.inflection for tail in tails]
        assert isinstance(problem.criterion, Criterion)
        is_linear = {*problem.criterion.m, *problem.criterion.required} == {1}
        shifts = problem.shifts(self.bound)
        return Objective(
            problem.rule, problem.n, weights, shifts, operator.add, inflections, is_linear
        )

    def value(self, problem: FitProblem, correct: GroupCounts) -> Fraction:
        groups = zip(self._tails(problem), correct, problem.shifts(self.bound), strict=True)
        return sum((fraction(t[s + shift], t.total) for t, s, shift in groups), Fraction(0))

    def _tails(self, problem: FitProblem) -> list[orderings.Tail]:
        assert isinstance(problem.criterion, Criterion)
        return problem.arithmetic.exact_tails(problem.n, problem.criterion)


class YoudenIndex(Method):
    """The sum of s / n. A group of nobody adds nothing."""

    def objective(self, problem: FitProblem) -> Objective:
        common = math.lcm(*filter(None, problem.n))
        # Over the common denominator, s / n is s (common / n). The start only keeps weights
        # positive.
        weights = [_LinearWeight(common // n if n else 0, start=common + 1) for n in problem.n]
        return Objective(
            problem.rule, problem.n, weights, [0] * len(problem.n), operator.add, is_linear=True
        )

    def value(self, problem: FitProblem, correct: GroupCounts) -> Fraction:
        return sum(map(Fraction, correct, problem.n), Fraction(0))


class Liu(Method):
    """The product of s / n."""

    allows_empty_segment = False

    def objective(self, problem: FitProblem) -> Objective:
        return Objective(
            problem.rule,
            problem.n,
            [_LinearWeight(1, start=0)] * len(problem.n),
            [0] * len(problem.n),
        )

    def value(self, problem: FitProblem, correct: GroupCounts) -> Fraction:
        return math.prod(map(Fraction, correct, problem.n), start=Fraction(1))


@dataclass(frozen=True, kw_only=True)
class MinimumProportion(Method):
    """Maximise the other group's s / n, while this `group` has a `minimum` proportion right."""

    group: int
    minimum: Fraction

    def objective(self, problem: FitProblem) -> Objective:
        # The objective is a product. The constrained group's factor is 1 once it has enough right,
        # and 0 before. The other's is s + 1, so that it is never 0.
        weights, shifts = [_LinearWeight(1, start=0)] * 2, [1, 1]
        weights[self.group] = _LinearWeight(1, start=0, most=1)
        shifts[self.group] = 1 - parsing.required(self.minimum, problem.n[self.group])
        return Objective(problem.rule, problem.n, weights, shifts)

    def value(self, problem: FitProblem, correct: GroupCounts) -> Fraction:
        return Fraction(correct[1 - self.group], problem.n[1 - self.group])


class Pairwise(JointProbability):
    """2-NPI-L on each pair of neighbouring groups alone. `PairwiseFitter` joins the pairs."""


@dataclass(frozen=True)
class OwnBound(JointProbability):
    """The lower or upper probability of a researcher's own criterion. Tests share its scores."""

    _scores: dict[object, CriterionBound] = field(default_factory=dict, compare=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return OwnBound, (self.name, self.maximises, self.published_as, self.bound)

    def scores(self, problem: FitProblem) -> tuple[CountScore, CountScore]:
        """What is maximised, and then what decides among equal maxima."""
        first, second = ("lower", "upper") if self.bound == "lower" else ("upper", "lower")
        return self.score(problem, first), self.score(problem, second)

    def score(self, problem: FitProblem, bound: Any) -> CriterionBound:
        """One bound of the problem's criterion, as a function of the correct counts."""
        assert isinstance(problem.criterion, OwnCriterion)
        if (key := (problem.criterion, problem.n, bound)) not in self._scores:
            self._scores[key] = CriterionBound(problem.criterion, problem.n, problem.shifts(bound))
        return self._scores[key]


@dataclass(frozen=True)
class OwnRule(Method):
    """A researcher's own function of the correct counts. Tests of one size share its values."""

    function: FunctionOfCounts | None = None
    _scores: dict[GroupCounts, FunctionScore] = field(
        default_factory=dict, compare=False, repr=False
    )

    @classmethod
    def of(cls, function: FunctionOfCounts) -> "OwnRule":
        """The method that maximises a researcher's function, under that function's name."""
        name = own_functions.name_of(function)
        # A row's `method` must not pass for one of the package's own.
        name += "()" * (name in (*METHODS, "given", "counts"))
        aim = f"the function {own_functions.description(function)}"
        return cls(name, aim, function=function)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle cannot hold a lambda, so it has only the values that were worked out."""
        return OwnRule, (self.name, self.maximises, "", None, self._scores)

    def scores(self, problem: FitProblem) -> tuple[CountScore, CountScore]:
        """The function, and then the product of the counts, as for Youden's index."""
        score = self._scores.setdefault(problem.n, FunctionScore(self.function, problem.n))
        return score, FunctionScore(lambda correct, _: math.prod(correct), problem.n)

    def exact_value(self, n: GroupCounts, correct: GroupCounts) -> Fraction | None:
        """The function's value at counts that were tried, unless that is a float."""
        value = self._scores[n].values[correct]
        return Fraction(value) if isinstance(value, int | Fraction) else None


@dataclass(frozen=True)
class _LinearWeight:
    """`start` + `slope` * k, kept from 0 to `most`."""

    slope: int
    start: int
    most: float = math.inf

    def __getitem__(self, k: int) -> int:
        weight = self.start + self.slope * k
        return int(0 if weight < 0 else self.most if weight > self.most else weight)


@dataclass(frozen=True)
class _ScaledTail:
    """A tail over the common denominator, plus 1 so that no weight rules a choice out."""

    tail: TailTable
    factor: int

    def __getitem__(self, k: int) -> int:
        return self.tail[k] * self.factor + 1  # type: ignore[no-any-return]


LOWER = JointProbability("lower", "the lower probability", "NPI-L", "lower")
UPPER = JointProbability("upper", "the upper probability", "NPI-U", "upper")
LIU = Liu("liu", "the product of the proportions correctly classified")
METHODS = {
    method.name: method
    for method in (
        LOWER,
        UPPER,
        YoudenIndex("youden", "Youden's index, the sum of the proportions correctly classified"),
        ProbabilitySum("npi-youden", "the sum of the lower probabilities", "NPI-Y-L", "lower"),
        ProbabilitySum(
            "npi-youden-upper", "the sum of the upper probabilities", "NPI-Y-U", "upper"
        ),
        LIU,
        Pairwise("pairwise", "the lower probability of each pair of neighbouring groups alone"),
    )
}
_CONSTRAINED = ("specificity", "sensitivity")


def find_method(name: object, rule: Rule) -> Method:
    """The method of that name, such as `"youden"` or `"specificity=0.9"`, if it suits the rule.

    A function is a method too.
    """
    if isinstance(name, Method):
        return name
    if callable(name):
        return OwnRule.of(name)
    kind, _, typed = (part.strip() for part in str(name).partition("="))
    if kind in _CONSTRAINED and typed:
        if len(rule.sides) > 1:
            raise InputError(f"a least {kind} needs two groups and one threshold")
        group, minimum = _CONSTRAINED.index(kind), parsing.proportion(typed, f"the least {kind}")
        aim = f"the {_CONSTRAINED[1 - group]}, at a {kind} of at least {number_text(minimum)}"
        return MinimumProportion(
            f"{kind}={number_text(minimum)}", aim, group=group, minimum=minimum
        )
    if not isinstance(name, str) or name not in METHODS:
        raise unknown("threshold method", name, [*METHODS, *(f"{s}=0.9" for s in _CONSTRAINED)])
    if isinstance(METHODS[name], Pairwise) and rule.inside is not None:
        raise InputError("pairwise thresholds need ordered groups, not one inside an interval")
    return METHODS[name]


def for_own_criterion(method: Method) -> Method:
    """Adapt a method to a researcher's own criterion, which has no required counts."""
    if method.name in ("lower", "upper") and isinstance(method, JointProbability):
        return (
            method
            if isinstance(method, OwnBound)
            else OwnBound(method.name, method.maximises, "", method.bound)
        )
    if method.needs_criterion:
        raise InputError(
            f"the thresholds {method.name!r} need proportions, not a criterion of your own"
        )
    return method


def middle_optimum(count: Any, position: Callable[[Any], Any]) -> Any:
    """Which of `count` tied optima to take, from 0. It works on arrays of counts too.

    Of two middle ones, the parity of the first one's `position` in the sorted data decides, so that
    on the whole neither side is favoured.
    """
    first = (count - 1) // 2
    return first + (count % 2 == 0) * (position(first) % 2)
