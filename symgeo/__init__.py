"""A compiler for information geometry."""
