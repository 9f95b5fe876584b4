"""A verdict on each statement in the paper's examples."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

import numpy as np

from npi_exact.arithmetic.decimals import for_people
from npi_exact.diagnosis.criterion import sweep
from npi_exact.diagnosis.equations import indication
from npi_exact.reproduction.scenarios import Claim, Scenario
from npi_exact.studies.marker import Marker

Status: TypeAlias = Literal["reproduced", "differs", "not checkable"]


@dataclass(frozen=True)
class Finding:
    """One statement of the paper, for the listed `m`, and what exact arithmetic makes of it."""

    scenario: Scenario
    kind: str
    statement: str
    m: tuple[int, ...]
    status: Status
    detail: str = ""


def findings(scenario: Scenario, claim: Claim) -> Iterator[Finding]:
    kind = claim["kind"]
    sizes = tuple(sweep(claim["m"])) if "m" in claim else ()
    if kind == "unchecked":
        yield Finding(scenario, kind, claim["says"], sizes, "not checkable", claim["why"])
        return
    statement = _STATEMENTS[kind].format_map({key: _text(value) for key, value in claim.items()})
    if kind == "printed":
        yield Finding(
            scenario, kind, statement, sizes, "not checkable", "the raw data are not public"
        )
        return
    for group in [(m,) for m in sizes] if kind == "counts" else [sizes]:
        misses = {m: ours for m in group if (ours := _TESTS[kind](scenario, claim, m))}
        allowed = {"every": 0, "most": (len(group) - 1) // 2, "some": len(group) - 1}
        if len(misses) <= allowed[claim.get("holds", "every")]:
            exceptions = (
                f"holds for {len(group) - len(misses)} of these {len(group)} m" if misses else ""
            )
            yield Finding(scenario, kind, statement, group, "reproduced", exceptions)
        else:
            extent = f" for {len(misses)} of these {len(group)} m" if len(group) > 1 else ""
            ours = "; ".join(dict.fromkeys(misses.values()))
            yield Finding(scenario, kind, statement, group, "differs", f"here {ours}{extent}")


def _text(value: Any) -> str:
    return f"({', '.join(map(str, value))})" if isinstance(value, list | tuple) else str(value)


# Each test gives None if the claim holds for this m, and otherwise what we find.


def _gap(scenario: Scenario, claim: Claim, m: int) -> str | None:
    (threshold,) = scenario.comparison.performance(claim["test"], m).thresholds
    gap = _text(threshold.texts[:2])
    return None if gap == _text(claim["gap"]) else gap


def _counts(scenario: Scenario, claim: Claim, m: int) -> str | None:
    best: Any = scenario.comparison.performance(claim["test"], m)
    if any(list(choice.correct) == claim["counts"] for choice in (best, *best.others)):
        return None
    printed: Any = scenario.with_counts(claim["counts"], m)
    lowers = f"lower {for_people(best.lower)} against {for_people(printed.lower)}"
    gain: Fraction = best.lower - printed.lower
    possible = _attainable(scenario.comparison.study.marker(claim["test"]), claim["counts"])
    ending = f"more by {for_people(gain, 2)}" if possible else "which no threshold attains"
    return f"{_text(best.correct)}: {lowers}, {ending}"


def _attainable(marker: Marker, counts: list[int]) -> bool:
    x, y = (sample.keys for sample in marker.samples)
    cuts = np.concatenate([[-np.inf], x, y])
    first, second = np.searchsorted(x, cuts, "right"), len(y) - np.searchsorted(y, cuts, "right")
    return bool(((first == counts[0]) & (second == counts[1])).any())


def _pair(scenario: Scenario, claim: Claim, m: int) -> list[Any]:
    return [scenario.comparison.performance(claim[role], m) for role in ("better", "worse")]


def _indication(scenario: Scenario, claim: Claim, m: int) -> str | None:
    a, b = _pair(scenario, claim, m)
    found = indication(a.bounds, b.bounds)
    if found != "none":
        return None if claim["strength"] in (found, "any") else found
    reverse = indication(b.bounds, a.bounds)
    return "no indication" if reverse == "none" else f"{reverse} for {b.test}"


def _order(scenario: Scenario, claim: Claim, m: int) -> str | None:
    a, b = (result.correct for result in _pair(scenario, claim, m))
    return None if sum(a) > sum(b) else f"{sum(a)} against {sum(b)}"


def _sizes(scenario: Scenario, claim: Claim, m: int) -> str | None:
    n = scenario.comparison.performance(claim["test"], m).n
    return None if list(n) == claim["sizes"] else _text(n)


def _met(scenario: Scenario, claim: Claim, m: int) -> str:
    """The groups in which the observed share reaches the proportion."""
    result = scenario.comparison.performance(claim["test"], m)
    groups = zip("XYZ", result.correct, result.n, scenario.comparison.proportions, strict=False)
    return ", ".join(name for name, s, n, share in groups if s >= share * n) or "none"


def _meets(scenario: Scenario, claim: Claim, m: int) -> str | None:
    return None if (met := _met(scenario, claim, m)) == claim["groups"] else met


def _misses(scenario: Scenario, claim: Claim, m: int) -> str | None:
    met = _met(scenario, claim, m)
    return f"met in {met}" if met.count(",") + 1 == len(scenario.comparison.proportions) else None


def _imprecision(scenario: Scenario, claim: Claim, m: int) -> str | None:
    a, b = (result.bounds.imprecision for result in _pair(scenario, claim, m))
    return _unless_smaller(a, b)


def _preferred(scenario: Scenario, claim: Claim, m: int) -> str | None:
    return _unless_smaller(
        *(scenario.with_counts(claim[key], m).lower for key in ("rival", "counts"))
    )


def _harder(scenario: Scenario, claim: Claim, m: int) -> str | None:
    sizes = (m, int(claim["than"]))
    return _unless_smaller(
        *(scenario.comparison.performance(claim["test"], x).lower for x in sizes)
    )


def _unless_smaller(a: Any, b: Any) -> str | None:
    return None if a < b else f"{for_people(a)} is not below {for_people(b)}"


_TESTS: dict[str, Callable[[Scenario, Claim, int], str | None]] = {
    "gap": _gap,
    "counts": _counts,
    "indication": _indication,
    "order": _order,
    "sizes": _sizes,
    "meets": _meets,
    "misses": _misses,
    "imprecision": _imprecision,
    "preferred": _preferred,
    "harder": _harder,
}
_STATEMENTS = {
    "gap": "{test}: threshold in {gap}",
    "counts": "{test}: counts {counts}",
    "printed": "{test}: counts {counts}",
    "indication": "{better} over {worse}: {strength}, for {holds} m",
    "order": "{better} gets more right than {worse}",
    "sizes": "group sizes {sizes}",
    "meets": "{test}: the data meet the criterion in {groups}",
    "misses": "{test}: the data miss the criterion",
    "imprecision": "{better} is less imprecise than {worse}",
    "preferred": "{counts} beats {rival}",
    "harder": "{test}: harder than for m = {than}",
}
