"""The sentences and cells that reports share."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from npi_exact.arithmetic.decimals import for_parsers, for_people, fraction_text, number_text
from npi_exact.diagnostic.comparison import Comparison, Verdict
from npi_exact.diagnostic.marker import Marker
from npi_exact.diagnostic.paths import Probability
from npi_exact.diagnostic.setting import Setting
from npi_exact.diagnostic.study import Study
from npi_exact.diagnostic.thresholds import Threshold
from npi_exact.report.document import Numeral


class Style(NamedTuple):
    """How probabilities are written: to so many significant digits, or as fractions."""

    digits: int | None = None
    exact: bool = False

    def for_people(self, p: Probability) -> Numeral:
        if self.exact and isinstance(p, Fraction):
            return Numeral(fraction_text(p))
        return Numeral(for_people(p, self.digits or 4))

    def for_parsers(self, p: Probability) -> str:
        if self.exact and isinstance(p, Fraction):
            return fraction_text(p)
        return for_parsers(p, self.digits or 15)


def joined(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def series(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (joined(items[:-1]), items[-1])))


def sizes(m: Sequence[int]) -> str:
    return str(m[0]) if len(set(m)) == 1 else f"({joined(m)})"


def runs(all_sizes: Sequence[tuple[int, ...]]) -> str:
    """Values of m, with consecutive ones merged.

    >>> runs([(m, m) for m in (1, 2, 3, 5, 7, 8)])
    '1-3, 5, 7-8'
    """
    if len(all_sizes) == 1:
        return sizes(all_sizes[0])
    ordered = enumerate(sorted(m[0] for m in all_sizes))
    stretches = ([m for _, m in run] for _, run in groupby(ordered, lambda pair: pair[1] - pair[0]))
    return joined(f"{run[0]}-{run[-1]}" if len(run) > 1 else run[0] for run in stretches)


def counts(correct: Sequence[int], n: Sequence[int]) -> str:
    return joined(f"{s}/{size}" for s, size in zip(correct, n, strict=True))


def values(thresholds: Sequence[Threshold]) -> str:
    return joined(threshold.value for threshold in thresholds)


def gaps(thresholds: Sequence[Threshold]) -> str:
    return " ".join(f"({t.low or '-inf'}, {t.high or 'inf'})" for t in thresholds)


def by_pair(verdicts: Iterable[Verdict]) -> dict[tuple[str, str], list[Verdict]]:
    return {tests: list(found) for tests, found in groupby(verdicts, lambda verdict: verdict.tests)}


def verdict_sentences(verdicts: Iterable[Verdict]) -> list[str]:
    sentences = []
    for (a, b), found in by_pair(verdicts).items():
        for better, worse in ((a, b), (b, a)):
            parts = [
                f"{strength} for m = {runs(m)}"
                for strength in ("strong", "weak")
                if (m := [v.m for v in found if (v.better, v.indication) == (better, strength)])
            ]
            if parts:
                sentences.append(f"{better} better than {worse}: {'; '.join(parts)}.")
        if m := [verdict.m for verdict in found if verdict.better is None]:
            sentences.append(f"No indication between {a} and {b} for m = {runs(m)}.")
    return sentences


def study_sentences(study: Study) -> list[str]:
    first, *rest = {test.n for test in study.tests.values()}
    groups = [f"{name} (n = {n})" for name, n in zip(study.groups, first, strict=True)]
    left_out = f"; {study.left_out} left out for missing values" * bool(study.left_out)
    sentences = [f"Groups, in order: {joined(study.groups if rest else groups)}{left_out}."]
    if "credit" in study.source:
        sentences.insert(0, f"Data: {study.source['credit']}")
    return sentences


def decreasing_tests(study: Study) -> list[str]:
    return [
        name for name, test in study.tests.items() if isinstance(test, Marker) and test.decreasing
    ]


def rule_sentence(setting: Setting) -> str:
    study, inside = setting.study, setting.rule.inside
    if inside is None:
        rule = "a value at or below a threshold goes to the earlier group"
        mirrored = "a value at or above it does"
    else:
        group = study.groups[inside]
        rule = f"a value above the first threshold and at or below the second is {group}"
        mirrored = "above and below change places"
    falling = decreasing_tests(study)
    return f"Rule: {rule}" + (
        f"; for {series(falling)} (decreasing), {mirrored}." if falling else "."
    )


def method_sentence(setting: Setting) -> str:
    study = setting.study
    if not any(isinstance(test, Marker) for test in study.tests.values()):
        return "Thresholds: not known; the counts are as given."
    if len(setting.at) == len(study.tests):
        return "Thresholds: as given."
    is_named = setting.rule.inside is None and len(study.groups) <= 3
    name = f" ({len(study.groups)}-NPI-{setting.method[0].upper()})" * is_named
    method = (
        "they maximise Youden's index"
        if setting.method == "youden"
        else f"they maximise the {setting.method} probability{name}"
    )
    given = f"as given for {series(list(setting.at))}; for the rest " if setting.at else ""
    return f"Thresholds: {given}{method}."


def setting_sentences(setting: Setting) -> list[str]:
    sentences = [*study_sentences(setting.study), rule_sentence(setting), method_sentence(setting)]
    if setting.arithmetic == "float":
        sentences.append(
            "Approximate: from the float path. Every digit shown is correctly rounded."
        )
    return sentences


def criterion_sentence(result: Comparison) -> str:
    shares = per_group(result.proportions, result.study.groups)
    observed = " These are the observed shares: in each group, the smallest of any test."
    criterion = f"Criterion: the share right among m future individuals is at least {shares}."
    return criterion + observed * result.empirical


def per_group(numbers: Sequence[Fraction], groups: Sequence[str]) -> str:
    if len(set(numbers)) == 1 < len(numbers):
        return f"{number_text(numbers[0])} in every group"
    return series([f"{number_text(x)} for {name}" for x, name in zip(numbers, groups, strict=True)])
