"""Nonparametric predictive inference for diagnostic tests, in exact arithmetic.

Unless you ask for the float path, every probability is a `fractions.Fraction`, and no float or
tolerance decides a count, a threshold or an indication.
"""

TYPE_CHECKING = False  # As `typing` would give it, but without the time that its import takes.
if TYPE_CHECKING:
    from npi_exact import datasets as datasets
    from npi_exact import events as events
    from npi_exact import floats as floats
    from npi_exact import reproducibility as reproducibility
    from npi_exact import symbolic as symbolic
    from npi_exact import verify as verify
    from npi_exact.api import *  # noqa: F403
else:
    # Names load on first use, so that the command is ready for Ctrl-C before any slow import.
    def __getattr__(name: str) -> object:
        """Import a public name or a subpackage when it is first used, so that starting is quick."""
        match name:
            case "datasets":
                import npi_exact.datasets
            case "events":
                import npi_exact.events
            case "floats":
                import npi_exact.floats
            case "limits":
                import npi_exact.limits
            case "reproducibility":
                import npi_exact.reproducibility
            case "symbolic":
                import npi_exact.symbolic
            case "verify":
                import npi_exact.verify
            case _:
                import npi_exact.api

                if name == "__all__" or name in npi_exact.api.__all__:
                    globals()[name] = getattr(npi_exact.api, name)
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        modules = ["datasets", "events", "floats", "reproducibility", "symbolic", "verify"]
        return [*__getattr__("__all__"), *modules]
