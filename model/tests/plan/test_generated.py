"""Corners in which generated links showed the model to be surer than the rules allow."""

import pytest

from linkmodel.link.emit.phases import link_output
from linkmodel.link.errors import LinkFailed, Unsupported


def test_a_librarys_weak_variable_replaces_common_only_as_an_uninitialised_one_does(shop):
    sources = {
        "main.s": ".globl main; main: .comm v,1",
        "lib.c": "__attribute__((weak)) int v = 1;",
    }
    shop.compile(sources, "-fPIC")
    shop.run("ld -shared lib.o -o lib.so")
    assert shop.plan("start.o main.o lib.so").symbols["v"].origin == "main.o"
    plan = shop.plan("start.o main.o lib.so", common_vs_library_bss="library")
    assert plan.symbols["v"].origin == "lib.so"


def test_a_weak_name_that_u_asks_for_may_be_missed(shop):
    shop.compile({"main.s": ".globl main; .weak f; main: call f"})
    assert not shop.plan("start.o main.o").permitted_errors
    plan = shop.plan("-u f start.o main.o")
    assert (plan.errors, [permitted_error.symbol for permitted_error in plan.permitted_errors]) == (
        (),
        ["f"],
    )


def test_defsym_to_a_librarys_name_is_not_called_undefined(shop):
    shop.compile({"main.s": ".globl main; main:", "lib.c": "int v = 1;"}, "-fPIC")
    shop.run("ld -shared lib.o -o lib.so")
    with pytest.raises(Unsupported, match="shared library"):
        link_output(shop.plan("--defsym=w=v start.o main.o lib.so"))
    with pytest.raises(LinkFailed):
        shop.plan("--defsym=w=v start.o main.o")


def test_an_own_reference_that_is_diverted_to_no_wrapper_is_undefined(shop):
    shop.compile({"main.s": ".globl main, f; main: call f@PLT; .data; f:"})
    assert not shop.plan("--wrap=f start.o main.o").errors
    plan = shop.plan("--wrap=f start.o main.o", wrap_own_references="wrapped")
    assert [error.symbol for error in plan.errors] == ["__wrap_f"]
    shop.compile({"wrapper.s": ".globl __wrap_f; __wrap_f: ret"})
    shop.run("ar rcs wrapper.a wrapper.o")
    with pytest.raises(Unsupported, match="wrapper is in an archive"):
        link_output(shop.plan("--wrap=f start.o main.o wrapper.a", wrap_own_references="wrapped"))


def test_a_use_of_a_name_that_its_own_version_makes_local_is_left_open(shop):
    shop.compile({"lib.s": ".globl g; g: call f@PLT; .symver g,f@@V,remove"})
    shop.write({"local.map": "V { local: f*; };", "plain.map": "V { };"})
    assert shop.plan("-shared --version-script=plain.map lib.o").symbols["f"].preemptible
    with pytest.raises(Unsupported, match="local"):
        link_output(shop.plan("-shared --version-script=local.map lib.o"))


def test_a_librarys_reference_is_in_doubt_if_wrap_would_divert_it(shop):
    shop.compile({"main.s": ".globl main, f; main: f:", "lib.s": "call __real_f@PLT"})
    shop.run("ld -shared lib.o -o lib.so")
    assert shop.plan("start.o main.o lib.so").errors
    plan = shop.plan("--wrap=f start.o main.o lib.so")
    assert (plan.errors, [permitted_error.symbol for permitted_error in plan.permitted_errors]) == (
        (),
        ["__real_f"],
    )


def test_a_weak_reference_to_a_version_that_no_library_has_may_be_refused(shop):
    shop.compile({"lib.s": ".weak g; .symver g,f@V; call g@PLT"})
    plan = shop.plan("-shared lib.o")
    assert (plan.errors, [permitted_error.symbol for permitted_error in plan.permitted_errors]) == (
        (),
        ["f"],
    )


def test_a_linker_may_make_a_name_that_only_a_library_wants(shop):
    main = '.globl main; main: .section set,"a"; .byte 1'
    shop.compile({"main.s": main, "lib.s": ".data; .quad __stop_set, __stop_other"})
    shop.run("ld -shared lib.o -o lib.so")
    plan = shop.plan("start.o main.o lib.so")
    assert [error.symbol for error in plan.errors] == ["__stop_other"]
    assert [permitted_error.symbol for permitted_error in plan.permitted_errors] == ["__stop_set"]


def test_a_later_whole_archive_counts_as_a_later_object(shop):
    shop.compile({"main.s": ".globl main; main: .quad v", "e.c": "int v;", "g.c": "int v;"})
    for name in "eg":
        shop.run(f"ar rcs {name}.a {name}.o")
    line = "start.o main.o e.a --whole-archive g.a"
    assert [error.kind for error in shop.plan(line).errors] == ["duplicate"]
    plan = shop.plan(line, archive_vs_later_object="object")
    assert (plan.errors, plan.symbols["v"].origin) == ((), "g.a(g.o)")


@pytest.mark.parametrize(
    ("clear", "ambiguous", "named"),
    [
        ("-shared --dynamic-list l main.o", "-shared -Bsymbolic --dynamic-list l main.o", "main"),
        ("-shared bss.o", "-shared --gc-sections bss.o", "__bss_start"),
    ],
)
def test_what_sound_linkers_read_differently_is_named(shop, clear, ambiguous, named):
    use = ".globl main; main: mov {}@GOTPCREL(%rip), %rax\n"
    shop.compile({"main.s": use.format("main"), "bss.s": use.format("__bss_start")})
    shop.write({"l": "{ main; };"})
    assert shop.plan(clear).errors == ()
    with pytest.raises(Unsupported, match=named):
        link_output(shop.plan(ambiguous))


