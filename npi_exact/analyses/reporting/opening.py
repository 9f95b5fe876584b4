"""How a report opens.

It says in turn whether any test beats chance, which test is first, what its exact bounds are, and
what to expect once optimism and sampling error are allowed for.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from npi_exact.analyses.pipeline.chance import AgainstChance
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.ranking import RankedResult, Ranking
from npi_exact.analyses.pipeline.rows import ClassifiedRow
from npi_exact.analyses.reporting import phrases
from npi_exact.data.study import Study
from npi_exact.report.fields import Style, sizes_text
from npi_exact.stats.confidence import LEVEL


def against_chance(chance: AgainstChance | None, study: Study) -> list[str]:
    """What must come before any figure, if anything."""
    single = study._single_tests
    sentences, count, tests = [], len(single), "single test" if study.combinations else "test"
    if chance and chance.reversed:
        sentences.append(
            f"The data of {phrases.some(list(chance.reversed))} run the other way: check the order"
            " of the groups, and each test's direction."
        )
    if chance and not set(chance.better) & set(single):
        if count > 1:
            none = f"Neither {tests}" if count == 2 else f"None of the {count:,} {tests}s"
            sentences.append(f"{none} is significantly better than chance.")
        elif not chance.reversed:
            sentences.append(f"{next(iter(study.tests))} is not significantly better than chance.")
    return sentences


def names(rows: Sequence[Any]) -> dict[str, str]:
    """Each row's test with its thresholds, as a verdict is about the tests at those."""
    return {row.test: phrases.named(row) for row in rows}


def standing(
    result: RankedResult, ranking: Ranking, names: Mapping[str, str], by: str, p_digits: int = 0
) -> list[str]:
    """Where the test stands among the others, as ranked `by` something."""
    order = [test for test in ranking.order if test not in result.study.combinations]
    if len(order) == 1:
        return []
    by += " among the single tests" if result.study.combinations else ""
    first, is_level = names[ranking.test], len(ranking.leaders) > 1
    p = phrases.p_text(ranking.p_value, p_digits or phrases.p_digits(result))
    if result.plan.is_validation:
        sentence = f"{first} was chosen on the first data set. In the validation data it"
        if is_level and ranking.test in ranking.leaders:
            others = [names[test] for test in ranking.leaders if test != ranking.test]
            sentence += f" shares the lead {by} with {phrases.some(others)}."
            return [sentence, *_not_above_chance(result, ranking)]
        rows = (row for row in result._measured_at(ranking) if row.test in order)
        place = result._places(list(rows))[ranking.test]
        sentence += f" ranks {f'number {place} of {len(order):,}' if place > 1 else 'first'} {by}"
    elif is_level:
        level = phrases.some([names[test] for test in ranking.leaders])
        return [f"{level} share the lead {by}.", *_not_above_chance(result, ranking)]
    elif ranking.firm and ranking.beats_chance:
        sentence = f"{first} is the best test {by}"
    else:
        sentence = f"{first} ranks first {by}"
    if ranking.rival is None:
        return [f"{sentence}. Whether that is more than chance was not tested."]
    rival = names[ranking.rival]
    if ranking.firm:
        sentence += f": it is firmly ahead of {rival} ({p})"
        sentence += ", and of every other" if len(order) > 2 else ""
    elif ranking.p_value is None or ranking.p_value > LEVEL:
        sentence += f", but this study cannot separate it from {rival}{f' ({p})' if p else ''}"
    elif ranking.test in ranking.leaders:
        sentence += f", but NPI and the test of significance disagree on it against {rival} ({p})"
    else:
        sentence += f", and differs significantly from {rival} ({p})"
    return [f"{sentence}.", *_not_above_chance(result, ranking)]


def _not_above_chance(result: RankedResult, ranking: Ranking) -> list[str]:
    better = set(result.chance.better if result.chance else ()) - set(result.study.combinations)
    if better and not ranking.beats_chance:
        return [f"{ranking.test} is not significantly better than chance."]
    return []


def over_sweep(result: RankedResult, by: str = "") -> list[str]:
    """Who leads at which m, and where that is firm."""
    rankings = sorted(result.rankings, key=lambda ranking: ranking.m)
    if len(rankings) == 1 or len(result.study.tests) == 1:
        return []
    by_leaders = defaultdict(list)
    for ranking in rankings:
        by_leaders[tuple(sorted(ranking.leaders))].append(ranking.m)
    parts = [
        f"{phrases.some(list(tests))} {'share the lead' if tests[1:] else 'ranks first'}{by}"
        f" for m = {phrases.runs(sizes)}"
        for tests, sizes in by_leaders.items()
    ]
    sentence = f"{'Of the single tests, ' * bool(result.study.combinations)}{'; '.join(parts)}."
    if result.plan.is_validation:
        return [f"In the validation data, {sentence}"]
    if firm := [ranking.m for ranking in rankings if ranking.firm]:
        sentence += f" The lead over every other test is firm for m = {phrases.runs(firm)}."
    elif rankings[0].firm is not None:
        sentence += " For no m is one test firmly ahead of every other."
    return [sentence]


