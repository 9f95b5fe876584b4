"""The one error that bad input raises."""

import difflib
from collections.abc import Collection, Iterable
from itertools import islice


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the value."""


def shown(value: object) -> str:
    """A user's value for a message: quoted if it is text, on one line, and short."""
    try:
        text = repr(str(value)) if isinstance(value, str) else " ".join(str(value).split())
    except ValueError:  # str refuses integers of over 4,300 digits
        return "a number with thousands of digits"
    return text if len(text) <= 70 else f"{text[:45]}...{text[-15:]}"


def listed(values: Iterable[object], most: int = 20) -> str:
    first = [shown(value) for value in islice(values, most + 1)]
    return ", ".join(first[:most] + ["..."] * (len(first) > most))


def unknown(kind: str, name: object, known: Collection[str]) -> InputError:
    """The error for a name that is not among the `known` ones, with its near matches."""
    folded = {candidate.casefold(): candidate for candidate in islice(known, 10_000)}
    close = difflib.get_close_matches(str(name).casefold(), folded, cutoff=0.65)
    near = [folded[match] for match in close]
    hint = f"choose from {listed(known)}"
    if near:
        choices = f" Or {hint}" if len(near) < len(known) <= 6 else ""
        hint = f"did you mean {' or '.join(map(shown, near))}?{choices}"
    return InputError(f"unknown {kind} {shown(name)}; {hint}")


def one_of(kind: str, name: object, known: Collection[str]) -> str:
    if not isinstance(name, str) or name not in known:
        raise unknown(kind, name, known)
    return name
