linker: GNU gold
versions: "1.16"
arch: x86_64
bugs:
  number-in-got-moves:
    reason: A GOT load of an absolute symbol has the load base added to it.
    case: reach/absolute-symbol+got+pie+global
    signs:
      pie|shared absolute !imported:
        - "relocation.absolute-stays: ...GOT...it moves with the load base"
  distance-to-number:
    reason: A distance to an absolute symbol is accepted in a module that moves.
    case: reach/refused+distance+pie+absolute
    signs:
      pie|shared absolute !imported:
        - "relocation.absolute-stays: the link should have been refused: ...is a distance to a fixed address"
        - "relocation.absolute-stays: ...(R_X86_64_PLT32)"
  defsym-is-absolute:
    reason: A name that `--defsym` sets to another symbol does not move with its module.
    case: resolution/defsym-alias+pie
    signs:
      assigned in-section pie|shared: any
  hidden-weak-is-not-zero:
    reason: A hidden weak name that nothing defines does not come out as zero.
    case: reach/undefined-weak+got+pie+hidden
    signs:
      undefined weak-reference hidden|internal|protected:
        - "resolution.weak-undefined-is-zero: ...+0x"
  hidden-reference-meets-library:
    reason: A hidden reference is refused if a library defines the name, though it is weak or a member would serve.
    case: visibility/weak-hidden-ignores-library
    signs:
      hidden|internal|protected rival:imported undefined|member:
        - "link.sound-link-succeeds: ...is not defined locally"
      hidden|internal|protected undefined weak-reference library-wants:
        - "link.sound-link-succeeds: ...is not defined locally"
  distance-to-imported-function:
    reason: A PLT entry whose distance is taken is not made the function's one address.
    case: reach/one-address+distance+fixed+function
    signs:
      canonical:
        - "relocation.one-address: ...does not give ... as its address ...(R_X86_64_PC...) takes the PLT"
  protected-function-two-addresses:
    reason: A program may give a library's protected symbol a second address, at a copy or a PLT entry.
    case: reach/refused-protected+function+absolute
    signs:
      canonical|copied protected:
        - "visibility.protected: the link should have been refused: ...a second address"
  narrow-fields-cut-short:
    reason: A value that is too large for a field of 8 or 16 bits is cut short in silence.
    case: relocations/boundary-overflows+byte-top
    signs:
      R_X86_64_8|R_X86_64_16:
        - "relocation.overflow: the link should have been refused: ...R_X86_64_8 against"
        - "relocation.overflow: the link should have been refused: ...R_X86_64_16 against"
        - "relocation.overflow: ...(R_X86_64_8)"
        - "relocation.overflow: ...(R_X86_64_16)"
  unlisted-names-preemptible:
    reason: In a library, the names that `--dynamic-list` leaves out can still be preempted.
    case: exports/dynamic-list-in-library+function
    signs:
      shared --dynamic-list !listed !made-local !local in-section|common|absolute: any
      anywhere shared --dynamic-list !listed exported R_X86_64_PC32|R_X86_64_PC64|R_X86_64_GOTOFF64:
        - "link.sound-link-succeeds: ...requires unsupported dynamic reloc"
        - "link.sound-link-succeeds: ...requires dynamic R_X86_64_PC32"
  ctors-not-reversed:
    reason: In a module that moves, the entries of `.ctors` are relocated as if they had not been turned round.
    signs:
      pie|shared has:.ctors:
        - "layout.init-order: ...ctors were not turned round"
  got-offset-of-import:
    reason: "`R_X86_64_GOTOFF64` against a name that the loader binds is accepted, and is wrong."
    signs:
      R_X86_64_GOTOFF64 preemptible: any
  pointer-to-imported-number:
    reason: "A library's absolute symbol is not imported as other names are: a pointer to it is zero, or is a PLT entry's address."
    signs:
      imported absolute: any
  exported-ifunc-address:
    reason: Libraries get another address for the program's IFUNC than it uses itself.
    signs:
      ifunc !imported !preemptible dynamic|libraries:
        - "relocation.one-address: ...other modules are given another address"
  ifunc-two-addresses:
    reason: Code takes an IFUNC's PLT entry for its address, while data or the GOT get the resolver's result.
    signs:
      pie|shared ifunc !preemptible R_X86_64_PC32|R_X86_64_PC64|R_X86_64_GOTOFF64:
        - "relocation.one-address: ...has 2 addresses"
  version-of-no-library:
    reason: A reference to a version that no library has is accepted.
    signs:
      shared undefined versioned:
        - "resolution.no-undefined: the link should have been refused: undefined symbol"
  local-name-exported:
    reason: A name that the version script makes local is exported, if a library wants a version of it.
    signs:
      script:local made-local library-wants:
        - "visibility.hidden-not-exported: ...+0x"
        - "version.script: ...is exported, though the link makes it local"
  plt-offset-of-local:
    reason: "`R_X86_64_PLTOFF64` against a local function ends in an internal error."
    signs:
      anywhere local R_X86_64_PLTOFF64:
        - "link.sound-link-succeeds: ...internal error in relocate,"
  zeros-before-bytes:
    reason: An output section whose first input is SHT_NOBITS, and a later one is not, can end in an internal error.
    signs:
      mixed:.mixed|mixed:.odd:
        - "link.sound-link-succeeds: ...internal error in set_offset,"
  dropped-definition-not-a-reference:
    reason: A definition in a dropped COMDAT group, of a name that the kept group lacks, does not become a reference for the loader.
    signs:
      rival:dropped undefined|imported: any
  entry-option-loses:
    reason: A script's `ENTRY` overrules an `-e` that came before `-T`.
    case: scripts/entry-option-wins
    signs:
      --entry -T:
        - "structure.entry: ...the entry point is not"
  called-number-has-stub-address:
    reason: In a library that calls its own absolute symbol, a pointer to that symbol holds the PLT entry's link-time address.
    signs:
      shared absolute exported R_X86_64_PLT32:
        - "relocation.value: ...+0x"
  stack-option-not-undone:
    reason: '`-z noexecstack` does not undo an earlier `-z execstack`.'
    signs:
      -z:execstack -z:noexecstack:
        - "structure.stack: ...the stack is executable"
  only-large-data:
    reason: A program whose only writable section is a large one ends in an internal error.
    signs:
      has:.ldata|has:.lbss:
        - "link.sound-link-succeeds: ...internal error in add_output_section_to_load,"
  aligned-thread-data:
    reason: In a static program, `.tdata` whose later part is aligned more strictly than its first ends in an internal error.
    signs:
      aligned:.tdata|aligned:.tbss:
        - "link.sound-link-succeeds: ...internal error in set_offset,"
  far-number-relaxed:
    reason: A GOT load of an absolute symbol is relaxed though the value is out of reach, and the distance is cut short.
    signs:
      absolute R_X86_64_GOTPCREL|R_X86_64_GOTPCRELX|R_X86_64_REX_GOTPCRELX:
        - "relocation.overflow: ...it holds only the low bits"
  merged-constant-misaligned:
    reason: A mergeable constant keeps only the alignment of its size, not that of its section.
    signs:
      merged:
        - "layout.alignment: ...which is no multiple of"
  safe-folding-of-ifuncs:
    reason: '`--icf=safe` folds IFUNCs whose addresses are taken.'
    signs:
      --icf twin ifunc:
        - "icf.folds-equals: ...were folded, though both addresses are taken"
  internal-reference-meets-library:
    reason: A library is allowed to serve a reference that is hidden, internal or protected.
    signs:
      hidden|internal|protected undefined library-offers: any
  symbolic-ifunc-two-ways:
    reason: A library that is to bind its own IFUNC binds either the calls to it or its address, and leaves the other to the loader.
    signs:
      shared ifunc in-section exported -Bsymbolic-functions|--dynamic-list:
        - "export.preemptible: ...+0x"
        - "relocation.ifunc: ...as the loader finds it"
  wrap-diverts-library:
    reason: "`--wrap` diverts a library's reference too, so the name that the library goes on asking for is not exported."
    signs:
      anywhere wrapped library-wants: any
  set-collected-beside-library:
    reason: '`--gc-sections` drops a set whose bounds the program uses, if a library exports bounds of the same name.'
    signs:
      anywhere --gc-sections linker-made library-offers:
        - "gc.keeps-reachable: ...:set"
        - "layout.start-stop: ...set"
        - "relocation.value: ...__st"
        - "got.slot: ...__st"
  weak-reference-keeps-member-out:
    reason: A library's reference takes no member from an archive, if the program refers to the name weakly.
    signs:
      anywhere member weak-reference library-wants: any
  equal-number-stays-weak:
    reason: An absolute symbol does not replace a weak one, or a library's, that has the same value.
    signs:
      absolute rival:absolute rival:weak|rival:imported: any
  end-without-data:
    reason: In a program with no writable segment, `_end` and its like are zero.
    signs:
      linker-made:
        - "resolution.linker-made: ... is 0x0, and should be"
  local-exec-of-import:
    reason: A local-exec access to a library's thread-local variable is accepted.
    signs:
      program|pie imported tls:
        - "relocation.needs-pic: the link should have been refused: ...R_X86_64_TPOFF32"
  padded-call-relaxed:
    reason: Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a prefix after its padding. AMD's CPUs take that for a 16-bit call.
    signs:
      anywhere shared R_X86_64_TLSGD:
        - "relocation.relaxation: ...__tls_get_addr...the new code traps, or goes elsewhere"
  local-thread-variable-unnamed:
    reason: Of two local thread-local variables, the one that an initial-exec access uses gets a null dynamic symbol.
    signs:
      shared local tls:
        - "relocation.tls: ...+0x"
  merged-constants-explode:
    reason: Every entry of a mergeable section is padded to the section's alignment, so 64 KiB of input gives 512 MiB of output.
    signs:
      above-page:.rodata:
        - "link.ends-cleanly: the linker wrote a file of more than"
        - "link.ends-cleanly: the linker ran for more than"
  later-weak-reference-decides:
    reason: A weak reference after the library makes an import weak, though an earlier one is strong.
    signs:
      imported !weak-reference:
        - "import.weak-stays-weak: ...is imported weakly"
  version-hidden-by-library:
    reason: A name that an earlier library has in another default version is exported in a version that is not the default.
    signs:
      shared exported versioned rival:imported rival:versioned: any
  version-behind-plain-name:
    reason: A reference to `f@V` is not imported in that version, if an earlier library has a plain `f`.
    signs:
      imported shadowed symver: any
      anywhere --as-needed imported shadowed symver:
        - "library.needed: ...DT_NEEDED lacks"
