(** * The best of several groups, and the AUC

    Z_g is the r-th smallest future value of group g. It rises with each future
    value, so Ends.v applies. The AUC is the case of two groups and m = 1.
    The bounds are those of Coolen, Coolen-Maturi and Alqifari (2018), and of
    Coolen-Maturi, Coolen-Schrijner and Coolen (2012). *)

From NPI Require Export Ends.

Set Implicit Arguments.
Unset Strict Implicit.

Section Scale.

Variable S : scale.
Implicit Types (x y : S) (v w data : seq S).

(** The r-th smallest of some values. *)
Definition smallest r v := nth top (sort le v) r.-1.

(** It is among the low points, however those are marked off, when r of the values are. *)
Lemma smallest_is_low (low : pred S) r v : (forall x y, le x y -> low y -> low x) ->
  0 < r <= size v -> low (smallest r v) = (r <= count low v).
Proof.
move=> downward; have -> : count low v = count low (sort le v).
  by rewrite -!size_filter filter_sort ?size_sort //; [apply: le_total|apply: le_trans].
rewrite /smallest -(size_sort le); case: r => // r /=.
elim: (sort le v) r (sort_sorted (@le_total S) v) => // x xs IH r /= ordered short.
case first: (low x); first by case: r short => //= r; apply/IH/(path_sorted ordered).
have above : all (predC low) xs.
  apply: sub_all (order_path_min (@le_trans S) ordered) => z /downward xz.
  exact: contraFN xz first.
move: (above); rewrite all_predC has_count -eqn0Ngt => /eqP ->.
by case: r short => //= r short; apply/negbTE/(all_nthP top above).
Qed.

Lemma smallest_below r v y : 0 < r <= size v -> le (smallest r v) y = (r <= count (le^~ y) v).
Proof. by apply: (@smallest_is_low (le^~ y)) => x z; apply: le_trans. Qed.

(** It rises with each of them. *)
Theorem smallest_rises r v w : all2 le v w -> le (smallest r v) (smallest r w).
Proof.
move=> more; have sizes : size v = size w by move: more; rewrite all2E => /andP[/eqP].
rewrite -[smallest r]/(smallest r.-1.+1); case: (ltnP r.-1 (size w)) => short; last first.
  by rewrite /smallest !nth_default ?le_refl // size_sort ?sizes.
have := le_refl (smallest r.-1.+1 w); rewrite !smallest_below ?sizes // => /leq_trans; apply.
move: (smallest _ _) => z; elim: v w more {sizes short} => [|x xs IH] [|y ys] //= /andP[xy /IH].
by apply: leq_add; case: (boolP (le y z)) => // /(le_trans xy) ->.
Qed.

(** With the values at ends of their intervals, it is at that end of its own. *)
Lemma smallest_at_end (spot : nat -> S) r o : (forall i j, i <= j -> le (spot i) (spot j)) ->
  0 < r <= count_mem Future o ->
  smallest r (map spot (intervals o)) = spot (interval_of_rank r o).
Proof.
move=> rising rm; rewrite /smallest (sorted_sort (@le_trans S)).
  by rewrite (nth_map 0) // size_intervals; lia.
apply: (homo_sorted rising); elim: (o) => //= [[]] rest IH; last by rewrite sorted_map.
rewrite /= (path_sortedE leq_trans) IH andbT.
by elim: (rest) => //= [[]] ? //= _; rewrite all_map; apply/allP.
Qed.

(** A tie is a loss for the lower probability, and a win for the upper. *)
Definition beats (b : bound) x y := if b then le y x else lt y x.

Lemma beats_more b x x' y y' : le x x' -> le y' y -> beats b x y -> beats b x' y'.
Proof.
case: b => /= xx yy; first by move/(le_trans yy)/le_trans; apply.
by apply: contra => /(le_trans xx)/le_trans; apply.
Qed.

(** The two events: all of the subset beat all other groups, or any one of it does. *)
Inductive selection := AllOf | AnyOf.

Definition selected selection b groups (subset : pred nat) (z : seq S) :=
  let wins g := all (fun h => beats b (nth top z g) (nth top z h))
                    [seq h <- iota 0 groups | ~~ subset h] in
  (if selection is AllOf then all else has) wins [seq g <- iota 0 groups | subset g].

Section Groups.

Variables (groups : nat) (data : nat -> seq S) (m r : nat -> nat) (subset : pred nat).
Hypothesis ordered : forall g, g < groups -> in_order (data g).
Hypothesis ranks : forall g, g < groups -> 0 < r g <= m g.

Let n g := size (data g).

(** The event, as one about all future values. *)
Definition is_selected selection b (v : nat -> seq S) :=
  selected selection b groups subset (mkseq (fun g => smallest (r g) (v g)) groups).

Theorem selection_rises selection b : rises groups (toward subset) (is_selected selection b).
Proof.
move=> v w more; rewrite /is_selected /selected.
set inside := filter subset _; set outside := filter _ (iota 0 groups).
set z := mkseq _ _; set z' := mkseq _ _.
have keeps g : g \in inside -> all (fun h => beats b (nth top z g) (nth top z h)) outside ->
    all (fun h => beats b (nth top z' g) (nth top z' h)) outside.
  rewrite mem_filter mem_iota => /andP[ours gs] /allP wins; apply/allP => h /[dup] /wins +.
  rewrite mem_filter mem_iota => /[swap] /andP[/negPf theirs hs]; rewrite !nth_mkseq //.
  apply: beats_more; apply: smallest_rises; first by have := more g gs; rewrite /toward ours.
  have := more h hs; rewrite /toward theirs.
  by elim: (v h) (w h) => [|x xs IH] [|y ys] //= /andP[-> /IH].
