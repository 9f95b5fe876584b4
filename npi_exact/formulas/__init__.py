"""The paper's formulas as SymPy expressions. `npi_exact.symbolic` makes them public."""
