(** * Who is classified correctly when left out

    Leave one person out, and choose thresholds on the rest. A choice that
    classifies the person correctly then has one correct observation less in their
    group, and any other choice has as many as before. So two scores for each
    choice serve for everyone in the group, and no one needs a search of their own.
    This method is ours, not a paper's. *)

From NPI Require Export Prelude.

Section HeldOut.

(** The choices of thresholds, and those that get the person right. *)
Variables (choice : finType) (right : pred choice).

(** A choice's score on the rest if it gets the person right, and if it does not. *)
Variables A B : choice -> nat.
Hypothesis one_less : forall c, A c <= B c.

Definition score_without c := if right c then A c else B c.

(** The choice maximises the score on the rest. *)
Definition chosen_without c := forall d, score_without d <= score_without c.

(** A choice with the largest A. *)
Variable leader : choice.
Hypothesis leads : forall c, A c <= A leader.

Lemma score_between c : A c <= score_without c <= B c.
Proof. by rewrite /score_without; case: ifP; rewrite leqnn one_less. Qed.

(** Every maximiser gets the person right exactly when every choice does whose B
    reaches the largest A. *)
Theorem surely_right :
  (forall c, chosen_without c -> right c) <-> (forall c, A leader <= B c -> right c).
Proof.
split=> [sure c reaches|covered c /(_ leader) best]; last first.
  by apply: covered; move: (score_between c) (score_between leader); lia.
have [d _ best] := @arg_maxnP _ leader predT score_without isT.
have got := sure d (best^~ isT); case wrong: (right c) => //; rewrite -wrong.
apply: sure => e; apply: leq_trans (best e isT) _.
by rewrite /score_without got wrong (leq_trans (leads d)).
Qed.

(** Some maximiser gets the person right exactly when some choice with the largest A
    does, and so does every choice whose B exceeds it. *)
Theorem possibly_right :
  (exists2 c, chosen_without c & right c) <->
  (exists2 c, A c = A leader & right c) /\ (forall c, A leader < B c -> right c).
Proof.
split=> [[c best got]|[[c top got] covered]]; last first.
  exists c => // d; rewrite /score_without got top.
  by case: ifP => //; apply: contraFleq; apply: covered.
have {}best d : score_without d <= A c by have := best d; rewrite {2}/score_without got.
split=> [|d].
  by exists c => //; move: (best leader) (score_between leader) (leads c); lia.
by move: (best d) (leads c); rewrite /score_without; case: ifP => //; lia.
Qed.

End HeldOut.
