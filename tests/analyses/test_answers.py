"""Reports open with the answer, and say how far it can be trusted."""

import csv
import html
import io
import json
import re
from functools import cache
from importlib.resources import files

import jsonschema
import pytest
from scipy.stats import binomtest

import npi_exact as npi

SCHEMA = jsonschema.Draft202012Validator(
    json.loads(files("npi_exact.report").joinpath("schema.json").read_text())
)
FOR_PEOPLE = "table", "markdown", "html", "latex"
README_COMMAND = "compare --dataset dystrophy -m 1..30 --proportions 0.5,0.7"
OPTIONS = {
    "compare": {"m": 1, "proportions": 1},
    "totals": {"m": 10},
    "accuracy": {"m": 10},
    "promise": {"m": 10, "probability": 0.8},
    "roc": {},
    "verdict_map": {"m": 5},
    "select": {},
}
OPENINGS = {
    "compare": "CK is the best test for m = 1.",
    "totals": "CK has the largest weighted total",
    "accuracy": "CK at the threshold 54.1 has a sensitivity of 0.8421",
    "promise": "For m = 10, the largest promise",
    "roc": "CK is the best test by the AUC.",
    "verdict_map": "Of the 25 criteria with m = 5, the best test is CK",
    "select": "By the largest CK",
}


def dystrophy(*tests):
    dataset = npi.datasets.DATASETS["dystrophy"]
    return npi.read(dataset.path, group=dataset.group, order=dataset.order, tests=tests)


@cache
def result_of(name, rival="H", **options):
    return getattr(npi, name)(dystrophy("CK", rival), **OPTIONS[name] | options)


def visible(result, format="table", **options):
    """The words that a reader sees, on one line."""
    text = result.render(format, **options)
    if format == "html":
        text = html.unescape(re.sub(r"(?s)<(head|style|h1)\b.*?</\1>|<[^>]*>", " ", text))
    elif format == "latex":
        text = re.sub(r"(?<!\\)%.*|\\begin\{sloppypar\}|[$]", "", text).replace("~", " ")
    return " ".join(text.split())


@pytest.mark.parametrize("format", FOR_PEOPLE)
@pytest.mark.parametrize("name", OPTIONS)
def test_a_report_opens_with_the_answer_and_calls_no_bounds_the_papers(name, format):
    assert visible(result_of(name), format).startswith(OPENINGS[name])
    for layout in "short", "long":
        assert "paper" not in visible(result_of(name), format, layout=layout)


@pytest.mark.parametrize("format", FOR_PEOPLE)
@pytest.mark.parametrize("name", ["compare", "totals", "roc"])
def test_the_answer_says_whether_it_is_firm(name, format):
    assert "That lead is firm." in visible(result_of(name), format)[:150]
    assert "That lead is not firm" in visible(result_of(name, "LD"), format)[:150]
    assert "Nothing was resampled" in visible(result_of(name, held_out=False), format)[:150]


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_a_map_says_that_it_is_uncorrected(format):
    assert "uncorrected" in visible(result_of("verdict_map"), format)[:200]


@pytest.mark.parametrize("name", ["compare", "totals", "accuracy", "promise", "roc"])
def test_the_bootstrap_is_labelled_as_a_simulation(name):
    assert "Simulation: 1,000 bootstrap resamples, seed 1." in visible(result_of(name))


def test_the_answer_quotes_the_held_out_bounds_of_the_best_test():
    result = result_of("compare", "LD", m=10, proportions=0.6)
    best = result.rankings[0].held_out
    assert best.lower < result.performance("CK").lower
    assert f"between {float(best.lower):.4f} and {float(best.upper):.4f} (held-out" in visible(
        result
    )


def test_the_readmes_command_is_short_and_the_long_layout_has_everything(cli):
    short, long = (cli(README_COMMAND + more).out for more in ("", " --layout long"))
    assert len(short.splitlines()) <= 70 and "held-out bounds" in " ".join(short.split())[:500]
    lines = {tuple(line.split()[:2]): line for line in reversed(long.splitlines())}
    for row in json.loads(cli(f"{README_COMMAND} --format json").out)["results"]:
        line = lines[row["test"], str(row["m"][0])]
        assert "{}/82, {}/38".format(*row["correct"]) in line
        for bound in "lower", "upper":
            observed, held_out = (
                f"{float(x[bound]['decimal']):.4f}" for x in (row, row["held_out"])
            )
            assert observed in short and observed in line and held_out in line


def test_accuracy_shows_leads_only_when_asked():
    assert "CK over H" not in visible(result_of("accuracy"))
    assert "CK over H" in visible(result_of("accuracy", lead=1))


@pytest.mark.parametrize(
    "counts", [("70/82", "32/38"), ("10/10", "0/7"), ("0/1", "1/1"), ("999/1000", "1/5000")]
)
def test_clopper_pearson_intervals_agree_with_scipy(counts):
    result = npi.accuracy(npi.from_counts({"A": counts}))
    assert len(result.results) == 4 and "95% CI" in result.render()
    for share in result.results:
        if not share.n:
            assert share.interval is None
            continue
        expected = binomtest(share.successes, share.n).proportion_ci(method="exact")
        found = float(share.interval.lower), float(share.interval.upper)
        assert found == pytest.approx(tuple(expected), rel=1e-7, abs=1e-11)


@pytest.mark.parametrize("held_out", [True, False])
@pytest.mark.parametrize("name", ["compare", "totals", "accuracy", "promise", "roc"])
def test_json_has_the_held_out_bounds_and_firmness_or_nulls(name, held_out):
    document = json.loads(result_of(name, held_out=held_out).render("json"))
    SCHEMA.validate(document)
    assert document["schema"] == 2
    for row in document["results"]:
        assert (row.get("youden", row)["held_out"] is not None) == held_out
    if name in ("compare", "totals", "roc"):
        assert document["comparisons"][0]["firm"] is (held_out or None)
    if name == "compare":
        assert "held_out" not in document["comparisons"][0]
        assert "unbeaten_held_out" not in document["rankings"][0]
    if name == "compare" and held_out:
        for row in (*document["results"], *document["rankings"]):
            assert set(row["held_out"]) == {"correct", "lower", "upper"}


@pytest.mark.parametrize(("rival", "firm"), [("H", "true"), ("LD", "false")])
def test_csv_has_the_held_out_bounds_and_firmness(rival, firm):
    def first_row(name):
        return next(csv.DictReader(io.StringIO(result_of(name, rival).render("csv"))))

    assert first_row("totals")["firm"].lower() == firm
    for name in "compare", "roc":
        assert first_row(name)[f"firm_over_{rival}"].lower() == firm
    for name in "compare", "promise":
        row, first = first_row(name), result_of(name, rival).results[0]
        held_out = (first.performance if name == "promise" else first).held_out
        assert tuple(int(row[f"held_out_correct_{g}"]) for g in (1, 2)) == held_out.correct
        assert float(row["held_out_lower"]) == pytest.approx(float(held_out.lower))


def test_resampling_without_held_out_bounds_on_the_command_line(cli):
    line = "compare --dataset dystrophy --tests CK,H -m 5 --proportions 0.6 --no-held-out"
    run = cli(f"{line} --resample 50")
    assert run.status == 0 and "50 bootstrap resamples" in run.out and "Lower*" not in run.out
    assert "no effect" in cli(f"{line} --seed 2").err


def test_a_default_groups_name_is_not_doubled():
    result = npi.compare({"A": [[1, 2], [3, 4]]}, m=5, proportions=0.6)
    assert "group group" not in visible(result)
