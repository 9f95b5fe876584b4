(** * Log-concavity of Eq. (2) and Eq. (3)

    A sequence f is log-concave if f(k) f(k + 2) <= f(k + 1)^2. *)

From NPI Require Export Identities.

(** Each factor of Eq. (2) is log-concave in the number of intervals. *)
Lemma multichoose_log_concave k i :
  multichoose k.+1 i * multichoose k.+3 i <= multichoose k.+2 i * multichoose k.+2 i.
Proof.
rewrite -(@leq_pmul2l k.+2) // mulnCA multichoose_next_interval -(@leq_pmul2l k.+1) //.
rewrite [X in _ <= X]mulnCA [k.+1 * (multichoose k.+2 i * _)]mulnA multichoose_next_interval.
by move: (multichoose _ _) (multichoose _ _) => x y; lia.
Qed.

(** Eq. (2) is log-concave in j, over the intervals 1, ..., n + 1. *)
Theorem order_statistic_log_concave n m r j : 0 < r <= m -> 0 < j < n ->
  order_statistic n m r j * order_statistic n m r j.+2 <= order_statistic n m r j.+1 ^ 2.
Proof.
case: r => // c /= /subnKC <-; case: j => // a /= /subnKC <-; move: (m - _) (n - _) => d b.
rewrite -mulnn (order_statistic_multichoose a.+2) addSnnS (order_statistic_multichoose a.+1).
rewrite addSnnS order_statistic_multichoose mulnACA [X in _ <= X]mulnACA.
by apply: leq_mul; [|rewrite mulnC]; apply: multichoose_log_concave.
Qed.

(** The relative step q(k + 1) / T(k) of Eq. (3) falls with k. *)
Lemma at_least_relative_step n m v k : 0 < v <= m -> k < n ->
  at_least n m k v * order_statistic n m v k.+2 <=
  at_least n m k.+1 v * order_statistic n m v k.+1.
Proof.
move=> vm; have v0 : 0 < v by lia.
elim: k => [|k IH] kn; first by rewrite at_least_no_interval.
have := IH (ltnW kn); rewrite (at_least_step n m k.+1 v (ltnW kn) vm).
have := order_statistic_log_concave n m v k.+1 vm kn; rewrite -mulnn.
have := order_statistic_positive n m v k.+1 v0.
rewrite (at_least_step n m k) //; last by lia.
move: (at_least _ _ _ _) (order_statistic _ _ _ k.+1) => t x.
move: (order_statistic _ _ _ k.+2) (order_statistic _ _ _ k.+3) => y z x0 concave previous.
rewrite -(leq_pmul2l x0).
by have := leq_mul (leqnn (t + x)) concave; have := leq_mul (leqnn y) previous; lia.
Qed.

(** Eq. (3) is log-concave in k, edges included. *)
Theorem at_least_log_concave n m v k :
  at_least n m k v * at_least n m k.+2 v <= at_least n m k.+1 v ^ 2.
Proof.
rewrite -mulnn; case: (leqP v m); last by move/at_least_too_many ->.
case: v => // v vm; case: (ltnP k n) => kn; last first.
  by rewrite !(at_least_every_interval n m _.+1) ?leq_mul ?at_least_at_most_one // ltnW.
rewrite (at_least_step n m k.+1) // [X in _ <= _ * X]at_least_step ?(ltnW kn) //.
by rewrite !mulnDr mulnC leq_add2l at_least_relative_step.
Qed.

(** Eq. (3) is positive as soon as there is one interval. *)
Lemma at_least_positive n m v k : v <= m -> 0 < k -> 0 < at_least n m k v.
Proof.
case: v => [_ _|v vm k0]; first exact: total_positive.
by have := at_least_rises_strictly n m v.+1 0 k vm isT k0; lia.
Qed.

(** The ratio T(k + 1) / T(k) of Eq. (3) falls with k. *)
Lemma at_least_ratio_falls n m v k d : v <= m ->
  at_least n m k v * at_least n m (k + d).+1 v <=
  at_least n m k.+1 v * at_least n m (k + d) v.
Proof.
move=> vm; elim: d => [|d IH]; first by rewrite addn0 mulnC.
rewrite addnS -(leq_pmul2l (at_least_positive n m v (k + d).+1 vm isT)).
have := at_least_log_concave n m v (k + d); rewrite -mulnn.
move/(leq_mul (leqnn (at_least n m k.+1 v))).
by have := leq_mul (leqnn (at_least n m (k + d).+2 v)) IH; lia.
Qed.

(** Of two pairs of k with the same sum, the inner pair has the larger product
    of Eq. (3). *)
Theorem at_least_inner_pair n m v k d e :
  at_least n m k v * at_least n m (k + d + e) v <=
  at_least n m (k + d) v * at_least n m (k + e) v.
Proof.
case: (leqP v m) => vm; last by rewrite at_least_too_many.
elim: d k => [|d IH] k; first by rewrite addn0.
rewrite -addSnnS -(leq_pmul2l (at_least_positive n m v k.+1 vm isT)).
have := leq_mul (leqnn (at_least n m k v)) (IH k.+1).
have := leq_mul (leqnn (at_least n m (k.+1 + d) v)) (at_least_ratio_falls n m v k e vm).
by rewrite [k.+1 + e]addSn; lia.
Qed.
