(** * Spreading observations over intervals

    Binomial algebra for the other files. Eq. (2) and the terms of Eq. (3) are
    both products of two [multichoose] numbers. *)

From NPI Require Export Formulas.

(** The number of ways to spread i like items over k intervals. *)
Definition multichoose k i := 'C(k + i - 1, i).

(** Choosing a items out of a + b is choosing the other b. *)
Lemma binomial_symmetry a b : 'C(a + b, a) = 'C(a + b, b).
Proof. by rewrite -bin_sub ?leq_addr // addKn. Qed.

(** There is one way to spread nothing. *)
Lemma multichoose_no_item k : multichoose k 0 = 1.
Proof. exact: bin0. Qed.

(** There is no way to spread something over no interval. *)
Lemma multichoose_no_interval i : multichoose 0 i.+1 = 0.
Proof. by rewrite /multichoose add0n subn1 bin_small. Qed.

(** With at least one interval, the subtraction goes. *)
Lemma multichoose_binomial k i : multichoose k.+1 i = 'C(k + i, i).
Proof. by rewrite /multichoose addSn subn1. Qed.

(** Pascal's rule: the first interval is empty, or it holds an item. *)
Lemma multichoose_pascal k i :
  multichoose k.+1 i.+1 = multichoose k i.+1 + multichoose k.+1 i.
Proof. by rewrite !multichoose_binomial /multichoose addnS subn1 binS. Qed.

(** The effect of one more item. *)
Lemma multichoose_next_item k i :
  i.+1 * multichoose k i.+1 = k * multichoose k.+1 i.
Proof. by rewrite multichoose_binomial /multichoose addnS subn1 mul_bin_left addnK. Qed.

(** The effect of one more interval. *)
Lemma multichoose_next_interval k i :
  k.+1 * multichoose k.+2 i = (k.+1 + i) * multichoose k.+1 i.
Proof. by rewrite !multichoose_binomial -!binomial_symmetry -mul_bin_diag. Qed.

(** Eq. (1) spreads m observations over n + 1 intervals. *)
Lemma total_multichoose n m : total n m = multichoose n.+1 m.
Proof. by rewrite multichoose_binomial -binomial_symmetry. Qed.

(** Eq. (2), with a past and c future observations below the one in question,
    and b past and d future ones above it. *)
Lemma order_statistic_multichoose a b c d :
  order_statistic (a + b) (c.+1 + d) c.+1 a.+1 = multichoose a.+1 c * multichoose b.+1 d.
Proof.
rewrite /order_statistic addKn addSn addnS !subSS !subn0 addKn.
by rewrite !multichoose_binomial !binomial_symmetry.
Qed.

(** A term of Eq. (3) spreads i observations over the k intervals, and the rest
    over the others. *)
Lemma exactly_multichoose n m k i : k <= n.+1 ->
  exactly n m k i = multichoose k i * multichoose (n.+1 - k) (m - i).
Proof. by move=> kn; congr (_ * 'C(_, _)); lia. Qed.

(** The sum of Eq. (3) as a recursion, for k intervals inside, l outside and
    m = v + d. *)
Fixpoint spreads k l v d :=
  multichoose k v * multichoose l d + if d is e.+1 then spreads k l v.+1 e else 0.

(** The recursion gives the sum. *)
Lemma sum_exactly_spreads n k v d : k <= n.+1 ->
  \sum_(v <= i < (v + d).+1) exactly n (v + d) k i = spreads k (n.+1 - k) v d.
Proof.
move=> kn; elim: d v => [|d IH] v; rewrite big_ltn ?ltnS ?leq_addr //.
  by rewrite exactly_multichoose // addKn addn0 big_geq.
by rewrite exactly_multichoose // addKn /= -IH addSnnS.
Qed.

(** Moving one interval from outside to inside adds a single product. *)
Lemma spreads_step k l v d :
  spreads k.+1 l v.+1 d =
  spreads k l.+1 v.+1 d + multichoose k.+1 v * multichoose l.+1 d.
Proof.
elim: d v => [|d IH] v /=; last by rewrite IH !multichoose_pascal; lia.
by rewrite !multichoose_no_item multichoose_pascal; lia.
Qed.

(** With no interval inside, nothing falls inside. *)
Lemma spreads_none_inside l v d : spreads 0 l v.+1 d = 0.
Proof. by elim: d v => [|d IH] v /=; rewrite multichoose_no_interval ?IH. Qed.

(** With no interval outside, everything falls inside. *)
Lemma spreads_none_outside k v d : spreads k 0 v d = multichoose k (v + d).
Proof.
elim: d v => [|d IH] v /=; first by rewrite multichoose_no_item muln1 !addn0.
by rewrite multichoose_no_interval muln0 IH addSnnS.
Qed.

(** The whole sum counts every spread over the k + l intervals. *)
Lemma spreads_all k l d : spreads k l 0 d = multichoose (k + l) d.
Proof.
elim: k l d => [|k IH] l [|d] /=; rewrite !multichoose_no_item // mul1n.
  by rewrite spreads_none_inside addn0.
rewrite spreads_step addSnnS -IH /= !multichoose_no_item multichoose_pascal; lia.
Qed.
