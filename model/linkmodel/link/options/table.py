"""Every option of GNU ld, gold, lld and mold, by topic. `rows.py` explains a row.

docs/reference/options.md is made from this table. A test compares it with each linker's `--help`.
"""

from linkmodel.formats.elf.abi import DF_1
from linkmodel.link.options.command import Output
from linkmodel.link.options.rows import (
    INTEGER,
    Row,
    Step,
    address,
    assignment,
    compiler,
    input_format,
    keyword,
    layout,
    matching,
    modelled,
    no_effect,
    number,
    one_of,
    only,
    request,
    section_alignment,
    section_order,
    section_start,
    switch,
    text,
    typed,
    unchecked,
    unverified,
    withdraws,
)

Z_DYNAMIC_FLAGS = {
    "nodelete": DF_1.NODELETE,
    "initfirst": DF_1.INITFIRST,
    "nodlopen": DF_1.NOOPEN,
    "origin": DF_1.ORIGIN,
    "interpose": DF_1.INTERPOSE,
    "nodefaultlib": DF_1.NODEFLIB,
    "global": DF_1.GLOBAL,
    "loadfltr": DF_1.LOADFLTR,
    "nodump": DF_1.NODUMP,
    "globalaudit": DF_1.GLOBAUDIT,
}
_METHOD = only("report-all", "ignore-all", "ignore-in-object-files", "ignore-in-shared-libs")
# Not one of the sections that a linker joins with others, or writes itself.
_OWN_SECTION = (
    r"(?!\.([lst]?(text|data|rodata|bss)|(pre)?init|fini|[cd]tors|eh_frame|sframe|gcc_|gnu|note"
    r"|comment|got|plt|interp|ARM|riscv|debug)).+"
)

# fmt: off
_OUTPUT = (
    modelled("o= output=", "Names the output", output_path=text),
    modelled("shared Bshareable", "Makes a shared library", output=Output.SHARED),
    modelled("pie pic-executable", "Makes a position-independent program", output=Output.PIE),
    modelled("no-pie nopie no-pic-executable", "Undoes `-pie`", Step.NO_PIE),
    modelled("r i relocatable", "Makes a relocatable object", output=Output.RELOCATABLE),
    modelled("m=", "Names the CPU", emulation=text),
    modelled("e= entry=", "Names the entry point", entry=text),
    modelled("init=", "Names the function for `DT_INIT`", init=text),
    modelled("fini=", "Names the function for `DT_FINI`", fini=text),
    modelled("version", "Prints the version, and links nothing", query="version"),
    modelled("v V", "Prints the version", query="version-and-link"),
    modelled("help", "Prints the options, and links nothing", query="help"),
    no_effect("EL", "Asks for little-endian output, as every supported CPU has"),
    unchecked("EB be8 be32", "Asks for big-endian output"),
    unchecked("A= architecture=", "Names the architecture"),
    modelled("oformat=binary", "Writes the bytes to load, with no headers", is_flat=True),
    modelled(
        "oformat=", "Names the objects' own ELF format. Any other is unchecked",
        output_format=matching("elf.*"), is_flat=False,
    ),
    unchecked("G[?] gpsize=", "Sets the size of small data, or without a number means `-shared`"),
    unchecked("Ur task-link=", "Makes a relocatable object with resolved constructors or names"),
    unchecked("target-help print-output-format print-sysroot", "Prints, and may link nothing"),
    unchecked("run flavor=", "Runs another command, or acts as another kind of linker"),
    unchecked("force-exe-suffix", "Copies the output to a name that ends in `.exe`"),
    unchecked(
        "incremental incremental-full incremental-update incremental-base= incremental-patch=",
        "Leaves room for a later link, or patches an earlier output",
    ),
    no_effect(
        "no-incremental incremental-changed incremental-unchanged incremental-unknown"
        " incremental-startup-unchanged",
        "Matters only to an incremental link",
    ),
)

