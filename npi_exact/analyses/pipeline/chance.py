"""Which of a study's tests are better than chance, allowing for their number."""

from dataclasses import dataclass
from fractions import Fraction

from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.data.study import Sample, Study
from npi_exact.report import fields
from npi_exact.stats.chance import FEWEST_RELIABLE, has_two_values, is_significant, outer_groups
from npi_exact.stats.confidence import LEVEL
from npi_exact.stats.delong import empirical_auc


@dataclass(frozen=True)
class AgainstChance:
    """One-sided tests of the first group against the last, at 2.5% over all tests together.

    Attributes
    ----------
    better : tuple of str
        The tests that are significantly better than chance. A combination is if its corrected AUC
        is 1.96 standard errors above 1/2.
    reversed : tuple of str
        Those whose data run the other way: significantly, or at all if every test's do.
    """

    better: fields.Texts
    reversed: fields.Texts


def against_chance(plan: DiagnosisPlan) -> AgainstChance | None:
    """Test each test but the fitted combinations against chance.

    The result is None if no test's first and last groups can be compared, as with `inside`.

    By Bonferroni's correction each of K tests has the level 0.025 / K. What a validation sets out
    to test was named in advance, and needs no correction.
    """
    groups = _outer_groups(plan)
    if not groups:
        return None
    named_in_advance = (
        {*map(plan.chosen_before, plan.m), *plan.study.combinations} if plan.fitted_on else ()
    )
    levels = {test: LEVEL / 2 / (1 if test in named_in_advance else len(groups)) for test in groups}
    better = [test for test, (x, y) in groups.items() if is_significant(x, y, levels[test])]
    # If every test runs the other way, the groups are probably in the wrong order.
    if all(empirical_auc(x, y) < Fraction(1, 2) for x, y in groups.values()):
        return AgainstChance((), tuple(groups))
    others = groups.keys() - better
    worse = [
        test
        for test, (x, y) in groups.items()
        if test in others and is_significant(y, x, levels[test])
    ]
    return AgainstChance(tuple(better), tuple(worse))


def small_group_notes(plan: DiagnosisPlan) -> list[str]:
    """Warn if a test may seem better than chance by approximations on too few people."""
    if not has_small_group(plan.study):
        return []
    is_in_doubt = any(
        min(x.n, y.n) < FEWEST_RELIABLE
        and is_significant(x, y, LEVEL / 2)
        and not has_two_values(x, y)
        for x, y in _outer_groups(plan).values()
    )
    note = (
        f"With fewer than {FEWEST_RELIABLE} people in a group, the level of the test against chance"
        " is unreliable: a useless test may pass it."
    )
    return [note] if is_in_doubt else []


def has_small_group(study: Study) -> bool:
    return any(min(test.n[0], test.n[-1]) < FEWEST_RELIABLE for test in study.markers.values())


def _outer_groups(plan: DiagnosisPlan) -> dict[str, tuple[Sample, Sample]]:
    """The first and the last group of each test that can be tested against chance.

    A fitted combination cannot be: its weights were chosen to separate these very people.
    """
    study = plan.study
    return {
        test: groups
        for test, data in study.tests.items()
        if plan.inside is None and test not in study._fitted_combinations
        if (groups := outer_groups(data))
    }
