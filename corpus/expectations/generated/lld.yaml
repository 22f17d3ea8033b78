linker: LLD
tried: ["22"]
versions: "22"
arch: x86_64
bugs:
  fixed-address-of-copy:
    reason: "`R_X86_64_32` against a library's symbol is accepted in a PIE."
    versions: ">=14, <=22"
    case: reach/refused+unsigned+pie+library
    signatures:
      pie imported:
        - "relocation.needs-pic: the link should have been refused: ...R_X86_64_32...cannot be made right"
        - "relocation.text|relocation.text-is-marked: the link should have been refused: ...patch a read-only section"
  dropped-strong-definition:
    reason: A strong definition in a dropped COMDAT group does not become a reference to the kept group's weak one.
    versions: ">=19, <=22"
    case: comdat/dropped-strong-definition
    signatures:
      weak|unique loser:discarded loser:strong:
        - "link.sound-link-succeeds: ...relocation refers to a symbol in a discarded section"
        - "table.symbols: ...is undefined, though"
        - "export.defined: ...is not exported"
        - "partial.keeps-meaning: ...is no longer a global definition"
      loser:discarded:
        - "link.sound-link-succeeds: ...relocation refers to a symbol in a discarded section"
      loser:discarded assigned-from:
        - "link.sound-link-succeeds: ...symbol not found"
      loser:discarded script:exact:
        - "link.sound-link-succeeds: ...symbol not defined"
  real-name-alone:
    reason: "`__real_f` is not diverted if nothing mentions `f`."
    signatures:
      wrapped undefined:
        - "relocation.value|got.slot|plt.call|resolution.weak-undefined-is-zero: ...reaches __real_... as the loader finds it"
  traps-in-init:
    reason: The padding between fragments of `.init` is `int3`.
    signatures:
      has:.init:
        - "layout.init-order: ...in .init, something else lies between"
  wrapped-weak-reference:
    reason: "`--wrap` makes a weak reference strong."
    signatures:
      wrapped weak-reference:
        - "link.sound-link-succeeds: ...undefined symbol: __wrap_"
        - "import.weak-stays-weak: ...is imported strongly"
  copy-takes-namesake:
    reason: A copy of `f@V` also stands for the library's default `f`, which is another variable.
    signatures:
      copied symver:
        - "relocation.copy: ...overlaps the copy of"
        - "relocation.copy: ...no copy relocation fills"
        - "relocation.copy: ...is another variable, but is exported"
  symbolic-module-index:
    reason: Under `--dynamic-list`, a thread-local variable that the library binds itself gets its offset from the linker and its module from the loader's search.
    signatures:
      shared tls exported !preemptible:
        - "relocation.tls: ...a value that depends on: tls block"
  real-name-takes-no-member:
    reason: '`__real_f` takes no member from an archive, if a weak reference to `f` comes first.'
    signatures:
      wrapped member:
        - "link.sound-link-succeeds: ...undefined symbol: fn"
  wrapped-strong-reference:
    reason: "`--wrap` makes a strong reference weak, if the wrapped name's own definition is weak."
    signatures:
      wrapped undefined:
        - "resolution.no-undefined: the link should have been refused: undefined symbol __wrap_"
        - "import.weak-stays-weak: ...is imported weakly"
  two-copies-of-one-variable:
    reason: A program that reaches both `f` and `f@V` directly gets two copies, though `V` is the default version.
    signatures:
      copied symver:
        - "relocation.copy: ...reaches 0x... no part of any input should 0x"
  weak-reference-keeps-member-out:
    reason: A library's reference takes no member from an archive, if the program refers to the name weakly.
    signatures:
      member weak-reference library-uses:
        - "export.defined: ...is not exported"
        - "layout.contents|gc.keeps-reachable: ....a(...is not in the output"
        - "link.sound-link-succeeds: ...cannot be used against symbol ...defined in <internal>"
  headers-not-loaded:
    reason: If a script's first section is aligned past the page that holds the headers, they are not loaded, and a dynamic program cannot start.
    signatures:
      -T dynamic:
        - "structure.segments: ...the program headers are not loaded"
  dropped-weak-definition:
    reason: A weak definition in a dropped COMDAT group makes other files' strong references weak.
    signatures:
      loser:discarded loser:weak undefined|imported:
        - "import.weak-stays-weak: ...is imported weakly"
        - "resolution.no-undefined: the link should have been refused: undefined symbol"
        - "visibility.hidden-is-defined-here: the link should have been refused: undefined hidden symbol"
  hidden-weak-reference-wins:
    reason: After a library that defines a name, a hidden weak reference makes an earlier strong one weak, and it becomes zero.
    signatures:
      hidden|internal|protected undefined library-defines:
        - "visibility.hidden-is-defined-here: the link should have been refused: undefined hidden symbol"
  padded-call-relaxed:
    reason: Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a prefix after its padding. AMD's CPUs take that for a 16-bit call.
    signatures:
      shared:
        - "relocation.relaxation: ...call __tls_get_addr...the new code traps, or goes elsewhere"
  folding-loses-frame:
    reason: A function is folded into a twin that has no unwind record, and loses its own.
    arch: &every [x86_64, i386, aarch64, arm, riscv32, riscv64]
    signatures:
      --icf identical:
        - "unwind.frames: ...no FDE describes"
      --icf has:.eh_frame:
        - "icf.folds-equals: ...the FDE of ... does not point at a CIE like"
        - "icf.folds-equals: ...the FDE for ... is not that of"
  real-name-changes-binding:
    reason: Under `--wrap`, the definition of `f` takes the binding of a reference to `__real_f`.
    signatures:
      wrapped in-section:
        - "table.symbols|export.attributes: ...has binding"
  weak-name-of-dropped-library:
    reason: A weak name is zero if the first library that has it is dropped by `--as-needed`, though a needed one has it too.
    signatures:
      --as-needed imported weak-reference:
        - "relocation.value|relocation.copy|got.slot: ...reaches 0x0 "

  # Programs in C and C++ show these. harness/tests/generate/test_programs.py has one for each.
  search-table-wraps:
    reason: "`.eh_frame_hdr` is out of order if some code lies before it."
    arch: *every
    signatures:
      has:.ltext|--section-start|-T:
        - "unwind.search-table: ...the search table lists 0x... before"
  i386-static-pie-reads-got:
    reason: "A static PIE reads its GOT before it has relocated itself."
    arch: i386
    signatures:
      pie -static R_386_GOT32X:
        - "got.slot: ...it reads a GOT slot before the program has relocated itself"
  i386-ifunc-pointer-needs-ebx:
    reason: "A pointer to a module's own IFUNC is a PLT entry that needs `%ebx`."
    arch: i386
    signatures:
      pie|shared ifunc:
        - "plt.call: ...a PLT entry that counts on a register which its caller may not set"
  emitted-records-zeroed:
    reason: "`--emit-relocs` writes some records as all zeros."
    arch: [x86_64, riscv32, riscv64]
    signatures:
      --emit-relocs riscv32|riscv64|-O2:
        - "table.emitted-relocations: ...it has no record, despite --emit-relocs"
  folding-ignores-exidx:
    reason: "`--icf` folds functions that catch different types."
    arch: arm
    signatures:
      --icf has:.ARM:
        - "icf.folds-equals: ...typeinfo for ... should typeinfo for"
        - "icf.folds-equals: ...typeinfo for ... should 0x... typeinfo for"
  empty-function-hides-frame:
    reason: "The FDE of an empty function hides that of the function at the same address."
    arch: *every
    signatures:
      has:.eh_frame:
        - "unwind.search-table: ...finds an FDE for 0 bytes of its"
  large-common:
    reason: "A large COMMON symbol is taken for an absolute one."
    signatures:
      common has:.ldata|has:.lbss|has:.lrodata:
        - "layout.bss: ...COMMON ... lies in no segment's p_memsz"
  aarch64-traditional-tls:
    reason: The relocations of `-mtls-dialect=trad` are refused as unknown.
    arch: aarch64
    signatures:
      aarch64:
        - "link.sound-link-succeeds: ...unknown relocation (512) against symbol"
        - "link.sound-link-succeeds: ...unknown relocation (513) against symbol"
        - "link.sound-link-succeeds: ...unknown relocation (514) against symbol"
  arm-ifunc-got-offset:
    reason: A GOT load of an IFUNC that cannot be preempted reads the wrong slot.
    arch: arm
    signatures:
      ifunc !preemptible R_ARM_GOT_BREL:
        - "relocation.ifunc: ...(R_ARM_GOT_BREL) via ... it does not lead to what its resolver returns"
  common-takes-library-version:
    reason: A COMMON variable that replaces an earlier library's versioned symbol keeps that version's index.
    signatures:
      common exported loser:imported loser:versioned:
        - "version.script: ...@@... is exported, and should be"
