"""What the model reads in COFF objects and PE images is what LLVM's tools read there."""

import re
import subprocess

import pytest

from linkmodel.pe.abi import DIRECTORY
from linkmodel.pe.library import read_library
from linkmodel.pe.read_coff import read_coff
from linkmodel.pe.tables import (
    read_base_relocations,
    read_delay_imports,
    read_exports,
    read_imports,
)
from linkspec.backends.pe.layout import read_unwind_table
from pe_bench import BOTH, LLD, sample

pytestmark = [BOTH, pytest.mark.needs("llvm-readobj", "llvm-objdump", "llvm-nm")]
NUMBER = r"(0x[0-9A-F]+|-?\d+)"


def llvm(linker, command, name):
    words, folder = [*f"llvm-{command}".split(), name], sample(linker).build.folder
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=True).stdout


def values(text, *keys):
    """A row for each record that has these keys."""
    columns = (re.findall(rf"^ *{key}:? (?:.*\()?{NUMBER}\)?$", text, re.M) for key in keys)
    return [tuple(int(value, 0) for value in row) for row in zip(*columns, strict=True)]


@pytest.mark.parametrize("name", ["main.o", "weak.o", "strong.o"])
def test_objects(linker, name):
    file = read_coff(name, (sample(linker).build.folder / name).read_bytes())
    text = llvm(linker, "readobj --sections", name)
    assert re.findall(r"Name: (\S+)", text) == [section.name for section in file.sections]
    assert values(text, "RawDataSize", r"Characteristics \[") == [
        (s.size, s.flags) for s in file.sections
    ]
    row = r"\[ *(\d+)\]\(sec +(-?\d+)\).*\(scl +(\w+)\).* 0x(\w+) (.*)"
    assert [
        (int(index), int(section), int(storage, 16), int(value, 16), symbol)
        for index, section, storage, value, symbol in re.findall(
            row, llvm(linker, "objdump -t", name)
        )
    ] == [(index, s.section, s.storage, s.value, s.name) for index, s in file.symbols.items()]
    assert re.findall(r"0x(\w+) (IMAGE_\w+) .* \((\d+)\)", llvm(linker, "readobj -r", name)) == [
        (f"{r.offset:X}", r.type.name, str(r.symbol)) for s in file.sections for r in s.relocations
    ]


def test_an_import_library(linker):
    library = read_library("lib.lib", (sample(linker).build.folder / "lib.lib").read_bytes())
    listed = set(re.findall(r" [A-TV-Z] (\S+)$", llvm(linker, "nm", "lib.lib"), re.M))
    slots = {name for name in listed if name.startswith("__imp_")}
    thunks = listed & {name.removeprefix("__imp_") for name in slots}
    assert {name for member in library.members for name in member.names} == slots | thunks


@pytest.mark.parametrize("name", ["lib.dll", "app.exe"])
def test_headers_base_relocations_and_functions(linker, name):
    image = sample(linker).audits[name].image
    text = llvm(linker, "readobj --file-headers", name)
    keys = ("AddressOfEntryPoint", "ImageBase", "SizeOfImage", "SizeOfHeaders", "Subsystem")
    assert values(text, *keys) == [
        (image.entry, image.base, image.size, image.headers_size, image.subsystem)
    ]
    ((start, size),) = values(text, "IATRVA", "IATSize")
    assert range(start, start + size) == image.directory(DIRECTORY.IAT)
    text = llvm(linker, "readobj --sections", name)
    assert values(text, "VirtualAddress", "VirtualSize", r"Characteristics \[") == [
        (s.address, s.size, s.flags) for s in image.segments
    ]
    listed = re.findall(
        r"Type: (DIR64|HIGHLOW)\s+Address: (\w+)", llvm(linker, "readobj --coff-basereloc", name)
    )
    assert [(int(at, 0), kind) for kind, at in listed] == [
        (at, kind.name) for at, kind in read_base_relocations(image)
    ]
    rows = values(
        llvm(linker, "readobj --unwind", name), "StartAddress", "EndAddress", "UnwindInfoAddress"
    )
    assert rows
    assert [tuple(at - image.base for at in row) for row in rows] == read_unwind_table(image)


def test_imports(linker):
    image, theirs = sample(linker).audits["app.exe"].image, []
    for block in re.split(
        r"^(?=\w*Import \{)", llvm(linker, "readobj --coff-imports", "app.exe"), flags=re.M
    )[1:]:
        ((table,),), dll = (
            values(block, "ImportAddressTable(?:RVA)?"),
            re.search(r"Name: (\S+)", block)[1],
        )
        for n, (name, number) in enumerate(re.findall(r"Symbol: (\S*) \((\d+)\)", block)):
            theirs.append((table + 8 * n, dll, name or int(number), block.startswith("Delay")))
    ours = [
        slot for each in (*read_imports(image), *read_delay_imports(image)) for slot in each.slots
    ]
    assert ours == theirs
    assert any(slot.is_delayed for slot in ours) == (linker == LLD)  # GNU ld lists none.


def test_exports(linker):
    table = read_exports(sample(linker).audits["lib.dll"].image)
    text = llvm(linker, "objdump -p", "lib.dll").partition("Export Table:")[2]
    row = r"^ +(\d+) +(?:(0x\w+)|) *(\w*)(?: \(forwarded to (\S+)\))?$"
    names = {ordinal: name for name, ordinal in table.names}
    assert f"DLL name: {table.dll}" in text
    assert [
        (int(ordinal), name, forward or int(address, 0))
        for ordinal, address, name, forward in re.findall(row, text, re.M)
        if address or forward
    ] == [(n, names.get(n, ""), e.forward or e.address) for n, e in table.entries.items()]


def test_where_the_audit_says_that_calls_and_loads_lead(linker):
    audit = sample(linker).audits["app.exe"]
    text, base = llvm(linker, "objdump -d", "app.exe"), audit.image.base
    ends = {
        int(at, 16) + len(code.split()) - base: int(target, 16) - base
        for at, code, target in re.findall(
            r"^ *(\w+): ([0-9a-f ]+)\t.*\s0x(\w+)(?: <.*)?$", text, re.M
        )
    }
    relative = [site for site in audit.sites if site.reference.relocation.type.beyond]
    assert len(relative) > 10
    for site in relative:
        assert ends[site.place + 4] == int(site.chain.split()[0], 16), site
