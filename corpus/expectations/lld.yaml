format: 1
linker: LLD
tried: ["14", "15", "16", "17", "18", "19", "20", "21", "22"]
faults:
  - reason: >
      `R_X86_64_32` against a library's variable is accepted in a PIE. The field holds the
      link-time address of the copy, and reading through it faults.
    versions: ">=14, <=22"
    arch: x86_64
    cases:
      reach/refused+unsigned+pie+library:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_X86_64_32 against one in libother.so cannot be made right at load time; recompile with -fPIC"

  - reason: >
      `R_X86_64_32` against the program's own global variable is accepted in a PIE, and reading
      through it faults.
    versions: ">=14, <=17"
    arch: x86_64
    cases:
      reach/refused+unsigned+pie+global:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_X86_64_32 against one in other.o cannot be made right at load time; recompile with -fPIC"

  - reason: >
      `R_X86_64_32` and `R_X86_64_32S` against the program's own hidden variable are accepted in a
      PIE, and the field keeps the link-time address.
    versions: ">=16, <=17"
    arch: x86_64
    cases:
      reach/refused+unsigned+pie+hidden:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_X86_64_32 against one in other.o cannot be made right at load time; recompile with -fPIC"
      reach/refused+signed+pie+hidden:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_X86_64_32S against one in other.o cannot be made right at load time; recompile with -fPIC"
      reach/refused+unsigned-data+pie+hidden:
        - "relocation.needs-pic: the link should have been refused: use.o:.data: R_X86_64_32 against one in other.o cannot be made right at load time; recompile with -fPIC"

  - reason: >
      Of two FDEs that start at one address, `.eh_frame_hdr` lists only the first, even if it is
      empty. An exception that passes through the other function is never caught.
    versions: ">=14, <=22"
    arch: x86_64
    cases:
      unwind/empty-function:
        - "unwind.search-table: a search for the function at 0x... finds an FDE for 0 bytes of its 5"
        - "load.behaviour: app died of SIGABRT | stderr: terminate called after throwing an instance of 'int'"

  - reason: >
      `R_X86_64_GOTPCREL64`, which the psABI defines, is refused as unknown.
    versions: ">=14, <=22"
    arch: x86_64
    cases:
      relocations/far-got-slot:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: main.o:(.rodata+...): unknown relocation (28) against symbol level"

  - reason: >
      A strong definition in a dropped COMDAT group does not become a reference to the kept
      group's weak one, and the link is refused.
    versions: ">=15, <=22"
    arch: [x86_64, i386, aarch64, arm, riscv32, riscv64]
    cases:
      comdat/dropped-strong-definition:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: error: relocation refers to a symbol in a discarded section: level >>> defined in strong.o"

  - reason: >
      `--no-allow-shlib-undefined` lets a hidden definition pass for a library's reference. The
      loader then fails to find it.
    versions: ">=14, <=18"
    arch: [x86_64, i386, aarch64, arm, riscv32, riscv64]
    cases:
      visibility/hidden-does-not-serve-library:
        - "library.undefined-in-library: the link should have been refused: undefined symbol callback, used by libenter.so: main.o defines it, but it is not exported"

  - reason: >
      A reference to a global symbol in a section that a script discards is accepted.
    versions: ">=14, <=17"
    arch: x86_64
    cases:
      scripts/discarded-but-used:
        - "script.discard: the link should have been refused: main.o:.text: R_X86_64_... against setting in junk.o is in a section that the script discards"

  - reason: >
      In a script, `?:` binds tighter than `&&`, against the manual's table, so the expression has
      another value.
    versions: "14"
    arch: x86_64
    cases:
      scripts/operators:
        - "relocation.value: main.o:.text+...(R_X86_64_32)"
        - "table.symbols: in .symtab, chosen has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app exited with 8"

  - reason: >
      `DT_HASH` takes a name's bytes as signed, so the loader cannot find a name that is not
      ASCII.
    versions: ">=14, <=16"
    arch: x86_64
    cases:
      exports/names-above-ascii+sysv:
        - "export.hashed: libwords.so: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "export.hashed: app: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "load.behaviour: app was refused by the loader | stderr: ./app: symbol lookup error: ./app: undefined symbol: gr\u00f6\u00dfe"

  - reason: >
      Where a GOT load that is out of reach needs a PIE's only dynamic relocation, the dynamic
      section is too small for its tags, and the program crashes.
    versions: ">=18, <=22"
    arch: x86_64
    cases:
      relocations/relaxation-out-of-reach:
        - "structure.dynamic: the dynamic section has no DT_NULL within PT_DYNAMIC"
        - "structure.dynamic: the output: the table at 0x... has an impossible size"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      lld-link's delay-load stub saves `xmm0` and `xmm1` in the helper's home space. A helper that uses
      the space, as it may, destroys those arguments.
    versions: ">=14, <=20"
    arch: x86_64
    cases:
      pe/delay-load-home-space:
        - "load.behaviour: app.exe exited with ..."

  - reason: >
      A GOT load is relaxed though the variable is more than 2 GiB away, and the link is then
      refused. With --no-relax it works.
    versions: ">=14, <=17"
    arch: x86_64
    cases:
      relocations/relaxation-out-of-reach:
        - "relocation.relaxation: app was refused, though with --no-relax it is linked rightly"

  - reason: >
      For Mach-O, a pointer to an absolute symbol is rebased.
    versions: ">=14, <=22"
    arch: [x86_64, aarch64]
    cases:
      macho/absolute:
        - "relocation.absolute-stays: main.o:__data+0x0 _answer (..._RELOC_UNSIGNED)"
        - "macho.bind: app has a relocation {section: __data, type: rebase}, which should be absent"
        - "load.behaviour: app exited with 1"

  - reason: >
      For Mach-O, under `-flat_namespace`, a library calls its own exported functions directly.
    versions: "14"
    arch: [x86_64, aarch64]
    cases:
      macho/interposition+flat:
        - "macho.flat-namespace: libask.dylib: lib.o:__text+0x... _level (..._RELOC_BRANCH...)"
        - "load.behaviour: app exited with 1"

  - reason: >
      For Mach-O, under `-flat_namespace`, the lazy pointer for a library's own function starts at
      that function and not at the stub helper, so the name is never looked up.
    versions: ">=15, <=22"
    arch: [x86_64, aarch64]
    cases:
      macho/interposition+flat:
        - "macho.lazy-pointer: libask.dylib: lib.o:__text+0x... _level (..._RELOC_BRANCH...)"
        - "load.behaviour: app exited with 1"

  - reason: >
      CREL sections are passed over in silence, so no relocation of the object is applied.
    versions: ">=14, <=18"
    arch: x86_64
    cases:
      relocations/compact:
        - "relocation.value: main.o:.text+...(R_X86_64_32S) | also at ..."
        - "relocation.value: main.o:.text+...(R_X86_64_PLT32)"
        - "relocation.value: main.o:.data+...(R_X86_64_64) | also at ..."
        - "unwind.frames: no FDE describes main in main.o at 0x... | and 1 more like it"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      Under `--pack-dyn-relocs=android`, `__rela_iplt_start` and `__rela_iplt_end` do not bound a
      static program's IRELATIVE records, and it crashes.
    versions: "19"
    arch: x86_64
    cases:
      ifunc/static-with-android-packing:
        - "relocation.ifunc: __rela_iplt_start..__rela_iplt_end (0x.....0x...) leaves out the record at 0x..."
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      When `R_X86_64_CODE_6_GOTTPOFF` is relaxed, a source register from `%r24` to `%r31` becomes
      the one eight below it.
    versions: ">=20, <=22"
    arch: x86_64
    cases:
      relocations/apx+highest-source:
        - "relocation.relaxation: main.o:.text+...(R_X86_64_CODE_6_GOTTPOFF)"

  - reason: >
      With IFUNCs and no other PLT entry, there is an empty `DT_JMPREL`, and `DT_PLTGOT` has no
      reserved words. glibc stores two pointers there all the same, over whatever follows, such as `.bss`.
    versions: ">=14, <=18"
    arch: x86_64
    cases:
      ifunc/resolver-reads-pointers:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"

  - reason: >
      With IFUNCs and no other PLT entry, there is an empty `DT_JMPREL`, and `DT_PLTGOT` has no
      reserved words. glibc stores two pointers there all the same, over whatever follows, such as
      `.bss`.
    versions: ">=14, <=18"
    arch: x86_64
    compiler: clang
    cases:
      ifunc/one-address+*:
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"

  - reason: >
      Under LTO, the wrapper of a function that only generated code calls is removed, and the link is refused.
    versions: ">=14, <=22"
    arch: x86_64
    cases:
      lto/wrap-library-call:
        - "lto.visible: the compiler was told that only IR uses __wrap___udivti3 in wrapper.o..."

  - reason: >
      `--oformat binary` puts a section at its run address, and ignores its `AT`.
    versions: ">=14, <=22"
    cases:
      scripts/binary-output:
        - "script.placement: app.ld:5: parts.o:.two is at 0x..., and should be at 0x..."

  - reason: >
      The symbols in an `INFO`, `COPY` or `OVERLAY` section count from zero, and not from its stated
      address.
    versions: ">=14, <=22"
    cases:
      scripts/unallocated:
        - "script.address: app.ld:4: the start of .table is at 0x..., and should be at 0x..."
        - "table.symbols: app has a symbol last with value 4, not 5242884"

  - reason: >
      `REVERSE` is taken for a section's name, so the rule silently matches nothing.
    versions: ">=14, <=16"
    cases:
      scripts/sort-reverse:
        - "script.sort: app.ld:4: parts.o:.item.b is at 0x..., and should be at 0x... | and 1 more like it"
        - "script.location-counter: app.ld:4: the end of .table is at 0x..., and should be at 0x..."
        - "table.symbols: app has a symbol first with value 5242880, not 5242881"

  - reason: >
      `LONG` and its kin are silently lost in a section whose inputs are all zeros.
    versions: ">=14, <=22"
    cases:
      scripts/data-among-zeros:
        - "script.data: app.ld:5: 0x... holds 0x..., not 0x..."
        - "load.behaviour: app exited with 0"
