"""The paper's examples, recomputed statement by statement."""
