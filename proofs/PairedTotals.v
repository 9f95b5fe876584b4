(** * Totals of two tests on the same people

    A person's difference is 1 if only the first test is right, -1 if only the second
    is, and otherwise 0. Hill's assumption is applied to each group's differences, on
    the scale from -1 to 1. To keep to natural numbers, a score is a difference plus 1.
    This method is ours, not a paper's. *)

From NPI Require Export Totals.

Set Implicit Arguments.
Unset Strict Implicit.

(** ** Eq. (3) for any number of kinds of interval *)

(** The orderings with given numbers of future observations in each kind of interval. *)
Theorem ways_by_kind (K : finType) n m (kind : nat -> K) (wanted : K -> nat) :
  \sum_x wanted x = m ->
  ways n m (fun o => [forall x, future_in (fun j => kind j == x) o == wanted x]) =
  \prod_x multichoose (count (fun j => kind j == x) (iota 1 n.+1)) (wanted x).
Proof.
pose event (kind : nat -> K) wanted o := [forall x, future_in (fun j => kind j == x) o == wanted x].
pose product (kind : nat -> K) js wanted :=
  \prod_x multichoose (count (fun j => kind j == x) js) (wanted x).
rewrite -/(event kind wanted) -/(product kind _ wanted).
elim/ltn_ind: n m kind wanted => n IHn; elim=> [|m IHm] kind wanted sum.
  have none x : wanted x = 0 by move: sum; rewrite (bigD1 x) //=; lia.
  rewrite /product big1 => [|x _]; last by rewrite none multichoose_no_item.
  rewrite (ways_same _ _ _ predT) => [|o].
    by rewrite /ways count_predT number_of_orderings /total addn0 binn.
  rewrite orderings_complete -size_intervals size_eq0 => /andP[_ /eqP empty].
  by apply/forallP => x; rewrite /future_in empty none.
rewrite ways_by_smallest ?addnS // [X in X + _](_ : _ = product kind (iota 2 n) wanted); last first.
  case: n IHn {IHm} => [_|n IHn].
    have /eqP : \sum_x wanted x <> 0 by rewrite sum.
    rewrite sum_nat_eq0 => /forallPn[x]; rewrite /product (bigD1 x) //=.
    by case: (wanted x) => // i _; rewrite multichoose_no_interval.
  rewrite /product (iota_next 1); under eq_bigr do rewrite count_map.
  rewrite -[RHS](IHn n _ m.+1 (fun j => kind j.+1)) //; apply: eq_count => o.
  by apply: eq_forallb => x; rewrite /future_in /= count_map.
pose others js w := \prod_(x | x != kind 1) multichoose (count (fun j => kind j == x) js) (w x).
have parts js w : product kind js w =
    multichoose (count (fun j => kind j == kind 1) js) (w (kind 1)) * others js w.
  by rewrite /product (bigD1 (kind 1)).
have same w : (forall x, x != kind 1 -> w x = wanted x) ->
    others (iota 1 n.+1) w = others (iota 2 n) wanted.
  by move=> agree; apply: eq_bigr => x other; rewrite agree //= eq_sym (negPf other).
case first: (wanted (kind 1)) => [|i].
  rewrite ways_never => [|o]; first by rewrite !parts first same // !multichoose_no_item addn0.
  by apply/forallP => /(_ (kind 1)); rewrite /future_in /= eqxx first.
pose fewer x := if x == kind 1 then i else wanted x.
have unchanged x : x != kind 1 -> fewer x = wanted x by rewrite /fewer => /negPf ->.
rewrite (ways_same _ _ _ (event kind fewer)) => [|o _]; last first.
  apply: eq_forallb => x; rewrite /future_in /fewer /= (eq_sym x).
  by case: (kind 1 =P x) => [<-|] //; rewrite first.
rewrite IHm; last first.
  move: sum; rewrite (bigD1 (kind 1)) // first => -[<-].
  by rewrite (bigD1 (kind 1)) // (eq_bigr _ unchanged) /fewer eqxx.
by rewrite !parts !same // /fewer first /= !eqxx multichoose_pascal mulnDl.
Qed.

(** ** One group *)

(** How many past people had each difference: -1, 0 and 1. *)
Record tally := Tally { losses : nat; draws : nat; wins : nat }.

Definition scores t : seq (up_to 2) := nseq (losses t) 0 ++ nseq (draws t) 1 ++ nseq (wins t) 2.

(** The intervals' left ends have one more -1, and their right ends one more 1. *)
Definition ends_tally (b : bound) t :=
  if b then Tally (losses t) (draws t) (wins t).+1 else Tally (losses t).+1 (draws t) (wins t).

(** For each i future 1s and j future -1s, the sum of the scores and its number of orderings. *)
Definition score_table m k :=
  [seq (m + ij.1 - ij.2, multichoose (wins k) ij.1 * multichoose (draws k) (m - ij.1 - ij.2) *
                         multichoose (losses k) ij.2)
  | ij <- [seq (i, j) | i <- iota 0 m.+1, j <- iota 0 m.+1] & ij.1 + ij.2 <= m].

Lemma scores_in_order t : in_order (scores t).
Proof.
have run k (x y : nat) rest : x <= y -> path leq y rest -> path leq x (nseq k y ++ rest).
  elim: k x => [|k IH] x xy /=; first exact: (path_le leq_trans).
  by rewrite xy; apply: IH.
by rewrite /in_order /scores !rcons_cat -cats1; do 3!apply: (run) => //.
Qed.

Lemma ends_have_tally b t x :
  count (fun j => end_for (fun=> scores t) predT b 0 j == x :> nat) (iota 1 (size (scores t)).+1) =
  count_mem x (scores (ends_tally b t) : seq nat).
Proof.
rewrite -(count_map _ (pred1 x)) /end_for.
case: b; [rewrite (right_ends (scores t))|by rewrite (left_ends (scores t))].
by rewrite -cats1 /scores !count_cat !count_nseq /=; lia.
Qed.

Lemma score_distribution b t (m : nat) :
  distribution (orderings (size (scores t)) m)
    (fun o => sumn (map (end_for (fun=> scores t) predT b 0) (intervals o)))
    (score_table m (ends_tally b t)).
Proof.
have tallies := ends_have_tally b t; set spot := end_for _ _ _ _ in tallies *.
have small j : spot j <= 2.
  rewrite /spot /end_for; move: (if _ then _ else _) => i.
  have := edge_rises (scores_in_order t) (leq_addr (size (scores t)).+1 i).
  by rewrite {2}/edge nth_default // leq_addl.
pose number x := future_in (fun j => spot j == x :> nat).
have sums o : number 0 o + number 1 o + number 2 o = count_mem Future o /\
              sumn (map spot (intervals o)) = number 1 o + 2 * number 2 o.
  rewrite -size_intervals /number /future_in; elim: (intervals o) => //= j js.
  by case: (spot j) (small j) => [|[|[|]]] //=; lia.
apply: (distribution_by_key (key := fun o => (number 2 o, number 0 o))
                            (value := fun ij => m + ij.1 - ij.2)) => [|o|[i j]].
- by apply/filter_uniq/allpairs_uniq; rewrite ?iota_uniq // => -[? ?] [? ?].
- rewrite orderings_complete mem_filter => /andP[_ /eqP future]; have := sums o.
  by rewrite allpairs_f ?mem_iota /=; have := sums o; lia.
rewrite mem_filter => /andP[/= ijm _].
pose kind j : 'I_3 := Ordinal (small j : _ < 3).
have := @ways_by_kind _ (size (scores t)) m kind (nth 0 [:: j; m - i - j; i]).
rewrite !big_ord_recl !big_ord0 [X in X = m]/= => /(_ ltac:(lia)) counted.
apply: etrans (etrans _ counted) _; last first.
  rewrite [count _ _](tallies 0) [count _ (iota _ _)](tallies 1) [count _ (iota _ _)](tallies 2).
  by rewrite /scores !count_cat !count_nseq /= !mul0n !mul1n !addn0 !add0n; lia.
apply: ways_same => o; rewrite orderings_complete xpair_eqE => /andP[_ /eqP future].
apply/andP/forallP => [[? ?] [[|[|[|]]] //= ?]|each].
  by have := sums o; rewrite future -[future_in _ _]/(number 1 o); lia.
by split; [apply: (each ord_max)|apply: (each ord0)].
Qed.

(** ** All groups *)

Section Groups.

Variables (groups : nat) (past : nat -> tally) (m weight : nat -> nat).

(** The first test's weighted total exceeds the second's by at least [lead]. A group's
    scores sum to its m when the two tests are level. *)
Definition paired_lead lead (sums : seq nat) :=
  weighted groups predT weight (mkseq m groups) + lead <= weighted groups predT weight sums.

(** The bounds of paired totals. *)
Theorem paired_totals b lead :
  has_bound groups (fun g => size (scores (past g))) m (fun g => in_interval (scores (past g))) b
    (fun v => paired_lead lead (mkseq (fun g => sumn (v g)) groups))
    (mass_of (mkseq (fun g => score_table (m g) (ends_tally b (past g))) groups)
             (paired_lead lead)).
Proof.
have ordered g : g < groups -> in_order (scores (past g)) by rewrite scores_in_order.
apply: (bound_from_tables (statistic := fun=> sumn) (ends_are_extremes ordered predT)) => [v w|g _].
  move=> more /leq_trans; apply; apply: weighted_rises => g /more + _.
  by elim: (v g) (w g) => [|x xs IH] [|y ys] //= /andP[xy /IH]; apply: leq_add.
exact: score_distribution.
Qed.

End Groups.
