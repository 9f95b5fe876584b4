"""Areas, volumes and Youden indices as a document and as flat rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from npi_exact import limits
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.analyses.reporting.answer import Answer, indications, p_value_meaning
from npi_exact.analyses.roc.areas import Area, AucBounds
from npi_exact.analyses.roc.mathematics import AucVerdict, Roc
from npi_exact.analyses.roc.youden import Peak
from npi_exact.core.decimals import number_text
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Caveat, Document, Heading, Paragraph
from npi_exact.report.fields import VALUE, Json, Style, columns, numbered, to_decimals
from npi_exact.report.tables import Column, NumericCell, Table, column
from npi_exact.thresholds.gaps import Threshold

_ENDS = ("lower", "empirical", "upper")
# An area is often near 1, and its interval is not simulated.
_PLACES = 3
_FURTHER_VOLUMES = ("outer_lower", "inner_lower", "inner_upper", "outer_upper")


_Answer = Answer[AucBounds, Area]


def describe(result: Roc, style: Style) -> Document:
    """The report: the first test's area in words, a table of all areas, and then the details."""
    answer, is_short = Answer(result, style, result.against), style.layout == "short"
    tables: Document = [_areas_table(result, answer)]
    if result.fpr:
        tables += _partial_table(result, answer)
    if result.all_pairs or not is_short:
        tables += _pairs(result, style)
    if not is_short:
        tables += _volumes_table(result, style) + _youden_table(result, style)
    sentences = methods.study_sentences(result.study)
    if decreasing := result.study.decreasing:
        sentences.append(
            f"Decreasing, so that a lower result is the later group's: {phrases.some(decreasing)}."
        )
    method = "DeLong's method with Student's t. An area's interval is symmetric on the logit scale"
    sentences += methods.inference_sentences(result, method)
    return [
        *_opening(result, answer),
        *shared_columns.with_sizes(tables, result.study),
        *methods.closing(result.study, sentences),
    ]


def _opening(result: Roc, answer: _Answer) -> Iterator[Paragraph]:
    """The opening: any combination's area, and then the first test's area and its standing."""
    ranking, first, style, measure = answer.ranking, answer.first, answer.style, result.measure
    where = " in the validation data" if result.plan.fitted_on else ""

    def figures(row: AucBounds, subject: str) -> Iterator[Paragraph]:
        bounds = phrases.the_bounds(row, style).replace("the bounds", "the NPI bounds")
        observed = style.for_people(row.empirical) if row.held_out else with_ci(row, style)
        yield Paragraph(f"The {measure} of {subject}{where} is {observed}, with {bounds}.")
        if row.held_out:
            corrected = with_ci(row.held_out, style, is_corrected=True)
            yield Paragraph(f"Corrected for optimism, its AUC is {corrected}.")
        if row.predicted:
            predicted = with_ci(row.predicted, style, row.test in fitted_before(result))
            name = "an AUC" if measure == "AUC" else "a VUS"
            yield Paragraph(f"The first data set predicted {name} of {predicted}.")

    digits = 1 if result.study._fitted_combinations else 2
    yield from opening.combinations(
        answer, lambda row: figures(row, f"the combination {row.test}"), digits
    )
    yield from opening.against_chance(result.chance, result.study)
    yield from figures(first, first.test)
    if first.partial and (len(result.results) == 1 or result.plan.fitted_on):
        yield Paragraph(f"Its partial AUC is {with_ci(first.partial, style)}.")
    yield from opening.standing(result, ranking, str, f"by the {measure}", p_digits=2)
    if others := result._first_by_partial_auc:
        yield Caveat(f"The partial AUC disagrees: it is largest for {phrases.some(others)}.")
    corrected = None
    if ranking.held_out:
        interval = phrases.with_ci(ranking.interval, upper_places=_PLACES)
        corrected = f"its {measure} is {phrases.about(ranking.held_out.empirical)} {interval}"
    yield from opening.optimism(result, None, f"the {measure} of {first.test} is", corrected)


def with_ci(area: Area | AucBounds, style: Style, is_corrected: bool = False) -> str:
    """An area with its confidence interval. A corrected one has fewer digits."""
    if is_corrected:
        return f"{phrases.about(area.empirical)} {phrases.with_ci(area.interval)}"
    interval = f" {phrases.with_ci(area.interval, _PLACES)}" if area.interval else ""
    return f"{style.for_people(area.empirical)}{interval}"


