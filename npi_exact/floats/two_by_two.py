"""Equation (3) as the tail of a two-by-two table.

At least v future observations fall in the first k intervals just when the v + k - 1 smallest
of all n + m observations include v future ones. That is a hypergeometric tail, from the table

                  smallest      the rest
        future    v             m - v
        past      k - 1         n - k + 1

Each next term moves one observation along the diagonal. Of the tail and its complement, the one
whose terms fall is summed: its sum has no cancellation, and the other is never small.
"""

from typing import Any, NamedTuple


class TwoByTwo(NamedTuple):
    """Cells, as integers or arrays of them. The terms go on with a + 1, b - 1, c - 1 and d + 1."""

    a: Any
    b: Any
    c: Any
    d: Any


def falling_side(n: Any, m: Any, k: Any, v: Any) -> tuple[TwoByTwo, Any]:
    """The first table of the side to sum, and whether that side is the complement."""
    a, b, c, d = v, m - v, k - 1, n - k + 1
    flip = (b + 1) * (c + 1) > a * d
    # The complement starts one step back, and its columns are swapped so that it also runs on.
    top, bottom = flip * (b + 1 - a), flip * (d - 1 - c)
    return TwoByTwo(a + top, b - top, c + bottom, d - bottom), flip
