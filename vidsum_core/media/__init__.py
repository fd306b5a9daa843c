"""All that reads a file: packets, decoders, pictures and sound."""

ADAPTIVE = "adaptive"  # the sampling that decodes between keyframes only where something may hide
