"""What a command line asks for, with every spelling of an option reduced to one field."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from linkmodel.formats.elf.records import decode_name
from linkmodel.link.errors import LinkFailed, Unsupported, not_found
from linkmodel.link.options.rows import Given

Reader = Callable[[Path], bytes | None]
"""Gives a file's bytes, or None if there is no such file. The model reads files only through
this."""


def read_from_disk(path: Path) -> bytes | None:
    if not path.is_file():
        return None
    with open(path, "rb", buffering=0) as file:
        return file.readall()


class Output(Enum):
    PROGRAM = "program"
    PIE = "position-independent program"
    SHARED = "shared library"
    RELOCATABLE = "relocatable object"


@dataclass(frozen=True)
class Input:
    """A file or a `-l` name, with the positional options in force where it stands."""

    name: str
    is_library: bool = False
    is_script: bool = False
    """It came with `-T`."""
    only_symbols: bool = False
    """It came with `--just-symbols`."""
    is_binary: bool = False
    """It is to be linked as plain data, whatever it holds."""
    as_needed: bool = False
    whole_archive: bool = False
    static: bool = False
    group: int = 0
    """Inputs between one `--start-group` and its end share a number. Zero is no group."""
    is_lazy: bool = False
    """It follows `--start-lib`, so if it is an object it joins the link only when it is needed."""
    brings_needed: bool = False
    """It follows `--copy-dt-needed-entries`."""


@dataclass(frozen=True)
class Command:
    """A field is None if no option sets it, and the linker's own default then applies."""

    directory: Path = Path()
    """Relative names are looked up from here."""
    read: Reader = field(default=read_from_disk, compare=False, repr=False)
    given: tuple[Given, ...] = field(default=(), compare=False, repr=False)
    """Every option, in order."""

    inputs: tuple[Input, ...] = ()
    library_paths: tuple[str, ...] = ()
    only_given_paths: bool = False
    """Neither the linker's own folders nor those of a script are searched."""
    sysroot: str | None = None
    chroot: str = ""
    remaps: tuple[tuple[str, str], ...] = ()
    """Patterns, each with the file to read in place of an input that matches."""
    output_path: str = "a.out"
    output: Output = Output.PROGRAM
    output_format: str | None = None
    emulation: str | None = None
    entry: str | None = None
    default_entry: str = "_start"
    is_flat: bool = False
    """`--oformat=binary`: the output is a raw memory image with no headers."""
    init: str = "_init"
    fini: str = "_fini"

    # Resolution
    undefined: tuple[str, ...] = ()
    undefined_globs: tuple[str, ...] = ()
    require_defined: tuple[str, ...] = ()
    wrap: tuple[str, ...] = ()
    defsym: tuple[str, ...] = ()
    allow_multiple_definition: bool = False
    allow_undefined: bool | None = None
    allow_shlib_undefined: bool | None = None
    allowed_undefined: tuple[str, ...] = ()
    warn_unresolved: bool = False
    ignores_errors: bool = False
    ignores_mismatch: bool = False
    gnu_unique: bool = True
    fortran_common: bool | None = None
    define_common: bool = False
    fat_lto: tuple[str, ...] = ()
    """The compilers, `gcc` or `llvm`, whose IR may be used in place of a fat object's code."""
    lto_mode: Literal["default", "full", "thin"] = "default"
    dependent_libraries: bool = True
    secure_gateways: bool = False

    # What is kept
    gc_sections: bool = False
    keep_exported: bool = False
    keep_groups: bool = True
    start_stop_gc: bool | None = None
    icf: Literal["none", "safe", "all"] = "none"
    strip: Literal["none", "debug", "all"] = "none"
    emit_relocations: bool = False

    # Dynamic linking
    interpreter: str | None = None
    no_interpreter: bool = False
    soname: str | None = None
    rpath: tuple[str, ...] = ()
    rpath_link: tuple[str, ...] = ()
    new_dtags: bool | None = None
    export_dynamic: bool = False
    export_symbols: tuple[str, ...] = ()
    export_lists: tuple[str, ...] = ()
    export_data: bool = False
    dynamic_lists: tuple[str, ...] = ()
    version_scripts: tuple[str, ...] = ()
    default_version: bool = False
    version_texts: tuple[tuple[str, bytes], ...] = ()
    """The file and line, and the text, of each `VERSION` command in a linker script."""
    undefined_version: bool | None = None
    exclude_libs: tuple[str, ...] = ()
    symbolic: Literal["none", "functions", "all"] = "none"
    symbolic_weak: bool = True
    """`symbolic` applies to weak definitions too."""
    bind_now: bool | None = None
    text_relocations: bool | None = None
    copy_relocations: bool = True
    dynamic_undefined_weak: bool | None = None
    hash_style: Literal["sysv", "gnu", "both"] | None = None
    pack_relative_relocations: bool = False
    pack_for_android: bool = False
    android_relr_tags: bool = False
    dynamic_flags: tuple[str, ...] = ()
    """`-z` words that only set a bit of DT_FLAGS_1, such as `nodelete`."""

    # Layout
    non_contiguous_regions: bool = False
    check_sections: bool = True
    default_script: str | None = None
    orphan_handling: Literal["place", "warn", "error", "discard"] = "place"
    magic: Literal["paged", "unpaged", "writable"] = "paged"
    """`-n` aligns nothing to pages, and `-N` makes code writable too."""
    relro: bool | None = None
    executable_stack: bool | None = None
    stack_size: int | None = None
    max_page_size: int | None = None
    image_base: int | None = None
    section_starts: tuple[tuple[str, int], ...] = ()
    """Output sections and their addresses. For one that is named twice, the last counts."""
    eh_frame_hdr: bool = False
    build_id: str | None = None
    """The style, or `default` if the option names none."""
    package_metadata: str | None = None
    forced_features: tuple[str, ...] = ()
    """The protections that the output is to claim whatever its objects say, such as `IBT`."""
    protections: tuple[tuple[str, str], ...] = ()
    """The `-z` keywords that claim, deny or report a protection by their values, such as `gcs`."""
    memory_tagging: Literal["none", "async", "sync"] = "none"
    tag_heap: bool = False
    tag_stack: bool = False
    isa_level: int | None = None
    """The x86-64 level that the output is to need. The baseline is 1."""
    relax: bool = True
    optimisation: int = 0
    branch_to_branch: bool | None = None
    sort_section: Literal["name", "alignment", "none"] = "none"
    sort_common: Literal["ascending", "descending"] | None = None
    """The order of COMMON symbols, by alignment."""
    compress_debug: str | None = None
    cpu_options: tuple[str, ...] = ()
    """As typed: options that select a variant of the CPU's relocation table."""
    layout_options: tuple[str, ...] = ()
    """As typed: options that ask for a particular layout or PLT, and leave the meaning alone."""
    requests: tuple[tuple[str, str | None], ...] = ()
    """The name and value of each `rows.request`. The value None cancels earlier ones of that
    name."""

    # Reports
    map_path: str | None = None
    """`-` is standard output."""
    dependency_file: str | None = None
    side_outputs: tuple[str, ...] = ()
    """The paths other than the output that the linker may write or run. Some may be empty."""
    trace_symbols: tuple[str, ...] = ()
    fatal_warnings: bool = False
    warn_common: bool = False
    query: Literal["version", "version-and-link", "help"] | None = None

    unknown: tuple[str, ...] = ()
    """As typed: options that the model does not understand."""
    unverified: tuple[str, ...] = ()
    """As typed: options whose own effect is not checked, and that change nothing else."""
    oddities: tuple[str, ...] = ()
    """Inconsistencies in the command line, for each of which a linker may refuse it."""

    @property
    def options(self) -> tuple[tuple[str, ...], ...]:
        """Each option as typed, with its value."""
        return tuple(each.words for each in self.given)

    def has(self, *names: str) -> bool:
        """Whether any of these options was given, by its name in the table."""
        return any(each.name in names for each in self.given)

    def requested(self, name: str) -> list[str]:
        """The values of the requests of this name that are in force. A flag has an empty value."""
        values: list[str] = []
        for value in (value for own, value in self.requests if own == name):
            values = [] if value is None else [*values, value]
        return values

    def find(self, name: str) -> bytes | None:
        for pattern, _ in self.remaps:
            if fnmatchcase(name, pattern) and all(name != file for _, file in self.remaps):
                raise Unsupported(f"--remap-inputs of {name}, which is not a later input file")
        try:
            path = self.chroot + name if name.startswith("/") else name
            return self.read(self.directory / path)
        except OSError as error:
            raise LinkFailed(not_found(f"cannot read {name}: {error.strerror}")) from None

    def file(self, name: str) -> bytes:
        if (data := self.find(name)) is None:
            raise LinkFailed(not_found(f"cannot find {name}"))
        return data

    def searched_file(self, name: str) -> bytes:
        """A version script or a dynamic list is looked for as a linker script is."""
        paths = (str(Path(folder, name)) for folder in ("", *self.library_paths))
        return self.file(next((path for path in paths if self.find(path) is not None), name))

    def names_listed_in(self, name: str) -> list[str]:
        lines = (line.strip() for line in decode_name(self.file(name)).splitlines())
        return [line for line in lines if line and not line.startswith("#")]

    @property
    def lists_of_names(self) -> list[str]:
        """The files of symbol names that `--symbol-ordering-file` and `--retain-symbols-file`
        give."""
        return self.requested("symbol-ordering-file") + self.requested("retain-symbols-file")

    @property
    def dropped_names(self) -> set[str]:
        """The sections that `--discard-section` drops. For each name, the last option counts."""
        names = self.requested("discard-section")
        last = {g.value: g.name for g in self.given if g.name.endswith("discard-section")}
        return {name for name in names if last[name] == "discard-section"}

    def lets_stay_undefined(self, name: str) -> bool:
        if self.warn_unresolved or name in self.allowed_undefined:
            return True
        allowed = self.allow_undefined
        return self.output is Output.SHARED if allowed is None else allowed

    def may_be_zero(self, name: str) -> bool:
        """Whether an option lets a strong reference to this undefined symbol resolve to zero."""
        is_allowed = self.allow_undefined or self.warn_unresolved or self.ignores_errors
        return bool(is_allowed) or name in self.allowed_undefined

    @property
    def has_built_in_list(self) -> bool:
        return self.has("dynamic-list-data", "dynamic-list-cpp-new", "dynamic-list-cpp-typeinfo")

    @property
    def may_skip_jumps(self) -> bool:
        """A branch to a jump may go straight to where that jump leads."""
        return self.optimisation > 1 if self.branch_to_branch is None else self.branch_to_branch

    @property
    def layout_words(self) -> list[str]:
        """`layout_options`, without their dashes or `-z`."""
        return [typed.removeprefix("-z").strip(" -") for typed in self.layout_options]

    @property
    def all_inputs(self) -> tuple[Input, ...]:
        """The inputs, followed by the script of `-dT` if there is no `-T`."""
        if self.default_script is None or any(given.is_script for given in self.inputs):
            return self.inputs
        return (*self.inputs, Input(self.default_script, is_script=True))

    @property
    def is_paged(self) -> bool:
        return self.magic == "paged"

    @property
    def entry_name(self) -> str | None:
        return self.entry or (self.default_entry if self.is_program else None)

    @property
    def is_position_independent(self) -> bool:
        return self.output in (Output.PIE, Output.SHARED)

    @property
    def is_program(self) -> bool:
        return self.output in (Output.PROGRAM, Output.PIE)
