"""The bytes of the inputs, the GOT, the PLT and the dynamic relocations all have owners."""

import struct

import pytest

from audited import build_sampler, link, patched, rules, text
from bit_flips import Subject, Trial
from crossing import compile_for, far_section, link_for, on
from linkmodel.arch.read import read_elf, read_image
from linkmodel.arch.x86_64 import R
from linkmodel.formats.elf.abi import DT
from linkspec.backends.elf.audit import ownership
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.audit.ownership import Freedom
from linkspec.results import UNCHECKED_RELOCATION

OWN = (".text", ".init", ".fini", ".plt", ".iplt", ".got", ".rel", ".rodata", ".data", ".tdata")
RECORD = struct.Struct("<QIIq")


@pytest.fixture(autouse=True)
def all_ranges(monkeypatch):
    monkeypatch.setattr(ownership, "_MOST_RANGES", None)


def section(data, name):
    return next(s for s in read_elf("app", data).sections if s.name == name)


def address(data, name):
    return next(s.value for s in read_elf("app", data).symbols if s.name == name)


def unchecked(plan, data):
    """The names of the sections with unchecked bytes, in an output with no finding."""
    result = audit_output(plan, data)
    assert rules(result) == []
    return {
        each.name
        for each in read_elf("app", data).sections
        for run in result.account.ranges
        if each.name.startswith(OWN) or each.name == "set"
        if each.offset < run.offset + run.size and run.offset < each.offset + len(each.data)
    }


def changed(data, at, new):
    return patched(read_image("app", data), at, new)


def freedoms(plan, data):
    return audit_output(plan, data).account.free


@pytest.mark.parametrize(
    "subject",
    [
        pytest.param(Subject(cpu, "glibc", "c", kind, linker), marks=on(cpu, linker))
        for cpu, kind, linker in (
            ("x86_64", "static", "ld.gold"),
            ("x86_64", "fixed", "ld.mold"),
            ("x86_64", "shared", "ld.gold"),
            ("i386", "pie", "ld"),
            ("aarch64", "shared", "ld"),
            ("riscv64", "shared", "ld"),
        )
    ],
    ids=str,
)
def test_an_ordinary_link_leaves_none_of_them_unchecked(tmp_path, subject):
    trial = Trial(subject, tmp_path)
    assert unchecked(trial.plan, trial.data) == set()


@pytest.mark.parametrize(("last", "is_free"), [("ret", True), ("mov %rax, %rbx", False)])
def test_garbage_between_functions_is_free_unless_code_runs_into_it(shop, last, is_free):
    first = f".globl main, gap\nmain: call second; {last}\ngap:\n"
    second = '.section .text.second,"ax"\n.balign 64\nsecond: mov $0x12345, %eax; ret\n'
    shop.compile({"main.s": first + second})
    plan, data = link(shop, "ld", "start.o main.o")
    assert unchecked(plan, data) == set()
    assert Freedom.CODE_FILL in freedoms(plan, data)
    gap = address(data, "gap")
    returns = changed(data, gap, b"\xc3".ljust(address(data, "second") - gap, b"\x90"))
    assert unchecked(plan, returns) == (set() if is_free else {".text"})
    data = changed(data, gap, b"\x27\x37")
    assert unchecked(plan, data) == (set() if is_free else {".text"})
    assert (Freedom.ALIGNMENT_GAP in freedoms(plan, data)) == is_free


def test_garbage_within_a_set_that_the_program_walks_is_unchecked(shop):
    main = """.globl main\nmain: lea __start_set(%rip), %rax; lea __stop_set(%rip), %rdx; ret
        .section set,"a"\n.ascii "first"\ngap:\n"""
    shop.compile({"main.s": main, "more.s": '.section set,"a"\n.balign 16\n.ascii "second"\n'})
    plan, data = link(shop, "ld", "start.o main.o more.o")
    assert unchecked(plan, data) == set()
    assert unchecked(plan, changed(data, address(data, "gap"), b"\x27")) == {"set"}


def test_a_string_that_nothing_refers_to_is_free_but_other_bytes_are_not(shop):
    main = """.globl main\nmain: lea used(%rip), %rax; ret
        .section .rodata.str1.1,"aMS",@progbits,1\nused: .asciz "tail"\n.asciz "with a tail"\n"""
    shop.compile({"main.s": main})
    plan, data = link(shop, "ld", "start.o main.o")
    assert freedoms(plan, data)[Freedom.UNUSED_ENTRY] >= len("with a ")
    assert unchecked(plan, data.replace(b"with a", b"with A")) == {".rodata"}


