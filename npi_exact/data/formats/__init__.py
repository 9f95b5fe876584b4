"""File formats and data frames, each read into a `Sheet` of typed cells."""
