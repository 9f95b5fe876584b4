"""Section 2: what Hill's assumption A(n) says about future observations."""