def test_a_section_that_could_have_been_collected_is_free_but_other_bytes_are_not(shop):
    main = """.globl main\nmain: ret\n.section .text.dead,"ax"
        dead: imul $0x12345, %eax; call main; imul %ebx, %ecx; ret\n"""
    shop.compile({"main.s": main})
    _, data = link(shop, "ld", "start.o main.o")
    plan, _ = link(shop, "ld", "--gc-sections start.o main.o")
    assert unchecked(plan, data) == set()
    assert Freedom.UNUSED_SECTION in freedoms(plan, data)
    assert unchecked(plan, changed(data, address(data, "dead") + 2, b"\x46")) == {".text"}


def test_a_word_that_the_loader_overwrites_is_free_but_a_packed_one_is_not(shop):
    shop.compile({"main.s": ".data\n.balign 8\nword: .quad word\n"})
    plan, data = link(shop, "ld", "-shared main.o")
    data = changed(data, address(data, "word"), b"anything")
    assert unchecked(plan, data) == set()
    assert freedoms(plan, data)[Freedom.OVERWRITTEN] == 8
    plan, data = link(shop, "ld", "-shared -z pack-relative-relocs main.o")
    assert unchecked(plan, data) == set()
    assert Freedom.OVERWRITTEN not in freedoms(plan, data)


@pytest.fixture
def lazy(shop):
    plan, data = link(shop, "ld", build_sampler(shop, "pie"))
    return plan, read_image("app", data)


def test_a_lazy_slot_may_not_point_into_an_instruction(lazy):
    plan, image = lazy
    slot = next(r.offset for r in image.plt_relocations if r.type == R.JUMP_SLOT)
    result = audit_output(plan, patched(image, slot, struct.pack("<Q", image.word(slot) - 2)))
    assert rules(result) == ["plt.lazy"]
    assert "in the middle of one of its instructions" in text(result)


def test_the_word_for_the_link_map_must_be_zero(lazy):
    plan, image = lazy
    table = image.tags[DT.PLTGOT]
    assert rules(audit_output(plan, patched(image, table + 8, b"\1"))) == ["got.reserved"]
    assert unchecked(plan, patched(image, table + 16, b"anything")) == set()


def test_a_relative_relocation_with_a_symbol_is_unchecked(lazy):
    plan, image = lazy
    assert image.relocations[0].type == R.RELATIVE
    assert unchecked(plan, patched(image, image.tags[DT.RELA] + 12, b"\1")) == {".rela.dyn"}


def test_under_z_now_the_lazy_paths_are_free(shop):
    plan, data = link(shop, "ld", "-z now " + build_sampler(shop, "pie"))
    assert unchecked(plan, data) == set()
    assert Freedom.UNUSED_CODE in freedoms(plan, data)


@pytest.fixture
def spare(shop):
    """An output with a GOT slot and a relocation that only collected code needs."""
    main = """.globl main\nmain: ret\n.type pick, @gnu_indirect_function\npick: lea main(%rip), %rax
        ret\n.section .text.dead,"ax"\nimul $0x12345, %eax; push main@GOTPCREL(%rip); ret\n"""
    shop.compile({"main.s": main})
    _, data = link(shop, "ld", "-pie -z nocombreloc start.o main.o")
    plan, _ = link(shop, "ld", "-pie --gc-sections start.o main.o")
    image = read_image("app", data)
    (entry,) = image.relocations

    def with_entry(**fields):
        return patched(image, image.tags[DT.RELA], RECORD.pack(*entry._replace(**fields)))

    return plan, data, with_entry


def test_a_spare_relocation_is_free(spare):
    plan, data, with_entry = spare
    assert unchecked(plan, data) == set()
    assert Freedom.SPARE_RELOCATION in freedoms(plan, data)
    assert unchecked(plan, with_entry(type=R.IRELATIVE, addend=address(data, "pick"))) == set()


