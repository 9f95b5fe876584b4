(** * From the assumption to Eq. (1), (2) and (3)

    Hill's assumption makes all orderings of n past and m future observations
    equally likely, where past ones are not told apart, nor are future ones. So
    the probability of an event is the share of orderings in which it happens.
    This file lists the orderings and counts them. *)

From NPI Require Export Identities.

(** ** The orderings *)

(** An ordering says of each observation, from the smallest up, whether it is a
    past or a future one. *)
Notation Past := false.
Notation Future := true.
Notation ordering := (seq bool).

(** Every list of a given length made of [Past] and [Future]. *)
Fixpoint words length : seq ordering :=
  if length is l.+1 then map (cons Past) (words l) ++ map (cons Future) (words l)
  else [:: [::]].

(** The equally likely cases behind Eq. (1). *)
Definition orderings n m :=
  [seq o <- words (n + m) | (count_mem Past o == n) && (count_mem Future o == m)].

(** The number of orderings in which an event happens. *)
Definition ways n m (event : pred ordering) := count event (orderings n m).

(** The interval I_j of each future observation, from the smallest up. A past
    observation moves everything above it up by one interval. *)
Fixpoint intervals (o : ordering) : seq nat :=
  match o with
  | [::] => [::]
  | Past :: above => map succn (intervals above)
  | Future :: above => 1 :: intervals above
  end.

Example intervals_example : intervals [:: Future; Past; Past; Future; Future] = [:: 1; 3; 3].
Proof. by []. Qed.

(** The number of future observations in a set of intervals, as in Eq. (3). *)
Definition future_in (chosen : pred nat) o := count chosen (intervals o).

(** The vector S_1, ..., S_(n+1) of Eq. (1). *)
Definition interval_counts n o := [seq future_in (pred1 j) o | j <- iota 1 n.+1].

(** The interval of the r-th smallest future observation, as in Eq. (2). *)
Definition interval_of_rank r o := nth 0 (intervals o) r.-1.

(** [words] holds each list of the right length once, and no other. *)
Lemma words_once length o : count_mem o (words length) = (size o == length).
Proof.
elim: length o => [|l IH] [|x o] //=; rewrite count_cat !count_map.
  by rewrite !(@eq_count _ _ pred0) ?count_pred0.
rewrite eqSS -IH; case: x.
  by rewrite (@eq_count _ _ pred0) ?count_pred0.
by rewrite addnC (@eq_count _ _ pred0) ?count_pred0.
Qed.

(** [orderings] holds exactly the lists of n past and m future observations. *)
Theorem orderings_complete n m o :
  (o \in orderings n m) = (count_mem Past o == n) && (count_mem Future o == m).
Proof.
rewrite mem_filter; apply: andb_idr => /andP[/eqP <- /eqP <-].
rewrite -has_pred1 has_count words_once lt0b.
by elim: o => //= [[]] o /=; lia.
Qed.

(** No ordering is listed twice. *)
Theorem orderings_distinct n m : uniq (orderings n m).
Proof.
apply/filter_uniq/count_mem_uniq => o.
by rewrite -has_pred1 has_count words_once lt0b.
Qed.

(** ** Steps of the proofs *)

