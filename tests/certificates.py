"""Writes proofs/Certificates.v from the proofs of the laws: `python -m tests.certificates`."""

import re

from npi_exact import verify
from npi_exact.symbolic.proving import writing
from tests.oracles import ROOT

FILE = ROOT / "proofs" / "Certificates.v"
_HEAD = """\
(* Written by `python -m tests.certificates`. Do not edit it.

   Each lemma is the identity of polynomials behind a sum that telescopes in the proof of a law:
   the summand plus G(i) is G(i + 1), with their common factorials left out. It stands under the
   first law that needs it. This covers the algebra, and not the case analysis. *)

Require Import ZArith.
Local Open Scope Z_scope.
"""


def identities(law):
    for claim, ranges in law.claims():
        proof = verify.prove(claim, **ranges)
        assert proof.status == "proved", (law.name, proof)
        for inference in proof._inferences:
            yield from writing.certificates(inference)


def source():
    parts, seen = [_HEAD], set()
    for law in verify.LAWS.values():
        new = sorted(set(identities(law)) - seen)
        seen.update(new)
        for number, identity in enumerate(new, 1):
            names = " ".join(sorted(set(re.findall(r"[a-z]\w*", identity))))
            head = f"Lemma {law.name.replace('-', '_')}_{number} ({names} : Z) :"
            parts.append(f"{head}\n  {identity}.\nProof. ring. Qed.\n")
    return "\n".join(parts)


if __name__ == "__main__":
    FILE.write_text(source(), "utf-8", newline="\n")
