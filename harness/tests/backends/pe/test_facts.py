"""Every fact of a PE spec holds where it is true, and not where it is false or cannot be seen."""

import pytest

from judging import judged_again
from linkspec.spec.load import SpecError, parse_spec
from pe_bench import BOTH, HEAD, NEEDS_LLD, SAMPLE, judged, sample

# A file, a statement with `?` for a value, a true value and a false one.
FILE_FACTS = [
    ("main.o", "header: {type: ?}", "object", "exe"),
    ("main.o", "header: {machine: ?}", "x86_64", "i386"),
    ("main.o", "sections: {.text: ?}", "present", "absent"),
    ("main.o", "sections: {.text: {type: ?}}", "code", "data"),
    ("main.o", "sections: {.data: {flags: ?}}", "WR", "R"),
    ("main.o", "sections: {.text: {align: ?}}", "16", "2"),
    ("main.o", "sections: {.text: {comdat: ?}}", "none", "any"),
    ("main.o", "sections: {.data: {contains: {hex: ?}}}", "09 00 00 00", "09 09"),
    ("strong.o", "sections: {.steps$a: {size: ?}}", "4", "8"),
    ("main.o", "symbols: {?: present}", "__imp_greet", "greet"),
    ("main.o", "symbols: {main: {bind: ?}}", "global", "weak"),
    ("main.o", "symbols: {main: {type: ?}}", "func", "notype"),
    ("main.o", "symbols: {level: {section: ?}}", "undefined", ".text"),
    ("main.o", "symbols: {answer: {value: ?}}", "0", "4"),
    ("main.o", "symbols: {answer: {?}}", "comdat: none", "size: 4"),
    ("main.o", "symbols: {answer: {comdat: ?}}", "none", "largest"),
    ("weak.o", "symbols: {level: {fallback: ?}}", ".text", "zero"),
    ("main.o", "relocations: [{symbol: level, type: IMAGE_REL_AMD64_?}]", "ADDR64", "REL32"),
    ("main.o", "relocations: [{symbol: level, section: ?}]", ".data", ".text"),
    ("main.o", "relocations: [{symbol: level, addend: ?}]", "0", "8"),
    ("main.o", "relocations: [{symbol: ?, absent: true}]", "spare", "level"),
    ("lib.lib", "symbols: {?: present}", "__imp_counter", "counter"),
    ("lib.dll", "header: {type: ?}", "dll", "exe"),
    ("lib.dll", "exports: {?: true}", "greet", "where"),
    ("lib.dll", "exports: {?: false}", "where", "greet"),
    ("lib.dll", "exports: {secret: {noname: true, ordinal: ?}}", "5", "6"),
    ("lib.dll", "exports: {secret: {ordinal: 5, noname: ?}}", "true", "false"),
    ("lib.dll", "exports: {counter: {data: ?}}", "true", "false"),
    ("lib.dll", "exports: {onward: {forward: ?}}", "late.late", "none"),
    ("app.exe", "header: {entry: ?}", "mainCRTStartup", "main"),
    ("app.exe", "header: {base: ?}", "0x140000000", "0x400000"),
    ("app.exe", "header: {movable: ?}", "true", "false"),
    ("app.exe", "sections: {?: absent}", ".steps$a", ".steps"),
    ("app.exe", "sections: {.text: {flags: ?}}", "RX", "RWX"),
    ("app.exe", "resolves: {level: ?}", "strong.o", "weak.o"),
    ("app.exe", "resolves: {secret: ?}", "lib.dll", "late.dll"),
    ("app.exe", "resolves: {?: strong.o}", "second", "nobody"),
    ("app.exe", "members: [?]", "parts.lib(side.o)", "parts.lib(spare.o)"),
    ("app.exe", "needed: [?]", "lib.dll", "lib.dll, late.dll"),
    ("app.exe", "imports: {?: present}", "greet", "side"),
    ("app.exe", "imports: {?: absent}", "side", "secret"),
    ("app.exe", "imports: {greet: {dll: ?}}", "lib.dll", "late.dll"),
    ("app.exe", "imports: {greet: {?}}", "name: greet", "ordinal: 1"),
    ("app.exe", "imports: {secret: {ordinal: ?}}", "5", "6"),
    ("app.exe", "imports: {late: {delayed: ?}}", "true", "false"),
    ("app.exe", "order: [?]", "first, second", "second, first"),
    ("app.exe", "relocations: [{section: .data, type: IMAGE_REL_BASED_?}]", "DIR64", "HIGHLOW"),
    ("app.exe", "relocations: [{symbol: answer, addend: ?}]", "0", "4"),
    ("app.exe", "relocations: [{symbol: ?, absent: true}]", "work", "answer"),
    ("app.exe", "contains: ?", "lib.dll", "spare.dll"),
    ("app.exe", "lacks: ?", "ZZZZ", "lib.dll"),
]
REBIND = "rebind: [{at: enter work, slot: greet, to: fake}]"
RUN_FACTS = [
    ("exit: ?", "55", "54"),
    ("?", "exit: 55", "signal: SIGSEGV"),
    ("stdout: ?", "''", "hello"),
    ("got: [{at: enter work, slots: {late: ?}}]", "lazy", "late.dll"),
    ("got: [{at: leave work, slots: {late: ?}}]", "late.dll", "lazy"),
    ("got: [{at: enter main, slots: {onward: ?}}]", "late in late.dll", "lib.dll"),
    ("got: [{at: enter main, slots: {?: lib.dll}}]", "counter", "side"),
    ("got: [{at: enter ?, slots: {greet: lib.dll}}]", "side", "fake"),
    ("got: [{at: enter greet, nth: ?, slots: {greet: lib.dll}}]", "2", "3"),
    ("got: [{at: enter main, of: ?, slots: {greet: lib.dll}}]", "app.exe", "lib.dll"),
    ("binds: {late: ?}", "1", "0"),
    ("binds: {?: 0}", "greet", "side"),
    (REBIND + ", got: [{at: leave work, slots: {greet: ?}}]", "fake in app.exe", "lib.dll"),
    ("rebind: [{at: leave work, slot: ?, to: fake}]", "greet", "side"),
    ("replace: {lib.dll: late.dll}, exit: ?", "127", "55"),
]


