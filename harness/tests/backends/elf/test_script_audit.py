"""The audit of scripted links. A wrong linker is GNU ld, given a slightly different script."""

import shlex
from functools import reduce

import pytest

from auditing import audit as audit_command
from bench import script as script_file
from linkmodel.formats.elf.abi import DT, PF, PT
from linkmodel.formats.elf.elf_class import ELF64
from linkmodel.link.emit.phases import link_output
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code
from patching import Patch
from reasons import notes_of
from scripted import FIRMWARE, HOSTED, HOSTED_MAIN, build_firmware

SOUND = [
    "model",
    *(pytest.param(name, marks=pytest.mark.needs(name)) for name in ("ld.bfd", "ld.lld-22")),
]


def link(shop, linker, arguments):
    plan = shop.plan(arguments)
    if linker == "model":
        (shop / "app").write_bytes(link_output(plan))
        (shop / "app").chmod(0o755)
    else:
        shop.run(f"{linker} {arguments}")
    return audit_output(plan, (shop / "app").read_bytes())


def audit_wrong(shop, right, wrong, options="", script=FIRMWARE):
    assert right in script
    arguments = f"{options} {build_firmware(shop, script)}"
    plan = shop.plan(arguments)
    shop.write({"app.ld": script.replace(right, wrong)})
    shop.run(f"ld {arguments}")
    return audit_output(plan, (shop / "app").read_bytes())


@pytest.mark.parametrize("options", ["", "--gc-sections", "-s"])
@pytest.mark.parametrize("linker", SOUND)
def test_a_right_link_draws_no_finding(shop, linker, options):
    audit = link(shop, linker, f"{options} {build_firmware(shop)}")
    assert (audit.findings, dict(audit.unchecked)) == ([], {})
    assert shop.run("./app", check=False).returncode == 42


@pytest.mark.needs("ld.lld-22")
def test_an_orphan_that_enlarges_the_tls_segment_is_not_blamed(shop):
    source = """.globl main; main: mov v@gottpoff(%rip), %rax; ret
        .section .tdata, "awT"; v: .byte 1; .section .orphan, "aw"; .quad 2"""
    shop.compile({"main.s": source})
    script = """ENTRY(main) PHDRS { code PT_LOAD; data PT_LOAD; tls PT_TLS; } SECTIONS {
      .text 0x400000 : { *(.text) } :code
      .tdata 0x500000 : { *(.tdata) } :data :tls
    }"""
    shop.write({"app.ld": script})
    audit = link(shop, "ld.lld-22", "-T app.ld main.o -o app")
    assert audit.findings == []
    assert any("not thread-local" in reason.message for reason in audit.reasons)


EMPTY_DATA = """ENTRY(main) SECTIONS {
  .text 0x400000 + SIZEOF_HEADERS : { *(.text) }
  .data 0x600000 : { data_start = .; *(.data) }
  .bss : { *(.bss) }
}"""


@pytest.mark.parametrize(("options", "is_allowed"), [("--gc-sections", True), ("", False)])
def test_a_collected_section_that_keeps_a_symbol_need_not_move_the_counter(
    shop, options, is_allowed
):
    shop.compile({"main.s": ".globl main; main: lea v(%rip), %rax; ret; .bss; v: .zero 8"})
    shop.write({"app.ld": EMPTY_DATA})
    shop.run("ld --gc-sections -T app.ld main.o -o app")
    plan = shop.plan(f"{options} -T app.ld main.o -o app")
    assert (audit_output(plan, (shop / "app").read_bytes()).findings == []) == is_allowed
    shop.write({"app.ld": EMPTY_DATA.replace(".bss :", ".bss 0x500000 :")})
    shop.run(f"ld {options} -T app.ld main.o -o app")
    assert audit_output(plan, (shop / "app").read_bytes()).findings


@pytest.mark.parametrize(
    ("linker", "kind", "base"),
    [
        ("model", "-no-pie", "0x400000"),
        ("model", "-pie", "0"),
        ("ld", "-pie", "0"),
        pytest.param("ld.lld-22", "-pie", "0", marks=pytest.mark.needs("ld.lld-22")),
        pytest.param("model", "-static", "0x400000", marks=pytest.mark.campaign),
        pytest.param("ld", "-static", "0x400000", marks=pytest.mark.campaign),
    ],
)
def test_a_program_with_libc(shop, linker, kind, base):
    shop.compile({"main.c": HOSTED_MAIN}, "-fPIE -g")
    shop.write({"app.ld": HOSTED % base})
    said = shop.run(
        f"gcc -### -fno-use-linker-plugin {kind} main.o -Wl,-z,norelro -T app.ld -o app"
    )
    (line,) = (line for line in said.stderr.splitlines() if "collect2" in line and "app.ld" in line)
    assert link(shop, linker, shlex.join(shlex.split(line)[1:])).findings == []
    assert shop.run("./app").stdout == "42\n"


