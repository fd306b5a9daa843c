"""Fitting models to data sets."""
