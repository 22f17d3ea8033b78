"""File formats, read into plain frozen data and written from it."""
