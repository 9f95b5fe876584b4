"""Section 2 by itself: A(n), and Equations (1) to (3).

Each derivation takes n, or the `marker` of a single group, whose results then label the picture.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from sympy import Expr

from npi_exact.core import future
from npi_exact.core.orderings import count_orderings
from npi_exact.core.parsing import whole
from npi_exact.data.study import Marker
from npi_exact.symbolic.derivations import counting, drawing, pictures
from npi_exact.symbolic.derivations.counting import AFTER, BEFORE, J, M, N, R
from npi_exact.symbolic.derivations.derivation import Derivation
from npi_exact.symbolic.derivations.notation import Factorial, Named, Ratio, Times
from npi_exact.symbolic.derivations.pictures import LEFT, PAGE_WIDTH, Shading
from npi_exact.symbolic.derivations.sentences import paragraph, prose
from npi_exact.symbolic.derivations.steps import Section, Step, equate, prefixed


def orderings(*, n: int, m: int, marker: Marker | None = None) -> Derivation:
    """Derive Equation (1), the probability of an ordering, from A(n)."""
    n, m = future.checked_sizes(n, m)
    values, line = {N: n, M: m}, _line(n, marker, n // 2, Shading())
    name = Named.of("P(X_(n + 1) in I_j)", Fraction(1, n + 1))
    chain: tuple[Expr, ...] = name, Ratio(1, N + 1), Ratio(1, n + 1)
    question = prose(f"What does $A(n)$ say of the next result, after $n = {n}$ past ones?")
    steps = [Step(counting.assumption(n), chain, values, question, line)]

    reason = prose(
        "That result cuts its interval in two, so $A(n + 1)$ gives the one after it $n + 2$ equal"
        " chances, and so on. Any one way to place $m$ results in turn has the probability"
        " $1/(n + 1) * 1/(n + 2) * ... * 1/(n + m)$."
    )
    one_by_one = Ratio(Factorial(N), Factorial(N + M))
    chain = Named.of("P(placing)", Ratio(Factorial(n), Factorial(n + m))), one_by_one
    question = "Place $m$ future results one after another. How likely is any one way to do so?"
    steps.append(Step(reason, chain, values, prose(question)))

    reason = prose(
        "An ordering says only how many future results each interval holds, and not which."
        " Each comes from $m!$ placings, so all are equally likely: Equation (1)."
    )
    formula, chance = Times(Factorial(M), one_by_one), future.ordering_probability(n=n, m=m)
    sides = formula, Ratio(1, counting.ALL_ORDERINGS), formula.xreplace(values), chance
    counts = f"given numbers of $m = {m}$ future results"
    question = f"How likely is it that the intervals hold {counts}?"
    steps.append(Step(reason, equate("P(ordering)", *sides), values, prose(question)))

    reason = "The binomial counts the orderings: $n$ of the $n + m$ places go to past results."
    steps.append(counting.all_orderings(n, m, prose(reason), "How many orderings are there?"))
    if figure := counting.figure(n, dict.fromkeys(counting.orderings(n, m), ""), Shading(), ""):
        figure = figure._replace(blank=None)  # The picture itself is the answer.
        steps.append(Step("These are all the orderings.", question="List them.", figure=figure))
    return _derivation(
        "Hill's assumption, and the orderings", n, m, "The probability of an ordering", steps
    )


def order_statistic(
    *, n: int, m: int, rank: int, interval: int, marker: Marker | None = None
) -> Derivation:
    """Derive Equation (2): the future result of this rank falls in this interval."""
    n, m = future.checked_sizes(n, m)
    r, j = whole(rank, "the rank", 1, m), whole(interval, "the interval", 1, n + 1)
    values, shading = {N: n, M: m, R: r, J: j}, Shading((range(j, j + 1),))
    chance, counts = future.order_statistic(r, n=n, m=m, interval=j), []
    equation = counting.equation_2("X", n, m, r, j)
    meaning = prose(
        "Sort the future results from the smallest, and call number $r$ of them $X_(r)$."
    )
    steps = [_opening(n, m, marker, j - 1, shading), prefixed(meaning, equation)]
    before, after = ("before", BEFORE, j - 1, r - 1), ("after", AFTER, n + 1 - j, m - r)
    for side, formula, past, later in (before, after):
        counts.append(int(count_orderings(past, later)))
        reason = (
            f"With $r = {r}$ and $j = {j}$, there are {past} past and {later} future {side} it."
        )
        question = (
            f"If $X_({r})$ is in $I_{j}$, in how many ways can the results {side} it be ordered?"
        )
        sides = formula, formula.xreplace(values), counts[-1]
        steps.append(Step(prose(reason), sides, values, prose(question)))
    statement = f"X_({r}) in I_{j}"
    chain = equate(f"P({statement})", Ratio(Times(*counts), int(count_orderings(n, m))), chance)
    reason = "Any ordering of those before goes with any of those after, so the counts multiply."
    steps.append(Step(reason, chain, question=prose(f"Find $P({statement})$.")))
    steps += _check(n, m, shading, statement, chance, lambda intervals: intervals[r - 1] == j, r)
    return _derivation("A future order statistic", n, m, "The probability of an interval", steps)


def at_least(
    *, n: int, m: int, least: int, intervals: int, marker: Marker | None = None
) -> Derivation:
    """Derive Equation (3): at least so many future results fall in so many of the intervals."""
    n, m = future.checked_sizes(n, m)
    v, k = whole(least, "the least count", 0, m), whole(intervals, "the intervals", 0, n + 1)
    chance, shading = future.at_least(v, n=n, m=m, intervals=k), Shading((range(1, k + 1),))
    name, tail = Named.of(f"P(C >= {v})", chance), counting.sum_over_counts("C", n, m, k, v)
    count = prose(
        f"$C$ counts the future results in $k = {k}$ of the intervals. It does not matter which, so"
        " take the first ones."
    )
    steps = [_opening(n, m, marker, min(k, n), shading)]
    question = prose(
        f"How likely is it that $C$, the count in $k = {k}$ intervals, is at least {v}?"
    )
    if 0 < k <= n:
        steps.append(prefixed(count, counting.equation_3("C", n, m, k, v)))
        reason = prose(f"Add the terms from $i = {v}$ to $m$. No ordering is in two of them.")
        steps.append(Step(reason, (name, tail.sigma, tail.terms, chance), question=question))
    else:
        reason = paragraph(count, prose(f"Then $C = {m if k else 0}$ in every ordering."))
        steps.append(Step(reason, (name, chance), question=question))
    steps += _check(n, m, shading, f"C >= {v}", chance, lambda js: sum(j <= k for j in js) >= v)
    return _derivation("A count of future results", n, m, "The probability of a count", steps)


def _derivation(title: str, n: int, m: int, heading: str, steps: list[Step]) -> Derivation:
    opening = prose(f"There are $n = {n}$ past results and $m = {m}$ future ones.")
    return Derivation(title, (opening,), (Section(heading, tuple(steps)),))


def _line(n: int, marker: Marker | None, edge: int, shading: Shading) -> drawing.Figure:
    """The picture of n results on a line. If it leaves some out, it keeps those at the `edge`."""
    x = LEFT + (PAGE_WIDTH - LEFT) * ((edge + 0.5) / (n + 1) if n <= 12 else 0.5)
    row = pictures.row("X", n, [(edge, x)], marker and pictures.ascending(marker))
    return pictures.line_figure([row], [shading], [], "")


def _opening(n: int, m: int, marker: Marker | None, edge: int, shading: Shading) -> Step:
    """The first step of a derivation: A(n), the number of orderings, and the picture."""
    reason = paragraph(counting.assumption(n), counting.equally_likely(m))
    question = prose("What does $A(n)$ say of the next result? How many orderings are there?")
    step = counting.all_orderings(n, m, reason, question)
    return replace(step, figure=_line(n, marker, edge, shading))


def _check(
    n: int,
    m: int,
    shading: Shading,
    statement: str,
    chance: Fraction,
    holds: Callable[[tuple[int, ...]], bool],
    deciding: int | None = None,
) -> Iterator[Step]:
    """The steps that confirm a probability by listing the orderings, if they are few."""
    marks = {js: "yes" if holds(js) else "no" for js in counting.orderings(n, m)}
    caption = "The intervals in question are blue."
    if figure := counting.figure(n, marks, shading, caption, deciding):
        favourable = list(marks.values()).count("yes")
        reason = prose(
            f"To check this, count: {favourable} of the {len(marks)} orderings have ${statement}$."
        )
        chain = equate(f"P({statement})", Ratio(favourable, len(marks)), chance)
        question = prose(f"Mark the orderings with ${statement}$.")
        yield Step(reason, chain, question=question, figure=figure)
