"""Between a compiled family and data: maximum likelihood, and distributions for SciPy."""
