"""`python -m mutants NAME ARGUMENT...` is the faulty linker as a command."""

import sys
from pathlib import Path

from mutants import MUTANTS

if len(sys.argv) < 2 or sys.argv[1] not in MUTANTS:
    sys.exit("\n".join(["usage: python -m mutants NAME ARGUMENT...", *MUTANTS]))
finished = MUTANTS[sys.argv[1]].linker.link(sys.argv[2:], Path())
sys.stdout.buffer.write(finished.stdout)
sys.stderr.buffer.write(finished.stderr)
sys.exit(finished.ending if finished.status is None else finished.status)
