"""The bootstrap: draw people with replacement, within their groups.

People are put in a canonical order, results are replaced by their ranks, and draws come from a bit
generator's raw stream. So the order of the rows, the units and NumPy's version change nothing.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact import limits
from npi_exact.core.criterion import Rule
from npi_exact.data.study import CorrectCounts, Counts, Keys, Marker
from npi_exact.thresholds.many_samples import chunks

# Some of the resamples, and an array about them for each group.
ResampleBlock: TypeAlias = tuple[slice, list[Counts]]

# So many chunks of draws make one block of frequencies.
_CHUNKS_IN_BLOCK = 4


class Ranks(NamedTuple):
    """A test's distinct `keys` in order, and for each group each person's place among them."""

    keys: Keys
    by_group: list[Counts]

    @classmethod
    def of(cls, test: Marker | CorrectCounts, rule: Rule) -> "Ranks":
        """The ranks of a test's results, with one entry for each person.

        A test that is given only by its correct counts has a rank for each segment of the scale.
        """
        if isinstance(test, CorrectCounts):
            # A person's rank is a segment of the scale: their group's own, or its neighbour.
            segments = [rule.segments.index(group) for group in range(len(test.n))]
            groups = zip(segments, test.correct, test.n, strict=True)
            ranks = [np.repeat([i, abs(i - 1)], [s, n - s]) for i, s, n in groups]
            return cls(np.arange(len(rule.segments), dtype=float), ranks)
        keys = np.unique(np.concatenate(test.keys))
        people = test.weights or [1] * len(test.n)
        return cls(keys, list(map(np.repeat, map(keys.searchsorted, test.keys), people)))


def in_canonical_order(ranks: Mapping[str, Ranks], paired: bool) -> dict[str, Ranks]:
    """Some tests and their people, in an order that those tests' results alone decide."""

    def content(test: str) -> tuple[list[bytes], str]:
        """A key for sorting the tests: their sorted ranks, and only then their names."""
        return [np.sort(group).astype(">i8").tobytes() for group in ranks[test].by_group], test

    tests = sorted(ranks, key=content)
    if not paired:
        return {t: Ranks(ranks[t].keys, list(map(np.sort, ranks[t].by_group))) for t in tests}
    # Paired people keep their results together: sort them by all the tests' ranks.
    orders = list(map(np.lexsort, zip(*(ranks[test].by_group for test in tests), strict=True)))
    return {t: Ranks(ranks[t].keys, list(map(np.take, ranks[t].by_group, orders))) for t in tests}


@dataclass(frozen=True)
class Draws:
    """The people drawn in resamples of groups of `n`, as fixed by the `seed` and the `stream`."""

    n: tuple[int, ...]
    resamples: int
    seed: int
    stream: int

    def people(self) -> Iterator[ResampleBlock]:
        """The people drawn: for each group, a row of their places for each resample."""
        groups = range(len(self.n))
        generators = [np.random.PCG64([self.seed, self.stream, group]) for group in groups]
        for rows in chunks(self.resamples, sum(self.n)):
            shapes = [(rows.stop - rows.start, n) for n in self.n]
            bits = map(np.random.PCG64.random_raw, generators, shapes)
            yield rows, list(map(_integers_below, bits, self.n))

    def frequencies(self) -> Iterator[ResampleBlock]:
        """How often each person is drawn: for each group, a column for each resample."""
        counted = ((rows, list(map(_frequencies, drawn))) for rows, drawn in self.people())
        while block := list(islice(counted, _CHUNKS_IN_BLOCK)):
            by_group = zip(*(times for _, times in block), strict=True)
            columns = [np.ascontiguousarray(np.vstack(parts).T) for parts in by_group]
            yield slice(block[0][0].start, block[-1][0].stop), columns


class FrequencyCache:
    """Keeps the frequencies that were last asked for, as paired tests all have the same."""

    def __init__(self) -> None:
        self._kept: dict[Draws, list[ResampleBlock]] = {}

    def of(self, draws: Draws) -> Iterable[ResampleBlock]:
        if draws.resamples > limits.default_resamples(sum(draws.n), thresholds=1):
            return draws.frequencies()  # Too many to keep.
        if draws not in self._kept:
            self._kept = {draws: list(draws.frequencies())}
        return self._kept[draws]


def _frequencies(drawn: Counts) -> Counts:
    """For each row of draws, how often each person is in it."""
    rows, n = drawn.shape
    cells = drawn + n * np.arange(rows, dtype=np.int64)[:, np.newaxis]
    times = np.bincount(cells.ravel(), minlength=rows * n).reshape(rows, n)
    return times.astype(np.min_scalar_type(n))


def _integers_below(bits: NDArray[np.uint64], n: int) -> Counts:
    """Whole numbers below n from 64 random bits each, by Lemire's multiply and shift."""
    bits >>= 32
    bits *= n
    bits >>= 32
    return bits.view(np.int64)
