"""What a site means: through the loader or not, moving or not, and one address for one name."""

import pytest

from audited import audit, build_sampler, link, patched, rules, text
from linkmodel.arch.read import read_image
from linkmodel.arch.x86_64 import X86_64, R
from linkmodel.formats.elf.abi import DT, STT
from linkmodel.formats.elf.elf_class import ELF64
from linkmodel.link.emit.phases import link_output
from linkspec.backends.elf.audit.output import audit_output

pytestmark = pytest.mark.usefixtures("both_ways")

PHDR, RELA, SYM = ELF64.phdr, ELF64.rela.record, ELF64.sym
DYNAMIC = f"-dynamic-linker {X86_64.interpreter}"
SELF_USE = "int x = 1; int f(void) { return x; } int g(void) { return f(); }"


class Linked:
    """A right output, to be spoilt."""

    def __init__(self, shop, arguments):
        self.plan, data = link(shop, "ld", arguments)
        self.image, self.audit = read_image("app", data), audit_output(self.plan, data)
        assert not self.audit.findings, text(self.audit)

    def site(self, symbol):
        sites = (site for section in self.plan.live for site in self.audit.sites(section))
        return next(site for site in sites if site.symbol == symbol)

    def record(self, kind, name=None):
        """The address of the first dynamic relocation of a type, and the relocation."""
        for index, found in enumerate(self.image.relocations):
            if found.type == kind and name in (None, self.image.symbols[found.symbol].name):
                return self.image.tags[DT.RELA] + index * RELA.size, found
        raise LookupError(kind)

    def symbol(self, name):
        index = [symbol.name for symbol in self.image.symbols].index(name)
        return self.image.tags[DT.SYMTAB] + index * SYM.size

    def spoilt(self, address, data):
        return audit_output(self.plan, patched(self.image, address, data))


def assembled(shop, code, arguments=""):
    shop.compile(
        {"main.s": f".globl main\nmain:\n{code}\nret\n.data\nx: .quad 0x1122334455667788\n"}
    )
    return Linked(shop, f"start.o main.o -s {arguments}")


def test_a_preemptible_name_must_go_through_the_loader(shop):
    shop.compile({"lib.c": SELF_USE}, "-fPIC")
    assert "export.preemptible" in rules(audit(shop, "-shared lib.o", "-shared -Bsymbolic lib.o"))


def test_wrong_pointers_are_blamed_and_not_the_right_sites_that_read_them(shop):
    code = "".join(f"call *{n}f(%rip)\n" for n in (1, 2, 3))
    code += "".join(f"mov f{n}@GOTPCREL(%rip), %rax\n" for n in (1, 2, 3))
    code += "".join(f".globl f{n}\nf{n}: ret\n" for n in (1, 2, 3))
    linked = assembled(
        shop, code + ".data\n1: .quad f1\n2: .quad f2\n3: .quad f3\n.text", "-shared"
    )
    image = linked.image
    for name in ("f1", "f2", "f3"):
        record, pointer = linked.record(R.ABS64, name)
        bound = RELA.pack(pointer.offset, R.RELATIVE, linked.audit.address_of(name))
        image = read_image("app", patched(image, record, bound))
    result = audit_output(linked.plan, image.data)
    assert rules(result) == ["export.preemptible"]
    assert result.findings[0].message.startswith("main.o:.data+0x0")


def test_a_bound_name_must_not(shop):
    shop.compile({"lib.c": SELF_USE}, "-fPIC")
    result = audit(shop, "-shared -Bsymbolic-functions lib.o", "-shared lib.o")
    assert rules(result) == ["export.symbolic"]


def test_an_address_moves_with_the_base(shop):
    linked = assembled(shop, ".data\n.quad x\n.text", f"-pie {DYNAMIC}")
    record, _ = linked.record(R.RELATIVE)
    assert "relocation.moves-with-base" in rules(linked.spoilt(record + 8, bytes(4)))


