"""The passes that transform the IR. Each has a file, or a folder if it is large."""
