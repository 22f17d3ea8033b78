"""GNU ld's options, by what they do. Names are without dashes: a long one takes one or two."""

from typing import Any

from linkmodel.formats.elf.abi import DF_1
from linkmodel.link.options.command import Output

Settings = dict[str, Any]


def _each(names: str, **settings: object) -> dict[str, Settings]:
    return dict.fromkeys(names.split(), settings)


def _switch(field: str, on: str, off: str) -> dict[str, Settings]:
    return _each(on, **{field: True}) | _each(off, **{field: False})


def _words(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Options without a value, and the fields of Command that they set.
FLAGS: dict[str, Settings] = {
    **_each("shared Bshareable", output=Output.SHARED),
    **_each("pie pic-executable", output=Output.PIE),
    **_each("r i relocatable", output=Output.RELOCATABLE),
    **_each("d dc dp", define_common=True),
    **_each("allow-multiple-definition", allow_multiple_definition=True),
    **_each("no-undefined", allow_undefined=False),
    **_switch("allow_shlib_undefined", on="allow-shlib-undefined", off="no-allow-shlib-undefined"),
    **_switch("fortran_common", on="fortran-common", off="no-fortran-common"),
    **_switch("gc_sections", on="gc-sections", off="no-gc-sections"),
    **_each("s strip-all", strip="all"),
    **_each("S strip-debug", strip="debug"),
    **_each("q emit-relocs", emit_relocations=True),
    **_each("no-dynamic-linker", no_interpreter=True),
    **_switch("new_dtags", on="enable-new-dtags", off="disable-new-dtags"),
    **_switch("export_dynamic", on="E export-dynamic", off="no-export-dynamic"),
    **_switch("undefined_version", on="undefined-version", off="no-undefined-version"),
    **_switch("android_relr_tags", on="use-android-relr-tags", off="no-use-android-relr-tags"),
    **_each("Bsymbolic", symbolic="all"),
    **_each("Bsymbolic-functions", symbolic="functions"),
    **_each("Bno-symbolic", symbolic="none"),
    **_switch("eh_frame_hdr", on="eh-frame-hdr", off="no-eh-frame-hdr"),
    **_each("build-id", build_id="default"),
    **_each("sort-common", sort_common="descending"),
    **_switch("relax", on="relax", off="no-relax"),
    **_each("M print-map", map_path="-"),
    **_switch("fatal_warnings", on="fatal-warnings", off="no-fatal-warnings"),
    **_each("version", query="version"),
    **_each("v V", query="version-and-link"),
    **_each("help", query="help"),
}

Z_FLAGS: dict[str, Settings] = {
    **_each("muldefs", allow_multiple_definition=True),
    **_switch("allow_undefined", on="undefs", off="defs"),
    **_switch("start_stop_gc", on="start-stop-gc", off="nostart-stop-gc"),
    **_switch("bind_now", on="now", off="lazy"),
    **_switch("text_relocations", on="notext textoff", off="text"),
    **_each("nocopyreloc", copy_relocations=False),
    **_switch(
        "dynamic_undefined_weak", on="dynamic-undefined-weak", off="nodynamic-undefined-weak"
    ),
    **_switch("pack_relative_relocations", on="pack-relative-relocs", off="nopack-relative-relocs"),
    **_switch("relro", on="relro", off="norelro"),
    **_switch("executable_stack", on="execstack", off="noexecstack"),
    **_each("combreloc nocombreloc"),
    **_each("x86-64-baseline", isa_level=1),
    **{f"x86-64-v{level}": {"isa_level": level} for level in (2, 3, 4)},
}

# The values of `--pack-dyn-relocs`.
PACKINGS: dict[str, Settings] = {
    **_each("none", pack_relative_relocations=False, pack_for_android=False),
    **_each("relr", pack_relative_relocations=True, pack_for_android=False),
    **_each("android", pack_for_android=True),
    **_each("android+relr", pack_relative_relocations=True, pack_for_android=True),
}

# Options that apply to the inputs after them, and the fields of Input that they set.
POSITIONAL: dict[str, Settings] = {
    **_switch("as_needed", on="as-needed", off="no-as-needed"),
    **_switch("whole_archive", on="whole-archive", off="no-whole-archive"),
    **_switch("static", on="static Bstatic dn non_shared", off="Bdynamic dy call_shared"),
    **_each(") end-group", group=0),
}

# Options with a value. The last one counts, unless the field is a tuple that collects them.
VALUES: dict[str, str] = {
    name: field
    for names, field in {
        "o output": "output_path",
        "L library-path": "library_paths",
        "sysroot": "sysroot",
        "m": "emulation",
        "e entry": "entry",
        "init": "init",
        "fini": "fini",
        "u undefined": "undefined",
        "require-defined": "require_defined",
        "wrap": "wrap",
        "defsym": "defsym",
        "icf": "icf",
        "I dynamic-linker": "interpreter",
        "h soname": "soname",
        "rpath": "rpath",
        "rpath-link": "rpath_link",
        "export-dynamic-symbol": "export_symbols",
        "dynamic-list": "dynamic_lists",
        "version-script": "version_scripts",
        "exclude-libs": "exclude_libs",
        "hash-style": "hash_style",
        "image-base Ttext-segment": "image_base",
        "build-id": "build_id",
        "package-metadata": "package_metadata",
        "sort-common": "sort_common",
        "compress-debug-sections": "compress_debug",
        "Map": "map_path",
        "dependency-file": "dependency_file",
        "y trace-symbol": "trace_symbols",
    }.items()
    for name in names.split()
}

# What stands for the `name=` in the value of `--section-start=name=address`.
SECTION_STARTS = {"Ttext": ".text=", "Tdata": ".data=", "Tbss": ".bss=", "section-start": ""}

Z_VALUES = {"stack-size": "stack_size", "max-page-size": "max_page_size"}
NUMBERS = frozenset({"image_base", *Z_VALUES.values()})
ONE_OF = {
    "sort_common": ("ascending", "descending"),
    "icf": ("none", "safe", "all"),
    "hash_style": ("sysv", "gnu", "both"),
}

Z_DYNAMIC_FLAGS = {
    "nodelete": DF_1.NODELETE,
    "initfirst": DF_1.INITFIRST,
    "nodlopen": DF_1.NOOPEN,
    "origin": DF_1.ORIGIN,
    "interpose": DF_1.INTERPOSE,
    "nodefaultlib": DF_1.NODEFLIB,
}

Z_FEATURES = {"ibt": "IBT", "force-ibt": "IBT", "shstk": "SHSTK", "force-bti": "BTI"}

# These change where things go, or what the PLT looks like, and not what anything means.
LAYOUT_FLAGS = _words(
    "rosegment no-rosegment apply-dynamic-relocs no-apply-dynamic-relocs"
    " x discard-all"
    " fix-cortex-a53-843419 fix-cortex-a53-835769 pic-veneer relax-gp no-relax-gp"
)
Z_LAYOUT = _words(
    "separate-code noseparate-code separate-loadable-segments common-page-size"
    " ibtplt pac-plt keep-text-section-prefix nokeep-text-section-prefix"
)

# These change only what a linker says, or how it goes about its work.
IGNORED_FLAGS = _words(
    "g nostdlib X discard-locals discard-none t trace verbose stats demangle no-demangle"
    " warn-common no-warn-common warn-once warn-execstack no-warn-execstack warn-rwx-segments"
    " no-warn-rwx-segments warn-textrel warn-shared-textrel warn-backrefs print-gc-sections"
    " no-print-gc-sections print-icf-sections color-diagnostics no-color-diagnostics threads"
    " no-threads fork no-fork no-keep-memory reduce-memory-overheads EL error-unresolved-symbols"
    " no-copy-dt-needed-entries no-add-needed"
)
IGNORED_VALUES = _words("O plugin plugin-opt threads thread-count color-diagnostics error-limit")

# The model does not understand these. They are listed so that a value is not taken for an input.
UNKNOWN_VALUES = _words(
    "dT default-script b format oformat F filter f auxiliary R just-symbols audit"
    " retain-symbols-file symbol-ordering-file unresolved-symbols"
)
