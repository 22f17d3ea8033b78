"""The lists from which assembly scenarios are drawn. An entry that is repeated is likelier."""

from typing import Literal, NamedTuple

Kind = Literal["objects", "archive", "library"]
Output = Literal["program", "pie", "shared"]


class Theme(NamedTuple):
    """What a theme adds to the lists. `strategies` also tests for some themes by name."""

    weight: int = 2
    names: tuple[str, ...] = ()
    inputs: tuple[Kind, ...] = ()
    fragments: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    is_for_libraries: bool = True
    """Its options are for every link, and not only the last."""
    has_rivals: bool = False
    """A name may have several definitions."""
    ways: tuple[str, ...] = ()
    """In the `outputs`, half of the references use one of these, even if the link then fails."""
    outputs: tuple[Output, ...] = ()
    """The kinds of output for which the theme matters most."""
    places: tuple[str, ...] = ()
    """Most of the definitions that can be put in one of these are put there."""

    def plus(self, more: "Theme") -> "Theme":
        return self._replace(
            fragments=self.fragments + more.fragments,
            options=self.options + more.options,
            ways=self.ways + more.ways,
            places=self.places + more.places,
        )


_FUNCTIONS = ("fn1", "fn2", "fn3")
ARRAYS = (".init_array", ".init_array.200", ".init_array.1000", ".fini_array", ".fini_array.300")
_MARKS = ("_end", "_edata", "__bss_start", "__ehdr_start", "__start_set", "__stop_set")
_COLLECT = ("--gc-sections",) * 4
CROWDS = ("many-slots", "many-calls")
"""Fragments with hundreds of symbols. They are slow to audit, so only one file has any."""

THEMES = {
    "rivals": Theme(5, inputs=("objects",), fragments=("local-slot",), has_rivals=True),
    "common": Theme(3, names=("var1",), inputs=("objects",), has_rivals=True),
    "weak": Theme(3),
    "visibility": Theme(3),
    "comdat": Theme(
        3, inputs=("objects",), fragments=("group-of-two", "plain-group"), has_rivals=True
    ),
    "aliases": Theme(names=("var1",), inputs=("library",)),
    "archives": Theme(
        4,
        names=_FUNCTIONS,
        inputs=("archive", "archive"),
        options=("-u {name}", "--exclude-libs=ALL"),
        is_for_libraries=False,
    ),
    "chains": Theme(
        3, inputs=("archive", "archive"), options=("-u {name}",), is_for_libraries=False
    ),
    "copies": Theme(3, names=("var1", "var2"), inputs=("library",), outputs=("program", "pie")),
    "patching": Theme(
        1,
        options=("-z notext", "-z text"),
        outputs=("pie", "shared"),
    ),
    "libraries": Theme(3, inputs=("library", "library"), has_rivals=True),
    "exports": Theme(
        inputs=("library",),
        fragments=("unicode",),
        options=("--export-dynamic", "-Bsymbolic", "-Bsymbolic-functions", "--hash-style=sysv"),
        has_rivals=True,
    ),
    "versions": Theme(4, inputs=("library", "library"), fragments=("mangled",)),
    "tls": Theme(5, names=("tls1", "tls2", "tls3")),
    "ifunc": Theme(3, names=_FUNCTIONS[:2]),
    "numbers": Theme(
        3,
        names=("abs1", "abs2"),
        inputs=("objects",),
        outputs=("program", "program", "program", "pie", "shared"),
    ),
    "marks": Theme(names=_MARKS, fragments=("set", "set", "set-constant")),
    "alignment": Theme(4, options=("-z max-page-size=0x10000",)),
    "sections": Theme(3, fragments=("note", "excluded", "empty", "zeros-and-bytes", "unused")),
    "merging": Theme(
        3,
        fragments=(
            "string",
            "string-middle",
            "string-named",
            "constant",
            "constant-aligned",
            "debug",
        ),
        options=("--strip-debug",),
    ),
    "constructors": Theme(fragments=(*ARRAYS, ".preinit_array", ".ctors", "init")),
    "frames": Theme(names=_FUNCTIONS, fragments=("exception-table",), options=("--eh-frame-hdr",)),
    "garbage": Theme(
        3,
        fragments=(
            *("unused", "spare", "unused-frame", "link-order"),
            *("exception-table", "retained", "tied"),
        ),
        options=_COLLECT,
    ),
    "folding": Theme(
        3,
        names=_FUNCTIONS,
        fragments=("exception-table", "table-reader"),
        options=("--icf=all", "--icf=safe"),
    ),
    "renaming": Theme(
        names=("fn1", "__wrap_fn1", "__real_fn1"),
        options=("--wrap=fn1",),
        is_for_libraries=False,
    ),
    "defsym": Theme(
        names=("var1", "var1", "var2", "var3"),
        options=("--defsym=var2=var1", "--defsym=var3=var1+1", "--defsym=abs1=0x1234"),
        is_for_libraries=False,
    ),
    "crowds": Theme(
        1,
        fragments=("many-pointers", "many-pointers", *CROWDS),
        options=("-z pack-relative-relocs",),
    ),
    "partial": Theme(3, inputs=("objects",), fragments=("string", "debug", "plain-group")),
    "script": Theme(
        3,
        names=("var1", *_FUNCTIONS),
        fragments=("unused", "note"),
        options=_COLLECT[:1],
        outputs=("program",),
    ),
    "stack": Theme(1, fragments=("stack-request",), options=("-z noexecstack", "-z execstack")),
    "options": Theme(3),
    "mistakes": Theme(
        3,
        options=("--allow-multiple-definition", "-z defs", "-z notext", "-z text"),
        has_rivals=True,
    ),
}
"""These are for all CPUs. A CPU's snippets may add to them."""

NAMES = ("fn1", "var1", "fn2", "var2")
KINDS: tuple[Kind, ...] = ("objects", "objects", "archive", "library")
VISIBILITIES = ("", "", "hidden", "protected", "internal")
SIZES = (1, 3, 8, 24, 4097)
ALIGNMENTS = (1, 2, 16, 64, 4096, 8192, 65536)
PATTERNS = ("fn*", "var*", "*1", 'extern "C++" { inner::*; }')
CHAIN = ("fn1", "fn2", "fn3", "var1", "var2")

OPTIONS = (
    *("-z now", "-z lazy", "-z relro", "-z now -z relro", "-z norelro", "--no-relax"),
    *("--gc-sections", "--strip-all", "--hash-style=gnu", "--hash-style=sysv", "--build-id"),
    *("-z separate-code", "-z noexecstack", "-z execstack", "-z pack-relative-relocs"),
    *("--eh-frame-hdr", "-z nodelete", "--enable-new-dtags -rpath=/one -rpath=/two"),
)
OPTIONS_OF = {
    "program": (
        "-static",
        "--export-dynamic",
        "-z nocopyreloc",
        "--entry=main",
        "-z stack-size=0x100000",
    ),
    "pie": ("--export-dynamic", "--export-dynamic-symbol={name}", "--allow-shlib-undefined"),
    "shared": ("-soname={output}", "-soname={output}", "-Bsymbolic", "-Bsymbolic-functions"),
}
CHANGES = ("--gc-sections", "--icf=all", "--icf=safe", "-r", "-z now", "--no-relax", "--strip-all")
"""These options keep a program's behaviour, unless the plan predicts a difference."""
