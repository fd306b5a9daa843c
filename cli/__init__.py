"""The `vidsum` command: parse, call, print."""
