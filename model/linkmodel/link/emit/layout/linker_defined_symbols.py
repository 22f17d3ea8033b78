"""The addresses of the linker-defined symbols, such as `_end` (rule resolution.linker-made).

Each marks the start or the end of something, so they are assigned after the layout.
"""

from linkmodel.formats.elf.abi import PT, SHF
from linkmodel.link.emit.layout.order import Region, region_of
from linkmodel.link.emit.layout.segments import tls_sections
from linkmodel.link.emit.places import OutputSection, Place, constant
from linkmodel.link.emit.references import TLS_START
from linkmodel.link.emit.state import DTP_ORIGIN, IMAGE_START, THREAD_POINTER, Link
from linkmodel.link.errors import Unsupported

# `__init_array_start` and `__init_array_end` enclose `.init_array`, and so on.
_ENCLOSED = {
    "__preinit_array": ".preinit_array",
    "__init_array": ".init_array",
    "__fini_array": ".fini_array",
    "__rela_iplt": ".rela.iplt",
    "__rel_iplt": ".rel.iplt",
}


def assign_linker_defined_symbols(link: Link) -> None:
    for symbol in link.plan.symbols.values():
        if symbol.definition.anchor:
            link.linker_symbol(symbol.definition.anchor)
    loaded = [section for section in link.sections if section.is_loaded]
    named = {section.name: section for section in reversed([*loaded, *link.sections])}
    for name, anchor in link.linker_defined_symbols.items():
        place = link.script_symbols.get(name) or _place_of(link, name, loaded, named)
        anchor.address, anchor.number = place.value, place.anchor.number


def _place_of(
    link: Link, name: str, loaded: list[OutputSection], named: dict[str, OutputSection]
) -> Place:
    base = next(segment.vaddr for segment in link.segments if segment.type == PT.LOAD)
    image_start = Place(loaded[0], base - loaded[0].address)

    def end_of(last: Region) -> Place:
        before = [s for s in loaded if region_of(link, s) <= last and not s.flags & SHF.TLS]
        return _edge(before[-1], "end") if before else image_start

    name = link.plan.arch.gnu_aliases.get(name, name)
    if name == "_DYNAMIC":  # A zero tells start-up code that it is in a static program.
        return Place(link.tables[".dynamic"]) if link.plan.is_dynamic else constant(0)
    if name == "_GLOBAL_OFFSET_TABLE_":
        return link.got
    if name == link.plan.arch.global_pointer:  # Only code that a linker has shortened uses it.
        return end_of(Region.DATA)
    stem, _, edge = name.rpartition("_")
    index = link.plan.arch.unwind_index
    if table := index.name if index and name in index.bounds else _ENCLOSED.get(stem):
        # An array that is missing is an empty one, which can be anywhere.
        return _edge(link.tables[table], edge) if table in link.tables else Place(loaded[0])
    for prefix, edge in (("__start_", "start"), ("__stop_", "end")):  # Rule layout.start-stop.
        if name.startswith(prefix):
            section = named.get(name.removeprefix(prefix))
            return _edge(section, edge) if section else Place(loaded[0])
    if name in (TLS_START, THREAD_POINTER, DTP_ORIGIN):
        tls = next((segment for segment in link.segments if segment.type == PT.TLS), None)
        if tls is None or not tls_sections(link):  # PHDRS may declare it all the same.
            return image_start
        start, layout = Place(tls_sections(link)[0]), link.plan.arch.tls
        if name == THREAD_POINTER:
            return start.plus(layout.thread_pointer(tls.memsz, tls.align))
        return start.plus(layout.dtp_bias) if name == DTP_ORIGIN else start
    if name in (IMAGE_START, "__executable_start", "__dso_handle"):
        return image_start
    if name in ("etext", "_etext", "__etext"):
        return end_of(Region.WRITABLE_CODE)
    if name in ("edata", "_edata"):
        return end_of(Region.DATA)
    if name == "__bss_start":
        zeros = [s for s in loaded if region_of(link, s) is Region.ZEROS]
        return Place(zeros[0]) if zeros else end_of(Region.DATA)
    if name in ("end", "_end"):
        return end_of(Region.LARGE_DATA)
    raise Unsupported(f"the linker-defined symbol `{name}`")


def _edge(section: OutputSection, edge: str) -> Place:
    return Place(section, section.size if edge == "end" else 0)