@pytest.mark.parametrize(
    ("right", "wrong", "rule", "words"),
    [
        ("ENTRY(_start)", "ENTRY(main)", "structure.entry", "not _start"),
        ("ORIGIN = 0x400000", "ORIGIN = 0x401000", "script.memory", "start of .text"),
        (": ALIGN(0x1000)", ": ALIGN(0x10)", "script.memory", "should be at 0x401000"),
        (".rodata :", ".rodata 0x401800 :", "script.memory", "start of .rodata"),
        ("0x602000", "0x602100", "script.address", "should be at 0x602000"),
        ("SORT(.item.*)", ".item.*", "script.sort", "main.o:.item.a is at"),
        ("last = .; KEEP(*(.hook))", "KEEP(*(.hook)) last = .;", "script.assignment", "last"),
        ("  .items :", "  .others :", "script.placement", "no section .items"),
        ("*(.bss) *(COMMON)", "*(COMMON) *(.bss)", "script.placement", "main.o:.bss is at"),
        ("*(COMMON) bss_end = .;", "bss_end = .; *(COMMON)", "script.assignment", "bss_end"),
        ("*(.text .text.*)", "*(.text .rodata.*)", "script.placement", "outside .rodata"),
        ("unused = .;", "unused = . - 1;", "script.assignment", "unused, in .symtab"),
        ("unused = .;", "unused = .; . += 4;", "script.location-counter", "end of .data"),
        ("LONG(0x01020304)", "LONG(0x01020305)", "script.data", "holds 0x1020305"),
        ("AT(0x480000)", "AT(0x481000)", "script.load-address", "should be at 0x480000"),
        ("= LOADADDR(.data)", "= ADDR(.data)", "script.assignment", "data_load, where it is used"),
        ("+ LENGTH(ram)", "+ LENGTH(rom)", "table.symbols", "top has value"),
        (" (NOLOAD)", "", "script.noload", "main.o:.scratch is loaded"),
        ("*(.junk) ", "", "script.discard", "the output has a section .junk"),
        ("*(.text .text.*)", "*(.text .junk)", "script.discard", "its bytes are at"),
    ],
)
def test_a_departure_from_the_script_is_found(shop, right, wrong, rule, words):
    findings = audit_wrong(shop, right, wrong).findings
    assert [f for f in findings if f.rule == rule and words in f.message], findings


def test_a_section_that_keep_did_not_save(shop):
    findings = audit_wrong(shop, "KEEP(*(.hook))", "*(.hook)", "--gc-sections").findings
    assert any("main.o:.hook" in f.message and "not in the output" in f.message for f in findings)


@pytest.mark.parametrize(
    ("lax", "strict", "rule"),
    [
        ("< 0x100,", "< 0x10,", "script.assert"),
        ("LENGTH = 64K", "LENGTH = 0x1040", "script.memory"),
    ],
)
def test_a_refusal_that_only_the_layout_shows_is_missed(shop, lax, strict, rule):
    script = FIRMWARE.replace(lax, strict)
    audit = audit_wrong(shop, strict, lax, script=script)
    assert [(f.rule, "should have been refused" in f.message) for f in audit.findings] == [
        (rule, True)
    ]


def test_what_the_linker_may_choose_is_reported(shop):
    notes = "\n".join(notes_of(link(shop, "ld", build_firmware(shop))))
    assert "the value of text_end" in notes  # It follows merged strings.
    assert "the value of bss_end" not in notes


def test_a_bare_metal_image_is_not_held_to_the_rules_of_a_loader(shop):
    script = "first = 0; last = 0; top = 0; data_load = 0; SECTIONS { .text : { *(.text) } }"
    audit = link(shop, "ld", build_firmware(shop, script))
    assert audit.findings == []
    assert not [note for note in notes_of(audit) if "exemption" in note]


def test_unwind_records_survive_collection_only_if_they_are_kept(shop):
    kept = "} > rom .eh_frame : { KEEP(*(.eh_frame)) } > rom\n  .data"
    script = FIRMWARE.replace("} > rom\n  .data", kept)
    lax = script.replace("KEEP(*(.eh_frame))", "*(.eh_frame)")
    assert link(shop, "ld", f"--gc-sections {build_firmware(shop, lax)}").findings == []
    findings = audit_wrong(shop, script, lax, "--gc-sections", script).findings
    assert [finding.rule for finding in findings] == ["unwind.frames"]


