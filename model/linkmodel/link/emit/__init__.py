"""The writing half of the linker. Start at `phases`."""
