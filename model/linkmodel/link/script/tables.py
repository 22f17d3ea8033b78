"""The synthetic sections, or tables, that a linker makes. A script matches them as it does
inputs."""

from linkmodel.arch.table import Operand
from linkmodel.formats.elf.abi import SFRAME, STT
from linkmodel.formats.elf.eh_frame import is_eh_frame
from linkmodel.link.plan import Plan

UNLOADED = (
    *(".comment", ".symtab", ".symtab_shndx", ".strtab", ".shstrtab", ".gnu.attributes"),
    *(".ARM.attributes", ".riscv.attributes", ".note.GNU-stack", ".gnu_debuglink"),
)
_LINKAGE = """
    .got .got.plt .igot .igot.plt .plt .plt.got .plt.sec .iplt
    .rela.dyn .rela.plt .rela.iplt .rela.got .rela.ifunc
"""
_DYNAMIC = """
    .dynamic .dynsym .dynstr .hash .gnu.hash .gnu.version .gnu.version_d .gnu.version_r .relr.dyn
    .dynbss .rela.bss .rela.data .rela.data.rel.ro .rela.text .rela.rodata .rela.init_array
"""
_BESIDE_DYNAMIC = (".interp", ".bss", ".bss.rel.ro", ".data.rel.ro", ".copy.rel.ro", ".eh_frame")
_ARM = (".glue_7", ".glue_7t", ".vfp11_veneer", ".v4_bx", ".ARM.exidx", ".gnu.sgstubs")
_DIRECT = (Operand.SYMBOL, Operand.CALL, Operand.NONE, Operand.PAIRED)


def may_be_synthetic(name: str) -> bool:
    """Whether some linker may make a section of this name, even if the link does not need it."""
    known = (*UNLOADED, *_LINKAGE.split(), *_DYNAMIC.split(), *_BESIDE_DYNAMIC, *_ARM, SFRAME)
    return name.startswith((*known, ".text", ".data", ".rel", ".note", ".tbss"))


def needed_tables(plan: Plan) -> list[str]:
    """The synthetic sections that the link's relocations or its loader may need."""
    command, types = plan.command, plan.inputs.sites.type
    operands = {row.operand for n, row in plan.arch.relocations.items() if (types == n).any()}
    is_dynamic = (
        plan.is_dynamic or plan.libraries or command.export_dynamic or command.dynamic_lists
    )
    names = _DYNAMIC.split() if is_dynamic else []
    if (
        is_dynamic
        or not operands.issubset(_DIRECT)
        or "_GLOBAL_OFFSET_TABLE_" in plan.symbols
        or (plan.inputs.symbols.type == STT.GNU_IFUNC.value).any()
    ):
        names += _LINKAGE.split()
    prefix = plan.arch.relocation_format.prefix
    return [name.replace(".rela.", f"{prefix}.") for name in names]


def possible_tables(plan: Plan, needed: list[str]) -> list[str]:
    """All the synthetic sections that some linker may make for this link."""
    command, names = plan.command, {section.name for section in plan.inputs.all_sections}
    asked = {
        ".eh_frame": any(map(is_eh_frame, plan.live)),
        ".eh_frame_hdr": command.eh_frame_hdr,
        ".interp": command.interpreter,
        ".note.gnu.build-id": command.build_id or ".note.gnu.build-id" in names,
        ".note.gnu.property": ".note.gnu.property" in names or plan.properties.asked,
        ".note.package": command.package_metadata,
        ".relro_padding": needed or any(name.startswith(".") for name in names if "_array" in name),
        SFRAME: SFRAME in names,
        **dict.fromkeys(_ARM, plan.arch.unwind_index),
    }
    beside = _BESIDE_DYNAMIC if ".dynamic" in needed else ()
    return [*needed, *beside, *(name for name in asked if asked[name]), *UNLOADED]
