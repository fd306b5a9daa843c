"""Choosing parts within a budget."""
