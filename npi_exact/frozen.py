"""Containers that cannot change, for studies and results. Unlike `MappingProxyType` they pickle."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import field
from functools import partial
from typing import Any, ParamSpec, TypeVar, cast

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")
_Arguments = ParamSpec("_Arguments")


class FrozenMapping(Mapping[_Key, _Value]):
    def __init__(self, items: Mapping[_Key, _Value]) -> None:
        self._items = dict(items)

    def __getitem__(self, key: _Key) -> _Value:
        return self._items[key]

    def __iter__(self) -> Iterator[_Key]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return repr(self._items)


def freeze(value: Any) -> Any:
    """Nested dicts and lists as frozen mappings and tuples."""
    if isinstance(value, Mapping):
        return FrozenMapping({key: freeze(item) for key, item in value.items()})
    return tuple(map(freeze, value)) if isinstance(value, list) else value


def thaw(value: Any) -> Any:
    """The reverse of `freeze`, as a copy."""
    if isinstance(value, Mapping):
        return {key: thaw(item) for key, item in value.items()}
    return list(map(thaw, value)) if isinstance(value, tuple) else value


def on_first_use() -> Any:
    """Declare a costly field of a frozen dataclass. It may be given as `deferred`, or is None.

    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class Row:
    ...     total: int | None = on_first_use()
    >>> Row(deferred(sum, range(5))).total, Row(3).total, Row().total
    (10, 3, None)
    """
    return field(default=_OnFirstUse(), repr=False, compare=False)


def deferred(
    work: Callable[_Arguments, _Value], *args: _Arguments.args, **keywords: _Arguments.kwargs
) -> _Value:
    """Stands for `work(*args)` until its field is first read. Then only the value is kept."""
    return cast(_Value, _Deferred(partial(work, *args, **keywords)))


class _Deferred:
    __slots__ = ("work",)

    def __init__(self, work: Callable[[], Any]) -> None:
        self.work = work

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the value, and not what it takes to work that out."""
        return _itself, (self.work(),)


def _itself(value: _Value) -> _Value:
    return value


class _OnFirstUse:
    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, row: object, value: Any) -> None:
        vars(row)[self._name] = None if value is self else value

    def __get__(self, row: object, owner: type) -> Any:
        if row is None:
            return self
        value = vars(row)[self._name]
        if isinstance(value, _Deferred):
            value = vars(row)[self._name] = value.work()
        return value
