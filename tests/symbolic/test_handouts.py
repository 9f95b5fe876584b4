"""What a derivation says, and how each format shows it."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from html.parser import HTMLParser
from math import ceil

import pytest
from wcwidth import wcswidth

import npi_exact as npi
from npi_exact.data.readings import Reading
from npi_exact.report.text import wrapped
from npi_exact.symbolic import derive
from npi_exact.symbolic.derivations.drawing import COLOURS
from npi_exact.symbolic.topics import TOPICS
from tests.oracles import tail
from tests.symbolic.derivation_cases import (
    CASES,
    COUNTS,
    EXAMPLE,
    TWO,
    derived,
    every_case,
    steps_of,
)

NAMES = ["a_b & 50%", "$x$", "<b>", "[red]", "=1+1", "%s {0}", "</script>"]
SYMBOLS = ["×10⁹/L", "∆Ct", "3′UTR", "Stage Ⅱ"]  # noqa: RUF001


def has_latex():
    if not (shutil.which("pdflatex") and shutil.which("kpsewhich")):
        return False
    return subprocess.run(["kpsewhich", "tikz.sty"], capture_output=True).returncode == 0


needs_latex = pytest.mark.skipif(not has_latex(), reason="LaTeX with TikZ is not installed")


def named(names):
    data = dict.fromkeys(names, TWO["A"])
    return derive(data, groups=names[:2], m=2, proportions=1)


def flat(derivation):
    return " ".join(str(derivation).split())


def compiled(source, folder):
    (folder / "a.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "a.tex"]
    log = subprocess.run(command, cwd=folder, capture_output=True).stdout.decode(errors="replace")
    assert "Output written" in log and "Overfull" not in log, log[-800:]
    return log


def test_the_first_group_is_explained_and_the_rest_only_where_they_differ():
    text = flat(derived("example"))
    for once in (
        "Hill's assumption A(n)",
        "X: 1 2 3 4 5 7 9 10 11 12 | Y: 6 8 | 13 14",
        "v = ceil(9/10 * 5) = 5",
        "The first binomial of Equation (2) counts",
        "r = m - v + 1 = 5 - 1 + 1 = 5",
        "so the bounds are optimistic",
        "Equation (10) fails",
        "weak indication that T1 is better than T2",
    ):
        assert text.count(once) == 1, once
    assert "(1 + 5 + 15 + 35 + 70 + 126 + 210 + 330 + 495 + 715) / 3003" in text
    assert "C(" not in text
    assert all(f"Equation ({number})" in flat(derived("three groups")) for number in range(13, 24))
    assert "upper J = 2/2 + 2/2 + 2/2 = 3" in flat(derive({"A": [[1], [2], [3]]}, of="roc"))
    assert "= -1/2 = -0.5 " in flat(derive({"A": [[2], [1]]}, of="roc"))
    assert "no indication" in flat(derived("ties"))
    assert "optimistic" not in flat(derived("edges"))


@every_case
def test_text_keeps_to_100_columns_and_breaks_no_short_bracket(case):
    for line in str(derived(case)).splitlines():
        assert len(line) <= 100 and line.count("(") == line.count(")"), line


def test_only_what_no_line_can_hold_is_broken():
    inner = " * ".join(["binom(n + m, n)"] * 12)
    lines = wrapped([f"= ({inner}) / 5"])
    assert len(lines) == 3 and " ".join(lines) == f"= ({inner}) / 5"
    assert not any(line.endswith(("+", "m", ",", "(n")) for line in lines)
    wide = str(named(["肌酸激酶" * 30, "b" * 150]))
    assert max(map(wcswidth, wide.splitlines())) <= 100


def test_long_numbers_are_shortened():
    derivation = derive(npi.from_counts({"A": ["5400/7500"] * 2}), m=7500, proportions=0.7)
    text = derivation.render("markdown")
    assert len(text) < 9000 and "_{[4514]}" in text and "number of digits in brackets" in text
    assert "<math" in derivation.render("html")


def test_a_row_counts_for_the_upper_only_by_a_result_in_the_marked_interval():
    rows = re.findall(r"([xo\[\] ]+?)  +(both|upper only|neither)", str(derived("one group")))
    assert len(rows) == 35
    for pattern, verdict in rows:
        before, within = (part.count("o") for part in pattern.split("]")[0].split("["))
        assert verdict == ("both" if before else "upper only" if within else "neither")


def test_pictures_are_in_latex_html_and_notebooks():
    derivation = derived("one group")
    latex, page = derivation.render("latex"), derivation._repr_html_().split("<form")[0]
    assert latex.count(r"\begin{tikzpicture}") == page.count("<svg") > 1
    # The line has one threshold's interval, and so has each of the 35 orderings.
    assert latex.count(r"\fill[unsure]") == page.count(COLOURS["unsure"]) == 1 + 35
    assert latex.count(") circle (") == page.count("<circle") == 4 + 35 * 3


@every_case
def test_an_exercise_keeps_its_solutions_apart(case):
    exercise = replace(derived(case), exercise=True)
    questions, solutions = str(exercise).split("Solutions\n=========")
    asked, solved = (re.findall(r"^Q(\d+)\. ", part, re.M) for part in (questions, solutions))
    assert len(asked) > 2 and asked == solved
    assert not re.search(r"about 0|binom|  (both|yes)|indication that", questions)
    lecture = " ".join(solutions.split())
    assert all(" ".join(step.reason.split()) in lecture for step in steps_of(exercise))
    sheet, _ = exercise.render("latex").split(r"\clearpage")
    assert "{upper only}" not in sheet and r"\approx" not in sheet


def sheet_of(derivation):
    return flat(replace(derivation, exercise=True)).split("Solutions =========")[0]


@pytest.mark.parametrize("topic", [name for name in TOPICS if TOPICS[name].needs_data])
def test_an_exercise_has_its_data_in_full_or_is_refused(topic):
    options = {"of": topic} | {
        "compare": {"m": 2, "proportions": 1},
        "promise": {"m": 2, "probability": 0.5},
        "roc": {},
    }.get(topic, {"m": 1})
    data = {"A": [range(100, 140, 2), range(111, 171, 3)], "B": [range(20), range(5, 25)]}
    data = {test: list(map(list, groups)) for test, groups in data.items()}
    sheet = sheet_of(derive(data, **options))
    for test, groups in data.items():
        for g, results in enumerate(groups, 1):
            assert f"{test}, group {g}: {'; '.join(map(str, results))}." in sheet
    many = dict.fromkeys("AB", ((1, 2) * 300, (2, 3) * 300))
    with pytest.raises(npi.InputError, match="at most 1,000 people, not 1,200: take a sample"):
        derive(many, exercise=True, **options)


@every_case
def test_a_sheet_gives_no_answer_away(case):
    sheet = sheet_of(derived(case))
    answers = r"\b[svN] = \d|which require|in the data:|asks for more|Brackets mark|can promise"
    assert not re.search(answers, sheet)
    assert not re.search(r"counts alone: [^?]*are right\?", sheet)
    for step in steps_of(derived(case)):
        if len(step.expressions) > 1 and (value := step.evaluated()[0]).q > 10:
            assert not re.search(rf"\b{value}\b", sheet)
    drawn, _ = replace(derived(case), exercise=True).render("latex").split(r"\clearpage")
    assert not re.search(r"\\fill\[(un)?sure\]", drawn)


@pytest.mark.parametrize("data", [COUNTS, EXAMPLE])
def test_a_promise_asks_the_same_whatever_the_answer(data):
    lessons = [derive(data, of="promise", m=5, probability=p) for p in (0.999, 0.5, 0.01)]
    assert len({lesson.comparison.results[0].proportion for lesson in lessons}) == 3
    assert len({sheet_of(lesson).split("Data ----")[1] for lesson in lessons}) == 1


def solved(sheet, test, cut, m, required):
    """A test's lower and upper probability, from the results that the sheet lists."""
    x, y = (
        list(map(Fraction, results.split("; ")))
        for results in re.findall(rf"\b{test}, \w+: (\S+(?:; \S+)+)\. ", sheet)
    )
    s, t = sum(a <= Fraction(cut) for a in x), sum(b > Fraction(cut) for b in y)
    v, w = required
    return [tail(len(x), m, s + k, v) * tail(len(y), m, t + k, w) for k in (0, 1)]


