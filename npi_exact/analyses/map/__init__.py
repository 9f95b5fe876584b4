"""Show which test is better for every alpha and beta."""

from npi_exact.analyses import options
from npi_exact.analyses.map import report
from npi_exact.analyses.map.mathematics import VerdictMap, verdict_map
from npi_exact.analyses.options import Option
from npi_exact.analyses.result import Analysis

ANALYSIS = Analysis(
    name="map",
    title="NPI comparison over all criteria",
    run=verdict_map,
    result=VerdictMap,
    summary="show which test is better for every alpha and beta",
    description="""\
Show which test is better, strongly or weakly, for every alpha and beta: the shares
of the first and the second group to get right.

  npi-exact map --dataset dystrophy --tests CK,LD -m 10 --plot map.png""",
    usage="DATA -m M [options]",
    options=(
        options.THRESHOLDS,
        options.AT,
        options.INSIDE,
        options.M,
        options.M_PER_GROUP,
        options.ARITHMETIC,
        Option("other_proportions", "the fixed shares of any further groups", "SHARES"),
    ),
    json_options=("plan", "other_proportions"),
    describe=report.describe,
    records=report.records,
    figures={"bounds": f"{__name__}.figure:draw"},
)
