"""Pages and storyboards."""
