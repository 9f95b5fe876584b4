import pytest

from npi_exact.data.formats import bulk, frames
from npi_exact.data.formats import bulk as texts


@pytest.fixture(params=["as small", "as large"])
def either_route(request, monkeypatch):
    """Small inputs also take the route of large ones, which must give the same."""
    if request.param == "as large":
        monkeypatch.setattr(bulk, "LEAST_BYTES", 0)
        monkeypatch.setattr(frames, "_LONG", 0)
        monkeypatch.setattr(texts, "_LEAST_CELLS", 1)
        monkeypatch.setattr(texts, "_HEAD", 0)
