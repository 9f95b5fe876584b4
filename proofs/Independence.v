(** * Several independent samples

    Each sample has its own orderings, and every combination of one ordering from
    each is equally likely. This file turns a count of combinations into a nested
    sum over the samples' own distributions. *)

From NPI Require Export Orderings.

Set Implicit Arguments.
Unset Strict Implicit.

(** Every way to take one item from each list. *)
Fixpoint combinations A (lists : seq (seq A)) : seq (seq A) :=
  if lists is l :: rest then
    let tails := combinations rest in [seq a :: c | a <- l, c <- tails]
  else [:: [::]].

(** A table lists values with their masses. This is the sum, over one row of each
    table, of the product of the masses, where the values satisfy the event. *)
Fixpoint mass_of X (tables : seq (seq (X * nat))) (event : pred (seq X)) : nat :=
  if tables is table :: rest then
    sumn [seq row.2 * mass_of rest (fun xs => event (row.1 :: xs)) | row <- table]
  else event [::].

(** The table is the distribution of a statistic over equally likely cases. *)
Definition distribution A X (cases : seq A) (statistic : A -> X) table :=
  forall f : X -> nat, \sum_(a <- cases) f (statistic a) = \sum_(row <- table) row.2 * f row.1.

(** Sorting the cases by a key gives a distribution. *)
Lemma distribution_by_key (A K : eqType) X cases statistic (key : A -> K) keys value mass :
  uniq keys ->
  {in cases, forall a, key a \in keys /\ statistic a = value (key a) :> X} ->
  {in keys, forall k, count (fun a => key a == k) cases = mass k} ->
  distribution cases statistic [seq (value k, mass k) | k <- keys].
Proof.
move=> distinct keyed masses f; rewrite big_map /=.
under [RHS]eq_big_seq => k /masses <- do rewrite -sum1_count big_distrl /=.
rewrite (exchange_big_dep predT) //=; apply: eq_big_seq => a /keyed[listed ->].
rewrite (eq_bigl (pred1 (key a))); last exact: eq_sym.
by rewrite -big_filter filter_pred1_uniq // big_seq1 mul1n.
Qed.

(** [mkseq f k] is the list f(0), ..., f(k - 1). *)
Lemma mkseq_first A (f : nat -> A) k : mkseq f k.+1 = f 0 :: mkseq (fun g => f g.+1) k.
Proof. by rewrite /mkseq /= (iota_next 0) -map_comp. Qed.

(** Only f(0), ..., f(k - 1) matter to it. *)
Lemma mkseq_same A (f f' : nat -> A) k : (forall g, g < k -> f g = f' g) -> mkseq f k = mkseq f' k.
Proof. by move=> same; apply/eq_in_map => g; rewrite mem_iota; apply: same. Qed.

(** A combination has an item of each list. *)
Lemma in_combinations (A : eqType) (none : A) lists samples c :
  c \in combinations (mkseq lists samples) -> forall g, g < samples -> nth none c g \in lists g.
Proof.
elim: samples lists c => // k IH lists c; rewrite mkseq_first.
by case/allpairsP => -[a rest] /= [first /IH others ->] [|g] //= /others.
Qed.

(** The number of combinations is the product of the lists' lengths. *)
Lemma size_combinations A (lists : seq (seq A)) :
  size (combinations lists) = \prod_(l <- lists) size l.
Proof. by elim: lists => [|l rest IH]; rewrite ?big_nil // big_cons /= size_allpairs IH. Qed.

(** An event about one statistic of each sample is counted from their distributions. *)
Theorem independent_samples A X (none : A) samples cases statistic table (event : pred (seq X)) :
  (forall g, g < samples -> distribution (cases g) (statistic g) (table g)) ->
  count (fun c => event (mkseq (fun g => statistic g (nth none c g)) samples))
        (combinations (mkseq cases samples)) =
  mass_of (mkseq table samples) event.
Proof.
elim: samples cases statistic table event => [|k IH] cases statistic table event tables.
  exact: addn0.
rewrite !mkseq_first [RHS]/= sumnE big_map.
rewrite -(tables 0 isT (fun x => mass_of _ (fun xs => event (x :: xs)))).
rewrite [combinations _]/= count_flatten sumnE !big_map; apply: eq_bigr => a _.
rewrite count_map -(IH (fun g => cases g.+1) (fun g => statistic g.+1)) => [|g gk].
  by apply: eq_count => c; rewrite /preim /SimplPred /pred_of_simpl /fun_of_simpl mkseq_first.
exact: tables.
Qed.
