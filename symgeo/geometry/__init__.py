"""Model spaces: the geometries whose geodesics are known."""
