"""Which rules a link tests, judging by its plan. The search reports how many it has tested."""

from collections.abc import Callable

from linkmodel.formats.elf.abi import SHF, STT, STV
from linkmodel.link.errors import Unsupported
from linkmodel.link.plan import Plan
from linkmodel.link.symbols import Kind, ResolvedSymbol
from linkspec.backends.elf.backend import Prediction

_OF_PLAN: dict[str, Callable[[Plan], object]] = {
    "archive.needed-member": lambda plan: any(member.symbol for member in plan.members),
    "archive.whole-archive": lambda plan: any(not member.symbol for member in plan.members),
    "archive.group": lambda plan: plan.members and any(i.group for i in plan.command.inputs),
    "library.needed": lambda plan: plan.needed,
    "library.as-needed": lambda plan: len(plan.needed) < len(plan.libraries),
    "library.soname": lambda plan: plan.command.soname,
    "relocation.copy": lambda plan: plan.copied,
    "relocation.one-address": lambda plan: plan.canonical,
    "relocation.text-is-marked": lambda plan: plan.text_relocations,
    "relocation.moves-with-base": lambda plan: plan.command.is_position_independent,
    "export.symbolic": lambda plan: plan.command.symbolic != "none",
    "version.script": lambda plan: plan.versions,
    "resolution.wrap": lambda plan: plan.command.wrap,
    "gc.keeps-reachable": lambda plan: plan.command.gc_sections,
    "icf.folds-equals": lambda plan: plan.command.icf != "none",
    "partial.keeps-meaning": lambda plan: plan.command.output.name == "RELOCATABLE",
    "plt.bind-now": lambda plan: plan.is_dynamic and plan.command.bind_now,
    "structure.relro": lambda plan: plan.is_dynamic and plan.command.relro,
    "script.placement": lambda plan: plan.script.lays_out,
    "layout.alignment": lambda plan: any(section.align > 16 for section in plan.live),
    "layout.merged": lambda plan: any(section.flags & SHF.MERGE for section in plan.live),
    "layout.init-order": lambda plan: sum("_array" in section.name for section in plan.live) > 1,
    "unwind.frames": lambda plan: any(section.name == ".eh_frame" for section in plan.live),
}
_OF_TARGET: dict[str, Callable[[ResolvedSymbol], object]] = {
    "export.defined": lambda target: target.exported,
    "export.preemptible": lambda target: target.exported and target.preemptible,
    "import.weak-stays-weak": lambda target: target.preemptible and target.weak_reference,
    "version.import": lambda target: target.version and target.definition.kind is Kind.SHARED,
    "visibility.hidden-not-exported": lambda target: target.visibility == STV.HIDDEN,
    "visibility.protected": lambda target: target.visibility == STV.PROTECTED,
    "relocation.tls": lambda target: target.definition.type == STT.TLS,
    "relocation.ifunc": lambda target: target.definition.type == STT.GNU_IFUNC,
    "relocation.absolute-stays": lambda target: target.definition.kind is Kind.ABSOLUTE,
}


def exercised(prediction: Prediction) -> set[str]:
    if isinstance(prediction, Unsupported):
        return set()
    if prediction.errors or not isinstance(prediction, Plan):
        return {error.rule for error in prediction.errors}
    targets = prediction.symbols.values()
    return {
        *(target.rule for target in targets),
        *(rule for rule, holds in _OF_PLAN.items() if holds(prediction)),
        *(rule for rule, holds in _OF_TARGET.items() if any(map(holds, targets))),
    }
