"""The page of proofs says that each law tests the function beside it."""

import inspect
import re
import sys
from operator import attrgetter

import pytest

import npi_exact as npi
from tests.oracles import ROOT

PAGE = (ROOT / "docs" / "proofs.md").read_text("utf-8")
THEOREMS = [line for line in PAGE.splitlines() if re.match(r"\| \w+ \| `", line)]
CLAIMS = sorted(
    {
        (law.strip(), name)
        for *_, names, law in (line.strip("|").split("|") for line in THEOREMS)
        for name in re.findall(r"`([\w.]+)`", names)
    }
)


def reaches(law, name, monkeypatch):
    """Whether the law calls a public function, or reads an attribute of a public class."""
    owner, _, attribute = name.rpartition(".")
    seen = set()
    if owner and inspect.isclass(cls := attrgetter(owner)(npi)):
        wanted, read = attribute, cls.__getattribute__
        monkeypatch.setattr(cls, "__getattribute__", lambda it, key: seen.add(key) or read(it, key))
    else:
        wanted = inspect.unwrap(attrgetter(name)(npi)).__code__
    cost = npi.verify.LAWS[law].cost
    sys.setprofile(lambda frame, *_: seen.add(frame.f_code))
    try:
        outcome = npi.verify.run(laws=law, effort=2 * cost)
    finally:
        sys.setprofile(None)
    assert not outcome.broken
    return wanted in seen


@pytest.mark.slow
@pytest.mark.parametrize(("law", "name"), CLAIMS)
def test_the_law_reaches_the_function_beside_it(law, name, monkeypatch):
    assert reaches(law, name, monkeypatch)


def test_the_tracing_can_fail(monkeypatch):
    assert len(THEOREMS) > 20 and len(CLAIMS) > 20
    assert not reaches("edges", "order_statistic_in", monkeypatch)
    assert not reaches("bounds-are-ordered", "Performance.group_bounds", monkeypatch)
