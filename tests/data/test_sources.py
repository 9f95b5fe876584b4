"""Statistics packages' files, compressed files, typed frames, and files that cannot be read."""

import bz2
import gzip
import io
import lzma
import pickle
import shutil
import struct
import subprocess
import sys
import tempfile
from decimal import Decimal

import numpy as np
import pandas
import polars
import pyarrow
import pyreadstat
import pytest

import npi_exact as npi
from npi_exact.cli import main
from npi_exact.data.formats.statistical import weight_variable
from tests.data.reading import read, refused, table, values
from tests.oracles import DATA

OPTIONS = {"group": "g", "order": "h,d", "tests": "x"}
TEXT = table([1], [2.5])
EXPECTED = {"x": [["1"], ["2.5"]]}
GROUPS = {1: "h", 2: "d"}


def saved(write, tmp_path, columns, **options):
    write(pandas.DataFrame(columns), str(tmp_path / "data"), **options)
    return (tmp_path / "data").read_bytes()


@pytest.mark.parametrize("kind", ["sav", "por", "dta", "xport"])
def test_a_statistics_file_is_known_without_its_name(kind, tmp_path):
    columns = {"g": ["h", "d", "d"], "x": [1, 2.5, None]}
    study = read(saved(getattr(pyreadstat, f"write_{kind}"), tmp_path, columns))
    assert (values(study), study.left_out) == (EXPECTED, 1)


def test_spss_labels_and_declared_missing_values(tmp_path):
    columns = {"g": [1, 1, 2, 2, 9], "x": [1, 99, 2.5, -5, 3], "y": [0, 9, 2, 1, 1]}
    data = saved(
        pyreadstat.write_sav,
        tmp_path,
        columns | {"z": [2, 2, 1, 1, 1]},
        variable_value_labels={
            "g": GROUPS,
            "y": {0: "none", 1: "mild", 2: "severe", 9: "unknown"},
            "z": {1: "yes", 2: "no"},
        },
        missing_ranges={"g": [9], "x": [99, {"lo": -9, "hi": -1}], "y": [9]},
    )
    for order in ("h,d", "1,2"):
        study = read(data, order=order)
        assert (values(study), study.left_out) == (EXPECTED, 3)
    assert study.source["missing"]["spellings"] == ("-5", "99")
    assert read(data, tests="y,z").source["levels"] == {
        "y": ("none", "mild", "severe"),
        "z": ("no", "yes"),
    }
    assert read(data, tests="y", levels="2,1,0").tests["y"].keys[1].tolist() == [0, 1]
    assert read(data, tests="y", missing=1).tests["y"].n == (1, 1)


def with_labels(tmp_path, codes, labels):
    columns = {"g": ["h"] * 3 + ["d"] * 3, "x": codes}
    return saved(pyreadstat.write_sav, tmp_path, columns, variable_value_labels={"x": labels})


def test_a_label_that_is_a_numeral_is_not_taken_for_a_code(tmp_path):
    data = with_labels(tmp_path, [1, 2, 3, 4, 2, 3], {1: "0", 2: "1", 3: "2", 4: "3"})
    assert values(read(data, missing="3")) == {"x": [["0", "1", "2"], ["1", "2"]]}
    assert values(read(data, where="x=1")) == {"x": [["1"], ["1"]]}


@pytest.mark.parametrize(
    ("codes", "labels", "doubtful"),
    [
        ([1, 2, 9, 1, 1, 2], {1: "Yes", 2: "No", 9: "Unknown"}, "Unknown"),
        ([1, 2, 3, 1, 1, 2], {1: "No", 2: "Yes", 3: "Unknown"}, "Unknown"),
        ([1, 2, 8, 1, 1, 2], {1: "mild", 2: "severe", 8: "refused"}, "refused"),
        (
            [0, 1, -1, 1, 2, 2],
            {-1: "not asked", 0: "mild", 1: "moderate", 2: "severe"},
            "not asked",
        ),
        ([1.5, 2, 999, 3, 4, 5], {999: "not done"}, "not done"),
        ([1, 3, 2, 1, 3, 3], {1: "neg", 2: "?", 3: "pos"}, "?"),
    ],
)
def test_a_labelled_code_that_may_stand_for_no_result(tmp_path, codes, labels, doubtful):
    data = with_labels(tmp_path, codes, labels)
    with refused("levels", "missing"):
        read(data)
    assert read(data, missing=doubtful).tests["x"].n == (2, 3)


