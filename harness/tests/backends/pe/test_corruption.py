"""Damage to a real linker's PE image is found by the audit alone, and never ends in a traceback."""

import random
from dataclasses import replace
from struct import pack

import pytest

from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.pe.abi import DIRECTORY, SCN
from linkmodel.pe.symbols import Kind
from linkmodel.pe.tables import read_base_relocations
from linkspec.backends.pe.audit import audit_image
from linkspec.backends.pe.backend import BACKEND
from linkspec.backends.pe.check_imports import find_descriptors
from linkspec.results import Code
from pe_bench import BOTH, LLD, NEEDS_LLD, file_offset, judged, sample


def flipped(data, offset, bits=1):
    return data[:offset] + bytes([data[offset] ^ bits]) + data[offset + 1 :]


def patched(image, address, new):
    offset, data = file_offset(image, address), image.file.data
    return data[:offset] + new + data[offset + len(new) :]


def dword(image, address):
    return int.from_bytes(image.read(address, 4), "little")


def thunks(audit):
    for site in (site for site in audit.sites if site.reference.definition.kind is Kind.THUNK):
        yield site.place + 4 + dword(audit.image, site.place)


def descriptors(audit, delayed):
    found = find_descriptors(audit.plan, audit.image)
    return [each for each in found if (each.handle is not None) == delayed]


# Each of these gives addresses of bytes that matter.
def sites(audit):
    for site in audit.sites:
        yield from (site.place, site.place + site.reference.relocation.type.size - 1)


def contents(audit):
    for part, address in audit.places.items():
        if part not in audit.guessed and any(part.data):
            yield from (address, address + part.size - 1)


def thunk_bytes(audit):
    return (thunk + n for thunk in thunks(audit) for n in (0, 1, 2, 5))


def _lookups(audit, descriptor):
    for n, slot in enumerate(descriptor.slots):
        entry = descriptor.lookup_table + 8 * n
        yield from (entry, entry + 7, slot.address, slot.address + 4)
        if isinstance(slot.wanted, str):
            name = dword(audit.image, entry) + 2
            yield from (name, name + len(slot.wanted))
    yield descriptor.lookup_table + 8 * len(descriptor.slots)


def imports(audit):
    for each in descriptors(audit, delayed=False):
        yield from (each.address + field for field in (0, 4, 12, 16))
        yield from (dword(audit.image, each.address + 12), *_lookups(audit, each))


def delay_imports(audit):
    for each in descriptors(audit, delayed=True):
        yield from (each.address + field for field in (0, 4, 11, 12, 16, 28))
        yield from (dword(audit.image, each.address + 4), each.handle, *_lookups(audit, each))
        stub = audit.image.word(each.slots[0].address) - audit.image.base
        yield from (stub + 3, stub + 9)  # In `lea slot(%rip), %rax; jmp shared`.


def exports(audit):
    image, start = audit.image, audit.image.directory(DIRECTORY.EXPORT).start
    own, _, count, named, addresses, names, ordinals = (
        dword(image, start + field) for field in range(12, 40, 4)
    )
    yield from (own, *(start + field for field in (12, 16, 23, 24, 28, 32, 36)))
    yield from (addresses + 4 * n for n in range(count))
    for n in range(named):
        yield from (names + 4 * n, dword(image, names + 4 * n), ordinals + 2 * n)
    yield from (
        dword(image, addresses + 4 * n) for n in range(count) if dword(image, addresses + 4 * n)
    )


def base_relocations(audit):
    span = audit.image.directory(DIRECTORY.BASERELOC)
    return (at + n for at in span[::2] if any(audit.image.read(at, 2)) for n in (0, 1))


def function_table(audit):
    """The rows for the objects' functions. That for a delay-load stub is not checked."""
    own = [range(at, at + part.size) for part, at in audit.places.items()]
    for row in audit.image.directory(DIRECTORY.EXCEPTION)[::12]:
        if any(dword(audit.image, row) in span for span in own):
            yield from (row, row + 4, row + 8)


