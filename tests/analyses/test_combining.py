"""Combined tests, against scikit-learn, published values and the formula as it is printed."""

import csv
import io
import json
import math
import re
from fractions import Fraction
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import StandardScaler

import npi_exact as npi
from npi_exact import limits

SCHEMA = json.loads(files("npi_exact").joinpath("report", "schema.json").read_text())
FOUR, GROUPS = ["CK", "H", "PK", "LD"], ["normal", "carrier"]
DYSTROPHY = {
    test: [np.array(keys, float) for keys in npi.datasets.load("dystrophy").marker(test).keys]
    for test in FOUR
}
# The empirical, lower and upper AUC in Coolen-Maturi (2017), Statistics in Medicine 36, 2844-2874.
PUBLISHED = {
    "CK H": (0.9535, 0.9178, 0.9552),
    "CK PK": (0.9178, 0.8835, 0.9209),
    "CK LD": (0.9313, 0.8965, 0.9339),
    "H PK": (0.8780, 0.8452, 0.8826),
    "H LD": (0.9095, 0.8755, 0.9129),
    "PK LD": (0.9156, 0.8814, 0.9188),
    "CK H PK": (0.9589, 0.9231, 0.9605),
    "CK H LD": (0.9589, 0.9231, 0.9605),
    "CK PK LD": (0.9336, 0.8987, 0.9361),
    "H PK LD": (0.9272, 0.8925, 0.9299),
    "CK H PK LD": (0.9621, 0.9262, 0.9635),
}


def normal(tests, n, shift):
    rng = np.random.default_rng(1)
    return {f"T{i}": [rng.normal(0, 1, n), rng.normal(shift, 1, n)] for i in range(tests)}


def recoded(test, code):
    return [[code(float(x)) for x in group] for group in DYSTROPHY[test]]


def with_h(**columns):
    return {"H": DYSTROPHY["H"], **columns}


def plain(data, scale=np.asarray):
    x = np.column_stack([scale(np.concatenate(groups)) for groups in data.values()])
    return x, np.repeat([0, 1], [len(group) for group in next(iter(data.values()))])


def logistic(x, y):
    scaler = StandardScaler().fit(x)
    # A quarter of the likelihood against the default penalty is C = 0.25, in every version.
    model = LogisticRegression(tol=1e-10).fit(scaler.transform(x), y, np.full(len(y), 0.25))
    return model.coef_[0] / scaler.scale_


def panel(rows):
    return next(row for row in rows if row.test == "panel")


def counts(study, **options):
    return panel(npi.accuracy(study, held_out=False, **options).tables).correct


def people(data, group):
    columns = [groups[group] for groups in data.values()]
    return [dict(zip(data, row, strict=True)) for row in zip(*columns, strict=True)]


def value(entry, result):
    """A person's result as it enters the score, by the words in the report's table."""
    if grade := re.search(rf"(?:^|, ){re.escape(str(result))} = (\d+)", entry):
        return int(grade[1])
    number = float(str(result).lstrip("<>"))
    for words, bounded in ("at least", max), ("at most", min):
        if limit := re.search(rf"{words} ([^,]+)", entry):
            number = bounded(number, float(limit[1]))
    return math.log(number) if entry.startswith("ln ") else number


def by_hand(text, data):
    """Each group's correct count, by the table of terms and the threshold in a report."""
    threshold = float(re.search(r"panel at (-?[\d.]+(?:e-?\d+)?)", text)[1])
    rows = re.search(r"\nTerm +Coefficient.*\n.*\n((?:.+\n)+)", text)[1].splitlines()
    *terms, (_, constant) = (re.split(r"  +", row) for row in rows)

    def score(person):
        return float(constant) + sum(float(c) * value(how, person[test]) for test, c, how in terms)

    return tuple(sum((score(one) > threshold) == g for one in people(data, g)) for g in (0, 1))


def write(path, data):
    rows = [[name, *p.values()] for g, name in enumerate(GROUPS) for p in people(data, g)]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([["status", *data], *rows])
    return f"{path.name} --group status --order normal,carrier"


def half(start):
    return {test: [group[start::2] for group in groups] for test, groups in DYSTROPHY.items()}


