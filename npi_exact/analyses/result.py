"""What every analysis's result can do."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, cast

from npi_exact.data.study import Study
from npi_exact.errors import one_of
from npi_exact.frozen import thaw
from npi_exact.report import document, fields, writers
from npi_exact.report.document import Document, Paragraph
from npi_exact.report.fields import Json, Style, schema_of, serializers_of, to_json
from npi_exact.version import __version__

SCHEMA = 3

_MOST_TESTS_IN_TITLE = 4

# Attributes of results and rows that are for the reports, the derivations and the command.
_INTERNAL = frozenset(
    {"KIND", "TITLE", "OPTIONS", "findings", "write", "plan"}
    | {"lists_pairs", "stored_comparisons", "stored_rankings", "scorers", "criteria"}
    | {"table", "at_prevalence", "classifications", "totals", "roc", "shows_leads"}
    | {
        "rule",
        "intervals",
        "criterion",
        "performances",
        "marker",
        "edges",
        "left",
        "right",
    }
)


class HidesInternals:
    """A result or row whose `dir()`, and so its tab completion, has only what is documented."""

    def __dir__(self) -> list[str]:
        return [name for name in super().__dir__() if name not in _INTERNAL]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result(HidesInternals):
    """A frozen result that carries its inputs. It pickles, and shows as a table.

    In JSON, the fields named in `OPTIONS` stand under `options`, and the rest at the top.
    """

    KIND: ClassVar[str]
    TITLE: ClassVar[str]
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
        """The result as its JSON document.

        Returns
        -------
        dict
            A copy, which follows the schema that ships with the package.
        """
        return self._json(Style())

    def render(
        self,
        format: Literal["table", "json", "csv", "markdown", "latex", "html"] = "table",
        *,
        digits: int | None = None,
        exact: bool = False,
        layout: Literal["short", "long", "wide"] = "short",
        label: str | None = None,
    ) -> str:
        """The report as text.

        Parameters
        ----------
        format : {"table", "json", "csv", "markdown", "latex", "html"}, default "table"
            The format to write.
        digits : int, optional
            The significant digits of probabilities. By default 4, or 15 in JSON and CSV.
        exact : bool, default False
            Write probabilities as fractions.
        layout : {"short", "long", "wide"}, default "short"
            The short layout has the answer and the main table, and the long one has everything. So
            does the wide one, with the tests as columns and a row for each m.
        label : str, optional
            Names the first table in LaTeX and HTML, by default as `tab:compare` or the like.

        Returns
        -------
        str
            The report.
        """
        style = Style.checked(digits, exact, self.approximate)
        return self.write(format, style.for_tables(format, layout, label))

    def write(self, format: str, style: Style) -> str:
        if one_of("format", format, writers.FORMATS) == "json":
            return writers.to_json_text(self._json(style))
        if format == "csv":
            rows = self._records(style)
            return writers.to_csv(rows, writers.header_of(rows))
        if format == "table":
            return writers.WRITERS[format](document.laid_out(self._document(style), style.layout))
        if format == "html":
            return writers.to_html(self._manuscript(style), self._title())
        return writers.WRITERS[format](self._manuscript(style))

    def to_frame(self, library: Literal["pandas", "polars"] = "pandas") -> Any:
        """The rows of the CSV report as a data frame.

        Parameters
        ----------
        library : {"pandas", "polars"}, default "pandas"
            Whose data frame to make.

        Returns
        -------
        DataFrame
            The rows, with probabilities as floats.
        """
        rows = self._records
        exact = None if self.approximate else rows(Style(exact=True))
        return writers.to_frame(rows(Style(floats=True)), exact, library)

    def plot(self, ax: Any = None) -> Any:
        """Draw the result.

        Parameters
        ----------
        ax : Axes or sequence of Axes, optional
            Matplotlib axes, one for each panel. By default a new figure is made.

        Returns
        -------
        Axes or ndarray of Axes
            The axes of the one panel, or of each.
        """
        raise NotImplementedError

    def _describe(self, style: Style) -> Document:
        """The report for people."""
        raise NotImplementedError

    def _records(self, style: Style) -> list[Json]:
        """The flat rows of a CSV file or a data frame."""
        raise NotImplementedError

    def _title(self) -> str:
        tests = self.study.tests
        named = ", ".join(tests) if len(tests) <= _MOST_TESTS_IN_TITLE else f"{len(tests)} tests"
        return f"{self.TITLE}: {named}"

    def _document(self, style: Style) -> Document:
        notes = [Paragraph(f"Note: {style.worded(note)}") for note in self.notes if style.notes]
        return [*self._describe(style), *notes]

    def _manuscript(self, style: Style) -> Document:
        captioned = document.captioned(self._document(style), f"Results of {self.KIND}")
        label = style.label or f"tab:{self.KIND}"
        return document.labelled(
            document.laid_out(captioned, style.layout), self.study.groups, label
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
        # Python's prompt and R's `print` both show this.
        return self.render().removesuffix("\n")

    def _repr_html_(self) -> str:
        return writers.html_fragment(self._manuscript(Style()))


def _all_of(**properties: Json) -> Json:
    return {"type": "object", "required": list(properties), "properties": properties}


def json_schema(results: Iterable[type[Result]]) -> Json:
    names = fields.each(fields.TEXT).schema
    inputs = _all_of(
        tests=names, decreasing=names, left_out=fields.COUNT.schema, source={"type": "object"}
    )
    kinds = []
    for result in results:
        own = _all_of(kind={"const": result.KIND}, options=schema_of(result, result.OPTIONS))
        kinds.append({"allOf": [own, schema_of(result, result.findings())]})
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An npi-exact result",
        "description": "Later releases may add keys. `held_out` has another meaning in schema 1,"
        " and `firm` in schema 2.",
        **_all_of(
            schema={"enum": list(range(1, SCHEMA + 1))},
            version=fields.TEXT.schema,
            groups=names,
            inputs=inputs,
            approximate=fields.FLAG.schema,
            notes=names,
        ),
        "oneOf": kinds,
        "$defs": fields.DEFINITIONS,
    }
