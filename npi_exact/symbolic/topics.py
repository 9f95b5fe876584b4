"""What can be derived, and with which options: any analysis, and the parts of Section 2.

SymPy is slow to import, so nothing here loads it before the options have been checked.
"""

from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from npi_exact import limits
from npi_exact.analyses import ANALYSES
from npi_exact.analyses.options import Option
from npi_exact.analyses.result import Analysis
from npi_exact.core.criterion import sweep
from npi_exact.data.building import refuse_censoring
from npi_exact.data.study import Marker, Study
from npi_exact.errors import InputError, listed, option, option_context, short_repr

if TYPE_CHECKING:
    from npi_exact.symbolic.derivations.derivation import Derivation

TopicName: TypeAlias = Literal[
    "compare",
    "totals",
    "roc",
    "accuracy",
    "promise",
    "map",
    "select",
    "orderings",
    "order-statistic",
    "at-least",
]

FORMATS = ("text", "markdown", "latex", "html")
_MOST_TESTS = 50
# An analysis has a derivation if this package has a module of its name.
_FOLDER = "npi_exact.symbolic.analyses"
# A derivation is exact, takes the default bootstrap, and has a layout of its own.
_UNUSED_OPTIONS, _UNUSED_SECTIONS = ("arithmetic", "resample", "seed"), ("report",)


class Topic(NamedTuple):
    """Something that can be derived, and the `options` that it takes."""

    name: str
    options: tuple[Option, ...]

    @property
    def needs_data(self) -> bool:
        return self.name in ANALYSES

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The options that were given, without those that are None.

        A wrong or missing one is refused.
        """
        options = {name: value for name, value in given.items() if value is not None}
        if (arithmetic := options.pop("arithmetic", "exact")) != "exact":
            raise InputError(
                f"a derivation is exact, so arithmetic cannot be {short_repr(arithmetic)}"
            )
        for name in sorted(options.keys() - {known.name for known in self.options}):
            raise InputError(f"{option(name)} does not apply to a derivation of {self.name}")
        for known in self.options:
            if known.example and known.name not in options:
                example = option(known.name, known.example)
                raise InputError(f"{option(known.name)} is required, as in {example}")
        if "m" in options:
            with option_context("m"):
                options["m"], *others = sweep(given["m"])
                if others:
                    raise InputError(f"a derivation is for one m, not {short_repr(given['m'])}")
        return options

    def derive(self, study: Study | None, **options: Any) -> "Derivation":
        if study is not None:
            refuse_censoring(study)
        if not self.needs_data:
            return _derive_function(self.name)(**options | _size_options(study, options))
        if study is None:
            raise InputError(f"a derivation of {self.name} needs data")
        limits.check_limit(len(study.tests), _MOST_TESTS, "a derivation has at most {} tests")
        return _derive_function(self.name)(study, **options)


def _of_analysis(analysis: Analysis) -> Topic:
    options = tuple(
        known
        for known in analysis.options
        if known.name not in _UNUSED_OPTIONS and known.section not in _UNUSED_SECTIONS
    )
    return Topic(analysis.name, options)


def _size_options(study: Study | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """For Section 2, what a study stands in for: n, and the results that label the picture."""
    if (study is None) == ("n" not in options):
        raise InputError(f"give either {option('n')}, the number of past results, or their data")
    if study is None:
        return {}
    if len(study.groups) > 1 or len(study.tests) > 1:
        raise InputError(
            f"Section 2 takes one test in a single group, not {listed(study.tests)} in"
            f" {listed(study.groups)}"
        )
    (data,) = study.tests.values()
    return {"n": data.n[0], "marker": data if isinstance(data, Marker) else None}


def _derive_function(name: str) -> Callable[..., "Derivation"]:
    """The function that derives a topic. Its module, and so SymPy, is imported only now."""
    place = f"{name}:derive" if name in ANALYSES else f"section_two:{name.replace('-', '_')}"
    function: Callable[..., Derivation] = resolve_name(f"{_FOLDER}.{place}")
    return function


_SIZES = (
    Option("n", "in place of data, the number of past results", "N", "Section 2"),
    Option("m", "the number in every group", "M", example="3"),
)
_RANK = Option("rank", "the rank of one future result, from the smallest", "R", example="2")
_INTERVAL = Option("interval", "the interval for that rank, from 1 to n + 1", "J", "Section 2", "3")
_LEAST = Option("least", "the least number of future results", "V", "Section 2", "2")
_INTERVALS = Option("intervals", "how many intervals they may fall in", "K", "Section 2", "3")
SECTION_2 = (
    Topic("orderings", _SIZES),
    Topic("order-statistic", (*_SIZES, _RANK, _INTERVAL)),
    Topic("at-least", (*_SIZES, _LEAST, _INTERVALS)),
)
_DERIVED = [analysis for analysis in ANALYSES.values() if find_spec(f"{_FOLDER}.{analysis.name}")]
TOPICS = {topic.name: topic for topic in (*map(_of_analysis, _DERIVED), *SECTION_2)}
