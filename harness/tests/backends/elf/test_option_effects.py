"""Each modelled option: a real linker's output passes, and fails if the option is ignored."""

import shlex
from functools import partial

import pytest

from audited import dialect_of
from linkmodel.arch.aarch64.erratum import has_843419
from linkmodel.formats.elf.abi import PT
from linkmodel.ld import run
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.parse import parse_command
from linkmodel.link.options.table import TOPICS
from linkmodel.link.planner import make_plan
from linkspec.backends.auditor import Attempt, Request
from linkspec.backends.elf.audit.effects import check
from linkspec.backends.elf.auditor import AUDITOR
from linkspec.judge.link import examine_link
from linkspec.results import Verdict, decide
from linkspec.toolchain.process import Finished
from patching import Patch
from workshop import Workshop

BFD, GOLD, LLD, MOLD, MODEL = "ld.bfd", "ld.gold", "ld.lld-22", "ld.mold-2.40", "model"
A64_BFD, NEW_BFD = "aarch64-linux-gnu-ld.bfd", "ld.bfd-2.46"


def function(name, body, binding="globl"):
    head = f'.section .text.{name},"ax"; .{binding} {name}; .type {name},@function'
    return f"{head}; {name}: {body}; .size {name}, .-{name}\n"


def numbered(name, number):
    return function(name, f"mov $0x5151{number:04}, %eax; ret")