@BOTH
@pytest.mark.parametrize(
    ("output", "addresses"),
    [
        *(("app.exe", kind) for kind in (sites, contents, thunk_bytes, imports, delay_imports)),
        *(("app.exe", kind) for kind in (base_relocations, function_table)),
        *(("lib.dll", kind) for kind in (sites, exports, base_relocations)),
    ],
)
def test_a_flipped_bit_is_found(linker, output, addresses):
    audit = sample(linker).audits[output]
    image, tried = audit.image, sorted({*addresses(audit)})
    damaged = {at: flipped(image.file.data, file_offset(image, at)) for at in tried}
    assert len(damaged) > 1
    assert [
        hex(at) for at, data in damaged.items() if not audit_image(audit.plan, data).findings
    ] == []


def in_header(image, offset, change):
    """The offset counts from the optional header."""
    data = image.file.data
    at = int.from_bytes(data[0x3C:0x40], "little") + 24 + offset
    new = change(int.from_bytes(data[at : at + 4], "little"))
    return data[:at] + pack("<I", new) + data[at + 4 :]


def with_directory(image, kind, start, size):
    moved = replace(
        image, file=image.file._replace(data=in_header(image, 112 + 8 * kind, lambda _: start))
    )
    return in_header(moved, 116 + 8 * kind, lambda _: size)


def in_section_header(audit, name, field, change):
    number = [segment.name for segment in audit.image.segments].index(name)
    return in_header(audit.image, audit.image.header.optional_size + 40 * number + field, change)


def with_base_relocations(audit, change):
    """Each gets a block of its own."""
    image, start = audit.image, audit.image.directory(DIRECTORY.BASERELOC).start
    fields = change([at for at, _ in read_base_relocations(image)])
    table = b"".join(pack("<IIHH", at & ~0xFFF, 12, 0xA000 | at & 0xFFF, 0) for at in fields)
    data = in_section_header(audit, ".reloc", 8, lambda _: len(table))
    image = replace(image, file=image.file._replace(data=data))
    image = replace(image, file=image.file._replace(data=patched(image, start, table)))
    return with_directory(image, DIRECTORY.BASERELOC, start, len(table))


def pointing(audit, name, address):
    site = next(site for site in audit.sites if site.reference.name == name)
    return patched(audit.image, site.place, pack("<Q", audit.image.base + address))


def swapped_slots(audit):
    """The tables are sound, but each reference now gets the other's import."""
    image, lib = audit.image, next(d for d in descriptors(audit, False) if d.dll == "lib.dll")
    swapped = image.read(lib.lookup_table + 8, 8) + image.read(lib.lookup_table, 8)
    image = replace(image, file=image.file._replace(data=patched(image, lib.lookup_table, swapped)))
    return patched(image, lib.slots[0].address, swapped)


def stray_function(audit):
    """One more row, which covers the start-up code."""
    image, span = audit.image, audit.image.directory(DIRECTORY.EXCEPTION)
    rows = image.read(span.start, len(span))
    rows = pack("<II", image.entry, image.entry + 4) + rows[8:12] + rows
    data = in_section_header(audit, ".pdata", 8, lambda _: len(rows))
    image = replace(image, file=image.file._replace(data=data))
    image = replace(image, file=image.file._replace(data=patched(image, span.start, rows)))
    return with_directory(image, DIRECTORY.EXCEPTION, span.start, len(rows))


def loser(audit):
    return audit.place_of(audit.plan.symbols["level"].losers[0])


def flags(name, bits):
    return lambda audit: in_section_header(audit, name, 36, lambda old: old ^ bits)


