"""A refusal passes only where it is right, and an excuse covers only what it can explain."""

import shlex
from dataclasses import replace

import pytest

from assembled import assemble, judged, said
from audited import dialect_of
from linkmodel.formats.script.read import read_script
from linkmodel.formats.script.syntax import Script
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.invalid import invalid_options
from linkmodel.link.options.parse import parse_command
from linkspec.backends.auditor import Attempt, Request
from linkspec.backends.elf.auditor import AUDITOR
from linkspec.judge.captured import CapturedLink, judge_captured
from linkspec.judge.control.constructs import SAMPLES
from linkspec.judge.link import examine_link
from linkspec.toolchain.linker import find_linker
from linkspec.toolchain.process import Finished
from patching import Patch

LLD = "ld.lld-22"
pytestmark = pytest.mark.needs(LLD, "clang-22")

REFUSAL = Finished(1, None, b"", b"")
TEXT = "SECTIONS {{ . = 0x400000; .text : {{ *(.text) }} {} }}"
VARIABLE = "| .data; .globl v; .type v, @object; v: .long 1; .size v, 4"
PAUTH = '.section .note.gnu.property, "a", @note; .balign 8; .long 4, 24, 5; .asciz "GNU";'
PAUTH += ".long 0xc0000001, 16; .quad 7, {};"


def refused_anyway(shop, arguments, linker=LLD):
    """As if the linker had refused this link. Its control links are real."""
    request = Request([*shlex.split(arguments), "-o", "app"], shop.folder, read_from_disk)
    tool, answers = find_linker(linker), lambda arch, choice: dialect_of(linker)(choice)
    return judge_captured(CapturedLink("app", request, REFUSAL, lambda: None, tool, answers))


# The inputs, the options or script that make the refusal right, and ones that nearly do.
RIGHT = {
    "warned COMMON": (
        ".comm c, 4 | .comm c, 8",
        "b.o --warn-common --fatal-warnings",
        "b.o --warn-common --no-warn-common --fatal-warnings",
    ),
    "warned name": (
        "call gone",
        "--warn-unresolved-symbols --fatal-warnings",
        "-shared --warn-unresolved-symbols --fatal-warnings",
    ),
    "warned protection": (
        "",
        "-z cet-report=warning --fatal-warnings",
        "-z cet-report=none --fatal-warnings",
    ),
    "warned entry": ("", "-e gone --fatal-warnings", "-e _start --fatal-warnings"),
    "warned orphan": (
        ".data; .byte 1",
        f"--orphan-handling=warn --fatal-warnings -T {TEXT.format('')}",
        f"--orphan-handling=warn --fatal-warnings -T {TEXT.format('.data : { *(.data) }')}",
    ),
    "hidden name": (
        ".hidden gone; call gone",
        "--warn-unresolved-symbols",
        "--noinhibit-exec",
    ),
    "no copy": (f"mov v(%rip), %eax {VARIABLE}", "b.so -z nocopyreloc", "b.so"),
    "loader's relocation": (".reloc ., R_X86_64_RELATIVE; .quad 0", "", None),
    "other CPU": ("", "-m elf64lppc", "-m elf_x86_64_sol2"),
    "level": ("", "--lto-O7", "--lto-O3"),
    "unknown command": ("", "-T SOON(1)", "-T HLL()"),
    "missing keyword": ("", "-T MEMORY { m : ORIGN = 0 }", "-T MEMORY { m : o = 0, l = 1M }"),
    "region": ("", f"-T {TEXT.format('> rom')}", f"-T {TEXT.format('')}"),
    "section": (
        "",
        f"-T {TEXT.format('n = LOADADDR(.gone);')}",
        f"-T {TEXT.format('n = LOADADDR(.data);')}",
    ),
    "symbol in an idle section": (
        "",
        f"-T {TEXT.format('.idle : AT(gone) { }')}",
        f"-T {TEXT.format('.idle : AT(_start) { }')}",
    ),
    "address space": (
        ".skip 63",
        "-T SECTIONS { .text 0xffffffffffffffe0 : { *(.text) } }",
        "-T SECTIONS { .text 0xffffffffffff0000 : { *(.text) } }",
    ),
    "orphans that refer": (
        '.section .text.f, "ax"; lea d(%rip), %rax; .data; d: .byte 1',
        "-T NOCROSSREFS(.text .data)",
        "-T NOCROSSREFS_TO(.text .data)",
    ),
    "class": (
        "",
        "-T SECTIONS { CLASS(c) { *(.text) } /DISCARD/ : { CLASS(c) } .b : { CLASS(c) } }",
        "-T SECTIONS { CLASS(c) { *(.text) } .a : { CLASS(c) } .b : { CLASS(c) } }",
    ),
}


