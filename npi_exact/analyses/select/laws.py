"""Laws of the best of several groups."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import Any

from hypothesis import strategies as st

from npi_exact import events
from npi_exact.analyses.select.mathematics import BEST, EVENTS, select
from npi_exact.hill.bounds import Bounds
from npi_exact.laws import enumeration
from npi_exact.laws.claims import futures, untied
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import Data, extended, results

_TOP = 5


@st.composite
def _contests(draw: st.DrawFn) -> dict[str, Any]:
    count, m = draw(st.integers(2, 3)), draw(st.integers(1, 3))
    return {
        "data": draw(results(count, most=3, values=_TOP)),
        "m": m,
        "rank": draw(st.integers(1, m)),
        "subset": draw(st.sets(st.integers(0, count - 1), min_size=1, max_size=count - 1)),
        "event": draw(st.sampled_from(EVENTS)),
        "best": draw(st.sampled_from(BEST)),
    }


_CUT: st.SearchStrategy[Any] = st.none() | st.integers(0, _TOP)
_SEEN = st.tuples(_CUT, _CUT).map(lambda cuts: cuts if None in cuts else sorted(cuts))


def _selected(data: Data, subset: set[int], **options: Any) -> Bounds:
    names = [str(g) for g in range(len(data))]
    (result,) = select(
        {"test": data}, groups=names, subset=list(map(str, subset)), **options
    ).results
    return result.bounds


def _ends(values: list[int], low: int | None, high: int | None) -> list[Sequence[float]]:
    """Each interval's least and greatest value, from what is known of each observation."""
    known = [(-math.inf, -math.inf)]
    for x in sorted(values):
        if low is not None and x < low:
            known.append((-math.inf, low - 0.25))
        elif high is not None and x > high:
            known.append((high + 0.25, math.inf))
        else:
            known.append((x, x))
    known.append((math.inf, math.inf))
    return [(known[j][0], known[j + 1][1]) for j in range(len(values) + 1)]


@law(extended(_contests(), seen=st.lists(_SEEN, min_size=3, max_size=3)), cost=2)
def selection_counts_orderings(
    tested: Implementation,
    data: Data,
    subset: set[int],
    seen: list[tuple[int | None, int | None]],
    **options: Any,
) -> None:
    """Bounds on being the best count the orderings in which the subset must win, and may win."""
    seen = seen[: len(data)]
    sign = 1 if options["best"] == "largest" else -1
    by_group = []
    for values, cuts in zip(data, seen, strict=True):
        ends = [sorted(sign * end for end in pair) for pair in _ends(values, *cuts)]
        orderings = enumeration.orderings(len(values), options["m"])
        by_group.append([ends[future[options["rank"] - 1] - 1] for future in orderings])
    contender = min if options["event"] == "all" else max
    must = may = 0
    for z in product(*by_group):
        worst, best = map(contender, zip(*(z[g] for g in subset), strict=True))
        rivals = [pair for g, pair in enumerate(z) if g not in subset]
        must += all(worst > greatest for _, greatest in rivals)
        may += all(best >= least for least, _ in rivals)
    total = math.prod(map(len, by_group))
    below, above = zip(*seen, strict=True)
    found = _selected(data, subset, cut_below=below, cut_above=above, **options)
    same(found, Bounds(Fraction(must, total), Fraction(may, total)), "the selection")


@law(_contests(), cost=2)
def selection_is_an_event(
    tested: Implementation, data: Data, subset: set[int], **options: Any
) -> None:
    """On untied data, the bounds on being the best are those of that event."""
    data = untied(data)
    z = [sample.order(options["rank"]) for sample in futures(data, [options["m"]] * len(data))]
    beats = operator.gt if options["best"] == "largest" else operator.lt
    rivals = [z[g] for g in range(len(z)) if g not in subset]
    wins = [reduce(operator.and_, (beats(z[g], rival) for rival in rivals)) for g in subset]
    event = reduce(operator.and_ if options["event"] == "all" else operator.or_, wins)
    same(_selected(data, subset, **options), events.bounds(event), "the selection")
