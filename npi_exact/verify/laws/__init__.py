"""Every law, by name."""

from npi_exact.verify.laws import (
    agreement,
    analyses,
    censoring,
    equations,
    events,
    own_functions,
    reproducibility,
    thresholds,
)
from npi_exact.verify.laws.law import Law

_MODULES = (
    equations,
    events,
    thresholds,
    own_functions,
    analyses,
    censoring,
    reproducibility,
    agreement,
)
LAWS = {x.name: x for module in _MODULES for x in vars(module).values() if isinstance(x, Law)}
