"""Each fact of a Mach-O spec can be stated truly and falsely, and what is not checked is said."""

import re
from pathlib import Path

import pytest

from judging import judged_again
from linkspec.spec.errors import SpecError
from macho_bench import CPUS, NEEDS, judged, sample, sample_text, spec_of

pytestmark = NEEDS

# `<true|false>` marks the one place where the two statements differ.
FILE_FACTS = """
main.o: {header: {type: <object|dylib>}}
main.o: {commands: {symtab: <present|absent>}}
main.o: {sections: {__data: {size: <32|8>}}}
main.o: {sections: {"<__DATA|__TEXT>,__data": present}}
main.o: {sections: {__data: {align: <8|4>}}}
main.o: {sections: {__bss: {type: <zerofill|regular>}}}
main.o: {sections: {__cstring: {contains: <work|play>}}}
main.o: {symbols: {<_main|main>: present}}
main.o: {symbols: {_started: {bind: <local|global>}}}
main.o: {symbols: {_rare: {bind: <weak|global>}}}
main.o: {symbols: {_work: {visibility: <default|hidden>}}}
main.o: {symbols: {_room: {size: <16|4>}}}
main.o: {symbols: {_room: {section: <common|undefined>}}}
main.o: {symbols: {_start: {value: <0|4>}}}
main.o: {relocations: [{symbol: _counter, addend: <4|8>}]}
main.o: {relocations: [{symbol: _greet, section: <__text|__data>}]}
main.o: {relocations: [{symbol: <_fake|_greet>, absent: true}]}
app: {header: {type: <execute|bundle>}}
app: {header: {machine: <CPU|OTHER>}}
app: {header: {entry: <_main|_work>}}
app: {header: {flags: {pie: <true|false>}}}
app: {commands: {load_dylib: <libgreet|libother>.dylib}}
app: {commands: {main: <present|absent>}}
app: {segments: [{name: <__DATA|__TEXT>, holds: _answer}]}
app: {segments: [{holds: __text, flags: <RX|R>}]}
app: {segments: [{holds: _answer, without: <X|W>}]}
app: {segments: [{flags: <RWX|RW>, absent: true}]}
app: {sections: {__stubs: {indirect: [_greet, <_puts|_rare>]}}}
app: {sections: {<__bogus|__got>: absent}}
app: {symbols: {_greet: {library: <libgreet.dylib|flat>}}}
app: {symbols: {_level: {bind: <global|weak>}}}
app: {symbols: {_answer: {section: <__data|__text>}}}
app: {relocations: [{type: <lazy-bind|bind>, symbol: _greet}]}
app: {relocations: [{type: <weak-bind|lazy-bind>, symbol: _shared}]}
app: {relocations: [{type: rebase, symbol: <_answer|_fake>}]}
app: {resolves: {_level: <strong|weak>.o}}
app: {resolves: {_side: <libparts.a(side.o)|main.o>}}
app: {resolves: {_greet: <libgreet.dylib|libSystem.tbd>}}
app: {members: [libparts.a(<side|spare>.o)]}
app: {needed: [<libgreet.dylib|>]}
app: {exports: {_work: <true|false>}}
app: {exports: {_started: <false|true>}}
app: {contains: <work|play>}
app: {lacks: <play|work>}
app: {<needed: [libgreet.dylib]|error: {kind: undefined}>}
libgreet.dylib: {commands: {id_dylib: <libgreet.dylib|greet>}}
"""
RUN_FACTS = """
exit: <51|52>
<exit: 51|signal: SIGABRT>
stdout: "<work|play>\\n"
binds: {_greet: <1|0>}
binds: {<_puts|_fake>: 1}
got: [{at: enter _work, slots: {_greet: <lazy|libgreet.dylib>}}]
got: [{at: leave _work, slots: {_greet: <libgreet.dylib|lazy>}}]
got: [{at: enter _main, slots: {_counter: <libgreet.dylib|app>}}]
got: [{at: enter _main, slots: {_rare: <libgreet.dylib|zero>}}]
got: [{at: enter _work, nth: <1|2>, slots: {_greet: lazy}}]
got: [{at: enter _main, of: <libgreet|libother>.dylib, slots: {_shared: libgreet.dylib}}]
got: [{at: enter <_main|_fake>, slots: {_greet: lazy}}]
exit: <50|51>, rebind: [{at: enter _work, slot: _greet, to: _fake}]
exit: 51, rebind: [{at: leave _work, slot: <_greet|_side>, to: _fake}]
exit: 51, rebind: [{at: leave _work, slot: _greet, to: <_fake|_nobody>}]
exit: 51, rebind: [{at: leave _work, slot: _greet, to: <_fake|_real>}]
exit: 32, rebind: [{at: enter _work, slot: _greet, to: _fake, keep: <_real|_work>}]
exit: <32|50>, rebind: [{at: enter _work, slot: _greet, to: _fake, keep: _real}]
<exit: 51|exit: 51, replace: {libgreet.dylib: absent}>
"""
STATEMENTS = [
    *(f"expect: {{{line}}}" for line in FILE_FACTS.strip().splitlines()),
    *(f"run: {{{line}}}" for line in RUN_FACTS.strip().splitlines()),
]