def test_an_absolute_symbol_does_not(shop):
    shop.compile({"fixed.s": ".globl fixed\nfixed = 0x1000\n"})
    linked = assembled(shop, "mov fixed@GOTPCREL(%rip), %rax", f"-pie fixed.o {DYNAMIC}")
    place = linked.site("fixed").place
    as_lea = b"\x48\x8d\x05" + (0x1000 - place - 4).to_bytes(4, "little", signed=True)
    assert rules(linked.spoilt(place - 3, as_lea)) == ["relocation.absolute-stays"]


def test_a_truncated_address(shop):
    shop.compile({"main.s": '.globl main\nmain: mov $x, %eax\nret\n.data\nx: .ascii "far away"\n'})
    arguments = "start.o main.o -Tdata=0x100002000"
    result = audit(shop, arguments, f"{arguments} --noinhibit-exec")
    assert rules(result) == ["relocation.overflow"]


@pytest.mark.parametrize("field", [".byte", ".short"])
def test_a_narrow_field_may_be_truncated_but_must_hold_the_low_bits(shop, field):
    shop.compile({"main.s": f'.globl main\nmain: ret\n{field} x\n.data\nx: .ascii "far away"\n'})
    arguments = "start.o main.o -Tdata=0x802000"
    assert rules(audit(shop, arguments, f"{arguments} --noinhibit-exec")) == []
    moved = f"{arguments} --noinhibit-exec --defsym=__wrap_edge=0x12345679 --wrap=edge"
    shop.compile(
        {
            "main.s": f".globl main\nmain: ret\n{field} edge\n",
            "edge.s": ".globl edge\nedge = 0x12345678\n",
        }
    )
    arguments += " edge.o"
    assert rules(audit(shop, arguments, f"{arguments} --noinhibit-exec")) == []
    assert rules(audit(shop, arguments, f"{moved} edge.o")) != []


def test_an_undefined_weak_name_is_zero(shop):
    linked = assembled(shop, ".weak absent\nmov $absent, %eax")
    result = linked.spoilt(linked.site("absent").place, b"\1")
    assert rules(result) == ["resolution.weak-undefined-is-zero"]


def test_a_stray_call_to_a_weak_name_that_the_loader_may_find_does_not_pass(shop):
    code = "call hook@PLT\ncmpq $0, hook@GOTPCREL(%rip)\n.fill 64, 1, 0x90\nret"
    shop.compile({"hook.s": f".weak hook\n.globl _start\n_start: {code}"})
    linked = Linked(shop, f"-pie {DYNAMIC} hook.o")
    place = linked.site("hook").place
    assert not linked.audit.unchecked
    assert linked.spoilt(place, (32).to_bytes(4, "little")).unchecked.total() == 1
    to_zero = linked.spoilt(place, (-place - 4).to_bytes(4, "little", signed=True))
    assert (to_zero.findings, to_zero.unchecked) == ([], {})

    entry = place + 4 + int.from_bytes(linked.image.stored_from(place)[:4], "little", signed=True)
    zeros = linked.image.tags[DT.PLTGOT] + 8
    result = linked.spoilt(entry + 2, (zeros - entry - 6).to_bytes(4, "little", signed=True))
    assert "plt.call" in rules(result)


@pytest.mark.parametrize(
    ("opcode", "found"),
    [
        ("48c7c0", []),
        ("90 90 b8", []),  # No linker writes this, but it does the same.
        ("48c7c1", ["relocation.relaxation"]),  # Another register
        ("4881c0", ["relocation.relaxation"]),  # An addition
    ],
)
def test_a_rewritten_load_is_judged_by_what_it_does(shop, opcode, found):
    linked = assembled(shop, "mov x@GOTPCREL(%rip), %rax")
    code = bytes.fromhex(opcode) + linked.audit.address_of("x").to_bytes(4, "little")
    result = linked.spoilt(linked.site("x").place - 3, code)
    assert (rules(result), result.unchecked) == (found, {})


