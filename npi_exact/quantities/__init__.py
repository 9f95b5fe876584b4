"""What reference quantities are made of, and those of Section 2."""
