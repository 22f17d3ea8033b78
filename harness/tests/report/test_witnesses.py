"""The script of a failing case exits with 1 for its bug, with 0 without it, and else with 125."""

import os
import re

import pytest

from bench import RESOLVES, invoke, script, without
from bug_list import FOUND
from linkspec.shipped import SPECS

LLD = pytest.mark.needs("ld.lld-22")
AWKWARD_NAME = r"""
title: "A name with `touch injected`"
sources:
  main.s: |
    .globl main; main: ret
    .data; .weak "a'$(touch>injected)`b"; "a'$(touch>injected)`b": .quad 1
link: {libx.so: -shared main.o}
"""
POINTER = """
title: A pointer leads to its variable
sources:
  main.c: "extern int right; int *pointer = &right; int main(void) { return 0; }"
  data.c: "int right = 1, other = 2;"
"""
READS = """
title: Code reaches what it names
sources:
  main.c: "extern KIND int right; int main(void) { return right; }"
  data.c: "KIND int right = 1, other = 2;"
link: {app: LINK main.o data.o}
"""


def repro(shop, spec, linker, *options):
    if isinstance(spec, str):
        shop.write({"case.yaml": spec})
        spec = shop / "case.yaml"
    done = invoke("repro", spec, shop / "bug", "--linker", linker, *options)
    assert done.exit_code == 0, done.output
    return done.output


def status(shop, *linker, path=os.defpath):
    """linkspec is not on this PATH."""
    return shop.run(
        ["/bin/sh", "bug/repro.sh", *linker], check=False, env={"PATH": path}
    ).returncode


def misdirecting(shop, prefix=""):
    """GNU ld, but main.o's references to `right` reach `other`."""
    edit = f"cp main.o kept.o; {prefix}objcopy --redefine-sym right=other main.o"
    link = f'{prefix}ld "$@"'
    return script(
        shop, f"[ -f main.o ] || exec {link}; {edit}; {link}; s=$?; mv kept.o main.o; exit $s"
    )


def spoiling(shop, output, section, offset, data="\\125"):
    """GNU ld, but some bytes in a section of that output are overwritten."""
    listing = """readelf -WS "$2" | sed 's/^.*] //'"""
    place = f"""0x$({listing} | awk '$1 == "{section}" {{ print $4 }}') + {offset}"""
    spoil = f"""printf '{data}' | dd of="$2" bs=1 seek=$(({place})) conv=notrunc 2>/dev/null"""
    return script(shop, f'ld "$@" || exit; [ "$2" != {output} ] || {spoil}')


def test_the_status_is_of_the_meaning_and_serves_git_bisect(shop):
    said = repro(shop, POINTER, misdirecting(shop), "--against", "ld.bfd")
    assert re.search("exits with 1 for .*my-ld, and with 0 for ld.bfd", said)
    assert (status(shop), status(shop, "./my-ld"), status(shop, "ld")) == (1, 1, 0)
    assert status(shop, "ld", "-Ttext=0x900000", "-z", "noseparate-code") == 0
    assert status(shop, "ld.gold") == 0
    for broken in ("no-such-linker", "false", "true", "ld -s", "ld --defsym=main=missing"):
        assert status(shop, broken) == 125, broken
    assert status(shop, path=str(shop / "nothing")) == 125
    report = (shop / "bug/repro.md").read_text()
    wanted = ("GNU ld", "should reach right in data.o", "expected: 0x", "Source: ", "is right")
    assert [part for part in wanted if part not in report] == []


def test_a_refusal_is_a_bug_only_in_a_linker_that_works(shop):
    repro(
        shop,
        RESOLVES,
        script(shop, 'case "$*" in *weak.o*) exit 1;; esac; exec ld "$@"'),
        "--against",
        "ld",
    )
    assert [status(shop, linker) for linker in ("./my-ld", "ld", "false")] == [1, 0, 125]