SPLIT = '.section .note.GNU-split-stack,"",@progbits\n'
GROW = "jae 1f; call __morestack; ret; 1: call one; ret"
SOURCES = {
    "main.s": function("main", "call one; call two; label: ret"),
    "one.s": numbered("one", 1) + numbered("two", 2) + numbered("spare", 3),
    "rival.s": numbered("one", 4) + numbered("two", 5),
    "plugin.s": numbered("plugin_a", 6),
    "twins.s": numbered("one", 1) + numbered("two", 1),
    "many.s": "".join(numbered(f"f{n}", n) for n in range(20)),
    "hop.s": function("main", "call hop; jmp one")
    + function("hop", "jmp hop2")
    + function("hop2", "jmp two"),
    "absent.s": function("main", "call absent; ret") + ".data; .quad absent + 16, 0x1122334455",
    "maybe.s": ".weak maybe\n" + function("main", "movabs $maybe, %rdx; ret"),
    "weak.s": function("user", "call firm; call soft; ret")
    + numbered("firm", 7)
    + function("soft", "mov $0x5152, %eax; ret", "weak"),
    "data.s": ".data; .p2align 3; .globl v; .type v,@object; .size v,16; v: own: .quad own, own",
    "unique.s": ".data; .type u,@gnu_unique_object; .size u,4; u: .long 0x51515151",
    "rwx.s": '.section .patched,"awx"; .long 0x51515152',
    "slot.s": ".weak maybe\n" + function("main", "cmp maybe@GOTPCREL(%rip), %rax; ret"),
    "common.s": ".comm tentative, 4",
    "bounds.s": '.section set,"a"; .long 7\n.data; .quad __start_set, __stop_set',
    "heap.s": function("main", "mov $heap, %eax; ret") + ".data; .long 0x5151",
    "got.s": function("main", "call *one@GOTPCREL(%rip); mov $0x5153, %eax; ret"),
    "group.s": '.section .text.g,"axG",@progbits,g,comdat; .globl g; g: mov $0x5154, %eax; ret',
    "ctor1.s": function("c1", "mov $0x51, %al; ret") + '.section .init_array,"aw"; .quad c1',
    "ctor2.s": function("c2", "mov $0x52, %al; ret") + '.section .init_array,"aw"; .quad c2',
    "dead.s": numbered("gone", 8)
    + numbered("kept", 11)
    + '.section .debug_x; .quad gone; .ascii "after it"',
    "bulky.s": ".section .debug_abbrev; here: .fill 4096,1,1\n.section .debug_x; .long here",
    "texts.s": '.section .debug_str,"MS",@progbits,1; .fill 4096,1,65; .byte 0',
    "small.s": function("main", f"cmp %fs:0x70, %rsp; {GROW}") + SPLIT,
    "large.s": function("main", f"lea -0x200(%rsp), %r11; cmp %fs:0x70, %r11; {GROW}") + SPLIT,
    "own1.s": '.section .own,"a"; .long 0x51515153\n.section .other,"a"; .long 0x51515154',
    "own2.s": '.section .own,"a"; .globl mine; mine: .long 0x51515155',
    "pads.s": function("main", "endbr64; call direct; lea taken(%rip), %rax; ret")
    + function("direct", "endbr64; mov $0x5155, %eax; ret")
    + function("taken", "endbr64; mov $0x5156, %eax; ret"),
    "guarded.s": ".protected kept\n" + numbered("kept", 12),
    "deep.s": function("main", "call plugin_a; call one; ret"),
    "units.s": "".join(
        f'.section .debug_info,"",@progbits,unique,{n}; .long 8; .short 4; .long 0; .byte 8, {n}\n'
        for n in (1, 2)
    )
    + ".section .debug_abbrev; .byte 1, 17, 0, 0, 0, 2, 17, 0, 0, 0, 0",
    "alike.s": "".join(function(name, "ret") for name in ("two", "one", "main")),
    "blank.s": '.section .text.zeros,"ax"; two: .zero 8\n' + numbered("main", 13),
    "random.s": '.section .openbsd.randomdata,"a"; .quad 0x5157',
    "more.s": numbered("__morestack", 9) + numbered("__morestack_non_split", 10) + SPLIT,
}
AT_PAGE_END = ".globl _start; .p2align 12; _start: .fill 1022,4,0xd503201f\n"
SEQUENCE = "adrp x0, word; ldr x1, [x2]; ldr x0, [x0, :lo12:word]; ret\n"
WORD = ".data; .p2align 3; word: .quad 0x5151\n"
AARCH64 = {
    "adrp.s": AT_PAGE_END + SEQUENCE + WORD,
    "table.s": AT_PAGE_END + ".word 0x90000000, 0xf9400041, 0xf9400000, 0\nret",
    "safe.s": AT_PAGE_END + SEQUENCE.replace("x1", "x0") + WORD,
    "madd.s": ".globl _start; _start: ldr x1, [x2]; madd x3, x4, x5, x6; ret",
    "uses.s": ".globl _start; _start: ldr x4, [x2]; madd x3, x4, x5, x6; ret",
    "jumps.s": ".weak maybe\n"
    + function("_start", "bl first; bl null; mov x0, 0x5151; ret")
    + function("first", "b second")
    + function("second", "b third")
    + function("null", "b maybe")
    + function("third", "mov x0, 0x5152; ret"),
    "call.s": ".globl _start; _start: bl elsewhere; ret",
}
FILES = {"order": "two\n# A comment.\nmain\n", "list": "{ one; };", "maps/v.map": "V { one; };"}
FILES["reversed"] = "main\none\ntwo\n"
FILES["own.ld"] = "SECTIONS { .text 0x400000 : { *(.text*) } .own : { *(.own) *(.other) } }"
FILES["swapped.ld"] = FILES["own.ld"].replace("*(.own) *(.other)", "*(.other) *(.own)")
FILES["remap"] = "# A comment.\nold.o=one.o\n"
FILES["all.ld"] = "ENTRY(_start) SECTIONS { . = 0x400000; .text : { *(.text*) } }"
FILES |= {"equals.ld": "INPUT(=/libs/libone.a)", "root/inside.ld": "INPUT(/libs/libone.a)"}
ORDER = "=0x400000 EHDR PHDR RODATA =0x500000 .own %0x100 !code TEXT DATA BSS"
DEEP = "start.o deep.o libtop.so -rpath-link root/libs"
APP, LIB = "start.o main.o one.o", "-shared main.o one.o"


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Workshop(tmp_path_factory.mktemp("options"))
    for folder in ("maps", "root/libs"):
        (shop / folder).mkdir(parents=True)
    shop.compile(SOURCES)
    shop.compile({"debug.c": "int debugged(int x) { return x + 1; }"}, "-g -ggnu-pubnames")
    shop.write(FILES | {"asks.s": '.section .note.GNU-stack,"x",@progbits\n'})
    shop.run("as asks.s -o asks.o")
    shop.run("elfedit --output-osabi OpenBSD random.o")
    shop.run("ar rcs root/libs/libone.a one.o plugin.o")
    shop.run("ld -shared plugin.o -o libplugin.so")
    shop.run("ld -shared plugin.o -o root/libs/libdeep.so")
    shop.run("ld -shared one.o -L root/libs -ldeep -o libtop.so")
    shop.run("ld one.o -e one -Ttext=0x900000 -o rom")
    return shop


@pytest.fixture(scope="module")
def aarch64(shop):
    shop.write(AARCH64)
    for name in AARCH64:
        shop.run(f"aarch64-linux-gnu-as --noexecstack {name} -o {name[:-1]}o")
    return shop


def judged(shop, linker, arguments, linked_as=None, change=None):
    """The verdict and the rules of the findings. `linked_as` is what the linker really gets."""
    words = [*shlex.split(linked_as or arguments), "-o", "app"]
    (shop / "app").unlink(missing_ok=True)
    if linker == MODEL:
        status = run(words, shop.folder).status
    else:
        status = shop.run([linker, *words], check=False).returncode
    output = read_from_disk(shop / "app")
    if change:
        output = bytes(change(Patch(output)).data)
    request = Request([*shlex.split(arguments), "-o", "app"], shop.folder, read_from_disk)
    try:
        dialect = dialect_of(BFD if linker in (MODEL, A64_BFD, NEW_BFD) else linker)
        prediction = make_plan(parse_command(*request), dialect)
    except (LinkFailed, Unsupported) as stop:
        prediction = stop
    attempt = Attempt(AUDITOR, request, Finished(status, None, b"", b""), output)
    seen = examine_link(attempt, prediction)
    print(*seen.findings, *seen.reasons, sep="\n")
    return decide(seen.findings, seen.reasons), {finding.rule for finding in seen.findings}


