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
    """A request's resampling: so many `fits` of a test, each with searches for these `sizes`.

    `weighing` is the work of fitting its combinations' weights to one resample. An exhaustive
    search adds the work of `trying` every choice of thresholds.
    """

    people: dict[str, int]
    thresholds: int
    sizes: list[int]
    fits: int
    weighing: int = 0
    trying: int = 0

    @classmethod
    def of(
        cls,
        rule: Rule,
        selectors: Sequence[ThresholdSelector],
        criteria: Mapping[str, Sequence[AnyCriterion]],
        fits: int,
    ) -> "ResamplingWork":
        sizes = [max(criterion.m) for criterion in criteria[selectors[0].test]]
        sizes = sizes if any(each.needs_criterion for each in selectors) else [max(sizes)]
        people = {each.test: sum(each.n) for each in selectors}
        trying = max(limits.exhaustive_work(each.choices_tried, each.n) for each in selectors)
        return cls(people, len(rule.sides), sizes, fits, trying=trying)

    @property
    def per_resample(self) -> int:
        work = limits.resampling_work(max(self.people.values()), self.thresholds, self.sizes)
        return (work + self.trying * len(self.sizes)) * max(self.fits, 1) + self.weighing

    @property
    def most(self) -> int:
        return min(limits.RESAMPLING_WORK // self.per_resample, limits.MOST_RESAMPLES)

    def default(self) -> dict[str, int] | None:
        """Each test's own number, which nothing else in the request changes. None if too large."""
        by_test = {t: limits.default_resamples(n, self.thresholds) for t, n in self.people.items()}
        fewest = min(by_test.values())
        return by_test if 0 < fewest * self.per_resample <= limits.DEFAULT_RESAMPLING_WORK else None

    @option_context("resample")
    def checked(self, typed: int) -> dict[str, int]:
        resamples = parsing.whole(typed, "the number of resamples", least=limits.FEWEST_RESAMPLES)
        limits.check_limit(
            resamples, self.most, "these data, tests and m allow at most {} resamples"
        )
        return dict.fromkeys(self.people, resamples)

    def note(self) -> Advice:
        """Why nothing is resampled: the part of the request without which it would be."""
        test, people = max(self.people.items(), key=lambda item: item[1])
        if not limits.default_resamples(people, self.thresholds):
            cause = f"The {people:,} people of {short_repr(test)} are too many"
        elif self._replace(weighing=0).default():
            cause = f"With {people:,} people, the combined tests are too many"
        elif self._replace(sizes=[max(self.sizes)]).default():
            cause = f"A sweep over {len(self.sizes):,} values of m is too long"
        elif self._replace(trying=0).default():
            cause = "Your own function has too many choices of thresholds"
        elif self._replace(sizes=[1]).default():
            cause = f"With {people:,} people, m = {max(self.sizes):,} is too large"
        else:
            cause = f"{len(self.people):,} tests on {people:,} people are too many"
        note = f"{cause} to resample by default, so nothing is corrected for optimism."
        if self.most >= limits.FEWEST_RESAMPLES:
            note += f" To resample, give {option('resample', str(limits.FEWEST_RESAMPLES))}."
        return Advice(note)
