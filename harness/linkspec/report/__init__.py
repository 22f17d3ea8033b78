"""The results of a run, and their output: terminal text, JSON, JUnit, HTML and bug reports."""
