"""Reads the resolutions and the generated objects that an LTO link recorded."""

import os
import re
from collections import defaultdict
from pathlib import Path

from linkmodel.link.errors import Unsupported
from linkmodel.link.lto.reports import Compilation, Report, Told
from linkspec.toolchain.lto.gcc_wrapper import OBJECT, RESOLUTIONS, STATUS

_VISIBLE = Told.USED_BY_OBJECTS | Told.EXPORTED
_GCC_RESOLUTIONS = {
    "PREVAILING_DEF": Told.PREVAILS | _VISIBLE,
    "PREVAILING_DEF_IRONLY_EXP": Told.PREVAILS | Told.EXPORTED,
    "PREVAILING_DEF_IRONLY": Told.PREVAILS,
    "RESOLVED_IR": Told.IN_OUTPUT,
    "RESOLVED_EXEC": Told.IN_OUTPUT,
}
_LLVM_LETTERS = {
    "p": Told.PREVAILS,
    "l": Told.IN_OUTPUT,
    "x": _VISIBLE,
    "r": _VISIBLE | Told.REDEFINED,
}

# How gcc, lld and LLVM's plugin name an archive member.
_GCC_MEMBER = re.compile(r"(?P<path>.*)@0x(?P<offset>[0-9a-f]+)")
_LLD_MEMBER = re.compile(r"(?P<path>.*)\((?P<member>[^/]*) at (?P<offset>\d+)\)")
_LLVMGOLD_MEMBER = re.compile(r"(?P<path>.*)\.llvm\.(?P<offset>\d+)\.[^/]*")


def llvm_options(prefix: str, saves: str = "--plugin-opt=save-temps") -> list[str]:
    """Return options that make lld or LLVM's plugin record a link.

    `saves` is the option that makes it write the file `llvm_resolutions` names."""
    return [f"--plugin-opt=obj-path={prefix}{OBJECT}", saves]


def llvm_resolutions(output: Path) -> Path:
    return output.with_name(f"{output.name}.resolution.txt")


def read_gcc(prefix: str) -> Compilation | None:
    """Read gcc's records. Return None if the compiler was not run.

    The resolution file has a line for each input file, followed by a line for each of its
    symbols."""
    resolutions, status = Path(prefix + RESOLUTIONS), Path(prefix + STATUS)
    if not resolutions.exists():
        return None
    if not status.exists():
        raise Unsupported("the objects that LTO generated, which could not be copied")
    lines, reports = iter(_lines(resolutions)[1:]), []
    try:
        for heading in lines:
            name, _, count = heading.rpartition(" ")
            symbols: dict[str, Told] = defaultdict(lambda: Told.NOTHING)
            for _ in range(int(count)):
                _, _, resolution, symbol = next(lines).split(" ", 3)
                symbols[symbol] |= _GCC_RESOLUTIONS.get(resolution, Told.NOTHING)
            member = _GCC_MEMBER.fullmatch(name)
            place = (member["path"], int(member["offset"], 16)) if member else (name, 0)
            reports.append(Report(*place, "", dict(symbols)))
    except (ValueError, StopIteration):
        raise Unsupported("the form of this gcc's resolution file") from None
    has_failed = status.read_bytes().strip() != b"0"
    return Compilation("gcc", tuple(reports), None if has_failed else _objects(prefix))


def read_llvm(prefix: str, output: Path) -> Compilation | None:
    """Read LLVM's records. Return None if the compiler was not run.

    The resolution file has each input file's name, followed by lines `-r=FILE,SYMBOL,FLAGS`."""
    resolutions = llvm_resolutions(output)
    reports: list[Report] = []
    symbols: dict[str, Told] = {}
    opening = "\n"
    for line in _lines(resolutions) if resolutions.exists() else ():
        if line.startswith(opening):
            symbol, _, letters = line.removeprefix(opening).rpartition(",")
            symbols.setdefault(symbol, Told.NOTHING)
            for letter in letters:
                symbols[symbol] |= _LLVM_LETTERS.get(letter, Told.NOTHING)
            continue
        opening, symbols = f"-r={line},", {}
        found = _LLD_MEMBER.fullmatch(line) or _LLVMGOLD_MEMBER.fullmatch(line)
        place = found.groupdict() if found else {"path": line, "offset": "0"}
        reports.append(
            Report(place["path"], int(place["offset"]), place.get("member", ""), symbols)
        )
    return Compilation("llvm", tuple(reports), _objects(prefix) or None) if reports else None


def _lines(path: Path) -> list[str]:
    return os.fsdecode(path.read_bytes()).split("\n")[:-1]


def _objects(prefix: str) -> tuple[bytes, ...]:
    """Read the generated objects in order. LLVM does not number the first, and leaves some
    empty."""
    folder, start = os.path.split(prefix + OBJECT)
    names = (name for name in os.listdir(folder) if re.fullmatch(rf"{re.escape(start)}\d*", name))
    in_order = sorted(names, key=lambda name: int(name.removeprefix(start) or 0))
    return tuple(filter(None, (Path(folder, name).read_bytes() for name in in_order)))
