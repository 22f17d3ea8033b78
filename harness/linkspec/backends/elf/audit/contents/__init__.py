"""Checks that each live section is present, intact and properly placed."""
