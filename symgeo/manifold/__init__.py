"""The numeric interface of a family."""
