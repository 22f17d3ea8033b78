"""Copying, building and inspecting a submission, so that a sandbox can run it."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from linkmodel.formats.elf.abi import ELF_MAGIC
from linkspec.sandbox import executables, files, interpreters, policy
from linkspec.sandbox.config import SandboxConfig
from linkspec.sandbox.confinement import Confinement
from linkspec.sandbox.errors import ConfinementError, Rejected
from linkspec.sandbox.limits import BUILD_LIMITS, Limits
from linkspec.sandbox.needs import Needs, build_view, chosen_interpreters, link_view
from linkspec.sandbox.real_linkers import find_real_linker
from linkspec.sandbox.sandbox import open_sandbox

_EXECUTABLE_TYPES = (b"\2\0", b"\3\0", b"\0\2", b"\0\3")
"""ET_EXEC and ET_DYN, in each byte order."""
_MOST_LISTED = 5


@dataclass(frozen=True)
class Program:
    """An installed submission."""

    config: SandboxConfig
    command: tuple[str, ...]
    """The command that runs it, with the paths that a sandbox sees."""
    needs: Needs
    build_log: str = ""
    guessed_name: str = ""
    """The program's file, if it was picked because no file has one of the expected names."""

    def remove(self) -> None:
        if self.config.submission:
            files.remove_folder(self.config.submission)


def install(
    confinement: Confinement,
    path: Path,
    *,
    entry: Sequence[str] = (),
    build: str | None = None,
    helpers: Sequence[str] = (),
    build_limits: Limits = BUILD_LIMITS,
    trusted: bool = False,
) -> Program:
    """Copy a submission, build it if need be, and find its program.

    `entry` lists the names that the program may have in a folder. If none matches, the folder's
    only program is used. Raises Rejected, which is the student's fault, or ConfinementError, which
    is not."""
    path = path.absolute()
    if path.is_file() and (trusted or policy.is_system_program(path)):
        needs = Needs(system_program=str(path))
        return Program(confinement.config(link_view(confinement, needs, ())), (str(path),), needs)
    log, copy = "", Path(tempfile.mkdtemp(prefix="submission-", dir=confinement.scratch))
    try:
        copy.chmod(0o755)
        _copy_submission(path, copy, build_limits.disk_mb << 20, confinement.private)
        if path.is_file() and (not build or is_program(copy / path.name)):
            entry, build = [path.name], None
        elif build:
            log = _build(confinement, copy, build, helpers, build_limits)
        files.drop_outward_links(copy)
        if not (trusted or policy.allows_a_linker(helpers)) and (found := find_real_linker(copy)):
            raise Rejected(f"its file {found[0]} holds a copy of {found[1]}")
        name = _find_entry(copy, entry)
        program = _program(confinement, copy, name, helpers)
        needs = replace(program.needs, is_built=bool(build))
        guessed_name = "" if name in map(os.path.normpath, entry) else name
        return replace(program, needs=needs, build_log=log, guessed_name=guessed_name)
    except files.TooBig:
        excess = f"larger than {build_limits.disk_mb} MiB, or its folders are nested too deeply"
        failure: Exception = Rejected(f"it is {excess}")
    except (Rejected, ConfinementError) as error:
        failure = type(error)(error.reason, error.log or log)
    except OSError as error:
        failure = ConfinementError(f"cannot install {path.name}: {error}", log)
    files.remove_folder(copy)
    raise failure


def _copy_submission(path: Path, copy: Path, most: int, private: Sequence[Path]) -> None:
    """Copy a submission, without virtual environments and private folders.

    A student who grades their own folder may have linkspec and its results in that folder."""
    ours = [os.stat(folder) for folder in private if os.path.isdir(folder)]

    def leave_out(folder: int) -> bool:
        status = os.fstat(folder)
        is_venv = os.access("pyvenv.cfg", os.F_OK, dir_fd=folder)
        return is_venv or any(os.path.samestat(status, other) for other in ours)

    if path.is_dir():
        with files.opened(path.resolve()) as source, files.opened(copy) as target:
            files.copy_folder(source, target, most, leave_out=leave_out)
    elif not path.exists():
        raise ConfinementError("it is gone, or is a symbolic link to nothing")
    elif not path.is_file():
        raise Rejected("it is neither a file nor a folder")
    elif path.stat().st_size > most:
        raise files.TooBig
    else:
        shutil.copyfile(path, copy / path.name)


