import pickle
import textwrap

import pytest
from pydantic import ValidationError

from linkmodel.arch import ARCHES
from linkmodel.link.variance.dialect import pinned
from linkspec.spec.discover import find_specs
from linkspec.spec.load import SpecError, load_spec
from spec_bench import MAIN, spec_of

HEAD = "title: t\n" + MAIN


def refusal(tmp_path, text):
    path = tmp_path / "case.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    with pytest.raises(SpecError) as caught:
        load_spec(path)
    return caught.value


def expecting(fact):
    return f"expect:\n  app:\n    {fact}"


# Each follows two sound lines. `#!` marks the line at fault, which is otherwise the last.
FAULTS = [
    ("expcet: {}", "did you mean `expect`?"),
    ("run:\n  exti: 1", "did you mean `exit`?"),
    ("run:\n  exit: 1\n  exit: 2", "`exit` is repeated; merge it with the one on line 4"),
    ("title: again", "`title` is repeated"),
    ("run:", "`run` has no value"),
    ("run: {}", "checks nothing"),
    ("run: {env: {A: b}}", "checks nothing"),
    ("run: {exit: 256}", "255"),
    ("run: {exit: -1}", "greater than or equal to 0"),
    ("run: {exit: 1.5}", "not a number"),
    ("run: {exit: 010}", "not a number"),
    ("run: {exit: true}", "not a number"),
    ("run: {exit: null}", "not a number"),
    ("run: {exit: [1]}", "expected a number"),
    ("run: {signal: SEGV}", "did you mean `SIGSEGV`?"),
    ("run: {signal: SIGSEGV, exit: 1}", "not both"),
    ("run: {stdout: [a]}", "expected text"),
    ("run: {exit: 0, env: {A=B: c}}", "cannot hold `=`"),
    ('run: {exit: 0, env: {A: "\\0"}}', "NUL"),
    ("run: {exit: 0, replace: {libx.so: app}}", "unknown file `libx.so`"),
    ("run: {exit: 0, replace: {app: nowhere}}", "unknown file `nowhere`"),
    ("run: {got: []}", "empty"),
    ("run: {binds: {}}", "empty"),
    ("run:\n  got:\n    - {at: enter main}", "checks nothing"),
    ("run:\n  got:\n    - {at: in main, slots: {f: lazy}}", "`enter FUNCTION`"),
    ("run:\n  got:\n    - {at: enter f, nth: 0, slots: {f: lazy}}", "greater than 0"),
    ("run:\n  got:\n    - at: enter f\n      reserved: [linkmap]", "not `linkmap`"),
    ("rule: resolution.strong-beat-weak", "did you mean `resolution.strong-beats-weak`?"),
    ("arch: [x86-64]", "did you mean `x86_64`?"),
    ("needs: [icf]", "not an option"),
    ("needs: [--icf='all]", "No closing quotation"),
    ("arch: []", "empty"),
    ("runtime: glibc", "not `glibc`"),
    ("cflags: -D'open", "No closing quotation"),
    ("expect:\n  ap: {needed: []}", "did you mean `app`?"),
    ("expect:\n  main.c: {contains: x}", "nothing builds it"),
    ("expect:\n  app: {}", "checks nothing"),
    ("expect:\n  main.o:\n    resolves: {main: main.o}", "a compiled object"),
    ("expect:\n  main.o:\n    error: {kind: duplicate}", "a compiled object"),
    ("expect:\n  main.i:\n    symbols: {main: absent}", "a compile stage"),
    ("link: {x.a: main.o}\nexpect:\n  x.a:\n    members: []", "an archive"),
    ("link: {x.o: -r main.o}\nexpect:\n  x.o:\n    needed: []", "a partial link"),
    ("link: {x.a: main.o}\nrun: {exit: 0}", "x.a is an archive"),
    (expecting("symbols: {}"), "empty"),
    (expecting("symbols: {main: {}}"), "checks nothing"),
    (expecting("symbols: {main: missing}"), "'absent' or 'present'"),
    (expecting("symbols:\n      main:\n        size: 1\n        bnd: weak"), "mean `bind`?"),
    (expecting("symbols: {main: {type: function}}"), "did you mean `func`?"),
    (expecting("sections: {.text: {flags: AZ}}"), "unknown flag `Z`"),
    (expecting("relocations: [{}]"), "checks nothing"),
    (expecting("relocations: [{absent: false}]"), "checks nothing"),
    (expecting("relocations:\n      - {type: R_X86_64_PLT23}"), "`R_X86_64_PLT32`?"),
    (expecting("exports: {main: V1}"), "'@@V2'"),
    (expecting("members: [main.o]"), "`libx.a(member.o)`"),
    (expecting("error: {kind: duplicated}"), "'duplicate'"),
    (expecting("error: {symbol: main}"), "`kind` is required"),
    (expecting("error: {kind: undefined}\n    needed: []"), "no output to check"),
    (expecting("error: {kind: undefined}\nrun: {exit: 0}"), "cannot run"),
    (expecting("contains: ''"), "empty"),
    (expecting("lacks: {hex: e}"), "pairs"),
    (expecting("dynamic: {hash: '3'}"), "`present` or `absent`"),
    (expecting("dynamic: {flags_1: nwo}"), "did you mean `now`?"),
    ("link: {x: main.o, y: main.o}\nexpect:\n  x: {error: {kind: undefined}}", "y comes after"),
    ("link:\n  app: mian.o", "did you mean `main.o`?"),
    ("link:\n  x.a: later.so #!\n  later.so: -shared main.o", "unknown file `later.so`"),
    ("link:\n  app: -o other main.o", "leave out `-o`"),
    ("link:\n  app: ''", "needs inputs"),
    ("link:\n  ../app: main.o", "within the build folder"),
    ("link:\n  /tmp/app: main.o", "within the build folder"),
    ("link:\n  -app: main.o", "for an option"),
    ("link:\n  main.o: -r main.o", "would be both"),
    ("link:\n  lib/x: main.o\n  lib: main.o", "would be both a folder"),
    ("when:\n  - run: {exit: 1}\n    dialect: {archive-serch: all}", "`archive-search`?"),
    ("when:\n  - run: {exit: 1}\n    dialect: {archive-search: al}", "did you mean `all`?"),
    ("when:\n  - dialect: {archive-search: all}", "checks nothing"),
    (
        "run: {exit: 1}\nwhen:\n"
        "  - {dialect: {comdat: last}, expect: {app: {error: {kind: version}}}}",
        "cannot run",
    ),
    ("cflags: !!python/object:os.system x", "is not supported; remove it"),
    ("cflags: &a [*a]", "no earlier value"),
    ("---", "a second YAML document starts here"),
    ("run:\n\texit: 1", "indent with spaces"),
    ("cflags: " + "[" * 99 + "]" * 99, "nested too deeply"),
]