MISTAKES = [
    (lambda a: pointing(a, "level", loser(a)), "resolution.strong-beats-weak: main.o:.data"),
    (swapped_slots, "pe.import: main.o:.text"),
    (lambda a: with_base_relocations(a, lambda all: all[1:]), "has no base relocation"),
    (lambda a: with_base_relocations(a, lambda all: all + all[:1]), "2 base relocations patch"),
    (lambda a: with_base_relocations(a, lambda all: [*all, a.image.entry]), "a stray base"),
    (lambda a: with_base_relocations(a, lambda all: [*all, next(thunks(a))]), "a stray base"),
    (stray_function, "a stray entry of the table of functions"),
    (flags(".data", SCN.MEM_WRITE), "layout.permissions"),
    (flags(".data", SCN.MEM_SHARED), "is shared between processes"),
    (flags(".pdata", SCN.MEM_READ), "not within a section that can be read"),
    (flags(".text", SCN.MEM_EXECUTE), "its entry point"),
    (lambda a: in_section_header(a, ".text", 16, lambda size: size - 1), "not aligned in the file"),
    (lambda a: in_header(a.image, 16, lambda _: a.address_of("main")), "pe.structure"),
    (lambda a: in_header(a.image, 36, lambda _: 0x100), "not to 512 bytes to 64K"),
    (lambda a: in_header(a.image, 56, lambda size: size + 0x1000), "its sections end at"),
    (lambda a: in_header(a.image, 68, lambda word: word ^ 1), "its subsystem is 2"),
    (lambda a: in_header(a.image, 68, lambda word: word ^ 0x40 << 16), "marked as fixed"),
    (lambda a: in_header(a.image, 68, lambda word: word ^ 0x100 << 16), "/nxcompat"),
    (lambda a: with_directory(a.image, DIRECTORY.LOAD_CONFIG, 0x1000, 64), "LOAD_CONFIG"),
    (lambda a: with_directory(a.image, DIRECTORY.IMPORT, 0, 0), "it has no slot for"),
]


def complaints(audit, data):
    return "\n".join(f"{f.rule}: {f.message}" for f in audit_image(audit.plan, data).findings)


@BOTH
@pytest.mark.parametrize(("mistake", "complaint"), MISTAKES)
def test_a_linkers_mistake_is_named(linker, mistake, complaint):
    audit = sample(linker).audits["app.exe"]
    assert complaint in complaints(audit, mistake(audit))


@BOTH
def test_base_relocations_may_be_laid_out_otherwise(linker):
    audit = sample(linker).audits["app.exe"]
    assert complaints(audit, with_base_relocations(audit, lambda fields: fields[::-1])) == ""


@NEEDS_LLD
@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("66 0f 6f 4c 24", "66 0f 6f 6c 24", "xmm1 changed"),  # It is restored to xmm5.
        ("66 0f 6f 4c 24", "66 0f 6f 74 24", "xmm1, xmm6 changed"),
        ("48 8b d0 48 8d 0d", "48 8b d1 48 8d 0d", "with its descriptor and slot"),
        ("48 8b d0 48 8d 0d", "50 5a 50 48 8d 0d", "misaligned stack"),  # One push too many.
        ("59 ff e0", "59 ff e1", "does not go on to the function"),
    ],
)
def test_a_faulty_delay_load_stub_is_found(old, new, complaint):
    audit = sample(LLD).audits["app.exe"]
    data = audit.image.file.data
    if bytes.fromhex(old) not in data:
        pytest.skip("this lld-link writes another stub")
    assert complaint in complaints(audit, data.replace(bytes.fromhex(old), bytes.fromhex(new)))


@BOTH
@pytest.mark.parametrize(
    ("old", "new", "count", "complaint"),
    [
        (b"__imp_greet\0", b"__imp_greed\0", 1, "the index of lib.lib does not lead to greet"),
        (b"greet\0", b"greed\0", -1, "lib.lib does not offer greet"),
        (b"lib.dll\0", b"lob.dll\0", -1, "from lob.dll"),
        (b"!<arch>", b"garbage", 1, "pe.import-library"),
    ],
)
def test_a_faulty_import_library_is_found(linker, tmp_path, old, new, count, complaint):
    found = sample(linker)
    audit, library = found.audits["lib.dll"], (found.build.folder / "lib.lib").read_bytes()
    (tmp_path / "lib.lib").write_bytes(library.replace(old, new, count))
    plan = replace(audit.plan, command=replace(audit.plan.command, folder=tmp_path))
    assert complaint in complaints(replace(audit, plan=plan), audit.image.file.data)


