format: 1
linker: LLD
tried: ["22"]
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
