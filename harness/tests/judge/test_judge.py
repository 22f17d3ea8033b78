"""Who is blamed: the spec, the linker, or nobody."""

import pytest

from bench import DUPLICATE, RESOLVES, WEAK_THEN_STRONG, run_specs, script, without
from linkspec.shipped import SPECS

ARCHIVE = """\
title: An archive before its user
sources:
  main.c: "int level(void); int main(void) { return level(); }"
  level.c: "int level(void) { return 7; }"
  spare.c: "int spare(void) { return 0x5eed; }"
link: {libx.a: level.o spare.o, app: %s}
"""


def test_a_right_linker_passes(shop):
    ran = run_specs(shop, {"a.yaml": RESOLVES, "b.yml": DUPLICATE})
    assert (ran.status, ran.verdicts) == (0, ["pass", "pass"])


@pytest.mark.parametrize(
    "statement",
    [
        "expect: {app: {resolves: {level: weak.o}}}",
        "expect: {weak.o: {symbols: {level: {bind: global}}}}",
        "expect: {app: {symbols: {level: {size: 999}}}}",
        "expect: {app: {error: {kind: duplicate}}}",
        "expect: {app: {error: {kind: overflow}}}",
        "run: {exit: 33}",
        "run: {stdout: hello}",
    ],
)
@pytest.mark.parametrize("body", ['exec ld "$@"', without("strong.o")])
def test_a_false_statement_is_the_specs_fault_whatever_the_linker_does(shop, statement, body):
    ran = run_specs(shop, WEAK_THEN_STRONG + statement, "--linker", script(shop, body))
    assert (ran.status, ran.verdicts) == (2, ["error"])


def test_a_false_statement_that_agrees_with_a_wrong_linker_does_not_pass(shop):
    linker = script(shop, without("strong.o"))
    assert run_specs(shop, WEAK_THEN_STRONG + "run: {exit: 11}", "--linker", linker).verdicts != [
        "pass"
    ]


def test_a_link_that_must_fail_has_to_be_stated_so(shop):
    assert run_specs(shop, DUPLICATE.partition("expect")[0]).verdicts == ["error"]


def test_a_wrong_winner_reads_like_a_compiler_error(shop):
    linker = script(shop, 'objcopy -W level strong.o w.o; exec ld -o "$2" "$3" main.o weak.o w.o')
    ran = run_specs(shop, RESOLVES, "--linker", linker)
    assert (ran.status, ran.rules[0]) == (1, "resolution.strong-beats-weak")
    for part in (
        "FAIL case",
        "main.o:.text+0x",
        "call level",
        "level in weak.o",
        "level in strong.o",
    ):
        assert part in ran.text
    assert "rule resolution.strong-beats-weak: a global definition replaces a weak one" in ran.text
    assert f"case.yaml --linker {linker}" in ran.text


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("exit 1", "link.sound-link-succeeds"),
        ("exit 0", "link.sound-link-succeeds"),
        ("kill -SEGV $$", "link.ends-cleanly"),
        ("sleep 60", "link.ends-cleanly"),
        ("yes", "link.ends-cleanly"),
        ('ld "$@"; echo >> main.o', "link.ends-cleanly"),
        ('printf "#!/bin/sh\\nexit 22\\n" > "$2"; chmod +x "$2"', "structure.header"),
        ('ld "$@"; truncate -s 200 "$2"', "structure.segments"),
        ('ld "$@"; mv "$2" real; ln -s real "$2"', "link.sound-link-succeeds"),
        ('mkfifo "$2"', "link.sound-link-succeeds"),
        ('mkdir "$2"', "link.sound-link-succeeds"),
    ],
)
def test_a_linker_that_misbehaves_costs_that_one_case(shop, body, rule):
    linker = script(shop, f'case "$*" in *weak.o*) {body};; *) exec ld "$@";; esac')
    options = ("--timeout", "3") if "sleep" in body else ()
    ran = run_specs(shop, {"a.yaml": RESOLVES, "b.yaml": DUPLICATE}, "--linker", linker, *options)
    assert (ran.status, ran.verdicts, ran.rules[0]) == (1, ["fail", "pass"], rule)


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ('exec ld -z muldefs "$@"', "resolution.no-duplicates"),
        ('ld "$@" 2>/dev/null', "link.error-names-symbol"),
        (
            'ld "$@" 2>/dev/null || { echo "trouble in limit.o"; exit 1; }',
            "link.error-names-symbol",
        ),
        ("echo limit; exit 1", "link.sound-link-succeeds"),
        ('ld "$@" || exit; echo junk > "$2"', "link.sound-link-succeeds"),
        ('ld "$@" || kill -ABRT $$', "link.ends-cleanly"),
        ('ld "$@" || sh -c "kill -SEGV \\$\\$"; exit', "link.ends-cleanly"),
    ],
)
def test_a_refusal_must_be_worth_something(shop, body, rule):
    ran = run_specs(shop, DUPLICATE, "--linker", script(shop, body))
    assert (ran.verdicts, ran.rules) == (["fail"], [rule])


