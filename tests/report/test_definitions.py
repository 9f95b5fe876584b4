"""A report explains itself, on one screen."""

import html
import re
from functools import cache

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.analyses.result import analysis_of
from npi_exact.report import document
from npi_exact.report.fields import Style
from npi_exact.report.tables import Table

FORMATS = "table", "markdown", "html", "latex"
FEW = {"resample": 100}
ANALYSES = {
    "compare": {"m": 5, "proportions": 0.6},
    "totals": {"m": 3},
    "accuracy": {},
    "promise": {"m": 5, "probability": 0.5},
    "roc": {},
}


def normal(tests="ABC", groups=2, seed=0, n=20):
    rng = np.random.default_rng(seed)
    return {test: [rng.normal(g, size=n).round(1) for g in range(groups)] for test in tests}


BINARY = npi.study(
    {"NS1": [["Negative"] * 18 + ["Positive"] * 2, ["Negative"] * 5 + ["Positive"] * 15]}
    | normal("A")
)
UNEQUAL = {"A": normal()["A"], "B": normal(n=15)["B"]}
COUNTS = npi.from_counts({"A": ["8/10", "9/10"], "B": ["6/10", "7/10"]})
STUDIES = {
    "three tests": lambda: normal(),
    "one test": lambda: normal("A"),
    "three groups": lambda: normal(groups=3),
    "binary": lambda: BINARY,
    "unequal": lambda: UNEQUAL,
    "combination": lambda: npi.combine(normal()),
}


def usual(name, study, **more):
    return lambda: getattr(npi, name)(STUDIES[study](), **ANALYSES[name] | FEW | more)


def validated(name):
    first = usual(name, "combination")
    return lambda: getattr(npi, name)(normal(seed=1), at=first(), **ANALYSES[name])


REQUESTS = {
    **{
        f"{name}, {study}": usual(name, study)
        for name in ANALYSES
        for study in STUDIES
        if (name, study) not in (("totals", "one test"), ("accuracy", "three groups"))
    },
    **{f"{name}, validation": validated(name) for name in ANALYSES},
    **{
        f"{name}, sweep": usual(name, "three tests", m=[1, 2]) for name in ANALYSES.keys() - {"roc"}
    },
    "compare, every pair": usual("compare", "three tests", all_pairs=True),
    "compare, another method": usual("compare", "three tests", thresholds="youden"),
    "compare, counts": lambda: npi.compare(COUNTS, m=2, proportions=1),
    "accuracy, leads": usual("accuracy", "three tests", m=4, lead=1, prevalence=0.1),
    "roc, partial": usual("roc", "three tests", fpr=0.2),
    "map": lambda: npi.verdict_map(normal(), m=3),
    "select": lambda: npi.select(normal(groups=3), m=3),
    "select, censored": lambda: npi.select(npi.datasets.load("gehan"), m=3, rank=2),
    "survival": lambda: npi.survival(npi.datasets.load("gehan")),
    "survival, shares": lambda: npi.survival(npi.datasets.load("gehan"), m=4, proportions=(0.5, 1)),
    "replicate": lambda: npi.replicate(normal()),
    "replicate, goals": lambda: npi.replicate(normal(), goals=0.5, m=[20, 40], **FEW),
    "replicate, power": lambda: npi.replicate(COUNTS, goals=0.3, power=0.6),
    "replicate, against": lambda: npi.replicate(normal(), against="A", m=20, **FEW),
}


@cache
def result_of(request):
    return REQUESTS[request]()


def letters(text):
    """Without the marks that a format adds, or changes."""
    return re.sub(r"[^A-Za-z]", "", text)


def page(result, format, layout="short"):
    """What a reader sees."""
    text = result.render(format, layout=layout)
    if format == "html":
        return html.unescape(re.sub(r"(?s)<(head|style)\b.*?</\1>|<[^>]*>", " ", text))
    return re.sub(r"(?<!\\)%.*|\\[A-Za-z]+", "", text) if format == "latex" else text


def tables(result, layout):
    blocks = analysis_of(result).describe(result, Style(layout=layout))
    return [block for block in document.laid_out(blocks, layout) if isinstance(block, Table)]


@pytest.mark.parametrize("layout", document.LAYOUTS)
@pytest.mark.parametrize("request_name", sorted(REQUESTS))
def test_every_column_is_defined_on_its_page(request_name, layout):
    result = result_of(request_name)
    columns = [column for table in tables(result, layout) for column in table.columns]
    assert columns and [column.heading for column in columns if not column.definition] == []
    for format in FORMATS:
        text = page(result, format, layout)
        shown = letters(text)
        assert [c.heading for c in columns if letters(c.definition.text) not in shown] == []
        assert not re.search(r"\bfirm|held.out", text, re.IGNORECASE)
        assert "nonparametricpredictiveinference" in shown


@pytest.mark.parametrize("request_name", sorted(REQUESTS))
def test_latex_has_nothing_but_tables_and_comments(request_name):
    latex = re.sub(r"(?<!\\)%.*", "", result_of(request_name).render("latex", layout="long"))
    assert "\\caption" in latex
    assert not re.sub(r"(?s)\\begin\{(table\*?)\}.*?\\end\{\1\}", "", latex).strip()


@pytest.mark.parametrize(
    ("name", "options", "lines"),
    [("compare", {"m": 10, "proportions": 0.7}, 33), ("roc", {}, 33), ("accuracy", {}, 43)],
)
def test_a_report_fits_on_a_screen(name, options, lines):
    report = str(getattr(npi, name)(npi.datasets.load("dystrophy"), **options))
    assert len(report.splitlines()) <= lines


@pytest.mark.parametrize("name", ["compare", "roc", "accuracy", "promise", "select"])
def test_so_does_a_report_of_a_thousand_tests(name):
    options = ANALYSES[name] | {"held_out": False} if name in ANALYSES else {}
    report = str(getattr(npi, name)(normal([f"gene{i}" for i in range(1000)], n=12), **options))
    assert len(report.splitlines()) <= 60 and "of the 1,000 tests" in report


@pytest.mark.parametrize("name", ANALYSES)
def test_a_combination_comes_first(name):
    assert "panel" in str(result_of(f"{name}, combination")).splitlines()[0]


@pytest.mark.parametrize("name", sorted(ANALYSES.keys() - {"roc"}))
def test_a_binary_test_is_named_by_its_positive_result(name):
    report = str(result_of(f"{name}, binary"))
    assert "= Positive" in report and "Negative" not in report.split("Data and methods")[0]


def test_the_size_of_a_new_study_has_one_rounding():
    result = npi.replicate(npi.datasets.load("dystrophy", tests="CK"), goals=0.6, power=0.8)
    opening, rest = str(result).split("\n\n", 1)
    sizes = set(re.findall(r"(?<![\d.])\d{2,3}(?![\d.%])", opening))
    assert sizes and all(re.search(rf"\b{size}\b", rest) for size in sizes)
