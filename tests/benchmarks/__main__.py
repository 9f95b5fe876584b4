"""Run the benchmarks, or the named ones, and print Markdown tables."""

import platform
import sys
from importlib.metadata import version
from itertools import groupby

from tests.benchmarks import (
    accuracy_and_roc,
    arrays,
    bootstrap,
    censoring,
    combining,
    corners,
    events,
    exact_path,
    float_path,
    many,
    own_functions,
    proc,
    proving,
    reading,
    replicate,
    simulation,
    thresholds,
)
from tests.benchmarks.measuring import Row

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
        *(thresholds.methods, thresholds.paired_totals),
        *(many.batches, many.maps, many.panels, thresholds.float_search),
        *(bootstrap.default_reports, bootstrap.resampling, bootstrap.default_growth, proc.proc),
        *(accuracy_and_roc.roc, accuracy_and_roc.two_by_two),
        *(events.any_event, events.ordinary_events, events.selection, events.conjectures),
        *(float_path.grid, float_path.accuracy, reading.files),
        *(proving.proofs, proving.mutants, proving.random_claims, proving.evaluation),
        *(arrays.arrays, corners.corners),
        replicate.new_studies,
        own_functions.own_criterion,
        censoring.censored_times,
        *(combining.combinations, *combining.TABLES),
        simulation.simulation,
    )
}
# Each of the simulation's tables can also be named alone.
BY_NAME = BENCHMARKS | {table.__name__: table for table in simulation.TABLES}

libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "gmpy2"))
print(f"Python {platform.python_version()} on {platform.machine()}, {libraries}\n")
lines = (line for name in sys.argv[1:] or BENCHMARKS for line in BY_NAME[name]())
# The timings share one table. The simulation brings its own.
for kind, run in groupby(lines, type):
    if kind is Row:
        print("| Case | Ours | Other | Ratio | Target | Result |\n|:--|--:|--:|--:|:--|:--|")
    for line in run:
        print(line, flush=True)
    print()
