"""The steps and pictures that derivations are made of. `writers` turns them into handouts."""
