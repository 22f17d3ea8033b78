"""A spec-driven test harness for linkers."""