_INPUTS = (
    modelled("l= library=", "Searches for a library", Step.LIBRARY),
    modelled("L= library-path=", "Adds a folder to search", library_paths=text),
    modelled("sysroot=", "Sets the folder that `=` stands for", sysroot=text),
    *switch("as-needed", "no-as-needed", "Needs later libraries only if used", "as_needed"),
    *switch("whole-archive", "no-whole-archive", "Extracts every member", "whole_archive"),
    *switch(
        "static Bstatic dn non_shared a=archive", "Bdynamic dy call_shared a=shared a=default",
        "Links no shared library from here on", "static",
    ),
    modelled("( start-group", "Starts a group of archives to search repeatedly", Step.START_GROUP),
    modelled(") end-group", "Ends the group", Step.END_GROUP),
    modelled("push-state", "Saves the options that apply to later inputs", Step.PUSH_STATE),
    modelled("pop-state", "Restores the saved options", Step.POP_STATE),
    modelled("rpath-link=", "Adds a folder for libraries' dependencies", rpath_link=text),
    modelled("nostdlib", "Searches only the folders of `-L`", only_given_paths=True),
    modelled("start-lib", "Treats later objects as an archive's members", Step.START_LIB),
    modelled("end-lib", "Ends `--start-lib`", Step.END_LIB),
    *switch(
        "dependent-libraries", "no-dependent-libraries", "Adds the libraries that objects name",
        "dependent_libraries",
    ),
    modelled(
        "no-warn-mismatch accept-unknown-input-arch",
        "Accepts inputs that do not match. A link that has such inputs is unchecked",
        ignores_mismatch=True,
    ),
    no_effect("no-accept-unknown-input-arch rsp-quoting=posix", "Asks for the default"),
    modelled(
        "just-symbols= R=", "Takes only a file's symbols. `-R` with a folder is `-rpath`",
        Step.JUST_SYMBOLS,
    ),
    modelled("b= format=", "Links later inputs as plain data, or as usual", is_binary=input_format),
    *switch(
        "copy-dt-needed-entries add-needed", "no-copy-dt-needed-entries no-add-needed",
        "Lets later libraries' dependencies define symbols too", "brings_needed",
    ),
    modelled("remap-inputs= remap-inputs-file=", "Replaces later inputs with others", Step.REMAP),
    modelled("chroot=", "Looks for absolute paths below a folder", chroot=text),
    unchecked("Y= C= directory=", "Changes where files are looked for"),
    unchecked("rsp-quoting=", "Changes how response files are read"),
)

_RESOLUTION = (
    modelled("u= undefined=", "Adds a reference to a symbol", undefined=text),
    modelled("require-defined=", "Requires a symbol to be defined", require_defined=text),
    modelled("wrap=", "Diverts references to `__wrap_NAME`", wrap=text),
    modelled("defsym=", "Defines a symbol", defsym=assignment),
    *switch(
        "allow-multiple-definition z:muldefs", "no-allow-multiple-definition",
        "Lets the first of two definitions win", "allow_multiple_definition",
    ),
    *switch(
        "z:undefs z:nodefs", "z:defs no-undefined", "Lets objects have undefined symbols",
        "allow_undefined",
    ),
    *switch(
        "allow-shlib-undefined", "no-allow-shlib-undefined",
        "Lets shared libraries have undefined symbols", "allow_shlib_undefined",
    ),
    *switch(
        "fortran-common", "no-fortran-common",
        "Extracts a member that initialises a COMMON symbol", "fortran_common",
    ),
    modelled("d dc dp define-common", "Allocates COMMONs under `-r`", define_common=True),
    modelled(
        "unresolved-symbols=", "Says whether objects or libraries may have undefined symbols",
        allow_undefined=lambda given: _METHOD(given) in ("ignore-all", "ignore-in-object-files"),
        allow_shlib_undefined=lambda given: given.value in ("ignore-all", "ignore-in-shared-libs"),
    ),
    *switch(
        "warn-unresolved-symbols", "error-unresolved-symbols",
        "Makes an undefined symbol a warning", "warn_unresolved",
    ),
    modelled("ignore-unresolved-symbol=", "Lets a symbol stay undefined", allowed_undefined=text),
    modelled(
        "noinhibit-exec noinhibit_exec",
        "Writes an output despite errors. A fault that may come from such an error is not blamed",
        ignores_errors=True,
    ),
    modelled("undefined-glob=", "Adds a reference to each name that matches", undefined_globs=text),
    *switch("gnu-unique", "no-gnu-unique", "Keeps the binding `STB_GNU_UNIQUE`", "gnu_unique"),
    request(
        "z:start-stop-visibility= z:start_stop_visibility=", "Sets `__start_NAME`'s visibility",
        one_of("default", "protected", "hidden", "internal"),
    ),
    unchecked("weak-unresolved-symbols", "Makes undefined symbols weak"),
    unchecked("no-define-common", "Leaves COMMON symbols for another module to allocate"),
    unchecked("disable-multiple-abs-defs", "Refuses a second definition of a symbol from `-R`"),
    request("start-stop", "Defines bounds for every output section"),
    unchecked("z:noreloc-overflow", "Lets a relocation overflow"),
)

