"""A derivation as a handout: a lecture or an exercise, in plain text, Markdown or LaTeX."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeAlias

from wcwidth import wcswidth

from npi_exact.data.study import Marker, Study
from npi_exact.report import latex, writers
from npi_exact.report.document import Heading
from npi_exact.report.tables import Table
from npi_exact.report.text import WIDTH, printable, to_text
from npi_exact.symbolic.derivations.drawing import COLOURS, Figure, to_tikz
from npi_exact.symbolic.derivations.notation import Piece, as_latex, pieces
from npi_exact.symbolic.derivations.pictures import PAGE_WIDTH, Diagnosis
from npi_exact.symbolic.derivations.steps import Section, Seen, paragraph, prefixed, typeset

_INDENT = "    "
_WIDEST_FRACTION = 90
# What a term means, by the pattern that finds it. None of these answers a question.
_DEFINITIONS = {
    r"\d-NPI-L": "In 2-NPI-L and 3-NPI-L, the digit counts the groups, and L stands for lower.",
    r"\bAUC\b": "AUC is the area under the receiver operating characteristic (ROC) curve.",
    r"\bpAUC\b": "pAUC is the partial AUC.",
    r"\bVUS\b": "VUS is the volume under the receiver operating characteristic (ROC) surface.",
    r"\b[PN]PV\b": "PPV and NPV are the positive and the negative predictive value.",
    r"\bright\b": "A result is right if it is correctly classified.",
    r"What does A\(n\)": "$A(n)$ is Hill's assumption, on which NPI rests.",
    r"\bI_": "$I_j$ is interval number $j$ of those into which the past results cut the line.",
    r"\bbinom\(": "A binomial coefficient, $a$ choose $b$, counts the ways to pick $b$ of $a$"
    " things.",
    r"\bceil\(": "The ceiling of a number, as here, is that number rounded up.",
    r"\b(lower|upper) P\(|\b(lower|upper) [A-Z]+ =": "$lower P$ is the lower probability, and"
    " $upper P$ the upper. In typeset formulas, a bar under any symbol means lower, and a bar over"
    " it means upper.",
    r"\bindication\b": "An indication for a test is strong if its lower bound is above the"
    " other's upper bound. It is weak if, short of that, its lower and its upper bound are each the"
    " larger.",
}


class Passage(NamedTuple):
    """A paragraph, and the formula that it leads to."""

    words: str
    formula: Sequence[Piece] = ()


# A `Diagnosis` stands where the reader may move its thresholds, in a format that allows it.
Block: TypeAlias = Heading | Passage | Figure | Table | Diagnosis


class Handout(NamedTuple):
    title: str
    body: list[Block]
    solutions: Sequence[Block] = ()


def numbered_questions(sections: Iterable[Section]) -> tuple[list[Block], list[Section]]:
    """An exercise's questions, and the sections with those numbers before their solutions."""
    questions: list[Block] = []
    solved, numbers = [], count(1)
    for section in sections:
        if any(step.question for step in section.steps):
            questions.append(Heading(section.title))
        steps = []
        for step in section.steps:
            if step.question:
                step = prefixed(f"Q{next(numbers)}.", step)
                questions.append(Passage(step.question))
                if step.figure and step.figure.blank:
                    questions.append(step.figure.blank)
            steps.append(step)
        solved.append(replace(section, steps=tuple(steps)))
    return questions, solved


def blocks(notes: Iterable[str], sections: Iterable[Section]) -> list[Block]:
    """The notes, and then every step in full."""
    body: list[Block] = []
    for section in sections:
        body.append(Heading(section.title))
        for step in section.steps:
            body.append(Passage(step.reason, pieces(step.expressions) if step.expressions else ()))
            body += filter(None, (step.figure, step.table))
        if section.movable:
            body.append(section.movable)
    formulas = (block.formula for block in body if isinstance(block, Passage))
    if any("[" in piece.plain for formula in formulas for piece in formula):
        notes = [*notes, "A long number is shortened, with its number of digits in brackets."]
    return [*map(Passage, notes), *body]


def data_in_full(study: Study) -> Iterator[Block]:
    """Every result, for an exercise: a picture leaves some out where it has no room."""
    yield Heading("Data")
    for test, data in study.tests.items():
        for g, (name, n) in enumerate(zip(study.groups, data.n, strict=True)):
            if isinstance(data, Marker):
                keys = map(data.samples[g].key_at, range(1, n + 1))
                results = "; ".join(str(data.oriented(data.reading(key))) for key in keys)
            else:
                results = f"{data.correct[g]} of {n} correctly classified"
            yield Passage(f"{test}, {name}: {results}.")


