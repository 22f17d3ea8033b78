"""Damaged inputs of the ELF linker, and damaged documents, get an answer and get it soon.

test_damaged_links.py has the rest of the campaign: every CPU and format, and the outputs.
"""

import shlex
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

import damaging
from bench import invoke
from damaging import (
    damaged_bytes,
    damaged_json,
    damaged_text,
    damaged_words,
    rounds,
    survives,
    words_of,
)
from linkmodel.arch.x86_64 import ARCH as X86_64
from linkmodel.formats.elf.compressed import ELFCOMPRESS_ZSTD, deflate, inflate
from linkmodel.formats.elf.elf_class import ELF64
from linkmodel.formats.errors import FormatError
from linkmodel.link.emit.phases import carry_out
from linkmodel.link.errors import LinkFailed, Unsupported
from linkmodel.link.options.command import read_from_disk
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkspec.backends.elf.audit.output import audit_output
from linkspec.grade.gradebook import Gradebook
from linkspec.grade.rubric import load_rubric
from linkspec.judge.probe import load_pins
from linkspec.known.format import parse_known
from linkspec.known.matching import KnownFailures, KnownSource, Toolchain
from linkspec.shipped import CORPUS, RUBRICS, SPECS
from linkspec.spec.discover import find_specs
from linkspec.spec.load import SpecError, load_spec, parse_spec
from linkspec.toolchain.linker import find_linker
from linkspec.toolchain.process import run_process
from reasons import notes_of

STORED = Path(__file__).parent / "stored" / "0.1.0"
SOURCES = {
    "main.c": """
        extern int table[], part(void); int shared; __thread int own = 1;
        const char *text = "merged", *(*volatile hook)(void);
        int main(void) { return table[1] + part() + shared + *text; }""",
    "a-member-with-a-long-name.c": "int table[] = {1, 2}; __attribute__((weak)) int shared;",
    "part.cc": 'inline int twice(int n) { return n; } extern "C" int part() { return twice(2); }',
}
OBJECTS = "start.o main.o a-member-with-a-long-name.o part.o"
VERSIONS = 'V1 { global: part; tab*; local: *; }; V2 { extern "C++" { "twice(int)"; }; } V1; # end'


def link_with(shop, words, files):
    """The model plans the link and makes it, and the audit reads the result. Nothing is saved."""

    def read(path):
        is_own = path.is_relative_to(shop.folder) and ".." not in path.parts
        return files[path.name] if path.name in files else read_from_disk(path) if is_own else None

    with suppress(LinkFailed, Unsupported):
        plan = make_plan(parse_command(words, shop.folder, read))
        try:
            output, _ = carry_out(plan)
        except MemoryError:  # A sound file of gigabytes, which `ld.linkspec` refuses in words.
            return
        audit_output(plan, output)


@pytest.fixture
def built(shop):
    shop.compile(SOURCES, "-fPIC -fcommon -g -ffunction-sections")
    shop.write({"lib.map": VERSIONS})
    members = OBJECTS.split(maxsplit=2)[2]
    shop.run(f"ar rcs libx.a {members}")
    shop.run(f"ar rcsT libthin.a {members}")
    shop.run(f"ld -shared -soname libx.so --version-script lib.map -o libx.so {members}")
    return shop


@cache
def shipped():
    return [load_spec(case.path) for case in find_specs([SPECS / "scripts", SPECS / "segments"])]


def sound_scripts():
    """Between them they use the whole grammar."""
    sources = (each for spec in shipped() for each in spec.sources.items())
    texts = {source.content().decode() for name, source in sources if name.endswith(".ld")}
    files = (*SPECS.rglob("*.ld"), *CORPUS.rglob("*.ld"))
    return sorted(texts | {path.read_text() for path in files})


def test_a_traceback_and_a_hang_are_noticed(monkeypatch):
    monkeypatch.setattr(damaging, "SECONDS", 0.01)
    for attempt in (lambda _: 1 / 0, lambda _: time.sleep(5)):
        with pytest.raises(AssertionError, match=f"seed {damaging.FIRST_SEED}"):
            survives(1, attempt)


def test_a_damaged_size_of_a_zstd_section_is_not_allocated():
    stream = deflate(ELF64, ELFCOMPRESS_ZSTD, bytearray(b"text"), 1)[ELF64.chdr.size :]
    packed = ELF64.chdr.pack(ELFCOMPRESS_ZSTD, 3 << 30, 1) + stream

    def attempt(_):
        with pytest.raises(FormatError, match="the size that it states"):
            inflate(ELF64, ".debug_info", packed)

    survives(1, attempt)


@rounds(60, 600)
@pytest.mark.parametrize("name", ["libx.a", "libthin.a"])
def test_archives(built, name, count):
    data = (built / name).read_bytes()
    places = [at for at in range(len(data)) if b"`\n" in data[max(at - 120, 0) : at + 60]]

    def attempt(draw):
        link_with(built, ["start.o", "main.o", name], {name: damaged_bytes(draw, data, places)})

    survives(count, attempt)


