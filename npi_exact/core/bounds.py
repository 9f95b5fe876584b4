"""A lower and an upper probability."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

from npi_exact.core import decimals, parsing
from npi_exact.core.integers import difference, exceeds, product
from npi_exact.errors import InputError, short_repr

if TYPE_CHECKING:
    import sympy

_Number_co = TypeVar("_Number_co", covariant=True)


class Interval(Protocol[_Number_co]):
    """A lower and an upper probability, of either arithmetic."""

    @property
    def lower(self) -> _Number_co: ...

    @property
    def upper(self) -> _Number_co: ...


class BoundsOf(Interval[_Number_co], Protocol[_Number_co]):
    """`Bounds`, or their sibling on the float path. Both unpack as `lower, upper`."""

    def __iter__(self) -> Iterator[_Number_co]: ...


class Bounded(Generic[_Number_co]):
    """A row that has `bounds` also has their `lower` and `upper` probability."""

    bounds: BoundsOf[_Number_co]

    @property
    def lower(self) -> _Number_co:
        return self.bounds.lower

    @property
    def upper(self) -> _Number_co:
        return self.bounds.upper


@dataclass(frozen=True, repr=False)
class Bounds:
    """The lower and upper probability of one event.

    Parameters
    ----------
    lower, upper : number
        With 0 <= lower <= upper <= 1. They mean what was typed: 0.1 is 1/10.

    Attributes
    ----------
    lower, upper : Fraction
        The lower and the upper probability.
    imprecision : Fraction
        The upper probability less the lower.

    Examples
    --------
    >>> import npi_exact as npi
    >>> bounds = npi.Bounds(0.25, 0.5)
    >>> bounds.imprecision, bounds.complement(), bounds * bounds
    (Fraction(1, 4), Bounds(lower=1/2, upper=3/4), Bounds(lower=1/16, upper=1/4))
    >>> lower, upper = bounds
    >>> f"{bounds:.3f}", f"{bounds:.0%}"
    ('[0.250, 0.500]', '[25%, 50%]')
    """

    lower: Fraction
    upper: Fraction

    def __post_init__(self) -> None:
        if type(self.lower) is not Fraction or type(self.upper) is not Fraction:
            object.__setattr__(self, "lower", parsing.exact(self.lower, "lower"))
            object.__setattr__(self, "upper", parsing.exact(self.upper, "upper"))
        lower, upper = self.lower, self.upper
        if lower.numerator < 0 or upper.numerator > upper.denominator or exceeds(lower, upper):
            given = f"{short_repr(lower)} and {short_repr(upper)}"
            raise InputError(f"bounds need 0 <= lower <= upper <= 1, not {given}")

    @property
    def imprecision(self) -> Fraction:
        """The upper probability less the lower."""
        return difference(self.upper, self.lower)

    def complement(self) -> "Bounds":
        """The bounds on the event not happening.

        Returns
        -------
        Bounds
            From 1 - upper to 1 - lower.
        """
        return Bounds(1 - self.upper, 1 - self.lower)

    def __mul__(self, other: "Bounds") -> "Bounds":
        """The bounds on two independent events both happening: Equations (4) and (5).

        Parameters
        ----------
        other : Bounds
            The bounds on the other event.

        Returns
        -------
        Bounds
            The product of the lower probabilities, and that of the upper.
        """
        if not isinstance(other, Bounds):
            return NotImplemented
        return Bounds(product(self.lower, other.lower), product(self.upper, other.upper))

    def to_sympy(self) -> "tuple[sympy.Rational, sympy.Rational]":
        """The bounds as SymPy numbers.

        Returns
        -------
        lower, upper : sympy.Rational
            The lower and the upper probability.
        """
        from sympy import Rational

        return Rational(self.lower), Rational(self.upper)

    def __iter__(self) -> Iterator[Fraction]:
        return iter((self.lower, self.upper))

    def __format__(self, specification: str) -> str:
        return formatted(self, specification)

    def __repr__(self) -> str:
        return f"Bounds(lower={decimals.brief(self.lower)}, upper={decimals.brief(self.upper)})"

    def _repr_latex_(self) -> str:
        return rf"$\left[{_latex(self.lower)},\ {_latex(self.upper)}\right]$"


def formatted(bounds: Interval[decimals.Roundable | Fraction], specification: str) -> str:
    """Both probabilities as `[lower, upper]`, correctly rounded to a format such as `.3f`."""
    if not specification:
        return str(bounds)
    lower, upper = map(decimals.as_decimal, (bounds.lower, bounds.upper))
    return f"[{lower:{specification}}, {upper:{specification}}]"


def _latex(p: Fraction) -> str:
    """A probability in LaTeX: its fraction if that is short, or else ten digits."""
    if p.denominator == 1:
        return str(p)
    if p.denominator < 10**30:
        return rf"\frac{{{p.numerator}}}{{{p.denominator}}}"
    digits, _, exponent = decimals.for_people(p, 10).partition("e")
    return rf"\approx {digits}" + (rf" \times 10^{{{exponent}}}" if exponent else "")
