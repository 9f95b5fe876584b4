"""R's values reach the package unchanged, and the manual's page for R runs in R."""

import doctest
import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import npi_exact as npi
from tests.oracles import ROOT

RSCRIPT = os.environ.get("NPI_RSCRIPT", "Rscript")
INSTALL, START, *EXAMPLES = re.findall(
    r"^```r\n(.*?)^```", (ROOT / "docs" / "r.md").read_text("utf-8"), re.M | re.S
)
NA = -(2**31)


@pytest.fixture(scope="module")
def run_r(tmp_path_factory):
    # An R that was named must work, so that CI cannot skip.
    if "NPI_RSCRIPT" not in os.environ:
        check = 'library(MASS); library(tibble); stopifnot(packageVersion("reticulate") >= "1.46")'
        command = [RSCRIPT, "-e", check]
        if not shutil.which(RSCRIPT) or subprocess.run(command, capture_output=True).returncode:
            pytest.skip("R with reticulate 1.46, MASS and tibble is not installed")

    def run(code):
        script = tmp_path_factory.mktemp("r") / "script.R"
        script.write_text(START + code, "utf-8")
        env = os.environ | {"RETICULATE_PYTHON": sys.executable}
        done = subprocess.run([RSCRIPT, script], env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_page_shows_what_r_prints(run_r):
    outputs = run_r('cat("\\f")\n'.join(EXAMPLES)).split("\f")
    for block, output in zip(EXAMPLES, outputs, strict=True):
        shown = "".join(re.findall(r"^#> (.*\n)", block, re.M))
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, output, flags), output


def test_every_shape_and_type_agrees_with_pairs_counted_in_r(run_r):
    run_r("""
    agrees <- function(data, x, g) {
      groups <- lapply(split(as.numeric(x), g), na.omit)
      pairs <- outer(groups[[1]], groups[[2]], function(a, b) (a < b) + (a == b) / 2)
      row <- as.data.frame(npi$roc(data, held_out = FALSE))
      stopifnot(all.equal(row$empirical, mean(pairs)), c(row$n_1, row$n_2) == dim(pairs))
    }
    pima <- MASS::Pima.tr2
    skin <- pima$skin
    type <- pima$type
    grade <- cut(skin, c(0, 20, 35, 100), c("thin", "medium", "large"), ordered_result = TRUE)
    for (x in list(skin, as.double(skin), as.character(skin), skin > 30, grade)) {
      agrees(split(x, type), x, type)
      agrees(list(skin = split(x, type)), x, type)
      for (frame in list(data.frame(x, type), tibble::tibble(x, type))) {
        agrees(npi$read(frame, group = "type", order = levels(type), tests = "x"), x, type)
      }
    }
    ill <- replace(type == "Yes", 1:20, NA)
    for (g in list(ill, as.integer(ill), as.character(ill), factor(ill))) {
      study <- npi$read(data.frame(skin, g), group = "g", order = sort(unique(g)), tests = "skin")
      agrees(study, skin, g)
    }
    agrees(npi$read(cbind(skin, ill), group = "ill", order = 0:1, tests = "skin"), skin, ill)
    for (x in list(c(1L, NA, 4L, 3L, 5L, 2L), c(FALSE, NA, TRUE, TRUE, NA, TRUE))) {
      g <- rep(1:2, each = 3)
      agrees(cbind(a = x[1:3], b = x[4:6]), x, g)
      agrees(list(A = rbind(a = x[1:3], b = x[4:6])), x, g)
    }
    agrees(split(c(1, 4, 2, 3), c(1, 1, 1, 2)), c(1, 4, 2, 3), c(1, 1, 1, 2))
    agrees(npi$from_frequencies(table(type, grade), levels = levels(grade)), grade, type)

    refusal <- tryCatch(npi$roc(matrix(1:6, 3)), error = conditionMessage)
    stopifnot(grepl("name either the rows or the columns", refusal))
    result <- npi$compare(npi$from_counts(list(A = c("2/3", "3/3"))), m = 10, proportions = 1)
    all_ten <- function(s) prod((s + 0:9) / (4 + 0:9))
    stopifnot(
      all.equal(as.numeric(result$performance("A")$lower), all_ten(2) * all_ten(3)),
      is.double(as.data.frame(result)$m_1),
      identical(capture.output(print(result)), strsplit(result$render(), "\\n")[[1]])
    )
    """)


def test_classes_of_other_packages_keep_their_meaning(run_r):
    run_r("""
    g <- structure(rep(1:2, each = 3), labels = c(h = 1L, d = 2L), class = "haven_labelled")
    `dim<-.haven_labelled` <- function(x, value) stop("vctrs allows no dim")
    is.na.flagged <- function(x) unclass(x) < 0
    # The groups are 1, 3, missing and 2, 4, 5, or in that order: 5 of 6 pairs rise.
    check <- function(x, highest) {
      frame <- list2DF(list(g = g, x = x))
      study <- npi$read(frame, group = "g", order = c("h", "d"), tests = "x")
      stopifnot(all.equal(as.data.frame(npi$roc(study, held_out = FALSE))$empirical, 5 / 6))
      marker <- study$tests["x"]
      stopifnot(as.character(marker$reading(max(marker$keys[[1]]))) == highest)
    }
    spss <- c("haven_labelled_spss", "haven_labelled")
    check(structure(c(1, 3, 99, 2, 4, 5), na_values = c(99, 999), class = spss), "3")
    check(structure(c(1, 3, -1, 2, 4, 5), class = "flagged"), "3")
    grades <- c(none = 1, minimal = 2, mild = 3, moderate = 4, severe = 5, refused = 9)
    graded <- structure(c(1, 3, 9, 2, 4, 5), labels = grades, na_range = c(8, 9), class = spss)
    check(graded, "mild")
    words <- c(-1L, -1L, 3L, 0L, 0L, NA, 2L, 0L, 4L, 0L, 0L, 1L)
    bits <- readBin(writeBin(words, raw(), endian = "little"), "double", 6, endian = "little")
    check(structure(bits, class = "integer64"), "3")
    none <- numeric(6)
    check(asS4(structure(c(55, 50, NA, 0, 0, 5), minute = c(0, 1, 0, 1, 2, 2), hour = none,
                         day = none, month = none, year = none, class = "Period")), "110")

    long <- function(i) structure(bits[i], class = "integer64")
    coded <- function(x) structure(x, na_values = 99, class = spss)
    for (groups in list(list(long(1:3), long(4)), list(coded(c(1, 3, 99)), coded(2)))) {
      stopifnot(as.data.frame(npi$roc(groups, held_out = FALSE))$empirical == 1 / 2)
    }
    """)


@pytest.mark.parametrize("kind", [list, np.int32, np.int64, pd.Series])
def test_an_integer_na_is_missing(kind):
    study = npi.study({"A": [kind([1, NA, 2]), kind([NA, 3])]})
    assert study.tests["A"].n == (2, 1) and study.left_out == 2
    assert npi.accuracy(study).classify("A", kind([NA, 3])) == [None, "group 2"]


def test_named_groups_are_matched_by_name():
    data = {"A": {"well": [1, 2], "ill": [3]}, "B": {"ill": [3], "well": [1, 2]}}
    study = npi.study(data)
    assert study.groups == ("well", "ill") and study.tests["B"].n == (2, 1)
    with pytest.raises(npi.InputError, match="names its groups 'well', 'ill'"):
        npi.study(data, groups=["ill", "well"])
    with pytest.raises(npi.InputError, match="'B' names its groups 'well', 'sick'"):
        npi.study(data | {"B": {"well": [1, 2], "sick": [3]}})