def verdict_on(linker, statement):
    """Of the sample's links, as they are."""
    found = sample(linker)
    spec = parse_spec((HEAD + SAMPLE + statement).encode(), found.build.folder / "case.yaml")
    verdict, findings, reasons, _ = judged_again(spec, found)
    return verdict, [finding.fact for finding in findings], reasons


@BOTH
@pytest.mark.parametrize(("file", "statement", "true", "false"), FILE_FACTS)
def test_a_fact_about_a_file(linker, file, statement, true, false):
    def stating(value):
        return verdict_on(linker, f"expect: {{{file}: {{{statement.replace('?', value)}}}}}")

    assert stating(true) == ("pass", [], ())
    verdict, facts, _ = stating(false)
    assert verdict in ("error", "fail")
    assert facts[0].startswith(f"{file}.{statement.partition(':')[0]}")


@BOTH
@pytest.mark.parametrize(("statement", "true", "false"), RUN_FACTS)
def test_a_false_fact_about_a_run_is_not_the_linkers_fault(linker, statement, true, false):
    assert verdict_on(linker, f"run: {{{statement.replace('?', true)}}}") == ("pass", [], ())
    verdict, facts, _ = verdict_on(linker, f"run: {{{statement.replace('?', false)}}}")
    assert (verdict, facts[0][:4]) == ("error", "run.")


def program(body, rest, link="main.o"):
    return f"sources: {{main.c: '{body}'}}\nlink: {{app.exe: '{link}'}}\n{rest}"


MISSING = "int gone(void); int main(void) { return gone(); }"
WHERE = "extern char __ImageBase[]; int main(void) { return __ImageBase != (char *)0x140000000; }"
NULL = "int *volatile p; int main(void) { return *p; }"
PLAIN = "int main(void) { return 0; }"