def with_definitions(body: Iterable[Block], seen: Seen) -> list[Block]:
    """Each term's definition follows the passage that first uses it."""
    explained: list[Block] = []
    for block in body:
        explained.append(block)
        if isinstance(block, Passage):
            text = " ".join([block.words, *(piece.plain for piece in block.formula)])
            used = (meaning for term, meaning in _DEFINITIONS.items() if re.search(term, text))
            if definitions := paragraph(*map(seen.once, used)):
                explained.append(Passage(definitions))
    return explained


def non_breaking(words: str, space: str) -> str:
    """With this non-breaking space in `Equation (2)` and `(n = 10)`."""
    return words.replace("Equation (", f"Equation{space}(").replace("(n = ", f"(n{space}={space}")


def write_text(handout: Handout) -> str:
    texts = [_heading(handout.title, "="), *map(_text_block, handout.body)]
    if handout.solutions:
        texts += ["\n" + _heading("Solutions", "="), *map(_text_block, handout.solutions)]
    return "\n\n".join(filter(None, texts)) + "\n"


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
            rows = (wrapped([printable(text)], _INDENT, 2 * _INDENT) for text in drawn)
            return "\n".join(line for row in rows for line in row)
        case Table():
            return to_text([block]).rstrip("\n")
    return ""


def _heading(text: str, rule: str) -> str:
    lines = wrapped([printable(text)])
    return "\n".join([*lines, rule * max(map(wcswidth, lines))])


def _text_words(text: str) -> list[str]:
    """The words of a paragraph. A piece of mathematics is one word, and so is a bracket."""
    # `printable` leaves no NUL in the text, so one can stand for a space that does not break.
    held = typeset(text, lambda x: non_breaking(printable(x), "\0"), lambda x: x.replace(" ", "\0"))
    return [word.replace("\0", " ") for word in _outside_brackets(held)]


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
    texts = [f"# {writers.escape_markdown(handout.title)}", *map(_markdown_block, handout.body)]
    if handout.solutions:
        texts += ["---", "# Solutions", *map(_markdown_block, handout.solutions)]
    return "\n\n".join(filter(None, texts)) + "\n"


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {writers.escape_markdown(text)}"
        case Passage(words, formula):
            text = typeset(words, _markdown_words, _inline_math)
            return f"{text}\n\n{_formula(formula)}" if formula else text
        case Figure():
            return _text_block(block)  # Its indent makes it a code block.
        case Table():
            return writers.to_markdown([block]).rstrip("\n")
    return ""


def _markdown_words(words: str) -> str:
    """The spaces next to mathematics stay, though `escape_markdown` would strip them."""
    return re.sub(r"\S.*\S|\S", lambda x: writers.escape_markdown(x[0]), words, flags=re.DOTALL)


def _inline_math(mathematics: str) -> str:
    return f"${as_latex(mathematics)}$"


def _formula(formula: Sequence[Piece]) -> str:
    first, *rest = (piece.latex for piece in formula)
    if len(" ".join(piece.plain for piece in formula)) <= WIDTH or not rest:
        return f"$$\n{' '.join([first, *rest])}\n$$"
    lines = " \\\\\n".join(f"&{piece}" for piece in rest)
    return f"$$\n\\begin{{aligned}}\n{first} {lines}\n\\end{{aligned}}\n$$"


_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[hmargin=19mm, top=13mm, bottom=15mm, footskip=7mm]{geometry}
\usepackage[nosumlimits]{amsmath}
\usepackage{amssymb, booktabs, graphicx, longtable, tikz}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.45ex plus 0.3ex}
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


def write_latex(handout: Handout) -> str:
    colours = "".join(f"\\definecolor{{{name}}}{{HTML}}{{{c}}}\n" for name, c in COLOURS.items())
    texts = [_title(handout.title), *map(_latex_block, handout.body)]
    if handout.solutions:
        texts += [r"\clearpage", _title("Solutions"), *map(_latex_block, handout.solutions)]
    body = latex.with_fallbacks("\n\n".join(filter(None, texts)))
    return f"{_PREAMBLE}{colours}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _title(text: str) -> str:
    return rf"{{\Large\bfseries {_latex_words(text)}\par}}"


def _latex_block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\heading{{{latex.escape_latex(text)}}}"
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
            return latex.to_latex([block])
    return ""


def _piece(piece: Piece) -> str:
    """A fraction cannot break, so one that is too wide is written in a row."""
    is_wide = max(map(len, piece.plain.split(" / "))) > _WIDEST_FRACTION
    return " ".join(piece.short_parts) if is_wide else piece.latex


def _latex_words(text: str) -> str:
    return typeset(text, lambda words: non_breaking(latex.escape_latex(words), "~"), _inline_math)
