"""The program that a spec's `run` is checked on: its build folder, and the plans of its links."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from os import X_OK, access
from pathlib import Path

from linkmodel.formats.elf.abi import STT
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind
from linkspec.run.launch import LIMITS, Launch, RunLimits
from linkspec.spec.format import Run

ABSENT = "absent"
"""In `replace`, this means that the library is missing at run time."""


@dataclass(frozen=True)
class Subject:
    folder: Path
    program: str
    plans: Mapping[str, Plan]
    """The spec's linked files by name."""
    locate: Callable[[str, str], int | None]
    """From a file and a symbol to its link-time address, as the audit recovered it."""
    native: bool = True
    """Run it on the host's CPU too, or under qemu-user."""
    limits: RunLimits = LIMITS
    against_model: bool = True
    """Compare ld.so with the model's loader. That never gives a finding against the linker."""


class CannotReplace(Exception):
    """A `replace` names a file that the build folder does not have or cannot have."""


def loaded_files(run: Run, linked: Iterable[str]) -> dict[str, str]:
    """For each name under which a module may be loaded, the linked file that is really there."""
    names = {name: name for name in linked} | run.replace
    return {name: file for name, file in names.items() if file != ABSENT}


def addresses_of(names: Iterable[str], run: Run, subject: Subject) -> dict[tuple[str, str], int]:
    """Link-time addresses by module and name, in each module that has the name."""
    addresses, wanted = {}, sorted(names)
    for module, file in loaded_files(run, subject.plans).items():
        symbols = subject.plans[file].symbols if file in subject.plans else {}
        for name in wanted:
            definition = symbols[name].definition if name in symbols else None
            # A library's function may have a PLT entry here, which is not the function.
            if definition and definition.kind is Kind.SHARED and definition.type != STT.OBJECT:
                continue
            if (address := subject.locate(file, name)) is not None:
                addresses[module, name] = address
    return addresses


@contextmanager
def launching(run: Run, subject: Subject) -> Iterator[Launch]:
    """The build folder is never changed. If a library must be replaced or the program made
    executable, that is done in a temporary copy."""
    folder, env = subject.folder.resolve(), {"LD_LIBRARY_PATH": ".", **run.env}
    program = folder / subject.program
    is_plain = program.is_file() and not program.is_symlink()
    lacks_exec_bit = subject.native and is_plain and not access(program, X_OK)
    if not run.replace and not lacks_exec_bit:
        yield Launch(folder, subject.program, env)
        return
    with tempfile.TemporaryDirectory(prefix="linkspec-run-") as temporary:
        copy = Path(temporary).resolve() / "build"
        shutil.copytree(folder, copy, symlinks=True, copy_function=_copy_regular)
        for library, stand_in in run.replace.items():
            target, source = copy / library, (folder / stand_in).resolve()
            if not target.parent.resolve().is_relative_to(copy) or target.is_dir():
                raise CannotReplace(f"{library} is not a file's name in the build folder")
            target.unlink(missing_ok=True)
            if stand_in == ABSENT:
                continue
            if not (source.is_relative_to(folder) and source.is_file()):
                raise CannotReplace(f"{stand_in} is not a file in the build folder")
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, target)
        if is_plain and (copy / subject.program).exists():
            (copy / subject.program).chmod(0o700)
        yield Launch(copy, subject.program, env)


def _copy_regular(source: str, target: str) -> None:
    """Skips anything but a regular file. A linker may have left a pipe, and reading that would
    hang."""
    if Path(source).is_file():
        shutil.copy(source, target)
