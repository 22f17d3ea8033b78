import random
import shutil
import subprocess

import pytest
import yaml

from linkspec.backends.elf.backend import BACKEND
from linkspec.spec.format import FileFacts
from spec_bench import linked
from workshop import LINKERS

SPEC = """
sources:
  api.map: |
    V1 { global: get; table; depth; local: *; };
    V2 { } V1;
  lib.c: |
    int table[3] = {1, 2, 3};
    __thread int depth = 1;
    static int own = 4;
    int *pointer = &own, *second = &table[1];
    __attribute__((visibility("hidden"))) int detail(void) { return *pointer; }
    int get(void) { return detail(); }
    int old(void) { return 0; }
    __asm__(".symver old, past@V2");
  idle.c: int idle;
  main.c: |
    #define TEXT "a motto"
    extern int table[3];
    int get(void);
    const char motto[] = TEXT;
    __attribute__((weak, aligned(16))) long spare = 1;
    static int calls;
    int main(void) { return get() + table[2] + calls++; }
  kinds.s: |
    .globl number
    number = 5
    .comm shared, 24, 8
    .section .note.GNU-stack, "", @progbits
link:
  libk.a: kinds.o idle.o
  libx.so: -shared -soname libx.so.1 --version-script api.map lib.o
  sub/libidle.so: -shared idle.o
  app: -z now -z relro --enable-new-dtags -rpath /own main.o libx.so -Lsub -lidle
expect: {main.i: {contains: x}}
"""

