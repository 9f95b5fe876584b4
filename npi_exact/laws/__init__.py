"""What laws are made of, and the laws of Section 2 and of the paper's equations."""
