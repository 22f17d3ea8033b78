"""A Linux process in Unicorn: `execve`, files and system calls."""
