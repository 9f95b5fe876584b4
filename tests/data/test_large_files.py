"""Files large enough for Polars, against the fractions that their cells spell."""

import random
from fractions import Fraction

import pytest

import npi_exact as npi
from tests.data.reading import read, refused, table

_RANDOM = random.Random(1)
NUMBERS = [_RANDOM.gauss(0, 1) * 10 ** _RANDOM.randint(-6, 3) for _ in range(1200)]
PADDING = "," + "-" * 120


def padded(text):
    return text.replace("\n", PADDING + "\n")


def assert_exact(marker, groups):
    for keys, cells in zip(marker.keys, groups, strict=True):
        assert [marker.reading(key).number for key in keys] == list(map(Fraction, cells))
    pairs = sorted(zip(map(Fraction, groups[0]), marker.keys[0].tolist(), strict=True))
    assert [key for _, key in pairs] == sorted(key for _, key in pairs)


@pytest.mark.parametrize("form", ["{!r}", "{:.17g}", "{:.18e}", "{:.15g}", "{:.3f}", "{:.20f}"])
def test_every_digit_is_kept(form, polars_only):
    close = ["0.3", "0.30000000000000001", "0.300", "0.29999999999999999", "1e-400", "0", "1e400"]
    close += ["9007199254740993", "9007199254740992", "4.9e-324", "5e-324"]
    for extra in ([], close):
        cells = [form.format(number) for number in NUMBERS]
        groups = cells[:600] + extra, cells[600:]
        assert_exact(read(padded(table(*groups))).tests["x"], groups)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("d,Inf", "row 1203, column 'x': 'Inf' is not a number"),
        ('d,"1,234"', "row 1203, column 'x': '1,234' has a comma"),
        ("d,1,5", "row 1203 has 4 cells"),
        ('d,"15', "row 1203 has a stray quote"),
        ("D2,1", "row 1203, column 'g': 'D2' is not in the order"),
        ("d,none", "row 1203, column 'x': 'none' may be a result"),
    ],
)
def test_a_late_row_is_named(row, message):
    with refused(message):
        read(padded(table(NUMBERS[:600], NUMBERS[600:])) + "\n" + padded(row + "\n"))


def test_a_file_that_is_mapped(tmp_path):
    """Files are mapped into memory from 16 MiB."""
    groups = [list(map(repr, part)) for part in (NUMBERS[:600], NUMBERS[600:])]
    path = tmp_path / "lab[1].csv"
    long = table(*groups).replace("\n", "," + "-" * 14_000 + "\n")
    for text in (long, "\ufeff" + long.replace("\n", "\r")):
        assert path.write_bytes(text.encode()) > 2**24
        assert_exact(npi.read(path, group="g", order="h,d", tests="x").tests["x"], groups)


def test_one_doubtful_mark_among_whole_numbers():
    with refused("row 12, column 'x': '7,250' may have a thousands mark"):
        read(table(["NA"] * 10 + ["7,250"], range(10_000, 30_000), ";"))


# Over a megabyte, so that the file is scanned in several chunks, whose first guess at an end falls
# inside quotes.
SEVERAL_LINES = table(NUMBERS[:600], NUMBERS[600:]).replace("\n", ',"a, ' + "b" * 1000 + '\nc"\n')


def test_ditto_marks_after_cells_of_several_lines():
    with refused("row 1202, column 3: a stray quote joins rows"):
        read(SEVERAL_LINES + 'd,1,"\nd,2,"\n')


def test_cells_of_several_lines(polars_only):
    with refused("row 1202, column 'x': 'ND'"):
        read(SEVERAL_LINES + "d,ND,\n")
