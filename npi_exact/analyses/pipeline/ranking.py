"""The order of the tests by a measure, and what to expect of the first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypedDict, TypeVar

from npi_exact.analyses.pipeline.chance import AgainstChance
from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.measure import Measure
from npi_exact.analyses.pipeline.plan import PlannedResult
from npi_exact.analyses.pipeline.rows import OptionalInterval, RowOfTest, by_test
from npi_exact.analyses.pipeline.validation import FirstCounts
from npi_exact.analyses.pipeline.verdicts import SignificanceTest
from npi_exact.core.arithmetic import AnyBounds, sortable
from npi_exact.core.equations import indication
from npi_exact.core.row import Row, on_first_use
from npi_exact.report import fields
from npi_exact.stats.out_of_bag import interval_after_choice

# A ranking's rows, and its first test's corrected figures. A user may leave both unsaid.
if TYPE_CHECKING:
    import typing_extensions

    RowT = typing_extensions.TypeVar("RowT", bound=RowOfTest, default=Any)
    CorrectedT = typing_extensions.TypeVar("CorrectedT", default=Any)
else:
    RowT, CorrectedT = TypeVar("RowT"), TypeVar("CorrectedT")


@dataclass(frozen=True)
class CombinationLead:
    """A combination set against a ranking's test, by the corrected figures of both.

    Attributes
    ----------
    test : str
        The combination's name.
    is_ahead : bool
        Whether its figures are the better.
    p_value : float or None
        The two-sided p-value of the difference: the larger of those with and without allowing for
        the choice of that test, or 1 if they point opposite ways. None if nothing was resampled.
    """

    test: fields.Text
    is_ahead: fields.Flag
    p_value: fields.Approximation


# Its type is that of the measure, and so `rankings_field` has its schema.
_CORRECTED = fields.optional(fields.FieldSerializer({"type": "object"}, fields.to_json))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Row, Generic[RowT, CorrectedT]):
    """The order of the tests for one m, and what to expect of the first.

    The attributes from `firm` on lie outside NPI, and are None with `held_out=False`.

    Attributes
    ----------
    m : tuple of int
        The number of future individuals in each group.
    order : tuple of str
        The tests, from the largest lower probability down. `totals` ranks them by the observed
        weighted total, `accuracy` by Youden's index, and `roc` by the empirical AUC or VUS.
    unbeaten : tuple of str
        The tests over which no other has a weak or a strong indication, or a larger observed value.
    test : str
        The test to which the rest applies: the first that is no combination or, in a validation,
        the first data set's.
    leaders : tuple of str
        The single tests that are unbeaten by any other single test.
    firm : bool or None
        Whether it is ahead of, and significantly better than, every other single test.
    rival : str or None
        The other test over which its lead is the least significant.
    p_value : float or None
        The two-sided p-value of that lead.
    beats_chance : bool or None
        Whether it is significantly better than chance, allowing for the number of tests.
    held_out : HeldOut, Area or None
        Its figures, corrected for its being chosen too. In `roc` they are its AUC or VUS. None if
        nothing was chosen or resampled, and in `totals`.
    interval : ConfidenceInterval or None
        A 95% confidence interval, with the lower end of that about `held_out` and the upper end of
        the test's own. `totals` has none.
    combinations : tuple of CombinationLead or None
        Each combination against that test.
    """

    m: fields.FutureSizes
    order: fields.Texts
    unbeaten: fields.Texts
    test: fields.Text = ""
    leaders: fields.Texts = ()
    _measure: Measure[RowT, CorrectedT]
    _rows: Mapping[str, RowT]
    _inference: Inference | None

    @on_first_use
    def firm(self) -> fields.OptionalFlag:
        return self._is_confirmed(self._closest) if self._closest else None

    @on_first_use
    def rival(self) -> fields.OptionalText:
        return self._closest.b.test if self._closest else None

    @on_first_use
    def p_value(self) -> fields.Approximation:
        return self._closest.difference.p_value if self._closest else None

    @on_first_use
    def beats_chance(self) -> fields.OptionalFlag:
        chance = self._inference.chance if self._inference else None
        return self.test in chance.better if chance else None

    @on_first_use
    def held_out(self) -> Annotated[CorrectedT | None, _CORRECTED]:
        if self._inference is None:
            return None
        return self._measure.held_out_of_first(self._inference, self._rows[self.test])

    @on_first_use
    def interval(self) -> OptionalInterval:
        if self._inference is None:
            return None
        row = self._rows[self.test]
        uncorrected = self._measure.interval(self._inference, row)
        as_chosen = self._measure.interval(self._inference, row, was_chosen=True)
        return interval_after_choice(as_chosen, uncorrected) if as_chosen and uncorrected else None

    @on_first_use
    def combinations(
        self,
    ) -> Annotated[
        tuple[CombinationLead, ...] | None, fields.optional(fields.rows(CombinationLead))
    ]:
        if (inference := self._inference) is None:
            return None
        return tuple(self._lead_of(name, inference) for name in inference.plan.study.combinations)

    @cached_property
    def _closest(self) -> SignificanceTest[RowT] | None:
        """The ranking's test against the single test over which its lead is least significant."""
        if (inference := self._inference) is None:
            return None
        against_each = [
            SignificanceTest(self._measure, inference, self._rows[self.test], self._rows[other])
            for other in self.order
            if other != self.test and other not in inference.plan.study.combinations
        ]
        # An unconfirmed lead sorts first, and then the smaller test statistic.
        return min(
            against_each,
            key=lambda pair: (self._is_confirmed(pair), pair.difference.statistic),
            default=None,
        )

    def _is_confirmed(self, pair: SignificanceTest[RowT]) -> bool:
        return pair.ahead == self.test and pair.confirms_lead

    def _lead_of(self, combination: str, inference: Inference) -> CombinationLead:
        """Compare a combination with the ranking's test.

        That test's own figures err high, as it was chosen, and those that allow for its choice err
        low. So a combination must differ from it, in the same direction, by both, and the p-value
        is the larger of the two.
        """
        rows = self._rows[combination], self._rows[self.test]
        over_own = self._measure.difference(inference, *rows)
        over_chosen = self._measure.difference(inference, *rows, b_was_chosen=True)
        p_value = over_own.p_value
        if p_value is not None and over_chosen.p_value is not None:
            agree = over_own.estimate * over_chosen.estimate > 0
            p_value = max(p_value, over_chosen.p_value) if agree else 1.0
        return CombinationLead(combination, over_chosen.estimate > 0, p_value)


