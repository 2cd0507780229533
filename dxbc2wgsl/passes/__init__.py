"""IR -> IR, one pass a file."""
