"""Mach-O: building for it, facts, the audit, running under a model of dyld, and the story."""
