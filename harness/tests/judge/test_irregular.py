"""A linker is blamed only for what it did with inputs that the model understood."""

import pytest

from assembled import START, assemble, judged, said
from audited import build_sampler
from linkmodel.formats.elf.abi import SHF, SHT
from linkmodel.link.errors import LinkFailed
from linkmodel.link.planner import scrutinised
from patching import Patch

LLD = "ld.lld-22"
pytestmark = pytest.mark.needs(LLD, "ld.mold", "clang-22")

TLS = '\n.section .tbss, "awT", @nobits; v: .zero 8'
GROUP = '.section .data.g, "awG", @progbits, g, comdat; '
FRAME = '.section .eh_frame, "a", @unwind; .long 12, 0; '
DESCRIBED = '| .globl {0}; {0}: ret; .section .m, "ao", @progbits, {0}; .long {1}'
SUM = '.section .sums, "a"; 1: .reloc 1b, R_RISCV_SET_ULEB128, _start + 200; '


REFUSED = {
    "TLS instruction": ("ld", "sub v@gottpoff(%rip), %rdx" + TLS, "", "its ABI lists"),
    "TLS call": ("ld", "lea v@tlsld(%rip), %rdi; call _start" + TLS, "", "not followed by a call"),
    "module handle": (
        "ld",
        ".hidden __dso_handle; .quad __dso_handle",
        "-shared",
        "no input defines",
    ),
    "unused hidden name": ("ld", ".hidden gone", "", "no input defines"),
    "undefined local": (LLD, ".local gone; call gone", "", "has no definition"),
    "reserved name": (LLD, ".globl _GLOBAL_OFFSET_TABLE_; _GLOBAL_OFFSET_TABLE_:", "", "reserved"),
    "described code is dropped": (
        LLD,
        'call m; .section .idle, "ax"; f: ret; .section .m, "ao", @progbits, f; m: .long 3',
        "--gc-sections",
        "describes a section that is not in the output",
    ),
    "patchable entries": (
        "ld",
        '.section __patchable_function_entries, "aw"; .quad _start',
        "--gc-sections",
        "does not say which code",
    ),
    "dropped group under -r": (
        "ld",
        f"{GROUP} .long 1 | {GROUP} mine: .long 1; .data; .quad mine",
        "-r b.o",
        "dropped COMDAT group",
    ),
    "writable strings": (LLD, '.section .s, "awM", @progbits, 1; .byte 1', "", "and writable"),
    "broken entry": (LLD, '.section .s, "aM", @progbits, 4; .byte 1', "", "whole entries"),
    "endless string": (LLD, '.section .s, "aMS", @progbits, 1; .byte 1', "", "no terminator"),
    "beyond the strings": (
        LLD,
        '.section .s, "aMS", @progbits, 1; .byte 0; .data; .quad .s + 9',
        "",
        "leads outside",
    ),
    "conflicting flags": (
        LLD,
        '.section .x, "aw"; .byte 1 | .section .x, "awT"; .byte 1',
        "b.o",
        "flags conflict",
    ),
    "CIE version": (
        LLD,
        f"1: {FRAME} .byte 9, 0, 1, 1, 1, 0, 0, 0; .long 20, 20; .quad 1b, 1",
        "--eh-frame-hdr",
        "unusual CIE",
    ),
    "patched FDE": (
        LLD,
        f"1: {FRAME} .byte 1, 0, 1, 1, 1, 0, 0, 0; .long 20, 20; .quad 1b, 1",
        "-shared",
        "patch an unwind record",
    ),
    "GOT from debug data": (LLD, ".section .info; .long _start@GOTPCREL", "", "needs an address"),
    "narrow debug field": (LLD, ".section .info; .byte _start", "", "may not fit"),
    "linkonce": (
        LLD,
        '| .section .gnu.linkonce.t.f, "ax"; .globl f; f: ret' * 2,
        "b.o c.o",
        ".gnu.linkonce",
    ),
    "nameless version": ("ld", "", "-shared --version-script nameless.map", "anonymous version"),
    "repeated version": ("ld", "", "-shared --version-script twice.map", "declared twice"),
    "open class": (LLD, "", "-shared --version-script class.map", "the pattern _s["),
    "two lists": (LLD, "", "-shared --dynamic-list lists.map", "not one list"),
    "local in a list": (LLD, "", "-shared --dynamic-list list.map", "dynamic list"),
}
SCRIPTS = {
    "nameless.map": "V1 { }; { _start; };",
    "twice.map": "V1 { }; V1 { _start; };",
    "class.map": "{ _s[*; };",
    "list.map": "{ local: _start; };",
    "lists.map": "{ _start; }; { _start; };",
    "n.ld": "n = 1;",
    "escape.map": "{ global: _s[\\]t]art; local: *; };",
    "stars.map": "V1 { global: *; }; V2 { local: *; };",
    "symver.map": "OLD { local: *; }; NEW { } OLD;",
    "base.map": "V1 { global: f; };",
    "spare.map": "{ global: _start; spare; local: *; };",
    "cxx-glob.map": 'V1 { extern "C++" { List::operator[]*; }; };',
    "cxx.map": 'V1 { extern "C++" { "gone()"; }; };',
}


