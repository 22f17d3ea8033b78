"""What only Arm has: two states, veneers between them, an unwind index, and newlib firmware."""

import pytest

from audited import dialect_of, patched, rules, text
from crossing import audit_for, compile_for, link_for, on
from firmware import CORES, GCC, PROGRAMS, SCRIPTED, link_firmware, run_firmware
from linkmodel.arch.read import read_elf, read_image
from linkmodel.link.emit.phases import link_output
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Verdict, decide
from patching import Patch, assert_found, plus
from real_programs import SOURCES

CPU, INDEX, PT_ARM_EXIDX = "arm", ".ARM.exidx", 0x7000_0001
LLD = pytest.param("ld.lld-22", marks=pytest.mark.needs("ld.lld-22"))
pytestmark = on(CPU)

STATES = """
    .syntax unified; .arch armv7-a
    .macro function name; .globl \\name; .type \\name, %function; \\name:
    .endm
    .thumb
    function main; movw r1, 0x123
    call: bl in_arm
    jump: b.w in_arm
    .section .text.arm, "ax"; .arm
    function in_arm; movw r1, 0x456; bx lr
    .data
    .word 0x11223344
    pointer: .word main
"""
FRAMES = """
    .syntax unified; .thumb
    .macro function name, number
      .section .text.\\name, "ax"; .balign 4; .globl \\name; .type \\name, %function
      \\name: .fnstart; movw r1, \\number
    .endm
    function main, 0x123; .save {r4, lr}; bl bare; bl long; bl last; .fnend
    function bare, 0x234; bx lr; .cantunwind; .fnend
    function long, 0x345; .personality main; .save {r5, lr}; bx lr
      .handlerdata; .word 0x55667788; .fnend
    function last, 0x456; .save {r6, lr}; bx lr; .fnend
    .data
    .word 0x11223344, __exidx_start, __exidx_end
"""


def verdict(result):
    seen = result.observations()
    return decide(seen.findings, seen.reasons)


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("linker", ["ld", LLD])
def test_each_arrival_in_the_wrong_state_is_found(shop, linker):
    compile_for(shop, CPU, {"main.s": STATES})
    plan, data = link_for(shop, CPU, linker, "start.o main.o")
    image, at = read_image("app", data), {s.name: s.value for s in read_elf("app", data).symbols}
    assert verdict(audit_output(plan, data)) is Verdict.PASS

    def changed(address, code):
        return audit_output(plan, patched(image, address, code))

    def flipped(address, bits):
        return changed(address, bytes([image.read(address, 1)[0] ^ bits]))

    distance = at["in_arm"] - at["jump"] - 4
    assert 0 <= distance < 0x200
    past_the_veneer = b"\x00\xf0" + bytes([distance // 2, 0xB8])
    for result in (
        flipped(at["call"] + 3, 0x10),  # BL for BLX.
        flipped(at["pointer"], 1),
        changed(at["jump"], past_the_veneer),
    ):
        assert verdict(result) is Verdict.FAIL, text(result)
    assert "relocation.interworking" in rules(changed(at["jump"], past_the_veneer))
    assert audit_output(plan, bytes(Patch(data).header(entry=plus(-1)).data)).findings


def test_a_core_with_no_arm_state_gets_no_veneer_in_it(shop):
    code = ".syntax unified; .arch {}; .thumb; .globl _start, far; .type _start, %function\n"
    code += '_start: movs r0, 7; bl far; .section .far, "ax"; .type far, %function; far: bx lr\n'
    shop.write({"v6m.s": code.format("armv6-m"), "v5.s": code.format("armv5t")})
    compile_for(shop, CPU, {}, "v6m.s v5.s -mfloat-abi=soft")
    link = "v6m.o --section-start=.far=0x20000000"
    assert verdict(audit_for(shop, CPU, "ld", link)) is Verdict.PASS
    assert audit_for(shop, CPU, "ld", link, linked_as=link.replace("v6m", "v5")).findings


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_a_veneer_that_is_marked_as_arm_code_is_found(shop, linker):
    compile_for(shop, CPU, {"main.s": STATES})
    plan, data = link_for(shop, CPU, linker, "start.o main.o")
    patch = Patch(data)
    veneer = next(s for s in patch.elf.symbols if s.name.startswith("__") and "in_arm" in s.name)
    mark = next(
        row
        for row, s in enumerate(patch.elf.symbols)
        if (s.name, s.value) == ("$t", veneer.value - 1)
    )
    patch.poke(".symtab", 16 * mark, patch.named(".strtab").data.index(b"$a\0"))
    findings = audit_output(plan, bytes(patch.data)).findings
    assert_found(findings, "table.symbols", "the linker's Thumb code")


@pytest.mark.parametrize("kind", ["", "-r"])
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b"\x06\x0a\x07A", b"\x06\x04\x07A", "Tag_CPU_arch 4, and the inputs need 10"),
        (b"\x06\x0a\x07A", b"\x06\x0a\x07M", "Tag_CPU_arch_profile"),
        (b"\x1c\x01", b"\x1c\x00", "Tag_ABI_VFP_args"),
        (b"aeabi\0\x01", b"aeabi\0\x01\xff", "cannot be read"),
    ],
)
def test_each_wrong_build_attribute_is_found(shop, kind, old, new, words):
    compile_for(shop, CPU, {"main.c": "int main(void) { return 0; }"})
    plan, data = link_for(shop, CPU, "ld", f"{kind} start.o main.o")
    assert not audit_output(plan, data).findings
    at = data.index(old, data.index(b"aeabi\0"))
    wrong = data[:at] + new + data[at + len(new) :]
    assert_found(audit_output(plan, wrong).findings, "table.attributes", words)


