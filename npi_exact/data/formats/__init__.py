"""File formats and data frames, each read into a `RawTable` of typed cells."""
