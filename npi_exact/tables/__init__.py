"""Users' files and data frames into a study. Nothing is misread or dropped in silence."""