OVERLAYS = """
    .syntax unified; .arch armv7-m; .thumb
    .macro function section, name, number
      .section \\section, "ax"; .globl \\name; .type \\name, %function
      \\name: .fnstart; movw r1, \\number
    .endm
    function .text, _start, 0x123; bl one; bl two; .cantunwind; .fnend
    function .one, one, 0x234; .save {r4, lr}; bx lr; .fnend
    function .two, two, 0x345; .save {r5, lr}; nop; bx lr; .fnend
    .globl __aeabi_unwind_cpp_pr0; __aeabi_unwind_cpp_pr0 = 0
"""


def test_overlays_are_reached_through_veneers(shop):
    script = """ENTRY(_start) SECTIONS {
      .text 0x8000000 : { *(.text) } .ARM.exidx : { *(.ARM.exidx*) }
      OVERLAY 0x20000000 : AT(0x8001000) { .one { *(.one) } .two { *(.two) } }
    }"""
    shop.write({"app.ld": script})
    compile_for(shop, CPU, {"main.s": OVERLAYS})
    plan, data = link_for(shop, CPU, "ld", "-T app.ld main.o")
    result = audit_output(plan, data)
    assert (text(result), verdict(result)) == ("", Verdict.PASS)
    wrong = data.replace(bytes.fromhex("01000020"), bytes.fromhex("03000020"), 1)
    assert audit_output(plan, wrong).findings


def test_the_model_flashes_nothing_over_data_that_is_stored_between_two_sections(shop):
    script = """ENTRY(main)
    MEMORY { flash : ORIGIN = 0x8000000, LENGTH = 1M  ram : ORIGIN = 0x20000000, LENGTH = 1M }
    SECTIONS {
      .text : { *(SORT_BY_ALIGNMENT(SORT_BY_NAME(.text*))) } > flash
      .data : { *(.data) } > ram AT> flash
      .last : { LONG(0x600df00d) } > flash
    }"""
    shop.write({"app.ld": script})
    compile_for(shop, CPU, {"main.s": STATES})
    plan, _ = link_for(shop, CPU, "ld", "-T app.ld main.o")
    assert not plan.permitted_errors  # Every linker takes that nesting.
    shop.run([PROGRAMS["model"], "-T", "app.ld", "main.o", "-o", "app"])
    result = audit_output(plan, (shop / "app").read_bytes())
    assert (text(result), verdict(result)) == ("", Verdict.PASS)


