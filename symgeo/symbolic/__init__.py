"""From a SymPy declaration to the formulas of its geometry."""
