"""Sound links of code that a compiler has optimised are audited whole, and run."""

import re
from itertools import product

import pytest
import yaml

from macho_bench import CPUS, LLD, NEEDS, judged

pytestmark = NEEDS
PROGRAM = """\
cflags: LEVEL -fcommon
sources:
  shape.h: |
    struct Shape { virtual int area() const { return 1; } virtual int sides() const; };
    template <int N> struct Square : Shape { int area() const override { return N * N; } };
    inline int tick() { static int count; return ++count; }
    extern "C" int puts(const char *), system_sum(void);
    extern double factors[3];
    int measure(const Shape &);
  shape.cc: |
    #include "shape.h"
    double factors[3] = {0.5, 1.5, 2.5};
    int Shape::sides() const { return 4; }
    int measure(const Shape &shape) { tick(); return shape.area() + shape.sides(); }
    struct Guest { Guest() { puts("in"); } ~Guest() { puts("out"); } } guest;
  system.c: |
    typedef unsigned long size_t;
    void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
    void *memset(void *, int, size_t), bzero(void *, size_t);
    size_t strlen(const char *);
    int atexit(void (*)(void));
    long write(int, const void *, size_t);
    char text[300], tentative[3];
    volatile size_t four = 4;
    static void bye(void) { write(1, text, strlen(text)); }
    int system_sum(void) {
      memset(text, 'x', 2 * four);
      memcpy(text, "abc\\n", four);
      memmove(text + 1, text, four);
      bzero(text + 5, four);
      atexit(bye);
      return strlen(text) + tentative[2];
    }
  main.cc: |
    #include "shape.h"
    static const char *const names[] = {"zero", "one", "two", "three"};
    static short small[40] = {1, 2};
    static struct { char pad[5000]; long far; float near; } block;
    volatile int seed = 2;
    typedef int Four __attribute__((vector_size(16)));
    Four vector = {1, 2, 3, 4};
    __attribute__((noinline)) static int choose(int n) {
      switch (n) {
        case 0: return puts("nil");
        case 1: return small[seed] + 3;
        case 2: block.far += 7; return block.far;
        case 3: block.near = factors[seed] * 2.25f; return block.near;
        case 4: vector += Four{5, 6, 7, 8}; return vector[seed];
        case 5: return tick();
        default: return small[1]++;
      }
    }
    int main() {
      int sum = measure(Square<3>()) + measure(Shape()) + system_sum();
      for (int n = seed - 1; n < 7; n++) sum += choose(n);
      puts(names[seed]);
      return sum;
    }
link:
  libshape.dylib: -dylib OPTIONS shape.o
  app: OPTIONS main.o system.o libshape.dylib
run: {exit: 53, stdout: "in\\ntwo\\naabc\\nout\\n"}
"""
_QUICK = [("-O0", "", LLD), ("-O2", "-fixup_chains -dead_strip", LLD), ("-O2", "", "ld64.lld-14")]
_LEVELS = ("-O0", "-O1", "-O2", "-Os", "-Oz", "-O2 -g", "-O2 -fvisibility-inlines-hidden")
_OPTIONS = ("", "-dead_strip -x", "--icf=all -O2")
_ALL = [
    *product(_LEVELS, _OPTIONS, ("ld64.lld-14", LLD)),
    *product(_LEVELS, ["-fixup_chains"], ["ld64.lld-19"]),
]


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize(
    ("level", "options", "linker"),
    [
        pytest.param(
            *row, marks=[pytest.mark.needs(row[2]), *[pytest.mark.campaign] * (row not in _QUICK)]
        )
        for row in dict.fromkeys(_QUICK + _ALL)
    ],
)
def test_it_passes_with_every_relocation_checked(cpu, level, options, linker, tmp_path):
    text = PROGRAM.replace("LEVEL", level).replace("OPTIONS", options)
    if "inlines-hidden" in level:  # clang hides tick's counter too, so each image has its own.
        text = text.replace("exit: 53", "exit: 51")
    result = judged(text, tmp_path, cpu, linker)
    assert result.verdict in ("pass", "partial"), result.text
    unchecked = "unwind tables|weak bind table|folded atoms|whether -x was obeyed"
    assert all(re.search(unchecked, why) for why in result.reasons), result.reasons
    for audit in result.found.audits.values():
        assert audit.checked > 8
        assert set(audit.unchecked) <= {"unwind tables"}


