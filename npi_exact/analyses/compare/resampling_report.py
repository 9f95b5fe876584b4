"""A resampling as a part of a document."""

from npi_exact.analyses.compare.resampling import Resampling, VerdictCounts
from npi_exact.output.document import Document, Figures, Heading, Paragraph, Table
from npi_exact.output.fields import sizes_text
from npi_exact.output.forms import cells
from npi_exact.output.style import Style


def describe(resampling: Resampling, paired: bool, lists_pairs: bool) -> Document:
    document: Document = [
        Heading("Resampling"),
        Paragraph(
            f"This is a simulation, with seed {resampling.seed}. Each of {resampling.resamples:,}"
            " resamples draws every group's people with replacement, and fits the thresholds anew."
        ),
    ]
    if resampling.verdicts and not paired:
        document.append(Paragraph("The study is not paired, so each test has draws of its own."))
    if resampling.verdicts and lists_pairs:
        key = "The resamples with each verdict on the paper's bounds, for test A or for test B"
        document += [
            Paragraph(f"{key}:"),
            Table.of(list(map(_counts, resampling.verdicts)), f"{key}."),
        ]
    if resampling.thresholds:
        rows = [
            cells(spread, Style(), "test", "m", "low", "median", "high")
            for spread in resampling.thresholds
        ]
        key = "The thresholds, of which 95% lie from Low to High"
        document += [Paragraph(f"{key}:"), Table.of(rows, f"{key}.")]
    return document


def _counts(counts: VerdictCounts) -> dict[str, str]:
    (a, b), (strong_a, strong_b), (weak_a, weak_b) = counts.tests, counts.strong, counts.weak
    numbers = {
        "A strong": strong_a,
        "A weak": weak_a,
        "None": counts.none,
        "B weak": weak_b,
        "B strong": strong_b,
    }
    return {"A": a, "B": b, "m": sizes_text(counts.m)} | {
        heading: Figures(number) for heading, number in numbers.items()
    }