def test_a_refusal_does_not_count_from_a_linker_that_makes_no_libraries(shop):
    linker = script(shop, 'case "$*" in *-shared*) echo limit; exit 1;; esac; exec ld "$@"')
    spec = DUPLICATE + "link: {app: -shared main.o limit.o}"
    assert run_specs(shop, spec).verdicts == ["pass"]
    assert run_specs(shop, spec, "--linker", linker).verdicts == ["fail"]


def test_an_unwanted_member_is_found_without_a_symbol_table(shop):
    spec = ARCHIVE % "main.o libx.a" + "expect: {app: {members: [libx.a(level.o)]}}"
    assert run_specs(shop, spec, "--linker", "ld -s").verdicts == ["pass"]
    assert run_specs(shop, spec, "--linker", "ld -s --whole-archive").verdicts == ["fail"]


def test_needs_skips_only_a_linker_that_works_without_the_option(shop):
    spec = RESOLVES + "needs: [--no-such-option]"
    ran = run_specs(shop, spec)
    assert (ran.status, ran.verdicts) == (2, ["skip"])
    assert "--no-such-option" in ran.text
    assert run_specs(shop, RESOLVES + "needs: [-z no-such-word]").verdicts == ["skip"]
    assert run_specs(shop, RESOLVES + "needs: [-z no-such-word -z now]").verdicts == ["skip"]
    assert run_specs(shop, RESOLVES + "needs: [--gc-sections]").verdicts == ["pass"]
    assert run_specs(shop, spec, "--linker", "false").verdicts == ["fail"]


@pytest.mark.parametrize(
    ("need", "used"),
    [
        ("--wrap", "--wrap=other"),
        ("--defsym=alias=level", "--defsym=alias=level"),
        ("--version-script", "--version-script v.map"),
        ("--start-group, --end-group", "--start-group --end-group"),
    ],
)
def test_a_needed_option_is_tried_in_a_form_that_can_work(shop, need, used):
    spec = WEAK_THEN_STRONG + '  v.map: "{ level; };"\nrun: {exit: 22}\n'
    spec += f"needs: [{need}]\nlink: {{app: main.o weak.o strong.o {used}}}"
    assert run_specs(shop, spec).verdicts == ["pass"]
    name = used.split()[0].partition("=")[0]
    lacking = script(shop, f'case "$*" in *{name}*) exit 1;; esac; exec ld "$@"')
    assert run_specs(shop, spec, "--linker", lacking).verdicts == ["skip"]


@pytest.mark.parametrize(("text", "verdict"), [("ENTRY(_start)", "pass"), ("NO SUCH", "skip")])
def test_a_needed_script_is_tried_as_it_is(shop, text, verdict):
    spec = WEAK_THEN_STRONG + f"  probe.ld: {text}\nneeds: [-T probe.ld]\nrun: {{exit: 22}}"
    assert run_specs(shop, spec).verdicts == [verdict]


def test_a_needed_option_that_lacks_its_value_is_the_specs_fault(shop):
    ran = run_specs(shop, RESOLVES + "needs: [--wrap]")
    assert ran.verdicts == ["error"]
    assert "needs: --wrap needs a value" in ran.text


@pytest.mark.parametrize(
    "statement",
    [
        "expect: {app: {symbols: {level: {size: 999}}}}",
        "run: {got: [{at: enter main, slots: {level: lazy}}]}",
        "run: {got: [{at: enter main, slots: {level: libnone.so}}]}",
        "run: {got: [{at: enter main, reserved: [dynamic]}]}",
    ],
)
def test_a_false_statement_is_no_skip_where_the_output_cannot_show_it(shop, statement):
    assert run_specs(shop, WEAK_THEN_STRONG + statement, "--linker", "ld -s").verdicts == ["error"]


def test_a_true_statement_that_the_output_cannot_show_is_a_skip(shop):
    spec = WEAK_THEN_STRONG + "expect: {app: {symbols: {level: {type: func}}}}"
    assert run_specs(shop, spec, "--linker", "ld -s").verdicts == ["skip"]


def test_a_failure_says_so_if_the_model_cannot_confirm_the_spec(shop):
    link = "link: {app: --traditional-format main.o weak.o strong.o}\nrun: {exit: 33}"
    ran = run_specs(shop, WEAK_THEN_STRONG + link)
    assert ran.verdicts == ["fail"]
    assert "nothing confirms" in ran.text


def test_what_the_model_does_not_understand_is_unchecked(shop):
    link = "link: {app: --traditional-format main.o weak.o strong.o}\n"
    ran = run_specs(shop, RESOLVES + link)
    (result,) = ran.results
    assert (ran.status, result["verdict"]) == (0, "partial")
    assert result["relocations"]["checked"] > 0
    assert [(c["code"], c["subject"]) for c in result["causes"]] == [
        ("unchecked-option", "--traditional-format")
    ]
    assert "PARTIAL case   ld: app: beyond the model: the option --traditional-format" in ran.text
    assert "0 passed, 1 partial" in ran.text
    assert run_specs(shop, RESOLVES + link, "--linker", "true").verdicts == ["fail"]


