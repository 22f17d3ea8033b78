format: 1
linker: LLD
tried: ["14", "19", "22"]
faults:
  - reason: >
      `R_RISCV_ALIGN`, which the start files of glibc have, is refused as unimplemented.
    versions: "14"
    arch: [riscv32, riscv64]
    cases:
      dlopen/finds-canonical-address+function: &refused
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: ...R_RISCV_ALIGN requires unimplemented linker relaxation..."
      dlopen/finds-canonical-address+ifunc: *refused
      riscv64/tls-descriptor+*: *refused
      dlopen/flags+nodelete: *refused
      dlopen/flags+nodlopen: *refused
      dlopen/flags+plain: *refused
      dlopen/plugin+exported: *refused
      dlopen/plugin+unexported: *refused
      dlopen/versions: *refused
      firmware/trap-vector: *refused
      riscv64/alignment+uncompressed-rv32+*: *refused
      gc/constructors-are-roots: *refused
      icf/alignment: *refused
      icf/exception-tables: *refused
      init/whole-life+arrays: *refused
      libraries/exception-crosses-modules: *refused
      loader/init-order: *refused
      loader/loaded-before-first-call: *refused
      loader/missing-function-called: *refused
      pages/lazy-binding-leaves-code-shared: *refused
      pages/pic-code-stays-shared: *refused
      plt/lazy-binding: *refused
      reach/thread-local+riscv64-general+fixed+library: *refused
      reach/thread-local+riscv64-general+fixed+local: *refused
      reach/thread-local+riscv64-general+pie+global: *refused
      reach/thread-local+riscv64-general+pie+library: *refused
      reach/thread-local+riscv64-general+shared+global: *refused
      reach/thread-local+riscv64-general+shared+hidden: *refused
      reach/thread-local+riscv64-general+shared+local: *refused
      relocations/ifunc: *refused
      relocations/thread-local-in-a-library: *refused
      relocations/thread-local-in-a-program: *refused
      riscv64/alignment+compressed+after-partial-link: *refused
      riscv64/alignment+compressed+no-relax: *refused
      riscv64/alignment+compressed+relaxed: *refused
      riscv64/alignment+uncompressed+after-partial-link: *refused
      riscv64/alignment+uncompressed+no-relax: *refused
      riscv64/alignment+uncompressed+relaxed: *refused
      static/alignment: *refused
      static/libc-is-copied-in: *refused
      tls/each-thread-has-its-own: *refused
      tls/models-agree: *refused
      tls/two-models-in-a-library+general-first: *refused
      tls/two-models-in-a-library+initial-first: *refused
      unwind/frames+after-partial-link: *refused
      unwind/frames+collected: *refused

  - reason: >
      `DT_HASH` takes a name's bytes as signed, so the loader cannot find a name that is not ASCII.
    versions: "14"
    arch: [riscv32, riscv64]
    cases:
      exports/names-above-ascii+sysv:
        - "export.hashed: libwords.so: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "export.hashed: app: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "load.behaviour: app was refused by the loader | stderr: ...gr\u00f6\u00dfe..."

  - reason: >
      Code that holds the address of the program's own global variable is accepted in a PIE.
    versions: "14"
    arch: [riscv32, riscv64]
    cases:
      reach/refused+riscv64-immediate+pie+global:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_RISCV_HI20 against one in other.o cannot be made right at load time; recompile with -fPIC | and 1 more like it"

  - reason: >
      Code that holds the address of a library's variable is accepted in a PIE. It gets the
      link-time address of the copy.
    versions: ">=14, <=22"
    arch: [riscv32, riscv64]
    cases:
      reach/refused+riscv64-immediate+pie+library:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_RISCV_HI20 against one in libother.so cannot be made right at load time; recompile with -fPIC | and 1 more like it"

  - reason: >
      A reference to a global symbol in a section that a script discards is accepted.
    versions: "14"
    arch: [riscv32, riscv64]
    cases:
      scripts/discarded-but-used:
        - "script.discard: the link should have been refused: main.o:.text: R_RISCV_HI20 against setting in junk.o is in a section that the script discards | and 1 more like it"

  - reason: >
      In a script, `?:` binds tighter than `&&`, against the manual's table, so the expression has
      another value.
    versions: "14"
    arch: [riscv32, riscv64]
    cases:
      scripts/operators:
        - "relocation.value: main.o:.text+...(R_RISCV_HI20) | also at ..."
        - "table.symbols: in .symtab, chosen has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app exited with 8"

  - reason: >
      With `-z max-page-size` above 64 KiB, no segment's address and offset agree modulo its
      alignment.
    versions: ">=14, <=22"
    arch: [riscv32, riscv64]
    cases:
      segments/options+page-size:
        - "structure.options: the R segment at 0x... is not aligned for -z max-page-size=0x..."

  - reason: >
      When relaxation shortens the code before a `__wrap_` function, its symbol is moved too far, and
      calls land before it.
    versions: ">=15, <=16"
    arch: [riscv32, riscv64]
    cases:
      riscv64/symbols-follow-code+wrapped*:
        - "relocation.relaxation: main.o:.text+...__wrap_calc (R_RISCV_CALL_PLT)"
        - "table.symbols: in .symtab, __wrap_calc has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app died of ..."

  - reason: >
      Under `--wrap`, a weak reference to `__real_f` makes the definition of `f` weak.
    versions: ">=19, <=22"
    arch: [riscv32, riscv64]
    cases:
      riscv64/symbols-follow-code+wrapped:
        - "table.symbols: in .symtab, calc has binding WEAK, not GLOBAL"
      riscv64/symbols-follow-code+wrapped-in-pie:
        - "table.symbols: in .symtab, calc has binding WEAK, not GLOBAL"

  - reason: >
      A local-exec access is shortened by an offset that a strictly aligned `.tbss` later changes,
      and reaches other memory.
    versions: ">=15, <=22"
    arch: [riscv32, riscv64]
    cases:
      riscv64/thread-pointer-reach+zeros-aligned-above-a-page:
        - "relocation.tls: main.o:.text+...(R_RISCV_TPREL_HI20) | also at ..."
        - "load.behaviour: app exited with 1"

  - reason: >
      CREL sections are passed over in silence, so no relocation of the object is applied.
    versions: "14"
    arch: [riscv32, riscv64]
    cases:
      relocations/compact:
        - "relocation.value: main.o:.text+...(R_RISCV_HI20) | also at ..."
        - "relocation.value: main.o:.text+...(R_RISCV_CALL_PLT)"
        - "relocation.value: main.o:.data+...(R_RISCV_...) | also at ..."
        - "unwind.frames: no FDE describes main in main.o at 0x... | and 1 more like it"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      `-r` joins code that has no `R_RISCV_ALIGN` to code that may shrink, so a later link misaligns it.
    versions: "19"
    arch: riscv64
    cases:
      riscv64/alignment-without-padding:
        - "partial.keeps-meaning: both.o: vector.o:.text needs alignment 16, which it loses..."
        - "load.behaviour: app exited with 1"

  - reason: >
      `-r` joins code that has no `R_RISCV_ALIGN` to code that may shrink, so a later link that relaxes misaligns it.
    versions: "14"
    arch: [riscv32, riscv64]
    cases:
      riscv64/alignment-without-padding:
        - "partial.keeps-meaning: both.o: vector.o:.text needs alignment 16, which it loses..."

  - reason: >
      With IFUNCs and no other PLT entry, there is an empty `DT_JMPREL`, and `DT_PLTGOT` has no
      reserved words. glibc stores two pointers there all the same, over whatever follows, such as `.bss`.
    versions: "14"
    arch: [riscv32, riscv64]
    cases:
      ifunc/resolver-reads-pointers:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
      ifunc/one-address+variable: &no-reserved-words
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"
      ifunc/one-address+got-slot: *no-reserved-words
