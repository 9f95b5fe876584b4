"""From a plan and the user's options on resampling to all that an analysis needs to run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

from npi_exact import limits
from npi_exact.analyses.pipeline.budget import ResamplingWork
from npi_exact.analyses.pipeline.chance import small_group_notes
from npi_exact.analyses.pipeline.inference import Inference
from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.pipeline.resampler import Resampler
from npi_exact.analyses.pipeline.rows import Resamples
from npi_exact.core import parsing
from npi_exact.core.own_criterion import AnyCriterion
from npi_exact.data.study import Study
from npi_exact.errors import InputError, check_booleans, option, option_context
from npi_exact.stats.refitting import Workspace
from npi_exact.thresholds.fitting import FittedThresholds, ThresholdSelector


class BootstrapOptions(NamedTuple):
    """The options `held_out`, `resample` and `seed`, as the user gave them."""

    held_out: bool
    resample: int | None
    seed: int | None


class CommonFields(TypedDict):
    """The fields that every `PlannedResult` has."""

    study: Study
    plan: DiagnosisPlan
    notes: tuple[str, ...]
    bootstrap: Resamples | None


class Setup(NamedTuple):
    """What an analysis needs besides its own options.

    `inference` is None for NPI alone, and `resampler` if nothing is resampled.
    """

    plan: DiagnosisPlan
    inference: Inference | None
    resampler: Resampler | None
    notes: Sequence[str]

    def common_fields(self, *notes: str) -> CommonFields:
        """The fields of the result, with the analysis's own `notes` last."""
        bootstrap = None
        if self.resampler:
            bootstrap = Resamples(min(self.resampler.resamples.values()), self.resampler.seed)
        return CommonFields(
            study=self.plan.study,
            plan=self.plan,
            notes=(*self.plan.notes, *self.notes, *notes),
            bootstrap=bootstrap,
        )


def set_up(
    plan: DiagnosisPlan,
    selectors: Sequence[ThresholdSelector],
    criteria: Sequence[AnyCriterion] | Mapping[str, Sequence[AnyCriterion]],
    options: BootstrapOptions,
    *,
    further_fits: int = 0,
    ranks_tests: bool = True,
    tabulates_resamples: bool = False,
) -> Setup:
    """Decide whether to resample, and how often. The `criteria` are for all tests, or by test.

    Each resample fits each test alone, and again with all others to choose the first.
    `further_fits` counts any more, such as those of pairs. An analysis that `tabulates_resamples`
    has a use for them even without corrections.
    """
    check_booleans(held_out=options.held_out)
    study = plan.study
    by_test = criteria if isinstance(criteria, Mapping) else dict.fromkeys(study.tests, criteria)
    combinations = [study.combinations[name] for name in study._fitted_combinations]
    fitted = sum(isinstance(selector, FittedThresholds) for selector in selectors) + len(
        combinations
    )
    chooses_test = ranks_tests and len(study._single_tests) > 1 and not plan.is_validation
    has_choice = fitted > 0 or (ranks_tests and len(study.tests) > 1)
    # A validation takes the options of the first data set, where they had their effect.
    _check_effect(options, has_choice or plan.is_validation, tabulates_resamples)

    resampler, notes = None, small_group_notes(plan) if ranks_tests and options.held_out else []
    if tabulates_resamples or (options.held_out and (fitted or chooses_test)):
        # Choosing the first test takes one more fit of every test, in resamples drawn together.
        fits = fitted + chooses_test * len(selectors) + further_fits
        work = ResamplingWork.of(plan.rule, selectors, by_test, fits)
        people = max(work.people.values())
        weight_fitting = (
            limits.combination_work(people, len(c.components), c.by) for c in combinations
        )
        work = work._replace(weight_fitting=sum(weight_fitting))
        resamples = work.default() if options.resample is None else work.checked(options.resample)
        if resamples:
            resampler = Resampler(
                study,
                plan.rule,
                {selector.test: selector for selector in selectors},
                by_test,
                resamples,
                parse_seed(options.seed),
                Workspace(expected_fits=fits * min(resamples.values())),
            )
        else:
            notes.append(work.note())
    inference = Inference(plan, resampler, chooses_test) if options.held_out else None
    return Setup(plan, inference, resampler, notes)


@option_context("seed")
def parse_seed(given: int | None) -> int:
    return parsing.whole(1 if given is None else given, "the seed", least=0)


def _check_effect(options: BootstrapOptions, has_choice: bool, tabulates_resamples: bool) -> None:
    """Refuse options on resampling that would change nothing."""
    if options.resample is None and options.seed is None:
        return
    name = option("seed" if options.resample is None else "resample")
    if not (options.held_out or tabulates_resamples):
        raise InputError(f"{name} has no effect without the correction for optimism")
    if not has_choice:
        raise InputError(f"{name} has no effect, as neither a test nor a threshold is chosen")
