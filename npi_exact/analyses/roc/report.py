"""Areas, volumes and Youden indices as a document and as flat rows."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from npi_exact import limits
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.analyses.roc.areas import Area, AucBounds
from npi_exact.analyses.roc.mathematics import AucVerdict, Roc
from npi_exact.analyses.roc.youden import Peak
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import number_text
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, columns, numbered, table_columns, to_decimals
from npi_exact.report.tables import Column, NumericCell, Table, column, starred

_ENDS = ("lower", "empirical", "upper")
# An area is often near 1, and its interval is not simulated.
_PLACES = 3
_FURTHER_VOLUMES = ("outer_lower", "inner_lower", "inner_upper", "outer_upper")


def describe(result: Roc, style: Style) -> Document:
    measure = f"{result.measure}: the probability that the groups' next results are in order."
    lists_pairs = result._lists_pairs(limits.TESTS_IN_PAIRS)
    pairs = result.comparisons if lists_pairs else ()
    tests = table_columns(result.results, style, "test")
    document: Document = [
        *map(Paragraph, _answer(result, style)),
        shared_columns.keyed_table(
            [*tests, *_columns(result, style)], f"NPI bounds on the {measure}"
        ),
        *_verdicts({c.tests: c for c in pairs}, result.study._fitted_combinations),
    ]
    if not lists_pairs:
        advice = f"For pairs of tests, give {option('against')} or {option('all_pairs')}."
        document.append(Aside(style.worded(Advice(advice))))
    if result.fpr:
        rate = number_text(result.fpr)
        fitted = result.study._fitted_combinations
        rows = [row for row in result.results if row.test not in fitted]
        areas = _area_table([row.partial for row in rows], style)
        document += [
            Heading(f"Partial AUC, over false-positive rates up to {rate}"),
            Table.of([*table_columns(rows, style, "test"), *areas]),
            *_verdicts(
                {c.tests: c.partial for c in pairs if c.partial and not {*c.tests} & {*fitted}}
            ),
        ]
    document += [
        Heading("Youden's index"),
        Paragraph(_youden_sentence(result)),
        shared_columns.keyed_table(_youden_columns(result, style), "Youden's index."),
    ]
    sentences = methods.study_sentences(result.study)
    if falling := result.study.decreasing:
        sentences.append(f"Decreasing: {phrases.series(falling)}.")
    sentences += [
        measure,
        *methods.inference_sentences(
            result, "DeLong's method, with Student's t, and intervals on the logit scale"
        ),
    ]
    return shared_columns.with_sizes(document, result.study) + methods.closing(sentences)


def _answer(result: Roc, style: Style) -> Iterator[str]:
    (ranking,) = result.rankings
    (first,) = (row for row in result.results if row.test == ranking.test)

    def figures(area: AucBounds | Area) -> str:
        interval = f" {phrases.with_ci(area.interval, _PLACES)}" if area.interval else ""
        npi = phrases.the_bounds(area, style).replace("the bounds", "the NPI bounds")
        return f"{style.for_people(area.empirical)}{interval}, with {npi}"

    yield from opening.against_chance(result.chance, result.study)
    where = " in the validation data" if result.plan.fitted_on else ""
    yield f"The {result.measure} of {first.test}{where} is {figures(first)}."
    if first.partial and (len(result.results) == 1 or result.plan.fitted_on):
        yield f"Its partial AUC is {figures(first.partial)}."
    if first.predicted:
        yield f"The first data set predicted {_about(first.predicted)}."
    names = {test: test for test in result.study.tests}
    yield from opening.standing(result, ranking, names, f"by the {result.measure}", p_digits=2)
    if result._first_by_partial_auc:
        others = phrases.some(result._first_by_partial_auc)
        yield f"The partial AUC disagrees: it is largest for {others}."
    expected = None
    if ranking.held_out:
        expected = f"{_about(ranking.held_out)} {phrases.with_ci(ranking.interval)}"
    yield from opening.expectation(result, None, expected, None, f"its {result.measure} is")

    def of_combination(row: AucBounds) -> str:
        if row.held_out:
            expected = f"{_about(row.held_out)} {phrases.with_ci(row.interval)}"
            observed = style.for_people(row.empirical)
            return f"For {row.test} expect an AUC of {expected}; uncorrected, it is {observed}."
        predicted = f", where {_about(row.predicted)} was predicted" if row.predicted else ""
        return f"The AUC of {row.test} is {figures(row)}{predicted}."

    digits = 1 if result.study._fitted_combinations else 2
    yield from opening.combinations(result, ranking, result.results, of_combination, digits)


def _about(area: Area) -> str:
    return phrases.about(Bounds(area.empirical, area.empirical))


def _columns(result: Roc, style: Style) -> list[Column]:
    rows = result.results
    if isinstance(result.fitted_on, type(result)):
        first = {row.test: style.for_people(row.empirical) for row in result.fitted_on.results}
        own = [column("Fitting", (first[row.test] for row in rows))]
        spans = [phrases.span(row.predicted.interval) if row.predicted else "" for row in rows]
        own += [column("Its 95% CI", spans)] if any(spans) else []
        return own + _area_table(rows, style)
    if seven := rows[0].volumes:
        volumes = table_columns([row.volumes for row in rows], style, *vars(seven))
        return volumes + shared_columns.intervals(rows, _PLACES)
    return _area_table(rows, style)


def _area_table(areas: Sequence[Any], style: Style) -> list[Column]:
    lower, upper, empirical = table_columns(areas, style, "bounds", "empirical")
    held_out = [getattr(area, "held_out", None) for area in areas]
    own = [lower, empirical, upper]
    if any(held_out):
        own.append(starred("Empirical", (to_decimals(x.empirical) if x else "" for x in held_out)))
    # An interval about a held-out area is simulated too.
    cells = [
        phrases.span(a.interval, 2 if x else _PLACES) for a, x in zip(areas, held_out, strict=True)
    ]
    return [*own, column("95% CI", cells)] if any(cells) else own


def _verdicts(
    conclusions: Mapping[tuple[str, str], AucVerdict], simulated: Collection[str] = ()
) -> Iterator[Paragraph]:
    """The figures of tests that are `simulated` have a digit less."""
    for (a, b), found in conclusions.items():
        digits = 1 if a in simulated or b in simulated else 2
        if found.better is None:
            p = phrases.p_text(found.p_value, digits)
            yield Paragraph(f"No indication between {a} and {b}{p and f' ({p})'}.")
            continue
        worse, sign = (b, 1) if found.better == a else (a, -1)
        sentence = f"{found.better} better than {worse}: {found.indication}"
        if found.firm is not None:
            sentence += f", {phrases.firmness(found, digits)}"
        if found.interval and found.difference is not None:
            low, high = sorted((sign * found.interval.lower, sign * found.interval.upper))
            lead = float(sign * found.difference)
            name, form = "difference" if digits == 2 else "held-out difference", f"z.{digits + 1}f"
            sentence += f"; {name} {lead:{form}} (95% CI {low:{form}} to {high:{form}})"
        yield Paragraph(f"{sentence}.")


def _youden_sentence(result: Roc) -> str:
    index = "sensitivity + specificity - 1"
    if result.measure == "VUS":
        index = "sum of the three groups' chances of a correct diagnosis"
    mirrored = " (at or above, for a decreasing test)" if result.study.decreasing else ""
    rule = f"A value at or below a threshold{mirrored} goes to the earlier group."
    if len(result.plan.given) == len(result.results):
        source = "of the first data set" if result.fitted_on else "given"
        return f"The {index}, at the thresholds {source}. {rule}"
    return (
        f"The largest {index}. Unless starred it is optimistic, as these data chose the thresholds."
        f" {rule}"
    )


def _youden_columns(result: Roc, style: Style) -> list[Column]:
    """A test's indices that peak at the same thresholds share a row."""
    found: dict[tuple[str, object], dict[str, Peak]] = defaultdict(dict)
    for row in result.results:
        for end, peak in _peaks(row).items():
            found[row.test, peak.thresholds][end] = peak
    by_test = {row.test: row for row in result.results}
    rows, peaks = [by_test[test] for test, _ in found], list(found.values())
    first = [next(iter(own.values())) for own in peaks]
    own = [*table_columns(rows, style, "test"), *shared_columns.threshold_columns(first, style)]
    if result.fitted_on:
        own += shared_columns.validation_counts(result.plan, result._rows())
    else:
        own.append(shared_columns.correct_counts(first, rows))
    for end in _ENDS:
        cells = (
            table_columns([at[end]], style, "index")[0].cells[0] if end in at else ""
            for at in peaks
        )
        own.append(column(end.title(), cells))
    held_out = [
        NumericCell(f"{float(corrected.empirical):z.2f}") if corrected and "empirical" in at else ""
        for row, at in zip(rows, peaks, strict=True)
        for corrected in [row.youden.held_out]
    ]
    return [*own, starred("Empirical", held_out)] if any(held_out) else own