_CONTENTS = (
    *switch("gc-sections", "no-gc-sections", "Drops unused sections", "gc_sections"),
    *switch(
        "z:start-stop-gc", "z:nostart-stop-gc",
        "Drops a section that only `__start_NAME` refers to", "start_stop_gc",
    ),
    modelled("icf=", "Folds identical code", icf=only("none", "safe", "all")),
    modelled("no-icf", "Folds nothing", icf="none"),
    no_effect("icf-iterations=", "Limits the search for identical code"),
    modelled("s strip-all", "Leaves out the symbol table and debug sections", strip="all"),
    modelled("S strip-debug", "Leaves out debug sections", strip="debug"),
    modelled("q emit-relocs", "Keeps the relocations in the output", emit_relocations=True),
    modelled("compress-debug-sections=", "Compresses debug sections", compress_debug=text),
    *switch("eh-frame-hdr", "no-eh-frame-hdr", "Indexes the unwind records", "eh_frame_hdr"),
    modelled(
        "build-id[=]", "Adds a note that identifies the build",
        build_id=lambda given: given.value or "default",
    ),
    modelled("build-id=none no-build-id", "Adds no build id", build_id=None),
    no_effect(
        "build-id-chunk-size-for-treehash= build-id-min-file-size-for-treehash=",
        "Tunes the hash of the build id",
    ),
    modelled("package-metadata[?]", "Adds a note about the package", package_metadata=text),
    request("discard-all x", "Leaves local symbols out of `.symtab`"),
    withdraws("X discard-locals discard-none", "discard-all")._replace(
        says="Keeps local symbols in `.symtab`. Whether it keeps temporary ones is not checked"
    ),
    request("retain-symbols-file=", "Keeps only the listed symbols in `.symtab`"),
    request("gdb-index", "Indexes the debug sections for gdb"),
    withdraws("no-gdb-index", "gdb-index"),
    request("debug-names", "Merges the indexes in `.debug_names`"),
    withdraws("no-debug-names", "debug-names"),
    request(
        "compress-sections=", "Compresses unloaded sections by name",
        matching("[^=]+=(none|zlib|zstd)(:[0-9]+)?"),
    ),
    request(
        "z:dead-reloc-in-nonalloc=", "Sets what debug sections hold for dropped code",
        matching(f"[^=]+={INTEGER}"),
    ),
    request("z:nosectionheader", "Leaves out the section headers"),
    withdraws("z:sectionheader", "z:nosectionheader"),
    request("keep-unique=", "Keeps a symbol's section from being folded"),
    modelled(
        "ignore-data-address-equality ignore-function-address-equality",
        "Lets folding give two symbols one address",
    ),
    modelled("gc-keep-exported", "Keeps all visible symbols' sections", keep_exported=True),
    modelled("force-group-allocation", "Dissolves section groups under `-r`", keep_groups=False),
    no_effect(
        "[no-]strip-discarded [no-]emit-stub-syms",
        "Chooses whether `.symtab` has labels that no source names",
    ),
    no_effect("[no-]ld-generated-unwind-info", "Chooses whether the PLT has an unwind record"),
    no_effect("[no-]ctf-variables ctf-share-types=", "Tunes CTF debug data, which is not checked"),
    no_effect(
        "ctors-in-init-array strip-lto-sections z:nounique-symbol disable-linker-version",
        "Asks for the default",
    ),
    request(
        "discard-section= no-discard-section=",
        "Drops sections by name, or undoes that. A standard section is unchecked",
        matching(_OWN_SECTION),
    ),
    unchecked("discard-sframe", "Drops the SFrame table"),
    request("relocatable-merge-sections", "Merges sections under `-r` as a final link does"),
    unchecked("no-ctors-in-init-array", "Keeps `.ctors` apart from `.init_array`"),
    unverified("z:unique-symbol", "Renames local symbols that share a name"),
    request(
        "z:common z:nocommon", "Chooses the type of COMMON symbols",
        lambda given: given.name.removeprefix("z:"),
    ),
    unchecked("strip-debug-gdb strip-debug-non-line", "Leaves out some debug sections"),
    request("separate-debug-file[=]", "Moves debug sections to another file", side_outputs=text),
    withdraws("no-separate-debug-file", "separate-debug-file"),
    unchecked("traditional-format", "Turns off the merging of strings and unwind records"),
    unchecked("embedded-relocs", "Adds a table of relocations for a program that moves itself"),
    unchecked("enable-linker-version", "Lets a script write the linker's version"),
)

