"""The model's loader, compared with the real one."""
