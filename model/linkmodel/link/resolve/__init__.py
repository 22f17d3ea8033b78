"""Archive extraction, symbol resolution and garbage collection."""
