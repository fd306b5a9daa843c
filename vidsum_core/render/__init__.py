"""Writing the chosen parts as a video."""
