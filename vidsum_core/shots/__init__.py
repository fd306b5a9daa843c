"""Cutting a video into shots."""