_DYNAMIC = (
    modelled("I= dynamic-linker=", "Names the interpreter", interpreter=text),
    modelled("no-dynamic-linker", "Asks for no interpreter", no_interpreter=True),
    modelled("h= soname=", "Sets `DT_SONAME`", soname=text),
    modelled("rpath=", "Adds a folder for the loader to search", rpath=text),
    *switch("enable-new-dtags", "disable-new-dtags", "Uses `DT_RUNPATH`", "new_dtags"),
    *switch("E export-dynamic", "no-export-dynamic", "Exports every symbol", "export_dynamic"),
    modelled("export-dynamic-symbol=", "Exports the symbols that match", export_symbols=text),
    modelled("export-dynamic-symbol-list=", "Exports a file's list of symbols", export_lists=text),
    modelled("dynamic-list-data", "Exports every variable", export_data=True),
    modelled("dynamic-list-cpp-new", "Exports `new` and `delete`", export_symbols="_Z[nd][wal]*"),
    modelled("dynamic-list-cpp-typeinfo", "Exports C++ type data", export_symbols="_ZT[IS]*"),
    modelled("dynamic-list=", "Lists the symbols that stay preemptible", dynamic_lists=text),
    modelled("version-script=", "Gives symbols versions, or hides them", version_scripts=text),
    *switch(
        "undefined-version", "no-undefined-version",
        "Lets a version script name an undefined symbol", "undefined_version",
    ),
    modelled("default-symver", "Gives all exports a version", default_version=True),
    modelled("exclude-libs=", "Hides the symbols of these archives", exclude_libs=text),
    modelled(
        "Bsymbolic Bsymbolic-non-weak", "Binds a library's references to its own definitions",
        symbolic="all", symbolic_weak=lambda given: "weak" not in given.name,
    ),
    modelled(
        "Bsymbolic-functions Bsymbolic-non-weak-functions", "Binds only functions in that way",
        symbolic="functions", symbolic_weak=lambda given: "weak" not in given.name,
    ),
    modelled("Bno-symbolic", "Undoes `-Bsymbolic`", symbolic="none"),
    *switch("z:now", "z:lazy", "Has the loader bind every symbol at start-up", "bind_now"),
    *switch("z:notext z:textoff", "z:text", "Lets the loader patch code", "text_relocations"),
    *switch("z:copyreloc", "z:nocopyreloc", "Allows copy relocations", "copy_relocations"),
    *switch(
        "z:dynamic-undefined-weak", "z:nodynamic-undefined-weak",
        "Leaves weak undefined symbols to the loader", "dynamic_undefined_weak",
    ),
    modelled("hash-style=", "Chooses the hash tables", hash_style=only("sysv", "gnu", "both")),
    unchecked("hash-style=none", "Leaves out both tables, so that no loader can look up a symbol"),
    *switch(
        "z:pack-relative-relocs", "z:nopack-relative-relocs",
        "Packs relative relocations in `DT_RELR`", "pack_relative_relocations",
    ),
    modelled(
        "pack-dyn-relocs=none", "Packs no relocations",
        pack_relative_relocations=False, pack_for_android=False,
    ),
    modelled(
        "pack-dyn-relocs=relr", "Packs relative relocations in `DT_RELR`",
        pack_relative_relocations=True, pack_for_android=False,
    ),
    modelled("pack-dyn-relocs=android", "Uses Android's packed table", pack_for_android=True),
    modelled(
        "pack-dyn-relocs=android+relr", "Uses both packed forms",
        pack_relative_relocations=True, pack_for_android=True,
    ),
    *switch(
        "use-android-relr-tags", "no-use-android-relr-tags",
        "Uses Android's tags for `DT_RELR`", "android_relr_tags",
    ),
    modelled(
        " ".join(f"z:{word}" for word in Z_DYNAMIC_FLAGS), "Sets a bit of `DT_FLAGS_1`",
        dynamic_flags=lambda given: given.name.removeprefix("z:"),
    ),
    no_effect("z:[no]combreloc", "Chooses whether dynamic relocations are sorted"),
    no_effect("hash-size= hash-bucket-empty-fraction=", "Tunes the size of hash tables"),
    no_effect("z:nounique z:nomark-plt", "Asks for the default"),
    request("apply-dynamic-relocs", "Also stores the addends of relative relocations"),
    withdraws("no-apply-dynamic-relocs", "apply-dynamic-relocs"),
    request("filter= F=", "Makes the library a filter for another"),
    request("auxiliary= f=", "Makes it a filter for a library that may be absent"),
    request("audit=", "Names a library that audits the loader"),
    request("depaudit= P=", "Names an auditor for the output's dependencies"),
    request("z:rodynamic", "Makes the dynamic section read-only"),
    unchecked("default-imported-symver", "Gives unversioned imports a version"),
    unchecked("version-exports-section=", "Takes the exports from the section `.exports`"),
    unchecked("z:unique Bgroup", "Sets a flag that glibc does not read"),
    request("spare-dynamic-tags=", "Leaves room in the dynamic section", matching(INTEGER)),
    modelled(
        "z:rel z:rela", "Chooses the form of dynamic relocations. Only the CPU's own is checked"
    ),
    unchecked("z:ifunc-noplt", "Leaves calls of IFUNCs for the loader to patch"),
    modelled("z:noextern-protected-data", "Binds protected variables, as the model always does"),
    unchecked("z:mark-plt", "Describes the PLT in dynamic tags"),
    unverified("[no-]gnu-tls-tag [no-]gnu2-tls-tag", "Chooses whether TLS needs a glibc version"),
)

