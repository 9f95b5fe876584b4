"""A result, worked through step by step."""

from collections.abc import Iterable
from dataclasses import dataclass

from npi_exact.analyses.result import Result
from npi_exact.errors import one_of
from npi_exact.symbolic.derivations import handouts, page
from npi_exact.symbolic.derivations.steps import Section

_WRITERS = {
    "text": handouts.write_text,
    "markdown": handouts.write_markdown,
    "latex": handouts.write_latex,
    "html": page.write_html,
}


@dataclass(frozen=True, repr=False)
class Derivation:
    """The `sections` that lead to a result, with their pictures. Jupyter shows it as a page.

    `comparison` is the analysis's result. Section 2 and a single group have none.
    An `exercise` is written as questions, with the solutions after them.
    """

    title: str
    opening: tuple[str, ...]
    sections: tuple[Section, ...]
    comparison: Result | None = None
    notes: tuple[str, ...] = ()
    exercise: bool = False

    @classmethod
    def of(
        cls, result: Result, title: str, opening: Iterable[str], sections: Iterable[Section]
    ) -> "Derivation":
        return cls(title, tuple(opening), tuple(sections), result, result.notes)

    def render(self, format: str = "text") -> str:
        """The derivation as `text`, `markdown`, a whole `latex` document or one `html` page."""
        return _WRITERS[one_of("format", format, _WRITERS)](self._handout())

    def _handout(self) -> handouts.Handout:
        notes = [f"Note: {note}" for note in self.notes]
        arrange = handouts.as_exercise if self.exercise else handouts.as_lecture
        return arrange(self.title, self.opening, notes, self.sections)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Derivation: {self.title}>"

    def _repr_markdown_(self) -> str:
        return self.render("markdown")

    def _repr_html_(self) -> str:
        return page.fragment(self._handout())
