"""What a site means on i386, AArch64 and RISC-V: right outputs pass, and spoilt ones do not."""

import pytest

from audited import patched, rules, text
from cpu_samplers import KINDS, build_sampler, linkers_of
from crossing import audit_for, compile_for, far_section, link_for, on, tool
from linkmodel.arch import ARCHES
from linkmodel.arch.read import read_image
from linkmodel.formats.elf.abi import DT
from linkmodel.link.emit.phases import link_output
from linkspec.backends.elf.audit.output import audit_output
from patching import Patch

pytestmark = pytest.mark.usefixtures("both_ways")

LLD = "ld.lld-22"
I386, AARCH64, RISCV = on("i386"), on("aarch64"), on("riscv64")
DATA = ".data\n.balign 16\n.globl x\n.hidden x\nx: .quad 0x1122334455667788, 0x99aabbccddeeff\n"
A64_NOP, A64_RET = 0xD503201F, 0xD65F03C0
# GNU ld leaves RISC-V's GOT outside RELRO, which is not the subject here.
NO_RELRO = "-z norelro"


class Linked:
    """A right output of one file's `main`, to be spoilt."""

    def __init__(self, shop, cpu, code, arguments="", linker="ld"):
        compile_for(shop, cpu, {"main.s": f".globl main\nmain:\n{code}\nret\n{DATA}"})
        start = "" if "-shared" in arguments else "start.o"
        if "-pie" in arguments:
            arguments += f" -dynamic-linker {ARCHES[cpu].interpreter}"
        self.plan, data = link_for(shop, cpu, linker, f"{start} main.o -s {NO_RELRO} {arguments}")
        self.image, self.audit = read_image("app", data), audit_output(self.plan, data)
        assert text(self.audit) == ""
        assert not self.audit.unchecked

    def site(self, ending, nth=0):
        own = (section for section in self.plan.live if section.file == "main.o")
        sites = (site for section in own for site in self.audit.sites(section))
        return [site for site in sites if site.type.endswith(ending)][nth]

    def word(self, address):
        return int.from_bytes(self.image.read(address, 4), "little")

    def put(self, address, *words):
        data = b"".join(word.to_bytes(4, "little") for word in words)
        return audit_output(self.plan, patched(self.image, address, data))

    def flip(self, address, bit):
        return self.put(address, self.word(address) ^ 1 << bit)

    def step(self, site, what):
        return next(int(step.split()[0], 16) for step in site.chain if what in step)


@pytest.mark.parametrize(
    ("cpu", "kind"),
    [pytest.param(cpu, kind, marks=on(cpu, LLD)) for cpu in KINDS for kind in KINDS[cpu]],
)
def test_every_site_of_the_sampler_is_checked_and_right(shop, cpu, kind):
    arguments = f"{build_sampler(shop, cpu, kind)} {NO_RELRO}"
    links = [link_for(shop, cpu, linker, arguments) for linker in linkers_of(kind)]
    if kind != "guarded":  # The model does not take its options.
        links.append((links[0][0], link_output(links[0][0])))
    for result in (audit_output(*link) for link in links):
        # GNU ld leaves the hidden __x86.get_pc_thunk functions global, and lld copies one
        # input's Arm attributes.
        expected = ("hidden-stays-global", "attributes-not-merged")
        others = [r.subject for r in result.reasons if r.subject not in expected]
        assert (text(result), result.unchecked, others) == ("", {}, [])
        assert result.checked > (40 if cpu == "arm" else 50)


@I386
def test_an_i386_plt_counts_from_the_got_that_its_callers_load(shop):
    code = "call 1f\n1: pop %ebx\nadd $_GLOBAL_OFFSET_TABLE_+(.-1b), %ebx\ncall f@PLT"
    linked = Linked(shop, "i386", code, "-shared")
    stub = linked.step(linked.site("PLT32"), "PLT entry")
    assert rules(linked.flip(stub, 9)) == ["plt.call"]  # From %ecx.
    assert rules(linked.flip(stub + 7, 3)) == ["plt.lazy"]  # Another relocation's offset.
    assert "R_386_GOTPC" in text(linked.flip(linked.site("GOTPC").place, 4))