case: selection => [/allP wins|/hasP[g ours /(keeps _ ours) wins]]; last by apply/hasP; exists g.
by apply/allP => g ours; apply/keeps/wins.
Qed.

(** Group g's masses q(j) of Eq. (2), each at an end of its interval. *)
Definition masses_at_ends b g :=
  [seq (end_for data subset b g j, order_statistic (n g) (m g) (r g) j) | j <- iota 1 (n g).+1].

(** The bounds of selection, whichever way ties go. For the lower, the subset's masses
    are at their left ends and the others' at their right ends. *)
Theorem selection_bounds selection ties b :
  has_bound groups n m (fun g => in_interval (data g)) b (is_selected selection ties)
    (mass_of (mkseq (masses_at_ends b) groups) (selected selection ties groups subset)).
Proof.
apply: (bound_from_tables (statistic := fun g => smallest (r g))
  (ends_are_extremes ordered subset) (@selection_rises selection ties)) => g gs.
have rm := ranks gs.
apply: (distribution_by_key (key := interval_of_rank (r g))) => [|o listed|j].
- exact: iota_uniq.
- have := listed; rewrite orderings_complete => /andP[_ /eqP future]; split.
    rewrite mem_iota; apply: (all_nthP 0 (intervals_exist listed)).
    by rewrite size_intervals future; lia.
  rewrite smallest_at_end ?future // => i j ij; apply: edge_rises; first exact: ordered.
  by case: ifP; lia.
by rewrite mem_iota; apply: counting_gives_order_statistic.
Qed.

End Groups.

(** ** The AUC *)

(** The number of pairs of an x and a y that are so related. *)
Definition pairs (related : rel S) (xs ys : seq S) := sumn [seq count (related x) ys | x <- xs].

(** The next Y, of sample 1, beats the next X, of sample 0. *)
Definition y_beats_x b (v : nat -> seq S) := beats b (smallest 1 (v 1)) (smallest 1 (v 0)).

Definition both (xs ys : seq S) g := if g is 0 then xs else ys.

Lemma pairs_at_ends xs ys b : in_order xs -> in_order ys ->
  has_bound 2 (fun g => size (both xs ys g)) (fun=> 1) (fun g => in_interval (both xs ys g))
    b (y_beats_x b)
    (if b then pairs le (bottom :: xs) (rcons ys top) else pairs lt (rcons xs top) (bottom :: ys)).
Proof.
move=> xs_ordered ys_ordered.
have ordered g : g < 2 -> in_order (both xs ys g) by case: g.
have [test decides counted] :=
  @selection_bounds 2 (both xs ys) (fun=> 1) (fun=> 1) (pred1 1) ordered (fun _ _ => isT) AllOf b b.
exists test => [c /decides <-|].
  have same values : is_selected 2 (fun=> 1) (pred1 1) AllOf b values = y_beats_x b values.
    by rewrite /is_selected /selected /= !andbT.
  case: (b) same => same; split.
  1,2: by case=> v ? ?; exists v; rewrite // ?same // -same.
  1,2: by move=> sure v /sure; rewrite same.
have one n j : order_statistic n 1 1 j = 1.
  by rewrite /order_statistic addn0 addn1 subSS !binn.
rewrite counted /mkseq [iota 0 2]/= !map_cons /mass_of /masses_at_ends /pairs.
rewrite -!left_ends -!right_ends; case: (b); rewrite !sumnE !big_map; apply: eq_bigr => i _.
all: rewrite [_.2]/= one mul1n count_map -sumn_count !sumnE !big_map; apply: eq_bigr => j _.
all: by rewrite [_.2]/= one mul1n /selected /= !andbT.
Qed.

(** The numerators, over (n_x + 1)(n_y + 1). *)
Definition auc (b : bound) xs ys :=
  if b then pairs le xs ys + size xs + size ys + 1 else pairs lt xs ys.

(** The bounds on the next X being below the next Y. *)
Theorem auc_bounds xs ys b : in_order xs -> in_order ys ->
  has_bound 2 (fun g => size (both xs ys g)) (fun=> 1) (fun g => in_interval (both xs ys g))
    b (y_beats_x b) (auc b xs ys).
Proof.
move=> xs_ordered ys_ordered; move: (pairs_at_ends b xs_ordered ys_ordered); congr has_bound.
have on_scale data : in_order data -> all (le bottom) (rcons data top) /\ all (le^~ top) data.
  move=> ordered; split; first exact: (order_path_min (@le_trans S) ordered).
  apply/(all_nthP top) => j short; have := edge_rises ordered (leqW short).
  by rewrite /edge /= (nth_default _ (leqnn _)).
have [low_x high_x] := on_scale _ xs_ordered; have [low_y high_y] := on_scale _ ys_ordered.
rewrite /auc /pairs; case: b.
  move: low_y; rewrite /= all_count size_rcons => /eqP ->.
  elim: (xs) high_x => [|x rest IH] /=; first by lia.
  case/andP => high /IH; rewrite -[in count (le x) _]cats1 count_cat /= high.
  by move: (sumn _) (sumn _) (count _ _) (size ys) (size rest) => /=; lia.
move: low_x; rewrite all_rcons => /andP[ends].
elim: (xs) => [_|x rest IH /= /andP[low /IH ->]]; last by rewrite {1}/lt low.
by rewrite /= {1}/lt ends; elim: (ys) high_y => //= y rest IH /andP[high /IH]; rewrite {2}/lt high.
Qed.

End Scale.
