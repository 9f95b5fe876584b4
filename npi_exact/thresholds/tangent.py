"""A head start for the search: rule out, in array passes, what cannot match a known choice.

Each group's weight, or its logarithm, lies under a line: see `lines`. A choice that matches the
best known score does at least as well on those lines, and their sum splits into one term for each
threshold. So one pass over each threshold's candidates cuts away most of them.

Along a sweep the last optimum is nearly the next, and a few such cuts leave few candidates.
"""

import operator
from collections.abc import Sequence

import numpy as np

from npi_exact.thresholds.candidates import Candidates, Place, are_in_order
from npi_exact.thresholds.cutting import Box, cut, extreme_counts, near_youden, size_of
from npi_exact.thresholds.objective import Objective

_FEW, _FEW_AT_A_LEVEL = 4, 24
_FEWEST_CUTS, _MOST_CUTS, _TRIAL_CUTS = 8, 200, 20


def narrow(
    chain: Box, objective: Objective, guess: Sequence[Place] | None, level: int | None = None
) -> Box:
    """Fewer candidates, among which are all the best, or else all that reach a positive `level`.

    The weights are integers.
    """
    if not guess and objective.combine is operator.add:
        guess = near_youden(chain, objective)
    known = list(guess or [candidates.place(len(candidates.keys) // 2) for candidates in chain])
    best, few = level or 0, (_FEW_AT_A_LEVEL if level else _FEW) * len(chain)
    pending, kept = [chain], []
    # Boxes multiply with the groups, so past this many cuts the search proper is quicker.
    for cuts in range(min(_FEWEST_CUTS + size_of(chain) // 50, _MOST_CUTS)):
        box = pending.pop()
        pivot = list(map(_pivot, box, known)) if cuts else known
        correct = objective.rule.correct([place[1:] for place in pivot], objective.n)
        if not level and are_in_order(pivot) and (score := objective.of(correct)) > best:
            best, known = score, pivot
        if not best:
            return chain
        rest = cut(box, objective, correct, best)
        size = size_of(rest)
        if size <= few:
            kept += [rest] if rest else []
        elif 4 * size < 3 * size_of(box):
            pending.append(rest)
        elif objective.of(extreme_counts(rest, objective, best=True)) >= best:
            pending += _halves(rest)
        if not pending:
            break
        # If the first cuts leave over a quarter, the screen in doubles will do better.
        may_screen = cuts == _TRIAL_CUTS and len(chain) > 1 and objective.multiplies_tails
        if may_screen and 4 * sum(map(size_of, pending)) > size_of(chain):
            break
    boxes = kept + pending
    return boxes[0] if len(boxes) == 1 else list(map(_union, zip(*boxes, strict=True)))


def _pivot(candidates: Candidates, known: Place) -> Place:
    """A quarter of the way from the known place into the longer side, to cut that side off."""
    last = len(candidates.keys) - 1
    left = min(int(candidates.keys.searchsorted(known.key)), last)
    right = last - left
    return candidates.place(left + (right + 3) // 4 if right > left else 3 * left // 4)


def _halves(box: Box) -> list[Box]:
    i = max(range(len(box)), key=lambda i: len(box[i].keys))
    middle = len(box[i].keys) // 2
    return [
        [*box[:i], box[i].take(half), *box[i + 1 :]]
        for half in (slice(middle), slice(middle, None))
    ]


def _union(parts: Sequence[Candidates]) -> Candidates:
    joined = Candidates(*map(np.concatenate, zip(*parts, strict=True)))
    return joined.take(np.unique(joined.keys, return_index=True)[1])
