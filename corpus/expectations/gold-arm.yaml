format: 1
linker: GNU gold
tried: ["1.16"]
faults:
  - reason: >
      A conditional Thumb branch to Arm code is refused, where it needs a veneer.
    versions: "1.16"
    arch: arm
    cases:
      arm/conditional-veneer+arm:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: conditional branch to PLT in THUMB-2 not supported yet. error: unexpected opcode while processing relocation R_ARM_THM_JUMP19"

  - reason: >
      A section whose load address differs from its address gets a file offset that does not agree
      with its address within a page. Some such images also fail to start.
    versions: "1.16"
    arch: arm
    cases:
      arm/cortex-m-vectors+m0+plain:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      arm/cortex-m-vectors+m0+collected:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      arm/cortex-m-vectors+m4+plain:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      arm/cortex-m-vectors+m4+collected:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      arm/cortex-m-vectors+m7+plain:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      arm/cortex-m-vectors+m7+collected:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      arm/cortex-m-veneers+m0+absolute:
        - "structure.segments: the RWX segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "load.from-reset: app stopped at a fault"
      arm/cortex-m-veneers+m0+relative:
        - "structure.segments: the RWX segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "load.from-reset: app stopped at a fault"
      arm/cortex-m-veneers+m3+absolute:
        - "structure.segments: the RWX segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "load.from-reset: app stopped at a fault"
      arm/cortex-m-veneers+m3+relative:
        - "structure.segments: the RWX segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "load.from-reset: app stopped at a fault"
      dialect/script-load-alignment:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      firmware/code-in-ram:
        - "structure.segments: the RX segment at 0x... has file offset 0x..., so it cannot be mapped | and 1 more like it"
        - "load.from-reset: app stopped at a fault"
      firmware/handler-table:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      firmware/not-initialised:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "load.from-reset: app cannot be started: .kept is loaded at 0x..., where flash does not hold it"
      firmware/two-banks:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped | and 1 more like it"
      firmware/variables+next-in-flash:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      scripts/load-region:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "load.behaviour: app cannot be started: the segment at 0x... in app and its file offset differ within a page"

  - reason: >
      It crashes on an Armv8-M link that needs a veneer.
    versions: "1.16"
    arch: arm
    cases:
      arm/cortex-m-veneers+m33+absolute:
        - "link.ends-cleanly: the linker died of SIGSEGV"
      arm/cortex-m-veneers+m33+relative:
        - "link.ends-cleanly: the linker died of SIGSEGV"

  - reason: >
      The usual addend of `R_ARM_THM_PC8`, which is -4, is read as 1020, and the link is refused.
    versions: "1.16"
    arch: arm
    cases:
      arm/fields+thumb-short-load+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: relocation overflow in R_ARM_THM_PC8"

  - reason: >
      A BL to a label that is not typed as a function becomes BLX, and so arrives in the wrong
      state.
    versions: "1.16"
    arch: arm
    cases:
      arm/labels+word:
        - "relocation.interworking: main.o:.text+0x2 blx thumb_label-0x... (R_ARM_THM_CALL)"
        - "load.behaviour: app died of SIGSEGV"
      arm/labels+halfword:
        - "relocation.value: main.o:.text+0x2 blx thumb_label-0x... (R_ARM_THM_CALL) | also at main.o:.text+0x30"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      `-r` writes a wrong addend into a Thumb call that refers to a section's symbol.
    versions: "1.16"
    arch: arm
    cases:
      arm/partial-addends+thumb:
        - "partial.keeps-meaning: both.o: main.o:.text+0xa .text.helper-0x... (R_ARM_THM_CALL)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      Under `SECTIONS`, `_end` is defined as zero.
    versions: "1.16"
    arch: arm
    cases:
      dialect/script-end-names:
        - "resolution.linker-made: _end is 0x..., and should be between 0x... and 0x..."

  - reason: >
      `--emit-relocs` ends in an internal error if an object has an unwind index.
    versions: "1.16"
    arch: arm
    cases:
      exemptions/emitted-unwind:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: internal error in relocate_relocs, at ../../gold/target-reloc.h:900"

  - reason: >
      Under a script, segments claim an alignment of 64 KiB, and their file offsets have only one of
      4 KiB.
    versions: "1.16"
    arch: arm
    cases:
      exemptions/script-layouts+at-zero:
        - "structure.segments: the RX segment at 0x... has file offset 0x..., so it cannot be mapped | and 1 more like it"
      exemptions/script-layouts+relro:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
      scripts/headers-and-loader:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "relocation.moves-with-base: app: main.o:.bounds+0x0 first (R_ARM_ABS32) | also at main.o:.bounds+0x4"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      In a library, the names that `--dynamic-list` leaves out can still be preempted.
    versions: "1.16"
    arch: arm
    cases:
      exports/dynamic-list-in-library+function:
        - "export.symbolic: libreport.so: lib.o:.text+0x30 blx fixed-0x... (R_ARM_THM_CALL)"
        - "load.behaviour: app exited with 48"
      exports/dynamic-list-in-library+variable:
        - "export.symbolic: libreport.so: lib.o:.text+0x30 fixed (R_ARM_GOT_BREL)"
        - "load.behaviour: app exited with 48"

  - reason: >
      `--gc-sections` refuses a link in which an unloaded section, such as a probe's note, refers to
      collected code.
    versions: "1.16"
    arch: arm
    cases:
      gc/unloaded-reference-to-dropped+note:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: relocation refers to local symbol \"\" [4], which is defined in a discarded section"
      gc/unloaded-reference-to-dropped+plain:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: relocation refers to local symbol \"\" [4], which is defined in a discarded section"

  - reason: >
      `--icf` folds functions whose exception tables differ, so the wrong handler is chosen.
    versions: "1.16"
    arch: arm
    cases:
      icf/exception-tables:
        - "icf.folds-equals: catch.o:.data.rel.ro._ZTI4Blue+0x4 typeinfo name for Blue (R_ARM_ABS32)"
        - "table.symbols: in .symtab, _ZTI4Blue has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app exited with 11"

  - reason: >
      `-r` clears `SHF_GNU_RETAIN`, so a later link with `--gc-sections` drops the section.
    versions: "1.16"
    arch: arm
    cases:
      partial/retained:
        - "partial.keeps-meaning: both.o: kept.o:.rodata.kept has lost SHF_GNU_RETAIN"
        - "layout.contents: app does not contain 'nothing refers to this'"

  - reason: >
      A GOT load of an absolute symbol has the load base added to it.
    versions: "1.16"
    arch: arm
    cases:
      reach/absolute-symbol+got+pie+global:
        - "relocation.absolute-stays: use.o:.text+0x8 one-0x... (R_ARM_GOT_PREL) | also at use.o:.text+0x28, use.o:.text+0x48"
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+got+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.text+0x8 one-0x... (R_ARM_GOT_PREL) | also at use.o:.text+0x28, use.o:.text+0x48"
        - "load.behaviour: app exited with 0"

  - reason: >
      `R_ARM_REL32` against a library's function is refused in a program that is not a PIE.
    versions: "1.16"
    arch: arm
    cases:
      reach/one-address+distance+fixed+function:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: use.o: requires unsupported dynamic reloc R_ARM_REL32; recompile with -fPIC"

  - reason: >
      A pointer to a module's own IFUNC gets the address of the PLT entry as its resolver.
    versions: "1.16"
    arch: arm
    cases:
      reach/own-ifunc+pointer+pie+global:
        - "relocation.ifunc: use.o:.data+0x0 one (R_ARM_ABS32) | also at use.o:.data+0x4, use.o:.data.rel.ro+0x0"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+pointer+shared+hidden:
        - "relocation.ifunc: libuse.so: use.o:.data+0x0 one (R_ARM_ABS32) | also at use.o:.data+0x4, use.o:.data.rel.ro+0x0"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A Thumb jump to a local IFUNC goes to the resolver itself, or ends in an internal error.
    versions: "1.16"
    arch: arm
    cases:
      reach/own-ifunc+thumb-call+fixed+local:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: internal error in arm_branch_common, at ../../gold/arm.cc:4075"
      reach/own-ifunc+thumb-call+pie+local:
        - "relocation.ifunc: use.o:.text+0x12 b.w two-0x... (R_ARM_THM_JUMP24) | also at use.o:.text+0x20"
        - "load.behaviour: app exited with 25"
      reach/own-ifunc+thumb-call+shared+local:
        - "relocation.ifunc: libuse.so: use.o:.text+0x12 b.w two-0x... (R_ARM_THM_JUMP24) | also at use.o:.text+0x20"
        - "load.behaviour: app exited with 245"

  - reason: >
      A hidden weak name that nothing defines gets a dynamic relocation, and does not come out as
      zero.
    versions: "1.16"
    arch: arm
    cases:
      reach/undefined-weak+pointer+shared+hidden:
        - "resolution.weak-undefined-is-zero: libuse.so: use.o:.data+0x0 one (R_ARM_ABS32) | also at use.o:.data+0x4, use.o:.data.rel.ro+0x0"
        - "load.behaviour: app exited with 0"
      reach/undefined-weak+arm-got+pie+hidden:
        - "resolution.weak-undefined-is-zero: use.o:.text+0x8 one-0x... (R_ARM_GOT_PREL) | also at use.o:.text+0x28, use.o:.text+0x48, use.o:.text+0x52"
        - "load.behaviour: app died of SIGILL"
      reach/undefined-weak+arm-got+shared+hidden:
        - "resolution.weak-undefined-is-zero: libuse.so: use.o:.text+0x8 one-0x... (R_ARM_GOT_PREL) | also at use.o:.text+0x28, use.o:.text+0x48, use.o:.text+0x52"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A name that `--defsym` sets to another symbol has two addresses in a PIE: a distance to it
      moves with the program, and a pointer to it does not.
    versions: "1.16"
    arch: arm
    cases:
      resolution/defsym-alias+pie:
        - "relocation.moves-with-base: main.o:.data.rel+0x0 alias (R_ARM_ABS32)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      `--oformat binary` starts the image at address zero, and not at the lowest load address.
    versions: "1.16"
    arch: arm
    cases:
      scripts/binary-output:
        - "script.placement: app.ld:4: parts.o:.one is at 0x..., and should be at 0x... | and 1 more like it"
        - "layout.no-overlap: the link should have been refused: the sections .text and .table overlap | and 1 more like it"
        - "script.load-address: the link should have been refused: the load addresses of .text and .table overlap | and 1 more like it"

  - reason: >
      `*(.bss)` in a script also takes the COMMON variables, so a later `*(COMMON)` gets none.
    versions: "1.16"
    arch: arm
    cases:
      scripts/common:
        - "script.placement: app.ld:7: main.o:.bss is at 0x..., and should be at 0x... | and 2 more like it"
        - "script.assignment: app.ld:8: last, where it is used, is at 0x..., and should be at 0x... | and 1 more like it"
        - "load.behaviour: app exited with 0"

  - reason: >
      `LONG` and its kin are silently lost in a section whose inputs are all zeros.
    versions: "1.16"
    arch: arm
    cases:
      scripts/data-among-zeros:
        - "script.data: app.ld:5: 0x... holds 0x..., not 0x..."
        - "load.behaviour: app exited with 0"

  - reason: >
      Under a script there is no `PT_GNU_RELRO`, despite `-z relro` and `DATA_SEGMENT_RELRO_END`.
    versions: "1.16"
    arch: arm
    cases:
      scripts/data-segment:
        - "script.data-segment: app.ld:5: .data.rel.ro stays writable, despite DATA_SEGMENT_RELRO_END"
        - "structure.segments: app has no gnu_relro segment that holds .data.rel.ro"

  - reason: >
      The script of `-dT` is read even if there is a `-T`.
    versions: "1.16"
    arch: arm
    cases:
      scripts/default-script:
        - "table.symbols: other has a symbol mark, which should be absent"

  - reason: >
      A script's `ENTRY` overrules an `-e` that came before `-T`. The manual puts `-e` first.
    versions: "1.16"
    arch: arm
    cases:
      scripts/entry-option-wins:
        - "structure.entry: the entry point is not other"
        - "structure.header: app starts at 0x..., not other"
        - "load.behaviour: app exited with 7"

  - reason: >
      `INPUT` and `GROUP` in a `-T` script end in an internal error.
    versions: "1.16"
    arch: arm
    cases:
      scripts/inputs-and-extern:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: internal error in read_script_file, at ../../gold/script.cc:1638"

  - reason: >
      A `NOLOAD` section does not advance the location counter, so the next one may lie on top of
      it.
    versions: "1.16"
    arch: arm
    cases:
      scripts/noload:
        - "script.address: app.ld:8: the start of .bss is at 0x..., and should be at 0x..."
        - "script.noload: app.ld:7: main.o:.scratch is loaded"

  - reason: >
      `SEGMENT_START("text-segment", ...)` ignores `-Ttext-segment`.
    versions: "1.16"
    arch: arm
    cases:
      scripts/segment-start:
        - "script.address: app.ld:4: the start of .text is at 0x..., and should be at 0x..."
        - "table.symbols: app has a symbol first with value 4194304, not 7340032"

  - reason: >
      `SORT_BY_ALIGNMENT` sorts upwards. The manual says downwards.
    versions: "1.16"
    arch: arm
    cases:
      scripts/sort-by-alignment:
        - "script.sort: app.ld:6: main.o:.item.b is at 0x..., and should be at 0x... | and 2 more like it"
        - "script.assignment: app.ld:6: last, where it is used, is at 0x..., and should be at 0x... | and 1 more like it"
        - "script.location-counter: app.ld:6: the end of .table is at 0x..., and should be at 0x..."
        - "load.behaviour: app exited with 26"

  - reason: >
      Under `-n`, the data that follows the code is not aligned.
    versions: "1.16"
    arch: arm
    cases:
      scripts/unpaged:
        - "structure.segments: the RW segment at 0x... has file offset 0x..., so it cannot be mapped"
        - "layout.alignment: main.o:.data is at 0x..., which is no multiple of 4"
        - "table.sections: .data at 0x... lacks its own alignment 4"

  - reason: >
      `--emit-relocs` puts some records at the wrong offsets.
    versions: "1.16"
    arch: arm
    cases:
      tables/emitted-relocations:
        - "table.emitted-relocations: main.o:.text+0x0 first+0x0 (R_ARM_THM_MOVW_ABS_NC) | and 3 more like it"
        - "table.emitted-relocations: no input has a relocation for R_ARM_THM_MOVW_ABS_NC against first+0x0 at .text+0x0 | and 3 more like it"

  - reason: >
      `--no-allow-shlib-undefined` lets a hidden definition pass for a library's reference. The
      loader then fails to find it.
    versions: "1.16"
    arch: arm
    cases:
      visibility/hidden-does-not-serve-library:
        - "library.undefined-in-library: the link should have been refused: undefined symbol callback, used by libenter.so: main.o defines it, but it is not exported"

  - reason: >
      A hidden weak reference is refused, and not left at zero, if a shared library defines the
      name.
    versions: "1.16"
    arch: arm
    cases:
      visibility/weak-hidden-ignores-library:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: hidden symbol 'level' is not defined locally"
