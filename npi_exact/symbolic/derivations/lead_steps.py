"""One test's lead over another: each group's difference D, and then their weighted sum."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from sympy import Expr

from npi_exact import limits
from npi_exact.analyses.pipeline.plan import future_sizes
from npi_exact.core.bounds import Bounds
from npi_exact.core.equations import Bound
from npi_exact.core.leads import Independent, Paired, lead_bounds
from npi_exact.data.study import Study
from npi_exact.report.tables import NumericCell, Table, column
from npi_exact.symbolic.derivations.counting import BOUNDS, WITH_COUNT, I, J, K, M, N, equation_3
from npi_exact.symbolic.derivations.notation import Choose, Plus, Ratio, Series, Terms, Times, plain
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph, prose
from npi_exact.symbolic.derivations.steps import Step, equate, prefixed

_LARGEST_M, _LARGEST_TABULATED_M = 200, 10
_SCORES = (
    "Score these three kinds 1, $-1$ and 0, and apply Hill's assumption $A(n)$ to the scores, on"
    " the range from $-1$ to 1. (This method is ours.)"
)


class GroupDifference(NamedTuple):
    """Among m future individuals of a group, those that one test gets right less the other's."""

    group: str
    people: Paired | Independent
    m: int
    weight: int = 1

    @property
    def name(self) -> str:
        """The symbol for this difference: D, with the group's letter if there are several."""
        return f"D_{self.group}" if self.group else "D"

    def orderings(self, bound: Bound) -> dict[int, int]:
        """For each difference from -m to m, its number of orderings under a bound."""
        return dict(enumerate(map(int, self.people.differences(self.m, bound)), -self.m))

    @property
    def all_orderings(self) -> int:
        """The number of orderings. Each has one difference, so either bound gives the same sum."""
        return sum(self.orderings("lower").values())


def check_m(study: Study, m: int | None = None, m_per_group: Any = None, **_: Any) -> None:
    """Refuse at once an m whose terms would be too many."""
    (sizes,) = future_sizes(study, None, m_per_group) if m_per_group is not None else [[m or 1]]
    rule = "a derivation of one test's lead takes an m of at most {}"
    limits.check_limit(max(sizes), _LARGEST_M, rule)


def distribution(
    tests: tuple[str, str], difference: GroupDifference, seen: Explanations, opening: str
) -> Iterator[Step]:
    """How the orderings of one group's difference are counted. It starts with the `opening`."""
    people, name = difference.people, difference.name
    if isinstance(people, Paired):
        # No picture shows who is who, so an exercise must be given these counts.
        model = paragraph(_discordance(tests, people), seen.once(_SCORES))
        facts, how, series = _paired(people, difference.m, seen)
        question = f"For each bound on ${name}$, how many intervals count as 1, 0 and $-1$?"
    else:
        model = "The tests are taken as independent, each with the intervals of its own data."
        facts, how, series = _independent(tests, people, difference.m, seen)
        question = f"For each bound on ${name}$, in how many intervals is each test right?"
    yield prefixed(paragraph(opening, model), Step(facts, question=prose(question)))
    if isinstance(people, Independent) and seen.is_new("Equation (3)"):
        n, (k, _), *_ = people
        step = equation_3("C", n, difference.m, max(k, 1), difference.m)
        yield prefixed(prose("$C$ counts a test's future results in $k$ of its intervals."), step)
    if seen.is_new(how):
        count = difference.orderings("lower")[0]
        chain = equate("W", series, Terms(series), count)
        question = prose(f"For the lower probability, count the orderings with ${name} = 0$.")
        # C(i - 1, i) comes of spreading i over no intervals.
        if any(choose.args[0] - choose.args[1] == -1 for choose in series.atoms(Choose)):
            how = paragraph(how, "Over no intervals, there is one way to spread none.")
        yield Step(how, chain, question=question)


def table(differences: Sequence[GroupDifference]) -> Iterator[Step]:
    """The orderings for each value of each difference, where a page can hold them."""
    m = max(difference.m for difference in differences)
    columns = {
        f"{difference.group} {bound}".strip().capitalize(): difference.orderings(bound)
        for difference in differences
        for bound in BOUNDS
    }
    values = range(-m, m + 1)
    table = [column("Difference", map(NumericCell, values))] + [
        column(name, (NumericCell(plain(counts.get(value, 0))) for value in values))
        for name, counts in columns.items()
    ]
    width = sum(max(map(len, (column.heading, *column.cells))) + 2 for column in table)
    if m <= _LARGEST_TABULATED_M and width <= 100:
        question = "Tabulate the orderings for every value, and for both bounds."
        reason = "Counted in that way, each difference has so many orderings."
        yield Step(reason, question=question, table=Table.of(table))


