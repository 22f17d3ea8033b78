"""How many combinations of relocation type, kind of symbol and option the generated programs
cover, with steering and without. Takes the number of programs and the seed."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from linkmodel.arch import ARCHES
from linkspec.generate.programs.steering import Steering
from linkspec.generate.trial import FuzzTarget, try_on_all
from linkspec.judge.probe import Probes
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.linker import find_linker


def main(count=100, seed=1):
    compiler = find_compiler("gcc", ARCHES["x86_64"])
    with TemporaryDirectory() as scratch:
        target = FuzzTarget(Probes(find_linker("ld.lld-22"), compiler), Path(scratch))
        for name, is_steered in (("steered", True), ("unsteered", False)):
            steering = Steering(seed, compiler, is_steered)
            for number in range(count):
                [(trial,)] = try_on_all([target], steering.draw(number))
                steering.record(trial.scenario, trial.references)
            print(f"{name}: {steering.summary()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
