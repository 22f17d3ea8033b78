"""ELF: its audit, and the facts that a spec states about its files."""