def for_each_linker(rows):
    return [
        pytest.param(linker, *row, marks=pytest.mark.needs(BFD if linker == MODEL else linker))
        for linkers, *row in rows
        for linker in linkers.split()
    ]


PASS = Verdict.PASS, set()
OPTION = "structure.options"
# The linkers, the link, the option, and a rule that is broken if the option is ignored.
EFFECTS = [
    (f"{LLD} {MOLD} {MODEL}", f"{APP} root/libs/libone.a", "--undefined-glob=plug*", None),
    (f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}", LIB, "-F libf.so -f liba.so -f libb.so", OPTION),
    (f"{BFD} {MOLD} {MODEL}", LIB, "--audit a.so --audit b.so -P c.so", OPTION),
    (f"{BFD} {MOLD} {MODEL}", f"{LIB} -soname libx.so.1", "--default-symver", "version.script"),
    (f"{BFD} {MODEL}", f"{LIB} --version-script maps/v.map", "--default-symver", "version.script"),
    (f"{BFD} {LLD} {MOLD} {MODEL}", f"-pie {APP}", "--export-dynamic-symbol-list list", None),
    (f"{BFD} {GOLD} {MODEL}", f"-pie {APP} data.o", "--dynamic-list-data", "export.defined"),
    (f"{LLD} {MOLD} {MODEL}", "-shared weak.o", "-Bsymbolic-non-weak", "export.symbolic"),
    (f"{LLD} {MODEL}", "-shared weak.o", "-Bsymbolic-non-weak-functions", "export.symbolic"),
    (f"{GOLD} {LLD} {MODEL}", "-shared unique.o", "--no-gnu-unique", "export.attributes"),
    (f"{BFD} {GOLD} {LLD}", "-shared bounds.o", "-z start-stop-visibility=hidden", OPTION),
    (f"{BFD} {LLD}", "-shared bounds.o", "-z start-stop-visibility=default", OPTION),
    (f"{BFD} {GOLD} {MODEL}", LIB, "-z nodump -z global -z loadfltr", OPTION),
    (f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}", LIB, "-R/opt/lib", "library.soname"),
    (f"{BFD} {LLD} {MODEL}", f"{APP} -T all.ld", "--sort-section=name", None),
    (f"{BFD} {MODEL}", APP, "-z lam-u48", "structure.properties"),
    (f"{BFD} {MODEL}", APP, "-z indirect-extern-access", "structure.properties"),
    (f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}", APP, "-x", OPTION),
    (f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}", APP, "--retain-symbols-file order", OPTION),
    (f"{LLD} {MODEL}", APP, "--symbol-ordering-file order", OPTION),
    (f"{LLD} {MODEL}", "start.o main.o twins.o --icf=all", "--keep-unique two", "icf.folds-equals"),
    (LLD, f"{APP} ctor1.o ctor2.o", "--shuffle-sections=*=-1", OPTION),
    (LLD, f"{APP} many.o", "--shuffle-sections=.text.*=5", OPTION),
    (MOLD, APP, "--reverse-sections", OPTION),
    (f"{GOLD} {LLD} {MOLD}", f"{APP} debug.o", "--gdb-index", OPTION),
    (LLD, f"{APP} dead.o --gc-sections -u kept", "-z dead-reloc-in-nonalloc=.debug_*=42", OPTION),
    (
        f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}",
        f"{APP} bulky.o",
        "--compress-debug-sections=zlib",
        OPTION,
    ),
    (f"{BFD} {GOLD}", f"{APP} bulky.o", "--compress-debug-sections=zlib-gnu", OPTION),
    (f"{BFD} {LLD}", f"{APP} texts.o", "--compress-debug-sections=zlib", OPTION),
    (f"{BFD} {LLD} {MOLD} {MODEL}", f"{APP} -Ttext=0x501230", "-z max-page-size=0x10000", OPTION),
    (BFD, "-r bulky.o", "--compress-debug-sections=zlib-gnu", OPTION),
    (LLD, f"{APP} bulky.o", "--compress-sections=.debug_a*=zstd", OPTION),
    (f"{BFD} {LLD} {MOLD} {MODEL}", "-shared data.o", "-z pack-relative-relocs", OPTION),
    (LLD, "-shared data.o", "--pack-dyn-relocs=android", OPTION),
    (LLD, "-shared data.o", "--apply-dynamic-relocs", OPTION),
    (f"{LLD} {MOLD}", LIB, "-z rodynamic", OPTION),
    (f"{LLD} {MOLD}", APP, "-z nosectionheader", OPTION),
    (LLD, APP, "-z nognustack", OPTION),
    (LLD, APP, "-z wxneeded -z nobtcfi", OPTION),
    (MOLD, APP, "--spare-program-headers 2", OPTION),
    (MOLD, APP, "--section-align=.text=0x4000", OPTION),
    (BFD, "-r common.o", "-z common", OPTION),
    (BFD, f"{APP} debug.o -z noseparate-code", "-z separate-code", None),
    (f"{BFD} {GOLD} {MODEL}", f"{LIB} -Ttext-segment=0x500000", "-Ttext-segment=0x900000", OPTION),
    (f"{LLD} {MODEL}", f"-pie {APP} --image-base=0x500000", "--image-base=0x900000", OPTION),
    (MOLD, APP, "--execute-only", OPTION),
    (MOLD, f"{APP} asks.o", "-z execstack-if-needed", OPTION),
    (BFD, "start.o got.o one.o", "-z call-nop=suffix-nop", OPTION),
    (f"{BFD} {LLD} {MODEL}", "-r group.o", "--force-group-allocation", "partial.keeps-meaning"),
    (f"{BFD} {MODEL}", f"{APP} --gc-sections", "--gc-keep-exported", None),
    (GOLD, "start.o large.o one.o more.o", "--split-stack-adjust-size=0x500", "layout.contents"),
    (MOLD, f"{APP} debug.o", "--separate-debug-file --no-detach", OPTION),
    (MOLD, f"{APP} own1.o", f"'--section-order={ORDER}'", OPTION),
    (MOLD, f"{APP} data.o", "--physical-image-base=0x800000", OPTION),
    (MOLD, f"{APP} own1.o", "--discard-section=.own", OPTION),
    (MOLD, f"{APP} data.o", "--start-stop", OPTION),
    (MOLD, LIB, "--start-stop", OPTION),
    (MOLD, "start.o pads.o", "-z rewrite-endbr", OPTION),
    (MOLD, "-r main.o one.o", "--relocatable-merge-sections", OPTION),
    (f"{BFD} {LLD}", f"{APP} own1.o own2.o", "--unique", OPTION),
    (f"{BFD} {MOLD}", APP, "--unique=.text.t*", OPTION),
    (LLD, LIB, "-z retpolineplt", OPTION),
    (LLD, f"{LIB} -z now", "-z retpolineplt", OPTION),
    (f"{BFD} {MODEL}", LIB, "--dynamic-list-data", "export.symbolic"),
    (f"{BFD} {MODEL}", LIB, "--dynamic-list-cpp-new", "export.symbolic"),
]


