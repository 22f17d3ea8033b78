"""Known failures: faults that a linker has, kept outside the specs, each with its reason."""
