"""A spec-driven test harness for linkers."""

import time

STARTED = time.time_ns()
"""When linkspec started. A file that changed later may have been read in either state, so no result
that depends on it is cached."""
