"""How reading a file grows with its rows."""

import tempfile
import tracemalloc
from pathlib import Path

import npi_exact as npi
from tests.benchmarks.measuring import MEANS, Row, normal, within

# Linear growth is 10. The rest allows for sorting, and for data that outgrow the caches.
_LINEAR = 13


def files():
    with tempfile.TemporaryDirectory() as folder:
        runs = [_reading(Path(folder) / f"{rows}.csv", rows) for rows in (10**6, 10**5)]
        yield within("File to JSON, 10^6 rows over 10^5", *runs, _LINEAR, rounds=3)
        peaks = []
        for run in runs:
            tracemalloc.start()
            run()
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    sizes = (f"{peak / 1e6:.0f} MB" for peak in peaks)
    yield Row("The same, peak memory", *sizes, peaks[0] / peaks[1], most=_LINEAR)


def _reading(path, rows):
    groups = zip(("well", "ill"), normal(rows // 2, MEANS[2]), strict=True)
    lines = (f"{name},{value:.6f}\n" for name, values in groups for value in values)
    path.write_text("group,test\n" + "".join(lines))

    def run():
        study = npi.read(path, group="group", order="well,ill", tests="test")
        return npi.compare(study, m=10, proportions=0.7).to_dict()

    return run
