"""Sentences with mathematics in them."""

import re
from collections.abc import Hashable

from npi_exact.report.document import Math, Prose, parts_of
from npi_exact.symbolic.derivations.notation import as_latex


def prose(template: str, *names: object) -> str:
    """A sentence with mathematics in it.

    The template has that between dollar signs, and a `%s` for each of the `names`, which stay text.

    >>> prose("%s has $n = 3$.", "$x$").parts
    ('$x$ has ', Math(plain='n = 3', latex='n = 3', short_parts=()), '.')
    """
    unused = iter(names)
    parts = (re.sub("%s", lambda _: str(next(unused)), part) for part in template.split("$"))
    return Prose.of(Math(p, as_latex(p)) if i % 2 else p for i, p in enumerate(parts))


def paragraph(*sentences: str) -> str:
    """Join those of the sentences that are not empty."""
    parts: list[str | Math] = [""]
    for sentence in filter(None, sentences):
        first, *rest = parts_of(sentence)
        parts[-1] = f"{parts[-1]} {first}" if any(parts) else first
        parts += rest
    return Prose.of(parts)


class Explanations:
    """The explanations that the reader has seen, so that nothing is explained twice."""

    def __init__(self) -> None:
        self._topics: set[Hashable] = set()

    def is_new(self, *topic: Hashable) -> bool:
        """Whether this is the first time that a topic comes up. Asking marks it as seen."""
        is_new = topic not in self._topics
        self._topics.add(topic)
        return is_new

    def once(self, template: str) -> str:
        """The template as `prose` the first time, and after that an empty string."""
        return prose(template) if self.is_new(template) else ""