def with_script(shop, options):
    options, _, script = options.partition("-T ")
    shop.write({"a.ld": script})
    return f"a.o {options} {'-T a.ld' if script else ''}"


@pytest.mark.parametrize("case", RIGHT)
def test_a_refusal_passes_only_where_it_is_right(shop, case):
    text, options, nearly = RIGHT[case]
    assemble(shop, text)
    if "b.so" in options:
        shop.run(f"{LLD} -shared b.o -o b.so")
    right = judged(shop, LLD, with_script(shop, options))
    assert (right.verdict, "rightly refused" in said(right)) == ("pass", True), said(right)
    if nearly is not None:
        wrong = refused_anyway(shop, with_script(shop, nearly))
        assert wrong.verdict != "pass", said(wrong)


def test_a_low_half_cannot_reach_a_name_that_may_be_preempted(shop):
    assemble(shop, "add x0, x0, :lo12:d; .data; .globl d; d: .byte 1", "aarch64")
    assert judged(shop, LLD, "-shared a.o").verdict == "pass"
    assert refused_anyway(shop, "-shared -Bsymbolic a.o").verdict == "fail"


def test_objects_must_agree_on_how_they_sign_pointers(shop):
    assemble(shop, f"{PAUTH.format(1)} | {PAUTH.format(1)} | {PAUTH.format(2)}", "aarch64")
    assert "rightly refused" in said(judged(shop, LLD, "a.o c.o"))
    assert judged(shop, LLD, "a.o b.o").verdict == "pass"
    changed = judged(shop, LLD, "a.o b.o", lambda patch: patch.poke(".note.gnu.property", 32, 3))
    assert [finding.rule for finding in changed.findings] == ["structure.properties"]


@pytest.mark.parametrize(
    ("options", "sound", "lacking"),
    [
        ("-z pauth-report=error b.o", PAUTH.format(1), ""),
        ("-z execute-only-report=error", "", '.section .more, "ax"; ret'),
        ("-z gcs=always -z gcs-report-dynamic=error -shared", "", None),
    ],
)
def test_an_input_that_is_reported_must_be_refused(shop, options, sound, lacking):
    start = '.section .text.f, "axy"; .globl _start; _start: ret\n'
    assemble(shop, f"{sound} | {PAUTH.format(1)}", "aarch64", start)
    assert not shop.plan(f"a.o {options}").errors
    if lacking is None:
        shop.run(f"{LLD} -shared b.o -o b.so")
        options += " b.so"
    else:
        assemble(shop, lacking, "aarch64", start)
    assert [error.rule for error in shop.plan(f"a.o {options}").errors] == ["structure.properties"]
    assert "rightly refused" in said(judged(shop, LLD, f"a.o {options}"))


def test_spare_dynamic_tags_are_counted(shop):
    assemble(shop, ".data; .quad d; d:")
    assert judged(shop, "ld", "-shared a.o --spare-dynamic-tags=12").verdict == "pass"
    shop.run("ld -shared a.o -o plain")
    plain = Patch((shop / "plain").read_bytes())
    ignored = judged(shop, "ld", "-shared a.o --spare-dynamic-tags=12", lambda patch: plain)
    assert [finding.rule for finding in ignored.findings] == ["structure.options"]