# A file, a key, what is true, and statements that differ from it in one way each.
STATEMENTS = [
    ("main.i", "contains", "a motto", "TEXT", "[a motto, TEXT]"),
    ("main.i", "lacks", "TEXT", "a motto", "{hex: 61 20 6d}"),
    ("app", "contains", "{hex: 7f454c46}", "{hex: 7f454c47}"),
    ("main.o", "header", "{type: rel, machine: x86_64}", "{type: exec}", "{machine: aarch64}"),
    ("main.o", "header", "{entry: 0}", "{entry: 1}", "{entry: main}"),
    ("app", "header", "{type: exec, entry: _start}", "{entry: main}", "{entry: nobody}"),
    ("main.o", "sections", "{.data: present, .x: absent}", "{.data: absent}", "{.x: present}"),
    ("main.o", "sections", "{.data: {size: 8}}", "{.data: {size: 0}}", "{.x: {size: 0}}"),
    ("main.o", "sections", "{.bss: {type: nobits}}", "{.bss: {type: progbits}}"),
    ("main.o", "sections", "{.bss: {flags: AW}}", "{.bss: {flags: W}}", "{.bss: {flags: WAX}}"),
    ("main.o", "sections", "{.comment: {flags: MS}}", "{.comment: {flags: ''}}"),
    ("main.o", "sections", "{.data: {align: 16}}", "{.data: {align: 8}}"),
    ("main.o", "sections", "{.rodata: {contains: motto}}", "{.data: {contains: motto}}"),
    ("app", "sections", "{.text: {flags: AX}}", "{.text: {flags: A}}", "{.text: absent}"),
    ("main.o", "symbols", "{get: present, x: absent}", "{get: absent}", "{x: present}"),
    ("main.o", "symbols", "{spare: {bind: weak}}", "{spare: {bind: global}}", "{x: {size: 0}}"),
    ("main.o", "symbols", "{main: {type: func}}", "{main: {type: object}}"),
    ("main.o", "symbols", "{motto: {size: 8}}", "{motto: {size: 0}}"),
    ("main.o", "symbols", "{get: {section: undefined}}", "{main: {section: undefined}}"),
    ("main.o", "symbols", "{spare: {section: .data}}", "{spare: {section: .bss}}"),
    ("lib.o", "symbols", "{detail: {visibility: hidden}}", "{detail: {visibility: default}}"),
    ("lib.o", "symbols", "{detail: {bind: global}}", "{detail: {bind: local}}"),
    ("kinds.o", "symbols", "{number: {section: absolute}}", "{number: {section: common}}"),
    ("kinds.o", "symbols", "{shared: {value: 8}}", "{shared: {value: 0}}"),
    ("libk.a", "symbols", "{idle: {size: 4}, shared: {section: common}}", "{idle: absent}"),
    ("app", "symbols", "{get@V1: {section: undefined}}", "{get@V2: present}", "{get: absent}"),
    ("app", "symbols", "{main: {bind: global}}", "{main: {bind: weak}}", "{x: {bind: local}}"),
    ("app", "symbols", "{main: {section: .text}}", "{main: {visibility: hidden}}"),
    ("libx.so", "symbols", "{table: {section: .data}}", "{table: {section: .text}}"),
    ("libx.so", "symbols", "{detail: {bind: local}}", "{get: {bind: local}}"),
    ("libx.so", "symbols", "{detail: {bind: global}}", "{detail: {bind: weak}}"),
    ("libx.so", "symbols", "{detail: {visibility: hidden}}", "{detail: {visibility: protected}}"),
    (
        *("main.o", "relocations"),
        "[{section: .text, type: R_X86_64_PLT32, symbol: get, addend: -4}]",
        "[{section: .data, symbol: get}]",
        "[{type: R_X86_64_PC32, symbol: get}]",
        "[{type: R_X86_64_PLT32, symbol: table}]",
        "[{symbol: get, addend: 0}]",
    ),
    ("main.o", "relocations", "[{symbol: x, absent: true}]", "[{symbol: .bss, absent: true}]"),
    ("idle.o", "relocations", "[{absent: true}]", "[{section: .bss}]"),
    (
        *("libx.so", "relocations"),
        "[{section: .data, type: R_X86_64_64, symbol: table, addend: 4}]",
        "[{section: .text, symbol: table}]",
        "[{type: R_X86_64_COPY}]",
        "[{symbol: detail}]",
        "[{symbol: table, addend: 0}]",
        "[{absent: true}]",
    ),
    ("app", "relocations", "[{type: R_X86_64_JUMP_SLOT, symbol: get}]", "[{symbol: main}]"),
    (
        *("app", "needed", "[libx.so.1, libidle.so]"),
        *("[]", "[libx.so.1]", "[libidle.so, libx.so.1]", "[libx.so.1, libidle.so, liby.so]"),
    ),
    ("app", "needed", "[libx.so, sub/libidle.so]", "[libx.so.2, libidle.so]"),
    ("libx.so", "needed", "[]", "[libidle.so]"),
    ("libx.so", "exports", "{get: true, detail: false}", "{get: false}", "{detail: true}"),
    ("libx.so", "exports", "{get: '@@V1'}", "{get: '@V1'}", "{get: '@@V2'}", "{x: '@@V1'}"),
    ("app", "exports", "{table: true, get: false}", "{get: true}"),
    ("app", "segments", "[{type: interp}]", "[{type: tls}]", "[{type: interp, absent: true}]"),
    ("app", "segments", "[{holds: main, flags: XR}]", "[{holds: main, flags: R}]"),
    ("app", "segments", "[{holds: motto, without: W}]", "[{holds: spare, without: W}]"),
    ("app", "segments", "[{holds: [.data, spare]}]", "[{holds: [.text, spare]}]"),
    ("app", "segments", "[{holds: .comment, absent: true}]", "[{holds: x, absent: true}]"),
    ("app", "segments", "[{holds: get, absent: true}]", "[{holds: get}]"),
    ("libx.so", "segments", "[{type: tls, holds: [depth, .tdata]}]", "[{type: tls, holds: get}]"),
    ("app", "dynamic", "{bind_now: present}", "{bind_now: absent}", "{textrel: present}"),
    ("app", "dynamic", "{runpath: /own, needed: libidle.so}", "{runpath: /o}", "{rpath: /own}"),
    ("app", "dynamic", "{flags_1: now}", "{flags_1: now nodelete}"),
    ("libx.so", "dynamic", "{soname: libx.so.1, symbolic: absent}", "{soname: libx.so}"),
]


def check(folder, name, key, text):
    facts = FileFacts.model_validate({key: yaml.load(text, yaml.BaseLoader)})
    return BACKEND.check_file(name, facts, folder)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return linked(SPEC, tmp_path_factory.mktemp("facts")).folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


@pytest.mark.parametrize("linker", LINKERS)
def test_true_statements_hold_and_false_ones_are_found(tmp_path, linker):
    linked(SPEC, tmp_path, linker=linker)
    for name, key, true, *false in STATEMENTS:
        seen = check(tmp_path, name, key, true)
        assert (seen.findings, seen.unchecked_facts) == ([], []), (name, key, true)
        for text in false:
            findings = check(tmp_path, name, key, text).findings
            assert len(findings) == 1, (name, key, text)
            assert findings[0].fact.startswith(f"{name}.{key}")


