"""Libraries that an object asks for, as clang records for `#pragma comment(lib, "m")`.

A section of the object lists their names. A linker that supports this adds each library after the
inputs of the command line. Other linkers ignore the section (rule link.dependent-libraries).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from linkmodel.formats.elf.abi import SHT
from linkmodel.formats.elf.file import ElfFile
from linkmodel.formats.elf.records import decode_name
from linkmodel.formats.errors import FormatError
from linkmodel.link.errors import LinkFailed, not_found
from linkmodel.link.inputs.search import Inputs
from linkmodel.link.options.command import Input, Output
from linkmodel.link.variance.dialect import Dialect


def add_dependent_libraries(inputs: Inputs, objects: Sequence[ElfFile], dialect: Dialect) -> bool:
    """Returns whether a library was added. If so, its members may ask for more."""
    command = inputs.command
    if not command.dependent_libraries or command.output is Output.RELOCATABLE:
        return False
    if dialect("dependent-libraries") == "ignored":
        return False
    names = [name for file in objects for name in _names_in(file) if name not in inputs.dependent]
    for name in dict.fromkeys(names):
        inputs.dependent.add(name)
        if not any(map(inputs.try_to_add, _spellings(name, command.inputs[-1]))):
            raise LinkFailed(not_found(f"cannot find the dependent library {name}"))
    return bool(names)


def _names_in(file: ElfFile) -> Iterator[str]:
    for section in (s for s in file.sections if s.type == SHT.LLVM_DEPENDENT_LIBRARIES):
        *names, rest = decode_name(section.data).split("\0")
        if rest:
            raise FormatError(f"{section}: the last name has no terminator")
        yield from names


def _spellings(name: str, last: Input) -> Iterator[Input]:
    """Yields the inputs to try: `-lname`, a file in the `-L` folders, and a path."""
    last = replace(last, is_script=False, is_lazy=False, group=0)
    if not name.startswith(":"):
        yield replace(last, name=name, is_library=True)
    yield replace(last, name=f":{name}", is_library=True)
    yield replace(last, name=name, is_library=False)
