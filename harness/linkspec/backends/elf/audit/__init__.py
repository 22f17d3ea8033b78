"""Holds an output against the plan: recovers its layout, and checks what every byte means."""
