"""Bound the probability that a new study confirms a test, or find that study's size."""

from dataclasses import replace

from npi_exact.analyses import options
from npi_exact.analyses.options import Option
from npi_exact.analyses.replicate import report
from npi_exact.analyses.replicate.mathematics import Replications, replicate
from npi_exact.analyses.result import Analysis

_TEST = "the new study's hypothesis test"

ANALYSIS = Analysis(
    name="replicate",
    title="NPI for the significance of a new study",
    run=replicate,
    result=Replications,
    summary="bound the chance that a new study confirms a test, or find its size",
    description="""\
Bound the probability that a new study is significant. By default it has this study's
size, and tests whether the AUC is above 1/2 by the rank-sum test.

  npi-exact replicate --dataset dystrophy --tests CK --goals 0.6 --power 0.8""",
    options=(
        replace(
            options.THRESHOLDS,
            help="what the thresholds maximise: lower (the default with goals), youden (the"
            " default against a test), or any other method of compare",
        ),
        options.AT,
        options.INSIDE,
        options.SWEEP,
        options.M_PER_GROUP,
        Option("level", "its one-sided level (default: 0.025)", "P", _TEST),
        Option("goals", "binomial tests of each group's proportion, as 0.7,0.8", "SHARES", _TEST),
        Option("power", "with goals, find the size with this lower probability", "P", _TEST),
        replace(options.AGAINST, help="McNemar's tests against this test", section=_TEST),
        *options.RESAMPLING,
    ),
    json_options=("plan", "hypothesis_test", "level", "goals", "power", "against"),
    describe=report.describe,
    records=report.records,
    figures={"bounds": f"{__name__}.figure:draw"},
)