@pytest.mark.parametrize(("refused", "verdict"), [("-T", "skip"), ("app.ld", "fail")])
def test_a_linker_without_scripts_is_not_judged_by_one(shop, refused, verdict):
    arguments = build_firmware(shop)
    linker = script_file(shop, f'case "$*" in *{refused}*) exit 1;; esac; exec ld "$@"')
    assert audit_command(shop, f"--linker {linker} -- ld {arguments}").verdicts == {"app": verdict}


def test_the_bounds_of_whole_sections(shop):
    source = """extern int __start_set[], __stop_set[];
    __attribute__((section("set"))) int entry = 0x12345678;
    __attribute__((constructor)) int main(void) { return __stop_set - __start_set; }"""
    script = "SECTIONS { . = 0x1000; set : { *(set) } .init_array : { *(.init_array) } }"
    shop.compile({"main.c": source}, "-fPIE")
    shop.write({"app.ld": script})
    arguments = "-pie -T app.ld start.o main.o -o app"
    plan = shop.plan(arguments)
    assert link(shop, "ld", arguments).findings == []
    shop.write({"app.ld": script.replace("set : {", "__stop_set = . + 8; set : {")})
    shop.run(f"ld {arguments}")
    size = ELF64.dyn.pack(DT.INIT_ARRAYSZ, 8)
    data = (shop / "app").read_bytes().replace(size, ELF64.dyn.pack(DT.INIT_ARRAYSZ, 0))
    rules = {finding.rule for finding in audit_output(plan, data).findings}
    assert rules >= {"layout.start-stop", "layout.init-order"}


@pytest.mark.needs("ld.lld-22")
def test_a_section_in_no_segment_has_no_load_address(shop):
    parts = '.globl _start; _start: ret; .section .one,"a"; .quad 71; .section .two,"a"; .quad 72'
    shop.compile({"parts.s": parts})
    script = """PHDRS { all PT_LOAD AT(0x2000); } SECTIONS {
        .text 0x8000 : { *(.text) } :all .one : { *(.one) } :NONE .two : { *(.two) } :all }"""
    shop.write({"app.ld": script})
    assert link(shop, "ld.lld-22", "-T app.ld parts.o -o app").findings == []


@pytest.mark.parametrize("linker", SOUND)
def test_a_segment_may_not_run_far_past_the_room_that_a_script_asks_for(shop, linker):
    script = "SECTIONS { .text 0x400000 : { *(.text) } .heap 0x800000 : { *(.bss) . += 64M; } }"
    shop.compile({"main.c": "int zero; int main(void) { return zero; }"})
    shop.write({"app.ld": script})
    arguments = "-T app.ld start.o main.o -o app"
    assert link(shop, linker, arguments).findings == []

    patch = Patch((shop / "app").read_bytes())
    heap = next(s for s in shop.image("app").segments if s.type == PT.LOAD and s.memsz >> 26)
    patch.segment(heap, memsz=1 << 40)
    (finding,) = audit_output(shop.plan(arguments), bytes(patch.data)).findings
    assert "bytes of zeros" in finding.message

    patch.header(shoff=0, shnum=0, shstrndx=0)
    reasons = audit_output(shop.plan(arguments), bytes(patch.data)).reasons
    assert (Code.UNCHECKED_TABLE, "p_memsz") in [(each.code, each.subject) for each in reasons]


@pytest.mark.parametrize("linker", SOUND)
def test_a_segment_without_flags_still_needs_those_of_its_sections(shop, linker):
    script = """PHDRS { code PT_LOAD FLAGS(5); data PT_LOAD; } SECTIONS {
        .text 0x400000 : { *(.text) } :code .data 0x800000 : { *(.data) } :data }"""
    shop.compile({"parts.s": ".globl _start; _start: ret; .data; .quad 0x5151"})
    shop.write({"app.ld": script})
    arguments = "-T app.ld parts.o -o app"
    assert link(shop, linker, arguments).findings == []

    patch = Patch((shop / "app").read_bytes())
    patch.segment(shop.image("app").load_at(0x800000), flags=PF.R)
    (finding,) = audit_output(shop.plan(arguments), bytes(patch.data)).findings
    assert (finding.rule, "too few for .data" in finding.message) == ("script.segments", True)


