"""The bundled data sets, with their credit. `rebuild.R` makes the real ones from source."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from npi_exact.core.parsing import as_list
from npi_exact.data.building import Names, name_list
from npi_exact.data.names import NameIndex, expand_names, match_key
from npi_exact.data.reader import read
from npi_exact.data.study import Study
from npi_exact.errors import one_of

__all__ = ["DATASETS", "Dataset", "load"]


def __dir__() -> list[str]:
    return __all__


@dataclass(frozen=True)
class Dataset:
    """A bundled data set. `DATASETS` has one for each name that `load` takes.

    Attributes
    ----------
    path : pathlib.Path
        Its CSV file.
    credit : str
        Where the data come from.
    group : str
        The column of group labels.
    order : tuple of str
        The usual groups, in order.
    tests : tuple of str
        The tests that are loaded by default.
    other_tests : tuple of str
        Those that are loaded only when named.
    decreasing : tuple of str
        The tests whose values fall from the first group to the last.
    paired : bool
        Whether a row is the same person in every test.
    censored : str or None
        If it has a column `time`: its column of status, and the labels that mean censored.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.datasets.DATASETS["dystrophy"].tests
    ('CK', 'H', 'PK', 'LD')
    """

    path: Path
    credit: str
    group: str
    order: tuple[str, ...]
    tests: tuple[str, ...]
    other_tests: tuple[str, ...] = ()
    decreasing: tuple[str, ...] = ()
    paired: bool = True
    censored: str | None = None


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
        censored="status=0,1",
    ),
    "gehan": Dataset(
        _HERE / "gehan.csv",
        "Weeks of remission in leukaemia: Freireich and others (1963); Gehan (1965).",
        group="treat",
        order=("control", "6-MP"),
        tests=("time",),
        censored="status=censored",
    ),
}


def load(
    name: Literal["example-3.1", "dystrophy", "pbc", "gehan"],
    *,
    tests: Names | None = None,
    order: str | Iterable[Any] | None = None,
    leave_out: Names = (),
    decreasing: Names = (),
    unpaired: bool = False,
    censored: str | Mapping[str, Any] | None = None,
) -> Study:
    """Load a bundled data set as a study.

    Parameters
    ----------
    name : {"example-3.1", "dystrophy", "pbc", "gehan"}
        The data set.
    tests : str or sequence of str, optional
        The tests, if not the data set's usual ones.
    order : str or sequence, optional
        The group labels in order, if not the usual ones. ``"1+2"`` merges two into one group.
    leave_out : str or iterable of str, optional
        Group labels whose rows are not used.
    decreasing : str or iterable of str, optional
        Tests whose values fall from the first group to the last, besides those known to.
    unpaired : bool, default False
        Let each test keep all its own people, whatever other results they lack.
    censored : str or mapping, optional
        For the test `time`, the labels that mean censored, if not the usual ones. In `pbc` those
        are 0 (alive) and 1 (transplanted).

    Returns
    -------
    Study
        Its `source` has the data's credit.

    Examples
    --------
    >>> import npi_exact as npi
    >>> npi.datasets.load("pbc", tests=["bili", "platelet"], order=[1, 2, 3, 4])
    <Study of 'bili', 'platelet' in groups '1', '2', '3', '4'>
    """
    dataset = DATASETS[one_of("data set", name, DATASETS)]
    typed = dataset.tests if tests is None else as_list(tests, "tests")
    # A time is no diagnostic test, so beside those no pattern fits it.
    times = ("time",) if dataset.censored and "time" not in dataset.tests else ()
    names = expand_names(
        typed, NameIndex(dataset.tests + dataset.other_tests + times), "test", times
    )
    if censored is None and "time" in map(match_key, names):
        censored = dataset.censored
    known = [test for test in names if match_key(test) in dataset.decreasing]
    study = read(
        dataset.path,
        group=dataset.group,
        order=dataset.order if order is None else order,
        tests=names,
        leave_out=leave_out,
        decreasing=known + name_list(decreasing),
        unpaired=unpaired,
        censored=censored,
    )
    source = {"dataset": name, "credit": dataset.credit, **study.source}
    return replace(study, source=source, paired=study.paired and dataset.paired)
