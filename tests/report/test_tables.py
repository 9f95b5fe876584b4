"""Tables for a manuscript, and for a terminal of 100 columns."""

import re
import shutil
import subprocess

import pytest

import npi_exact as npi
from npi_exact.report.document import Aside, Heading, Paragraph
from npi_exact.report.latex import to_latex
from npi_exact.report.tables import NumericCell, Table, column
from npi_exact.report.text import to_text

COUNTS = npi.from_counts({"A": ["4/4", "3/4"], "B": ["2/4", "1/4"]}, groups=["well", "ill"])
SMALL = npi.compare(COUNTS, m=[1, 2], proportions=(0.5, 1), held_out=False)
SWEEP = npi.compare(npi.datasets.load("dystrophy"), m="1..30", proportions=(0.5, 0.7))
NAMES = ["×10⁹/L", "∆Ct", "3′UTR", "Stage Ⅱ", "a_b & 50%", "[red]", "$x$", "Βę₂", "~#^\\{"]  # noqa: RUF001


def markdown_rows(text):
    return [line[2:-2].split(" | ") for line in text.splitlines() if line.startswith("| ")]


def test_a_table_has_a_caption_a_label_and_a_column_per_group():
    latex = SMALL.render("latex", exact=True, label="tab:mine", layout="long")
    assert re.search(r"\\caption\{.*0.5 for well and 1 for ill\.\}\n\\label\{tab:mine\}", latex)
    assert r"Test & $m$ & well & ill & well & ill & Lower & Upper \\" in latex
    assert r"A & 1 & 1 & 1 & 4/4 & 3/4 & $12/25$ & $4/5$ \\" in latex
    assert r"\label{tab:compare}" in SMALL.render("latex")
    html = SMALL.render("html", layout="long")
    assert "for ill.</caption>" in html and re.search('colspan="2"[^>]*>Correct<', html)
    assert markdown_rows(SMALL.render("markdown", layout="long"))[0][4:6] == [
        "Correct: well",
        "Correct: ill",
    ]


def test_the_wide_layout_has_tests_as_columns():
    header, _, first, second, *_ = markdown_rows(
        SMALL.render("markdown", layout="wide", exact=True)
    )
    assert header[3:] == ["A: Lower", "A: Upper", "B: Lower", "B: Upper"]
    # At m = 1 the bounds are s t / 25 and (s + 1)(t + 1) / 25.
    assert first == ["1", "1", "1", "12/25", "4/5", "2/25", "6/25"]
    assert second[:3] == ["2", "1", "2"]
    assert re.search(
        r"^1 +1, 1 +0.4800 +0.8000 +0.08000 +0.2400$", SMALL.render(layout="wide"), re.M
    )
    for format in ("latex", "html"):
        assert re.search(
            r"(\{2\}\{c\}\{|colspan=.2.[^>]*>)B\b", SMALL.render(format, layout="wide")
        )


