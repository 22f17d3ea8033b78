format: 1
linker: GNU ld
tried: ["2.40"]
faults:
  - reason: >
      `R_ARM_THM_PC12` is refused if its target lies before the load.
    versions: "2.40"
    arch: arm
    cases:
      arm/fields+thumb-load+before:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: in function `_start': relocation truncated to fit: R_ARM_THM_PC12 against symbol `number' defined in .text section in number.o"

  - reason: >
      A `BLX` in Arm code to an untyped Thumb label loses the bit that selects the halfword, and
      lands two bytes early.
    versions: "2.40"
    arch: arm
    cases:
      arm/labels+halfword:
        - "relocation.value: main.o:.text+0x30 blx thumb_label-0x... (R_ARM_CALL)"

  - reason: >
      A COMMON variable gives way to a smaller one that a library initialises, and the program
      writes past its end.
    versions: "2.40"
    arch: arm
    cases:
      common/smaller-in-library+initialised:
        - "resolution.object-beats-library: app: there is no room for the 16777216 zero bytes of COMMON slots in main.o"
        - "export.defined: app: slots is not exported"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A copy relocation moves a weak name and its strong alias, but not a second weak alias. Stores
      through that one are lost.
    versions: "2.40"
    arch: arm
    cases:
      copies/aliases+weak-to-weak:
        - "relocation.copy: app: other is another name of count, but is not exported at its copy"
        - "load.behaviour: app exited with 1"

  - reason: >
      `--emit-relocs` gives the relocations of `.ARM.exidx` offsets outside that section.
    versions: "2.40"
    arch: arm
    cases:
      exemptions/emitted-unwind:
        - "table.emitted-relocations: no input has a relocation for R_ARM_PREL31 against .text+0x0 at .ARM.exidx+0xfffffffffffffff8"
        - "table.emitted-relocations: R_ARM_PREL31 against .text+0x0 at .ARM.exidx+0xfffffffffffffff8 lies outside that section | and 1 more like it"

  - reason: >
      A pointer to an absolute symbol, in data or in the GOT, has the load base added to it.
    versions: "2.40"
    arch: arm
    cases:
      reach/absolute-symbol+pointer+pie+global:
        - "relocation.absolute-stays: use.o:.data+0x0 one (R_ARM_ABS32) | also at use.o:.data+0x4, use.o:.data+0x8"
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+pointer+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.data+0x0 one (R_ARM_ABS32) | also at use.o:.data+0x4, use.o:.data+0x8"
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+got+pie+global:
        - "relocation.absolute-stays: use.o:.text+0x8 one-0x... (R_ARM_GOT_PREL) | also at use.o:.text+0x28, use.o:.text+0x48"
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+got+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.text+0x8 one-0x... (R_ARM_GOT_PREL) | also at use.o:.text+0x28, use.o:.text+0x48"
        - "load.behaviour: app exited with 0"

  - reason: >
      When a program that is not a PIE takes the distance to a library's function, the PLT entry is
      not made the function's one address. Pointers to it then compare unequal.
    versions: "2.40"
    arch: arm
    cases:
      reach/one-address+distance+fixed+function:
        - "relocation.one-address: app: the dynamic symbol one does not give 0x... as its address"
        - "load.behaviour: app exited with 1"

  - reason: >
      With `-z max-page-size` above 64 KiB, the program is placed at address zero and cannot start.
    versions: "2.40"
    arch: arm
    cases:
      segments/options+page-size:
        - "structure.segments: the program is fixed at page zero, which is never mapped"
        - "load.behaviour: app cannot be started: the segment at 0x... in app lies outside a program's address space"

  - reason: >
      A fixed program that takes the address of its own IFUNC exports the PLT entry with the Thumb
      bit set, though that is Arm code. A library's call of it dies of SIGILL.
    versions: "2.40"
    arch: arm
    cases:
      exemptions/exported-ifunc:
        - "relocation.one-address: app: other modules are given another address for half"
        - "relocation.ifunc: app: the IFUNC half is exported as a plain function at 0x..., which does not lead to its choice"
