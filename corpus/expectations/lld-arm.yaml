format: 1
linker: LLD
tried: ["14", "22"]
faults:
  - reason: >
      An odd addend is added to a Thumb function's bit, where the ABI has `(S + A) | T`. The pointer
      comes out even.
    versions: "22"
    arch: arm
    cases:
      arm/thumb-bit+odd-addend:
        - "relocation.interworking: main.o:.text+0x8 function+0x1 (R_ARM_ABS32)"
        - "load.behaviour: app exited with 35"

  - reason: >
      `--icf=all` folds functions whose tables in `.ARM.extab` catch different types.
    versions: "22"
    arch: arm
    cases:
      icf/exception-tables:
        - "icf.folds-equals: catch.o:.data.rel.ro._ZTI4Blue+0x4 typeinfo name for Blue (R_ARM_ABS32)"
        - "table.symbols: in .symtab, _ZTI4Blue has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app exited with 11"

  - reason: >
      Code that holds the address of a library's variable is accepted in a PIE. It gets the link-
      time address of the copy.
    versions: "22"
    arch: arm
    cases:
      reach/refused+arm-immediate+pie+library:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_ARM_THM_MOVW_ABS_NC against one in libother.so cannot be made right at load time; recompile with -fPIC | and 1 more like it"

  - reason: >
      With `-z max-page-size` above 64 KiB, no segment's address and offset agree modulo its
      alignment.
    versions: "22"
    arch: arm
    cases:
      segments/options+page-size:
        - "structure.options: the R segment at 0x... is not aligned for -z max-page-size=0x..."

  - reason: >
      A call between the states becomes `BLX` even for Armv4T, which lacks that instruction.
    versions: "14"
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

  - reason: >
      An odd addend is added to a Thumb function's bit, where the ABI has `(S + A) | T`. The
      pointer comes out even.
    versions: "14"
    arch: arm
    cases:
      arm/thumb-bit+odd-addend:
        - "relocation.interworking: main.o:.text+0x8 function+0x1 (R_ARM_ABS32)"
        - "load.behaviour: app exited with 35"

  - reason: >
      `DT_HASH` takes a name's bytes as signed, so the loader cannot find a name that is not
      ASCII.
    versions: "14"
    arch: arm
    cases:
      exports/names-above-ascii+sysv:
        - "export.hashed: libwords.so: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "export.hashed: app: DT_HASH does not lead to gr\u00f6\u00dfe | and 7 more like it"
        - "load.behaviour: app was refused by the loader | stderr: ./app: symbol lookup error: ./app: undefined symbol: gr\u00f6\u00dfe"

  - reason: >
      `--icf=all` folds functions whose tables in `.ARM.extab` catch different types.
    versions: "14"
    arch: arm
    cases:
      icf/exception-tables:
        - "icf.folds-equals: catch.o:.data.rel.ro._ZTI4Blue+0x4 typeinfo name for Blue (R_ARM_ABS32)"
        - "table.symbols: in .symtab, _ZTI4Blue has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app exited with 11"

  - reason: >
      With IFUNCs and no other PLT entry, there is an empty `DT_JMPREL`, and `DT_PLTGOT` has no
      reserved words. glibc stores two pointers there all the same.
    versions: "14"
    arch: arm
    cases:
      ifunc/one-address+variable:
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      ifunc/one-address+got-slot:
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      ifunc/resolver-reads-pointers:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+pointer+fixed+local:
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+pointer+pie+local:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+pointer+pie+global:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+pointer+shared+local:
        - "structure.dynamic: libuse.so: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+pointer+shared+hidden:
        - "structure.dynamic: libuse.so: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+thumb-call+fixed+local:
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+thumb-call+pie+local:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+thumb-call+pie+global:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+thumb-call+shared+local:
        - "structure.dynamic: libuse.so: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+thumb-call+shared+hidden:
        - "structure.dynamic: libuse.so: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+arm-call+fixed+local:
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+arm-call+pie+local:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+arm-call+pie+global:
        - "structure.dynamic: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+arm-call+shared+local:
        - "structure.dynamic: libuse.so: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+arm-call+shared+hidden:
        - "structure.dynamic: libuse.so: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"
      reach/own-ifunc+arm-address+fixed+local:
        - "structure.dynamic: app: the loader writes to the start of the GOT, which is not in writable memory"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      With an empty GOT, `PT_GNU_RELRO` covers a page that no segment maps.
    versions: "14"
    arch: arm
    cases:
      reach/own-variable+arm-relative+fixed+local:
        - "structure.relro: RELRO covers 0x..., which is not mapped"
      reach/own-variable+arm-relative+fixed+overridden:
        - "structure.relro: RELRO covers 0x..., which is not mapped"

  - reason: >
      Code that holds the address of a variable is accepted in a PIE.
    versions: "14"
    arch: arm
    cases:
      reach/refused+arm-immediate+pie+global:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_ARM_THM_MOVW_ABS_NC against one in other.o cannot be made right at load time; recompile with -fPIC | and 1 more like it"
      reach/refused+arm-immediate+pie+library:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_ARM_THM_MOVW_ABS_NC against one in libother.so cannot be made right at load time; recompile with -fPIC | and 1 more like it"

  - reason: >
      A reference to a global symbol in a section that a script discards is accepted.
    versions: "14"
    arch: arm
    cases:
      scripts/discarded-but-used:
        - "script.discard: the link should have been refused: main.o:.text: R_ARM_THM_MOVW_ABS_NC against setting in junk.o is in a section that the script discards | and 1 more like it"

  - reason: >
      In a script, `?:` binds tighter than `&&`, against the manual's table, so the expression has
      another value.
    versions: "14"
    arch: arm
    cases:
      scripts/operators:
        - "relocation.value: main.o:.text+0x50 movw r3, chosen (R_ARM_THM_MOVW_ABS_NC) | also at main.o:.text+0x54"
        - "table.symbols: in .symtab, chosen has value 0x..., but its definition is at 0x..."
        - "load.behaviour: app exited with 8"

  - reason: >
      With `-z max-page-size` above 64 KiB, no segment's address and offset agree modulo its
      alignment.
    versions: "14"
    arch: arm
    cases:
      segments/options+page-size:
        - "structure.options: the R segment at 0x... is not aligned for -z max-page-size=0x..."