@pytest.mark.parametrize("case", REFUSED)
def test_an_irregular_input_may_be_refused(shop, case):
    linker, text, options, words = REFUSED[case]
    assemble(shop, text)
    shop.write(SCRIPTS)
    judgement = judged(shop, linker, f"a.o {options}")
    assert (judgement.verdict, words in said(judgement)) == ("skip", True), said(judgement)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SUM + ".byte 0", "not one of a pair"),
        (SUM + ".reloc 1b, R_RISCV_SUB_ULEB128, _start; .byte 0", "may not fit"),
        (".half 0; 1: .reloc 1b, R_RISCV_ALIGN, 12; .half 1", "too little padding"),
    ],
)
def test_an_irregular_sum_or_padding_may_be_refused(shop, text, words):
    assemble(shop, text, "riscv64")
    judgement = judged(shop, LLD, "a.o")
    assert (judgement.verdict, words in said(judgement)) == ("skip", True), said(judgement)


DAMAGE = {
    "its first non-local": lambda patch: patch.section(".symtab", info=0),
    "entries of 24 bytes": lambda patch: patch.section(".symtab", entsize=8),
    "not in a string table": lambda patch: patch.section(".strtab", type=SHT.PROGBITS),
    "alignment 0": lambda patch: patch.symbol("c", ".symtab", value=0),
    "alignment 6000000000": lambda patch: patch.symbol("c", ".symtab", value=6_000_000_000),
    "the binding 0x7": lambda patch: patch.symbol("c", ".symtab", info=0x71),
    "compression header": lambda patch: patch.section(".info", flags=SHF.COMPRESSED),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_damage_that_the_reader_passes_over_may_be_refused(shop, words):
    assemble(shop, "call c; .comm c, 4; .section .info; .byte 1")
    (shop / "a.o").write_bytes(DAMAGE[words](Patch((shop / "a.o").read_bytes())).data)
    judgement = judged(shop, LLD, "a.o")
    assert (judgement.verdict, words in said(judgement)) == ("skip", True), said(judgement)


ACCEPTED = {
    "excluded definition": (
        "ld",
        '.section .x, "axe"; .globl f; f: ud2 | .globl f; f: ret',
        "b.o",
        "partial",
    ),
    "operator": ("ld", '.data; .quad ".sizeof..text"', "-shared", "partial"),
    "own bounds": (
        "ld.mold",
        'mov __stop_s, %eax; .section s, "a"; .long 8; .data; .globl __stop_s; __stop_s: .long 1',
        "",
        "partial",
    ),
    "own header": (
        "ld.mold",
        "call __ehdr_start; .globl __ehdr_start; __ehdr_start: ret",
        "",
        "partial",
    ),
    "flat image": (
        "ld.mold",
        ".cfi_startproc; ret; .cfi_endproc",
        "--oformat=binary -Ttext=0x4000",
        "partial",
    ),
    "two stars": (LLD, "", "-shared --version-script stars.map", "partial"),
    "wrapped entry": (LLD, ".globl __wrap__start; __wrap__start: ret", "--wrap=_start", "partial"),
    "linkonce and group": (
        "ld",
        'call f; .section .gnu.linkonce.t.f, "ax"; .globl f; f: ret |'
        '.section .text.f, "axG", @progbits, f, comdat; .globl f; f: ret',
        "b.o",
        "pass",
    ),
    "folded description": (
        LLD,
        "call f; call g" + DESCRIBED.format("f", 5) + DESCRIBED.format("g", 6),
        "--icf=all b.o c.o",
        "pass",
    ),
    "two marks": (LLD, "1: .reloc 1b, R_X86_64_NONE, f; .reloc 1b, R_X86_64_NONE, g", "-r", "pass"),
    "idle import": (LLD, ".section .info; .quad f", "-shared --gc-sections --emit-relocs", "pass"),
    "late assignment": (LLD, ".quad n", "-T n.ld --defsym n=2", "pass"),
    "escape": ("ld", ".globl _shart; _shart:", "-shared --version-script escape.map", "pass"),
    "symver": ("ld", ".symver _start, _start@@NEW", "-shared --version-script symver.map", "pass"),
    "base version": ("ld", '.globl "f@"; "f@": ret', "-shared --version-script base.map", "pass"),
    "plain base version": (LLD, '.globl "f@"; "f@": ret', "-shared", "pass"),
    "missing C++ name": (LLD, "", "-shared --version-script cxx.map", "pass"),
    "interpreter": (LLD, '.section .interp, "a"; .asciz "/opt/loader"', "", "pass"),
    "foreign note": (LLD, '.section .note.x, "a", @note; .long 4, 0, 1; .asciz "Xen"', "", "pass"),
    "empty strings": (LLD, '.quad s; .section .s, "aMS", @progbits, 1; s:', "", "pass"),
    "wrapped half": ("ld", ".word n - 0x9000 | .globl n; n = 0", "b.o", "pass"),
    "beyond a wrapped half": ("ld", ".word n - 0x10001 | .globl n; n = 0", "b.o", "skip"),
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_an_unusual_link_is_not_blamed(shop, case):
    linker, text, options, verdict = ACCEPTED[case]
    assemble(shop, text)
    shop.write(SCRIPTS)
    judgement = judged(shop, linker, f"a.o {options}")
    assert judgement.verdict == verdict, said(judgement)


def test_a_fault_beside_an_irregular_section_is_still_blamed(shop):
    assemble(shop, 'call f; .section .got, "aw"; .quad 7; .section .f, "ax"; f: mov $77, %eax')
    judgement = judged(shop, "ld", "a.o", lambda patch: patch.poke(".text", 2, lambda old: old + 1))
    assert [finding.rule for finding in judgement.findings] == ["relocation.value"]


@pytest.mark.parametrize(
    "options",
    ["-shared --version-script spare.map", "-shared --version-script cxx-glob.map", "--wrap=g"],
)
def test_a_fault_is_blamed_beside_a_doubt_about_other_names(shop, options):
    text = 'call f; .hidden g; call g; .section .f, "ax"; f: mov $77, %eax'
    assemble(shop, f"{text} | .globl g, __wrap_g; g: ret; __wrap_g: hlt | .globl spare; spare: ret")
    shop.write(SCRIPTS)
    shop.run("ar rcs c.a c.o")
    arguments = f"{options} a.o b.o c.a"
    linkers = ["ld", LLD] if "wrap" in options else ["ld"]
    assert {judged(shop, linker, arguments).verdict for linker in linkers} == {"pass"}
    wrong = judged(shop, "ld", arguments, lambda patch: patch.poke(".text", 2, lambda old: old + 1))
    assert [finding.rule for finding in wrong.findings] == ["relocation.value"]


def test_each_version_may_make_the_rest_local(shop):
    assemble(shop, "")
    shop.write({"a.map": "V1 { global: _start; local: *; }; V2 { local: *; } V1;"})
    plan = shop.plan("-shared a.o --version-script a.map")
    assert scrutinised(plan) is plan


@pytest.mark.parametrize("kind", ["static", "relaxed-descriptors", "large"])
def test_what_a_compiler_writes_is_regular(shop, kind):
    plan = shop.plan(build_sampler(shop, kind, "-g"))
    assert scrutinised(plan) is plan


@pytest.mark.parametrize(
    ("cpu", "linker", "text", "options"),
    [
        ("i386", "ld", ".code16; call far; .skip 0x9000 | .globl far; far: ret", "-m elf_i386"),
        ("aarch64", LLD, ".hword far - .; .skip 0x9002 | .globl far; far: ret", ""),
    ],
)
def test_a_short_distance_may_wrap_round(shop, cpu, linker, text, options):
    assemble(shop, text, cpu)
    arguments, field = f"{options} a.o b.o", 2 if cpu == "i386" else 4
    assert judged(shop, linker, arguments).verdict == "pass"
    moved = judged(shop, linker, arguments, lambda patch: patch.poke(".text", field, 0x8FF0, 2))
    assert moved.verdict == "fail"


def test_a_size_may_be_left_to_the_loader(shop):
    library = ".data; .globl t, u; .type t, @object; t: u: .zero 40; .size t, 40"
    assemble(shop, f".data; .quad t@SIZE, u | {library}")
    shop.run("ld -shared b.o -o b.so")
    assert judged(shop, LLD, "-shared a.o b.so").verdict == "pass"

    def other_symbol(patch):
        return patch.poke(".rela.dyn", 12, patch.index("u")).poke(".rela.dyn", 36, patch.index("u"))

    assert judged(shop, LLD, "-shared a.o b.so", other_symbol).verdict == "fail"


def test_an_output_may_have_the_os_abi_of_an_input(shop):
    shop.write({"a.s": START})
    shop.run("clang-22 --target=x86_64-freebsd -c a.s")
    assert judged(shop, LLD, "-shared a.o").verdict == "pass"
    other = judged(shop, LLD, "-shared a.o", lambda p: p.header(ident=b"\x7fELF\2\1\1\6"))
    assert "OS ABI 6" in said(other)


def test_an_archive_need_not_give_or_hold_an_object(shop):
    assemble(shop, "| .globl f; f: ret")
    shop.run("ld -shared b.o -o b.so")
    shop.run("ar rcS odd.a b.so")
    shop.run("ar rcs idle.a b.o")
    assert judged(shop, LLD, "a.o odd.a").verdict == "pass"
    assert shop.plan("idle.a").arch.name == "x86_64"


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_a_stub_library_is_read_by_its_section_headers(shop, linker):
    library = ".globl f, v; f: ret; .data; .type v, @object; v: .long 5; .size v, 4"
    assemble(shop, f"call f; mov v, %eax | {library}")
    shop.write({"b.map": "V1 { *; };"})
    shop.run("ld -shared -soname libb.so.1 --version-script b.map b.o -o b.so")
    (shop / "b.so").write_bytes(Patch((shop / "b.so").read_bytes()).header(phoff=0, phnum=0).data)
    arguments = "--dynamic-linker /loader a.o b.so"
    assert judged(shop, linker, arguments).verdict == "pass"
    assert judged(shop, linker, arguments, lambda p: p.rename("V1", "V2")).verdict == "fail"
    assert judged(shop, linker, arguments, lambda p: p.rename("libb.so.1", "b")).verdict == "fail"


def test_a_refusal_for_another_cpu_than_the_linkers_own_is_judged(shop):
    assemble(shop, "call missing", "i386")
    assert judged(shop, "ld", "-m elf_i386 a.o").verdict == "pass"


def test_the_headers_may_lie_under_code_only_if_nothing_needs_them(shop):
    assemble(shop, f"| {TLS}")
    assert judged(shop, LLD, "-Ttext=0x200000 a.o").verdict == "pass"
    assert judged(shop, LLD, "-Ttext=0x200000 a.o b.o").verdict == "fail"


def test_a_distance_to_an_undefined_weak_name_may_be_zero(shop):
    assemble(shop, ".weak w; adr x0, w; .word w - .", "aarch64")
    assert judged(shop, LLD, "a.o").verdict == "pass"


def test_an_image_base_may_overrule_the_page_size(shop):
    assemble(shop, "")
    assert judged(shop, LLD, "--image-base=0x11000 -z max-page-size=0x4000 a.o").verdict == "pass"


def test_a_link_that_goes_on_with_two_cpus_may_have_either(shop):
    assemble(shop, "")
    shop.run("ar rcs a.a a.o")
    assemble(shop, ".long _start", "i386", start="")
    assert judged(shop, LLD, "--noinhibit-exec a.a a.o").verdict == "partial"


def test_a_split_stack_may_be_extended_by_a_routine_at_a_fixed_address(shop):
    text = ".type _start, @function; cmp %fs:0x70, %rsp; call __morestack; call f; .size _start, 19"
    text += "; .section .note.GNU-split-stack | .globl f; .type f, @function; f: ret"
    assemble(shop, text, start=".globl _start; _start:\n")
    routines = "--defsym __morestack=0x1000 --defsym __morestack_non_split=0x2000"
    assert judged(shop, LLD, f"{routines} a.o b.o").verdict == "pass"


def test_a_library_may_be_believed_on_its_calling_convention(shop):
    assemble(shop, ".variant_pcs f; bl f | .globl f; .type f, %function; f: ret", "aarch64")
    shop.run(f"{LLD} -shared b.o -o b.so")
    assert judged(shop, LLD, "--dynamic-linker /loader a.o b.so").verdict == "pass"


def test_a_blob_need_not_cost_the_output_its_features(shop):
    shop.write({"a.c": "void _start(void) {}", "blob": "text"})
    shop.run("clang-22 -c -fcf-protection a.c")
    assert judged(shop, LLD, "a.o -b binary blob").verdict == "pass"


FAR = "-Ttext=0x400000 -Tdata=0x100400000"
NEVER_FITS = {
    "one section": ("x86_64", "1: .reloc 1b, R_X86_64_PC8, 2f; .skip 200; 2:", ""),
    "fixed sections": ("x86_64", "lea d(%rip), %rax; .data; d: .byte 1", FAR),
    "fixed address": ("x86_64", "mov $d, %eax; .data; d: .byte 1", FAR),
    "thread pointer": ("x86_64", f"mov %fs:v@tpoff, %eax {TLS} + 0x80000000", ""),
    "branch": ("aarch64", "1: .reloc 1b, R_AARCH64_TSTBR14, 2f; nop; .skip 0x8000; 2: ret", ""),
    "misaligned": ("aarch64", "ldr x0, d + 2; .data; .balign 4; d: .quad 1, 2", ""),
}


@pytest.mark.parametrize("case", NEVER_FITS)
def test_a_value_that_fits_in_no_layout_must_be_refused(shop, case):
    cpu, text, options = NEVER_FITS[case]
    assemble(shop, text, cpu)
    for linker in ["ld", LLD] if cpu == "x86_64" else [LLD]:
        judgement = judged(shop, linker, f"a.o {options}")
        assert (judgement.verdict, "rightly refused" in said(judgement)) == ("pass", True)
    assert {error.rule for error in shop.plan(f"a.o {options}").errors} == {"relocation.overflow"}


@pytest.mark.parametrize(
    ("cpu", "text", "options"),
    [
        ("x86_64", "1: .reloc 1b, R_X86_64_PC8, 2f; .skip 127; 2:", ""),
        ("x86_64", "lea d(%rip), %rax; .data; d: .byte 1", "-Ttext=0x400000 -Tdata=0x80400000"),
        ("aarch64", "bl d; .data; d: ret", FAR),
    ],
)
def test_a_value_that_just_fits_or_has_a_thunk_is_linked(shop, cpu, text, options):
    assemble(shop, text, cpu)
    judgement = judged(shop, LLD, f"a.o {options}")
    assert (judgement.verdict, "refused" in said(judgement)) == ("pass", False), said(judgement)


def test_a_missing_entry_symbol_is_the_last_excuse(shop):
    assemble(shop, '.section .s, "awM", @progbits, 1; .byte 1', start="")
    assert "may be: a.o:.s is both mergeable and writable; or no" in said(judged(shop, LLD, "a.o"))


def at(section, offset, amount):
    return lambda patch: patch.poke(section, offset, lambda old: old + amount)


LSDA = '.section .text.{0}, "axR"; .cfi_startproc; .cfi_lsda 0x1b, .L{0}; ret; .cfi_endproc;'
LSDA += '.section .gcc_except_table.{0}, "a"; .L{0}: .byte 255;'
# Each with a change that makes the output wrong, and the verdict then.
CHECKED = {
    "32-bit load": (
        ("x86_64", "movl d@GOTPCREL(%rip), %eax; .data; d: .long 7", "--image-base=0x100000000"),
        (at(".text", 3, 1), "fail"),
    ),
    "lone low half": (
        ("aarch64", "ldr x0, [x0, :got_lo12:_start]", ""),
        (at(".got", 0, 4), "fail"),
    ),
    "page of a weak name": (
        ("aarch64", ".weak w; adrp x0, w", ""),
        (at(".text", 4, 1 << 29), "partial"),
    ),
    "module handle": (
        ("x86_64", ".hidden __dso_handle; lea __dso_handle(%rip), %rax", ""),
        (at(".text", 4, -0x100000), "fail"),
    ),
    "unused CIE": (
        ("x86_64", f"{FRAME} .byte 1, 'Q', 0, 1, 1, 1, 7, 7", ""),
        (at(".eh_frame", 12, 1), "partial"),
    ),
    "equal functions": (
        ("x86_64", LSDA.format("f") + LSDA.format("g"), ""),
        (at(".gcc_except_table", 0, -1), "partial"),
    ),
    "own wrapped name": (
        ("x86_64", ".globl f; f: ret; .data; .quad f", "-shared --wrap=f"),
        (lambda patch: patch.poke(".rela.dyn", 12, patch.index("f")), "fail"),
    ),
    "alias of a protected name": (
        ("x86_64", ".protected _start", "-pie -E --defsym=alias=_start"),
        (lambda patch: patch.symbol("alias", value=lambda old: old + 1), "fail"),
    ),
    "debug data of a dropped group": (
        ("x86_64", f"| {GROUP} 1: .long 1; .section .debug_x; .quad 1b", "-r b.o b.o"),
        (lambda patch: patch.poke(".rela.debug_x", 32, 1 << 32 | 1, 8), "partial"),
    ),
}


@pytest.mark.parametrize("case", CHECKED)
def test_an_unusual_link_is_wholly_checked(shop, case):
    (cpu, text, options), (change, verdict) = CHECKED[case]
    assemble(shop, text, cpu)
    right = judged(shop, LLD, f"a.o {options}")
    assert right.verdict == "pass", said(right)
    assert judged(shop, LLD, f"a.o {options}", change).verdict == verdict


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_a_damaged_section_counts_only_if_it_is_live(shop, linker):
    assemble(shop, '.section .idle, "a"; .quad _start')
    (shop / "a.o").write_bytes(Patch((shop / "a.o").read_bytes()).section(".idle", size=4).data)
    assert judged(shop, linker, "--gc-sections a.o").verdict == "pass"
    with pytest.raises(LinkFailed, match="lies outside"):
        shop.plan("a.o")


@pytest.mark.parametrize(("linker", "verdict"), [("ld", "skip"), (LLD, "partial")])
@pytest.mark.parametrize("between", ["", "ret;"])
def test_two_default_versions_in_one_object_are_left_open(shop, linker, verdict, between):
    assemble(shop, f'.globl "f@@V1", "f@@V2"; "f@@V1": {between} "f@@V2": ret')
    shop.write({"a.map": "V1 { }; V2 { };"})
    assert judged(shop, linker, "-shared --version-script a.map a.o").verdict == verdict


def test_a_library_with_no_section_headers_excuses_no_wrong_output(shop):
    assemble(shop, "call g; mov $0x51515151, %eax; call f | .globl f; .type f, @function; f: ret")
    shop.run(f"{LLD} -shared -z nosectionheader b.o -o b.so")
    arguments = "--dynamic-linker /loader a.o b.so --defsym g=_start"
    assert judged(shop, "ld.linkspec", arguments).verdict == "pass"

    def change(patch):
        return Patch(bytes(patch.data).replace(b"\x51" * 4, b"\x52" * 4))

    assert judged(shop, "ld.linkspec", arguments, change).verdict == "fail"