_LAYOUT = (
    modelled("T= script=", "Reads a linker script", Step.SCRIPT),
    modelled("image-base=", "Sets the address of the first segment", image_base=number),
    modelled("Ttext-segment=", "Does the same, in hexadecimal", image_base=address),
    modelled(
        "section-start= Ttext= Tdata= Tbss=", "Sets a section's address",
        section_starts=section_start,
    ),
    modelled("z:max-page-size=", "Aligns segments for pages of this size", max_page_size=number),
    *switch("z:relro", "z:norelro", "Makes tables read-only once they are relocated", "relro"),
    modelled(
        "z:execstack z:noexecstack", "Says whether the stack is executable",
        executable_stack=lambda given: given.name == "z:execstack", requests=("z:nognustack", None),
    ),
    request("z:execstack-if-needed", "Makes it executable if an object asks"),
    request("z:nognustack", "Leaves out `PT_GNU_STACK`", executable_stack=None),
    request("z:wxneeded", "Adds OpenBSD's mark for writable code"),
    request("z:nobtcfi", "Adds OpenBSD's mark for code without landing pads"),
    request("spare-program-headers=", "Leaves room for more program headers", matching(INTEGER)),
    request("execute-only", "Makes code unreadable"),
    withdraws("no-execute-only", "execute-only"),
    request("symbol-ordering-file=", "Orders sections by the symbols that a file lists"),
    request(
        "shuffle-sections[?] reverse-sections", "Shuffles sections, constructors included",
        lambda given: "*=-1" if given.name == "reverse-sections" else text(given),
    ),
    modelled(
        "sort-section=", "Sorts the sections that a script's patterns match",
        sort_section=one_of("name", "alignment", "none"),
    ),
    layout("randomize-section-padding=", "Puts random padding between sections"),
    modelled("z:stack-size=", "Sets the size of the stack", stack_size=number),
    modelled("z:separate-code", "Keeps data out of executable pages", layout_options=typed),
    no_effect(
        "sort-common[=] sort_common", "Sorts COMMON symbols by alignment, or is ignored",
        sort_common=only("descending", "ascending"),
    ),
    layout(
        "z:noseparate-code z:separate-loadable-segments [no-]rosegment rosegment-gap="
        " z:common-page-size= z:[no]lrodata-after-bss z:[no]text-unlikely-segment [no-]xosegment",
        "Chooses how sections are divided into segments",
    ),
    layout(
        "z:[no]keep-text-section-prefix z:[no]keep-data-section-prefix [no-]text-reorder",
        "Chooses how hot and cold sections are grouped",
    ),
    layout(
        "call-graph-ordering-file= call-graph-profile-sort[=] bp-compression-sort="
        " bp-compression-sort-startup-functions bp-startup-sort= irpgo-profile=",
        "Orders sections by a heuristic, for speed or size",
    ),
    no_effect(
        "no-call-graph-profile-sort",
        "Asks for the default, or for input order",
    ),
    modelled("dT= default-script=", "Reads a script if there is no `-T`", default_script=text),
    unchecked("c= mri-script=", "Reads a script in MRI's language"),
    modelled("n nmagic", "Does not align segments to pages", magic="unpaged", static=True),
    modelled("N omagic", "Does the same, and makes code writable", magic="writable", static=True),
    modelled("no-omagic no-nmagic", "Undoes `-N` and `-n`", magic="paged"),
    modelled(
        "orphan-handling=", "Says what to do with sections that a script does not place",
        orphan_handling=only("place", "warn", "error", "discard"),
    ),
    modelled(
        "enable-non-contiguous-regions", "Lets sections spill into a later region",
        non_contiguous_regions=True,
    ),
    *switch("check-sections", "no-check-sections", "Refuses an overlap", "check_sections"),
    unchecked("section-ordering-file=", "Orders sections as a file lists them"),
    request("section-order=", "Gives the order and addresses of output sections", section_order),
    request("unique[?]", "Gives input sections output sections of their own"),
    unchecked("split-by-file[=] split-by-reloc[=]", "Splits large output sections"),
    unchecked("Trodata-segment= Tldata-segment=", "Sets the address of a later segment"),
    request(
        "physical-image-base=", "Sets the physical address of the first segment", matching(INTEGER)
    ),
    request("section-align=", "Sets a section's alignment", section_alignment),
    no_effect("filler=", "Fills the file first, so as to show any byte that is never written"),
)