@I386
def test_an_i386_got_load_keeps_its_base_register(shop):
    code = "call 1f\n1: pop %esi\nadd $_GLOBAL_OFFSET_TABLE_+(.-1b), %esi\nmov x@GOT(%esi), %eax"
    linked = Linked(shop, "i386", code, "-pie")
    site = linked.site("GOT32X")
    assert site.instruction.startswith("lea")
    assert rules(linked.flip(site.place - 1, 0)) == ["relocation.relaxation"]
    assert rules(linked.flip(site.place - 2, 2)) == ["relocation.relaxation"]  # A store.


@I386
def test_a_narrow_field_may_hold_a_negative_number(shop):
    sources = {"main.s": ".globl main\nmain: mov $n, %ax; ret\n", "n.s": ".globl n\nn = -0x81\n"}
    compile_for(shop, "i386", sources)
    result = audit_for(shop, "i386", "ld", "start.o main.o n.o")
    assert (text(result), result.unchecked) == ("", {})


@I386
def test_the_two_words_for_tls_get_addr_keep_their_order(shop):
    code = """lea t@tlsgd(,%ebx,1), %eax; call ___tls_get_addr@PLT
        .section .tdata,"awT"\n.long 0x12345678\nt: .long 0x13572468\n.text"""
    linked = Linked(shop, "i386", code, "-shared")
    module, table = linked.step(linked.site("TLS_GD"), "GOT slot"), linked.image.tags[DT.REL]
    assert (linked.word(table), linked.word(module + 4)) == (module, 4)
    linked.image = read_image("app", patched(linked.image, module, bytes([4, *bytes(7)])))
    assert rules(linked.put(table, module + 4)) == ["relocation.tls"]


IFUNC = """.globl f\n.type f, @gnu_indirect_function\nf: mov $0x1234, %eax
    .data\n.long 0x13572468, f\n.text"""


@on("i386", LLD)
def test_a_pointer_may_not_lead_to_a_plt_entry_that_counts_on_its_caller(shop):
    code = "call 1f\n1: pop %ebx\nadd $_GLOBAL_OFFSET_TABLE_+(.-1b), %ebx\n"
    linked = Linked(shop, "i386", code + IFUNC, "-pie")
    result = audit_for(shop, "i386", LLD, f"start.o main.o -pie {NO_RELRO} --no-dynamic-linker")
    assert "returns" in linked.site("386_32").chain[-1]
    assert (rules(result), "may not set" in text(result)) == (["plt.call"], True)


@I386
def test_the_plt_of_a_fixed_program_counts_on_no_register(shop):
    compile_for(shop, "i386", {"f.s": ".globl f\n.type f, @function\nf: ret\n"})
    shop.run([tool("i386", "ld"), "-shared", "f.o", "-o", "f.so"])
    linked = Linked(shop, "i386", "call f", "f.so")
    stub = linked.step(linked.site("PC32"), "PLT entry")
    distance = linked.word(stub + 2) - linked.image.tags[DT.PLTGOT]
    from_ebx = b"\xff\xa3" + distance.to_bytes(4, "little")
    assert rules(audit_output(linked.plan, patched(linked.image, stub, from_ebx))) == ["plt.call"]


@I386
def test_a_call_to_the_wrong_version_names_both_versions(shop):
    library = ".globl f1, f2\n.symver f1, f@V1\n.symver f2, f@@V2\nf1: nop\nf2: ret\n"
    compile_for(shop, "i386", {"f.s": library})
    shop.write({"f.map": "V1 { }; V2 { };"})
    shop.run([tool("i386", "ld"), "-shared", "--version-script=f.map", "f.o", "-o", "f.so"])
    linked = Linked(shop, "i386", ".symver old, f@V1\ncall old@PLT\ncall f@PLT", "f.so")
    old, new = linked.site("PLT32"), linked.site("PLT32", 1)
    distance = linked.word(new.place) + new.place - old.place
    told = " ".join(text(linked.put(old.place, distance & 0xFFFFFFFF)).split())
    assert "reaches f@V2 as the loader finds it should f@V1 in f.so as the loader" in told


@I386
def test_a_rel_entry_that_is_listed_twice_adds_twice(shop):
    code = "lea 0x1234(%eax), %eax\n.data\n.long 0x13572468, x, x + 4\n.text"
    linked = Linked(shop, "i386", code, "-pie")
    first, _ = linked.image.relocations
    result = linked.put(linked.image.tags[DT.REL] + 8, first.offset)
    assert f"R_386_RELATIVE adds to {first.offset:#x} 2 times" in text(result)