def test_a_bug_with_no_witness_is_never_called_absent(shop):
    spoil = "printf '\\7' | dd of=\"$2\" bs=1 seek=20 conv=notrunc 2>/dev/null"  # e_version
    linker = script(shop, f'ld "$@" || exit; [ ! -f "$2" ] || {spoil}')
    assert "No test was found" in repro(shop, POINTER, linker, "--against", "ld")
    assert (status(shop), status(shop, "ld")) == (125, 125)


def test_a_symbols_name_stays_text(shop):
    shop.write({"hide": "{ global: main; local: *; };"})
    linker = script(shop, f'exec ld "$@" --version-script {shop / "hide"}')
    assert "Verified" in repro(shop, AWKWARD_NAME, linker, "--against", "ld")
    assert (status(shop), status(shop, "ld")) == (1, 0)
    assert not list(shop.folder.rglob("injected"))


def test_a_wrong_run_and_wrong_bytes_are_both_shown(shop):
    repro(shop, RESOLVES, script(shop, without("strong.o")), "--against", "ld")
    assert (shop / "bug/repro.md").read_text().count("WRONG: ") == 2


@pytest.mark.parametrize(
    "cpu",
    [
        pytest.param(
            (name, f"{prefix}-linux-gnu-"),
            marks=pytest.mark.needs(f"{prefix}-linux-gnu-gcc"),
            id=name,
        )
        for name, prefix in (("i386", "i686"), ("aarch64", "aarch64"), ("riscv64", "riscv64"))
    ],
)
@pytest.mark.parametrize(
    ("kind", "link"),
    [
        ("", "-pie"),
        pytest.param("", "-static", marks=pytest.mark.campaign),
        pytest.param("__thread", "-static", marks=pytest.mark.campaign),
    ],
)
def test_instructions_are_followed_on_other_cpus(shop, cpu, kind, link):
    name, prefix = cpu
    spec = READS.replace("KIND", kind).replace("LINK", link)
    said = repro(shop, spec, misdirecting(shop, prefix), "--arch", name, "--against", "ld")
    assert "and with 0 for ld." in said
    assert "should reach right" in (shop / "bug/repro.md").read_text()


CALLS = """
title: A call reaches its function
runtime: none
cflags: -O2 -fno-asynchronous-unwind-tables -fno-unwind-tables FLAGS
sources:
  main.c: "int right(void); int _start(void) { return USE; }"
  far.c: |
    __attribute__((section(".far") STATE)) int right(void) { return 1; }
    __attribute__((section(".far") STATE)) int other(void) { return 2; }
  app.ld: |
    SECTIONS {
      . = 0x400000 + SIZEOF_HEADERS;
      .text : { *(.text .text.*) }
      .data 0x500000 : { LONG(0) *(.data) }
      .dynamic : { *(.dynamic) }
      .far 0x10000000 * SCALE : { *(.far) }
    }
link: {app: LINK main.o far.o}
"""
ARM, AARCH64 = ("arm", "arm-linux-gnueabihf-"), ("aarch64", "aarch64-linux-gnu-")
FAR, CALL, JUMP = "-z norelro -T app.ld", "right() + 1", "right()"
SOFT = "-mfloat-abi=soft -fno-pie"
BRANCHES = {
    "aarch64": (AARCH64, "", "", CALL, FAR),
    "thumb-to-arm": (ARM, "-mthumb", "arm", CALL, f"-pie {FAR}"),
    "arm-plt": (ARM, "-mthumb -fPIC", "arm", JUMP, "-shared"),
    "aarch64-beyond-adrp": (AARCH64, "", "", JUMP, FAR),
    "aarch64-plt": (AARCH64, "-fPIC", "", CALL, "-shared"),
    "arm-near": (ARM, "-marm", "thumb", CALL, ""),
    "thumb-near": (ARM, "-mthumb", "arm", CALL, ""),
    "arm-jump": (ARM, "-marm", "thumb", JUMP, ""),
    "arm-to-thumb": (ARM, "-marm", "thumb", CALL, FAR),
    "arm-pie": (ARM, "-marm", "arm", JUMP, f"-pie {FAR}"),
    "thumb-to-thumb": (ARM, "-mthumb", "thumb", JUMP, FAR),
    "v4t": (ARM, f"-march=armv4t -mthumb {SOFT}", "arm", CALL, FAR),
    "v5te": (ARM, f"-march=armv5te -marm {SOFT}", "thumb", CALL, f"-pie {FAR}"),
    "v6-m": (ARM, f"-mcpu=cortex-m0 {SOFT}", "", CALL, FAR),
    "v6-m-relative": (ARM, f"-mcpu=cortex-m0 {SOFT}", "", CALL, f"--pic-veneer {FAR}"),
    "thumb-movw": (ARM, "-mthumb -fno-pie", "thumb", "(long)right", FAR),
    "arm-movw": (ARM, "-marm -fno-pie", "thumb", "(long)right", FAR),
    "arm-got": (ARM, "-fPIC", "thumb", "(long)right", "-shared"),
}


