"""Proofs of identities and inequalities between sums of binomials, for all integers in a range.

A reader who audits a proof has to trust four files, in this order:

- `regions` decides linear inequalities over the integers;
- `terms` has the normal form of a sum of products of factorials;
- `reading` turns a SymPy expression into such terms, and proves that it is defined;
- `checker` has the rules of inference, and replays a proof.

`summation` and `search` only suggest which rules to apply, so a fault there can lose a proof but
cannot make one. `grammar` lists what a claim may contain. `ranges` reads the ranges, and `claims`
turns them into a region. It also enumerates small cases first, with `evaluation`, and that alone is
the proof if there are only a few.

The algorithms of Gosper and Zeilberger are in Petkovšek, M., Wilf, H. S. and Zeilberger, D. (1996),
A = B, A K Peters. The treatment of limits, poles and first cases by regions is ours.
"""
