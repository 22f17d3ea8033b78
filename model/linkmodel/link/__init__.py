"""From a command line to a plan, and from a plan to an output file: one phase a module."""
