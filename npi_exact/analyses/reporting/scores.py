"""A combination's score as a journal would print it: an equation, and a table of its terms."""

from npi_exact.data.combinations import Combination, Component, coefficient_text
from npi_exact.data.study import Study
from npi_exact.report.tables import NumericCell, Table, column


def sentences(name: str, combination: Combination) -> list[str]:
    """A combination's equation, and how its weights were fitted."""
    method = "ridge logistic regression" if combination.by == "logistic" else "a search on the AUC"
    data = "these data" if combination.is_fitted else "the first data set"
    return [
        f"Score: {name} = {combination._written(_factor)}.",
        f"The weights of {name} were fitted to {data} in floating point, by {method}.",
    ]


def _factor(component: Component) -> str:
    return f" ln({component.test})" if component.logged else f" {component.test}"


def table(study: Study, name: str) -> Table:
    """The table of a combination's terms, from which a reader can work out a score."""
    combination = study.combinations[name]
    terms = combination.components
    coefficients = [coefficient_text(component.coefficient) for component in terms]
    entries = [_entry(component, study.marker(component.test).notation.unit) for component in terms]
    columns = [
        column(
            "Term",
            [*(component.test for component in terms), "Constant"],
            means=f"A part of {name}.",
        ),
        column(
            "Coefficient",
            map(NumericCell, [*coefficients, f"{combination.constant:.4f}"]),
            means="The score is the constant, plus each coefficient times its test's value.",
        ),
        column("Value", [*entries, ""], means="How a person's result enters the score."),
    ]
    return Table.of(columns, f"The score {name}.")


def _entry(component: Component, unit: str | None) -> str:
    """How a test's result enters the score: its grades' numbers, or its logarithm and limits."""
    if component.grades:
        return ", ".join(f"{grade} = {place}" for place, grade in enumerate(component.grades, 1))
    result = {"titres": "the titre (40 for 1:40)", "percentages": "the percentage (5 for 5%)"}
    parts = [("ln of " if component.logged else "") + result.get(unit or "", "the result")]
    for words, limit in (
        ("at least", component.floor if component.low is None else component.low),
        ("at most", component.high),
    ):
        parts += [] if limit is None else [f"taken as {words} {limit:.15g}"]
    return ", ".join(parts)