def test_the_wide_layout_loses_no_number():
    def decimals(layout):
        return sorted(re.findall(r"\b\d+[./]\d+", SWEEP.render(layout=layout)))

    assert decimals("wide") == decimals("long")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layout": "tall"}, "unknown layout"),
        ({"format": "csv", "layout": "wide"}, "one layout"),
        ({"label": "a}b"}, "a label takes"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(npi.InputError, match=message):
        SMALL.render(**options)


@pytest.mark.parametrize(
    "line",
    [
        "compare --dataset dystrophy -m 1..30 --proportions 0.5,0.7",
        "compare --dataset dystrophy -m 1..3 --proportions 0.5,0.7 --layout wide --resample 100",
        "compare --dataset pbc --order 1,2,3,4 -m 1,100 --proportions 0.4",
        "promise --dataset pbc --order 1,2,3,4 -m 10 --probability 0.2",
        "totals --dataset pbc --order 1,2,3,4 -m 1,2 --layout wide",
        "map --dataset dystrophy --tests CK,LD -m 30",
        "accuracy --dataset dystrophy -m 10 --proportions 0.9 --prevalence 0.01",
        "roc --dataset pbc",
        "select --dataset pbc -m 2",
        "verify --effort 1 --law order-statistic-counts-orderings",
        "reproduce",
    ],
)
def test_no_line_wraps(cli, line):
    run = cli(line)
    assert run.status == 0 and max(map(len, run.out.splitlines())) <= 100


def test_a_table_in_parts_repeats_what_names_a_row():
    columns = [column("Test", "AA", "test"), column("m", map(NumericCell, "12"), "m")]
    columns += [column(name, (NumericCell(m * 40) for m in "12")) for name in "xyz"]
    first, second = to_text([Table.of(columns)]).split("\n\n")
    assert [first.split("\n")[0].split(), second.split("\n")[0].split()] == [
        ["Test", "m", "x", "y"],
        ["Test", "m", "z"],
    ]
    assert second.splitlines()[-1].split() == ["A", "2", "2" * 40]


def test_prose_wraps_in_its_column():
    words = [f"word{i}" for i in range(40)]
    lines = to_text([Table(["Law", "Statement"], [["one", " ".join(words)]], "ll")]).splitlines()
    assert max(map(len, lines)) <= 100 and " ".join(lines[2:]).split() == ["one", *words]


def test_a_sweeps_verdicts_and_methods_have_headings():
    answer, verdicts, methods = re.split(r"\n\n.*\n-+\n\n", str(SWEEP))
    assert answer.startswith("CK ranks first for m = 1-7, 11, 16, 26; LD ranks first for m = 8-10,")
    assert "\nCK better than LD: strong for m = 1; weak for m = 2-7, 11, 16, 26;" in verdicts
    assert methods.startswith("Data: Carriers")


def numbered_table(rows, width=1):
    cells = [[str(number), "x" * width] for number in range(rows)]
    return Table(["Row", "Text"], cells, "rl", "Caption.", "tab:a")


def test_latex_keeps_the_order_and_only_an_aside_is_a_comment():
    blocks = [Paragraph("5% first."), numbered_table(1), Aside("A\nhint."), Heading("R&D")]
    lines = to_latex([*blocks, Paragraph("Last.")]).splitlines()
    expected = [r"5\% first.", r"\begin{table}[!htbp]", r"\caption{Caption.}", r"\label{tab:a}"]
    expected += [r"\end{table}", r"\paragraph*{R\&D}", "Last."]
    assert [line for line in lines if line in expected] == expected
    assert [line[0] for line in lines if "hint" in line] == ["%"]


def test_latex_defines_no_macro():
    assert not re.search(
        r"\\([egx]?def|let|\w+command|newbox|makeatletter)\b", SWEEP.render("latex")
    )


def test_a_run_in_heading_never_takes_the_manuscripts_text():
    latex = to_latex([Heading("A"), numbered_table(1), Heading("B"), Aside("Hint.")])
    assert r"\paragraph*{A} See \tablename~\ref{tab:a}." in latex
    assert r"\paragraph*{B}\mbox{}" in latex


@pytest.mark.parametrize(
    ("table", "environment"),
    [
        (numbered_table(1), "table"),
        (numbered_table(1, width=70), "table*"),
        (numbered_table(1)._replace(caption="", label=""), "center"),
    ],
)
def test_a_tables_environment(table, environment):
    assert re.findall(r"\\begin\{(.*?)\}", to_latex([table])) == [environment, "tabular"]


def test_a_long_table_is_continued_with_its_headings():
    latex = to_latex([numbered_table(70)])
    assert re.findall(r"^(\d+) & x", latex, re.M) == list(map(str, range(70)))
    assert latex.count(r"\begin{table}") == latex.count("Row & Text") == 3
    assert [latex.count(text) for text in (r"\caption", r"\label", "(continued)")] == [1, 1, 2]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@pytest.mark.parametrize("options", ["twocolumn", "12pt"])
def test_no_table_runs_off_the_page(tmp_path, options):
    named = npi.from_counts({name: [f"{i}/9", "8/9"] for i, name in enumerate(NAMES, 1)})
    four = npi.datasets.load("pbc", order="1,2,3,4")
    tables = [
        SWEEP.render("latex", layout="long", label="long"),
        SWEEP.render("latex", layout="wide", label="wide"),
        npi.compare(named, m=[1, 5], proportions=0.6).render("latex"),
        npi.promise(four, m=10, probability=0.2).render("latex"),
        npi.verdict_map(COUNTS, m=30).render("latex"),
        # More floats than LaTeX can hold, and a longer paragraph than it reads as one line.
        to_latex([numbered_table(30 * 60), Paragraph("A name, " * 26_000)]),
    ]
    for number, table in enumerate(tables):
        (tmp_path / f"{number}.tex").write_text(table, encoding="utf-8")
    body = "\n".join(rf"Text. \input{{{number}}}" for number in range(len(tables)))
    preamble = rf"\documentclass[{options}]{{article}}\usepackage{{booktabs, graphicx}}"
    (tmp_path / "a.tex").write_text(preamble + r"\begin{document}" + body + r"\end{document}")
    words = ["pdflatex", "-halt-on-error", "-draftmode", "a.tex"]
    run = subprocess.run(words, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert run.returncode == 0, run.stdout[-500:]
    assert not re.findall(rb"Overfull.*|Float too large.*", run.stdout)
    assert r"\newlabel{long}{{1}" in (tmp_path / "a.aux").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_any_character_in_a_name_compiles(tmp_path):
    codes = [*range(0x500), *range(0x1E00, 0x2C00), *range(0x3000, 0x3400), 0x94C1, 0x1F600]
    table = Table(["铁 ≧ 2"], [["Ж"], ["≲"]], "l", caption="铁")
    latex = to_latex([table, *(Paragraph(f"a{chr(code)}b") for code in codes)])
    assert r"铁 $\geq$ 2" in latex and "[U+94C1]" in latex
    preamble = r"\documentclass{article}\usepackage{booktabs, graphicx}\begin{document}"
    (tmp_path / "a.tex").write_text(preamble + latex + r"\end{document}", encoding="utf-8")
    words = ["pdflatex", "-halt-on-error", "-draftmode", "a.tex"]
    run = subprocess.run(words, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
    assert run.returncode == 0, run.stdout[-500:]
