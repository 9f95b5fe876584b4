"""Sections 3 and 4: the decision rule, the criterion, and the paper's equations."""
