"""The order of many tests' bounds, and the tests that no other beats."""

from collections.abc import Mapping
from itertools import groupby

from npi_exact.diagnosis.arithmetic import AnyBounds, sortable
from npi_exact.diagnosis.equations import indication


def best_first(bounds: Mapping[str, AnyBounds]) -> tuple[str, ...]:
    def key(test: str) -> tuple[object, object]:
        return sortable(bounds[test].lower), sortable(bounds[test].upper)

    return tuple(sorted(bounds, key=key, reverse=True))


def unbeaten(bounds: Mapping[str, AnyBounds]) -> tuple[str, ...]:
    """To beat a test takes a larger lower probability, and then the largest upper will do best."""
    tests: list[str] = []
    champion = None
    for _, level in groupby(best_first(bounds), lambda test: bounds[test].lower):
        found = [
            test for test in level if not champion or indication(champion, bounds[test]) == "none"
        ]
        champion = bounds[found[0]] if found else champion
        tests += found
    return tuple(tests)