@pytest.mark.parametrize("level", [0.1, 0.5, 0.8])
def test_a_promise_can_be_found_from_its_sheet(level):
    lesson = derive(EXAMPLE, of="promise", m=5, probability=level)
    sheet = sheet_of(lesson)
    for test, found in zip(EXAMPLE.tests, lesson.comparison.results, strict=True):
        (sentence,) = re.findall(rf"{test} is cut (at \S+ up to .*?)\. ", sheet)
        cuts, reached = re.findall(r"at (\S+) up to the proportion ([\d.]+)", sentence), None
        for v in range(1, 6):
            cut = next(cut for cut, most in cuts if Fraction(v, 5) <= Fraction(most))
            if solved(sheet, test, cut, 5, (v, v))[0] >= level:
                reached = Fraction(v, 5)
        assert reached == found.proportion


def test_a_map_gives_the_thresholds_of_its_other_cell():
    lesson = derive(npi.datasets.load("dystrophy", tests="CK,LD"), of="map", m=4)
    sheet = sheet_of(lesson)
    shares = re.search(r"Now take alpha = (\S+) and beta = (\S+)\. ", sheet).groups()
    required = tuple(ceil(4 * Fraction(share)) for share in shares)
    ck, ld = (
        solved(sheet, test, cut, 4, required)
        for test, cut in re.findall(r"For this cell, (\w+) is cut at (\S+)\. ", sheet)
    )
    (another,) = (section for section in lesson.sections if section.title == "Another cell")
    assert [step.evaluated()[-1] for step in another.steps[:4]] == [*ck, *ld]
    assert ld[0] > ck[0] and ld[1] > ck[1] and "LD is better than CK" in another.steps[-1].reason
    assert "chosen afresh for each cell" in sheet


