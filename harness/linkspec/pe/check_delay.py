"""Delay-loaded slots. A linker may write their stubs as it likes, so each is tried in the emulator.

It must call the helper with its own descriptor and slot, and then go on to what the helper returns,
with the caller's arguments as they were.
"""

from collections.abc import Sequence

from linkmodel.formats.records import align_up
from linkmodel.pe.abi import DELAY_HELPER, PAGE_SIZE, SCN, WORD, permissions
from linkmodel.pe.image import Image
from linkmodel.pe.tables import Descriptor, ImportSlot
from linkspec.foreign.process import Process
from linkspec.pe.cpu import WINDOWS_CPU, protection
from linkspec.pe.result import Audit
from linkspec.run.launch import Limits
from linkspec.run.machine import Machine

_ARGUMENTS = (0xA1 << 40, 0xA2 << 40, 0xA3 << 40, 0xA4 << 40)
_RESULT = 0x5A


def check_delay(audit: Audit, image: Image, descriptors: Sequence[Descriptor]) -> None:
    for descriptor in (each for each in descriptors if each.handle is not None):
        assert descriptor.handle is not None
        for address in (descriptor.handle, *(slot.address for slot in descriptor.slots)):
            home = image.segment_at(address, WORD)
            if not home or not home.flags & SCN.MEM_WRITE:
                message = f"the helper cannot write at {address:#x}, for {descriptor.dll}"
                audit.fault("pe.delay-load", message)
                return
        if image.word(descriptor.handle):
            audit.fault("pe.delay-load", f"the handle of {descriptor.dll} is not zero at first")
        if (helper := audit.address_of(DELAY_HELPER)) is None:
            audit.notes.append(f"the stubs for {descriptor.dll} were not tried: no helper is found")
            continue
        for slot in filter(audit.is_used, descriptor.slots):
            _try_stub(audit, image, descriptor, slot, helper)


def _try_stub(
    audit: Audit, image: Image, descriptor: Descriptor, slot: ImportSlot, helper: int
) -> None:
    events: list[tuple[int, ...]] = []
    with Machine(WINDOWS_CPU, Limits(cpu_seconds=1)) as machine:
        process = Process(machine)

        def function() -> int:
            events.append(tuple(map(process.argument, range(len(_ARGUMENTS)))))
            return _RESULT

        def helped() -> None:
            events.append((process.argument(0) - image.base, process.argument(1) - image.base))
            for register in machine.cpu.arguments:
                machine.set(register, 0)
            machine.set(machine.cpu.result, found)
            machine.leave()

        def start() -> int:
            for s in (segment for segment in image.segments if segment.size):
                access, size = protection(permissions(s.flags)), align_up(s.size, PAGE_SIZE)
                machine.memory.map(image.base + s.address, size, access, s.data)
            machine.trap(image.base + helper, helped)
            return machine.call(image.word(slot.address), *_ARGUMENTS)

        found = process.host(function)
        ending = process.run(start).ending
    stub = f"the stub in the slot for {slot}"
    if events[:1] != [(descriptor.address, slot.address)]:
        audit.fault(
            "pe.delay-load", f"{stub} does not call the helper with its descriptor and slot"
        )
    elif ending.kind == "abstained":
        audit.notes.append(f"{stub} was not followed past the helper: {ending}")
    elif events[1:] != [_ARGUMENTS] or ending != ("exit", _RESULT):
        audit.fault("pe.delay-load", f"{stub} does not go on to the function with its arguments")
