"""What is made of an edit: the video, timelines and pages."""