@pytest.mark.parametrize(
    ("case", "premise"),
    [
        ("example", "The groups are independent"),
        ("totals", "Score these three kinds 1, -1 and 0"),
        ("totals, counts", "The tests are taken as independent"),
        ("accuracy", "Score these three kinds 1, -1 and 0"),
        ("accuracy", "those who test positive, less the number that B does. The tests are taken"),
        ("roc", "a tie counts as half"),
        ("roc", "up to a false-positive rate, not rescaled"),
        ("roc, three", "The Youden index adds"),
        ("roc, three", "A tie counts for the upper probability"),
        ("select", "A tie counts for the upper probability"),
    ],
)
def test_a_sheet_states_what_its_solutions_assume(case, premise):
    assert premise in sheet_of(derived(case))


@pytest.mark.parametrize(
    ("a", "b", "answer"),
    [
        ("9/9", "2/9", "So A is the more"),
        ("2/9", "9/9", "So B is the more"),
        ("5/9", "5/9", "not say"),
    ],
)
def test_totals_states_its_equation_and_answers_its_title(a, b, answer):
    lesson = derive(npi.from_counts({"A": [a, a], "B": [b, b]}), of="totals", m=2)
    assert "P(C = i) = binom(" in flat(lesson).split("binomials of Equation (3)")[0]
    assert answer in steps_of(lesson)[-1].reason


@every_case
@pytest.mark.parametrize("exercise", [False, True])
def test_a_handout_can_be_read_without_the_paper(case, exercise):
    text = flat(replace(derived(case), exercise=exercise))
    assert text.count("Equation numbers are those of Alabdulhadi") == 1
    for term, meaning in {
        "lower P(": "a bar under any symbol",
        "-NPI-L": "L stands for lower",
        "VUS": "volume under",
        "AUC": "area under",
        "PPV": "the positive and the negative predictive value",
        "binom(": "a choose b",
        "ceil(": "rounded up",
        "indication": "is strong if",
    }.items():
        assert text.count(meaning) == (term in text), term
    assert not re.search(r"\bshares?\b|paper's bounds|flatter", text)
    for step in steps_of(derived(case)):
        assert len(re.sub(r"(This is )?Equation \(\d+\)", "", step.reason).split()) > 3
    for top, bottom, digits in re.findall(r"(\d+)/(\d+) \(about ([\d.]+)\)", text):
        assert Fraction(int(top), int(bottom)) != Fraction(digits)


def test_names_stay_text():
    class Page(HTMLParser):
        tags, text = [], []

        def handle_starttag(self, tag, attributes):
            self.tags.append(tag)

        def handle_data(self, data):
            self.text.append(data)

    derivation, page = named(NAMES), Page()
    page.feed(derivation.render("html"))
    assert all(f"{name} is cut at" in "".join(page.text) for name in NAMES)
    assert page.tags.count("script") == 1 and page.tags.count("b") == page.tags.count("form")
    assert r"\$x\$ is cut at" in derivation.render("markdown")


