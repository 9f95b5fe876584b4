"""What every analysis's result can do. The work is in `report`, which is loaded on first use."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from npi_exact.diagnostic.study import Study


class Result:
    """A frozen result that carries its inputs. It pickles, and shows as a table."""

    study: "Study"
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """The JSON document."""
        from npi_exact.report.json_form import to_dict

        return to_dict(self)

    def render(
        self, format: str = "table", *, digits: int | None = None, exact: bool = False
    ) -> str:
        """The report as `table`, `json`, `csv`, `markdown`, `latex` or `html`.

        Probabilities have `digits` significant digits, or are fractions if `exact`.
        """
        from npi_exact.report.formats import render

        return render(self, format, digits=digits, exact=exact)

    def to_frame(self, library: str = "pandas") -> Any:
        """The rows of the CSV report as a `pandas` or `polars` data frame."""
        from npi_exact.report.records import to_frame

        return to_frame(self, library)

    def plot(self, ax: Any = None) -> Any:
        """Draw the result on Matplotlib axes, one per panel, and return them.

        Without `ax` it makes a new figure. One panel gives one `Axes`, and several an array.
        """
        from npi_exact.report.figures import plot

        return plot(self, ax)

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {repr(self.study)[1:-1]}>"

    def _repr_html_(self) -> str:
        from npi_exact.report.formats import notebook_html

        return notebook_html(self)
