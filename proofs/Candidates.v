(** * The search's candidate lists lose no optimum

    Only the order of the values matters, so they are whole numbers here. A
    threshold at place t has the values less than t at or below it: place 0 is
    before all values, and place x + 1 is just past x.

    Each theorem replaces any thresholds by candidates that give every group at
    least as many correct observations. *)

From NPI Require Export Bounds.

Definition below (values : seq nat) t := count (fun x => x < t) values.

Lemma below_rises values t t' : t <= t' -> below values t <= below values t'.
Proof. by move=> tt; apply: sub_count => x /leq_trans; apply. Qed.

(** Thresholds with a value between them are in order. *)
Lemma below_orders values t t' : below values t < below values t' -> t <= t'.
Proof. by apply: contraTT; rewrite -leqNgt -ltnNge => /ltnW; apply: below_rises. Qed.

(** ** Corners *)

(** x is the last value of a run of the earlier group: before any larger one, or tied
    with it, comes a value of the later group. *)
Definition ends_run earlier later x :=
  all (fun x' => (x < x') ==> (below later x.+1 < below later x'.+1)) earlier.

(** The place before all values, and those just past the runs. *)
Definition corners earlier later := 0 :: [seq x.+1 | x <- earlier & ends_run earlier later x].

(** Some corner is as good as a given place, for both groups. *)
Lemma corner_exists earlier later t :
  has (fun c => (below earlier t <= below earlier c) && (below later c <= below later t))
      (corners earlier later).
Proof.
pose free x := (x \in earlier) && (below later x.+1 <= below later t).
have early x : x \in earlier -> x < t -> free x by rewrite /free => -> /(below_rises later).
case: (boolP (has (fun x => x < t) earlier)) => [/hasP[x listed /(early _ listed) start]|none].
  have bounded y : free y -> y <= \max_(z <- earlier) z.
    by case/andP => ? _; apply: leq_bigmax_seq.
  case: (ex_maxnP (ex_intro free x start) bounded) => y /andP[seen no_loss] last.
  apply/hasP; exists y.+1.
    rewrite inE map_f ?orbT // mem_filter seen andbT; apply/allP => z seen'.
    by have := last z; rewrite /free seen' /=; lia.
  rewrite no_loss andbT /below -[X in X <= _]size_filter; set low := filter _ _.
  have /eqP <- : count (fun z => z < y.+1) low == size low.
    by rewrite -all_count; apply/allP => z; rewrite mem_filter => /andP[? ?]; apply/last/early.
  exact/leq_count_subseq/filter_subseq.
apply/hasP; exists 0 => //; rewrite (@below_rises later) // andbT.
by move: none; rewrite has_count -/(below _ _); lia.
Qed.

Definition corner_for earlier later t :=
  nth 0 (corners earlier later)
    (find (fun c => (below earlier t <= below earlier c) && (below later c <= below later t))
          (corners earlier later)).

Lemma corner_is_as_good earlier later t (c := corner_for earlier later t) :
  [/\ c \in corners earlier later, below earlier t <= below earlier c
    & below later c <= below later t].
Proof.
have found := corner_exists earlier later t; have /andP[] := nth_find 0 found.
by split=> //; apply: mem_nth; rewrite -has_find.
Qed.

(** ** Ordered groups *)

Section Ordered.

(** Groups are numbered 0, ..., last. Threshold i comes after group i. *)
Variables (last : nat) (data : nat -> seq nat).

Definition in_sequence (t : nat -> nat) := forall i, i.+1 < last -> t i <= t i.+1.

(** The number s of group g's observations that are classified correctly. *)
Definition correct_at (t : nat -> nat) g :=
  (if g < last then below (data g) (t g) else size (data g)) -
  (if g is i.+1 then below (data g) (t i) else 0).

Definition as_good t' t := forall g, g <= last -> correct_at t g <= correct_at t' g.

(** Thresholds around groups with no correct observation can meet, and act as one
    between the groups f and l on either side. *)
Lemma merged_corners t : in_sequence t ->
  exists t', [/\ in_sequence t', as_good t' t & forall i, i < last -> exists f l,
    [/\ f <= i < l, l <= last, forall g, f < g < l -> correct_at t g = 0
      & t' i \in corners (data f) (data l)]].
Proof.
move=> ordered; pose kept g := (last <= g) || (0 < correct_at t g).
have later f : exists l, (f < l) && kept l by exists (f.+1 + last); rewrite /kept; lia.
pose next f := ex_minn (later f).
pose fix first i := if i is j.+1 then if kept i then i else first j else 0.
have nextP f : [/\ f < next f, kept (next f) & forall g, f < g -> kept g -> next f <= g].
  rewrite /next; case: ex_minnP => l /andP[? ?] least.
  by split=> // g fg ?; apply: least; rewrite fg.
have around i : first i <= i < next (first i).
  elim: i => [|i IH] /=; first by case: (nextP 0).
  case: ifP => keep; first by case: (nextP i.+1); rewrite leqnn.
  by case: (nextP (first i)) => _ + _; case: (next (first i) =P i.+1) => [->|]; [rewrite keep|lia].
have adjacent i : kept i.+1 -> next (first i) = i.+1.
  by move=> keep; case: (nextP (first i)) => _ _ /(_ i.+1); rewrite keep; have := around i; lia.
have rising i j : i <= j -> j < last -> t i <= t j.
  elim: j => [|j IH]; first by rewrite leqn0 => /eqP ->.
  by rewrite leq_eqVlt => /orP[/eqP -> //|ij short]; move: (ordered j short) (IH ij); lia.
pose t' i := corner_for (data (first i)) (data (next (first i))) (t (first i)).
have spec i := corner_is_as_good (data (first i)) (data (next (first i))) (t (first i)).
have good : as_good t' t.
  move=> g gl; case: (posnP (correct_at t g)) => [-> //|positive].
  have keep : kept g by rewrite /kept positive orbT.
  apply: leq_sub.
    have own : first g = g by case: (g) keep => //= ? ->.
    by case: ifP => // _; case: (spec g); rewrite -/(t' g) own.
  case: g gl keep {positive} => // i il /adjacent own; case: (spec i) => _ _.
  rewrite -/(t' i) own => /leq_trans; apply; apply/below_rises/rising => //.
  by case/andP: (around i).
exists t'; split=> // i short.
  case keep: (kept i.+1); last by rewrite /t' /= keep.
  apply: (below_orders (data i.+1)); move: (good i.+1 (ltnW short)) keep.
  by rewrite /kept {2}/correct_at short; lia.
exists (first i), (next (first i)); case: (nextP (first i)) => _ _ least; split=> //.
- by apply: least; rewrite /kept; have := around i; lia.
- by move=> g; have := least g; rewrite /kept; lia.
by case: (spec i).
Qed.

(** Without empty stretches, the corners of each threshold's own two groups are enough.
    Two groups have no stretch between thresholds, so there they always are. *)
Theorem corners_without_empty_stretches t : in_sequence t ->
  (forall g, 0 < g < last -> 0 < correct_at t g) ->
  exists t', [/\ in_sequence t', as_good t' t
    & forall i, i < last -> t' i \in corners (data i) (data i.+1)].
Proof.
case/merged_corners => t' [ordered good listed] positive; exists t'; split=> // i short.
have [f [l [fl ll empty]]] := listed i short.
suff [-> ->] : f = i /\ l = i.+1 by [].
by move: (empty i) (empty i.+1) (positive i) (positive i.+1); lia.
Qed.

(** In general, the corners of all pairs of groups across each threshold are enough. *)
Theorem corners_with_empty_stretches t : in_sequence t ->
  exists t', [/\ in_sequence t', as_good t' t & forall i, i < last ->
    exists f l, [/\ f <= i < l, l <= last & t' i \in corners (data f) (data l)]].
Proof.
case/merged_corners => t' [ordered good listed]; exists t'; split=> // i /listed[f [l [? ? _ ?]]].
by exists f, l.
Qed.

(** So candidates reach the best score of any objective that rises with the counts,
    such as Eq. (4, 5, 13, 14) and Youden's sum. *)
Theorem as_good_scores_as_much (score : nat -> nat -> nat) t t' : as_good t' t ->
  (forall g s s', s <= s' -> score g s <= score g s') ->
  \prod_(g < last.+1) score g (correct_at t g) <= \prod_(g < last.+1) score g (correct_at t' g) /\
  \sum_(g < last.+1) score g (correct_at t g) <= \sum_(g < last.+1) score g (correct_at t' g).
Proof.
by move=> good rising; split; [apply: leq_prod|apply: leq_sum] => g _; apply/rising/good/leq_ord.
Qed.

(** If t is optimal, with a positive product, the candidates have the very same counts.
    So each of several equal optima is kept. [bounds_rise_strictly] gives the premise. *)
Theorem optimum_keeps_its_counts (score : nat -> nat -> nat) t t' :
  let product t := \prod_(g < last.+1) score g (correct_at t g) in
  (forall g s s', s <= s' -> score g s <= score g s') ->
  (forall g s s', s < s' <= size (data g) -> 0 < score g s -> score g s < score g s') ->
  as_good t' t -> 0 < product t -> product t' <= product t ->
  forall g, g <= last -> correct_at t' g = correct_at t g.
Proof.
move=> product rising strictly good + + g gl.
rewrite /product !(bigD1 (Ordinal (gl : g < last.+1)) (isT : predT _)) /= muln_gt0.
set rest := \prod_(_ < _ | _) _; set rest' := \prod_(_ < _ | _) _.
have others : rest <= rest' by apply: leq_prod => h _; apply/rising/good/leq_ord.
have few : correct_at t' g <= size (data g).
  by apply: leq_trans (leq_subr _ _) _; case: ifP => // _; apply: count_size.
case/andP => positive; rewrite -/rest => rest_positive optimal; apply/eqP.
rewrite eqn_leq good // andbT; apply: contraTT optimal; rewrite -!ltnNge => more.
apply: leq_trans (leq_mul (leqnn _) others); rewrite ltn_pmul2r //.
by apply: strictly; rewrite ?more.
Qed.

End Ordered.

(** A positive bound of an ordered group rises with every further correct observation. *)
Theorem bounds_rise_strictly region n m v s s' : region <> OutsideGroup ->
  0 < v <= m -> s < s' <= n ->
  (0 < group_lower region n m s v -> group_lower region n m s v < group_lower region n m s' v) /\
  group_upper region n m s v < group_upper region n m s' v.
Proof.
move=> ordered vm more; split=> [positive|]; apply: at_least_rises_strictly => //.
2: case: s more positive => [_|s more _]; last by case: (region) => /=; lia.
2: by case: (region); rewrite /group_lower at_least_no_interval //; lia.
all: by case: (region) ordered => //= _; lia.
Qed.

(** A positive lower probability has no empty stretch, if a correct diagnosis is required. *)
Theorem positive_lower_needs_observations region n m s v :
  0 < v -> 0 < group_lower region n m s v -> 0 < s.
Proof. by case: s => // v0; case: region; rewrite /group_lower at_least_no_interval. Qed.

(** ** One group inside an interval *)

(** The number of values between two thresholds. Those of the inside group are correct,
    and those of the outside group wrong. *)
Definition enclosed values a b := below values b - below values a.

(** If the inside group has a correct observation, corners are enough. *)
Theorem corners_inside inside outside a b : 0 < enclosed inside a b ->
  exists a' b', [/\ a' \in corners outside inside, b' \in corners inside outside, a' <= b',
    enclosed inside a b <= enclosed inside a' b' & enclosed outside a' b' <= enclosed outside a b].
Proof.
rewrite /enclosed => positive; exists (corner_for outside inside a), (corner_for inside outside b).
case: (corner_is_as_good outside inside a) (corner_is_as_good inside outside b) => ? ? ? [? ? ?].
by split=> //; [apply: (below_orders inside)|..]; lia.
Qed.

(** Otherwise the search takes the place before all values and one just past each. Every
    threshold has one of those at or before it, with the same values below. *)
Theorem places_past_values (pooled : seq nat) t :
  exists2 c, c \in 0 :: map succn pooled & c <= t /\ {in pooled, forall x, (x < c) = (x < t)}.
Proof.
elim: t => [|t [c listed [ct same]]]; first by exists 0.
case: (boolP (t \in pooled)) => [seen|unseen]; first by exists t.+1; rewrite // inE map_f ?orbT.
exists c => //; split=> [|x seen]; first exact: leqW.
by rewrite same // [RHS]ltnS [RHS]leq_eqVlt; case: eqP seen unseen => // -> ->.
Qed.