@pytest.mark.parametrize(("linker", "link", "option", "rule"), for_each_linker(EFFECTS))
def test_an_option_must_have_its_effect(shop, linker, link, option, rule):
    assert judged(shop, linker, f"{link} {option}") == PASS
    verdict, rules = judged(shop, linker, f"{link} {option}", linked_as=link)
    assert verdict is Verdict.FAIL
    assert rule in (*rules, None)


LAZY = "start.o main.o --start-lib one.o rival.o --end-lib"
SOUND_LINKS = [
    (f"{GOLD} {LLD} {MOLD} {MODEL}", LAZY),
    (f"{LLD} {MOLD} {MODEL}", f"-shared {LAZY} --exclude-libs ALL"),
    *(
        (f"{BFD} {LLD} {MOLD} {MODEL}", f"{library} start.o absent.o {option}")
        for library in ("", "libplugin.so")
        for option in ("--unresolved-symbols=ignore-all", "--warn-unresolved-symbols")
    ),
    (f"{LLD} {MOLD} {MODEL}", "-pie start.o absent.o -z undefs"),
    (f"{BFD} {MODEL}", "start.o absent.o --ignore-unresolved-symbol absent"),
    (f"{BFD} {LLD} {MODEL}", "start.o absent.o one.o rival.o --noinhibit-exec"),
    (BFD, "-pie start.o maybe.o -z dynamic-undefined-weak"),
    (f"{LLD} {MODEL}", "start.o heap.o --defsym heap=_end"),
    (f"{BFD} {GOLD} {LLD} {MODEL}", "start.o heap.o --defsym heap=(2<<4)*3+1"),
    (f"{BFD} {LLD} {MODEL}", "start.o heap.o one.o --defsym heap=one+2*2-1"),
    (f"{BFD} {LLD} {MOLD} {MODEL}", f"{LIB} -L maps --version-script v.map"),
    (f"{LLD} {MOLD} {MODEL}", "--sysroot=root/ -L=libs start.o main.o -lone"),
    (f"{BFD} {LLD} {MOLD} {MODEL}", "--sysroot=root start.o main.o equals.ld"),
    (f"{BFD} {MOLD} {MODEL}", "--sysroot=maps/../root start.o main.o root/inside.ld"),
    (BFD, f"{APP} -Ttext-segment=0x410000 -z max-page-size=0x100000"),
    (f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}", f"{APP} --sort-section=name"),
    (f"{BFD} {LLD} {MODEL}", "-r main.o one.o --gc-sections -e main"),
    (f"{LLD} {MOLD}", f"{APP} --package-metadata=%7B%22a%22:1%7D"),
    (LLD, "start.o hop.o one.o -O2"),
    (LLD, "start.o hop.o one.o --branch-to-branch -s"),
    (f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}", "start.o small.o one.o more.o"),
    (f"{GOLD} {LLD}", "start.o large.o one.o more.o"),
    (LLD, "start.o small.o one.o --defsym __morestack=8 --defsym __morestack_non_split=16"),
    (BFD, "-pie start.o slot.o -z dynamic-undefined-weak --no-dynamic-linker"),
    (f"{BFD} {MODEL}", f"{APP} -z cet-report=warning"),
    (f"{BFD} {GOLD} {LLD} {MODEL}", "start.o main.o --just-symbols rom"),
    (f"{BFD} {GOLD} {MODEL}", "start.o main.o -R rom"),
    (f"{BFD} {MODEL}", f"{APP} -R rom"),
    (f"{BFD} {GOLD} {LLD} {MODEL}", f"{APP} --oformat=elf64-x86-64"),
    (LLD, f"{APP} --image-base=0x11000 -z max-page-size=0x2000"),
    (f"{BFD} {MODEL}", f"--copy-dt-needed-entries {DEEP}"),
    (f"{BFD} {MODEL}", f"-shared --copy-dt-needed-entries {DEEP}"),
    (f"{BFD} {MODEL}", "--copy-dt-needed-entries start.o main.o libtop.so"),
    (f"{LLD} {MOLD} {MODEL}", "--chroot root start.o main.o /libs/libone.a"),
    (f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}", f"-pie -E {APP} guarded.o --defsym alias=kept"),
    (GOLD, f"{LIB} --dynamic-list-data"),
    (f"{BFD} {GOLD} {MOLD} {MODEL}", "-r debug.o -S"),
    (f"{LLD} {MOLD} {MODEL}", f"{APP} debug.o -z separate-code"),
    (BFD, f"{APP} -T all.ld -Ttext-segment=0x800000"),
    (LLD, f"{APP} -T all.ld --image-base=0x200000"),
    (
        f"{LLD} {MODEL}",
        "--remap-inputs=ju*.o=/dev/null --remap-inputs-file=remap start.o main.o junk.o old.o",
    ),
    (MOLD, f"{APP} own1.o --discard-section=.own --no-discard-section=.own"),
    (MOLD, f"{APP} data.o --filler=0xfe"),
    (LLD, "alike.o -e 0 --symbol-ordering-file reversed"),
    (LLD, "blank.o -e main --symbol-ordering-file reversed"),
    (f"{BFD} {LLD}", f"{APP} own1.o own2.o -T own.ld --unique"),
    (LLD, f"{APP} own1.o own2.o -T own.ld --randomize-section-padding=3"),
    (LLD, f"random.o {APP}"),
    # These must be refused.
    (f"{BFD} {MODEL}", f"{DEEP} --copy-dt-needed-entries"),
    (f"{BFD} {LLD} {MOLD} {MODEL}", f"{APP} -z cet-report=error"),
    (f"{BFD} {LLD} {MOLD} {MODEL}", f"{APP} -F libf.so"),
    (f"{BFD} {LLD} {MOLD} {MODEL}", "-shared absent.o --unresolved-symbols=report-all"),
    (f"{LLD} {MODEL}", f"{APP} --symbol-ordering-file none"),
    (f"{BFD} {MODEL}", "-m elf_x86_64 -shared main.o -nostdlib -lc"),
]


