"""Find the largest proportion that a test can promise."""

from dataclasses import replace

from npi_exact.analyses import options
from npi_exact.analyses.options import Option
from npi_exact.analyses.promise import report
from npi_exact.analyses.promise.mathematics import Promises, promise
from npi_exact.analyses.result import Analysis

ANALYSIS = Analysis(
    name="promise",
    title="NPI for the number of correct diagnoses that can be promised",
    run=promise,
    result=Promises,
    summary="find the largest proportion that a test can promise",
    description="""\
Find the largest proportion, common to all groups, that each test gets right among
the future individuals with a given lower probability.

  npi-exact promise --dataset dystrophy -m 20 --probability 0.9""",
    usage="DATA -m M --probability P [options]",
    options=(
        replace(
            options.THRESHOLDS,
            help=f"what the thresholds maximise: lower (the default), {options.OTHER_METHODS}",
        ),
        options.AT,
        options.INSIDE,
        options.SWEEP,
        options.M_PER_GROUP,
        options.ARITHMETIC,
        Option("probability", "the lower probability to reach, as 0.9", "P", example="0.9"),
        *options.RESAMPLING,
    ),
    json_options=("plan", "probability"),
    describe=report.describe,
    records=report.records,
    figures={"bounds": f"{__name__}.figure:draw"},
)
