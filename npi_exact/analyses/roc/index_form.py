"""How Youden's index is written. Unlike a probability, it may lie below 0 or above 1."""

from fractions import Fraction

from npi_exact.arithmetic.decimals import fraction_text, round_ratio
from npi_exact.output.document import Numeral
from npi_exact.output.forms import Form
from npi_exact.output.records import Number
from npi_exact.output.style import Style


def _decimal(index: Fraction, digits: int) -> str:
    if index.denominator == 1:
        return str(index)
    sign = "-" if index < 0 else ""
    return f"{sign}{round_ratio(abs(index.numerator), index.denominator, digits)}"


def _text(index: Fraction, style: Style, digits: int) -> str:
    return fraction_text(index) if style.exact else _decimal(index, style.digits or digits)


INDEX = Form(
    {
        "type": "object",
        "required": ["exact", "decimal"],
        "properties": {"exact": {"type": "string"}, "decimal": {"type": "string"}},
    },
    json=lambda index, style: {
        "exact": fraction_text(index),
        "decimal": _decimal(index, style.digits or 15),
    },
    text=lambda index, style: Numeral(_text(index, style, 4)),
    csv=lambda index, style: float(index) if style.floats else Number(_text(index, style, 15)),
)
