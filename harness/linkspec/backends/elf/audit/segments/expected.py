"""What the checks of the headers know about a link. They run even if there is no plan.

An option that the model does not understand, or a script that it has not evaluated, may
legitimately change the headers. The tables here say which rules each one excuses. An option or a
script word that is not in them excuses nothing.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from linkmodel.arch.table import Arch
from linkmodel.formats.elf.records import Header
from linkmodel.link.options.command import Command
from linkmodel.link.options.spelling import longer_names
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.results import Owned, Reason, unblamed

ANY_OUTPUT = "any-output"
"""Excuses everything: the link may write no output, or one in another format."""

_LAYOUT = "structure.segments structure.header:based structure.options:base structure.options:page"
_TABLES = "structure.dynamic structure.interpreter got.reserved layout.permissions"
_NAMES = "library.soname export.hashed structure.options:build-id structure.options:package"
_FLAGS = "plt.bind-now plt.lazy relocation.text-is-marked structure.options"
_STACK = "structure.stack:absent structure.stack:ignored structure.stack:size"
_NOTES = "structure.notes structure.properties"
_CPU = "structure.header:cpu structure.header:class structure.header:abi"
_ALL = f"structure.header:type structure.relro {_STACK} {_LAYOUT} {_TABLES} {_NAMES} {_FLAGS}"
_ALL += f" {_NOTES} structure.dynamic-tags structure.pie-flag"

# The names of options, or the words of a script, and the rules or `rule:kind`s that they excuse.
_OPTIONS = {
    "oformat c mri-script flavor run help target-help version print-output-format print-sysroot"
    " thinlto-index-only thinlto-single-module lto-emit-asm lto-emit-llvm"
    " plugin-opt": ANY_OUTPUT,
    "b format": "structure.header",
    "EB A architecture": f"{_CPU} structure.header:damaged",
    "G Ur task-link shared Bshareable pie pic-executable r i relocatable no-pie": _ALL,
    "section-order physical-image-base Trodata-segment Tldata-segment": _LAYOUT,
    "no-check-sections": "structure.segments:overlap",
    "spare-dynamic-tags": "structure.dynamic",
    "R just-symbols": "library.soname:rpath structure.dynamic-tags:path",
    "hash-style": "export.hashed",
}
_SCRIPTS = {
    r'TARGET|OUTPUT_FORMAT(?!\s*\(\s*"?elf)': ANY_OUTPUT,
    r"OUTPUT_ARCH|OUTPUT_FORMAT(?![^{]*GROUP[^{]*\Z)": _CPU,  # Not that of a script like libc.so.
    "SECTIONS": f"{_LAYOUT} {_NOTES} structure.dynamic:writable structure.interpreter:unloaded",
    "DISCARD|NOLOAD|INFO|COPY|DSECT|OVERLAY|TYPE|PHDRS": f"{_TABLES} {_NAMES}",
    "PHDRS": f"{_STACK} structure.relro",
    "PT_GNU_STACK|0x6474[eE]551": "structure.stack",
}


class Expected(NamedTuple):
    command: Command
    arch: Arch | None
    """None for a CPU that the model does not know."""
    plan: Plan | None = None
    first_object: Header | None = None
    """The header of the first input object. It names the CPU even if the model lacks that CPU."""
    excused: frozenset[str] = frozenset()
    """The rules, and the `rule:kind` pairs, for which the linker is not blamed."""

    @classmethod
    def of(cls, plan: Plan) -> "Expected":
        excused = excused_by_options(plan.command) if plan.unknowns else frozenset()
        return cls(plan.command, plan.arch, plan, excused=excused)

    def excuse(self, faults: Iterable[Fault | Reason | Owned]) -> Faults:
        """Replace the excused faults by reasons, one for each kind, that show them without
        blame."""
        shown = set()
        for fault in faults:
            if not isinstance(fault, Fault) or self.excused.isdisjoint(
                (fault.rule, kind := f"{fault.rule}:{fault.kind}")
            ):
                yield fault
            elif kind not in shown:
                shown.add(kind)
                yield unblamed(fault.rule, fault.message)


def excused_by_options(command: Command) -> frozenset[str]:
    effects = {name: effect for names, effect in _OPTIONS.items() for name in names.split()}
    has_blob = any(given.is_binary for given in command.inputs)
    may_be_flat = command.is_flat or (has_blob and command.has("T", "script", "dT"))
    found = [ANY_OUTPUT] if command.query in ("version", "help") or may_be_flat else []
    if command.has("z:rel", "z:rela"):
        found.append("structure.dynamic")
    if command.output_format:
        found.append(_CPU)
    for given in (given for given in command.given if given.typed in command.unknown):
        prefix = given.words[0].lstrip("-").partition("=")[0]
        if given.name:
            found.append(effects.get(given.name, ""))
        elif len(prefix) > 1:  # GNU ld may take it for any of the options that start so.
            found += (effects.get(name, _ALL) for name in longer_names(prefix))
    return _split(found)


def excused_by_script(text: str) -> frozenset[str]:
    text = re.sub(r"/\*.*?\*/", " ", text, flags=re.DOTALL)
    return _split(each for words, each in _SCRIPTS.items() if re.search(rf"\b({words})\b", text))


def _split(effects: Iterable[str]) -> frozenset[str]:
    return frozenset(word for effect in effects for word in effect.split())
