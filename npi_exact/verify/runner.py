"""Property-based tests of this package or of a user's functions, against the laws."""

import inspect
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any

import hypothesis
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import NoSuchExample

from npi_exact.core.parsing import Number, as_list, whole
from npi_exact.data.building import name_list
from npi_exact.errors import InputError, one_of, short_repr
from npi_exact.progress import tracked
from npi_exact.report.document import Document, Paragraph
from npi_exact.report.tables import Table
from npi_exact.report.text import to_text
from npi_exact.symbolic.proving.claims import Proof, prove
from npi_exact.verify import judging, reference_values
from npi_exact.verify.laws import LAWS
from npi_exact.verify.laws.law import OURS, Broken, Implementation, Law, returned_number
from npi_exact.verify.quantities import QUANTITIES
from npi_exact.verify.quantities.quantity import GridPoint, Quantity
from npi_exact.verify.strategies import shares

DEFAULT_EFFORT = 100
# The positional arguments and the keywords of each function that the laws call.
_CALLS = {
    "order_statistic": (["r"], ["n", "m", "interval"]),
    "at_least": (["v"], ["n", "m", "intervals"]),
    "bounds": (["correct"], ["n", "m", "proportions"]),
    "indication": (["a", "b"], []),
}
_POINTS = st.builds(GridPoint, st.integers(1, 12), st.integers(1, 6), shares, st.integers(1, 1000))


def _law_of_quantity(name: str, function: Callable[..., Any]) -> Law:
    """The law that a function is right on a quantity's standard rows, and on generated ones."""
    quantity = QUANTITIES[one_of("quantity", name, QUANTITIES)]
    _check_signature(name, function, [], [column.keyword for column in quantity.inputs])
    cases = _POINTS.flatmap(lambda point: st.sampled_from(quantity.rows_at(point)))
    check, examples = partial(_check, quantity), tuple(row for _, row in quantity.standard_cases())
    return Law(name, quantity.definition, cases, check, frozenset([name]), 1, examples)


def _check(quantity: Quantity, tested: Implementation, **inputs: Any) -> None:
    """Call the user's function on one row, and raise `Broken` if its answer is wrong."""
    # Code that returns floats gets its inputs as its users would type them.
    typed = {key: _copied(value, bool(tested.tolerance)) for key, value in inputs.items()}
    answer = _answer(tested.functions[quantity.name](**typed))
    problem = reference_values.Problem(quantity, inputs)
    agreement = judging.Agreement(tested.tolerance)
    if fault := judging.fault_in(answer, problem, agreement):
        mistake = fault.likely_mistake or next(
            iter(judging.suspects(problem, answer.value, agreement).explaining), None
        )
        hint = f" ({mistake})" if mistake else ""
        raise Broken(f"it gave {fault.part} {fault.printed}, not {fault.expected}{hint}")


def _copied(value: Any, in_floats: bool) -> Any:
    """A copy of an input, which the function may sort or empty: in floats, if asked."""
    if isinstance(value, list):
        return [_copied(item, in_floats) for item in value]
    return float(value) if in_floats and isinstance(value, Fraction) else value


def _answer(returned: Any) -> judging.Answer:
    """The answer in a number, or in a search's mapping of `value`, `correct` and `thresholds`."""
    parts = returned if isinstance(returned, Mapping) else {"value": returned}
    value = returned_number(parts["value"])
    printed = judging.Printed(
        judging.value_text(value), value, is_double=isinstance(parts["value"], float)
    )
    correct, thresholds = (as_list(parts.get(part, ()), part) for part in ("correct", "thresholds"))
    return judging.Answer(printed, list(map(str, correct)), list(map(str, thresholds)))


@dataclass(frozen=True)
class Outcome:
    """How one law fared.

    Attributes
    ----------
    law : Law
        The law, with its `name` and `statement`.
    cases : int
        The number of cases tried, up to the first failure.
    counterexample : dict or None
        A case on which it fails. One that Hypothesis drew has been shrunk.
    reason : str or None
        What went wrong there.
    proofs : tuple of Proof
        The answer of `prove` to each of the law's claims about the formulas. There are none if you
        pass functions. They say nothing of the Python code.

    Examples
    --------
    >>> import npi_exact as npi
    >>> (outcome,) = npi.verify.run(at_least=lambda v, n, m, intervals: 0, laws="edges").outcomes
    >>> outcome.reason
    'T(n + 1, v) is 0, not 1'
    """

    law: Law
    cases: int
    counterexample: dict[str, Any] | None = None
    reason: str | None = None
    proofs: tuple[Proof, ...] = ()


