"""How Youden's index is written. Of a useless test, the lower one lies below 0."""

from fractions import Fraction

from npi_exact.output.document import Numeral
from npi_exact.output.fields import VALUE
from npi_exact.output.forms import Form, Json
from npi_exact.output.records import Number
from npi_exact.output.style import Style


def _sign(index: Fraction) -> str:
    return "-" if index < 0 else ""


def _json(index: Fraction, style: Style) -> Json:
    return {key: _sign(index) + text for key, text in VALUE.json(abs(index), style).items()}


def _text(index: Fraction, style: Style) -> Numeral:
    return Numeral(_sign(index) + style.for_people(abs(index)))


def _csv(index: Fraction, style: Style) -> float | Number:
    return (
        float(index) if style.floats else Number(f"{_sign(index)}{style.for_parsers(abs(index))}")
    )


INDEX = Form(VALUE.schema, _json, _text, _csv)