@LLD
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(
            name,
            marks=[pytest.mark.needs(f"{prefix}gcc"), *([pytest.mark.campaign] if n > 2 else [])],
        )
        for n, (name, ((_, prefix), *_)) in enumerate(BRANCHES.items())
    ],
)
def test_thunks_and_arms_instructions_are_followed(shop, name):
    (arch, prefix), flags, state, use, link = BRANCHES[name]
    spec = CALLS.replace("FLAGS", flags).replace("USE", use).replace("LINK", link)
    spec = spec.replace("SCALE", "0x100" if name == "aarch64-beyond-adrp" else "1")
    spec = spec.replace(" STATE", f', target("{state}")' if state else "")
    peers = "--against", "ld", "--against", "ld.lld-22"
    said = repro(shop, spec, misdirecting(shop, prefix), "--arch", arch, *peers)
    assert "and with 0 for ld, ld.lld-22." in said
    assert "should reach right" in (shop / "bug/repro.md").read_text()


SCRIPTED = """
title: A linker script decides the addresses
runtime: none
sources:
  main.s: ".globl _start; _start: ret; .data; .ascii \\"some telling bytes\\""
  app.ld: |
    SECTIONS {
      .text 0x400000 : { *(.text) }
      .data 0x500000 : AT(0x600000) { . += 0x20; *(.data) . += 0x40; }
      mark = ADDR(.data) + 0x700;
    }
link: {app: -T app.ld main.o}
"""


@pytest.mark.parametrize(
    ("number", "says"),
    [
        ("0x500000", "the start of .data should be at 0x500000"),
        ("0x600000", "the load address of .data should be at 0x600000"),
        ("0x20", "main.o:.data should be at 0x500020"),
        ("0x40;", "the end of .data should be at 0x500072"),
        ("0x700", "mark should be at 0x500700"),
    ],
)
def test_an_address_that_a_linker_script_gives_is_tested(shop, number, says):
    edit = f"cp app.ld kept.ld; sed -i 's/{number}/0x1000 + &/' app.ld"
    body = f'[ -f app.ld ] || exec ld "$@"; {edit}; ld "$@"; s=$?; mv kept.ld app.ld; exit $s'
    assert "and with 0 for ld." in repro(shop, SCRIPTED, script(shop, body), "--against", "ld")
    assert f"WRONG: app: {says}" in (shop / "bug/repro.md").read_text()


TABLES = """
title: The tables of a library are consistent
cflags: -fPIC
sources:
  main.c: "int a_rather_long_name(void) { return 1; } int other(void) { return 2; }"
link:
  libx.so: -shared --eh-frame-hdr --hash-style=both main.o
"""


@pytest.mark.parametrize(
    ("section", "offset", "says"),
    [
        (".gnu.hash", 24, "missing from a hash table"),
        (".hash", 8, "missing from a hash table"),
        (".eh_frame_hdr", 12, "should list each function with its FDE"),
    ],
)
def test_a_wrong_lookup_table_is_shown(shop, section, offset, says):
    linker = spoiling(shop, "libx.so", section, offset, "\\0" * 4)
    assert "and with 0 for ld." in repro(shop, TABLES, linker, "--against", "ld")
    assert says in (shop / "bug/repro.md").read_text()


