import csv
import io
import re
import subprocess
import sys
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction

import pytest

import npi_exact as npi
from npi_exact import verify
from npi_exact.verify.quantities import QUANTITIES, matching, patterns_of
from npi_exact.verify.quantities import thresholds as reference_rows
from tests.oracles import ROOT
from tests.verify.plain_values import ROUTES

OWN_GRID = {"n": "2,7", "m": 4, "proportions": "0.3,1/3"}


def assert_right(name, rows):
    assert rows
    for row in rows:
        value = Fraction(ROUTES[name](row))
        assert (int(row["numerator"]), int(row["denominator"])) == value.as_integer_ratio(), row
        assert Decimal(row["decimal"]) == Context(12).divide(*value.as_integer_ratio())
        if 0 <= value <= 1 and not QUANTITIES[name].is_count:
            assert Decimal(row["complement"]) == Context(12).divide(*(1 - value).as_integer_ratio())


@pytest.mark.parametrize("name", QUANTITIES)
def test_every_reference_value(name):
    for grid in ({}, OWN_GRID):
        assert_right(name, verify.reference(quantities=name, digits=12, **grid))


@pytest.mark.parametrize("name", ["best_lower", "best_upper", "search_lower", "search_upper"])
def test_a_search_switched_to_youden_is_noticed(name, monkeypatch):
    def switched(*data, **options):
        return npi.compare(*data, **options | {"thresholds": "youden"})

    monkeypatch.setattr(reference_rows, "compare", switched)
    rows = verify.reference(quantities=name, digits=12)
    with pytest.raises(AssertionError):
        assert_right(name, rows)


def test_quantities_are_chosen_by_name_or_pattern(cli):
    rows = csv.DictReader(io.StringIO(cli("reference --quantities 'at_least, inside_*'").out))
    assert {row["quantity"] for row in rows} == {"at_least", "inside_lower", "inside_upper"}
    assert "did you mean 'lower'" in cli("reference --quantities lowr").err


def test_the_listing_has_each_definition_and_input(cli):
    text = " ".join(cli("reference --list").out.split())
    for name, quantity in QUANTITIES.items():
        headers = ", ".join(column.header for column in quantity.inputs)
        assert f"{name} {'-' * len(name)} {quantity.definition} Inputs: {headers}." in text
        assert all(f"{c.header} {c.keyword} {c.meaning}" in text for c in quantity.inputs)


def test_a_grid_that_would_take_long_is_refused_before_any_value(monkeypatch):
    for name, quantity in QUANTITIES.items():
        monkeypatch.setitem(QUANTITIES, name, replace(quantity, exact=None, search=None))
    for grid in ({"n": "1..40", "m": "1..50"}, {"n": "49990..50000", "m": 50_000}):
        with pytest.raises(npi.InputError, match="too large to write"):
            verify.reference(**grid, proportions=0.7)


def test_a_quantity_with_no_row_at_these_sizes_is_refused():
    with pytest.raises(npi.InputError, match="too large for any row of 'best_lower'"):
        verify.reference(quantities="best_lower", n=1001, m=1, proportions=1)


def test_a_grid_of_your_own_has_the_basic_quantities_unless_you_choose():
    def names(**chosen):
        return {row["quantity"] for row in verify.reference(n=2, m=1, proportions=1, **chosen)}

    assert names() == {"order_statistic", "at_least", "lower", "upper", "best_lower", "best_upper"}
    assert names(quantities="*") == set(QUANTITIES)


def test_the_manuals_table_has_every_quantity():
    section = (ROOT / "docs" / "verification.md").read_text("utf-8").split("## Quantities")[1]
    table = re.findall(r"^\|.*", section.split("## ")[0], re.MULTILINE)
    assert matching(patterns_of(re.findall(r"`(.*?)`", "".join(table)))) == list(
        QUANTITIES.values()
    )


def test_reference_and_check_load_neither_hypothesis_nor_sympy(tmp_path):
    script = """
import sys
from npi_exact.cli import main
assert main(["reference", "-n", "2", "-m", "1", "--proportions", "1", "-o", "table.csv"]) == 0
assert main(["check", "table.csv", "--column", "decimal"]) == 0
from npi_exact.verify import Check, Disagreement, Finding, QuantityTally, Reproduction
assert not {"hypothesis", "sympy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_results_have_types_that_import_from_verify():
    run = verify.run(laws="edges", effort=1)
    found = [run, run.outcomes[0], run.outcomes[0].law, verify.conjecture(lambda n: n > 0)]
    assert list(map(type, found)) == [
        verify.Verification,
        verify.Outcome,
        verify.Law,
        verify.Conjecture,
    ]
    assert all(getattr(verify, name) for name in dir(verify))