def fitted_before(result: Roc) -> list[str]:
    """The combinations whose predicted area is corrected for optimism."""
    return result.fitted_on.study._fitted_combinations if result.fitted_on else []


def _area_and_interval(
    heading: str,
    areas: Sequence[Area | AucBounds | None],
    style: Style,
    means: str,
    are_corrected: Sequence[bool] = (),
) -> list[Column]:
    """A column of areas and one of their intervals.

    An area that is corrected for optimism has a star, and it and its interval have fewer digits.
    """
    values, spans = [""] * len(areas), [""] * len(areas)
    for i, area in enumerate(areas):
        if area and are_corrected and are_corrected[i]:
            values[i] = NumericCell(f"{to_decimals(area.empirical)}*")
            spans[i] = phrases.span(area.interval)
        elif area:
            values[i] = style.for_people(area.empirical)
            spans[i] = phrases.span(area.interval, _PLACES)
    if any(spans):
        means += " With its confidence interval."
    if any(value.endswith("*") for value in values):
        means += " * Corrected for optimism."
    intervals = [column("95% CI", spans, means=means)] if any(spans) else []
    return [column(heading, values, means=means), *intervals]


def _differences(
    verdicts: Sequence[AucVerdict | None], simulated: Sequence[bool], means: str, spans: bool = True
) -> list[Column]:
    """Each verdict's difference and its interval. One that is `simulated` has a digit less."""
    values, intervals = [], []
    for verdict, is_simulated in zip(verdicts, simulated, strict=True):
        form = f"z.{_PLACES - is_simulated}f"
        difference, interval = (verdict.difference, verdict.interval) if verdict else (None, None)
        text = "" if difference is None else f"{float(difference):{form}}{'*' * is_simulated}"
        values.append(NumericCell(text))
        intervals.append(f"{interval.lower:{form}} to {interval.upper:{form}}" if interval else "")
    if spans and any(intervals):
        means += " With its confidence interval."
        return [column("Difference", values, means=means), column("95% CI", intervals, means=means)]
    return [column("Difference", values, means=means)] if any(values) else []


def _p_value_column(cells: Sequence[str]) -> list[Column]:
    return [column("p", cells, means=p_value_meaning("that difference"))] if any(cells) else []


def _is_simulated(a: AucBounds, b: AucBounds) -> bool:
    return a.held_out is not None or b.held_out is not None


def _areas_table(result: Roc, answer: _Answer) -> Table:
    """The table of every test's area, its NPI bounds, and its difference from the comparator's."""
    rows, comparator, style, measure = answer.rows, answer.comparator, answer.style, result.measure
    groups = result.study.groups
    if measure == "AUC":
        means = (
            f"The area under the ROC curve: the share of pairs in which {groups[1]} ranks above"
            f" {groups[0]}, with ties as half. Chance gives 0.5."
        )
    else:
        means = (
            "The volume under the ROC surface: the share of triples, one from each group, that are"
            " in order, with ties broken at random. Chance gives 1/6."
        )
    in_order = "the next results, one from each group, are in order. Ties widen them"
    in_order += ". Not corrected for optimism" if result.study._fitted_combinations else ""
    before = [row.predicted for row in rows]
    was_fitted = [row.test in fitted_before(result) for row in rows]
    expected = [row.held_out or row for row in rows]
    is_fitted = [bool(row.held_out) for row in rows]
    first_data = _area_and_interval(
        f"First {measure}", before, style, "That in the first data set.", was_fitted
    )
    verdicts = [None if row is comparator else result._compare(row, comparator) for row in rows]
    simulated = [_is_simulated(row, comparator) for row in rows]
    # A combination's p-value allows for the choice of the first test, as its interval does not.
    has_intervals = not (any(before) or result.study._fitted_combinations)
    compared = [
        *_differences(
            verdicts, simulated, f"Its {measure} less that of {comparator.test}.", has_intervals
        ),
        *answer.p_values([1 if is_simulated else 2 for is_simulated in simulated]),
    ]
    columns = [
        shared_columns.test_names(rows),
        *(first_data if any(before) else []),
        *_area_and_interval(measure, expected, style, means, is_fitted),
        *shared_columns.lower_and_upper(rows, style, shared_columns.npi_probability(in_order)),
        *answer.comparison(compared),
    ]
    return answer.table(columns, f"The {measure} of each test.")