GRADES = ["none", 'a "trace"', "much"]
CASES = {
    "dystrophy": (DYSTROPHY, {}),
    "decreasing": (with_h(D=recoded("CK", lambda x: 1000 / x)), {"decreasing": "D"}),
    "negative": (with_h(D=recoded("LD", lambda x: 200 - x)), {"decreasing": "D"}),
    "binary": (with_h(B=recoded("CK", lambda x: 1 + (x > 50))), {}),
    "grades": (
        with_h(G=recoded("CK", lambda x: GRADES[(x > 40) + (x > 90)])),
        {"levels": {"G": GRADES}},
    ),
    "non-detects": (
        with_h(CK=recoded("CK", lambda x: "<30" if x < 30 else ">200" if x > 200 else x)),
        {},
    ),
    "names": (
        dict(zip(["IL-6 (pg/ml)", "2 h", "β_1", "a*b"], DYSTROPHY.values(), strict=True)),
        {},
    ),
    "constant": (with_h(K=recoded("CK", lambda x: 0.1)), {}),
    "all constant": ({"A": [[1] * 5] * 2, "B": [[2] * 5] * 2}, {}),
    "duplicated": (with_h(twin=DYSTROPHY["H"]), {}),
    "separated": (normal(2, 10, 50), {}),
    "wide": (normal(12, 4, 0), {}),
}


@pytest.mark.parametrize("case", ["dystrophy", "decreasing", "duplicated", "separated", "wide"])
def test_the_weights_are_those_of_scikit_learn(case):
    data, options = CASES[case]
    expected = logistic(*plain(data, np.asarray if "T0" in data else np.log))
    found = npi.combine(npi.study(data, **options)).combinations["panel"].weights
    assert list(found.values()) == pytest.approx(expected, rel=1e-3)


def test_the_figures_of_dystrophy():
    study = npi.combine(npi.datasets.load("dystrophy"), FOUR)
    weights = list(study.combinations["panel"].weights.values())
    assert weights == pytest.approx([1.5616, 4.6407, 1.0748, 2.3401], rel=5e-4)
    assert "panel = 1.562 ln(CK) + 4.641 ln(H) + 1.075 ln(PK) + 2.340 ln(LD) - 41.88" in str(
        npi.roc(study)
    )
    row = panel(npi.roc(study).results)
    assert float(row.empirical) == pytest.approx(0.9583, abs=5e-5)
    assert float(row.held_out.empirical) == pytest.approx(0.950, abs=0.005)


@pytest.mark.parametrize("tests", PUBLISHED)
def test_the_search_reaches_the_published_areas(tests):
    study = npi.combine(DYSTROPHY, tests.split(), by="auc")
    row = panel(npi.roc(study, held_out=False).results)
    found = (row.empirical, row.bounds.lower, row.bounds.upper)
    assert all(x > printed - 5e-5 for x, printed in zip(found, PUBLISHED[tests], strict=True))
    weights = [own.weight for own in study.combinations["panel"].components]
    assert min(weights) >= 0
    assert sum(weights) == pytest.approx(1, rel=5e-4)


@pytest.mark.parametrize(("data", "scale"), [(DYSTROPHY, np.log), (normal(10, 30, 0), np.asarray)])
def test_the_held_out_area_is_that_of_a_loop_of_refits(data, scale):
    (x, y), rng, areas = plain(data, scale), np.random.default_rng(2), []
    for _ in range(300):
        drawn = np.concatenate([rng.choice(np.flatnonzero(y == g), sum(y == g)) for g in (0, 1)])
        out = np.setdiff1d(np.arange(len(y)), drawn)
        areas.append(roc_auc_score(y[out], x[out] @ logistic(x[drawn], y[drawn])))
    error = np.std(areas) * math.sqrt(1 / 300 + 1 / 1000)
    row = panel(npi.roc(npi.combine(data)).results)
    assert float(row.held_out.empirical) == pytest.approx(np.mean(areas), abs=3 * error)
    assert row.empirical > np.mean(areas) + 3 * error


@pytest.mark.parametrize("by", ["logistic", "auc"])
@pytest.mark.parametrize("case", CASES)
def test_the_printed_formula_gives_the_same_counts(case, by):
    data, options = CASES[case]
    study = npi.combine(npi.study(data, **options), by=by)
    result = npi.accuracy(study, resample=100)
    correct = panel(result.tables).correct
    assert by_hand(result.render(), data) == correct
    for g, group in enumerate(study.groups):
        found = result.classify("panel", {test: groups[g] for test, groups in data.items()})
        assert found.count(group) == correct[g]
    jsonschema.validate(json.loads(npi.roc(study, resample=100).render("json")), SCHEMA)


@pytest.mark.parametrize(
    ("case", "scale"),
    [
        ("binary", float),
        ("grades", GRADES.index),
        ("non-detects", lambda x: math.log(float(str(x).lstrip("<>")))),
        ("negative", float),
    ],
)
def test_each_kind_of_test_enters_on_its_own_scale(case, scale):
    data, options = CASES[case]
    other = [list(map(scale, group)) for group in list(data.values())[1]]
    expected = logistic(*plain({"H": recoded("H", math.log), "other": other}))
    found = npi.combine(npi.study(data, **options)).combinations["panel"].weights
    assert list(found.values()) == pytest.approx(expected, rel=1e-3)


