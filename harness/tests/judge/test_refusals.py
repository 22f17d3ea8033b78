"""A refusal passes only where it is right, and an excuse covers only what it can explain."""

import shlex
from dataclasses import replace

import pytest

from assembled import assemble, judged, said
from audited import dialect_of
from linkmodel.formats.script.read import read_script
from linkmodel.formats.script.syntax import Script
from linkmodel.link.options.command import read_from_disk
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

REFUSAL, SUCCESS = Finished(1, None, b"", b""), Finished(0, None, b"", b"")
TEXT = "SECTIONS {{ . = 0x400000; .text : {{ *(.text) }} {} }}"
VARIABLE = "| .data; .globl v; .type v, @object; v: .long 1; .size v, 4"
PAUTH = '.section .note.gnu.property, "a", @note; .balign 8; .long 4, 24, 5; .asciz "GNU";'
PAUTH += ".long 0xc0000001, 16; .quad 7, {};"


def refused_anyway(shop, arguments, linker=LLD):
    """As if the linker had refused this link. Its control links are real."""
    request = Request([*shlex.split(arguments), "-o", "app"], shop.folder, read_from_disk)
    tool, answers = find_linker(linker), lambda arch, choice: dialect_of(linker)(choice)
    return judge_captured(CapturedLink("app", request, REFUSAL, lambda: None, tool, answers))


def accepted_anyway(shop, arguments):
    """As if the linker had accepted this link, and written the output of a sound one."""
    shop.run(f"{LLD} -shared --unresolved-symbols=ignore-all b.o -o app")
    request = Request([*shlex.split(arguments), "-o", "app"], shop.folder, read_from_disk)
    output, answers = (shop / "app").read_bytes, lambda arch, choice: dialect_of(LLD)(choice)
    return judge_captured(CapturedLink("app", request, SUCCESS, output, None, answers))


# The rule, the inputs, the options or script that require a refusal, and ones that nearly do.
REQUIRED = {
    "warned COMMON": (
        "link.fatal-warnings",
        ".comm c, 4 | .comm c, 8",
        "b.o --warn-common --fatal-warnings",
        "b.o --warn-common --no-warn-common --fatal-warnings",
    ),
    "warned name": (
        "link.fatal-warnings",
        "call gone |",
        "--warn-unresolved-symbols --fatal-warnings",
        "-shared --warn-unresolved-symbols --fatal-warnings",
    ),
    "warned protection": (
        "link.fatal-warnings",
        "|",
        "-z cet-report=warning --fatal-warnings",
        "-z cet-report=warning --fatal-warnings -w",
    ),
    "warned orphan": (
        "link.fatal-warnings",
        ".data; .byte 1 |",
        f"--orphan-handling=warn --fatal-warnings -T {TEXT.format('')}",
        f"--orphan-handling=warn --fatal-warnings -T {TEXT.format('.data : { *(.data) }')}",
    ),
    "no copy": (
        "relocation.needs-pic",
        f"mov v(%rip), %eax {VARIABLE}",
        "b.so -z nocopyreloc",
        "b.so",
    ),
    "other CPU": ("link.input-is-valid", "|", "-m elf64lppc", "-m elf64lppc --no-warn-mismatch"),
    "Intel MCU": ("link.input-is-valid", "|", "-m elf_iamcu", "-m elf_iamcu --no-warn-mismatch"),
    "no flag": (
        "link.input-is-valid",
        "|",
        "-T SECTIONS { .text : { INPUT_SECTION_FLAGS(&) *(.text) } }",
        "-T SECTIONS { .text : { INPUT_SECTION_FLAGS(SHF_SOON) *(.text) } }",
    ),
    "no default script": ("link.input-exists", "|", "-dT gone.ld", "-dT gone.ld -T ENTRY(_start)"),
    "no bracket": ("link.input-is-valid", "|", "-T OUTPUT_ARCH i386", "-T SOON(1)"),
    "no side": (
        "link.input-is-valid",
        "|",
        "-T SECTIONS { } INSERT .text",
        "-T SECTIONS { } INSERT AFTER .text",
    ),
    "no origin": (
        "link.input-is-valid",
        "|",
        "-T MEMORY { m : ORIGN = 0 }",
        "-T MEMORY { m : ORIGIN = SOON(1), LENGTH = 1M }",
    ),
    "class": (
        "link.input-is-valid",
        '.section .c, "a"; .byte 1 |',
        "-T SECTIONS { CLASS(c) { *(.c) } .a : { CLASS(c) } .b : { CLASS(c) } } INSERT AFTER .text",
        "-T SECTIONS { CLASS(c) { *(.n) } .a : { CLASS(c) } .b : { CLASS(c) } } INSERT AFTER .text",
    ),
    "section": (
        "script.expression",
        "|",
        f"-T {TEXT.format('n = LOADADDR(.gone);')}",
        f"-T {TEXT.format('n = LOADADDR(.iplt);')}",
    ),
    "address space": (
        "script.address",
        ".skip 63 |",
        "-T SECTIONS { .text 0xffffffffffffffe0 : { *(.text) } }",
        "--no-check-sections -T SECTIONS { .text 0xffffffffffffffe0 : { *(.text) } }",
    ),
    "file size": (
        "script.address",
        "|",
        "-T SECTIONS { .text : { *(.text) . += 0x8000000000000000; } }",
        f"-T {TEXT.format('')}",
    ),
    "orphans that refer": (
        "script.cross-references",
        '.section .text.f, "ax"; lea d(%rip), %rax; .data; d: .byte 1 |',
        "-T NOCROSSREFS(.text .data)",
        "--unique -T NOCROSSREFS(.text .data)",
    ),
}
# lld refuses each. No manual makes it an error, and for most some linker writes an output.
PERMITTED = {
    "hidden name": (".hidden gone; call gone", "--warn-unresolved-symbols"),
    "loader's relocation": (".reloc ., R_X86_64_RELATIVE; .quad 0", ""),
    "warned entry": ("", "-e gone --fatal-warnings"),
    "option's value": ("", "-z cet-report=maybe"),
    "unknown command": ("", "-T SOON(1)"),
    "region": ("", f"-T {TEXT.format('> rom')}"),
    "symbol in an empty section": ("", f"-T {TEXT.format('.idle : AT(gone) { }')}"),
}