@AARCH64
@pytest.mark.parametrize(("kind", "nth", "bit"), [("HI21", 0, 29), ("HI21", 1, 5), ("NC", 2, 10)])
def test_shared_and_distant_halves(shop, kind, nth, bit):
    code = """adrp x1, x; cbz x0, 1f; adrp x1, x; 1: mov x2, x1
        ldr x3, [x2, :lo12:x]; ldrb w4, [x1, :lo12:x]; ldr x5, [x1, :lo12:x+8]"""
    linked = Linked(shop, "aarch64", code)
    site = linked.site(kind, nth)
    result = linked.flip(site.place, bit)
    assert rules(result) == ["relocation.value"]
    assert f"main.o:.text{site.relocation.offset:+#x} " in text(result)


@AARCH64
@pytest.mark.parametrize(("high", "low"), [("x", ":lo12:x"), (":got:x", ":got_lo12:x")])
def test_halves_in_two_sections(shop, high, low):
    code = f'adrp x0, {high}; b 1f\n.section .text.other,"ax"\n1: ldr x0, [x0, {low}]'
    linked = Linked(shop, "aarch64", code, "-pie")
    assert rules(linked.flip(linked.site("NC").place, 11))
    assert rules(linked.flip(linked.site("HI21" if high == "x" else "PAGE").place, 30))


@AARCH64
@pytest.mark.parametrize("ending", ["G3", "G2_NC", "G1_NC", "UABS_G0_NC", "PREL_G0_NC", "PREL_G1"])
def test_each_move_of_a_run(shop, ending):
    code = """movz x0, :abs_g3:x; movk x0, :abs_g2_nc:x; movk x0, :abs_g1_nc:x
        movk x0, :abs_g0_nc:x; movz x1, :prel_g1:x; movk x1, :prel_g0_nc:x+4"""
    linked = Linked(shop, "aarch64", code)
    assert rules(linked.flip(linked.site(ending).place, 6))


@AARCH64
def test_a_value_written_over_its_instruction_is_no_rewrite(shop):
    linked = Linked(shop, "aarch64", "adrp x0, x; add x0, x0, :lo12:x")
    assert rules(linked.put(linked.site("HI21").place, 0x10)) == ["relocation.relaxation"]
    assert rules(linked.put(linked.site("NC").place, 0xB9000000)) == ["relocation.relaxation"]


@AARCH64
def test_an_instruction_that_is_not_understood_is_unchecked(shop):
    linked = Linked(shop, "aarch64", "adrp x0, x; add x0, x0, :lo12:x")
    result = linked.put(linked.site("NC").place, 0xB27C0000)  # orr x0, x0, #0x10
    assert (rules(result), result.unchecked.total()) == ([], 1)


@on("aarch64", LLD)
def test_a_page_may_go_only_if_nothing_needs_it(shop):
    code = "adrp x0, x; add x0, x0, :lo12:x; adrp x1, x; ldr x2, [x1, :lo12:x]"
    linked = Linked(shop, "aarch64", code, linker=LLD)
    first = linked.site("HI21")
    assert first.instruction == "nop"
    assert rules(linked.put(linked.site("HI21", 1).place, A64_NOP)) == ["relocation.relaxation"]
    assert rules(linked.flip(first.place + 4, 0)) == ["relocation.relaxation"]  # adr x1


@on("aarch64", LLD)
def test_a_got_load_that_is_also_reached_from_another_page_load(shop):
    code = """cbz x1, 1f; adrp x0, :got:x; b 2f
        1: adrp x0, :got:x; 2: ldr x0, [x0, :got_lo12:x]"""
    linked = Linked(shop, "aarch64", code + "\n.data 1\n.zero 0x2000\n.text", "-pie", LLD)
    page, address = linked.site("PAGE", 1).place, linked.audit.address_of("x")
    distance = address - (page + 4)
    adr = 0x10000000 | (distance & 3) << 29 | (distance >> 2) << 5
    assert rules(linked.put(page, A64_NOP, adr)) == []
    adrp = linked.plan.arch.relocations[linked.site("PAGE").relocation.type]
    new = adrp.encode(adrp.compute(address, 0, page, 0), linked.image.read(page, 4))
    add = 0x91000000 | (address & 0xFFF) << 10
    assert "main.o:.text+0x4 " in text(linked.put(page, int.from_bytes(new, "little"), add))


