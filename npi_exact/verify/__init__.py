"""Check this package, your own code or a published table against the method itself."""

from typing import TYPE_CHECKING, Any

from npi_exact.verify import enumeration
from npi_exact.verify.checking import check
from npi_exact.verify.quantities import QUANTITIES
from npi_exact.verify.reference_values import reference
from npi_exact.verify.reproduction import reproduce

if TYPE_CHECKING:
    from npi_exact.verify import strategies
    from npi_exact.verify.conjectures import conjecture
    from npi_exact.verify.laws import LAWS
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


def __getattr__(name: str) -> Any:
    """SymPy and Hypothesis are slow to import, and checking numbers needs neither."""
    match name:
        case "LAWS":
            from npi_exact.verify.laws import LAWS

            return LAWS
        case "conjecture":
            from npi_exact.verify.conjectures import conjecture

            return conjecture
        case "run":
            from npi_exact.verify.runner import run

            return run
        case "strategies":
            import npi_exact.verify.strategies

            return npi_exact.verify.strategies
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
