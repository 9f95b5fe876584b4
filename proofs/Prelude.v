(** * Imports and automation

    Nothing here is about statistics. The file loads MathComp and teaches Coq's
    arithmetic solvers, [lia] and [nia], to read MathComp's operations.

    Notation used in every file:
    - All numbers are natural numbers, so [a - b] is 0 when b > a.
    - [n.+1] is n + 1, [n.+2] is n + 2 and [n.-1] is n - 1.
    - ['C(a, b)] is the binomial coefficient, and [n`!] the factorial.
    - [\sum_(a <= i < b) f i] is f(a) + ... + f(b - 1).
    - [iota a k] is the list a, a + 1, ..., a + k - 1.
    - [count p s] is the number of items of the list s that satisfy p. *)

From Coq Require Import BinInt Znat ZifyClasses.
From Coq Require Export Lia ZifyBool.
From mathcomp Require Export ssreflect ssrfun ssrbool eqtype ssrnat seq.
From mathcomp Require Export div path fintype bigop binomial.

Ltac Zify.zify_pre_hook ::= unfold is_true in *.

#[global] Instance read_addn : BinOp addn :=
  { TBOp := Z.add; TBOpInj := Nat2Z.inj_add }.
Add Zify BinOp read_addn.

#[global] Instance read_muln : BinOp muln :=
  { TBOp := Z.mul; TBOpInj := Nat2Z.inj_mul }.
Add Zify BinOp read_muln.

#[global, refine] Instance read_subn : BinOp subn :=
  { TBOp := fun a b => Z.max 0 (Z.sub a b) }.
Proof. by move=> a b; rewrite -minusE /=; lia. Defined.
Add Zify BinOp read_subn.

#[global, refine] Instance read_leq : BinOp leq := { TBOp := Z.leb }.
Proof. by move=> a b /=; case: leP; lia. Defined.
Add Zify BinOp read_leq.

#[global, refine] Instance read_eq : BinOp (eq_op : nat -> nat -> bool) :=
  { TBOp := Z.eqb }.
Proof. by move=> a b /=; case: eqP; lia. Defined.
Add Zify BinOp read_eq.

#[global, refine] Instance read_minn : BinOp minn := { TBOp := Z.min }.
Proof. by move=> a b /=; case: leqP; lia. Defined.
Add Zify BinOp read_minn.