@pytest.mark.parametrize(("text", "cause"), FAULTS, ids=[text[:60] for text, _ in FAULTS])
def test_a_fault_has_its_line_and_cause(tmp_path, text, cause):
    lines = (HEAD + text).splitlines()
    line = next((n for n, each in enumerate(lines, 1) if "#!" in each), len(lines))
    (problem,) = refusal(tmp_path, HEAD + text + "\n").problems
    assert cause in problem.message
    assert str(problem).startswith(f"{tmp_path}/case.yaml:{line}: ")


@pytest.mark.parametrize(
    ("sources", "cause"),
    [
        ("x.c: a\n  x.s: b", "`x.o` would be both the object of x.c and the object of x.s"),
        ("x.c: a\n  ../y.c: b", "within the build folder"),
        ("x.c: a\n  app: b", "would be both"),
        ("x.c: a\n  linkspec-start.c: b", "the start-up object"),
        ("x.c: a\n  y.c: {text: a, file: case.yaml}", "either `text` or `file`"),
        ("x.c: a\n  y.c: {file: nowhere.c}", "no file nowhere.c"),
        ('x.c: a\n  y.c: {file: "a\\0b"}', "no file"),
        ("x.c: a\n  y.h: {text: a, cflags: -O2}", "is not compiled"),
    ],
)
def test_a_bad_source_is_refused(tmp_path, sources, cause):
    (problem,) = refusal(tmp_path, f"title: t\nsources:\n  {sources}\n").problems
    assert (problem.line, cause in problem.message) == (4, True), problem


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (b"", 1, "empty"),
        (b"- a\n", 1, "expected a map"),
        (MAIN.encode(), 1, "`title` is required"),
        (b"title: t\n# caf\xe9\n", 2, "not UTF-8"),
        (b"#" * (5 << 20), 1, "at most 4 MiB"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_spec(tmp_path, text, line, cause):
    (problem,) = refusal(tmp_path, text).problems
    assert (problem.line, cause in problem.message) == (line, True), problem


def test_aliases_cannot_blow_up(tmp_path):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 15)]
    assert "too large" in str(refusal(tmp_path, "\n".join(["a0: &a0 x", *levels])))


def test_every_problem_is_reported_and_survives_pickling(tmp_path):
    error = refusal(tmp_path, HEAD + "runtime: x\nrun: {exit: y}\n")
    assert [problem.line for problem in pickle.loads(pickle.dumps(error)).problems] == [3, 4]


