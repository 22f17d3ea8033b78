format: 1
linker: GNU ld
tried: ["2.40", "2.46"]
faults:
  - reason: >
      The linker dies of SIGSEGV on a GOT load of a hidden absolute symbol in a library.
    versions: "2.40"
    arch: x86_64
    cases:
      reach/absolute-symbol+got+shared+hidden:
        - "link.ends-cleanly: the linker died of SIGSEGV"
      reach/absolute-symbol+relaxable+shared+hidden:
        - "link.ends-cleanly: the linker died of SIGSEGV"

  - reason: >
      A GOT load of a hidden absolute symbol in a library is refused, for want of a section for
      dynamic relocations that it does not need.
    versions: "2.46"
    arch: x86_64
    cases:
      reach/absolute-symbol+got+shared+hidden:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: ...Unable to generate dynamic relocs because a suitable section does not exist"
      reach/absolute-symbol+relaxable+shared+hidden:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: ...Unable to generate dynamic relocs because a suitable section does not exist"

  - reason: >
      When `lea f(%rip)` takes the address of a library's function in a program that is not a PIE,
      the PLT entry is not made the function's one address. Pointers to it then compare unequal.
    versions: ">=2.40, <=2.46"
    arch: x86_64
    cases:
      reach/one-address+distance+fixed+function:
        - "relocation.one-address: app: the dynamic symbol one does not give 0x... as its address"
        - "load.behaviour: app exited with 1"

  - reason: >
      A copy relocation moves a weak name and its strong alias, but not a second weak alias.
      Stores through that one are lost.
    versions: ">=2.40, <=2.46"
    arch: [x86_64, i386, aarch64, riscv32, riscv64]
    cases:
      copies/aliases+weak-to-weak:
        - "relocation.copy: app: other is another name of count, but is not exported at its copy"
        - "load.behaviour: app exited with 1"

  - reason: >
      A COMMON variable gives way to a smaller one that a library initialises, and the program
      writes past its end.
    versions: ">=2.40, <=2.46"
    arch: x86_64
    cases:
      common/smaller-in-library+initialised:
        - "resolution.object-beats-library: app: COMMON slots in main.o (16777216 bytes at 0x...) runs past its segment's end"
        - "export.attributes: app: the export slots has size 4, not 16777216"
        - "load.behaviour: app died of SIGSEGV"

  - reason: >
      A dynamic TLS sequence that calls `__tls_get_addr` through plain `R_X86_64_GOTPCREL` is
      refused.
    versions: "2.40"
    arch: x86_64
    compiler: gcc
    cases:
      tls/call-through-plain-got+general:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: main.o: TLS transition from R_X86_64_TLSGD to R_X86_64_GOTTPOFF against `depth' at ... in section `.text' failed failed to set dynamic section sizes: bad value"
      tls/call-through-plain-got+module:
        - "link.sound-link-succeeds: a sound link was refused: the linker exited with 1 | it said: main.o: TLS transition from R_X86_64_TLSLD to R_X86_64_TPOFF32 against `step' at ... in section `.text' failed failed to set dynamic section sizes: bad value"

  - reason: >
      The first member of an archive of bitcode that `-l` finds is given to the compiler, and its constructors run, though nothing needs it.
    versions: ">=2.40, <=2.46"
    arch: x86_64
    cases:
      lto/first-member+clang:
        - "archive.needed-member: ...libparts.a(spare.o) was taken and given to the compiler, but nothing needs it"
        - "load.behaviour: app exited with 1"

  - reason: >
      LTO removes a function that only `-init` names, and `DT_INIT` does not call it.
    versions: ">=2.40, <=2.46"
    arch: x86_64
    cases:
      lto/init-function:
        - "lto.visible: the compiler was told that only IR uses prepare in main.o..."

  - reason: >
      When `--defsym` sets a name to another of the same LTO object, the compiler is told that the old definition prevails, and calls reach that.
    versions: ">=2.40, <=2.46"
    arch: x86_64
    cases:
      lto/defsym-replaces:
        - "lto.prevailing: the compiler was told that level in level.o prevails, but --defsym replaces it"
        - "load.behaviour: app exited with 1"
