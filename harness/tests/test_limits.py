"""Past each stated limit there is a quick, clear refusal, within a cap on time and memory."""

import resource

import pytest

from bench import LINKSPEC, run_specs, script
from linkmodel.formats.archive import MAGIC
from linkspec.grade.rubric import load_rubric
from linkspec.spec.errors import SpecError

MAIN = 'title: t\nsources:\n  main.c: "int main(void) { return 0; }"\n'
ALIASES = "".join(f"x{n + 1}: &a{n + 1} [{f'*a{n},' * 9} *a{n}]\n" for n in range(12))
AXIS = "  - {{a{0}: {{W{0}: x}}, b{0}: {{W{0}: y}}}}\n"


def program(text, more=""):
    return f"title: t\n{more}sources:\n  main.c: '{text}'\nrun: {{exit: 0}}\n"


TOO_MUCH = {
    "a file has at most 4 MiB": MAIN + "#" * (5 << 20),
    "nested too deeply": MAIN + "expect: " + "[" * 50 + "]" * 50,
    "nesting depth": MAIN + "expect: " + "[" * 100_000 + "]" * 100_000,
    "once its aliases are expanded": "x0: &a0 word\n" + ALIASES + MAIN,
    "at most 1000 cases": MAIN + "matrix:\n" + "".join(map(AXIS.format, range(60))),
    "with these words replaced": MAIN.replace("0;", "A " * 100_000)
    + f"matrix: [{{a: {{A: {'x' * 100_000}}}}}]",
    "../large has more than 64 MiB": "title: t\nsources: {main.c: {file: ../large}}",
    "there is no file /dev/zero": "title: t\nsources: {main.c: {file: /dev/zero}}",
    "main.o has more than 256 MiB": "title: t\nsources: {main.s: '.data; .zero 270000000'}",
    "maps more than 32 GiB": program(
        "char a[1L << 36]; int main(void) { return 0; }", "cflags: -mcmodel=large\n"
    ),
    "wrote more than 1024 KiB": program(
        'int puts(const char *); int main(void) { for (;;) puts("and more and more"); }',
        "runtime: libc\n",
    ),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("complaint", TOO_MUCH)
def test_too_much_is_refused_in_words(shop, complaint):
    (shop / "specs").mkdir()
    shop.write({"specs/case.yaml": TOO_MUCH[complaint]})
    with (shop / "large").open("wb") as large:
        large.truncate(8 << 30)
    done = shop.run([*LINKSPEC, "run", "specs", "-j1"], check=False, preexec_fn=capped)
    assert complaint in done.stdout
    assert (done.returncode, "Traceback" in done.stdout + done.stderr) == (2, False)


@pytest.mark.parametrize(
    "more",
    [
        "  ../out.c: int n;",
        "  OUT.c: int n;",
        "link: {../out: main.o}",
        "link: {OUT: main.o}",
        "link: {app: main.o -o OUT}",
        "link: {app: main.o -oOUT}",
        "link: {app: main.o -Map OUT}",
        "link: {app: main.o --Map=a/../../out}",
        "link: {app: main.o --dependency-file=OUT}",
        "link: {libx.a: main.o --output=OUT, app: main.o}",
        "run: {exit: 0, replace: {OUT: main.o}}",
        "format: pe\nlink: {app.exe: 'main.o /map:OUT'}",
    ],
)
def test_no_name_in_a_spec_writes_outside(shop, more):
    ran = run_specs(shop, MAIN + more.replace("OUT", str(shop / "out")))
    assert ran.verdicts == ["error"]
    assert "case.yaml:" in ran.text
    assert not list(shop.folder.glob("out*"))


def test_a_map_may_be_written_within(shop):
    assert run_specs(shop, MAIN + "link: {app: main.o -Map app.map}").verdicts == ["pass"]


@pytest.mark.parametrize("linker", ["model", "ld"])
def test_no_name_in_an_archive_writes_outside(shop, linker):
    shop.compile({"part.c": "int part(void) { return 0; }"})
    name, data = f"{shop / 'out.o'}/\n".encode(), (shop / "part.o").read_bytes()
    entries = (
        f"{label:48}{len(body):<10}`\n".encode() + body + b"\n" * (len(body) % 2)
        for label, body in (("//", name), ("/0", data))
    )
    (shop / "libx.a").write_bytes(MAGIC + b"".join(entries))
    spec = MAIN + "  libx.a: {file: ../libx.a}\nlink: {app: main.o --whole-archive libx.a}"
    assert run_specs(shop, spec, "--linker", linker).verdicts == ["pass"]
    assert not (shop / "out.o").exists()


def test_an_output_that_is_too_large_is_named(shop):
    linker = script(shop, 'ld "$@"; truncate -s 300M "$2"')
    ran = run_specs(shop, MAIN, "--linker", linker)
    assert ran.verdicts == ["fail"]
    assert "256 MiB" in ran.text


def test_a_rubric_has_the_limits_of_a_spec(shop):
    shop.write({"large.yaml": "title: t\n" + "#" * (5 << 20), "deep.yaml": "a: " + "[" * 50})
    for name, complaint in (("large.yaml", "at most 4 MiB"), ("deep.yaml", "nested too deeply")):
        with pytest.raises(SpecError, match=complaint):
            load_rubric(str(shop / name))


def test_a_rubric_that_names_an_impossible_file_is_refused(shop):
    shop.write(
        {"lab.yaml": f"format: 1\ntitle: t\nstages: {{one: {{cases: [{'x' * 5000}.yaml]}}}}"}
    )
    with pytest.raises(SpecError, match="File name too long"):
        load_rubric(str(shop / "lab.yaml"))


def test_a_linker_that_prints_without_end_is_stopped(shop):
    ran = run_specs(shop, MAIN, "--linker", script(shop, "yes"))
    assert ran.verdicts == ["fail"]
    assert "more than 1" in ran.text


@pytest.mark.needs("clang", "ld64.lld-22")
@pytest.mark.parametrize(("streams", "verdict"), [("1, 2", "pass"), ("1, 1", "fail")])
def test_each_stream_of_a_macho_program_has_its_own_limit(shop, streams, verdict):
    text = (
        f"long write(int, void *, long); char text[600000]; int to[] = {{{streams}}}; int main() "
        "{ write(to[0], text, sizeof text); write(to[1], text, sizeof text); return 0; }"
    )
    assert run_specs(shop, program(text, "format: macho\narch: x86_64\n")).verdicts == [verdict]


@pytest.mark.campaign
@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("for (;;);", "did not end within 2 s of CPU time"),
        ("int sleep(int); sleep(60);", "slept for more than 3 s"),
        (
            "static volatile char a[1 << 30]; for (int n = 0;; n += 4096) a[n % sizeof a]++;",
            "used more than 512 MiB of memory",
        ),
    ],
)
def test_a_program_is_stopped_at_the_stated_limits(shop, body, complaint):
    ran = run_specs(shop, program(f"int main(void) {{ {body} }}", "runtime: libc\n"))
    assert complaint in ran.text
