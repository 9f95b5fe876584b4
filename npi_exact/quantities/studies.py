"""Studies that have a row's counts."""

from collections.abc import Sequence

import numpy as np

from npi_exact import limits
from npi_exact.arithmetic.parsing import whole
from npi_exact.studies.building import from_counts, study
from npi_exact.studies.study import Study


def counted(
    correct: Sequence[int],
    n: Sequence[int],
    rival_correct: Sequence[int] = (),
    rival_n: Sequence[int] = (),
) -> Study:
    """The `test`, and its `rival` if there is one, known by their counts."""
    tests = {"test": (correct, n), "rival": (rival_correct, rival_n)}
    return from_counts(
        {name: list(zip(s, size, strict=True)) for name, (s, size) in tests.items() if size}
    )


def paired(
    n: Sequence[int], only_first: Sequence[int], only_second: Sequence[int]
) -> tuple[Study, dict[str, list[float]]]:
    """A `test` and a `rival` on the same people, and the thresholds at which they differ so."""
    limits.admit(max(n), limits.FLOAT_SIZE, "a paired row has at most {} people in a group")
    test, rival = [], []
    for group, (size, first, second) in enumerate(zip(n, only_first, only_second, strict=True)):
        both = size - whole(first + second, "only_first_i + only_second_i", most=size)
        right, wrong = group, (group + 1) % len(n)
        test.append(np.repeat([right, wrong, right], [first, second, both]))
        rival.append(np.repeat([wrong, right, right], [first, second, both]))
    thresholds = [group + 0.5 for group in range(len(n) - 1)]
    return study({"test": test, "rival": rival}), {"test": thresholds, "rival": thresholds}