def test_an_instruction_that_cannot_be_evaluated_is_unchecked(shop):
    linked = assembled(shop, "movabs $0x1122334455667788, %rcx\nmov x@GOTPCREL(%rip), %rax")
    result = linked.spoilt(linked.site("x").place - 3, bytes.fromhex("4869c0"))
    assert rules(result) == []
    assert result.unchecked == {"an instruction that the audit cannot evaluate": 1}


def test_a_descriptor_and_its_call_are_relaxed_together(shop):
    code = (
        'lea t@tlsdesc(%rip), %rax\ncall *t@tlscall(%rax)\n.section .tbss,"awT"\nt: .zero 4\n.text'
    )
    linked = assembled(shop, code)
    assert rules(linked.spoilt(linked.site("t").place + 4, b"\xff\x10")) == ["relocation.tls"]


@pytest.fixture
def dynamic(shop):
    return Linked(shop, build_sampler(shop, "dynamic") + " -s")


def test_the_lazy_path_and_the_reserved_word(dynamic):
    stub = dynamic.site("shared_call").operand
    assert rules(dynamic.spoilt(stub + 7, b"\x09")) == ["plt.lazy"]  # The index
    assert rules(dynamic.spoilt(stub + 12, b"\x01")) == ["plt.lazy"]  # The jump to the header
    assert rules(dynamic.spoilt(dynamic.image.tags[DT.PLTGOT], bytes(8))) == ["got.reserved"]


def test_a_canonical_plt_entry_is_what_other_modules_get(dynamic):
    symbol = dynamic.symbol("shared_other")
    assert "relocation.one-address" in rules(dynamic.spoilt(symbol + 8, bytes(8)))
    as_ifunc = bytes([0x10 | STT.GNU_IFUNC])
    assert "relocation.one-address" in rules(dynamic.spoilt(symbol + 4, as_ifunc))


def test_a_copy_is_filled_and_whole(dynamic):
    record, copy = dynamic.record(R.COPY)
    symbol = dynamic.symbol(dynamic.image.symbols[copy.symbol].name)
    assert rules(dynamic.spoilt(record + 8, bytes(4))) == ["relocation.copy"]
    assert "relocation.copy" in rules(dynamic.spoilt(symbol + 16, b"\1"))


def test_a_copy_is_aligned_and_has_the_names_that_its_library_uses(shop):
    library = ".data\n.balign {}\n.globl v, w\n.type v,@object\n.type w,@object\n.size v,8\n"
    library += ".size w,8\nv: {}.quad 1\nw{}: .quad w\n"
    main = "extern long v; char pad; int main(void) { return v + pad; }"
    sources = {"right.s": library.format(64, "w: ", "_user"), "wrong.s": library.format(8, "", "")}
    shop.compile({"main.c": main, "data.c": "long one = 1;", **sources})
    for name in ("right", "wrong"):
        shop.run(f"ld -shared -soname lib.so {name}.o -o {name}.so")
    arguments = f"start.o main.o data.o {DYNAMIC}"
    result = audit(shop, f"{arguments} right.so", f"{arguments} wrong.so")
    assert "no multiple of 64" in text(result)
    assert "w is another name of v" in text(result)


def test_dynamic_relocations_that_do_harm(shop):
    linked = Linked(shop, build_sampler(shop, "pie") + " -s")
    record, spare = linked.record(R.GLOB_DAT, "absent")  # The program can do without it.
    _, needed = linked.record(R.RELATIVE)
    for place, kind, rule, words in [
        (linked.audit.address_of("other_data"), R.RELATIVE, "dynamic-is-valid", "nothing asks"),
        (needed.offset, R.RELATIVE, "dynamic-is-valid", "patch one place differently"),
        (linked.audit.address_of("main"), R.RELATIVE, "text-is-marked", "read-only"),
        (1 << 40, R.RELATIVE, "dynamic-is-valid", "not loaded"),
        (spare.offset, 99, "dynamic-is-valid", "relocation type 99"),
    ]:
        result = linked.spoilt(record, RELA.pack(place, kind, 0))
        assert f"relocation.{rule}" in rules(result)
        assert words in text(result)


