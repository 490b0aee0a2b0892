"""Graphs to SIMD machine code, through Numba."""