(** Events that agree on every ordering have the same count. *)
Lemma ways_same n m event event' :
  {in orderings n m, event =1 event'} -> ways n m event = ways n m event'.
Proof. exact: eq_in_count. Qed.

(** An impossible event has count 0. *)
Lemma ways_never n m event : (forall o, event o = false) -> ways n m event = 0.
Proof. by move=> never; rewrite /ways (eq_count never) count_pred0. Qed.

(** Split the orderings by their smallest observation. *)
Lemma ways_by_smallest n m event : 0 < n + m ->
  ways n m event =
  (if n is n'.+1 then ways n' m (fun o => event (Past :: o)) else 0) +
  (if m is m'.+1 then ways n m' (fun o => event (Future :: o)) else 0).
Proof.
move=> /prednK length; rewrite /ways /orderings count_filter -length /= count_cat !count_map.
congr (_ + _); [case: n {length} => [|n] | case: m {length} => [|m]];
  rewrite ?count_filter ?addnS ?addSn //=.
all: by rewrite (@eq_count _ _ pred0) ?count_pred0 // => o /=; rewrite !andbF.
Qed.

(** Each future observation has one interval. *)
Lemma size_intervals o : size (intervals o) = count_mem Future o.
Proof. by elim: o => //= [[]] o /=; rewrite ?size_map => ->. Qed.

(** Intervals are numbered from 1. *)
Lemma no_interval_zero (chosen : pred nat) o :
  (forall j, chosen j.+1 = false) -> future_in chosen o = 0.
Proof.
move=> never; rewrite /future_in; elim: o => //= [[]] o /= IH; first by rewrite never.
by rewrite count_map (eq_count never) count_pred0.
Qed.

(** Renumbering the intervals after a past observation. *)
Lemma iota_next a k : iota a.+1 k = map succn (iota a k).
Proof. exact: (iotaDl 1). Qed.

(** A smallest observation that is a past one leaves interval 1 empty. *)
Lemma interval_counts_past n o :
  interval_counts n.+1 (Past :: o) = 0 :: interval_counts n o.
Proof.
rewrite /interval_counts -[iota 1 n.+2]/(1 :: iota 2 n.+1) map_cons (iota_next 1) -map_comp.
congr (_ :: _); last by apply: eq_map => j; rewrite /future_in /= count_map.
by rewrite /future_in /= count_map; apply: no_interval_zero.
Qed.

(** A smallest observation that is a future one adds 1 to interval 1. *)
Lemma interval_counts_future n o :
  interval_counts n (Future :: o) =
  (head 0 (interval_counts n o)).+1 :: behead (interval_counts n o).
Proof.
congr (_ :: _); apply/eq_in_map => j; rewrite mem_iota.
by case: j => [|[|j]].
Qed.

(** The orderings with i future observations inside a set and j outside. *)
Lemma ways_inside_outside n (chosen : pred nat) i j :
  ways n (i + j) (fun o => (future_in chosen o == i) && (future_in (predC chosen) o == j)) =
  multichoose (count chosen (iota 1 n.+1)) i *
  multichoose (count (predC chosen) (iota 1 n.+1)) j.
Proof.
pose event chosen i j o := (future_in chosen o == i) && (future_in (predC chosen) o == j).
rewrite -/(event chosen i j); move sum: (i + j) => m.
have past c a b o : event c a b (Past :: o) = event (preim succn c) a b o.
  by rewrite /event /future_in /= !count_map.
have future c a b o : event c a b (Future :: o) =
    if c 1 then (0 < a) && event c a.-1 b o else (0 < b) && event c a b.-1 o.
  by rewrite /event /future_in /=; case: (c 1) => /=; lia.
elim/ltn_ind: n chosen m i j sum => n IHn chosen m.
elim/ltn_ind: m => m IHm i j sum.
case: (posnP (n + m)) => [empty|nonempty].
  have [-> [-> [-> ->]]] : n = 0 /\ m = 0 /\ i = 0 /\ j = 0 by lia.
  by rewrite !multichoose_no_item.
rewrite ways_by_smallest //.
set k := count chosen (iota 2 n); set l := count (predC chosen) (iota 2 n).
rewrite [X in X + _](_ : _ = multichoose k i * multichoose l j); last first.
  rewrite {}/k {}/l; case: n IHn nonempty {IHm} => [_|n IHn _].
    by rewrite -sum; case: (i) (j) => [|?] [|?]; rewrite /= ?multichoose_no_interval ?muln0.
  by rewrite (iota_next 1) !count_map -(IHn n _ _ m) //; apply: eq_count => o; apply: past.
move: IHm; rewrite /= -/k -/l; case: m sum {nonempty} => [|m] sum IHm.
  have [-> ->] : i = 0 /\ j = 0 by lia.
  by rewrite !multichoose_no_item.
rewrite (ways_same _ _ _ _ (fun o _ => future chosen i j o)).
case: (chosen 1) IHm => /= IHm; [case: i sum => [|i] sum | case: j sum => [|j] sum].
- by rewrite ways_never // !multichoose_no_item addn0.
- by rewrite /= IHm // ?add1n ?add0n ?multichoose_pascal; lia.
- by rewrite ways_never // !multichoose_no_item addn0.
- by rewrite /= IHm // ?add1n ?add0n ?multichoose_pascal; lia.
Qed.

(** ** Eq. (1) *)

(** There are C(n + m, n) orderings. *)
Theorem number_of_orderings n m : size (orderings n m) = total n m.
Proof.
rewrite -count_predT -/(ways n m _) total_multichoose.
elim: n m => [|n IHn]; elim=> [|m IHm] //; rewrite ways_by_smallest //.
- by rewrite IHm multichoose_pascal multichoose_no_interval.
- by rewrite IHn !multichoose_no_item.
- by rewrite IHn IHm -multichoose_pascal.
Qed.

(** Each vector of n + 1 counts that sum to m belongs to exactly one ordering,
    so its probability is 1 / C(n + m, n). *)
Theorem interval_counts_once n m s : size s = n.+1 -> sumn s = m ->
  ways n m (fun o => interval_counts n o == s) = 1.
Proof.
move=> + <-; elim: s n => // a s IH n /= [length].
elim: a => [|a IHa]; last first.
  rewrite addSn ways_by_smallest ?addnS // -[RHS]add0n; congr (_ + _).
    by case: (n) => // n'; apply: ways_never => o; rewrite interval_counts_past.
  by rewrite -[RHS]IHa; apply: eq_count => o; rewrite interval_counts_future.
case: n length => [/size0nil -> //|n length].
rewrite add0n ways_by_smallest // -[RHS]addn0; congr (_ + _).
  by rewrite -[RHS](IH n length); apply: eq_count => o; rewrite interval_counts_past.
by case: (sumn s) => // m'; apply: ways_never => o; rewrite interval_counts_future.
Qed.

(** ** Eq. (3) *)

(** Exactly i future observations fall in any given set of k intervals. *)
Theorem counting_gives_exactly n m (chosen : pred nat) i : i <= m ->
  ways n m (fun o => future_in chosen o == i) = exactly n m (count chosen (iota 1 n.+1)) i.
Proof.
move=> im; have := count_predC chosen (iota 1 n.+1); rewrite size_iota => parts.
rewrite exactly_multichoose; last by lia.
rewrite -[X in X - count _ _]parts addKn -ways_inside_outside subnKC //.
apply: ways_same => o; rewrite orderings_complete -size_intervals /future_in.
by rewrite -(count_predC chosen (intervals o)); lia.
Qed.

(** At least v future observations fall in any given set of k intervals. *)
Theorem counting_gives_at_least n m (chosen : pred nat) v :
  ways n m (fun o => v <= future_in chosen o) = at_least n m (count chosen (iota 1 n.+1)) v.
Proof.
have at_most o : o \in orderings n m -> future_in chosen o <= m.
  by rewrite orderings_complete -size_intervals => /andP[_ /eqP <-]; apply: count_size.
case: (leqP v m) => vm; last first.
  by rewrite at_least_too_many // (ways_same _ _ _ pred0) ?ways_never // => o /at_most /=; lia.
rewrite at_least_is_sum //; last by rewrite -{2}(size_iota 1 n.+1) count_size.
under eq_big_nat => i /andP[_ im] do rewrite -counting_gives_exactly // /ways -sum1_count.
rewrite /ways -sum1_count (exchange_big_dep predT) //= big_mkcond /=.
apply: eq_big_seq => o /at_most reachable.
rewrite sum1_count (@eq_count _ _ (pred1 (future_in chosen o))); last exact: eq_sym.
rewrite count_uniq_mem ?iota_uniq // mem_index_iota ltnS.
by rewrite reachable andbT; case: leqP.
Qed.

(** Between x_a and x_b lie the intervals a + 1, ..., b. *)
Definition between a b : pred nat := fun j => a < j <= b.

(** There are b - a of them. *)
Lemma count_between a b length : count (between a b) (iota 1 length) = minn b length - a.
Proof.
elim: length => [|l IH]; first by rewrite minn0.
rewrite -[l.+1]addn1 iotaD count_cat IH /= /between.
by case: (boolP (_ && _)) => /=; lia.
Qed.

(** Eq. (3) as printed: at least v future observations fall between x_a and x_b. *)
Theorem counting_gives_at_least_between n m a b v : b <= n.+1 ->
  ways n m (fun o => v <= future_in (between a b) o) = at_least n m (b - a) v.
Proof. by move=> bn; rewrite counting_gives_at_least count_between (minn_idPl bn). Qed.

(** ** Eq. (2) *)

(** The r-th smallest future observation is below x_j exactly when at least r
    future observations are. This is the first step of Eq. (6) and (7). *)
Theorem rank_below o r j : 0 < r <= count_mem Future o ->
  (interval_of_rank r o <= j) = (r <= future_in (between 0 j) o).
Proof.
case: r => // r; rewrite /interval_of_rank -size_intervals /=.
have none o' : future_in (between 0 0) o' = 0 by apply: no_interval_zero.
elim: o r j => // [[]] o IH r [|j] //=; rewrite ?none.
- by case: r => //= r /IH ->; rewrite none.
- by case: r => //= r /IH ->.
- by rewrite size_map => rm; rewrite (nth_map 0).
rewrite size_map => rm; rewrite (nth_map 0) // ltnS IH // /future_in /= count_map.
congr (_ < _); apply: eq_in_count => -[|i] //.
by rewrite -has_pred1 has_count -/(future_in _ _) no_interval_zero.
Qed.

(** The r-th smallest future observation falls in interval j. *)
Theorem counting_gives_order_statistic n m r j : 0 < r <= m -> 0 < j <= n.+1 ->
  ways n m (fun o => interval_of_rank r o == j) = order_statistic n m r j.
Proof.
case: j => // j rm /= jn.
have below b : b <= n.+1 -> ways n m (fun o => interval_of_rank r o <= b) = at_least n m b r.
  move=> bn; rewrite -[in RHS](subn0 b) -counting_gives_at_least_between //.
  by apply: ways_same => o; rewrite orderings_complete => sizes; apply: rank_below; lia.
apply: (@addnI (at_least n m j r)); rewrite -at_least_step // -!below //; last exact: ltnW.
rewrite /ways; elim: (orderings n m) => //= o rest <-.
by rewrite [_ <= j.+1]leq_eqVlt ltnS; case: eqP => [->|_]; rewrite ?ltnn /=; lia.
Qed.
