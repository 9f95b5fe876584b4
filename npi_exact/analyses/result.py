"""How an analysis is declared, and what every result can do.

A result holds only data. Its `Analysis` says how to write and draw it, so an analysis's mathematics
need not import its report or its figures.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pkgutil import resolve_name
from typing import Any, Literal

from npi_exact.analyses.inputs import STUDY_KEYS, study_json
from npi_exact.analyses.options import Option
from npi_exact.data.study import Study
from npi_exact.errors import InputError, one_of
from npi_exact.report import document, fields, writers
from npi_exact.report.document import Caveat, Document
from npi_exact.report.fields import Json, Style, names_of, schema_of, to_json
from npi_exact.report.tables import Table
from npi_exact.version import __version__

SCHEMA = 4

_MOST_TESTS_IN_TITLE = 4


def _table_of_rows(result: Any, style: Style) -> Document:
    """The default report: one table, with every field of every row."""
    rows = result.results
    return [Table.of(fields.table_columns(rows, style, *names_of(type(rows[0]))))]


def _flat_rows(result: Any, style: Style) -> list[Json]:
    return [fields.columns(row, style, *names_of(type(row))) for row in result.results]


@dataclass(frozen=True)
class Analysis:
    """The declaration of an analysis, from which its command, formats and figures follow.

    `run` is the public function, and `result` the class that it returns.

    `name` is the command and the JSON `kind`. `describe` gives the report for people, and `records`
    the flat rows of a CSV file; by default both have every field of the result's `results`. In
    JSON, the fields named in `json_options` stand under `options`, and the rest at the top.

    `figures` has the function that draws each kind, the default first. It is written as
    "module:function", so that Matplotlib loads only to draw. If the analysis `validates`, its
    command can fit on one data set and score on another.
    """

    name: str
    title: str
    run: Callable[..., "Result"]
    result: type["Result"]
    summary: str
    description: str = ""
    usage: str = "DATA [options]"
    options: tuple[Option, ...] = ()
    json_options: tuple[str, ...] = ()
    describe: Callable[[Any, Style], Document] = _table_of_rows
    records: Callable[[Any, Style], list[Json]] = _flat_rows
    figures: Mapping[str, str] = field(default_factory=dict)
    takes_counts: bool = True
    needs_groups: bool = True
    validates: bool = False

    @property
    def findings(self) -> list[str]:
        """The result's fields that stand at the top of its JSON."""
        return [name for name in names_of(self.result) if name not in (*self.json_options, "plan")]

    def draw(
        self, result: "Result", ax: Any = None, kind: str | None = None, **options: Any
    ) -> Any:
        """Draw one `kind` of figure of a result, by default the first."""
        if not self.figures:
            raise InputError(f"{self.name} has no figure")
        kind = one_of("kind of plot", kind or next(iter(self.figures)), self.figures)
        return resolve_name(self.figures[kind])(result, ax, **options)


ANALYSES: dict[str, Analysis] = {}


def register(analysis: Analysis) -> None:
    """Give an analysis its command, and its results their formats."""
    ANALYSES[analysis.name] = analysis


def analysis_of(result: "Result") -> Analysis:
    return next(analysis for analysis in ANALYSES.values() if isinstance(result, analysis.result))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result:
    """A frozen result. It pickles, and shows as its report."""

    notes: tuple[str, ...] = ()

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
        return _json(self, Style())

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
            The short layout has the answer and its table, for up to 20 tests. The long one has
            everything. So does the wide one, with the tests as columns and a row for each m.
        label : str, optional
            Names the first table in LaTeX and HTML, by default as `tab:compare` or the like.

        Returns
        -------
        str
            The report.
        """
        style = Style.checked(digits, exact, self.approximate)
        return write(self, format, style.for_tables(format, layout, label))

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
        rows = partial(analysis_of(self).records, self)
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
        return analysis_of(self).draw(self, ax)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        # Python's prompt and R's `print` both show this.
        return self.render().removesuffix("\n")

    def _repr_html_(self) -> str:
        return writers.html_fragment(document.defined_once(_manuscript(self, Style())))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class StudyResult(Result):
    """A result that also records the study that it is about."""

    study: Study


def write(result: Result, format: str, style: Style) -> str:
    """A result as text, in one of the `writers.FORMATS`."""
    if one_of("format", format, writers.FORMATS) == "json":
        return writers.to_json_text(_json(result, style))
    if format == "csv":
        rows = analysis_of(result).records(result, style)
        return writers.to_csv(rows, writers.header_of(rows))
    if format == "latex":
        return writers.WRITERS[format](document.only_tables(_manuscript(result, style)))
    if format == "table":
        page = document.laid_out(_document(result, style), style.layout)
    else:
        page = _manuscript(result, style)
    page = document.defined_once(page)
    return (
        writers.to_html(page, _title(result)) if format == "html" else writers.WRITERS[format](page)
    )


def _title(result: Result) -> str:
    title = analysis_of(result).title
    if not isinstance(result, StudyResult):
        return title
    tests = result.study.tests
    named = ", ".join(tests) if len(tests) <= _MOST_TESTS_IN_TITLE else f"{len(tests)} tests"
    return f"{title}: {named}"


def _document(result: Result, style: Style) -> Document:
    """The analysis's report, and then the result's notes."""
    notes = [Caveat(f"Note: {style.worded(note)}") for note in result.notes if style.notes]
    return [*analysis_of(result).describe(result, style), *notes]


def _manuscript(result: Result, style: Style) -> Document:
    """The report with a caption and a label on each table, as Markdown, HTML and LaTeX have it."""
    name = analysis_of(result).name
    captioned = document.captioned(_document(result, style), f"Results of {name}")
    groups = result.study.groups if isinstance(result, StudyResult) else ()
    label = style.label or f"tab:{name}"
    return document.labelled(document.laid_out(captioned, style.layout), groups, label)


def _json(result: Result, style: Style) -> Json:
    analysis = analysis_of(result)
    return {
        "schema": SCHEMA,
        "version": __version__,
        "kind": analysis.name,
        **(study_json(result.study) if isinstance(result, StudyResult) else {}),
        "options": to_json(result, style, analysis.json_options),
        "approximate": result.approximate,
        "notes": list(map(style.worded, result.notes)),
        **to_json(result, style, analysis.findings),
    }


def json_schema() -> Json:
    """The JSON Schema of every result, with one alternative for each analysis."""
    kinds = []
    for analysis in ANALYSES.values():
        result = analysis.result
        properties = {
            "kind": {"const": analysis.name},
            "options": schema_of(result, analysis.json_options),
        }
        properties |= STUDY_KEYS if issubclass(result, StudyResult) else {}
        kinds.append(
            {"allOf": [fields.object_of(**properties), schema_of(result, analysis.findings)]}
        )
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An npi-exact result",
        "description": "Later releases may add keys. `held_out` has another meaning in schema 1,"
        " `firm` in schema 2, and `predicted` and the order of `roc` in schema 3.",
        **fields.object_of(
            schema={"enum": list(range(1, SCHEMA + 1))},
            version=fields.TEXT.schema,
            approximate=fields.FLAG.schema,
            notes=fields.TEXTS.schema,
        ),
        "oneOf": kinds,
        "$defs": fields.DEFINITIONS,
    }