def test_only_the_cpus_own_form_of_dynamic_relocations_is_checked(shop):
    assemble(shop, ".data; .quad d; d:")
    verdicts = [judged(shop, LLD, f"-shared a.o -z {form}").verdict for form in ("rela", "rel")]
    assert verdicts == ["pass", "partial"]


def test_build_attributes_stand_for_properties(shop):
    claim = ".aeabi_subsection aeabi_feature_and_bits, optional, uleb128;"
    claim += ".aeabi_attribute Tag_Feature_BTI, 1; .aeabi_attribute Tag_Feature_GCS, {};"
    assemble(shop, f"{claim.format(1)} | {claim.format(0)}", "aarch64")
    assert judged(shop, LLD, "a.o b.o").verdict == "pass"
    false = judged(shop, LLD, "a.o b.o", lambda patch: patch.poke(".note.gnu.property", 24, 5))
    assert [finding.rule for finding in false.findings] == ["structure.properties"]


def test_a_got_slot_needs_a_base_register_in_a_library(shop):
    assemble(shop, "mov f@GOT, %edx", "i386")
    assert "rightly refused" in said(judged(shop, "ld", "-m elf_i386 -shared a.o"))
    assert judged(shop, "ld", "-m elf_i386 -shared -z notext a.o").verdict == "skip"


def test_the_weak_bound_of_a_collected_section_may_be_zero(shop):
    assemble(shop, '.weak __start_s; mov __start_s@GOTPCREL(%rip), %rdx; .section s, "a"; .long 8')
    arguments = "a.o -shared --gc-sections -z start-stop-gc"
    assert judged(shop, "ld", arguments).verdict == "pass"
    assert judged(shop, "ld", arguments, lambda patch: patch.poke(".text", 4, 1)).verdict != "pass"


def test_attributes_that_conflict_are_an_error(shop):
    assemble(shop, ".attribute stack_align, 16 | .attribute stack_align, 32", "riscv64")
    assert "rightly refused" in said(judged(shop, LLD, "a.o b.o"))


@pytest.mark.parametrize(
    ("invalid", "valid"),
    [
        ("-z bti-report=maybe", "-z bti-report=maybe -z bti-report=none"),
        ("--plugin-opt=O9", "--plugin-opt=O2 --plugin-opt=-fresolution=x"),
        ("--compress-debug-sections=lz4", "--compress-debug-sections=zstd:5"),
        ("--undefined-glob a[", "--undefined-glob a[]b]*"),
        ("--package-metadata=%7", """'--package-metadata={"a":"7%"}'"""),
        ("-z max-page-size=0x3000", "-z max-page-size=16384"),
        ("--shuffle-sections=*=x", "--shuffle-sections=.text*=-1"),
        ("-r -shared", "-pie -shared"),
        ("-s -q", "-S -q"),
        ("--end-group --start-group", "'-(' --end-group"),
        ("--call-graph-ordering-file=a --bp-startup-sort=function", "--bp-startup-sort=function"),
    ],
)
def test_an_option_is_invalid_only_if_no_manual_allows_it(shop, invalid, valid):
    commands = (parse_command(shlex.split(words), shop.folder) for words in (invalid, valid))
    assert [any(invalid_options(command, False)) for command in commands] == [True, False]


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_a_value_may_not_fit_in_the_linkers_own_layout(shop, linker):
    far = "lea d(%rip), %rax; lea d + 1(%rip), %rax; lea end(%rip), %rax; .bss; d: .skip {}; end:"
    assemble(shop, far.format(0x7FFFFFF0))
    assert "in the linker's own layout" in said(judged(shop, linker, "-shared a.o"))
    assemble(shop, far.format(0x7FF00000))
    assert refused_anyway(shop, "-shared a.o", linker).verdict == "skip"


