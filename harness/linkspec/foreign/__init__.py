"""What Mach-O and PE share: formats that the model reads, plans and loads, but does not write."""
