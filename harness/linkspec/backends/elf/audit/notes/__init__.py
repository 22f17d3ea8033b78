"""Checks of the notes: the inputs' own, the build id, and the GNU properties."""
