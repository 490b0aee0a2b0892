"""Expectations under a density of one variable, as formulas of the graph. Nothing needs SymPy."""
