import shutil
import subprocess
from fractions import Fraction

import pytest
import sympy

import npi_exact as npi
from npi_exact.symbolic import derive

CASES = {
    "example": (npi.datasets.load("example-3.1"), {"m": 5, "proportions": (0.9, 0.1)}),
    "three groups": (npi.datasets.load("pbc", tests="bili,albumin"), {"m": 25, "proportions": 0.4}),
    "edges": (
        npi.from_counts({"a_b & 50%": ["0/2", "1/3", "2/2"], "$x$": ["2/2", "3/3", "0/2"]}),
        {"m_per_group": (2, 3, 1), "proportions": 1},
    ),
    "ties": (
        {"A": [[1, 2, 2], [2, 2, 3]], "B": [[1, 2, 2], [2, 2, 3]]},
        {"m": 2, "proportions": 0.5},
    ),
    "inside": ({"A": [[3, 4, 5], [1, 4, 4, 8]]}, {"m": 2, "proportions": 1, "inside": "group 1"}),
    "inside, counts": (
        npi.from_counts({"A": ["1/4", "2/3"]}),
        {"m": 2, "proportions": 1, "inside": "group 2"},
    ),
}
DERIVATIONS = {name: derive(data, **options) for name, (data, options) in CASES.items()}
every_case = pytest.mark.parametrize("derivation", DERIVATIONS.values(), ids=DERIVATIONS)


@every_case
def test_each_expression_equals_the_next(derivation):
    steps = [step for section in derivation.sections for step in section.steps]
    assert all(step.reason.endswith(".") for step in steps)
    for step in (step for step in steps if step.expressions):
        first, *rest = step.evaluated()
        if rest:
            assert first.is_Rational and rest == [first] * len(rest), step.reason
        else:
            assert first is sympy.true, step.reason


@pytest.mark.parametrize("name", ["edges", "ties", "inside", "inside, counts"])
def test_the_marked_orderings_give_the_bounds(name):
    derivation = DERIVATIONS[name]
    listed = [section.orderings for section in derivation.sections if section.orderings]
    bounds = [group for result in derivation.comparison.results for group in result.group_bounds]
    for orderings, expected in zip(listed, bounds, strict=True):
        assert len({ordering.pattern for ordering in orderings}) == len(orderings)
        assert Fraction(sum(o.lower for o in orderings), len(orderings)) == expected.lower
        assert Fraction(sum(o.upper for o in orderings), len(orderings)) == expected.upper


def test_the_steps_are_all_there():
    text = " ".join(str(DERIVATIONS["example"]).split())
    for part in (
        "1, 2, 3, 4, 5, 7, 9, 10, 11, 12 |",
        "6, 8 | 13, 14",
        "lies in interval 11",
        "v = ceil(9/10 * 5) = 5",
        "lower P(X_(5) <= c)",
        "Equation (6)",
        "Equation (9)",
        "(1 + 5 + ... + 715) / 3003",
        "Equation (4)",
        "Equation (10) fails",
        "weak indication that T1 is better than T2",
    ):
        assert part in text
    three = " ".join(str(DERIVATIONS["three groups"]).split())
    assert all(f"Equation ({number})" in three for number in range(13, 24))
    assert "no indication" in str(DERIVATIONS["ties"])


def test_long_numbers_are_shortened():
    text = derive(npi.from_counts({"A": ["5400/7500"] * 2}), m=7500, proportions=0.7).render(
        "markdown"
    )
    assert len(text) < 9000 and "$$" in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
@every_case
def test_the_document_compiles(derivation, tmp_path):
    (tmp_path / "a.tex").write_text(derivation.render("latex"))
    run = subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0 and b"Overfull" not in run.stdout, run.stdout[-500:]
