"""Finding and reading objects, archives and shared libraries."""
