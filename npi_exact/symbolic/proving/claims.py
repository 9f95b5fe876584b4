"""Deciding a claim: small cases first, then a search for a proof, and then its check."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, combinations_with_replacement, islice, zip_longest
from typing import Any, Literal, NoReturn

import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean, BooleanAtom

from npi_exact import limits
from npi_exact.core import parsing
from npi_exact.errors import InputError, one_of, short_repr
from npi_exact.report.latex import to_latex
from npi_exact.report.text import to_text
from npi_exact.report.writers import to_markdown
from npi_exact.symbolic.proving import checker, evaluation, grammar, regions, writing
from npi_exact.symbolic.proving.checker import Claim, ProofTree
from npi_exact.symbolic.proving.evaluation import Assignment
from npi_exact.symbolic.proving.ranges import Ends, Range, parse_ranges
from npi_exact.symbolic.proving.reading import SPARE, Reader
from npi_exact.symbolic.proving.regions import Linear, OutOfReach, Region
from npi_exact.symbolic.proving.search import search

_WRITERS = {"text": to_text, "markdown": to_markdown, "latex": to_latex}
_CASES_PER_VARIABLE, _MOST_CASES, _FAR, _MOST_EDGES = 30, 3_000, 130, 3


def region_of(ranges: Sequence[Range], *expressions: Any) -> tuple[Reader, Region]:
    """The region of the ranges, and a reader for the expressions."""
    pairs = [
        (x, end) for x, first, _ in ranges if first is not None for end in _each(first, sympy.Max)
    ]
    pairs += [
        (end, x) for x, _, last in ranges if last is not None for end in _each(last, sympy.Min)
    ]
    symbols = list({span.symbol.name: span.symbol for span in ranges}.values())
    reader = Reader(symbols, [*chain(*pairs), *expressions])
    return reader, reader.rounding | {reader.at_least(*pair) for pair in pairs}


def _each(end: Any, kind: Any) -> Sequence[Any]:
    """The parts of an end that is a Max or a Min, each of which is a bound of its own."""
    return end.args if isinstance(end, kind) else [end]


@dataclass(frozen=True, repr=False)
class Proof:
    """The result of `prove`. It prints as a sentence, and has no truth value.

    Attributes
    ----------
    status : {"proved", "refuted", "undecided"}
        Whether the claim holds for all integers in the ranges, fails, or could not be decided.
    claim : SymPy relation
        The claim.
    ranges : str
        The variables' ranges. It is empty if the claim could not be read.
    cases : int
        The number of cases that were worked out exactly.
    counterexample : dict of str to int, or None
        The smallest case found in which the claim fails.
    left, right : int, Fraction or None
        The two sides there, if they are defined.
    reason : str or None
        How it fails there, or why it is undecided.
    holds_on : Proof or None
        If it fails only on an edge, the proof on the narrower `ranges` where it holds.

    Examples
    --------
    >>> import npi_exact as npi
    >>> from sympy.abc import a
    >>> result = npi.verify.prove(2**a > a**2, a=(4, None))
    >>> result.status, result.counterexample, result.holds_on.ranges
    ('refuted', {'a': 4}, 'a >= 5')
    """

    status: Literal["proved", "refuted", "undecided"]
    claim: Any
    ranges: str
    cases: int = 0
    counterexample: Assignment | None = None
    left: Any = None
    right: Any = None
    reason: str | None = None
    holds_on: "Proof | None" = None
    _inferences: tuple[ProofTree, ...] = field(default=(), compare=False)

    def __repr__(self) -> str:
        if self.status == "proved":
            return f"Proved for all integers with {self.ranges}."
        if self.counterexample is None:
            return f"Undecided: {self.reason}."
        elsewhere = "" if self.holds_on is None else f"\nIt is proved for {self.holds_on.ranges}."
        return f"Refuted at {evaluation.case_text(self.counterexample)}:\n{self.reason}.{elsewhere}"

    def __bool__(self) -> NoReturn:
        raise TypeError('ask whether its `status` is "proved"')

    def render(self, format: Literal["text", "markdown", "latex"] = "text") -> str:
        """Write the claim, the answer and each step of the proof.

        Parameters
        ----------
        format : {"text", "markdown", "latex"}, default "text"
            LaTeX is a fragment that needs the package amsmath.

        Returns
        -------
        str
            The proof's source.

        Examples
        --------
        >>> import npi_exact as npi
        >>> from sympy.abc import n
        >>> print(npi.verify.prove(2**n > n).render())  # doctest: +ELLIPSIS
        Claim: 2**n > n.
        ...
        """
        narrower = self if self.holds_on is None else self.holds_on
        answer = repr(self).replace("\n", " ")
        if narrower.status == "proved" and not narrower._inferences:
            answer += f" All {narrower.cases:,} cases were worked out exactly."
        document = writing.document(self.claim, answer, narrower._inferences)
        return _WRITERS[one_of("format", format, _WRITERS)](document)

    def _repr_markdown_(self) -> str:
        return self.render("markdown")


def prove(claim: Any, /, *, seconds: float = limits.PROOF_SECONDS, **ranges: Ends) -> Proof:
    """Prove an equation or an inequality for all integers in some ranges, or refute it.

    Parameters
    ----------
    claim : SymPy relation
        Such as ``Eq(a, b)`` or ``a <= b``, or several joined by ``&``. It may have sums, binomials,
        factorials, polynomials, powers, products, floors and ceilings, and `Piecewise`.
    seconds : float, default 5
        The processor time after which the claim is undecided.
    **ranges : (first, last), int or range
        A variable's range. An end is a number, None for no bound, or linear in other variables.
        By default n and m are at least 1, k runs over 0..n+1, s over 0..n, j over 1..n+1, and v
        and r over 1..m. So it is with a suffix, as in s1 and n1. Other variables are any integers.

    Returns
    -------
    Proof
        Its `status` is "proved", "refuted" or "undecided".

    Notes
    -----
    A claim means what SymPy gives at integers, and one that is undefined somewhere is false.
    The proof is by Gosper's and Zeilberger's algorithms, with cases and induction.

    References
    ----------
    Petkovšek, M., Wilf, H. S. and Zeilberger, D. (1996). A = B. A K Peters.

    Examples
    --------
    >>> import npi_exact as npi
    >>> from sympy import Eq, Sum, binomial
    >>> from sympy.abc import a, b, i
    >>> total = Sum(binomial(i, b), (i, b, a))
    >>> npi.verify.prove(Eq(total, binomial(a + 1, b + 1)), a=(0, None), b=(0, a))
    Proved for all integers with a >= 0, 0 <= b <= a.
    """
    if isinstance(claim, bool):
        raise InputError(
            "the claim is already True or False: write Eq(left, right) for left == right"
        )
    if not isinstance(claim, Boolean) or isinstance(claim, sympy.Symbol):
        raise InputError(f"a claim is a SymPy relation such as Eq(a, b), not {short_repr(claim)}")
    if (allowed := parsing.exact(seconds, "seconds")) <= 0:
        raise InputError(f"seconds must be positive, not {short_repr(seconds)}")
    try:
        parsed = parse_ranges(claim, ranges)
    except grammar.Unsupported as error:
        return Proof("undecided", claim, "", reason=str(error))
    return decide(claim, parsed, float(allowed))


def decide(claim: Any, ranges: Sequence[Range], seconds: float, narrows: bool = True) -> Proof:
    """Prove or refute a claim on its ranges within some seconds, or leave it undecided.

    Cases near the corner of the ranges are tried first, and then a few far ones. If none fails, a
    proof is sought, and failing that more cases are tried. If one fails and `narrows` is set, a
    proof is sought on the ranges without their edges.
    """
    proof = Proof("undecided", claim, writing.ranges_text(ranges))
    if isinstance(claim, BooleanAtom):
        reason = f"SymPy has already turned the claim into {claim}, and may have cancelled a pole"
        return replace(proof, reason=f"{reason}; build the relation with evaluate=False")
    with regions.time_limit(seconds):
        try:
            trial = _Trial(claim, ranges)
        except OutOfReach as error:
            return replace(proof, reason=f"the ranges must be linear and have a case, and {error}")
        trial.run(
            islice(trial.nearest, 1 + _CASES_PER_VARIABLE * len(ranges)), seconds / 10, stops=False
        )
        narrows &= bool(trial.failures)  # Far out, a failure is seldom confined to an edge.
        if not trial.failures and not trial.is_complete:
            trial.run(trial.far_points(_large_numbers(claim)), seconds / 20)
        if not trial.failures and not trial.is_complete:
            try:
                with regions.time_limit(0.6 * seconds):
                    inferences = checked_proofs(claim, ranges)
                return replace(proof, status="proved", cases=trial.count, _inferences=inferences)
            except OutOfReach as error:
                farther = chain.from_iterable(
                    zip_longest(trial.far_points(range(2, _FAR)), trial.nearest)
                )
                trial.run(filter(None, islice(farther, _MOST_CASES)), seconds / 5)
                proof = replace(proof, reason=f"{error}. {trial.summary()}")
        proof = replace(proof, cases=trial.count)
        if not trial.failures:
            return replace(proof, status="proved", reason=None) if trial.is_complete else proof
        case, sides = trial.failures[0]
        holds_on = _without_edges(claim, ranges, trial, seconds / 4) if narrows else None
    return Proof(
        "refuted",
        claim,
        proof.ranges,
        trial.count,
        case,
        sides.left,
        sides.right,
        sides.described(),
        holds_on,
    )


def checked_proofs(claim: Any, ranges: Sequence[Range]) -> tuple[ProofTree, ...]:
    """A proof of each of a claim's relations, as the checker has replayed it. No case is tried."""
    reader, region = region_of(ranges, claim)
    inferences = []
    for relation in claim.args if isinstance(claim, sympy.And) else [claim]:
        if not isinstance(relation, Relational) or relation.rel_op == "!=":
            raise OutOfReach("only equations and inequalities, or several joined by &, are proved")
        oriented = relation.reversed if "<" in relation.rel_op else relation
        goal = Claim(reader, region, oriented.lhs, oriented.rel_op, oriented.rhs)
        try:
            if not (proof := search(goal)):
                raise OutOfReach("no proof was found")
            inferences.append(checker.check(goal, proof))
        except RecursionError:
            raise OutOfReach("it needs too many cases") from None
    return tuple(inferences)