def tail_bounds(
    differences: Sequence[GroupDifference],
    event: str,
    margin: int,
    bounds: Bounds,
    seen: Explanations,
) -> Iterator[Step]:
    """The bounds on the weighted sum of the differences reaching the margin."""
    first, *rest = differences
    why = prose(f"Add the orderings with ${event}$, and divide by all.")
    if rest:
        why = prose(
            f"The groups are independent. For each value of ${first.name}$, multiply its orderings"
            " by those of the rest that are then enough. Add these up, and divide by all."
        )
    values = range(-first.m, first.m + 1)
    enough = _orderings_reaching(rest, [margin - first.weight * value for value in values])
    for bound in BOUNDS:
        counts = zip(first.orderings(bound).values(), enough[bound], strict=True)
        terms = (
            Times(ways, others) if rest else ways for ways, others in counts if ways and others
        )
        ratio = Ratio(
            Plus(*terms), Times(*(difference.all_orderings for difference in differences))
        )
        chain = equate(f"{bound} P({event})", ratio, getattr(bounds, bound))
        again = prose(f"Count the orderings with ${event}$ in the same way, for the {bound} bound.")
        reason = why if seen.is_new("reaching", bool(rest)) else again
        question = prose(f"Find the {bound} probability of ${event}$.")
        yield Step(reason, chain, question=question)


def _orderings_reaching(
    rest: Sequence[GroupDifference], margins: Sequence[int]
) -> dict[Bound, list[Fraction]]:
    """For each margin, the orderings of these groups that reach it."""
    if not rest:
        return {bound: [Fraction(margin <= 0) for margin in margins] for bound in BOUNDS}
    _, people, m, weights = zip(*rest, strict=True)
    by_margin, total = (
        lead_bounds(people, m, weights, margins),
        math.prod(difference.all_orderings for difference in rest),
    )
    return {bound: [total * getattr(bounds, bound) for bounds in by_margin] for bound in BOUNDS}


def _discordance(tests: tuple[str, str], people: Paired) -> str:
    n, a, b = people
    return prose(
        f"Of $n = {n}$ people, $a = {a}$ are right by %s alone and $b = {b}$ by %s alone. The other"
        f" $t = {n - a - b}$ are right by both or neither.",
        *tests,
    )


def _paired(people: Paired, m: int, seen: Explanations) -> tuple[str, str, Expr]:
    """Explain one group's lead in paired tests.

    The three parts are which intervals count, how to count the orderings with no difference, and
    the sum that does so.
    """
    n, a, b = people
    t = n - a - b
    why = seen.once(
        "The scores cut that range into $n + 1$ intervals, and the next score has the same"
        " probability in each. The lower probability takes each interval's lower end, so that"
        " $a$ intervals count as 1, $t$ as 0 and $b + 1$ as $-1$. The upper takes the other"
        " ends, which gives $a + 1$, $t$ and $b$."
    )
    facts = paragraph(
        why, f"So the intervals number {a}, {t} and {b + 1}, or {a + 1}, {t} and {b}."
    )
    how = prose(
        "All orderings of past and future scores are equally likely. Count those with no"
        " difference, $W$, for the lower probability. They have $j$ future scores of 1, $m - 2j$"
        " of 0 and $j$ of $-1$, and each binomial counts the ways to spread one kind over its"
        " intervals."
    )
    spreads = ((a, J), (t, m - 2 * J), (b + 1, J))
    return facts, how, Series(J, 0, m // 2, Times(*(Choose(k - 1 + i, i) for k, i in spreads)))


def _independent(
    tests: tuple[str, str], people: Independent, m: int, seen: Explanations
) -> tuple[str, str, Expr]:
    """Explain the distribution of one group's lead, where each test has people of its own."""
    n_a, (worst_a, best_a), n_b, (worst_b, best_b) = people
    sentence = "%s is surely right in $k = {}$ of {} intervals, and possibly in {}."
    facts = paragraph(
        seen.once(
            "Hill's assumption $A(n)$ gives a test's next result the same probability in each of"
            " the $n + 1$ intervals of its own data."
        ),
        prose(sentence.format(worst_a, n_a + 1, best_a), tests[0]),
        prose(sentence.format(worst_b, n_b + 1, best_b), tests[1]),
        seen.once(
            "The lower probability takes the first test at its worst and the second at its best,"
            " and the upper the reverse."
        ),
    )
    how = prose(
        "The tests are independent, so their orderings multiply. Count those with no"
        " difference, $W$, for the lower probability: both tests get $i$ right. Each has the two"
        " binomials of Equation (3), which spread its right results over its $k$ intervals, and its"
        " wrong ones over the rest."
    )
    first = WITH_COUNT.xreplace({N: n_a, M: m, K: worst_a})
    second = WITH_COUNT.xreplace({N: n_b, M: m, K: best_b})
    return facts, how, Series(I, 0, m, Times(*first.args, *second.args))