@pytest.mark.parametrize("exercise", [False, True])
@pytest.mark.parametrize("options", [{"m": 2, "proportions": 1}, {"of": "roc"}, {"of": "select"}])
def test_a_caption_spells_out_long_grades(options, exercise):
    study = npi.study({"A": [[0, 0, 1], [1, 2]]})
    levels = [Reading(i, label=x) for i, x in enumerate(["probably benign", "unsure", "malignant"])]
    graded = replace(study, tests={"A": replace(study.tests["A"], levels=levels)})
    sheet = derive(graded, exercise=exercise, **options).render("latex").split(r"\clearpage")[0]
    assert "$x_{1}$ to $x_{2}$ are probably benign. $y_{2}$ is malignant." in sheet


def test_the_movable_picture_calls_no_exact_decimal_approximate():
    page = derive({"A": [[1], [2]]}, m=1, proportions=1).render("html")
    assert "=&nbsp;0.5<" in page and "&asymp;" not in page


def test_grades_stay_text_in_pictures():
    study = npi.study({"A": [[0, 0, 1], [1, 2]]})
    levels = [Reading(i, label=x) for i, x in enumerate(["<b>", "5%", "$x$"])]
    graded = replace(study, tests={"A": replace(study.tests["A"], levels=levels)})
    derivation = derive(graded, m=2, proportions=1)
    assert ">&lt;b&gt;</text>" in derivation.render("html")
    assert r"{5\%};" in derivation.render("latex")


@needs_latex
def test_two_tests_fit_two_pages(tmp_path):
    source = derive(EXAMPLE, m=5, proportions=0.6).render("latex")
    assert "(2 pages" in compiled(source, tmp_path)


@needs_latex
def test_every_handout_compiles(tmp_path):
    # One run for all, as LaTeX takes long to start.
    cases = {options.get("of"): case for case, (_, options) in CASES.items()}
    exercise = replace(named([" ".join(NAMES), " ".join(SYMBOLS)]), exercise=True)
    wide = derive(npi.datasets.load("pbc", tests="bili"), of="select", m=30, rank=15, subset="3")
    handouts = *map(derived, cases.values()), derived("three groups"), wide, exercise
    sources = [handout.render("latex") for handout in handouts]
    parts = [re.split(r"\\(?:begin|end)\{document\}", source) for source in sources]
    body = "\\clearpage".join(text for _, text, _ in parts)
    compiled(rf"{parts[-1][0]}\begin{{document}}{body}\end{{document}}", tmp_path)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("--of orderings -n 4 -m 3", "= 1/35"),
        ("--of order-statistic -n 4 -m 3 --rank 1 --interval 2", "= 2/7"),
        ("--of at-least -n 4 -m 3 --least 1 --intervals 2 --exercise", "Solutions"),
        ("--counts A=2/4 -m 3 --proportions 1/3 --format html", "<mn>5</mn>"),
        ("--of select --dataset example-3.1 -m 3 --rank 2", "T2: diseased wins"),
        ("--of totals --dataset example-3.1 -m 1 --at t1=9 --weights 1,2", "T1 is cut at 9."),
        ("--dataset dystrophy --order normal --leave-out carrier --tests CK --at CK=53.5 -m 1"
         " --proportions 1", "= 70/83"),
    ],
)  # fmt: skip
def test_the_command(cli, line, expected):
    run = cli(f"derive {line}")
    assert run.status == 0 and expected in run.out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--of roc --dataset dystrophy --least 1", "--least does not apply"),
        ("--of at-least -n 4 -m 3 --least 1", "--intervals is required"),
        ("-m 1 --proportions 1", "exactly one source of data"),
    ],
)
def test_the_command_refuses(cli, line, message):
    run = cli(f"derive {line}")
    assert run.status == 2 and message in run.err


def test_a_sweep_is_refused_before_sympy_is_loaded():
    line = "derive --dataset dystrophy -m 1..20000 --proportions 1".split()  # noqa: SIM905
    code = f"import sys, npi_exact.cli as cli; print(cli.main({line}), 'sympy' in sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout == "2 False\n" and "for one m" in run.stderr
