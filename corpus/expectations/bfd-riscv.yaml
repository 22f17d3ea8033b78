format: 1
linker: GNU ld
tried: ["2.40"]
faults:
  - reason: >
      A COMMON variable gives way to a smaller one that a library initialises, and the program
      writes past its end.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      common/smaller-in-library+initialised:
        - "resolution.object-beats-library: app: there is no room for the 16777216 zero bytes of COMMON slots in main.o"
        - "export.defined: app: slots is not exported"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      The GOT stays writable under `-z now -z relro`.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      got/rebind-refused-by-relro:
        - "structure.relro: app: the GOT slot of price at 0x... stays writable after relocation"
        - "load.rebind: at `enter main`, app's slot for price is writable"

  - reason: >
      A pointer to an absolute symbol, in data or in the GOT, has the load base added to it.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      reach/absolute-symbol+got+pie+global:
        - "relocation.absolute-stays: use.o:.text+...(R_RISCV_GOT_HI20) | also at ..."
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+pointer+pie+global:
        - "relocation.absolute-stays: use.o:.data+...(R_RISCV_...) | also at ..."
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+pointer+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.data+...(R_RISCV_...) | also at ..."
        - "load.behaviour: app exited with 0"

  - reason: >
      The linker dies of SIGSEGV on a GOT load of a hidden absolute symbol in a library.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      reach/absolute-symbol+got+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.text+...(R_RISCV_GOT_HI20) | also at ..."
        - "load.behaviour: app exited with 0"

  - reason: >
      A distance to an absolute symbol is accepted in a module that moves.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      reach/refused+riscv64-distance+pie+absolute:
        - "relocation.absolute-stays: the link should have been refused: use.o:.rodata: R_RISCV_32_PCREL against one in other.o is a distance to a fixed address, which changes at load time"
      reach/refused+riscv64-distance+shared+absolute:
        - "relocation.absolute-stays: the link should have been refused: use.o:.rodata: R_RISCV_32_PCREL against one in other.o is a distance to a fixed address, which changes at load time"

  - reason: >
      `R_RISCV_32` is accepted in a module that moves, where an address needs 64 bits.
    versions: "2.40"
    arch: riscv64
    cases:
      reach/refused+riscv64-narrow-data+pie+hidden:
        - "relocation.needs-pic: the link should have been refused: use.o:.data: R_RISCV_32 against one in other.o cannot be made right at load time; recompile with -fPIC"
      reach/refused+riscv64-narrow-data+shared+hidden:
        - "relocation.needs-pic: the link should have been refused: use.o:.data: R_RISCV_32 against one in other.o cannot be made right at load time; recompile with -fPIC"

  - reason: >
      A library may take the distance to a variable that can be preempted.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      reach/refused+riscv64-relative+shared+global:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_RISCV_PCREL_HI20 against one in other.o cannot be made right at load time; recompile with -fPIC"

  - reason: >
      A local-exec access to a library's thread-local variable is accepted.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      reach/refused-local-exec+from-program:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_RISCV_TPREL_HI20 against one in libother.so cannot be made right at load time; recompile with -fPIC | and 1 more like it"

  - reason: >
      A program may give a library's protected symbol a second address, at a copy or a PLT entry.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      reach/refused-protected+function+distance:
        - "visibility.protected: the link should have been refused: use.o:.text: R_RISCV_PCREL_HI20 against one in libother.so would give a protected symbol a second address"
      reach/refused-protected+variable+distance:
        - "visibility.protected: the link should have been refused: use.o:.text: R_RISCV_PCREL_HI20 against one in libother.so would give a protected symbol a second address"

  - reason: >
      RELRO covers unmapped memory after a `.tbss` that is aligned above a page, and the loader
      refuses the program.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      riscv64/thread-pointer-reach+zeros-aligned-above-a-page:
        - "structure.relro: RELRO covers 0x..., which is not mapped"
        - "load.behaviour: app was refused by the loader | stderr: ..."

  - reason: >
      If a script puts `.rela.plt` first, DT_RELA starts there, and DT_RELACOUNT has the loader take
      a jump slot for a relative relocation.
    versions: "2.40"
    arch: riscv64
    cases:
      scripts/headers-and-loader:
        - "structure.dynamic: app: DT_RELACOUNT is 2, but only 1 of the first 2 are RELATIVE"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      If a script puts `.rela.plt` first, DT_RELA starts there, and DT_RELACOUNT counts a jump slot
      as a relative relocation.
    versions: "2.40"
    arch: riscv32
    cases:
      scripts/headers-and-loader:
        - "structure.dynamic: app: DT_RELACOUNT is 2, but only 1 of the first 2 are RELATIVE"

  - reason: >
      With `-z max-page-size` above 64 KiB, the program is placed at address zero and cannot start.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      segments/options+page-size:
        - "structure.segments: the program is fixed at page zero, which is never mapped"
        - "load.behaviour: app cannot be started: the segment at 0x... in app lies outside a program's address space"

  - reason: >
      CREL sections are passed over in silence, so no relocation of the object is applied.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      relocations/compact:
        - "relocation.value: main.o:.text+...(R_RISCV_HI20) | also at ..."
        - "relocation.value: main.o:.text+...(R_RISCV_CALL_PLT)"
        - "relocation.value: main.o:.data+...(R_RISCV_...) | also at ..."
        - "unwind.frames: no FDE describes main in main.o at 0x... | and 1 more like it"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      The relocations of TLS descriptors are accepted and left undone, and the program crashes.
    versions: "2.40"
    arch: riscv64
    cases:
      riscv64/tls-descriptor+own:
        - "relocation.tls: main.o:.text+...(R_RISCV_TLSDESC_HI20) | also at ..."
        - "load.behaviour: app died of SIGSEGV"
      riscv64/tls-descriptor+imported:
        - "relocation.tls: app: main.o:.text+...(R_RISCV_TLSDESC_HI20) | also at ..."
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      `-r` joins code that has no `R_RISCV_ALIGN` to code that may shrink, so a later link misaligns it.
    versions: "2.40"
    arch: [riscv32, riscv64]
    cases:
      riscv64/alignment-without-padding:
        - "partial.keeps-meaning: both.o: vector.o:.text needs alignment 16, which it loses..."
        - "load.behaviour: app exited with 1"
