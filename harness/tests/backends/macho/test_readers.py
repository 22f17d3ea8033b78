"""Our readings of Mach-O's tables are those of llvm-objdump and llvm-readobj."""

import re
import subprocess

import pytest

from linkmodel.formats.elf.read import load_lief
from linkmodel.macho.file import read_macho
from linkmodel.macho.indirect import indirect_entries
from linkmodel.macho.references import type_name
from linkspec.backends.macho.archive import archive_command
from macho_bench import CPUS, EVERY_FORM, NEEDS, sample

pytestmark = [NEEDS, pytest.mark.needs("llvm-objdump", "llvm-readobj")]
HEX = "0x([0-9A-Fa-f]+)"


def said(found, *command):
    done = subprocess.run(command, cwd=found.build.folder, capture_output=True, check=True)
    return done.stdout.decode()


def dumped(found, name, option, pattern, tool="llvm-objdump"):
    return re.findall(pattern, said(found, tool, "--macho", option, name), re.MULTILINE)


def records(text, kind):
    """Of llvm-readobj: each field's first word, or the number that follows a name."""
    for body in re.findall(rf"^ *{kind} {{\n(.*?)^ *}}", text, re.DOTALL | re.MULTILINE):
        fields = dict(re.findall(r"^ *(\w+):? (.*)$", body, re.MULTILINE))
        yield {
            key: value.partition(" ")[0]
            if key in ("Name", "Segment")
            else int(["-1", *re.findall(r"0x\w+|\b\d+", value)][-1], 0)
            for key, value in fields.items()
        }


def images(found):
    return [(name, audit.layout) for name, audit in found.audits.items()]


@pytest.mark.parametrize("cpu", CPUS)
def test_rebases_and_binds(cpu):
    found, kinds = sample(cpu), set()
    for name, layout in images(found):
        ours = [*layout.image.fixups, *layout.image.lazy_binds]
        kinds.update(fixup.kind for fixup in ours)

        def row(fixup, layout=layout):
            library = layout.pointers.library_of(fixup.ordinal).split("/")[-1].split(".")[0]
            return {
                "rebase": ["pointer"],
                "bind": ["pointer", str(fixup.addend), library, fixup.name]
                + ["(weak_import)"] * fixup.weak_import,
                "lazy-bind": [library, fixup.name],
                "weak-bind": ["pointer", str(fixup.addend), fixup.name],
            }[fixup.kind]

        for kind in ("rebase", "bind", "lazy-bind", "weak-bind"):
            theirs = dumped(found, name, f"--{kind}", rf"^\S+ +\S+ +{HEX} (.*)$")
            rows = [(fixup.address, row(fixup)) for fixup in ours if fixup.kind == kind]
            assert rows == [(int(at, 16), rest.split()) for at, rest in theirs]
    assert len(kinds) == 4


@pytest.mark.parametrize("cpu", CPUS)
def test_chained_fixups_are_those_that_the_same_link_has_as_opcodes(cpu):
    """llvm-objdump 14 reads no chains. It has confirmed the opcodes."""

    def meanings(layout):
        at = layout.recovery.piece_at
        return {
            (str(at(f.address) or "a slot"), f.name, f.addend if f.name else str(at(f.addend)))
            for f in (*layout.image.fixups, *layout.image.lazy_binds)
            if at(f.address) or f.name not in ("", "dyld_stub_binder")
        }

    chained, plain = (sample(cpu, f"-{no}fixup_chains").audits["app"] for no in ("", "no_"))
    assert chained.layout.image.is_chained
    assert meanings(chained.layout) == meanings(plain.layout) != set()


@pytest.mark.parametrize("cpu", CPUS)
def test_chained_fixups_are_those_that_lief_reads(cpu):
    load_lief()
    import lief

    found = sample(cpu, "-fixup_chains")
    whole = lief.MachO.parse(str(found.build.folder / "app"))
    binary, fixups = whole.at(0), found.audits["app"].layout.image.fixups
    binds = [(b.address, b.symbol.name, b.sign_extended_addend) for b in binary.bindings]
    rebases = [(r.address, "", r.target) for r in binary.relocations]
    assert sorted(binds + rebases) == [(f.address, f.name, f.addend) for f in fixups]


