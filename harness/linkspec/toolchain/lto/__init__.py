"""Records the symbol resolutions that LTO was given in a link, and the objects that it
generated."""
