"""Running Mach-O and PE programs, with a model loader and no kernel."""
