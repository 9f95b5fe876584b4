"""The catalogue of laws. Each module registers its own as it is imported."""

from npi_exact.verify.laws import agreement, bounds, extensions, hill, thresholds
from npi_exact.verify.laws.law import REGISTERED

LAWS = {
    law.name: law
    for module in (hill, bounds, thresholds, extensions, agreement)
    for law in REGISTERED
    if law.check.__module__ == module.__name__
}
