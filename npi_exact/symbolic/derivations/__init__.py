"""The steps and pictures that derivations are made of, and their writing as handouts."""
