"""What the model does not understand costs only what depends on it, and blames no right linker."""

import shlex
import sys

import pytest

from audited import KINDS, build_sampler, dialect_of
from auditing import audit
from linkmodel.formats.elf.abi import DT, ET, PT
from linkmodel.ld import run
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.auditor import Attempt, Request
from linkspec.backends.elf.auditor import AUDITOR
from linkspec.judge.link import examine_link
from linkspec.results import Verdict, decide
from linkspec.toolchain.process import Finished
from patching import Patch
from workshop import LINKERS

# A mark follows each call, so that a faulty linker can find the call's field.
SOURCES = {
    "main.s": '.globl main; main: call other; .ascii "OTHER"; call f; .ascii "OPEN"; jmp other\n',
    "other.s": ".globl other; other: mov $0x11223344, %eax; ret\n.data; .quad 0x5566778899\n",
    "f.s": ".globl f, __wrap_f; f: mov $1, %eax; ret; __wrap_f: mov $2, %eax; ret\n",
}
LAYOUT = ". = 0x500000; .text : { *(.text) } %s . = ALIGN(0x1000); .data : { *(.data) }"
ODD = ".pad : ALIGN(24) { BYTE(0) }"
SCRIPTS = {
    "empty.a": "!<arch>\n",
    "odd.ld": "ENTRY(_start) SECTIONS { %s }" % (LAYOUT % ODD),
    "named.ld": "ENTRY(_start) SECTIONS { %s }" % (LAYOUT % f"{ODD} f = other + 8;"),
    "list.ld": "OUTPUT_FORMAT(elf64-x86-64) GROUP(empty.a)",
    "outer.ld": "/* INCLUDE none.ld */ INCLUDE odd.ld",
    "unread.ld": "ENTRY(_start) SECTIONS { %s }" % (LAYOUT % "x = $ff;"),
}
OBJECTS = "start.o main.o other.o f.o -z noexecstack"
AMBIGUOUS = "--wrap=f -u f"
PLANNED = {
    "--traditional-format": "unchecked-option",
    AMBIGUOUS: "ambiguous-symbol",
    f"{AMBIGUOUS} --traditional-format": "ambiguous-symbol",
    "-T odd.ld": "unchecked-script",
    "-T named.ld": "unchecked-script",
    "-T outer.ld": "unchecked-script",
}
UNKNOWNS = PLANNED | {"-T unread.ld": "no-plan"}

OUTPUT = 'for word; do [ "$last" = -o ] && out=$word; last=$word; done'
MOVE_CALL = """
import sys
with open(sys.argv[1], "r+b") as file:
    data = bytearray(file.read())
    data[data.index(sys.argv[2].encode()) - 4] ^= 1
    file.seek(0)
    file.write(data)
"""
FAULTS = {
    "relocation": f'ld "$@" && {sys.executable} -S -c \'{MOVE_CALL}\' "$out" OTHER',
    "open-site": f'ld "$@" && {sys.executable} -S -c \'{MOVE_CALL}\' "$out" OPEN',
    "stack": 'ld "$@" -z execstack',
    "rubbish": 'ld "$@" && echo rubbish > "$out"',
    "refusal": 'case "$*" in *main.o*) exit 1;; esac; ld "$@"',
}


@pytest.fixture
def built(shop):
    shop.compile(SOURCES)
    shop.write(SCRIPTS | {name: f"#!/bin/sh\n{OUTPUT}\n{text}\n" for name, text in FAULTS.items()})
    for name in FAULTS:
        (shop / name).chmod(0o755)
    return shop


def audited(shop, linker, unknown):
    return audit(shop, f"--linker {linker} -- ld {OBJECTS} {unknown} -o app")


def codes(done):
    return {cause["code"] for result in done.results for cause in result["causes"]}


