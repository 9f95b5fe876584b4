"""Results and rows import from the top, and show what their docstrings describe."""

import inspect
import pickle
import re
from collections.abc import Mapping

import pytest

import npi_exact as npi
from npi_exact.analyses import ANALYSES

TWO = {"A": [[1, 2, 5], [3, 4, 6]], "B": [[1, 3, 5], [2, 4, 6]]}


def is_of_the_analyses(thing):
    return getattr(thing, "__module__", "").startswith(("npi_exact.analyses", "npi_exact.stats"))


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def described(thing, section):
    """The names that a section of a numpydoc docstring lists."""
    found = re.search(rf"^{section}\n-+\n(.*?)(\n\n|\Z)", inspect.getdoc(thing), re.S | re.M)
    heads = re.findall(r"^(\w[\w, ]*?)(?: : .*)?$", found[1], re.M) if found else []
    return [name for head in heads for name in head.split(", ")]


def reachable(value):
    """The results and rows that tab completion leads to."""
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, tuple | list):
        for item in value:
            yield from reachable(item)
    elif is_of_the_analyses(type(value)):
        yield value
        yield from reachable([getattr(value, name) for name in public(value) - {"plan"}])


@pytest.fixture(scope="module")
def examples():
    results = [
        npi.compare(TWO, m=2, proportions=0.5, resample=100),
        npi.totals(TWO, m=1),
        npi.accuracy(TWO),
        npi.promise(TWO, m=2, probability=0.5),
        npi.verdict_map(TWO, m=2),
        npi.roc(TWO, fpr=0.5),
        npi.roc({"A": [[1], [2], [3]]}),
        npi.roc(npi.combine(npi.datasets.load("dystrophy")), resample=100),
        npi.select(TWO),
        npi.survival(npi.datasets.load("gehan")),
        npi.replicate(TWO),
        npi.batch([[[1, 2]], [[3, 4]]], m=1, proportions=1),
    ]
    return {type(found): found for found in reachable(results)}


def test_every_result_and_row_type_imports_from_the_top(examples):
    exported = (getattr(npi, name) for name in npi.__all__)
    assert set(examples) == {x for x in exported if isinstance(x, type) and is_of_the_analyses(x)}
    assert {"Threshold", "Reading", "Estimate", "PredictionInterval"} <= set(npi.__all__)


def test_a_pickled_row_is_plain_data(examples):
    rows = [row for row in examples.values() if not hasattr(row, "study")]
    assert len(rows) > 25
    for row in rows:
        pickled = pickle.dumps(row)
        assert b"Study" not in pickled and b"Inference" not in pickled, type(row)


def test_every_attribute_is_documented_and_none_is_hidden(examples):
    for kind, example in examples.items():
        assert set(dir(example)) == set(object.__dir__(example))
        methods = {name for name in public(example) if inspect.ismethod(getattr(example, name))}
        assert public(example) - methods == set(described(kind, "Attributes")), kind
        for name in methods - ({"count", "index"} if kind is npi.Batch else set()):
            method = getattr(example, name)
            assert described(method, "Returns"), method
            assert described(method, "Parameters") == list(inspect.signature(method).parameters)


@pytest.mark.parametrize("function", [npi.batch, *(each.run for each in ANALYSES.values())])
def test_a_docstring_has_every_parameter_and_an_example(function):
    assert described(function, "Parameters") == list(inspect.signature(function).parameters)
    (result,) = described(function, "Returns")
    assert ">>> " in function.__doc__ and ">>> " in getattr(npi, result).__doc__
