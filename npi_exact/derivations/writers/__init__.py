"""A derivation as a handout. Each format has a file here, with its `write`."""
