"""PE, as the judge sees it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from linkmodel.link.options.command import read_from_disk
from linkmodel.pe.abi import IMPORT_PREFIX
from linkmodel.pe.command import as_option, parse_command
from linkmodel.pe.plan import Plan
from linkmodel.pe.planner import make_plan
from linkspec.backends.backend import Format
from linkspec.backends.pe.audit import audit_image
from linkspec.backends.pe.build import (
    PeStep,
    archive_command,
    gnu_compiler,
    microsoft_compiler,
    prepare,
)
from linkspec.backends.pe.confirm import unconfirmed
from linkspec.backends.pe.file_facts import check_file
from linkspec.backends.pe.plan_facts import check_plan
from linkspec.backends.pe.result import Audit
from linkspec.backends.pe.run import check_run
from linkspec.explain.pe import chapters
from linkspec.spec.pe import PeSpec
from linkspec.toolchain.build import Build, Step

_CONTROL_SOURCES = {
    "control-main.c": "int control(void);\nint main(void) { return control() + 2; }\n",
    "control-part.c": "int control(void) { return 40; }\n",
}
_NAME_INPUTS = ("def", "delayload", "entry", "export", "include", "wholearchive")


def predict(step: Step, build: Build, cpu: str) -> Plan:
    """The link saw nothing that a later step makes, though it may be in the folder by now."""
    assert isinstance(step, PeStep)
    later = [each for each in build.steps[build.steps.index(step) :] if isinstance(each, PeStep)]
    unmade = {each.output for each in later}
    unmade |= {
        w.partition(":")[2] for each in later for w in each.meant if w.startswith("/implib:")
    }

    def read(name: str) -> bytes | None:
        return None if str(Path(name)) in unmade else read_from_disk(build.folder / name)

    command = replace(parse_command(step.meant, read, step.is_gnu), folder=build.folder)
    return make_plan(command, read)


def control(like: Sequence[str]) -> PeSpec:
    options = [w for w in like if (o := as_option(w)) and o.name not in _NAME_INPUTS]
    link = {"control.lib": ["control-part.o"]} if any(w.endswith(".lib") for w in like) else {}
    link["control.exe"] = [*options, "control-main.o", *(link or ["control-part.o"])]
    stated = {"title": "A sound link of the same sort", "sources": _CONTROL_SOURCES, "link": link}
    return PeSpec.model_validate({"format": "pe", **stated})


def spellings(symbol: str) -> tuple[str, ...]:
    """lld-link writes `__declspec(dllimport) f` for `__imp_f`, and demangles Microsoft's `?f@@`."""
    plain = symbol.removeprefix(IMPORT_PREFIX)
    return (symbol, plain, *[plain[1:].partition("@")[0]] * plain.startswith("?"))


FORMAT: Format[Plan, Audit] = Format(
    title="PE",
    magic=b"MZ",
    linkers=("lld-link", "x86_64-w64-mingw32-ld"),
    package="lld",
    compilers=(microsoft_compiler, gnu_compiler),
    prepare=prepare,
    archive_command=archive_command,
    control=control,
    predict=predict,
    check_plan=check_plan,
    check_file=check_file,
    audit=audit_image,
    unconfirmed=unconfirmed,
    spellings=spellings,
    run=check_run,
    chapters=chapters,
    dump=("llvm-readobj", "--coff-imports", "--coff-exports", "--coff-basereloc"),
)