@NEEDS_LLD
@pytest.mark.parametrize(
    ("body", "rest", "verdict"),
    [
        (MISSING, "expect: {app.exe: {error: {kind: undefined, symbol: gone}}}", "pass"),
        (MISSING, "expect: {app.exe: {error: {kind: undefined, symbol: main}}}", "error"),
        (MISSING, "expect: {app.exe: {error: {kind: duplicate}}}", "error"),
        (MISSING, "run: {exit: 0}", "error"),
        (PLAIN, "expect: {app.exe: {error: {kind: undefined}}}", "error"),
        (WHERE, "run: {base: preferred, exit: 0}", "pass"),
        (WHERE, "run: {base: moved, exit: 1}", "pass"),
        (WHERE, "run: {exit: 0}", "error"),
        (NULL, "run: {signal: SIGSEGV}", "pass"),
        (NULL, "run: {exit: 0}", "error"),
    ],
)
def test_errors_bases_and_signals(tmp_path, body, rest, verdict):
    result = judged(program(body, rest), tmp_path)
    assert result.verdict == verdict, result.text


THREAD = 'int main(void) { __asm__("mov %gs:0x30, %rax"); return 0; }'
TLS = "__thread int n = 1; int main(void) { return n; }"
DATA = "__declspec(dllexport) int n = 1; int idle = 2; " + PLAIN


@NEEDS_LLD
@pytest.mark.parametrize(
    ("text", "why"),
    [
        (program(PLAIN, "run: {exit: 0}", "/merge:.data=.text main.o"), "the option /merge"),
        (program(PLAIN, "run: {exit: 0}", "/base:0x1000 main.o"), "no image can be loaded"),
        (program(TLS, "run: {exit: 1}"), "thread-local storage"),
        (program(THREAD, "run: {exit: 0}"), "thread environment block"),
        (program(DATA, "expect: {app.exe: {resolves: {idle: main.o}}}"), "no reference to it"),
        (program(DATA, "expect: {app.exe: {exports: {n: {data: true}}}}"), "an import library"),
    ],
)
def test_what_is_not_checked_does_not_pass(tmp_path, text, why):
    result = judged(text, tmp_path)
    assert (result.verdict, why in result.text) == ("skip", True), result.text


@pytest.mark.parametrize(
    ("statement", "complaint"),
    [
        ("expect: {main.o: {imports: {greet: present}}}", "cannot be stated of main.o"),
        ("expect: {lib.lib: {resolves: {greet: lib.o}}}", "cannot be stated of lib.lib"),
        ("expect: {parts.lib: {order: [a, b]}}", "cannot be stated of parts.lib"),
        ("expect: {app.exe: {symbols: {main: present}}}", "needs no symbol table"),
        ("expect: {app.exe: {segments: [{flags: R}]}}", "segments"),
        ("expect: {lib.dll: {exports: {secret: {noname: true}}}}", "needs an `ordinal`"),
        ("run: {exit: 0, env: {A: b}}", "env"),
        ("  other.dll: lib.o", "needs `/dll`"),
    ],
)
def test_a_statement_that_means_nothing_is_refused(tmp_path, statement, complaint):
    with pytest.raises(SpecError, match=complaint):
        parse_spec((HEAD + SAMPLE + statement).encode(), tmp_path / "case.yaml")


@BOTH
def test_a_rebinding_that_fails_is_all_that_is_said_of_its_run(linker):
    _, facts, _ = verdict_on(linker, f"run: {{{REBIND.replace('fake', 'nobody')}, exit: 99}}")
    assert facts == ["run.rebind.0"]


@NEEDS_LLD
def test_a_moved_base_is_unchecked_where_nothing_can_move(tmp_path):
    text = program(PLAIN, "run: {base: moved, exit: 0}").replace("main.o", "/fixed main.o")
    result = judged(text, tmp_path)
    assert (result.verdict, "marked as relocatable" in result.text) == ("skip", True)