def examined(shop, arguments, linker="ld", change=None):
    """With no control links, as under `audit --existing`."""
    request = Request([*shlex.split(arguments), "-o", "app"], shop.folder, read_from_disk)
    shop.run([linker, *request.arguments])
    output = read_from_disk(shop / "app")
    if change:
        output = bytes(change(Patch(output)).data)
    try:
        prediction = make_plan(parse_command(*request), dialect_of(linker))
    except (LinkFailed, Unsupported) as stop:
        prediction = stop
    return examine_link(Attempt(AUDITOR, request, Finished(0, None, b"", b""), output), prediction)


def test_a_link_that_has_the_models_reading_of_a_name_passes(built):
    assert audited(built, "ld", AMBIGUOUS).verdicts == {"app": "pass"}


@pytest.mark.parametrize("unknown", [each for each in UNKNOWNS if each != AMBIGUOUS])
def test_a_right_link_is_partial(built, unknown):
    done = audited(built, "ld", unknown)
    assert (done.status, done.verdicts) == (3, {"app": "partial"})
    assert UNKNOWNS[unknown] in codes(done)
    assert "unblamed-finding" not in codes(done)


@pytest.mark.parametrize("unknown", UNKNOWNS)
@pytest.mark.parametrize(
    ("fault", "rule"), [("stack", "structure.stack"), ("rubbish", "structure.header")]
)
def test_a_fault_in_the_headers_is_found_once_beside_any_unknown(built, unknown, fault, rule):
    done = audited(built, f"./{fault}", unknown)
    assert (done.status, done.rules) == (1, [rule])


@pytest.mark.parametrize("unknown", PLANNED)
def test_an_unrelated_relocation_is_blamed(built, unknown):
    done = audited(built, "./relocation", unknown)
    assert (done.status, done.rules) == (1, ["relocation.value"])


@pytest.mark.parametrize("unknown", [AMBIGUOUS, "-T odd.ld"])
def test_that_needs_no_control_link(built, unknown):
    built.run(f"./relocation {OBJECTS} {unknown} -o app")
    assert audit(built, f"--existing -- {OBJECTS} {unknown} -o app").rules == ["relocation.value"]


@pytest.mark.parametrize("unknown", [AMBIGUOUS, "-T named.ld"])
def test_the_sites_of_an_ambiguous_symbol_are_unchecked(built, unknown):
    done = audited(built, "./open-site", unknown)
    assert done.verdicts == {"app": "partial"}
    assert "ambiguous-symbol" in codes(done)
    assert done.results[0]["relocations"] == {"checked": 3, "unchecked": 1}


@pytest.mark.parametrize("unknown", [f"{AMBIGUOUS} f.a", f"{AMBIGUOUS} --gc-sections"])
def test_an_ambiguity_that_may_change_what_is_linked_blames_nothing(built, unknown):
    built.run("ar rcs f.a f.o")
    done = audited(built, "./relocation", unknown)
    assert done.verdicts == {"app": "partial"}
    assert "not blamed: relocation.value" in done.text


@pytest.mark.parametrize("unknown", [AMBIGUOUS, "-T odd.ld"])
def test_a_refusal_is_a_skip_and_the_model_refuses(built, unknown):
    assert audited(built, "./refusal", unknown).verdicts == {"app": "skip"}
    status, _, said = run(shlex.split(f"{OBJECTS} {unknown}"), built.folder)
    assert status == 1
    assert "not supported" in said


def test_an_error_that_the_unknown_cannot_explain_is_demanded(built):
    for unknown in (AMBIGUOUS, "-T odd.ld"):
        built.run(f"ld {OBJECTS} {unknown} -o app")
        done = audit(built, f"--existing -- start.o main.o f.o {unknown} -o app")
        assert done.rules == ["resolution.no-undefined"]


def test_an_ambiguous_common_variable_need_not_be_found(built):
    use = "mov v@GOTPCREL(%rip), %rax; .comm v, 4"
    built.compile({"use.s": use, "large.s": ".comm v, 64"})
    seen = examined(built, "-shared -Bsymbolic -Bsymbolic-functions use.o large.o")
    assert (seen.findings, seen.audit.unchecked.total()) == ([], 1)


