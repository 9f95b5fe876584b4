(** * The intervals without their ends

    On untied data, Hill's assumption puts future values in open intervals, which have
    no worst point. On a scale with a point between any two, the ends still
    decide every rising event that only compares values, such as those of Selection.v. *)

From Coq Require QArith Lqa.
From NPI Require Export Selection.

Set Implicit Arguments.
Unset Strict Implicit.

(** [middle x y] is a point between x and y. *)
Definition dense (S : scale) (middle : S -> S -> S) :=
  forall x y, lt x y -> lt x (middle x y) && lt (middle x y) y.

(** Such scales exist. *)
Module Rationals.
Import QArith Lqa.

Lemma total x y : Qle_bool x y || Qle_bool y x.
Proof. by apply/orP; rewrite /is_true !Qle_bool_iff; lra. Qed.

Lemma chain y x z : Qle_bool x y -> Qle_bool y z -> Qle_bool x z.
Proof. by rewrite /is_true !Qle_bool_iff; lra. Qed.

Theorem are_dense low high : @dense (Scale total chain low high) (fun x y => (x + y) * (1 # 2)).
Proof.
move=> x y /negP apart; apply/andP; split; apply/negP; move: apart.
all: by rewrite /is_true /= !Qle_bool_iff; lra.
Qed.

End Rationals.

Section Dense.

Variables (S : scale) (middle : S -> S -> S).
Hypothesis is_dense : dense middle.
Implicit Types (x y z : S).

(** ** Points close to an end *)

(** Going up, or going down, x comes before y. *)
Let before (up : bool) x y := if up then lt x y else lt y x.

Lemma before_chain up x y z : before up x y -> ~~ before up z y -> before up x z.
Proof.
case: up; rewrite /= negbK => + yz; apply: contra; [exact: le_trans yz|].
by move/le_trans; apply.
Qed.

Lemma before_trans up y x z : before up x y -> before up y z -> before up x z.
Proof. by move=> xy yz; apply: before_chain xy _; case: up yz => /lt_le; rewrite /= negbK. Qed.

(** A point past [start] that comes before [far], and before every mark past [start]. *)
Fixpoint close_to (up : bool) (start far : S) (marks : seq S) :=
  let halfway x := if up then middle start x else middle x start in
  if marks is x :: rest then
    let p := close_to up start far rest in
    if before up start x && ~~ before up p x then halfway x else p
  else halfway far.

Lemma close_to_is_close up start far marks (p := close_to up start far marks) :
  before up start far ->
  [/\ before up start p, before up p far
    & all (fun x => before up start x ==> before up p x) marks].
Proof.
have halfway x (h := if up then middle start x else middle x start) :
    before up start x -> before up start h /\ before up h x.
  by case: up @h {p} => /= apart; case/andP: (is_dense apart).
move=> apart; rewrite {}/p; elim: marks => [|x rest [past short close]] /=.
  by case: (halfway far apart).
case: ifP => [/andP[/halfway[beyond near] late]|]; last first.
  by move=> skipped; split; rewrite // close andbT implybE -[X in _ || X]negbK -negb_and skipped.
have nearer := before_chain near late; split=> //; first exact: before_trans short.
rewrite near implybT; apply: sub_all close => y /implyP hit.
by apply/implyP => /hit; apply: before_trans.
Qed.

(** ** Events that only compare values *)

Definition in_open_interval (data : seq S) j x := lt (edge data j.-1) x && lt x (edge data j).

(** For each y and x, whether x <= y. *)
Definition comparisons (xs ys : seq S) := [seq [seq le x y | x <- xs] | y <- ys].

Variables (samples : nat) (data : nat -> seq S) (m : nat -> nat) (favoured : pred nat).
Let n g := size (data g).

(** The event depends only on how the favoured values compare with the others. *)
Definition only_compares (event : pred (nat -> seq S)) :=
  forall v w, (forall g, g < samples -> size (v g) = m g /\ size (w g) = m g) ->
  (forall g h, g < samples -> h < samples -> favoured g != favoured h ->
     comparisons (v g) (v h) = comparisons (w g) (w h)) ->
  event v = event w.

(** No interval is empty, and no left end is tied with a right end of the other side. *)
Hypothesis increasing : forall g, g < samples -> path lt bottom (rcons (data g) top).
Hypothesis untied : forall g h i j, g < samples -> h < samples -> favoured g != favoured h ->
  0 < i <= (n g).+1 -> 0 < j <= (n h).+1 ->
  lt (edge (data g) i.-1) (edge (data h) j) || lt (edge (data h) j) (edge (data g) i.-1).

Let everywhere (spot : nat -> nat -> S) :=
  [seq spot g j | g <- iota 0 samples, j <- iota 1 (n g).+1].
Let near_left g j :=
  close_to true (edge (data g) j.-1) (edge (data g) j) (everywhere (fun h => edge (data h))).
Let near_right g j := close_to false (edge (data g) j) (edge (data g) j.-1) (everywhere near_left).

Let ordered g : g < samples -> in_order (data g).
Proof. by move/increasing; apply/sub_path/lt_le. Qed.

Lemma not_empty g j : g < samples -> 0 < j <= (n g).+1 ->
  lt (edge (data g) j.-1) (edge (data g) j).
Proof.
case: j => // j /increasing /(pathP top) /(_ j); rewrite size_rcons -rcons_cons.
by rewrite !nth_rcons_default.
Qed.

(** Those points compare as the ends do. *)
Lemma near_ends_compare g h i j : g < samples -> h < samples -> favoured g != favoured h ->
  0 < i <= (n g).+1 -> 0 < j <= (n h).+1 ->
  le (near_left g i) (near_right h j) = le (edge (data g) i.-1) (edge (data h) j) /\
  le (near_right h j) (near_left g i) = le (edge (data h) j) (edge (data g) i.-1).
Proof.
move=> gs hs sides gi hj.
have marked (p : pred S) spot f k : all p (everywhere spot) -> f < samples -> 0 < k <= (n f).+1 ->
    p (spot f k).
  by move=> /all_allpairsP each fs fk; apply: each; rewrite mem_iota.
have [above _ /marked/(_ hs hj)/implyP left_close] :=
  @close_to_is_close true _ _ (everywhere (fun h => edge (data h))) (not_empty gs gi).
have [under _ /marked/(_ gs gi)/implyP right_close] :=
  @close_to_is_close false _ _ (everywhere near_left) (not_empty hs hj).
case/orP: (untied gs hs sides gi hj) => ends.
  have points : lt (near_left g i) (near_right h j) by apply/right_close/left_close.
  by rewrite (negPf ends) (negPf points) !lt_le.
have points : lt (near_right h j) (near_left g i).
  exact: (@before_trans true _ _ _ under (@before_trans true _ _ _ ends above)).
by rewrite (negPf ends) (negPf points) !lt_le.
Qed.

(** With open intervals too, the event holds surely, or possibly, when it does at the ends. *)
Theorem open_intervals b event c :
  rises samples (toward favoured) event -> only_compares event -> c \in cases samples n m ->
  holds samples (fun g => in_open_interval (data g)) b event c <->
  event (placing (end_for data favoured b) c).
Proof.
move=> rising comparing listed; have valid := case_intervals listed.
have closed := holds_at_extremes b (ends_are_extremes ordered favoured) rising listed.
have wider v : placed samples (fun g => in_open_interval (data g)) c v ->
    placed samples (fun g => in_interval (data g)) c v.
  move=> within g /within; elim: (intervals _) (v g) => [|j js IH] [|x xs] //=.
  by case/andP => /andP[/lt_le l /lt_le r] /IH ->; rewrite /in_interval l r.
pose near g j := if favoured g == b then near_right g j else near_left g j.
have inside : placed samples (fun g => in_open_interval (data g)) c (placing near c).
  move=> g gs; rewrite /placing; elim: (intervals _) (valid g gs) => //= j js IH.
  case/andP => /(not_empty gs) wide /IH ->; rewrite andbT /near; apply/andP; case: ifP => _.
    by case: (@close_to_is_close false _ _ (everywhere near_left) wide).
  by case: (@close_to_is_close true _ _ (everywhere (fun h => edge (data h))) wide).
have same : event (placing near c) = event (placing (end_for data favoured b) c).
  apply: comparing => [g /(in_combinations [::] listed)|g h gs hs sides].
    by rewrite orderings_complete !size_map size_intervals => /andP[_ /eqP].
  rewrite /comparisons /placing -!map_comp; apply/eq_in_map => j /(allP (valid h hs)) hj /=.
  rewrite -!map_comp; apply/eq_in_map => i /(allP (valid g gs)) gi /=; rewrite /near /end_for.
  have [left _] := near_ends_compare gs hs sides gi hj.
  have sides' : favoured h != favoured g by rewrite eq_sym.
  have [_ right] := near_ends_compare hs gs sides' hj gi.
  by case: (favoured g) (favoured h) (b) sides => -[] [].
move: (placing near c) inside same => w inside; case: (b) closed => /= closed same; split.
- by case=> v /wider within happens; apply/closed; exists v.
- by rewrite -same; exists w.
- by rewrite -same; apply.
- by move=> /closed sure v /wider /sure.
Qed.

(** So it has the same bounds. *)
Theorem open_bounds b event k : rises samples (toward favoured) event -> only_compares event ->
  has_bound samples n m (fun g => in_interval (data g)) b event k ->
  has_bound samples n m (fun g => in_open_interval (data g)) b event k.
Proof.
move=> rising comparing [test decides counted]; exists test => // c listed.
rewrite -decides // (holds_at_extremes b (ends_are_extremes ordered favoured) rising listed).
exact: open_intervals.
Qed.

(** Selection, and so the AUC, only compares values. *)
Theorem selection_only_compares r selection ties : (forall g, g < samples -> 0 < r g <= m g) ->
  only_compares (is_selected samples r favoured selection ties).
Proof.
move=> ranks v w sizes same.
have by_rows p q (xs ys : seq S) : 0 < p <= size xs -> 0 < q <= size ys ->
    le (smallest p xs) (smallest q ys) =
    (count (fun row => count id row < p) (comparisons xs ys) < q).
  move=> px qy; rewrite -[LHS]negbK -/(lt _ _).
  rewrite (@smallest_is_low _ (lt^~ (smallest p xs))) //; last first.
    by move=> x y xy; apply: contra => /le_trans; apply.
  rewrite -ltnNge count_map; congr (_ < _); apply: eq_count => y.
  by rewrite /= count_map /lt smallest_below // -ltnNge.
have agree g h : g < samples -> h < samples -> favoured g != favoured h ->
    le (smallest (r g) (v g)) (smallest (r h) (v h)) =
    le (smallest (r g) (w g)) (smallest (r h) (w h)).
  move=> gs hs sides; case: (sizes g gs) (sizes h hs) => vg wg [vh wh].
  by rewrite !by_rows ?same // ?vg ?wg ?vh ?wh ranks.
rewrite /is_selected /selected; case: selection; [apply: eq_in_all|apply: eq_in_has].
all: move=> g; rewrite mem_filter mem_iota => /andP[ours gs]; apply: eq_in_all => h.
all: rewrite mem_filter mem_iota => /andP[/negPf theirs hs].
all: by rewrite !nth_mkseq // /beats /lt !agree // ours theirs.
Qed.

(** The bounds of Selection.v hold for open intervals. *)
Theorem open_selection_bounds r selection ties b : (forall g, g < samples -> 0 < r g <= m g) ->
  has_bound samples n m (fun g => in_open_interval (data g)) b
    (is_selected samples r favoured selection ties)
    (mass_of (mkseq (masses_at_ends data m r favoured b) samples)
             (selected selection ties samples favoured)).
Proof.
move=> ranks; apply: open_bounds; [exact: selection_rises|exact: selection_only_compares|].
exact: selection_bounds.
Qed.

End Dense.
