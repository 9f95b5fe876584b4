(** * Eq. (3) as a hypergeometric tail

    At least v future observations fall in the lowest k intervals exactly when
    at least v of the lowest v + k - 1 observations of all are future ones. *)

From NPI Require Export Identities.

(** The ways to draw from n past and m future observations and get i future
    ones. Meant for i <= draws. The denominator is ['C(n + m, draws)]. *)
Definition hypergeometric n m draws i := 'C(m, i) * 'C(n, draws - i).

(** The ways to get at least v future ones. Over its denominator, this is
    SciPy's hypergeom.sf(v - 1, n + m, m, draws). *)
Definition hypergeometric_tail n m draws v :=
  \sum_(v <= i < draws.+1) hypergeometric n m draws i.

(** ** Steps of the proof *)

(** The tail for v + k - 1 draws, as a recursion on k. *)
Fixpoint draw_ways n m v k :=
  if k is l.+1 then 'C(m, v) * 'C(n, l) + draw_ways n m v.+1 l else 0.

(** The recursion gives the tail. *)
Lemma tail_draw_ways n m v k :
  hypergeometric_tail n m (v + k) v.+1 = draw_ways n m v.+1 k.
Proof.
rewrite /hypergeometric_tail; elim: k v => [|k IH] v /=; first by rewrite addn0 big_geq.
by rewrite -IH -addSnnS big_ltn ?ltnS ?leq_addr // {1}/hypergeometric addKn.
Qed.

(** The ratio of neighbouring binomial coefficients, with no subtraction. *)
Lemma binomial_next m i : i.+1 * 'C(m, i.+1) + i * 'C(m, i) = m * 'C(m, i).
Proof.
rewrite mul_bin_left -mulnDl.
by case: (leqP i m) => [/subnK ->|/bin_small ->]; rewrite ?muln0.
Qed.

(** The effect of one more draw on the tail. *)
Lemma draw_ways_next n m v k :
  (v + k) * (draw_ways n m v k.+1 + draw_ways n m v k) =
  (n + m).+1 * draw_ways n m v k + v * 'C(m, v) * 'C(n, k).
Proof.
elim: k v => [|k IH] v; first by rewrite /=; lia.
have := congr1 (muln 'C(n, k)) (binomial_next m v).
have := congr1 (muln 'C(m, v)) (binomial_next n k).
by have := IH v.+1 => /=; lia.
Qed.

(** A binomial coefficient in factorials. *)
Lemma binomial_factorials a b : 'C(a + b, a) * (a`! * b`!) = (a + b)`!.
Proof. by rewrite -(bin_fact (leq_addr b a)) addKn. Qed.

(** What one more draw adds is a value of Eq. (2). *)
Lemma order_statistic_as_draw n m k v : k <= n -> v < m ->
  v.+1 * 'C(m, v.+1) * 'C(n, k) * total n m =
  order_statistic n m v.+1 k.+1 * ((k + v).+1 * 'C(n + m, (k + v).+1)).
Proof.
move=> /subnKC <- /subnKC <-; move: (n - _) (m - _) => b d.
rewrite order_statistic_multichoose !multichoose_binomial /total.
rewrite -(binomial_symmetry k v) -(binomial_symmetry b d); apply/eqP.
rewrite -(@eqn_pmul2r (k`! * b`! * v`! * d`!)) ?muln_gt0 ?fact_gt0 //; apply/eqP.
transitivity (k + b + (v.+1 + d))`!.
  rewrite -(binomial_factorials (k + b)) -(binomial_factorials k b).
  by rewrite -(binomial_factorials v.+1 d) factS; lia.
have -> : k + b + (v.+1 + d) = (k + v).+1 + (b + d) by lia.
rewrite -(binomial_factorials (k + v).+1) factS.
by rewrite -(binomial_factorials k v) -(binomial_factorials b d); lia.
Qed.

(** ** Results *)

(** Eq. (3) equals the hypergeometric tail for v + k - 1 draws. The two
    fractions are cross-multiplied. *)
Theorem at_least_is_hypergeometric n m k v : k <= n.+1 -> 0 < v <= m ->
  at_least n m k v * 'C(n + m, v + k - 1) =
  hypergeometric_tail n m (v + k - 1) v * total n m.
Proof.
case: v => // v + vm; rewrite addSn subn1 /= tail_draw_ways.
rewrite [v + k]addnC; elim: k => [_|k IH kn]; first by rewrite at_least_no_interval.
move/(_ (ltnW kn)): IH => IH.
rewrite at_least_step // addSn; apply/eqP; rewrite -(@eqn_pmul2l (k + v).+1) //; apply/eqP.
have := congr1 (muln (total n m)) (draw_ways_next n m v.+1 k).
have := congr1 (muln (at_least n m k v.+1)) (binomial_next (n + m) (k + v)).
have := congr1 (muln (n + m)) IH; have := congr1 (muln (k + v)) IH.
by have := order_statistic_as_draw n m k v kn vm; lia.
Qed.

(** That tail's denominator is not 0, so the fractions are truly equal. *)
Lemma hypergeometric_denominator_positive n m k v : k <= n.+1 -> v <= m ->
  0 < 'C(n + m, v + k - 1).
Proof. by rewrite bin_gt0; lia. Qed.

(** Any hypergeometric tail has at most min(n, m) + 1 terms that are not 0. *)
Theorem hypergeometric_few_terms n m draws v :
  count (fun i => 0 < hypergeometric n m draws i) (index_iota v draws.+1) <= minn n m + 1.
Proof.
rewrite -size_filter -[X in _ <= X](size_iota (draws - n)).
apply: uniq_leq_size => [|i]; first by rewrite filter_uniq ?iota_uniq.
by rewrite mem_filter mem_index_iota mem_iota muln_gt0 !bin_gt0; lia.
Qed.
