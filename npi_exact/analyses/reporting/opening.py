"""How a report opens.

A combination comes first, as the user asked for it. Then the report says whether any test beats
chance, which test is first, what its exact figures are, and what they are once corrected for
optimism.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from npi_exact.analyses.pipeline.chance import AgainstChance
from npi_exact.analyses.pipeline.performance import HeldOut, Performance
from npi_exact.analyses.pipeline.ranking import CorrectedT, RankedResult, Ranking, RowT
from npi_exact.analyses.pipeline.rows import ClassifiedRow
from npi_exact.analyses.reporting import phrases
from npi_exact.analyses.reporting.answer import Answer
from npi_exact.core.arithmetic import AnyBounds, Probability
from npi_exact.data.study import Study
from npi_exact.report.document import Caveat, Paragraph
from npi_exact.report.fields import Style
from npi_exact.stats.confidence import LEVEL, ConfidenceInterval


def against_chance(chance: AgainstChance | None, study: Study) -> Iterator[Caveat]:
    """Caveats that come first: data that run the other way, or no test that beats chance."""
    single = study._single_tests
    count, test = len(single), "single test" if study.combinations else "test"
    if chance and chance.reversed:
        yield Caveat(
            f"The data of {phrases.some(list(chance.reversed))} run the other way: check the order"
            " of the groups, and each test's direction."
        )
    if chance and not set(chance.better) & set(single):
        if count > 1:
            none = f"Neither {test}" if count == 2 else f"None of the {count:,} {test}s"
            yield Caveat(f"{none} is significantly better than chance.")
        elif not chance.reversed:
            yield Caveat(f"{single[0]} is not significantly better than chance.")


def names(rows: Sequence[ClassifiedRow], study: Study) -> Callable[[str], str]:
    """A function that names a test with its thresholds, since a verdict holds only at those."""
    by_test = {row.test: row for row in rows}
    return lambda test: phrases.named(by_test[test], study)


def standing(
    result: RankedResult[RowT, CorrectedT],
    ranking: Ranking[RowT, CorrectedT],
    name: Callable[[str], str],
    by: str,
    p_digits: int = 0,
) -> Iterator[Paragraph]:
    """Where the ranking's test stands among the single tests, as ranked `by` something."""
    single = result.study._single_tests
    if len(single) == 1:
        return
    by += " among the single tests" if result.study.combinations else ""
    first, shares_lead = name(ranking.test), ranking.test in ranking.leaders and ranking.leaders[1:]
    if result.plan.is_validation:
        first += " was chosen on the first data set. In the validation data it"
    if shares_lead:
        others = [test for test in ranking.leaders if test != ranking.test]
        # `some` names only the first dozen, so the rest need no thresholds.
        named = [*map(name, others[: phrases.MOST_TESTS]), *others[phrases.MOST_TESTS :]]
        yield Paragraph(f"{first} shares the lead {by} with {phrases.some(named)}.")
    else:
        rows = [
            row for row in result._measured_at(ranking) if row.test not in result.study.combinations
        ]
        place = 1 if ranking.test in ranking.leaders else result._places(rows)[ranking.test]
        if place > 1:
            rank = f"ranks number {place} of {len(single):,}"
        elif ranking.firm and ranking.beats_chance and not result.plan.is_validation:
            rank = "is the best test"
        else:
            rank = "ranks first"
        p = phrases.p_text(ranking.p_value, p_digits or phrases.p_digits(result))
        yield Paragraph(f"{first} {rank} {by}{_against_rival(ranking, name, p, len(single))}.")
    better = set(result.chance.better if result.chance else ()) - set(result.study.combinations)
    if better and not ranking.beats_chance:
        yield Caveat(f"{ranking.test} is not significantly better than chance.")


def _against_rival(
    ranking: Ranking[RowT, CorrectedT], name: Callable[[str], str], p: str, tests: int
) -> str:
    """The end of the sentence on a test's rank: how it stands against its closest rival."""
    if ranking.rival is None:
        return ". Whether that is more than chance was not tested"
    rival = f"{name(ranking.rival)} ({p})" if p else name(ranking.rival)
    if ranking.firm:
        return f": it is significantly ahead of {rival}" + ", and of every other" * (tests > 2)
    if ranking.p_value is None or ranking.p_value > LEVEL:
        return f", but this study cannot separate it from {rival}"
    if ranking.test in ranking.leaders:
        return f", but the test of significance favours {rival}"
    return f", and differs significantly from {rival}"


def over_sweep(result: RankedResult[RowT, CorrectedT]) -> Iterator[Paragraph]:
    """Which test leads at which m, and where that is significant."""
    rankings = sorted(result.rankings, key=lambda ranking: ranking.m)
    if len(rankings) == 1 or len(result.study.tests) == 1:
        return
    by_leaders = defaultdict(list)
    for ranking in rankings:
        by_leaders[tuple(sorted(ranking.leaders))].append(ranking.m)
    parts = [
        f"{phrases.some(list(tests))} {'share the lead' if tests[1:] else 'ranks first'}"
        f" for m = {phrases.runs(sizes)}"
        for tests, sizes in by_leaders.items()
    ]
    sentence = f"{'Of the single tests, ' * bool(result.study.combinations)}{'; '.join(parts)}."
    if result.plan.is_validation:
        sentence = f"In the validation data, {sentence.replace('Of the', 'of the', 1)}"
    elif significant := [ranking.m for ranking in rankings if ranking.firm]:
        sentence += (
            f" The lead over every other is significant for m = {phrases.runs(significant)}."
        )
    elif rankings[0].firm is not None:
        sentence += " For no m is one test significantly ahead of every other."
    yield Paragraph(sentence)


