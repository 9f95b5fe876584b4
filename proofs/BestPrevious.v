(** * The best previous threshold moves with the next one

    For each position b of a threshold, the search wants the position a of the
    previous threshold that maximises score(a) T(F(b) - G(a)). Here T is Eq. (3)
    for the group between the two, and score(a) is the best product for the groups
    before it. This file justifies finding all these by divide and conquer. *)

From NPI Require Export LogConcavity Pruning.

(** Total positivity of order 2: pairing low with low and high with high gives at
    least the product of the crossed pairs. *)
Definition totally_positive (link : nat -> nat -> nat) :=
  forall a a' b b', a <= a' -> b <= b' -> link a b' * link a' b <= link a b * link a' b'.

(** ** The link of Eq. (17, 18) *)

(** T(F(b) - G(a)) is totally positive. If F counts the group's past observations
    up to a position, G = F + 1 gives Eq. (17), and F + 1 against F gives Eq. (18).
    A negative difference reads as 0, as in the edge conventions of Eq. (3). *)
Theorem link_totally_positive n m v F G :
  non_decreasing F -> non_decreasing G ->
  totally_positive (fun a b => at_least n m (F b - G a) v).
Proof.
move=> risesF risesG a a' b b' /risesG aa /risesF bb.
case: (leqP (F b) (G a')) => [/eqP ->|gap].
  by case: v => // v; rewrite at_least_no_interval ?muln0.
have := at_least_inner_pair n m v (F b - G a') (G a' - G a) (F b' - F b).
have -> : F b - G a' + (G a' - G a) = F b - G a by lia.
have -> : F b - G a + (F b' - F b) = F b' - G a by lia.
have -> : F b - G a' + (F b' - F b) = F b' - G a' by lia.
by rewrite mulnC.
Qed.

(** It stays so when thresholds out of order are given the value 0. [last b] is the
    last position of the previous threshold that may go with b. *)
Theorem ordered_link_totally_positive link last :
  non_decreasing last -> totally_positive link ->
  totally_positive (fun a b => if a <= last b then link a b else 0).
Proof.
move=> rises positive a a' b b' aa bb; have := rises _ _ bb.
case: (leqP a' (last b)) => ordered later; last by rewrite muln0.
by rewrite !ifT ?positive //; lia.
Qed.

(** ** Divide and conquer *)

Section BestPrevious.

(** Any totally positive link, any scores, and any list of positions for a. *)
Variables (link : nat -> nat -> nat) (score : nat -> nat) (candidates : seq nat).
Hypothesis link_positive : totally_positive link.

(** The product of Eq. (13, 14) up to the group between a and b. *)
Definition value a b := score a * link a b.

(** No candidate does better for b than the candidate a. *)
Definition best a b :=
  a \in candidates /\ forall a', a' \in candidates -> value a' b <= value a b.

(** The scores keep the total positivity. *)
Lemma value_totally_positive : totally_positive value.
Proof.
move=> a a' b b' aa bb; rewrite /value mulnACA [X in _ <= X]mulnACA.
by rewrite leq_mul ?link_positive.
Qed.

(** If there is a candidate, there is a best one. *)
Lemma best_exists a b : a \in candidates -> exists a', best a' b.
Proof.
rewrite /best; elim: candidates a => // c [_|d rest IH] _ _.
  by exists c; split=> [|a']; rewrite ?mem_head // inE => /eqP ->.
have [a [member top]] := IH d (mem_head _ _).
case: (leqP (value c b) (value a b)) => order; [exists a | exists c].
  by split=> [|a']; rewrite in_cons ?member ?orbT // => /predU1P[->|/top].
by split=> [|a']; rewrite ?mem_head // in_cons => /predU1P[->|/top]; lia.
Qed.

(** For a smaller b, no later candidate beats a best a of positive value. *)
Lemma later_is_no_better a b a' b' : best a b -> 0 < value a b ->
  b' <= b -> a' \in candidates -> a <= a' -> value a' b' <= value a b'.
Proof.
move=> [_ top] positive bb /top worse aa; rewrite -(leq_pmul2l positive).
by have := value_totally_positive a a' b' b aa bb; nia.
Qed.

(** For a larger b, no earlier candidate beats it. *)
Lemma earlier_is_no_better a b a' b' : best a b -> 0 < value a b ->
  b <= b' -> a' \in candidates -> a' <= a -> value a' b' <= value a b'.
Proof.
move=> [_ top] positive bb /top worse aa; rewrite -(leq_pmul2r positive).
by have := value_totally_positive a' a b b' aa bb; nia.
Qed.

(** A best a for b, of positive value, bounds some best a for each smaller b from
    above. *)
Theorem best_for_smaller a b b' : best a b -> 0 < value a b -> b' <= b ->
  exists2 a', a' <= a & best a' b'.
Proof.
move=> top positive bb; have [c [member above]] := best_exists a b' (proj1 top).
case: (leqP c a) => [ca|/ltnW ac]; first by exists c.
exists a => //; split=> [|a' /above /leq_trans]; first by case: top.
by apply; apply: later_is_no_better top _ _ _ _.
Qed.

(** It bounds some best a for each larger b from below. *)
Theorem best_for_larger a b b' : best a b -> 0 < value a b -> b <= b' ->
  exists2 a', a <= a' & best a' b'.
Proof.
move=> top positive bb; have [c [member above]] := best_exists a b' (proj1 top).
case: (leqP a c) => [ac|/ltnW ca]; first by exists c.
exists a => //; split=> [|a' /above /leq_trans]; first by case: top.
by apply; apply: earlier_is_no_better top _ _ _ _.
Qed.

(** If the best value for b is 0, so is every value for a smaller b, provided the
    link rises with b, as Eq. (3) does. Nothing follows for a larger b. *)
Theorem zero_for_smaller a b a' b' : (forall c, non_decreasing (link c)) ->
  best a b -> value a b = 0 -> b' <= b -> a' \in candidates -> value a' b' = 0.
Proof.
move=> rises [_ top] zero /(rises a') bb /top; rewrite zero /value.
by have := leq_mul (leqnn (score a')) bb; lia.
Qed.

End BestPrevious.

(** The two halves together, for the link of Eq. (17, 18). *)
Theorem best_previous_is_monotone n m v F G score candidates a b :
  non_decreasing F -> non_decreasing G ->
  let link a b := at_least n m (F b - G a) v in
  best link score candidates a b -> 0 < score a * link a b ->
  (forall b', b' <= b -> exists2 a', a' <= a & best link score candidates a' b') /\
  (forall b', b <= b' -> exists2 a', a <= a' & best link score candidates a' b').
Proof.
move=> risesF risesG link top positive.
have := link_totally_positive n m v F G risesF risesG.
by split=> b'; [apply: best_for_smaller | apply: best_for_larger].
Qed.
