"""The ELF parts of `explain`, and the pictures in HTML reports."""
