"""A test against the criterion: each group, then their product."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from npi_exact.arithmetic.decimals import for_people
from npi_exact.assessment.phrases import series
from npi_exact.derivations import scale
from npi_exact.derivations.counting import BOUNDS, probability
from npi_exact.derivations.diagnosis import Diagnosis
from npi_exact.derivations.drawing import Figure
from npi_exact.derivations.group_steps import GroupSteps, event
from npi_exact.derivations.notation import Times
from npi_exact.derivations.prose import Told, say, together
from npi_exact.derivations.steps import Section, Step
from npi_exact.diagnosis.arithmetic import AnyBounds
from npi_exact.studies.marker import Marker


def groups(
    diagnosis: Diagnosis, shares: Sequence[Fraction], told: Told, aim: str = ""
) -> Iterator[Section]:
    """A section for each group. The first states the `aim`, and shows the picture of all."""
    opening, figure = _introduction(diagnosis, told)
    for index, (group, share) in enumerate(zip(diagnosis.groups, shares, strict=True)):
        steps, title = GroupSteps(diagnosis, index, share, told), f"{diagnosis.test}: {group.name}"
        yield (
            steps.section(title) if index else steps.section(title, together(aim, opening), figure)
        )


def counts(diagnosis: Diagnosis, told: Told) -> Step:
    """The picture of a test, and how many it gets right."""
    opening, figure = _introduction(diagnosis, told)
    right = series([f"{group.s} of {group.n} in ${group.letter}$" for group in diagnosis.groups])
    question = together(opening, "How many of each group are right?")
    return Step(together(opening, say(f"It gets {right} right.")), question=question, figure=figure)


def _introduction(diagnosis: Diagnosis, told: Told) -> tuple[str, Figure | None]:
    """What is to be said of a test before its groups, and its picture."""
    data, sentences = diagnosis.data, [scale.introduced(diagnosis.names, told)]
    caption = told.once(
        "Blue intervals lie wholly on their group's correct side, and a threshold cuts the yellow"
        " ones."
    )
    if isinstance(data, Marker):
        values = ", ".join(str(data.oriented(threshold)) for threshold in diagnosis.thresholds)
        sentences.append(f"{diagnosis.test} is cut at {values}.")
        if data.decreasing:
            sentences.append("It is decreasing, so its results are numbered from the largest.")
        if any(len(np.unique(sample.keys)) < sample.n for sample in data.samples):
            ties = told.once("The interval between two equal results is a single point.")
            caption = together(caption, ties)
    else:
        counts = (f"{group.s}/{group.n}" for group in diagnosis.groups)
        sentences.append(f"{diagnosis.test} is known by its counts alone: {', '.join(counts)}.")
    return together(*sentences), scale.figure(diagnosis, caption, told)


def worked(
    diagnosis: Diagnosis, shares: Sequence[Fraction], told: Told, aim: str = ""
) -> Iterator[Section]:
    """Each group's section, and then their product."""
    yield from groups(diagnosis, shares, told, aim)
    steps = tuple(product(diagnosis, told))
    yield Section(f"{diagnosis.test}: all groups", steps, movable=diagnosis)


def product(diagnosis: Diagnosis, told: Told) -> Iterator[Step]:
    """The joint lower probability, and then the upper."""
    groups = diagnosis.groups
    for bound, equation in zip(BOUNDS, (4, 5) if len(groups) == 2 else (13, 14), strict=True):
        value = getattr(diagnosis.bounds, bound)
        chain = (
            probability(bound, "all", value),
            Times(*(event(group, bound) for group in groups)),
            Times(*(getattr(group.bounds, bound) for group in groups)),
            value,
        )
        why = told.once("The groups are independent, so their probabilities multiply.")
        question = f"Find the {bound} probability that all groups meet the criterion."
        yield Step(together(why, f"Equation ({equation})."), chain, question=question)


def flattery(method: str, held_out: AnyBounds | None, told: Told) -> Iterator[Step]:
    """The caution that is due where the data chose the thresholds."""
    if method in ("given", "counts"):
        return
    reason = told.once("These data also chose the thresholds, and so the bounds flatter a test.")
    if held_out:
        how = told.once(
            "To allow for that, judge each person at thresholds fitted without them. This is our"
            " method, and not the paper's."
        )
        ends = f"{for_people(held_out.lower)} and {for_people(held_out.upper)}"
        reason = together(reason, how, f"The held-out bounds are {ends}.")
    if reason:
        yield Step(reason)
