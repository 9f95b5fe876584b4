"""Reading a study, against what pandas and NumPy need for the same."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas
import polars

import npi_exact as npi
from tests.benchmarks.measuring import MEANS, Row, normal, within

ROWS = 10**6
TESTS = ["a", "b", "c"]
ORDER = ["well", "ill"]

# Linear growth is 10. The rest allows for sorting, and for data that outgrow the caches.
_LINEAR = 13

_OURS = """
import npi_exact as npi
study = npi.read(sys.argv[1], group="group", order="well,ill", tests="a,b,c")
[marker.samples for marker in study.markers.values()]
"""
_PANDAS = """
import numpy, pandas
frame = pandas.read_csv(sys.argv[1])
members = [(frame["group"] == label).to_numpy() for label in ("well", "ill")]
[numpy.sort(frame[test].to_numpy()[rows]) for test in "abc" for rows in members]
"""


def split_and_sort(frame):
    """From a frame to each test's sorted groups, as a user would write it."""
    members = [(frame["group"] == label).to_numpy() for label in ORDER]
    return {test: [np.sort(frame[test].to_numpy()[rows]) for rows in members] for test in TESTS}


def read_and_sort(source):
    study = npi.read(source, group="group", order=ORDER, tests=TESTS)
    return [marker.samples for marker in study.markers.values()]


def files():
    frame = _frame(ROWS)
    with tempfile.TemporaryDirectory() as folder:
        full, short, small = (Path(folder) / name for name in ("full", "short", "small"))
        frame.to_csv(full, index=False)
        frame.to_csv(short, index=False, float_format="%.6f")
        frame.head(ROWS // 10).to_csv(small, index=False)
        for path, digits in ((full, "17 digits"), (short, "6 decimals")):
            yield within(
                f"A CSV file of 10^6 rows and three tests, {digits}, over pandas",
                lambda path=path: read_and_sort(path),
                lambda path=path: split_and_sort(pandas.read_csv(path)),
                1.5,
                rounds=9,
            )
            ours, theirs = _peak(_OURS, path), _peak(_PANDAS, path)
            sizes = (f"{size / 1e3:.0f} MB" for size in (ours, theirs))
            yield Row("The same, peak memory of the process", *sizes, ours / theirs, most=2)
        runs = (lambda path=path: read_and_sort(path) for path in (full, small))
        yield within("A CSV file, 10^6 rows over 10^5", *runs, _LINEAR)
    yield from _frames(frame)
    yield _lists()


def _frames(frame):
    for library, source in (("pandas", frame), ("Polars", polars.from_pandas(frame))):
        yield within(
            f"A {library} frame of 10^6 rows, over `split_and_sort`",
            lambda source=source: read_and_sort(source),
            lambda source=source: split_and_sort(source),
            1.5,
        )


def _lists():
    lists = [group.tolist() for group in normal(ROWS // 2, MEANS[2])]

    def compare(groups):
        return npi.compare({"test": groups}, m=10, proportions=0.7, held_out=False).to_dict()

    return within(
        "Lists of 10^6 results, over `numpy.array` and the analysis",
        lambda: compare(lists),
        lambda: compare(list(map(np.array, lists))),
        2,
    )


def _frame(rows):
    random = np.random.default_rng(0)
    ill = random.random(rows) < 0.5
    tests = {test: random.normal(5 + 1.2 * ill, 1) for test in TESTS}
    return pandas.DataFrame({"group": np.where(ill, "ill", "well"), **tests})


def _peak(program, path):
    """In kB, from Linux. `getrusage` would count the memory of this process too."""
    report = "print(open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"
    command = [sys.executable, "-c", f"import sys{program}{report}", path]
    return int(subprocess.run(command, check=True, capture_output=True).stdout)
