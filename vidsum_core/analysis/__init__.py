"""What makes each track."""
