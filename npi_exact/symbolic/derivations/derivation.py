"""A result, worked through step by step."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from npi_exact.analyses.result import Result
from npi_exact.errors import one_of
from npi_exact.symbolic.derivations import handouts, page, steps

_WRITERS = {
    "text": handouts.write_text,
    "markdown": handouts.write_markdown,
    "latex": handouts.write_latex,
    "html": page.write_html,
}


@dataclass(frozen=True, repr=False)
class Derivation:
    """The steps that lead to a result, with their pictures, as `derive` returns them.

    ``print`` shows it as text, and Jupyter as a page.

    Attributes
    ----------
    title : str
        The handout's title.
    opening : tuple of str
        The sentences that state the problem.
    sections : tuple of Section
        The steps, by group, test or pair of tests.
    comparison : result or None
        What the analysis itself returns. The paper's Section 2 and a single group have none.
    notes : tuple of str
        Remarks on the data and the analysis.
    exercise : bool
        Whether it is written as questions, with the solutions after them.

    Examples
    --------
    >>> import npi_exact as npi
    >>> derivation = npi.symbolic.derive({"A": [[1, 2], [3, 4]]}, m=1, proportions=1)
    >>> derivation
    <Derivation: Will enough future diagnoses be right?>
    >>> [section.title for section in derivation.sections]
    ['A: group 1', 'A: group 2', 'A: all groups']
    """

    title: str
    opening: tuple[str, ...]
    sections: tuple[steps.Section, ...]
    comparison: Result | None = None
    notes: tuple[str, ...] = ()
    exercise: bool = False

    def render(self, format: Literal["text", "markdown", "latex", "html"] = "text") -> str:
        """Write the derivation as a handout.

        Parameters
        ----------
        format : {"text", "markdown", "latex", "html"}, default "text"
            LaTeX is a whole document with TikZ pictures, and HTML one page that needs no network.

        Returns
        -------
        str
            The handout's source.

        Examples
        --------
        >>> import npi_exact as npi
        >>> npi.symbolic.derive(of="orderings", n=3, m=2).render("markdown").splitlines()[0]
        "# Hill's assumption, and the orderings"
        """
        return _WRITERS[one_of("format", format, _WRITERS)](self._handout())

    def _handout(self) -> handouts.Handout:
        opening = [handouts.Passage(steps.paragraph(*self.opening))]
        notes = [f"Note: {note}" for note in self.notes]
        if not self.exercise:
            return handouts.Handout(self.title, [*opening, *handouts.blocks(notes, self.sections)])
        # Notes may give an answer away, so they stand with the solutions.
        questions, solved = handouts.numbered_questions(self.sections)
        return handouts.Handout(self.title, [*opening, *questions], handouts.blocks(notes, solved))

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Derivation: {self.title}>"

    def _repr_markdown_(self) -> str:
        return self.render("markdown")

    def _repr_html_(self) -> str:
        return page.fragment(self._handout())


def derivation_of(
    result: Result, title: str, opening: Iterable[str], sections: Iterable[steps.Section]
) -> Derivation:
    return Derivation(title, tuple(opening), tuple(sections), result, result.notes)
