linker: GNU gold
tried: ["1.16"]
versions: "1.16"
arch: x86_64
bugs:
  number-in-got-moves:
    reason: A GOT load of an absolute symbol has the load base added to it.
    case: reach/absolute-symbol+got+pie+global
    signatures:
      pie|shared absolute !imported:
        - "relocation.absolute-stays: ...GOT...it moves with the load base"
  distance-to-number:
    reason: A distance to an absolute symbol is accepted in a module that moves.
    case: reach/refused+distance+pie+absolute
    signatures:
      pie|shared absolute !imported:
        - "relocation.absolute-stays: the link should have been refused: ...is a distance to a fixed address"
        - "relocation.absolute-stays: ...(R_X86_64_PLT32)...it moves with the load base"
  defsym-is-absolute:
    reason: A name that `--defsym` sets to another symbol does not move with its module.
    case: resolution/defsym-alias+pie
    signatures:
      assigned in-section pie|shared:
        - "export.preemptible: ...(R_X86_64_PC64)...it does not go through the loader"
        - "relocation.moves-with-base|relocation.value: ...reaches 0x... wherever the module is loaded"
        - "relocation.needs-pic: the link should have been refused: ...cannot be made right at load time"
  hidden-weak-is-not-zero:
    reason: A hidden weak name that nothing defines does not come out as zero.
    case: reach/undefined-weak+got+pie+hidden
    signatures:
      undefined weak-reference hidden|internal|protected:
        - "resolution.weak-undefined-is-zero: ...as the loader finds it should 0x...it is not zero"
        - "resolution.weak-undefined-is-zero: ...reaches 0x... no part of any input"
  hidden-reference-meets-library:
    reason: A hidden reference is refused if a library defines the name, though it is weak or a member would serve.
    case: visibility/weak-hidden-ignores-library
    signatures:
      hidden|internal|protected loser:imported undefined|member:
        - "link.sound-link-succeeds: ...is not defined locally"
      hidden|internal|protected undefined weak-reference library-uses:
        - "link.sound-link-succeeds: ...is not defined locally"
  distance-to-imported-function:
    reason: A PLT entry whose distance is taken is not made the function's one address.
    case: reach/one-address+distance+fixed+function
    signatures:
      canonical:
        - "relocation.one-address: ...does not give ... as its address ...(R_X86_64_PC...) takes the PLT"
  protected-function-two-addresses:
    reason: A program may give a library's protected symbol a second address, at a copy or a PLT entry.
    case: reach/refused-protected+function+absolute
    signatures:
      canonical|copied protected:
        - "visibility.protected: the link should have been refused: ...a second address"
  unlisted-names-preemptible:
    reason: In a library, the names that `--dynamic-list` leaves out can still be preempted.
    case: exports/dynamic-list-in-library+function
    signatures:
      shared --dynamic-list !listed !made-local !local in-section|common|absolute:
        - "export.symbolic: ...it goes through the loader"
        - "link.sound-link-succeeds: ...requires dynamic R_X86_64_PC32 reloc"
      shared --dynamic-list !listed !made-local !local absolute:
        - "got.slot|relocation.value: ...as the loader finds it should 0x..., which is absolute"
        - "relocation.value: ...(R_X86_64_PLT32) reaches 0x... no part of any input"
      anywhere shared --dynamic-list !listed exported R_X86_64_PC32|R_X86_64_PC64|R_X86_64_GOTOFF64:
        - "link.sound-link-succeeds: ...requires unsupported dynamic reloc"
  ctors-not-reversed:
    reason: In a module that moves, the entries of `.ctors` are relocated as if they had not been turned round.
    signatures:
      pie|shared has:.ctors:
        - "layout.init-order: ...ctors were not turned round"
  got-offset-of-import:
    reason: "`R_X86_64_GOTOFF64` against a name that the loader binds is accepted, and is wrong."
    signatures:
      R_X86_64_GOTOFF64 preemptible:
        - "export.preemptible: ...(R_X86_64_GOTOFF64)...it does not go through the loader"
        - "relocation.value|relocation.copy|relocation.ifunc: ...(R_X86_64_GOTOFF64) reaches 0x...should ... in lib"
        - "relocation.value: ...(R_X86_64_GOTOFF64) reaches 0x0 the ELF header"
  pointer-to-imported-number:
    reason: "A library's absolute symbol is not imported as other names are: a direct reference to it is zero."
    signatures:
      imported absolute:
        - "relocation.copy: ...(R_X86_64_16) reaches 0x10000 nothing that is loaded"
        - "relocation.copy|relocation.value: ...reaches 0x0 ...should ...as the loader finds it"
        - "relocation.needs-pic: the link should have been refused: ...cannot be made right at load time"
  exported-ifunc-address:
    reason: Libraries get another address for a PIE's IFUNC than it uses itself.
    signatures:
      pie|shared ifunc !imported !preemptible dynamic|libraries:
        - "relocation.one-address: ...other modules are given another address"
  ifunc-two-addresses:
    reason: Code takes an IFUNC's PLT entry for its address, while data or the GOT get the resolver's result.
    signatures:
      pie|shared ifunc !preemptible R_X86_64_PC32|R_X86_64_PC64|R_X86_64_GOTOFF64:
        - "relocation.one-address: ...has 2 addresses"
  version-of-no-library:
    reason: A reference to a version that no library has is accepted.
    signatures:
      shared undefined versioned:
        - "resolution.no-undefined: the link should have been refused: undefined symbol"
  local-name-exported:
    reason: A name that the version script makes local is exported, if a library wants a version of it.
    signatures:
      script:local made-local library-uses:
        - "visibility.hidden-not-exported: ...it goes through the loader"
        - "version.script: ...is exported, though the link makes it local"
  plt-offset-of-local:
    reason: "`R_X86_64_PLTOFF64` against a local function ends in an internal error."
    signatures:
      anywhere local R_X86_64_PLTOFF64:
        - "link.sound-link-succeeds: ...internal error in relocate,"
  zeros-before-bytes:
    reason: An output section whose first input is SHT_NOBITS, and a later one is not, can end in an internal error.
    signatures:
      mixed:.mixed|mixed:.odd:
        - "link.sound-link-succeeds: ...internal error in set_offset,"
  dropped-definition-not-a-reference:
    reason: A definition in a dropped COMDAT group, of a name that the kept group lacks, does not become a reference for the loader.
    signatures:
      loser:discarded undefined|imported:
        - "link.sound-link-succeeds: ...which is defined in a discarded section"
  entry-option-loses:
    reason: A script's `ENTRY` overrules an `-e` that came before `-T`.
    case: scripts/entry-option-wins
    signatures:
      --entry -T:
        - "structure.entry: ...the entry point is not"
  called-number-has-stub-address:
    reason: In a library that calls its own absolute symbol, a pointer to that symbol holds the PLT entry's link-time address.
    signatures:
      shared absolute exported R_X86_64_PLT32:
        - "relocation.value: ...reaches 0x... wherever the module is loaded"
  stack-option-not-undone:
    reason: '`-z noexecstack` does not undo an earlier `-z execstack`.'
    signatures:
      -z:execstack -z:noexecstack:
        - "structure.stack: ...the stack is executable"
  only-large-data:
    reason: A program whose only writable section is a large one ends in an internal error.
    signatures:
      has:.ldata|has:.lbss:
        - "link.sound-link-succeeds: ...internal error in add_output_section_to_load,"
  aligned-thread-data:
    reason: In a static program, `.tdata` whose later part is aligned more strictly than its first ends in an internal error.
    signatures:
      aligned:.tdata|aligned:.tbss:
        - "link.sound-link-succeeds: ...internal error in set_offset,"
  far-number-relaxed:
    reason: A GOT load of an absolute symbol is relaxed though the value is out of reach, and the distance is cut short.
    signatures:
      absolute R_X86_64_GOTPCREL|R_X86_64_GOTPCRELX|R_X86_64_REX_GOTPCRELX:
        - "relocation.overflow: ...it holds only the low bits"
  merged-constant-misaligned:
    reason: A mergeable constant keeps only the alignment of its size, not that of its section.
    signatures:
      merged:
        - "layout.alignment: ...which is no multiple of"
  safe-folding-of-ifuncs:
    reason: '`--icf=safe` folds IFUNCs whose addresses are taken.'
    signatures:
      --icf identical ifunc:
        - "icf.folds-equals: ...were folded, though both addresses are taken"
  internal-reference-meets-library:
    reason: A library is allowed to serve a reference that is hidden, internal or protected.
    signatures:
      hidden|internal|protected undefined library-defines:
        - "visibility.hidden-is-defined-here: the link should have been refused: undefined hidden symbol"
  symbolic-ifunc-two-ways:
    reason: A library that is to bind its own IFUNC binds either the calls to it or its address, and leaves the other to the loader.
    signatures:
      shared ifunc in-section exported -Bsymbolic-functions|--dynamic-list:
        - "export.preemptible: ...reaches what 0x... returns ...it does not go through the loader"
        - "relocation.ifunc: ...as the loader finds it should what 0x... returns"
  wrap-diverts-library:
    reason: "`--wrap` diverts a library's reference too, so the name that the library goes on asking for is not exported."
    signatures:
      wrapped library-uses:
        - "export.defined: ...is not exported"
        - "layout.contents|gc.keeps-reachable: ....a(...is not in the output"
  set-collected-beside-library:
    reason: '`--gc-sections` drops a set whose bounds the program uses, if a library exports bounds of the same name.'
    signatures:
      --gc-sections linker-made library-defines:
        - "relocation.value|got.slot|layout.start-stop: ...__st...reaches 0x0 "
      anywhere --gc-sections linker-made library-defines:
        - "gc.keeps-reachable: ...:set (...is not in the output"
  weak-reference-keeps-member-out:
    reason: A library's reference takes no member from an archive, if the program or an earlier library refers to the name weakly.
    signatures:
      member library-uses weak-reference|library-uses-weakly:
        - "export.defined: ...is not exported"
        - "layout.contents|gc.keeps-reachable: ....a(...is not in the output"
  equal-number-stays-weak:
    reason: An absolute symbol does not replace a weak one, or a library's, that has the same value.
    signatures:
      absolute !imported loser:absolute loser:weak:
        - "table.symbols|export.attributes|partial.keeps-meaning: ...has binding WEAK, not GLOBAL"
      absolute !imported loser:absolute loser:imported:
        - "export.defined: ...is not exported"
        - "got.slot: ...as the loader finds it should 0x..., which is absolute"
        - "relocation.value: ...reaches 0x0 "
        - "relocation.value: ...(R_X86_64_PLT32) reaches 0x... no part of any input"
  end-without-data:
    reason: In a program with no writable segment, `_end` and its like are zero.
    signatures:
      linker-made:
        - "resolution.linker-made: ... is 0x0, and should be"
  local-exec-of-import:
    reason: A local-exec access to a library's thread-local variable is accepted.
    signatures:
      program|pie imported tls:
        - "relocation.needs-pic: the link should have been refused: ...R_X86_64_TPOFF32 against ...cannot be made right"
  padded-call-relaxed:
    reason: Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a prefix after its padding. AMD's CPUs take that for a 16-bit call.
    signatures:
      shared:
        - "relocation.relaxation: ...call __tls_get_addr...the new code traps, or goes elsewhere"
  local-thread-variable-unnamed:
    reason: Of two local thread-local variables, the one that an initial-exec access uses gets a null dynamic symbol.
    signatures:
      shared local tls:
        - "relocation.tls: ...with R_X86_64_TPOFF64 reaches as the loader finds it"
  merged-constants-explode:
    reason: Every entry of a mergeable section is padded to the section's alignment, so 64 KiB of input gives 512 MiB of output.
    signatures:
      above-page:.rodata:
        - "link.ends-cleanly: the linker wrote a file of more than"
        - "link.ends-cleanly: the linker ran for more than"
  later-weak-reference-decides:
    reason: A weak reference after the library makes an import weak, though an earlier one is strong.
    signatures:
      imported !weak-reference:
        - "import.weak-stays-weak: ...is imported weakly"
  version-hidden-by-library:
    reason: A name that an earlier library has in another default version is exported in a version that is not the default.
    signatures:
      shared exported versioned loser:imported loser:versioned:
        - "version.script: ...@... is exported, and should be ...@@"
        - "relocation.value|relocation.copy|got.slot|plt.call: ...reaches ...@... as the loader finds it should ...@... in"
  version-behind-plain-name:
    reason: A reference to `f@V` is not imported in that version, if an earlier library has a plain `f`.
    signatures:
      imported shadowed symver:
        - "relocation.value|relocation.copy|got.slot|plt.call|relocation.ifunc|relocation.tls: ...reaches ... as the loader finds it should ...@... in"
      --as-needed imported shadowed symver:
        - "library.needed: ...DT_NEEDED lacks"
  library-makes-import-strong:
    reason: A weak import becomes strong if an earlier library refers strongly to the name.
    signatures:
      imported|undefined weak-reference library-uses:
        - "import.weak-stays-weak: ...is imported strongly"
  link-order-section-collected:
    reason: "`--gc-sections` drops an `SHF_LINK_ORDER` section that describes live code."
    case: dialect/link-order-gc
    signatures:
      --gc-sections:
        - "gc.link-order: ...is not in the output"
  subalign-crashes:
    reason: "`SUBALIGN` in a script crashes the linker under `--gc-sections`."
    signatures:
      --gc-sections -T:
        - "link.ends-cleanly: ...died of SIGSEGV"
  stated-address-aligned:
    reason: A section's stated address is rounded up to the alignment of its inputs.
    signatures:
      -T:
        - "script.address: ...the start of .text is at"
  safe-folding-of-exports:
    reason: '`--icf=safe` folds exported functions, whose addresses other modules may compare.'
    case: icf/exported-addresses-differ
    signatures:
      --icf:
        - "icf.folds-equals: ...were folded, though both addresses can be compared"