@pytest.mark.parametrize(("linker", "link"), for_each_linker(SOUND_LINKS))
def test_a_right_linker_passes(shop, linker, link):
    assert judged(shop, linker, link) == PASS


@pytest.mark.parametrize("option", ["-S", "-s"])
def test_a_partial_link_that_keeps_debug_sections_does_not_pass(shop, option):
    asked = f"-r debug.o {option}"
    assert judged(shop, BFD, asked, linked_as="-r debug.o") == (Verdict.PARTIAL, set())
    shop.write({"half.ld": "SECTIONS { /DISCARD/ : { *(.debug_aranges) } }"})
    verdict, rules = judged(shop, BFD, asked, linked_as="-r debug.o -T half.ld")
    assert (verdict, "table.sections" in rules) == (Verdict.FAIL, True)


@pytest.mark.needs(LLD)
def test_an_image_base_beside_a_section_address_passes_only_if_it_is_seen(shop):
    link = f"{APP} data.o -Tdata=0x2000000"
    asked = f"{link} --image-base=0x900000"
    assert judged(shop, LLD, asked) == PASS
    assert judged(shop, LLD, asked, linked_as=link) == (Verdict.PARTIAL, set())


@pytest.mark.needs(LLD)
@pytest.mark.parametrize(("field", "value"), [(0, 0x900000), (8, 0), (16, 1)])
def test_the_index_for_gdb_must_lead_from_an_address_to_its_unit(shop, field, value):
    def change(patch):
        table = int.from_bytes(patch.named(".gdb_index").data[12:16], "little")
        return patch.poke(".gdb_index", table + field, value, 4)

    link = f"{APP} debug.o --gdb-index"
    assert judged(shop, LLD, link, change=change) == (Verdict.FAIL, {OPTION})


