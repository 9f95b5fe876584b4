"""Plain text for a terminal, in lines of at most 100 columns."""

import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, zip_longest

from npi_exact.report import document as doc
from npi_exact.report import tables
from npi_exact.report.document import Block, Document, Heading, Paragraph, typeset
from npi_exact.report.tables import GAP, Table

WIDTH = 100
_INDENT = "    "
_NARROWEST_PROSE = 20
_LONGEST_TERM = 18
_MOST_SPACED_COLUMNS = 20
# A space at which no line breaks. No printable text has it.
_NO_BREAK = "\0"


def printable(text: str) -> str:
    """Spell out the characters that would move the cursor, recolour or reorder a line."""
    if text.isprintable():
        return text
    return "".join(
        c
        if c.isprintable() or c in "\u200c\u200d" or unicodedata.category(c) == "Zs"
        else ascii(c)[1:-1]
        for c in text
    )


def to_text(document: Document) -> str:
    """A document as plain text. A blank line parts its blocks, but not a run of paragraphs."""
    texts = [(block, _block(block)) for block in document]
    shown = [(block, text) for block, text in texts if text or isinstance(block, Paragraph)]
    parts = [shown[0][1]]
    for (before, _), (block, text) in pairwise(shown):
        are_paragraphs = isinstance(before, Paragraph) and isinstance(block, Paragraph)
        is_close = are_paragraphs and isinstance(before, doc.Aside) == isinstance(block, doc.Aside)
        parts += ["\n" if is_close else "\n\n", text]
    return "".join(parts) + "\n"


def _block(block: Block) -> str:
    """One block of a document as plain text."""
    match block:
        case Heading(text):
            return f"{printable(text)}\n{'-' * min(display_width(printable(text)), WIDTH)}"
        case Paragraph(text):
            return "\n".join(_wrap(printable(text), WIDTH))
        case Table():
            return "\n\n".join(filter(None, [_table(block), _under_table(block)]))
        case doc.Title(text, level):
            lines = wrapped([printable(text)])
            return "\n".join(
                [*lines, ("=" if level == 1 else "-") * max(map(display_width, lines))]
            )
        case doc.Passage(text, formula):
            pieces = wrapped([piece.plain for piece in formula], _INDENT, 2 * _INDENT)
            return "\n".join([*wrapped(_words(text)), *pieces])
        case doc.ProofParagraph(text, displayed, reason):
            lines = [text, *(_INDENT + line.plain for line in displayed), reason]
            return "\n".join(map(_filled, filter(None, lines)))
        case doc.Illustration(lines=drawn):
            rows = (wrapped([printable(text)], _INDENT, 2 * _INDENT) for text in drawn)
            return "\n".join(line for row in rows for line in row)
        case doc.Solutions(blocks):
            return "\n" + to_text([doc.Title("Solutions"), *blocks]).removesuffix("\n")


def _filled(line: str) -> str:
    indent = f"{_INDENT}  " if line.startswith(" ") else ""
    return textwrap.fill(line, WIDTH, subsequent_indent=indent, break_long_words=False)


def _words(text: str) -> list[str]:
    """The words of a passage. A piece of mathematics is one word, and so is a bracket."""
    held = typeset(
        text,
        lambda words: doc.non_breaking(printable(words), _NO_BREAK),
        lambda math: math.plain.replace(" ", _NO_BREAK),
    )
    return [word.replace(_NO_BREAK, " ") for word in _outside_brackets(held)]


def wrapped(chunks: Iterable[str], first: str = "", rest: str = "") -> list[str]:
    """The chunks in lines. A chunk, or a bracket in it, breaks only if no line could hold it.

    >>> wrapped(["1 +" + " 1 +" * 22, "binom(n + m, n)"])[1]
    'binom(n + m, n)'
    """
    lines: list[str] = []
    for word in (word for chunk in chunks for word in _within(chunk, WIDTH - len(rest))):
        if lines and display_width(f"{lines[-1]} {word}") <= WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append((rest if lines else first) + word)
    return lines


def _within(chunk: str, room: int) -> Iterator[str]:
    """The chunk in parts that each fit the room, opening its brackets from the outside in."""
    if display_width(chunk) <= room:
        yield chunk
    elif " " not in chunk:
        size = room if chunk.isascii() else room // 2
        yield from (chunk[start : start + size] for start in range(0, len(chunk), size))
    else:
        depths = range(chunk.count("(") + 1)
        words = next(w for depth in depths if len(w := _outside_brackets(chunk, depth)) > 1)
        yield from (part for word in words for part in _within(word, room))


def _outside_brackets(text: str, depth: int = 0) -> Sequence[str]:
    """Split at the spaces that stand in no more than `depth` brackets."""
    words: list[str] = []
    level = 0
    for word in text.split(" "):
        if level > depth:
            words[-1] += f" {word}"
        else:
            words.append(word)
        level = max(level + word.count("(") - word.count(")"), 0)
    return words


def _wrap(text: str, width: int, indent: str = "  ") -> list[str]:
    """A text in lines of at most this width. A clause stays whole if it can."""
    if display_width(text) <= width:
        return [text]
    # A clause starts a new line rather than be broken.
    clauses = (
        clause.replace(" ", _NO_BREAK) if len(clause) < width - len(indent) else clause
        for clause in text.split("; ")
    )
    lines = textwrap.wrap(
        "; ".join(clauses).replace(" = ", f"{_NO_BREAK}={_NO_BREAK}"),
        width,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace(_NO_BREAK, " ") for line in lines]


