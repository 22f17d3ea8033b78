"""The `Backend` for ELF: how a spec's ELF links are planned, checked and run."""

from collections.abc import Collection, Sequence

from linkmodel.formats.elf.abi import ELF_MAGIC
from linkmodel.link.errors import ErrorKind, LinkError, LinkFailed, Unsupported
from linkmodel.link.options.parse import parse_command
from linkmodel.link.plan import Plan
from linkmodel.link.planner import make_plan
from linkmodel.link.variance.dialect import Dialect
from linkspec.backends.backend import Backend, Examination, request_of
from linkspec.backends.elf.audit.result import Audit
from linkspec.backends.elf.auditor import AUDITOR
from linkspec.backends.elf.control_spec import control_specs
from linkspec.backends.elf.lto.capture import LtoCapture
from linkspec.backends.elf.lto.detect import plan_link
from linkspec.backends.elf.plan_facts import check_plan_facts, unconfirmed
from linkspec.facts.elf import ElfReader
from linkspec.run.behaviour_facts import RunResult
from linkspec.run.check import check_run
from linkspec.run.subject import Subject
from linkspec.toolchain.build import Build, prepare
from linkspec.toolchain.steps import Step, archive_command

ElfExamination = Examination[Plan, Audit]
Prediction = Plan | LinkFailed | Unsupported

_MAY_BE_DEMANDED = (ErrorKind.OVERFLOW, ErrorKind.ASSERTION, ErrorKind.TLS_MISMATCH)
_READELF = {
    "sections": "-S",
    "segments": "-l",
    "relocations": "-r",
    "needed": "-d",
    "exports": "--dyn-syms",
}


def _plan(step: Step, build: Build, dialect: Dialect) -> Plan:
    request = request_of(step, build)
    if not step.lto_prefix:
        return make_plan(parse_command(*request), dialect)
    prefix, has_output = f"{build.folder}/{step.lto_prefix}", (build.folder / step.output).exists()
    return plan_link(request, dialect, LtoCapture(prefix, None, not has_output, has_control=True))


def _model_errors(plan: Plan) -> Sequence[LinkError]:
    """Return the permitted errors that the model's own linker runs into.

    A plan has no addresses, so an overflow or a failed assertion shows only in a real layout."""
    if any(error.kind in _MAY_BE_DEMANDED for error in plan.permitted_errors):
        from linkmodel.link.emit.phases import link_output

        try:
            link_output(plan)
        except LinkFailed as failure:
            return failure.errors
        except Unsupported:
            pass
    return ()


def _run(found: ElfExamination) -> RunResult:
    def locate(file: str, symbol: str) -> int | None:
        return found.audits[file].address_of(symbol) if file in found.audits else None

    assert found.spec.run
    plans = {name: plan for name, plan in found.plans.items() if not plan.unknowns}
    folder, program = found.build.folder, found.build.steps[-1].output
    # Probes and control links have no predictions, and must not use the model's loader either.
    against_model = bool(found.predictions)
    subject = Subject(folder, program, plans, locate, found.native, against_model=against_model)
    return check_run(found.spec.run, subject)


def _dump(keys: Collection[str]) -> Sequence[str]:
    views = dict.fromkeys(_READELF.get(key, "-s") for key in sorted(keys))
    return ("readelf", "-W", *views) if views else ()


BACKEND: Backend[Plan, Audit] = Backend(
    title="ELF",
    magic=ELF_MAGIC,
    auditor=AUDITOR,
    prepare=prepare,
    archive_command=archive_command,
    controls=control_specs,
    plan=_plan,
    check_plan=check_plan_facts,
    reader=ElfReader,
    unconfirmed=unconfirmed,
    spellings=lambda symbol: (symbol,),
    run=_run,
    runs_on_linux=True,
    dump=_dump,
    model_errors=_model_errors,
)
