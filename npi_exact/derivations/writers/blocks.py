"""A handout before it has a format: a lecture, or questions and their solutions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple, TypeAlias

from npi_exact.derivations.diagnosis import Diagnosis
from npi_exact.derivations.drawing import Figure
from npi_exact.derivations.printing import Piece, pieces
from npi_exact.derivations.prose import together
from npi_exact.derivations.steps import Section, Step
from npi_exact.output.document import Heading, Table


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
