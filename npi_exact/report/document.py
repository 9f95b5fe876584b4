"""A report before it has a format. All its strings are plain text, which each format escapes."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias


class Numeral(str):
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


class Equation(NamedTuple):
    """Lines of mathematics, each as (left side, relation, right side), in two notations."""

    plain: Sequence[tuple[str, str, str]]
    latex: Sequence[tuple[str, str, str]]


Block: TypeAlias = Heading | Paragraph | Table | Equation
Document: TypeAlias = list[Block]