_CODE = (
    *switch("relax", "no-relax", "Lets the linker rewrite instructions", "relax"),
    *switch(
        "branch-to-branch", "no-branch-to-branch",
        "Lets a branch to a jump go straight to the last target", "branch_to_branch",
    ),
    modelled(
        "O= optimize=", "Spends more time on a smaller output. `-O2` allows `--branch-to-branch`",
        optimisation=lambda given: int(given.value) if text(given).isdecimal() else 0,
    ),
    request("no-relax-gp", "Keeps RISC-V code from reaching data through `gp`"),
    withdraws("relax-gp", "no-relax-gp", layout_options=typed),
    layout("pic-veneer stub-group-size=", "Chooses the form and the places of thunks"),
    layout("z:ibtplt", "Starts PLT entries with `endbr`"),
    no_effect("no-optimize-bb-jumps", "Asks for the default"),
    request(
        "fix-cortex-a53-843419[=]", "Avoids a sequence that Cortex-A53 gets wrong",
        layout_options="--fix-cortex-a53-843419",
    ),
    withdraws("no-fix-cortex-a53-843419", "fix-cortex-a53-843419"),
    request("fix-cortex-a53-835769", "Avoids another sequence that Cortex-A53 gets wrong"),
    withdraws("no-fix-cortex-a53-835769", "fix-cortex-a53-835769"),
    request(
        "z:call-nop=", "Chooses the byte that pads a relaxed call",
        matching("prefix-(addr|0x67|103)|(pre|suf)fix-(nop|0x90|144)"),
    ),
    request(
        "split-stack-adjust-size=", "Sets the room that a split stack leaves for ordinary code",
        matching(INTEGER),
    ),
    unchecked("optimize-bb-jumps", "Deletes jumps to the next section"),
    request("z:retpolineplt", "Makes each indirect jump of an x86 PLT a retpoline"),
    request("z:rewrite-endbr", "Removes `endbr64` from functions whose address is not taken"),
    withdraws("z:norewrite-endbr", "z:rewrite-endbr"),
    no_effect(
        "[no-]toc-optimize [no-]toc-sort [no-]pcrel-optimize power10-stubs[=] no-power10-stubs"
        " plt-align[=] [no-]plt-localentry [no-]plt-static-chain [no-]plt-thread-safe secure-plt"
        " [no-]stub-group-multi [no-]tls-optimize [no-]tls-get-addr-optimize mips-got-size="
        " z:hazardplt",
        "Is for PowerPC or MIPS only",
    ),
)

_ARM = (
    modelled(
        "target1-abs target1-rel target2=", "Says what `R_ARM_TARGET1` or `2` stands for",
        cpu_options=typed,
    ),
    unchecked("thumb-entry=", "Names an entry point in Thumb code"),
    modelled("use-blx fix-v4bx", "Says that the CPU has BLX, or lacks BX", cpu_options=typed),
    unchecked("fix-v4bx-interworking", "Replaces BX with a branch to a veneer"),
    request("fix-cortex-a8", "Avoids a branch that Cortex-A8 gets wrong", layout_options=typed),
    withdraws("no-fix-cortex-a8", "fix-cortex-a8"),
    no_effect("no-fix-arm1176", "Leaves a CPU's erratum alone"),
    unchecked(
        "fix-arm1176 vfp11-denorm-fix= fix-stm32l4xx-629360[=]",
        "Avoids a sequence that one CPU gets wrong",
    ),
    modelled("cmse-implib", "Makes secure gateway veneers", secure_gateways=True),
    request("in-implib=", "Keeps the veneers at the addresses that an import library gives"),
    request("out-implib=", "Writes an import library", side_outputs=text),
    layout("[no-]long-plt", "Chooses the length of PLT entries"),
    layout("[no-]merge-exidx-entries", "Chooses whether equal unwind entries are merged"),
    no_effect("no-enum-size-warning no-wchar-size-warning", "Silences a warning"),
    no_effect("p no-pipeline-knowledge", "Is ignored"),
)

