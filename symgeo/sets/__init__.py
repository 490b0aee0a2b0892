"""Geometry on sets of points: matrices of a measure, neighbours, centroids and balls."""