@pytest.mark.needs(LLD)
def test_the_result_says_what_of_the_index_for_gdb_is_unchecked(shop, capsys):
    assert judged(shop, LLD, f"{APP} debug.o --gdb-index") == PASS
    assert "the names in .gdb_index were not checked" in capsys.readouterr().out


def in_text(old, new):
    def change(patch):
        at = patch.named(".text").data.index(old)
        return patch.poke(".text", at, int.from_bytes(new, "little"), len(new))

    return change


SLOT = "-pie start.o slot.o"
SMALL = "start.o small.o one.o more.o"
WRONG_LINKS = [
    # What the linker was asked, what it did, and the rule.
    (LLD, LAZY, "start.o main.o rival.o", None),
    (BFD, "-shared data.o", "-shared data.o -z pack-relative-relocs", "structure.dynamic-tags"),
    (BFD, "start.o main.o -R rom", APP, None),
    (BFD, f"-pie {APP} -soname a", f"-pie {APP} -soname b", "library.soname"),
    (BFD, f"{SLOT} -z dynamic-undefined-weak", f"{SLOT} -z nodynamic-undefined-weak", None),
    (BFD, "-shared slot.o -z nodynamic-undefined-weak", "-shared slot.o", None),
    (BFD, LIB, f"{LIB} -f liba.so", "structure.dynamic-tags"),
    (BFD, f"{APP} -z cet-report=error", APP, "structure.properties"),
    (LLD, "-shared weak.o -Bsymbolic-non-weak", "-shared weak.o -Bsymbolic", "export.preemptible"),
    (LLD, "start.o hop.o one.o", "start.o hop.o one.o -O2", None),
    (
        LLD,
        "start.o hop.o one.o -O2",
        "start.o hop.o one.o -O2 --wrap two --defsym __wrap_two=one",
        None,
    ),
    (BFD, "start.o absent.o -z undefs", "start.o absent.o --defsym absent=8", None),
    (LLD, f"{APP} ctor1.o ctor2.o --shuffle-sections=.text=1", f"{APP} ctor2.o ctor1.o", None),
    (BFD, f"{APP} -Ttext-segment=0x410000", APP, OPTION),
    *(
        (
            MOLD,
            f"{APP} own1.o '--section-order={ORDER}'",
            f"{APP} own1.o '--section-order={o}'",
            OPTION,
        )
        for o in (ORDER.replace("%0x100", "%0x200"), ORDER.replace("=0x5", "=0x6"))
    ),
    (MOLD, f"{APP} --separate-debug-file=a", f"{APP} --separate-debug-file=b --no-detach", OPTION),
    (
        MOLD,
        "start.o pads.o -z rewrite-endbr -e direct",
        "start.o pads.o -z rewrite-endbr",
        "layout.contents",
    ),
    (LLD, "start.o main.o --remap-inputs=rival.o=one.o rival.o", "start.o main.o rival.o", None),
    (BFD, f"-shared --copy-dt-needed-entries {DEEP}", f"-shared {DEEP}", "library.needed"),
    *(
        (LLD, f"{APP} own1.o -T own.ld {option}", f"{APP} own1.o -T swapped.ld {option}", None)
        for option in ("--unique", "--randomize-section-padding=3")
    ),
    (LLD, f"{APP} units.o --gdb-index", None, OPTION),  # It lists only an object's last unit.
]


@pytest.mark.parametrize(("linker", "asked", "done", "rule"), for_each_linker(WRONG_LINKS))
def test_a_tolerance_is_narrow(shop, linker, asked, done, rule):
    verdict, rules = judged(shop, linker, asked, linked_as=done)
    assert verdict is Verdict.FAIL
    assert rule in (*rules, None)


@pytest.mark.needs(LLD)
@pytest.mark.parametrize(
    ("asked", "done", "change"),
    [
        ("alike.o -e 0 --symbol-ordering-file reversed", "alike.o -e 0", None),
        (f"random.o {APP}", None, lambda p: p.segment(PT.OPENBSD_RANDOMIZE, memsz=4, filesz=4)),
    ],
)
def test_an_output_that_is_not_shown_to_be_right_does_not_pass(shop, asked, done, change):
    assert judged(shop, LLD, asked, done, change)[0] is not Verdict.PASS


@pytest.mark.parametrize(
    ("linker", "change", "rule"),
    [
        (GOLD, in_text(b"\xf9", b"\xf8"), "layout.contents"),  # `clc` in place of `stc`.
        (GOLD, in_text(b"\xf9", b"\x64\x48\x3b\x24\x25\x70\0\0\0"), "relocation.value"),
        (BFD, in_text(b"\x64\x48", b"\xf9" + b"\x90" * 8), "relocation.value"),
    ],
)
def test_a_split_stack_is_changed_wholly_or_not_at_all(shop, linker, change, rule):
    assert judged(shop, linker, SMALL, change=change) == (Verdict.FAIL, {rule})


