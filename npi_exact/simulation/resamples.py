"""Drawing a study's people with replacement, within groups, and fitting each draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from npi_exact.assessment.plan import DiagnosisPlan
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.progress import tracked
from npi_exact.simulation.many_fits import Fits, ManyFitter, chunks
from npi_exact.studies.marker import Marker
from npi_exact.studies.sample import Counts, Sample
from npi_exact.thresholds.classifying import are_right


def fit_resamples(
    plan: DiagnosisPlan, criteria: Sequence[Criterion], resamples: int, seed: int
) -> tuple[dict[str, list[Counts]], dict[str, list[Fits]]]:
    """For each test and criterion: the correct counts, and the fits unless thresholds are given.

    A person's results stay together, if the study is paired.
    """
    markers = {test: plan.study.marker(test) for test in plan.study.tests}
    fitters = {
        test: ManyFitter(
            plan.rule, plan.method, marker.n, criteria, resamples, marker.keys[0].dtype
        )
        for test, marker in markers.items()
        if test not in plan.given
    }
    counted: dict[str, list[Counts]] = {test: [] for test in plan.given}
    generator = np.random.default_rng(seed)
    rows = max(sum(map(len, marker.keys)) for marker in markers.values())
    for chunk in tracked(chunks(resamples, rows)):
        draws: list[Counts] = []
        for test, marker in markers.items():
            if not draws or not plan.study.paired:
                draws = _draw(generator, marker, chunk.stop - chunk.start)
            if test in plan.given:
                counted[test].append(_count_right(plan, test, draws))
            elif marker.weights is None:
                fitters[test].add_rows(list(map(np.take, marker.keys, draws)))
            else:
                studies = zip(*draws, strict=True)
                fitters[test].add_samples(list(map(_sample, marker.keys, own)) for own in studies)
    fits = {test: fitter.fits for test, fitter in fitters.items()}
    correct = {test: [np.vstack(parts)] * len(criteria) for test, parts in counted.items()}
    return correct | {test: [fit.correct for fit in own] for test, own in fits.items()}, fits


def _draw(generator: "np.random.Generator", marker: Marker, resamples: int) -> list[Counts]:
    """For each group: who is drawn or, of a frequency table, how many from each row."""
    if marker.weights is None:
        return [generator.integers(n, size=(resamples, n)) for n in marker.n]
    groups = zip(marker.n, marker.weights, strict=True)
    return [generator.multinomial(n, weights / n, size=resamples) for n, weights in groups]


def _sample(keys: Any, weights: Counts) -> Sample:
    return Sample.of(keys[weights > 0], weights[weights > 0])


def _count_right(plan: DiagnosisPlan, test: str, draws: list[Counts]) -> Counts:
    marker, thresholds = plan.study.marker(test), plan.given[test].thresholds
    counts = []
    for group, drawn in enumerate(draws):
        is_right = are_right(marker, plan.rule, thresholds, group)
        counts.append(is_right[drawn].sum(axis=1) if marker.weights is None else drawn @ is_right)
    return np.column_stack(counts)