@AARCH64
def test_a_relaxed_tls_load_keeps_its_register(shop):
    code = """adrp x3, :gottprel:t; ldr x3, [x3, :gottprel_lo12:t]
        .section .tdata,"awT"\nt: .quad 0x1234567812345678\n.text"""
    linked = Linked(shop, "aarch64", code)
    site = linked.site("PAGE21")
    assert site.instruction.startswith("mov")
    assert rules(linked.flip(site.place, 0)) == ["relocation.relaxation"]
    assert rules(linked.flip(site.place + 4, 8)) == ["relocation.tls"]


@AARCH64
def test_a_call_to_an_undefined_weak_name_may_do_nothing(shop):
    linked = Linked(shop, "aarch64", ".weak absent\nbl absent; bl f; ret\n.globl f\nf:")
    assert linked.site("CALL26").instruction == "nop"
    assert rules(linked.put(linked.site("CALL26", 1).place, A64_NOP))


FAR_CALL = """bl far; b other\n{}\n.globl far, other
    far: mov x0, 0x123; other: mov x1, 0x456"""
NEAR = "--section-start=.text=0x500000"
THUNKS = [
    pytest.param(linker, f"--section-start=.far={at:#x} {kind}", marks=on("aarch64", linker))
    for linker in ("ld", "ld.gold", LLD)
    for at, kind in ((0x20000000, NEAR), (0x20000000, f"{NEAR} -pie"), (0x300000000, NEAR))
    if (linker, "-pie" in kind) != ("ld.gold", True)  # It puts other sections at that address.
]


@pytest.mark.parametrize(("linker", "arguments"), THUNKS)
def test_a_thunk_leads_to_the_target_and_changes_only_scratch_registers(shop, linker, arguments):
    linked = Linked(shop, "aarch64", FAR_CALL.format(far_section(linker)), arguments, linker)
    thunk = linked.step(linked.site("CALL26"), "thunk")
    assert thunk != linked.step(linked.site("JUMP26"), "thunk")
    assert rules(linked.flip(thunk, 6))
    assert rules(linked.flip(thunk, 4))  # Into x0.
    assert rules(linked.put(thunk, A64_RET))


@AARCH64
def test_a_branch_on_a_condition_may_not_go_by_a_thunk(shop):
    """Such a branch stays within a function, where the thunk's registers are in use."""
    code = FAR_CALL.format(far_section("ld")).replace("b other", "cbz x0, near")
    code += '\n.section .text.near,"ax"\nnear: mov x2, 0x789'
    linked = Linked(shop, "aarch64", code, "--section-start=.far=0x20000000")
    thunk, site = linked.step(linked.site("CALL26"), "thunk"), linked.site("CONDBR19")
    rows, near = linked.plan.arch.relocations, linked.audit.address_of("near")
    branch, jump = rows[site.relocation.type], rows[linked.site("CALL26").relocation.type]
    spare = thunk + 12  # GNU ld leaves room for a longer one.
    data = patched(linked.image, spare, jump.encode(near - spare, b"\0\0\0\x14"))
    new = branch.encode(spare - site.place, linked.image.read(site.place, 4))
    result = audit_output(linked.plan, patched(read_image("app", data), site.place, new))
    assert rules(result) == ["relocation.value"]


@AARCH64
def test_a_thunk_that_is_not_understood_is_unchecked(shop):
    code = FAR_CALL.format(far_section("ld"))
    linked = Linked(shop, "aarch64", code, "--section-start=.far=0x20000000")
    result = linked.put(linked.step(linked.site("CALL26"), "thunk") + 4, 0xB27C0210)  # orr x16
    assert (rules(result), result.unchecked) == ([], {"a thunk that the audit cannot evaluate": 1})


ERRATUM_843419 = """b 1f\n.balign 4096\n.skip 4088
    1: adrp x0, y; ldr x1, [x2]; ldr x3, [x0, :lo12:y]
    .bss\n.zero {}\ny: .zero 8\n.text"""
ERRATUM_835769 = "adrp x0, x; ldr x1, [x0, :lo12:x]; madd x2, x3, x4, x5"


