"""The declarations of the shipped families, one to a file."""
