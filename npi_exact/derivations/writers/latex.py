"""A whole LaTeX document, with its pictures in TikZ."""

from npi_exact.derivations.drawing import COLOURS, Figure, to_tikz
from npi_exact.derivations.line_picture import PAGE_WIDTH
from npi_exact.derivations.printing import Piece
from npi_exact.derivations.prose import as_latex, parts, tied
from npi_exact.derivations.writers.blocks import Block, Handout, Passage
from npi_exact.output.document import Heading, Table
from npi_exact.output.latex import escape, to_latex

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


def write(handout: Handout) -> str:
    colours = "".join(f"\\definecolor{{{name}}}{{HTML}}{{{c}}}\n" for name, c in COLOURS.items())
    blocks = [_title(handout.title), *map(_block, handout.body)]
    if handout.solutions:
        blocks += [r"\clearpage", _title("Solutions"), *map(_block, handout.solutions)]
    body = "\n\n".join(filter(None, blocks))
    return f"{_PREAMBLE}{colours}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _title(text: str) -> str:
    return rf"{{\Large\bfseries {_words(text)}\par}}"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\heading{{{escape(text)}}}"
        case Passage(words, formula) if formula:
            chain = " \\allowbreak\n  ".join(map(_piece, formula))
            return f"\\step{{{_words(words)}}}{{{chain}}}"
        case Passage(words):
            return _words(words)
        case Figure(pictures, caption):
            drawn = "\\hspace{0pt}%\n".join(map(to_tikz, pictures))
            if pictures[0].width > PAGE_WIDTH + 1:
                drawn = rf"\resizebox{{\linewidth}}{{!}}{{{drawn}}}"
            below = f"\\nopagebreak\\footnotesize {_words(caption)}\\par" if caption else ""
            return f"{{\\raggedright\n{drawn}\\par\\smallskip{below}}}"
        case Table():
            return to_latex([block])
    return ""


def _piece(piece: Piece) -> str:
    """A fraction cannot break, so one that is too wide is written in a row."""
    is_wide = max(map(len, piece.plain.split(" / "))) > _WIDEST_FRACTION
    return " ".join(piece.short_parts) if is_wide else piece.latex


def _words(text: str) -> str:
    return "".join(
        f"${as_latex(part)}$" if place % 2 else tied(escape(part), "~")
        for place, part in enumerate(parts(text))
    )
