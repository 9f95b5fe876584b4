"""The rows of a reference table, before their values are worked out."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product

from npi_exact.arithmetic.decimals import number_text
from npi_exact.arithmetic.parsing import required
from npi_exact.verify.problems import Problem

_HALF, _ALL = Fraction(1, 2), Fraction(1)
_CEILING_TRAPS = (
    ("0.28", 25),
    ("0.56", 25),
    ("0.14", 50),
    ("0.07", 100),
    ("0.55", 100),
    ("0.8", 5),
    ("0.1", 10),
)
_TIED_STUDIES = (
    ([1, 2], [3, 4]),
    ([3, 4], [1, 2]),
    ([1, 3], [2, 4]),
    ([1, 7], [7, 9]),
    ([5, 5], [5, 5]),
    ([1, 2, 2], [2, 3, 3, 4], [3, 5, 5]),
    ([1, 2], [3], [4, 5]),
)
_LONGEST_DATA = 1000


def standard_grid() -> Iterator[tuple[str, Problem]]:
    """Each problem, with the kind of fault that it is there to find."""
    for problem in user_grid([1, 4], [1, 3], [_HALF, _ALL]):
        yield "edge", problem
    for problem in user_grid([30], [10], [Fraction(7, 10)]):
        yield "ordinary", problem
    for size in (100, 300, 1000):
        few, most = size // 10, size - size // 10
        for case, k, v in (("far tail", few, most), ("near 1", most, few)):
            yield from ((case, problem) for problem in _formulas(size, size, [k], [v]))
            for groups in (2, 3):
                for problem in _bounds(
                    [k] * groups, [size] * groups, [size] * groups, [_HALF] * groups
                ):
                    yield case, problem
    for (text, m), groups in product(_CEILING_TRAPS, (2, 3)):
        shares = [Fraction(text), _HALF, Fraction(3, 10)][:groups]
        for problem in _bounds(
            [9, 6, 11][:groups], [21, 9, 22][:groups], [m, m + 1, 2][:groups], shares
        ):
            yield "ceiling trap", problem
    for data, (m, share) in product(_TIED_STUDIES, ((1, _ALL), (5, Fraction(3, 5)))):
        yield from (("ties", problem) for problem in _search(data, m, share))
    # Both of two rival products round to 1 in doubles.
    separated = [list(range(300)), list(range(270, 570))]
    yield from (("near 1", problem) for problem in _search(separated, 300, _HALF))


def user_grid(
    sizes: Sequence[int], futures: Sequence[int], shares: Sequence[Fraction]
) -> Iterator[Problem]:
    for n, m in product(sizes, futures):
        ranks = sorted({*_spread(1, m), *(required(share, m) for share in shares)})
        yield from _formulas(n, m, _spread(0, n + 1), ranks)
        for share, groups in product(shares, (2, 3)):
            # Three groups' end counts move together, or the table would be mostly those.
            for first, second in product(_spread(0, n), repeat=2):
                correct = [first, second, first][:groups]
                yield from _bounds(correct, [n] * groups, [m] * groups, [share] * groups)
            if n <= _LONGEST_DATA:
                yield from _search(_made_data(n, groups), m, share)


def _spread(first: int, last: int) -> list[int]:
    """All of a short range; of a long one, its edges and three points between."""
    inner = (first + (last - first) * quarter // 4 for quarter in (1, 2, 3))
    return sorted({first, min(first + 1, last), *inner, max(last - 1, first), last})


def _made_data(n: int, groups: int) -> list[list[int]]:
    """Overlapping groups with ties. Plain arithmetic, so they are the same on every machine."""
    return [
        sorted((i * i * 31 + i * 17 + g * 7) % (n + 3) + g * (n // 3 + 1) for i in range(n))
        for g in range(groups)
    ]


def _formulas(n: int, m: int, intervals: Sequence[int], ranks: Sequence[int]) -> Iterator[Problem]:
    for quantity, k, v in product(("order_statistic", "at_least"), intervals, ranks):
        if k or quantity == "at_least":
            yield Problem(quantity, {"n_1": str(n), "m_1": str(m), "k": str(k), "v": str(v)})


def _cells(
    n: Sequence[int], m: Sequence[int], shares: Sequence[Fraction], **more: Sequence[object]
) -> dict[str, str]:
    columns = {"n": n, "m": m, "proportion": list(map(number_text, shares))}
    lists = columns | {"required": list(map(required, shares, m))} | more
    return {
        f"{name}_{i}": str(x) for name, values in lists.items() for i, x in enumerate(values, 1)
    }


def _bounds(
    correct: list[int], n: list[int], m: list[int], shares: list[Fraction]
) -> list[Problem]:
    return [Problem(bound, _cells(n, m, shares, correct=correct)) for bound in ("lower", "upper")]


def _search(data: Sequence[Sequence[int]], m: int, share: Fraction) -> list[Problem]:
    texts = [" ".join(map(str, group)) for group in data]
    cells = _cells(list(map(len, data)), [m] * len(data), [share] * len(data), data=texts)
    return [Problem(quantity, cells) for quantity in ("best_lower", "best_upper")]