def test_labels_that_run_on_to_nine_are_grades(tmp_path):
    data = with_labels(tmp_path, [1, 2, 9, 7, 8, 9], {i: f"G{i}" for i in range(1, 10)})
    assert values(read(data)) == {"x": [["G1", "G2", "G9"], ["G7", "G8", "G9"]]}


@pytest.mark.parametrize(
    "bands",
    [
        "0-9|10-19|20+",
        "<0.5|0.5-1.5|>1.5",
        "under 40|40 to 59 years|60 years or more",
        "0%|1-49%|≥50%",
    ],
)
def test_bands_are_grades_if_they_rise_with_their_codes(tmp_path, bands):
    low, middle, high = bands = bands.split("|")
    data = with_labels(tmp_path, [1, 1, 2, 2, 3, 3], dict(enumerate(bands, 1)))
    assert values(read(data)) == {"x": [[low, low, middle], [middle, high, high]]}
    for doubtful in ([high, middle, low], [low, high, middle], ["1-2 weeks", "3-4 days", "5+"]):
        with refused("order is in doubt"):
            read(with_labels(tmp_path, [1, 1, 2, 2, 3, 3], dict(enumerate(doubtful, 1))))


@pytest.mark.parametrize(
    ("labels", "rise"),
    [
        (["1. absent", "2. doubtful", "3. definite"], True),
        (["0 = none", "1 = some", "2 = much"], True),
        (["-1 worse", "0 same", "+1 better"], True),
        (["-3 to -2", "-2 to -1", "-1 to 0"], True),
        (["z -3", "z -2", "z 1"], True),
        (["grade-1", "grade-2", "grade-3"], True),
        (["-1 to -1.9", "-2 to -2.9", "-3 to -3.9"], False),
        (["z -1", "z -2", "z -3"], False),
        (["3. absent", "2. doubtful", "1. definite"], False),
        (["1. high", "2. medium", "3. low"], False),
        (["1. low", "2. high", "9. unknown"], False),
        (["1. negative", "2. positive", "3. inconclusive"], False),
        (["1 year", "2 months", "3 days"], False),
    ],
)
def test_a_labels_leading_number_shows_its_order(tmp_path, labels, rise):
    data = with_labels(tmp_path, [1, 1, 2, 2, 3, 3], dict(enumerate(labels, 1)))
    if rise:
        assert list(read(data).source["levels"]["x"]) == labels
    else:
        with refused("order is in doubt"):
            read(data)


def test_a_percentage_in_sas(tmp_path):
    columns, form = {"g": list("hdd"), "x": [0.07, 0.125, None]}, {"x": "PERCENT8.1"}
    data = saved(pyreadstat.write_xport, tmp_path, columns, variable_format=form)
    assert values(read(data)) == {"x": [["7"], ["12.5"]]}


def test_a_declared_question_mark_may_be_a_grade():
    results = pandas.Categorical(list("-?-++?"), list("-?+"), ordered=True)
    frame = pandas.DataFrame({"g": list("hhhddd"), "x": results})
    with refused("'?' may be a result"):
        npi.read(frame, **OPTIONS)
    assert npi.read(frame, **OPTIONS, levels="-,?,+").tests["x"].n == (3, 3)


def test_chunks_with_different_orders_declare_none():
    def chunk(grades):
        return pyarrow.array(pandas.Categorical(grades, grades, ordered=True))

    results = pyarrow.chunked_array([chunk(["lo", "hi"]), chunk(["lo", "mid", "hi"])])
    with refused("'lo' is not a number", "levels"):
        npi.read(pyarrow.table({"g": list("hhddd"), "x": results}), **OPTIONS)


