"""Each group's lower and upper survival function, for the next individual. Floats only draw."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from npi_exact.analyses.survival.mathematics import Survival
from npi_exact.core.lifetimes import Flags
from npi_exact.data.study import Marker
from npi_exact.floats.tails import Floats
from npi_exact.report import figures

_MOST_STEPS = 2000


def draw(result: Survival, given: Any) -> Any:
    """Draw each group's Kaplan-Meier curve, inside a band from its NPI lower curve to its upper."""
    ((test, marker),) = result.study.markers.items()
    groups = result.study.groups
    (ax,) = figures.make_axes(1, given, size=(6, 4.4))
    last = max(_time(marker, group.keys[-1]) for group in marker.lifetimes)
    end, entries = 1.05 * last or 1, list[tuple[Artist, str]]()
    for group, look, (keys, is_censored) in zip(
        groups, figures.marker_styles(groups).values(), marker.lifetimes, strict=True
    ):
        # Each step starts after the last observation at some time. A large study is thinned.
        seen = np.flatnonzero(np.append(keys[:-1] != keys[1:], True)) + 1
        seen = seen[np.linspace(0, len(seen) - 1, min(len(seen), _MOST_STEPS)).round().astype(int)]
        times = [0, *(_time(marker, key) for key in keys[seen - 1]), end]
        lower, upper, estimate = _between_times(is_censored)[:, [0, *seen, seen[-1]]]
        ax.fill_between(
            times, lower, upper, step="post", facecolor=(look.colour, 0.25), linewidth=0
        )
        stop = -1 if is_censored[-1] else None  # The estimate ends at a final censoring.
        style: dict[str, Any] = {"color": look.colour, "linestyle": look.dashes, "linewidth": 1.2}
        (line,) = ax.step(times[:stop], estimate[:stop], where="post", **style)
        entries.append((line, f"{group}: Kaplan-Meier"))
        if len(ticks := np.flatnonzero(is_censored[seen - 1]) + 1) <= 200:
            ax.plot(np.take(times, ticks), estimate[ticks], "|", color=look.colour)
    entries.append((Patch(facecolor="0.85"), "from the NPI lower probability to the upper"))
    if marker.censored:
        entries.append((Line2D([], [], color="black", marker="|", linestyle=""), "censored"))
    ax.set(xlim=(0, end), ylim=(0, 1.02))
    figures.label(ax, "Survival of the next individual", test, "probability of outliving it")
    figures.legend(ax, entries, columns=2)
    return figures.finish_figure([ax])


def _time(marker: Marker, key: float) -> float:
    return float(min(marker.reading(key).number, 1e300))


def _between_times(is_censored: Flags) -> Floats:
    """The lower and upper survival function and Kaplan and Meier's, after j observations.

    Each has a value for j = 0, ..., n. An event among r people at risk multiplies the upper by r /
    (r + 1), and the estimate by (r - 1) / r. A censoring changes neither. The lower is the upper as
    it would be if the next observation were an event.
    """
    at_risk = np.arange(len(is_censored), 0, -1)
    thinning = at_risk / (at_risk + 1)
    upper = np.append(1, np.where(is_censored, 1, thinning).cumprod())
    estimate = np.append(1, np.where(is_censored, 1, 1 - 1 / at_risk).cumprod())
    return np.array([upper * np.append(thinning, 0), upper, estimate])
