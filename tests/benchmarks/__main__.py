"""Run the benchmarks, or the named ones, and print a Markdown table."""

import platform
import sys
from importlib.metadata import version

from tests.benchmarks import (
    accuracy_and_roc,
    events,
    exact_path,
    float_path,
    many,
    reading,
    thresholds,
)

BENCHMARKS = {
    run.__name__: run
    for run in (
        *(
            exact_path.races,
            exact_path.samples,
            exact_path.growth,
            exact_path.start_up,
            exact_path.hard_cases,
        ),
        *(thresholds.held_out, thresholds.methods, thresholds.paired_totals),
        *(many.batches, many.maps, many.panels, many.resampling, thresholds.float_search),
        *(accuracy_and_roc.roc, accuracy_and_roc.two_by_two),
        *(events.any_event, events.selection, events.conjectures),
        *(float_path.grid, float_path.accuracy, reading.files),
    )
}

libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "gmpy2"))
print(f"Python {platform.python_version()} on {platform.machine()}, {libraries}\n")
print("| Case | Ours | Other | Ratio | Target | Result |\n|:--|--:|--:|--:|:--|:--|")
for name in sys.argv[1:] or BENCHMARKS:
    for row in BENCHMARKS[name]():
        print(row, flush=True)
