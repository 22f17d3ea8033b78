"""PT_TLS: the template from which each thread's block is made, with its size and alignment."""

from linkmodel.formats.elf.abi import PT, SHF
from linkmodel.formats.elf.image import Image
from linkmodel.link.plan import Plan
from linkspec.backends.elf.audit.tally import Fault, Faults

_RULE = "structure.tls"


def check_tls(plan: Plan, image: Image) -> Faults:
    sections = [s for s in plan.live if s.is_loaded and s.flags & SHF.TLS and s.size]
    tls = image.segment(PT.TLS)
    if not sections:
        return
    if tls is None:
        yield Fault(_RULE, "missing", f"there is no PT_TLS for {sections[0]}")
        return
    if tls.filesz > tls.memsz:
        yield Fault(_RULE, "size", "PT_TLS has p_filesz above p_memsz")
    strictest = max(sections, key=lambda section: section.align)
    if max(tls.align, 1) < strictest.align or tls.align & (tls.align - 1):
        message = f"PT_TLS has p_align {tls.align:#x}, but {strictest} needs {strictest.align:#x}"
        yield Fault(_RULE, "align", message)
