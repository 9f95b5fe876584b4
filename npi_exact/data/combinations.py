"""A test that is a score: a constant, plus a coefficient times each of some other tests."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi_exact.data.names import NameIndex
from npi_exact.data.readings import Reading, binary_rank
from npi_exact.errors import InputError, listed, short_repr

SCORE_DECIMALS = 10
_CELL_REFERENCE = re.compile(r"[A-Z]{1,3}\d+|R\d*(C\d*)?|C\d*", re.IGNORECASE)


class Component(NamedTuple):
    """One test's part in a score: its `coefficient` times its value.

    The value is a grade's place among the `grades`, from 1. Otherwise it is the result, kept within
    any detection limits `low` and `high`. If it has a `floor`, the value is the natural logarithm
    of that, or of the floor if that is larger. `mean` and `deviation` are those of the fitted
    values.
    """

    test: str
    grades: tuple[str, ...] = ()
    is_binary: bool = False
    low: float | None = None
    high: float | None = None
    floor: float | None = None
    mean: float = 0.0
    deviation: float = 1.0
    coefficient: float = 0.0

    @property
    def logged(self) -> bool:
        return self.floor is not None

    @property
    def weight(self) -> float:
        """The coefficient of the standardised value."""
        return self.coefficient * self.deviation

    def number(self, result: Reading) -> float:
        """The number that a result stands for, before any logarithm. A non-detect is its limit."""
        text = str(result)
        if self.is_binary and (rank := {"0": 0, "1": 1}.get(text, binary_rank(text))) is not None:
            # Grades count from 1, but results of 0 and 1 stay as they are.
            return rank + bool(self.grades)
        if self.grades or (result.label is not None and not result.side):
            if len(places := NameIndex(self.grades).find(text)) != 1:
                known = f"the grades {listed(self.grades)}" if self.grades else "numbers"
                raise self._unusable(result, f"the combination was fitted to {known}")
            return places[0] + 1
        if result.label is None:
            return float(max(-1e300, min(result.number, 1e300)))
        if (limit := self.low if result.side < 0 else self.high) is None:
            raise self._unusable(result, "the combination knows no limit for it; give its number")
        return limit

    def within_limits(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        return numbers.clip(-np.inf if self.low is None else self.low, self.high)

    def values(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        """What the coefficient multiplies: the numbers within their limits, perhaps logged."""
        numbers = self.within_limits(numbers)
        return numbers if self.floor is None else np.log(numbers.clip(self.floor))

    def _unusable(self, result: object, why: str) -> InputError:
        return InputError(f"the result {result} of {short_repr(self.test)} has no score, as {why}")

    @property
    def expression(self) -> str:
        """The value as a spreadsheet formula, such as `LN(MAX(CK, 2))`.

        A name is in brackets unless it is one word, and no cell reference.
        """
        is_plain = re.fullmatch(r"[^\W\d]\w*", self.test) and not _CELL_REFERENCE.fullmatch(
            self.test
        )
        value = self.test if is_plain else f"[{self.test}]"
        for function, limit in (("MAX", self.low), ("MIN", self.high)):
            value = value if limit is None else f"{function}({value}, {limit:.15g})"
        return f"LN({value})" if self.logged else value


def coefficient_text(coefficient: float) -> str:
    """A coefficient to four significant digits.

    >>> [coefficient_text(x) for x in (2.34, -1561.0, 1.2e-7, 0.0)]
    ['2.340', '-1561', '1.200e-07', '0']
    """
    return f"{coefficient:#.4g}".removesuffix(".") if coefficient else "0"


@dataclass(frozen=True)
class Combination:
    """How a combined test is worked out from other tests' results.

    Attributes
    ----------
    by : {"logistic", "auc"}
        How the weights were fitted.
    components : tuple
        Each test's coefficient, and how it enters: its grades, limits and logarithm.
    constant : float
        What is added, so that the mean score of the fitted data is 0 to four decimals.
    is_fitted : bool
        Whether the weights were fitted to this study, and not carried over from another.
    weights : dict of str to float
        Each test's coefficient: of its result, its logarithm or its grade's number.
    formula : str
        The score, with each test's name for its result or its grade's number. To score new people,
        use a result's `classify`, which also reads their results as the study's were read.
    """

    by: str
    components: tuple[Component, ...]
    constant: float
    is_fitted: bool = True

    @property
    def weights(self) -> dict[str, float]:
        return {component.test: component.coefficient for component in self.components}

    @property
    def formula(self) -> str:
        return self._written(lambda component: f"*{component.expression}")

    def _written(self, factor: Callable[[Component], str]) -> str:
        """The sum, with the `factor` that follows each coefficient."""
        used = (component for component in self.components if component.coefficient)
        terms = [coefficient_text(component.coefficient) + factor(component) for component in used]
        first, *rest = [*terms, *[f"{self.constant:.4f}"] * bool(self.constant)] or ["0"]
        return first + "".join(
            f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in rest
        )

    def _scores(self, numbers: Mapping[str, NDArray[np.float64]]) -> NDArray[np.float64]:
        """People's scores, from each test's array of `Component.number`.

        They are added term by term, and not as a matrix product, so that equal people tie exactly.
        """
        terms = (
            component.coefficient * component.values(numbers[component.test])
            for component in self.components
        )
        scores: NDArray[np.float64] = np.round(sum(terms) + self.constant, SCORE_DECIMALS) + 0.0
        return scores

    def _json(self) -> dict[str, Any]:
        components = [
            component._asdict()
            | {
                "grades": list(component.grades),
                "logged": component.logged,
                "weight": component.weight,
            }
            for component in self.components
        ]
        described = {"by": self.by, "is_fitted": self.is_fitted, "components": components}
        score = {"constant": self.constant, "weights": self.weights, "formula": self.formula}
        return described | score
