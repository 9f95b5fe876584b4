"""The steps that count orderings: A(n), and Equations (1) to (3)."""

from fractions import Fraction
from typing import NamedTuple

import sympy

from npi_exact.derivations.notation import Choose, Named, Ratio, Series, Terms, Times
from npi_exact.derivations.prose import Prose, say
from npi_exact.derivations.steps import Step, filled
from npi_exact.diagnosis.equations import Bound
from npi_exact.formulas.equations import Expr, orderings_with_count, orderings_with_rank
from npi_exact.hill import future
from npi_exact.hill.orderings import count_orderings

BOUNDS: tuple[Bound, Bound] = ("lower", "upper")
N, M, V, R, K, I, J = sympy.symbols("n m v r k i j", integer=True)  # noqa: E741

ALL_ORDERINGS = Choose(N + M, N)
BEFORE, AFTER = orderings_with_rank(R, N, M, J, Choose).args
WITH_RANK = Times(BEFORE, AFTER)
WITH_COUNT = Times(*orderings_with_count(I, N, M, K, Choose).args)


def probability(bound: Bound, event: str, definition: Expr | Fraction) -> Expr:
    return Named.of(f"{bound} P({event})", definition)


def assumption(n: int) -> Prose:
    return say(
        f"The $n = {n}$ past results cut the line into $n + 1 = {n + 1}$ intervals, numbered from"
        " $I_1$. Hill's assumption $A(n)$ says that the next result falls in each with probability"
        " $1/(n + 1)$, and says nothing of where it falls within one."
    )


def equally_likely(m: int) -> Prose:
    return say(
        f"Used for $m = {m}$ future results in turn, the assumption makes all $N$ orderings of past"
        " and future results equally likely: Equation (1)."
    )


def all_orderings(n: int, m: int, reason: str, question: str = "") -> Step:
    values, total = {N: n, M: m}, count_orderings(n, m)
    chain = (Named.of("N", int(total)), ALL_ORDERINGS, filled(ALL_ORDERINGS, values), int(total))
    return Step(reason, chain, values, question)


def equation_2(letter: str, n: int, m: int, r: int, j: int) -> Step:
    reason = say(
        f"For ${letter}_(r)$ to fall in $I_j$, it must come after $j - 1$ past and $r - 1$ future"
        " results, and before the other $n + 1 - j$ past and $m - r$ future ones. The first"
        " binomial of Equation (2) counts the orderings of those before it, and the second of"
        " those after it."
    )
    name = Named.of(f"P({letter}_(r) in I_j)", future.order_statistic(r, n=n, m=m, interval=j))
    question = say(
        f"Count the orderings in which ${letter}_(r)$ falls in $I_j$, for any $r$ and $j$. What is"
        " the probability of that?"
    )
    chain = name, Ratio(WITH_RANK, ALL_ORDERINGS)
    return Step(reason, chain, {N: n, M: m, R: r, J: j}, question)


def equation_3(count: str, n: int, m: int, k: int, i: int) -> Step:
    reason = say(
        "Equation (3) counts the orderings with just $i$ future results in $k$ given intervals. Its"
        " first binomial counts the ways to spread these $i$ over the $k$ intervals, and its second"
        " the ways to spread the other $m - i$ over the other $n + 1 - k$."
    )
    these, more = (future.at_least(least, n=n, m=m, intervals=k) for least in (i, i + 1))
    question = say(
        "Count the orderings with just $i$ future results in $k$ given intervals, for any $i$ and"
        " $k$. What is the probability of that?"
    )
    chain = Named.of(f"P({count} = i)", these - more), Ratio(WITH_COUNT, ALL_ORDERINGS)
    return Step(reason, chain, {N: n, M: m, K: k, I: i}, question)


class Sum(NamedTuple):
    """A sum of probabilities: with a `sigma`, and as a series of `counts` over the `total`."""

    sigma: Expr
    counts: Expr
    total: int

    @property
    def terms(self) -> Expr:
        return Ratio(Terms(self.counts), self.total)


def sum_over_intervals(letter: str, n: int, m: int, r: int, intervals: range) -> Sum:
    """Equation (2), summed over these intervals."""
    term = filled(WITH_RANK, {N: n, M: m, R: r})
    return _sum(f"P({letter}_({r}) in I_j)", term, J, intervals, int(count_orderings(n, m)))


def sum_over_counts(count: str, n: int, m: int, k: int, v: int) -> Sum:
    """Equation (3): at least v in k intervals."""
    term = filled(WITH_COUNT, {N: n, M: m, K: k})
    return _sum(f"P({count} = i)", term, I, range(v, m + 1), int(count_orderings(n, m)))


def _sum(name: str, term: Expr, index: Expr, values: range, total: int) -> Sum:
    ends = index, values.start, values.stop - 1
    return Sum(Series(*ends, Named.of(name, Ratio(term, total))), Series(*ends, term), total)
