"""What is known of each video, kept as tracks under the hash of its content."""
