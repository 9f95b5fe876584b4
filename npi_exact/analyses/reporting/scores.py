"""A combination's score as a journal would print it: an equation, and a table of its terms."""

from npi_exact.data.combinations import Combination, Component, coefficient_text
from npi_exact.data.study import Study
from npi_exact.report.tables import NumericCell, Table, column


def sentences(name: str, combination: Combination) -> list[str]:
    method = "ridge logistic regression" if combination.by == "logistic" else "a search on the AUC"
    data = "these data" if combination.is_fitted else "the first data set"
    return [
        f"Score: {name} = {combination._written(_factor)}.",
        f"The weights of {name} were fitted to {data} in floating point, by {method}.",
    ]


def _factor(own: Component) -> str:
    return f" ln({own.test})" if own.logged else f" {own.test}"


def table(study: Study, name: str) -> Table:
    combination = study.combinations[name]
    terms = combination.components
    coefficients = [coefficient_text(own.coefficient) for own in terms]
    entries = [_entry(own, study.marker(own.test).notation.unit) for own in terms]
    columns = [
        column("Term", [*(own.test for own in terms), "Constant"], means=f"A part of {name}."),
        column(
            "Coefficient",
            map(NumericCell, [*coefficients, f"{combination.constant:.4f}"]),
            means="The score is the constant, plus each coefficient times its test's value.",
        ),
        column("Value", [*entries, ""], means="How a person's result enters the score."),
    ]
    return Table.of(columns, f"The score {name}.")


def _entry(own: Component, unit: str | None) -> str:
    if own.grades:
        return ", ".join(f"{grade} = {place}" for place, grade in enumerate(own.grades, 1))
    result = {"titres": "the titre (40 for 1:40)", "percentages": "the percentage (5 for 5%)"}
    parts = [("ln of " if own.logged else "") + result.get(unit or "", "the result")]
    for words, limit in (
        ("at least", own.floor if own.low is None else own.low),
        ("at most", own.high),
    ):
        parts += [] if limit is None else [f"taken as {words} {limit:.15g}"]
    return ", ".join(parts)
