"""Formulas as graphs: their nodes, derivatives, error bounds and exact values."""
