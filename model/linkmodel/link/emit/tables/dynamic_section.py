"""The dynamic section, through which the loader finds everything else (rule structure.dynamic).

It is a list of tags with values: the libraries to load, the address and size of each table, and
some flags.
"""

from collections.abc import Iterator

from linkmodel.formats.elf.abi import DF, DF_1, DT, SHT
from linkmodel.formats.elf.records import encode_name
from linkmodel.link.emit.places import Place, constant
from linkmodel.link.emit.state import WRITABLE, Link
from linkmodel.link.options.command import Output
from linkmodel.link.options.table import Z_DYNAMIC_FLAGS
from linkmodel.link.symbols import Kind

_Tags = Iterator[tuple[int, int | Place]]

_ADDRESS_AND_SIZE = {
    ".preinit_array": (DT.PREINIT_ARRAY, DT.PREINIT_ARRAYSZ),
    ".init_array": (DT.INIT_ARRAY, DT.INIT_ARRAYSZ),
    ".fini_array": (DT.FINI_ARRAY, DT.FINI_ARRAYSZ),
    ".hash": (DT.HASH, None),
    ".gnu.hash": (DT.GNU_HASH, None),
    ".dynstr": (DT.STRTAB, DT.STRSZ),
    ".dynsym": (DT.SYMTAB, None),
    ".got.plt": (DT.PLTGOT, None),
    ".rela.plt": (DT.JMPREL, DT.PLTRELSZ),
    ".rela.dyn": (DT.RELA, DT.RELASZ),
    ".rel.plt": (DT.JMPREL, DT.PLTRELSZ),
    ".rel.dyn": (DT.REL, DT.RELSZ),
    ".relr.dyn": (DT.RELR, DT.RELRSZ),
    ".gnu.version": (DT.VERSYM, None),
    ".gnu.version_d": (DT.VERDEF, None),
    ".gnu.version_r": (DT.VERNEED, None),
}


def add_interpreter(link: Link) -> None:
    """Names the loader that the kernel is to start for this program (rule
    structure.interpreter)."""
    command = link.plan.command
    is_static = command.interpreter is None and all(file.static for file in command.inputs)
    if command.is_program and not command.no_interpreter and not is_static:
        path = command.interpreter or link.plan.arch.interpreter
        link.table(".interp").append(encode_name(path) + b"\0")


def add_dynamic_section(link: Link) -> None:
    names = list(_names(link))
    link.tables[".dynstr"].append(link.dynamic_strings.data)  # No more are added.
    tags = [*names, *_functions(link), *_tables(link), *_flags(link), (DT.NULL, 0)]

    word, dyn = link.plan.arch.word_size, link.plan.arch.elf.dyn
    section = link.table(".dynamic", SHT.DYNAMIC, WRITABLE, dyn.size)
    section.link = link.tables[".dynstr"]
    for tag, value in tags:
        entry = section.append(dyn.pack(tag, 0), word)
        link.store_later(entry.plus(word), constant(value) if isinstance(value, int) else value)


def _names(link: Link) -> _Tags:
    """Rules library.needed and library.soname."""
    command, string = link.plan.command, link.dynamic_strings.add
    for library in link.plan.needed:
        yield DT.NEEDED, string(library.needed_name)
    if command.soname is not None:
        yield DT.SONAME, string(command.soname)
    if command.rpath:
        is_new = command.new_dtags
        if is_new is None:
            is_new = link.plan.dialect("rpath-tag") == "runpath"
        yield DT.RUNPATH if is_new else DT.RPATH, string(":".join(dict.fromkeys(command.rpath)))
    for tag, name in ((DT.FILTER, "filter"), (DT.AUXILIARY, "auxiliary")):
        yield from ((tag, string(library)) for library in command.requested(name))
    for tag, name in ((DT.AUDIT, "audit"), (DT.DEPAUDIT, "depaudit")):
        if libraries := command.requested(name):
            yield tag, string(":".join(libraries))


def _functions(link: Link) -> _Tags:
    for tag, name in ((DT.INIT, link.plan.command.init), (DT.FINI, link.plan.command.fini)):
        symbol = link.plan.symbols.get(name)
        if symbol and symbol.definition.kind is Kind.SECTION and not link.is_dropped(symbol):
            yield tag, link.address_of(symbol)


def _tables(link: Link) -> _Tags:
    for name, (address_tag, size_tag) in _ADDRESS_AND_SIZE.items():
        if table := link.tables.get(name):
            yield address_tag, Place(table)
            if size_tag:
                yield size_tag, table.size
    form = link.plan.arch.relocation_format
    for name, tag, value in (
        (".dynsym", DT.SYMENT, link.plan.arch.elf.sym.size),
        (link.relocation_table("plt"), DT.PLTREL, form.table_tag),
        (link.relocation_table("dyn"), form.entry_size_tag, form.record.size),
        (".relr.dyn", DT.RELRENT, link.plan.arch.word_size),
    ):
        if name in link.tables:
            yield tag, value
    for name, tag in ((".gnu.version_d", DT.VERDEFNUM), (".gnu.version_r", DT.VERNEEDNUM)):
        if (table := link.tables.get(name)) and isinstance(table.info, int):
            yield tag, table.info
    if link.plan.command.is_program:
        yield DT.DEBUG, 0  # The loader leaves its list of modules here, for debuggers.


def _flags(link: Link) -> _Tags:
    command = link.plan.command
    is_library = command.output is Output.SHARED
    static_tls = link.plan.arch.static_tls_types
    wanted = {
        DF.ORIGIN: "origin" in command.dynamic_flags,
        # The loader applies this flag to every symbol, so it is wrong if any is still preemptible.
        DF.SYMBOLIC: is_library
        and command.symbolic == "all"
        and not any(resolved.preemptible for resolved in link.plan.exports),
        DF.TEXTREL: link.has_text_relocations,  # Rule relocation.text-is-marked.
        DF.BIND_NOW: command.bind_now,  # Rule plt.bind-now.
        DF.STATIC_TLS: is_library and any(r.type in static_tls for r in link.dynamic_relocations),
    }
    more = {Z_DYNAMIC_FLAGS[word]: True for word in command.dynamic_flags}
    more |= {DF_1.NOW: bool(command.bind_now), DF_1.PIE: command.output is Output.PIE}
    if link.has_text_relocations:
        yield DT.TEXTREL, 0
    if flags := sum(flag for flag, is_set in wanted.items() if is_set):
        yield DT.FLAGS, flags
    if more_flags := sum(flag for flag, is_set in more.items() if is_set):
        yield DT.FLAGS_1, more_flags
    if link.protection and link.protection.tag and ".got.plt" in link.tables:
        yield link.protection.tag, 0
    variant, symbols = link.plan.arch.variant_calls, link.dynamic_symbols.values()
    if variant and any(symbol.cpu_flags & variant.symbol_flag for symbol in symbols):
        yield variant.tag, 0
