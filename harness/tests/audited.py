"""Links and audits in one step, and a small program that uses every kind of relocation."""

import shlex
from functools import cache

import pytest

from linkmodel.arch import ARCHES
from linkmodel.arch.x86_64 import X86_64
from linkmodel.link.options.parse import parse_command
from linkmodel.link.planner import make_plan
from linkmodel.link.variance.dialect import CHOICES
from linkspec.backends.elf.audit import output
from linkspec.backends.elf.audit.output import audit_output
from linkspec.backends.elf.audit.tables import symtab
from linkspec.judge.probe import Probes
from linkspec.toolchain.compiler import find_compiler
from linkspec.toolchain.linker import find_linker

LIBRARY = """
int shared_counter = 7, shared_table[8] = {1, 2, 3};
__thread int shared_tls = 3;
int shared_call(int x) { return x + shared_counter; }
int shared_other(int x) { return x - 1; }
void *__tls_get_addr(void *index) { return index; }
"""

MAIN = """
extern int shared_counter, shared_table[], shared_call(int), shared_other(int), helper(int);
extern int other_data, tentative[4], absent __attribute__((weak));
extern const int __start_plugins[], __stop_plugins[];
extern __thread int shared_tls, other_tls;
static __thread int own_tls = 5, own_zero_tls;
static int counter, total = 11;
static const int plugin __attribute__((used, retain, section("plugins"))) = 0x5150;

static int fast(int x) { return x * 9; }
static void *pick(void) { return fast; }
#ifdef NO_IFUNC
#define chosen fast
#else
static int chosen(int) __attribute__((ifunc("pick")));
#endif

const char *greeting = "hello";
int *pointers[] = {&total, &other_data, &shared_table[2]};
int (*volatile callback)(int) = helper;

__attribute__((constructor(200))) static void early(void) { counter += 3; }
__attribute__((constructor)) static void late(void) { counter *= 5; }

__attribute__((noinline)) const char *name(int n) {
    switch (n) {
    case 0: counter++; return "zero";
    case 1: total++; return "one";
    case 2: own_tls++; return "two";
    case 3: own_zero_tls += own_tls; return greeting;
    case 4: tentative[1]++; return "four";
    case 5: other_tls++; return "five";
    }
    return "many";
}

int main(int argc) {
    int sum = shared_call(argc) + helper(argc) + chosen(argc) + callback(argc) + *name(argc);
    callback = shared_other;
    for (const int *p = __start_plugins; p < __stop_plugins; p++) sum += *p;
    return sum + shared_counter + shared_tls + other_data + (&absent != 0) + *pointers[argc]
        + (int)(argc * 2.75) + own_zero_tls;
}
"""

OTHER = """
int other_data = 0x1234, tentative[4];
__thread int other_tls = 9;
static const int plugin __attribute__((used, retain, section("plugins"))) = 0x5151;
__attribute__((constructor)) static void third(void) { other_data ^= 77; }
extern char __rela_iplt_start[] __attribute__((weak, visibility("hidden")));
extern char __rela_iplt_end[] __attribute__((weak, visibility("hidden")));
#ifdef STATIC
long startup_work(void) { return __rela_iplt_end - __rela_iplt_start; }
#endif
int helper(int x) { return x + other_tls + tentative[2] + "other"[x]; }
"""

KINDS = {
    "static": ("-fno-pic -DSTATIC", "-static start.o main.o other.o library.o"),
    "dynamic": ("-fno-pic", "start.o main.o other.o library.so"),
    "relaxed": ("-fPIC -fno-plt", "start.o main.o other.o library.so"),
    "pie": ("-fPIE", "-pie start.o main.o other.o library.so"),
    "shared": ("-fPIC", "-shared main.o other.o library.so"),
    # With an IFUNC as well, gold misplaces the descriptors and GNU ld refuses the large model.
    "descriptors": ("-fPIC -mtls-dialect=gnu2 -DNO_IFUNC", "-shared main.o other.o library.so"),
    "relaxed-descriptors": ("-fPIC -mtls-dialect=gnu2", "-pie start.o main.o other.o library.so"),
    "large": ("-fPIC -mcmodel=large -DNO_IFUNC", "-shared main.o other.o library.so"),
}


@pytest.fixture
def in_bulk(monkeypatch):
    """Even a small link goes through the bulk check first."""
    monkeypatch.setattr(output, "FEWEST_SITES_IN_BULK", 0)
    monkeypatch.setattr(symtab, "FEWEST_LOCALS_IN_BULK", 0)


@pytest.fixture(params=["alone", "after-bulk"])
def both_ways(request):
    """The solver must come to the same findings, whether it gets the whole link or a remainder."""
    if request.param == "after-bulk":
        request.getfixturevalue("in_bulk")


def build_sampler(shop, kind, flags=""):
    """Compiles the small program, and returns the linker's arguments for it."""
    own_flags, arguments = KINDS[kind]
    shop.compile({"library.c": LIBRARY}, "-O1 -fPIC")
    shop.run("ld -shared library.o -o library.so")
    shop.compile({"main.c": MAIN, "other.c": OTHER}, f"-O1 -fcommon {own_flags} {flags}")
    is_dynamic_program = "library.so" in arguments and "-shared" not in arguments
    return arguments + f" -dynamic-linker {X86_64.interpreter}" * is_dynamic_program


@cache
def dialect_of(linker):
    """GNU ld's answer stands in where a probe cannot tell."""

    @cache
    def probes(cpu):
        arch = ARCHES[cpu] if cpu else X86_64
        return Probes(find_linker(linker, arch=arch), find_compiler("gcc", arch))

    return lambda name: probes(CHOICES[name].arch).answer(name).value or CHOICES[name].answers[0]


def link(shop, linker, arguments):
    """The plan in that linker's dialect, and its output."""
    words = shlex.split(arguments) if isinstance(arguments, str) else arguments
    shop.run([linker, *words, "-o", "app"])
    plan = make_plan(parse_command([*words, "-o", "app"], shop.folder), dialect_of(linker))
    return plan, (shop / "app").read_bytes()


def audit(shop, arguments, linked_as=None, linker="ld"):
    """With `linked_as`, the linker is given other arguments, and so makes the wrong output."""
    shop.run(f"{linker} {linked_as or arguments} -o app")
    data = (shop / "app").read_bytes()
    command = parse_command(shlex.split(arguments), shop.folder)
    return audit_output(make_plan(command, dialect_of(linker)), data)


def rules(result):
    return [finding.rule for finding in result.findings]


def text(result):
    return "\n".join(line for f in result.findings for line in (f.message, *f.details))


def patched(image, address, data):
    """The image's file, with these bytes at this address."""
    load = image.load_at(address)
    offset = load.offset + address - load.vaddr
    return image.data[:offset] + data + image.data[offset + len(data) :]
