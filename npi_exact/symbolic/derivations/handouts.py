"""A derivation as a handout: a lecture or an exercise, in plain text, Markdown or LaTeX."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeAlias

from wcwidth import wcswidth

from npi_exact.report.document import Heading, Table
from npi_exact.report.latex import escape_latex, to_latex
from npi_exact.report.text import WIDTH, printable, to_text
from npi_exact.report.writers import escape_markdown, to_markdown
from npi_exact.symbolic.derivations.drawing import COLOURS, Figure, to_tikz
from npi_exact.symbolic.derivations.notation import Piece, as_latex, parts, pieces, tied, together
from npi_exact.symbolic.derivations.pictures import PAGE_WIDTH, Diagnosis
from npi_exact.symbolic.derivations.steps import Section, Step


class Passage(NamedTuple):
    """A paragraph, and the formula that it leads to."""

    words: str
    formula: Sequence[Piece] = ()


# A `Diagnosis` stands where the reader may move its thresholds, in a format that allows it.
Block: TypeAlias = Heading | Passage | Figure | Table | Diagnosis


class Handout(NamedTuple):
    title: str
    body: list[Block]
    solutions: list[Block]


def as_lecture(
    title: str, opening: Iterable[str], notes: Iterable[str], sections: Iterable[Section]
) -> Handout:
    return Handout(title, [Passage(together(*opening)), *_worked(notes, sections)], [])


def as_exercise(
    title: str, opening: Iterable[str], notes: Iterable[str], sections: Iterable[Section]
) -> Handout:
    """Notes may give an answer away, so they stand with the solutions."""
    questions: list[Block] = [Passage(together(*opening))]
    solved, numbers = [], count(1)
    for section in sections:
        if any(step.question for step in section.steps):
            questions.append(Heading(section.title))
        steps = []
        for step in section.steps:
            number = f"Q{next(numbers)}." if step.question else ""
            steps.append(replace(step, reason=together(number, step.reason)))
            if step.question:
                questions.append(Passage(together(number, step.question)))
            if step.question and step.figure and step.figure.blank:
                questions.append(step.figure.blank)
        solved.append(replace(section, steps=tuple(steps)))
    return Handout(title, questions, _worked(notes, solved))


def _worked(notes: Iterable[str], sections: Iterable[Section]) -> list[Block]:
    body: list[Block] = []
    for section in sections:
        body += [
            Heading(section.title),
            *(block for step in section.steps for block in _step(step)),
        ]
        if section.movable:
            body.append(section.movable)
    formulas = (block.formula for block in body if isinstance(block, Passage))
    if any("[" in piece.plain for formula in formulas for piece in formula):
        notes = [*notes, "A long number is shortened, with its number of digits in brackets."]
    return [*map(Passage, notes), *body]


def _step(step: Step) -> Iterator[Block]:
    yield Passage(step.reason, pieces(step.expressions) if step.expressions else ())
    if step.figure:
        yield step.figure
    if step.table:
        yield step.table


_INDENT = "    "


def write_text(handout: Handout) -> str:
    blocks = [_heading(handout.title, "="), *map(_text_block, handout.body)]
    if handout.solutions:
        blocks += ["\n" + _heading("Solutions", "="), *map(_text_block, handout.solutions)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _text_block(block: Block) -> str:
    match block:
        case Heading(text):
            return _heading(text, "-")
        case Passage(words, formula):
            lines = wrapped(_text_words(words))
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


def _text_words(text: str) -> list[str]:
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


def write_markdown(handout: Handout) -> str:
    blocks = [f"# {escape_markdown(handout.title)}", *map(_markdown_block, handout.body)]
    if handout.solutions:
        blocks += ["---", "# Solutions", *map(_markdown_block, handout.solutions)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {escape_markdown(text)}"
        case Passage(words, formula):
            return (
                f"{_markdown_words(words)}\n\n{_formula(formula)}"
                if formula
                else _markdown_words(words)
            )
        case Figure(lines=drawn):
            return "\n".join(line for text in drawn for line in figure_lines(text, "    "))
        case Table():
            return to_markdown([block]).rstrip("\n")
    return ""


def _markdown_words(text: str) -> str:
    """The spaces next to mathematics stay, though `escape` would strip them."""
    return "".join(
        f"${as_latex(part)}$"
        if place % 2
        else re.sub(r"\S.*\S|\S", lambda x: escape_markdown(x[0]), part, flags=re.DOTALL)
        for place, part in enumerate(parts(text))
    )


def _formula(formula: Sequence[Piece]) -> str:
    first, *rest = (piece.latex for piece in formula)
    if len(" ".join(piece.plain for piece in formula)) <= WIDTH or not rest:
        return f"$$\n{' '.join([first, *rest])}\n$$"
    lines = " \\\\\n".join(f"&{piece}" for piece in rest)
    return f"$$\n\\begin{{aligned}}\n{first} {lines}\n\\end{{aligned}}\n$$"


_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[hmargin=19mm, top=15mm, bottom=18mm, footskip=8mm]{geometry}
\usepackage[nosumlimits]{amsmath}
\usepackage{amssymb, booktabs, graphicx, longtable, tikz}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.7ex plus 0.3ex}
\setlength{\emergencystretch}{3em}
\relpenalty=10000 \binoppenalty=9000 \raggedbottom
\newcommand{\heading}[1]{\par\addvspace{1.5ex}\pagebreak[2]%
  {\raggedright\bfseries #1\par}\nopagebreak}
% A reason and its formula: on one line if they fit, and otherwise apart.
\newcommand{\step}[2]{\sbox0{#1\quad$\displaystyle #2$}{\lineskiplimit=2pt\lineskip=3pt
  \ifdim\wd0<\linewidth\leavevmode\usebox0\par
  \else#1\par\nopagebreak\raggedright\hangindent=2em\quad$\displaystyle #2$\par\fi}}
\tikzset{npi/.style={x=1mm, y=-1mm, font=\scriptsize, inner sep=0pt, line width=0.2mm, baseline=0}}
"""
_WIDEST_FRACTION = 90


