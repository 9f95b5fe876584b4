(** * Mean and variance of the count

    The count is the number of future observations in k given intervals. Its
    distribution is given by the terms of Eq. (3). *)

From NPI Require Export Identities.

(** Weighting a term by its count turns one future observation into a past one. *)
Lemma exactly_weighted n m k i :
  i.+1 * exactly n m.+1 k i.+1 = k * exactly n.+1 m k.+1 i.
Proof.
by rewrite /exactly mulnA (multichoose_next_item k i) -mulnA subSS [n.+1 + _]addSn subSS.
Qed.

(** The same exchange in the denominator, Eq. (1). *)
Lemma total_exchange n m : n.+1 * total n.+1 m = m.+1 * total n m.+1.
Proof. by rewrite !total_multichoose multichoose_next_item. Qed.

(** The mean is m k / (n + 1). Both sides are multiplied by (n + 1) and by the
    denominator. *)
Theorem count_mean n m k : k <= n.+1 ->
  (\sum_(0 <= i < m.+1) i * exactly n m k i) * n.+1 = m * k * total n m.
Proof.
case: m => [|m] kn; first by rewrite big_nat1.
rewrite big_nat_recl //; under eq_bigr do rewrite exactly_weighted.
rewrite -big_distrr /= exactly_sums_to_one //.
by have := congr1 (muln k) (total_exchange n m); lia.
Qed.

(** The mean of i (i - 1) is m (m - 1) k (k + 1) / ((n + 1) (n + 2)). *)
Lemma count_factorial_moment n m k : k <= n.+1 ->
  (\sum_(0 <= i < m.+1) i.-1 * (i * exactly n m k i)) * (n.+1 * n.+2) =
  m * m.-1 * k * k.+1 * total n m.
Proof.
case: m => [|m] kn; first by rewrite big_nat1.
rewrite big_nat_recl //; under eq_bigr do rewrite exactly_weighted /= mulnCA.
rewrite -big_distrr /=.
have := congr1 (muln (k * n.+1)) (count_mean n.+1 m k.+1 kn).
by have := congr1 (muln (m * k * k.+1)) (total_exchange n m); lia.
Qed.

(** The square of a - b, whichever is larger. *)
Definition squared_distance a b := (a - b) ^ 2 + (b - a) ^ 2.

(** Expanding that square, with no subtraction left. *)
Lemma squared_distance_expand a b : squared_distance a b + 2 * a * b = a * a + b * b.
Proof. by rewrite /squared_distance -!mulnn; nia. Qed.

(** The variance is m k (n + 1 - k) (n + m + 1) / ((n + 1)^2 (n + 2)).
    The squared distance between i (n + 1) and m k is (n + 1)^2 (i - mean)^2, so
    both sides are multiplied by (n + 1)^2 (n + 2) and by the denominator. *)
Theorem count_variance n m k : k <= n.+1 ->
  (\sum_(0 <= i < m.+1) squared_distance (i * n.+1) (m * k) * exactly n m k i) * n.+2 =
  m * k * (n.+1 - k) * (n + m + 1) * total n m.
Proof.
move=> kn; have := count_factorial_moment n m k kn; have := count_mean n m k kn.
set first := \sum_(_ <= _ < _) _; set second := \sum_(_ <= _ < _) _.
set spread := \sum_(_ <= _ < _) _ => mean moment.
have expand : spread + 2 * m * k * n.+1 * first =
    n.+1 * n.+1 * (second + first) + m * k * (m * k) * total n m.
  rewrite -(exactly_sums_to_one n m k kn) -big_split !big_distrr -!big_split /=.
  apply: eq_bigr => i _.
  have := congr1 (muln (exactly n m k i)) (squared_distance_expand (i * n.+1) (m * k)).
  by case: i => [|i] /=; lia.
have := congr1 (muln n.+2) expand; have := congr1 (muln n.+1) moment.
have := congr1 (muln (2 * m * k * n.+2)) mean; have := congr1 (muln (n.+1 * n.+2)) mean.
have := congr1 (muln (m * k * (n + m + 1) * total n m)) (subnK kn).
move: (n.+1 - k) (total n m) first second spread {expand moment mean kn} => l t x y z.
by case: m => [|m] /=; lia.
Qed.
