"""The reproduction of the paper, as a document and as its four figures."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from npi_exact.assessment import phrases
from npi_exact.output.document import Document, Heading, Paragraph, Table
from npi_exact.output.text import to_text
from npi_exact.reproduction.findings import Finding, findings
from npi_exact.reproduction.scenarios import Scenario, scenarios

_OPENING = (
    "The statements in the paper's three examples, recomputed in exact arithmetic. The data of"
    " Example 3.2 are our reconstruction from a public copy, as the authors' own table and code are"
    " not at hand, so a difference may come from the data. Example 4.1 is worked from its printed"
    " counts. Where the paper speaks of smaller or larger m, we ask whether the statement holds for"
    " some m in that half of the sweep."
)


@dataclass(frozen=True)
class Reproduction:
    scenarios: tuple[Scenario, ...]
    findings: tuple[Finding, ...]

    def __str__(self) -> str:
        return to_text(describe(self))


def reproduce() -> Reproduction:
    """Recompute every statement in Examples 3.1, 3.2 and 4.1 of the paper."""
    cases = scenarios()
    found = (f for case in cases for claim in case.claims for f in findings(case, claim))
    return Reproduction(tuple(cases), tuple(found))


def describe(reproduction: Reproduction) -> Document:
    document: Document = [Paragraph(_OPENING)]
    for scenario in reproduction.scenarios:
        findings = [finding for finding in reproduction.findings if finding.scenario is scenario]
        document += [
            Heading(f"Example {scenario.example}, proportions {scenario.proportions}"),
            Table(["The paper states", "m", "Verdict", "Detail"], list(_rows(findings)), "llll"),
        ]
    document.append(Heading("Totals"))
    for example, found in groupby(reproduction.findings, lambda finding: finding.scenario.example):
        findings = list(found)
        counts = [finding for finding in findings if finding.kind == "counts"]
        rest = [finding for finding in findings if finding.kind != "counts"]
        parts = [
            _total(counts, "count pairs"),
            _total(rest, "other statements" if counts else "statements"),
        ]
        document.append(Paragraph(f"Example {example}: {'; '.join(filter(None, parts))}."))
        if any(finding.status == "differs" for finding in counts):
            document.append(Paragraph(_first_of_each_list(counts)))
    return document


def _first_of_each_list(counts: Sequence[Finding]) -> str:
    """The paper prints a pair of counts with a list of m, and each m is one finding."""
    lists = groupby(counts, lambda finding: (finding.scenario.proportions, finding.statement))
    firsts = [min(found, key=lambda finding: finding.m) for _, found in lists]
    misses = [
        f"{first.statement}, at m = {first.m[0]} with proportions {first.scenario.proportions}"
        for first in firsts
        if first.status != "reproduced"
    ]
    exceptions = f" (not for {'; '.join(misses)})" if misses else ""
    return (
        f"In {len(firsts) - len(misses)} of its {len(firsts)} printed lists of m, the pair is the"
        f" optimum at the list's first m{exceptions}."
    )


def _rows(findings: Sequence[Finding]) -> Iterator[list[str]]:
    """Findings that differ only in m share a row."""
    sizes: dict[tuple[str, str, str], list[int]] = {}
    for finding in findings:
        sizes.setdefault((finding.statement, finding.status, finding.detail), []).extend(finding.m)
    for (statement, status, detail), m in sizes.items():
        yield [statement, phrases.runs([(size,) for size in m]), status, detail]


def _total(findings: Sequence[Finding], what: str) -> str:
    if not findings:
        return ""
    tally = Counter(finding.status for finding in findings)
    rest = [f"{tally['differs']} differing", f"{tally['not checkable']} not checkable"]
    return f"{tally['reproduced']} of {len(findings)} {what} reproduced ({', '.join(rest)})"


def figures(reproduction: Reproduction) -> Iterator[tuple[int, Any]]:
    """Each figure's number in the paper, and its axes."""
    from npi_exact.output.panels import panels

    for number, found in groupby(reproduction.scenarios, lambda scenario: scenario.figure):
        scenarios = list(found)
        pairs = len(phrases.by_pair(scenarios[0].comparison.comparisons))
        axes = panels(pairs * len(scenarios), None)
        for i, scenario in enumerate(scenarios):
            scenario.comparison.plot_pairs(axes[i * pairs : (i + 1) * pairs])
        yield number, axes[0]
