"""An edit as a timeline, chapters or a table."""