@pytest.mark.parametrize(
    ("linker", "erratum", "code"),
    [
        pytest.param(linker, erratum, code, marks=on("aarch64", linker), id=f"{linker}-{erratum}")
        for erratum, code in ((843419, ERRATUM_843419.format(1 << 22)), (835769, ERRATUM_835769))
        for linker in ("ld", "ld.gold", LLD)
        if (linker, erratum) != (LLD, 835769)
    ],
)
def test_an_instruction_may_move_to_a_veneer(shop, linker, erratum, code):
    linked = Linked(shop, "aarch64", code, f"--fix-cortex-a53-{erratum}", linker)
    home = linked.site("HI21").place + 8
    assert linked.word(home) >> 26 == 0b000101
    veneer = home + 4 * ((linked.word(home) + (1 << 25)) % (1 << 26) - (1 << 25))
    assert rules(linked.flip(veneer, 0))  # Another register.
    assert rules(linked.flip(veneer + 4, 0))  # Back to another place.


@AARCH64
def test_a_page_may_be_loaded_by_adr(shop):
    linked = Linked(shop, "aarch64", ERRATUM_843419.format(8), "--fix-cortex-a53-843419")
    site = linked.site("HI21")
    assert site.instruction.startswith("adr ")
    assert rules(linked.flip(site.place, 20))


@AARCH64
def test_a_loop_is_not_taken_for_a_veneer(shop):
    Linked(
        shop, "aarch64", "b 2f; 1: add x0, x0, 1; 2: ldr x1, [x0]; b 1b", "--fix-cortex-a53-843419"
    )


@pytest.mark.parametrize(
    ("cpu", "call", "at", "bit"),
    [
        pytest.param("aarch64", "bl f", 0, 0, marks=AARCH64, id="another-register-pushed"),
        pytest.param("aarch64", "bl f", 12, 13, marks=AARCH64, id="another-word-in-x16"),
        pytest.param("riscv64", "call f@plt", 12, 24, marks=RISCV, id="another-offset"),
        pytest.param("riscv64", "call f@plt", 24, 24, marks=RISCV, id="another-link-map"),
    ],
)
def test_the_plt_header_hands_the_resolver_what_it_needs(shop, cpu, call, at, bit):
    linked = Linked(shop, cpu, call, "-shared")
    slot = linked.image.plt_relocations[0].offset
    assert slot > linked.image.tags[DT.PLTGOT]
    assert rules(linked.flip(linked.image.word(slot) + at, bit)) == ["plt.lazy"]


@pytest.mark.parametrize(
    ("cpu", "code"),
    [
        pytest.param("aarch64", ".variant_pcs f\nbl f", marks=on("aarch64", LLD)),
        pytest.param("riscv64", ".variant_cc f\ncall f@plt", marks=on("riscv64", LLD)),
    ],
)
@pytest.mark.parametrize("linker", ["ld", LLD])
def test_a_function_with_its_own_convention_is_not_bound_lazily(shop, cpu, code, linker):
    linked = Linked(shop, cpu, code, "-shared", linker)
    tag, data = ARCHES[cpu].variant_calls.tag, linked.image.data
    for patch in (Patch(data).drop(tag), Patch(data).symbol("f", other=0)):
        assert rules(audit_output(linked.plan, bytes(patch.data))) == ["plt.lazy"]


SMALL_DATA = (
    '\n.section .sdata,"aw"\n.zero 64\ns: .quad 0x1020304050607080, 0x1121314151617181\n.text'
)


@RISCV
def test_gp_is_what_the_start_up_code_loads(shop):
    linked = Linked(shop, "riscv64", "lui a0, %hi(s); ld a1, %lo(s)(a0)" + SMALL_DATA)
    site = linked.site("LO12_I")
    assert "(gp)" in site.instruction
    assert "start.o:.text" in text(linked.flip(linked.image.header.entry + 4, 24))
    assert rules(linked.flip(site.place, 7)) == ["relocation.relaxation"]  # Another destination.
    assert rules(linked.flip(site.place, 12)) == ["relocation.relaxation"]  # lw


@RISCV
def test_gp_that_nothing_loads_is_what_its_symbol_says_or_else_not_known(shop):
    code = ".globl _start\n_start: lui a0, %hi(s); ld a1, %lo(s)(a0); ret" + SMALL_DATA
    compile_for(shop, "riscv64", {"main.s": code})
    plan, data = link_for(shop, "riscv64", "ld", "main.o")
    result, image = audit_output(plan, data), read_image("app", data)
    assert (rules(result), result.checked) == ([], 2)
    offset = image.header.entry + 3
    assert rules(audit_output(plan, patched(image, offset, bytes([image.read(offset, 1)[0] ^ 1]))))
    result = audit_for(shop, "riscv64", "ld", "main.o -s")
    assert (rules(result), result.checked) == ([], 0)
    assert "gp" in next(iter(result.unchecked))


