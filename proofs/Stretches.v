(** * Which intervals count for a group

    A value is better for a group if it is classified correctly. That gives every
    interval a worst and a best point. This file finds them, and shows that they are
    correct in as many intervals as Bounds.v takes for the lower and the upper bound. *)

From NPI Require Export Ends Bounds.

Set Implicit Arguments.
Unset Strict Implicit.

Section Stretches.

Variable S : scale.
Implicit Types (x c d : S) (data : seq S).

(** Where a group's values are classified correctly. *)
Inductive stretch := UpTo c | Above c | Between c d | Beyond c d.

(** A value at a threshold goes to the earlier group. *)
Definition is_correct stretch x :=
  match stretch with
  | UpTo c => le x c
  | Above c => lt c x
  | Between c d => lt c x && le x d
  | Beyond c d => ~~ (lt c x && le x d)
  end.

Definition region_of stretch :=
  match stretch with
  | UpTo _ | Above _ => EndGroup
  | Between _ _ => MiddleGroup
  | Beyond _ _ => OutsideGroup
  end.

(** The thresholds are in order, and on the scale. They may equal past values. *)
Definition well_cut stretch :=
  match stretch with
  | UpTo c | Above c => le bottom c && lt c top
  | Between c d | Beyond c d => [&& le bottom c, lt c d & lt d top]
  end.

(** The k of Eq. (3) that Bounds.v gives the group, for each bound. *)
Definition intervals_for (b : bound) stretch data :=
  let s := count (is_correct stretch) data in
  if b then upper_intervals (region_of stretch) (size data) s
  else lower_intervals (region_of stretch) s.

(** A point from l to r that is correct if any is ([Upper]), or only if all are. *)
Definition deciding (b : bound) stretch (l r : S) :=
  let middle c d (best : bool) :=
    if best then if le r d then r else if le l d then d else l
    else if le l c then l else r in
  match stretch with
  | UpTo _ => if b then l else r
  | Above _ => if b then r else l
  | Between c d => middle c d b
  | Beyond c d => middle c d (~~ b)
  end.

Lemma deciding_decides b stretch l r : well_cut stretch -> le l r ->
  let p := deciding b stretch l r in
  le l p && le p r /\ forall x, le l x && le x r ->
  if b then is_correct stretch x ==> is_correct stretch p
  else is_correct stretch p ==> is_correct stretch x.
Proof.
move=> + lr; have chain (y x z : S) : le x y ==> le y z ==> le x z.
  by do 2!apply/implyP => ?; apply: le_trans; eassumption.
case: stretch => [c|c|c d|c d] /=; rewrite /lt.
1,2: move=> _; case: b; rewrite le_refl lr; split=> // x.
1-4: by move: (chain x l c) (chain r x c); do ![case: (le _ _) => //].
all: case/and3P => _ /negPf cd _; split=> [|x].
1,3: by have := le_total r d; case: b => /=; do ![case: ifP]; rewrite ?le_refl ?lr //= => ->.
all: move: (chain x l c) (chain r x c) (chain x l d) (chain r x d).
all: by case: b => /=; do ![case: ifP]; rewrite ?le_refl ?cd; do ![case: (le _ _) => //].
Qed.

(** x_j is at or below a threshold when at least j past values are. *)
Lemma edge_below data c j : in_order data -> le bottom c -> lt c top ->
  le (edge data j) c = (j <= count (le^~ c) data).
Proof.
move=> + + /negPf high; rewrite /in_order /edge.
elim: data bottom j => [|x xs IH] low [|j] //=; first by rewrite nth_nil.
case/andP => _ ordered _; case below: (le x c); first exact: IH.
have above i : le (nth top (x :: xs) i) c = false.
  apply: contraFF below; apply: le_trans; elim: (xs) (x) i ordered => [|y ys next] z [|i] /=;
    rewrite ?le_refl ?nth_nil // => /andP[zy] // /(next _ i); exact: le_trans.
rewrite above; suff -> : count (le^~ c) xs = 0 by [].
apply/eqP; rewrite -leqn0 leqNgt -has_count.
by apply/(has_nthP top) => -[i _]; rewrite (above i.+1).
Qed.

Lemma count_stretch data c d : le c d ->
  count (le^~ c) data + count (fun x => lt c x && le x d) data = count (le^~ d) data.
Proof.
move=> cd; elim: data => //= x xs <-; rewrite {1}/lt.
by case: (boolP (le x c)) => [/le_trans/(_ cd) ->|_] /=; lia.
Qed.

(** The deciding point is correct in as many intervals as Bounds.v says. *)
Theorem deciding_intervals b stretch data : in_order data -> well_cut stretch ->
  count (fun j => is_correct stretch (deciding b stretch (edge data j.-1) (edge data j)))
        (iota 1 (size data).+1) = intervals_for b stretch data.
Proof.
move=> ordered; rewrite /intervals_for; set js := iota 1 _; set n := size data.
have run (p : pred nat) i k : (forall j, p j.+1 = between i k j.+1) -> count p js = minn k n.+1 - i.
  move=> same; rewrite -count_between; apply: eq_in_count => -[|j] //; by rewrite mem_iota.
have rest (p : pred nat) : count (fun j => ~~ p j) js = n.+1 - count p js.
  by rewrite -[n.+1](size_iota 1) -(count_predC p) addKn.
have others (p : pred S) : count (fun x => ~~ p x) data = n - count p data.
  by rewrite /n -(count_predC p) addKn.
have few c : count (le^~ c) data <= n by apply: count_size.
have first (best : bool) c : le bottom c && lt c top ->
    count (fun j => le (if best then edge data j.-1 else edge data j) c) js =
    count (le^~ c) data + best.
  case/andP => low high; rewrite (run _ 0 (count (le^~ c) data + best)) => [|j].
    by have := few c; case: best => /=; lia.
  by case: best; rewrite edge_below // /between /=; lia.
have middle (best : bool) c d : well_cut (Between c d) ->
    count (fun j => is_correct (Between c d)
      (deciding best (Between c d) (edge data j.-1) (edge data j))) js =
    if best then count (is_correct (Between c d)) data + 1
    else count (is_correct (Between c d)) data - 1.
  case/and3P => low cd high; have := count_stretch data (lt_le cd).
  have low' := le_trans low (lt_le cd).
  have high' : lt c top by apply: contra high => /le_trans; apply; apply: lt_le.
  rewrite -/(is_correct (Between c d)) => parts.
  rewrite (run _ (count (le^~ c) data + ~~ best) (count (le^~ d) data + best)) => [|j].
    by have := few d; case: best => /=; lia.
  case: best; rewrite /= !edge_below //; do ![case: ifP];
    rewrite ?cd ?le_refl /lt ?edge_below // /between; lia.
case: stretch => [c|c|c d|c d] cut.
- by rewrite first //; case: b => //; rewrite addn0.
- rewrite rest [count (is_correct _) _]others -[X in count X js]/(fun j => le _ c).
  have := first (~~ b) c cut; have := few c; case: b => /= + ->; lia.
- by rewrite middle.
rewrite rest (middle (~~ b) c d cut) [count (is_correct (Beyond _ _)) _]others.
have := count_size (is_correct (Between c d)) data; rewrite -/n -/(is_correct (Between c d)).
by case: b; rewrite [~~ _]/= [region_of _]/= /upper_intervals /lower_intervals; lia.
Qed.

End Stretches.
