"""Choosing thresholds: the methods, their objectives, and the search."""