def test_the_padding_of_a_flat_image_is_counted_as_free(shop):
    script = "SECTIONS { .text 0x1000 : { *(.text) } .data 0x1100 : { *(.data) } }"
    shop.compile({"parts.s": ".globl _start; _start: ret; .data; .quad 0x5151"})
    shop.write({"app.ld": script})
    account = link(shop, "ld", "--oformat binary -T app.ld parts.o -o app").account
    assert (account.checked, sum(account.free.values()), account.unchecked) == (9, 0xFF, 0)


AFTER_STRINGS = """ENTRY(main) SECTIONS {
  .text 0x400000 : { *(.text) }
  .rodata 0x500000 : { *(.rodata.str*) . = ALIGN(32); *(.rodata.late) *(.last) } =0x11223344
}"""
TEXT_AND_WORD = """.globl main; main: lea text(%rip), %rax; lea last(%rip), %rdx; ret
    .section .last, "a"; last: .quad 0x5152535455565758
    .section .rodata.str1.1, "aMS", @progbits, 1; text: .asciz "hello"
"""
LATE_STRINGS = '.section .rodata.late, "aMS", @progbits, 2; .short 0x7071, 0'


@pytest.mark.parametrize("unused", ["", '.asciz "unused"', LATE_STRINGS])
@pytest.mark.parametrize("linker", SOUND)
def test_a_gap_with_open_bounds_must_repeat_the_fill(shop, linker, unused):
    shop.compile({"main.s": TEXT_AND_WORD + unused})
    shop.write({"app.ld": AFTER_STRINGS})
    arguments = "-T app.ld main.o -o app"
    audit = link(shop, linker, arguments)
    assert (audit.findings, audit.account.unchecked_loaded) == ([], 0)
    data, plan = (shop / "app").read_bytes(), shop.plan(arguments)
    swapped = data.replace(bytes.fromhex("11223344"), bytes.fromhex("11332244"))
    assert audit_output(plan, swapped).account.unchecked_loaded


@pytest.mark.parametrize("flags", ['"a"', '"ax"'])
def test_zeros_or_no_ops_in_place_of_the_fill_do_not_pass(shop, flags):
    shop.compile({"main.s": TEXT_AND_WORD.replace('"a"', flags)})
    shop.write({"app.ld": AFTER_STRINGS, "bare.ld": AFTER_STRINGS.replace("=0x11223344", "")})
    shop.run("ld -T bare.ld main.o -o app")
    audit = audit_output(shop.plan("-T app.ld main.o -o app"), (shop / "app").read_bytes())
    assert "fills with something else" in audit.account.ranges[0].why


SPILLING = """ENTRY(main)
MEMORY { rom : ORIGIN = 0x400000, LENGTH = 4K  small : ORIGIN = 0x500000, LENGTH = 4
         large : ORIGIN = 0x600000, LENGTH = 4K  other : ORIGIN = 0x700000, LENGTH = 4K }
SECTIONS {
  .text : { *(.text) } >rom
  .first : SUBALIGN(1) { *(.head) *(.big) *(.words) } >small
  .second : SUBALIGN(16) { BYTE(1) *(.big) } >large
  .third : SUBALIGN(1) { BYTE(2) *(.words) } >large
  .fourth : SUBALIGN(1) { BYTE(3) } >other
}"""


@pytest.mark.needs("ld.lld-22")
@pytest.mark.parametrize(
    "changes",
    [{"SUBALIGN(16)": "SUBALIGN(8)"}, {"BYTE(2) *(.words)": "BYTE(2)", "(3)": "(3) *(.words)"}],
)
def test_a_section_spills_only_to_its_own_rules_and_takes_their_subalign(shop, changes):
    source = """.globl main; main: lea big(%rip), %rax; lea word(%rip), %rdx; ret
        .section .head, "a"; .short 0x5151
        .section .big, "a"; big: .quad 0x5152535455565758
        .section .words, "aMS", @progbits, 1; word: .asciz "spilled" """
    shop.compile({"main.s": source})
    shop.write({"app.ld": SPILLING})
    arguments = "--enable-non-contiguous-regions -T app.ld main.o -o app"
    audit, plan = link(shop, "ld.lld-22", arguments), shop.plan(arguments)
    assert (audit.findings, dict(audit.unchecked), plan.unknowns) == ([], {}, ())
    shop.write({"app.ld": reduce(lambda text, c: text.replace(*c), changes.items(), SPILLING)})
    shop.run(f"ld.lld-22 {arguments}")
    assert audit_output(plan, (shop / "app").read_bytes()).findings
