"""The one error that bad input raises, and advice that each interface words in its own way."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Self, TypeAlias

# How an interface writes an option, from its keyword and a value that may be empty.
Spelling: TypeAlias = Callable[[str, str], str]

# Characters of private use, which `short_repr` escapes in a user's own text.
_MENTION = re.compile(r"\ue000(\w+)=([^\ue001]*)\ue001")
_MOST_LISTED = 20


def option(name: str, value: str = "") -> str:
    """A mention of an option, for the text of an `Advice` or an `InputError`."""
    return f"\ue000{name}={value}\ue001"


def as_keyword(name: str, value: str) -> str:
    return f'{name}="{value}"' if value else f"{name}="


class Advice(str):
    """A sentence that may mention options. As a string, it names them as Python's keywords.

    >>> advice = Advice(f"try {option('arithmetic', 'float')}")
    >>> advice, advice.worded(lambda name, value: f"{value} {name}")
    ('try arithmetic="float"', 'try float arithmetic')
    """

    template: str

    def __new__(cls, template: str) -> Self:
        advice = super().__new__(cls, _worded(template, as_keyword))
        advice.template = template
        return advice

    def worded(self, spelling: Spelling) -> str:
        return _worded(self.template, spelling)


def _worded(template: str, spelling: Spelling) -> str:
    return _MENTION.sub(lambda mention: spelling(mention[1], mention[2]), template)


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the value.

    `option` is the keyword of the option that it concerns, if there is one.
    """

    def __init__(self, message: str) -> None:
        self.advice = Advice(message)
        mention = _MENTION.search(message)
        self.option = mention[1] if mention else None
        super().__init__(str(self.advice))


@contextmanager
def option_context(name: str) -> Iterator[None]:
    """An error raised inside concerns this option, unless it names another."""
    try:
        yield
    except InputError as error:
        error.option = error.option or name
        raise


def short_repr(value: object) -> str:
    """A user's value for a message: quoted if it is text, on one line, and short."""
    try:
        text = repr(str(value)) if isinstance(value, str) else " ".join(str(value).split())
    except ValueError:  # str refuses integers of over 4,300 digits
        return "a number with thousands of digits"
    return text if len(text) <= 70 else f"{text[:45]}...{text[-15:]}"


def listed(values: Iterable[object], most: int = _MOST_LISTED) -> str:
    """Values for a message, with commas between. Past the `most`, the rest become dots."""
    first = [short_repr(value) for value in islice(values, most + 1)]
    return ", ".join([*first[:most], "..."] if len(first) > most else first)


def unknown(kind: str, name: object, known: Collection[str]) -> InputError:
    """The error for a name that is not among the `known` ones, with its near matches."""
    folded = {candidate.casefold(): candidate for candidate in islice(known, 10_000)}
    close = difflib.get_close_matches(str(name).casefold(), folded, cutoff=0.65)
    # A name often goes on with its unit, as in CK (U/l).
    start = re.compile(re.escape(str(name).casefold()) + r"[\W_]")
    close = close or list(islice(filter(start.match, folded), 3))
    # In a list too long to be shown, a part of a name may be all that the user knows.
    if len(known) > _MOST_LISTED and (part := str(name).casefold()):
        close += islice((key for key in folded if part in key and key not in close), 3)
    near = [folded[match] for match in close]
    hint = f"choose from {listed(known)}"
    if near:
        choices = f" Or {hint}" if len(near) < len(known) <= 6 else ""
        hint = f"did you mean {' or '.join(map(short_repr, near))}?{choices}"
    return InputError(f"unknown {kind} {short_repr(name)}; {hint}")


def one_of(kind: str, name: object, known: Collection[str]) -> str:
    """The name itself if it is among the `known` ones, and otherwise an error."""
    if not isinstance(name, str) or name not in known:
        raise unknown(kind, name, known)
    return name


def check_booleans(**flags: object) -> None:
    """Refuse an option that is not True or False. NumPy's booleans pass.

    Being truthy is not enough, as the text "no" is.
    """
    for name, value in flags.items():
        is_numpy = getattr(value, "shape", None) == () and getattr(value, "dtype", None) == "bool"
        if not (isinstance(value, bool) or is_numpy):
            raise InputError(f"{option(name)} takes True or False, not {short_repr(value)}")
