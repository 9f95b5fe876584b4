"""One test's results, row by row, once they have been read."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.arithmetic.integers import fast_fraction
from npi_exact.arithmetic.parsing import shortest_decimal
from npi_exact.studies.readings import Reading, Value
from npi_exact.studies.sample import Keys

Indices: TypeAlias = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Values:
    """`floats` has the float nearest to each result, or NaN where it is missing.

    A float stands for its shortest decimal. Where that is not the result, `exact` has it: as a
    fraction, an integer, the text of a decimal, or a limit of detection, whose float is infinite.
    The floats of a graded test are ranks among its `grades`.

    `missing` has the spellings that were taken as missing, and is empty if nothing is.
    """

    floats: Keys
    exact: NDArray[np.object_] | None = None
    grades: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, index: int) -> Any:
        """A result as a fraction or a limit of detection."""
        held = None if self.exact is None else self.exact[index]
        return exact_value(self.floats[index] if held is None else held)

    def take(self, indices: Indices) -> "Values":
        exact = None if self.exact is None else self.exact.take(indices)
        return Values(self.floats.take(indices), exact, self.grades, self.missing)

    def widened(self) -> "Values":
        """With doubles that have the same shortest decimals."""
        if self.floats.dtype == float:
            return self
        distinct, places = np.unique(self.floats, return_inverse=True)
        texts = distinct.astype(str)
        if self.floats.itemsize > 8:
            return replace(self, floats=texts.astype(float)[places], exact=_objects(texts)[places])
        return replace(self, floats=texts.astype(float)[places])

    def put(self, indices: Indices, others: "Values") -> "Values":
        """A copy that has `others` at `indices`."""
        has_numbers = not np.isnan(others.floats).all()
        base, others = (self.widened(), others.widened()) if has_numbers else (self, others)
        floats, exact = base.floats.copy(), base.exact
        floats[indices] = others.floats
        if exact is not None or others.exact is not None:
            exact = np.empty(len(floats), object) if exact is None else exact.copy()
            exact[indices] = others.exact
        return replace(self, floats=floats, exact=exact)

    @classmethod
    def of(cls, results: Sequence[Value | None]) -> "Values":
        if set(map(type, results)) <= {float, type(None)}:
            return cls(np.array(results, float))
        floats = np.array([_nearest(result) for result in results], float)
        exact = [
            None if isinstance(result, float) or _is_shortest(number, result) else result
            for result, number in zip(results, floats.tolist(), strict=True)
        ]
        return cls(floats, _objects(exact) if any(held is not None for held in exact) else None)

    @classmethod
    def joined(cls, parts: Sequence["Values"]) -> "Values":
        parts = [part.widened() for part in parts]
        floats = np.concatenate([part.floats for part in parts])
        if all(part.exact is None for part in parts):
            return replace(parts[0], floats=floats)
        exact = [np.empty(len(p), object) if p.exact is None else p.exact for p in parts]
        return replace(parts[0], floats=floats, exact=np.concatenate(exact))


def exact_value(held: Any) -> Any:
    """A limit of detection as it is, and anything else as a fraction."""
    if isinstance(held, Reading):
        return held
    if isinstance(held, float | np.floating):
        held = shortest_decimal(held)
    return fast_fraction(Fraction(held) if isinstance(held, str) else held)


def _objects(items: Any) -> NDArray[np.object_]:
    return np.fromiter(items, object, len(items))


def _nearest(result: Value | None) -> float:
    if result is None:
        return math.nan
    if isinstance(result, Reading):
        return result.side * math.inf
    try:
        return float(result)
    except OverflowError:
        return sys.float_info.max if result > 0 else -sys.float_info.max


def _is_shortest(number: float, result: Fraction | Reading | None) -> bool:
    return math.isfinite(number) and exact_value(number) == result
