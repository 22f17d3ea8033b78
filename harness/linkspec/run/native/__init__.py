"""A real process, on the host's CPU or under qemu-user."""
