"""The exact core: exact numbers, Hill's assumption A(n), and Equations (1) to (23).

Section 2: what Hill's assumption A(n) says about future observations.

Hill, B. M. (1968). Posterior distribution of percentiles: Bayes' theorem for sampling from a
population. Journal of the American Statistical Association 63, 677-691.

Coolen, F. P. A., Coolen-Maturi, T. and Alqifari, H. N. (2018). Nonparametric predictive inference
for future order statistics. Communications in Statistics - Theory and Methods 47, 2527-2548.
"""