KEPT = """
title: What no run depends on is right too
cflags: -g -fPIC -fexceptions -fcf-protection=branch
sources:
  main.c: |
    __attribute__((section(".note.mine"), aligned(4), used))
    static const struct { int sizes[2], type; char name[4]; int value; } note = {4, 4, 1, "Own", 7};
    static int one = 1, two = 2;
    int *pointer = &two;
    void other(void), clean(int *);
    int first(void) { __attribute__((cleanup(clean))) int n = one; other(); return n; }
link: {out: LINK main.o}
"""
SHARED, EMITTED = "-shared --eh-frame-hdr", "-shared --emit-relocs"


@pytest.mark.parametrize(
    ("link", "section", "offset", "says"),
    [
        (EMITTED, ".rela.data", 16, "(R_X86_64_64) should refer to main.o:.data+0x4"),
        (SHARED, ".note.mine", 16, "should find the note at main.o:.note.mine+0x0"),
        (SHARED, ".eh_frame", 14, "the CIE for main.o:.text+0x0 should keep its bytes"),
        ("-r", ".rela.debug_info", 16, "should refer to main.o:.debug_abbrev+0x0"),
        *(
            pytest.param(*each, marks=pytest.mark.campaign)
            for each in (
                (SHARED, ".note.gnu.property", 24, "should have no bits beyond 0x1"),
                (SHARED, ".eh_frame", 19, "main.o:.eh_frame+0x13 (R_X86_64_PC32) should reach"),
                (SHARED, ".eh_frame", 55, "the FDE for main.o:.text+0x0 should keep its bytes"),
                (SHARED, ".debug_aranges", 16, "should refer to main.o:.text+0x0"),
                (SHARED, ".debug_info", 13, "should refer to the bytes of main.o:.debug_str"),
                (SHARED, ".plt", 16, "without a landing pad"),
                ("-r", ".rela.eh_frame", 40, "an FDE should describe main.o:.text+0x0"),
            )
        ),
    ],
)
def test_records_notes_and_unwind_data_are_tested(shop, link, section, offset, says):
    linker = spoiling(shop, "out", section, offset)
    assert "and with 0 for ld." in repro(
        shop, KEPT.replace("LINK", link), linker, "--against", "ld"
    )
    assert says in (shop / "bug/repro.md").read_text()


def test_a_site_in_a_stripped_output_is_found(shop):
    spec = READS.replace("KIND", "").replace("LINK", "--strip-all")
    assert "and with 0 for ld." in repro(shop, spec, misdirecting(shop), "--against", "ld")
    assert "should reach right" in (shop / "bug/repro.md").read_text()


FOLDED = """
title: Folding keeps the stricter alignment
cflags: -O1 -ffunction-sections
sources:
  main.c: |
    int plain(void) { return 3; }
    __attribute__((aligned(4096))) int strict(void) { return 3; }
    int (*volatile pointers[])(void) = {plain, strict};
    int main(void) { return 0; }
link: {app: --icf=all main.o}
"""


@LLD
@pytest.mark.needs("ld.mold-2.40")
@pytest.mark.campaign
def test_a_folded_functions_missing_symbol_is_not_taken_for_the_bug(shop):
    said = repro(shop, FOLDED, "ld.mold-2.40", "--against", "ld.lld-22")
    assert "and with 0 for ld.lld-22" in said
    assert "main.o:.text.strict at a multiple of 4096" in (shop / "bug/repro.md").read_text()


@pytest.mark.campaign
def test_a_damaged_sframe_header_is_shown(shop):
    spec = KEPT.replace("LINK", "-r").replace("-fexceptions", "-Wa,--gsframe")
    assert "and with 0 for ld." in repro(
        shop, spec, spoiling(shop, "out", ".sframe", 0), "--against", "ld"
    )
    assert "the magic number" in (shop / "bug/repro.md").read_text()


SORTED = """
title: An option about the layout has its effect
cflags: -g -fdata-sections
sources:
  main.c: "int b = 1, a = 2; int main(void) { return 0; }"
link: {app: OPTION main.o}
"""