def test_a_bare_word_counts_as_the_nearest_measured_value():
    nearest = min(x for x in np.concatenate(DYSTROPHY["CK"]) if x >= 30)
    words = npi.study(with_h(CK=recoded("CK", lambda x: "low" if x < 30 else x)), below="low")
    numbers = with_h(CK=recoded("CK", lambda x: max(x, nearest)))
    first, second = (npi.combine(each).combinations["panel"] for each in (words, numbers))
    assert first.weights == second.weights


@pytest.mark.parametrize("by", ["logistic", "auc"])
def test_neither_order_nor_units_change_a_count(by):
    other = {t: [g[::-1] * 10.0**i for g in DYSTROPHY[t]] for i, t in enumerate(FOUR[::-1], -1)}
    first, second = (
        panel(npi.accuracy(npi.combine(data, by=by), resample=100).tables)
        for data in (DYSTROPHY, other)
    )
    assert (first.correct, first.held_out.correct) == (second.correct, second.held_out.correct)


@pytest.mark.parametrize("by", ["logistic", "auc"])
def test_a_frequency_table_is_as_its_people(tmp_path, by):
    table = {test: [np.ceil(g[:20] / 9) for g in DYSTROPHY[test]] for test in ("CK", "H")}
    times = np.arange(20) % 4
    write(tmp_path / "table.csv", table | {"k": [times, times]})
    read = npi.read(
        tmp_path / "table.csv", group="status", order=GROUPS, tests="CK,H", count_column="k"
    )
    expanded = {test: [g.repeat(times) for g in groups] for test, groups in table.items()}
    studies = [npi.combine(data, by=by) for data in (read, expanded)]
    assert studies[0].combinations == studies[1].combinations
    first, second = (panel(npi.roc(study, resample=100).results) for study in studies)
    assert (first.bounds, first.held_out) == (second.bounds, second.held_out)


def test_a_person_with_a_missing_result_is_left_out():
    gaps = {"CK": [[*g, None] for g in DYSTROPHY["CK"]], "H": [[*g, 90] for g in DYSTROPHY["H"]]}
    assert npi.combine(gaps).combinations == npi.combine(DYSTROPHY, "CK,H").combinations
    result = npi.accuracy(npi.combine(gaps, name="p"), held_out=False)
    assert result.classify("p", {"CK": [None, 900], "H": [90, 120]}) == [None, "group 2"]


@pytest.mark.parametrize("refitted", [False, True])
def test_at_carries_the_formula_over(refitted):
    first = npi.accuracy(npi.combine(half(0)), held_out=False)
    new = npi.combine(half(1)) if refitted else half(1)
    assert counts(new, at=first) == by_hand(first.render(), half(1))
    carried = npi.roc(new, at=first).study.combinations["panel"]
    assert (carried.formula, carried.is_fitted) == (
        first.study.combinations["panel"].formula,
        False,
    )


def test_every_test_of_a_combination_is_needed():
    first = npi.accuracy(npi.combine(DYSTROPHY, "CK,H"), held_out=False)
    with pytest.raises(npi.InputError, match="give 'H' too"):
        first.classify("panel", {"CK": [50]})


def test_validate_applies_the_first_formula_and_json_stores_it(cli, tmp_path):
    one, _ = write(tmp_path / "one.csv", half(0)), write(tmp_path / "two.csv", half(1))
    line = f"accuracy {one} --combine panel=CK,H,PK,LD"
    second = output(cli, f"{line} --validate two.csv")
    specific, sensitive = by_hand(cli(line).out, half(1))
    expected = f"sensitivity of {sensitive / 19:.4f} and a specificity of {specific / 41:.4f}"
    assert re.search(rf"panel at \S+ has a {expected} .* The first data set predicted", second)
    stored = json.loads(output(cli, f"{line} --format json"))
    jsonschema.validate(stored, SCHEMA)
    combination = stored["inputs"]["combinations"]["panel"]
    fitted = npi.combine(half(0)).combinations["panel"]
    assert (combination["formula"], combination["constant"]) == (fitted.formula, fitted.constant)
    assert fitted.formula.replace("*LN", " ln") in second
    assert [own["coefficient"] for own in combination["components"]] == [*fitted.weights.values()]


def output(cli, line):
    status, out, err = cli(line)
    assert status == 0, err
    return out if "--format" in line else " ".join(out.split())


