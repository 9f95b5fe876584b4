(** * The bound that the threshold search prunes with

    Candidate thresholds are numbered in order; call the number a position.
    Groups are numbered from 0, and group g lies between thresholds g and g + 1.
    The outermost two thresholds stand for the ends of the line: each has one
    position, below or above all the data.

    The objective is the numerator of Eq. (4, 5, 13, 14). Its denominator does
    not depend on the thresholds. *)

From NPI Require Export Bounds.

(** A function that never falls. *)
Definition non_decreasing (f : nat -> nat) := forall a b, a <= b -> f a <= f b.

(** A block is a range of positions, and a box has a block for each threshold. *)
Record block := Block { lowest : nat; highest : nat }.

(** The position is in the block. *)
Definition within position b := lowest b <= position <= highest b.

Section Pruning.

(** The number of groups, and each group's n, m and v. *)
Variables (groups : nat) (n m v : nat -> nat).

(** [through g b] counts the past observations of group g up to position b of the
    threshold after it, and [before g a] those up to position a of the threshold
    before it. The difference is the group's count s. *)
Variables through before : nat -> nat -> nat.
Hypothesis through_rises : forall g, non_decreasing (through g).
Hypothesis before_rises : forall g, non_decreasing (before g).

(** [used g s] is the k of Eq. (3) that group g uses for a count of s. Both
    [lower_intervals] and [upper_intervals] qualify, by [intervals_rise] below. *)
Variable used : nat -> nat -> nat.
Hypothesis used_rises : forall g, non_decreasing (used g).

(** The tail of group g between positions a and b. *)
Definition factor g a b := at_least (n g) (m g) (used g (through g b - before g a)) (v g).

(** Eq. (4, 5, 13, 14), for a position of each threshold. *)
Definition objective (position : nat -> nat) :=
  \prod_(g < groups) factor g (position g) (position g.+1).

(** The same product, with each group at its best count in the box. *)
Definition box_bound (box : nat -> block) :=
  \prod_(g < groups) factor g (lowest (box g)) (highest (box g.+1)).

(** Every threshold is in its block. *)
Definition in_box position box := forall t, t <= groups -> within (position t) (box t).

(** No thresholds in a box score more than its bound. *)
Theorem box_bound_valid position box :
  in_box position box -> objective position <= box_bound box.
Proof.
move=> inside; apply: leq_prod => g _; apply/at_least_rises/used_rises/leq_sub.
  by apply: through_rises; case/andP: (inside g.+1 (ltn_ord g)).
by apply: before_rises; case/andP: (inside g (ltnW (ltn_ord g))).
Qed.

(** A box of single positions has its score as its bound. *)
Theorem box_bound_exact position :
  box_bound (fun t => Block (position t) (position t)) = objective position.
Proof. by []. Qed.

(** Dropping blocks is safe. [kept t b] says that threshold t still has block b,
    and [dropped t b] that it is about to lose it. Suppose that every box of kept
    blocks through a dropped one has a bound below a score already attained. Then
    thresholds that reach that score, ties included, lose none of their blocks. *)
Theorem dropping_is_safe (kept dropped : nat -> block -> Prop) attained :
  let all_kept box := forall t, t <= groups -> kept t (box t) in
  (forall box t, all_kept box -> dropped t (box t) -> box_bound box < attained) ->
  forall position box, all_kept box -> in_box position box ->
  attained <= objective position -> forall t, ~ dropped t (box t).
Proof.
move=> all_kept low position box keeps /box_bound_valid bound good t.
by move/(low _ _ keeps); lia.
Qed.

End Pruning.

(** The k of Eq. (6-9, 15-20) rises with s, for both bounds and every region. *)
Theorem intervals_rise region n :
  non_decreasing (lower_intervals region) /\ non_decreasing (upper_intervals region n).
Proof. by split=> a b; case: region => /=; lia. Qed.