@LLD
@pytest.mark.campaign
@pytest.mark.parametrize(
    ("option", "says"),
    [
        ("--shuffle-sections=.data.?=-1", "main.o:.data.a should come before main.o:.data.b"),
        ("--strip-debug", "there should be no section .debug_"),
    ],
)
def test_an_ignored_option_is_shown(shop, option, says):
    linker = script(shop, without(option).replace("exec ld", "exec ld.lld-22"))
    said = repro(shop, SORTED.replace("OPTION", option), linker, "--against", "ld.lld-22")
    assert "and with 0 for ld.lld-22." in said
    assert says in (shop / "bug/repro.md").read_text()


LTO = """
title: Of two weak definitions in IR, the first prevails
lto: gcc
runtime: libc
sources:
  main.c: "extern int level; int main(void) { return !level; }"
  one.c: "__attribute__((weak)) int level = 1;"
  two.c: "__attribute__((weak)) int level = 2;"
link: {app: main.o one.o two.o}
"""


@pytest.mark.campaign
def test_a_wrong_lto_resolution_is_shown(shop):
    swap = "case $w in one.o) w=two.o ;; two.o) w=one.o ;; esac"
    linker = script(shop, f'for w; do shift; {swap}; set -- "$@" "$w"; done; exec ld "$@"')
    assert "and with 0 for ld." in repro(shop, LTO, linker, "--against", "ld")
    assert "be told that level in" in (shop / "bug/repro.md").read_text()


def found(name, *marks):
    folder = name.partition("/")[0]
    return pytest.param(name, marks=[pytest.mark.needs(f"ld.{folder}"), LLD, *marks])


QUICK = (
    *("bfd/ifunc-two-addresses", "bfd/packed-pointer-into-string", "bfd/symbolic-tls"),
    *("bfd/relro-over-tbss", "gold/set-collected-beside-library", "mold/partial-joins-groups"),
    *("mold/weak-wish-takes-member", "mold/defsym-to-nothing", "mold/protected-undefined"),
)
ALL = [f"{path.parent.name}/{path.stem}" for path in sorted(FOUND.glob("*/*.yaml"))]


@pytest.mark.parametrize(
    "name", [found(name) if name in QUICK else found(name, pytest.mark.campaign) for name in ALL]
)
def test_real_bugs_show(shop, name):
    """lld passes the gold case only by another dialect, which the script has to probe."""
    options = ("--against", "ld.lld-22") if name in QUICK else ()
    said = repro(shop, FOUND / f"{name}.yaml", f"ld.{name.partition('/')[0]}", *options)
    if "has no bug to show" in said:
        pytest.skip(said)
    assert "and with 0 for" in said
    assert "right too" not in said
    assert status(shop) == 1


@pytest.mark.needs("ld.mold")
def test_the_example_of_the_manual(shop):
    assert "with 0 for ld." in repro(
        shop, SPECS / "common/after-weak.yaml", "mold", "--against", "ld"
    )


TWO_VERSIONS = """
title: A plain reference and a versioned one reach two libraries
sources:
  use.s: ".symver right,v@V2; .data; .quad right, v"
  one.s: ".data; .globl v; v: .byte 1"
  two.s: ".data; .globl v; v: .byte 2"
  one.map: "V1 { v; };"
  two.map: "V2 { v; };"
link:
  libone.so: -shared --version-script=one.map one.o
  libtwo.so: -shared --version-script=two.map two.o
  libuse.so: -shared use.o libone.so libtwo.so
"""


@LLD
def test_a_versioned_reference_may_not_share_another_versions_import(shop):
    """mold 2.40 does this. The audit let it pass, and a witness did not."""
    edit = "cp use.o kept.o; objcopy --redefine-sym v@V2=v use.o"
    body = f'[ -f use.o ] || exec ld.lld-22 "$@"; {edit}; ld.lld-22 "$@"; s=$?; mv kept.o use.o'
    said = repro(shop, TWO_VERSIONS, script(shop, f"{body}; exit $s"), "--against", "ld.lld-22")
    assert "and with 0 for ld.lld-22" in said
    assert "should reach v@V2 through the loader" in (shop / "bug/repro.md").read_text()
