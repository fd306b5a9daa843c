"""From pictures to vectors, and where they are kept."""