def _proof_status(outcome: Outcome) -> str:
    """The worst of the answers to a law's claims, or nothing if it has none."""
    statuses = {proof.status for proof in outcome.proofs}
    worst = next((x for x in ("refuted", "undecided", "proved") if x in statuses), "")
    return "proved in part" if worst == "proved" and outcome.law.part else worst


def _proof_notes(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """What the column of proofs means, and what it leaves out."""
    for outcome in outcomes:
        name, status = outcome.law.name, _proof_status(outcome)
        if status == "proved in part":
            yield f"For {name}, the proof covers {outcome.law.part}."
        elif status == "undecided":
            reason = next(proof.reason for proof in outcome.proofs if proof.status == status)
            yield f"For {name}, a claim about the formulas is undecided: {reason}."
    if any(_proof_status(outcome).startswith("proved") for outcome in outcomes):
        yield (
            '"Proved" means that this run proved the law of the formulas in npi.symbolic, for all'
            " n and m. The Python code is only tested, on the cases counted."
        )


@dataclass(frozen=True)
class Verification:
    """The result of `run`. Print it for a table of the laws.

    Attributes
    ----------
    outcomes : tuple of Outcome
        One for each law that was tried.
    broken : dict of str to Outcome
        Those of the laws that do not hold, by name.

    Examples
    --------
    >>> import npi_exact as npi
    >>> result = npi.verify.run(laws="conjugacy", effort=5)
    >>> [outcome.law.name for outcome in result.outcomes], result.broken
    (['conjugacy'], {})
    """

    outcomes: tuple[Outcome, ...]

    @property
    def broken(self) -> dict[str, Outcome]:
        """The laws that do not hold, by name."""
        return {outcome.law.name: outcome for outcome in self.outcomes if outcome.reason}

    def __str__(self) -> str:
        rows = [
            [
                outcome.law.name,
                str(outcome.cases),
                "BROKEN" if outcome.reason else "holds",
                outcome.law.statement,
            ]
            for outcome in self.outcomes
        ]
        header, alignment = ["Law", "Cases", "Result", "Statement"], "lrll"
        if any(outcome.proofs for outcome in self.outcomes):
            header.insert(-1, "Formulas")
            alignment += "l"
            for row, outcome in zip(rows, self.outcomes, strict=True):
                row.insert(-1, _proof_status(outcome))
        document: Document = [Table(header, rows, alignment)]
        document += map(Paragraph, _proof_notes(self.outcomes))
        for name, outcome in self.broken.items():
            case = ", ".join(
                f"{key} = {value}" for key, value in (outcome.counterexample or {}).items()
            )
            document.append(Paragraph(f"{name} fails for {case}: {outcome.reason}."))
        holding = len(rows) - len(self.broken)
        return to_text([*document, Paragraph(f"{holding} of {len(rows)} laws hold.")])


def run(
    *,
    at_least: Callable[..., Any] | None = None,
    order_statistic: Callable[..., Any] | None = None,
    bounds: Callable[..., Any] | None = None,
    indication: Callable[..., Any] | None = None,
    tolerance: Number = 0,
    seed: int = 0,
    effort: int = DEFAULT_EFFORT,
    laws: str | Iterable[str] | None = None,
    **quantities: Callable[..., Any],
) -> Verification:
    """Try the laws on this package or, if you pass functions, those laws that concern them.

    Parameters
    ----------
    at_least : callable, optional
        Equation (3), called as ``f(v, n=, m=, intervals=)``.
    order_statistic : callable, optional
        Equation (2), called as ``f(r, n=, m=, interval=)``.
    bounds : callable, optional
        The joint (lower, upper), called as ``f(correct, n=, m=, proportions=)`` with one list
        entry per group. Proportions are floats if there is a tolerance, and else fractions.
    indication : callable, optional
        Called with two `Bounds`; returns ``"strong"``, ``"weak"`` or ``"none"``.
    tolerance : number, default 0
        The relative error allowed, for functions that return floats.
    seed : int, default 0
        Picks the cases.
    effort : int, default 100
        The number of cases per law. Slow laws take a part of it.
    laws : str or iterable of str, optional
        Names from `LAWS`, to try only those.
    **quantities : callable
        Your function for any other of the `QUANTITIES`, such as ``auc_lower=f``. It is called with
        that quantity's inputs as keywords, and held to the exact values.

    Returns
    -------
    Verification
        Each law's outcome, with a counterexample if it is broken.

    Notes
    -----
    This is property-based testing: Hypothesis draws the cases, and shrinks one that fails. If you
    pass no function, each law's claims about the formulas in `symbolic` go to `prove` as well.

    Examples
    --------
    >>> import npi_exact as npi
    >>> result = npi.verify.run(at_least=lambda v, n, m, intervals: 0, laws="conjugacy")
    >>> result.broken["conjugacy"].counterexample
    {'n': 1, 'm': 1, 'k': 1, 'v': 1}
    """
    passed = dict(zip(_CALLS, (order_statistic, at_least, bounds, indication), strict=True))
    theirs = {name: function for name, function in passed.items() if function is not None}
    for name, function in theirs.items():
        _check_signature(name, function, *_CALLS[name])
    own_laws = [_law_of_quantity(name, function) for name, function in quantities.items()]
    theirs |= quantities
    allowed = judging.parse_tolerance(tolerance, "the tolerance")
    tested = Implementation({**OURS, **theirs}, allowed if theirs else Fraction(0))
    seed, effort = whole(seed, "the seed"), whole(effort, "the effort", least=1)
    named = [LAWS[one_of("law", name, LAWS)] for name in name_list(laws)] or LAWS.values()
    chosen = [law for law in named if not theirs or theirs.keys() & law.uses] + own_laws
    if not chosen:
        raise InputError(f"none of the laws {short_repr(laws)} concerns {' or '.join(theirs)}")
    with _temporary_home():
        outcomes = (_try(law, tested, seed, effort) for law in tracked(chosen))
        return Verification(tuple(outcomes if theirs else map(_with_proofs, outcomes)))


def _with_proofs(outcome: Outcome) -> Outcome:
    """An outcome with the proofs of its law's claims. A refuted claim breaks the law."""
    proofs = tuple(prove(claim, **ranges) for claim, ranges in outcome.law.claims())
    refuted = next((proof for proof in proofs if proof.status == "refuted"), None)
    if refuted is not None and not outcome.reason:
        reason = f"in the formulas, {refuted.reason}"
        outcome = replace(outcome, counterexample=refuted.counterexample, reason=reason)
    return replace(outcome, proofs=proofs)


@contextmanager
def _temporary_home() -> Iterator[None]:
    """Give Hypothesis a temporary folder, so that its caches do not stay in the caller's."""
    storage = storage_directory(intent_to_write=False)
    theirs: Any = getattr(storage, "path", storage)  # Older versions give the path itself.
    with tempfile.TemporaryDirectory() as home:
        set_hypothesis_home_dir(home)
        try:
            yield
        finally:
            set_hypothesis_home_dir(theirs)


def _check_signature(name: str, function: Any, positional: list[str], keywords: list[str]) -> None:
    """Refuse a function that cannot be called with these arguments."""
    try:
        inspect.signature(function).bind(*positional, **dict.fromkeys(keywords))
    except (TypeError, ValueError) as error:
        call = ", ".join([*positional, *(f"{keyword}=..." for keyword in keywords)])
        raise InputError(f"{name} must take the call f({call}): {error}") from None


def _try(law: Law, tested: Implementation, seed: int, effort: int) -> Outcome:
    """Try a law on its examples and then on generated cases, and shrink any failure."""
    cases = 0
    failures: dict[str, str] = {}

    def fails(case: dict[str, Any]) -> bool:
        nonlocal cases
        # The calls that shrink a failure are not counted.
        cases += not failures
        try:
            law.check(tested, **case)
        except Broken as error:
            failures[repr(case)] = str(error)
        except Exception as error:  # A crash on a valid case breaks the law too.
            failures[repr(case)] = f"it raised {type(error).__name__}: {error}"
        return repr(case) in failures

    for case in law.examples:
        if fails(case):
            return Outcome(law, cases, case, failures[repr(case)])
    # All that matters is set here, so the caller's profile changes nothing.
    settings = hypothesis.settings(
        backend="hypothesis",
        verbosity=hypothesis.Verbosity.quiet,
        max_examples=max(1, effort // law.cost),
        database=None,
        deadline=None,
        derandomize=False,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    try:
        smallest = hypothesis.find(law.cases, fails, settings=settings, random=Random(seed))
    except NoSuchExample:
        return Outcome(law, cases)
    return Outcome(law, cases, smallest, failures[repr(smallest)])
