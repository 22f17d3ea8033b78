format: 1
linker: LLD
tried: ["14", "22"]
faults:
  - reason: >
      `R_AARCH64_GOT_LD_PREL19`, which gcc emits for the tiny code model, is refused as unknown.
    versions: "14"
    arch: aarch64
    cases:
      aarch64/rare-forms+tiny+shared:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: other.o:(function sum: .text+...): unknown relocation (309) against symbol shown"

  - reason: >
      `R_AARCH64_TLSLE_ADD_TPREL_LO12`, which gcc emits for `-mtls-size=12`, is refused as unknown.
    versions: ">=14, <=22"
    arch: aarch64
    cases:
      aarch64/rare-forms+tls-in-12-bits+fixed:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: other.o:(function sum: .text+...): unknown relocation (550) against symbol shown error: other.o:(function sum: .text+...): unknown relocation (550) against symbol own"

  - reason: >
      The relocations of traditional general-dynamic TLS, which the ABI defines, are refused as
      unknown.
    versions: ">=14, <=22"
    arch: aarch64
    cases:
      aarch64/rare-forms+traditional-tls+fixed:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: other.o:(function sum: .text+...): unknown relocation (513) against symbol shown error: other.o:(function sum: .text+...): unknown relocation (514) against symbol shown"
      aarch64/rare-forms+traditional-tls+shared:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: other.o:(function sum: .text+...): unknown relocation (513) against symbol shown error: other.o:(function sum: .text+...): unknown relocation (514) against symbol shown"

  - reason: >
      `DT_HASH` takes a name's bytes as signed, so the loader cannot find a name that is not ASCII.
    versions: "14"
    arch: aarch64
    cases:
      exports/names-above-ascii+sysv:
        - "export.hashed: libwords.so: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "export.hashed: app: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "load.behaviour: app was refused by the loader | stderr: ./app: symbol lookup error: ./app: undefined symbol: gr\u00f6\u00dfe"

  - reason: >
      A GOT load of an absolute symbol is relaxed to `adr`, which moves with the load base.
    versions: "14"
    arch: aarch64
    cases:
      reach/absolute-symbol+aarch64-relaxable+pie+global:
        - "relocation.absolute-stays: use.o:.text+...(R_AARCH64_ADR_GOT_PAGE) | also at ..."
        - "load.behaviour: app exited with 1"
      reach/absolute-symbol+aarch64-relaxable+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.text+...(R_AARCH64_ADR_GOT_PAGE) | also at ..."
        - "load.behaviour: app exited with 1"

  - reason: >
      Code that holds the address of the program's own global variable is accepted in a PIE.
    versions: "14"
    arch: aarch64
    cases:
      reach/refused+aarch64-immediate+pie+global:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_AARCH64_MOVW_UABS_G1 against one in other.o cannot be made right at load time; recompile with -fPIC | and 1 more like it"

  - reason: >
      Code that holds the address of a library's variable is accepted in a PIE. It gets the
      link-time address of the copy.
    versions: ">=14, <=22"
    arch: aarch64
    cases:
      reach/refused+aarch64-immediate+pie+library:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_AARCH64_MOVW_UABS_G1 against one in libother.so cannot be made right at load time; recompile with -fPIC | and 1 more like it"

  - reason: >
      A reference to a global symbol in a section that a script discards is accepted.
    versions: "14"
    arch: aarch64
    cases:
      scripts/discarded-but-used:
        - "script.discard: the link should have been refused: main.o:.text: R_AARCH64_ADR_PREL_PG_HI21 against setting in junk.o is in a section that the script discards | and 1 more like it"

  - reason: >
      In a script, `?:` binds tighter than `&&`, against the manual's table, so the expression has
      another value.
    versions: "14"
    arch: aarch64
    cases:
      scripts/operators:
        - "relocation.value: main.o:.text+...(R_AARCH64_ADR_PREL_PG_HI21) | also at ..."
        - "table.symbols: in .symtab, chosen has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app exited with 8"

  - reason: >
      CREL sections are passed over in silence, so no relocation of the object is applied.
    versions: "14"
    arch: aarch64
    cases:
      relocations/compact:
        - "relocation.value: main.o:.text+...(R_AARCH64_ADR_PREL_PG_HI21) | also at ..."
        - "relocation.value: main.o:.text+...(R_AARCH64_CALL26)"
        - "relocation.value: main.o:.data+...(R_AARCH64_ABS64) | also at ..."
        - "unwind.frames: no FDE describes main in main.o at 0x... | and 1 more like it"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      With IFUNCs and no other PLT entry, there is an empty `DT_JMPREL`, and `DT_PLTGOT` has no
      reserved words. glibc stores two pointers there all the same, over whatever follows, such as `.bss`.
    versions: "14"
    arch: aarch64
    cases:
      ifunc/resolver-reads-pointers:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
      ifunc/one-address+variable: &no-reserved-words
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"
      ifunc/one-address+got-slot: *no-reserved-words
