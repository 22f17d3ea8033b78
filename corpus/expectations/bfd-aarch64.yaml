format: 1
linker: GNU ld
tried: ["2.40"]
faults:
  - reason: >
      A COMMON variable gives way to a smaller one that a library initialises, and the program
      writes past its end.
    versions: "2.40"
    arch: aarch64
    cases:
      common/smaller-in-library+initialised:
        - "resolution.object-beats-library: app: there is no room for the 16777216 zero bytes of COMMON slots in main.o"
        - "export.defined: app: slots is not exported"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A GOT load of an absolute symbol has the load base added to it.
    versions: "2.40"
    arch: aarch64
    cases:
      reach/absolute-symbol+aarch64-relaxable+pie+global:
        - "relocation.absolute-stays: use.o:.text+...(R_AARCH64_ADR_GOT_PAGE) | also at ..."
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+aarch64-relaxable+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.text+...(R_AARCH64_ADR_GOT_PAGE) | also at ..."
        - "load.behaviour: app exited with 0"
      reach/absolute-symbol+got+pie+global:
        - "relocation.absolute-stays: use.o:.text+...(R_AARCH64_ADR_GOT_PAGE) | also at ..."
        - "load.behaviour: app exited with 0"
      static/static-pie:
        - "relocation.absolute-stays: ...libc.a(setlocale.o):__libc_freeres_fn+...(R_AARCH64_LD64_GOTPAGE_LO15) | also at ..."

  - reason: >
      The linker dies of SIGSEGV on a GOT load of a hidden absolute symbol in a library.
    versions: "2.40"
    arch: aarch64
    cases:
      reach/absolute-symbol+got+shared+hidden:
        - "relocation.absolute-stays: libuse.so: use.o:.text+...(R_AARCH64_ADR_GOT_PAGE) | also at ..."
        - "load.behaviour: app exited with 0"

  - reason: >
      `R_AARCH64_ABS32` in read-only data against a library's variable is refused in a fixed
      program, where a copy would serve.
    versions: "2.40"
    arch: aarch64
    cases:
      reach/library-variable+aarch64-narrow-data+fixed+global:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: use.o(.rodata+0): unresolvable R_AARCH64_ABS32 relocation against symbol `one'"

  - reason: >
      A distance to an absolute symbol is accepted in a module that moves.
    versions: "2.40"
    arch: aarch64
    cases:
      reach/refused+aarch64-distance+pie+absolute:
        - "relocation.absolute-stays: the link should have been refused: use.o:.text: R_AARCH64_ADR_PREL_LO21 against one in other.o is a distance to a fixed address, which changes at load time"
      reach/refused+aarch64-distance+shared+absolute:
        - "relocation.absolute-stays: the link should have been refused: use.o:.text: R_AARCH64_ADR_PREL_LO21 against one in other.o is a distance to a fixed address, which changes at load time"

  - reason: >
      A local-exec access is accepted in a library.
    versions: "2.40"
    arch: aarch64
    cases:
      reach/refused-local-exec+in-library:
        - "relocation.needs-pic: the link should have been refused: use.o:.text: R_AARCH64_TLSLE_ADD_TPREL_HI12 against one in other.o cannot be made right at load time; recompile with -fPIC | and 1 more like it"