def test_names_that_look_like_other_things_stay_text(tmp_path):
    text = """
        expect:
          app:
            symbols: {on: absent, no: absent, null: absent, 010: {size: 0x10, section: true}}
            relocations: [{symbol: no, addend: -0x4}]
        run: {stdout: 1.10, env: {LD_BIND_NOW: 1}}
    """
    spec = spec_of(MAIN + textwrap.dedent(text), tmp_path)
    facts = spec.expect["app"]
    assert list(facts.symbols) == ["on", "no", "null", "010"]
    assert (facts.symbols["010"].size, facts.symbols["010"].section) == (16, "true")
    assert (facts.relocations[0].symbol, facts.relocations[0].addend) == ("no", -4)
    assert (spec.run.stdout, spec.run.env) == ("1.10", {"LD_BIND_NOW": "1"})
    assert pickle.loads(pickle.dumps(spec)) == spec
    with pytest.raises(ValidationError, match="frozen"):
        spec.title = "other"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_as_editors_save_them(tmp_path, encoding, newline):
    text = "title: é\nsources:\n  x.s: |\n    \t.text\n    f:\tret\n"
    (tmp_path / "x.yaml").write_bytes(text.replace("\n", newline).encode(encoding))
    spec = load_spec(tmp_path / "x.yaml")
    assert (spec.title, spec.sources["x.s"].text) == ("é", "\t.text\nf:\tret\n")


def test_arguments_are_split_but_not_expanded(tmp_path):
    spec = spec_of(
        MAIN + "link: {a: -rpath $ORIGIN/* 'x y' main.o, b: [-e, x y, main.o]}", tmp_path
    )
    assert spec.steps == {
        "a": ("-rpath", "$ORIGIN/*", "x y", "main.o"),
        "b": ("-e", "x y", "main.o"),
    }


def test_anchors_and_merge_keys(tmp_path):
    spec = spec_of("sources: {a.c: &a {text: x, cflags: -O1}, b.c: {<<: *a, text: y}}", tmp_path)
    assert (spec.sources["b.c"].text, spec.sources["b.c"].cflags) == ("y", ("-O1",))


def test_a_source_file_is_found_from_the_spec(tmp_path):
    (tmp_path / "blob").write_bytes(b"\xff\0")
    (tmp_path / "specs").mkdir()
    spec = spec_of("sources: {a.c: x, blob: {file: ../blob}}", tmp_path / "specs")
    assert spec.sources["blob"].content() == b"\xff\0"


def test_other_cpus_and_their_relocations_are_valid(tmp_path):
    facts = "expect: {main.o: {relocations: [{type: R_AARCH64_CALL26}]}}"
    assert spec_of(f"{MAIN}arch: [aarch64]\n{facts}", tmp_path).arch == ("aarch64",)
    assert set(spec_of(MAIN, tmp_path).arch) == set(ARCHES)


BRANCHES = """
when:
  - dialect: {comdat: last}
    expect: {app: {resolves: {b: y.o}, contains: two}}
    run: {exit: 2}
"""


def test_a_branch_is_merged_over_the_top_level(tmp_path):
    top = "expect: {app: {resolves: {a: x.o}, contains: one}}\nrun: {exit: 1, stdout: hi}"
    spec = spec_of(MAIN + top + BRANCHES, tmp_path)
    last, first = spec.under(pinned({"comdat": "last"})), spec.under(pinned())
    assert last.expect["app"].resolves == {"a": "x.o", "b": "y.o"}
    assert last.expect["app"].contains == ("one", "two")
    assert (last.run.exit, last.run.stdout, last.when) == (2, "hi", ())
    assert (first.expect, first.run, first.when) == (spec.expect, spec.run, ())


def test_a_spec_may_say_nothing_of_a_dialect(tmp_path):
    assert spec_of(MAIN + BRANCHES, tmp_path).under(pinned()) is None
    assert spec_of(MAIN, tmp_path).under(pinned()) is not None


def test_discovery(tmp_path):
    for name in ("rules.yaml", "a/x.yaml", "a/y.1.yml", "a/note.txt", "b/x.yaml", ".git/z.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)

    def ids(*names):
        return [spec.id for spec in find_specs([tmp_path / name for name in names])]

    assert ids(".") == ids(".", "a/x.yaml") == ["a/x", "a/y.1", "b/x"]
    assert ids("a/y.1.yml", "b") == ["y.1", "x"]
    assert ids("a/x.yaml", "b") == [f"{tmp_path}/a/x", f"{tmp_path}/b/x"]
    (tmp_path / "b/x.yml").touch()
    assert len(set(ids("b"))) == 2
    with pytest.raises(SpecError, match="no such file"):
        ids("c")


def test_a_flag_may_be_in_capitals(tmp_path):
    facts = "{exports: {a: TRUE, b: FALSE}, segments: [{type: tls, absent: TRUE}]}"
    path = tmp_path / "case.yaml"
    path.write_text(f"title: t\nsources: {{a.c: x}}\nexpect: {{app: {facts}}}\n")
    stated = load_spec(path).expect["app"]
    assert (stated.exports, stated.segments[0].absent) == ({"a": True, "b": False}, True)
