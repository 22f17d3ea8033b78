"""Links that nobody wrote: drawing them, trying them, and shrinking a failure to a spec."""
