"""How many of the faulty linkers the shipped suite catches. Takes their names; by default, all.

Each one's recorded case is tried first, and then the rest of the suite. What is found is written to
`harness/tests/mutants/caught_by.yaml`, which the tests hold the suite to.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml

sys.path.insert(0, str(Path(__file__).parents[1] / "harness" / "tests"))

from mutants import MUTANTS
from mutants.hunting import RECORD, Hunter, recorded

HEADING = "# A case that catches each faulty linker. benchmarks/power.py writes this file.\n"


def main() -> None:
    names, record, missed = sys.argv[1:] or list(MUTANTS), recorded(), []
    if unknown := [name for name in names if name not in MUTANTS]:
        sys.exit(f"there is no faulty linker called {unknown[0]}")
    with tempfile.TemporaryDirectory(prefix="linkspec-") as scratch:
        hunter = Hunter(Path(scratch))
        for name in names:
            cases = hunter.likeliest_first(MUTANTS[name])
            cases.sort(key=lambda case: case != record.get(name))
            hunt = hunter.hunt(MUTANTS[name], cases)
            record[name] = hunt.caught_by
            print(f"{name}: {hunt.caught_by or 'MISSED'}\n    {hunt.finding}", flush=True)
            for case, verdict in hunt.others.items():
                if verdict != "pass":
                    print(f"    {verdict}: {case}")
            missed += [] if hunt.caught_by else [name]
    kept = {name: record[name] for name in MUTANTS if record.get(name)}
    RECORD.write_text(HEADING + yaml.safe_dump(kept, sort_keys=False))
    areas = Counter(MUTANTS[name].area for name in names)
    print(", ".join(f"{area} {count}" for area, count in areas.items()))
    print(f"{len(names) - len(missed)} of {len(names)} caught", *missed)
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
