"""Running formulas on batches: shapes, threads and the tiers of accuracy."""
