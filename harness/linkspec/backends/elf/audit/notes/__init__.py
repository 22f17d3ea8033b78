"""Checks the output's notes: those from the inputs, the build id, and the GNU properties."""
