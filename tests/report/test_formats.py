import csv
import io
import json
import pickle
import re
import shutil
import subprocess
from fractions import Fraction
from html.parser import HTMLParser
from pathlib import Path

import jsonschema
import pytest

import npi_exact as npi
from npi_exact.core.integers import fast_fraction
from npi_exact.report.writers import FORMATS
from tests.oracles import DATA

SCHEMA = json.loads(Path(npi.__file__).with_name("report").joinpath("schema.json").read_text())
NAMES = [
    "=1+1",
    "a_b & 50%",
    "$x$",
    "[red]",
    "<b>",
    "_a|*b*",
    "TNF-\N{GREEK SMALL LETTER ALPHA}",
    "a\x1b[2J\nb\\",
]
STUDY = npi.study(
    {name: [[1, 3 + i], [2, 4 + i]] for i, name in enumerate(NAMES)}, groups=["-", "<i>"]
)
DYSTROPHY = npi.datasets.load("dystrophy", tests="CK,LD")
RESULTS = {
    "compare": npi.compare(STUDY, m=[1, 2], proportions=1),
    "float": npi.compare(STUDY, m=[1, 2], proportions=1, arithmetic="float", inside="-"),
    "totals": npi.totals(STUDY, m=2),
    "roc": npi.roc(STUDY, fpr=0.5),
    "volumes": npi.roc({name: [[1, 3], [2, 4], [3]] for name in NAMES}, groups=["-", "<i>", "c"]),
    "accuracy": npi.accuracy(STUDY, m=2, lead=1, prevalence=0.1),
    "promise": npi.promise(STUDY, m=[1, 4], probability=0.5),
    "map": npi.verdict_map(STUDY, m=2),
}
every_result = pytest.mark.parametrize("result", RESULTS.values(), ids=RESULTS)
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")


def test_the_documented_json():
    document = npi.compare(DYSTROPHY, m=1, proportions=(0.5, 0.7)).to_dict()
    assert (document["schema"], document["groups"]) == (4, ["normal", "carrier"])
    held_out, interval = map(document["results"][0].pop, ("held_out", "interval"))
    # With m = 1, the lower probability is the product of s / (n + 1).
    negatives, positives = (Fraction(str(count)) for count in held_out["correct"])
    assert Fraction(held_out["lower"]["exact"]) == negatives * positives / (83 * 39)
    assert interval["lower"]["exact"] is None and float(interval["lower"]["decimal"]) < 0.6
    assert document["results"][0] == {
        "test": "CK",
        "n": [82, 38],
        "m": [1, 1],
        "required": [1, 1],
        "correct": [70, 32],
        "method": "lower",
        "thresholds": [{"from": "53.5", "to": "54.6667", "value": "54.1"}],
        "lower": {"exact": "2240/3237", "decimal": "0.691998764287921"},
        "upper": {"exact": "781/1079", "decimal": "0.723818350324374"},
        "others": [],
        "maximised": [],
        "predicted": None,
        "prediction_intervals": None,
    }
    verdict = {"tests": ["CK", "LD"], "m": [1, 1], "indication": "strong", "better": "CK"}
    (found,) = document["comparisons"]
    assert found.pop("firm") is False and found.pop("p_value") > 0.05
    assert found == verdict | {"required": [1, 1]}
    assert document["options"]["proportions"] == ["0.5", "0.7"]
    assert (document["inputs"]["source"]["dataset"], document["version"]) == (
        "dystrophy",
        npi.__version__,
    )


@every_result
def test_json_follows_its_schema_and_results_pickle(result):
    document = json.loads(result.render("json"))
    jsonschema.validate(document, SCHEMA)
    assert document == result.to_dict() == pickle.loads(pickle.dumps(result)).to_dict()


