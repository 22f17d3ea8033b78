"""Changing one field of a real output, and the small links that the changes are made to."""

from functools import cache
from typing import NamedTuple

import pytest

from linkmodel.arch.read import read_elf, read_image
from linkmodel.formats.elf.abi import PT, SHT
from linkmodel.formats.elf.elf_class import class_of
from linkmodel.formats.elf.records import SectionHeader
from linkspec.backends.elf.audit.output import audit_output
from workshop import Workshop

SOURCES = {
    "dep.c": "int in_v1(void) { return 1; } int plain(void) { return 2; }"
    "int optional(void) { return 3; }",
    "other.c": "int other(void) { return 4; }",
    "main.c": """
        int in_v1(void), plain(void), other(void), optional(void) __attribute__((weak));
        int helper(void);
        int counter = 7, zeroed[4], tentative __attribute__((common, aligned(32)));
        __thread long slot __attribute__((aligned(64))) = 5;
        __attribute__((visibility("hidden"))) int secret = 11;
        int unlisted = 12;
        static int own = 13, own_zero;
        const char *const names[] = {"alpha", "bravo"};
        __attribute__((weak)) int fallback(void) { return 21; }
        __attribute__((constructor)) static void early(void) { own++; }
        int main(void) {
            return in_v1() + plain() + other() + (optional ? optional() : 0) + counter + zeroed[1]
                + secret + unlisted + own + own_zero++ + *names[own & 1] + tentative + helper();
        }
    """,
    "helper.c": """
        static int own = 13, own_zero;
        const char *word(void) { return "charlie"; }
        __attribute__((constructor)) static void later(void) { own += 2; }
        int helper(void) { return own++ + own_zero++ + *word(); }
    """,
    "extra.s": """
        .globl fixed, shared_code
        .set fixed, 0x1234
        .section .text.shared_code,"axG",@progbits,shared_code,comdat
        shared_code: mov $0x5151, %eax
        ret
        .section .remark,""
        .ascii "not loaded"
    """,
    "copier.c": "extern int big; int main(void) { return big; }",
    "ifunc.c": """
        static int chosen(void) { return 18; }
        static void *choose(void) { return chosen; }
        int work(void) __attribute__((ifunc("choose")));
        int main(void) { int (*volatile pointer)(void) = work; return pointer(); }
    """,
    "big.c": "int big __attribute__((aligned(0x10000))) = 1;",
}
SCRIPTS = {
    "dep.map": "V1 { global: in_v1; };",
    "lib.map": "A { global: counter; local: unlisted; }; B { global: zeroed; } A;",
}
_OBJECTS = "main.o helper.o extra.o"
_DYNAMIC = f"{_OBJECTS} libdep.so libother.so --eh-frame-hdr -z relro"
LINKS = {
    "lib": f"-shared {_DYNAMIC} --as-needed libidle.so -soname lib.so -rpath /a --enable-new-dtags"
    " --version-script lib.map -z now -z nodelete -z text --hash-style=both --build-id=0xabcdef01",
    "pie": f"-pie start.o {_DYNAMIC} -z lazy -dynamic-linker /lib64/ld-linux-x86-64.so.2",
    "static": f"start.o {_OBJECTS} dep.o other.o -z max-page-size=0x1000",
    "asked": f"start.o {_OBJECTS} dep.o other.o -z execstack -z stack-size=0x20000 -z norelro"
    " -z max-page-size=0x4000 -Ttext-segment=0x800000",
    "ifunc": "start.o ifunc.o libother.so -E -dynamic-linker /lib64/ld-linux-x86-64.so.2",
    "big": "-shared big.o",
    "copy": "start.o copier.o libidle.so -z relro -dynamic-linker /lib64/ld-linux-x86-64.so.2",
    "part": f"-r {_OBJECTS}",
}


class Bench:
    def __init__(self, folder):
        self.shop = Workshop(folder)
        self.shop.write(SCRIPTS)
        fixed = {name: SOURCES[name] for name in ("ifunc.c", "copier.c")}
        self.shop.compile(
            {n: text for n, text in SOURCES.items() if n not in fixed}, "-fPIC -g -O1"
        )
        self.shop.compile(fixed)
        self.shop.run("ld -shared dep.o --version-script dep.map -soname libdep.so -o libdep.so")
        self.shop.run("ld -shared other.o -o libother.so")
        self.shop.run("ld -shared big.o -o libidle.so")
        self.link = cache(self._link)

    def _link(self, arguments, linker="ld"):
        self.shop.run(f"{linker} {arguments} -o out")
        return self.shop.plan(arguments), (self.shop / "out").read_bytes()

    def findings(self, name, change, planned_with=""):
        """What the audit says of that link after the change. Before it, it says nothing."""
        plan, data = self.link(LINKS[name])
        assert audit_output(plan, data).findings == []
        patch = Patch(data)
        change(patch)
        plan = self.shop.plan(f"{LINKS[name]} {planned_with}") if planned_with else plan
        return audit_output(plan, bytes(patch.data)).findings


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("bench"))


