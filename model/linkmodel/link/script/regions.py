"""The regions of MEMORY, and load addresses (rules script.memory and script.load-address).

A program in ROM stores its variables' initial values there, and copies them to RAM when it starts.
Such a section runs at one address (its VMA) and is loaded at another (its LMA), so it takes room in
two regions.
"""

from typing import NamedTuple

from linkmodel.formats.elf.abi import SHF
from linkmodel.formats.script.syntax import OutputRule
from linkmodel.link.errors import ErrorKind
from linkmodel.link.script.evaluate import Evaluator
from linkmodel.link.script.layout_provider import Extent, LayoutProvider, Room
from linkmodel.link.script.ranges import Number, apply, truth


class Placed(NamedTuple):
    """A section whose run address is known."""

    output: OutputRule
    region: str | None
    extent: Extent
    padding: Number
    """The padding that aligned its start."""


class _Last(NamedTuple):
    region: str | None = None
    load_region: str | None = None
    start: Number = 0
    shift: Number = 0
    """Its load address minus its run address."""


class Regions:
    def __init__(self, walk: Evaluator, provider: LayoutProvider) -> None:
        self._walk, self._provider = walk, provider
        self._free: dict[str, Number] = {}
        self._last = _Last()
        """The last section that took any room."""
        self._last_in: dict[str | None, _Last] = {}
        """For each region, the last section in it that has no load region."""
        self._inherited: tuple[str | None, str | None] = None, None
        """The region that the last description named, and its load region."""
        self._is_sure = True
        """Every linker would have put the same sections in each region so far."""

    def free(self, name: str) -> Number:
        """The region's next free address."""
        return self._free[name] if name in self._free else self._walk.bounds(name)[0]

    def note_move(self, dot: Number) -> None:
        """Some linkers let an assignment to `.` between two sections use up the current region."""
        if region := self._last.region:
            self._free[region] = self._provider.either(self.free(region), dot)

    def region_of(self, output: OutputRule, flags: int, room: Room) -> str | None:
        """The section's region. If it names none, that is the first whose attributes match its
        flags."""
        walk, regions = self._walk, self._walk.script.regions
        if not flags & SHF.ALLOC:
            return output.region if output.region in regions else None
        if output.region or not regions:
            return output.region
        own = "a" + ("w" if flags & SHF.WRITE else "r") + ("x" if flags & SHF.EXECINSTR else "")
        # To GNU ld, `w` matches any data, and `i` or `l` any section with contents in the file.
        broad = own + ("" if "x" in own else "w") + ("il" if room is Room.IN_FILE else "")
        found = [
            next((name for name, each in regions.items() if _accepts(each.attributes, has)), None)
            for has in (broad, own)
        ]
        if output.address is not None:  # GNU ld looks for no region then.
            found[0] = None
        elif output.load_region:
            found[0] = output.load_region
        if None in found and room > Room.NONE:
            walk.fail(ErrorKind.OVERFLOW, "script.memory", f"no region takes {output.name}", False)
        names = dict.fromkeys(filter(None, found))
        self._is_sure &= len(set(found)) == 1 or room is Room.NONE
        if not names:
            return None
        return self._provider.region(output, {name: walk.bounds(name) for name in names})

    def claim(self, placed: Placed) -> Number:
        """Reserves room for a section in its regions. Returns its load address."""
        output, region, (start, size, _, _, room, _), _ = placed
        load_region = self._load_region(output)
        load = self._provider.load_address(output, self._load_address(placed, load_region))
        if size == 0 or room <= Room.PER_THREAD:
            if region:  # Linkers differ on how much of an empty section's description counts.
                self._free[region] = self._provider.either(self.free(region), start)
            if output.load_address is not None or load_region:
                shift = self._provider.either(self._last.shift, apply("-", load, start), 0)
                self._last = self._last_in[region] = self._last._replace(shift=shift)
            return load
        self._last = _Last(region, load_region, start, apply("-", load, start))
        if not load_region:
            self._last_in[region] = self._last
        if region:
            self._take(region, output, start, size)
        if load_region and load_region != region:
            free = self.free(load_region)
            is_stored = room is Room.IN_FILE
            is_dropped = not output.load_region and load == start
            if not is_dropped or not is_stored:
                self._take(load_region, output, free if is_dropped else load, size, is_stored)
            if not is_stored and output.load_region:  # lld reserves room for .bss too.
                self._free[load_region] = self._provider.either(free, self.free(load_region))
            elif not is_stored:
                self._free[load_region] = free
        return load

    def pass_over(self, output: OutputRule) -> None:
        """Notes a section that has no address in memory, since it may still end an inherited
        `AT>`."""
        self._load_region(output)

    def _load_region(self, output: OutputRule) -> str | None:
        """To GNU ld, `AT>` also holds for the sections that follow in the same region."""
        region, load_region = self._inherited
        has_address = output.address is not None or output.load_address is not None
        if output.load_region or has_address or output.region != region:
            load_region = output.load_region
        self._inherited = output.region, load_region
        return load_region

    def _load_address(self, placed: Placed, load_region: str | None) -> Number:
        output, start, provider = placed.output, placed.extent.start, self._provider
        if output.load_address is not None:
            return self._walk.number(output.load_address)
        if load_region is None:
            return self._as_far_as_before(placed)
        following = self._in_region(placed, load_region)
        if output.load_region:
            return following
        outcomes = following, start, apply("+", start, self._last.shift)
        if placed.extent.room is Room.IN_FILE:
            return self._walk.choices.choose("script-load-region", output.where, *outcomes)
        return provider.either(*outcomes)

    def _in_region(self, placed: Placed, name: str) -> Number:
        """The load address of a section that is loaded in the named region."""
        output, region, extent, padding = placed
        walk, provider = self._walk, self._provider
        free = provider.after_orphans(self.free(name), is_load_address=name != region)
        aligned = apply("ALIGN", free, extent.align)
        if name == region:
            return extent.start if output.address is None else provider.either(free, extent.start)
        if output.aligns_with_input:
            return apply("+", free, padding)
        # lld pads the load region as much as the run region, and may continue the last segment.
        others = [apply("ALIGN", apply("+", free, padding), extent.align)]
        if self._last[:2] == (region, name):
            others.append(apply("+", extent.start, self._last.shift))
        stated = apply("ALIGN", free, walk.number(output.align or 1))
        outcomes = stated, provider.either(aligned, *others)
        if extent.room is Room.IN_FILE:
            return walk.choices.choose("script-load-alignment", output.where, *outcomes)
        return provider.either(*outcomes)

    def _as_far_as_before(self, placed: Placed) -> Number:
        """With no `AT`, a section keeps the difference between the last one's load and run
        addresses."""
        output, region, extent, _ = placed
        start, last = extent.start, self._last_in.get(region, _Last())
        is_next = self._last[:2] == (region, None)
        shifted = apply("+", start, last.shift)
        others = [apply("+", start, self._last.shift if is_next else 0)]
        if truth(apply("<", start, last.start)) is not False:
            return self._provider.either(start, shifted, *others)
        if output.address is not None:  # By GNU ld's manual, it is loaded where it runs.
            return self._provider.either(shifted, start, *others)
        return self._provider.either(apply("ALIGN", shifted, extent.align), shifted, *others)

    def _take(
        self, name: str, output: OutputRule, start: Number, size: Number, is_sure: bool = True
    ) -> None:
        """Moves the region's next free address past the section, and checks that the section
        fits."""
        (origin, length), free = self._walk.bounds(name), self.free(name)
        end = apply("+", start, size)
        is_within = truth(apply("<=", end, apply("+", origin, length)))
        if truth(apply("<", apply("+", origin, length), origin)):  # The region's end wraps around.
            is_within = True
        if not is_within or truth(apply("<", start, origin)):
            is_named = name in (output.region, output.load_region)
            is_sure &= is_within is False and (self._is_sure or is_named)
            message = f"{output.name} does not fit in the region {name}"
            self._walk.fail(ErrorKind.OVERFLOW, "script.memory", message, is_sure)
        if output.overlay and name != output.load_region:
            end = apply("MAX", end, free)
        elif output.address is not None and name != output.load_region:
            is_back = truth(apply("<", start, free))
            end = self._provider.either(end, apply("+", free, size)) if is_back else end
            end = end if output.region else self._provider.either(free, end)
        self._free[name] = end


def _accepts(attributes: str, has: str) -> bool:
    """Whether a region's attributes match a section's. Each `!` inverts the letters after it."""
    parts = attributes.split("!")
    return bool(set(has) & set("".join(parts[::2]))) and not set(has) & set("".join(parts[1::2]))
