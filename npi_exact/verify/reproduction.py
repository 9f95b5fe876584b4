"""The paper's examples, recomputed statement by statement, with its four figures."""

import tomllib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from npi_exact import datasets
from npi_exact.analyses.compare.mathematics import Comparison, compare
from npi_exact.analyses.pipeline import performance
from npi_exact.analyses.pipeline.rows import column_by_column
from npi_exact.analyses.reporting import phrases
from npi_exact.core import decimals, equations
from npi_exact.core.criterion import sweep
from npi_exact.data.building import from_counts
from npi_exact.data.study import Marker
from npi_exact.report.document import Document, Heading, Paragraph
from npi_exact.report.tables import Table
from npi_exact.report.text import to_text

PaperClaim: TypeAlias = dict[str, Any]
Status: TypeAlias = Literal["reproduced", "differs", "not checkable"]

_SWEEP = range(1, 31)
_DATASETS: dict[str, Literal["example-3.1", "dystrophy"]] = {
    "3.1": "example-3.1",
    "3.2": "dystrophy",
}
_SEPSIS_SIZES = (21, 9, 22)
_OPENING = (
    "The statements in the paper's three examples, recomputed in exact arithmetic. The data of"
    " Example 3.2 are our reconstruction from a public copy, as the authors' own table and code are"
    " not at hand, so a difference may come from the data. Example 4.1 is worked from its printed"
    " counts. Where the paper speaks of smaller or larger m, we ask whether the statement holds for"
    " some m in that half of the sweep."
)


@dataclass(frozen=True)
class Scenario:
    """One of the paper's examples, at one choice of proportions.

    Attributes
    ----------
    example, proportions : str
        The example's number in the paper, and its proportions.
    figure : int
        The paper's figure that shows it.
    claims : list of dict
        What the paper states, as we transcribed it.
    comparison : Comparison
        Our result, for m from 1 to 30.

    Examples
    --------
    >>> import npi_exact as npi
    >>> scenario = npi.verify.reproduce().scenarios[0]
    >>> scenario.example, scenario.figure
    ('3.1', 1)
    """

    example: str
    proportions: str
    figure: int
    claims: list[PaperClaim]

    @cached_property
    def comparison(self) -> Comparison:
        """Our comparison of the example's tests, for m from 1 to 30."""
        if self.example in _DATASETS:
            study = datasets.load(_DATASETS[self.example])
            return compare(study, m=_SWEEP, proportions=self.proportions)
        # Example 4.1 has only its printed counts, and they change with m.
        printed = [claim for claim in self.claims if claim["kind"] == "printed"]
        by_m = {
            m: {claim["test"]: claim["counts"] for claim in printed if m in sweep(claim["m"])}
            for m in _SWEEP
        }
        parts = [_from_counts(self, by_m[m], _SEPSIS_SIZES, m) for m in _SWEEP]
        return replace(
            parts[0],
            plan=replace(parts[0].plan, m=tuple(part.plan.m[0] for part in parts)),
            results=column_by_column(part.results for part in parts),
        )


def _from_counts(
    scenario: Scenario, counts: dict[str, Any], n: tuple[int, ...], m: int
) -> Comparison:
    study = from_counts({test: list(zip(s, n, strict=True)) for test, s in counts.items()})
    return compare(study, m=m, proportions=scenario.proportions)


def _with_counts(scenario: Scenario, counts: list[int], m: int) -> performance.Performance:
    """The performance that these correct counts would give, at the example's sizes."""
    n = scenario.comparison.results[0].n
    return _from_counts(scenario, {"printed": counts}, n, m).results[0]


def scenarios() -> list[Scenario]:
    text = Path(__file__).with_name("claims.toml").read_text(encoding="utf-8")
    return [Scenario(**entry) for entry in tomllib.loads(text)["scenario"]]


@dataclass(frozen=True)
class Finding:
    """One statement of the paper, and what exact arithmetic makes of it.

    Attributes
    ----------
    scenario : Scenario
        The example and its proportions.
    kind, statement : str
        The kind of statement, such as ``"counts"``, and its wording.
    m : tuple of int
        The numbers of future individuals that it is about.
    status : {"reproduced", "differs", "not checkable"}
        The verdict.
    detail : str
        What we find instead, for how many m it holds, or why it cannot be checked.

    Examples
    --------
    >>> import npi_exact as npi
    >>> finding = npi.verify.reproduce().findings[0]
    >>> finding.scenario.example, finding.status
    ('3.1', 'reproduced')
    """

    scenario: Scenario
    kind: str
    statement: str
    m: tuple[int, ...]
    status: Status
    detail: str = ""


