"""The exact core: exact numbers, Hill's assumption A(n), and Equations (1) to (23).

Hill, B. M. (1968). Posterior distribution of percentiles: Bayes' theorem for sampling from a
population. Journal of the American Statistical Association 63, 677-691.
"""
