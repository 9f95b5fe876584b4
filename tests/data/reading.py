"""What the tests of reading share."""

import io
import re

import pytest

import npi_exact as npi


def read(text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    return npi.read(io.BytesIO(data), **{"group": "g", "order": "h,d", "tests": "x"} | options)


def table(healthy, diseased, separator=","):
    """The text of a file with the groups h and d, and one test x."""
    rows = [("g", "x"), *(("h", cell) for cell in healthy), *(("d", cell) for cell in diseased)]
    return "".join(f"{group}{separator}{cell}\n" for group, cell in rows)


def values(study):
    return {
        test: [[str(marker.reading(key)) for key in sorted(keys)] for keys in marker.keys]
        for test, marker in study.tests.items()
    }


def texts(data):
    return {test: [list(map(str, group)) for group in groups] for test, groups in data.items()}


def refused(*parts):
    """Expects an error that has these parts, in order."""
    return pytest.raises(npi.InputError, match=".*".join(map(re.escape, parts)))
