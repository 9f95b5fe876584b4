(** * The tangent bound that the threshold search prunes with

    A group with count s has the weight w(s), and a choice of thresholds scores the
    product of its groups' weights. Fix a count s0 for each group, the pivot, and
    write a = w(s0) and b = w(s0 + 1). As w is log-concave, log w lies under the line
    through s0 with slope log(b / a). So a choice that scores at least [best] has

      sum over the groups of log(b / a) (s - s0) >= 1 - (score at the pivots) / best.

    The search tests this in integers: it multiplies by a number [scale], a power of 2
    in the code, and rounds the slopes both ways. This file proves that the test never
    rules out such a choice.

    No logarithm is used, as Coq's real numbers rest on axioms. Powers of the fraction
    (2 scale + 1) / (2 scale - 1), which is just above exp(1 / scale), do its work. *)

From Coq Require Import BinInt Znat.
From NPI Require Export LogConcavity Pruning.

(** ** One group *)

(** w(s) w(s + 2) <= w(s + 1)^2 for every s. *)
Definition log_concave (w : nat -> nat) := forall s, w s * w s.+2 <= w s.+1 ^ 2.

Section OneGroup.

Variable w : nat -> nat.
Hypothesis rises : non_decreasing w.
Hypothesis concave : log_concave w.

