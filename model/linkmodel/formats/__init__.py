"""Readers and writers of file formats. They turn bytes into immutable data, and back."""