@RISCV
def test_only_marked_code_may_count_from_gp(shop):
    """Start-up code is left unmarked, as it runs before gp is set."""
    code = "lui a0, %hi(s); ld a1, %lo(s)(a0)\n.option norelax\nlui a0, %hi(s); ld a1, %lo(s)(a0)"
    linked = Linked(shop, "riscv64", code + SMALL_DATA)
    relaxed = linked.word(linked.site("LO12_I").place)
    result = linked.put(linked.site("LO12_I", 1).place, relaxed)
    assert (rules(result), "not marked" in text(result)) == (["relocation.relaxation"], True)


@RISCV
@pytest.mark.parametrize("nth", [0, 1])
def test_a_deleted_high_half_is_needed_by_no_low_half(shop, nth):
    code = "lui a0, %hi(s); ld a1, %lo(s)(a0); ld a2, %lo(s+8)(a0)" + SMALL_DATA
    linked = Linked(shop, "riscv64", code)
    assert linked.site("HI20").instruction == "(deleted)"
    place, low = linked.site("LO12_I", nth).place, linked.audit.address_of("s") + 8 * nth & 0xFFF
    unrelaxed = linked.word(place) & 0x7FFF | 10 << 15 | low << 20
    assert rules(linked.put(place, unrelaxed)) == ["relocation.relaxation"]


@RISCV
def test_a_shorter_call_links_the_same_register(shop):
    linked = Linked(shop, "riscv64", "call f; li a0, 0x123; tail f\nf: li a0, 0x456")
    call, tail = linked.site("CALL_PLT"), linked.site("CALL_PLT", 1)
    assert [end - start for start, end in (call.span, tail.span)] == [4, 2]
    assert rules(linked.flip(call.place, 7)) == ["relocation.relaxation"]
    assert rules(linked.flip(tail.place, 3)) == ["relocation.relaxation"]


@RISCV
@pytest.mark.parametrize("nth", [0, 1])
def test_each_low_half_of_one_auipc(shop, nth):
    code = "1: auipc a0, %pcrel_hi(x); ld a1, %pcrel_lo(1b)(a0); lw a2, %pcrel_lo(1b)(a0)"
    linked = Linked(shop, "riscv64", code, "-pie")
    site = linked.site("LO12_I", nth)
    assert f"main.o:.text{site.relocation.offset:+#x} " in text(linked.flip(site.place, 23))


@RISCV
@pytest.mark.parametrize("kind", ["ADD32", "ADD8", "ADD64"])
def test_a_sum_of_labels_counts_the_deleted_bytes(shop, kind):
    code = """lla a0, 3f; 1: call f; 2: ret\nf: ret
        .section .rodata\n3: .4byte 2b - 3b, 0x12345678; .byte 2b - 1b; .8byte 2b - 1b\n.text"""
    linked = Linked(shop, "riscv64", code)
    site = linked.site(kind)
    assert f"main.o:.rodata{site.relocation.offset:+#x} " in text(linked.flip(site.place, 3))


@RISCV
def test_the_loader_may_not_patch_a_sum(shop):
    code = "1: call f; 2: ret\nf: ret\n.data\n.8byte 0x1357246813572468, 2b - 1b\n.text"
    linked = Linked(shop, "riscv64", code + "\n.data\n.8byte f\n.text", "-pie")
    table = linked.image.tags[DT.RELA]
    assert "is patched by the loader" in text(linked.put(table, linked.site("ADD64").place))


@RISCV
def test_a_dtp_offset_is_biased(shop):
    code = 'la.tls.gd a0, t\n.section .tdata,"awT"\nt: .quad 0x1234567812345678\n.text'
    linked = Linked(shop, "riscv64", code, "-shared")
    offset = linked.step(linked.site("GD_HI20"), "GOT slot") + 8
    assert linked.word(offset) == 2**32 - 0x800
    assert rules(linked.put(offset, 0, 0)) == ["relocation.tls"]
