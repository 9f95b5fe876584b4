"""Areas, volumes and Youden indices as a document and as flat rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from npi_exact import limits
from npi_exact.analyses import performance, phrases
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, Heading, NumericCell, Paragraph, Table
from npi_exact.report.fields import Json, Style, cells, columns, numbered

if TYPE_CHECKING:
    from npi_exact.analyses.roc.mathematics import Area, AucBounds, AucVerdict, Peak, Roc

_ENDS = ("lower", "empirical", "upper")
_FURTHER_VOLUMES = ("outer_lower", "inner_lower", "inner_upper", "outer_upper")


def describe(result: Roc, style: Style) -> Document:
    measure = f"{result.measure}: the probability that the groups' next results are in order."
    pairs = result.comparisons if len(result.results) <= limits.TESTS_IN_PAIRS else ()
    document: Document = [
        *map(Paragraph, _answer(result, style)),
        Table.of([_row(r, style) for r in result.results], f"NPI bounds on the {measure}"),
        *_verdicts({c.tests: c for c in pairs}),
    ]
    if result.fpr:
        rate = number_text(result.fpr)
        document += [
            Heading(f"Partial AUC, over false-positive rates up to {rate}"),
            Table.of([_area_row(r.test, r.partial, style) for r in result.results if r.partial]),
            *_verdicts({c.tests: c.partial for c in pairs if c.partial}),
        ]
    rows = [row for r in result.results for row in _youden_rows(r, style)]
    document += [
        Heading("Youden's index"),
        Paragraph(_youden_sentence(result)),
        Table.of(rows, phrases.with_key("Youden's index.", rows)),
    ]
    methods = phrases.study_sentences(result.study)
    if falling := result.study.decreasing:
        methods.append(f"Decreasing: {phrases.series(falling)}.")
    return phrases.with_sizes(document, result.study) + phrases.closing(
        [*methods, measure], result.bootstrap, len(result.results) > 1
    )


def _answer(result: Roc, style: Style) -> list[str]:
    by_test = {row.test: row for row in result.results}
    first, *level = performance.unbeaten({row.test: row.bounds for row in result.results})
    best, others = by_test[first], [row for row in result.results if row.test != first]
    sentences = []
    if level:
        sentences.append(f"{phrases.some([first, *level])} share the lead by the {result.measure}.")
    elif others:
        rivals = [row.test for row in others if not result._compare(best, row).firm]
        firm = not rivals if result.bootstrap else None
        sentences.append(f"{first} is the best test by the {result.measure}.")
        sentences.append(phrases.firmness(firm, rivals if len(others) > 1 else []))
    sentences.append(
        f"The {result.measure} of {first} is {phrases.between(best, style)} (NPI bounds), and"
        f" {style.for_people(best.empirical)} as observed."
    )
    if best.partial:
        sentences.append(f"Its partial AUC is {phrases.between(best.partial, style)}.")
    peak, held_out = best.youden.empirical, best.youden.held_out
    meaning = "" if len(best.n) == 2 else ", the sum of the three proportions correct,"
    youden = f"Its Youden index{meaning} is {cells(peak, style, 'index')['Index']}"
    youden += phrases.at_thresholds(peak.thresholds)
    if held_out:
        lower, upper = cells(held_out, style, "lower", "upper").values()
        youden += f"; for new people, its held-out bounds are {lower} and {upper}."
    else:
        youden += ", not corrected for optimism."
    return [" ".join(sentences), youden]


def _row(result: AucBounds, style: Style) -> dict[str, str]:
    if seven := result.volumes:
        return {"Test": result.test} | cells(seven, style, *vars(seven))
    return _area_row(result.test, result, style)


def _area_row(test: str, area: AucBounds | Area, style: Style) -> dict[str, str]:
    order = dict.fromkeys(map(str.title, _ENDS), "")
    return {"Test": test} | order | cells(area, style, "bounds", "empirical")


def _verdicts(conclusions: Mapping[tuple[str, str], AucVerdict]) -> Iterator[Paragraph]:
    for (a, b), found in conclusions.items():
        if found.better is None:
            yield Paragraph(f"No indication between {a} and {b}.")
        else:
            worse = b if found.better == a else a
            yield Paragraph(f"{found.better} better than {worse}: {phrases.verdict_word(found)}.")


def _youden_sentence(result: Roc) -> str:
    index = "sensitivity + specificity - 1"
    if result.measure == "VUS":
        index = "sum of the three groups' chances of a correct diagnosis"
    mirrored = " (at or above, for a decreasing test)" if result.study.decreasing else ""
    return (
        f"The largest {index}. Unless starred it is optimistic, as these data chose the thresholds."
        f" A value at"
        f" or below a threshold{mirrored} goes to the earlier group."
    )


def _youden_rows(result: AucBounds, style: Style) -> list[dict[str, str]]:
    """Indices that peak at the same thresholds share a row."""
    rows: dict[object, dict[str, str]] = {}
    for end, peak in _peaks(result).items():
        blank = {
            "Test": result.test,
            **cells(peak, style, "thresholds"),
            "Correct": phrases.counts(peak.correct, result.n),
            **dict.fromkeys(map(str.title, _ENDS), NumericCell("")),
        }
        rows.setdefault(peak.thresholds, blank)[end.title()] = cells(peak, style, "index")["Index"]
    if held_out := result.youden.held_out:
        for row in rows.values():
            corrected = cells(held_out, style, "empirical")["Empirical"]
            row["Empirical*"] = corrected if row["Empirical"] else NumericCell()
    return list(rows.values())


def _peaks(result: AucBounds) -> dict[str, Peak]:
    return {end: getattr(result.youden, end) for end in _ENDS}


def records(result: Roc, style: Style) -> list[Json]:
    whole = {c.tests: c for c in result.stored_comparisons}
    partial = {c.tests: c.partial for c in result.stored_comparisons if c.partial}
    found = []
    for r in result.results:
        row = {"test": r.test, "measure": result.measure}
        row |= numbered(group=result.study.groups, n=r.n)
        row |= _area_columns(r, style) | _indications(r.test, whole)
        if r.volumes:
            row |= columns(r.volumes, style, *_FURTHER_VOLUMES)
        if r.partial:
            row |= columns(result, style, "fpr")
            row |= _named(
                "partial", _area_columns(r.partial, style) | _indications(r.test, partial)
            )
        for end, peak in _peaks(r).items():
            row |= _named(f"youden_{end}", columns(peak, style, "index", "thresholds", "correct"))
        held_out = phrases.held_out_columns(r.youden.held_out, style, "correct", *_ENDS)
        found.append(row | _named("youden", held_out))
    return found


def _area_columns(area: AucBounds | Area, style: Style) -> Json:
    return dict.fromkeys(_ENDS) | columns(area, style, "bounds", "empirical")


def _indications(test: str, conclusions: Mapping[tuple[str, str], AucVerdict]) -> Json:
    """A test's indication over every test, as `over_CK` and so on."""
    over = {f"over_{name}": "none" for pair in conclusions for name in pair}
    is_resampled = any(found.firm is not None for found in conclusions.values())
    firm = {f"firm_{name}": False for name in over if is_resampled}
    for (a, b), found in conclusions.items():
        if found.better == test:
            over[f"over_{b if a == test else a}"] = found.indication
            if found.firm:
                firm[f"firm_over_{b if a == test else a}"] = True
    return over | firm


def _named(prefix: str, row: Json) -> Json:
    return {f"{prefix}_{name}": value for name, value in row.items()}
