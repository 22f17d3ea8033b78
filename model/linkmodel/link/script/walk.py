"""Runs a script from top to bottom, keeping its location counter.

The walk applies what the script states. It asks a `LayoutProvider` for the sizes of the inputs, and
for whatever the script leaves to the linker. Any number may be a range, and whatever depends on it
is then a range too.
"""

from collections.abc import Iterable, Sequence

from linkmodel.formats.elf.abi import SHF, SHT, STT
from linkmodel.formats.script.syntax import (
    DOT,
    Assertion,
    Assignment,
    Content,
    Data,
    Expression,
    Fill,
    InputRule,
    Insertion,
    OutputRule,
    Query,
    Statement,
    terms,
    unnested,
)
from linkmodel.link.errors import ErrorKind, LinkError, Unsupported
from linkmodel.link.options import rows
from linkmodel.link.options.command import Output
from linkmodel.link.plan import Plan
from linkmodel.link.script.choices import Choices
from linkmodel.link.script.evaluate import ABSOLUTE, Base, Evaluator, Value
from linkmodel.link.script.layout_provider import Extent, LayoutProvider, Outcome, Room, Shape
from linkmodel.link.script.overlaps import check_overlaps
from linkmodel.link.script.ranges import LARGEST, Number, apply, distance, low, truth, widened
from linkmodel.link.script.regions import Placed, Regions
from linkmodel.link.script.tables import may_be_synthetic
from linkmodel.link.symbols import Kind

_MOST_PASSES = 10


def walk(plan: Plan, statements: Sequence[Statement], provider: LayoutProvider) -> Outcome:
    """Repeats the script until two passes agree. A forward reference gets the last pass's value."""
    earlier = Outcome()
    for _ in range(_MOST_PASSES):
        provider.begin()
        current = _Pass(plan, statements, provider, earlier)
        if current.run() == earlier or not current.has_looked_ahead:
            return current.outcome
        earlier = current.outcome
    error = LinkError(ErrorKind.OVERFLOW, "script.address", "the script's addresses do not settle")
    earlier.errors.append(error if provider.gives_addresses else error.permitted())
    return earlier


def full_room(output: OutputRule, room: Room) -> Room:
    """The room that an output section takes, given its own statements and its inputs' `room`."""
    for statement in output.body:
        if isinstance(statement, Data):
            room = Room.IN_FILE
        elif _is_move(statement) and room is Room.NONE:
            room = Room.IN_MEMORY
    if output.kind == "noload" or output.type == SHT.NOBITS:  # Rule script.noload.
        return min(room, Room.IN_MEMORY)
    return room


def _is_move(statement: object) -> bool:
    return isinstance(statement, Assignment) and statement.name == DOT