def cases(*rows):
    """Rows of a link's name, a rule, some words of the finding, and the change that causes it."""
    return pytest.mark.parametrize(
        ("link", "rule", "words", "change"),
        [pytest.param(*row, id=f"{row[0]}-{row[2]}") for row in rows],
    )


def assert_found(findings, rule, words):
    said = [(f.rule, " ".join((f.message, *f.details))) for f in findings]
    assert any(rule == found and words in text for found, text in said), said


class _Symbol(NamedTuple):
    name: int
    info: int
    other: int
    shndx: int
    value: int
    size: int


class _Rela(NamedTuple):
    offset: int
    info: int
    addend: int


class Patch:
    """A new value may be a function of the old one. Each method returns the patch, to chain."""

    def __init__(self, data):
        self.data = bytearray(data)
        self.elf = read_elf("out", data)
        self.records = class_of(self.elf.header)
        self.image = read_image("out", data) if self.elf.header.phnum else None

    def _store(self, record, offset, row, fields):
        new = {k: v(getattr(row, k)) if callable(v) else v for k, v in fields.items()}
        self.data[offset : offset + record.size] = record.pack(*row._replace(**new))
        return self

    def header(self, **fields):
        return self._store(self.records.ehdr, 0, self.elf.header, fields)

    def find(self, which):
        """A segment by its type, or a PT_LOAD by its permissions."""
        if isinstance(which, PT):
            return self.image.segment(which)
        return next(load for load in self.image.loads if which in (load, load.permissions))

    def segment(self, which, **fields):
        segment = self.find(which)
        offset = self.elf.header.phoff + self.image.segments.index(segment) * self.records.phdr.size
        return self._store(self.records.phdr, offset, segment, fields)

    def swap(self, first, second):
        one, two = self.find(first), self.find(second)
        return self.segment(first, **two._asdict()).segment(second, **one._asdict())

    def tag(self, tag, value=None, becomes=None, nth=0):
        index, old = [(n, v) for n, (t, v) in enumerate(self.image.dynamic) if t == tag][nth]
        value = old if value is None else value(old) if callable(value) else value
        offset = self.find(PT.DYNAMIC).offset + index * self.records.dyn.size
        self.records.dyn.pack_into(self.data, offset, tag if becomes is None else becomes, value)
        return self

    def drop(self, *tags):
        for tag in tags:
            self.tag(tag, 0, becomes=0x6FFFFDF8)  # DT_CHECKSUM, which nothing reads.
        return self

    def named(self, name):
        return next(section for section in self.elf.sections if section.name == name)

    def section(self, name, **fields):
        offset = self.elf.header.shoff + self.named(name).number * self.records.shdr.size
        return self._store(
            self.records.shdr,
            offset,
            SectionHeader(*self.records.shdr.unpack_from(self.data, offset)),
            fields,
        )

    def poke(self, name, offset, value, size=4):
        at = self.named(name).offset + offset
        old = int.from_bytes(self.data[at : at + size], "little")
        value = value(old) if callable(value) else value
        self.data[at : at + size] = (value % 256**size).to_bytes(size, "little")
        return self

    def index(self, name, table=".dynsym"):
        symbols = self.image.symbols if table == ".dynsym" else self.elf.symbols
        return next(n for n, symbol in enumerate(symbols) if symbol.name == name)

    def symbol(self, which, table=".dynsym", **fields):
        offset = self.named(table).offset + self.index(which, table) * self.records.sym.size
        return self._store(
            self.records.sym,
            offset,
            _Symbol(*self.records.sym.unpack_from(self.data, offset)),
            fields,
        )

    def version(self, name, value):
        return self.poke(".gnu.version", 2 * self.index(name), value, 2)

    def string(self, text):
        return self.named(".dynstr").data.index(text.encode() + b"\0")

    def rename(self, old, new, table=".dynstr"):
        at = self.named(table).offset + self.named(table).data.index(b"\0" + old.encode() + b"\0")
        self.data[at + 1 : at + 1 + len(old)] = new.encode().ljust(len(old), b"\0")
        return self

    def relocation(self, section, symbol, nth=0, **fields):
        """In the output of -r: the nth of that section's that goes by that symbol."""
        patched = self.named(section)
        table = next(
            s for s in self.elf.sections if s.type == SHT.RELA and s.info == patched.number
        )
        names = [self.elf.symbol_name(r.symbol) for r in patched.relocations]
        rela = self.records.rela.record
        offset = (
            table.offset + [n for n, name in enumerate(names) if name == symbol][nth] * rela.size
        )
        return self._store(rela, offset, _Rela(*rela.unpack_from(self.data, offset)), fields)


def plus(amount):
    return lambda old: old + amount
