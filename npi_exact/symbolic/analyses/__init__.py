"""The derivation of each analysis, and of the paper's Section 2."""
