"""A report before it has a format. All its strings are plain text, which each format escapes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias


class Figures(str):
    """A cell that lines up on the right."""


class Numeral(Figures):
    """A probability as printed, such as `1 - 2.1e-40` or `2/3`. LaTeX sets it as mathematics."""


class ByGroup(str):
    """A cell with a value for each group. A manuscript gives each its own column."""

    @property
    def parts(self) -> list[str]:
        return self.split(", ")


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Aside(Paragraph):
    """For whoever runs the program, and not for their readers. LaTeX makes it a comment."""


class Column(NamedTuple):
    over: str
    heading: str
    cells: Sequence[str]
    side: str


class Table(NamedTuple):
    """`align` has an `l` or an `r` for each column.

    `over` may have a second heading for each, and neighbours share theirs if it is the same.
    The wide layout sets the values of the column `across` side by side.
    """

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    align: str
    caption: str = ""
    label: str = ""
    over: Sequence[str] = ()
    across: str = "Test"

    @classmethod
    def of(
        cls, rows: Sequence[Mapping[str, str]], caption: str = "", across: str = "Test"
    ) -> "Table":
        """From each row's cells by heading."""
        align = "".join("r" if isinstance(cell, Figures) else "l" for cell in rows[0].values())
        cells = [list(row.values()) for row in rows]
        return cls(list(rows[0]), cells, align, caption, across=across)

    @property
    def columns(self) -> list[Column]:
        over = self.over or [""] * len(self.header)
        return list(map(Column, over, self.header, zip(*self.rows, strict=True), self.align))

    def with_columns(self, columns: Sequence[Column]) -> "Table":
        over, header, cells, sides = zip(*columns, strict=True)
        rows = list(zip(*cells, strict=True))
        return self._replace(
            header=header, rows=rows, align="".join(sides), over=over if any(over) else ()
        )


Block: TypeAlias = Heading | Paragraph | Table
Document: TypeAlias = list[Block]
