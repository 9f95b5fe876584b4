(** * Several future order statistics

    The number of orderings in which the future observations of ranks r_1 < ... < r_t
    fall in the intervals j_1 <= ... <= j_t, as in Coolen, Coolen-Maturi and
    Alqifari (2018). *)

From NPI Require Export Orderings.

(** A list of pairs (r, j), each saying that rank r falls in interval j. *)
Definition ranks_fall_in (pairs : seq (nat * nat)) o :=
  all (fun p => interval_of_rank p.1 o == p.2) pairs.

(** The ranks rise, and the intervals do not fall. *)
Definition precedes (p q : nat * nat) := (p.1 < q.1) && (p.2 <= q.2).

(** The ways to order what lies between rank r in interval j and rank s in interval l. *)
Definition between_ranks (p q : nat * nat) :=
  let: (r, j) := p in let: (s, l) := q in 'C((s - r - 1) + (l - j), l - j).

(** The product over neighbours, with the ends (0, 1) and (m + 1, n + 1) added. *)
Definition joint_order n m pairs :=
  foldr muln 1 (pairmap between_ranks (0, 1) (rcons pairs (m.+1, n.+1))).

(** Split an ordering at a future observation with a past and c future ones below it. *)
Lemma ways_split a b c d (above : pred (seq nat)) :
  ways (a + b) (c.+1 + d)
    (fun o => (nth 0 (intervals o) c == a.+1) && above (drop c.+1 (intervals o))) =
  'C(c + a, a) * ways b d (fun o => above (map (addn a) (intervals o))).
Proof.
have shifted n m k j (p : pred (seq nat)) : k < m ->
    ways n m (fun o => (nth 0 (map succn (intervals o)) k == j.+1) &&
                       p (drop k.+1 (map succn (intervals o)))) =
    ways n m (fun o => (nth 0 (intervals o) k == j) && p (map succn (drop k.+1 (intervals o)))).
  move=> km; apply: ways_same => o; rewrite orderings_complete => /andP[_ /eqP future].
  by rewrite map_drop (nth_map 0) // size_intervals future.
have never n m k (p : pred ordering) : k < m ->
    ways n m (fun o => (nth 0 (intervals o) k == 0) && p o) = 0.
  move=> km; rewrite (ways_same _ _ _ pred0) ?ways_never // => o.
  rewrite orderings_complete => /andP[_ /eqP future].
  by rewrite -leqn0 (rank_below o k.+1) ?future // no_interval_zero.
elim: a c above => [|a IHa] c above.
  rewrite bin0 mul1n add0n; elim: c => [|c IHc]; rewrite addSn ways_by_smallest ?addnS //.
    rewrite -[RHS]add0n; congr (_ + _); first by case: (b) => // b'; rewrite shifted // never.
    by apply: eq_count => o; rewrite /= drop0 map_id_in.
  rewrite -[RHS]add0n; congr (_ + _); last exact: IHc.
  by case: (b) => // b'; rewrite shifted ?never //; lia.
have past k : ways (a + b) (k.+1 + d) (fun o => (nth 0 (intervals (Past :: o)) k == a.+2) &&
                                          above (drop k.+1 (intervals (Past :: o)))) =
    'C(k + a, a) * ways b d (fun o => above (map (addn a.+1) (intervals o))).
  rewrite shifted ?leq_addr // (IHa k (fun js => above (map succn js))).
  by congr (_ * _); apply: eq_count => o; rewrite -map_comp.
elim: c => [|c IHc]; rewrite [a.+1 + b]addSn ways_by_smallest // past addSn.
  by rewrite (ways_never (a + b).+1) // !binn addn0.
by rewrite [c.+1 + a.+1]addSn binS mulnDl -IHc addnC [c + a.+1]addnS.
Qed.

(** The orderings of what lies above rank r in interval j. *)
Lemma ways_above n m pairs r j : path precedes (r, j.+1) (rcons pairs (m.+1, n.+1)) ->
  ways (n - j) (m - r)
    (fun o => all (fun p => nth 0 (map (addn j) (intervals o)) (p.1 - r.+1) == p.2) pairs) =
  foldr muln 1 (pairmap between_ranks (r, j.+1) (rcons pairs (m.+1, n.+1))).
Proof.
elim: pairs r j => [|[s l] pairs IH] r j /=.
  move=> _; rewrite /ways count_predT number_of_orderings /total muln1.
  by congr 'C(_, _); lia.
case/andP => /andP[/= rs jl] later; case: l jl later => // l jl later.
have chain : transitive precedes by move=> ? ? ?; rewrite /precedes; lia.
have := order_path_min chain later; rewrite all_rcons => /andP[/andP[/= sm ln] /allP after].
rewrite -IH // subSS.
pose above js := all (fun p => nth 0 (map (addn j) js) (p.1 - s.+1) == p.2) pairs.
have -> : n - j = (l - j) + (n - l) by lia.
have -> : m - r = (s - r - 1).+1 + (m - s) by lia.
rewrite [X in _ * X](ways_same _ _ _ (fun o => above (map (addn (l - j)) (intervals o)))).
  rewrite -ways_split; apply: ways_same => o; rewrite orderings_complete => /andP[_ /eqP future].
  congr (_ && _).
    rewrite (nth_map 0) ?size_intervals; last by lia.
    have -> : s - r.+1 = s - r - 1 by lia.
    by lia.
  apply: eq_in_all => p /after /andP[/= sp _]; rewrite map_drop nth_drop.
  by congr (nth _ _ _ == _); lia.
move=> o _; rewrite /above -map_comp (@eq_map _ _ (_ \o _) (addn l)) // => i /=; lia.
Qed.

(** Counting the orderings gives the product. *)
Theorem counting_gives_joint_order n m pairs :
  path precedes (0, 1) (rcons pairs (m.+1, n.+1)) ->
  ways n m (ranks_fall_in pairs) = joint_order n m pairs.
Proof.
move/ways_above; rewrite /joint_order !subn0 => <-; apply: eq_count => o.
by apply: eq_all => p; rewrite map_id_in // subn1.
Qed.
