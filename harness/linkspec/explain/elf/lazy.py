"""One function's first two calls through the PLT, as the emulator executed them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from linkmodel.arch.code import cpu_of
from linkmodel.arch.read import read_image
from linkmodel.link.plan import Plan
from linkspec.backends.elf.backend import ElfExamination
from linkspec.explain.elf.relocations import instruction_offsets, own_sections
from linkspec.explain.elf.resolution import own_objects
from linkspec.explain.elf.stubs import StubReader, destination, reserved_labels
from linkspec.explain.layout import Lines, columns, counted, indented, paragraph, prose, spelled
from linkspec.run.emulator.plt_calls import Call, CallSite, Executed, follow_calls
from linkspec.run.got.slots import file_slots
from linkspec.run.launch import Launch
from linkspec.run.modules import MappedModule
from linkspec.run.subject import loaded_files
from linkspec.run.trace import Trace
from linkspec.spec.run_facts import Run

_MOST_SLOTS = 8
"""Only this many lazily bound slots are followed, to choose the call that is shown."""


def tell_lazy_call(found: ElfExamination, run: Run, trace: Trace, launch: Launch) -> Lines:
    """A function that is called twice is preferred, and next one that the program itself calls."""
    files = loaded_files(run, found.audits)
    visited = [(visit.module, visit.slot.offset) for visit in trace.visits]
    modules = dict.fromkeys(module for module, _ in visited if files.get(module) in found.audits)
    sites = [site for module in modules for site in _call_sites(found, module, files[module])]
    called = {(site.module, site.slot) for site in sites}
    slots = [slot for slot in dict.fromkeys(visited) if slot in called][:_MOST_SLOTS]
    if not slots:
        return
    by_slot: dict[tuple[str, int], list[Call]] = {}
    for call in follow_calls(launch, [s for s in sites if (s.module, s.slot) in slots]):
        by_slot.setdefault((call.site.module, call.site.slot), []).append(call)
    lazy = [calls for calls in by_slot.values() if calls[0].resolver_step is not None]
    if lazy:
        calls = max(lazy, key=lambda calls: (len(calls), calls[0].site.module == launch.program))
        yield from _CallStory(found.plans[files[calls[0].site.module]], calls[0]).tell(calls)


def _call_sites(found: ElfExamination, module: str, file: str) -> Iterator[CallSite]:
    plan, audit = found.plans[file], found.audits[file]
    reader = StubReader(plan, read_image(file, found.links[file].output or b""))
    for section in own_sections(plan, own_objects(plan, found.build.own_files)):
        for site in audit.sites(section):
            entry = destination(site, plan, reader) if site.instruction else None
            if entry is not None and (slot := audit.layout.stub_slot(entry)):
                start, _ = instruction_offsets(section, site, plan)
                if address := audit.layout.address(section, start):
                    yield CallSite(module, address, entry, slot)


class _CallStory:
    def __init__(self, plan: Plan, first: Call) -> None:
        self._modules, self._caller = first.modules, first.module
        self._arch = plan.arch
        self._name = spelled(file_slots(first.module.image)[first.site.slot].name)
        self._slot = first.module.base + first.site.slot
        reserved = reserved_labels(plan, first.module.image).items()
        self._words = {first.module.base + at: label.partition(",")[0] for at, label in reserved}
        self._words[self._slot] = "the slot"

    def tell(self, calls: Sequence[Call]) -> Lines:
        first, name = calls[0], self._name
        heading = f"Lazy binding, step by step: {self._caller.name} calls {name}"
        yield from ("", heading, "-" * len(heading))
        shown = (first.steps[at].address for at in (0, first.resolver_step or 0, -1))
        modules = dict.fromkeys(filter(None, map(self._module_at, shown)))
        bases = ", ".join(f"{module.name} at {module.base:#x}" for module in modules)
        yield from paragraph(
            "These are the instructions that the emulator executed, at their run-time addresses. "
            "Beside each is its address in the file, which the earlier chapters use. The two "
            f"differ by the base at which the file was loaded: {bases}."
        )
        if any(step.address & self._arch.state_bit for step in first.steps):
            yield from paragraph(
                "The lowest bit of a code address selects the instruction set, so the address of "
                "Thumb code is odd. The instruction itself lies at the even address before it."
            )
        yield from self._tell_first(first)
        if len(calls) == 1:
            yield from paragraph(f"No later call of {name} through this slot was seen.")
        elif calls[1].resolver_step is None:
            yield from self._tell_second(first, calls[1])
        else:
            yield from paragraph("The second call went through the resolver again.")

    def _tell_first(self, call: Call) -> Lines:
        assert call.resolver_step is not None
        steps, name, holds = call.steps, self._name, call.steps[0].slot_holds
        entry = self._position(call, self._caller.base + call.site.plt_entry)
        unbound = self._position(call, holds) or call.resolver_step
        yield from paragraph(
            f"The first call. The slot for {name} is at {self._place(self._slot)}. It holds "
            f"{self._place(holds)}, which is not {name} but the "
            f"`{self._instruction(steps[unbound])}` in step 3."
        )
        resolver = steps[call.resolver_step : -1]
        writes = next((n for n, step in enumerate(steps) if step.slot_holds != holds), 0) - 1
        yield from self._tell_steps(
            ("The call goes to the PLT entry.", steps[:entry]),
            ("The PLT entry jumps to the address that the slot holds.", steps[entry:unbound]),
            (
                "That is still in the PLT. This code tells the resolver which slot is wanted, "
                "and jumps to it.",
                steps[unbound : call.resolver_step],
            ),
            (
                f"The resolver is asked for {self._request(call)}. It takes "
                f"{counted(len(resolver), 'instruction')} to look the name up and write the slot. "
                "Here are its first, the one that writes the slot, and its last.",
                [resolver[0], steps[writes], resolver[-1]],
            ),
            (f"{name} begins.", steps[-1:]),
        )
        bound = self._place(steps[-1].slot_holds)
        yield from paragraph(f"The slot now holds {bound}, the address of {name}.")

    def _tell_second(self, first: Call, call: Call) -> Lines:
        steps = call.steps
        entry = self._position(call, self._caller.base + call.site.plt_entry)
        yield from paragraph("The second call.")
        yield from self._tell_steps(
            ("The call goes to the same PLT entry.", steps[:entry]),
            (
                "The PLT entry jumps to the address that the slot holds, which is now "
                f"{steps[entry].slot_holds:#x}.",
                steps[entry:-1],
            ),
            (f"{self._name} begins. The resolver was skipped.", steps[-1:]),
        )
        yield from paragraph(
            f"The first call took {counted(len(first.steps) - 1, 'instruction')} to reach "
            f"{self._name}, and the second took {len(steps) - 1}."
        )

    def _tell_steps(self, *parts: tuple[str, Sequence[Executed]]) -> Lines:
        rows = [
            (
                f"{step.address:#x}",
                self._in_file(step.address),
                self._instruction(step),
                self._remark(step),
            )
            for _, steps in parts
            for step in steps
        ]
        listing = iter(indented(columns(rows), 3))
        for number, (text, steps) in enumerate(parts, 1):
            first, *rest = prose(text, " " * 5)
            yield from ("", f"  {number}. {first.lstrip()}", *rest)
            yield from (next(listing) for _ in steps)

    def _remark(self, step: Executed) -> str:
        return next((f"; reads {self._words[at]}" for at in step.reads if at in self._words), "")

    def _request(self, call: Call) -> str:
        image, index = self._caller.image, call.relocation_index or 0
        offset = index * self._arch.relocation_format.record.size  # An i386 PLT pushes this.
        text = f"PLT relocation {index} (at offset {offset:#x} in the table)"
        with suppress(IndexError, KeyError):
            relocation = image.plt_relocations[index]
            kind = self._arch.relocation_name(relocation.type)
            text += f", the {kind} for {spelled(file_slots(image)[relocation.offset].name)}"
        return text

    @staticmethod
    def _position(call: Call, address: int) -> int:
        return next((n for n, step in enumerate(call.steps) if step.address == address), 0)

    def _instruction(self, step: Executed) -> str:
        return cpu_of(self._arch).disassemble(step.code, step.address, None)

    def _module_at(self, address: int) -> MappedModule | None:
        return next((module for module in self._modules if module.holds(address)), None)

    def _in_file(self, address: int) -> str:
        module = self._module_at(address)
        return f"{module.name}:{address - module.base:#x}" if module else "in no file"

    def _place(self, address: int) -> str:
        module = self._module_at(address)
        is_moved = module is None or module.base != 0
        return f"{address:#x} ({self._in_file(address)})" if is_moved else f"{address:#x}"
