"""What all figures share.

Shape, weight or lightness carries every distinction, never colour alone.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from npi_exact import limits
from npi_exact.errors import InputError
from npi_exact.output.text import printable

# From Okabe and Ito's palette for the colour-blind. They differ in lightness too.
DARK, LIGHT = "#0072B2", "#E69F00"
# Dark to light, from the first of two tests strongly better to the second.
VERDICT_COLOURS = ("#08306B", "#4292C6", "#B0B0B0", "#FDC97A", "#FFF3D6")


def panels(count: int, given: Any, size: tuple[float, float] = (4.8, 3.7)) -> list[Axes]:
    """The user's axes, or those of a new figure."""
    if given is not None:
        axes = list(np.ravel(given))
        if len(axes) < count:
            raise InputError(
                f"this figure has {count} panels, and needs as many axes, not {len(axes)}"
            )
        return axes[:count]
    limits.admit(count, limits.PANELS, "a figure has at most {} panels", "take fewer tests")
    from matplotlib import pyplot

    columns = count if count <= 3 else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    figure = pyplot.figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def returned(axes: list[Axes]) -> Any:
    return axes[0] if len(axes) == 1 else np.array(axes)


def label(ax: Axes, title: str, x: str, y: str) -> None:
    """Names are shown as they are, never as mathematics."""
    ax.set_title(printable(title), parse_math=False, fontsize="medium")
    ax.set_xlabel(printable(x), parse_math=False)
    ax.set_ylabel(printable(y), parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]], columns: int = 3) -> None:
    """Under the panel, where it hides nothing."""
    # The names are set afterwards, as Matplotlib would drop one that starts with an underscore.
    box = ax.legend(
        [handle for handle, _ in entries],
        ["name"] * len(entries),
        loc="upper center",
        bbox_to_anchor=(0.5, -0.2),
        ncols=columns,
        frameon=False,
        fontsize="small",
        columnspacing=1.2,
    )
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        text.set(text=printable(name), parse_math=False)
