(* Written by `python -m tests.certificates`. Do not edit it.

   Each lemma is the identity of polynomials behind a sum that telescopes in the proof of a law:
   the summand plus G(i) is G(i + 1), with their common factorials left out. It stands under the
   first law that needs it. This covers the algebra, and not the case analysis. *)

Require Import ZArith.
Local Open Scope Z_scope.

Lemma sums_to_one_1 (i m n : Z) :
  (1) * (-i + m + n - 1) * (n)
  + (i - m - n) * (-i + m + n - 1)
  = (i - m - n + 1) * (-i + m).
Proof. ring. Qed.

Lemma sums_to_one_2 (i m n : Z) :
  (1) * (-i + m + n) * (m)
  + (i - m - n - 1) * (-i + m + n)
  = (i - m - n) * (-i + n + 1).
Proof. ring. Qed.

Lemma sums_to_one_3 (i m n v : Z) :
  (i*m - m - n*v + n) * (-i + m + n - v + 1) * (i)
  + ((i - 1)*(i - m - n + v - 2)) * (-i + m + n - v + 1) * (i)
  = (i*(i - m - n + v - 1)) * (-i + n + 1) * (i + v - 2).
Proof. ring. Qed.

Lemma sums_to_one_4 (i k m n : Z) :
  (i*n - k*m + m) * (-i - k + m + n) * (i + 1)
  + (i*(i + k - m - n - 1)) * (-i - k + m + n) * (i + 1)
  = ((i + 1)*(i + k - m - n)) * (-i + m) * (i + k - 1).
Proof. ring. Qed.

Lemma tail_is_monotone_1 (i m n : Z) :
  (-1) * (-i + m + n - 1) * (n)
  + (-i + m + n) * (-i + m + n - 1)
  = (-i + m + n - 1) * (-i + m).
Proof. ring. Qed.

Lemma tail_is_monotone_2 (i n : Z) :
  (-1) * (n) * (i + 1)
  + (-i) * (i + 1)
  = (-i - 1) * (i + n).
Proof. ring. Qed.

Lemma tail_is_monotone_3 (i k m n : Z) :
  (-i*n + k*m - m) * (-i - k + m + n) * (i + 1)
  + (-i*(i + k - m - n - 1)) * (-i - k + m + n) * (i + 1)
  = (-(i + 1)*(i + k - m - n)) * (-i + m) * (i + k - 1).
Proof. ring. Qed.

Lemma tail_is_monotone_4 (i k m n : Z) :
  (i*n - k*m) * (-i - k + m + n - 1) * (i + 1)
  + (i*(i + k - m - n)) * (-i - k + m + n - 1) * (i + 1)
  = ((i + 1)*(i + k - m - n + 1)) * (-i + m) * (i + k).
Proof. ring. Qed.

Lemma tail_sums_order_statistics_1 (i m n : Z) :
  (-1) * (-i + m + n) * (m)
  + (-i + m + n + 1) * (-i + m + n)
  = (-i + m + n) * (-i + n + 1).
Proof. ring. Qed.

Lemma tail_sums_order_statistics_2 (i m n v : Z) :
  (-i*m + m + n*v - n) * (-i + m + n - v + 1) * (i)
  + (-(i - 1)*(i - m - n + v - 2)) * (-i + m + n - v + 1) * (i)
  = (-i*(i - m - n + v - 1)) * (-i + n + 1) * (i + v - 2).
Proof. ring. Qed.

Lemma tail_sums_order_statistics_3 (i m n s : Z) :
  (-i*n + m*s - m) * (-i + m + n - s) * (i + 1)
  + (-i*(i - m - n + s - 1)) * (-i + m + n - s) * (i + 1)
  = (-(i + 1)*(i - m - n + s)) * (-i + m) * (i + s - 1).
Proof. ring. Qed.

Lemma moments_1 (i : Z) :
  (1)
  + (i)
  = (i + 1).
Proof. ring. Qed.

Lemma moments_2 (j : Z) :
  (1)
  + (j)
  = (j + 1).
Proof. ring. Qed.

Lemma moments_3 (i : Z) :
  (2*i - 1)
  + (i*(i - 2))
  = ((i - 1)*(i + 1)).
Proof. ring. Qed.

Lemma moments_4 (j : Z) :
  (2*j - 1)
  + (j*(j - 2))
  = ((j - 1)*(j + 1)).
Proof. ring. Qed.

Lemma moments_5 (i m n : Z) :
  (i) * (-i + m + n - 1) * (n) * (n + 1)
  + ((i*n + m)*(i - m - n)) * (-i + m + n - 1)
  = ((i*n + m + n)*(i - m - n + 1)) * (-i + m).