(** The ratio w(s + 1) / w(s) falls with s. *)
Lemma ratio_falls s t : s <= t -> w s * w t.+1 <= w s.+1 * w t.
Proof.
move/subnKC <-; elim: (t - s) => [|d IH]; first by rewrite addn0 mulnC.
case: (posnP (w s)) => [-> //|positive].
have next : 0 < w (s + d).+1 by apply: leq_trans positive (rises _ _ _); lia.
rewrite addnS -(leq_pmul2l next).
have := leq_mul (leqnn (w s.+1)) (concave (s + d)); rewrite -mulnn.
by have := leq_mul (leqnn (w (s + d).+2)) IH; lia.
Qed.

(** The tangent inequality w(s) <= a (b / a)^(s - s0), on both sides of s0. *)
Theorem tangent_inequality s0 : let a := w s0 in let b := w s0.+1 in
  forall s, w s * (a ^ s * b ^ s0) <= a * (b ^ s * a ^ s0).
Proof.
move=> a b s.
have after d : w (s0 + d) * a ^ d <= a * b ^ d.
  elim: d => [|d IH]; first by rewrite addn0.
  have := leq_mul (ratio_falls _ _ (leq_addr d s0)) (leqnn (a ^ d)).
  by have := leq_mul (leqnn b) IH; rewrite addnS !expnS -/a -/b; lia.
have before d t : t + d = s0 -> w t * b ^ d <= a * a ^ d.
  elim: d t => [|d IH] t; first by rewrite addn0 => ->.
  rewrite -addSnnS => sum; have earlier : t <= s0 by lia.
  have := leq_mul (ratio_falls _ _ earlier) (leqnn (b ^ d)).
  by have := leq_mul (leqnn a) (IH _ sum); rewrite !expnS -/a -/b; lia.
case/orP: (leq_total s0 s) => /subnKC; move: (_ - _) => d sum.
  by have := leq_mul (after d) (leqnn (a ^ s0 * b ^ s0)); rewrite -sum !expnD; lia.
by have := leq_mul (before _ _ sum) (leqnn (a ^ s * b ^ s)); rewrite -sum !expnD; lia.
Qed.

End OneGroup.

(** Eq. (3) satisfies the tangent inequality in k. *)
Theorem at_least_tangent n m v k0 :
  let a := at_least n m k0 v in let b := at_least n m k0.+1 v in
  forall k, at_least n m k v * (a ^ k * b ^ k0) <= a * (b ^ k * a ^ k0).
Proof.
exact: (tangent_inequality _ (at_least_rises n m v) (at_least_log_concave n m v)).
Qed.

(** The weights that the search uses, a group's lower or upper probability as a function
    of s, never fall and are log-concave. So everything below applies to them. *)
Theorem group_bounds_log_concave region n m v :
  let lower s := group_lower region n m s v in let upper s := group_upper region n m s v in
  (non_decreasing lower /\ log_concave lower) /\ (non_decreasing upper /\ log_concave upper).
Proof.
have [lower_rises upper_rises] := intervals_rise region n.
split; split=> [s t st|s]; try by apply: at_least_rises; auto.
  case: region {lower_rises upper_rises}; try exact: at_least_log_concave.
  rewrite /group_lower /= !subn1; case: s => [|s] /=; last exact: at_least_log_concave.
  by case: v => [|v]; [rewrite -mulnn|rewrite at_least_no_interval].
have capped k : at_least n m (minn k (n + 1)) v = at_least n m k v.
  case: (leqP v m) => vm; last by rewrite !at_least_too_many.
  by case: leqP => // large; rewrite !at_least_every_interval //; lia.
by case: region {lower_rises upper_rises}; rewrite /group_upper /= ?capped !addSn;
  apply: at_least_log_concave.
Qed.

(** ** Powers in place of logarithms *)

Section Powers.

Variable scale : nat.
Hypothesis scale_positive : 0 < scale.

Let up := 2 * scale + 1.
Let down := 2 * scale - 1.

(** x / y <= (up / down)^(i - j), where i - j may be negative.
    Read it as: scale log(x / y) is at most i - j. *)
Definition log_at_most x y i j := x * (down ^ i * up ^ j) <= y * (up ^ i * down ^ j).

(** Powers of the fraction have a positive denominator, and are at least 1. *)
Lemma powers_ordered k : 0 < down ^ k <= up ^ k.
Proof.
elim: k => // k; rewrite !expnS muln_gt0 => /andP [-> ordered].
by rewrite leq_mul // /up /down; lia.
Qed.

(** The bound 2 (b - a) / (b + a) <= log(b / a). *)
Lemma log_lower_bound a b least : a <= b ->
  least * (b + a) <= scale * (2 * (b - a)) -> log_at_most a b 0 least.
Proof.
move=> ab low; rewrite /log_at_most !mul1n.
have power k : 2 * scale * up ^ k <= 2 * scale * down ^ k + k * (up ^ k + down ^ k).
  elim: k => [|k]; first by rewrite addn0.
  rewrite !expnS; case/andP: (powers_ordered k) => _; move: (up ^ k) (down ^ k) => x y.
  move=> /(leq_mul (leqnn k.+1)) ordered /(leq_mul (leqnn (2 * scale))).
  have -> : down = (2 * scale.-1).+1 by rewrite /down; lia.
  by rewrite /up; case: (scale) scale_positive => //= c _; lia.
move: (up ^ _) (down ^ _) (power least) => x y /(leq_mul (leqnn (b + a))).
rewrite -(leq_pmul2l scale_positive (n1 := a * x)).
by move: (leq_mul low (leqnn (x + y))); rewrite -(subnKC ab) addKn; lia.
Qed.

(** The bound log(b / a) <= (b - a) (b + a) / (2 a b). *)
Lemma log_upper_bound a b most : a <= b ->
  scale * ((b - a) * (b + a)) <= most * (2 * a * b) -> log_at_most b a most 0.
Proof.
move=> ab high; rewrite /log_at_most !muln1.
have power k : 2 * k * (up ^ k * down ^ k) + scale * (down ^ k * down ^ k) <=
               scale * (up ^ k * up ^ k).
  elim: k => [|k] //; rewrite !expnS.
  case/andP: (powers_ordered k) => _ /subnKC <-; move: (up ^ k - _) => z; move: (down ^ k) => y.
  have -> : down = (2 * scale.-1).+1 by rewrite /down; lia.
  move/(leq_mul (leqnn (4 * scale * scale + 1))).
  by rewrite /up; case: (scale) scale_positive => //= c _; lia.
move: (up ^ _) (down ^ _) (powers_ordered most) (power most) => x y ordered.
move/(leq_mul (leqnn (a * b))) => bound; rewrite leqNgt; apply/negP => above.
have positive : 0 < scale * (b * x + a * y) by rewrite !(muln_gt0, addn_gt0); nia.
move: above; rewrite -(ltn_pmul2l positive).
by move: (leq_mul high (leqnn (x * y))) bound; rewrite -(subnKC ab) addKn; lia.
Qed.

(** The logarithm of a product is the sum of the logarithms. *)
Lemma log_product x y i j x' y' i' j' : log_at_most x y i j -> log_at_most x' y' i' j' ->
  log_at_most (x * x') (y * y') (i + i') (j + j').
Proof. by move=> one /(leq_mul one); rewrite /log_at_most !expnD; lia. Qed.

(** The logarithm of a power is a multiple. *)
Lemma log_power x y i j k : log_at_most x y i j -> log_at_most (x ^ k) (y ^ k) (i * k) (j * k).
Proof.
move=> one; elim: k => [|k IH]; first by rewrite !muln0.
by rewrite !expnS !mulnS; apply: log_product.
Qed.

(** A smaller fraction, x' / y' <= x / y, keeps the bound. *)
Lemma log_smaller x y x' y' i j : 0 < y -> x' * y <= y' * x ->
  log_at_most x y i j -> log_at_most x' y' i j.
Proof.
rewrite /log_at_most; move: (down ^ i * _) (up ^ i * _) => p q positive smaller.
move/(leq_mul (leqnn y')); rewrite -(leq_pmul2l positive (n1 := x' * p)).
by have := leq_mul smaller (leqnn p); lia.
Qed.

(** The bound may be raised, from i - j to i' - j'. *)
Lemma log_weaken x y i j i' j' : i + j' <= i' + j ->
  log_at_most x y i j -> log_at_most x y i' j'.
Proof.
move=> /subnKC; move: (_ - _) => k sum bound.
have gap : log_at_most 1 1 (j' + k) j'.
  rewrite /log_at_most !mul1n !expnD; case/andP: (powers_ordered k) => _.
  by move/(leq_mul (leqnn (up ^ j' * down ^ j'))); lia.
have := log_product _ _ _ _ _ _ _ _ bound gap; rewrite addnA sum /log_at_most !expnD => raised.
have positive : 0 < up ^ j * down ^ j by rewrite muln_gt0; have := powers_ordered j; lia.
by rewrite -(leq_pmul2l positive); lia.
Qed.

(** The bound 1 - y / x <= log(x / y). It concludes that scale (x - y) / x <= i - j. *)
Lemma log_reciprocal_bound x y i j :
  log_at_most x y i j -> scale * x + j * x <= scale * y + i * x.
Proof.
have down_is : down = (2 * scale.-1).+1 by rewrite /down; lia.
case/orP: (leq_total j i) => /subnKC <-; move: (_ - _) => k.
  move/(log_weaken _ _ _ _ k 0 (eq_leq (etrans (addn0 _) (addnC _ _)))).
  have power : scale * up ^ k <= scale * down ^ k + k * up ^ k.
    elim: k => [|k]; first by rewrite addn0.
    rewrite !expnS; move: (up ^ k) (down ^ k) => p q /(leq_mul (leqnn down)).
    by rewrite down_is /up; case: (scale) scale_positive => //= c _; lia.
  rewrite /log_at_most !muln1 => /(leq_mul (leqnn scale)) bound.
  have positive : 0 < up ^ k by have := powers_ordered k; lia.
  by rewrite -(leq_pmul2l positive); have := leq_mul (leqnn x) power; lia.
move/(log_weaken _ _ i (i + k) 0 k (leqnn _)).
have power : (scale + k) * down ^ k <= scale * up ^ k.
  elim: k => [|k]; first by rewrite addn0.
  rewrite !expnS; move: (up ^ k) (down ^ k) => p q /(leq_mul (leqnn up)).
  by rewrite down_is /up; case: (scale) scale_positive => //= c _; lia.
rewrite /log_at_most !mul1n => /(leq_mul (leqnn scale)) bound.
case/andP: (powers_ordered k) => positive _.
by rewrite -(leq_pmul2l positive); have := leq_mul (leqnn x) power; lia.
Qed.

(** One group's term: scale log(b / a) (s - s0) is at most
    least (s - s0) + (most - least) max(n - s0, 0), for any s up to n. *)
Lemma log_group_term a b least most n s0 s : 0 < a <= b -> s <= n ->
  log_at_most a b 0 least -> log_at_most b a most 0 ->
  log_at_most (b ^ s * a ^ s0) (a ^ s * b ^ s0)
    (least * s + (most - least) * (n - s0)) (least * s0).
Proof.
move=> ab sn low high.
case/orP: (leq_total s0 s) => /subnKC; move: (s - s0) (s0 - s) => d e sum.
  apply: (log_smaller (b ^ d) (a ^ d)); rewrite ?expn_gt0; first by lia.
    by rewrite -sum !expnD; lia.
  apply: log_weaken (log_power _ _ _ _ d high).
  have far : d <= n - s0 by lia.
  have steep : most <= least + (most - least) by lia.
  move: (most - least) (n - s0) steep far => gap room /leq_mul/(_ (leqnn d)) steep.
  by move/(leq_mul (leqnn gap)); rewrite -sum; lia.
apply: (log_smaller (a ^ e) (b ^ e)); rewrite ?expn_gt0; first by lia.
  by rewrite -sum !expnD; lia.
by apply: log_weaken (log_power _ _ _ _ e low); move: (_ * (n - s0)) => rest; rewrite -sum; lia.
Qed.

End Powers.

(** ** Any number of groups *)

(** The slopes as the code rounds them: scale 2 (b - a) / (b + a) down, and
    scale (b - a) (b + a) / (2 a b) down, plus 1. [x %/ y] is x / y rounded down. *)
Definition least_slope scale a b := scale * (2 * (b - a)) %/ (b + a).
Definition most_slope scale a b := (scale * ((b - a) * (b + a)) %/ (2 * a * b)).+1.

(** They lie on the proper sides of those two fractions, and are in order. *)
Lemma slopes_rounded scale a b : 0 < a <= b ->
  [/\ least_slope scale a b * (b + a) <= scale * (2 * (b - a)),
      scale * ((b - a) * (b + a)) <= most_slope scale a b * (2 * a * b) &
      least_slope scale a b <= most_slope scale a b].
Proof.
move=> ab; have positive : 0 < 2 * a * b by rewrite !muln_gt0; lia.
have low := leq_trunc_div (scale * (2 * (b - a))) (b + a).
split=> //; first exact/ltnW/ltn_ceil.
apply: leqW; rewrite leq_divRL // /least_slope; move: (_ %/ _) low => least.
by move/(leq_mul (leqnn (b + a))); case/andP: ab => _ /subnKC <-; rewrite addKn; lia.
Qed.

(** Sums of integers, which may be negative, for the last theorem. *)
Canonical integer_sum_law := Monoid.Law Z.add_assoc Z.add_0_l Z.add_0_r.
Canonical integer_sum_commutes := Monoid.ComLaw Z.add_comm.
Local Notation "\total_ ( i < k ) term" := (\big[Z.add/0%Z]_(i < k) term%Z)
  (at level 41, term at level 41, i, k at level 50).
Local Coercion Z.of_nat : nat >-> Z.

Section Groups.

(** The number of groups, and each group's weight as a function of its count. *)
Variables (groups : nat) (w : nat -> nat -> nat).
Hypothesis rises : forall g, g < groups -> non_decreasing (w g).
Hypothesis concave : forall g, g < groups -> log_concave (w g).

(** The score of a choice that gives group g the count [s g]. *)
Definition score (s : nat -> nat) := \prod_(g < groups) w g (s g).

(** Each group's s0. No thresholds need to attain these counts, and their score may be
    above or below [best]. *)
Variable pivot : nat -> nat.
Let a g := w g (pivot g).
Let b g := w g (pivot g).+1.

(** The product form: a choice that reaches [best] has
    best / (score at the pivots) <= product of (b / a)^(s - s0). *)
Theorem tangent_product best s : best <= score s ->
  best * \prod_(g < groups) (a g ^ s g * b g ^ pivot g) <=
  score pivot * \prod_(g < groups) (b g ^ s g * a g ^ pivot g).
Proof.
move=> reaches; apply: leq_trans (leq_mul reaches (leqnn _)) _.
rewrite -!big_split; apply: leq_prod => g _.
by apply: tangent_inequality; [apply: rises|apply: concave].
Qed.

(** From here on the weights at the pivots are positive, and group g has [n g] past
    observations. The choice [s] reaches [best]. *)
Hypothesis pivot_positive : forall g, g < groups -> 0 < a g.
Variables (n s : nat -> nat) (best scale : nat).
Hypothesis scale_positive : 0 < scale.
Hypothesis possible : forall g, g < groups -> s g <= n g.
Hypothesis reaches : best <= score s.

(** The weight at a pivot is at most the next. *)
Lemma step_ordered (g : 'I_groups) : 0 < a g <= b g.
Proof. by rewrite pivot_positive //; apply: rises. Qed.

(** The linear form. Take any integer slopes with least <= scale 2 (b - a) / (b + a) and
    most >= scale (b - a) (b + a) / (2 a b). Then the sum over the groups of
    least (s - s0) + (most - least) max(n - s0, 0) is at least
    scale (best - score at the pivots) / best, even before that is rounded down. *)
Theorem tangent_linear (least most : nat -> nat) :
  (forall g, g < groups -> least g * (b g + a g) <= scale * (2 * (b g - a g))) ->
  (forall g, g < groups -> scale * ((b g - a g) * (b g + a g)) <= most g * (2 * a g * b g)) ->
  scale * best + (\sum_(g < groups) least g * pivot g) * best <=
  scale * score pivot +
  (\sum_(g < groups) (least g * s g + (most g - least g) * (n g - pivot g))) * best.
Proof.
move=> low high; apply: log_reciprocal_bound => //.
apply: log_smaller (tangent_product _ _ reaches) _ => //.
  by apply: prodn_gt0 => g; rewrite muln_gt0 !expn_gt0; have := step_ordered g; lia.
elim: (index_enum _) => [|g rest IH]; rewrite ?big_nil // !big_cons.
apply: log_product => //; have ab := step_ordered g; case/andP: (ab) => _ ordered.
apply: log_group_term => //; first exact: possible.
  by apply: log_lower_bound => //; apply: low.
by apply: log_upper_bound => //; apply: high.
Qed.

(** ** The test on each threshold

    Thresholds 0, 1, ... cut the line into stretches. Threshold t lies between stretches t
    and t + 1, and stretch t stands for the group [stretch t]. That covers ordered groups,
    and one group inside an interval with the other on both sides. *)
Variables (thresholds : nat) (stretch : nat -> nat).
Hypothesis stretch_is_group : forall t, t <= thresholds -> stretch t < groups.

(** In the choice, [earlier t] past observations of the group before threshold t lie below
    it, and [later t] of the group after it. The counts s follow from these. *)
Variables earlier later : nat -> nat.
Hypothesis counts : forall g, g < groups ->
  s g + \sum_(t < thresholds | stretch t.+1 == g) later t =
  (if stretch thresholds == g then n g else 0) + \sum_(t < thresholds | stretch t == g) earlier t.

Let least g := least_slope scale (a g) (b g).
Let most g := most_slope scale (a g) (b g).

(** The sum over the groups of least times s splits into terms for the thresholds. *)
Lemma sum_by_threshold :
  \sum_(g < groups) least g * s g + \sum_(t < thresholds) least (stretch t.+1) * later t =
  least (stretch thresholds) * n (stretch thresholds) +
  \sum_(t < thresholds) least (stretch t) * earlier t.
Proof.
have single h (x : nat -> nat) :
    h < groups -> \sum_(g < groups | h == g) least g * x g = least h * x h.
  by move=> small; rewrite (big_pred1 (Ordinal small)) // => g; rewrite /= eq_sym.
have regroup (side x : nat -> nat) : (forall t, t < thresholds -> side t < groups) ->
    \sum_(t < thresholds) least (side t) * x t =
    \sum_(g < groups) least g * \sum_(t < thresholds | side t == g) x t.
  move=> small; under [RHS]eq_bigr do rewrite big_distrr.
  rewrite (exchange_big_dep predT) //=; apply: eq_bigr => t _.
  by rewrite (single _ (fun=> x t)) ?small.
rewrite (regroup (fun t => stretch t.+1)) ?(regroup stretch); try by auto.
rewrite -(single _ n) ?stretch_is_group // [X in _ = X + _]big_mkcond -!big_split.
by apply: eq_bigr => g _ /=; rewrite -mulnDr counts // mulnDr; case: ifP; rewrite ?muln0.
Qed.

(** The rest is in signed integers, marked [%Z], with the names that the code uses.
    Division rounds down. [gain t] is the choice's term for threshold t, and [top t] is at
    least that: in the code, it is the largest gain among the threshold's candidates. *)
Definition gain t := (least (stretch t) * earlier t - least (stretch t.+1) * later t)%Z.
Variable top : nat -> Z.
Hypothesis top_is_largest : forall t, t < thresholds -> (gain t <= top t)%Z.

(** By how much the inequality would hold if every threshold gained its top. *)
Definition spare :=
  (- (scale * (best - score pivot) / best)
   + \total_(g < groups) ((most g - least g) * Z.max (n g - pivot g) 0 - least g * pivot g)
   + least (stretch thresholds) * n (stretch thresholds)
   + \total_(t < thresholds) top t)%Z.

(** The cut is safe. The code drops the whole box if spare is negative, and otherwise the
    candidates that gain less than top - spare. Neither happens to a choice that reaches
    [best], ties included. *)
Theorem cut_is_safe : 0 < best ->
  (0 <= spare)%Z /\ forall t, t < thresholds -> (top t - spare <= gain t)%Z.
Proof.
move=> best_positive.
have rounded g (small : g < groups) := slopes_rounded scale _ _ (step_ordered (Ordinal small)).
pose room g := (most g - least g) * (n g - pivot g).
pose lost t := Z.to_nat (top t - gain t).
have linear : scale * best + (\sum_(g < groups) least g * pivot g) * best <= scale * score pivot +
    (\sum_(g < groups) least g * s g + \sum_(g < groups) room g) * best.
  by rewrite -big_split; apply: (tangent_linear least most) => g small; case: (rounded g small).
have by_group : (\total_(g < groups)
    ((most g - least g) * Z.max (n g - pivot g) 0 - least g * pivot g) =
    (\sum_(g < groups) room g)%N - (\sum_(g < groups) least g * pivot g)%N)%Z.
  elim/big_rec3: _ => // g x y z _ ->.
  have : least g <= most g by case: (rounded g (ltn_ord g)).
  rewrite /room; move: (least g) (most g) => low high /subnKC <-.
  have -> : Z.max (n g - pivot g) 0 = (n g - pivot g)%N by clear; lia.
  by rewrite addKn; move: (n g - _) (high - _) => far gap; clear; lia.
have by_threshold : (\total_(t < thresholds) top t = (\sum_(t < thresholds) lost t)%N +
    (\sum_(t < thresholds) least (stretch t) * earlier t)%N -
    (\sum_(t < thresholds) least (stretch t.+1) * later t)%N)%Z.
  elim: (index_enum _) => [|t rest IH]; rewrite ?big_nil // !big_cons IH.
  do 3!move: (\sum_(u <- rest) _) => ?.
  by have := top_is_largest t (ltn_ord t); rewrite /lost /gain; clear; lia.
have floor : (scale * (best - score pivot) / best <= (\sum_(g < groups) least g * s g)%N +
    (\sum_(g < groups) room g)%N - (\sum_(g < groups) least g * pivot g)%N)%Z.
  by apply: Z.div_le_upper_bound; lia.
have enough : ((\sum_(t < thresholds) lost t)%N <= spare)%Z.
  by rewrite /spare by_group by_threshold; move: (Z.div _ _) floor sum_by_threshold; clear; lia.
split=> [|t small]; first by move: enough; clear; lia.
by move: enough; rewrite (bigD1 (Ordinal small)) //= {1}/lost; clear; lia.
Qed.

End Groups.
