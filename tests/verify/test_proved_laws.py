"""The laws' claims about the formulas, and their certificates for Coq."""

import re
from dataclasses import replace

import pytest
import sympy
from sympy.abc import k, m, n, v

from npi_exact import symbolic, verify
from tests import certificates
from tests.oracles import tail

WITH_CLAIMS = [name for name, law in verify.LAWS.items() if law.claims is not tuple]
T = symbolic.at_least(v, n=n, m=m, intervals=k)


def report(result):
    return " ".join(str(result).split())


@pytest.mark.parametrize("name", WITH_CLAIMS)
def test_the_claims_are_proved_and_a_part_is_named(name):
    result = verify.run(laws=name, effort=1)
    (outcome,) = result.outcomes
    assert {proof.status for proof in outcome.proofs} == {"proved"}
    assert all("n >= 1" in proof.ranges for proof in outcome.proofs)
    assert "The Python code is only tested" in report(result)
    is_partial = name == "log-concavity" or name.startswith("bounds-")
    assert ("proved in part" in report(result)) == is_partial
    assert ("the proof covers" in report(result)) == is_partial


def test_nothing_is_proved_of_a_users_function_or_of_a_law_about_code():
    theirs = verify.run(
        at_least=lambda v, n, m, intervals: tail(n, m, intervals, v), laws="conjugacy", effort=3
    )
    for result in (theirs, verify.run(laws="ceiling", effort=3)):
        assert result.outcomes[0].proofs == () and "proved" not in report(result).lower()


def with_claim(claim, monkeypatch):
    law = replace(verify.LAWS["edges"], claims=lambda: [(T <= 1, {}), (claim, {})])
    monkeypatch.setitem(verify.LAWS, "edges", law)
    return verify.run(laws="edges", effort=3)


def test_a_refuted_claim_breaks_the_law(monkeypatch):
    result = with_claim(T < 1, monkeypatch)
    assert result.broken["edges"].counterexample == {"n": 1, "m": 1, "k": 2, "v": 1}
    assert "BROKEN refuted" in report(result) and "proved" not in report(result).lower()


def test_an_undecided_claim_is_not_shown_as_proved(monkeypatch):
    result = with_claim(sympy.fibonacci(n) >= 1, monkeypatch)
    assert not result.broken and "holds undecided" in report(result)
    assert "holds proved" not in report(result) and '"Proved" means' not in report(result)


@pytest.mark.slow
def test_the_certificates_are_up_to_date():
    written = certificates.FILE.read_text("utf-8")
    assert written == certificates.source(), "run python -m tests.certificates"


def test_the_certificates_are_identities_until_a_coefficient_changes():
    found = re.findall(r"Z\) :\n(.*?)=(.*?)\.\nProof", certificates.FILE.read_text("utf-8"), re.S)
    assert len(found) >= 10
    for sides in found:
        left, right = (" ".join(side.split()) for side in sides)
        assert sympy.expand(f"{left} - {right}") == 0
        assert sympy.expand(f"2 * {left} - {right}") != 0