def _large_numbers(claim: Any) -> list[int]:
    """The values near each large number that a claim mentions, where it may well change."""
    numbers = {abs(int(number.p)) for number in claim.atoms(sympy.Rational)}
    return sorted({number + step for number in numbers if number > 5 for step in (-2, -1, 0, 1, 2)})


class _Trial:
    """Works a claim out exactly in single cases, and keeps those that pass and those that fail.

    It `is_complete` once every case of a finite region has been tried.
    """

    def __init__(self, claim: Any, ranges: Sequence[Range]) -> None:
        self._claim, self._ranges = claim, ranges
        self._reader, self._region = region_of(ranges)
        self._places = range(SPARE.stop, self._reader.size)
        # `is_empty` can miss that no point is whole, so only a point shows that there is a case.
        points = regions.points(self._region, self._places, self._reader.size)
        if regions.is_empty(self._region) or next(points, None) is None:
            raise InputError(f"there is no case with {writing.ranges_text(ranges)}")
        self._names = list(dict.fromkeys(span.symbol.name for span in ranges))
        self.nearest = self._all_points()
        self.passes: dict[tuple[int, ...], Assignment] = {}
        self.failures: list[tuple[Assignment, evaluation.Sides]] = []
        self.is_complete, self._has_gaps, self._refusal = False, False, ""

    @property
    def count(self) -> int:
        return len(self.passes) + len(self.failures)

    def _all_points(self) -> Iterator[tuple[int, ...]]:
        """Every point, nearest first. Reaching the end with none left open completes the trial."""
        yield from regions.points(self._region, self._places, self._reader.size)
        self.is_complete = bool(self.passes) and not self._has_gaps

    def far_points(self, values: Iterable[int]) -> Iterator[tuple[int, ...]]:
        """Points at which a variable has each of these values, and the others are small."""
        for value in values:
            units = [Linear.unit(x, self._reader.size) for x in self._places]
            # The last has every variable large that can be.
            everything = self._region
            for unit in units:
                if not regions.is_empty(everything | {unit - value}):
                    everything |= {unit - value}
            parts = [self._region | {unit * side - value} for unit in units for side in (1, -1)]
            for part in (*parts, everything):
                if not regions.is_empty(part):
                    yield from islice(regions.points(part, self._places, self._reader.size, 20), 1)

    def run(self, points: Iterable[tuple[int, ...]], seconds: float, stops: bool = True) -> None:
        """Try these points for at most some seconds. If it `stops`, it does so at a failure."""
        try:
            with regions.time_limit(seconds):
                sides_at = evaluation.judge(self._claim)
                for point in (point for point in points if point not in self.passes):
                    regions.check_time()
                    case = dict(zip(self._names, point[SPARE.stop :], strict=False))
                    if (sides := sides_at(case)).holds:
                        self.passes[point] = case
                    else:
                        self.failures.append((case, sides))
                    if stops and self.failures:
                        return
        except OutOfReach:  # Time is up.
            self._has_gaps = True
        except (grammar.UnusableClaim, OverflowError) as error:
            self._has_gaps, self._refusal = True, f"; a case was left open, as {error}"

    def summary(self) -> str:
        """A sentence on how many cases were tried, and within what ranges."""
        if not self.passes:
            return f"No case could be worked out{self._refusal}"
        values = ([case[name] for case in self.passes.values()] for name in self._names)
        spans = (
            f"{x} = {min(tried)}..{max(tried)}"
            for x, tried in zip(self._names, values, strict=True)
        )
        within = ", ".join(spans) + self._refusal
        return f"It holds in the {self.count:,} cases that were tried, within {within}"


