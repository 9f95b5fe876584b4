"""Which of two tests is better: by the NPI bounds, and by a test of significance."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Generic, get_args

from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.measure import Measure
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.rows import RowT
from npi_exact.core.arithmetic import AnyBounds, Probability, greater
from npi_exact.core.equations import Indication, indication
from npi_exact.core.row import Row, on_first_use
from npi_exact.report import fields
from npi_exact.stats.wald import Difference

_Indication = Annotated[Indication, fields.choice(*get_args(Indication))]


@dataclass(frozen=True)
class Conclusion:
    """Which of two tests is better, if either, and how strongly: Equations (10) to (12).

    Attributes
    ----------
    indication : {"strong", "weak", "none"}
        Strong if one test's lower probability exceeds the other's upper. Weak if, short of that,
        its lower and its upper probability both exceed the other's.
    better : str or None
        The better test, or None if there is no indication.
    """

    indication: _Indication
    better: fields.OptionalText


def conclusion(tests: tuple[str, str], a: AnyBounds, b: AnyBounds) -> Conclusion:
    """The indication between two tests that have these bounds."""
    first, second = tests
    # An indication needs the larger lower probability, so only one direction is possible.
    leader, winner, loser = (first, a, b) if greater(a.lower, b.lower) else (second, b, a)
    strength = indication(winner, loser)
    return Conclusion(strength, None if strength == "none" else leader)


@dataclass(frozen=True, eq=False)
class SignificanceTest(Generic[RowT]):
    """The test of whether two diagnostic tests differ in a measure."""

    measure: Measure[RowT, object]
    inference: Inference
    a: RowT
    b: RowT

    @cached_property
    def difference(self) -> Difference:
        """The measure of a less that of b."""
        return self.measure.difference(self.inference, self.a, self.b)

    @property
    def ahead(self) -> str | None:
        """The test whose observed measure is the better, if either's is."""
        observed = map(self.measure.observed, (self.a, self.b))
        return conclusion((self.a.test, self.b.test), *observed).better

    @property
    def significantly_ahead(self) -> str | None:
        """The test that the difference favours, if that is significant."""
        if not self.difference.is_significant:
            return None
        return self.a.test if self.difference.estimate > 0 else self.b.test

    @property
    def confirms_lead(self) -> bool:
        """Whether the test that is ahead is significantly so."""
        ahead = self.ahead
        return ahead is not None and ahead == self.significantly_ahead


@dataclass(frozen=True, eq=False, repr=False)
class TestedRow(Row, Generic[RowT]):
    """A row about two tests, with the significance of their difference unless it is NPI alone."""

    _significance: SignificanceTest[RowT] | None = field(default=None, kw_only=True)

    @on_first_use
    def p_value(self) -> fields.Approximation:
        return self._significance.difference.p_value if self._significance else None

    @on_first_use
    def firm(self) -> fields.OptionalFlag:
        return self._significance.confirms_lead if self._significance else None


@dataclass(frozen=True, eq=False, repr=False)
class Verdict(TestedRow[Performance[Probability]]):
    """The conclusion on two tests under one criterion.

    Attributes
    ----------
    tests : tuple of str
        The names of the two tests.
    m : tuple of int
        The number of future individuals in each group.
    required : tuple of int or None
        How many of each group's m must be diagnosed correctly. A criterion of one's own has None.
    indication : {"strong", "weak", "none"}
        Strong if one test's lower probability exceeds the other's upper. Weak if, short of that,
        its lower and its upper probability both exceed the other's.
    better : str or None
        The better test, or None if there is no indication.
    p_value : float or None
        The two-sided p-value of the difference between the tests, at their thresholds.
    firm : bool or None
        Whether that is at most 0.05, in favour of the `better` test. Both are None for NPI alone.
    """

    tests: fields.Pair
    m: fields.FutureSizes
    required: fields.OptionalRequiredCounts
    indication: _Indication
    better: fields.OptionalText


def verdict(
    a: Performance[Probability],
    b: Performance[Probability],
    significance: SignificanceTest[Performance[Probability]] | None = None,
) -> Verdict:
    """The verdict on two tests under the same criterion."""
    tests = a.test, b.test
    by_bounds = conclusion(tests, a.bounds, b.bounds)
    return Verdict(
        tests, a.m, a.required, by_bounds.indication, by_bounds.better, _significance=significance
    )
