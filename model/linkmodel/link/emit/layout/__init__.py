"""Assigning addresses and file offsets, and forming segments."""
