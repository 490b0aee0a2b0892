"""Formulas to the text of a module."""
