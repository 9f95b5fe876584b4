"""Plain text, within 100 columns."""

from collections.abc import Iterable, Iterator, Sequence

from wcwidth import wcswidth

from npi_exact.derivations.drawing import Figure
from npi_exact.derivations.prose import parts, tied
from npi_exact.derivations.writers.blocks import Block, Handout, Passage
from npi_exact.output.document import Heading, Table
from npi_exact.output.text import WIDTH, printable, to_text

_INDENT = "    "


def write(handout: Handout) -> str:
    blocks = [_heading(handout.title, "="), *map(_block, handout.body)]
    if handout.solutions:
        blocks += ["\n" + _heading("Solutions", "="), *map(_block, handout.solutions)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return _heading(text, "-")
        case Passage(words, formula):
            lines = wrapped(_words(words))
            if formula:
                lines += wrapped([piece.plain for piece in formula], _INDENT, 2 * _INDENT)
            return "\n".join(lines)
        case Figure(lines=drawn):
            return "\n".join(line for text in drawn for line in figure_lines(text, _INDENT))
        case Table():
            return to_text([block]).rstrip("\n")
    return ""


def figure_lines(text: str, indent: str = "") -> list[str]:
    return wrapped([printable(text)], indent, indent + _INDENT)


def _heading(text: str, rule: str) -> str:
    lines = wrapped([printable(text)])
    return "\n".join([*lines, rule * max(map(wcswidth, lines))])


def _words(text: str) -> list[str]:
    """The words of a paragraph. A piece of mathematics is one word, and so is a bracket."""
    # `printable` leaves no NUL in the text, so one can stand for a space that does not break.
    held = (
        part.replace(" ", "\0") if place % 2 else tied(printable(part), "\0")
        for place, part in enumerate(parts(text))
    )
    return [word.replace("\0", " ") for word in _outside_brackets("".join(held))]


def wrapped(chunks: Iterable[str], first: str = "", rest: str = "") -> list[str]:
    """The chunks in lines. A chunk, or a bracket in it, breaks only if no line could hold it.

    >>> wrapped(["1 +" + " 1 +" * 22, "binom(n + m, n)"])[1]
    'binom(n + m, n)'
    """
    lines: list[str] = []
    for word in (word for chunk in chunks for word in _within(chunk, WIDTH - len(rest))):
        if lines and wcswidth(f"{lines[-1]} {word}") <= WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append((rest if lines else first) + word)
    return lines


def _within(chunk: str, room: int) -> Iterator[str]:
    """The chunk in parts that each fit the room, opening its brackets from the outside in."""
    if wcswidth(chunk) <= room:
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
