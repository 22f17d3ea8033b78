"""Watching the GOT of a running program, using only breakpoints and reads of its memory.

The same tracer works in the emulator, under either loader, and on a real process under ptrace.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from linkmodel.formats.elf.abi import STT
from linkmodel.formats.errors import FormatError
from linkspec.run.cpu import BadAddress, Callback, Debuggee, on_return
from linkspec.run.got.rebind import Swap, address_in, carry_out
from linkspec.run.got.slots import FileSlot, SlotReader, file_slots, lazy_target
from linkspec.run.modules import MappedModule
from linkspec.run.moments import MomentTracer
from linkspec.run.trace import Meaning, Moment, Rebound, Slot, Snapshot, Trace, Visit


@dataclass(frozen=True)
class Watch:
    """What else to record. The GOTs of the build's modules are always recorded at the start, at the
    end and at each lazy binding."""

    moments: Sequence[Moment] = ()
    modules: Sequence[str] = ()
    """System libraries whose tables are wanted too."""
    addresses: Mapping[tuple[str, str], int] = field(default_factory=dict)
    """Link-time addresses by module and name, for names that need not be dynamic symbols."""
    tables: bool = True
    """If false, the moments are still noticed, but no GOT is read."""
    swaps: Sequence[Swap] = ()
    """Each is carried out after the GOTs have been recorded at its moment."""
    replacements: Sequence[str] = ()
    """The functions that a slot for another name may come to hold."""


NOTHING_MORE = Watch()


class GotTracer(MomentTracer):
    def __init__(self, program: Debuggee, watch: Watch, name: str) -> None:
        super().__init__(program, watch.moments, [swap.moment for swap in watch.swaps])
        self._watch, self._name = watch, name
        self.reader = SlotReader(program)
        self.untraced: str | None = None
        self._seen: dict[str, None] = {}
        self._traps: dict[tuple[str, int], Callback] = {}
        """By purpose and address."""
        self._implements: dict[int, set[str]] = {}
        """The watched functions that are IFUNCs, by the address of their resolver."""
        self._pending_visits: list[tuple[int, MappedModule, FileSlot]] = []

    def update(self, modules: Sequence[MappedModule], loader: range) -> None:
        """Call this with the modules that are mapped now, before any code of the new ones runs."""
        self.reader.loader = loader
        if set(modules) == set(self.reader.modules) or self.untraced:
            return
        for gone in set(self.reader.modules) - set(modules):
            for purpose, address in [key for key in self._traps if gone.holds(key[1])]:
                self._clear(purpose, address)
        new = [module for module in modules if module not in self.reader.modules]
        self.reader.modules = list(modules)
        self._seen |= dict.fromkeys(module.name for module in modules)
        try:
            for module in new:
                self._watch_module(module)
            self._watch_ifuncs()
        except FormatError as error:
            self.untraced = str(error)

    def finish(self, trace: Trace) -> Trace:
        return super().finish(replace(trace, modules=tuple(self._seen), untraced=self.untraced))

    def _set(self, purpose: str, address: int, action: Callback) -> None:
        def callback() -> None:
            with suppress(BadAddress):  # The stack is bad, so the program is about to fault anyway.
                if not self.untraced:
                    action()

        if (purpose, address) not in self._traps:
            self._traps[purpose, address] = callback
            self._program.trap(address, callback)

    def _clear(self, purpose: str, address: int) -> None:
        self._program.untrap(address, self._traps.pop((purpose, address)))

    @property
    def _watched(self) -> list[MappedModule]:
        modules = self.reader.modules if self._watch.tables else []
        return [module for module in modules if module.own or module.name in self._watch.modules]

    def _snapshot(self) -> Snapshot:
        self._read_bindings()
        return {module.name: self.reader.table(module) for module in self._watched}

    def _watch_module(self, module: MappedModule) -> None:
        entry = module.base + module.image.header.entry
        if module in self._watched and module.name == self._name and module.runs(entry):
            self._set("start", entry, partial(self._started, entry))
        # The resolver's address is not known until the loader has filled in the reserved words, and
        # an initialiser may call it straight afterwards. Every such call goes through a lazy slot,
        # so a breakpoint at each slot's target finds the resolver in time.
        if module in self._watched and not any(key[0] == "resolver" for key in self._traps):
            for place in file_slots(module.image).values():
                target = lazy_target(module, place) if place.kind == "plt" else None
                if target and module.runs(target):
                    self._set("lazy", target, self._find_resolver)
        for function in self._functions:
            self._watch_function(module, function)
        for name in self._watch.replacements:
            if address := address_in(module, name, self._watch.addresses):
                self.reader.replacements[address] = Meaning("definition", name, module.name)

    def _started(self, entry: int) -> None:
        self._clear("start", entry)
        self._find_resolver()
        self._start = self._snapshot()

    def _watch_function(self, module: MappedModule, name: str) -> None:
        symbols = [symbol for symbol in module.definitions(name) if symbol.is_defined]
        addresses = {module.address(symbol) for symbol in symbols}
        resolvers = {module.address(s) for s in symbols if s.type == STT.GNU_IFUNC}
        if (module.name, name) in self._watch.addresses:
            addresses = {module.base + self._watch.addresses[module.name, name]}
            ifuncs = (p for p in file_slots(module.image).values() if p.kind == "ifunc")
            resolvers |= addresses & {module.base + place.addend for place in ifuncs}
        for address in filter(module.runs, addresses):
            self._found(name)
            if address in resolvers:
                self._implements.setdefault(address, set()).add(name)
                self._set("ifunc", address, partial(self._ifunc_entered, address))
            else:
                self._set(f"enter {name}", address, partial(self._entered_at, name, address))

    def _entered_at(self, name: str, address: int) -> None:
        self._entered(name)
        if not self._is_awaited("enter", name) and not self._is_awaited("leave", name):
            self._clear(f"enter {name}", address)

    def _rebind(self, number: int) -> Rebound:
        swap = self._watch.swaps[number]
        self._pending_visits = [
            visit for visit in self._pending_visits if visit[2].name != swap.slot
        ]
        return carry_out(swap, self._program, self.reader, self._name, self._watch.addresses)

    def _watch_ifuncs(self) -> None:
        """Records what each IFUNC resolver returns, since that is what its slots must hold."""
        resolvers, names = set(), set()
        for module in self._watched:
            known = {s.value: s.name for s in module.image.symbols if s.type == STT.GNU_IFUNC}
            located = self._watch.addresses.items()
            known |= {address: name for (file, name), address in located if file == module.name}
            for place in file_slots(module.image).values():
                names.add(place.name)
                if place.kind == "ifunc" and module.runs(module.base + place.addend):
                    resolvers.add(module.base + place.addend)
                    if place.addend in known:
                        self.reader.ifunc_names[module.base + place.addend] = known[place.addend]
        for module in self.reader.modules:
            symbols = (symbol for name in names for symbol in module.definitions(name))
            found = (module.address(s) for s in symbols if s.type == STT.GNU_IFUNC and s.is_defined)
            resolvers.update(filter(module.runs, found))
        for resolver in resolvers:
            self._set("ifunc", resolver, partial(self._ifunc_entered, resolver))

    def _ifunc_entered(self, resolver: int) -> None:
        def chosen() -> None:
            address = self._program.get(self._program.cpu.result)
            self.reader.chosen.setdefault(resolver, set()).add(address)
            for name in self._implements.get(resolver, ()):
                self._set(f"enter {name}", address, partial(self._entered_at, name, address))

        on_return(self._program, chosen)

    def _find_resolver(self) -> None:
        index = self._program.cpu.arch.reserved_words.resolver
        for module in self.reader.modules:
            address = self.reader.reserved_word(module, index)
            if address is not None and address in self.reader.loader:
                for key in [key for key in self._traps if key[0] == "lazy"]:
                    self._clear(*key)
                self._set("resolver", address, self._resolver_entered)
                return

    def _resolver_entered(self) -> None:
        self._read_bindings()
        cpu = self._program.cpu
        link_map, index = cpu.loader.resolver_request(self._program)
        for module in self.reader.modules:
            relocations = module.image.plt_relocations
            asks = self.reader.reserved_word(module, cpu.arch.reserved_words.link_map) == link_map
            place = index < len(relocations) and file_slots(module.image).get(
                relocations[index].offset
            )
            if asks and place:
                slot = self.reader.slot(module, place)
                self._pending_visits.append((len(self._visits), module, place))
                self._visits.append(Visit(module.name, slot, slot.holds))
                return
        nonsense = Meaning("other")
        self._visits.append(Visit("", Slot("", None, "plt", 0, nonsense), nonsense))

    def _read_bindings(self) -> None:
        """Records what the lazy resolver wrote. It never returns, so there is no earlier point to
        do so."""
        pending = {}
        for number, module, place in self._pending_visits:
            if module in self.reader.modules:
                after = self.reader.slot(module, place).holds
                self._visits[number] = self._visits[number]._replace(after=after)
                # It may not have finished, if it is in an IFUNC's resolver.
                if after.kind == "lazy":
                    pending[module, place] = (number, module, place)
        self._pending_visits = list(pending.values())
