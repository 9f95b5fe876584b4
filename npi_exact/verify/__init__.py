"""Check this package, your own code or a published table against the method itself."""

from typing import TYPE_CHECKING

from npi_exact.verify import enumeration
from npi_exact.verify.checking import Check, Disagreement, QuantityTally, check
from npi_exact.verify.quantities import QUANTITIES
from npi_exact.verify.quantities.quantity import Quantity
from npi_exact.verify.reference_values import reference
from npi_exact.verify.reproduction import Finding, Reproduction, Scenario, reproduce

if TYPE_CHECKING:
    from npi_exact.symbolic.proving.claims import Proof, prove
    from npi_exact.verify import strategies
    from npi_exact.verify.conjectures import Conjecture, conjecture
    from npi_exact.verify.laws import LAWS
    from npi_exact.verify.laws.law import Law
    from npi_exact.verify.runner import Outcome, Verification, run
else:

    def __getattr__(name: str) -> object:
        """SymPy and Hypothesis are slow to import, and checking numbers needs neither."""
        match name:
            case "conjecture" | "Conjecture":
                import npi_exact.verify.conjectures as module
            case "prove" | "Proof":
                import npi_exact.symbolic.proving.claims as module
            case "LAWS" | "Law":
                import npi_exact.verify.laws as module
            case "run" | "Outcome" | "Verification":
                import npi_exact.verify.runner as module
            case "strategies":
                import npi_exact.verify.strategies as module

                return module
            case _:
                raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(module, name)


__all__ = [
    "LAWS",
    "QUANTITIES",
    "Check",
    "Conjecture",
    "Disagreement",
    "Finding",
    "Law",
    "Outcome",
    "Proof",
    "Quantity",
    "QuantityTally",
    "Reproduction",
    "Scenario",
    "Verification",
    "check",
    "conjecture",
    "enumeration",
    "prove",
    "reference",
    "reproduce",
    "run",
    "strategies",
]


def __dir__() -> list[str]:
    return __all__
