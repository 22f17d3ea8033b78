"""Finds the linkers and compilers for Mach-O and PE, each once and only if a spec needs it.

The format that a linker writes is found by a trial link, never guessed from its name. A linker that
cannot write a trivial file of a format is not judged on that format's specs.
"""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from linkmodel.arch import ARCHES
from linkmodel.link.options.command import Command
from linkspec.backends.backend import Backend, backend_of
from linkspec.judge.control.links import OptionControl
from linkspec.judge.control.specs import control_failure
from linkspec.spec.foreign import spec_record
from linkspec.spec.format import FORMATS
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.host import find_llvm_tool
from linkspec.toolchain.linker import Linker, ModelLinker, find_linker


class OtherFormat(Exception):
    """The linker does not write the spec's format, so the case is skipped."""


Unusable = MissingTool | BuildError | OtherFormat


class Tools(NamedTuple):
    linker: Linker
    compiler: Compiler


class ToolFinder:
    def __init__(self, cc: str, seconds: float) -> None:
        self.cc, self.seconds = cc, seconds
        self.find = cache(self._search)
        self.makes_elf = cache(_makes_elf)

    def _search(self, format_name: str, linker: str | None, cpu: str) -> Tools | Unusable:
        """Find the tools. With no linker named, take the first one that has a matching compiler."""
        backend, problems = backend_of(format_name), list[Unusable]()
        if cpu not in spec_record(format_name).model_fields["arch"].default:
            return OtherFormat(f"{backend.title} is not modelled for {cpu}")
        for name in [linker] if linker else filter(None, map(find_llvm_tool, backend.linkers)):
            try:
                tool = find_linker(name, self.seconds)
                return Tools(tool, _fitting_compiler(backend, tool, self.cc, cpu))
            except (MissingTool, BuildError, OtherFormat) as problem:
                problems.append(problem)
        return problems[0] if problems else MissingTool(backend.linkers[0], backend.package)

    def only_format(self, linker: Linker, cpu: str) -> str | None:
        """Return the format that a linker writes, if it writes another format and no ELF."""
        if self.makes_elf(linker, cpu):
            return None
        for name in FORMATS[1:]:
            cpus = spec_record(name).model_fields["arch"].default
            if any(isinstance(self.find(name, linker.name, each), Tools) for each in cpus):
                return backend_of(name).title
        return None


def _makes_elf(linker: Linker, cpu: str) -> bool:
    return OptionControl(linker.link, ARCHES[cpu], Command()).works()


def _fitting_compiler(backend: Backend[Any, Any], linker: Linker, cc: str, cpu: str) -> Compiler:
    """Find a compiler whose objects the linker can link.

    Raises MissingTool, BuildError or OtherFormat."""
    if isinstance(linker, ModelLinker):
        raise OtherFormat(f"the model writes no {backend.title}")
    problems: list[Exception] = []
    for find in backend.compilers:
        try:
            compiler = find(cc, cpu)
            why = control_failure(backend.controls((), None, Path()), linker, compiler)
            if why is None:
                return compiler
            problems.append(OtherFormat(f"the linker makes no {backend.title} for {cpu}: {why}"))
        except MissingTool as missing:
            problems.append(missing)
    raise problems[0]
