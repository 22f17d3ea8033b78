"""A Linux process in Unicorn: its memory, `execve` and system calls."""