def test_two_combinations_are_each_as_alone(cli, tmp_path):
    line = f"roc {write(tmp_path / 'all.csv', DYSTROPHY)} --resample 100 --format csv"
    both, alone = (
        {row["test"]: row for row in csv.DictReader(io.StringIO(output(cli, f"{line} {more}")))}
        for more in ("--combine a=CK,H --combine b=CK,LD", "--combine b=CK,LD")
    )
    assert list(both) == ["CK", "H", "LD", "a", "b"]
    assert both["b"]["held_out_empirical"] == alone["b"]["held_out_empirical"] != ""
    assert both["a"]["held_out_empirical"] != both["b"]["held_out_empirical"]
    assert both["CK"]["held_out_empirical"] == ""


@pytest.mark.parametrize(
    "line",
    [
        "compare -m 5,10 --proportions 0.7",
        "roc",
        "accuracy -m 5,10",
        "totals -m 2,3",
        "promise -m 5,10 --probability 0.8",
    ],
)
def test_the_opening_corrects_a_combination_or_calls_it_optimistic(cli, tmp_path, line):
    line += f" {write(tmp_path / 'noise.csv', normal(6, 20, 0))} --combine panel=T*"
    corrected = output(cli, f"{line} --resample 100").split("---")[0]
    assert re.search(
        r"panel .*orrected for optimism.* panel is not significantly better", corrected
    )
    uncorrected = output(cli, f"{line} --no-held-out").split("---")[0]
    assert "optimistic, as its weights were fitted" in uncorrected
    assert not re.search(r"panel( at \S+)? (ranks first|is the best)", corrected + uncorrected)


@pytest.mark.parametrize("line", ["map -m 3", "select"])
def test_what_resamples_nothing_says_so(cli, line):
    opening = output(cli, f"{line} --dataset dystrophy --combine panel=CK,H").split("---")[0]
    assert "panel are optimistic" in opening


def test_a_combination_promises_the_most_that_its_held_out_bounds_allow():
    study, options = npi.combine(normal(6, 30, 0.8)), {"m": 10, "resample": 100}
    result = npi.promise(study, probability=0.8, **options)
    shares = [Fraction(v, 10) for v in range(1, 11)]
    rows = {p: npi.compare(study, proportions=p, **options).performance("panel") for p in shares}
    largest = max(p for p in shares if rows[p].held_out.lower >= Fraction(4, 5))
    assert result.rankings[0].combined[0].proportion == largest < result.results[-1].proportion
    assert re.search(rf"panel at \S+ can promise the proportion {float(largest)} ", result.render())


def test_tests_are_stored_as_the_study_spells_them_and_no_pattern_fits_a_combination():
    study = npi.combine(npi.combine(DYSTROPHY, "ck,h"), "*", name="all")
    assert [list(own.weights) for own in study.combinations.values()] == [["CK", "H"], FOUR]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (npi.study(DYSTROPHY, paired=False), {}, "unpaired"),
        (npi.from_counts({"A": ["1/2", "1/2"], "B": ["1/2", "2/2"]}), {}, "counts"),
        ({"A": [[1], [2], [3]], "B": [[1], [2], [4]]}, {}, "2 groups, not 3"),
        (normal(limits.COMBINED_TESTS + 1, 2, 0), {}, "at most 300 tests"),
        (normal(41, 2, 0), {"by": "auc"}, "at most 40 tests"),
        (normal(2, 25_001, 0), {"by": "auc"}, "at most 100,000 results"),
        (DYSTROPHY, {"name": "CK"}, "a name that no test has"),
        (DYSTROPHY, {"name": " "}, "a name that no test has"),
        (DYSTROPHY, {"tests": ["CK"]}, "two or more"),
        (DYSTROPHY, {"tests": ["CK", "X"]}, "'X'"),
        (DYSTROPHY, {"by": "probit"}, "'probit'"),
        (npi.combine(DYSTROPHY, name="p"), {"tests": ["CK", "p"]}, "itself a combination"),
    ],
)
def test_what_cannot_be_combined(data, options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.combine(data, **options)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--combine CK,H", "write --combine as panel=CK,H, not as 'CK,H'"),
        ("--combine panel=", "write --combine as panel=CK,H, not as 'panel='"),
        ("--combine =CK,H", "a name that no test has"),
        ("--combine a=CK,H --combine a=PK,LD", "a name that no test has"),
        ("--combine-by auc", "no effect without --combine"),
    ],
)
def test_a_malformed_option(cli, flags, message):
    status, _, err = cli(f"roc --dataset dystrophy {flags}")
    assert status == 2
    assert message in err
