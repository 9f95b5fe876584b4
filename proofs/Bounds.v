(** * Lower and upper probabilities of a test

    The thresholds classify s of a group's n past observations correctly. The
    event is that at least v of its m future ones are classified correctly. The
    lower probability uses the intervals wholly inside the group's region, and
    the upper those that meet it. *)

From NPI Require Export Identities.

(** ** One group *)

(** Where a group's region lies. *)
Inductive region :=
  | EndGroup      (* on one side of one threshold *)
  | MiddleGroup   (* between two thresholds *)
  | OutsideGroup. (* on both sides of a middle group *)

(** The number of intervals wholly inside the region. *)
Definition lower_intervals region s := if region is MiddleGroup then s - 1 else s.

(** The number of intervals that meet the region. *)
Definition upper_intervals region n s :=
  if region is OutsideGroup then minn (s + 2) (n + 1) else s + 1.

(** Eq. (6, 8, 15, 19) for an end group, and Eq. (17) for a middle group. *)
Definition group_lower region n m s v := at_least n m (lower_intervals region s) v.

(** Eq. (7, 9, 16, 20) for an end group, and Eq. (18) for a middle group. *)
Definition group_upper region n m s v := at_least n m (upper_intervals region n s) v.

(** Eq. (6, 7, 15, 16) as printed. A threshold in interval j has j - 1 past
    observations of the first group below it. *)
Theorem first_group_as_printed n m j v : 0 < j <= n.+1 -> 0 < v <= m ->
  group_lower EndGroup n m (j - 1) v = \sum_(1 <= i < j) order_statistic n m v i /\
  group_upper EndGroup n m (j - 1) v = \sum_(1 <= i < j.+1) order_statistic n m v i.
Proof.
case: j => // j jn vm; rewrite /group_lower /group_upper /= subn1 addn1 /=.
by rewrite !at_least_sums_order_statistics //; lia.
Qed.

(** Eq. (8, 9, 19, 20) as printed. A threshold in interval j has n + 1 - j past
    observations of the last group above it. *)
Theorem last_group_as_printed n m j v : 0 < j <= n.+1 -> 0 < v <= m ->
  group_lower EndGroup n m (n.+1 - j) v =
    \sum_(j.+1 <= i < n.+2) order_statistic n m (m - v + 1) i /\
  group_upper EndGroup n m (n.+1 - j) v =
    \sum_(j <= i < n.+2) order_statistic n m (m - v + 1) i.
Proof.
move=> jn vm; rewrite /group_lower /group_upper /= !at_least_sums_from_top //; try lia.
by split; congr (\sum_(_ <= i < _) _); lia.
Qed.

(** Eq. (17, 18) as printed. Thresholds in intervals i and j have j - i past
    observations between them. The lower probability is Eq. (3) from y_i to
    y_(j-1), and the upper from y_(i-1) to y_j. *)
Theorem middle_group_as_printed n m i j v : 0 < i <= j ->
  group_lower MiddleGroup n m (j - i) v = at_least n m ((j - 1) - i) v /\
  group_upper MiddleGroup n m (j - i) v = at_least n m (j - (i - 1)) v.
Proof. by move=> ij; split; congr (at_least _ _ _ _) => /=; lia. Qed.

(** An outside group's intervals are the complements of those of the middle
    region, which holds its other n - s past observations. *)
Theorem outside_complements_middle n s : s <= n ->
  lower_intervals OutsideGroup s + upper_intervals MiddleGroup n (n - s) = n + 1 /\
  upper_intervals OutsideGroup n s + lower_intervals MiddleGroup (n - s) = n + 1.
Proof. by rewrite /=; lia. Qed.

(** Lower <= upper for end, middle and outside groups: Eq. (6-9, 15-20). *)
Theorem group_lower_le_upper region n m s v :
  group_lower region n m s v <= group_upper region n m s v.
Proof.
rewrite /group_lower /group_upper; case: region => /=; try by apply: at_least_rises; lia.
case: (leqP s n) => sn; first by apply: at_least_rises; lia.
case: (leqP v m) => vm; last by rewrite at_least_too_many.
by rewrite !at_least_every_interval //; lia.
Qed.

(** An end group's imprecision, Eq. (7) less Eq. (6), is q(s + 1). *)
Theorem end_group_imprecision n m s v : s <= n -> 0 < v <= m ->
  group_upper EndGroup n m s v - group_lower EndGroup n m s v = order_statistic n m v s.+1.
Proof. by move=> sn vm; rewrite /group_upper /= addn1 at_least_step // addKn. Qed.

(** Both bounds of Eq. (6-9, 15-20) rise with the number classified correctly. *)
Theorem group_bounds_rise region n m v s s' : s <= s' ->
  group_lower region n m s v <= group_lower region n m s' v /\
  group_upper region n m s v <= group_upper region n m s' v.
Proof. by move=> ss; split; apply: at_least_rises; case: region => /=; lia. Qed.

(** ** Any number of groups *)

(** A group with its n, m, s and v. *)
Record group := Group {
  place : region; past : nat; future : nat; correct : nat; required : nat }.

(** A lower and an upper probability, as numerators over one denominator. *)
Record bounds := Bounds { lower : nat; upper : nat; denominator : nat }.

(** The two fractions exist, and lower <= upper <= 1. *)
Definition coherent b := (0 < denominator b) && (lower b <= upper b <= denominator b).

(** Eq. (4, 5, 13, 14): a test's bounds are the products over its groups. *)
Definition joint (groups : seq group) := {|
  lower := \prod_(g <- groups)
    group_lower (place g) (past g) (future g) (correct g) (required g);
  upper := \prod_(g <- groups)
    group_upper (place g) (past g) (future g) (correct g) (required g);
  denominator := \prod_(g <- groups) total (past g) (future g) |}.

(** Lower <= upper <= 1 for the products of Eq. (4, 5, 13, 14). *)
Theorem joint_coherent groups : coherent (joint groups).
Proof.
apply/and3P; split => /=; first by apply: prodn_gt0 => g; apply: total_positive.
  by apply: leq_prod => g _; apply: group_lower_le_upper.
by apply: leq_prod => g _; apply: at_least_at_most_one.
Qed.
