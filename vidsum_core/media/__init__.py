"""All that reads a file: packets, decoders, pictures and sound."""
