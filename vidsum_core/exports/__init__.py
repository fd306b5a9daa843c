"""A summary as a timeline, chapters or a table."""