@pytest.mark.campaign
@pytest.mark.needs("llvm-objdump-19")
@pytest.mark.parametrize("cpu", CPUS)
def test_chained_fixups(cpu):
    found = sample(cpu, "-fixup_chains")
    for name, layout in images(found):
        pattern = rf"^\S+ +\S+ +{HEX} +0x\w+ +(rebase|bind) +{HEX}(?: +\S+ +(\S+))?"
        theirs = dumped(found, name, "--dyld-info", pattern, "llvm-objdump-19")
        assert [(f.address, f.kind, f.addend, f.name) for f in layout.image.fixups] == [
            (int(at, 16), kind, int(number, 16), symbol) for at, kind, number, symbol in theirs
        ]


@pytest.mark.parametrize("cpu", CPUS)
def test_exports(cpu):
    found = sample(cpu)
    for name, layout in images(found):
        image = layout.image
        theirs = dumped(found, name, "--exports-trie", rf"^{HEX} +(\S+)( \[weak_def\])?")
        ours = {(image.base + e.value, symbol, e.is_weak) for symbol, e in image.exports.items()}
        assert ours == {(int(at, 16), symbol, bool(weak)) for at, symbol, weak in theirs} != set()


@EVERY_FORM
def test_indirect_symbols(cpu, form):
    found = sample(cpu, form)
    theirs = dumped(found, "app", "--indirect-symbols", rf"^{HEX} +\d+ (\S+)")
    entries = indirect_entries(found.audits["app"].layout.image.file)
    assert [(e.address, e.name) for e in entries if e.name] == [(int(a, 16), n) for a, n in theirs]
    assert theirs


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("name", ["main.o", "app"])
def test_segments_sections_symbols_and_relocations(cpu, name):
    found = sample(cpu)
    file = read_macho(name, (found.build.folder / name).read_bytes())
    options = ("--macho-segment", "--sections", "--symbols", "--relocations", "--expand-relocs")
    text = said(found, "llvm-readobj", *options, name)

    def theirs(kind, *keys):
        return [tuple(record[key] for key in keys) for record in records(text, kind)]

    segments = [(s.address, s.size, s.offset, len(s.data)) for s in file.segments]
    assert segments == theirs("Segment", "vmaddr", "vmsize", "fileoff", "filesize")
    assert [
        (s.name, s.segment, s.address, s.size, s.align.bit_length() - 1, s.first_indirect)
        for s in file.sections
    ] == theirs("Section", "Name", "Segment", "Address", "Size", "Alignment", "Reserved1")
    symbols = [(s.name, s.kind, s.section, s.value) for s in file.symbols]
    assert symbols == theirs("Symbol", "Name", "Type", "Section", "Value")
    relocations = [relocation for section in file.sections for relocation in section.relocations]
    ours = [(r.offset, r.is_relative, r.size.bit_length() - 1) for r in relocations]
    assert ours == theirs("Relocation", "Offset", "PCRel", "Length")
    assert [type_name(file, r) for r in relocations] == re.findall(r"Type: (\w+_RELOC_\w+)", text)


@pytest.mark.needs("llvm-ar", "llvm-nm")
def test_our_archive_has_the_members_and_the_index_of_llvm_ars():
    found = sample()
    (step,) = (step for step in found.build.steps if step.is_archive)
    command = archive_command(step)
    said(found, *(word.replace(step.output, "theirs.a") for word in command))
    ours, theirs = (said(found, "llvm-nm", "--print-armap", a) for a in (step.output, "theirs.a"))
    assert ours == theirs.replace("theirs.a", step.output)
    assert "_spare in spare.o" in ours
