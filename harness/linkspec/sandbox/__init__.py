"""Running a linker that nobody has vouched for, and its build, where they can do no harm."""