_PROTECTIONS = (
    modelled("z:ibt z:force-ibt", "Claims IBT, whatever the objects say", forced_features="IBT"),
    modelled("z:shstk", "Claims a shadow stack likewise", forced_features="SHSTK"),
    modelled("z:force-bti", "Claims BTI likewise", forced_features="BTI"),
    modelled("z:x86-64-baseline", "Marks the output as needing x86-64", isa_level=1),
    modelled(
        "z:x86-64-v2 z:x86-64-v3 z:x86-64-v4", "Marks the output as needing a later level",
        isa_level=lambda given: int(given.name[-1]),
    ),
    request("error-execstack", "Makes the warning about an executable stack an error"),
    withdraws("no-error-execstack", "error-execstack"),
    request("error-rwx-segments", "Makes the warning about writable code an error"),
    withdraws("no-error-rwx-segments", "error-rwx-segments"),
    no_effect("z:nomemory-seal", "Asks for the default"),
    modelled("z:lam-u48", "Claims that pointers may hold tags", forced_features="LAM_U48"),
    modelled("z:lam-u57", "Claims that for shorter tags", forced_features="LAM_U57"),
    modelled(
        "z:gcs= z:zicfiss=", "Claims or denies a shadow stack",
        protections=keyword("always", "never", "implicit"),
    ),
    modelled(
        "z:zicfilp=", "Claims or denies landing pads",
        protections=keyword("unlabeled", "func-sig", "never", "implicit"),
    ),
    modelled(
        "z:indirect-extern-access", "Marks the output as doing without copy relocations",
        protections=("indirect-extern-access", "always"), copy_relocations=False,
    ),
    modelled(
        "z:noindirect-extern-access", "Takes that mark away",
        protections=("indirect-extern-access", "never"),
    ),
    modelled(
        "z:cet-report= z:lam-report= z:lam-u48-report= z:lam-u57-report= z:bti-report[=]"
        " z:gcs-report[=] z:zicfilp-unlabeled-report= z:zicfilp-func-sig-report= z:zicfiss-report="
        " z:gcs-report-dynamic[=] z:pauth-report= z:execute-only-report=",
        "With `error`, refuses an input that lacks the protection",
        protections=keyword("warning", "none", "error"),
    ),
    request("z:pac-plt", "Authenticates the addresses that the PLT loads"),
    withdraws("z:nopac-plt", "z:pac-plt"),
    unchecked("z:memory-seal", "Asks the loader to seal the mappings"),
    modelled(
        "android-memtag-mode=", "Asks Android's loader to check memory tags",
        memory_tagging=one_of("none", "async", "sync"),
    ),
    *switch("android-memtag-heap", "no-android-memtag-heap", "Tags the heap", "tag_heap"),
    *switch("android-memtag-stack", "no-android-memtag-stack", "Tags the stack", "tag_stack"),
)

_LTO = (
    modelled("plugin=", "Loads gcc's or LLVM's plugin. Any other is unchecked", fat_lto=compiler),
    no_effect("plugin-opt=", "Passes an option to the compiler, whose objects are then judged"),
    no_effect("lto=", "Chooses full or thin LTO", lto_mode=only("default", "full", "thin")),
    no_effect(
        "lto-O* lto-CGO* lto-aa-pipeline= lto-newpm-passes= lto-partitions= mllvm="
        " [no-]lto-basic-block-address-map lto-basic-block-sections= lto-cs-profile-file="
        " [no-]lto-unique-basic-block-section-names lto-cs-profile-generate lto-sample-profile="
        " [no-]lto-legacy-pass-manager no-legacy-pass-manager lto-pseudo-probe-for-profiling="
        " lto-known-safe-vtables= [no-]lto-validate-all-vtables-have-type-infos"
        " [no-]lto-whole-program-visibility load-pass-plugin= disable-verify",
        "Tunes the compiler that LTO runs",
    ),
    no_effect(
        "thinlto-jobs= thinlto-cache-policy= thinlto-distributor= thinlto-distributor-arg="
        " thinlto-remote-compiler= thinlto-remote-compiler-arg="
        " thinlto-remote-compiler-prepend-arg= thinlto-object-suffix-replace="
        " thinlto-prefix-replace=",
        "Says how and where LTO's compiler runs",
    ),
    no_effect(
        "save-temps[=] plugin-save-temps lto-debug-pass-manager [no-]lto-pgo-warn-mismatch"
        " opt-remarks-format= opt-remarks-passes= opt-remarks-hotness-threshold="
        " opt-remarks-with-hotness thinlto-emit-imports-files thinlto-emit-index-files",
        "Has LTO's compiler report more, or keep its files",
    ),
    no_effect(
        "lto-obj-path= thinlto-cache-dir= opt-remarks-filename=", "Names a path for LTO to write",
        side_outputs=text,
    ),
    no_effect("no-fat-lto-objects", "Asks for the default"),
    modelled("fat-lto-objects", "Uses the bitcode of objects that also have code", fat_lto="llvm"),
    unchecked(
        "lto-emit-asm lto-emit-llvm thinlto-index-only[=] thinlto-single-module="
        " plugin-opt=emit-asm plugin-opt=emit-llvm plugin-opt=thinlto-index-only"
        " plugin-opt=disable-output",
        "Stops before the link",
    ),
)

