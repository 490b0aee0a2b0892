"""Algebra on formula graphs: simplifying, solving and inverting, in bounded and repeatable work.

SymPy's `simplify` and `solve` can run for ever, and a time limit would make the emitted text depend
on the machine. These rules are fewer, but they always stop and always give the same answer.
"""
