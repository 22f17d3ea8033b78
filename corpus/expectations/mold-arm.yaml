format: 1
linker: mold
tried: ["2.40"]
faults:
  - reason: >
      `-r` leaves out `.ARM.attributes`.
    versions: "2.40"
    arch: arm
    cases:
      arm/attributes+partial:
        - "table.sections: app has no section .ARM.attributes"

  - reason: >
      A conditional Thumb branch to Arm code gets no veneer, and so arrives in the wrong state.
    versions: "2.40"
    arch: arm
    cases:
      arm/conditional-veneer+arm:
        - "relocation.interworking: main.o:.text+0x4 beq.w wrong-0x... (R_ARM_THM_JUMP19) | also at main.o:.text+0x8"
        - "load.behaviour: app died of SIGILL"

  - reason: >
      Several of Arm's relocation types are refused as unknown: the group relocations, Thumb's
      literal loads and ADR, and those that count from the static base.
    versions: "2.40"
    arch: arm
    cases:
      arm/fields+add+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G0"
      arm/fields+add+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G0"
      arm/fields+load+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_LDR_PC_G0"
      arm/fields+load+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_LDR_PC_G0"
      arm/fields+load-half+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_LDRS_PC_G0"
      arm/fields+load-half+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_LDRS_PC_G0"
      arm/fields+groups+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G0_NC error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G1_NC"
      arm/fields+groups+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G0_NC error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G1_NC"
      arm/fields+groups-then-load+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G0_NC error: main.o:(.text): unknown relocation: R_ARM_LDR_PC_G1"
      arm/fields+groups-then-load+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G0_NC error: main.o:(.text): unknown relocation: R_ARM_LDR_PC_G1"
      arm/fields+groups-then-half+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G0_NC error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G1_NC"
      arm/fields+groups-then-half+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G0_NC error: main.o:(.text): unknown relocation: R_ARM_ALU_PC_G1_NC"
      arm/fields+thumb-add+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_THM_ALU_PREL_11_0"
      arm/fields+thumb-add+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_THM_ALU_PREL_11_0"
      arm/fields+thumb-load+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_THM_PC12"
      arm/fields+thumb-load+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_THM_PC12"
      arm/fields+thumb-short-load+after:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.text): unknown relocation: R_ARM_THM_PC8"
      dialect/static-base:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: offset.o:(.text): unknown relocation: R_ARM_MOVW_BREL_NC error: offset.o:(.text): unknown relocation: R_ARM_MOVT_BREL"

  - reason: >
      The objects' architecture is ignored. Calls become BLX, which Armv4T lacks, and veneers change
      state by an ADD, which does so only from Armv7 on.
    versions: "2.40"
    arch: arm
    cases:
      arm/interworking+v4t+near+fixed:
        - "layout.contents: main.o:.text+0x7 at 0x... was changed, and no relocation asks it | and 3 more bytes of the section"
      arm/interworking+v4t+near+pie:
        - "layout.contents: main.o:.text+0x7 at 0x... was changed, and no relocation asks it | and 3 more bytes of the section"
      arm/interworking+v4t+beyond-thumb1+fixed:
        - "layout.contents: main.o:.text+0x7 at 0x... was changed, and no relocation asks it | and 3 more bytes of the section"
      arm/interworking+v4t+beyond-thumb2+fixed:
        - "layout.contents: main.o:.text+0x7 at 0x... was changed, and no relocation asks it | and 3 more bytes of the section"
      arm/interworking+v4t+beyond-arm+fixed:
        - "layout.contents: main.o:.text+0x7 at 0x... was changed, and no relocation asks it | and 3 more bytes of the section"
      arm/interworking+v4t+beyond-arm+pie:
        - "layout.contents: main.o:.text+0x7 at 0x... was changed, and no relocation asks it | and 3 more bytes of the section"
      arm/interworking+v5te+near+fixed:
        - "relocation.interworking: main.o:.text+0x18 b far_thumb-0x... (R_ARM_JUMP24)"
      arm/interworking+v5te+near+pie:
        - "relocation.interworking: main.o:.text+0x18 b far_thumb-0x... (R_ARM_JUMP24)"
      arm/interworking+v5te+beyond-thumb1+fixed:
        - "relocation.interworking: main.o:.text+0x18 b far_thumb-0x... (R_ARM_JUMP24)"
      arm/interworking+v5te+beyond-thumb2+fixed:
        - "relocation.interworking: main.o:.text+0x18 b far_thumb-0x... (R_ARM_JUMP24)"
      arm/interworking+v5te+beyond-arm+fixed:
        - "relocation.interworking: main.o:.text+0x18 b far_thumb-0x... (R_ARM_JUMP24)"
      arm/interworking+v5te+beyond-arm+pie:
        - "relocation.interworking: main.o:.text+0x18 b far_thumb-0x... (R_ARM_JUMP24)"

  - reason: >
      A BLX to a label that is not typed as a function becomes BL, and so arrives in the wrong
      state.
    versions: "2.42"
    arch: arm
    cases:
      arm/labels+word:
        - "relocation.interworking: main.o:.text+0xc bl arm_label-0x... (R_ARM_THM_CALL)"
        - "relocation.interworking: main.o:.text+0x30 bl thumb_label-0x... (R_ARM_CALL)"
        - "load.behaviour: app died of SIGSEGV"
      arm/labels+halfword:
        - "relocation.interworking: main.o:.text+0xc bl arm_label-0x... (R_ARM_THM_CALL)"
        - "relocation.value: main.o:.text+0x30 bl thumb_label-0x... (R_ARM_CALL)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A BL to a label that is not typed as a function becomes BLX, and so arrives in the wrong
      state.
    versions: "2.40"
    arch: arm
    cases:
      arm/labels+word:
        - "relocation.interworking: main.o:.text+0x2 blx thumb_label-0x... (R_ARM_THM_CALL) | also at main.o:.text+0x30"
        - "load.behaviour: app died of SIGILL"
      arm/labels+halfword:
        - "relocation.value: main.o:.text+0x2 blx thumb_label-0x... (R_ARM_THM_CALL) | also at main.o:.text+0x30"
        - "load.behaviour: app died of SIGSEGV"
      arm/partial-addends+thumb:
        - "relocation.value: app: both.o:.text+0xa blx .text.helper+0x567a (R_ARM_THM_CALL)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      An odd addend is added to a Thumb function's bit, where the ABI has `(S + A) | T`. The pointer
      comes out even.
    versions: "2.40"
    arch: arm
    cases:
      arm/thumb-bit+odd-addend:
        - "relocation.interworking: main.o:.text+0x8 function+0x1 (R_ARM_ABS32)"
        - "load.behaviour: app exited with 35"

  - reason: >
      Code that has no unwind entry gets no EXIDX_CANTUNWIND, and so is unwound by the entry of the
      function before it.
    versions: "2.40"
    arch: arm
    cases:
      arm/unwind-index+plain:
        - "unwind.index: linkspec-start.o:.text has no unwind entry, and is unwound as other code is | and 3 more like it"
        - "load.behaviour: app exited with 6"
      arm/unwind-index+collected:
        - "unwind.index: linkspec-start.o:.text has no unwind entry, and is unwound as other code is | and 3 more like it"
        - "load.behaviour: app exited with 6"
      arm/unwind-index+reordered:
        - "unwind.index: linkspec-start.o:.text has no unwind entry, and is unwound as other code is | and 3 more like it"
        - "load.behaviour: app exited with 6"
      exemptions/emitted-unwind:
        - "unwind.index: first.o:.text has no unwind entry, and is unwound as other code is | and 1 more like it"
      mangling/extern-c:
        - "unwind.index: scale.o:.text has no unwind entry, and is unwound as other code is"
      static/libc-is-copied-in:
        - "unwind.index: app: /usr/lib/gcc-cross/arm-linux-gnueabihf/12/libgcc_eh.a(libunwind.o):.text has no unwind entry, and is unwound as other code is | and ... more like it"
      tls/models-agree:
        - "unwind.index: /usr/lib/gcc-cross/arm-linux-gnueabihf/12/libgcc_eh.a(libunwind.o):.text has no unwind entry, and is unwound as other code is | and ... more like it"

  - reason: >
      `-r` loses the link from each part of the unwind index to its code.
    versions: "2.40"
    arch: arm
    cases:
      arm/unwind-index+after-partial-link:
        - "partial.keeps-meaning: both.o: sh_link of first.o:.ARM.exidx.moved no longer leads to first.o:.moved | and 3 more like it"
        - "load.behaviour: app exited with 6"
      unwind/frames+after-partial-link:
        - "partial.keeps-meaning: both.o: sh_link of main.o:.ARM.exidx.text._ZN5GuardD2Ev no longer leads to main.o:.text._ZN5GuardD2Ev | and 5 more like it"

  - reason: >
      A weak definition is chosen over a COMMON symbol, and is even taken from an archive for it.
      The gABI asks for the reverse.
    versions: "2.40"
    arch: arm
    cases:
      common/after-weak:
        - "resolution.common-beats-weak: main.o:.text+0x4 movw r3, level (R_ARM_THM_MOVW_ABS_NC) | also at main.o:.text+0x8"
        - "load.behaviour: app exited with 16"
      common/before-weak:
        - "resolution.common-beats-weak: main.o:.text+0x4 movw r3, level (R_ARM_THM_MOVW_ABS_NC) | also at main.o:.text+0x8"
        - "load.behaviour: app exited with 16"
      common/member-does-not-replace+weak:
        - "archive.needed-member: main.o:.text+0x4 movw r3, was_taken (R_ARM_THM_MOVW_ABS_NC) | also at main.o:.text+0x8, main.o:.text+0x10, main.o:.text+0x14"
        - "archive.weak-takes-nothing: libpart.a(part.o) was taken, but nothing needs it"
        - "load.behaviour: app exited with 1"

  - reason: >
      A COMMON name that gives way to a library's definition is imported weakly.
    versions: "2.40"
    arch: arm
    cases:
      common/keeps-a-library:
        - "import.weak-stays-weak: app: slot is imported weakly, though a reference to it is strong"

  - reason: >
      Of several COMMON symbols with one name, the first gives the size and the alignment.
    versions: "2.40"
    arch: arm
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
    versions: "2.40"
    arch: arm
    cases:
      common/smaller-in-library+zeroed:
        - "resolution.object-beats-library: app: there is no room for the 16777216 zero bytes of COMMON slots in main.o"
        - "export.defined: app: slots is not exported"
        - "load.behaviour: app died of SIGSEGV"
      common/smaller-in-library+initialised:
        - "resolution.object-beats-library: app: there is no room for the 16777216 zero bytes of COMMON slots in main.o"
        - "export.defined: app: slots is not exported"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      `--icf` folds functions whose exception tables differ, so the wrong handler is chosen.
    versions: "2.40"
    arch: arm
    cases:
      icf/exception-tables:
        - "comdat.one-group-kept: catch.o:.ARM.extab.text._Z5guardI3RedEiPFvvE+0x18 typeinfo for Red (R_ARM_TARGET2)"
        - "load.behaviour: app exited with 22"

  - reason: >
      Calls to two equal functions are folded into one, though a program may preempt just one of
      them.
    versions: "2.40"
    arch: arm
    cases:
      icf/preemptible-callees:
        - "icf.folds-equals: libtwins.so: lib.o:.text.second+0x4 blx y-0x... (R_ARM_THM_CALL)"
        - "load.behaviour: app exited with 44"

  - reason: >
      An IFUNC that a program exports and does not use itself is exported at a PLT entry that does
      not exist.
    versions: "2.40"
    arch: arm
    cases:
      ifunc/exported-by-program+unused:
        - "relocation.ifunc: app: the IFUNC work is exported as a plain function at 0x..., which does not lead to its choice"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      `-r` turns a COMMON symbol into an absolute one, whose value is its alignment.
    versions: "2.40"
    arch: arm
    cases:
      partial/keeps+common:
        - "partial.keeps-meaning: both.o: level is no longer COMMON"

  - reason: >
      `-r` clears `SHF_GNU_RETAIN`, so a later link with `--gc-sections` drops the section.
    versions: "2.40"
    arch: arm
    cases:
      partial/retained:
        - "partial.keeps-meaning: both.o: kept.o:.rodata.kept has lost SHF_GNU_RETAIN"
        - "layout.contents: app does not contain 'nothing refers to this'"

  - reason: >
      `R_ARM_REL32` against a library's symbol gets no copy and no PLT entry, and counts to the
      symbol's address within the library.
    versions: "2.40"
    arch: arm
    cases:
      reach/one-address+distance+fixed+variable:
        - "relocation.copy: app: use.o:.text+0x4 one-0x... (R_ARM_REL32)"
        - "load.behaviour: app exited with 1"
      reach/one-address+distance+fixed+function:
        - "relocation.value: app: use.o:.text+0x4 one-0x... (R_ARM_REL32)"
        - "load.behaviour: app exited with 1"

  - reason: >
      A library's uses of its own exported IFUNC are bound within it, so nothing can preempt it.
    versions: "2.40"
    arch: arm
    cases:
      reach/one-address+pointer+fixed+ifunc:
        - "export.preemptible: libother.so: other.o:.text+0x4 one-0x... (R_ARM_GOT_PREL)"
      reach/one-address+pointer+pie+ifunc:
        - "export.preemptible: libother.so: other.o:.text+0x4 one-0x... (R_ARM_GOT_PREL)"
      reach/own-ifunc+pointer+shared+global:
        - "export.preemptible: libuse.so: use.o:.data+0x0 one (R_ARM_ABS32) | also at use.o:.data+0x4, use.o:.data.rel.ro+0x0"
        - "load.behaviour: app exited with 27"
      reach/own-ifunc+thumb-call+shared+global:
        - "export.preemptible: libuse.so: use.o:.text+0x4 blx one-0x... (R_ARM_THM_CALL)"
        - "export.preemptible: libuse.so: use.o:.text+0x12 b.w two-0x... (R_ARM_THM_JUMP24)"
        - "export.preemptible: libuse.so: use.o:.text+0x20 three-0x... (R_ARM_GOT_PREL)"
        - "load.behaviour: app exited with 27"
      reach/own-ifunc+arm-call+shared+global:
        - "export.preemptible: libuse.so: use.o:.text+0x10 bl one-0x... (R_ARM_CALL)"
        - "export.preemptible: libuse.so: use.o:.text+0x20 b two-0x... (R_ARM_JUMP24) | also at use.o:.text+0x2c"
        - "load.behaviour: app exited with 27"

  - reason: >
      A local-exec access to a library's thread-local variable is accepted, and reads other memory.
    versions: "2.40"
    arch: arm
    cases:
      reach/refused-local-exec+from-program:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_ARM_TLS_LE32 against one in libother.so cannot be made right at load time; recompile with -fPIC"

  - reason: >
      Two strong definitions are accepted under `-r`.
    versions: "2.40"
    arch: arm
    cases:
      resolution/duplicates+partial:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol level: defined in one.o and in two.o"

  - reason: >
      A library with no SONAME that a script names with `-l` is needed under its path. ld's manual
      treats that `-l` as the command line's, for which mold too records only the file's name.
    versions: "2.40"
    arch: arm
    cases:
      search/needed-name+script:
        - "library.needed: app: DT_NEEDED lacks libpick.so | and 1 more like it"
        - "structure.dynamic: app has DT_NEEDED lib/libpick.so, not libpick.so"

  - reason: >
      A shared library that is given under `-static` is accepted, and the program crashes.
    versions: "2.40"
    arch: arm
    cases:
      search/static-refuses-library+by-path:
        - "link.static-takes-no-library: the link should have been refused: libpick.so is a shared library, which a static link cannot use"

  - reason: >
      After `--pop-state` has undone `-Bstatic`, the program still gets no interpreter.
    versions: "2.40"
    arch: arm
    cases:
      search/which-file+state-popped:
        - "structure.interpreter: app: there is no PT_INTERP, though /lib/ld-linux-armhf.so.3 was asked for"
        - "structure.dynamic: app: there is no PT_DYNAMIC"
        - "plt.call: app: main.o:.text+0x4 blx pick-0x... (R_ARM_THM_CALL)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      Under `-z separate-loadable-segments`, RELRO does not end on a page boundary, and its last
      page stays writable.
    versions: "2.40"
    arch: arm
    cases:
      segments/relro-protects+separate-segments:
        - "structure.relro: main.o:.data.rel.ro.local at 0x... stays writable after relocation | and 1 more like it"
        - "load.behaviour: app exited with 1"

  - reason: >
      `f@@V` and `f@V` may both be defined.
    versions: "2.40"
    arch: arm
    cases:
      versions/defined-twice+default-and-plain:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol calc: defined in a.o and in b.o"

  - reason: >
      `--no-allow-shlib-undefined` lets a hidden definition pass for a library's reference. The
      loader then fails to find it.
    versions: "2.40"
    arch: arm
    cases:
      visibility/hidden-does-not-serve-library:
        - "library.undefined-in-library: the link should have been refused: undefined symbol callback, used by libenter.so: main.o defines it, but it is not exported"

  - reason: >
      A library may call a hidden function that nothing defines.
    versions: "2.40"
    arch: arm
    cases:
      visibility/hidden-reference-left-open:
        - "visibility.hidden-is-defined-here: the link should have been refused: undefined hidden symbol detail, used by lib.o"