def _peaks(result: AucBounds) -> dict[str, Peak]:
    return {end: getattr(result.youden, end) for end in _ENDS}


def records(result: Roc, style: Style) -> list[Json]:
    whole = {c.tests: c for c in result.stored_comparisons}
    partial = {c.tests: c.partial for c in result.stored_comparisons if c.partial}
    found = []
    for r in result.results:
        row = {"test": r.test, "measure": result.measure}
        row |= numbered(group=result.study.groups, n=r.n)
        row |= _area_columns(r, style) | _indications(r.test, whole, style)
        if r.volumes:
            row |= columns(r.volumes, style, *_FURTHER_VOLUMES)
        if r.partial:
            row |= columns(result, style, "fpr")
            row |= flat_rows.prefixed(
                "partial", _area_columns(r.partial, style) | _indications(r.test, partial, style)
            )
        for end, peak in _peaks(r).items():
            row |= flat_rows.prefixed(
                f"youden_{end}", columns(peak, style, "index", "thresholds", "correct")
            )
        if result._inference:
            row |= flat_rows.prefixed("youden_held_out", _held_out_columns(r, style))
        if result._inference and result.study._fitted_combinations:
            own = columns(r.held_out, style, "bounds", "empirical") if r.held_out else {}
            row |= flat_rows.prefixed("held_out", dict.fromkeys(_ENDS) | own)
        if r.predicted:
            row |= flat_rows.prefixed(
                "predicted", columns(r.predicted, style, "bounds", "empirical")
            )
        found.append(row)
    return found


def _held_out_columns(row: AucBounds, style: Style) -> Json:
    if row.youden.held_out:
        return columns(row.youden.held_out, style, "correct", *_ENDS)
    return numbered(correct=[None] * len(row.n)) | dict.fromkeys(_ENDS)


def _area_columns(area: AucBounds | Area, style: Style) -> Json:
    beyond_npi = ("standard_error", "interval") if area.interval else ()
    return dict.fromkeys(_ENDS) | columns(area, style, "bounds", "empirical", *beyond_npi)


def _indications(
    test: str, conclusions: Mapping[tuple[str, str], AucVerdict], style: Style
) -> Json:
    """A test's indication over every test, as `over_CK` and so on, and then their significance."""
    over: Json = {}
    tested: Json = {}
    is_tested = any(found.difference is not None for found in conclusions.values())
    for rival in dict.fromkeys(name for pair in conclusions for name in pair):
        found = conclusions.get((test, rival)) or conclusions.get((rival, test))
        over[f"over_{rival}"] = found.indication if found and found.better == test else "none"
        if is_tested:
            side = 0 if (test, rival) in conclusions else 1
            is_ahead = found is not None and found._significantly_better == side
            tested |= flat_rows.significance_columns(rival, found, is_ahead, style)
    return over | tested