def write_latex(handout: Handout) -> str:
    colours = "".join(f"\\definecolor{{{name}}}{{HTML}}{{{c}}}\n" for name, c in COLOURS.items())
    blocks = [_title(handout.title), *map(_latex_block, handout.body)]
    if handout.solutions:
        blocks += [r"\clearpage", _title("Solutions"), *map(_latex_block, handout.solutions)]
    body = "\n\n".join(filter(None, blocks))
    return f"{_PREAMBLE}{colours}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _title(text: str) -> str:
    return rf"{{\Large\bfseries {_latex_words(text)}\par}}"


def _latex_block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\heading{{{escape_latex(text)}}}"
        case Passage(words, formula) if formula:
            chain = " \\allowbreak\n  ".join(map(_piece, formula))
            return f"\\step{{{_latex_words(words)}}}{{{chain}}}"
        case Passage(words):
            return _latex_words(words)
        case Figure(pictures, caption):
            drawn = "\\hspace{0pt}%\n".join(map(to_tikz, pictures))
            if pictures[0].width > PAGE_WIDTH + 1:
                drawn = rf"\resizebox{{\linewidth}}{{!}}{{{drawn}}}"
            below = f"\\nopagebreak\\footnotesize {_latex_words(caption)}\\par" if caption else ""
            return f"{{\\raggedright\n{drawn}\\par\\smallskip{below}}}"
        case Table():
            return to_latex([block])
    return ""


def _piece(piece: Piece) -> str:
    """A fraction cannot break, so one that is too wide is written in a row."""
    is_wide = max(map(len, piece.plain.split(" / "))) > _WIDEST_FRACTION
    return " ".join(piece.short_parts) if is_wide else piece.latex


def _latex_words(text: str) -> str:
    return "".join(
        f"${as_latex(part)}$" if place % 2 else tied(escape_latex(part), "~")
        for place, part in enumerate(parts(text))
    )
