format: 1
linker: mold
tried: ["1.10", "2.40", "2.42"]
faults:
  - reason: >
      A weak definition is chosen over a COMMON symbol, and is even taken from an archive for it.
      The gABI asks for the reverse.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      common/after-weak:
        - "resolution.common-beats-weak: main.o:.text+...level...(R_X86_64_...)"
        - "load.behaviour: app exited with 16"
      common/before-weak:
        - "resolution.common-beats-weak: main.o:.text+...level...(R_X86_64_...)"
        - "load.behaviour: app exited with 16"
      common/member-does-not-replace+weak:
        - "archive.needed-member: main.o:.text+... was_taken...(R_X86_64_...) | also at main.o:.text+..."
        - "archive.weak-takes-nothing: libpart.a(part.o) was taken, but nothing needs it"
        - "load.behaviour: app exited with 1"

  - reason: >
      Of several COMMON symbols with one name, the first gives the size and the alignment.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      common/largest-comes-last:
        - "resolution.common-largest: COMMON buffer in main.o (256 bytes at 0x...) runs past its segment's end"
        - "table.symbols: app has a symbol buffer with size 4, not 256"
        - "load.behaviour: app exited with 1"
      common/strictest-alignment:
        - "resolution.common-alignment: COMMON page in loose.o is at 0x..., which is no multiple of 4096"
        - "load.behaviour: app exited with 1"

  - reason: >
      A COMMON variable gives way to a smaller one in a library, and the program writes past its
      end.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      common/smaller-in-library+initialised:
        - "resolution.object-beats-library: app: COMMON slots in main.o (16777216 bytes at 0x...) runs past its segment's end"
        - "export.attributes: app: the export slots has size 4, not 16777216"
        - "load.behaviour: app died of SIGSEGV"
      common/smaller-in-library+zeroed:
        - "resolution.object-beats-library: app: COMMON slots in main.o (16777216 bytes at 0x...) runs past its segment's end"
        - "export.attributes: app: the export slots has size 4, not 16777216"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A COMMON variable that a library also defines is exported as a weak symbol.
    versions: ">=2.40, <=2.42"
    arch: x86_64
    cases:
      common/smaller-in-library+*:
        - "export.attributes: app: the export slots has binding WEAK, not GLOBAL"

  - reason: >
      `-r` turns a COMMON symbol into an absolute one, whose value is its alignment.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      partial/keeps+common:
        - "partial.keeps-meaning: both.o: level is no longer COMMON"

  - reason: >
      `-r` clears `SHF_GNU_RETAIN`, so a later link with `--gc-sections` drops the section.
    versions: ">=2.40, <=2.42"
    arch: x86_64
    cases:
      partial/retained:
        - "partial.keeps-meaning: both.o: kept.o:.rodata.kept has lost SHF_GNU_RETAIN"
        - "layout.contents: app does not contain 'nothing refers to this'"

  - reason: >
      After `-r`, relocations into merged string sections lead to other strings.
    versions: "1.10"
    arch: x86_64
    cases:
      partial/debug-strings:
        - "partial.keeps-meaning: ...o:.debug_...+... .debug_line_str+... (R_X86_64_32) | and ... more like it"

  - reason: >
      Two strong definitions are accepted under `--gc-sections`.
    versions: "1.10"
    arch: x86_64
    cases:
      resolution/duplicates+gc-unused:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol level: defined in one.o and in two.o"
      resolution/duplicates+gc-used:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol level: defined in one.o and in two.o"

  - reason: >
      Two strong definitions are accepted under `-r`.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      resolution/duplicates+partial:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol level: defined in one.o and in two.o"

  - reason: >
      `--gc-sections` drops the section that a `--defsym` name stands for, and the name becomes
      zero.
    versions: "1.10"
    arch: x86_64
    cases:
      resolution/defsym-alias+collected:
        - "gc.keeps-reachable: table.o:.data (4 bytes) is not in the output"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A weak reference that a library serves at link time is imported as a strong one, so the
      program no longer starts where the library lacks the name.
    versions: "1.10"
    arch: x86_64
    cases:
      exports/weak-import+function:
        - "import.weak-stays-weak: libuse.so: extra is imported strongly, though every reference to it is weak"
        - "load.behaviour: app was refused by the loader | stderr: ./app: symbol lookup error: ./libuse.so: undefined symbol: extra"
      exports/weak-import+variable:
        - "import.weak-stays-weak: libuse.so: extra is imported strongly, though every reference to it is weak"
        - "load.behaviour: app was refused by the loader | stderr: ./app: symbol lookup error: ./libuse.so: undefined symbol: extra"
      loader/musl-binds-at-start:
        - "import.weak-stays-weak: libparts.so: __cxa_finalize is imported strongly, though every reference to it is weak"
        - "import.weak-stays-weak: app: __cxa_finalize is imported strongly, though every reference to it is weak"
      loader/musl-init-order:
        - "import.weak-stays-weak: libbase.so: __cxa_finalize is imported strongly, though every reference to it is weak"
        - "import.weak-stays-weak: libtop.so: __cxa_finalize is imported strongly, though every reference to it is weak"
        - "import.weak-stays-weak: app: __cxa_finalize is imported strongly, though every reference to it is weak"
      loader/weak-import-gone:
        - "import.weak-stays-weak: app: optional is imported strongly, though every reference to it is weak"
        - "load.behaviour: app was refused by the loader | stderr: ./app: symbol lookup error: ./app: undefined symbol: optional"
        - "load.behaviour: the moment `enter main` was not seen"
      pages/musl-code-stays-shared:
        - "import.weak-stays-weak: libgreet.so: __cxa_finalize is imported strongly, though every reference to it is weak"
        - "import.weak-stays-weak: app: __cxa_finalize is imported strongly, though every reference to it is weak"

  - reason: >
      In a library, the names that `--dynamic-list` lists cannot be preempted.
    versions: "1.10"
    arch: x86_64
    cases:
      exports/dynamic-list-in-library+function:
        - "export.preemptible: libreport.so: lib.o:.text+... hook...(R_X86_64_PLT32)"
        - "load.behaviour: app exited with 12"
      exports/dynamic-list-in-library+variable:
        - "export.preemptible: libreport.so: lib.o:.text+... hook...(R_X86_64_REX_GOTPCRELX)"
        - "load.behaviour: app exited with 12"

  - reason: >
      `--no-allow-shlib-undefined` is accepted and has no effect.
    versions: "1.10"
    arch: x86_64
    cases:
      exports/unmet-in-library+forbidden:
        - "library.undefined-in-library: the link should have been refused: undefined symbol missing, used by libpart.so"

  - reason: >
      `--no-allow-shlib-undefined` lets a hidden definition pass for a library's reference. The
      loader then fails to find it.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      visibility/hidden-does-not-serve-library:
        - "library.undefined-in-library: the link should have been refused: undefined symbol callback, used by libenter.so: main.o defines it, but it is not exported"

  - reason: >
      A library may call a hidden function that nothing defines.
    versions: ">=2.40, <=2.42"
    arch: x86_64
    cases:
      visibility/hidden-reference-left-open:
        - "visibility.hidden-is-defined-here: the link should have been refused: undefined hidden symbol detail, used by lib.o"

  - reason: >
      The PLT entry that stands for a library's IFUNC is exported as an IFUNC itself. The loader
      calls it as a resolver, and takes the function's result for its address.
    versions: "1.10"
    arch: x86_64
    cases:
      dlopen/finds-canonical-address+ifunc:
        - "relocation.one-address: app: the dynamic symbol work calls its PLT entry an IFUNC resolver"
        - "load.behaviour: app exited with 1"
      reach/library-function+address+fixed+ifunc:
        - "relocation.one-address: app: the dynamic symbol one calls its PLT entry an IFUNC resolver | and 2 more like it"
      reach/one-address+immediate+fixed+ifunc:
        - "relocation.one-address: app: the dynamic symbol one calls its PLT entry an IFUNC resolver"

  - reason: >
      In a program that is not a PIE, code takes an IFUNC's PLT entry for its address, while data
      and the GOT get the resolver's result.
    versions: "1.10"
    arch: x86_64
    compiler: gcc
    cases:
      ifunc/one-address+got-slot:
        - "relocation.one-address: app: work has 2 addresses"
        - "load.behaviour: app exited with 1"
      ifunc/one-address+variable:
        - "relocation.one-address: app: work has 2 addresses"
        - "load.behaviour: app exited with 1"
      ifunc/static-program:
        - "relocation.one-address: work has 2 addresses"
        - "load.behaviour: app exited with 1"

  - reason: >
      An IFUNC's address in the code of a static program gets an IRELATIVE record, which writes to
      read-only memory.
    versions: "1.10"
    arch: x86_64
    compiler: clang
    cases:
      ifunc/static-program:
        - "relocation.ifunc: the record at 0x... in __rela_iplt_start..__rela_iplt_end (0x.....0x...) is no sound IRELATIVE"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A library's pointers to its own exported IFUNC are bound within it, though its calls can be
      preempted.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      reach/own-ifunc+pointer+shared+global:
        - "export.preemptible: libuse.so: use.o:.data+... one...(R_X86_64_64) | also at use.o:.data+..., use.o:.data.rel.ro+..."
        - "load.behaviour: app exited with 27"

  - reason: >
      A library's calls and GOT loads of its own exported IFUNC are bound within it, so it cannot be
      preempted.
    versions: ">=2.40, <=2.42"
    arch: x86_64
    cases:
      reach/one-address+immediate+fixed+ifunc:
        - "export.preemptible: libother.so: other.o:.text+... one...(R_X86_64_GOTPCREL)"
        - "load.behaviour: app exited with 1"
      reach/one-address+pointer+fixed+ifunc:
        - "export.preemptible: libother.so: other.o:.text+... one...(R_X86_64_GOTPCREL)"
      reach/one-address+pointer+pie+ifunc:
        - "export.preemptible: libother.so: other.o:.text+... one...(R_X86_64_GOTPCREL)"
      reach/own-ifunc+call+shared+global:
        - "export.preemptible: libuse.so: use.o:.text+... one...(R_X86_64_PLT32)"
        - "export.preemptible: libuse.so: use.o:.text+... two...(R_X86_64_GOTPCRELX)"
        - "export.preemptible: libuse.so: use.o:.text+... three...(R_X86_64_REX_GOTPCRELX)"
        - "load.behaviour: app exited with 27"

  - reason: >
      An IFUNC that a program exports and does not use itself is exported at a PLT entry that does
      not exist.
    versions: "2.40"
    arch: x86_64
    cases:
      ifunc/exported-by-program+unused:
        - "relocation.ifunc: app: the IFUNC work is exported as a plain function at 0x..., which does not lead to its choice"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A program may fix the address of a library's protected function at its own PLT entry. The
      library keeps using the real one, and the two compare unequal.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      reach/refused-protected+function+absolute:
        - "visibility.protected: the link should have been refused: use.o:.text: R_X86_64_32 against one in libother.so would give a protected symbol a second address"

  - reason: >
      A local-exec access to a library's thread-local variable is accepted, and reads other
      memory.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      reach/refused-local-exec+from-program:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_X86_64_TPOFF32 against one in libother.so cannot be made right at load time; recompile with -fPIC"

  - reason: >
      A GOT load with an addend, which reads half of a slot, is refused.
    versions: "1.10"
    arch: x86_64
    compiler: gcc
    cases:
      relocations/relaxed-forms+upper-half+pie:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: fatal: main.o:(.text): bad r_addend for R_X86_64_GOTPCRELX"

  - reason: >
      `R_X86_64_GOT32` is refused as out of range, as the linker's own layout makes the slot's
      offset negative.
    versions: ">=2.40, <=2.42"
    arch: x86_64
    cases:
      reach/own-variable+large-got+*:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: use.o:(.text): relocation R_X86_64_GOT32 against two out of range: -... is not in [0, 4294967296)"

  - reason: >
      Packed relative relocations come without a demand for `GLIBC_ABI_DT_RELR`, so glibc refuses
      the program.
    versions: "1.10"
    arch: x86_64
    cases:
      relocations/packed:
        - "version.import: there is a DT_RELR, but GLIBC_ABI_DT_RELR is not demanded"
        - "load.behaviour: app was refused by the loader | stderr: ./app: error while loading shared libraries: ./app: DT_RELR without GLIBC_ABI_DT_RELR dependency"

  - reason: >
      A function that survives folding does not take the strictest alignment of its copies.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      icf/alignment:
        - "layout.alignment: twins.o:.text.strict is at 0x..., which is no multiple of 64"
        - "load.behaviour: app exited with 1"

  - reason: >
      Calls to two equal functions are folded into one, though a program may preempt just one of
      them.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      icf/preemptible-callees:
        - "icf.folds-equals: libtwins.so: lib.o:.text.second+... y...(R_X86_64_PLT32)"
        - "load.behaviour: app exited with 44"

  - reason: >
      With `.tbss` and a strictly aligned constant, RELRO covers unmapped memory, for which the
      loader refuses the program.
    versions: "1.10"
    arch: x86_64
    cases:
      segments/relro-leaves-the-rest+after-tbss:
        - "structure.relro: RELRO covers 0x..., which is not mapped"
        - "load.behaviour: app was refused by the loader | stderr: ./app: error while loading shared libraries: cannot apply additional memory protection after relocation: Cannot allocate memory"

  - reason: >
      Under `-z separate-loadable-segments`, RELRO does not end on a page boundary, and its last
      page stays writable.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      segments/relro-protects+separate-segments:
        - "structure.relro: main.o:.data.rel.ro... at 0x... stays writable after relocation | and 1 more like it"
        - "load.behaviour: app exited with 1"

  - reason: >
      A shared library that is given under `-static` is accepted, and the program crashes.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      search/static-refuses-library+by-path:
        - "link.static-takes-no-library: the link should have been refused: libpick.so is a shared library, which a static link cannot use"

  - reason: >
      `--pop-state` does not wholly undo `-Bstatic`. A later library is used, but the program has
      no dynamic section and crashes.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      search/which-file+state-popped:
        - "structure.dynamic: app: there is no PT_DYNAMIC"
        - "plt.call: app: main.o:.text+... pick...(R_X86_64_PLT32)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      After `--pop-state` has undone `-Bstatic`, the program still gets no interpreter.
    versions: "2.40"
    arch: x86_64
    cases:
      search/which-file+state-popped:
        - "structure.interpreter: app: there is no PT_INTERP, though ... was asked for"

  - reason: >
      A hidden weak reference is refused, and not left at zero, if a shared library defines the
      name.
    versions: "1.10"
    arch: x86_64
    cases:
      visibility/weak-hidden-ignores-library:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: undefined symbol: level >>> referenced by main.c"

  - reason: >
      An object that ends inside its header aborts the linker.
    versions: "1.10"
    arch: x86_64
    cases:
      search/damaged-input+object:
        - "link.ends-cleanly: the linker died of SIGABRT"

  - reason: >
      In a version script, a pattern beats an exact name that comes after it.
    versions: "1.10"
    arch: x86_64
    cases:
      versions/precedence+exact-after-pattern:
        - "version.script: api_seek@@V1 is exported, and should be api_seek@@V2"
        - "export.defined: libapi.so exports api_seek@@V1, not api_seek@@V2"
      versions/precedence+exact-local:
        - "version.script: api_seek@@V1 is exported, though the link makes it local"
        - "export.defined: libapi.so exports api_seek@@V1"

  - reason: >
      An `extern "C++"` block under `local:` hides nothing.
    versions: "1.10"
    arch: x86_64
    cases:
      versions/cxx-names+local:
        - "version.script: _ZN5inner4stepEi is exported, though the link makes it local"
        - "export.defined: libapi.so exports _ZN5inner4stepEi"

  - reason: >
      `local: *` in a version script hides a name that is defined as `name@@`.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      versions/base-version:
        - "export.defined: dev_open is not exported"
        - "export.defined: libapi.so does not export dev_open"

  - reason: >
      `f@@V` and `f@V` may both be defined.
    versions: ">=1.10, <=2.40"
    arch: x86_64
    cases:
      versions/defined-twice+default-and-plain:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol calc: defined in a.o and in b.o"

  - reason: >
      `--defsym` with a symbol and an offset crashes the linker.
    versions: "1.10"
    arch: x86_64
    cases:
      resolution/defsym-offset+after:
        - "link.ends-cleanly: the linker died of SIGSEGV"
      resolution/defsym-offset+before:
        - "link.ends-cleanly: the linker died of SIGSEGV"

  - reason: >
      Constant and writable sections of one name go to two output sections, and `__start_x` and
      `__stop_x` enclose only one of them.
    versions: "1.10"
    arch: x86_64
    cases:
      start-stop/constant-and-writable:
        - "layout.start-stop: in the set parts, something else lies between constant.o:parts and writable.o:parts"
        - "load.behaviour: app exited with 2"

  - reason: >
      A GOT load is relaxed though the variable is more than 2 GiB away, and the link is then
      refused. With --no-relax it works.
    versions: "1.10"
    arch: x86_64
    cases:
      relocations/relaxation-out-of-reach:
        - "relocation.relaxation: app was refused, though with --no-relax it is linked rightly"

  - reason: >
      CREL sections are passed over in silence, so no relocation of the object is applied.
    versions: "1.10"
    arch: x86_64
    cases:
      relocations/compact:
        - "relocation.value: main.o:.text+...(R_X86_64_PLT32)"
        - "layout.contents: no place in the output holds main.o:.data with its relocations right"
        - "unwind.frames: no FDE describes main in main.o at 0x... | and 1 more like it"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      An archive that is named twice under `--whole-archive` is linked once, so its duplicate
      symbols are not reported.
    versions: "1.10"
    arch: x86_64
    cases:
      archives/whole-archive-twice:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol level: defined in libpart.a(part.o) and in libpart.a(part.o)"

  - reason: >
      Where a TLS descriptor becomes an initial-exec load, the distance to the GOT slot is counted
      from the wrong instruction, unless all those before it were deleted.
    versions: ">=2.40, <=2.42"
    arch: riscv64
    cases:
      riscv64/tls-descriptor+imported:
        - "relocation.tls: app: main.o:.text+...(R_RISCV_TLSDESC_HI20)"
        - "load.behaviour: app ..."

  - reason: >
      A note that claims IBT or a shadow stack has no PT_GNU_PROPERTY, which is where Linux and
      Android look for properties.
    versions: "1.10"
    arch: x86_64
    cases:
      segments/properties+all-protected:
        - "structure.properties: there are GNU properties, but no PT_GNU_PROPERTY"
      segments/properties+forced:
        - "structure.properties: there are GNU properties, but no PT_GNU_PROPERTY"
      plt/branch-tracking+lazy+fixed:
        - "structure.properties: libparts.so: there are GNU properties, but no PT_GNU_PROPERTY"
        - "structure.properties: app: there are GNU properties, but no PT_GNU_PROPERTY"
      plt/branch-tracking+lazy+pie:
        - "structure.properties: libparts.so: there are GNU properties, but no PT_GNU_PROPERTY"
        - "structure.properties: app: there are GNU properties, but no PT_GNU_PROPERTY"
      plt/branch-tracking+now+fixed:
        - "structure.properties: libparts.so: there are GNU properties, but no PT_GNU_PROPERTY"
        - "structure.properties: app: there are GNU properties, but no PT_GNU_PROPERTY"
      plt/branch-tracking+now+pie:
        - "structure.properties: libparts.so: there are GNU properties, but no PT_GNU_PROPERTY"
        - "structure.properties: app: there are GNU properties, but no PT_GNU_PROPERTY"

  - reason: >
      The linker dies of SIGSEGV if `-Ttext` puts the code at the default image base.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      exemptions/text-at-base:
        - "link.ends-cleanly: the linker died of SIGSEGV"

  - reason: >
      LTO removes a definition that only `-u` or `-e` names.
    versions: "1.10"
    arch: x86_64
    cases:
      lto/asked-for+*+undefined:
        - "lto.visible: the compiler was told that only IR uses asked in main.o..."
      lto/entry+*:
        - "lto.visible: the compiler was told that only IR uses begin in begin.o..."
        - "load.behaviour: app died of..."

  - reason: >
      Two strong definitions in LTO objects are accepted.
    versions: "1.10"
    arch: x86_64
    cases:
      lto/duplicate+*:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol level..."

  - reason: >
      A name that an LTO object gives a hidden version is exported with that version in its name as well.
    versions: "1.10"
    arch: x86_64
    cases:
      lto/symver:
        - "export.defined: libapi.so: level@V1 is not exported"

  - reason: >
      Under `-r`, LTO removes the global definitions that nothing in the partial link uses.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      lto/partial-link:
        - "lto.visible: the compiler was told that only IR uses level in level.o... | and 1 more like it"

  - reason: >
      LTO removes a function that only `-init` names, and `DT_INIT` does not call it.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      lto/init-function:
        - "lto.visible: the compiler was told that only IR uses prepare in main.o..."

  - reason: >
      A library with no SONAME that a script names with `-l` is needed under its path. ld's manual
      treats that `-l` as the command line's, for which mold too records only the file's name.
    versions: ">=1.10, <=2.42"
    arch: x86_64
    cases:
      search/needed-name+script:
        - "library.needed: app: DT_NEEDED lacks libpick.so | and 1 more like it"
        - "structure.dynamic: app has DT_NEEDED lib/libpick.so, not libpick.so"

  - reason: >
      `--gc-sections` drops an `SHF_LINK_ORDER` section that describes live code.
    versions: ">=1.10, <=2.42"
    cases:
      dialect/link-order-gc:
        - "gc.link-order: parts.o:.remarks (10 bytes) is not in the output"
        - "layout.contents: app does not contain 'still-here'"

  - reason: >
      `--icf=safe` folds exported functions, whose addresses other modules may compare.
    versions: ">=2.40, <=2.42"
    cases:
      icf/exported-addresses-differ:
        - "icf.folds-equals: libtwins.so: twins.o:.text.first and twins.o:.text.second were folded, though both addresses can be compared"
        - "load.behaviour: app exited with 1"

  - reason: >
      With clang's objects, `--icf=safe` folds functions whose addresses another object takes.
    versions: "1.10"
    compiler: clang
    cases:
      icf/addresses-differ+safe:
        - "icf.folds-equals: twins.o:.text.first and twins.o:.text.second were folded, though both addresses are taken"
        - "load.behaviour: app exited with 1"

  - reason: >
      Under `--pack-dyn-relocs=android`, a static program's IRELATIVE records are packed too, and it
      crashes at start-up.
    versions: "2.42"
    arch: x86_64
    cases:
      ifunc/static-with-android-packing:
        - "relocation.ifunc: ...libc.a(... | also at ..."
        - "relocation.ifunc: the record at 0x... in __rela_iplt_start..__rela_iplt_end (0x.....0x...) is no sound IRELATIVE"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      An object that ends inside its header crashes the linker.
    versions: "2.42"
    arch: x86_64
    cases:
      search/damaged-input+object:
        - "link.ends-cleanly: the linker died of SIGSEGV"

  - reason: >
      `SHF_LINK_ORDER` sections stay in input order, and not in that of the sections they describe.
    versions: ">=1.10, <=2.42"
    cases:
      start-stop/link-order:
        - "layout.link-order: parts.o:notes for parts.o:.text.second comes before parts.o:notes for parts.o:.text.first"
        - "load.behaviour: app exited with 24"
