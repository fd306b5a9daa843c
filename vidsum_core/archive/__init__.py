"""Sources, the output folder, its manifest, and the plan of a run."""
