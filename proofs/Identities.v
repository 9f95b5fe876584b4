(** * Sums, monotonicity and symmetry of Eq. (2) and Eq. (3) *)

From NPI Require Export Multichoose.

(** ** Sums *)

(** The terms of Eq. (3) sum to 1 over i = 0, ..., m. *)
Theorem exactly_sums_to_one n m k : k <= n.+1 ->
  \sum_(0 <= i < m.+1) exactly n m k i = total n m.
Proof.
by move=> kn; rewrite (sum_exactly_spreads n k 0 m) // spreads_all subnKC // total_multichoose.
Qed.

(** The edge conventions agree with the sum of Eq. (3). *)
Theorem at_least_is_sum n m k v : k <= n.+1 -> v <= m ->
  at_least n m k v = \sum_(v <= i < m.+1) exactly n m k i.
Proof.
move=> kn; case: v => [_|v /subnKC <-]; first by rewrite exactly_sums_to_one.
move: (m - _) => d; rewrite /at_least sum_exactly_spreads // ltnNge leq_addr /=.
case: eqP => [->|_]; first by rewrite spreads_none_inside.
case: ltnP => // nk; have -> : k = n.+1 by lia.
by rewrite subnn spreads_none_outside total_multichoose.
Qed.

(** One more interval adds one value of Eq. (2): T(k + 1) = T(k) + q(k + 1). *)
Theorem at_least_step n m k v : k <= n -> 0 < v <= m ->
  at_least n m k.+1 v = at_least n m k v + order_statistic n m v k.+1.
Proof.
move=> kn /andP[v0 vm]; rewrite !at_least_is_sum ?(leqW kn) //.
case: v v0 vm => // v _ /subnKC <-.
rewrite !sum_exactly_spreads ?(leqW kn) // spreads_step subSS subSn //.
by rewrite -order_statistic_multichoose subnKC.
Qed.

(** T(k) = q(1) + ... + q(k): the sums of Eq. (6, 7, 15, 16) are Eq. (3). *)
Theorem at_least_sums_order_statistics n m k v : k <= n.+1 -> 0 < v <= m ->
  at_least n m k v = \sum_(1 <= j < k.+1) order_statistic n m v j.
Proof.
move=> + vm; elim: k => [_|k IH kn].
  by rewrite big_geq // at_least_no_interval //; lia.
by rewrite big_nat_recr //= -IH ?at_least_step // ltnW.
Qed.

(** Eq. (2) sums to 1 over the intervals j = 1, ..., n + 1. *)
Theorem order_statistic_sums_to_one n m r : 0 < r <= m ->
  \sum_(1 <= j < n.+2) order_statistic n m r j = total n m.
Proof.
by move=> rm; rewrite -at_least_sums_order_statistics // at_least_every_interval //; lia.
Qed.

(** Eq. (3) for one future observation is k / (n + 1), the assumption A(n). *)
Theorem one_future_observation n k : k <= n.+1 ->
  at_least n 1 k 1 = k /\ total n 1 = n.+1.
Proof.
move=> kn; rewrite at_least_is_sum // big_nat1 /exactly /total.
by rewrite subnn bin0 muln1 addnK bin1 addn1 binSn.
Qed.

(** ** Monotonicity *)

(** Eq. (2) is never 0. *)
Lemma order_statistic_positive n m r j : 0 < r -> 0 < order_statistic n m r j.
Proof. by move=> r0; rewrite muln_gt0 !bin_gt0; lia. Qed.

(** Eq. (3) is at most 1. *)
Theorem at_least_at_most_one n m k v : at_least n m k v <= total n m.
Proof.
rewrite /at_least; case: eqP => // _; case: ltnP => // /leqW vm.
case: eqP => // _; case: ltnP => // kn.
by rewrite -(exactly_sums_to_one n m k) ?(leqW kn) // (big_cat_nat _ _ _ (leq0n v) vm) leq_addl.
Qed.

(** Eq. (3) rises with k, edges included. *)
Theorem at_least_rises n m v k k' : k <= k' -> at_least n m k v <= at_least n m k' v.
Proof.
apply: (@homo_leq _ (fun k => at_least n m k v) leq leqnn leq_trans) => {k'} {}k.
case: (leqP v m) => vm; last by rewrite at_least_too_many.
case: (leqP n k) => nk.
  by rewrite (at_least_every_interval n m k.+1) // at_least_at_most_one.
by case: v vm => // v vm; rewrite at_least_step ?leq_addr // ltnW.
Qed.

(** Eq. (3) rises strictly with k until every interval is in. *)
Theorem at_least_rises_strictly n m v k k' : 0 < v <= m -> k <= n -> k < k' ->
  at_least n m k v < at_least n m k' v.
Proof.
move=> vm kn /(at_least_rises n m v); rewrite at_least_step //.
by have := order_statistic_positive n m v k.+1; lia.
Qed.

(** Eq. (3) falls with v, edges included. *)
Theorem at_least_falls n m k v v' : v <= v' -> at_least n m k v' <= at_least n m k v.
Proof.
case: v => [_|v]; first exact: at_least_at_most_one.
move=> vv; case: (leqP v' m) => vm; last by rewrite at_least_too_many.
have reachable := leq_trans vv vm.
case: (leqP k n) => kn; last by rewrite !at_least_every_interval.
by rewrite !at_least_is_sum ?(leqW kn) // (big_cat_nat _ _ _ vv (leqW vm)) leq_addl.
Qed.

(** ** Symmetry *)

(** Eq. (2) is unchanged when ranks and intervals are both counted from the top. *)
Theorem order_statistic_reflection n m r j : 0 < r <= m -> 0 < j <= n.+1 ->
  order_statistic n m r j = order_statistic n m (m.+1 - r) (n.+2 - j).
Proof.
case: r => // c /= /subnKC <-; case: j => // a /=; rewrite ltnS => /subnKC <-.
move: (m - _) (n - _) => d b; rewrite order_statistic_multichoose.
have -> : (c.+1 + d).+1 - c.+1 = d.+1 by lia.
have -> : (a + b).+2 - a.+1 = b.+1 by lia.
by rewrite [a + b]addnC addSnnS [c + _]addnC order_statistic_multichoose mulnC.
Qed.

(** The sums of Eq. (8, 9, 19, 20), over the top k intervals for the rank
    m - v + 1, are Eq. (3) too. *)
Theorem at_least_sums_from_top n m k v : k <= n.+1 -> 0 < v <= m ->
  at_least n m k v = \sum_(n.+2 - k <= j < n.+2) order_statistic n m (m - v + 1) j.
Proof.
move=> + vm; elim: k => [_|k IH kn].
  by rewrite big_geq // at_least_no_interval //; lia.
rewrite at_least_step // IH 1?ltnW // order_statistic_reflection // addnC.
rewrite [RHS]big_ltn; last by lia.
by congr (order_statistic _ _ _ _ + \sum_(_ <= j < _) _); lia.
Qed.

(** Either at least v fall in the k intervals, or at least m - v + 1 fall in the
    others. The two values of Eq. (3) sum to 1. *)
Theorem at_least_complement n m k v : k <= n.+1 -> 0 < v <= m ->
  at_least n m k v + at_least n m (n.+1 - k) (m - v + 1) = total n m.
Proof.
move=> kn vm; rewrite at_least_sums_from_top // at_least_sums_order_statistics; try lia.
rewrite addnC -subSn // -big_cat_nat ?order_statistic_sums_to_one //; lia.
Qed.