def optimism(
    result: RankedResult[RowT, CorrectedT],
    row: ClassifiedRow | None,
    figures: str,
    corrected: str | None = None,
    interval: str | None = None,
) -> Iterator[Paragraph]:
    """Say what these data chose, and give the `corrected` figures or an uncorrected `interval`.

    `figures` names the exact ones that were given before, with their verb: `those bounds are`.
    """
    chosen = ["test"] if len(result.study.tests) > 1 and not result.plan.is_validation else []
    if row is not None and phrases.has_fitted_thresholds(row, result.plan):
        thresholds = "thresholds" if len(row.thresholds) > 1 else "threshold"
        chosen.append(f"its {thresholds}" if chosen else thresholds)
    if not chosen:
        yield from [Paragraph(f"Allowing for sampling error, {interval}.")] if interval else []
        return
    verb = "was" if chosen in (["test"], ["threshold"]) else "were"
    cause = f"The {' and '.join(chosen)} {verb} chosen on these data, so {figures} optimistic."
    if corrected:
        yield Paragraph(cause)
        yield Paragraph(f"Corrected for optimism, {corrected}.")
    else:
        yield Caveat(cause + (f" Without a correction for that, {interval}." if interval else ""))


def predicted_numbers(
    row: ClassifiedRow, intervals: Sequence[tuple[int, int]] | None, study: Study
) -> Iterator[Paragraph]:
    """A validation's numbers correct, against the first data set's prediction intervals."""
    if intervals:
        groups = zip(study.groups, row.correct, row.n, strict=True)
        observed = [f"{s} of {n} in {phrases.group_name(name)}" for name, s, n in groups]
        predicted = [f"{low} to {high}" for low, high in intervals]
        yield Paragraph(
            f"It correctly classified {phrases.series(observed)}. The first data set predicted"
            f" {phrases.series(predicted)} (95% prediction intervals)."
        )


def _bounds_and_prediction(
    row: Performance[Probability], subject: str, study: Study, style: Style
) -> Iterator[Paragraph]:
    yield Paragraph(
        f"The NPI probability that {subject} {phrases.meets(row, study.groups)}"
        f" has {phrases.the_bounds(row, style)}."
    )
    yield from predicted_numbers(row, row.prediction_intervals, study)


def _corrected_probability(held_out: AnyBounds, interval: ConfidenceInterval | None) -> str:
    return f"that probability is {phrases.about(held_out)} {phrases.with_ci(interval)}"


def of_criterion(
    answer: Answer[Performance[Probability], HeldOut[Probability]], subject: str
) -> Iterator[Paragraph]:
    """The first test's exact bounds on meeting a criterion, and then the corrected ones."""
    result, ranking, row = answer.result, answer.ranking, answer.first
    yield from _bounds_and_prediction(row, subject, result.study, answer.style)
    corrected = interval = None
    if ranking.interval:
        interval = f"the 95% CI of that probability is {phrases.span(ranking.interval)}"
    if ranking.held_out:
        corrected = _corrected_probability(ranking.held_out, ranking.interval)
    yield from optimism(result, row, "those bounds are", corrected, interval)


def combination_by_criterion(
    row: Performance[Probability], study: Study, style: Style
) -> Iterator[Paragraph]:
    """A combination's exact bounds on meeting a criterion, and then the corrected ones."""
    subject = f"the combination {phrases.named(row, study)}"
    yield from _bounds_and_prediction(row, subject, study, style)
    if row.held_out:
        corrected = _corrected_probability(row.held_out, row.interval)
        yield Paragraph(f"Corrected for optimism, {corrected}.")


def combinations(
    answer: Answer[RowT, CorrectedT],
    figures: Callable[[RowT], Iterator[Paragraph]],
    p_digits: int = 0,
) -> Iterator[Paragraph]:
    """Each combination's `figures`, and then how it compares with the first single test."""
    result, first = answer.result, answer.ranking.test
    leads = {lead.test: lead for lead in answer.ranking.combinations or ()}
    for name, combination in result.study.combinations.items():
        yield from figures(answer.by_test[name])
        if combination.is_fitted and not (result._inference and result.bootstrap):
            yield Caveat(f"The figures of {name} are optimistic, as its weights were fitted here.")
        elif result.chance and name not in result.chance.better:
            yield Caveat(f"{name} is not significantly better than chance.")
        if (lead := leads.get(name)) and lead.p_value is not None:
            p = phrases.p_text(lead.p_value, p_digits or phrases.p_digits(result))
            side = "better" if lead.is_ahead else "worse"
            yield Paragraph(
                f"{name} is significantly {side} than {first} ({p})."
                if lead.p_value <= LEVEL
                else f"This study cannot separate {name} from {first} ({p})."
            )