def test_thread_local_zeros_under_noload_are_still_thread_local(shop):
    script = """ENTRY(main) SECTIONS {
      .text 0x8000000 : { *(.text*) }
      .tdata 0x20000000 : { *(.tdata) } .tbss (NOLOAD) : { *(.tbss) }
    }"""
    source = "__thread int one = 1, zero; int main(void) { return one++ + zero++; }"
    shop.write({"app.ld": script})
    compile_for(shop, CPU, {"main.c": source}, "-O0 -fno-pic")
    plan, data = link_for(shop, CPU, "ld", "-T app.ld main.o")
    result = audit_output(plan, data)
    assert (text(result), verdict(result)) == ("", Verdict.PASS)
    code = Patch(data).named(".text")
    offset_of_zero = code.data.rindex((12).to_bytes(4, "little"))
    assert audit_output(plan, bytes(Patch(data).poke(".text", offset_of_zero, 8).data)).findings


@pytest.mark.needs("ld.mold-2.40")
def test_molds_fill_and_unused_trampoline_are_accounted_for(shop):
    compile_for(shop, CPU, {"main.c": "int main(void) { return 0; }"}, "-marm -O1")
    assert verdict(audit_for(shop, CPU, "ld.mold-2.40", "start.o main.o")) is Verdict.PASS


@pytest.mark.needs("ld.lld-22")
def test_an_unwind_entry_for_no_code_needs_no_table(shop):
    compile_for(shop, CPU, {"empty.s": ".fnstart; .fnend"})
    assert not audit_for(shop, CPU, "ld.lld-22", "-shared empty.o").findings


@pytest.mark.needs("ld.lld-22")
def test_an_elf_file_is_no_flat_image(shop):
    compile_for(shop, CPU, {"main.s": STATES})
    link = "start.o main.o"
    result = audit_for(shop, CPU, "ld.lld-22", f"{link} --oformat binary", linked_as=link)
    assert_found(result.findings, "structure.header", "not a flat image")


@pytest.mark.parametrize(("flags", "may_refuse"), [("0x20000006", True), ("ax", False)])
def test_execute_only_code_that_moves_may_be_refused_on_armv6_m(shop, flags, may_refuse):
    code = f'.arch armv6-m; .thumb; .section .near, "{flags}"; .globl _start; _start: bl far\n'
    code += '.section .far, "ax"; .globl far; .type far, %function; far: bx lr\n'
    compile_for(shop, CPU, {"main.s": code}, "-mfloat-abi=soft")
    plan, _ = link_for(shop, CPU, "ld", "-pie main.o")
    assert bool(plan.permitted_errors) == may_refuse


def entry_of(patch, name):
    """Its offset in the index."""
    index = patch.named(INDEX)
    wanted = next(symbol.value for symbol in patch.elf.symbols if symbol.name == name) - 1
    return next(
        at
        for at in range(0, index.size, 8)
        if (index.address + at + int.from_bytes(index.data[at : at + 4], "little")) % 2**31
        == wanted
    )


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_each_fault_of_the_unwind_index_is_found(shop, linker):
    compile_for(shop, CPU, {"main.s": FRAMES})
    plan, data = link_for(shop, CPU, linker, "start.o main.o")
    assert verdict(audit_output(plan, data)) is Verdict.PASS
    right = Patch(data)
    header = next(segment for segment in right.image.segments if segment.type == PT_ARM_EXIDX)
    main, bare, last = (entry_of(right, name) for name in ("main", "bare", "last"))

    def with_header(patch, **fields):
        patch.find = lambda _: header
        return patch.segment(None, **fields)

    for words, change in (
        ("is wrong for", lambda p: p.poke(INDEX, main + 4, plus(0x10000))),
        ("is wrong for", lambda p: p.poke(INDEX, bare, plus(4))),
        ("not sorted", lambda p: p.poke(INDEX, last, plus(-0x20))),
        ("bit 31", lambda p: p.poke(INDEX, last, plus(1 << 31))),
        ("there is no program header", lambda p: with_header(p, type=0)),
        ("whole, aligned entries", lambda p: with_header(p, filesz=plus(-4), memsz=plus(-4))),
    ):
        assert_found(
            audit_output(plan, bytes(change(Patch(data)).data)).findings, "unwind.index", words
        )
    description = Patch(data).poke(INDEX, entry_of(right, "long") + 4, plus(4))
    for patch in (description, Patch(data).poke(".data", 8, plus(-8))):
        assert audit_output(plan, bytes(patch.data)).findings


