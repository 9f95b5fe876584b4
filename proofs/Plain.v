(** * Plain computations on small data

    These go through every combination of orderings, and every choice of thresholds.
    They use the events and placements of the theorems, but none of the formulas that
    the theorems arrive at, and no candidate list. Computed.v runs them. *)

From Coq Require Export BinNat.
From NPI Require Export Selection PairedTotals JointOrder Candidates.

(** Values are whole numbers strictly between 0 and 50. *)
Definition line := up_to 50.

(** A numerator and a denominator, in binary. *)
Definition share {A} (event : pred A) (cases : seq A) :=
  (N.of_nat (count event cases), N.of_nat (size cases)).

(** The share of cases in which the event holds with the values at the given spots. *)
Definition share_at {S : scale} (data : seq (seq S)) m spot (event : pred (nat -> seq S)) :=
  share (fun c => event (placing spot c)) (cases (size data) (nth 0 (map size data)) m).

Definition share_at_ends {S : scale} (data : seq (seq S)) m favoured b :=
  share_at data m (end_for (nth [::] data) favoured b).

(** ** The AUC and selection *)

Definition plain_auc (xs ys : seq line) b :=
  share_at_ends [:: xs; ys] (fun=> 1) (pred1 1) b (y_beats_x b).

Definition plain_selection (data : seq (seq line)) m r subset selection b :=
  share_at_ends data (fun=> m) subset b (is_selected (size data) (fun=> r) subset selection b).

(** ** Given thresholds *)

(** Each group's stretch. With [inside], the second of two groups is between two thresholds. *)
Definition stretches (inside : bool) (cuts : seq line) : seq (stretch line) :=
  let: (first, rest) := (head bottom cuts, behead cuts) in
  let final := last first rest in
  if inside then [:: Beyond first final; Between first final]
  else UpTo first :: rcons (pairmap (@Between line) first rest) (Above final).

Definition share_at_deciding (data : seq (seq line)) m (stretch_of : nat -> stretch line)
    (ours : pred nat) (b : bound) (verdict : pred (seq nat)) :=
  let x g := edge (nth [::] data g) in
  share_at data m (fun g j => deciding (ours g == b) (stretch_of g) (x g j.-1) (x g j))
    (fun v => verdict (correct_counts (size data) stretch_of v)).

Definition plain_group (data : seq line) stretch m v b :=
  share_at_deciding [:: data] (fun=> m) (fun=> stretch) predT b (fun counts => v <= head 0 counts).

(** A test has each group's results, person by person, and each group's stretch. *)
Definition test := (seq (seq line) * seq (stretch line))%type.

Definition plain_independent (first second : test) (m weights : seq nat) lead b :=
  let data := map (sort le) (first.1 ++ second.1) in
  let ours g := g < size first.1 in
  share_at_deciding data (nth 0 (m ++ m)) (nth (@UpTo line 0) (first.2 ++ second.2)) ours b
    (leads_by (size data) ours (nth 0 (weights ++ weights)) lead).

Definition plain_paired (first second : test) (m weights : seq nat) lead b :=
  let marks (t : test) := [seq map (is_correct g.2) g.1 | g <- zip t.1 t.2] in
  let score (person : bool * bool) : up_to 2 := 1 + person.1 - person.2 in
  let data := [seq sort le (map score (zip g.1 g.2)) | g <- zip (marks first) (marks second)] in
  share_at_ends data (nth 0 m) predT b (fun v =>
    paired_lead (size data) (nth 0 m) (nth 0 weights) lead
      (mkseq (fun g => sumn (v g)) (size data))).

(** ** Trying every threshold *)

(** Every choice of thresholds, earliest first. Places are as in Candidates.v. *)
Definition every_choice (inside : bool) (data : seq (seq nat)) :=
  let places := iota 0 (foldr maxn 0 (flatten data)).+2 in
  [seq t <- combinations (nseq (if inside then 2 else (size data).-1) places) | sorted leq t].

(** Each group's number of correct observations. *)
Definition counts_at (inside : bool) (data : seq (seq nat)) (t : seq nat) :=
  let within g := enclosed (nth [::] data g) (nth 0 t 0) (nth 0 t 1) in
  if inside then [:: size (head [::] data) - within 0; within 1]
  else mkseq (correct_at (size t) (nth [::] data) (nth 0 t)) (size data).

Section Search.

Variables (inside : bool) (n : seq nat) (m : nat) (required : seq nat).

Definition region_at g :=
  if inside then if g is 0 then OutsideGroup else MiddleGroup
  else if 0 < g < (size n).-1 then MiddleGroup else EndGroup.

Definition product (factors : seq N) := foldr N.mul 1%num factors.

(** Eq. (4, 5, 13, 14) as a function of the counts. Orderings are counted once for each s. *)
Definition joint_numerator (b : bound) : seq nat -> N :=
  let tails := mkseq (fun g => mkseq (fun s =>
      let k := if b then upper_intervals (region_at g) (nth 0 n g) s
               else lower_intervals (region_at g) s in
      N.of_nat (ways (nth 0 n g) m (fun o => nth 0 required g <= future_in (between 0 k) o)))
    (nth 0 n g).+1) (size n) in
  fun counts => product [seq nth 0%num g.1 g.2 | g <- zip tails counts].

Definition joint_share b counts :=
  (joint_numerator b counts, product [seq N.of_nat (size (orderings past m)) | past <- n]).

(** The sum of s / n, times the product of the n. *)
Definition youden (counts : seq nat) :=
  N.of_nat (sumn [seq g.1 * (foldr muln 1 n %/ g.2) | g <- zip counts n]).

End Search.

(** The choices with the highest score, in their order. *)
Definition best_by {A} (score : A -> N) (choices : seq A) :=
  let top := foldr N.max 0%num (map score choices) in [seq c <- choices | N.eqb (score c) top].

Inductive method := ByBound (b : bound) | ByYouden.

Definition score_of method inside data m required :=
  let n := map size data in
  let score := if method is ByBound b then joint_numerator inside n m required b else youden n in
  fun t => score (counts_at inside data t).

(** The chosen counts. Among equal maxima of one bound, take the largest other bound, and of
    Youden's index the largest product of the counts. Then take the earliest. *)
Definition plain_search method inside data m required :=
  let score method := score_of method inside data m required in
  let tie_break := if method is ByBound b then score (ByBound (~~ b))
                   else fun t => product (map N.of_nat (counts_at inside data t)) in
  counts_at inside data
    (head [::] (best_by tie_break (best_by (score method) (every_choice inside data)))).
