"""One case's story, from source to running program, for someone learning how linking works."""
