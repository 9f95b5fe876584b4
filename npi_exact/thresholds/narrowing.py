"""The quick ways to rule candidates out before the search proper, and when each is used."""

from npi_exact.thresholds import screen, tangent
from npi_exact.thresholds.candidates import Candidates
from npi_exact.thresholds.objective import Objective
from npi_exact.thresholds.optima import Choice

# The search proper makes short work of so many.
_MANY = 150


def narrowed(
    chain: list[Candidates],
    objective: Objective,
    guess: Choice | None,
    rival: Objective | None = None,
) -> list[Candidates]:
    """Fewer candidates, among which are all the best, or all as good as the best by a `rival`."""
    if objective.is_in_integers:
        level = rival.at(guess) if rival and guess else None
        if level or not rival:
            chain = tangent.narrow(chain, objective, guess, level)
        if len(chain) == 1 or sum(len(each.keys) for each in chain) < _MANY:
            return chain
    if not objective.multiplies_tails:
        return chain
    # If all scores are 0 nothing is left, and any candidates will show that.
    return screen.screen(chain, objective, rival) or [each.take(slice(1)) for each in chain]