def verdict_on(statement, cpu):
    """The sample's links are made once, and held against each statement."""
    found = sample(cpu)
    (other,) = set(CPUS) - {cpu}
    statement = statement.replace("CPU", cpu).replace("OTHER", other)
    spec = spec_of(sample_text() + statement, found.build.folder)
    verdict, *why, _ = judged_again(spec, found)
    return verdict, why


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_true_statement_passes_and_a_false_one_does_not(cpu, statement):
    true, false = (re.sub(r"<(.*?)\|(.*?)>", side, statement) for side in (r"\1", r"\2"))
    assert verdict_on(true, cpu) == ("pass", [(), ()])
    assert verdict_on(false, cpu)[0] in ("fail", "error")


@pytest.mark.parametrize(
    ("statement", "says"),
    [
        ("expect: {app: {resolves: {level: strong.o}}}", "did you mean `_level`?"),
        ("expect: {app: {exports: {work: false}}}", "did you mean `_work`?"),
        ("expect: {app: {symbols: {work: absent}}}", "did you mean `_work`?"),
        ("expect: {app: {symbols: {_nothing: present}}}", "never mentions _nothing"),
        ("expect: {app: {members: []}}", "takes libparts.a(side.o)"),
        ("expect: {app: {header: {entry: _work}}}", "starts at _main"),
        ("run: {exit: 3}", "the linker is not blamed"),
    ],
)
def test_the_linker_is_not_blamed_for_the_specs_mistake(statement, says):
    verdict, why = verdict_on(statement, "x86_64")
    assert (verdict, says in str(why)) == ("error", True), why


@pytest.mark.parametrize(
    "statement",
    [
        "runtime: libc",
        "arch: riscv64",
        "expect: {app: {dynamic: {soname: x}}}",
        "expect: {app: {sections: {__text: {flags: AX}}}}",
        "expect: {app: {symbols: {_main: {type: func}}}}",
        "expect: {app: {relocations: [{type: R_X86_64_64}]}}",
        "run: {got: [{at: enter _main, reserved: [zero]}]}",
        "run: {rebind: [{at: enter _main, slot: _a, to: _b, refused: true}]}",
    ],
)
def test_what_only_elf_has_is_refused(statement, tmp_path):
    with pytest.raises(SpecError, match=r"cannot be stated in this `format`|unknown"):
        spec_of(sample_text() + statement, tmp_path)


MAIN = "sources: {main.c: 'int main(void) { return 7; }'}\nrun: {exit: 7}\n"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (MAIN + "link: {app: -stack_size 0x10000 main.o}", "the option -stack_size"),
        (MAIN.replace("int main", "__thread int own; int main"), "thread-local"),
        (
            "sources: {a.c: &same '__attribute__((weak)) int main(void) { return 7; }',"
            " b.c: *same}\n"
            "expect: {app: {resolves: {_main: a.o}}}",
            "the definition in b.o has the same bytes",
        ),
        (
            "sources:\n"
            "  a.c: '__attribute__((weak)) int n = 1; int main(void) { return n; }'\n"
            "  b.c: '__attribute__((weak, aligned(64))) int n = 2;'\n"
            "run: {exit: 1}",
            "differ in scope or alignment",
        ),
    ],
)
def test_what_cannot_be_checked_is_skipped(text, says, tmp_path):
    result = judged(text, tmp_path)
    assert (result.verdict, says in result.text) == ("skip", True), result.text


def test_unwind_tables_are_counted_as_unchecked(tmp_path):
    result = judged(MAIN + "cflags: -funwind-tables", tmp_path)
    assert result.verdict == "partial", result.text
    assert result.found.audits["app"].unchecked["unwind tables"] > 0


def test_a_pointer_in_data_const_is_read_only_once_it_is_rebased(tmp_path):
    source = "int n, *const at = &n; int main(void) { *(int *volatile *)&at = 0; return 0; }"
    result = judged(f"sources: {{main.c: '{source}'}}\nrun: {{signal: SIGSEGV}}", tmp_path)
    assert result.verdict == "pass", result.text


def test_the_manuals_example_passes(tmp_path):
    manual = (Path(__file__).parents[4] / "docs/macho.md").read_text()
    (example,) = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    result = judged(re.sub(r"(?m)^(title|format):.*\n", "", example), tmp_path)
    assert result.verdict == "pass", result.text