def test_a_link_is_predicted_without_the_files_of_later_steps(shop):
    spec = WEAK_THEN_STRONG + (
        "link: {libx.a: strong.o, app: main.o -L. -lx, libx.so: -shared weak.o}\n"
        "expect: {app: {resolves: {level: libx.a(strong.o)}, needed: []}}"
    )
    assert run_specs(shop, spec).verdicts == ["pass"]


def test_a_refusal_that_is_allowed_needs_a_control_too(shop):
    spec = WEAK_THEN_STRONG + (
        '  user.c: "int level(void); int use(void) { return level(); }"\n'
        '  other.c: "int use(void); int main(void) { return use(); }"\n'
        "link:\n"
        "  liblevel.so: -shared strong.o\n"
        "  libuser.so: -shared user.o liblevel.so\n"
        "  app: other.o libuser.so\n"
        "run: {exit: 22}"
    )
    ran = run_specs(shop, spec)
    assert ran.verdicts == ["skip"]
    assert "rpath-link" in ran.results[0]["reasons"][0]
    no_programs = script(shop, 'case "$*" in *-shared*) exec ld "$@";; esac; exit 1')
    assert run_specs(shop, spec, "--linker", no_programs).verdicts == ["fail"]


def test_a_weak_name_that_nothing_defines_need_not_be_listed(shop):
    spec = """\
title: A weak reference
sources: {main.c: "__attribute__((weak)) int f(void); int main(void) { return f != 0; }"}
expect: {app: {symbols: {f: {section: undefined}}}}
"""
    linker = script(shop, 'ld "$@" && objcopy -N f "$2"')
    assert run_specs(shop, spec, "--linker", linker).verdicts == ["skip"]


def test_a_module_goes_by_any_of_its_names(shop):
    spec = WEAK_THEN_STRONG + (
        "link: {libx.so: -shared -soname libx.so.1 main.o weak.o, app: libx.so}\n"
        "run:\n"
        "  replace: {libx.so.1: libx.so}\n"
        "  got: [{at: leave level, of: libx.so, slots: {level: ./libx.so}}]"
    )
    assert run_specs(shop, spec).verdicts == ["pass"]


def test_a_misspelled_name_gets_a_suggestion(shop):
    ran = run_specs(shop, WEAK_THEN_STRONG + "expect: {app: {resolves: {levle: strong.o}}}")
    assert "did you mean `level`" in ran.text


def test_a_pinned_dialect_is_held_against_the_linker(shop):
    spec = ARCHIVE % "libx.a main.o" + (
        "when:\n"
        "- {dialect: {archive-search: all}, run: {exit: 7}}\n"
        "- {dialect: {archive-search: earlier}, expect: {app: {error: {kind: undefined}}}}\n"
    )
    (result,) = run_specs(shop, spec).results
    assert (result["verdict"], result["dialect"]) == ("pass", {"archive-search": "earlier"})
    shop.write({"pins.yaml": "archive-search: all"})
    assert run_specs(shop, spec, "--dialect", shop / "pins.yaml").verdicts == ["fail"]


def test_any_sound_answer_passes_where_the_probe_cannot_tell(shop):
    linker = script(
        shop,
        'case "$*" in *liblevel.a*|*control*) exit 1;; esac\n'
        'out=$2; shift 2; exec ld -o "$out" --start-group "$@" --end-group',
    )
    spec = ARCHIVE % "libx.a main.o" + "run: {exit: 7}"
    (result,) = run_specs(shop, spec, "--linker", linker).results
    assert (result["verdict"], "archive-search" in result["dialect"]) == ("pass", False)


@pytest.mark.parametrize("template", ["ld {inputs} -o {output}", "bfd", "model"])
def test_ways_to_name_a_linker(shop, template):
    assert run_specs(shop, RESOLVES, "--linker", template).verdicts == ["pass"]


def test_a_command_finds_its_script_from_where_it_was_typed(shop, monkeypatch):
    monkeypatch.chdir(shop.folder)
    shop.write({"my ld.sh": 'out=$1; shift; exec ld "$@" -o "$out"'})
    assert run_specs(shop, RESOLVES, "--linker", "sh 'my ld.sh' {output}").verdicts == ["pass"]


@pytest.mark.parametrize(
    ("unless", "verdict", "rules"),
    [("--no-relax", "fail", ["relocation.relaxation"]), ("--never", "skip", [])],
)
def test_a_huge_output_may_be_refused_but_not_for_a_relaxation(shop, unless, verdict, rules):
    body = f'case "$*" in *{unless}*) ;; *" main.o"*) [ "$2" = app ] && exit 1;; esac; exec ld "$@"'
    spec = (SPECS / "relocations/relaxation-out-of-reach.yaml").read_text()
    ran = run_specs(shop, spec, "--linker", script(shop, body))
    assert (ran.verdicts, ran.rules) == ([verdict], rules)
