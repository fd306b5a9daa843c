"""Searching an output folder: by what is shown, by what is said, and by example."""
