"""Every law, by name."""

from npi_exact.analyses import ANALYSES
from npi_exact.laws import agreement, bounds, hill
from npi_exact.laws.law import laws_in

_MODULES = (
    hill,
    bounds,
    *(analysis.result.facet("laws") for analysis in ANALYSES.values()),
    agreement,
)
LAWS = {law.name: law for module in _MODULES for law in laws_in(module)}
