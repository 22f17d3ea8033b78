"""The facts that a spec states about a file: a reader for each format, and one checker."""
