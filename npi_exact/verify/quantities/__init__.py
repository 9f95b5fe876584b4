"""Every quantity, by name."""

from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import TypeAlias

from npi_exact.core.criterion import comma_list
from npi_exact.errors import InputError, option_context, unknown
from npi_exact.report.document import Document, Heading, Paragraph
from npi_exact.report.tables import Table
from npi_exact.verify.quantities import (
    accuracy,
    censoring,
    compare,
    promise,
    reproducibility,
    roc,
    section_two,
    select,
    totals,
)
from npi_exact.verify.quantities import map as maps
from npi_exact.verify.quantities.quantity import Quantity, by_bound

QuantityNames: TypeAlias = str | Iterable[str] | None

QUANTITIES: dict[str, Quantity] = {
    quantity.name: quantity
    for module in (
        section_two,
        compare,
        totals,
        roc,
        accuracy,
        promise,
        maps,
        select,
        reproducibility,
        censoring,
    )
    for declared in module.QUANTITIES
    for quantity in by_bound(declared)
}


@option_context("quantities")
def patterns_of(names: QuantityNames, former: Iterable[str] = ()) -> list[str]:
    """The names as a list, in which `*` stands for any text. Each must fit some quantity."""
    if names is None:
        return ["*"]
    patterns = [str(name).strip() for name in comma_list(names, "quantities")]
    if not patterns:
        raise InputError("the list of quantities is empty")
    for pattern in unmatched(patterns, [*QUANTITIES, *former]):
        raise unknown("quantity", pattern, QUANTITIES)
    return patterns


def unmatched(patterns: list[str], names: Collection[str]) -> list[str]:
    return [p for p in patterns if not any(fnmatchcase(name, p) for name in names)]


def matching(patterns: list[str]) -> list[Quantity]:
    return [q for name, q in QUANTITIES.items() if any(fnmatchcase(name, p) for p in patterns)]


def listing(quantities: Iterable[Quantity]) -> Document:
    """Each quantity's definition and inputs, and then what each input means."""
    document: Document = []
    inputs: dict[str, list[str]] = {}
    for quantity in quantities:
        headers = ", ".join(column.header for column in quantity.inputs)
        document += [
            Heading(quantity.name),
            Paragraph(quantity.definition),
            Paragraph(f"Inputs: {headers}."),
        ]
        inputs |= {c.header: [c.header, c.keyword, c.meaning] for c in quantity.inputs}
    return [*document, Table(["Column", "Keyword", "Meaning"], list(inputs.values()), "lll")]
