"""The joint bounds of ordered groups in doubles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from npi_exact import limits
from npi_exact.arithmetic.parsing import proportion, required
from npi_exact.diagnosis import equations
from npi_exact.diagnosis.rule import Rule
from npi_exact.errors import InputError
from npi_exact.floats.tails import Floats, Integers, broadcast, log_at_least, whole_numbers


def bounds(
    correct: Sequence[ArrayLike],
    *,
    n: Sequence[ArrayLike],
    m: Sequence[ArrayLike],
    proportions: Sequence[Any],
) -> tuple[Floats, Floats]:
    """The joint lower and upper probability: Equations (4) and (5), or (13) and (14).

    Each argument has one entry per group, and all entries broadcast together.

    >>> lower, upper = bounds([[60, 70], 32], n=[82, 38], m=[1, 1], proportions=[0.5, 0.7])
    >>> lower.round(4)
    array([0.5931, 0.692 ])
    """
    lower, upper = log_bounds(correct, n=n, m=m, proportions=proportions)
    with np.errstate(under="ignore"):
        return np.exp(lower), np.exp(upper)


def log_bounds(
    correct: Sequence[ArrayLike],
    *,
    n: Sequence[ArrayLike],
    m: Sequence[ArrayLike],
    proportions: Sequence[Any],
) -> tuple[Floats, Floats]:
    """The natural logarithms of `bounds`. `-numpy.expm1` of one is 1 - P, without cancellation."""
    lengths = [len(given) if np.iterable(given) else 1 for given in (correct, n, m, proportions)]
    if len(set(lengths)) > 1 or lengths[0] < 2:
        raise InputError(
            f"correct, n, m and proportions each need one entry per group; they have {lengths}"
        )
    tails, counts = [], []
    for count, size, future, share in zip(correct, n, m, proportions, strict=True):
        future = whole_numbers(future, "m", 1, limits.FLOAT_SIZE)
        count, size = broadcast(
            whole_numbers(count, "correct", 0, limits.FLOAT_SIZE),
            whole_numbers(size, "n", 1, limits.FLOAT_SIZE),
        )
        if (over := count > size).any():
            raise InputError(f"{count[over].flat[0]} correct is more than n = {size[over].flat[0]}")
        tails.append(LogTail(size, future, _required(share, future)))
        counts.append(count)
    k = equations.intervals(Rule.of(len(counts)), counts)
    return equations.joint(tails, k.lower).logs, equations.joint(tails, k.upper).logs


@dataclass(frozen=True)
class LogProbabilities:
    """Probabilities held as their logarithms, so that a product does not underflow."""

    logs: Floats

    def __mul__(self, other: "LogProbabilities") -> "LogProbabilities":
        return LogProbabilities(np.add(*broadcast(self.logs, other.logs)))

    def __rmul__(self, one: Literal[1]) -> "LogProbabilities":
        return self


@dataclass(frozen=True)
class LogTail:
    """Equation (3) for the paper's equations, on arrays."""

    n: ArrayLike
    m: ArrayLike
    v: ArrayLike

    def __getitem__(self, k: ArrayLike) -> LogProbabilities:
        return LogProbabilities(log_at_least(self.v, n=self.n, m=self.m, intervals=k))


def _required(shares: Any, m: Integers) -> Integers:
    """The exact ceiling, here too: a float one would be off by a whole individual."""
    # A list keeps its items as they are: each float at its own width, and text as text.
    typed = np.asarray(shares, dtype=None if hasattr(shares, "dtype") else object)
    exact = np.array([proportion(share) for share in typed.flat]).reshape(typed.shape)
    return np.vectorize(required, otypes=[np.int64])(*broadcast(exact, m.astype(object)))  # type: ignore[no-any-return]