def with_script(shop, options):
    options, _, script = options.partition("-T ")
    shop.write({"a.ld": script})
    return f"a.o {options} {'-T a.ld' if script else ''}"


@pytest.mark.parametrize("case", REQUIRED)
def test_a_refusal_passes_only_if_accepting_the_link_fails(shop, case):
    rule, text, options, nearly = REQUIRED[case]
    assemble(shop, text)
    if "b.so" in options:
        shop.run(f"{LLD} -shared b.o -o b.so")
    right = judged(shop, LLD, with_script(shop, options))
    assert (right.verdict, "rightly refused" in said(right)) == ("pass", True), said(right)
    (finding,) = accepted_anyway(shop, with_script(shop, options)).findings
    assert (finding.rule, "should have been refused" in finding.message) == (rule, True)
    wrong = refused_anyway(shop, with_script(shop, nearly))
    assert wrong.verdict != "pass", said(wrong)


@pytest.mark.parametrize("case", PERMITTED)
def test_a_refusal_that_is_merely_permitted_is_a_skip(shop, case):
    text, options = PERMITTED[case]
    assemble(shop, text)
    judgement = judged(shop, LLD, with_script(shop, options))
    assert judgement.verdict == "skip", said(judgement)


def test_an_address_that_the_loader_must_truncate_is_a_finding(shop):
    """GNU ld leaves R_X86_64_32 to the loader here, and the program crashes."""
    assemble(shop, f"mov $v, %eax {VARIABLE}")
    shop.run(f"{LLD} -shared b.o -o b.so")
    findings = judged(shop, "ld", "a.o b.so -z nocopyreloc").findings
    assert [finding.rule for finding in findings] == ["relocation.needs-pic"]


def test_next_section_is_not_taken_for_a_missing_section(shop):
    assemble(shop, "")
    plan = shop.plan(with_script(shop, f"-T {TEXT.format('. = ALIGN(ALIGNOF(NEXT_SECTION));')}"))
    assert (plan.errors, "NEXT_SECTION" in plan.unknowns[0].message) == ((), True)


def test_a_script_reads_the_common_page_size_as_the_option_gives_it(shop):
    assemble(shop, "")
    arguments = with_script(shop, f"-T {TEXT.format('n = CONSTANT(COMMONPAGESIZE);')}")
    assert not shop.plan(f"{arguments} -z common-page-size=010000").unknowns
    assert "not a number" in shop.plan(f"{arguments} -z common-page-size=big").unknowns[0].message


def test_a_low_half_may_be_refused_for_a_name_that_may_be_preempted(shop):
    assemble(shop, "add x0, x0, :lo12:d; .data; .globl d; d: .byte 1", "aarch64")
    assert judged(shop, LLD, "-shared a.o").verdict == "skip"
    assert refused_anyway(shop, "-shared -Bsymbolic a.o").verdict == "fail"


def test_objects_that_sign_pointers_alike_keep_that_property(shop):
    assemble(shop, f"{PAUTH.format(1)} | {PAUTH.format(1)} | {PAUTH.format(2)}", "aarch64")
    assert judged(shop, LLD, "a.o c.o").verdict == "skip"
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


def test_a_got_slot_with_no_base_register_must_be_refused_only_under_z_text(shop):
    assemble(shop, "mov f@GOT, %edx", "i386")
    assert "rightly refused" in said(judged(shop, "ld", "-m elf_i386 -shared -z text a.o"))
    assert judged(shop, "ld", "-m elf_i386 -shared a.o").verdict == "skip"


