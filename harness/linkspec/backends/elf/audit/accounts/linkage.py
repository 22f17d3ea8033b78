"""Checks the GOT slots, PLT entries and thunks that are in use, and marks their bytes.

Each relocation has already been followed through its slot or PLT entry. What is left to check is
the code that only lazy binding runs, and the words that only the loader reads.
"""

from linkmodel.formats.elf.abi import DT, PT
from linkspec.backends.elf.audit.accounts.landing_pads import check_landing_pads
from linkspec.backends.elf.audit.accounts.routes import Routes, columns
from linkspec.backends.elf.audit.decode.loaded_image import LoadedImage
from linkspec.backends.elf.audit.decode.values import Broken, Unreadable, Value
from linkspec.backends.elf.audit.layout import describe
from linkspec.backends.elf.audit.ownership import Freedom, checked, free, unchecked
from linkspec.backends.elf.audit.sites.dynamic import GLIBC_RELOCATOR
from linkspec.backends.elf.audit.tally import Fault, Faults
from linkspec.recover.pattern import Span
from linkspec.results import Code, Reason


def lazy_slots(memory: LoadedImage) -> dict[int, int]:
    """Map the address of each lazily bound GOT slot to the index of its relocation."""
    image, jump_slot = memory.image, memory.arch.dynamic.jump_slot
    if not image.plt_relocations or image.binds_now:
        return {}
    return {r.offset: n for n, r in enumerate(image.plt_relocations) if r.type == jump_slot}


def check_linkage(routes: Routes) -> Faults:
    memory, stubs = routes.memory, routes.solver.tracer.stubs
    lazy = lazy_slots(memory)
    spans = {(slot, slot + size) for slot, size in routes.slots.items()}
    spans.update(span for stub in routes.stubs.values() for span in stub.spans)
    for address in routes.thunks:
        if after := stubs.past_landing_pad(Value(address)):
            spans.add((address, after.number))
        if thunk := stubs.thunk(address):
            spans.update(thunk.spans)
    spans.update(memory.veneers())
    yield from _check_lazy_paths(routes, lazy, spans)
    yield from _check_reserved_words(routes, bool(lazy))
    yield from check_landing_pads(routes, lazy)
    if memory.has_retpolines:
        yield from _check_retpolines(routes)
    yield from _check_start_up_code(routes)
    if memory.arch.state_bit:
        from linkspec.backends.elf.audit.accounts.mapping_symbols import check_own_mapping_symbols

        yield from check_own_mapping_symbols(routes)
    if memory.arch.has_wide_registers:
        from linkspec.backends.elf.audit.accounts.wide_slots import check_upper_halves

        yield from check_upper_halves(routes, bool(lazy))
    if DT.TLSDESC_PLT in memory.image.tags:
        yield from _check_descriptor_trampoline(routes)
    if spans:
        yield checked(*columns(list(spans)))


def _check_lazy_paths(routes: Routes, lazy: dict[int, int], spans: set[Span]) -> Faults:
    """Follow each PLT entry's first call to the loader, and add the code on the way to `spans`."""
    tracer = routes.solver.tracer
    for address, (name, site) in routes.users.items():
        stub = routes.stubs[address]
        if stub.slot not in lazy:
            continue
        got = tracer.got_register() if stub.needs_got else None
        try:
            spans.update(tracer.stubs.check_lazy_path(address, got, lazy[stub.slot]))
        except Broken as broken:
            message = f"the PLT entry of {name} at {address:#x} cannot be bound lazily"
            user = describe.site(routes.solver, site) if site else f"the dynamic symbol {name}"
            yield Fault(broken.rule, "path", message, (str(broken), f"used by  {user}"))
        except Unreadable as reason:
            yield Reason(Code.UNCHECKED_TABLE, f"lazy binding was not checked: {reason}", ".plt")


def _check_retpolines(routes: Routes) -> Faults:
    for address, (name, _) in routes.users.items():
        if not routes.stubs[address].is_retpoline:
            message = f"the PLT entry of {name} is no retpoline, despite -z retpolineplt"
            yield Fault("structure.options", "z:retpolineplt", message)


def _check_reserved_words(routes: Routes, is_lazy: bool) -> Faults:
    """Check the words at DT_PLTGOT: the dynamic section's address and the loader's own slots."""
    memory, image = routes.memory, routes.memory.image
    dynamic, table = image.segment(PT.DYNAMIC), image.tags.get(DT.PLTGOT)
    if dynamic is None or table is None:
        return
    words, size = memory.arch.reserved_words, memory.slot_size
    if words.dynamic is not None:
        first = table + words.dynamic * size
        holds = memory.number(first)
        if is_lazy and holds != dynamic.vaddr:
            message = "the first word at DT_PLTGOT is not the dynamic section's address"
            yield Fault("got.reserved", "first", f"{message}, {dynamic.vaddr:#x}")
        if is_lazy or holds == dynamic.vaddr:
            yield checked(first, size)
        elif holds and first not in routes.slots and not routes.solver.occupancy.within(first, 1):
            yield unchecked("GOT[0] is not the dynamic section's address", first, size)
    if not is_lazy:
        return
    for word in range(words.total):
        address = table + word * size
        if word == words.link_map:
            yield checked(address, size)
            if holds := memory.number(address):
                message = f"GOT[{word}] at {address:#x} holds {holds:#x}, and not zero"
                why = "glibc takes any other value for a prelinked PLT, and points lazy slots there"
                yield Fault("got.reserved", "link-map", message, (why,))
        elif word != words.dynamic:
            yield free(Freedom.RESERVED_WORD, address, size)


def _check_start_up_code(routes: Routes) -> Faults:
    """Check that a static PIE reads no relocated GOT slot before it calls `__libc_start_main`,
    which is where glibc applies the relocations."""
    plan, solver, memory = routes.recovery.plan, routes.solver, routes.memory
    if not (memory.here and plan.entry and GLIBC_RELOCATOR in plan.symbols):
        return
    start = routes.recovery.inventory.goal(plan.entry)[0]
    if memory.image.interpreter or plan.needed or not (start and solver.is_certain(start)):
        return
    solver.complete(start)
    sites = zip(start.references, solver.traces.get(start, ()), strict=False)
    early = []
    for site, trace in (each for each in sites if each[0].offset >= plan.entry.definition.value):
        if trace.reading and trace.reading.slot in memory.patches:
            early.append(site)
        if site.target.name == "__libc_start_main":
            why = "it reads a GOT slot before the program has relocated itself"
            for each in early:
                yield Fault("got.slot", "early", describe.site(solver, each), (why,), str(each))
        if site.is_call and not site.target.name.startswith("__x86.get_pc_thunk"):
            return


def _check_descriptor_trampoline(routes: Routes) -> Faults:
    """Check the code at DT_TLSDESC_PLT, which a lazily bound TLS descriptor calls first."""
    tags = routes.memory.image.tags
    address, slot, table = (tags.get(tag, 0) for tag in (DT.TLSDESC_PLT, DT.TLSDESC_GOT, DT.PLTGOT))
    end = routes.solver.tracer.stubs.descriptor_trampoline(address, slot, table)
    if end is None or slot in routes.slots:
        message = f"the code at DT_TLSDESC_PLT, {address:#x}, is not a trampoline of a known form"
        yield Reason(Code.UNCHECKED_TABLE, message, ".plt")
    else:
        yield checked(address, end - address)
