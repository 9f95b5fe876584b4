"""How many resamples a request can afford, and what to say if it can afford none."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from npi_exact import limits
from npi_exact.core import parsing
from npi_exact.core.criterion import Rule
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.errors import Advice, option, option_context, short_repr
from npi_exact.thresholds.fitting import ThresholdSelector


class ResamplingWork(NamedTuple):
    """The work of a request's bootstrap, in the units of `limits`.

    Each resample takes so many `fits` of a test. A fit searches for the rule's number of
    `thresholds` among the test's `people`, once for each m in `sizes`. `weight_fitting` is the
    further work of fitting the combinations' weights, and `exhaustive_search` that of trying every
    choice of thresholds for a function of the user's own.
    """

    people: dict[str, int]
    thresholds: int
    sizes: list[int]
    fits: int
    weight_fitting: int = 0
    exhaustive_search: int = 0

    @classmethod
    def of(
        cls,
        rule: Rule,
        selectors: Sequence[ThresholdSelector],
        criteria: Mapping[str, Sequence[AnyCriterion]],
        fits: int,
    ) -> "ResamplingWork":
        """The work of fitting these tests to their criteria, `fits` times in each resample."""
        sizes = [max(criterion.m) for criterion in criteria[selectors[0].test]]
        # Thresholds that do not depend on the criterion are found once for the whole sweep.
        sizes = sizes if any(selector.needs_criterion for selector in selectors) else [max(sizes)]
        people = {selector.test: sum(selector.n) for selector in selectors}
        exhaustive_search = max(
            limits.exhaustive_work(selector.choices_tried, selector.n) for selector in selectors
        )
        return cls(people, len(rule.sides), sizes, fits, exhaustive_search=exhaustive_search)

    @property
    def per_resample(self) -> int:
        work = limits.resampling_work(max(self.people.values()), self.thresholds, self.sizes)
        return (work + self.exhaustive_search * len(self.sizes)) * max(
            self.fits, 1
        ) + self.weight_fitting

    @property
    def most_resamples(self) -> int:
        """The most resamples that a user may ask for."""
        return min(limits.RESAMPLING_WORK // self.per_resample, limits.MOST_RESAMPLES)

    def default(self) -> dict[str, int] | None:
        """Each test's default number of resamples, or None if the whole would be too much work.

        A test's number depends on its own size alone, so adding a test changes no other's figures.
        """
        by_test = {t: limits.default_resamples(n, self.thresholds) for t, n in self.people.items()}
        fewest = min(by_test.values())
        return by_test if 0 < fewest * self.per_resample <= limits.DEFAULT_RESAMPLING_WORK else None

    @option_context("resample")
    def checked(self, typed: int) -> dict[str, int]:
        """The typed number of resamples, for each test, if it is within the limits."""
        resamples = parsing.whole(typed, "the number of resamples", least=limits.FEWEST_RESAMPLES)
        limits.check_limit(
            resamples, self.most_resamples, "these data, tests and m allow at most {} resamples"
        )
        return dict.fromkeys(self.people, resamples)

    def note(self) -> Advice:
        """The note that says why nothing is resampled.

        It tries the request without each of its costs in turn, and names the first that is to
        blame.
        """
        test, people = max(self.people.items(), key=lambda item: item[1])
        if not limits.default_resamples(people, self.thresholds):
            cause = f"The {people:,} people of {short_repr(test)} are too many"
        elif self._replace(weight_fitting=0).default():
            cause = f"With {people:,} people, the combined tests are too many"
        elif self._replace(sizes=[max(self.sizes)]).default():
            cause = f"A sweep over {len(self.sizes):,} values of m is too long"
        elif self._replace(exhaustive_search=0).default():
            cause = "Your own function has too many choices of thresholds"
        elif self._replace(sizes=[1]).default():
            cause = f"With {people:,} people, m = {max(self.sizes):,} is too large"
        else:
            cause = f"{len(self.people):,} tests on {people:,} people are too many"
        note = f"{cause} to resample by default, so nothing is corrected for optimism."
        if self.most_resamples >= limits.FEWEST_RESAMPLES:
            note += f" To resample, give {option('resample', str(limits.FEWEST_RESAMPLES))}."
        return Advice(note)