def _findings(scenario: Scenario, claim: PaperClaim) -> Iterator[Finding]:
    """What exact arithmetic makes of one of the paper's claims.

    A claim on counts is judged for each m alone. Any other is judged over its list of m, for every,
    most or some of which it must hold.
    """
    kind = claim["kind"]
    sizes = tuple(sweep(claim["m"])) if "m" in claim else ()
    wording, test = _KINDS[kind]
    statement = wording.format_map({key: _text(value) for key, value in claim.items()})
    if test is None:
        why = claim.get("why", "the raw data are not public")
        yield Finding(scenario, kind, statement, sizes, "not checkable", why)
        return
    for judged in [(m,) for m in sizes] if kind == "counts" else [sizes]:
        misses = {m: ours for m in judged if (ours := test(scenario, claim, m))}
        allowed = {"every": 0, "most": (len(judged) - 1) // 2, "some": len(judged) - 1}
        if len(misses) <= allowed[claim.get("holds", "every")]:
            extent = f"holds for {len(judged) - len(misses)} of these {len(judged)} m"
            yield Finding(scenario, kind, statement, judged, "reproduced", extent if misses else "")
        else:
            extent = f" for {len(misses)} of these {len(judged)} m" if len(judged) > 1 else ""
            ours = "; ".join(dict.fromkeys(misses.values()))
            yield Finding(scenario, kind, statement, judged, "differs", f"here {ours}{extent}")


def _text(value: Any) -> str:
    return f"({', '.join(map(str, value))})" if isinstance(value, list | tuple) else str(value)


# Each test gives None if the claim holds for this m, and otherwise what we find.


def _gap(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that a test's threshold lies between two results."""
    (threshold,) = scenario.comparison.performance(claim["test"], m).thresholds
    gap = _text(threshold.texts[:2])
    return None if gap == _text(claim["gap"]) else gap


def _counts(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that some counts are optimal. If not, say by how much ours do better."""
    best: Any = scenario.comparison.performance(claim["test"], m)
    if any(list(choice.correct) == claim["counts"] for choice in (best, *best.others)):
        return None
    printed: Any = _with_counts(scenario, claim["counts"], m)
    lowers = f"lower {decimals.for_people(best.lower)} against {decimals.for_people(printed.lower)}"
    gain: Fraction = best.lower - printed.lower
    possible = _attainable(scenario.comparison.study.marker(claim["test"]), claim["counts"])
    ending = f"more by {decimals.for_people(gain, 2)}" if possible else "which no threshold attains"
    return f"{_text(best.correct)}: {lowers}, {ending}"


def _attainable(marker: Marker, counts: list[int]) -> bool:
    """Whether any threshold gives these correct counts."""
    x, y = (sample.keys for sample in marker.samples)
    cuts = np.concatenate([[-np.inf], x, y])
    first, second = np.searchsorted(x, cuts, "right"), len(y) - np.searchsorted(y, cuts, "right")
    return bool(((first == counts[0]) & (second == counts[1])).any())


def _pair(scenario: Scenario, claim: PaperClaim, m: int) -> list[Any]:
    return [scenario.comparison.performance(claim[role], m) for role in ("better", "worse")]


def _indication(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that one test is better than another, with some strength."""
    a, b = _pair(scenario, claim, m)
    indication = equations.indication(a.bounds, b.bounds)
    if indication != "none":
        return None if claim["strength"] in (indication, "any") else indication
    reverse = equations.indication(b.bounds, a.bounds)
    return "no indication" if reverse == "none" else f"{reverse} for {b.test}"


def _order(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that one test gets more people right in all than another."""
    a, b = (result.correct for result in _pair(scenario, claim, m))
    return None if sum(a) > sum(b) else f"{sum(a)} against {sum(b)}"


def _sizes(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    n = scenario.comparison.performance(claim["test"], m).n
    return None if list(n) == claim["sizes"] else _text(n)


def _met(scenario: Scenario, claim: PaperClaim, m: int) -> str:
    """The groups in which the observed share reaches the proportion."""
    result = scenario.comparison.performance(claim["test"], m)
    assert scenario.comparison.proportions
    groups = zip("XYZ", result.correct, result.n, scenario.comparison.proportions, strict=False)
    return ", ".join(name for name, s, n, proportion in groups if s >= proportion * n) or "none"


def _meets(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that the observed proportions meet the criterion in just these groups."""
    return None if (met := _met(scenario, claim, m)) == claim["groups"] else met


def _misses(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that the observed proportions do not meet the criterion in every group."""
    met = _met(scenario, claim, m)
    return f"met in {met}" if met.count(",") + 1 == len(scenario.comparison.study.groups) else None


def _imprecision(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that the better test's bounds are closer together."""
    a, b = (result.bounds.imprecision for result in _pair(scenario, claim, m))
    return _unless_smaller(a, b)


def _preferred(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that some counts have a larger lower probability than their rival's."""
    a, b = (_with_counts(scenario, claim[key], m).lower for key in ("rival", "counts"))
    return _unless_smaller(a, b)


def _harder(scenario: Scenario, claim: PaperClaim, m: int) -> str | None:
    """The claim that the lower probability is smaller for this m than for another."""
    sizes = (m, int(claim["than"]))
    a, b = (scenario.comparison.performance(claim["test"], size).lower for size in sizes)
    return _unless_smaller(a, b)


def _unless_smaller(a: Any, b: Any) -> str | None:
    return None if a < b else f"{decimals.for_people(a)} is not below {decimals.for_people(b)}"


# Each kind of claim has its wording and its test.
_KINDS: dict[str, tuple[str, Callable[[Scenario, PaperClaim, int], str | None] | None]] = {
    "gap": ("{test}: threshold in {gap}", _gap),
    "counts": ("{test}: counts {counts}", _counts),
    "printed": ("{test}: counts {counts}", None),
    "indication": ("{better} over {worse}: {strength}, for {holds} m", _indication),
    "order": ("{better} gets more right than {worse}", _order),
    "sizes": ("group sizes {sizes}", _sizes),
    "meets": ("{test}: the data meet the criterion in {groups}", _meets),
    "misses": ("{test}: the data miss the criterion", _misses),
    "imprecision": ("{better} is less imprecise than {worse}", _imprecision),
    "preferred": ("{counts} beats {rival}", _preferred),
    "harder": ("{test}: harder than for m = {than}", _harder),
    "unchecked": ("{says}", None),
}


@dataclass(frozen=True)
class Reproduction:
    """The result of `reproduce`. Print it for the report.

    Attributes
    ----------
    scenarios : tuple of Scenario
        Each example, at each of its choices of proportions.
    findings : tuple of Finding
        The verdict on each statement.

    Examples
    --------
    >>> import npi_exact as npi
    >>> sorted({scenario.example for scenario in npi.verify.reproduce().scenarios})
    ['3.1', '3.2', '4.1']
    """

    scenarios: tuple[Scenario, ...]
    findings: tuple[Finding, ...]

    def __str__(self) -> str:
        return to_text(describe(self))


def reproduce() -> Reproduction:
    """Recompute every statement in Examples 3.1, 3.2 and 4.1 of the paper.

    Returns
    -------
    Reproduction
        Each statement, marked as reproduced, differing or not checkable.

    Notes
    -----
    The data of Example 3.2 are our reconstruction from a public copy, so a difference may come
    from the data. Example 4.1 is worked from its printed counts.

    Examples
    --------
    >>> import npi_exact as npi
    >>> findings = npi.verify.reproduce().findings
    >>> {finding.scenario.example for finding in findings if finding.status == "differs"}
    {'3.2'}
    """
    cases = scenarios()
    findings = (f for case in cases for claim in case.claims for f in _findings(case, claim))
    return Reproduction(tuple(cases), tuple(findings))


def describe(reproduction: Reproduction) -> Document:
    """The report: a table of findings for each scenario, and each example's totals."""
    document: Document = [Paragraph(_OPENING)]
    for scenario in reproduction.scenarios:
        findings = [finding for finding in reproduction.findings if finding.scenario is scenario]
        document += [
            Heading(f"Example {scenario.example}, proportions {scenario.proportions}"),
            Table(["The paper states", "m", "Verdict", "Detail"], list(_rows(findings)), "llll"),
        ]
    document.append(Heading("Totals"))
    for example, of_example in groupby(
        reproduction.findings, lambda finding: finding.scenario.example
    ):
        findings = list(of_example)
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
    """A sentence on how often a printed pair of counts is optimal at its list's first m.

    The paper prints a pair of counts with a list of m, and each m is one finding.
    """
    lists = groupby(counts, lambda finding: (finding.scenario.proportions, finding.statement))
    firsts = [min(of_list, key=lambda finding: finding.m) for _, of_list in lists]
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
    """The rows of a table of findings. Those that differ only in m share a row."""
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
    from npi_exact.report.figures import make_axes

    for number, of_figure in groupby(reproduction.scenarios, lambda scenario: scenario.figure):
        scenarios = list(of_figure)
        pairs = len(phrases.by_pair(scenarios[0].comparison.comparisons))
        axes = make_axes(pairs * len(scenarios), None)
        for i, scenario in enumerate(scenarios):
            scenario.comparison.plot_pairs(axes[i * pairs : (i + 1) * pairs])
        yield number, axes[0]