Proof. ring. Qed.

Lemma moments_6 (i k m n : Z) :
  (i*(k - 1)*(i*n + i - k*m + k - n - 1)) * (-i - k + m + n) * (i + 1)
  + (i*(i - 1)*(k - 1)*(i + k - m - n - 1)) * (-i - k + m + n) * (i + 1)
  = (i*(i + 1)*(k - 1)*(i + k - m - n)) * (-i + m) * (i + k - 1).
Proof. ring. Qed.

Lemma moments_7 (i m n : Z) :
  (i^2) * (-i + m + n - 1) * (n) * (n + 2) * (n + 1)
  + ((i - m - n)*(i^2*n^2 + i^2*n + 2*i*m*n - i*n + 2*m^2 + m*n)) * (-i + m + n - 1)
  = ((i - m - n + 1)*(i^2*n^2 + i^2*n + 2*i*m*n + 2*i*n^2 + i*n + 2*m^2 + 3*m*n + n^2)) * (-i + m).
Proof. ring. Qed.

Lemma moments_8 (i k m n : Z) :
  (i^2*(k - 1)*(i*k*m*n + 2*i*k*m - i*k*n - 2*i*k + i*n^2 + 3*i*n + 2*i - k^2*m^2 + 3*k^2*m - 2*k^2 - k*m^2 - 3*k*m*n - 3*k*m + 3*k*n + 4*k - n^2 - 3*n - 2)) * (-i - k + m + n) * (i + 1)
  + (i*(i - 1)*(k - 1)*(i + k - m - n - 1)*(i*k*m - i*k + i*n + i - k*m + m)) * (-i - k + m + n) * (i + 1)
  = (i*(i + 1)*(k - 1)*(i + k - m - n)*(i*k*m - i*k + i*n + i - k + m + n + 1)) * (-i + m) * (i + k - 1).
Proof. ring. Qed.

Lemma hypergeometric_1 (i m n : Z) :
  (-i*m - i*n + m*n + m) * (i) * (i + 1)
  + (i*(i - 1)) * (i) * (i + 1)
  = (i*(i + 1)) * (-i + m) * (-i + n + 1).
Proof. ring. Qed.

Lemma hypergeometric_2 (i k m n v : Z) :
  (-i*m - i*n - i + k*m + m*v - m) * (i + 1) * (i - k + n - v + 3)
  + (i*(i - k + n - v + 2)) * (i + 1) * (i - k + n - v + 3)
  = ((i + 1)*(i - k + n - v + 3)) * (-i + k + v - 1) * (-i + m).
Proof. ring. Qed.

Lemma hypergeometric_3 (i k m n : Z) :
  (-i*m - i*n - i + k*m) * (i + 1) * (i - k + n + 2)
  + (i*(i - k + n + 1)) * (i + 1) * (i - k + n + 2)
  = ((i + 1)*(i - k + n + 2)) * (-i + k) * (-i + m).
Proof. ring. Qed.

Lemma hypergeometric_4 (i m n v : Z) :
  (-i*m - i*n - i + m*n + m*v) * (i - v + 2) * (i + 1)
  + (i*(i - v + 1)) * (i - v + 2) * (i + 1)
  = ((i + 1)*(i - v + 2)) * (-i + m) * (-i + n + v).
Proof. ring. Qed.

Lemma hypergeometric_5 (i m n : Z) :
  (2*i*n - 2*m^2) * (-i + n - 1) * (i + 1)
  + (2*i*(i - n)) * (-i + n - 1) * (i + 1)
  = (2*(i + 1)*(i - n + 1)) * (-i + m) * (i + m).
Proof. ring. Qed.

Lemma hypergeometric_6 (i m n : Z) :
  (i^2*m + i^2*n - 3*i*m^2 - 2*i*m*n - 2*i*m - i*n + 2*m^3 + 2*m^2) * (i + 1) * (i - m + n + 1)
  + (-i*(i - 2*m - 1)*(i - m + n)) * (i + 1) * (i - m + n + 1)
  = (-(i + 1)*(i - 2*m)*(i - m + n + 1)) * (-i + m) * (-i + m + 1).
Proof. ring. Qed.

Lemma hypergeometric_7 (i n : Z) :
  (n*(4*i^2*n + 2*i^2 - 8*i*n^2 - 12*i*n - 4*i + 3*n^3 + 8*n^2 + 7*n + 2)) * (i) * (i + 1)
  + (-i*(i - 1)*(2*i*n + i - 3*n^2 - 4*n - 1)) * (i) * (i + 1)
  = (-i*(i + 1)*(2*i*n + i - 3*n^2 - 2*n)) * (-i + n + 1) * (-i + n + 1).
