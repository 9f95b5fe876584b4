"""Every law, by name."""

from npi_exact.analyses import ANALYSES, event_laws
from npi_exact.laws import agreement, bounds, events, hill
from npi_exact.laws.law import laws_in

_MODULES = (
    hill,
    bounds,
    events,
    *(analysis.result.facet("laws") for analysis in ANALYSES.values()),
    event_laws,
    agreement,
)
LAWS = {law.name: law for module in _MODULES for law in laws_in(module)}