def test_a_local_that_was_not_placed_is_no_sign_of_a_member(built):
    own = "mov v@GOTPCREL(%rip), %rax\n.data; .globl v; v: .long 1\n.bss; w: .zero 1"
    built.compile({"own.s": own, "member.s": ".bss; .globl w; w: .zero 1"})
    built.run("ar rcs member.a member.o")
    assert examined(built, "-shared -Bsymbolic -Bsymbolic-functions own.o member.a").findings == []


def test_a_local_namesake_does_not_make_an_ambiguous_export_wrong(built):
    built.compile({"local.s": "__wrap_f: ret"})
    assert examined(built, f"-shared main.o other.o f.o local.o {AMBIGUOUS}").findings == []


def test_the_call_goes_with_a_relaxed_sequence_for_an_ambiguous_symbol(built):
    use = "data16 lea f@tlsgd(%rip), %rdi; .value 0x6666; rex64 call __tls_get_addr@PLT"
    tls = '.globl f, __wrap_f; .section .tdata,"awT"; f: .long 1; __wrap_f: .long 2'
    main = f".globl main, __tls_get_addr; main: {use}; __tls_get_addr: ret"
    built.compile({"main.s": main, "tls.s": tls})
    arguments = f"start.o main.o tls.o {AMBIGUOUS}"
    assert examined(built, arguments).findings == []
    result = AUDITOR.audit(built.plan(arguments), read_from_disk(built / "app"))
    assert (result.findings, result.unchecked.total()) == ([], 1)


def test_every_obstacle_is_named_at_once(built):
    built.compile({"end.s": ".globl _end; _end:\n"})
    built.write({"many.ld": "ENTRY(_start) SECTIONS { %s }" % (LAYOUT % f"{ODD} x = .;")})
    plan = built.plan(f"{OBJECTS} end.o {AMBIGUOUS} --traditional-format -T many.ld")
    said = " ".join(unknown.message for unknown in plan.unknowns)
    for name in ("--traditional-format", "not a power of two", "-u f"):
        assert name in said
    assert plan.ambiguous == {"f", "__wrap_f", "__real_f", "_end", "x"}


@pytest.mark.parametrize(
    "linker", ["ld.bfd", pytest.param("ld.lld-22", marks=pytest.mark.needs("ld.lld-22"))]
)
@pytest.mark.parametrize("kind", ["static", "dynamic", "pie", "shared"])
def test_a_link_by_the_default_script_of_gnu_ld_passes(shop, kind, linker):
    arguments = build_sampler(shop, kind)
    mode = [word for word in KINDS[kind][1].split() if word in ("-pie", "-shared")]
    shop.write({"default.ld": shop.run(["ld", *mode, "--verbose"]).stdout.split("=" * 50)[1]})
    seen = examined(shop, f"{arguments} -T default.ld", linker)
    assert decide(seen.findings, seen.reasons) is Verdict.PASS, (seen.findings, seen.reasons)


@pytest.mark.parametrize(
    "script",
    [
        "PHDRS { all PT_LOAD; } SECTIONS { .text : { *(.text) } :all .bss : { *(.bss) } :NONE }",
        "PHDRS { all PT_LOAD; s PT_GNU_STACK FLAGS(7); } SECTIONS { .text : { *(.text) } :all }",
        "SECTIONS { .text : SUBALIGN(1) { *(.text) } .data (INFO) : { *(.data) } }",
        "SECTIONS { .text : { *(.text) } =0 /DISCARD/ : { *(.note*) *(.got*) } }",
        "SECTIONS { .more : { *(.data) } } INSERT AFTER .text",
        "SECTIONS { .text : { *(.text) }"
        " OVERLAY 0x1000 : AT(0x9000) { .one { *other.o(.data) } .two { *(.data) } } }",
        "OUTPUT_FORMAT(binary) SECTIONS { .text : { *(.text) } }",
    ],
)
def test_what_a_script_asks_for_is_not_blamed(built, script):
    built.compile(
        {"data.s": "mov $word, %eax; mov $zero, %eax\n.data; word: .long 7\n.lcomm zero, 4"}
    )
    built.write({"s.ld": f"ENTRY(_start) {script}"})
    seen = examined(built, f"{OBJECTS} data.o --build-id -T s.ld")
    assert seen.findings == []


