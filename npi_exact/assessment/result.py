"""What every analysis's result can do."""

import json
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar, cast

from npi_exact.errors import one_of
from npi_exact.frozen import thawed
from npi_exact.output import captions, html, records
from npi_exact.output.document import Document, Paragraph
from npi_exact.output.formats import FORMATS, WRITERS
from npi_exact.output.forms import Json, forms_of, to_json
from npi_exact.output.style import Style
from npi_exact.studies.study import Study
from npi_exact.version import __version__

SCHEMA = 1


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result:
    """A frozen result that carries its inputs. It pickles, and shows as a table.

    In JSON, the fields named in `OPTIONS` stand under `options`, and the rest at the top.
    """

    OPTIONS: ClassVar[tuple[str, ...]] = ()

    study: Study
    notes: tuple[str, ...]

    @classmethod
    def kind(cls) -> str:
        """The name of the analysis's folder."""
        return cls.__module__.split(".")[-2]

    @classmethod
    def facet(cls, name: str) -> ModuleType:
        """A file of the analysis's folder. Most import a slow library, so each loads when used."""
        return import_module(f"{cls.__module__.rpartition('.')[0]}.{name}")

    @classmethod
    def findings(cls) -> list[str]:
        return [name for name in forms_of(cast(Any, cls)) if name not in cls.OPTIONS]

    @property
    def approximate(self) -> bool:
        return False

    def to_dict(self) -> Json:
        """The JSON document."""
        return self._json(Style())

    def render(
        self,
        format: str = "table",
        *,
        digits: int | None = None,
        exact: bool = False,
        layout: str = "long",
        label: str | None = None,
    ) -> str:
        """The report as `table`, `json`, `csv`, `markdown`, `latex` or `html`.

        Probabilities have `digits` significant digits, or are fractions if `exact`.
        The `"wide"` `layout` has the tests as columns, and a row for each m. `label` names the
        first table in LaTeX and HTML, by default as `tab:compare` or the like.
        """
        style = Style.checked(digits, exact, self.approximate)
        return self.write(format, style.for_tables(format, layout, label))

    def write(self, format: str, style: Style) -> str:
        if one_of("format", format, FORMATS) == "json":
            return json.dumps(self._json(style), indent=1) + "\n"
        if format == "csv":
            rows = self.facet("report").records(self, style)
            return records.to_csv(rows, records.header_of(rows))
        if format == "table":
            return WRITERS[format](captions.laid_out(self._document(style), style.layout))
        return WRITERS[format](self._manuscript(style))

    def to_frame(self, library: str = "pandas") -> Any:
        """The rows of the CSV report as a `pandas` or `polars` data frame."""
        rows = self.facet("report").records
        exact = None if self.approximate else rows(self, Style(exact=True))
        return records.to_frame(rows(self, Style(floats=True)), exact, library)

    def plot(self, ax: Any = None) -> Any:
        """Draw the result on Matplotlib axes, one per panel, and return them.

        Without `ax` it makes a new figure. One panel gives one `Axes`, and several an array.
        """
        return self.facet("figure").draw(self, ax)

    def _document(self, style: Style) -> Document:
        notes = [Paragraph(f"Note: {style.worded(note)}") for note in self.notes if style.notes]
        return [*self.facet("report").describe(self, style), *notes]

    def _manuscript(self, style: Style) -> Document:
        document = captions.captioned(self._document(style), f"Results of {self.kind()}")
        label = style.label or f"tab:{self.kind()}"
        return captions.labelled(
            captions.laid_out(document, style.layout), self.study.groups, label
        )

    def _json(self, style: Style) -> Json:
        return {
            "schema": SCHEMA,
            "version": __version__,
            "kind": self.kind(),
            "groups": list(self.study.groups),
            "inputs": {
                "tests": list(self.study.tests),
                "decreasing": self.study.decreasing,
                "left_out": self.study.left_out,
                "source": thawed(self.study.source),
            },
            "options": to_json(self, style, self.OPTIONS),
            "approximate": self.approximate,
            "notes": list(map(style.worded, self.notes)),
            **to_json(self, style, self.findings()),
        }

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {repr(self.study)[1:-1]}>"

    def _repr_html_(self) -> str:
        return html.fragment(self._manuscript(Style()))