def firmware(core, linker, arguments, *marks):
    needs = pytest.mark.needs(GCC, *[linker] * ("lld" in linker))
    return pytest.param(core, linker, arguments, marks=[needs, *marks])


SMALL = "--specs=nano.specs -Wl,--gc-sections"
IN_CI = [("cortex-m0", "ld", SMALL), ("cortex-m4", "model", SMALL), ("cortex-m7", "ld.lld-22", "")]
EVERY = [
    firmware(
        core, linker, options, *[pytest.mark.campaign] * ((core, linker, options) not in IN_CI)
    )
    for core in CORES
    for linker in ("ld", "ld.lld-22", "model")
    for options in ("", "--specs=nano.specs", "-Wl,--gc-sections", SMALL)
]


def audited_firmware(shop, core, linker, arguments):
    words = link_firmware(shop, core, linker, arguments)
    plan = make_plan(parse_command(words, shop.folder), dialect_of(linker))
    result = audit_output(plan, (shop / "app").read_bytes())
    assert (text(result), verdict(result)) == ("", Verdict.PASS), result.reasons
    return plan


@pytest.mark.parametrize(("core", "linker", "options"), EVERY)
def test_firmware_under_a_vendors_script_passes_and_runs(shop, core, linker, options):
    plan = audited_firmware(shop, core, linker, f"{SCRIPTED} {options}")
    assert run_firmware(shop.folder, core) == []
    short = Patch((shop / "app").read_bytes()).symbol("__exidx_end", ".symtab", value=plus(-8))
    assert "__exidx_end" in text(audit_output(plan, bytes(short.data)))


@pytest.mark.parametrize(("core", "linker", "options"), EVERY)
def test_firmware_without_a_script_passes(shop, core, linker, options):
    # newlib's start-up code uses names that only GNU ld's built-in script defines.
    names = "-Wl,--defsym=__bss_start__=__bss_start,--defsym=__bss_end__=_end" * ("lld" in linker)
    audited_firmware(shop, core, linker, f"{SOURCES}/hello.c {options} {names}")


SECURE = """
    #define ENTRY __attribute__((cmse_nonsecure_entry, noinline))
    #ifdef LATER
    ENTRY int added(int n) { return n * 5; }
    #endif
    ENTRY int first(int n) { return n * 7; }
    ENTRY int second(int n) { return first(n) + 9; }
    ENTRY int third(int n) { return n * 11; }
    void _start(void) { for (;;); }
"""
SECURE_FLAGS = "-O1 -fno-pic -mcpu=cortex-m33 -mfloat-abi=soft -mcmse -ffunction-sections"
SECURE_SCRIPT = """ENTRY(_start) SECTIONS {
  .text 0x400000 : { *(.text*) }
  .gnu.sgstubs 0x500000 : { *(.gnu.sgstubs*) after = .; }
}"""


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_secure_gateways_pass_in_any_order_and_a_wrong_one_is_found(shop, linker):
    shop.write({"app.ld": SECURE_SCRIPT})
    compile_for(shop, CPU, {"main.c": SECURE}, SECURE_FLAGS)
    plan, data = link_for(shop, CPU, linker, "--cmse-implib --gc-sections -T app.ld main.o")
    result, image = audit_output(plan, data), read_image("app", data)
    assert (text(result), verdict(result)) == ("", Verdict.PASS)
    for address in (0x500008, 0x50000E):  # The second veneer's SG, and its branch.
        wrong = patched(image, address, bytes([image.read(address, 1)[0] ^ 2]))
        assert audit_output(plan, wrong).findings


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_a_gateway_that_leaves_the_address_of_its_import_library_is_found(shop, linker):
    arguments = "--cmse-implib --section-start=.gnu.sgstubs=0x500000 main.o"
    compile_for(shop, CPU, {"main.c": SECURE}, SECURE_FLAGS)
    link_for(shop, CPU, linker, f"{arguments} --out-implib=old.o")
    compile_for(shop, CPU, {"main.c": SECURE}, f"{SECURE_FLAGS} -DLATER")
    kept = f"{arguments} --in-implib=old.o"
    assert not audit_for(shop, CPU, linker, kept, f"{kept} --out-implib=new.o").findings
    findings = audit_for(shop, CPU, linker, kept, linked_as=arguments).findings
    assert_found(findings, "structure.options", "has moved from")


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_an_import_library_lists_exactly_the_gateways(shop, linker):
    arguments = "--cmse-implib --section-start=.gnu.sgstubs=0x500000 main.o --out-implib=lib.o"
    compile_for(shop, CPU, {"main.c": SECURE}, SECURE_FLAGS)
    plan, data = link_for(shop, CPU, linker, arguments)
    result, library = audit_output(plan, data), (shop / "lib.o").read_bytes()
    assert (text(result), verdict(result)) == ("", Verdict.PASS)

    def changed(**fields):
        return Patch(library).symbol("second", ".symtab", **fields).data

    renamed = library.replace(b"third\0", b"other\0")
    for wrong, words in [
        (changed(value=plus(8)), "second is 0x5000"),
        (changed(value=plus(-1)), "second is 0x5000"),
        (changed(size=4), "has the size 4"),
        (changed(shndx=0), "no absolute"),
        (renamed, "third is missing"),
        (library[:40], "not a valid object"),
    ]:
        (shop / "lib.o").write_bytes(wrong)
        assert_found(audit_output(plan, data).findings, "structure.options", words)
    (shop / "lib.o").unlink()
    assert verdict(audit_output(plan, data)) is Verdict.PARTIAL