def damaged(data, chance):
    if chance.random() < 0.2:
        return data[: chance.randrange(len(data))]
    at = chance.choice([n for n, byte in enumerate(data) if byte])
    return data[:at] + chance.choice((b"\xff" * 4, bytes(4), chance.randbytes(4))) + data[at + 4 :]


@BOTH
@pytest.mark.parametrize("rounds", [25, pytest.param(400, marks=pytest.mark.campaign)])
@pytest.mark.parametrize("name", ["main.o", "lib.lib", "lib.def", "lib.dll", "app.exe"])
def test_a_damaged_file_is_refused_or_judged(linker, name, rounds):
    found, chance, noticed = sample(linker), random.Random(name), 0
    output = "lib.dll" if name in ("lib.def", "lib.dll") else "app.exe"
    path, link = found.build.folder / name, found.links[output]
    sound = path.read_bytes()
    try:
        for _ in range(rounds):
            path.write_bytes(damaged(sound, chance))
            try:
                plan = BACKEND.plan(link.step, found.build, None)
            except (LinkFailed, Unsupported):
                noticed += 1
                continue
            data = (found.build.folder / output).read_bytes()
            noticed += bool(plan.errors or audit_image(plan, data).findings)
    finally:
        path.write_bytes(sound)
    assert noticed


@BOTH
@pytest.mark.campaign
@pytest.mark.parametrize("output", ["lib.dll", "app.exe"])
def test_damage_that_the_audit_lets_pass_changes_no_run(linker, output):
    """A bit of each byte that the linker made itself, but for the zeros in the headers."""
    found, harmful, runs = sample(linker), [], 0
    sound, path = found.audits[output], found.build.folder / output
    plan, image = sound.plan, sound.image
    copied = {at + n for part, at in sound.places.items() for n in range(part.size)}
    made = {s.address + n for s in image.segments for n in range(len(s.data))} - copied
    offsets = [at for at in range(image.table_end) if image.file.data[at]]
    offsets += (file_offset(image, at) for at in sorted(made))
    try:
        for offset in offsets:
            data = flipped(image.file.data, offset, 1 << offset % 7)
            audit = audit_image(plan, data)
            # Some damage to a delay-load stub stops the emulator, and is reported as unchecked.
            unfollowed = any("not followed" in why for why in audit.messages(Code.UNCHECKED_TABLE))
            if not audit.findings and not unfollowed:
                runs += 1
                path.write_bytes(data)
                seen, _ = BACKEND.run(replace(found, audits=found.audits | {output: audit}))
                harmful += [hex(offset)] * bool(seen.findings)
    finally:
        path.write_bytes(image.file.data)
    assert runs
    assert harmful == []


@NEEDS_LLD
def test_no_finding_stands_if_a_choice_of_comdat_is_beyond_the_model(tmp_path):
    """The linker may have chosen the copy whose table of functions the model cannot read."""
    text = """\
sources:
  main.c: "int f(void); int main(void) { return f(); }"
  a.s: |
    .section .text$f,"xr",discard,f
    .globl f
    f: mov $0x11223344, %eax; ret
  b.s: |
    .section .text$f,"xr",discard,f
    .globl f
    f: mov $0x11223355, %eax; ret
    .section .pdata,"dr",associative,f
    .long 0
"""
    result = judged(text, tmp_path)
    assert result.verdict == "pass", result.text
    data = result.found.links["app.exe"].output.replace(b"\x44\x33\x22", b"\x55\x33\x22")
    audit = audit_image(result.found.plans["app.exe"], data)
    assert (audit.findings, len(audit.messages(Code.NO_PLAN))) == ([], 1)
