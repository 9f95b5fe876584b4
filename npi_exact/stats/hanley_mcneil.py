"""Hanley and McNeil's variance of an AUC, from its value and the groups' sizes alone.

Hanley, J. A. and McNeil, B. J. (1982). The meaning and use of the area under a receiver operating
characteristic (ROC) curve. Radiology 143, 29-36.
"""

from collections.abc import Sequence
from fractions import Fraction


def variance(auc: float, n: Sequence[int]) -> float:
    """Their Equation (1), with Q1 = A / (2 - A) and Q2 = 2 A^2 / (1 + A) for the AUC A."""
    controls, cases = n
    covariances = (cases - 1) * (1 - auc) / (2 - auc) + (controls - 1) * auc / (1 + auc)
    return auc * (1 - auc) * (1 + covariances) / (controls * cases)


def variance_hidden_by_fitting(apparent: Fraction, corrected: Fraction, n: Sequence[int]) -> float:
    """What to add to DeLong's variance of a fitted score's AUC. This adjustment is ours.

    Many weights can make a score look nearly perfect, and so make its variance too small.
    """
    return max(variance(float(corrected), n) - variance(float(apparent), n), 0)
