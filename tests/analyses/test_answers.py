"""Reports open with the answer, and say how far it can be trusted."""

import csv
import html
import io
import json
import re
from collections import defaultdict
from fractions import Fraction
from functools import cache
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
from scipy.stats import binomtest

import npi_exact as npi

SCHEMA = jsonschema.Draft202012Validator(
    json.loads(files("npi_exact.report").joinpath("schema.json").read_text())
)
WITH_PROSE = "table", "markdown", "html"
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
    "compare": "CK at 54.1 is the best test for m = 1: it is significantly ahead of H at 86.75",
    "totals": "CK at 54.1 is the best test by the weighted total",
    "accuracy": "CK at 54.1 is the best test by Youden",
    "promise": "For m = 10, CK at 54.1 can promise",
    "roc": "The AUC of CK is 0.9034 (95% CI 0.815 to 0.952)",
    "verdict_map": "Of the 25 criteria with m = 5, the test that ranks first is CK",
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
    return " ".join(text.split())


@pytest.mark.parametrize("format", WITH_PROSE)
@pytest.mark.parametrize("name", OPTIONS)
def test_a_report_opens_with_the_answer_and_calls_no_bounds_the_papers(name, format):
    assert visible(result_of(name), format).startswith(OPENINGS[name])
    for layout in "short", "long":
        assert "paper" not in visible(result_of(name), format, layout=layout)


@pytest.mark.parametrize("format", WITH_PROSE)
@pytest.mark.parametrize("name", ["compare", "totals", "roc"])
def test_the_answer_says_whether_it_is_significant(name, format):
    assert "it is significantly ahead of H" in visible(result_of(name), format)[:250]
    close, untested = (
        visible(x, format) for x in (result_of(name, "LD"), result_of(name, held_out=False))
    )
    assert "but this study cannot separate it from LD" in close[:250]
    assert "more than chance was not tested" in untested[:250]
    assert "best" not in close + untested


@pytest.mark.parametrize("format", WITH_PROSE)
def test_a_map_says_that_it_is_uncorrected(format):
    assert "not corrected for optimism" in visible(result_of("verdict_map"), format)[:250]


@pytest.mark.parametrize("name", ["compare", "totals", "accuracy", "promise", "roc"])
def test_the_bootstrap_is_labelled_as_a_simulation(name):
    assert "Correction for optimism: 1,000 bootstrap resamples, seed 1." in visible(result_of(name))


@pytest.mark.parametrize("format", WITH_PROSE)
def test_the_opening_gives_the_tables_exact_bounds_and_then_what_to_expect(format):
    result = result_of("compare", "LD", m=10, proportions=0.7)
    (ranking,), text = result.rankings, visible(result, format)
    middle, interval = float(ranking.held_out.lower + ranking.held_out.upper) / 2, ranking.interval
    parts = [
        "cannot separate it from LD at 203.5 (p = 0.4)",
        "at least 7 of the next 10 in each group has the bounds 0.8291 and 0.8749.",
        "chosen on these data, so those bounds are optimistic",
        f"Corrected for optimism, that probability is about {middle:.2f}",
        f"CI {interval.lower:.2f} to {interval.upper:.2f})",
    ]
    assert sorted(parts, key=text.index) == parts and middle < 0.8291


def noise(tests=20):
    rng = np.random.default_rng(3)
    return {f"x{i}": list(rng.normal(size=(2, 30))) for i in range(tests)}


@pytest.mark.parametrize("name", sorted(OPTIONS.keys() - {"select"}))
def test_noise_is_said_first_to_be_no_better_than_chance_and_has_no_best_test(name):
    text = visible(getattr(npi, name)(noise(5), **OPTIONS[name]))
    assert text.startswith("None of the 5 tests is significantly better than chance.")
    assert "best" not in text


@pytest.mark.parametrize("name", sorted(OPTIONS.keys() - {"select"}))
def test_data_that_run_the_other_way_are_said_first(name):
    data = {"up": [range(20), range(15, 35)], "down": [range(15, 35), range(20)]}
    text = visible(getattr(npi, name)(data, **OPTIONS[name]))
    assert text.startswith("The data of down run the other way")


def test_a_firm_lead_does_not_make_a_useless_test_the_best():
    data = {"useless": [range(0, 80, 2), range(1, 80, 2)], "reversed": [range(40, 80), range(40)]}
    result = npi.roc(data)
    assert result.rankings[0].firm and "best" not in visible(result)


def test_accuracy_answers_for_the_m_that_was_asked():
    result = result_of("accuracy", proportions=0.8)
    share = result.share("CK", "sensitivity")
    assert (
        f"at least 8 of the next 10 in group carrier has the bounds {float(share.lower):.4f}"
        in visible(result)[:400]
    )


@pytest.mark.parametrize("tests", [1, 20])
def test_promise_offers_only_what_reaches_the_level_when_held_out(tests):
    result = npi.promise(noise(tests), m=20, probability=0.8)
    (offer,) = result.rankings
    assert offer.proportion + Fraction(tests > 1, 20) <= max(r.proportion for r in result.results)
    assert offer.held_out.lower >= result.probability and "falls short" not in visible(result)
    assert f"can promise the proportion {float(offer.proportion):g} " in visible(result)
    (larger,) = npi.compare(
        noise(tests), m=20, proportions=offer.proportion + Fraction(1, 20)
    ).rankings
    assert larger.held_out.lower < result.probability


def test_select_names_a_group_only_if_its_bounds_lie_above_all_others():
    # The bounds of the two groups are 1/9 to 2/3 and 1/3 to 8/9.
    assert "single out no group" in visible(npi.select({"y": [[1, 3], [2, 4]]}))
    apart = npi.select({"y": [range(9), range(10, 19)]}, groups=["A", "B"])
    assert "the likeliest to win is group B" in visible(apart)


def test_the_readmes_command_is_short_and_the_long_layout_has_everything(cli):
    short, long = (cli(README_COMMAND + more).out for more in ("", " --layout long"))
    assert len(short.splitlines()) <= 80 and short.startswith("CK ranks first for m = 1-7, ")
    lines = defaultdict(str)  # A wide table is in two parts.
    for line in long.splitlines():
        lines[tuple(line.split()[:2])] += line
    for row in json.loads(cli(f"{README_COMMAND} --format json").out)["results"]:
        line = lines[row["test"], str(row["m"][0])]
        assert "{}/82, {}/38".format(*row["correct"]) in line
        for bound in "lower", "upper":
            observed = f"{float(row[bound]['decimal']):.4f}"
            held_out = f" {float(row['held_out'][bound]['decimal']):.2f} "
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
    assert document["schema"] == 4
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
        assert tuple(Fraction(row[f"held_out_correct_{g}"]) for g in (1, 2)) == held_out.correct
        assert float(row["held_out_lower"]) == pytest.approx(float(held_out.lower))


def test_resampling_without_held_out_bounds_on_the_command_line(cli):
    line = "compare --dataset dystrophy --tests CK,H -m 5 --proportions 0.6 --no-held-out"
    run = cli(f"{line} --resample 150")
    assert run.status == 0 and "150 bootstrap resamples" in run.out and "Lower*" not in run.out
    assert "no effect" in cli(f"{line} --seed 2").err


def test_a_default_groups_name_is_not_doubled():
    result = npi.compare({"A": [[1, 2], [3, 4]]}, m=5, proportions=0.6)
    assert "group group" not in visible(result)
