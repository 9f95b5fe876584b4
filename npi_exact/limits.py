"""Sizes past which a request is refused at once. All lie well above real use."""

FILE_BYTES = 4 * 2**30
NUMBER_DIGITS = 1_000
NUMBER_EXPONENT = 1_000
FUTURE_SIZE = 10**9
SWEEP_LENGTH = 100_000
FLOAT_SIZE = 10**7
FLOAT_DIGITS = 20
REFERENCE_SIZE = 50_000
REFERENCE_POINTS = 2_000

# The exact path's work follows the length of C(n + m, n): each one, and all of a request's.
EXACT_BITS = 4 * 10**6
EXACT_BITS_IN_ALL = 5 * 10**8
# All the numbers of one distribution: of a count, an order statistic or a weighted total.
DISTRIBUTION_BITS = 4 * 10**9
