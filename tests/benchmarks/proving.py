"""The prover beside SymPy, false mutants against its checker, and random claims."""

import multiprocessing
import signal
import statistics
import time
from collections import Counter
from contextlib import suppress
from unittest import mock

import sympy
from sympy.concrete.gosper import gosper_sum

import npi_exact as npi
from npi_exact.symbolic.proving import claims, regions, search
from npi_exact.symbolic.proving.grammar import UnusableClaim
from tests.benchmarks.measuring import shown, within
from tests.symbolic import fuzzing, statements
from tests.symbolic.statements import FALSE, TRUE

SYMPY_SECONDS, MUTANT_SECONDS, MUTANTS = 0.7, 0.06, 10_000
CLAIM_SECONDS, CLAIMS = 1, 6_000


def _by_gosper(side):
    def summed(node):
        found = gosper_sum(node.function, node.limits[0]) if len(node.limits) == 1 else None
        return node if found is None else found

    return side.replace(lambda node: isinstance(node, sympy.Sum), summed)


def _decide(method, claim, pipe):
    signal.setitimer(signal.ITIMER_PROF, SYMPY_SECONDS)  # Ends the process, by processor time.
    start = time.process_time()
    with suppress(Exception):  # An error is no proof.
        difference = sympy.simplify(method(claim.lhs) - method(claim.rhs), doit=False)
        if claim.func(difference, 0) is sympy.true:
            pipe.send(time.process_time() - start)


def _sympy_time(claim, ranges):
    """That of SymPy's quickest proof, if any. It is told each sign that the ranges imply."""
    signed = {}
    for x in claim.free_symbols:
        least = min(point[x.name] for point in statements.points(ranges, 3))
        sign = "positive" if least > 0 else "nonnegative"
        signed[x] = sympy.Symbol(x.name, integer=True, **{sign: True})
    claim = claim.func(*(side.subs(signed) for side in claim.args), evaluate=False)
    context, times = multiprocessing.get_context("fork"), []
    for method in (sympy.simplify, lambda side: side.doit(), _by_gosper):
        receiving, sending = context.Pipe(duplex=False)
        process = context.Process(target=_decide, args=(method, claim, sending))
        process.start()
        process.join()
        if receiving.poll():
            times.append(receiving.recv())
    return min(times, default=None)


def _our_time(claim, ranges):
    start = time.process_time()
    status = npi.verify.prove(claim, **ranges).status
    return time.process_time() - start if status == "proved" else None


def proofs():
    # SymPy imports much on first use, which should not count against each of its processes.
    sympy.simplify(_by_gosper(FALSE["alternating_at_zero"].claim.lhs))
    yield f"| Tool | Proved, of {len(TRUE)} | Median | Slowest | False accepted, of {len(FALSE)} |"
    yield "|:--|--:|--:|--:|:--|"
    other = f"SymPy {sympy.__version__}, best of three methods, {SYMPY_SECONDS} s each"
    for tool, time_of in (("`verify.prove`", _our_time), (other, _sympy_time)):
        times = [own for case in TRUE.values() if (own := time_of(*case)) is not None]
        accepted = [name for name, case in FALSE.items() if time_of(*case) is not None]
        spans = [shown(own(times)) if times else "" for own in (statistics.median, max)]
        yield f"| {tool} | {len(times)} | {' | '.join(spans)} | {', '.join(accepted) or 'none'} |"


def _outcome(claim, ranges):
    try:
        with regions.time_limit(MUTANT_SECONDS):
            claims.checked_proofs(claim, claims.parse_ranges(claim, ranges))
    except (regions.OutOfReach, UnusableClaim) as error:
        return "At the time limit" if "time limit" in str(error) else "Refused"
    except Exception:
        return "Error"
    return "Proved"


def mutants():
    """No case is tried and no premise is pruned, so only the checker stands in the way."""
    outcomes, counts = ("Proved", "Refused", "At the time limit", "Error"), Counter()
    with mock.patch.object(search, "_is_plausible", lambda goal: True):
        for mutant in statements.mutants(MUTANTS):
            outcome = _outcome(*mutant.statement)
            counts.update([(mutant.kind, outcome), ("all", outcome)])
            if outcome in ("Proved", "Error"):
                yield f"{outcome}: {mutant}\n"
    yield f"| False mutants, {MUTANT_SECONDS} s each | {' | '.join(outcomes)} |"
    yield "|:--|--:|--:|--:|--:|"
    for kind in (*statements.KINDS, "all"):
        yield f"| {kind} | {' | '.join(f'{counts[kind, own]:,}' for own in outcomes)} |"


def random_claims():
    """Only an answer that the plain evaluator confirms is a pass."""
    counts = Counter()
    for seed in range(CLAIMS):
        for tool, outcome in fuzzing.outcomes(seed, CLAIM_SECONDS).items():
            counts[tool, outcome] += 1
            if outcome == "Wrong":
                yield f"Wrong: {tool}, seed {seed}\n"
    yield f"| {CLAIMS:,} random claims, {CLAIM_SECONDS} s each | {' | '.join(fuzzing.OUTCOMES)} |"
    yield "|:--" + "|--:" * len(fuzzing.OUTCOMES) + "|"
    for tool in ("prove", "conjecture"):
        yield f"| `{tool}` | {' | '.join(f'{counts[tool, own]:,}' for own in fuzzing.OUTCOMES)} |"


def evaluation():
    n, m, k, v = sympy.symbols("n m k v")
    formula = npi.symbolic.at_least(v, n=n, m=m, intervals=k)

    def at(size):
        return lambda: npi.symbolic.evaluate(formula, n=size, m=size, k=size // 2, v=size // 3)

    yield within("`evaluate` of `at_least`, n = m = 10,000 over 1,000", at(10**4), at(1000), 150)
