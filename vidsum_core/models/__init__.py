"""Scorers that learn."""
