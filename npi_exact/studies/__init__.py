"""The observed side: people, their groups and their results, or counts alone."""
