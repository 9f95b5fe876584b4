(** * What a row of values.csv claims

    The build turns each row into a theorem, in Values.v, that [check_row] proves
    by evaluating the definitions. *)

From Coq Require Export BinNat.
From NPI Require Export Bounds.

(** The quantities that the table may name, each a function of the columns n, m,
    index and count. *)
Module Quantity.
  (** Eq. (2), with index j and count r. *)
  Definition order_statistic n m j r := order_statistic n m r j.
  (** Eq. (3), with index k and count v. *)
  Definition at_least := at_least.
  (** Eq. (6-9, 15, 16, 19, 20), with index s and count v. *)
  Definition end_lower := group_lower EndGroup.
  Definition end_upper := group_upper EndGroup.
  (** Eq. (17, 18), with index s and count v. *)
  Definition middle_lower := group_lower MiddleGroup.
  Definition middle_upper := group_upper MiddleGroup.
End Quantity.

(** a / b in lowest terms, in binary numbers. *)
Definition lowest_terms a b := (bin_of_nat (a %/ gcdn a b), bin_of_nat (b %/ gcdn a b)).

(** The quantity, over the denominator of Eq. (1), reduces to the row's fraction. *)
Definition row (quantity : nat -> nat -> nat -> nat -> nat) n m index count (p q : N) :=
  lowest_terms (quantity n m index count) (total n m) = (p, q).

(** MathComp's sums must be unlocked before they can be evaluated. *)
Ltac check_row line :=
  cbv delta [row Quantity.at_least Quantity.end_lower Quantity.end_upper
             Quantity.middle_lower Quantity.middle_upper group_lower group_upper at_least];
  rewrite ?unlock; vm_compute;
  lazymatch goal with
  | |- ?value = ?value => reflexivity
  | |- (?p, ?q) = _ => fail "values.csv, line" line ": the definitions give" p "/" q
  end.
