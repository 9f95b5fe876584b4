"""A test that is a score: a weighted sum of other tests' standardised results."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi_exact.data.readings import Reading
from npi_exact.errors import InputError, listed, short_repr

SCORE_DECIMALS = 10


class Component(NamedTuple):
    """One test's part in a score: `weight` * (value - `mean`) / `deviation`.

    The value is a grade's place among the `grades`, from 1. Otherwise it is the result, kept within
    any detection limits `low` and `high`, or if it is `logged` the natural logarithm of that.
    """

    test: str
    grades: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    logged: bool = False
    mean: float = 0.0
    deviation: float = 1.0
    weight: float = 0.0

    def number(self, result: Reading) -> float:
        """A result, before any logarithm. A non-detect is its limit."""
        if self.grades or (result.label is not None and not result.side):
            if str(result) not in self.grades:
                known = f"the grades {listed(self.grades)}" if self.grades else "numbers"
                raise self._unusable(result, f"the combination was fitted to {known}")
            return self.grades.index(str(result)) + 1
        if result.label is None:
            return float(max(-1e300, min(result.number, 1e300)))
        if (limit := self.low if result.side < 0 else self.high) is None:
            raise self._unusable(result, "the combination knows no limit for it; give its number")
        return limit

    def values(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        low, high = -np.inf if self.low is None else self.low, self.high
        numbers = numbers.clip(low, high)
        if self.logged and (numbers <= 0).any():
            raise self._unusable(f"{np.nanmin(numbers):g}", "the combination takes its logarithm")
        return np.log(numbers) if self.logged else numbers

    def _unusable(self, result: object, why: str) -> InputError:
        return InputError(f"the result {result} of {short_repr(self.test)} has no score, as {why}")

    @property
    def formula(self) -> str:
        """The standardised value. A name that is no single word is in brackets, as in Excel."""
        value = self.test if re.fullmatch(r"[^\W\d]\w*", self.test) else f"[{self.test}]"
        if self.grades:
            quoted = ",".join('"' + grade.replace('"', '""') + '"' for grade in self.grades)
            value = f'MATCH({value}&"", {{{quoted}}}, 0)'
        for function, limit in (("MAX", self.low), ("MIN", self.high)):
            value = value if limit is None else f"{function}({value}, {limit!r})"
        value = f"LN({value})" if self.logged else value
        return f"({value} {'+' if self.mean < 0 else '-'} {abs(self.mean)!r})/{self.deviation!r}"


@dataclass(frozen=True)
class Combination:
    """How a combined test is worked out from other tests' results.

    Attributes
    ----------
    by : {"logistic", "auc"}
        How the weights were fitted.
    components : tuple
        Each test's scale, mean, standard deviation and weight.
    is_fitted : bool
        Whether the weights were fitted to this study, and not carried over from another.
    weights : dict of str to float
        Each test's weight over its standard deviation: the coefficient of its result or logarithm.
    formula : str
        The score in a spreadsheet's notation, with each test's name for its result.
    """

    by: str
    components: tuple[Component, ...]
    is_fitted: bool = True

    @property
    def weights(self) -> dict[str, float]:
        return {own.test: own.weight / own.deviation for own in self.components}

    @property
    def formula(self) -> str:
        terms = (f"{own.weight!r}*{own.formula}" for own in self.components if own.weight)
        first, *rest = [*terms] or ["0"]
        return first + "".join(f" - {t[1:]}" if t[0] == "-" else f" + {t}" for t in rest)

    def _scores(self, numbers: Mapping[str, NDArray[np.float64]]) -> NDArray[np.float64]:
        """From each test's `Component.number`s. Term by term, so that equal people tie."""
        terms: Sequence[Any] = [
            own.weight * (own.values(numbers[own.test]) - own.mean) / own.deviation
            for own in self.components
        ]
        scores: NDArray[np.float64] = np.round(sum(terms), SCORE_DECIMALS) + 0.0
        return scores

    def _json(self) -> dict[str, Any]:
        components = [own._asdict() | {"grades": list(own.grades)} for own in self.components]
        described = {"by": self.by, "is_fitted": self.is_fitted, "components": components}
        return described | {"weights": self.weights, "formula": self.formula}
