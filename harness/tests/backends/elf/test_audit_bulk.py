"""The bulk check confirms most of a large link, and hides nothing from the solver."""

import random
from itertools import product

import pytest

from audited import build_sampler, link, patched, rules, text
from corruptions import FAR, Corruption, Output
from crossing import compile_for, link_for, on, tool
from linkmodel.arch.read import read_image
from linkmodel.arch.x86_64 import X86_64
from linkmodel.formats.elf.abi import DT, SHF, SHN, STT
from linkmodel.formats.elf.elf_class import ELF64
from linkmodel.formats.elf.mergeable import is_mergeable
from linkspec.backends.elf.audit import output as auditor
from linkspec.backends.elf.audit.layout import search
from linkspec.backends.elf.audit.output import audit_output
from linkspec.results import Code
from patching import Patch
from real_programs import PROGRAMS, program_cases
from workshop import LINKERS

PIE = f"-pie -dynamic-linker {X86_64.interpreter} start.o main.o many.o"
MAIN = """
extern char table[];
int main(void) { return table[0]; }
__attribute__((constructor)) static void first(void) { table[1] = 1; }
__attribute__((destructor)) static void last(void) { table[2] = 2; }
"""
SECTION = '.section .{0}.n{1},"{2}",@progbits\n.globl {0}{1}\n{0}{1}: '
LOOKALIKES = {
    "wrappers": lambda n: SECTION.format("text", n, "ax") + f"lea table+{n}(%rip), %rax; ret",
    "equal": lambda n: SECTION.format("text", n, "ax") + "lea table(%rip), %rax; ret",
    "with-frames": lambda n: (
        SECTION.format("text", n, "ax") + ".cfi_startproc; mov $0x1234, %eax; ret; .cfi_endproc"
    ),
    "pointed-to": lambda n: (
        SECTION.format("text", n, "ax")
        + "mov $0x1234, %eax; ret\n"
        + SECTION.format("data", n, "aw")
        + f".balign 8; .quad text{n}"
    ),
}


def many(shop, kind, count, linker="ld", options=""):
    """Sections that nothing calls, as a C++ archive leaves them without --gc-sections."""
    table = f".data\n.globl table\n.hidden table\ntable: .zero {count}\n"
    sections = "\n".join(map(LOOKALIKES[kind], range(count)))
    shop.compile({"main.c": MAIN, "many.s": f"{table}{sections}\n"}, "-fPIE")
    return link(shop, linker, f"{PIE} {options}")


def with_pointer(data, tag, value):
    """The first entry of an init or fini array is relocated to this value."""
    image = read_image("app", data)
    number = [r.offset for r in image.relocations].index(image.tags[tag])
    addend = image.tags[DT.RELA] + number * ELF64.rela.record.size + 16
    return patched(image, addend, value.to_bytes(8, "little"))


@pytest.fixture
def remainders(monkeypatch):
    """For each run of the solver, how many sites it was given."""
    counts, recover = [], auditor.Recovery

    def counting(*arguments):
        recovery = recover(*arguments)
        counts.append(sum(1 for _ in recovery.solver.sites()))
        return recovery

    monkeypatch.setattr(auditor, "Recovery", counting)
    return counts


def outcome(result):
    """What an audit says of the loaded image."""
    found = [(f.rule, f.message, f.details) for f in result.findings if "table." not in f.rule]
    return found, result.checked, result.unchecked, result.messages(Code.UNCHECKED_SECTION)


@pytest.mark.parametrize("kind", LOOKALIKES)
@pytest.mark.parametrize("linker", LINKERS)
def test_lookalikes_that_are_all_there_are_checked(shop, remainders, linker, kind):
    result = audit_output(*many(shop, kind, 1000, linker))
    assert (text(result), result.unchecked) == ("", {})
    assert result.messages(Code.UNCHECKED_SECTION) == []
    assert result.checked > 1000
    assert sum(remainders) < 50


