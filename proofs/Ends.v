(** * From "wherever the values lie" to the intervals' ends

    An ordering says in which interval each future value lies, and no more. An
    event holds surely if it does wherever the values lie in their intervals, and
    possibly if it does somewhere. Its lower and upper probabilities are the shares
    of the combinations of orderings in which it holds surely, and possibly.

    Those definitions range over all points of a scale, so they cannot be counted
    as they stand. This file shows that for an event that moves one way with each
    value, one placement decides. *)

From NPI Require Export Independence.

Set Implicit Arguments.
Unset Strict Implicit.

(** Which of the two probabilities is meant. *)
Notation bound := bool (only parsing).
Notation Lower := false (only parsing).
Notation Upper := true (only parsing).

(** Every future observation is in one of the intervals 1, ..., n + 1. *)
Lemma intervals_exist n m o : o \in orderings n m -> all (between 0 n.+1) (intervals o).
Proof.
rewrite orderings_complete => /andP[/eqP <- _]; elim: o => //= [[]] o //= IH.
by rewrite all_map; apply: sub_all IH => j; rewrite /between /=; lia.
Qed.

(** ** The definitions *)

Section Definitions.

(** Samples are numbered from 0. Sample g has n(g) past and m(g) future values, and
    [lies g j x] says that the point x is in its interval j. *)
Variables (point : Type) (samples : nat) (n m : nat -> nat) (lies : nat -> nat -> pred point).

(** The equally likely cases: one ordering for each sample. *)
Definition cases := combinations (mkseq (fun g => orderings (n g) (m g)) samples).

(** Each future value of each sample is in the interval that the case gives it. *)
Definition placed (c : seq ordering) (values : nat -> seq point) :=
  forall g, g < samples -> all2 (lies g) (intervals (nth [::] c g)) (values g).

(** In a case, the event holds surely (for [Lower]) or possibly (for [Upper]). *)
Definition holds (b : bound) (event : pred (nat -> seq point)) c :=
  if b then exists2 values, placed c values & event values
  else forall values, placed c values -> event values.

