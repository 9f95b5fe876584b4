(** * The tables in computed/

    Coq prints each table, and the build compares it with the file of the same name.
    In a cell, spaces separate numbers and bars separate groups. *)

From Coq Require Import String DecimalString.
From NPI Require Import Plain.

Local Open Scope string_scope.
Local Open Scope seq_scope.
Set Printing Depth 100000.

Definition number n := NilZero.string_of_uint (Nat.to_uint n).
Definition numbers ns := concat " " (map number ns).
Definition grouped data := concat "|" (map numbers data).
Definition yes_no (b : bool) := if b then "yes" else "no".
Definition ratio (pq : N * N) :=
  concat "/" [seq NilZero.string_of_uint (N.to_uint n) | n <- [:: pq.1; pq.2]].
Definition two_bounds bound := concat "," [:: ratio (bound Lower); ratio (bound Upper)].
Definition table (header : string) rows := header :: map (concat ",") rows.

(** Scattered values from 1 up, with many ties. Each group starts [step] above the last. *)
Definition made (seed spread step : nat) (sizes : seq nat) : seq (seq nat) :=
  let value g i := ((seed + 3 * g + i.+1) ^ 2 * (seed + i + 2)) %% 17 %% spread + 1 + step * g in
  mkseq (fun g => mkseq (value g) (nth 0 sizes g)) (size sizes).
Definition ascending := map (sort leq).

Definition some_groups : seq (seq nat) :=
  [:: [:: 3]; [:: 3; 3]; [:: 1; 2]; [:: 7; 8; 9]; [:: 2; 3; 3; 7]; [:: 1; 4; 5; 6; 10]].

Redirect "computed/auc" Compute table "data,lower,upper"
  [seq [:: grouped [:: xs; ys]; two_bounds (plain_auc xs ys)]
  | xs <- some_groups, ys <- some_groups].

Redirect "computed/selection" Compute table "data,m,rank,subset,event,lower,upper"
  [seq let: (data, m, r, subset) := case in
     [:: grouped data; number m; number r; numbers subset; if event is AllOf then "all" else "any";
         two_bounds (plain_selection data m r (fun g => g \in subset) event)]
  | case <- flatten [seq
      [:: (ascending (made seed 6 0 [:: 4; 3]), 3, seed.+1, [:: 1]);
          (ascending (made seed 4 1 [:: 2; 3; 1]), 3, seed.+1, [:: seed]);
          (ascending (made seed 9 0 [:: 3; 2; 3]), 2, (seed %% 2).+1, [:: 0; 2]);
          (ascending (made seed 5 0 [:: 2; 2; 1; 2]), 2, (seed %% 2).+1, [:: seed; 3]);
          (ascending (made seed 13 0 [:: 3; 2; 4; 2]), 1, 1, [:: 0; seed.+1])] | seed <- iota 0 3],
    event <- [:: AllOf; AnyOf]].

Redirect "computed/joint-order" Compute table "n,m,ranks,intervals,probability"
  [seq let: (n, m, ranks) := case in
     [:: number n; number m; numbers ranks; numbers js;
         ratio (share (ranks_fall_in (zip ranks js)) (orderings n m))]
  | case <- [:: (1, 2, [:: 1; 2]); (3, 4, [:: 3]); (3, 5, [:: 2; 4]); (4, 6, [:: 1; 6]);
                (2, 3, [:: 1; 2; 3]); (3, 7, [:: 2; 3; 6])],
    js <- filter (sorted leq) (combinations (nseq (size case.2) (iota 1 case.1.1.+1)))].

(** The second group is inside the two thresholds, and the first outside. *)
Redirect "computed/inside" Compute
  table "data,at,m,required,outside_lower,outside_upper,inside_lower,inside_upper"
  [seq let data := [:: [:: 2; 4; 4; 8; 10]; [:: 4; 5; 6; 9]] in
     [:: grouped data; numbers cuts; number mv.1; number mv.2] ++
     [seq two_bounds (plain_group g.1 g.2 mv.1 mv.2) | g <- zip data (stretches true cuts)]
  | cuts <- [:: [:: 1; 11]; [:: 1; 3]; [:: 3; 7]; [:: 4; 7]; [:: 6; 7]; [:: 7; 9]; [:: 4; 5]],
    mv <- [:: (1, 1); (3, 2); (4, 4)]].

Redirect "computed/totals" Compute table
  "a,b,inside,a_at,b_at,m,weights,paired,greater_lower,greater_upper,at_least_lower,at_least_upper"
  [seq let: (seed, sizes, inside, a_at, b_at, m, weights) := case in
     let: (a, b) := (made seed 5 2 sizes, made (seed + 5) 5 1 sizes) in
     let lead := (if paired then plain_paired else plain_independent)
                   (a, stretches inside a_at) (b, stretches inside b_at) m weights in
     [:: grouped a; grouped b; yes_no inside; numbers a_at; numbers b_at; numbers m;
         numbers weights; yes_no paired; two_bounds (lead 1); two_bounds (lead 0)]
  | case <- flatten [seq
      [:: (seed, [:: 4; 5], false, [:: 4], [:: 3], [:: 1; 1], [:: 1; 1]);
          (seed, [:: 3; 2], false, [:: 3], [:: 4], [:: 2; 2], [:: 2; 3]);
          (seed, [:: 4; 2], false, [:: 3], [:: 2], [:: 3; 1], [:: 1; 2]);
          (seed, [:: 3; 3], true, [:: 2; 6], [:: 3; 5], [:: 2; 1], [:: 1; 1]);
          (seed, [:: 2; 3; 2], false, [:: 2; 6], [:: 2; 5], [:: 1; 1; 1], [:: 1; 2; 1])]
      | seed <- iota 0 3],
    paired <- [:: true; false]].

Redirect "computed/search" Compute
  table "data,inside,m,required,method,correct,lower,upper"
  [seq let: (data, inside, m, required) := case in
     let counts := plain_search method inside data m required in
     [:: grouped data; yes_no inside; number m; numbers required;
         if method is ByBound b then if b then "upper" else "lower" else "youden";
         numbers counts;
         two_bounds (fun b => joint_share inside (map size data) m required b counts)]
  | case <- ([:: [:: 5; 5]; [:: 5; 5]], false, 2, [:: 1; 2]) :: flatten [seq
      [:: (made seed 7 1 [:: 5; 6], false, 3, [:: 2; 3]);
          (made seed 5 0 [:: 4; 4], false, 2, [:: 1; 1]);
          (made seed 4 2 [:: 4; 5; 3], false, 3, [:: 2; 1; 2]);
          (made seed 6 0 [:: 3; 2; 4], false, 2, [:: 2; 1; 2]);
          (made seed 4 1 [:: 3; 3; 2; 3], false, 2, [:: 1; 1; 1; 2]);
          (made seed 7 0 [:: 5; 4], true, 3, [:: 2; 2])] | seed <- iota 0 4],
    method <- [:: ByBound Lower; ByBound Upper; ByYouden]].