@rounds(40, 400)
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("main.o", f"-pie --gc-sections {OBJECTS}"),
        ("part.o", f"-shared --icf=all {OBJECTS}"),
        ("part.o", f"-r {OBJECTS}"),
        ("libx.so", "start.o main.o libx.so"),
    ],
)
def test_elf_files(built, name, line, count):
    data = (built / name).read_bytes()
    texts = [s for s in built.elf(name).sections if s.name.startswith((".debug", ".comment"))]
    places = [
        at
        for at, byte in enumerate(data)
        if byte and not any(0 <= at - section.offset < section.size for section in texts)
    ]

    def attempt(draw):
        link_with(built, line.split(), {name: damaged_bytes(draw, data, places)})

    survives(count, attempt)


@rounds(20, 1000)
def test_x32(shop, count):
    """No spec is built for this ABI, so test_damaged_links.py lacks it."""
    shop.compile(SOURCES, "-mx32 -fPIC -fcommon")
    words = f"-m elf32_x86_64 -pie {OBJECTS}"
    shop.run(f"ld {words} -o app")
    plan, output = shop.plan(words), (shop / "app").read_bytes()

    def attempt(draw):
        name = draw.choice(["main.o", "part.o"])
        link_with(shop, words.split(), {name: damaged_bytes(draw, (shop / name).read_bytes())})
        audit_output(plan, damaged_bytes(draw, output))

    survives(count, attempt)


@rounds(60, 500)
def test_unwind_data(built, count):
    data = (built / "part.o").read_bytes()
    sections = [s for s in built.elf("part.o").sections if s.name.endswith(".eh_frame")]
    places = [at for s in sections for at in range(s.offset, s.offset + s.size)]

    def attempt(draw):
        words = [*draw.choice(["--eh-frame-hdr --gc-sections", "--eh-frame-hdr", "-r"]).split()]
        link_with(built, [*words, *OBJECTS.split()], {"part.o": damaged_bytes(draw, data, places)})

    survives(count, attempt)


@rounds(100, 5000)
def test_command_lines(built, count):
    stock = [word for spec in shipped() for words in spec.steps.values() for word in words]
    stock += ["--wrap=part", "--defsym", "x=main+4", "-Ttext=0x1000", "--section-start", "-(", "-)"]
    stock += ["-lx", "-L.", "--pop-state", "-shared", "-r", "-e", "-u", "--sort-common", "@words"]
    sound = shlex.split(
        "-z now -L . --as-needed start.o main.o -lx --build-id=sha1 -z max-page-size=0x2000 "
        "--defsym a=1"
    )

    def attempt(draw):
        words = damaged_words(draw, sound, stock)
        file = damaged_text(draw, "-e 'main' -z \"relro\" a\\ b.o"[: draw.choice([9, 99])], stock)
        link_with(built, words + ["@words"] * draw.randrange(2), {"words": file})

    survives(count, attempt)


@rounds(100, 10000)
def test_linker_scripts(built, count):
    texts = [*sound_scripts(), built.run("ld --verbose").stdout.split("=" * 50)[1]]
    stock = [word for text in texts for word in words_of(text)]

    def attempt(draw):
        script = damaged_text(draw, draw.choice(texts), stock)
        link_with(built, ["-T", "app.ld", *OBJECTS.split()], {"app.ld": script})

    survives(count, attempt)


@rounds(60, 1000)
def test_version_scripts(built, count):
    def attempt(draw):
        option = draw.choice(["--version-script=lib.map", "--dynamic-list=lib.map"])
        text = VERSIONS if "version" in option else '{ part; extern "C++" { twice*; }; };'
        files = {"lib.map": damaged_text(draw, text, words_of(VERSIONS))}
        link_with(built, ["-shared", option, "part.o"], files)

    survives(count, attempt)


@rounds(100, 5000)
def test_specs(count):
    paths = sorted(SPECS.glob("*/*.yaml"))
    stock = [word for path in paths[::20] for word in words_of(path.read_text())]

    def attempt(draw):
        path = draw.choice(paths)
        with suppress(SpecError):
            parse_spec(damaged_text(draw, path.read_text(), stock), path)

    survives(count, attempt)


def damaged_copy(draw, paths, folder):
    """Of one of these texts, with the words of all of them as stock."""
    path, copy = draw.choice(paths), folder / "damaged.yaml"
    copy.write_bytes(damaged_text(draw, path.read_text(), stock_of(*paths)))
    return copy


@cache
def stock_of(*paths):
    return [word for path in paths for word in words_of(path.read_text())]


