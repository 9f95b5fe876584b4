(** * The formulas

    Equation numbers in this library are those of Alabdulhadi, Coolen-Maturi and
    Coolen, "Nonparametric predictive inference for comparison of two diagnostic
    tests".

    The n past observations cut the line into intervals 1, ..., n + 1, and there
    are m future observations. Every probability about them is a whole number
    divided by [total n m]. The definitions below are those numerators, so
    "probability 1" reads "equal to [total n m]". *)

From NPI Require Export Prelude.

(** The common denominator, Eq. (1). *)
Definition total n m := 'C(n + m, n).

(** Eq. (2): the r-th smallest future observation falls in interval j.
    Meant for 1 <= r <= m and 1 <= j <= n + 1. Comments call it q(j). *)
Definition order_statistic n m r j :=
  'C(j + r - 2, j - 1) * 'C(n.+1 - j + (m - r), n.+1 - j).

(** A term of Eq. (3), with k = b - a: exactly i future observations fall in k
    given intervals. Meant for i <= m and k <= n + 1. Subtracting last makes
    C(-1, 0) equal to 1, which is what k = 0 and k = n + 1 need. *)
Definition exactly n m k i := 'C(k + i - 1, i) * 'C(n + (m - i) - k, m - i).

(** Eq. (3): at least v future observations fall in k given intervals. The edges
    are settled before the sum, in this order, so any k and v will do.
    Comments call it the tail, T(k). *)
Definition at_least n m k v :=
  if v == 0 then total n m
  else if m < v then 0
  else if k == 0 then 0
  else if n < k then total n m
  else \sum_(v <= i < m.+1) exactly n m k i.

(** The denominator of Eq. (1) is never 0. *)
Lemma total_positive n m : 0 < total n m.
Proof. by rewrite bin_gt0 leq_addr. Qed.

(** The edges of Eq. (3). Reaching a count of 0 is certain. *)
Lemma at_least_zero n m k : at_least n m k 0 = total n m.
Proof. by []. Qed.

(** A count above m is impossible. *)
Lemma at_least_too_many n m k v : m < v -> at_least n m k v = 0.
Proof. by rewrite /at_least; case: v => // v ->. Qed.

(** With no interval, a positive count is impossible. *)
Lemma at_least_no_interval n m v : 0 < v -> at_least n m 0 v = 0.
Proof. by case: v => // v _; rewrite /at_least /= if_same. Qed.

(** With every interval, any count up to m is certain. *)
Lemma at_least_every_interval n m k v : v <= m -> n < k -> at_least n m k v = total n m.
Proof. by rewrite /at_least leqNgt => /negPf ->; case: k => // k ->; case: v. Qed.
