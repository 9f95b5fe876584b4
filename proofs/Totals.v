(** * Correct diagnoses: one group's bounds, and totals of independent tests

    With the worst and best points of Stretches.v, Ends.v applies to any event that
    moves one way with each group's number of correct diagnoses. The totals are those
    of Alabdulhadi, Coolen and Coolen-Maturi (2019). *)

From NPI Require Export Stretches.

Set Implicit Arguments.
Unset Strict Implicit.

(** The terms of Eq. (3), as a table. *)
Definition count_table n m k := [seq (i, exactly n m k i) | i <- iota 0 m.+1].

Lemma count_distribution n m (chosen : pred nat) :
  distribution (orderings n m) (future_in chosen) (count_table n m (count chosen (iota 1 n.+1))).
Proof.
apply: (distribution_by_key (key := future_in chosen) (value := id)) => [|o|i].
- exact: iota_uniq.
- rewrite orderings_complete mem_iota -size_intervals ltnS => /andP[_ /eqP <-].
  by rewrite count_size.
by rewrite mem_iota => /andP[_ im]; apply: counting_gives_exactly.
Qed.

(** A weighted total of one number from each of some samples. *)
Definition weighted samples (chosen : pred nat) (weight : nat -> nat) (counts : seq nat) :=
  sumn [seq weight g * nth 0 counts g | g <- iota 0 samples & chosen g].

Lemma weighted_rises samples (chosen : pred nat) weight f f' :
  (forall g, g < samples -> chosen g -> f g <= f' g) ->
  weighted samples chosen weight (mkseq f samples) <=
  weighted samples chosen weight (mkseq f' samples).
Proof.
move=> more; rewrite /weighted !sumnE !big_map !big_filter big_seq_cond [X in _ <= X]big_seq_cond.
apply: leq_sum => g; rewrite mem_iota => /andP[gs /(more g gs)].
by rewrite !nth_mkseq //; apply: leq_mul.
Qed.

Section Totals.

(** A sample is one group's results on one test. [ours] are those of the first test. *)
Variables (S : scale) (samples : nat) (data : nat -> seq S) (m : nat -> nat).
Variables (stretch_of : nat -> stretch S) (ours : pred nat).
Hypothesis ordered : forall g, g < samples -> in_order (data g).
Hypothesis cut : forall g, g < samples -> well_cut (stretch_of g).

Let n g := size (data g).
Let lies g := in_interval (data g).

(** Each sample's number of correct diagnoses. *)
Definition correct_counts (v : nat -> seq S) :=
  mkseq (fun g => count (is_correct (stretch_of g)) (v g)) samples.

(** The lower probability takes our groups at their lower k and the others at their
    upper k. The upper probability does the reverse. *)
Definition count_tables (b : bound) :=
  mkseq (fun g => count_table (n g) (m g) (intervals_for (ours g == b) (stretch_of g) (data g)))
        samples.

(** Any event that rises with our counts and falls with the others. *)
Theorem bounds_of_counts b (verdict : pred (seq nat)) :
  (forall f f', (forall g, g < samples -> if ours g then f g <= f' g else f' g <= f g) ->
     verdict (mkseq f samples) -> verdict (mkseq f' samples)) ->
  has_bound samples n m lies b (fun v => verdict (correct_counts v))
    (mass_of (count_tables b) verdict).
Proof.
move=> rising.
pose better g x y := let ok := is_correct (stretch_of g) in
  if ours g then ok x ==> ok y else ok y ==> ok x.
pose extreme b g j := deciding (ours g == b) (stretch_of g) (edge (data g) j.-1) (edge (data g) j).
pose statistic g := count (is_correct (stretch_of g)).
apply: (@bound_from_tables _ _ _ _ _ better extreme b _ statistic).
- move=> side g j gs _; rewrite /better /extreme /=.
  have := deciding_decides (ours g == side) (cut gs) (edge_rises (ordered gs) (leq_pred j)).
  by case: (ours g) side => -[].
- move=> v w more; apply: rising => g /more; rewrite /better.
  by case: (ours g); elim: (v g) (w g) => [|x xs IH] [|y ys] //= /andP[+ /IH];
    do 2!case: (is_correct _ _) => /=; lia.
move=> g gs f; rewrite -deciding_intervals ?ordered ?cut // -count_distribution.
by apply: eq_bigr => o _; rewrite /statistic count_map.
Qed.

(** Our weighted total exceeds theirs by at least [lead]. *)
Definition leads_by weight lead counts :=
  weighted samples (predC ours) weight counts + lead <= weighted samples ours weight counts.

(** The bounds of independent totals, for any number of groups of any kind. *)
Theorem independent_totals b weight lead :
  has_bound samples n m lies b (fun v => leads_by weight lead (correct_counts v))
    (mass_of (count_tables b) (leads_by weight lead)).
Proof.
apply: bounds_of_counts => f f' more; rewrite /leads_by.
have ours_rise := @weighted_rises samples ours weight f f'.
have theirs_fall := @weighted_rises samples (predC ours) weight f' f.
move=> ahead; apply: leq_trans (leq_trans ahead (ours_rise _)); last by move=> g /more /[swap] ->.
by rewrite leq_add2r theirs_fall // => g /more /[swap] /negPf ->.
Qed.

End Totals.

(** Eq. (6-9, 15-20), and the outside group: at least v of m are correct. *)
Theorem group_bounds (S : scale) (data : seq S) m stretch v b :
  in_order data -> well_cut stretch ->
  has_bound 1 (fun=> size data) (fun=> m) (fun=> in_interval data) b
    (fun values => v <= count (is_correct stretch) (values 0))
    ((if b then group_upper else group_lower)
       (region_of stretch) (size data) m (count (is_correct stretch) data) v).
Proof.
move=> ordered cut; set k := (if b then group_upper else group_lower) _ _ _ _ _.
suff -> : k = mass_of (count_tables 1 (fun=> data) (fun=> m) (fun=> stretch) predT b)
                      (fun counts => v <= head 0 counts).
  apply: (@bounds_of_counts _ 1 (fun=> data) _ (fun=> stretch)) => // f f' /(_ 0 isT) /=; lia.
have -> : k = at_least (size data) m (intervals_for (true == b) stretch data) v by case: b @k.
rewrite /count_tables /mkseq [iota 0 1]/= map_cons /mass_of -deciding_intervals //.
rewrite -counting_gives_at_least sumnE big_map.
rewrite -(count_distribution _ _ _ (fun i => v <= i)) /ways -sum1_count big_mkcond.
by apply: eq_bigr => o _; case: leqP.
Qed.
