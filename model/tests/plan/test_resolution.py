import pytest

from linkmodel.link.emit.phases import link_output
from linkmodel.link.errors import LinkFailed, Unsupported

MAIN = "extern int level; int main(void) { return level; }"
DEFINITIONS = {
    "strong": "int level = 1;",
    "weak": "__attribute__((weak)) int level = 2;",
    "common": "int level[2];",
    "large": "int level[64];",
    "aligned": "__attribute__((aligned(4096))) int level;",
    "local": "static int level = 3; int *use = &level;",
}


@pytest.fixture
def levels(shop):
    sources = {f"{name}.c": text for name, text in DEFINITIONS.items()}
    shop.compile({"main.c": MAIN, **sources}, "-fPIC -fcommon")
    return shop


def errors(plan):
    return [(error.kind, error.symbol) for error in plan.errors]


@pytest.mark.parametrize(
    ("winner", "loser", "rule"),
    [
        ("strong", "weak", "resolution.strong-beats-weak"),
        ("strong", "large", "resolution.strong-beats-common"),
        ("common", "weak", "resolution.common-beats-weak"),
        ("large", "common", "resolution.common-largest"),
        ("weak", "local", "resolution.only-definition"),
    ],
)
def test_precedence_holds_in_either_order(levels, winner, loser, rule):
    for files in (f"{winner}.o {loser}.o", f"{loser}.o {winner}.o"):
        target = levels.plan(f"start.o main.o {files}").symbols["level"]
        assert (target.origin, target.rule) == (f"{winner}.o", rule)


def test_common_takes_the_largest_size_and_the_strictest_alignment(levels):
    definition = levels.plan("start.o main.o aligned.o large.o").symbols["level"].definition
    assert (definition.size, definition.align) == (256, 4096)


def test_duplicates(levels):
    assert errors(levels.plan("start.o main.o strong.o strong.o")) == [("duplicate", "level")]
    assert errors(levels.plan("-z muldefs start.o main.o strong.o strong.o")) == []


def test_undefined_names(levels):
    assert errors(levels.plan("start.o main.o local.o")) == [("undefined", "level")]
    assert errors(levels.plan("-shared main.o")) == []
    assert errors(levels.plan("-shared -z defs main.o")) == [("undefined", "level")]
    assert errors(levels.plan("-r main.o")) == []


def test_a_small_library_variable_never_replaces_common(levels):
    levels.run("ld -shared strong.o -o s.so")
    assert levels.plan("start.o main.o large.o s.so").symbols["level"].origin == "large.o"
    assert levels.plan("start.o main.o aligned.o s.so").symbols["level"].origin == "s.so"


def test_archives_give_what_is_wanted_and_say_why(shop):
    shop.compile(
        {
            "main.c": "int a(), w() __attribute__((weak)); int main() { return w ? 0 : a(); }",
            "a.c": "int b(void); int a(void) { return b(); }",
            "b.c": "int c(void); int b(void) { return c(); }",
            "c.c": "int c(void) { return 1; }",
            "w.c": "int w(void) { return 1; }",
        }
    )
    shop.run("ar rcs x.a c.o w.o a.o")
    shop.run("ar rcs y.a b.o")
    assert errors(shop.plan("start.o main.o x.a y.a")) == [("undefined", "c")]
    for plan in (
        shop.plan("start.o main.o --start-group x.a y.a --end-group"),
        shop.plan("start.o main.o x.a y.a x.a"),
        shop.plan("start.o main.o x.a y.a", archive_search="all"),
    ):
        assert [(m.file.name, m.symbol, m.wanted_by) for m in plan.members] == [
            ("x.a(a.o)", "a", "main.o"),
            ("y.a(b.o)", "b", "x.a(a.o)"),
            ("x.a(c.o)", "c", "y.a(b.o)"),
        ]
        assert plan.symbols["w"].origin == "zero"


def test_gc_keeps_what_is_reached_and_forgives_the_rest(shop):
    source = "int gone(void); int dead(void) { return gone(); } int main(void) { return 0; }"
    shop.compile({"main.c": source}, "-ffunction-sections")
    assert errors(shop.plan("start.o main.o")) == [("undefined", "gone")]
    plan = shop.plan("--gc-sections start.o main.o")
    assert errors(plan) == []
    assert {s.name for s in plan.live if s.name.startswith(".text.")} == {".text.main"}
    assert errors(shop.plan("--gc-sections -u dead start.o main.o")) == [("undefined", "gone")]


def test_exports_and_preemption(shop):
    source = """
        int open_data, api_one, api_two;
        int open_code(void) { return 0; }
        __attribute__((visibility("hidden"))) int hidden;
        __attribute__((visibility("protected"))) int kept;
    """
    shop.compile({"a.c": source}, "-fPIC")
    shop.write({"v.map": "A { api_*; local: *; }; B { api_two; } A;", "list": "{ api_one; };"})

    def preemptible(options):
        return {t.name for t in shop.plan(f"-shared {options} a.o").exports if t.preemptible}

    assert {t.name for t in shop.plan("-shared a.o").exports} - preemptible("") == {"kept"}
    assert preemptible("-Bsymbolic") == set()
    assert preemptible("") - preemptible("-Bsymbolic-functions") == {"open_code"}
    assert preemptible("--dynamic-list list") == {"api_one"}
    versioned = shop.plan("-shared --version-script v.map a.o").exports
    assert {t.name: t.version for t in versioned} == {"api_one": "A", "api_two": "B"}


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("nope.o", "not-found"),
        ("-lnope", "not-found"),
        ("main.c", "bad-input"),
        ("-static s.so", "bad-input"),
    ],
)
def test_inputs_that_cannot_be_gathered(levels, line, kind):
    levels.run("ld -shared strong.o -o s.so")
    with pytest.raises(LinkFailed) as caught:
        levels.plan(line)
    assert caught.value.errors[0].kind == kind


def test_what_the_model_does_not_understand_is_named(shop):
    shop.compile({"a.c": "int a;"}, "-flto")
    with pytest.raises(Unsupported, match=r"a\.o is an LTO object"):
        shop.plan("a.o")
    with pytest.raises(Unsupported, match="--frob"):
        link_output(shop.plan("--frob start.o"))


def test_a_versioned_reference_needs_a_library_even_in_a_library(shop):
    shop.compile({"a.s": ".symver old, calc@V1\n.data\n.quad old\n"})
    assert errors(shop.plan("-shared a.o")) == [("undefined", "calc")]


@pytest.mark.parametrize(
    "source",
    [
        ".tls_common x, 4, 4",
        ".globl x\nx: ret\n.symver x, x@@V1",
        ".section .zdebug_info\n.byte 0",
    ],
)
def test_an_oddity_is_a_doubt(shop, source):
    shop.compile({"a.s": source + "\n", "main.c": "int main(void) { return 0; }"})
    plan = shop.plan("start.o main.o a.o")
    assert (plan.errors, len(plan.permitted_errors)) == ((), 1)


@pytest.mark.parametrize("line", ["end.o", "--defsym a=main --defsym main=7"])
def test_what_linkers_read_differently_is_not_guessed(shop, line):
    shop.compile({"end.c": "int _end;", "main.c": "int main(void) { return 0; }"})
    with pytest.raises(Unsupported):
        link_output(shop.plan(f"start.o main.o {line}"))
