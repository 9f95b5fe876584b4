"""Find the largest proportion that a test can promise."""

from dataclasses import replace

from npi_exact.analyses import options
from npi_exact.analyses.options import Analysis, Option
from npi_exact.analyses.promise.mathematics import Promises, promise

ANALYSIS = Analysis(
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
)
