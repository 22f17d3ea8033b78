"""Running many cases: scheduling, worker processes and the result cache."""
