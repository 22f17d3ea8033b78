format: 1
linker: LLD
tried: ["14", "22"]
faults:
  - reason: >
      `DT_HASH` takes a name's bytes as signed, so the loader cannot find a name that is not ASCII.
    versions: "14"
    arch: i386
    cases:
      exports/names-above-ascii+sysv:
        - "export.hashed: libwords.so: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "export.hashed: app: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "load.behaviour: app was refused by the loader | stderr: ./app: symbol lookup error: ./app: undefined symbol: gr\u00f6\u00dfe"

  - reason: >
      In a module that moves, a pointer to its own IFUNC is a PLT entry that counts on `%ebx`, which
      the caller of a pointer need not set.
    versions: ">=14, <=22"
    arch: i386
    cases:
      ifunc/resolver-reads-pointers:
        - "plt.call: main.o:.data.rel.local+...(R_386_32)"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+pointer+pie+global:
        - "plt.call: use.o:.data+...(R_386_32) | also at ..."
      reach/own-ifunc+pointer+pie+local:
        - "plt.call: use.o:.data+...(R_386_32) | also at ..."
      reach/own-ifunc+pointer+shared+hidden:
        - "plt.call: libuse.so: use.o:.data+...(R_386_32) | also at ..."
      reach/own-ifunc+pointer+shared+local:
        - "plt.call: libuse.so: use.o:.data+...(R_386_32) | also at ..."

  - reason: >
      `R_386_GOT32` without a base register is accepted in a PIE. The instruction keeps the slot's
      link-time address.
    versions: ">=14, <=22"
    arch: i386
    cases:
      reach/refused+i386-got-without-base+pie+library:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_386_GOT32 against one in libother.so cannot be made right at load time; recompile with -fPIC"

  - reason: >
      A dynamic TLS sequence that calls through the GOT is rewritten as if it called through the
      PLT, which breaks the code around it.
    versions: "14"
    arch: i386
    cases:
      reach/thread-local+i386-general-no-plt+pie+global:
        - "layout.contents: app: use.o:.text+... at 0x... was changed, and no relocation asks it | and 2 more bytes of the section"
        - "load.behaviour: app died of SIGSEGV"
      reach/thread-local+i386-general-no-plt+pie+library:
        - "layout.contents: app: use.o:.text+... at 0x... was changed, and no relocation asks it | and 2 more bytes of the section"
        - "load.behaviour: app died of SIGSEGV"
      reach/thread-local+i386-module+fixed+local:
        - "relocation.relaxation: app: use.o:.text+...(R_386_TLS_LDM)"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A reference to a global symbol in a section that a script discards is accepted.
    versions: "14"
    arch: i386
    cases:
      scripts/discarded-but-used:
        - "script.discard: the link should have been refused: main.o:.text: R_386_32 against setting in junk.o is in a section that the script discards"

  - reason: >
      In a script, `?:` binds tighter than `&&`, against the manual's table, so the expression has
      another value.
    versions: "14"
    arch: i386
    cases:
      scripts/operators:
        - "relocation.value: main.o:.text+...(R_386_32)"
        - "table.symbols: in .symtab, chosen has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app exited with 8"

  - reason: >
      CREL sections are passed over in silence, so no relocation of the object is applied.
    versions: "14"
    arch: i386
    cases:
      relocations/compact:
        - "relocation.value: main.o:.text+...(R_386_32) | also at ..."
        - "relocation.value: main.o:.text+...(R_386_PC32)"
        - "unwind.frames: no FDE describes main in main.o at 0x... | and 1 more like it"
        - "load.behaviour: app died of SIGSEGV"
