import csv
import io
import json
import math
import pickle
from fractions import Fraction
from importlib.resources import files
from itertools import product

import jsonschema
import numpy as np
import pytest
from scipy import stats

import npi_exact as npi
from npi_exact import reproducibility as rp
from npi_exact.core import rejections
from npi_exact.core.tied_ranks import clear_rank_sum_decision
from npi_exact.errors import InputError
from npi_exact.report.writers import FORMATS

SCHEMA = json.loads(files("npi_exact").joinpath("report/schema.json").read_text())
STUDY = npi.datasets.load("dystrophy", tests="CK,H")
H = npi.datasets.load("dystrophy", tests="H")
AT = {"CK": 54.1, "H": 87.75}
COUNTS = npi.from_counts({"CK": ["70/82", "32/38"]})
PANEL = npi.combine(STUDY, ["CK", "H"], name="panel")
X, Y = [1, 1, 2, 2, 2, 3], [1, 2, 3, 3, 3]
THREE = {"A": [range(20), range(17, 37), range(35, 55)]}
UNPAIRED = {"A": [range(9), range(7, 15)], "B": [range(12), range(8, 19)]}


def ends(bounds):
    return bounds.lower, bounds.upper


def near(*values, digits=6):
    return pytest.approx(values, abs=0.51 * 10**-digits)


def passes(k, n, m, goal):
    """One group's probability from k intervals, by SciPy."""
    return stats.betabinom.sf(stats.binom.isf(0.025, m, goal), m, k, n + 1 - k)


def test_known_values_of_the_tests():
    signs = {14: (0.5, 0.634), 15: (0.5, 0.642), 16: (0.642, 0.775), 20: (0.990, 1)}
    for successes, expected in signs.items():
        found = rp.binomial(successes, 20, level=0.05)
        assert (found.critical, ends(found.bounds)) == (15, near(*expected, digits=3))
    found = rp.rank_sum(range(1, 6), range(6, 11), level=0.05)
    assert (found.critical, *ends(found.bounds)) == (21, 0.25, 1)
    for first, expected in ((2, ("1/2", 1)), (-2, ("43/132", "47/66"))):
        found = rp.signed_rank([first, 1, 3, 4, 5, 6], level=0.05)
        assert (found.critical, *ends(found.rejection)) == (19, *map(Fraction, expected))


def test_known_values_for_dystrophy():
    for m, critical, *expected in ((None, 1906, 0.942069, 0.988851), (20, 273, 0.681375, 0.829707)):
        (row,) = npi.replicate(H, m=m).results
        assert (row.critical, ends(row.bounds)) == (critical, near(*expected))
    row = npi.replicate(STUDY, at=AT, goals=0.7, m=100).results[0]
    assert (row.critical, ends(row.bounds)) == ((80, 80), near(0.546262, 0.688394))
    assert npi.replicate(STUDY, at=AT, goals=0.6, power=0.8).results[0].m == (57, 57)
    sweep = npi.replicate(COUNTS, goals=0.6, m=range(1, 58)).results
    assert next(row.m for row in sweep if row.bounds.lower >= 0.8) == (51, 51)
    result = npi.replicate(STUDY, at=AT, goals=0.8, power=0.8)
    assert (result.results[0].m, result.results[0].limit) == near(None, 0.567663)
    assert "larger pilot" in " ".join(str(result).split())
    normal, carrier = npi.replicate(STUDY, at=AT, against="H", m=100).results
    assert ends(normal.bounds) + ends(carrier.bounds) == near(
        0.493349, 0.598762, 0.423032, 0.618729
    )


