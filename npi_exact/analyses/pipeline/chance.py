"""Which of a study's tests are better than chance, allowing for their number."""

from dataclasses import dataclass

from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.floats.distributions import normal_cdf
from npi_exact.report import fields
from npi_exact.stats import chance
from npi_exact.stats.confidence import LEVEL


@dataclass(frozen=True)
class AgainstChance:
    """One-sided Mann-Whitney tests of the first group against the last, at 2.5% over all tests.

    Attributes
    ----------
    better : tuple of str
        The tests that are significantly better than chance. A combination is if its held-out AUC is
        1.96 standard errors above 1/2.
    reversed : tuple of str
        Those whose data run the other way: significantly, or at all if every test's do.
    """

    better: fields.Texts
    reversed: fields.Texts


def against_chance(plan: DiagnosisPlan, chooses_test: bool = True) -> AgainstChance | None:
    """Test all but the fitted combinations. None if the data do not tell, as with `inside`."""
    if plan.inside is not None:
        return None
    study = plan.study
    z = {
        test: chance.mann_whitney_z(*groups)
        for test, data in study.tests.items()
        if test not in study._fitted_combinations and (groups := chance.outer_groups(data))
    }
    if not z:
        return None
    level = LEVEL / 2 / (len(z) if chooses_test else 1)  # Bonferroni's correction
    are_all_reversed = max(z.values()) < 0
    return AgainstChance(
        tuple(test for test in z if normal_cdf(-z[test]) <= level),
        tuple(test for test in z if are_all_reversed or normal_cdf(z[test]) <= level),
    )