def rankings_field(ranking_type: type, held_out_type: type) -> fields.FieldSerializer:
    """The serializer of a result's `rankings`, whose `held_out` has the type of its measure."""
    ranking, held_out = fields.record(ranking_type), fields.optional(fields.record(held_out_type))
    schema = ranking.schema | {"properties": {"held_out": held_out.schema}}
    return fields.each(replace(ranking, schema=schema))


class RankingFields(TypedDict, Generic[RowT, CorrectedT]):
    """The fields of a `Ranking`, to which a subclass may add."""

    m: tuple[int, ...]
    order: tuple[str, ...]
    unbeaten: tuple[str, ...]
    test: str
    leaders: tuple[str, ...]
    _measure: Measure[RowT, CorrectedT]
    _rows: Mapping[str, RowT]
    _inference: Inference | None


def best_first(bounds: Mapping[str, AnyBounds]) -> tuple[str, ...]:
    """The tests from the largest lower bound down. The upper bound settles a tie."""

    def key(test: str) -> tuple[object, object]:
        return sortable(bounds[test].lower), sortable(bounds[test].upper)

    return tuple(sorted(bounds, key=key, reverse=True))


def unbeaten(order: Sequence[str], bounds: Mapping[str, AnyBounds]) -> tuple[str, ...]:
    """The tests over which no other has an indication. Their `order` is that of `best_first`.

    To beat a test takes a larger lower bound. Among the tests that have one, that with the largest
    upper bound will do so if any does, and so only it is kept, as the champion.
    """
    tests: list[str] = []
    champion = None
    for _, tied in groupby(order, lambda test: bounds[test].lower):
        survivors = [
            test for test in tied if not champion or indication(champion, bounds[test]) == "none"
        ]
        champion = bounds[survivors[0]] if survivors else champion
        tests += survivors
    return tuple(tests)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class RankedResult(PlannedResult, Generic[RowT, CorrectedT]):
    """A result that ranks its tests by a measure. `_inference` is None for NPI alone."""

    _measure: Measure[RowT, CorrectedT]
    _inference: Inference | None
    _ranks_tests: ClassVar[bool] = True

    @property
    def chance(
        self,
    ) -> Annotated[AgainstChance | None, fields.optional(fields.record(AgainstChance))]:
        """Which tests are better than chance, and whose data run the other way."""
        return self._inference.chance if self._inference else None

    @cached_property
    def rankings(self) -> tuple[Ranking[RowT, CorrectedT], ...]:
        """A `Ranking` for each m. Each analysis declares the type of its own."""
        raise NotImplementedError

    def _measured_rows(self) -> Sequence[RowT]:
        """The rows that the measure reads: one for each test and m, test by test."""
        raise NotImplementedError

    @cached_property
    def _measured_by_test(self) -> dict[str, list[RowT]]:
        return by_test(self._measured_rows())

    def _ranked_at_each_m(self) -> list[RankingFields[RowT, CorrectedT]]:
        """The fields of a `Ranking` for each step of the sweep."""
        steps = zip(self.plan.m, zip(*self._measured_by_test.values(), strict=True), strict=True)
        return [self._ranked(m, rows, self._inference) for m, rows in steps]

    def _ranked(
        self, m: tuple[int, ...], rows: Sequence[RowT], inference: Inference | None
    ) -> RankingFields[RowT, CorrectedT]:
        """Order each test's row for one m. A validation keeps the first data set's test."""
        observed = {row.test: self._measure.observed(row) for row in rows}
        order = best_first(observed)
        single = [test for test in order if test not in self.study.combinations]
        leaders = unbeaten(single, observed)
        return RankingFields(
            m=m,
            order=order,
            unbeaten=unbeaten(order, observed) if self.study.combinations else leaders,
            test=self.plan.chosen_before(m) or leaders[0],
            leaders=leaders,
            _measure=self._measure,
            _rows={row.test: row for row in rows},
            _inference=inference,
        )

    def _measured_at(self, ranking: Ranking[RowT, CorrectedT]) -> list[RowT]:
        """Each test's row in a ranking."""
        step = self.plan.m.index(ranking.m)
        return [rows[step] for rows in self._measured_by_test.values()]

    def _significance(self, a: RowT, b: RowT) -> SignificanceTest[RowT] | None:
        return SignificanceTest(self._measure, self._inference, a, b) if self._inference else None

    def _p_value(self, ranking: Ranking[RowT, CorrectedT], a: RowT, b: RowT) -> float | None:
        """The p-value of two tests' difference. A combination's from the first is the ranking's."""
        for lead in ranking.combinations or ():
            if {lead.test, ranking.test} == {a.test, b.test}:
                return lead.p_value
        significance = self._significance(a, b)
        return significance.difference.p_value if significance else None

    def _places(self, rows: Sequence[RowT]) -> dict[str, int]:
        """Each test's place among these rows of one m, from 1. Equal tests share a place."""
        observed = {row.test: self._measure.observed(row) for row in rows}
        places: dict[str, int] = {}
        for _, tied in groupby(best_first(observed), observed.__getitem__):
            places |= dict.fromkeys(tied, len(places) + 1)
        return places

    def _ranking_for(self, m: tuple[int, ...]) -> Ranking[RowT, CorrectedT]:
        """The ranking for this m or, if that is not in the sweep, the last."""
        return next((ranking for ranking in self.rankings if ranking.m == m), self.rankings[-1])

    def _preferred_tests(self, m: tuple[int, ...]) -> tuple[str, ...]:
        ranking = self._ranking_for(m)
        return ranking.test, *ranking.order

    def _first_counts(self, test: str, m: tuple[int, ...]) -> FirstCounts | None:
        """A test's corrected counts here, as a validation on other data needs them."""
        step = self.plan.m.index(m) if m in self.plan.m else -1
        row, inference = self._rows_by_test[test][step], self._inference
        corrected = inference.held_out(test, row.criterion) if inference else None
        if corrected is None:
            # Without resamples, only a test that was fixed in advance has counts free of optimism.
            if test not in self.plan.given or test in self.study._fitted_combinations:
                return None
            corrected = tuple(map(Fraction, row.correct))
        was_chosen = len(self.study._single_tests) > 1 and not self.plan.is_validation
        if not (was_chosen and test == self._ranking_for(m).test):
            return FirstCounts(row.n, corrected, corrected)
        if not (inference and inference.resampler):
            # This test was chosen among several, and there are no resamples to correct for that.
            return FirstCounts(row.n, corrected, None)
        inference, measured = inference.under(row.criterion), self._measured_by_test[test][step]
        return FirstCounts(row.n, corrected, self._measure.counts_of_first(inference, measured))
