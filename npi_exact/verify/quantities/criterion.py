"""The probability of meeting the criterion at given counts, and the ways to get it wrong."""

import math
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product

import numpy as np

from npi_exact import limits
from npi_exact.core import arithmetic, criterion, equations, future, orderings
from npi_exact.core.integers import fraction
from npi_exact.core.parsing import required, whole
from npi_exact.data import building, study
from npi_exact.verify.quantities.quantity import Inputs, Mistakes
from npi_exact.verify.quantities.section_two import OFF_BY_ONE, WRONG_RANK

S_FOR_S_MINUS_1 = "s for s - 1 in a middle group"
_CEILINGS: tuple[tuple[str, Callable[[Fraction, int], int]], ...] = (
    ("a float ceiling", lambda share, m: math.ceil(float(share) * m)),
    ("a float ceiling", lambda share, m: math.ceil(Fraction(float(share)) * m)),
    ("floor + 1 for the ceiling", lambda share, m: math.floor(share * m) + 1),
)


def misread(inputs: Inputs) -> Iterator[tuple[str, Inputs]]:
    """The mistakes that amount to another criterion, with the inputs that each one changes."""
    m, proportions = inputs.get("m"), inputs.get("proportions")
    if not isinstance(m, list):
        return
    if proportions:
        v = list(map(required, proportions, m))
        mirrored = [size + 1 - count for size, count in zip(m, v, strict=True)]
        for name, counts in (
            *((name, list(map(ceiling, proportions, m))) for name, ceiling in _CEILINGS),
            (WRONG_RANK, [*v[:-1], mirrored[-1]]),
            (WRONG_RANK, mirrored),
        ):
            if counts != v:
                yield name, {"proportions": list(map(Fraction, counts, m))}
        for order in (proportions[::-1], [proportions[1], proportions[0], *proportions[2:]]):
            if order != proportions:
                yield "the proportions exchanged", {"proportions": order}
    for size in (m[0], m[-1]) if len(set(m)) > 1 else ():
        yield "one m for all groups", {"m": [size] * len(m)}


@lru_cache(arithmetic.TAILS_KEPT)
def _tail(n: int, m: int, v: int) -> orderings.Tail:
    """Kept, as a table's rows, and a row's mistakes, ask for the same few."""
    return orderings.Tail(*future.checked_sizes(n, m), v)


class CriterionProbability:
    """The probability of meeting the criterion, for groups of `n` observations."""

    def __init__(
        self, n: list[int], m: Sequence[int], proportions: Sequence[Fraction], inside: int | None
    ) -> None:
        self._n, self._m = n, m
        self.rule, self._v = criterion.Rule.of(len(n), inside), list(map(required, proportions, m))

    def probability(self, bound: str, correct: Sequence[int], group: int | None = None) -> Fraction:
        """The lower or upper probability that all groups meet it, or the one `group` (from 0)."""
        return self._at(self._intervals(bound, correct), self._v, group)

    def mistakes(self, bound: str, correct: Sequence[int], group: int | None = None) -> Mistakes:
        """The values that a wrong number of intervals gives, with each mistake's name."""
        k = self._intervals(bound, correct)
        if bound == "lower":
            yield S_FOR_S_MINUS_1, self.probability(bound, self.middle_raised(correct), group)
        for name, shifted in _off_by_one(k, singly=group is None):
            yield name, self._at(shifted, self._v, group)

    def middle_raised(self, correct: Sequence[int]) -> tuple[int, ...]:
        """The counts whose lower probability has s intervals in a middle group, not s - 1."""
        return tuple(s + (p == "middle") for s, p in zip(correct, self.rule.positions, strict=True))

    def _intervals(self, bound: str, correct: Sequence[int]) -> Sequence[int]:
        return list(getattr(equations.intervals(self.rule, correct), bound))

    def _at(self, k: Sequence[int], v: Sequence[int], group: int | None) -> Fraction:
        """The product of Equation (3) at these k and v, over all groups or for one."""
        chosen = slice(None) if group is None else slice(group, group + 1)
        tails = list(map(_tail, self._n[chosen], self._m[chosen], v[chosen]))
        return fraction(equations.joint(tails, k[chosen]), math.prod(tail.total for tail in tails))


def _off_by_one(k: Sequence[int], singly: bool) -> Iterator[tuple[str, list[int]]]:
    """The numbers of intervals with each group's off by one, if `singly`, and then with all."""
    for group, step in product(range(len(k)) if singly else (), (1, -1)):
        shifted = list(k)
        shifted[group] += step
        yield f"{OFF_BY_ONE} in group {group + 1}", shifted
    for step in (1, -1):
        yield OFF_BY_ONE, [count + step for count in k]


def counted(
    correct: Sequence[int],
    n: Sequence[int],
    rival_correct: Sequence[int] = (),
    rival_n: Sequence[int] = (),
) -> study.Study:
    """The `test`, and its `rival` if there is one, known by their counts."""
    tests = {"test": (correct, n), "rival": (rival_correct, rival_n)}
    return building.from_counts(
        {name: list(zip(s, size, strict=True)) for name, (s, size) in tests.items() if size}
    )


def paired(
    n: Sequence[int], only_first: Sequence[int], only_second: Sequence[int]
) -> tuple[study.Study, dict[str, list[float]]]:
    """A `test` and a `rival` on the same people, and the thresholds at which they differ so."""
    limits.check_limit(max(n), limits.FLOAT_SIZE, "a paired row has at most {} people in a group")
    test, rival = [], []
    for group, (size, first, second) in enumerate(zip(n, only_first, only_second, strict=True)):
        both = size - whole(first + second, "only_first_i + only_second_i", most=size)
        # The result g is classified as group g, and the next group's number is a miss.
        right, wrong = group, (group + 1) % len(n)
        test.append(np.repeat([right, wrong, right], [first, second, both]))
        rival.append(np.repeat([wrong, right, right], [first, second, both]))
    thresholds = [group + 0.5 for group in range(len(n) - 1)]
    return building.study({"test": test, "rival": rival}), {"test": thresholds, "rival": thresholds}
