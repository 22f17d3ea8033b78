"""The live input sections, divided into the pieces that a linker places."""
