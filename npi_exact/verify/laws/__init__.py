"""Every law, by name."""

from npi_exact.verify.laws import agreement, analyses, equations, events, thresholds
from npi_exact.verify.laws.law import Law

_MODULES = (equations, events, thresholds, analyses, agreement)
LAWS = {x.name: x for module in _MODULES for x in vars(module).values() if isinstance(x, Law)}
