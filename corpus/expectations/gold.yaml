format: 1
linker: GNU gold
tried: ["1.16"]
faults:
  - reason: >
      A GOT load of an absolute symbol has the load base added to it.
    versions: "1.16"
    arch: x86_64
    cases:
      reach/absolute-symbol+got+pie+global:
        - "relocation.absolute-stays: use.o:.text+... one...(R_X86_64_GOTPCREL) | also at use.o:.text+..., use.o:.text+..."
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+got+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.text+... one...(R_X86_64_GOTPCREL) | also at use.o:.text+..., use.o:.text+..."
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+relaxable+pie+global:
        - "relocation.absolute-stays: use.o:.text+... one...(R_X86_64_REX_GOTPCRELX) | also at use.o:.text+..., use.o:.text+..."
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+relaxable+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.text+... one...(R_X86_64_REX_GOTPCRELX) | also at use.o:.text+..., use.o:.text+..."
        - "load.behaviour: app exited with 0"

  - reason: >
      A distance to an absolute symbol is accepted in a module that moves, so the address is wrong
      at run time.
    versions: "1.16"
    arch: x86_64
    cases:
      reach/refused+distance+pie+absolute:
        - "relocation.absolute-stays: the link should have been refused: use.o:.text: R_X86_64_PC32 against one in other.o is a distance to a fixed address, which changes at load time"
      reach/refused+distance+shared+absolute:
        - "relocation.absolute-stays: the link should have been refused: use.o:.text: R_X86_64_PC32 against one in other.o is a distance to a fixed address, which changes at load time"

  - reason: >
      A name that `--defsym` sets to another symbol has two addresses in a PIE: a distance to it
      moves with the program, and a pointer to it does not.
    versions: "1.16"
    arch: x86_64
    cases:
      resolution/defsym-alias+pie:
        - "relocation.moves-with-base: main.o:.data...+... alias...(R_X86_64_64)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A hidden weak name that nothing defines gets a dynamic relocation, and does not come out as
      zero.
    versions: "1.16"
    arch: x86_64
    cases:
      reach/undefined-weak+got+pie+hidden:
        - "resolution.weak-undefined-is-zero: use.o:.text+... one...(R_X86_64_GOTPCREL) | also at use.o:.text+..., use.o:.text+..."
        - "resolution.weak-undefined-is-zero: use.o:.text+... two...(R_X86_64_REX_GOTPCRELX)"
        - "load.behaviour: app died of SIGSEGV"
      reach/undefined-weak+got+shared+hidden:
        - "resolution.weak-undefined-is-zero: libuse.so: use.o:.text+... one...(R_X86_64_GOTPCREL) | also at use.o:.text+..., use.o:.text+..."
        - "resolution.weak-undefined-is-zero: libuse.so: use.o:.text+... two...(R_X86_64_REX_GOTPCRELX)"
        - "load.behaviour: app died of SIGSEGV"
      reach/undefined-weak+pointer+shared+hidden:
        - "resolution.weak-undefined-is-zero: libuse.so: use.o:.data+... one...(R_X86_64_64) | also at use.o:.data+..., use.o:.data.rel.ro+..."
        - "load.behaviour: app exited with 0"

  - reason: >
      A hidden weak reference is refused, and not left at zero, if a shared library defines the
      name.
    versions: "1.16"
    arch: x86_64
    cases:
      visibility/weak-hidden-ignores-library:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: hidden symbol 'level' is not defined locally"

  - reason: >
      When `lea f(%rip)` takes the address of a library's function in a program that is not a PIE,
      the PLT entry is not made the function's one address. Pointers to it then compare unequal.
    versions: "1.16"
    arch: x86_64
    cases:
      reach/one-address+distance+fixed+function:
        - "relocation.one-address: app: the dynamic symbol one does not give 0x... as its address"
        - "load.behaviour: app exited with 1"

  - reason: >
      A program may fix the address of a library's protected function at its own PLT entry. The
      library keeps using the real one, and the two compare unequal.
    versions: "1.16"
    arch: x86_64
    cases:
      reach/refused-protected+function+absolute:
        - "visibility.protected: the link should have been refused: use.o:.text: R_X86_64_32 against one in libother.so would give a protected symbol a second address"

  - reason: >
      A distance that is too large for `R_X86_64_PC8` is cut short in silence, so a branch goes astray.
    versions: "1.16"
    arch: x86_64
    cases:
      relocations/boundary-overflows+byte-distance-top:
        - "relocation.overflow: the link should have been refused: main.o:.text: R_X86_64_PC8 against main overflows in any layout..."

  - reason: >
      In a library, the names that `--dynamic-list` leaves out can still be preempted.
    versions: "1.16"
    arch: x86_64
    cases:
      exports/dynamic-list-in-library+function:
        - "export.symbolic: libreport.so: lib.o:.text+... fixed...(R_X86_64_PLT32)"
        - "load.behaviour: app exited with 48"
      exports/dynamic-list-in-library+variable:
        - "export.symbolic: libreport.so: lib.o:.text+... fixed...(R_X86_64_REX_GOTPCRELX)"
        - "load.behaviour: app exited with 48"

  - reason: >
      `--gc-sections` refuses a link in which an unloaded section, such as a probe's note, refers
      to collected code.
    versions: "1.16"
    arch: x86_64
    cases:
      gc/unloaded-reference-to-dropped+note:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: relocation refers to local symbol \"\" [1], which is defined in a discarded section"
      gc/unloaded-reference-to-dropped+plain:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: relocation refers to local symbol \"\" [1], which is defined in a discarded section"

  - reason: >
      `--no-allow-shlib-undefined` lets a hidden definition pass for a library's reference. The
      loader then fails to find it.
    versions: "1.16"
    arch: x86_64
    cases:
      visibility/hidden-does-not-serve-library:
        - "library.undefined-in-library: the link should have been refused: undefined symbol callback, used by libenter.so: main.o defines it, but it is not exported"

  - reason: >
      `*(.bss)` in a script also takes the COMMON variables, so a later `*(COMMON)` gets none.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/common:
        - "script.placement: app.ld:7: main.o:.bss is at 0x..., and should be at 0x... | and 2 more like it"
        - "script.assignment: app.ld:8: first, where it is used, is at 0x..., and should be at 0x... | and 3 more like it"
        - "load.behaviour: app exited with 0"

  - reason: >
      A script's `ENTRY` overrules an `-e` that came before `-T`. The manual puts `-e` first.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/entry-option-wins:
        - "structure.entry: the entry point is not other"
        - "structure.header: app starts at 0x..., not other"
        - "load.behaviour: app exited with 7"

  - reason: >
      A symbol that a script sets to `.` within a section is absolute in a PIE, so a pointer to it
      is not relocated.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/headers-and-loader:
        - "relocation.moves-with-base: app: main.o:.bounds+...(R_X86_64_64) | also at main.o:.bounds+..."
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      `INPUT` and `GROUP` in a `-T` script end in an internal error.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/inputs-and-extern:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: internal error in read_script_file, at ../../gold/script.cc:1638"

  - reason: >
      With `AT>region` the file offset follows the load address. It then differs from the address
      within a page, and the program cannot start.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/load-region:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "load.behaviour: app cannot be started: the segment at 0x... in app and its file offset differ within a page"
      dialect/script-load-alignment:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      firmware/code-in-ram:
        - "structure.segments: the RX segment at 0x... has file offset 0x..., so it cannot be mapped | and 1 more like it"
      firmware/handler-table:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      firmware/not-initialised:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      firmware/two-banks:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped | and 1 more like it"
      firmware/variables+next-in-flash:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"

  - reason: >
      The contents of a `NOLOAD` section are loaded.
    versions: "1.16"
    arch: x86_64
    cases:
      firmware/not-initialised:
        - "load.from-reset: app cannot be started: .kept is loaded at 0x..., where flash does not hold it"
      scripts/noload:
        - "script.noload: app.ld:7: main.o:.scratch is loaded"

  - reason: >
      `SORT_BY_ALIGNMENT` sorts upwards. The manual says downwards.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/sort-by-alignment:
        - "script.sort: app.ld:6: main.o:.item.b is at 0x..., and should be at 0x... | and 2 more like it"
        - "script.assignment: app.ld:6: last, where it is used, is at 0x..., and should be at 0x... | and 1 more like it"
        - "script.location-counter: app.ld:6: the end of .table is at 0x..., and should be at 0x..."
        - "load.behaviour: app exited with 26"

  - reason: >
      A GOT load is relaxed though the variable is more than 2 GiB away, and the distance is cut
      short with no error.
    versions: "1.16"
    arch: x86_64
    cases:
      relocations/relaxation-out-of-reach:
        - "relocation.relaxation: main.o:.text+... far...(R_X86_64_REX_GOTPCRELX)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      CREL sections are passed over in silence, so no relocation of the object is applied.
    versions: "1.16"
    arch: x86_64
    cases:
      relocations/compact:
        - "relocation.value: main.o:.text+...(R_X86_64_32S) | also at ..."
        - "relocation.value: main.o:.text+...(R_X86_64_PLT32)"
        - "relocation.value: main.o:.data+...(R_X86_64_64) | also at ..."
        - "unwind.frames: no FDE describes main in main.o at 0x... | and 1 more like it"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      `-r` clears `SHF_GNU_RETAIN`, so a later link with `--gc-sections` drops the section.
    versions: "1.16"
    arch: x86_64
    cases:
      partial/retained:
        - "partial.keeps-meaning: both.o: kept.o:.rodata.kept has lost SHF_GNU_RETAIN"
        - "layout.contents: app does not contain 'nothing refers to this'"

  - reason: >
      A note that claims IBT or a shadow stack has no PT_GNU_PROPERTY, which is where Linux and
      Android look for properties.
    versions: "1.16"
    arch: x86_64
    cases:
      segments/properties+all-protected:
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
      Under gcc's LTO, a wrapped function that IR reaches only as `__real_NAME` is removed, and the link is refused.
    versions: "1.16"
    arch: x86_64
    cases:
      lto/wrap+gcc:
        - "lto.visible: the compiler was told that only IR uses price in price.o..."

  - reason: >
      LTO removes a function that only `-init` names, and `DT_INIT` does not call it.
    versions: "1.16"
    arch: x86_64
    cases:
      lto/init-function:
        - "lto.visible: the compiler was told that only IR uses prepare in main.o..."

  - reason: >
      `--exclude-libs` does not hide what an LTO member defines.
    versions: "1.16"
    arch: x86_64
    cases:
      lto/exclude-libs:
        - "visibility.hidden-not-exported: outer.o:.text+... inner...(R_X86_64_PLT32)"
        - "visibility.hidden-not-exported: inner is hidden, yet exported"
        - "table.symbols: in .symtab, inner is global and visible, though it is hidden"
        - "export.defined: libouter.so exports inner"

  - reason: >
      `--oformat binary` starts the image at address zero, and not at the lowest load address.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/binary-output:
        - "script.placement: app.ld:3: linkspec-start.o:.text is at 0x..., and should be at 0x... | and 2 more like it"
        - "layout.no-overlap: the link should have been refused: the sections .text and .table overlap | and 1 more like it"
        - "script.load-address: the link should have been refused: the load addresses of .text and .table overlap | and 1 more like it"

  - reason: >
      Under a script there is no `PT_GNU_RELRO`, despite `-z relro` and `DATA_SEGMENT_RELRO_END`.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/data-segment:
        - "script.data-segment: app.ld:5: .data.rel.ro stays writable, despite DATA_SEGMENT_RELRO_END"
        - "structure.segments: app has no gnu_relro segment that holds .data.rel.ro"

  - reason: >
      The script of `-dT` is read even if there is a `-T`.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/default-script:
        - "unwind.frames: other: no FDE describes main in main.o at 0x..."
        - "table.symbols: other has a symbol mark, which should be absent"

  - reason: >
      A `NOLOAD` section does not advance the location counter, so the next one may lie on top of
      it.
    versions: "1.16"
    arch: x86_64
    compiler: gcc
    cases:
      scripts/noload:
        - "script.address: app.ld:8: the start of .bss is at 0x..., and should be at 0x..."

  - reason: >
      `SEGMENT_START("text-segment", ...)` ignores `-Ttext-segment`.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/segment-start:
        - "script.address: app.ld:4: the start of .text is at 0x..., and should be at 0x..."
        - "table.symbols: app has a symbol first with value 4194304, not 7340032"

  - reason: >
      Under `SECTIONS`, `_end` is defined as zero.
    versions: "1.16"
    arch: x86_64
    cases:
      dialect/script-end-names:
        - "resolution.linker-made: _end is 0x..., and should be between 0x... and 0x..."

  - reason: >
      `--gc-sections` drops an `SHF_LINK_ORDER` section that describes live code.
    versions: "1.16"
    cases:
      dialect/link-order-gc:
        - "gc.link-order: parts.o:.remarks (10 bytes) is not in the output"
        - "layout.contents: app does not contain 'still-here'"

  - reason: >
      `LONG` and its kin are silently lost in a section whose inputs are all zeros.
    versions: "1.16"
    arch: x86_64
    cases:
      scripts/data-among-zeros:
        - "script.data: app.ld:5: 0x... holds 0x..., not 0x..."
        - "load.behaviour: app exited with 0"

  - reason: >
      `--icf=safe` folds exported functions, whose addresses other modules may compare.
    versions: "1.16"
    arch: x86_64
    cases:
      icf/exported-addresses-differ:
        - "icf.folds-equals: libtwins.so: twins.o:.text.first and twins.o:.text.second were folded, though both addresses can be compared"
        - "load.behaviour: app exited with 1"

  - reason: >
      `SHF_LINK_ORDER` sections stay in input order, and not in that of the sections they describe.
    versions: "1.16"
    cases:
      start-stop/link-order:
        - "layout.link-order: parts.o:notes for parts.o:.text.second comes before parts.o:notes for parts.o:.text.first"
        - "load.behaviour: app exited with 24"
