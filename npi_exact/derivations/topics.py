"""What can be derived, and with which options: any analysis, and the parts of Section 2."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from npi_exact import limits
from npi_exact.assessment.declaration import Analysis, Option
from npi_exact.derivations import section_two
from npi_exact.derivations.derivation import Derivation
from npi_exact.diagnosis.criterion import sweep
from npi_exact.errors import InputError, concerning, listed, option, shown
from npi_exact.studies.marker import Marker
from npi_exact.studies.study import Study

MOST_TESTS = 50
# A derivation is exact, simulates nothing, and has a layout of its own.
_UNUSED_OPTIONS, _UNUSED_SECTIONS = ("arithmetic",), ("resampling", "report")


class Topic(NamedTuple):
    """`derive` takes a study, or None, and the `options` as keywords."""

    name: str
    options: tuple[Option, ...]
    derive: Callable[..., Derivation]
    needs_data: bool = True

    def checked(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The options that were given, unless one is wrong or missing. This is quick."""
        options = {name: value for name, value in given.items() if value is not None}
        if (arithmetic := options.pop("arithmetic", "exact")) != "exact":
            raise InputError(f"a derivation is exact, so arithmetic cannot be {shown(arithmetic)}")
        for name in sorted(options.keys() - {known.name for known in self.options}):
            raise InputError(f"{option(name)} does not apply to a derivation of {self.name}")
        for known in self.options:
            if known.example and known.name not in options:
                example = option(known.name, known.example)
                raise InputError(f"{option(known.name)} is required, as in {example}")
        if "m" in options:
            with concerning("m"):
                options["m"], *others = sweep(given["m"])
                if others:
                    raise InputError(f"a derivation is for one m, not {shown(given['m'])}")
        return options


def of_analysis(analysis: Analysis) -> Topic:
    options = tuple(
        known
        for known in analysis.options
        if known.name not in _UNUSED_OPTIONS and known.section not in _UNUSED_SECTIONS
    )
    return Topic(analysis.name, options, partial(_from_study, analysis))


def _from_study(analysis: Analysis, study: Study | None, **options: Any) -> Derivation:
    if study is None:
        raise InputError(f"a derivation of {analysis.name} needs data")
    limits.admit(len(study.tests), MOST_TESTS, "a derivation has at most {} tests")
    derivation: Derivation = analysis.result.facet("derivation").derive(study, **options)
    return derivation


def _from_size(
    derive: Callable[..., Derivation], study: Study | None, **options: Any
) -> Derivation:
    if (study is None) == ("n" not in options):
        raise InputError(f"give either {option('n')}, the number of past results, or their data")
    if study is None:
        return derive(**options)
    if len(study.groups) > 1 or len(study.tests) > 1:
        raise InputError(
            f"Section 2 takes one test in a single group, not {listed(study.tests)} in"
            f" {listed(study.groups)}"
        )
    (data,) = study.tests.values()
    return derive(n=data.n[0], marker=data if isinstance(data, Marker) else None, **options)


def _part(name: str, derive: Callable[..., Derivation], *options: Option) -> Topic:
    return Topic(name, (_N, _M, *options), partial(_from_size, derive), needs_data=False)


_N = Option("n", "in place of data, the number of past results", "N", "Section 2")
_M = Option("m", "the number of future results", "M", example="3")
SECTION_2 = {
    topic.name: topic
    for topic in (
        _part("orderings", section_two.orderings),
        _part(
            "order-statistic",
            section_two.order_statistic,
            Option("rank", "the future result's rank, from the smallest", "R", "Section 2", "2"),
            Option("interval", "the interval for it, from 1 to n + 1", "J", "Section 2", "3"),
        ),
        _part(
            "at-least",
            section_two.at_least,
            Option("least", "the least number of future results", "V", "Section 2", "2"),
            Option("intervals", "how many intervals they may fall in", "K", "Section 2", "3"),
        ),
    )
}
