"""The choice between exact fractions and the float path, and the types that follow from it."""

from collections.abc import Callable
from fractions import Fraction
from typing import (
    TYPE_CHECKING,
    Any,
    Generic,
    Literal,
    ParamSpec,
    Protocol,
    TypeVar,
    cast,
    overload,
)

from npi_exact.core.arithmetic import Arithmetic, ExactArithmetic
from npi_exact.thresholds.methods import ThresholdMethod

# A row's probabilities are `Fraction`s, or `Estimate`s on the float path.
if TYPE_CHECKING:
    import typing_extensions  # `typing.TypeVar` takes a default only from Python 3.13.

    P_co = typing_extensions.TypeVar("P_co", covariant=True, default=Fraction)
else:
    P_co = TypeVar("P_co", covariant=True)


def make_arithmetic(name: str) -> Arithmetic:
    """The arithmetic named "exact" or "float". The float path is imported only if asked for."""
    if name == "exact":
        return ExactArithmetic()
    from npi_exact.floats.estimates import FloatArithmetic

    return FloatArithmetic()


_Arguments = ParamSpec("_Arguments")
_Exact = TypeVar("_Exact", covariant=True)
_Approximate = TypeVar("_Approximate", covariant=True)


class _WithArithmetic(Protocol[_Arguments, _Exact, _Approximate]):
    """A function whose type of result depends on whether it is given `arithmetic="float"`."""

    @overload
    def __call__(
        self,
        data: Any,
        *,
        arithmetic: Literal["float"],
        thresholds: ThresholdMethod | None = None,
        **options: Any,
    ) -> _Approximate: ...
    @overload
    def __call__(self, *arguments: _Arguments.args, **options: _Arguments.kwargs) -> _Exact: ...


class ReturnsByArithmetic(Generic[_Exact, _Approximate]):
    """A decorator that only tells a type checker what a function returns in either arithmetic."""

    def __call__(
        self, function: Callable[_Arguments, Any]
    ) -> _WithArithmetic[_Arguments, _Exact, _Approximate]:
        return cast(Any, function)  # type: ignore[no-any-return]
