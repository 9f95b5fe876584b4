"""Documents and typed rows, and their writers. Users' names stay text in every format."""
