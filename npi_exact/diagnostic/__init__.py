"""Sections 3 to 5: studies, criteria, thresholds and comparisons. No input or output."""