def _table(table: Table) -> str:
    """A table as text. One that is too wide closes up, wraps its prose, or else comes in parts."""
    columns = [_printable(column) for column in zip(table.header, *table.rows, strict=True)]
    over = list(map(printable, table.over))
    widths = _widths(columns, over)
    gap = GAP
    # Many columns of short marks, as in a verdict map, close up into an even grid.
    if len(widths) > _MOST_SPACED_COLUMNS and max(widths[1:]) <= 3:
        gap, widths[1:] = 1, [max(widths[1:])] * len(widths[1:])
    parts = [list(range(len(columns)))]
    if (excess := sum(widths) + gap * (len(widths) - 1) - WIDTH) > 0:
        if narrowed := _narrowed(table, columns, widths, excess):
            columns = _wrapped(columns, narrowed)
            widths = _widths(columns, over)
        # Parts would not help with fractions that are longer than a line.
        elif max(widths) < WIDTH:
            parts = tables.split_columns(table, [w + gap - GAP for w in widths], WIDTH + gap - GAP)
    padded = list(map(_padded, columns, widths, table.align))
    for column, width in zip(padded, widths, strict=True):
        column.insert(1, "-" * width)

    def lines(part: Sequence[int]) -> Iterator[str]:
        if over and any(over[i] for i in part):
            yield _spanning([over[i] for i in part], [widths[i] for i in part], gap)
        yield from map((" " * gap).join, zip(*(padded[i] for i in part), strict=True))

    return "\n\n".join("\n".join(map(str.rstrip, lines(part))) for part in parts)


def _under_table(table: Table) -> str:
    """The definitions, with their texts aligned, and then the notes."""
    glossary = [(printable(term), printable(text)) for term, text in table.glossary]
    widths = (display_width(term) for term, _ in glossary)
    indent = max((width for width in widths if width <= _LONGEST_TERM), default=0) + GAP
    lines = []
    for term, text in glossary:
        start = term + " " * max(indent - display_width(term), GAP)
        lines += _wrap(start.replace(" ", _NO_BREAK) + text, WIDTH, " " * indent)
    for note in table.notes:
        lines += _wrap(printable(note), WIDTH)
    return "\n".join(line.replace(_NO_BREAK, " ") for line in lines)


def _printable(column: Sequence[str]) -> Sequence[str]:
    return column if "".join(column).isprintable() else list(map(printable, column))


def _widths(columns: Sequence[Sequence[str]], over: Sequence[str]) -> list[int]:
    widths = [max(map(len if "".join(c).isascii() else display_width, c)) for c in columns]
    return tables.widened(widths, over, display_width)


def _spanning(over: Sequence[str], widths: Sequence[int], gap: int) -> str:
    """The upper line of headings, each centred over its columns."""
    cells = []
    for heading, places in tables.spans(over):
        width = sum(widths[place] + gap for place in places) - gap
        spare = max(0, width - display_width(heading))
        cells.append(" " * (spare // 2) + heading + " " * (spare - spare // 2))
    return (" " * gap).join(cells)


def _narrowed(
    table: Table, columns: Sequence[Sequence[str]], widths: Sequence[int], excess: int
) -> list[int] | None:
    """Widths that take `excess` from the widest columns of prose, if they have it to give."""
    if any(isinstance(cell, tables.ProbabilityCell) for row in table.rows[:1] for cell in row):
        return None  # Probabilities are read down a column, a line to each.
    least = {
        i: max(_NARROWEST_PROSE, display_width(heading), _longest_word(cells) + 2)
        for i, (heading, *cells) in enumerate(columns)
        if table.align[i] == "l" and widths[i] > _NARROWEST_PROSE
        if all(type(row[i]) is str for row in table.rows)
    }
    narrowed = list(widths)
    for _ in range(excess):
        if not (able := [i for i in least if narrowed[i] > least[i]]):
            return None
        narrowed[max(able, key=narrowed.__getitem__)] -= 1
    return narrowed


def _longest_word(cells: Sequence[str]) -> int:
    """No line breaks at an equals sign, so its two sides count as one word."""
    return max(map(display_width, " ".join(cells).replace(" = ", "_=_").split()), default=0)


def _wrapped(columns: Sequence[Sequence[str]], widths: Sequence[int]) -> list[Sequence[str]]:
    """Columns with their cells wrapped to these widths. A row takes the lines of its longest."""
    rows = (map(_wrap, row, widths) for row in zip(*columns, strict=True))
    lines = [line for row in rows for line in zip_longest(*row, fillvalue="")]
    return list(zip(*lines, strict=True))


def display_width(text: str) -> int:
    """The columns that a text takes in a terminal, where a Chinese character takes two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def _padded(column: Sequence[str], width: int, side: str) -> list[str]:
    pad = str.ljust if side == "l" else str.rjust
    if "".join(column).isascii():
        return [pad(cell, width) for cell in column]
    return [pad(cell, width + len(cell) - display_width(cell)) for cell in column]
