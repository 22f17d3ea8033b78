"""Holding a spec's `expect` against a file's bytes, and against the model's plan."""
