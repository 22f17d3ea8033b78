"""Firmware, run from reset on a board that has flash, RAM and two ports."""
