"""Sentences with mathematics in them. Users' names stay text, whatever they look like."""

import re
from collections.abc import Hashable

# From mathematics as the text format shows it to LaTeX, in this order.
_SPELLINGS = (
    (r"_(\([^)]*\)|\w+)", r"_{\1}"),
    (r"\bA(\([^)]*\))", r"A_{\1}"),
    (r"\b(?!lower|upper|in\b|alpha|beta)[A-Za-z]{2,}\b", r"\\mathrm{\g<0>}"),
    (r"lower ([^(]+)", r"\\underline{\1}"),
    (r"upper ([^(]+)", r"\\overline{\1}"),
    (r"\b(in|alpha|beta)\b", r"\\\1"),
    (r"<=", r"\\leq"),
    (r">=", r"\\geq"),
    (r"\*", r"\\times"),
    (r"\.\.\.", r"\\ldots"),
)


def as_latex(mathematics: str) -> str:
    r"""
    >>> print(as_latex("lower P(X_(3) <= c)"), as_latex("A(n)"), as_latex("Y in I_11"))
    \underline{P}(X_{(3)} \leq c) A_{(n)} Y \in I_{11}
    """
    for plain, latex in _SPELLINGS:
        mathematics = re.sub(plain, latex, mathematics)
    return mathematics


class Prose(str):
    """Plain text that knows its `parts`, which are words and mathematics in turn."""

    parts: tuple[str, ...]


def say(template: str, *names: object) -> Prose:
    """The template has mathematics between dollar signs, and a `%s` for each of the `names`.

    >>> say("%s has $n = 3$.", "$x$").parts
    ('$x$ has ', 'n = 3', '.')
    """
    waiting = iter(names)
    return _of([re.sub("%s", lambda _: str(next(waiting)), part) for part in template.split("$")])


def parts(text: str) -> tuple[str, ...]:
    """An ordinary string is all words."""
    return text.parts if isinstance(text, Prose) else (text,)


def together(*sentences: str) -> Prose:
    """Those of the sentences that are not empty, as one paragraph."""
    found = [""]
    for sentence in filter(None, sentences):
        first, *rest = parts(sentence)
        found[-1] += f" {first}" if any(found) else first
        found += rest
    return _of(found)


def tied(words: str, tie: str) -> str:
    """With a space that does not break in `Equation (2)` and `(n = 10)`."""
    return words.replace("Equation (", f"Equation{tie}(").replace("(n = ", f"(n{tie}={tie}")


def _of(pieces: list[str]) -> Prose:
    prose = Prose("".join(pieces))
    prose.parts = tuple(pieces)
    return prose


class Told:
    """What the reader has been told already, so that nothing is explained twice."""

    def __init__(self) -> None:
        self._topics: set[Hashable] = set()

    def is_new(self, *topic: Hashable) -> bool:
        """True the first time only."""
        is_new = topic not in self._topics
        self._topics.add(topic)
        return is_new

    def once(self, template: str) -> str:
        """The sentence that `say` makes of it, or nothing if it has been said."""
        return say(template) if self.is_new(template) else ""
