"""Finding a linker for a format, and the compiler that goes with it.

Which format a linker makes is tried, never guessed from its name. One that cannot make a trivial
file of the format is not judged on that format's specs at all.
"""

import glob
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from linkspec.backends.backend import Format
from linkspec.toolchain.build import Build, Step
from linkspec.toolchain.compiler import SECONDS, Compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.linker import Linker, ModelLinker
from linkspec.toolchain.links import Link, make_links
from linkspec.toolchain.process import run_process


class OtherFormat(Exception):
    """The linker is not one for the spec's format. The case is skipped."""


def find_llvm_tool(name: str) -> str | None:
    """Debian may have a tool only as `name-19`, or in /usr/lib/llvm-19/bin. The newest is taken."""
    if shutil.which(name):
        return name
    folders = map(glob.escape, filter(None, os.get_exec_path()))
    on_path = [path for folder in folders for path in glob.glob(f"{folder}/{name}-[0-9]*")]
    choices = [*map(os.path.basename, on_path), *glob.glob(f"/usr/lib/llvm-*/bin/{name}")]
    numbered = {
        choice: int(number[1])
        for choice in choices
        if (number := re.search(r"-(\d+)(/bin/[^/]+)?$", choice)) and shutil.which(choice)
    }
    return max(numbered, key=numbered.__getitem__, default=None)


def installed_linkers(form: Format[Any, Any]) -> list[str]:
    return [*filter(None, map(find_llvm_tool, form.linkers))]


def fitting_compiler(form: Format[Any, Any], linker: Linker, cc: str, cpu: str) -> Compiler:
    """Raises MissingTool, BuildError or OtherFormat."""
    if isinstance(linker, ModelLinker):
        raise OtherFormat(f"the model writes no {form.title}")
    problems: list[Exception] = []
    for find in form.compilers:
        try:
            compiler = find(cc, cpu)
            if (why := control_failure(form, (), linker, compiler)) is None:
                return compiler
            problems.append(OtherFormat(f"the linker makes no {form.title} for {cpu}: {why}"))
        except MissingTool as missing:
            problems.append(missing)
    raise problems[0]


def links_of(form: Format[Any, Any], build: Build, linker: Linker) -> dict[str, Link]:
    return make_links(build, linker, form.write_archive or partial(_make_archive, form))


def _make_archive(form: Format[Any, Any], step: Step, folder: Path) -> None:
    (folder / step.output).unlink(missing_ok=True)
    command = form.archive_command(step, folder)
    done = run_process(command, folder, seconds=SECONDS)
    if done.status != 0:
        raise BuildError(f"{step.output} cannot be made: {command[0]} {done.ending}\n{done.text}")


def control_failure(
    form: Format[Any, Any], like: Sequence[str], linker: Linker, compiler: Compiler
) -> str | None:
    """Why a sound link like this one does not work, if it does not."""
    return _failure(form, control_link(form, like, linker, compiler))


def control_link(
    form: Format[Any, Any], like: Sequence[str], linker: Linker, compiler: Compiler
) -> Link:
    with tempfile.TemporaryDirectory(prefix="linkspec-", ignore_cleanup_errors=True) as scratch:
        build = form.prepare(form.control(like), Path(scratch), compiler)
        return list(links_of(form, build, linker).values())[-1]


def _failure(form: Format[Any, Any], link: Link) -> str | None:
    if link.output is None:
        said = link.finished.text.partition("\n")[0][:200]
        return f"on a trivial link it {link.finished.ending}" + (said and f": {said}")
    return None if link.output.startswith(form.magic) else "its output is of another kind"


def takes_option(
    form: Format[Any, Any], option: Sequence[str], linker: Linker, compiler: Compiler
) -> bool:
    """It neither refuses the option nor says that it passes over it. A crash is no such answer."""
    done = control_link(form, option, linker, compiler).finished
    name = re.split("[:=]", option[0].lstrip("-/"))[0].lower()
    passed_over = re.compile("ignor|unknown|undocumented|not yet implemented|not supported")
    lines = done.text.lower().splitlines()
    return not done.status and not any(name in line and passed_over.search(line) for line in lines)
