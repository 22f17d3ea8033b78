"""The page states of a running program."""
