"""Check this package, your own code or a published table against the method itself."""

from npi_exact.verify.checking import check
from npi_exact.verify.laws import LAWS
from npi_exact.verify.reference_values import reference
from npi_exact.verify.reproduction import reproduce
from npi_exact.verify.runner import run

__all__ = ["LAWS", "check", "reference", "reproduce", "run"]
