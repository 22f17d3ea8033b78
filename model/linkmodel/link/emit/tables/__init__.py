"""The tables that the linker makes for the loader and for other tools."""