def test_stata_floats_and_lettered_missing_values(tmp_path):
    columns = {"g": [1, 2, 2], "x": [1.0, 2.5, "a"]}
    options = {"variable_value_labels": {"g": GROUPS}, "missing_user_values": {"x": ["a"]}}
    study = read(saved(pyreadstat.write_dta, tmp_path, columns, **options))
    assert values(study) == EXPECTED and study.source["missing"]["spellings"] == (".a",)
    for version in (114, 118):
        frame = pandas.DataFrame({"g": ["h", "d"], "x": np.float32([0.1, 0.3])})
        frame.to_stata(file := io.BytesIO(), version=version)
        assert values(read(file.getvalue())) == {"x": [["0.1"], ["0.3"]]}


R_SCRIPT = """
d <- data.frame(g = factor(c("h", "d", "d")), x = c(1, 2.5, NA), k = c(1L, NA, 3L),
  l = c(FALSE, TRUE, NA), s = c("<1", "2", NA), day = as.Date("2020-01-01") + 1:3,
  o = ordered(c("3", "1", NA), levels = c("3", "2", "1")), f = factor(c("10", "9", "9")))
d$list <- list(1, "a", sum)
d$matrix <- diag(3)
d$spss <- structure(c(1, 2, 9), labels = c(low = 1, high = 2), na_values = 9)
other <- data.frame(a = 1)
model <- lm(x ~ 1, d)
twice <- function(x) 2 * x
save(other, model, twice, d, file = "all.RData")
saveRDS(d, "d.rds", compress = "xz")
saveRDS(1:3, "vector.rds")
"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_files_that_r_saved(tmp_path):
    subprocess.run(["Rscript", "-"], input=R_SCRIPT, text=True, cwd=tmp_path, check=True)
    for name in ("all.RData", "d.rds"):
        data = (tmp_path / name).read_bytes()
        assert values(read(data, tests="x,k,l,s,o,f,spss", unpaired=True)) == EXPECTED | {
            "k": [["1"], ["3"]],
            "l": [["False"], ["True"]],
            "s": [["<1"], ["2"]],
            "o": [["3"], ["1"]],
            "f": [["10"], ["9", "9"]],
            "spss": [["low"], ["high"]],
        }
    assert read(data, tests="o").source["levels"] == {"o": ("3", "2", "1")}
    assert list(read(data, tests="numeric", unpaired=True).tests) == ["x", "k", "s", "o", "f"]
    for test in ("day", "list", "matrix"):
        with refused(f"row 1, column '{test}'", "is not a number"):
            read(data, tests=test)
    with refused("unknown column 'g'"):
        npi.read(tmp_path / "all.RData", sheet="other", **OPTIONS)
    with refused("no data frame"):
        npi.read(tmp_path / "vector.rds", **OPTIONS)


@pytest.mark.parametrize("library", [gzip, bz2, lzma])
def test_compressed_files(library):
    data = library.compress(TEXT.encode())
    assert values(read(data)) == EXPECTED
    with refused("cannot be read"):
        read(data[:-9])


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_workbook_in_any_open_file(suffix):
    options = {"group": "status", "order": "well,ill", "tests": "LD", "sheet": "Results"}
    with tempfile.NamedTemporaryFile() as named, tempfile.SpooledTemporaryFile() as spooled:
        for file in (io.BytesIO(), named, spooled):
            file.write((DATA / f"lab.{suffix}").read_bytes())
            file.seek(0)
            assert npi.read(file, **options).tests["LD"].n == (3, 4)


def test_a_format_that_is_not_read_is_named():
    frame = polars.read_csv(TEXT.encode())
    frame.write_parquet(parquet := io.BytesIO())
    frame.write_ipc(arrow := io.BytesIO())
    np.savez(archive := io.BytesIO(), x=[1])
    for data, name in (
        (parquet.getvalue(), "Parquet"),
        (arrow.getvalue(), "Arrow"),
        (archive.getvalue(), "zip archive"),
        (pickle.dumps(TEXT), "pickle"),
        (b"%PDF-1.7\n\xe2\xe3", "PDF"),
        (bytes(range(250, -1, -1)), "binary format"),
    ):
        with refused(name, "not read") as caught:
            read(data)
        assert "encoding" not in str(caught.value)


def test_odd_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~lab.csv").write_text(TEXT)
    assert values(npi.read("~lab.csv", **OPTIONS)) == EXPECTED
    (tmp_path / "loop").symlink_to("loop")
    for path in ("~nobody.csv", "loop", ".", "a\0b"):
        with refused("cannot read"):
            npi.read(path, **OPTIONS)


def test_closed_input(monkeypatch, capsys):
    (file := io.BytesIO()).close()
    with refused("cannot be read", "closed"):
        npi.read(file, **OPTIONS)
    monkeypatch.setattr(sys, "stdin", None)
    assert main(["roc", "-"]) == 2
    assert "standard input is closed" in capsys.readouterr().err


COLUMNS = {"g": ["h", "d"], "x": [1.0, 2.5]}


@pytest.mark.usefixtures("either_route")
@pytest.mark.parametrize(
    "frame",
    [
        polars.DataFrame(COLUMNS | {"big": polars.Series([1, 2**100], dtype=polars.Int128)}),
        polars.DataFrame({"^a$": ["u", "v"], "*": [[1], [2]]} | COLUMNS),
        polars.LazyFrame({"^a$": ["u", "v"]} | COLUMNS),
        polars.DataFrame(COLUMNS | {"x": [Decimal("1.0"), Decimal("2.5")]}),
        polars.DataFrame(
            COLUMNS | {"x": ["1", "2,5"]}, {"g": polars.Categorical, "x": polars.String}
        ),
        pyarrow.table(COLUMNS | {"at": pyarrow.array([1, 2], pyarrow.time64("ns"))}),
        pyarrow.record_batch(COLUMNS),
        pandas.DataFrame(COLUMNS).convert_dtypes(dtype_backend="pyarrow"),
        pandas.DataFrame(COLUMNS).astype(object),
        pandas.DataFrame(COLUMNS).astype(str),
        pandas.DataFrame(COLUMNS).astype("category"),
        pandas.DataFrame(COLUMNS | {"read": [[1], {}]}),
        pandas.DataFrame([["h", 1, 0, 0], ["d", 2.5, 0, 0]], columns=["g", "x", "u", "u"]),
    ],
)
def test_a_frame_of_any_types(frame):
    assert values(npi.read(frame, **OPTIONS)) == EXPECTED


@pytest.mark.usefixtures("either_route")
@pytest.mark.parametrize("library", [pandas.DataFrame, polars.DataFrame, pyarrow.table])
def test_a_frame_is_refused_as_a_file_is(library):
    for columns, message in (
        ({"x": [1.0, np.inf]}, "row 1, column 'x': 'inf' is not a number"),
        ({"x": ["950", "1.200"]}, "row 1, column 'x': '1.200' may have a thousands mark"),
        ({"x": np.array([1, 2], "datetime64[ns]")}, "row 0, column 'x': '1970"),
        ({"id": ["a", "Total"]}, "row 1, column 'id': 'Total' marks a summary"),
    ):
        with refused(message):
            npi.read(library(COLUMNS | columns), **OPTIONS)


@pytest.mark.usefixtures("either_route")
@pytest.mark.parametrize(
    "cells", [[1, 2], ["1", "2"], polars.Series(["1", "2"], dtype=polars.Enum(["1", "2"]))]
)
def test_a_chosen_column_whose_name_is_a_pattern_to_polars(cells):
    frame = polars.DataFrame({"g": ["h", "d"], "^x$": cells})
    for source in (frame, frame.lazy()):
        assert values(npi.read(source, **OPTIONS | {"tests": "^x$"})) == {"^x$": [["1"], ["2"]]}


@pytest.mark.parametrize("compress", [False, True])
def test_the_weight_of_an_spss_file(tmp_path, compress):
    columns = {"g": ["h" * 9, "d"], "x": [1, 2], "note": ["a" * 300, ""], "people": [3, 4]}
    options = {"column_labels": {"g": "group", "x": "ab"}, "missing_ranges": {"x": [8, 9]}}
    data = saved(pyreadstat.write_sav, tmp_path, columns | {"z": 1}, compress=compress, **options)
    numeric = ["x", "people", "z"]
    assert weight_variable(data, ".sav", numeric) is None
    # The header counts records of 8 bytes, and the last two are those of people and z.
    (records,) = struct.unpack_from("<i", data, 68)
    for place, name in ((3, "x"), (records - 1, "people"), (records, "z")):
        weighted = data[:76] + struct.pack("<i", place) + data[80:]
        assert weight_variable(weighted, ".sav", numeric) == name


def test_the_weight_of_a_portable_file(tmp_path):
    data = saved(pyreadstat.write_por, tmp_path, {"W": [1], "W7": [2]})
    assert weight_variable(data, ".por", ["W", "W7"]) is None
    for name in ("W", "W7"):
        weighted = data.replace(b"\r\n", b"").replace(b"/5C/", f"/5C/6{len(name)}/{name}".encode())
        assert weight_variable(weighted, ".por", ["W", "W7"]) == name


@pytest.mark.parametrize(
    ("kind", "dates", "number"),
    [
        ("dta", "%tm %tq %tw %th %ty %td %tC %-tmCCYY %tdDD/NN/CCYY", "%9.0g"),
        ("sav", "MOYR8 QYR8 WKYR10 MONTH3 WKDAY3 DATE11", "DOLLAR8.2"),
        ("xport", "MONYY7. YYQ6. WEEKU5. YEAR4. YYMMN6. DATE9.", "DOLLAR8.2"),
    ],
)
def test_a_date_in_any_unit_is_no_result(tmp_path, kind, dates, number):
    def shown_as(form):
        write, columns = getattr(pyreadstat, f"write_{kind}"), {"g": ["h", "d"], "x": [1, 2.5]}
        return saved(write, tmp_path, columns, variable_format={"x": form})

    assert values(read(shown_as(number))) == EXPECTED
    for form in dates.split():
        with refused("row 1, column 'x'", "is not a number"):
            read(shown_as(form))


@pytest.mark.parametrize("version", [114, 117])
@pytest.mark.parametrize(
    ("stored", "named"),
    [("utf-8", "utf-8"), ("cp1252", "utf-8"), ("latin_1", "latin_1"), ("mac_roman", "mac_roman")],
)
def test_pythons_names_for_encodings(version, stored, named):
    word = "café".encode(stored)
    blank = "Q" * len(word)
    for groups in ([blank, "d"], pandas.Categorical([blank, "d"])):
        frame = pandas.DataFrame({"g": groups, blank: [1, 2.5]})
        frame.to_stata(file := io.BytesIO(), version=version)
        data = file.getvalue().replace(blank.encode(), word)
        study = read(data, order="café,d", tests="café", encoding=named)
        assert values(study) == {"café": EXPECTED["x"]}
    with refused("unknown encoding 'nonesuch'"):
        read(data, encoding="nonesuch")


@pytest.mark.parametrize("kind", ["sav", "xport"])
def test_an_encoding_overrules_the_files_own(tmp_path, kind):
    data = saved(getattr(pyreadstat, f"write_{kind}"), tmp_path, {"g": ["QQQ", "d"], "x": [1, 2.5]})
    data = data.replace(b"QQQ", "été".encode("mac_roman"))
    assert values(read(data, order="été,d", encoding="mac_roman")) == EXPECTED


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_what_r_saves_besides_results(tmp_path):
    script = """
    d <- data.frame(g = c("h", "d", "h", "d"), x = 1:4)
    d$month <- structure(720 + 1:4, format.stata = "%tm")
    none <- numeric(4)
    d$time <- asS4(structure(c(50, 0, 5, 0), minute = c(1, 0, 0, 2), hour = c(0, 1, 0, 0),
                             day = none, month = none, year = none, class = "Period"))
    model <- glm(x > 2 ~ g, binomial, d)
    save(d, model, file = "all.RData")
    saveRDS(d, "d.rds")
    """
    subprocess.run(["Rscript", "-"], input=script, text=True, cwd=tmp_path, check=True)
    with refused("save the data frame alone, with saveRDS"):
        npi.read(tmp_path / "all.RData", **OPTIONS)
    study = read((tmp_path / "d.rds").read_bytes(), tests="time")
    assert values(study) == {"time": [["5", "110"], ["120", "3600"]]}
    with refused("'the date 721' is not a number"):
        read((tmp_path / "d.rds").read_bytes(), tests="month")