_REPORTS = (
    no_effect("M print-map", "Prints a map of the link", map_path="-"),
    no_effect("Map=", "Writes that map to a file", map_path=text, side_outputs=text),
    no_effect(
        "dependency-file=", "Writes a rule for `make`", dependency_file=text, side_outputs=text
    ),
    no_effect("y= trace-symbol=", "Prints the files that mention a symbol", trace_symbols=text),
    *switch("fatal-warnings", "no-fatal-warnings", "Makes each warning an error", "fatal_warnings"),
    *switch(
        "warn-common", "no-warn-common", "Warns if a COMMON symbol has another definition",
        "warn_common",
    ),
    no_effect(
        "why-extract= print-archive-stats= print-symbol-order= print-symbol-counts= reproduce="
        " time-trace[=] time-trace-file= print-gc-sections[=] stats[=]",
        "Prints a report, or writes one to a file", side_outputs=text,
    ),
    no_effect(
        "t trace verbose[=] dll-verbose debug= no-stats perf [no-]cref no-print-gc-sections"
        " [no-]print-icf-sections [no-]print-map-discarded [no-]print-map-locals repro"
        " print-memory-usage print-dependencies why-live= time-trace-granularity="
        " verbose-bp-section-orderer z:report-relative-reloc z:isa-level-report=",
        "Chooses what is reported",
    ),
    no_effect(
        "w no-warnings warn-once [no-]warn-execstack warn-execstack-objects"
        " [no-]warn-rwx-segments warn-textrel [no-]warn-shared-textrel [no-]warn-ifunc-textrel"
        " [no-]warn-backrefs warn-backrefs-exclude= [no-]warn-constructors warn-multiple-gp"
        " warn-section-align warn-alternate-em [no-]warn-search-mismatch [no-]warn-drop-version"
        " [no-]warn-symbol-ordering [no-]detect-odr-violations"
        " enable-non-contiguous-regions-warnings",
        "Chooses which warnings are given",
    ),
    no_effect(
        "demangle[=] no-demangle color-diagnostics[=] no-color-diagnostics vs-diagnostics"
        " error-limit=",
        "Chooses the form of messages",
    ),
    no_effect("error-handling-script=", "Names a program to run on an error", side_outputs=text),
    no_effect(
        "threads[?] no-threads thread-count= thread-count-initial= thread-count-middle="
        " thread-count-final= [no-]fork [no-]detach [no-]quick-exit no-keep-memory"
        " reduce-memory-overheads max-cache-size= [no-]keep-files-mapped [no-]map-whole-files"
        " [no-]mmap-output-file [no-]posix-fallocate preread-archive-symbols"
        " [no-]check-dynamic-relocations",
        "Chooses how the linker uses threads, memory and files",
    ),
    no_effect(
        "g Qy qmagic assert= flto[=] flto-partition= fuse-ld= nodefaultlibs z:buildd",
        "Is accepted and ignored",
    ),
)
# fmt: on

TOPICS: dict[str, tuple[Row, ...]] = {
    "The kind of output": _OUTPUT,
    "Inputs": _INPUTS,
    "Symbol resolution": _RESOLUTION,
    "What is kept": _CONTENTS,
    "Dynamic linking": _DYNAMIC,
    "Layout": _LAYOUT,
    "Code": _CODE,
    "32-bit Arm": _ARM,
    "Protections": _PROTECTIONS,
    "Link-time optimisation": _LTO,
    "Reports, and the linker's own work": _REPORTS,
}