def _partial_table(result: Roc, answer: _Answer) -> Document:
    """The table of partial AUCs.

    A combination that was fitted to these data is left out, as its area would be far too large.
    """
    fitted, style, comparator = result.study._fitted_combinations, answer.style, answer.comparator
    rows = [row for row in answer.rows if row.test not in fitted]
    comparator = answer.first if comparator.test in fitted else comparator
    areas, rate = [row.partial for row in rows], number_text(result.fpr or Fraction(1))
    means = f"The area under the ROC curve at false-positive rates up to {rate}, at most {rate}."
    verdicts = [
        None if row is comparator else result._compare(row, comparator).partial for row in rows
    ]
    difference = f"Its partial AUC less that of {comparator.test}."
    p_values = [phrases.p_number(verdict.p_value if verdict else None, 2) for verdict in verdicts]
    columns = [
        shared_columns.test_names(rows),
        *_area_and_interval("Partial AUC", areas, style, means),
        *shared_columns.lower_and_upper(areas, style, "The NPI bounds on that area."),
        *_differences(verdicts, [False] * len(rows), difference),
        *_p_value_column(p_values),
    ]
    note = "A combination's partial AUC is shown only for data other than those it was fitted to."
    title = f"Partial AUC, over false-positive rates up to {rate}"
    return [Heading(title), Table.of(columns, f"{title}.", [note] if fitted else [])]


def _pairs(result: Roc, style: Style) -> Document:
    """Every pair of tests, with the NPI indication too."""
    if not result._lists_pairs(limits.TESTS_IN_PAIRS):
        advice = f"For pairs of tests, give {option('against')} or {option('all_pairs')}."
        return [Aside(style.worded(Advice(advice)))]
    fitted = set(result.study._fitted_combinations)
    whole = {pair.tests: pair for pair in result.comparisons}
    partial = {p.tests: p.partial for p in whole.values() if p.partial and not fitted & {*p.tests}}
    document: Document = []
    for name, verdicts in ((result.measure, whole), ("partial AUC", partial)):
        if verdicts:
            title = f"Pairs of tests by the {name}"
            document += [
                Heading(title),
                Table.of(_pair_columns(result, name, verdicts), f"{title}."),
            ]
    return document


def _pair_columns(
    result: Roc, name: str, verdicts: Mapping[tuple[str, str], AucVerdict]
) -> list[Column]:
    """The columns on pairs of tests: the indication, the difference in area, and its p-value."""
    corrected = {row.test for row in result.results if row.held_out}
    simulated = [bool(corrected & {*tests}) for tests in verdicts]
    p_values = [
        phrases.p_number(verdict.p_value, 1 if is_simulated else 2)
        for verdict, is_simulated in zip(verdicts.values(), simulated, strict=True)
    ]
    pair = "The two tests. The other columns are of the first against the second."
    return [
        column("Tests", (", ".join(tests) for tests in verdicts), "pair", means=pair),
        indications([(first, verdict) for (first, _), verdict in verdicts.items()]),
        *_differences(list(verdicts.values()), simulated, f"The first's {name} less the second's."),
        *_p_value_column(p_values),
    ]


def _volumes_table(result: Roc, style: Style) -> Document:
    """The table of the outer and the inner volumes, if there are three groups."""
    volumes = [row.volumes for row in result.results if row.volumes]
    if not volumes:
        return []
    meanings = {
        "outer": "The volumes under the envelopes of the NPI surfaces, which enclose the bounds.",
        "inner": "The volumes with the middle group's mass at its observations, within the bounds.",
    }
    columns = [
        column(
            name.replace("_", " ").capitalize(),
            (style.for_people(getattr(of_test, name)) for of_test in volumes),
            means=meanings[name.partition("_")[0]],
        )
        for name in _FURTHER_VOLUMES
    ]
    table = Table.of([shared_columns.test_names(result.results), *columns])
    return [Heading("Further volumes"), table]


