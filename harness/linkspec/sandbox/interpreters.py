"""Decides which interpreter runs a submitted script, and which files that interpreter needs.

A script's `#!` line is untrusted. It only chooses among the instructor's interpreters, and is never
used as a path to run or to make visible.
"""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.real_linkers import LIBRARY_NAME, LINKER_NAME, OWN_NAME
from linkspec.sandbox.view import View, ask, matching, with_libraries

_SYSTEM_INTERPRETERS = ("sh", "bash", "dash", "awk", "perl")
_BY_SUFFIX = {".py": "python3", ".sh": "bash", ".pl": "perl"}
_MOST_PYTHONS = 4
_DESCRIBE_PYTHON = """
import json, site, sys, sysconfig
library = sysconfig.get_path("stdlib")
print(json.dumps([sys.executable, sys.prefix, library, site.getsitepackages()]))
"""


def is_python(name: str) -> bool:
    return bool(re.fullmatch(r"python[\d.]*", name))


def asked_interpreter(script: Path) -> list[str]:
    """Return the interpreter and options that a script asks for. Empty if it is not a script."""
    with script.open("rb") as file:
        line = file.readline(256)
    if not line.startswith(b"#!"):
        by_suffix = None if line.startswith(b"\x7fELF") else _BY_SUFFIX.get(script.suffix)
        return [by_suffix] if by_suffix else []
    words = os.fsdecode(line[2:].replace(b"\0", b" ")).split()
    if words and os.path.basename(words[0]) == "env":
        return words[2:] if words[1:2] == ["-S"] else words[1:]
    return words


def wrapped_interpreters(wrapper: Path, files: Iterable[Path]) -> list[str]:
    """Find the Python or Perl interpreters that a shell script, as a mere wrapper, may start."""
    named = (os.fsdecode(word) for word in re.findall(rb"[\w./-]+", wrapper.read_bytes()))
    asked = dict.fromkeys((*named, *(w for file in files for w in asked_interpreter(file)[:1])))
    pythons = [word for word in asked if is_python(os.path.basename(word))]
    has_perl = "perl" in map(os.path.basename, asked) and shutil.which("perl", path=os.defpath)
    return pythons[:_MOST_PYTHONS] + (["perl"] if has_perl else [])


def choose_interpreter(asked: str, helpers: Mapping[str, Path]) -> Path:
    """Choose an installed interpreter. `helpers` has the rubric's helpers, by file name."""
    name = os.path.basename(asked)
    if is_python(name):
        return _choose_python(Path(asked), helpers)
    if name in helpers:
        return helpers[name]
    if name not in _SYSTEM_INTERPRETERS:
        raise Rejected(f"it is a script for `{asked}`, which the rubric does not allow")
    if found := shutil.which(name, path=os.defpath):
        return Path(found)
    raise ConfinementError(f"the submission is a script for {name}, which is not installed")


def _choose_python(asked: Path, helpers: Mapping[str, Path]) -> Path:
    """Choose the Python asked for if the instructor has it, else the rubric's, else one on PATH."""
    on_path = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    pyenv = Path(os.environ.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"))
    versions = matching("versions/*/bin", under=pyenv)
    known = {Path(sys.executable).parent, *map(Path, on_path), *versions}
    allowed = [path for name, path in helpers.items() if is_python(name)]
    candidates = [
        asked if asked.parent in known else None,
        *allowed,
        *(shutil.which(name, path=os.pathsep.join(on_path)) for name in (asked.name, "python3")),
    ]
    for candidate in filter(None, candidates):
        # pyenv's shim is a script, and may have no such version to start.
        if real := ask(str(candidate), "-ISc", "import sys; print(sys.executable)"):
            return Path(real)
    return Path(sys.executable)


def interpreter_view(interpreter: Path) -> View:
    if is_python(interpreter.name):
        return python_view(interpreter)
    view = with_libraries([interpreter])
    if interpreter.name == "perl":
        view += View(matching("/usr/lib*/perl*", "/usr/lib/*/perl*", "/usr/share/perl*"))
    return view


def python_view(python: Path) -> View:
    """Return a view of a Python and its packages, without linkspec or any packaged linker."""
    try:
        described = json.loads(ask(str(python), "-Ic", _DESCRIBE_PYTHON))
    except ValueError:
        raise ConfinementError(f"{python} does not run") from None
    program, prefix, library = map(Path, described[:3])
    packages = [Path(folder) for folder in described[3]]
    aliases = [path for path in program.parent.glob("python*") if is_python(path.name)]
    same = [path for path in aliases if path.resolve() == program.resolve()]
    hidden = [path for folder in packages for path in _linkers_within(folder)]
    return with_libraries([program, *library.glob("lib-dynload/*.so")]) + View(
        paths=(*same, prefix / "pyvenv.cfg", library, *packages),
        # A venv's library holds the packages of the Python that it was made from.
        hidden=(*hidden, library / "site-packages"),
        search=(program.parent,),
    )


def _linkers_within(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        own = [name for name in (*folders, *files) if OWN_NAME.fullmatch(name)]
        real = [n for n in files if LINKER_NAME.fullmatch(n) or LIBRARY_NAME.fullmatch(n)]
        yield from (Path(parent, name) for name in (*own, *real))
        folders[:] = [name for name in folders if name not in (*own, "__pycache__")]
