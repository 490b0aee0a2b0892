"""Iterative solvers, written once and compiled once for all families."""
