"""Debug sections: their part in the account of bytes, and their compression."""

import pytest

from audited import link
from linkmodel.formats.elf.compressed import ELFCOMPRESS_ZSTD, deflate, inflate, method_of
from linkmodel.formats.elf.elf_class import ELF64
from linkmodel.formats.errors import FormatError
from linkspec.backends.elf.audit import ownership
from linkspec.backends.elf.audit.output import audit_output
from patching import Patch, assert_found, plus
from reasons import notes_of

ZSTD = "--compress-debug-sections=zstd"
FIELDS = " ".join(f"int member_{n};" for n in range(60))
SOURCES = {name + ".c": f"struct {{ {FIELDS} }} {name};" for name in "ab"}


def unchecked_sections(plan, data, monkeypatch):
    monkeypatch.setattr(ownership, "_MOST_RANGES", 1000)
    monkeypatch.setattr(ownership, "_MOST_UNLOADED", 1 << 30)
    audit = audit_output(plan, data)
    assert audit.findings == []
    return {
        section.name
        for section in Patch(data).elf.sections
        for each in audit.account.ranges
        if each.offset < section.offset + section.size and section.offset < each.offset + each.size
        if section.name.startswith(".debug_")
    }


@pytest.mark.parametrize("kind", ["-shared", "-r"])
@pytest.mark.needs("ld.lld-22")
@pytest.mark.parametrize("linker", ["ld", "ld.lld-22", "ld.linkspec"])
def test_zstd_is_read_and_written(shop, monkeypatch, linker, kind):
    shop.compile(SOURCES, f"-g -Wa,{ZSTD}")
    plan, data = link(shop, linker, f"{kind} a.o b.o {ZSTD}")
    for name in ("a.o", "app"):
        info = next(s for s in shop.elf(name).sections if s.name == ".debug_info")
        assert method_of(ELF64, info.data) == ELFCOMPRESS_ZSTD
    assert unchecked_sections(plan, data, monkeypatch) == set()
    assert shop.run("readelf --debug-dump=info app").stdout.count("member_59") == 2


@pytest.mark.parametrize("option", ["", ZSTD])
def test_a_field_that_is_not_judged_stays_unchecked(shop, monkeypatch, option):
    dropped = "int main(void) { return 0; } int unused(void) { return 1; }"
    shop.compile({"a.c": SOURCES["a.c"] + dropped}, "-g -ffunction-sections")
    plan, data = link(shop, "ld", f"start.o a.o --gc-sections {option}")
    names = unchecked_sections(plan, data, monkeypatch)
    assert ".debug_info" in names
    assert not {".debug_abbrev", ".debug_str"} & names


def test_faults_under_zstd_are_found(shop):
    shop.compile(SOURCES, "-g")
    plan, data = link(shop, "ld", f"-shared a.o b.o {ZSTD}")
    assert "unchecked" not in " ".join(notes_of(audit_output(plan, data)))

    def findings(patch):
        return audit_output(plan, bytes(patch.data)).findings

    assert_found(findings(Patch(data).poke(".debug_info", 24, 0)), "table.unloaded", "decompress")
    assert_found(findings(Patch(data).poke(".debug_info", 8, plus(1))), "table.unloaded", "size")
    _, zlib = link(shop, "ld", "-shared a.o b.o --compress-debug-sections=zlib")
    assert_found(findings(Patch(zlib)), "structure.options", "ch_type 1")
    _, gnu = link(shop, "ld", "-shared a.o b.o --compress-debug-sections=zlib-gnu")
    assert_found(findings(Patch(gnu)), "structure.options", "as for zlib-gnu")
    shop.compile({"b.c": SOURCES["b.c"].replace("int", "char")}, "-g")
    _, other = link(shop, "ld", f"-shared a.o b.o {ZSTD}")
    assert_found(findings(Patch(other)), "table.unloaded", "lacks b.o")


def test_a_stream_may_have_several_frames_and_may_not_be_cut():
    first, second = (deflate(ELF64, ELFCOMPRESS_ZSTD, bytearray(b * 50), 1) for b in (b"a", b"b"))
    packed = ELF64.chdr.pack(ELFCOMPRESS_ZSTD, 100, 1) + first[24:] + second[24:]
    assert inflate(ELF64, "x", packed) == (b"a" * 50 + b"b" * 50, 1)
    with pytest.raises(FormatError, match="cannot be decompressed"):
        inflate(ELF64, "x", packed[:-2])
