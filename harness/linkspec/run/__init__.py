"""Running a linked program, in the emulator and on the host, and checking what it did."""
