"""Check this package, your own code or a published table against the method itself."""

from npi_exact.laws import enumeration
from npi_exact.reproduction.report import reproduce
from npi_exact.verify.catalogue import LAWS
from npi_exact.verify.checking import check
from npi_exact.verify.quantities import QUANTITIES
from npi_exact.verify.reference_values import reference
from npi_exact.verify.runner import run

__all__ = ["LAWS", "QUANTITIES", "check", "enumeration", "reference", "reproduce", "run"]
