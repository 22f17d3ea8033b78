linker: GNU ld
tried: ["2.40", "2.46"]
versions: ">=2.40, <=2.46"
arch: x86_64
bugs:
  hidden-number-crashes:
    reason: A GOT load of an absolute symbol that is local to a library is refused, or crashes the linker.
    case: reach/absolute-symbol+got+shared+hidden
    signatures:
      shared absolute !preemptible R_X86_64_GOTPCREL|R_X86_64_GOTPCRELX|R_X86_64_REX_GOTPCRELX:
        - "link.ends-cleanly: the linker died of SIGSEGV"
        - "link.sound-link-succeeds: ...Unable to generate dynamic relocs"
      anywhere pie|shared absolute made-local R_X86_64_GOTPCREL|R_X86_64_GOTPCRELX|R_X86_64_REX_GOTPCRELX:
        - "link.ends-cleanly: the linker died of SIGSEGV"
        - "link.sound-link-succeeds: ...Unable to generate dynamic relocs"
  distance-to-imported-function:
    reason: A PLT entry whose distance is taken is not made the function's one address.
    case: reach/one-address+distance+fixed+function
    signatures:
      canonical R_X86_64_PC32|R_X86_64_PC64|R_X86_64_GOTOFF64:
        - "relocation.one-address: ...does not give ... as its address"
      canonical protected R_X86_64_PC32|R_X86_64_PC64|R_X86_64_GOTOFF64:
        - "visibility.protected: the link should have been refused: ...a second address"
  second-weak-alias:
    reason: A copy relocation does not move a weak alias, unless the program uses that very name.
    case: copies/aliases+weak-to-weak
    signatures:
      imported aliased:
        - "relocation.copy: ...is another name of"
        - "relocation.copy: ...reaches 0x... no part of any input should 0x"
  common-yields-to-smaller:
    reason: A COMMON variable gives way to a smaller one in a library.
    case: common/smaller-in-library+initialised
    signatures:
      common library-smaller:
        - "export.defined: ...is not exported"
        - "export.attributes: ...has size"
        - "resolution.object-beats-library: ...it is imported, though the program defines it"
        - "resolution.object-beats-library: ...runs past its segment's end"
        - "layout.contents: ...no place in the output holds"
        - "link.sound-link-succeeds: ...unresolvable R_X86_64_GOTOFF64 relocation against symbol"
        - "link.sound-link-succeeds: ...R_X86_64_GOTOFF64 against undefined symbol"
        - "link.sound-link-succeeds: ...copy relocation against non-copyable protected symbol"
  packed-pointer-into-string:
    reason: With packed relocations, an unaligned pointer into a merged string leads elsewhere.
    signatures:
      -z:pack-relative-relocs pie|shared merged R_X86_64_64:
        - "layout.contents: ...no place in the output holds"
        - "layout.merged: ...(R_X86_64_64) via 0x... R_X86_64_RELATIVE reaches"
  orphan-tbss-first:
    reason: Under a script, an orphan `.tbss` is put before `.tdata`, and they overlap.
    signatures:
      -T has:.tbss has:.tdata tls:
        - "relocation.tls: ...reaches TLS+0x...should TLS+0x"
        - "layout.contents: ....tdata...is not in the output"
        - "layout.contents: ....tdata...was changed"
        - "layout.no-overlap: ....tbss...overlaps"
        - "table.symbols|export.attributes: ...has value"
      -T has:.tbss has:.tdata:
        - "structure.segments: ...PT_TLS at 0x... is not loaded from its offset"
        - "structure.tls: ...PT_TLS has p_filesz above p_memsz"
  none-against-import:
    reason: "`R_X86_64_NONE` against a library's symbol is refused."
    signatures:
      R_X86_64_NONE preemptible:
        - "link.sound-link-succeeds: ...unresolvable R_X86_64_NONE relocation against"
  none-against-ifunc:
    reason: "`R_X86_64_NONE` against an IFUNC is refused."
    signatures:
      R_X86_64_NONE ifunc:
        - "link.sound-link-succeeds: ...R_X86_64_NONE against STT_GNU_IFUNC symbol"
  ifunc-two-addresses:
    reason: Code takes an IFUNC's PLT entry for its address, while data or the GOT get the resolver's result.
    arch: &every [x86_64, i386, aarch64, arm, riscv32, riscv64]
    signatures:
      ifunc !preemptible R_X86_64_PC32|R_X86_64_PC64:
        - "relocation.one-address: ...has 2 addresses"
        - "relocation.one-address: ...other modules are given another address ...(R_X86_64_PC32) takes"
        - "relocation.one-address: ...other modules are given another address ...(R_X86_64_PC64) takes"
  relro-over-tbss:
    reason: RELRO covers unmapped memory beside thread-local data that is aligned above a page.
    signatures:
      above-page:.tbss:
        - "structure.relro: ...which is not mapped"
      above-page:.tdata:
        - "structure.relro: ...which is not mapped"
  imported-number-exported:
    reason: "A library's absolute symbol is not imported: the module exports it as its own, without its version."
    signatures:
      imported absolute !copied:
        - "relocation.copy: ...no copy relocation fills"
        - "relocation.copy: ...reaches 0x... wherever the module is loaded"
        - "export.attributes: ...is exported, though no object of the link defines it"
        - "version.import: ...is imported, and should be"
  versions-clash-with-library:
    reason: An object's `f@V1` and `f@@V2` are taken for duplicates of a library's `f@@V1`.
    signatures:
      symver in-section library-defines:
        - "link.sound-link-succeeds: ...multiple definition of"
  versioned-name-not-listed:
    reason: A dynamic list does not make a name preemptible that `.symver` has given a version.
    signatures:
      shared listed symver in-section:
        - "export.preemptible: ...it does not go through the loader"
  script-without-rela-plt:
    reason: Under a script that does not name `.rela.plt`, DT_JMPREL covers the other relocations too.
    signatures:
      -T dynamic:
        - "relocation.dynamic-is-valid: ...is in DT_JMPREL, but cannot be bound lazily"
        - "plt.lazy: ...control does not hand the resolver just"
  defsym-offset-is-absolute:
    reason: A pointer to a name that `--defsym` sets to a symbol plus a number does not move with its module.
    signatures:
      --defsym:offset assigned in-section pie|shared:
        - "relocation.moves-with-base|export.attributes: ...does not move with the load base"
        - "table.symbols: ...is absolute, though it moves"
      --defsym:offset --gc-sections assigned|assigned-from in-section:
        - "gc.keeps-reachable: ...is not in the output"
  number-clashes-with-library:
    reason: "An object's absolute symbol does not replace one in an earlier library: it is taken for a duplicate, loses, or moves with the load base."
    signatures:
      absolute !imported loser:imported loser:absolute:
        - "link.sound-link-succeeds: ...multiple definition of"
        - "link.sound-link-succeeds: ...type and size of dynamic symbol ...relocation truncated to fit"
        - "export.defined: ...is not exported"
        - "export.attributes: ...has value"
        - "relocation.value|got.slot: ...should 0x..., which is absolute"
        - "relocation.absolute-stays: ...it moves with the load base"
  copy-of-common-size:
    reason: "A library's weak variable replaces a later COMMON symbol only by halves: it is copied with the wrong size and alignment, or not at all."
    signatures:
      imported weak loser:common:
        - "relocation.copy: ...the copy of ...) overlaps"
        - "relocation.copy: ...no copy relocation fills"
        - "relocation.copy: ...does not get all its"
        - "relocation.copy|layout.alignment: ...the copy of ...no multiple of"
  imported-number-copied:
    reason: A program's direct use of a library's absolute symbol gets the address of an empty copy.
    signatures:
      copied absolute:
        - "version.import: ...is imported, and should be"
        - "relocation.copy: ...no copy relocation fills"
  symbolic-tls:
    reason: Under `--dynamic-list`, a thread-local variable that is not listed can still be preempted.
    signatures:
      shared --dynamic-list tls exported !preemptible:
        - "export.symbolic: ...it goes through the loader"
  dropped-definition-not-a-reference:
    reason: A definition in a dropped COMDAT group, of a name that the kept group lacks, does not become a reference for the loader.
    signatures:
      loser:discarded undefined|imported:
        - "relocation.value|relocation.copy|got.slot|plt.call: ...reaches 0x0 ...should ...as the loader finds it"
  unrelaxed-call-through-got:
    reason: Under `--no-relax`, a general-dynamic sequence that calls through the GOT fails an assertion in a program.
    signatures:
      anywhere --no-relax R_X86_64_TLSGD|R_X86_64_TLSLD:
        - "link.sound-link-succeeds: ...assertion fail ...elf64-x86-64.c"
  hidden-weak-wanted-by-library:
    reason: A weak reference is refused, and not left at zero, if a library has a strong one to the same name.
    signatures:
      undefined weak-reference library-uses:
        - "link.sound-link-succeeds: ...undefined reference to"
        - "link.sound-link-succeeds: ...symbol `...' isn't defined"
  wrap-diverts-library:
    reason: "`--wrap` diverts a library's reference too, so the name that the library goes on asking for is not exported."
    signatures:
      wrapped library-uses:
        - "export.defined: ...is not exported"
        - "layout.contents|gc.keeps-reachable: ....a(...is not in the output"
  packed-pointer-to-header:
    reason: With packed relocations, a weak pointer to `__ehdr_start` is not relocated.
    signatures:
      -z:pack-relative-relocs linker-made:
        - "relocation.moves-with-base: ...(R_X86_64_64) reaches 0x... wherever the module is loaded"
  script-loses-search-table:
    reason: Under a script that does not name `.eh_frame_hdr`, a dynamic program gets none, despite `--eh-frame-hdr`.
    signatures:
      -T --eh-frame-hdr:
        - "unwind.search-table: ...there is no PT_GNU_EH_FRAME"
  symbolic-ifunc-two-ways:
    reason: A library that is to bind its own IFUNC binds either the calls to it or its address, and leaves the other to the loader.
    signatures:
      shared ifunc in-section exported -Bsymbolic-functions|--dynamic-list:
        - "export.preemptible: ...reaches what 0x... returns ...it does not go through the loader"
        - "relocation.ifunc: ...as the loader finds it should what 0x... returns"
  version-behind-plain-name:
    reason: A reference to `f@V` spoils the dynamic symbol table, fails an assertion or crashes the linker, if an earlier library has a plain `f`.
    signatures:
      anywhere imported shadowed:
        - "link.sound-link-succeeds: ...assertion fail ...elf64-x86-64.c"
        - "link.ends-cleanly: the linker died of SIGSEGV"
        - "table.symbols: ...sh_info of .dynsym"
        - "relocation.dynamic-is-valid: ...R_X86_64_NONE at 0x... is in DT_JMPREL"
      imported shadowed:
        - "plt.call|relocation.tls: ...reaches ... as the loader finds it should ...@... in"
        - "relocation.value|relocation.copy: ...the copy of ... should ...@...as the loader finds it"
        - "link.sound-link-succeeds: ...unresolvable R_X86_64_... relocation against symbol"
        - "plt.call|relocation.copy|relocation.tls: ...no part of any input should ...@...as the loader finds it"
  export-takes-library-size:
    reason: An export gets the size of a library's versioned symbol that it replaces.
    signatures:
      exported loser:imported loser:versioned:
        - "export.attributes: ...has size"
  patched-code-and-copy:
    reason: A PIE that both copies a variable and has its address patched into code is refused with `error 6`.
    signatures:
      pie copied R_X86_64_64:
        - "link.sound-link-succeeds: ...reloc against `...': error 6"
  weak-ifunc-takes-library-type:
    reason: A weak IFUNC that replaces an earlier library's function is taken for a plain function, so its resolver is called in its place.
    signatures:
      ifunc weak in-section loser:imported:
        - "relocation.ifunc: ...is exported as a plain function"
        - "relocation.ifunc: ...reaches 0x... in ...it does not lead to what its resolver returns"
  duplicate-visibility-ignored:
    reason: Under `--allow-multiple-definition`, the visibility of the definition that loses is not applied.
    signatures:
      --allow-multiple-definition loser:hidden|loser:internal|loser:protected:
        - "table.symbols: ...is global and visible, though"
        - "visibility.hidden-not-exported: ...is hidden, yet exported"
        - "export.attributes: ...has visibility DEFAULT"
        - "visibility.hidden-not-exported|visibility.protected|export.symbolic: ...it goes through the loader"
        - "link.sound-link-succeeds: ...can not be used when making a shared object"
  padded-call-relaxed:
    reason: Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a prefix after its padding. AMD's CPUs take that for a 16-bit call.
    signatures:
      shared:
        - "relocation.relaxation: ...call __tls_get_addr...the new code traps, or goes elsewhere"
  got-offset-of-export:
    reason: In a library, `R_X86_64_GOTOFF64` against a name that may be preempted is accepted, and binds it.
    signatures:
      shared R_X86_64_GOTOFF64 preemptible:
        - "export.preemptible: ...(R_X86_64_GOTOFF64)...it does not go through the loader"
        - "relocation.needs-pic: the link should have been refused: ...R_X86_64_GOTOFF64 against ...cannot be made right"
  common-weak-and-library:
    reason: A name that is COMMON, weak in another object and initialised in a library is left half imported.
    signatures:
      library-defines loser:weak loser:in-section common|loser:common:
        - "link.sound-link-succeeds: ...unresolvable R_X86_64_... relocation against symbol"
      anywhere library-defines loser:weak loser:in-section common|loser:common:
        - "link.ends-cleanly: the linker died of SIGSEGV"
  distance-to-preemptible-ifunc:
    reason: In a library, a distance to an IFUNC that may be preempted leads to its PLT entry, which is then taken for its address.
    signatures:
      shared preemptible ifunc R_X86_64_PC32|R_X86_64_PC64:
        - "export.preemptible|relocation.ifunc: ...(R_X86_64_PC...) reaches 0x... no part of any input"
  rival-versions-hang:
    reason: The linker never ends, when an object and two libraries define one name in several versions.
    versions: "2.40"
    signatures:
      anywhere symver library-defines:
        - "link.ends-cleanly: the linker ran for more than"
  exported-number-moves:
    reason: In a module that moves, the GOT slot of an exported absolute symbol has the load base added to it.
    signatures:
      pie|shared absolute exported !preemptible:
        - "relocation.absolute-stays: ...GOT slot, with R_X86_64_RELATIVE"
  size-warning-aborts:
    reason: A warning about the size of a name that `--defsym` assigns ends in an internal error.
    signatures:
      anywhere assigned loser:imported|library-defines:
        - "link.sound-link-succeeds: ...warning: size of symbol ...internal error"
  untyped-keeps-ifunc-type:
    reason: A definition with no type that replaces a weak IFUNC is still taken for an IFUNC.
    signatures:
      untyped in-section loser:ifunc:
        - "table.symbols|export.attributes: ...has type GNU_IFUNC, not NOTYPE"
        - "relocation.value|relocation.copy|got.slot|plt.call: ...reaches what 0x... returns"
        - "relocation.value|relocation.copy|got.slot|plt.call|export.preemptible: ...reaches 0x... no part of any input"
        - "relocation.value|got.slot: ...reaches 0x0 nothing that is loaded"
        - "link.sound-link-succeeds: ...against STT_GNU_IFUNC symbol"
        - "relocation.needs-pic: the link should have been refused: ...cannot be made right at load time"
  weak-import-made-strong-by-alias:
    reason: A weak import becomes strong if the program refers strongly to a weak alias of it.
    signatures:
      imported aliased weak-reference:
        - "import.weak-stays-weak: ...is imported strongly"
  common-taken-for-reference:
    reason: A COMMON symbol is refused as undefined, if a library that only another library needs has the name in a version.
    signatures:
      common library-defines:
        - "link.sound-link-succeeds: ...DSO missing from command line"
  collected-common-not-exported:
    reason: Under `--gc-sections`, a COMMON variable that an earlier library has too is not exported.
    signatures:
      --gc-sections common loser:imported:
        - "export.defined: ...is not exported"
  own-bound-taken-for-import:
    reason: A PIE that patches the address of its own `__stop_` name into code is refused, if a library exports that name too.
    signatures:
      linker-made loser:protected:
        - "link.sound-link-succeeds: ...copy relocation against non-copyable protected symbol"
  protected-number-crashes:
    reason: A program's direct use of a library's protected absolute symbol crashes the linker.
    signatures:
      anywhere copied absolute protected:
        - "link.ends-cleanly: the linker died of SIGSEGV"
  local-common-exported:
    reason: A COMMON variable that the version script makes local is exported, if an earlier library has it in `.bss`.
    signatures:
      common made-local script:local loser:imported:
        - "version.script: ...is exported, though the link makes it local"
        - "visibility.hidden-not-exported: ...it goes through the loader"
  large-model-ifunc-refused:
    reason: The large code model's call or GOT load of an IFUNC is refused.
    signatures:
      ifunc R_X86_64_GOT64|R_X86_64_PLTOFF64:
        - "link.sound-link-succeeds: ...64 against STT_GNU_IFUNC symbol"
  large-model-number-refused:
    reason: In a module that moves, `R_X86_64_GOT64` against an absolute symbol is refused.
    signatures:
      pie|shared absolute R_X86_64_GOT64:
        - "link.sound-link-succeeds: ...R_X86_64_GOT64 against absolute symbol"

  # Programs in C and C++ show these. harness/tests/generate/test_programs.py has one for each.
  nocombreloc-loses-relro:
    reason: "With `-z nocombreloc`, the PLT's GOT entries stay writable under `-z now`."
    arch: *every
    signatures:
      -z:nocombreloc -z:now:
        - "structure.relro: ...the GOT slot of ... stays writable after relocation"
  resolver-runs-too-early:
    reason: "With `-z nocombreloc`, a resolver runs before the GOT entries that it reads are filled."
    arch: *every
    signatures:
      shared -z:nocombreloc:
        - "relocation.dynamic-is-valid: ...the resolver of ... runs before the slot of"
  listed-data-collected:
    reason: "`--gc-sections` drops what `--dynamic-list-data` is to export."
    arch: *every
    signatures:
      --dynamic-list-data --gc-sections:
        - "export.defined: ...is not exported"
        - "gc.keeps-reachable: ...no place in the output holds"
        - "gc.keeps-reachable: ...is not in the output"
  sframe-of-plt-got:
    reason: "The SFrame record for `.plt.got` is wrong."
    signatures:
      has:.sframe:
        - "unwind.sframe: ...the record for the PLT at 0x... misplaces the frame"
  i386-data-pointer-not-canonical:
    reason: "A pointer in data to a library's function is a PLT entry that is not canonical."
    arch: i386
    signatures:
      program imported R_386_32:
        - "relocation.one-address: ...the dynamic symbol ... does not give 0x... as its address"
  weak-import-not-canonical:
    reason: "The PLT entry that stands for a weak import is not canonical."
    arch: [aarch64, arm, riscv64]
    signatures:
      program imported weak-reference:
        - "relocation.one-address: ...the dynamic symbol ... does not give 0x... as its address"
  riscv-symbolic-functions-binds-tls:
    reason: "`-Bsymbolic-functions` binds thread-local variables too."
    versions: "2.40"
    arch: riscv64
    signatures:
      shared -Bsymbolic-functions tls:
        - "export.preemptible: ...it does not go through the loader"
  partial-link-order-joined:
    reason: "`-r` joins `SHF_LINK_ORDER` sections that describe different functions."
    versions: "2.40"
    arch: *every
    signatures:
      partial has:__patchable_function_entries|has:.stack_sizes:
        - "partial.keeps-meaning: ...sh_link of ... no longer leads to"
  got-outside-relro:
    reason: "The GOT stays writable under `-z now -z relro`."
    versions: "2.40"
    arch: [riscv32, riscv64]
    signatures:
      -z:now:
        - "structure.relro: ...the GOT slot of ... stays writable after relocation"
  number-in-got-moves:
    reason: "The GOT slot of an absolute symbol has the load base added to it."
    arch: [aarch64, arm, riscv64]
    signatures:
      pie|shared absolute:
        - "relocation.absolute-stays: ...GOT slot, with R_..._RELATIVE"
  emitted-unwind-offsets:
    reason: "`--emit-relocs` misplaces the records of the entries that the linker adds to `.ARM.exidx`."
    arch: arm
    signatures:
      --emit-relocs:
        - "table.emitted-relocations: ...R_ARM_PREL31 against ... at .ARM.exidx+"
  provide-replaces-common:
    reason: "`PROVIDE` takes the place of a COMMON variable if an earlier `--defsym` uses its name."
    signatures:
      -T --defsym common:
        - "layout.bss: ...COMMON ... is not loaded as zeros"
        - "layout.bss: ...there is no room for the ... zero bytes of COMMON"
  needless-text-relocations:
    reason: A fixed program gets `DT_TEXTREL` for a constant pointer to an undefined weak name that also has a GOT entry.
    signatures:
      anywhere program undefined weak-reference R_X86_64_64:
        - "structure.dynamic-tags: ...is marked as having text relocations, but has none"
  weak-pointer-not-left-open:
    reason: A weak name that only data refers to is not left to the loader.
    signatures:
      pie -z:dynamic-undefined-weak undefined weak-reference R_X86_64_64:
        - "relocation.value: ...reaches 0x0 wherever the module is loaded"
  nocopyreloc-truncates-address:
    reason: Under `-z nocopyreloc`, a 32-bit reference to a library's variable is left to the loader, where it overflows.
    signatures:
      -z:nocopyreloc imported R_X86_64_32|R_X86_64_32S|R_X86_64_PC32:
        - "relocation.needs-pic: the link should have been refused: ...cannot be made right at load time"
