"""What the analyses of diagnostic tests have in common: one pipeline, from options to verdicts.

1. `plan` checks the options, and `setup` adds the bootstrap if `budget` allows it.
2. The analysis works out its exact rows, such as a `performance` or a `classification`.
3. Its `measure` says what to judge those rows by. That is all that it adds to the steps below.
4. `ranking` orders the tests, and corrects the first for its being chosen.
5. `pairs` compares them two by two.
6. `validation` says what one data set predicts of another.

The exact part is worked out in the call. All else waits until it is first read, and then comes
from `inference`, which applies the methods of `npi_exact.stats` to the study's tests.
"""