@pytest.mark.parametrize(
    ("linker", "link"),
    for_each_linker(
        [
            (BFD, f"{APP} -Map none/map"),
            (LLD, f"{APP} --why-extract=none/why"),
            (f"{BFD} {LLD}", f"{APP} --end-group"),
            (LLD, f"-( -( {APP} -) -)"),
            (LLD, f"{APP} --end-lib"),
            (f"{GOLD} {LLD}", f"-pie {LIB}"),
            (LLD, f"-r {LIB}"),
            (LLD, f"{APP} --sort-section=best"),
            (BFD, "-r main.o --gc-sections"),
            (GOLD, f"--copy-dt-needed-entries {DEEP}"),
        ]
    ),
)
def test_an_odd_command_may_be_refused(shop, linker, link):
    assert judged(shop, linker, link) == (Verdict.SKIP, set())


SENSELESS = (
    *("--defsym=a", "--defsym=a=", "--defsym=a=one,two", "--defsym=a=(1", "--defsym=a=1+"),
    *("--unresolved-symbols=best", "--hash-style=best", "--icf=best", "--orphan-handling=best"),
    *("--sort-common=best", "--lto=best", "--section-align=.text=3"),
)


@pytest.mark.parametrize("linker", for_each_linker([(f"{BFD} {GOLD} {LLD} {MOLD} {MODEL}",)]))
def test_a_value_that_has_no_meaning_must_be_refused(shop, linker):
    for option in SENSELESS:
        assert judged(shop, linker, f"{APP} {option}") == PASS
        assert judged(shop, linker, f"{APP} {option}", APP) == (
            Verdict.FAIL,
            {"link.input-is-valid"},
        )


@pytest.mark.needs(LLD)
def test_such_a_value_may_be_passed_over_if_a_later_one_replaces_it(shop):
    assert judged(shop, LLD, f"{APP} --orphan-handling=best --orphan-handling=place")[1] == set()


@pytest.mark.needs(LLD)
@pytest.mark.parametrize("old", [b"\x0f\xae\xe8", b"\x4c\x89\x1c\x24"])
def test_a_damaged_retpoline_does_not_pass(shop, old):
    def change(patch):
        return patch.poke(".plt", patch.named(".plt").data.index(old), 0x909090, 3)

    assert judged(shop, LLD, f"{LIB} -z retpolineplt", change=change) != PASS


@pytest.mark.needs(MOLD)
@pytest.mark.parametrize(
    "link",
    [
        f"{APP} '--section-order==0x400000 TEXT DATA RODATA BSS'",
        f"-r {APP} --separate-debug-file --no-detach",
        "-shared own2.o --discard-section=.own",
    ],
)
def test_what_is_not_modelled_of_an_option_is_neither_passed_nor_blamed(shop, link):
    assert judged(shop, MOLD, link) in ((Verdict.PARTIAL, set()), (Verdict.SKIP, set()))


@pytest.mark.needs(NEW_BFD)
@pytest.mark.parametrize(("what", "file"), [("execstack", "asks.o"), ("rwx-segments", "rwx.o")])
def test_a_warning_can_be_made_an_error(shop, what, file):
    assert judged(shop, NEW_BFD, f"{APP} --warn-{what} --error-{what}") == PASS
    judge = partial(judged, shop, NEW_BFD)
    link = f"{APP} {file}"
    assert judge(f"{link} --warn-{what} --error-{what}") == (Verdict.SKIP, set())
    assert judge(f"{link} --warn-{what} --error-{what}", link) == (Verdict.FAIL, {OPTION})
    assert judge(f"{link} --error-{what}", link) == (Verdict.PARTIAL, set())
    assert judge(f"{link} --no-warn-{what} --error-{what}") == PASS


def without_section_headers(patch):
    patch.header(shoff=0, shnum=0, shstrndx=0)
    return patch


def test_a_given_address_is_confirmed_without_section_headers_or_is_unchecked(shop):
    link = f"{APP} -Ttext=0x500000"
    assert judged(shop, BFD, link, change=without_section_headers) == PASS
    assert judged(shop, BFD, link, APP, without_section_headers) == (Verdict.PARTIAL, set())


@pytest.mark.parametrize(
    ("link", "option", "change"),
    [
        (APP, "--section-align=.text=0x4000", without_section_headers),
        (APP, "--separate-debug-file", without_section_headers),
        ("-r main.o one.o", "-z unique-symbol", None),
        ("-r common.o", "-d", None),
    ],
)
def test_an_option_that_was_ignored_does_not_pass_unseen(shop, link, option, change):
    assert judged(shop, BFD, link, change=change) == PASS
    assert judged(shop, BFD, f"{link} {option}", link, change) == (Verdict.PARTIAL, set())


def test_a_note_that_is_not_json_may_be_left_out(shop):
    assert judged(shop, BFD, f"{APP} --package-metadata=a", APP) == (Verdict.PARTIAL, set())
    assert judged(shop, BFD, f"{APP} --package-metadata={{}}", APP) == (Verdict.FAIL, {OPTION})


