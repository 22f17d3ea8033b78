"""The regions of MEMORY, and load addresses (rules script.memory and script.load-address).

A program in ROM has its variables' first values there, and copies them to RAM when it starts. Such
a section runs at one address and is loaded at another, and takes room in two regions.
"""

from collections.abc import Callable

from linkmodel.formats.script.syntax import Expression, OutputRule, Script
from linkmodel.link.errors import ErrorKind, LinkError
from linkmodel.link.script.evaluate import Number, apply
from linkmodel.link.script.layout_provider import Extent, LayoutProvider, Room


class Regions:
    def __init__(
        self,
        script: Script,
        value: Callable[[Expression], Number],
        provider: LayoutProvider,
        errors: list[LinkError],
    ) -> None:
        self._regions, self._value, self._provider = script.regions, value, provider
        self._errors = errors
        self._free: dict[str, Number] = {}
        self._current: str | None = None
        self._shifts: dict[str | None, tuple[Number, str | None]] = {}
        """By region: how far away its last section is loaded, and in which region."""

    def free(self, name: str) -> Number:
        """The region's next free address."""
        return self._free[name] if name in self._free else self._value(self._regions[name].origin)

    def note_move(self) -> None:
        """Some linkers let an assignment to the location counter use up the current region."""
        if self._current:
            self._free[self._current] = self._provider.choice(self.free(self._current))

    def claim(self, output: OutputRule, extent: Extent, align: Number, room: Room) -> Number:
        """Takes the room for a section. Returns its load address."""
        provider, (start, size, _) = self._provider, extent
        shift, load_region = self._shifts.get(output.region, (0, None))
        if output.load_address is not None:
            load, load_region = self._value(output.load_address), None
        elif output.load_region:
            load_region = output.load_region
            load = provider.after_orphans(self.free(load_region))
            if (aligned := apply("ALIGN", load, align)) != load:
                load = provider.choice(aligned)
        elif output.address is not None or shift == 0:
            load, load_region = start, None
        else:
            load = provider.choice(apply("+", start, shift))
        load = provider.load_address(output, load)

        if size == 0 or room <= Room.PER_THREAD:
            if output.region and (size or start != self.free(output.region)):
                self._free[output.region] = provider.choice(self.free(output.region))
            return provider.choice(load)
        self._current = output.region
        self._shifts[output.region] = apply("-", load, start), load_region
        if output.region:
            self._take(output.region, output, start, size)
        if load_region and load_region != output.region:
            if room is Room.IN_FILE:
                self._take(load_region, output, load, size)
            if room is not Room.IN_FILE or not output.load_region:
                self._free[load_region] = provider.choice(self.free(load_region))
        return load

    def _take(self, name: str, output: OutputRule, start: Number, size: Number) -> None:
        origin, length = map(self._value, self._regions[name])
        self._free[name] = end = apply("+", start, size)
        if apply("<", start, origin) or apply(">", apply("-", end, origin), length):
            message = f"{output.where}: {output.name} does not fit in the region {name}"
            self._errors.append(LinkError(ErrorKind.OVERFLOW, "script.memory", message))
