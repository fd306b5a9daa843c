"""Labelled videos for training and evaluation."""