Proof. ring. Qed.

Lemma hypergeometric_8 (i n : Z) :
  (n*(4*i^2*n + 2*i^2 - 8*i*n^2 - 16*i*n - 6*i + 3*n^3 + 12*n^2 + 15*n + 6)) * (i - 1) * (i + 1)
  + (-i*(i - 2)*(2*i*n + i - 3*n^2 - 5*n - 1)) * (i - 1) * (i + 1)
  = (-(i - 1)*(i + 1)*(2*i*n + i - 3*n^2 - 3*n)) * (-i + n + 1) * (-i + n + 2).
Proof. ring. Qed.

Lemma bounds_are_ordered_1 (i m n : Z) :
  (-1) * (-i + m + 1) * (n) * (n - 1) * (i + 1)
  + (i*(i*n - i - m*n - 2*n + 1)) * (i + 1)
  = ((i + 1)*(i*n - i - m*n - n)) * (i + n - 1).
Proof. ring. Qed.

Lemma bounds_are_ordered_2 (i m : Z) :
  (-1) * (m) * (i)
  + (1 - i) * (i)
  = (-i) * (i + m - 1).
Proof. ring. Qed.

Lemma bounds_are_ordered_3 (i m n s : Z) :
  (-i*n + m*s) * (-i + m + n - s - 1) * (i + 1)
  + (-i*(i - m - n + s)) * (-i + m + n - s - 1) * (i + 1)
  = (-(i + 1)*(i - m - n + s + 1)) * (-i + m) * (i + s).
Proof. ring. Qed.

Lemma bounds_are_ordered_4 (i m n v : Z) :
  (i*m - m*n - m + n*v - n) * (-i + n + v - 1) * (i)
  + ((i - 1)*(i - n - v)) * (-i + n + v - 1) * (i)
  = (i*(i - n - v + 1)) * (-i + n + 1) * (i + m - v).
Proof. ring. Qed.

Lemma bounds_are_ordered_5 (i m n s : Z) :
  (i^2*n^2 - 2*i^2*n*s + i^2*n + 2*i*m*s^2 - 2*i*m*s + 2*i*n^2*s - i*n^2 - 2*i*n*s^2 + 2*i*n*s - i*n - m^2*s^2 + m^2*s - 2*m*n*s^2 + 2*m*n*s + 2*m*s^3 - 3*m*s^2 + m*s) * (-i + m + n - s - 1) * (i + 1)
  + (i*(i - m - n + s)*(i*n - 2*i*s + i + m*s + 2*n*s - n - 2*s^2 + 3*s - 1)) * (-i + m + n - s - 1) * (i + 1)
  = ((i + 1)*(i - m - n + s + 1)*(i*n - 2*i*s + i + m*s + 2*n*s - 2*s^2 + s)) * (-i + m) * (i + s - 1).
Proof. ring. Qed.

Lemma bounds_are_monotone_1 (i m n v : Z) :
  (-i*m + m + n*v) * (-i + m + n - v) * (i)
  + (-(i - 1)*(i - m - n + v - 1)) * (-i + m + n - v) * (i)
  = (-i*(i - m - n + v)) * (-i + n + 1) * (i + v - 1).
Proof. ring. Qed.

Lemma bounds_are_monotone_2 (i m n v : Z) :
  (i*m - m*n - m + n*v) * (-i + n + v) * (i)
  + ((i - 1)*(i - n - v - 1)) * (-i + n + v) * (i)
  = (i*(i - n - v)) * (-i + n + 1) * (i + m - v - 1).
Proof. ring. Qed.

Lemma bounds_are_monotone_3 (i m n s : Z) :
  (i*n - m*s + m) * (-i + m + n - s) * (i + 1)
  + (i*(i - m - n + s - 1)) * (-i + m + n - s) * (i + 1)
  = ((i + 1)*(i - m - n + s)) * (-i + m) * (i + s - 1).
Proof. ring. Qed.

Lemma bounds_are_monotone_4 (i m n s : Z) :
  (i*n - m*s - m) * (-i + m + n - s - 2) * (i + 1)
  + (i*(i - m - n + s + 1)) * (-i + m + n - s - 2) * (i + 1)
  = ((i + 1)*(i - m - n + s + 2)) * (-i + m) * (i + s + 1).
Proof. ring. Qed.