@pytest.mark.needs("ld.lld-22")
@pytest.mark.usefixtures("in_bulk")
@pytest.mark.parametrize("kind", LOOKALIKES)
def test_a_wrong_guess_is_not_blamed(shop, kind):
    """The sections are not in link order, so most hints are false."""
    result = audit_output(*many(shop, kind, 600, "ld.lld-22", "--shuffle-sections=.[td]*.n*=7"))
    assert (text(result), result.unchecked) == ("", {})


@pytest.mark.parametrize("tag", [DT.INIT_ARRAY, DT.FINI_ARRAY])
@pytest.mark.parametrize("count", [1000, pytest.param(100_000, marks=pytest.mark.campaign)])
def test_a_wrong_array_among_lookalikes(shop, tag, count):
    plan, data = many(shop, "wrappers", count)
    result = audit_output(plan, with_pointer(data, tag, 0x100))
    assert len(result.findings) == 1
    assert f".{tag.name.lower()}+0x0" in text(result)
    assert result.unchecked == {}


@pytest.mark.parametrize("kind", LOOKALIKES)
def test_one_changed_lookalike(shop, kind):
    plan, _ = many(shop, kind, 1000)
    address = next(s.value for s in shop.elf("app").symbols if s.name == "text500")
    result = audit_output(plan, patched(shop.image("app"), address, b"\xcc"))
    assert "layout.contents" in rules(result), text(result)


@pytest.mark.parametrize("kind", ["wrappers", "equal"])
def test_one_wrong_field_among_lookalikes(shop, kind):
    plan, _ = many(shop, kind, 1000)
    address = next(s.value for s in shop.elf("app").symbols if s.name == "text500")
    result = audit_output(plan, patched(shop.image("app"), address + 3, FAR.to_bytes(4, "little")))
    assert rules(result)[0] == "relocation.value", text(result)


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("fault", ["init", "fini", "site"])
def test_a_search_that_is_given_up_hides_nothing(shop, monkeypatch, fault):
    def give_up(self, trials):
        raise search.TooCostly

    plan, data = many(shop, "wrappers", 20)
    if fault == "site":
        code = next(section for section in plan.live if str(section) == "main.o:.text")
        site = audit_output(plan, data).sites(code)[0]
        data = patched(shop.image("app"), site.place, FAR.to_bytes(4, "little"))
    else:
        data = with_pointer(data, DT[f"{fault.upper()}_ARRAY"], 0x100)
    monkeypatch.setattr(search.Finder, "spend", give_up)
    assert audit_output(plan, data).findings


@pytest.mark.parametrize(
    ("cpu", "linker"),
    [
        pytest.param(cpu, linker, marks=on(cpu, linker))
        for cpu, linker in (("aarch64", "ld"), ("i386", "ld.lld-22"), ("riscv64", "ld"))
    ],
)
def test_the_solver_alone_says_the_same_of_static_glibc(shop, monkeypatch, remainders, cpu, linker):
    program = PROGRAMS["hello-static"]._replace(driver=tool(cpu, "gcc"))
    program.compile(shop.folder)
    plan, data = link_for(shop, cpu, linker, program.ld_arguments(shop.folder))
    in_bulk = audit_output(plan, data)
    monkeypatch.setattr(auditor, "FEWEST_SITES_IN_BULK", 10**9)
    alone = audit_output(plan, data)
    assert outcome(in_bulk) == outcome(alone)
    assert list(in_bulk.layout.placed_sections()) == list(alone.layout.placed_sections())
    assert list(in_bulk.layout.extents[2]) == list(alone.layout.extents[2])
    assert 5 * remainders[0] < remainders[-1]


SHRINKING = """
.section .text.f{n},"ax"
.globl f{n}
f{n}: .cfi_startproc
    addi sp, sp, -16
    call f{next}
    .cfi_def_cfa_offset 16
    lla a0, table{n}
    la a1, main
    lui a2, %hi(table{n})
    lw a2, %lo(table{n})(a2)
    beqz a2, 1f
    li a3, {n}
    .balign 8
1:  tail f{n}
2:  .cfi_endproc
.section .rodata.f{n},"a"
.balign 4
table{n}: .word 0x7ab1e{n}, 1b - table{n}, 2b - f{n}
"""