def test_a_script_leaves_no_room_for_thunks_if_nothing_branches(shop):
    source = """
        .globl _start; .section .text.far, "ax"; _start: movw r0, :lower16:zero
        .section .text.near, "ax"; zero: .word 0
    """
    script = """ENTRY(_start)
        SECTIONS { .near 0x10000 : { *(.text.near) } .far 0x8000000 : { *(.text.far) } }"""
    shop.write({"app.ld": script, "gap.ld": script.replace("{ *(.text.f", "{ . += 8; *(.text.f")})
    compile_for(shop, CPU, {"main.s": source})
    result = audit_for(shop, CPU, "ld", "-T app.ld main.o")
    assert verdict(result) is Verdict.PASS, result.reasons
    assert audit_for(shop, CPU, "ld", "-T app.ld main.o", "-T gap.ld main.o").findings


@pytest.mark.needs("ld.lld-22")
def test_an_offset_from_the_static_base_counts_from_its_segment(shop):
    code = """
        .globl main; .type main, %function
        main: bx lr
        .balign 4; .word 0x11223344
        field: .word variable(sbrel)
        .data
        .word 0x55667788
        variable: .word 0x99aabbcc
    """
    compile_for(shop, CPU, {"main.s": code})
    plan, data = link_for(shop, CPU, "ld.lld-22", "start.o main.o")
    assert verdict(audit_output(plan, data)) is Verdict.PASS
    field = next(s.value for s in read_elf("app", data).symbols if s.name == "field")
    wrong = patched(read_image("app", data), field, b"\x08")
    assert rules(audit_output(plan, wrong)) == ["relocation.value"]
    assert verdict(audit_output(plan, link_output(plan))) is Verdict.PASS


@pytest.mark.parametrize(
    ("before", "is_harmful"),
    [
        ("add.w r0, r0, r1", True),
        ("nop; nop", False),
        (".word 0x0001eb00", False),
        ("b.w main", False),
    ],
)
def test_a_branch_that_the_cortex_a8_gets_wrong_is_found_if_it_is_left(shop, before, is_harmful):
    code = f"""
        .syntax unified; .arch armv7-a; .thumb; .balign 0x1000
        .globl main; .type main, %function
        main: movw r1, 0x123
        .rept 0x7fb; nop; .endr
        {before}
        b.w main
    """
    compile_for(shop, CPU, {"main.s": code})
    arguments = "--fix-cortex-a8 start.o main.o"
    assert verdict(audit_for(shop, CPU, "ld", arguments)) is Verdict.PASS
    result = audit_for(shop, CPU, "ld", arguments, linked_as="--no-fix-cortex-a8 start.o main.o")
    assert rules(result) == (["structure.options"] if is_harmful else [])