@pytest.mark.parametrize("kind", ["", "-totals", "-roc", "-promise", "-map"])
def test_a_stored_result_still_follows_the_schema(kind):
    stored = json.loads((DATA / "stored" / f"result-schema-1{kind}.json").read_text())
    jsonschema.validate(stored, SCHEMA)
    del stored["results"][0]["test"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(stored, SCHEMA)


def test_the_verdict_merges_runs_of_m():
    lines = str(npi.compare(DYSTROPHY, m=range(1, 13), proportions=(0.5, 0.7))).splitlines()
    start = lines.index("Verdicts") + 3
    assert lines[start : start + 3] == [
        "CK better than LD: strong for m = 1; weak for m = 2-7, 11; not significant.",
        "LD better than CK: weak for m = 8-10; not significant.",
        "No indication between CK and LD for m = 12.",
    ]


def test_digits_and_fractions():
    result = npi.compare(DYSTROPHY, m=1, proportions=1)
    assert "0.6920  0.7238" in result.render() and "0.691999  0.723818" in result.render(digits=6)
    assert all("2240/3237" in result.render(format, exact=True) for format in FORMATS)
    with pytest.raises(npi.InputError, match="no exact fractions"):
        RESULTS["float"].render(exact=True)
    with pytest.raises(npi.InputError, match="digits must be at most 20"):
        RESULTS["float"].render(digits=21)


def test_rows_and_frames():
    result = npi.compare(DYSTROPHY, m=[1, 8], proportions=(0.5, 0.7))
    rows = list(csv.DictReader(io.StringIO(result.render("csv"))))
    verdicts = [(row["test"], row["m_1"], row["over_CK"], row["over_LD"]) for row in rows]
    assert verdicts == [
        ("CK", "1", "none", "strong"),
        ("CK", "8", "none", "none"),
        ("LD", "1", "none", "none"),
        ("LD", "8", "weak", "none"),
    ]
    for library in ("pandas", "polars"):
        frame = result.to_frame(library)
        assert type(frame).__module__.startswith(library)
        assert (frame["lower"][0], frame["lower_exact"][0]) == (2240 / 3237, "2240/3237")


class Texts(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


@every_result
def test_an_html_report_has_a_title_and_a_heading(result):
    html = result.render("html")
    title, heading = (Texts(html.split(f"<{x}>")[1].split(f"</{x}>")[0]) for x in ("title", "h1"))
    assert title.text == heading.text and title.text.startswith("NPI ") and not title.tags


@every_result
def test_names_stay_text(result):
    table = result.render(layout="long")
    assert "\x1b" not in table and all(name in table for name in NAMES[:-1])
    cells = {cell for row in csv.reader(io.StringIO(result.render("csv"))) for cell in row}
    assert {"'=1+1", "'-", *NAMES[1:]} <= cells and not any(cell.startswith("=") for cell in cells)
    assert "=1+1" in set(result.to_frame().iloc[:, 0])
    page, inline = Texts(result.render("html", layout="long")), Texts(result._repr_html_())
    for html in page, inline:
        assert "table" in html.tags and not html.tags & {"b", "i"}
    assert all(name in page.text for name in NAMES[:-1])
    markdown = result.render("markdown", layout="long")
    assert all(text in markdown for text in (r"\$x\$", r"\[red\]", r"\<b\>", r"\_a\|\*b\*"))
    latex = result.render("latex", layout="long")
    assert all(text in latex for text in (r"a\_b \& 50\%", r"\$x\$", "{[}red{]}", r"$\alpha$"))


def long_result():
    counts = npi.from_counts({"A": ["5400/7500", "5300/7500"]})
    return npi.compare(counts, m=7500, proportions=0.7)


def test_fractions_too_long_for_str():
    result = long_result()
    lower = result.results[0].lower
    assert lower.denominator > 10**4300 and len(repr(result.results[0])) < 400
    assert fast_fraction(result.to_dict()["results"][0]["lower"]["exact"]) == lower
    text = str(fast_fraction(lower))
    for format in FORMATS:
        assert text in re.sub(r"\\hspace\{0pt\}%\n", "", result.render(format, exact=True))
    assert Fraction(result.to_frame()["lower"][0]) == Fraction(float(lower))


@needs_latex
def test_latex_compiles(tmp_path):
    tables = [result.render("latex") for result in RESULTS.values()]
    tables.append(long_result().render("latex", exact=True))
    preamble = r"\documentclass{article}\usepackage{booktabs, graphicx}\begin{document}"
    (tmp_path / "a.tex").write_text("\n".join([preamble, *tables, r"\end{document}"]))
    run = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stdout[-500:]
