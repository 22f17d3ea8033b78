linker: GNU ld
versions: "2.40"
arch: x86_64
bugs:
  hidden-number-crashes:
    reason: A GOT load of an absolute symbol that is local to a library crashes the linker.
    case: reach/absolute-symbol+got+shared+hidden
    signs:
      shared absolute !preemptible R_X86_64_GOTPCREL|R_X86_64_GOTPCRELX|R_X86_64_REX_GOTPCRELX:
        - "link.ends-cleanly: the linker died of SIGSEGV"
      anywhere pie|shared absolute made-local R_X86_64_GOTPCREL|R_X86_64_GOTPCRELX|R_X86_64_REX_GOTPCRELX:
        - "link.ends-cleanly: the linker died of SIGSEGV"
  distance-to-imported-function:
    reason: A PLT entry whose distance is taken is not made the function's one address.
    case: reach/one-address+distance+fixed+function
    signs:
      canonical R_X86_64_PC32|R_X86_64_PC64|R_X86_64_GOTOFF64:
        - "relocation.one-address: ...does not give ... as its address"
        - "visibility.protected: the link should have been refused"
  second-weak-alias:
    reason: A copy relocation does not move a weak alias, unless the program uses that very name.
    case: copies/aliases+weak-to-weak
    signs:
      imported aliased:
        - "relocation.copy: ...is another name of"
        - "relocation.copy: ...+0x"
  common-yields-to-smaller:
    reason: A COMMON variable gives way to a smaller one in a library.
    case: common/smaller-in-library+initialised
    signs:
      common library-smaller: any
      anywhere common library-smaller:
        - "layout.contents: ...no place in the output holds"
  packed-pointer-into-string:
    reason: With packed relocations, an unaligned pointer into a merged string leads elsewhere.
    signs:
      -z:pack-relative-relocs pie|shared merged R_X86_64_64:
        - "layout.contents: ...no place in the output holds"
        - "layout.merged: ...(R_X86_64_64)"
  orphan-tbss-first:
    reason: Under a script, an orphan `.tbss` is put before `.tdata`, and they overlap.
    signs:
      -T has:.tbss has:.tdata tls:
        - "relocation.tls: ...+0x"
        - "layout.contents: ....tdata"
        - "layout.no-overlap: ....tbss"
        - "table.symbols: ...has value"
        - "export.attributes: ...has value"
      -T has:.tbss has:.tdata:
        - "structure.segments: ...PT_TLS"
        - "structure.tls: ...PT_TLS"
  none-against-import:
    reason: "`R_X86_64_NONE` against a library's symbol is refused."
    signs:
      R_X86_64_NONE preemptible:
        - "link.sound-link-succeeds: ...unresolvable R_X86_64_NONE"
  none-against-ifunc:
    reason: "`R_X86_64_NONE` against an IFUNC is refused."
    signs:
      R_X86_64_NONE ifunc:
        - "link.sound-link-succeeds: ...R_X86_64_NONE against STT_GNU_IFUNC"
  ifunc-two-addresses:
    reason: Code takes an IFUNC's PLT entry for its address, while data or the GOT get the resolver's result.
    signs:
      ifunc !preemptible R_X86_64_PC32|R_X86_64_PC64:
        - "relocation.one-address: ...has 2 addresses"
        - "relocation.one-address: ...other modules are given another address ...(R_X86_64_PC32) takes"
        - "relocation.one-address: ...other modules are given another address ...(R_X86_64_PC64) takes"
  relro-over-tbss:
    reason: RELRO covers unmapped memory beside thread-local data that is aligned above a page.
    signs:
      above-page:.tbss:
        - "structure.relro: ...which is not mapped"
      above-page:.tdata:
        - "structure.relro: ...which is not mapped"
  imported-number-exported:
    reason: "A library's absolute symbol is not imported: the module exports it as its own, without its version."
    signs:
      imported absolute !copied: any
  versions-clash-with-library:
    reason: An object's `f@V1` and `f@@V2` are taken for duplicates of a library's `f@@V1`.
    signs:
      symver in-section library-offers:
        - "link.sound-link-succeeds: ...multiple definition of"
  versioned-name-not-listed:
    reason: A dynamic list does not make a name preemptible that `.symver` has given a version.
    signs:
      shared listed symver in-section:
        - "export.preemptible: ...it does not go through the loader"
  script-without-rela-plt:
    reason: Under a script that does not name `.rela.plt`, DT_JMPREL covers the other relocations too.
    signs:
      -T dynamic:
        - "relocation.dynamic-is-valid: ...is in DT_JMPREL, but cannot be bound lazily"
        - "plt.lazy: ...control does not hand the resolver just"
  defsym-offset-is-absolute:
    reason: A pointer to a name that `--defsym` sets to a symbol plus a number does not move with its module.
    signs:
      --defsym:offset assigned in-section pie|shared: any
      --defsym:offset --gc-sections assigned|assigned-from in-section: any
  number-clashes-with-library:
    reason: "An object's absolute symbol does not replace one in an earlier library: it is taken for a duplicate, loses, or moves with the load base."
    signs:
      rival:imported rival:absolute: any
  copy-of-common-size:
    reason: "A library's weak variable replaces a later COMMON symbol only by halves: it is copied with the wrong size and alignment, or not at all."
    signs:
      imported weak rival:common: any
  imported-number-copied:
    reason: A program's direct use of a library's absolute symbol gets the address of an empty copy.
    signs:
      copied absolute: any
  symbolic-tls:
    reason: Under `--dynamic-list`, a thread-local variable that is not listed can still be preempted.
    signs:
      shared --dynamic-list tls exported !preemptible:
        - "export.symbolic: ...it goes through the loader"
  dropped-definition-not-a-reference:
    reason: A definition in a dropped COMDAT group, of a name that the kept group lacks, does not become a reference for the loader.
    signs:
      rival:dropped undefined|imported: any
  unrelaxed-call-through-got:
    reason: Under `--no-relax`, a general-dynamic sequence that calls through the GOT fails an assertion in a program.
    signs:
      anywhere --no-relax R_X86_64_TLSGD|R_X86_64_TLSLD:
        - "link.sound-link-succeeds: ...assertion fail ...elf64-x86-64.c"
  hidden-weak-wanted-by-library:
    reason: A weak reference is refused, and not left at zero, if a library has a strong one to the same name.
    signs:
      anywhere undefined weak-reference library-wants:
        - "link.sound-link-succeeds: ...undefined reference to"
        - "link.sound-link-succeeds: ...symbol `...' isn't defined"
  wrap-diverts-library:
    reason: "`--wrap` diverts a library's reference too, so the name that the library goes on asking for is not exported."
    signs:
      anywhere wrapped library-wants: any
  packed-pointer-to-header:
    reason: With packed relocations, a weak pointer to `__ehdr_start` is not relocated.
    signs:
      -z:pack-relative-relocs linker-made:
        - "relocation.moves-with-base: ...+0x"
  script-loses-search-table:
    reason: Under a script that does not name `.eh_frame_hdr`, a dynamic program gets none, despite `--eh-frame-hdr`.
    signs:
      -T --eh-frame-hdr:
        - "unwind.search-table: ...there is no PT_GNU_EH_FRAME"
  symbolic-ifunc-two-ways:
    reason: A library that is to bind its own IFUNC binds either the calls to it or its address, and leaves the other to the loader.
    signs:
      shared ifunc in-section exported -Bsymbolic-functions|--dynamic-list:
        - "export.preemptible: ...+0x"
        - "relocation.ifunc: ...as the loader finds it"
  version-behind-plain-name:
    reason: A reference to `f@V` spoils the dynamic symbol table, fails an assertion or crashes the linker, if an earlier library has a plain `f`.
    signs:
      anywhere imported shadowed:
        - "link.sound-link-succeeds: ...assertion fail"
        - "link.ends-cleanly: the linker died of SIGSEGV"
        - "table.symbols: ...sh_info of .dynsym"
      imported shadowed: any
  export-takes-library-size:
    reason: An export gets the size of a library's versioned symbol that it replaces.
    signs:
      exported rival:imported rival:versioned:
        - "export.attributes: ...has size"
  patched-code-and-copy:
    reason: A PIE that both copies a variable and has its address patched into code is refused with `error 6`.
    signs:
      anywhere pie copied R_X86_64_64:
        - "link.sound-link-succeeds: ...': error 6"
  weak-ifunc-takes-library-type:
    reason: A weak IFUNC that replaces an earlier library's function is taken for a plain function, so its resolver is called in its place.
    signs:
      ifunc weak in-section rival:imported: any
  duplicate-visibility-ignored:
    reason: Under `--allow-multiple-definition`, the visibility of the definition that loses is not applied.
    signs:
      --allow-multiple-definition rival:hidden|rival:internal|rival:protected: any
  padded-call-relaxed:
    reason: Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a prefix after its padding. AMD's CPUs take that for a 16-bit call.
    signs:
      anywhere shared R_X86_64_TLSGD:
        - "relocation.relaxation: ...__tls_get_addr...the new code traps, or goes elsewhere"
  got-offset-of-export:
    reason: In a library, `R_X86_64_GOTOFF64` against a name that may be preempted is accepted, and binds it.
    signs:
      shared R_X86_64_GOTOFF64 preemptible:
        - "export.preemptible: ...(R_X86_64_GOTOFF64)"
        - "relocation.needs-pic: the link should have been refused: ...R_X86_64_GOTOFF64"
  common-weak-and-library:
    reason: A name that is COMMON, weak in another object and initialised in a library is left half imported.
    signs:
      anywhere library-offers rival:weak rival:in-section common|rival:common: any
  distance-to-preemptible-ifunc:
    reason: In a library, a distance to an IFUNC that may be preempted leads to its PLT entry, which is then taken for its address.
    signs:
      shared preemptible ifunc R_X86_64_PC32|R_X86_64_PC64:
        - "export.preemptible: ...(R_X86_64_PC"
        - "relocation.ifunc: ...(R_X86_64_PC"
  rival-versions-hang:
    reason: The linker never ends, when an object and two libraries define one name in several versions.
    signs:
      anywhere symver library-offers:
        - "link.ends-cleanly: the linker ran for more than"
  exported-number-moves:
    reason: In a module that moves, the GOT slot of an exported absolute symbol has the load base added to it.
    signs:
      pie|shared absolute exported !preemptible:
        - "relocation.absolute-stays: ...GOT slot, with R_X86_64_RELATIVE"
  size-warning-aborts:
    reason: A warning about the size of a name that `--defsym` assigns ends in an internal error.
    signs:
      anywhere assigned rival:imported|library-offers:
        - "link.sound-link-succeeds: ...warning: size of symbol"
  untyped-keeps-ifunc-type:
    reason: A definition with no type that replaces a weak IFUNC is still taken for an IFUNC.
    signs:
      untyped in-section rival:ifunc: any
  weak-import-made-strong-by-alias:
    reason: A weak import becomes strong if the program refers strongly to a weak alias of it.
    signs:
      imported aliased weak-reference:
        - "import.weak-stays-weak: ...is imported strongly"
  common-taken-for-reference:
    reason: A COMMON symbol is refused as undefined, if a library that only another library needs has the name in a version.
    signs:
      anywhere common library-offers:
        - "link.sound-link-succeeds: ...DSO missing from command line"
  collected-common-not-exported:
    reason: Under `--gc-sections`, a COMMON variable that an earlier library has too is not exported.
    signs:
      --gc-sections common rival:imported:
        - "export.defined: ...is not exported"
  own-bound-taken-for-import:
    reason: A PIE that patches the address of its own `__stop_` name into code is refused, if a library exports that name too.
    signs:
      anywhere linker-made rival:protected:
        - "link.sound-link-succeeds: ...copy relocation against non-copyable protected symbol"