def test_a_weak_variable_of_a_library_that_comes_first_counts_as_initialised(shop):
    shop.compile(
        {"main.s": ".globl main; main: .comm v,4", "lib.c": "__attribute__((weak)) int v;"}
    )
    shop.run("ld -shared lib.o -o lib.so")
    assert shop.plan("start.o lib.so main.o").symbols["v"].origin == "lib.so"
    assert shop.plan("start.o main.o lib.so").symbols["v"].origin == "main.o"


def test_an_assigned_name_stays_one_if_a_library_offers_it(shop):
    shop.compile({"main.s": ".globl main; main:", "lib.c": "int v = 1;"})
    shop.run("ld -shared lib.o -o lib.so")
    plan = shop.plan("--defsym=v=main start.o main.o lib.so")
    assert plan.symbols["v"].rule == "resolution.defsym"


def test_only_a_files_reference_wakes_a_library_that_is_as_needed(shop):
    sources = {"main.s": ".globl main; main:", "lib.s": ".globl v; v: call f@PLT", "f.c": "int f;"}
    shop.compile(sources)
    shop.run("ld -shared lib.o -o lib.so")
    shop.run("ar rcs f.a f.o")
    plan = shop.plan("-u v start.o main.o --as-needed lib.so f.a")
    assert (plan.members, [library.name for library in plan.optional]) == ((), ["lib.so"])


def test_a_library_that_another_lists_stays_idle_and_serves_no_later_object(shop):
    use = ".globl main; main: call f@PLT"
    shop.compile({"main.s": use, "top.s": "call f@PLT", "base.c": "void f(void) {}"})
    shop.run("ld -shared base.o -o base.so")
    shop.run("ld -shared top.o base.so -o top.so")
    line = "start.o top.so --as-needed base.so main.o"
    assert shop.run(f"ld -rpath-link . {line}", check=False).returncode
    assert [error.symbol for error in shop.plan(line).errors] == ["f"]


def test_rivals_in_different_versions_are_left_open_unless_all_are_strong(shop):
    text = ".{} g; g: .symver g,f@@{},remove"
    sources = {"weak.s": ("weak", "A"), "strong.s": ("globl", "A"), "other.s": ("globl", "B")}
    shop.compile({name: text.format(*words) for name, words in sources.items()})
    shop.write({"v": "A { }; B { };"})
    assert not shop.plan("-shared --version-script=v weak.o strong.o").errors
    assert shop.plan("-shared --version-script=v strong.o other.o").errors
    with pytest.raises(Unsupported, match="different versions"):
        link_output(shop.plan("-shared --version-script=v weak.o other.o"))


def test_a_library_may_be_kept_for_a_common_name_that_a_later_object_defines(shop):
    shop.compile({"main.s": ".globl main; main:", "c.s": ".comm v,4", "v.c": "int v = 1;"}, "-fPIC")
    shop.run("ld -shared v.o -o lib.so")
    assert shop.plan("start.o main.o --as-needed lib.so v.o").optional == ()
    (library,) = shop.plan("start.o main.o c.o --as-needed lib.so v.o").optional
    assert library.name == "lib.so"


ODD_SOURCES = {
    "main.s": ".globl main; main:",
    "f.s": ".globl f; f: ret",
    "own.s": ".globl f; f: nop",
    "plain.s": "call f@PLT",
    "real.s": "call __real_f@PLT",
    "hidden.s": ".hidden f; call f",
    "versioned.s": ".symver g,f@V; call g@PLT",
    "weak.s": ".weak f; call f@PLT",
    "address.s": ".weak f; mov $f, %eax",
    "wrapper.s": ".globl __wrap_f; __wrap_f: ret",
}
INDIRECT = "weak.o top.so --as-needed f.so"


@pytest.mark.parametrize(
    ("clear", "ambiguous", "named"),
    [
        ("--wrap=f real.o f.a", "--wrap=f real.o f.a own.o", "both a member"),
        ("--wrap=f real.o f.so", "--wrap=f real.o f.a f.so", "both a member"),
        ("--defsym=g=f f.a", "--defsym=g=f f.a own.o", "both a member"),
        ("--wrap=f plain.o wrapper.o", "--wrap=f hidden.o wrapper.o", "has a visibility"),
        ("--wrap=f plain.o wrapper.o f.o", "-u f --wrap=f plain.o wrapper.o f.o", "-u f"),
        ("versioned.o f.so", "--wrap=f versioned.o wrapper.o f.so", "has a version"),
        ("plain.o f.so own.o", "versioned.o f.so own.o", "defines f itself"),
        ("--defsym=f=main f.a", "-u f --defsym=f=main f.a", "beside a --defsym"),
        (INDIRECT, f"address.o {INDIRECT}", "needed only by another library"),
    ],
)
def test_an_open_link_is_named_and_its_plain_neighbour_is_planned(shop, clear, ambiguous, named):
    shop.compile(ODD_SOURCES)
    shop.write({"v": "V { f; };"})
    shop.run("ar rcs f.a f.o")
    shop.run("ld -shared --version-script=v f.o -o f.so")
    shop.run("ld -shared plain.o f.so -o top.so")
    assert shop.plan(f"start.o main.o {clear}").errors == ()
    with pytest.raises(Unsupported, match=named):
        link_output(shop.plan(f"start.o main.o {ambiguous}"))