def test_a_finding_says_what_was_there(built):
    (finding,) = check(built, "main.o", "symbols", "{spare: {bind: global, size: 8}}").findings
    assert finding.message == "main.o has a symbol spare with bind weak, not global"
    assert (finding.rule, finding.fact) == ("object.symbols", "main.o.symbols.spare")


def drop_section_headers(path):
    data = bytearray(path.read_bytes())
    data[0x28:0x30], data[0x3C:0x40] = bytes(8), bytes(4)
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("key", "text", "outcome"),
    [
        ("sections", "{.text: {flags: AX}}", "unchecked"),
        ("sections", "{.text: absent}", "unchecked"),
        ("symbols", "{detail: absent}", "unchecked"),
        ("symbols", "{detail: {type: func}}", "unchecked"),
        ("symbols", "{get: {section: .text}}", "unchecked"),
        ("symbols", "{get: {section: .text, type: object}}", "false"),
        ("symbols", "{get: {section: undefined}}", "false"),
        ("symbols", "{get: absent}", "false"),
        ("symbols", "{get: {type: func}}", "true"),
        ("relocations", "[{symbol: table, section: .data}]", "unchecked"),
        ("relocations", "[{symbol: get, section: .data}]", "false"),
        ("relocations", "[{symbol: table}]", "true"),
        ("segments", "[{holds: .text, absent: true}]", "unchecked"),
        ("segments", "[{holds: get, flags: RX}]", "true"),
        ("exports", "{get: '@@V1'}", "true"),
    ],
)
def test_without_section_headers(folder, key, text, outcome):
    drop_section_headers(folder / "libx.so")
    seen = check(folder, "libx.so", key, text)
    assert len(seen.findings) == (outcome == "false")
    assert len(seen.unchecked_facts) == (outcome == "unchecked")


@pytest.mark.parametrize(
    ("strip", "text"),
    [("-s", "{main: absent}"), ("-s", "{main: present}"), ("-x", "{calls: {bind: local}}")],
)
def test_a_stripped_name_is_unchecked(folder, strip, text):
    subprocess.run(["strip", strip, folder / "app"], check=True)
    seen = check(folder, "app", "symbols", text)
    assert (seen.findings, len(seen.unchecked_facts)) == ([], 1)


def test_a_static_programs_ifunc_relocation_is_seen(tmp_path):
    text = """
        sources:
          main.c: |
            static void *pick(void) { return 0; }
            int work(void) __attribute__((ifunc("pick")));
            int main(void) { return work(); }
    """
    linked(text, tmp_path)
    assert not check(tmp_path, "app", "relocations", "[{type: R_X86_64_IRELATIVE}]").findings
    assert check(tmp_path, "app", "relocations", "[{absent: true}]").findings


@pytest.mark.needs("ld.lld")
def test_a_packed_relocation_is_seen(tmp_path):
    text = """
        sources: {x.c: 'static int own; int *pointer = &own;'}
        link: {libx.so: -shared --pack-dyn-relocs=relr x.o}
    """
    linked(text, tmp_path, linker="ld.lld")
    assert not check(tmp_path, "libx.so", "relocations", "[{type: R_X86_64_RELATIVE}]").findings


@pytest.mark.parametrize("garbage", [None, b"", b"\x7fELF", b"text" * 99, b"!<arch>\n"])
def test_nothing_is_true_of_garbage(folder, garbage):
    (folder / "app").unlink()
    if garbage is not None:
        (folder / "app").write_bytes(garbage)
    for name, key, true, *_ in STATEMENTS:
        if name == "app" and key != "contains":
            assert check(folder, name, key, true).findings, (key, true)


@pytest.mark.parametrize("name", ["app", "libx.so", "main.o", "libk.a"])
def test_damage_never_raises(folder, name):
    sound = (folder / name).read_bytes()
    places = [at for at in range(len(sound)) if any(sound[at - at % 8 :][:8])]
    chance = random.Random(name)
    found = 0
    for _ in range(40):
        data = bytearray(sound)
        for at in chance.sample(places, 12):
            data[at] = chance.choice([0, 1, 0x7F, 0xFF, chance.randrange(256)])
        (folder / name).write_bytes(data)
        found += sum(len(check(folder, *row[:3]).findings) for row in STATEMENTS if row[0] == name)
    assert found
