"""The bundled data sets, with their credit. `rebuild.R` makes the two real ones from source."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from npi_exact.core.parsing import several
from npi_exact.data.building import Names, name_list
from npi_exact.data.formats.sheet import choose
from npi_exact.data.names import Index, fold
from npi_exact.data.reader import read
from npi_exact.data.study import Study
from npi_exact.errors import one_of

__all__ = ["DATASETS", "Dataset", "load"]


@dataclass(frozen=True)
class Dataset:
    """A bundled file, with its usual groups and tests, and the markers that fall with disease."""

    path: Path
    credit: str
    group: str
    order: tuple[str, ...]
    tests: tuple[str, ...]
    other_tests: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    paired: bool = True


_HERE = Path(__file__).parent / "data" / "bundled"
DATASETS = {
    "example-3.1": Dataset(
        _HERE / "example-3.1.csv",
        "Artificial ranks from Example 3.1 of Alabdulhadi, Coolen-Maturi and Coolen.",
        group="group",
        order=("healthy", "diseased"),
        tests=("T1", "T2"),
        paired=False,
    ),
    "dystrophy": Dataset(
        _HERE / "dystrophy.csv",
        "Carriers of Duchenne muscular dystrophy: Cox, Johnson and Kafadar (1982);"
        " Andrews and Herzberg (1985).",
        group="status",
        order=("normal", "carrier"),
        tests=("CK", "H", "PK", "LD"),
    ),
    "pbc": Dataset(
        _HERE / "pbc.csv",
        "The Mayo Clinic trial in primary biliary cholangitis: Therneau and Grambsch (2000).",
        group="stage",
        order=("1+2", "3", "4"),
        tests=("bili", "albumin", "protime"),
        other_tests=("copper", "ast", "platelet"),
        decreasing=("albumin", "platelet"),
    ),
}


def load(
    name: str,
    *,
    tests: Names | None = None,
    order: str | Iterable[Any] | None = None,
    leave_out: Names = (),
    decreasing: Names = (),
    unpaired: bool = False,
) -> Study:
    """The study `"example-3.1"`, `"dystrophy"` or `"pbc"`. The options are those of `read`.

    `decreasing` adds to the directions that the data set knows.

    >>> load("pbc", tests=["bili", "platelet"], order=[1, 2, 3, 4])
    <Study of 'bili', 'platelet' in groups '1', '2', '3', '4'>
    """
    dataset = DATASETS[one_of("data set", name, DATASETS)]
    typed = dataset.tests if tests is None else several(tests, "tests")
    names = choose(typed, Index(dataset.tests + dataset.other_tests), "test")
    known = [test for test in names if fold(test) in dataset.decreasing]
    study = read(
        dataset.path,
        group=dataset.group,
        order=dataset.order if order is None else order,
        tests=names,
        leave_out=leave_out,
        decreasing=known + name_list(decreasing),
        unpaired=unpaired,
    )
    source = {"dataset": name, "credit": dataset.credit, **study.source}
    return replace(study, source=source, paired=study.paired and dataset.paired)
