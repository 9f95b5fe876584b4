"""Exact numbers in and out. The one place that knows the big-integer library."""