def _build(
    confinement: Confinement, copy: Path, command: str, helpers: Sequence[str], limits: Limits
) -> str:
    """Build in a sandbox, replace the contents of `copy` by the result, and return the build's
    log."""
    config = confinement.config(build_view(confinement, helpers))
    with open_sandbox(config, ["/bin/sh", "-c", command], limits, "build") as sandbox:
        with files.opened(copy) as source:
            files.copy_folder(source, sandbox.folder, limits.disk_mb << 20, sandbox.owner)
        ran = sandbox.run()
        if ran.machine_fault:
            raise ConfinementError(f"its build {ran.machine_fault}", ran.text)
        if ran.status != 0:
            raise Rejected(f"its build {ran.ending}", ran.text)
        files.remove_folder(copy)
        copy.mkdir()
        copy.chmod(0o755)
        try:
            with files.opened(copy) as target:
                files.copy_folder(sandbox.folder, target, limits.disk_mb << 20)
        except PermissionError as error:
            raise Rejected(f"its build left {error.filename} unreadable", ran.text) from None
    return ran.text


def _find_entry(copy: Path, names: Sequence[str]) -> str:
    for name in names:
        if os.path.isfile(copy / name) and (copy / name).resolve().is_relative_to(copy):
            return os.path.normpath(name)
    programs = [path for path in sorted(copy.iterdir()) if is_program(path)]
    if only := likeliest_program(programs):
        return only.name
    called = " or ".join(names)
    if programs:
        listed = ", ".join(path.name for path in programs[:_MOST_LISTED])
        if len(programs) > _MOST_LISTED:
            listed += ", ..."
        expected = f"none is called {called}" if names else "the rubric names none"
        cause = f"it has {len(programs)} programs ({listed}), and {expected}"
    else:
        cause = f"it has no program called {called}" if names else "it has no program"
    raise ConfinementError(
        f"{cause}. Name the linker in the rubric's `build.linker`, "
        "or give a `build.command` that makes it"
    )


def likeliest_program(programs: Sequence[Path]) -> Path | None:
    """Return the only program, or the only one that looks like the main one."""
    marked = [path for path in programs if path.stat().st_mode & 0o111]
    headed = [path for path in programs if _first_bytes(path).startswith((b"#!", ELF_MAGIC))]
    mains = [path for path in programs if path.stem.strip("_") == "main"]
    return next((each[0] for each in (programs, marked, headed, mains) if len(each) == 1), None)


def _first_bytes(path: Path) -> bytes:
    """Read the start of a file, up to the end of ELF's e_type."""
    with path.open("rb") as file:
        return file.read(18)


def is_program(path: Path) -> bool:
    if not os.path.isfile(path):
        return False
    header = _first_bytes(path)
    is_executable = header.startswith(ELF_MAGIC) and header[16:] in _EXECUTABLE_TYPES
    return is_executable or bool(interpreters.asked_interpreter(path))


def _program(confinement: Confinement, copy: Path, entry: str, helpers: Sequence[str]) -> Program:
    if not is_program(copy / entry):
        what = "neither an ELF executable nor a script" if _first_bytes(copy / entry) else "empty"
        raise Rejected(f"its file {entry} is {what}")
    contents = sorted(files.regular_files(copy))
    for file in contents:  # An upload may lose the exec bits of the program and of its helpers.
        file.chmod(0o755)
    words = interpreters.asked_interpreter(copy / entry)
    asked = words[:1]
    if words and not interpreters.is_python(os.path.basename(words[0])):
        asked += interpreters.wrapped_interpreters(copy / entry, contents)
    # A script may start the 32-bit program, so every file counts.
    is_32_bit = any(map(executables.is_32_bit, contents))
    needs = Needs(interpreters=tuple(dict.fromkeys(asked)), is_32_bit=is_32_bit)
    view = link_view(confinement, needs, helpers)
    executables.require_startable(confinement, copy / entry, view)
    if words:
        words[0] = str(chosen_interpreters(confinement, needs, helpers)[0])
    config = confinement.config(view).showing(copy)
    return Program(config, (*words, config.place_of(entry)), needs)
