"""What every analysis's result can do."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, cast

from npi_exact.data.study import Study
from npi_exact.errors import one_of
from npi_exact.frozen import thaw
from npi_exact.report import document as captions
from npi_exact.report import writers
from npi_exact.report.document import Document, Paragraph
from npi_exact.report.fields import (
    COUNT,
    DEFINITIONS,
    FLAG,
    TEXT,
    Json,
    Style,
    each,
    schema_of,
    serializers_of,
    to_json,
)
from npi_exact.report.writers import FORMATS, WRITERS
from npi_exact.version import __version__

SCHEMA = 1


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result:
    """A frozen result that carries its inputs. It pickles, and shows as a table.

    In JSON, the fields named in `OPTIONS` stand under `options`, and the rest at the top.
    """

    KIND: ClassVar[str]
    OPTIONS: ClassVar[tuple[str, ...]] = ()

    study: Study
    notes: tuple[str, ...]

    @classmethod
    def findings(cls) -> list[str]:
        return [name for name in serializers_of(cast(Any, cls)) if name not in cls.OPTIONS]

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
            rows = self._records(style)
            return writers.to_csv(rows, writers.header_of(rows))
        if format == "table":
            return WRITERS[format](captions.laid_out(self._document(style), style.layout))
        return WRITERS[format](self._manuscript(style))

    def to_frame(self, library: str = "pandas") -> Any:
        """The rows of the CSV report as a `pandas` or `polars` data frame."""
        rows = self._records
        exact = None if self.approximate else rows(Style(exact=True))
        return writers.to_frame(rows(Style(floats=True)), exact, library)

    def plot(self, ax: Any = None) -> Any:
        """Draw the result on Matplotlib axes, one per panel, and return them.

        Without `ax` it makes a new figure. One panel gives one `Axes`, and several an array.
        """
        raise NotImplementedError

    def _describe(self, style: Style) -> Document:
        """The report for people."""
        raise NotImplementedError

    def _records(self, style: Style) -> list[Json]:
        """The flat rows of a CSV file or a data frame."""
        raise NotImplementedError

    def _document(self, style: Style) -> Document:
        notes = [Paragraph(f"Note: {style.worded(note)}") for note in self.notes if style.notes]
        return [*self._describe(style), *notes]

    def _manuscript(self, style: Style) -> Document:
        document = captions.captioned(self._document(style), f"Results of {self.KIND}")
        label = style.label or f"tab:{self.KIND}"
        return captions.labelled(
            captions.laid_out(document, style.layout), self.study.groups, label
        )

    def _json(self, style: Style) -> Json:
        return {
            "schema": SCHEMA,
            "version": __version__,
            "kind": self.KIND,
            "groups": list(self.study.groups),
            "inputs": {
                "tests": list(self.study.tests),
                "decreasing": self.study.decreasing,
                "left_out": self.study.left_out,
                "source": thaw(self.study.source),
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
        return writers.html_fragment(self._manuscript(Style()))


def _all_of(**properties: Json) -> Json:
    return {"type": "object", "required": list(properties), "properties": properties}


def json_schema(results: Iterable[type[Result]]) -> Json:
    names = each(TEXT).schema
    inputs = _all_of(
        tests=names, decreasing=names, left_out=COUNT.schema, source={"type": "object"}
    )
    kinds = []
    for result in results:
        own = _all_of(kind={"const": result.KIND}, options=schema_of(result, result.OPTIONS))
        kinds.append({"allOf": [own, schema_of(result, result.findings())]})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An npi-exact result",
        "description": "Later releases may add keys, but keep the meaning of these.",
        **_all_of(
            schema={"const": SCHEMA},
            version=TEXT.schema,
            groups=names,
            inputs=inputs,
            approximate=FLAG.schema,
            notes=names,
        ),
        "oneOf": kinds,
        "$defs": DEFINITIONS,
    }