@pytest.mark.parametrize("level", [0.013, 0.051, 0.503, 0.91])
def test_decisions_against_scipy(level):
    random, exact = np.random.default_rng(1), {"alternative": "greater", "method": "exact"}
    for n, p in product(range(1, 40), (0.5, 0.83)):
        critical = stats.binom.isf(level, n, p) + 1
        assert rp.binomial(0, n, p=p, level=level).critical == (critical if critical <= n else None)
    for _ in range(60):
        x, y = (random.normal(mean, 1, random.integers(1, 13)) for mean in (0, 0.7))
        for ours, theirs in (
            (rp.rank_sum(x, y, level=level, m=1), stats.mannwhitneyu(y, x, **exact)),
            (rp.signed_rank(y, level=level, m=1), stats.wilcoxon(y, **exact)),
        ):
            assert (ours.statistic, ours.rejected) == (theirs.statistic, theirs.pvalue <= level)
            assert ours.rejected == (ours.statistic >= (ours.critical or math.inf))
        # At least c X's precede the r-th Y if they are among the first c + r - 1 values.
        r = random.integers(1, len(y) + 1)
        tail = stats.hypergeom(len(x) + len(y), len(x), np.arange(len(x)) + r).sf(range(len(x)))
        found = rp.precedence(x, y, r, level=level)
        assert found.critical == next((c for c, p in enumerate(tail, 1) if p <= level), None)
        assert found.statistic == sum(x < np.sort(y)[r - 1])


@pytest.mark.filterwarnings("ignore:Sample size too small")  # Only its statistic is used.
def test_tied_statistics_against_scipy():
    assert rp.rank_sum(X, Y).statistic == stats.mannwhitneyu(Y, X).statistic
    tied = [-2, -1, 0, 0, 1, 2, 2, 3]
    theirs = stats.wilcoxon(tied, zero_method="zsplit", alternative="greater", method="approx")
    assert rp.signed_rank(tied).statistic == theirs.statistic


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int64", "uint64"])
def test_signed_ranks_at_the_ends_of_a_type(dtype):
    own = np.iinfo(dtype)
    found = rp.signed_rank(np.array([own.min, 1, 2, own.max], dtype), level=0.2)
    assert found == rp.signed_rank([-4 if own.min else 0, 1, 2, 3], level=0.2)


def test_a_clear_decision_is_the_critical_values():
    seen = set()
    for n, level in product(product((1, 2, 3, 8, 25), repeat=2), ("1/1000", "1/40", "1/2", "9/10")):
        critical = rejections.rank_sum_critical_value(n, Fraction(level))
        for halves in range(2 * math.prod(n) + 1):
            seen.add(
                clear := clear_rank_sum_decision(
                    Fraction(halves, 2), [1] * sum(n), n, Fraction(level)
                )
            )
            assert clear in (None, halves >= 2 * critical)
    assert seen == {None, True, False}


@pytest.mark.parametrize(
    ("data", "options", "lost"),
    [
        (COUNTS, {}, (0, 0)),
        (THREE, {"at": {"A": (18.5, 35.5)}}, (0, 1, 0)),
        ({"A": [range(10, 30), [*range(12), *range(28, 40)]]}, {"inside": "group 1"}, (1, 0)),
        (UNPAIRED, {}, (0, 0)),
    ],
)
def test_goals_against_scipy(data, options, lost):
    for row in npi.replicate(data, goals=0.6, held_out=False, **options).results:
        groups = list(zip(np.subtract(row.correct, lost), row.n, strict=True))
        assert row.m == row.n
        assert row.bounds.lower == pytest.approx(math.prod(passes(*g, g[1], 0.6) for g in groups))
        limit = math.prod(stats.beta.sf(0.6, k, n + 1 - k) for k, n in groups)
        assert row.limit == pytest.approx(limit)


def test_a_size_is_the_least_that_holds_to_twice_itself():
    for data in (STUDY, PANEL, THREE):
        for row in npi.replicate(data, goals=0.55, power=0.7, resample=100).results:
            sweep = npi.replicate(data, goals=0.55, m=range(1, 2 * row.m[0] + 1), resample=100)
            is_met = [r.held_out.lower >= 0.7 for r in sweep.results if r.test == row.test]
            assert row.m[0] == next(m for m in range(1, 999) if all(is_met[m - 1 : 2 * m]))
            assert row.held_out.lower <= row.bounds.lower