class _Pass(Evaluator):
    def __init__(
        self, plan: Plan, statements: Sequence[Statement], provider: LayoutProvider, last: Outcome
    ) -> None:
        super().__init__(plan.script.source, Choices(plan.dialect))
        self.plan, self.statements, self.provider, self.earlier = plan, statements, provider, last
        self.symbols, self.outcome = plan.script.symbols, Outcome()
        self.regions = Regions(self, provider)
        self.has_looked_ahead = False
        self._named: dict[str, list[OutputRule]] = {}
        for output in (each for each in unnested(statements) if isinstance(each, OutputRule)):
            self._named.setdefault(output.name, []).append(output)
        self._is_object = plan.command.output is Output.RELOCATABLE
        self._assigning = ""
        self._fill: bytes | None = None
        self._relro: list[OutputRule] = []
        self._thread_end: Number | None = None
        """The end of the last section, if that was like `.tbss`."""

    def run(self) -> Outcome:
        provider, outcome = self.provider, self.outcome
        self.dot = provider.either(0, self.plan.command.image_base or 0)
        for statement in self.statements:
            if isinstance(statement, Insertion) or not self.script.is_complete:
                self._insert(unnested([statement]))
            else:
                self._step(statement)
        self.where = "MEMORY"
        for name in self.script.regions:  # Even an empty region's expressions may have errors.
            self.bounds(name)
        for segment in self.script.segments:
            self.where, stated = segment.where, (segment.flags, segment.load_address)
            flags, load_address = (None if each is None else self.number(each) for each in stated)
            outcome.segments[segment.name] = flags, load_address
        outcome.errors = [*self.errors, *check_overlaps(self.plan, outcome)]
        outcome.choices = self.choices.made
        return outcome

    def _insert(self, statements: Iterable[Assignment | Assertion | OutputRule]) -> None:
        """Runs statements that go into the built-in layout. Only a linker knows where each
        starts."""
        for statement in statements:
            if self.provider.gives_addresses:
                self._step(statement)
                continue
            saved = self.dot, self.regions
            self.dot, self.regions = self.provider.unknown, _Anywhere(self, self.provider)
            self._step(statement)
            self.dot, self.regions = saved

    def _step(self, statement: Assignment | Assertion | OutputRule) -> None:
        self.where = statement.where
        if isinstance(statement, OutputRule):
            self._output(statement)
            return
        # Rule script.orphan: an orphan may come before this statement, or after it.
        before, self.dot = self.dot, self.provider.after_orphans(self.dot)
        self._assign_or_assert(statement)
        if _is_move(statement):
            self.regions.note_move(self.dot)
        else:
            self.dot = before

    def _output(self, output: OutputRule) -> None:
        if output.discards:
            self.regions.pass_over(output)
            return
        provider, before, known_errors = self.provider, self.dot, len(self.errors)
        shape = provider.shape(output)
        room, is_allocated = full_room(output, shape.room), bool(shape.flags & SHF.ALLOC)
        self.number(output.subalign or 1)  # Only to report errors. The plan has applied it.
        align = apply("MAX", shape.align, self._alignment(output))
        region = None if self._is_object else self.regions.region_of(output, shape.flags, room)
        implied, padding = self._start(output, region, shape._replace(align=align, room=room))
        start = provider.start(output, implied)
        end = self._body(output, start)
        size = 0 if room is Room.NONE else apply("MAX", distance(start, end), shape.least_size)

        extent = Extent(start, size, start, align, room, is_allocated and not self._is_object)
        self.where = output.where
        if extent.is_allocated:
            load_address = self.regions.claim(Placed(output, region, extent, padding))
            extent = extent._replace(load_address=load_address)
            self._relro.append(output)
        else:
            self.regions.pass_over(output)
            extent = extent._replace(load_address=provider.either(start, provider.unknown))
        self.outcome.sections[output] = extent

        # Linkers differ on whether a section that takes no addresses moves the counter.
        may_vanish = not low(size) and self.symbols.in_force.isdisjoint(output.body)
        if may_vanish:  # GNU ld drops an empty section without evaluating its expressions.
            errors = list(self.errors)
            errors[known_errors:] = (error.permitted() for error in errors[known_errors:])
            self.errors = dict.fromkeys(errors)
        self._thread_end = end if room is Room.PER_THREAD else None
        if room is Room.PER_THREAD:
            self.dot = provider.either(start, before)
        elif not is_allocated or may_vanish:
            self.dot = provider.either(before, end)
        elif not low(size) and self.plan.command.gc_sections:
            # Only its symbols keep it. GNU ld's manual says that it then "possibly" advances dot.
            self.dot = provider.either(end, before)
        else:
            self.dot = end

    def _alignment(self, output: OutputRule) -> Number:
        align = self.number(output.align or 1)
        if isinstance(align, int) and align.bit_count() > 1:
            raise Unsupported(
                f"{self.where} aligns a section to {align}, which is not a power of two"
            )
        return align

    def _start(self, output: OutputRule, region: str | None, shape: Shape) -> tuple[Number, Number]:
        """The section's start (rule script.address), and the padding that aligns it."""
        provider = self.provider
        if self._is_object:
            return 0, 0
        self.dot = provider.after_orphans(self.dot)
        free = provider.after_orphans(self.regions.free(region)) if region else self.dot
        if output.address is not None:
            self._assigning = DOT
            free = self._stated_address(output, output.address, free if region else None)
            self._assigning = ""
            start = apply("ALIGN", free, self._alignment(output))
            start = self.choices.choose("script-address-and-align", self.where, start, free)
        else:
            if shape.room is Room.PER_THREAD and self._thread_end is not None:
                free = provider.either(self._thread_end, free)
            elif shape.room is Room.PER_THREAD:  # lld ignores the region for `.tbss`.
                free = provider.either(free, self.dot)
            start = apply("ALIGN", free, shape.align)
        if not shape.flags & SHF.ALLOC:
            return self._unallocated_start(output, start), 0
        return start, distance(free, start)

    def _stated_address(
        self, output: OutputRule, stated: Expression, free: Number | None
    ) -> Number:
        """Evaluates a section's address. To lld, `.` in it is the next free address of the
        region."""
        address, dot = self.number(stated), self.dot
        if free is None:
            return address
        self.dot = free
        in_region, self.dot = self.number(stated), dot
        return self.choices.choose("script-dot-in-address", output.where, address, in_region)

    def _unallocated_start(self, output: OutputRule, implied: Number) -> Number:
        """Rule script.section-type. Debug sections count from zero, whatever the counter says."""
        has_symbols = not self.symbols.in_force.isdisjoint(output.body)
        if output.kind != "unallocated" or not has_symbols:
            ours = implied if output.kind == "unallocated" or output.address is not None else 0
            return self.provider.either(ours, implied, 0)
        if output.address is not None:
            return implied
        return self.choices.choose("script-unallocated-address", self.where, implied, 0)

    def _body(self, output: OutputRule, start: Number) -> Number:
        """Returns the section's end."""
        self.dot, self._fill = start, self._pattern(output.fill)
        fills = [each for each in output.body if isinstance(each, Fill)]
        is_for_all = bool(fills) and self.choices.choose(
            "script-fill-scope", self.where, False, True
        )
        if is_for_all:
            self._fill, fills = self._pattern(output.fill or fills[-1]), []
        self.section = Base(output.name, start)
        for statement in output.body:
            if not isinstance(statement, Fill) or fills:
                self._content(statement, output)
        self.section = ABSOLUTE
        return self.provider.end(output, self.dot, self._fill)

    def _content(self, statement: Content, output: OutputRule) -> None:
        self.where, before = statement.where, self.dot
        if isinstance(statement, InputRule):
            self.dot = self.provider.lay(statement, before, self._fill)
        elif isinstance(statement, Data):  # Rule script.data.
            address = self.provider.store(statement, before, self.number(statement.value))
            self.dot = apply("+", address, statement.size)
        elif isinstance(statement, Fill):
            self._fill = self._pattern(statement)
        else:
            self._assign_or_assert(statement)
        if _is_move(statement):  # Rule script.location-counter.
            if self._is_object and output.address != 0:  # Linkers count from different starts.
                self.dot = self.provider.either(self.dot, widened(before, LARGEST))
            is_back = truth(apply("<", self.dot, before))
            if is_back or (is_back is None and isinstance(self.dot, int)):
                message = "the location counter cannot move backwards"
                self.fail(ErrorKind.OVERFLOW, "script.location-counter", message, is_back)
            if is_back:
                self.dot = before
            self.provider.pad(before, self.dot, self._fill)

    def _pattern(self, fill: Fill | None) -> bytes | None:
        """The fill pattern (rule script.fill): four big-endian bytes, unless hex digits give its
        length."""
        value = self.number(fill.value) if fill else None
        if fill is None or not isinstance(value, int):
            return None
        word = (value & 0xFFFFFFFF).to_bytes(4, "big")
        digits = fill.digits if fill.digits and fill.digits * 4 != word * len(fill.digits) else word
        return self.choices.choose("script-fill-width", fill.where, digits, word)

    def _assign_or_assert(self, statement: Assignment | Assertion) -> None:
        if isinstance(statement, Assertion):
            condition = self.value(statement.value).number
            asked = {term if isinstance(term, str) else term.function for term in terms(statement)}
            if self._is_object and asked - {"SIZEOF", "DEFINED"}:  # An object has no addresses.
                condition = self.provider.either(condition, 0, 1)
            self._assert(condition, statement.message)
        elif statement.name == DOT or statement in self.symbols.in_force:
            self._assigning = statement.name
            number, base = self.assigned(statement.name, statement.value)
            self._assigning = ""
            if statement.name != DOT:
                number = self.provider.symbol(statement, number)
                self.outcome.symbols[statement.name] = Value(number, base)
            # After `x = .`, the value of x fixes the counter too.
            if DOT in (statement.name, statement.value):
                self.dot = number

    def _assert(self, condition: Number, message: str) -> None:
        """Rule script.assert."""
        if (holds := truth(condition)) is None:
            self.outcome.undecided.append(self.where)
        if not holds:
            self.fail(ErrorKind.ASSERTION, "script.assert", message, holds is not None)

    def symbol(self, name: str) -> Value:
        if name in self.outcome.symbols:
            return self.outcome.symbols[name]
        is_replaced = name in self.symbols.final and name != self._assigning
        if name in self.symbols.before and not is_replaced:
            return self._defined_elsewhere(name)
        if is_replaced:
            self._look_ahead(
                name, may_be_refused=self.plan.symbols[name].definition.kind is Kind.LINKER
            )
            return self.earlier.symbols.get(name, Value(self.provider.unknown, ABSOLUTE))
        message = f"undefined symbol {name}, used by {self.where}"
        error = LinkError(ErrorKind.UNDEFINED, "script.expression", message, name)
        self.errors[error.permitted() if name == self._assigning else error] = None
        return Value(self.provider.unknown)

    def _defined_elsewhere(self, name: str) -> Value:
        target = self.symbols.before[name]
        definition = target.definition
        if definition.kind is Kind.ABSOLUTE:
            return Value(definition.value, ABSOLUTE)
        home = self.plan.script.homes.get(definition.section or definition)
        if home is None:
            self._look_ahead(name)
            base = Base(name, self.provider.unknown)
        elif home.name == self.section.section:
            base, self.has_looked_ahead = self.section, True
        else:
            base = Base(home.name, self._extent(home.name).start)
        address, state = self.provider.address_of(target), self.plan.arch.state_bit
        is_odd = definition.value & state and definition.type == STT.FUNC
        if is_odd and self.plan.dialect("thumb-in-script") == "clear":
            address = apply("-", address, state)
        return Value(address, base)

    def _look_ahead(self, what: str, may_be_refused: bool = False) -> None:
        """Notes a forward reference. GNU ld refuses some of these, and any linker limits its
        passes."""
        self.has_looked_ahead = True
        if self._assigning == DOT or (self._assigning and may_be_refused):
            message = f"{self._assigning} depends on {what}, which comes later"
            self.fail(ErrorKind.UNDEFINED, "script.expression", message, is_sure=False)

    def _extent(self, name: str) -> Extent:
        unknown = self.provider.unknown
        outputs = self._named.get(name, [])
        if not outputs or outputs[0] not in self.outcome.sections:
            self._look_ahead(name)
        known = self.earlier.sections | self.outcome.sections
        extents = [known[output] for output in outputs if output in known]
        if not extents:
            return self.provider.orphan(name) or Extent(unknown, unknown, unknown, unknown)
        columns = zip(*(extent[:4] for extent in extents), strict=True)
        start, size, load_address, align = (self.provider.either(*each) for each in columns)
        return Extent(start, size, load_address, align)

    def answer(self, query: Query) -> Value:
        (function, name), provider = query, self.provider
        if function == "DEFINED":
            return Value(int(name in self.outcome.symbols or name in self.symbols.before))
        if function == "SIZEOF_HEADERS":
            return Value(provider.headers_size())
        if function == "CONSTANT":
            return Value(self._constant(name))
        if function == "ADDR" and name == self.section.section:
            return Value(self.section.start, self.section)
        if name not in self._named:
            if name == "NEXT_SECTION":
                raise Unsupported(f"{self.where} uses {function}(NEXT_SECTION)")
            is_sure = function != "SIZEOF" and not self._may_exist(name)  # To lld the size is 0.
            self.fail(ErrorKind.UNDEFINED, "script.expression", f"no section {name}", is_sure)
        extent = self._extent(name)
        if function == "ADDR":
            return Value(extent.start, Base(name, extent.start))
        if function == "LOADADDR":
            return Value(extent.load_address, ABSOLUTE)
        if function == "SIZEOF" and name == self.section.section:  # To lld, its size so far.
            return Value(provider.either(extent.size, distance(self.section.start, self.dot)))
        return Value(extent.size if function == "SIZEOF" else extent.align)

    def _may_exist(self, name: str) -> bool:
        """Whether some linker may have this output section, which the script does not describe."""
        if not name.startswith("."):
            return any(section.name == name for section in self.plan.live)
        inputs = (section.name for section in self.plan.inputs.all_sections)
        is_orphan = any(each.startswith(name) for each in inputs)
        return is_orphan or may_be_synthetic(name) or not self.script.is_complete

    def _constant(self, name: str) -> Number:
        """The value of `CONSTANT(name)`. Each linker has its own page sizes, unless options set
        them."""
        command, arch = self.plan.command, self.plan.arch
        if name not in ("MAXPAGESIZE", "COMMONPAGESIZE"):
            self.fail(ErrorKind.UNDEFINED, "script.expression", f"there is no constant {name}")
        sizes = [command.max_page_size or arch.max_page_size, arch.page_size]
        if not command.is_paged:
            return self.provider.either(*sizes, 1)
        if name == "MAXPAGESIZE":
            return command.max_page_size or self.provider.either(*sizes)
        stated = [each for each in command.given if each.name == "z:common-page-size"]
        try:
            common = rows.number(stated[-1]) if stated else arch.page_size
        except rows.BadValue:
            raise Unsupported(f"{stated[-1].typed}, whose value is not a number") from None
        return self.provider.either(min(common, sizes[0]), common)

    def call(self, function: str, arguments: tuple[Expression, ...]) -> Value:
        provider, command, dot = self.provider, self.plan.command, self.dot
        texts = [each.name for each in arguments if isinstance(each, Query) and each[0] == "TEXT"]
        first, *rest = (self.number(each) for each in arguments if each != ("TEXT", *texts))
        if function == "ASSERT":
            self._assert(first, texts[0])
            return Value(provider.either(first, dot))
        if function == "SEGMENT_START":  # Rule script.segment-start.
            if texts == ["text-segment"] and command.image_base is not None:
                is_sure = command.has("Ttext-segment")
                first = provider.either(
                    command.image_base, command.image_base if is_sure else first
                )
            first = provider.either(dict(command.section_starts).get(f".{texts[0]}", first), first)
            return Value(first, self.section)
        page = self._constant("MAXPAGESIZE")
        if function == "DATA_SEGMENT_ALIGN":  # Rule script.data-segment.
            self._relro = []
            aligned = apply("ALIGN", dot, first)
            ours = apply("+", aligned, apply("&", dot, apply("-", first, 1)))
            most = apply("+", aligned, apply("*", first, 2))
            return Value(provider.either(ours, aligned, apply("+", aligned, 1), most), ABSOLUTE)
        if function == "DATA_SEGMENT_RELRO_END":
            self.outcome.relro = [*self._relro]
            end = apply("-", apply("ALIGN", apply("+", rest[0], first), page), first)
            ours = rest[0] if command.relro is False else end
            return Value(provider.either(ours, rest[0], end, apply("ALIGN", dot, page)), ABSOLUTE)
        return Value(first, ABSOLUTE)


class _Anywhere(Regions):
    """The regions as an inserted section sees them, when the sections before it are not known."""

    def free(self, name: str) -> Number:
        origin, length = self._walk.bounds(name)
        return self._provider.either(origin, apply("+", origin, 1), apply("+", origin, length))

    def claim(self, placed: Placed) -> Number:
        output, provider = placed.output, self._provider
        stated = output.load_address
        implied = provider.unknown if stated is None else self._walk.number(stated)
        return provider.load_address(output, implied)