@pytest.mark.parametrize(
    ("linker", "option"),
    [
        pytest.param(linker, option, marks=pytest.mark.needs(linker))
        for linker, options in {
            "ld.bfd": "--oformat=binary,--oform=srec,-N,-n,-Ur,--sh,-dT odd.ld,"
            "--target-help,-pie --spare-dynamic-tags=0,-pie -G -z now,"
            "-T odd.ld -b binary f.s",
            "ld.gold": "-G,-N,--oformat=binary",
            "ld.lld-22": "-z rel -pie,--thinlto-index-only,--lto-emit-asm,--omagic,"
            "--plugin-opt=emit-llvm",
            "ld.mold": "--oformat=binary",
        }.items()
        for option in options.split(",")
    ],
)
def test_what_an_option_asks_for_is_not_blamed(built, linker, option):
    seen = examined(built, f"{OBJECTS} {option}", linker)
    assert seen.findings == []


@pytest.mark.parametrize(
    ("options", "change", "rule"),
    [
        ("", lambda p: p.header(type=ET.DYN), "structure.header"),
        ("", lambda p: p.header(machine=183), "structure.header"),
        ("list.ld -traditional-format", lambda p: p.header(machine=183), "structure.header"),
        ("-r", lambda p: p.header(type=ET.EXEC), "structure.header"),
        ("-r", lambda p: p.header(shoff=1 << 30), "partial.keeps-meaning"),
        ("", lambda p: p.segment("RX", vaddr=lambda at: at + 1), "structure.segments"),
        ("-pie -I /ld.so", lambda p: p.segment(PT.INTERP, type=PT.NULL), "structure.interpreter"),
        ("-shared", lambda p: p.tag(DT.STRTAB, 1 << 30), "structure.dynamic"),
        ("-shared --hash-style=gnu", lambda p: p.poke(".gnu.hash", 16, 0, 8), "export.hashed"),
        ("-shared -z now", lambda p: p.drop(DT.FLAGS_1).tag(DT.FLAGS, 0), "plt.bind-now"),
        ("-shared -soname x", lambda p: p.drop(DT.SONAME), "library.soname"),
        ("--build-id", lambda p: p.segment(PT.NOTE, type=PT.NULL), "structure.options"),
    ],
)
@pytest.mark.parametrize("unknown", ["lto.o", "--traditional-format"])
def test_the_headers_are_checked_with_or_without_a_plan(built, unknown, options, change, rule):
    built.compile({"lto.c": "int lto;"}, "-flto")
    seen = examined(built, f"{OBJECTS} {unknown} {options}", change=change)
    assert [finding.rule for finding in seen.findings] == [rule]


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize(
    "options", ["", "-r", "-pie -dynamic-linker /x -z now", "-shared -soname x"]
)
def test_a_right_link_without_a_plan_has_no_finding(built, linker, options):
    built.run(f"{linker} {OBJECTS} {options} --build-id -o app")
    request = Request(f"{OBJECTS} {options} --build-id".split(), built.folder, read_from_disk)
    seen = AUDITOR.audit_without_plan(request, (built / "app").read_bytes())
    assert (seen.findings, seen.reasons) == ([], [])


def test_an_output_for_another_cpu_than_its_inputs_is_a_finding(built):
    built.run("gcc -c -mx32 start.s main.s other.s f.s")
    seen = examined(built, f"{OBJECTS} -m elf32_x86_64", change=lambda p: p.header(machine=3))
    assert [finding.rule for finding in seen.findings] == ["structure.header"]
