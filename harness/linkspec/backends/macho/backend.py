"""The `Backend` record, through which the judge handles Mach-O."""

from functools import partial

from linkmodel.formats.elf.read import demangle
from linkmodel.link.variance.dialect import Dialect
from linkmodel.macho.abi import MAGIC
from linkmodel.macho.options import parse_command
from linkmodel.macho.plan import Plan
from linkmodel.macho.planner import make_plan
from linkspec.backends.auditor import Auditor
from linkspec.backends.backend import Backend, check_magic, request_of
from linkspec.backends.macho.archive import archive_command, write_archive
from linkspec.backends.macho.audit import MachOAudit, audit_image
from linkspec.backends.macho.build import control, find_clang, prepare
from linkspec.backends.macho.check_structure import STRUCTURE
from linkspec.backends.macho.plan_facts import check_plan, unconfirmed
from linkspec.backends.macho.run import check_run
from linkspec.facts.macho import MachOReader
from linkspec.toolchain.build import Build
from linkspec.toolchain.steps import Step


def _plan(step: Step, build: Build, _: Dialect) -> Plan:
    read = request_of(step, build).read
    return make_plan(parse_command(step.arguments), lambda f: read(build.folder / f), build.cpu)


def spellings(symbol: str) -> tuple[str, ...]:
    """A linker that demangles names drops the leading underscore, even from a C name."""
    bare = symbol.removeprefix("_")
    return symbol, bare, demangle(bare)


BACKEND: Backend[Plan, MachOAudit] = Backend(
    title="Mach-O",
    magic=MAGIC,
    linkers=("ld64.lld",),
    package="lld",
    compilers=(find_clang,),
    prepare=prepare,
    archive_command=archive_command,
    write_archive=write_archive,
    controls=lambda like, *_: [control(like)],
    plan=_plan,
    check_plan=check_plan,
    reader=MachOReader,
    auditor=Auditor(audit_image, partial(check_magic, MAGIC, STRUCTURE)),
    unconfirmed=unconfirmed,
    spellings=spellings,
    run=check_run,
    dump=lambda keys: (
        *("llvm-objdump", "--macho", "--section-headers", "--syms", "--indirect-symbols"),
        *("--rebase", "--bind", "--lazy-bind", "--weak-bind", "--exports-trie"),
    ),
)