(** The bound's numerator is k: the event so holds in exactly k cases. *)
Definition has_bound b event k :=
  exists2 test : pred (seq ordering),
    {in cases, forall c, holds b event c <-> test c} & count test cases = k.

(** An event has only one lower probability, and one upper. *)
Theorem bound_is_unique b event k k' : has_bound b event k -> has_bound b event k' -> k = k'.
Proof.
case=> test decides <- [test' decides' <-]; apply: eq_in_count => c listed.
by apply/idP/idP; rewrite -(decides c listed) -(decides' c listed).
Qed.

(** The denominator is the product of those of Eq. (1). *)
Theorem number_of_cases : size cases = \prod_(g <- iota 0 samples) total (n g) (m g).
Proof. by rewrite size_combinations big_map; under eq_bigr do rewrite number_of_orderings. Qed.

(** The placement that puts the values in interval j of sample g at [spot g j]. *)
Definition placing (spot : nat -> nat -> point) (c : seq ordering) g :=
  map (spot g) (intervals (nth [::] c g)).

Lemma case_intervals c g : c \in cases -> g < samples ->
  all (between 0 (n g).+1) (intervals (nth [::] c g)).
Proof. by move=> /(in_combinations [::]) listed /listed /intervals_exist. Qed.

(** ** The step, for any meaning of "better" *)

(** [better g x y] says that for sample g, y is at least as good as x. *)
Variable better : nat -> rel point.

(** The event stays true when values get better. *)
Definition rises (event : pred (nat -> seq point)) :=
  forall v w, (forall g, g < samples -> all2 (better g) (v g) (w g)) -> event v -> event w.

(** Each interval has a worst point, [extreme Lower], and a best, [extreme Upper]. *)
Definition extremes (extreme : bound -> nat -> nat -> point) :=
  forall b g j, g < samples -> 0 < j <= (n g).+1 ->
  lies g j (extreme b g j) /\
  forall x, lies g j x -> if b then better g x (extreme b g j) else better g (extreme b g j) x.

(** A rising event holds surely when it does at the worst points, and possibly when
    it does at the best. *)
Theorem holds_at_extremes extreme b event c : extremes extreme -> rises event -> c \in cases ->
  holds b event c <-> event (placing (extreme b) c).
Proof.
move=> /(_ b) ends rising /case_intervals valid.
have inside : placed c (placing (extreme b) c).
  move=> g gs; rewrite /placing; elim: (intervals _) (valid g gs) => //= j js IH.
  by case/andP => /(ends _ _ gs)[-> _].
have beyond v g : placed c v -> g < samples ->
    let e := placing (extreme b) c g in
    if b then all2 (better g) (v g) e else all2 (better g) e (v g).
  move=> + gs => /(_ g gs); rewrite /placing /=.
  elim: (intervals _) (v g) (valid g gs) => [|j js IH] [|x xs] //=; first by case: (b).
  case/andP => /(ends _ _ gs)[_ first] /IH rest /andP[/first + /rest].
  by case: (b) => ->.
case: b {ends} inside beyond => /= inside beyond; split.
- by case=> v within; apply: rising => g; apply: beyond.
- by exists (placing (extreme true) c).
- by apply.
- by move=> + v within; apply: rising => g; apply: beyond.
Qed.

(** So each bound counts the cases in which the event holds at those points. *)
Theorem bound_at_extremes extreme b event : extremes extreme -> rises event ->
  has_bound b event (count (fun c => event (placing (extreme b) c)) cases).
Proof. by move=> ends rising; eexists => // c; apply: holds_at_extremes. Qed.

(** If the event is about one statistic of each sample, that count is a nested sum
    over the statistics' distributions at those points. *)
Theorem bound_from_tables extreme b X (statistic : nat -> seq point -> X) table
    (verdict : pred (seq X)) :
  let event v := verdict (mkseq (fun g => statistic g (v g)) samples) in
  extremes extreme -> rises event ->
  (forall g, g < samples -> distribution (orderings (n g) (m g))
     (fun o => statistic g (map (extreme b g) (intervals o))) (table g)) ->
  has_bound b event (mass_of (mkseq table samples) verdict).
Proof.
move=> event ends rising /(independent_samples [::] verdict) <-.
exact: (bound_at_extremes b ends rising).
Qed.

End Definitions.

(** ** The step on an ordered scale *)

(** Any totally ordered set, such as the real line with its two infinities, and the
    two points that stand for x_0 and x_(n+1). *)
Record scale := Scale {
  point :> Type;
  le : rel point;
  le_total : forall x y, le x y || le y x;
  le_trans : forall y x z, le x y -> le y z -> le x z;
  bottom : point;
  top : point }.

Arguments le {s}.
Arguments bottom {s}.
Arguments top {s}.

(** The whole numbers from 0 to a limit. *)
Definition up_to limit := Scale leq_total leq_trans 0 limit.

Section Scale.

Variable S : scale.
Implicit Types (x y : S) (data : seq S).

Definition lt x y := ~~ le y x.

Lemma le_refl x : le x x.
Proof. by have := le_total x x; rewrite orbb. Qed.

Lemma lt_le x y : lt x y -> le x y.
Proof. by have /orP[|] := le_total x y; rewrite /lt => ->. Qed.

(** The past values are listed in order, and are on the scale. They may be tied. *)
Definition in_order data := path le bottom (rcons data top).

(** x_j. Interval j runs from x_(j-1) to x_j. *)
Definition edge data j := nth top (bottom :: data) j.

(** The interval with its ends. That makes the one between tied values a point.
    OpenIntervals.v leaves the ends out. *)
Definition in_interval data j x := le (edge data j.-1) x && le x (edge data j).

Lemma edge_rises data i j : in_order data -> i <= j -> le (edge data i) (edge data j).
Proof.
move=> ordered; apply: (homo_leq le_refl (@le_trans S)) => {i} {}j.
move: ordered; rewrite /in_order /edge; elim: data bottom j => [|x xs IH] low [|j] /= /andP[] //.
  by rewrite nth_nil le_refl.
by move=> _ /IH; apply.
Qed.

Lemma left_ends data : [seq edge data j.-1 | j <- iota 1 (size data).+1] = bottom :: data.
Proof. by rewrite (iota_next 0) -map_comp -[RHS](mkseq_nth top). Qed.

Lemma right_ends data : [seq edge data j | j <- iota 1 (size data).+1] = rcons data top.
Proof.
rewrite (iota_next 0) -map_comp -[RHS](mkseq_nth top) size_rcons; apply: eq_map => j.
by rewrite nth_rcons_default.
Qed.

End Scale.

Arguments lt {S}.

Section Ends.

Variables (S : scale) (samples : nat) (data : nat -> seq S) (m : nat -> nat).
Hypothesis ordered : forall g, g < samples -> in_order (data g).

Let n g := size (data g).
Let lies g := in_interval (data g).

(** The event rises with the values of the favoured samples, and falls with the rest. *)
Definition toward (favoured : pred nat) g : rel S :=
  fun x y => if favoured g then le x y else le y x.

(** For the lower probability, favoured values go to the left ends and the others
    to the right ends. For the upper it is the reverse. *)
Definition end_for (favoured : pred nat) (b : bound) g j :=
  edge (data g) (if favoured g == b then j else j.-1).

Theorem ends_are_extremes favoured : extremes samples n lies (toward favoured) (end_for favoured).
Proof.
move=> b g j /ordered/edge_rises/(_ (leq_pred j)) wide _.
rewrite /lies /in_interval /toward /end_for.
by case: (favoured g) b => -[] /=; rewrite le_refl wide; split => // x /andP[].
Qed.

(** An event that rises with each future value holds wherever the values lie exactly
    when it holds at the intervals' left ends. *)
Theorem surely_at_left_ends event c :
  rises samples (fun=> le) event -> c \in cases samples n m ->
  (forall values, placed samples lies c values -> event values) <->
  event (placing (fun g j => edge (data g) j.-1) c).
Proof. exact: (holds_at_extremes Lower (ends_are_extremes predT)). Qed.

(** It holds somewhere exactly when it holds at their right ends. *)
Theorem possibly_at_right_ends event c :
  rises samples (fun=> le) event -> c \in cases samples n m ->
  (exists2 values, placed samples lies c values & event values) <->
  event (placing (fun g j => edge (data g) j) c).
Proof. exact: (holds_at_extremes Upper (ends_are_extremes predT)). Qed.

End Ends.
