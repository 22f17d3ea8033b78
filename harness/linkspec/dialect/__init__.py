"""Finding out which of the sound answers a linker gives, where linkers may differ."""
