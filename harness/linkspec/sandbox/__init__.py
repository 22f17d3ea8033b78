"""Building and running an untrusted linker in a sandbox."""
