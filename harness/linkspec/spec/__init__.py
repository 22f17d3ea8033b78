"""The spec format: its vocabulary, and finding, reading and validating spec files."""
