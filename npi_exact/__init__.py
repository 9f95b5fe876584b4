"""Nonparametric predictive inference for diagnostic tests, in exact arithmetic.

Unless you ask for the float path, every probability is a `fractions.Fraction`, and no float or
tolerance decides a count, a threshold or an indication.
"""

from importlib import import_module

# Each name loads on first use, so that the command is ready for Ctrl-C before any slow import.
_NAMES_BY_MODULE = {
    "analyses.accuracy.mathematics": "accuracy",
    "analyses.compare.mathematics": "Comparison compare",
    "analyses.map.mathematics": "verdict_map",
    "analyses.promise.mathematics": "promise",
    "analyses.roc.mathematics": "roc",
    "analyses.select.mathematics": "select",
    "analyses.totals.mathematics": "totals",
    "assessment.performance": "Performance",
    "assessment.verdicts": "Verdict",
    "diagnosis.equations": "indication",
    "errors": "InputError",
    "hill.bernoulli": "count_in",
    "hill.bounds": "Bounds",
    "hill.future": "at_least count_distribution order_statistic order_statistic_distribution"
    " ordering_probability",
    "hill.joint": "joint_order_statistics",
    "hill.prediction": "prediction_interval",
    "hill.regions": "next_in order_statistic_in",
    "simulation.batches": "batch",
    "studies.building": "from_counts from_frequencies study",
    "studies.study": "Study",
    "tables.reader": "read",
    "version": "__version__",
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
_SUBPACKAGES = ("datasets", "events", "floats", "symbolic", "verify")

TYPE_CHECKING = False  # As `typing` would give it, but without the time that its import takes.
if TYPE_CHECKING:
    from npi_exact import datasets as datasets
    from npi_exact import events as events
    from npi_exact import floats as floats
    from npi_exact import symbolic as symbolic
    from npi_exact import verify as verify
    from npi_exact.analyses.accuracy.mathematics import accuracy as accuracy
    from npi_exact.analyses.compare.mathematics import Comparison as Comparison
    from npi_exact.analyses.compare.mathematics import compare as compare
    from npi_exact.analyses.map.mathematics import verdict_map as verdict_map
    from npi_exact.analyses.promise.mathematics import promise as promise
    from npi_exact.analyses.roc.mathematics import roc as roc
    from npi_exact.analyses.select.mathematics import select as select
    from npi_exact.analyses.totals.mathematics import totals as totals
    from npi_exact.assessment.performance import Performance as Performance
    from npi_exact.assessment.verdicts import Verdict as Verdict
    from npi_exact.diagnosis.equations import indication as indication
    from npi_exact.errors import InputError as InputError
    from npi_exact.hill.bernoulli import count_in as count_in
    from npi_exact.hill.bounds import Bounds as Bounds
    from npi_exact.hill.future import at_least as at_least
    from npi_exact.hill.future import count_distribution as count_distribution
    from npi_exact.hill.future import order_statistic as order_statistic
    from npi_exact.hill.future import order_statistic_distribution as order_statistic_distribution
    from npi_exact.hill.future import ordering_probability as ordering_probability
    from npi_exact.hill.joint import joint_order_statistics as joint_order_statistics
    from npi_exact.hill.prediction import prediction_interval as prediction_interval
    from npi_exact.hill.regions import next_in as next_in
    from npi_exact.hill.regions import order_statistic_in as order_statistic_in
    from npi_exact.simulation.batches import batch as batch
    from npi_exact.studies.building import from_counts as from_counts
    from npi_exact.studies.building import from_frequencies as from_frequencies
    from npi_exact.studies.building import study as study
    from npi_exact.studies.study import Study as Study
    from npi_exact.tables.reader import read as read
    from npi_exact.version import __version__ as __version__
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name in _SUBPACKAGES:
            return import_module(f"{__name__}.{name}")
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__, *_SUBPACKAGES})