def test_an_assertion_may_fail_in_the_linkers_own_layout(shop):
    assemble(shop, '.section .s, "aMS", @progbits, 1; .asciz "ab"; .asciz "ab"')
    script = "-e _start -T " + TEXT.format('.s : { *(.s) } ASSERT(SIZEOF(.s) == WANTED, "size")')
    assert "own layout" in said(judged(shop, LLD, with_script(shop, script.replace("WANTED", "6"))))
    holds = with_script(shop, script.replace("WANTED", "3"))
    assert refused_anyway(shop, holds).verdict == "skip"


def test_an_error_that_an_option_lets_pass_leaves_nothing_unchecked(shop):
    assemble(shop, "call _start")
    arguments = with_script(shop, "--noinhibit-exec -T " + TEXT.format('ASSERT(0, "no")'))
    assert judged(shop, LLD, arguments).verdict == "pass"
    assert judged(shop, LLD, arguments, lambda p: p.poke(".text", 2, 0)).verdict == "partial"


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_has_just_its_own_construct(name):
    read_script("sample", SAMPLES[name].encode(), script := Script(), None)
    assert [*script.extensions] == [name]


@pytest.mark.parametrize(("linker", "verdict"), [("ld", "fail"), (LLD, "skip")])
def test_a_rare_construct_excuses_only_a_linker_that_lacks_it(shop, linker, verdict):
    assemble(shop, "")
    arguments = with_script(shop, "-e _start -T " + TEXT.format("n = NEXT(8);"))
    words, tool = [*arguments.split(), "-o", "app"], find_linker(linker)
    body = f'case "$*" in *a.ld*) exit 1;; esac\nexec {tool.words[0]} "$@"'
    shop.write({"picky": f"#!/bin/sh\n{body}\n"})
    (shop / "picky").chmod(0o755)
    request = Request(words, shop.folder, read_from_disk)
    link = CapturedLink(
        "app",
        request,
        REFUSAL,
        lambda: None,
        find_linker(str(shop / "picky")),
        lambda arch, choice: dialect_of(linker)(choice),
    )
    assert judge_captured(link).verdict == verdict


def test_a_wrong_refusal_has_its_inputs_scrutinised_once(shop):
    assemble(shop, "| ret")
    plans = []

    def scrutinise(plan):
        plans.append(plan)
        return AUDITOR.scrutinise(plan)

    request = Request(["a.o", "b.o"], shop.folder, read_from_disk)
    attempt = Attempt(replace(AUDITOR, scrutinise=scrutinise), request, REFUSAL, None)
    assert (len(examine_link(attempt, shop.plan("a.o b.o")).findings), len(plans)) == (1, 1)


def test_an_output_that_has_the_models_reading_of_an_ambiguous_name_passes(shop):
    assemble(shop, ".globl __wrap__start; __wrap__start: ret")
    assert judged(shop, "ld", "a.o --wrap=_start").verdict == "pass"
    moved = judged(shop, "ld", "a.o --wrap=_start", lambda p: p.header(entry=lambda old: old + 2))
    assert moved.verdict == "partial"


def test_plain_data_alone_is_for_the_linkers_own_cpu(shop):
    shop.write({"blob": "some text"})
    assert judged(shop, "ld", "-r -b binary blob").verdict == "pass"
    assert (
        judged(shop, "ld", "-r -b binary blob", lambda p: p.poke(".data", 0, 0)).verdict == "fail"
    )


def test_shuffled_sections_stay_with_their_rule(shop):
    parts = "".join(
        f'.section .{n}, "ax"; mov ${0x5151 + at}, %eax;' for at, n in enumerate("abcd")
    )
    assemble(shop, parts)
    script = "-e _start -T " + TEXT.format(".x : { *(.a .b) *(.c .d) }")
    option = "--shuffle-sections=*=-1"
    assert judged(shop, LLD, with_script(shop, f"{option} {script}")).verdict == "pass"
    shop.run(f"{LLD} {with_script(shop, script)} -o plain")
    plain = Patch((shop / "plain").read_bytes())
    ignored = judged(shop, LLD, with_script(shop, f"{option} {script}"), lambda patch: plain)
    assert {finding.rule for finding in ignored.findings} == {"structure.options"}
