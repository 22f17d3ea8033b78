"""Catching the links that a build makes, and judging each from a snapshot of its files."""
