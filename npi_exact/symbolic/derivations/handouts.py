"""A derivation as a handout: the blocks of a lecture or of an exercise."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from npi_exact.data.study import Marker, Study
from npi_exact.report.document import Block, Illustration, Passage, Title
from npi_exact.report.latex import latex_prose
from npi_exact.symbolic.derivations import page
from npi_exact.symbolic.derivations.drawing import Figure, to_tikz
from npi_exact.symbolic.derivations.notation import pieces
from npi_exact.symbolic.derivations.pictures import PAGE_WIDTH
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph
from npi_exact.symbolic.derivations.steps import Section, prefixed

# What a term means, by the pattern that finds it. None of these answers a question.
_DEFINITIONS = {
    r"\d-NPI-L": "In 2-NPI-L and 3-NPI-L, the digit counts the groups, and L stands for lower.",
    r"\bAUC\b": "AUC is the area under the receiver operating characteristic (ROC) curve.",
    "empirical AUC": "The empirical AUC is the proportion of observed pairs that are in order,"
    " where a tie counts as half.",
    "partial AUC": "The partial AUC, pAUC, is the area up to a false-positive rate, not rescaled.",
    "Youden": "The Youden index adds the groups' probabilities that the next result is right, less"
    " 1 if there are two groups.",
    r"probability of X < Y|P\(X < Y|lower probability that .* (wins|beat the rest)": "A tie counts"
    " for the upper probability, and not for the lower.",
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


def numbered_questions(sections: Iterable[Section]) -> tuple[list[Block], list[Section]]:
    """An exercise's questions, and the sections with those numbers before their solutions."""
    questions: list[Block] = []
    solved, numbers = [], count(1)
    for section in sections:
        if any(step.question for step in section.steps):
            questions.append(Title(section.title, 2))
        steps = []
        for step in section.steps:
            if step.question:
                step = prefixed(f"Q{next(numbers)}.", step)
                questions.append(Passage(step.question))
                if step.figure and step.figure.blank:
                    questions.append(_illustration(step.figure.blank))
            steps.append(step)
        solved.append(replace(section, steps=tuple(steps)))
    return questions, solved


def blocks(notes: Iterable[str], sections: Iterable[Section]) -> list[Block]:
    """The notes, and then every step in full."""
    body: list[Block] = []
    for section in sections:
        body.append(Title(section.title, 2))
        for step in section.steps:
            body.append(Passage(step.reason, pieces(step.expressions) if step.expressions else ()))
            if step.figure:
                body.append(_illustration(step.figure))
            if step.table:
                body.append(step.table)
        if section.movable:
            body.append(Illustration(partial(page.explorer, section.movable)))
    formulas = (block.formula for block in body if isinstance(block, Passage))
    if any("[" in piece.plain for formula in formulas for piece in formula):
        notes = [*notes, "A long number is shortened, with its number of digits in brackets."]
    return [*map(Passage, notes), *body]


def _illustration(figure: Figure) -> Illustration:
    return Illustration(partial(page.figure, figure), partial(_latex_figure, figure), figure.lines)


def _latex_figure(figure: Figure) -> str:
    """A figure in TikZ with its caption, shrunk to the line if it is too wide."""
    pictures, caption = figure.pictures, figure.caption
    drawn = "\\hspace{0pt}%\n".join(map(to_tikz, pictures))
    if pictures[0].width > PAGE_WIDTH + 1:
        drawn = rf"\resizebox{{\linewidth}}{{!}}{{{drawn}}}"
    below = f"\\nopagebreak\\footnotesize {latex_prose(caption)}\\par" if caption else ""
    return f"{{\\raggedright\n{drawn}\\par\\smallskip{below}}}"


def data_in_full(study: Study) -> Iterator[Block]:
    """Every result, for an exercise: a picture leaves some out where it has no room."""
    yield Title("Data", 2)
    for test, data in study.tests.items():
        for g, (name, n) in enumerate(zip(study.groups, data.n, strict=True)):
            if isinstance(data, Marker):
                keys = map(data.samples[g].key_at, range(1, n + 1))
                results = "; ".join(str(data.oriented(data.reading(key))) for key in keys)
            else:
                results = f"{data.correct[g]} of {n} correctly classified"
            yield Passage(f"{test}, {name}: {results}.")


def with_definitions(body: Iterable[Block], seen: Explanations) -> list[Block]:
    """The blocks, with each term's definition after the passage that first uses it."""
    explained: list[Block] = []
    for block in body:
        explained.append(block)
        if isinstance(block, Passage):
            text = " ".join([block.text, *(piece.plain for piece in block.formula)])
            used = (meaning for term, meaning in _DEFINITIONS.items() if re.search(term, text))
            if definitions := paragraph(*map(seen.once, used)):
                explained.append(Passage(definitions))
    return explained