_LIBRARY = (
    "int level = 3; int work(void) { return 4; } __attribute__((weak)) int soft(void) { return 5; }"
)
_USES = (
    "extern int level, work(void), soft(void); int (*hook)(void) = work, (*other)(void) = soft;"
    "int main(void) { return level + work() + hook() + soft() + other() + (hook == work) - 15; }"
)
_PLAIN = "int n = 7, *at = &n; int main(void) { return *at; }"
_ASSEMBLY = """
    .data
    .globl _first, _second, _end
    _first: .long 3
    ALT
    _second: .long 4
    _end:
    SPLIT
"""
_PAST = (
    "extern int first, second, end; int main(void) { return (&first)[0] + second; } int *p = &end;"
)
# Each is main.c, what else the link has, and the other sources. All exit with 7.
UNUSUAL = {
    "weak entry": ("__attribute__((weak)) int main(void) { return 7; }", "", {}),
    "stripped": (_USES, "-x -S lib.dylib", {}),
    "twice the library": (_USES, "lib.dylib lib.dylib -lSystem", {}),
    "weak library": (_USES, "-weak_library lib.dylib", {}),
    "needed library": (_PLAIN, "-dead_strip_dylibs -needed_library lib.dylib", {}),
    "flat program": (_PLAIN, "-flat_namespace", {}),
    "one export": (_USES, "-exported_symbol _main -dead_strip lib.dylib", {}),
    "dead import": (
        "int work(void); int dead(void) { return work(); }" + _PLAIN,
        "-dead_strip -dead_strip_dylibs lib.dylib",
        {},
    ),
    "forced name": (_PLAIN, "-u _work lib.dylib", {}),
    "common hides the library's": (
        "int level; int main(void) { return level + 7; }",
        "lib.dylib",
        {},
    ),
    "hidden weak": (
        '__attribute__((weak, visibility("hidden"))) int soft(void) { return 7; '
        "} int main(void) { return soft(); }",
        "lib.dylib",
        {},
    ),
    "unexported weak": (
        "__attribute__((weak)) int own(void) { return 7; } int main(void) { return own(); }",
        "-unexported_symbol _own",
        {},
    ),
    "weak pointer": (
        "__attribute__((weak)) int own[] = {1, 7}; int *at = own + 1; "
        "int main(void) { return *at; }",
        "",
        {},
    ),
    "left to dyld": (
        "__attribute__((weak_import)) extern int gone; int main(void) { return &gone ? 1 : 7; }",
        "-U _gone",
        {},
    ),
    "empty things": (
        "struct {} none, *at = &none; char zero[0]; void never(void) { __builtin_unreachable(); "
        "}  int main(void) { return 7; }",
        "",
        {},
    ),
    "much bss": (
        "static char a[1 << 24], b[1 << 24]; int main(void) { a[99999] = 7; "
        "return a[99999] + b[5]; }",
        "",
        {},
    ),
    "aligned": (
        "_Alignas(4096) int a = 3; _Alignas(256) const int b[] = {4}; const int *c = b; "
        "int main(void) { return a + *c; }",
        "",
        {},
    ),
    "tagged pointer": (
        "int n = 7; char *at = (char *)&n + (3L << 56); "
        "int main(void) { return *(int *)(at - (3L << 56)); }",
        "",
        {},
    ),
    "destructor": ("__attribute__((destructor)) static void bye(void) {}" + _PLAIN, "", {}),
    "wide text": (
        'int main(void) { const char *volatile s = ""; const unsigned short *volatile u = u"a"; '
        "return *s + *u - 90; }",
        "",
        {},
    ),
    "one block": (
        _PAST,
        "-dead_strip data.o",
        {"data.s": _ASSEMBLY.replace("ALT", "").replace("SPLIT", "")},
    ),
    "second entry": (
        _PAST,
        "data.o",
        {
            "data.s": _ASSEMBLY.replace("ALT", ".alt_entry _second").replace(
                "SPLIT", ".subsections_via_symbols"
            )
        },
    ),
    "losing block": (
        "__attribute__((weak)) int first = 3; extern int second; "
        "int main(void) { return first + second; }",
        "data.o",
        {"data.s": _ASSEMBLY.replace("ALT", ".weak_definition _first").replace("SPLIT", "")},
    ),
    "equal statics": (
        "static int f(void) { return 1; } static int g(void) { return 1; "
        "} __attribute__((used)) static int h(void) { return 1; "
        "} int main(void) { return f() + g() + 5; }",
        "-x",
        {},
    ),
    "ordered": (_USES, "-order_file order.txt lib.dylib", {"order.txt": "_other\n_main\n"}),
}


@pytest.mark.parametrize(
    ("cpu", "linker", "form"),
    [
        pytest.param(
            cpu, linker, form, marks=[pytest.mark.needs(linker), *[pytest.mark.campaign] * slow]
        )
        for cpu in CPUS
        for linker, form in ((LLD, ""), (LLD, "-fixup_chains"), ("ld64.lld-14", ""))
        for slow in [(cpu, linker, form) != ("aarch64", LLD, "")]
    ],
)
@pytest.mark.parametrize("name", UNUSUAL)
def test_an_unusual_sound_link_passes(name, cpu, linker, form, tmp_path):
    main, words, others = UNUSUAL[name]
    sources, link = {"main.c": main, **others}, {"app": f"{form} main.o {words}"}
    if "lib.dylib" in words:
        sources, link = sources | {"lib.c": _LIBRARY}, {"lib.dylib": "-dylib lib.o"} | link
    spec = {"cflags": "-fcommon", "sources": sources, "link": link, "run": {"exit": 7}}
    result = judged(yaml.safe_dump(spec, sort_keys=False), tmp_path, cpu, linker)
    assert result.verdict in ("pass", "partial"), result.text
    assert all(re.search("was obeyed|weak bind table|folded", why) for why in result.reasons)