def test_the_rank_sum_of_any_kind_of_data(cli, tmp_path):
    expected = rp.rank_sum(X, Y, level=0.2).rejection
    for data, options in (
        ({"A": [X, Y]}, {}),
        ({"A": [np.negative(X), np.negative(Y)]}, {"decreasing": "A"}),
        (npi.from_frequencies({"A": [[2, 3, 1], [1, 1, 3]]}), {}),
    ):
        assert npi.replicate(data, level=0.2, **options).results[0].bounds == expected
    grades = ["", "none", "mild", "bad"]
    rows = [f"{group},{grades[v]}" for group, own in (("x", X), ("y", Y)) for v in own]
    (tmp_path / "a.csv").write_text("\n".join(["g,A", *rows]))
    run = cli(
        "replicate a.csv --tests A --group g --order x,y --levels none,mild,bad --level 0.2"
        " --format csv"
    )
    (row,) = csv.DictReader(io.StringIO(run.out))
    assert (float(row["lower"]), float(row["upper"])) == near(*map(float, ends(expected)))
    for row in npi.replicate(UNPAIRED).results:
        assert row.bounds == rp.rank_sum(*UNPAIRED[row.test]).rejection


def test_thresholds_pass_between_results():
    fitted = npi.replicate(STUDY, goals=0.7, held_out=False)
    again = npi.replicate(STUDY, goals=0.7, at=fitted)
    assert [row.bounds for row in again.results] == [row.bounds for row in fitted.results]
    assert list(fitted.classify("CK", [20, 500])) == ["normal", "carrier"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        *((STUDY, {"goals": bad}, "goal") for bad in (0, 1, 1.5, "x", (0.5, 0.5, 0.5))),
        *((STUDY, {"level": bad}, "level") for bad in (0, 1, -1, math.nan)),
        *((STUDY, {"goals": 0.5, "power": bad}, "power") for bad in (0, 1)),
        (STUDY, {"power": 0.8}, "needs goals"),
        (STUDY, {"goals": 0.5, "power": 0.8, "m": 5}, "leave m out"),
        (STUDY, {"goals": 0.5, "against": "H"}, "not both"),
        (STUDY, {"against": "Z"}, "Z"),
        (UNPAIRED, {"against": "B"}, "unpaired"),
        (PANEL, {}, "fitted weights"),
        (THREE, {}, "2 groups"),
        (COUNTS, {}, "2 groups"),
        (STUDY, {"at": AT}, "no thresholds"),
        (STUDY, {"m": 10**6}, "at most"),
        (STUDY, {"goals": 0.7, "m": 10**6}, "at most"),
        (STUDY, {"against": "H", "m": 10**6}, "at most"),
        (npi.from_frequencies({"A": [[10**8, 1], [1, 10**8]]}), {"m": 1}, "at most"),
    ],
)
def test_errors(data, options, message):
    with pytest.raises(InputError, match=message):
        npi.replicate(data, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"m": (1, 5)},
        {"goals": 0.7, "m": (1, 50)},
        {"goals": 0.7, "power": 0.8},
        {"goals": 0.99, "power": 0.8, "at": AT},
        {"against": "H"},
        {"against": "H", "m": (10, 20)},
    ],
    ids=str,
)
def test_outputs(options):
    result = npi.replicate(STUDY, **options)
    jsonschema.validate(json.loads(result.render("json")), SCHEMA)
    assert all("CK" in result.render(format) for format in FORMATS)
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    for line, row in zip(
        csv.DictReader(io.StringIO(result.render("csv"))), result.results, strict=True
    ):
        assert float(line["lower"] or -1) == pytest.approx(row.bounds.lower if row.m else -1)
    assert "new study" in result.plot().get_title()


def test_a_large_pilots_own_critical_value_is_refused():
    found = rp.rank_sum(range(50), range(200_000), m=1)
    assert found.rejected
    with pytest.raises(InputError, match="at most"):
        _ = found.critical


def test_a_test_pickles():
    for found in (rp.binomial(4, 5), rp.rank_sum(X, Y), rp.signed_rank(X), rp.precedence(X, Y, 1)):
        assert pickle.loads(pickle.dumps(found)) == found


def test_a_simulated_size_opens_rounded_up_to_two_digits():
    result = npi.replicate(STUDY, goals=0.7, power=0.8)
    size = result.results[0].m[0]
    assert 100 < size < 990 and size % 10
    assert f"needs about {math.ceil(size / 10) * 10} people" in str(result)
