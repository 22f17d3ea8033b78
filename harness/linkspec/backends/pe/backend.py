"""The `Backend` record, through which the judge handles PE."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from linkmodel.link.variance.dialect import Dialect
from linkmodel.pe.abi import IMPORT_PREFIX
from linkmodel.pe.command import as_option, parse_command
from linkmodel.pe.plan import Plan
from linkmodel.pe.planner import make_plan
from linkspec.backends.auditor import Auditor
from linkspec.backends.backend import CONTROL_SPEC, Backend, check_magic, request_of
from linkspec.backends.pe import build
from linkspec.backends.pe.audit import audit_image
from linkspec.backends.pe.plan_facts import check_plan, unconfirmed
from linkspec.backends.pe.result import PeAudit
from linkspec.backends.pe.run import check_run
from linkspec.facts.pe import PeReader
from linkspec.spec.pe import PeSpec
from linkspec.toolchain.build import Build
from linkspec.toolchain.steps import Step

_NAME_INPUTS = ("def", "delayload", "entry", "export", "include", "wholearchive")


def _plan(step: Step, built: Build, _: Dialect) -> Plan:
    assert isinstance(step, build.PeStep)
    request = request_of(step, built)

    def read(name: str) -> bytes | None:
        return request.read(built.folder / name)

    command = replace(parse_command(step.meant, read, step.is_gnu), folder=built.folder)
    return make_plan(command, read)


def control(like: Sequence[str]) -> PeSpec:
    """A small sound link, with the same options and kinds of input as the link `like`."""
    options = [w for w in like if (o := as_option(w)) and o.name not in _NAME_INPUTS]
    link = {"control.lib": ["control-part.o"]} if any(w.endswith(".lib") for w in like) else {}
    link["control.exe"] = [*options, "control-main.o", *(link or ["control-part.o"])]
    return PeSpec.model_validate({"format": "pe", "link": link, **CONTROL_SPEC})


def spellings(symbol: str) -> tuple[str, ...]:
    """lld-link writes `__declspec(dllimport) f` for `__imp_f`, and demangles Microsoft's `?f@@`."""
    plain = symbol.removeprefix(IMPORT_PREFIX)
    if plain.startswith("?"):
        return symbol, plain, plain[1:].partition("@")[0]
    return symbol, plain


BACKEND: Backend[Plan, PeAudit] = Backend(
    title="PE",
    magic=b"MZ",
    linkers=("lld-link", "x86_64-w64-mingw32-ld"),
    package="lld",
    compilers=(build.microsoft_compiler, build.gnu_compiler),
    prepare=build.prepare,
    archive_command=build.archive_command,
    controls=lambda like, *_: [control(like)],
    plan=_plan,
    check_plan=check_plan,
    reader=PeReader,
    auditor=Auditor(audit_image, partial(check_magic, b"MZ", "pe.structure")),
    unconfirmed=unconfirmed,
    spellings=spellings,
    run=check_run,
    input_exemptions=("dlltool-stub-loses-floats",),
    dump=lambda keys: ("llvm-readobj", "--coff-imports", "--coff-exports", "--coff-basereloc"),
)