def _youden_table(result: Roc, style: Style) -> Document:
    """The table of Youden indices. Those that peak at the same thresholds share a row."""
    rows, peaks = [], []
    for row, empirical in zip(result.results, result._rows(), strict=True):
        by_thresholds: dict[tuple[Threshold, ...], dict[str, Peak]] = defaultdict(dict)
        for end, peak in _peaks(row).items():
            by_thresholds[peak.thresholds][end] = peak
        for thresholds, at in by_thresholds.items():
            correct = next(iter(at.values())).correct
            rows.append(replace(empirical, thresholds=thresholds, correct=correct))
            peaks.append((at, row.youden.held_out if "empirical" in at else None))
    index = "Sensitivity + specificity - 1"
    if result.measure == "VUS":
        index = "The sum of the three groups' proportions correct"
    means = (
        f"{index}: from the next person's NPI lower probabilities, as observed, and from the upper."
    )
    if len(result.plan.given) < len(result.results):
        means += " Each is at its own best thresholds, and so is optimistic."
    columns = [
        *shared_columns.tests_and_thresholds(rows, result.plan),
        *shared_columns.observed_counts(rows, result.plan),
    ]
    for end in _ENDS:
        cells = (VALUE.text(at[end].index, style) if end in at else "" for at, _ in peaks)
        columns.append(column(end.title(), cells, means=means))
    corrected = [
        NumericCell(f"{float(held_out.empirical):z.2f}" if held_out else "")
        for _, held_out in peaks
    ]
    if any(corrected):
        means = "The observed index, corrected for optimism by a simulation."
        columns.append(column("Empirical*", corrected, "corrected", means=means))
    columns += shared_columns.gaps([row.thresholds for row in rows])
    return [Heading("Youden's index"), Table.of(columns)]


def _peaks(result: AucBounds) -> dict[str, Peak]:
    return {end: getattr(result.youden, end) for end in _ENDS}


def records(result: Roc, style: Style) -> list[Json]:
    """A flat row for each test: its areas, its indications over the others, and its indices."""
    whole = {pair.tests: pair for pair in result.stored_comparisons}
    partial = {pair.tests: pair.partial for pair in result.stored_comparisons if pair.partial}
    flat, is_tested = [], result._inference is not None
    for areas in result.results:
        row = {"test": areas.test, "measure": result.measure}
        row |= numbered(group=result.study.groups, n=areas.n)
        row |= _area_columns(areas, style, is_tested) | _indications(areas.test, whole, style)
        if areas.volumes:
            row |= columns(areas.volumes, style, *_FURTHER_VOLUMES)
        if areas.partial:
            row |= columns(result, style, "fpr")
            row |= flat_rows.prefixed(
                "partial",
                _area_columns(areas.partial, style, is_tested)
                | _indications(areas.test, partial, style),
            )
        for end, peak in _peaks(areas).items():
            row |= flat_rows.prefixed(
                f"youden_{end}", columns(peak, style, "index", "thresholds", "correct")
            )
        if result._inference:
            row |= flat_rows.prefixed("youden_held_out", _held_out_columns(areas, style))
        if result._inference and result.study._fitted_combinations:
            corrected = (
                columns(areas.held_out, style, "bounds", "empirical") if areas.held_out else {}
            )
            row |= flat_rows.prefixed("held_out", dict.fromkeys(_ENDS) | corrected)
        if areas.predicted:
            row |= flat_rows.prefixed(
                "predicted", columns(areas.predicted, style, "bounds", "empirical")
            )
        flat.append(row)
    return flat


def _held_out_columns(row: AucBounds, style: Style) -> Json:
    if row.youden.held_out:
        return columns(row.youden.held_out, style, "correct", *_ENDS)
    return numbered(correct=[None] * len(row.n)) | dict.fromkeys(_ENDS)


def _area_columns(area: AucBounds | Area, style: Style, is_tested: bool) -> Json:
    """An area and its bounds and, if the result `is_tested`, its standard error and interval."""
    exact = dict.fromkeys(_ENDS) | columns(area, style, "bounds", "empirical")
    if area.interval:
        return exact | columns(area, style, "standard_error", "interval")
    return exact | dict.fromkeys(("standard_error", "interval_lower", "interval_upper") * is_tested)


def _indications(
    test: str, conclusions: Mapping[tuple[str, str], AucVerdict], style: Style
) -> Json:
    """A test's indication over every test, as `over_CK` and so on, and then their significance."""
    over: Json = {}
    tested: Json = {}
    is_tested = any(conclusion.difference is not None for conclusion in conclusions.values())
    for rival in dict.fromkeys(name for pair in conclusions for name in pair):
        conclusion = conclusions.get((test, rival)) or conclusions.get((rival, test))
        over[f"over_{rival}"] = (
            conclusion.indication if conclusion and conclusion.better == test else "none"
        )
        if is_tested:
            side = 0 if (test, rival) in conclusions else 1
            is_ahead = conclusion is not None and conclusion._significantly_better == side
            tested |= flat_rows.significance_columns(rival, conclusion, is_ahead, style)
    return over | tested
