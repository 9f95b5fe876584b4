"""The registry. Each analysis has one folder, and nothing around them names any."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from npi_exact.assessment.declaration import Analysis

_FOLDERS = (
    "compare",
    "totals",
    "roc",
    "accuracy",
    "promise",
    "map",
    "select",
)


class _Registry(Mapping[str, Analysis]):
    """A folder is imported when it is asked for, so that a command starts quickly."""

    def __getitem__(self, name: str) -> Any:
        if name not in _FOLDERS:
            raise KeyError(name)
        return import_module(f"{__name__}.{name}").ANALYSIS

    def __iter__(self) -> Iterator[str]:
        return iter(_FOLDERS)

    def __len__(self) -> int:
        return len(_FOLDERS)


ANALYSES = _Registry()
# The paper's own, for commands that take any analysis.
DEFAULT = ANALYSES["compare"]
