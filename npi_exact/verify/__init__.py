"""Check this package, your own code or a published table against the method itself."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from npi_exact.laws import enumeration
from npi_exact.reproduction.report import reproduce
from npi_exact.verify.checking import check
from npi_exact.verify.quantities import QUANTITIES
from npi_exact.verify.reference_values import reference

if TYPE_CHECKING:
    from npi_exact.verify import strategies
    from npi_exact.verify.catalogue import LAWS
    from npi_exact.verify.conjectures import conjecture
    from npi_exact.verify.runner import run

__all__ = [
    "LAWS",
    "QUANTITIES",
    "check",
    "conjecture",
    "enumeration",
    "reference",
    "reproduce",
    "run",
    "strategies",
]

_LOADED_WHEN_USED = {"LAWS": "catalogue", "conjecture": "conjectures", "run": "runner"}


def __getattr__(name: str) -> Any:
    """SymPy and Hypothesis are slow to import, and checking numbers needs neither."""
    if name == "strategies":
        return import_module(f"{__name__}.strategies")
    if name in _LOADED_WHEN_USED:
        return getattr(import_module(f"{__name__}.{_LOADED_WHEN_USED[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
