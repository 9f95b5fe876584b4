(** * Strong and weak indications

    Two tests may have different denominators, so fractions are compared by
    cross-multiplying. By [joint_coherent], every test's bounds meet the
    conditions below. *)

From NPI Require Export Bounds.

(** a / c > b / d. *)
Definition exceeds a c b d := b * c < a * d.

(** Eq. (10, 21): the lower probability of A exceeds the upper one of B. *)
Definition strong A B := exceeds (lower A) (denominator A) (upper B) (denominator B).

(** Eq. (11, 12, 22, 23): both bounds of A exceed those of B. *)
Definition weak A B :=
  exceeds (lower A) (denominator A) (lower B) (denominator B) &&
  exceeds (upper A) (denominator A) (upper B) (denominator B).

(** The order of fractions is transitive. *)
Lemma exceeds_transitive a c b d e f :
  exceeds a c b d -> exceeds b d e f -> exceeds a c e f.
Proof.
rewrite /exceeds => ab be; have d0 : 0 < d by nia.
have f0 : 0 < f by nia.
rewrite -(ltn_pmul2l d0); rewrite -(ltn_pmul2l f0) in ab.
by have := leq_mul (leqnn c) (ltnW be); lia.
Qed.

(** Raising the larger fraction, or lowering the smaller, keeps their order. *)
Lemma exceeds_widen a a' c b b' d :
  a <= a' -> b' <= b -> exceeds a c b d -> exceeds a' c b' d.
Proof. by rewrite /exceeds; nia. Qed.

(** Eq. (10) implies Eq. (11) and (12). *)
Theorem strong_implies_weak A B : coherent A -> coherent B -> strong A B -> weak A B.
Proof.
move=> /and3P[_ a _] /and3P[_ b _] AB.
by apply/andP; split; apply: exceeds_widen AB.
Qed.

(** No test has a weak indication, Eq. (11, 12), over itself. *)
Theorem weak_irreflexive A : ~~ weak A A.
Proof. by rewrite /weak /exceeds ltnn. Qed.

(** No test has a strong indication, Eq. (10), over itself. *)
Theorem strong_irreflexive A : coherent A -> ~~ strong A A.
Proof. by move=> a; apply: contra (weak_irreflexive A); apply: strong_implies_weak. Qed.

(** Weak indications, Eq. (11, 12), chain. *)
Theorem weak_transitive A B C : weak A B -> weak B C -> weak A C.
Proof.
move=> /andP[lowerAB upperAB] /andP[lowerBC upperBC].
by apply/andP; split; [move: lowerAB lowerBC | move: upperAB upperBC]; apply: exceeds_transitive.
Qed.

(** Strong indications, Eq. (10), chain. *)
Theorem strong_transitive A B C : coherent B -> strong A B -> strong B C -> strong A C.
Proof.
move=> /and3P[_ b _] AB BC; apply: exceeds_transitive BC.
exact: exceeds_widen AB.
Qed.