def test_a_packed_relocation_that_is_applied_twice(shop):
    code = ".data\n.balign 8\n.quad x\n.zero 1024\n.quad x\n.text"
    linked = assembled(shop, code, f"-pie -z pack-relative-relocs {DYNAMIC}")
    if not linked.image.relr:
        pytest.skip("this GNU ld does not pack relocations")
    table = linked.image.tags[DT.RELR]
    assert "2 times" in text(linked.spoilt(table + 8, linked.image.read(table, 8)))


def test_an_ifunc_has_one_address(shop):
    code = """mov $chosen, %eax\n.type chosen,@gnu_indirect_function\nchosen: lea main(%rip), %rax
        .data\n.quad chosen\n.text"""
    linked = assembled(shop, code)
    data = next(s for s in linked.plan.live if str(s) == "main.o:.data")
    (pointer,) = linked.audit.sites(data)
    # Give the pointer a record of its own, in the padding after the first.
    second = RELA.pack(pointer.place, R.IRELATIVE, linked.audit.address_of("chosen"))
    image = linked.image
    load = image.loads[0]
    grown = load._replace(filesz=load.filesz + RELA.size, memsz=load.memsz + RELA.size)
    offset = load.offset + load.filesz
    spoilt = image.data[:offset] + second + image.data[offset + RELA.size :]
    spoilt = spoilt.replace(PHDR.pack(*load), PHDR.pack(*grown))
    assert rules(audit_output(linked.plan, spoilt)) == ["relocation.one-address"]


def test_one_cause_gives_one_finding(shop):
    names = [f"v{n}" for n in range(60)]
    variables = "".join(f"int {name} = {n + 1000};" for n, name in enumerate(names))
    shop.compile({"main.c": f"{variables} int main(void) {{ return {'+'.join(names)}; }}"})
    linked = Linked(shop, "start.o main.o -s")
    image, code = linked.image, next(s for s in linked.plan.live if str(s) == "main.o:.text")
    for site in linked.audit.sites(code):  # As if the addend had been forgotten.
        field = (site.field + 4).to_bytes(4, "little")
        image = read_image("app", patched(image, site.place, field))
    result = audit_output(linked.plan, image.data)
    assert rules(result) == ["relocation.value"]
    assert "and 56 more" in text(result)


def test_a_site_tells_its_chain(dynamic):
    site = dynamic.site("shared_call")
    assert site.instruction == f"call {site.operand:#x}"
    assert [step.split("  ")[1] for step in site.chain] == [
        "PLT entry",
        "GOT slot, with R_X86_64_JUMP_SLOT",
        "as the loader finds it",
    ]


@pytest.mark.needs("ld.lld")
def test_a_plt_of_an_unknown_shape_is_unchecked_and_not_wrong(shop):
    arguments = build_sampler(shop, "pie", "-DNO_IFUNC")
    result = audit(shop, arguments, f"{arguments} -z retpolineplt", "ld.lld")
    assert rules(result) == []
    assert list(result.unchecked) == ["a PLT entry that the audit cannot evaluate"]


def test_a_relocation_that_only_mentions_a_function_does_not_take_its_address(shop):
    code = ".type f, @gnu_indirect_function\n.globl f\nmov $f, %eax\n.reloc ., R_X86_64_NONE, f\n"
    shop.compile({"main.s": f".globl main\nmain:\n{code}f: ret"})
    plan = shop.plan("start.o main.o")  # GNU ld refuses such a relocation.
    assert audit_output(plan, link_output(plan)).findings == []


@pytest.mark.needs("ld.gold")
def test_a_lazy_tls_descriptor_may_stay_writable(shop):
    source = "static __thread int x = 1; int *f(void) { return &x; }"
    shop.compile({"lib.c": source}, "-O1 -fPIC -mtls-dialect=gnu2")
    assert rules(audit(shop, "-shared lib.o -z relro", linker="ld.gold")) == []
