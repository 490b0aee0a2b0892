"""Compare formulas, and check a family against its own declaration."""
