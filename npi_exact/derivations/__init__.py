"""The steps that derivations are made of, and how they are written."""
