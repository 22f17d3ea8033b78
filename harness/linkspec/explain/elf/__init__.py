"""The chapters of `explain` for an ELF case."""