def test_a_spare_relocation_that_may_do_harm_is_not_free(spare):
    plan, data, with_entry = spare
    result = audit_output(plan, with_entry(type=R.IRELATIVE))
    assert rules(result) == ["relocation.dynamic-is-valid"]
    assert "which is no resolver" in text(result)
    assert any(name.startswith(".rela") for name in unchecked(plan, with_entry(type=R.TPOFF64)))
    dynamic = section(data, ".dynamic")
    onto_spare_tag = with_entry(offset=dynamic.address + dynamic.size - 16)
    assert any(name.startswith(".rela") for name in unchecked(plan, onto_spare_tag))


@pytest.mark.needs("ld.lld-22")
def test_what_an_unchecked_call_fills_or_may_lead_to_is_unchecked(shop):
    shop.compile({"main.s": ".globl main\nmain: call outside; ret\n"})
    _, data = link(shop, "ld.lld-22", "-shared -z retpolineplt main.o")
    plan = shop.plan("-shared main.o")  # Without the option, no retpoline is looked for.
    assert unchecked(plan, data) >= {".text", ".plt", ".rela.plt"}
    assert UNCHECKED_RELOCATION in {run.why for run in audit_output(plan, data).account.ranges}


def test_the_trampoline_for_tls_descriptors_is_checked(shop):
    plan, data = link(shop, "ld", build_sampler(shop, "descriptors"))
    assert unchecked(plan, data) == set()
    push = read_image("app", data).tags[DT.TLSDESC_PLT] + 4
    result = audit_output(plan, changed(data, push + 2, b"\x01"))
    assert any("DT_TLSDESC_PLT" in reason.message for reason in result.reasons)


@pytest.mark.parametrize(
    "linker", [pytest.param(name, marks=on("aarch64", name)) for name in ("ld", "ld.lld-22")]
)
def test_thunks_are_owned(shop, linker):
    main = f".globl main, far\nmain: bl far; ret\n{far_section(linker)}\nfar: mov x0, 0x123; ret\n"
    compile_for(shop, "aarch64", {"main.s": main})
    places = "--section-start=.text=0x500000 --section-start=.far=0x200000000"
    assert unchecked(*link_for(shop, "aarch64", linker, f"{places} start.o main.o")) == set()


def test_a_copy_relocation_with_an_addend_is_unchecked(tmp_path):
    trial = Trial(Subject("x86_64", "glibc", "c", "fixed", "ld"), tmp_path)
    image = read_image("app", trial.data)
    number = next(n for n, entry in enumerate(image.relocations) if entry.type == R.COPY)
    addend = image.tags[DT.RELA] + number * RECORD.size + 16
    assert unchecked(trial.plan, patched(image, addend, b"\x08")) == {".rela.dyn"}


@pytest.mark.needs("ld.lld-14")
@pytest.mark.parametrize(("count", "status", "found"), [(1, 1, ["got.reserved"]), (3, 0, [])])
def test_reserved_words_that_are_missing_are_blamed_if_the_loader_spoils_data(
    shop, count, status, found
):
    """glibc stores two pointers after lld 14's first IFUNC slot: in other slots, or in `.bss`."""
    names = [f"f{n}" for n in range(count)]
    library = "static volatile long zeros[2];"
    for name in names:
        library += f"""static int {name}_body(void) {{ return 0; }}
            static void *{name}_pick(void) {{ return {name}_body; }}
            static int {name}(void) __attribute__((ifunc("{name}_pick")));"""
    library += f"int use(void) {{ return {'() + '.join(names)}() + (zeros[0] || zeros[1]); }}"
    shop.compile({"use.c": library, "main.c": "int use(); int main() { return use(); }"}, "-fPIC")
    plan, data = link(shop, "ld.lld-14", "-shared use.o")
    shop.run("gcc main.o ./app -o main")
    assert shop.run("./main", check=False).returncode == status
    assert rules(audit_output(plan, data)) == found


@pytest.mark.needs("ld.gold")
def test_a_fill_that_starts_with_a_jump_over_it_is_free(shop):
    aligned = '.section .text.b,"ax"; .p2align 7; .globl next; next: ret'
    shop.compile({"main.s": f".globl main; main: call next; inc %eax; {aligned}"})
    plan, data = link(shop, "ld.gold", "start.o main.o")
    jump = address(data, "main") + 7
    assert read_image("app", data).read(jump, 1) == b"\xe9"
    assert unchecked(plan, data) == set()
    assert unchecked(plan, changed(data, jump + 1, b"\x01")) == {".text"}
