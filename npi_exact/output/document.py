"""A report before it has a format. All its strings are plain text, which each format escapes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias


class Figures(str):
    """A cell that lines up on the right."""


class Numeral(Figures):
    """A probability as printed, such as `1 - 2.1e-40` or `2/3`. LaTeX sets it as mathematics."""


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Table(NamedTuple):
    """`align` has an `l` or an `r` for each column."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, str]]) -> "Table":
        """From each row's cells by heading."""
        align = "".join("r" if isinstance(cell, Figures) else "l" for cell in rows[0].values())
        return cls(list(rows[0]), [list(row.values()) for row in rows], align)


class Equation(NamedTuple):
    """Lines of mathematics, each as (left side, relation, right side), in two notations."""

    plain: Sequence[tuple[str, str, str]]
    latex: Sequence[tuple[str, str, str]]


Block: TypeAlias = Heading | Paragraph | Table | Equation
Document: TypeAlias = list[Block]
