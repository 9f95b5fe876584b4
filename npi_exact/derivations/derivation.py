"""A result, worked through step by step."""

from dataclasses import dataclass

from npi_exact.assessment.result import Result
from npi_exact.derivations import printing
from npi_exact.derivations.steps import Section


@dataclass(frozen=True, repr=False)
class Derivation:
    """The `sections` that lead to a `comparison`. Jupyter shows it as mathematics."""

    comparison: Result
    opening: tuple[str, ...]
    sections: tuple[Section, ...]

    def render(self, format: str = "text") -> str:
        """The derivation as `text`, `markdown` or a whole `latex` document."""
        notes = [f"Note: {note}" for note in self.comparison.notes]
        return printing.render([*self.opening, *notes], self.sections, format)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Derivation of {repr(self.comparison)[1:-1]}>"

    def _repr_markdown_(self) -> str:
        return self.render("markdown")