def test_an_output_that_is_an_input_may_be_refused(shop):
    (error,) = shop.plan(f"{APP} -o ./one.o").permitted_errors
    assert "both an input and the output" in error.message


def test_a_fault_that_may_have_been_reported_is_not_blamed_under_noinhibit_exec(shop):
    link = "start.o heap.o --defsym heap=0x100000000 --noinhibit-exec"
    assert judged(shop, BFD, link) == PASS  # The field holds the low bits of its value.
    wrong = link.replace("heap=", "heap=1+")
    assert judged(shop, BFD, link, linked_as=wrong) == (Verdict.PARTIAL, set())
    assert judged(shop, MODEL, link) == (Verdict.SKIP, set())


@pytest.mark.needs(A64_BFD, LLD)
@pytest.mark.parametrize(
    ("linker", "link", "option", "is_harmful"),
    [
        *((each, "adrp.o", "--fix-cortex-a53-843419", True) for each in (A64_BFD, LLD, MODEL)),
        (A64_BFD, "table.o", "--fix-cortex-a53-843419", False),
        (LLD, "safe.o", "--fix-cortex-a53-843419", False),
        (A64_BFD, "madd.o", "--fix-cortex-a53-835769", True),
        (A64_BFD, "uses.o", "--fix-cortex-a53-835769", False),
        (A64_BFD, "-shared call.o", "-z pac-plt", True),
        (LLD, "-shared call.o", "-z pac-plt", True),
        (LLD, "jumps.o", "-O2", False),
        (LLD, "uses.o", "-z gcs=always", True),
        (LLD, "-shared call.o", "--android-memtag-mode=async --android-memtag-heap", True),
    ],
)
def test_aarch64_options(aarch64, linker, link, option, is_harmful):
    judge = partial(judged, aarch64, linker, f"{link} {option}")
    assert judge() == PASS
    assert judge(linked_as=link)[0] is (Verdict.FAIL if is_harmful else Verdict.PASS)


ACCESSES = (
    *("ldr x1, [x2]", "ldr x0, [x2]", "str x0, [x2]", "ldr x1, [x0], 8", "ldr x1, [x0, x2]"),
    *("ldur x1, [x0]", "stp x0, x1, [x2]", "stp x1, x2, [x0, 16]!", "ldp x1, x2, [x3]"),
    *("ldxr x1, [x2]", "ldxr x0, [x2]", "ldr x1, .", "st1 {v1.4s}, [x2]", "st1 {v1.s}[1], [x2]"),
    *("st1 {v1.4s}, [x0], 16", "st2 {v1.4s, v2.4s}, [x2]", "ld1 {v1.4s}, [x2]", "add x1, x1, 1"),
    *("str x1, [x2]; nop", "str x1, [x2]; b .+4", "str x1, [x2]; str x0, [x3]"),
)


@pytest.mark.needs("aarch64-linux-gnu-as", LLD)
def test_the_sequences_of_843419_are_those_that_lld_mends(shop):
    pages = "".join(
        f".p2align 12; .fill 1022,4,0xd503201f; adrp x0, word; {each}; ldr x5, [x0, :lo12:word]\n"
        for each in ACCESSES
    )
    shop.write({"all.s": f".globl _start; _start: {pages}{WORD}"})
    shop.run("aarch64-linux-gnu-as all.s -o all.o")
    found = []
    for option in ("", "--fix-cortex-a53-843419"):
        shop.run(f"{LLD} all.o {option} -o all")
        text = next(s.data for s in shop.elf("all").sections if s.name == ".text")
        found.append([text[0x2000 * n + 0xFF8 :][:16] for n in range(len(ACCESSES))])
    mended = [
        each for each, old, new in zip(ACCESSES, *found, strict=True) if old[11::4] != new[11::4]
    ]
    harmful = [each for each, code in zip(ACCESSES, found[0], strict=True) if has_843419(code)]
    assert 8 < len(harmful) < len(ACCESSES)
    assert harmful == mended


@pytest.mark.needs("riscv64-linux-gnu-as", LLD)
def test_the_global_pointer_can_be_kept_free(shop):
    code = 'lui a0, %hi(v); lw a0, %lo(v)(a0); ret\n.section .sdata,"aw"; .long 0; v: .long 0x5151'
    setup = ".option push; .option norelax; lla gp, __global_pointer$; .option pop"
    shop.write({"gp.s": f".globl _start; _start: {setup}; {code}\n"})
    shop.run("riscv64-linux-gnu-as --noexecstack gp.s -o gp.o")
    assert judged(shop, LLD, "gp.o --no-relax-gp") == PASS
    assert judged(shop, LLD, "gp.o --no-relax-gp", "gp.o --relax-gp") == (Verdict.FAIL, {OPTION})


def test_every_request_in_the_table_has_a_check():
    makers = (row.settings.get("requests") for topic in TOPICS.values() for row in topic)
    names = {make.args[0] for make in makers if callable(make)}
    assert names == {*check.OF_IMAGE, *check.OF_SECTIONS, *check.OF_LAYOUT, *check.ELSEWHERE}