def _without_edges(
    claim: Any, ranges: Sequence[Range], trial: _Trial, seconds: float
) -> Proof | None:
    """The proof on ranges that lack a few first or last values, if only there the claim fails."""
    # An edge is a range's index, with 1 for its first end or 2 for its last.
    edges = [(i, end) for i, span in enumerate(ranges) for end in (1, 2) if span[end] is not None]
    with suppress(OutOfReach, InputError):
        for count in range(1, _MOST_EDGES + 1):
            for chosen in combinations_with_replacement(edges[::-1], count):
                regions.check_time()
                steps = Counter(chosen)
                narrower = [
                    Range(x, _moved(first, steps[i, 1]), _moved(last, -steps[i, 2]))
                    for i, (x, first, last) in enumerate(ranges)
                ]
                # The narrower ranges must leave out every known failure, and keep some known
                # success.
                if _is_within(narrower, (case for case, _ in trial.failures)):
                    continue
                if _is_within(narrower, trial.passes.values()):
                    proof = decide(claim, narrower, seconds, narrows=False)
                    if proof.status != "refuted":
                        return proof if proof.status == "proved" else None
    return None


def _moved(end: Any, steps: int) -> Any:
    return None if end is None else end + steps


def _is_within(ranges: Sequence[Range], cases: Iterable[Assignment]) -> bool:
    """Whether any of the cases lies within the ranges."""
    gaps = [x - first for x, first, _ in ranges if first is not None]
    gaps += [last - x for x, _, last in ranges if last is not None]
    compiled = list(map(evaluation.compiled, gaps))
    return any(all(gap(case) >= 0 for gap in compiled) for case in cases)
