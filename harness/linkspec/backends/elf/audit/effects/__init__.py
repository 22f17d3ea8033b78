"""Whether the output has what options have asked of it, beyond what the link means."""