def shrinking(shop, linker, count):
    """Nothing calls the second half of the functions."""
    functions = (SHRINKING.format(n=n, next=(n + 1) % (count // 2)) for n in range(count))
    source = ".option pic\n.globl main\nmain: tail f0\n" + "".join(functions)
    compile_for(shop, "riscv64", {"main.s": source}, "")
    return link_for(shop, "riscv64", linker, "start.o main.o -s")


RELAXING = [pytest.param(name, marks=on("riscv64", name)) for name in ("ld", "ld.lld-22")]


@pytest.mark.parametrize("linker", RELAXING)
def test_code_that_has_shrunk_is_checked_in_bulk(shop, remainders, linker):
    plan, data = shrinking(shop, linker, 200)
    result = audit_output(plan, data)
    assert (text(result), result.unchecked) == ("", {})
    code = next(section for section in plan.live if section.name == ".text.f150")
    assert result.layout.size(code) < code.size
    assert 5 * sum(remainders) < result.checked


@pytest.mark.usefixtures("in_bulk")
@pytest.mark.parametrize("linker", RELAXING)
@pytest.mark.parametrize("bits", [[4], pytest.param(range(8), marks=pytest.mark.campaign)])
def test_no_change_to_code_that_has_shrunk_passes_in_bulk(shop, monkeypatch, linker, bits):
    """The solver does not see this function, unless the bulk check finds fault with it."""
    plan, data = shrinking(shop, linker, 6)
    layout, image = audit_output(plan, data).layout, read_image("app", data)
    own = [s for s in plan.live if s.name in (".text.f2", ".rodata.f2")]
    for section, bit in product(own, bits):
        for address in range(layout.address(section), layout.address(section, section.size)):
            wrong = patched(image, address, bytes([image.read(address, 1)[0] ^ 1 << bit]))
            if not audit_output(plan, wrong).findings:
                with monkeypatch.context() as alone:
                    alone.setattr(auditor, "FEWEST_SITES_IN_BULK", 10**9)
                    assert text(audit_output(plan, wrong)) == ""


def _symbols(patch):
    """The offset and the fields of each defined entry of .symtab."""
    table, record = patch.named(".symtab"), ELF64.sym
    rows = enumerate(record.iter_unpack(table.data))
    return [
        (table.offset + number * record.size, list(row))
        for number, row in rows
        if 0 < row[3] < SHN.LORESERVE and row[1] & 15 != STT.SECTION
    ]


def shuffle_field(patch, field):
    symbols = _symbols(patch)
    values = [row[field] for _, row in symbols]
    random.Random(field).shuffle(values)
    for (offset, row), value in zip(symbols, values, strict=True):
        row[field] = value
        ELF64.sym.pack_into(patch.data, offset, *row)


def swap_sections(patch):
    text, data = patch.named(".text"), patch.named(".data")
    patch.section(".text", addr=data.address, offset=data.offset, size=data.size)
    patch.section(".data", addr=text.address, offset=text.offset, size=text.size)


def add_decoy(patch, right):
    """The tables lead to a right copy of the code, which is in the file and is not loaded."""
    code, distance = patch.named(".text"), 0x4000000
    patch.section(".text", addr=code.address + distance, offset=len(patch.data))
    patch.data += right[code.offset : code.offset + code.size]
    for offset, row in _symbols(patch):
        if row[3] == code.number:
            row[4] += distance
            ELF64.sym.pack_into(patch.data, offset, *row)


LIES = {
    "shuffled values": lambda patch, right: shuffle_field(patch, 4),
    "swapped names": lambda patch, right: shuffle_field(patch, 0),
    "swapped sections": lambda patch, right: swap_sections(patch),
    "decoy": add_decoy,
    "no tables": lambda patch, right: patch.header(shoff=0, shnum=0, shstrndx=0),
}


@pytest.mark.usefixtures("both_ways")
@pytest.mark.parametrize("kind", ["static", "pie"])
def test_false_tables_change_nothing_about_the_loaded_image(shop, kind):
    plan, right = link(shop, "ld", build_sampler(shop, kind, "-ffunction-sections"))
    clean = Output(plan, right)
    code = next(section for section in plan.live if section.name == ".text.helper")
    address = clean.audit.layout.address(code, code.size - 1)
    field = next(c for c in clean.fields() if ".text.main" in c.what)
    outputs = [
        right,
        patched(clean.image, address, b"\xcc"),
        patched(clean.image, field.address, field.data),
    ]
    for data in outputs:
        honest = outcome(audit_output(plan, data))
        assert bool(honest[0]) == (data is not right)
        for name, lie in LIES.items():
            patch = Patch(data)
            lie(patch, right)
            assert (name, outcome(audit_output(plan, bytes(patch.data)))) == (name, honest)


def seeded_corruptions(plan, data, seed, count):
    """So many of each kind. The culprits are the sites or sections that a finding must name."""
    draw = random.Random(seed)
    loaded = [section for section in plan.live if section.is_loaded and section.size]
    whole = [s for s in loaded if s.name != ".eh_frame" and 0 < len(s.relocations) < 500]
    arrays = [section for section in loaded if section.name == ".init_array"]
    sample = draw.sample(whole, 300) + draw.sample(arrays, count)
    output = Output(plan, data, sample)
    layout, image = output.audit.layout, output.image

    def changed(what, address, *culprits):
        data = bytes([image.read(address, 1)[0] ^ 0x40])
        return Corruption(what, address, data, frozenset(culprits))

    def code_bytes():
        for section in (s for s in sample if s.is_code and layout.address(s)):
            spans = [site.span for site in output.audit.sites(section)]
            address = layout.address(section, draw.randrange(section.size))
            if not any(start <= address < end for start, end in spans):
                yield changed(f"a byte of {section}", address)

    def strings():
        for name, site, targets in output.sites:
            home = targets[site.relocation.symbol].definition.section
            if home and is_mergeable(home) and home.flags & SHF.STRINGS and site.chain:
                yield changed(f"the string of {name}", int(site.chain[-1].split()[0], 16))

    # Each FDE's function, and the function's size.
    fdes = draw.sample(layout.frames.address.tolist(), count)
    records = [changed(f"the FDE at {at:#x}", at + draw.choice((8, 12))) for at in fdes]
    dynamic = list(output.dynamic_relocations())
    in_arrays = [c for c in dynamic if any(".init_array" in name for name in c.culprits)]
    of_slots = [c._replace(culprits=frozenset()) for c in dynamic if "RELATIVE" not in c.what]
    of_data = [c for c in dynamic if "RELATIVE" in c.what]
    slots = [c._replace(culprits=frozenset()) for c in output.slots()]
    kinds = code_bytes(), output.fields(), slots + of_slots, of_data, strings(), records, in_arrays
    return output, [one for kind in kinds for one in draw.sample(list(kind), count)]


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("linker", "options"),
    [("ld", ""), ("ld", "-s"), pytest.param("ld.mold", "-s", marks=pytest.mark.needs("ld.mold"))],
)
@pytest.mark.parametrize("program", program_cases("llvm"))
def test_seeded_corruptions_of_llvm(shop, program, linker, options):
    program.compile(shop.folder)
    plan, data = link(shop, linker, program.ld_arguments(shop.folder) + options.split())
    output, corruptions = seeded_corruptions(plan, data, linker + options, 2)
    assert sum(output.audit.unchecked.values()) <= 20
    assert output.audit.messages(Code.UNCHECKED_SECTION) == []
    missed = []
    for corruption in corruptions:
        if corruption.culprits:
            missed.append(output.misjudged(corruption))
        else:
            data = patched(output.image, corruption.address, corruption.data)
            missed.append(None if audit_output(plan, data).findings else corruption.what)
    assert list(filter(None, missed)) == []
