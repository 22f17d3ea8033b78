"""Mach-O, as the judge sees it."""

from linkmodel.formats.elf.read import demangle
from linkmodel.link.options.command import read_from_disk
from linkmodel.macho.abi import MAGIC
from linkmodel.macho.options import parse_command
from linkmodel.macho.plan import Plan
from linkmodel.macho.planner import make_plan
from linkspec.backends.backend import Format
from linkspec.backends.macho.archive import archive_command, write_archive
from linkspec.backends.macho.audit import Audit, audit_image
from linkspec.backends.macho.build import control, find_clang, prepare
from linkspec.backends.macho.file_facts import check_file
from linkspec.backends.macho.plan_facts import check_plan, unconfirmed
from linkspec.backends.macho.run import check_run
from linkspec.explain.macho import chapters
from linkspec.toolchain.build import Build, Step


def predict(step: Step, build: Build, cpu: str) -> Plan:
    """The link saw nothing that a later step makes, though it may be in the folder by now."""
    later = {each.output for each in build.steps[build.steps.index(step) :]}

    def read(path: str) -> bytes | None:
        return None if path in later else read_from_disk(build.folder / path)

    return make_plan(parse_command(step.arguments), read, cpu)


def spellings(symbol: str) -> tuple[str, ...]:
    """A linker that demangles leaves the underscore out, of a C name too."""
    bare = symbol.removeprefix("_")
    return symbol, bare, demangle(bare)


FORMAT: Format[Plan, Audit] = Format(
    title="Mach-O",
    magic=MAGIC,
    linkers=("ld64.lld",),
    package="lld",
    compilers=(find_clang,),
    prepare=prepare,
    archive_command=archive_command,
    write_archive=write_archive,
    control=control,
    predict=predict,
    check_plan=check_plan,
    check_file=check_file,
    audit=audit_image,
    unconfirmed=unconfirmed,
    spellings=spellings,
    run=check_run,
    chapters=chapters,
    dump=(
        *("llvm-objdump", "--macho", "--section-headers", "--syms", "--indirect-symbols"),
        *("--rebase", "--bind", "--lazy-bind", "--weak-bind", "--exports-trie"),
    ),
)