@rounds(20, 2000)
def test_known_failures(tmp_path, count):
    paths = [STORED / "known.yaml", *sorted(CORPUS.glob("expectations/*-i386.yaml"))]
    toolchain = Toolchain(find_linker("ld"), "GNU ld (GNU Binutils) 2.40", "i386", "gcc")

    def attempt(draw):
        path = damaged_copy(draw, paths, tmp_path)
        with suppress(SpecError):
            known = parse_known(path.read_bytes(), path)
            KnownFailures([KnownSource(known, tmp_path)], toolchain).entries("app")

    survives(count, attempt)


@rounds(20, 300)
def test_dialect_files(tmp_path, count):
    def attempt(draw):
        with suppress(SpecError):
            load_pins(damaged_copy(draw, [STORED / "dialect.yaml"], tmp_path))

    survives(count, attempt)


@rounds(5, 2000)
def test_rubrics(tmp_path, count):
    paths = [STORED / "lab/lab.yaml", *sorted(RUBRICS.glob("*.yaml"))]
    for each in (*(STORED / "lab").iterdir(), *RUBRICS.iterdir()):
        (tmp_path / each.name).symlink_to(each)

    def attempt(draw):
        with suppress(SpecError):
            load_rubric(str(damaged_copy(draw, paths, tmp_path)))

    survives(count, attempt)


@rounds(10, 3000)
def test_stored_reports(tmp_path, count):
    paths, copy = sorted(STORED.glob("reports/*.json")), tmp_path / "damaged.json"
    for number, path in enumerate(list(paths)):  # Also with the keys that were added since.
        paths.append(tmp_path / f"{number}.json")
        invoke("merge", *([path] if "shard" not in path.name else paths[3:5]), "--json", paths[-1])

    def attempt(draw):
        path = draw.choice(paths)
        copy.write_bytes(damaged_json(draw, path.read_text()))
        outputs = (f"--{form}={tmp_path}/out.{form}" for form in ("json", "junit", "html"))
        invoke(*draw.choice([("diff", path, copy), ("merge", copy, *outputs)]))

    survives(count, attempt)


@rounds(20, 500)
def test_stored_grades(count):
    report = (STORED / "lab/grades/grades.json").read_text()
    book = Gradebook.from_report(report.encode()).dumps()

    def attempt(draw):
        read, text = draw.choice([(Gradebook.from_report, report), (Gradebook.loads, book)])
        with suppress(ValueError):
            read(damaged_json(draw, text)).dumps()

    survives(count, attempt)


RUNNABLE = {
    "main.c": """
        extern int count, work(int), absent __attribute__((weak)); static int zeros[64], five = 5;
        int (*volatile hook)(int) = work, *const table[] = {&five, zeros + 3, &count};
        int main(void) {
            int sum = work(1) + hook(2) + (hook == work) + !&absent + "text"[count];
            for (int n = 0; n < 3; n++) sum = sum * 3 + *table[n];
            return sum;
        }""",
    "lib.c": "int count = 2, *at = &count; static int calls; "
    "int work(int n) { return n + *at + count + calls++; }",
}


@rounds(40, 400)
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("app", "start.o main.o lib.o"),
        ("app", "start.o main.o lib.so"),
        ("app", "-pie -z now start.o main.o lib.so"),
        ("lib.so", "-shared lib.o"),
    ],
)
def test_outputs(shop, name, line, count):
    """Damage that the audit lets pass, with nothing more left unchecked, changes no run."""
    shop.compile(RUNNABLE, "-fPIC" if "-pie" in line or "-shared" in line else "-fno-pic")
    shop.run("gcc -c -fPIC lib.c")
    shop.run("ld -shared lib.o -o lib.so")
    loader = f" -dynamic-linker {X86_64.interpreter}"
    shop.run(f"ld start.o main.o lib.so -o app {loader}")
    line += f" -o {name}" + loader * ("lib.so" in line)
    shop.run(f"ld {line}")
    plan, data = shop.plan(line), (shop / name).read_bytes()

    def behaviour(output):
        (shop / name).write_bytes(output)
        done = run_process(["./app"], shop.folder, seconds=20, env={"LD_LIBRARY_PATH": "."})
        return done.ending, done.text

    sound, expected = audit_output(plan, data), behaviour(data)
    assert (sound.findings, expected) == ([], ("exited with 81", ""))

    def attempt(draw):
        damaged = damaged_bytes(draw, data)
        result = audit_output(plan, damaged)
        for symbol in plan.symbols:
            result.address_of(symbol)
            result.confirms_resolution(symbol)
        for section in plan.live:
            result.sites(section)
        if (result.findings, result.unchecked, notes_of(result)) == (
            [],
            sound.unchecked,
            notes_of(sound),
        ):
            changes = {hex(at): hex(byte) for at, byte in enumerate(damaged) if byte != data[at]}
            assert (seen := behaviour(damaged)) == expected, (changes, len(damaged), seen)

    survives(count, attempt)
