"""The tools of one run for Mach-O and PE, each found once and only if a spec calls for it."""

from typing import NamedTuple

from linkmodel.arch import ARCHES
from linkmodel.link.options.command import Command
from linkspec.backends.backend import format_of
from linkspec.judge.option_control import Control
from linkspec.judge.tools import OtherFormat, fitting_compiler, installed_linkers
from linkspec.spec.foreign import spec_record
from linkspec.spec.format import FORMATS
from linkspec.toolchain.compiler import Compiler
from linkspec.toolchain.errors import BuildError, MissingTool
from linkspec.toolchain.linker import Linker, find_linker

Unusable = MissingTool | BuildError | OtherFormat


class Bench(NamedTuple):
    linker: Linker
    compiler: Compiler


class Benches:
    def __init__(self, cc: str, seconds: float) -> None:
        self.cc, self.seconds = cc, seconds
        self._found: dict[tuple[str, str | None, str], Bench | Unusable] = {}

    @property
    def count(self) -> int:
        return len(self._found)

    def find(self, format_name: str, linker: str | None, cpu: str) -> Bench | Unusable:
        """With no linker named, it is the first for which there is a compiler too."""
        key = format_name, linker, cpu
        if key not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def _search(self, format_name: str, linker: str | None, cpu: str) -> Bench | Unusable:
        form, problems = format_of(format_name), list[Unusable]()
        if cpu not in spec_record(format_name).model_fields["arch"].default:
            return OtherFormat(f"{form.title} is not modelled for {cpu}")
        for name in [linker] if linker else installed_linkers(form):
            try:
                tool = find_linker(name, self.seconds)
                return Bench(tool, fitting_compiler(form, tool, self.cc, cpu))
            except (MissingTool, BuildError, OtherFormat) as problem:
                problems.append(problem)
        return problems[0] if problems else MissingTool(form.linkers[0], form.package)

    def only_format(self, linker: Linker, cpu: str) -> str | None:
        """The format of a linker that makes no ELF, if it makes another."""
        if Control(linker.link, ARCHES[cpu], Command()).works():
            return None
        for name in FORMATS[1:]:
            cpus = spec_record(name).model_fields["arch"].default
            if any(isinstance(self.find(name, linker.name, each), Bench) for each in cpus):
                return format_of(name).title
        return None
