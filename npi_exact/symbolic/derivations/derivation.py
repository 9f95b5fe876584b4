"""A result, worked through step by step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Literal

from npi_exact import limits
from npi_exact.analyses.result import Result, StudyResult
from npi_exact.data.study import Study
from npi_exact.errors import one_of
from npi_exact.report.document import Document, Passage, Solutions, Title
from npi_exact.report.latex import to_latex_article
from npi_exact.report.text import to_text
from npi_exact.report.writers import to_markdown
from npi_exact.symbolic.derivations import drawing, handouts, page, steps
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph

_MOST_PEOPLE_IN_EXERCISE = 1_000
_METHOD = (
    "The method is nonparametric predictive inference (NPI). Where the data do not fix a"
    " probability, it gives a lower and an upper one: the NPI bounds. Equation numbers are those"
    " of Alabdulhadi, Coolen-Maturi and Coolen: Nonparametric predictive inference for"
    " comparison of two diagnostic tests."
)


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
    study : Study or None
        The data, which an exercise lists in full. The paper's Section 2 needs none.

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
    study: Study | None = None

    def __post_init__(self) -> None:
        if self.exercise and self.study:
            people = max((sum(marker.n) for marker in self.study.markers.values()), default=0)
            rule = "an exercise lists every result, so it takes at most {} people"
            advice = "take a sample of them, give counts alone, or derive it without the questions"
            limits.check_limit(people, _MOST_PEOPLE_IN_EXERCISE, rule, advice)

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
        writers: dict[str, Callable[[Document], str]] = {
            "text": to_text,
            "markdown": to_markdown,
            "latex": partial(to_latex_article, colours=drawing.COLOURS),
            "html": partial(page.whole, title=self.title),
        }
        return writers[one_of("format", format, writers)](self._handout())

    def _handout(self) -> Document:
        """The blocks of the handout: the steps or, for an exercise, questions and solutions."""
        groups = "The groups are independent." if self.study and self.study.groups[1:] else ""
        opening = paragraph(*self.opening, groups)
        body: Document = [Title(self.title), Passage(_METHOD), Passage(opening)]
        notes, solutions = [f"Note: {note}" for note in self.notes], []
        if self.exercise:
            questions, solved = handouts.numbered_questions(self.sections)
            body += [*(handouts.data_in_full(self.study) if self.study else ()), *questions]
            # Notes may give an answer away, so they stand with the solutions.
            solutions = handouts.blocks(notes, solved)
        else:
            body += handouts.blocks(notes, self.sections)
        seen = Explanations()
        body = handouts.with_definitions(body, seen)
        return [*body, Solutions(handouts.with_definitions(solutions, seen))] if solutions else body

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Derivation: {self.title}>"

    def _repr_markdown_(self) -> str:
        return self.render("markdown")

    def _repr_html_(self) -> str:
        return page.fragment(self._handout())


def derivation_of(
    result: StudyResult, title: str, opening: Iterable[str], sections: Iterable[steps.Section]
) -> Derivation:
    return Derivation(
        title, tuple(opening), tuple(sections), result, result.notes, study=result.study
    )
