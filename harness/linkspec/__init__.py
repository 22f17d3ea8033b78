"""A spec-driven test harness for linkers."""

import time

STARTED = time.time_ns()
"""A file that has changed since then, our own code too, may have been read in either state."""