def largest_m(result: RankedResult) -> tuple[Ranking, list[Any]]:
    """The ranking that a sweep's opening quotes, and each test's row in it."""
    ranking = max(result.rankings, key=lambda each: each.m)
    return ranking, [row for row in result._rows() if row.m == ranking.m]


def for_m(ranking: Ranking) -> str:
    return f"for m = {sizes_text(ranking.m)}"


def expectation(
    result: RankedResult, row: Any, expected: str | None, interval: str | None, figures: str
) -> list[str]:
    """The `expected` figures where a choice was corrected for, or else the `interval`.

    The `figures` are the exact ones that were given before.
    """
    chosen = ["test"] if len(result.study.tests) > 1 and not result.plan.is_validation else []
    if row is not None and phrases.is_fitted(row):
        thresholds = "thresholds" if len(row.thresholds) > 1 else "threshold"
        chosen.append(f"its {thresholds}" if chosen else thresholds)
    if not chosen:
        return [f"Allowing for sampling error, {interval}."] if interval else []
    verb = "was" if chosen in (["test"], ["threshold"]) else "were"
    cause = f"The {' and '.join(chosen)} {verb} chosen on these data, so"
    if expected:
        return [f"{cause} expect {expected}."]
    caveat = f" Without a correction for that, {interval}." if interval else ""
    return [f"{cause} {figures} optimistic.{caveat}"]


def predicted_numbers(
    result: RankedResult, row: ClassifiedRow, intervals: Sequence[tuple[int, int]]
) -> str:
    """A validation's numbers correct, against the first data set's prediction intervals."""
    groups = zip(result.study.groups, row.correct, row.n, intervals, strict=True)
    parts = [
        f"{correct} of {n} in {phrases.group_name(name)} ({low} to {high})"
        for name, correct, n, (low, high) in groups
    ]
    sentence = f"It correctly classified {phrases.series(parts)}."
    sentence += " The first data set predicted the numbers in brackets (95% prediction intervals)."
    if len(result.study._single_tests) > 1:
        sentence += " Their lower ends allow for its choice of this test."
    return sentence


def of_criterion(
    result: RankedResult, ranking: Ranking, row: Performance[Any], style: Style, subject: str
) -> list[str]:
    """A test's exact bounds on meeting a criterion, and then what to expect."""
    sentences = [
        f"The NPI probability that {subject} correctly classifies"
        f" {phrases.enough(row, result.study.groups)} has {phrases.the_bounds(row, style)}."
    ]
    if row.prediction_intervals:
        sentences.append(predicted_numbers(result, row, row.prediction_intervals))
    expected = interval = None
    if ranking.interval:
        interval = f"the 95% CI is {phrases.span(ranking.interval)}"
    if ranking.held_out:
        expected = f"{phrases.about(ranking.held_out)} {phrases.with_ci(ranking.interval)}"
    return sentences + expectation(result, row, expected, interval, "those bounds are")


def combinations(
    result: RankedResult,
    ranking: Ranking,
    rows: Sequence[Any],
    figures: Callable[[Any], str],
    p_digits: int = 0,
) -> list[str]:
    """Each combination against the first single test, and then its `figures` in a sentence.

    Uncorrected figures say so.
    """
    by_test, leads = (
        {row.test: row for row in rows},
        {x.test: x for x in ranking.combinations or ()},
    )
    sentences, first = [], ranking.test
    for name, combination in result.study.combinations.items():
        lead, row = leads.get(name), by_test[name]
        if lead and lead.p_value is not None:
            p = phrases.p_text(lead.p_value, p_digits or phrases.p_digits(result))
            side = "better" if lead.is_ahead else "worse"
            sentences.append(
                f"The combination {name} is firmly {side} than {first} ({p})."
                if lead.p_value <= LEVEL
                else f"This study cannot separate the combination {name} from {first} ({p})."
            )
        is_corrected = not combination.is_fitted or (result._inference and result.bootstrap)
        if is_corrected and result.chance and name not in result.chance.better:
            sentences.append(f"{name} is not significantly better than chance.")
        sentences.append(figures(row))
        if not is_corrected:
            sentences.append("That is optimistic, as its weights were fitted to these data.")
    return sentences


def combination_figures(row: Performance[Any], style: Style) -> str:
    """Of meeting a criterion: what to expect, if that was worked out, and the exact bounds."""
    name, bounds = phrases.named(row), phrases.the_bounds(row, style)
    if row.held_out:
        expected = f"{phrases.about(row.held_out)} {phrases.with_ci(row.interval)}"
        return f"For {name} expect {expected}; uncorrected, it has {bounds}."
    predicted = f", where {phrases.about(row.predicted)} was predicted" if row.predicted else ""
    return f"For {name} the probability has {bounds}{predicted}."
