"""Every law, by name."""

from npi_exact.verify.laws import agreement, analyses, equations, events, thresholds
from npi_exact.verify.laws.law import laws_in

_MODULES = (equations, events, thresholds, analyses, agreement)
LAWS = {law.name: law for module in _MODULES for law in laws_in(module)}
