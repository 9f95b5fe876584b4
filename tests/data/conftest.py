"""The one switch in these tests: which route reads text, Python's `csv` or Polars.

Size alone chooses the route, and a user cannot tell which was taken. So to hold both to the same
results and messages, these fixtures override the choice.
"""

import pytest

from npi_exact.data.formats import bulk, frames, records


@pytest.fixture(params=["as small", "as large"])
def either_route(request, monkeypatch):
    """Small inputs also take the route of large ones, which must give the same."""
    if request.param == "as large":
        monkeypatch.setattr(bulk, "LEAST_BYTES", 0)
        monkeypatch.setattr(bulk, "_LEAST_CELLS", 1)
        monkeypatch.setattr(bulk, "_HEAD", 0)
        monkeypatch.setattr(frames, "_LEAST_ROWS", 0)


@pytest.fixture
def polars_only(monkeypatch):
    """A file that falls back to `csv` fails the test."""
    monkeypatch.setattr(records, "body", lambda *_: pytest.fail("Polars did not split the file"))