def test_the_weak_bound_of_a_collected_section_may_be_zero(shop):
    assemble(shop, '.weak __start_s; mov __start_s@GOTPCREL(%rip), %rdx; .section s, "a"; .long 8')
    arguments = "a.o -shared --gc-sections -z start-stop-gc"
    assert judged(shop, "ld", arguments).verdict == "pass"
    assert judged(shop, "ld", arguments, lambda patch: patch.poke(".text", 4, 1)).verdict != "pass"


@pytest.mark.parametrize(
    ("tag", "first", "second", "is_required"),
    [(4, 16, 32, True), (4, 16, 0, False), (14, 1, 3, True), (14, 1, 9, False)],
)
def test_attributes_that_the_abi_keeps_apart_must_be_refused(shop, tag, first, second, is_required):
    assemble(shop, f".attribute {tag}, {first} | .attribute {tag}, {second}", "riscv64")
    assert judged(shop, LLD, "a.o b.o").verdict == ("pass" if is_required else "skip")
    rules = [finding.rule for finding in accepted_anyway(shop, "a.o b.o").findings]
    assert ("link.input-is-valid" in rules) == is_required
    assert not shop.plan("-r a.o b.o").errors


def test_an_object_for_a_cpu_that_the_model_lacks_must_not_join_another_cpus_link(shop):
    assemble(shop, "| .data; .long _start", "i386")
    shop.run("as --32 -march=iamcu b.s -o mcu.o")
    assert "rightly refused" in said(judged(shop, "ld", "-m elf_i386 a.o mcu.o"))
    (finding,) = accepted_anyway(shop, "-m elf_i386 a.o mcu.o").findings
    assert finding.rule == "link.input-is-valid"


def test_a_default_script_does_not_excuse_a_refusal(shop):
    assemble(shop, "")
    shop.write({"a.ld": TEXT.format("")})
    assert refused_anyway(shop, "a.o -e _start -dT a.ld").verdict == "fail"


def test_a_library_that_only_another_needs_has_its_references_checked(shop):
    assemble(shop, "call f@PLT | .globl f; f: call g@PLT | .globl g; g: call h@PLT")
    shop.write({"h.s": ".globl h; h: ret\n"})
    for command in ("as h.s -o h.o", "ar rc h.a h.o", f"{LLD} -shared c.o -soname c.so -o c.so"):
        shop.run(command)
    shop.run(f"{LLD} -shared b.o c.so -o b.so")
    arguments = "a.o --as-needed b.so c.so --no-allow-shlib-undefined"
    assert "rightly refused" in said(judged(shop, LLD, arguments))
    (finding,) = accepted_anyway(shop, arguments).findings
    assert finding.rule == "library.undefined-in-library"
    # GNU ld has dropped c.so by the time it searches the archive, and lld has not.
    for linker in ("ld", LLD):
        assert not judged(shop, linker, f"{arguments} h.a").findings


@pytest.mark.parametrize("linker", ["ld", LLD])
def test_a_value_may_not_fit_in_the_linkers_own_layout(shop, linker):
    far = "lea d(%rip), %rax; lea d + 1(%rip), %rax; lea end(%rip), %rax; .bss; d: .skip {}; end:"
    assemble(shop, far.format(0x7FFFFFF0))
    assert "in the linker's own layout" in said(judged(shop, linker, "-shared a.o"))
    assemble(shop, far.format(0x7FF00000))
    assert refused_anyway(shop, "-shared a.o", linker).verdict == "skip"


def test_a_target_may_be_misaligned_in_the_linkers_own_layout(shop):
    load = "ldr x1, d; .data; .byte 1, 2, 3, {}; d: .quad 0x123456789"
    assemble(shop, load.format("4, 5"), "aarch64")
    assert "in the linker's own layout" in said(judged(shop, LLD, "a.o"))
    assemble(shop, load.format("4"), "aarch64")
    assert refused_anyway(shop, "a.o").verdict == "skip"
    moved = judged(shop, LLD, "a.o", lambda patch: patch.poke(".text", 5, 0x55))
    assert moved.findings
    assert "relocation.overflow" not in [finding.rule for finding in moved.findings]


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


def test_plain_data_in_a_script_is_for_the_cpu_of_an_object_that_follows(shop):
    assemble(shop, "")
    script = "TARGET(binary) INPUT(blob) TARGET(elf64-x86-64) INPUT(a.o)"
    shop.write({"blob": "some text", "a.ld": script})
    assert judged(shop, LLD, "-T a.ld").verdict == "pass"
    assert judged(shop, LLD, "-T a.ld", lambda p: p.poke(".data", 0, 0)).verdict == "fail"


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
