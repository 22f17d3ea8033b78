linker: mold
versions: "1.10"
arch: x86_64
bugs:
  weak-beats-common:
    reason: A weak definition is chosen over a COMMON symbol, and is even taken from an archive for it.
    versions: ">=1.10, <=2.40"
    case: common/after-weak
    signs:
      common rival:weak rival:in-section: any
      anywhere common member-offers-weakly: any
      anywhere common rival:weak rival:zeros:
        - "layout.bss: ...there is no room"
      anywhere rival:common rival:weak rival:in-section: any
      anywhere common member rival:weak rival:in-section:
        - "layout.contents: ....a(...is not in the output"
        - "layout.contents: ...no place in the output holds ....a("
  first-common-decides:
    reason: Of several COMMON symbols with one name, the first gives the size and the alignment.
    versions: ">=1.10, <=2.40"
    case: common/largest-comes-last
    signs:
      common rival:common rival:smaller:
        - "resolution.common-largest: ...COMMON"
        - "table.symbols: ...has size"
        - "export.attributes: ...has size"
        - "relocation.value: ...(R_X86_64_SIZE"
      common rival:common:
        - "resolution.common-alignment: ...no multiple of"
  common-yields-to-library:
    reason: A COMMON variable gives way to a library's symbol that is smaller, or that its visibility shuts out.
    versions: ">=1.10, <=2.40"
    case: common/smaller-in-library+initialised
    signs:
      anywhere common library-smaller: any
      anywhere common library-offers hidden|internal|protected: any
  partial-common:
    reason: "`-r` turns a COMMON symbol into an absolute one."
    versions: ">=1.10, <=2.40"
    case: partial/keeps+common
    signs:
      partial common:
        - "partial.keeps-meaning: ...is no longer COMMON"
        - "partial.keeps-meaning: ...has size"
  partial-merged:
    reason: After `-r`, relocations into merged sections lead to other entries.
    case: partial/debug-strings
    signs:
      partial merged:
        - "partial.keeps-meaning: ...which is something else"
  duplicates-accepted:
    reason: Two strong definitions are accepted under `--gc-sections`, `--icf` and `-r`.
    case: resolution/duplicates+gc-unused
    signs:
      --gc-sections|--icf|partial rival:strong:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol"
  defsym-base-collected:
    reason: "`--gc-sections` drops the section that a `--defsym` name stands for."
    case: resolution/defsym-alias+collected
    signs:
      --gc-sections assigned|assigned-from in-section: any
  weak-import-made-strong:
    reason: A weak reference that a library serves at link time is imported as a strong one.
    case: exports/weak-import+function
    signs:
      imported weak-reference:
        - "import.weak-stays-weak: ...is imported strongly"
  listed-names-bound:
    reason: In a library, the names that `--dynamic-list` lists cannot be preempted.
    case: exports/dynamic-list-in-library+function
    signs:
      shared listed preemptible:
        - "export.preemptible: ...it does not go through the loader"
  imported-ifunc-stub:
    reason: The PLT entry that stands for a library's IFUNC is exported as an IFUNC itself.
    case: reach/one-address+immediate+fixed+ifunc
    signs:
      imported ifunc:
        - "relocation.one-address: ...calls its PLT entry an IFUNC resolver"
  ifunc-two-addresses:
    reason: Code takes an IFUNC's PLT entry for its address, while data and the GOT get the resolver's result.
    case: ifunc/one-address+got-slot
    signs:
      ifunc !preemptible:
        - "relocation.one-address: ...has 2 addresses"
        - "relocation.one-address: ...other modules are given another address"
  own-ifunc-pointer-bound:
    reason: A library's pointers to its own exported IFUNC are bound within it.
    versions: ">=1.10, <=2.40"
    case: reach/own-ifunc+pointer+shared+global
    signs:
      shared ifunc in-section preemptible:
        - "export.preemptible: ...(R_X86_64_64)"
  protected-function-two-addresses:
    reason: A program may fix the address of a library's protected function at its own PLT entry.
    versions: ">=1.10, <=2.40"
    case: reach/refused-protected+function+absolute
    signs:
      canonical protected:
        - "visibility.protected: the link should have been refused: ...a second address"
  local-exec-of-import:
    reason: A local-exec access to a library's thread-local variable is accepted.
    versions: ">=1.10, <=2.40"
    case: reach/refused-local-exec+from-program
    signs:
      program|pie imported tls:
        - "relocation.needs-pic: the link should have been refused: ...R_X86_64_TPOFF32"
  half-of-a-slot:
    reason: A GOT load with an addend, which reads half of a slot, is refused.
    case: relocations/relaxed-forms+upper-half+pie
    signs:
      anywhere R_X86_64_GOTPCRELX:
        - "link.sound-link-succeeds: ...bad r_addend for R_X86_64_GOTPCRELX"
  folding-loses-alignment:
    reason: A function that survives folding does not take the strictest alignment of its copies.
    versions: ">=1.10, <=2.40"
    case: icf/alignment
    signs:
      --icf twin:
        - "layout.alignment: ...which is no multiple of"
        - "layout.alignment: ...needs alignment"
      anywhere --icf aligned:.text twin|rival:twin:
        - "layout.contents: ....text...is not in the output"
  relro-over-hole:
    reason: RELRO covers the unmapped memory before a section that is aligned above a page.
    case: segments/relro-leaves-the-rest+after-tbss
    signs:
      above-page:.tbss|above-page:.tdata|above-page:.data.rel.ro:
        - "structure.relro: ...which is not mapped"
        - "structure.relro: ...is made read-only by RELRO"
      anywhere imported above-page:
        - "structure.relro: ...which is not mapped"
  static-takes-library:
    reason: A shared library that is given under `-static` is accepted.
    versions: ">=1.10, <=2.40"
    case: search/static-refuses-library+by-path
    signs:
      -static|-Bstatic:
        - "link.static-takes-no-library: the link should have been refused"
  hidden-reference-meets-library:
    reason: A hidden reference is refused if a library defines the name, though it is weak or a member would serve.
    case: visibility/weak-hidden-ignores-library
    signs:
      hidden|internal|protected rival:imported undefined|member:
        - "link.sound-link-succeeds: ...undefined symbol"
  first-pattern-wins:
    reason: In a version script, a pattern beats an exact name that comes after it.
    case: versions/precedence+exact-after-pattern
    signs:
      script:several script:glob: any
  cxx-names-stay-global:
    reason: An `extern "C++"` block under `local:` hides nothing.
    case: versions/cxx-names+local
    signs:
      script:c++ script:local:
        - "version.script: ...is exported,"
  defsym-offset-crashes:
    reason: "`--defsym` with a symbol and an offset crashes the linker."
    case: resolution/defsym-offset+after
    signs:
      --defsym:offset:
        - "link.ends-cleanly: the linker died of SIGSEGV"
  defsym-to-nothing:
    reason: "`--defsym` to a name that no object defines crashes the linker."
    signs:
      --defsym unplanned:
        - "link.ends-cleanly: the linker died of SIGSEGV"
  set-split-by-flags:
    reason: Constant and writable sections of one name go to two output sections.
    case: start-stop/constant-and-writable
    signs:
      mixed:set:
        - "layout.start-stop: ...the set set"
  weak-in-merged-section:
    reason: A weak definition in a mergeable section keeps its own file's references from the winner.
    signs:
      rival:merged: any
  protected-tls-export:
    reason: An export loses its protected visibility.
    signs:
      shared protected exported:
        - "export.attributes: ...has visibility DEFAULT, not PROTECTED"
  partial-default-version:
    reason: "`-r` loses a name's version."
    signs:
      partial symver:
        - "partial.keeps-meaning: ...@...is no longer"
  partial-internal:
    reason: "`-r` loses the visibility of internal, thread-local, absolute and undefined names."
    signs:
      partial internal|tls|undefined|absolute|common:
        - "partial.keeps-meaning: ...has visibility ..., not"
  got-offset-of-import:
    reason: "`R_X86_64_GOTOFF64` against a name that the loader binds is accepted, and is wrong."
    signs:
      R_X86_64_GOTOFF64 preemptible: any
  version-of-no-library:
    reason: A reference to a version that no library has is accepted.
    signs:
      shared undefined versioned:
        - "resolution.no-undefined: the link should have been refused: undefined symbol"
  distance-to-imported-function:
    reason: A PIE takes a PLT entry for a function's address, and does not tell the loader.
    signs:
      pie canonical:
        - "relocation.one-address: ...does not give ... as its address ...(R_X86_64_PC...) takes the PLT"
  protected-undefined:
    reason: A library may leave a protected name undefined, for the loader to find.
    signs:
      shared undefined protected:
        - "visibility.hidden-is-defined-here: the link should have been refused"
        - "resolution.weak-undefined-is-zero: ...as the loader finds it"
  versioned-reference-not-imported:
    reason: A reference to `f@V` is bound to the address that `f` has within its library.
    signs:
      imported symver:
        - "got.slot: ...as the loader finds it"
        - "plt.call: ...as the loader finds it"
        - "relocation.relaxation: ...as the loader finds it"
        - "relocation.value: ...as the loader finds it"
        - "relocation.tls: ...as the loader finds it"
        - "relocation.copy: ...as the loader finds it"
        - "relocation.ifunc: ...as the loader finds it"
        - "import.weak-stays-weak: ...is local, so it is never looked up"
      anywhere imported symver:
        - "library.needed: ...DT_NEEDED lacks"
  symbolic-descriptor:
    reason: A TLS descriptor goes through the loader's search, though the library binds the name itself.
    signs:
      shared tls exported !preemptible:
        - "export.symbolic: ...(R_X86_64_GOTPC32_TLSDESC)"
        - "visibility.protected: ...(R_X86_64_GOTPC32_TLSDESC)"
  static-descriptor:
    reason: Under `--no-relax`, a program without a loader is left with a TLS descriptor that nothing fills.
    signs:
      static --no-relax tls:
        - "relocation.tls: ...(R_X86_64_GOTPC32_TLSDESC)"
  traps-in-init:
    reason: The padding between fragments of `.init` is not code that does nothing.
    signs:
      has:.init:
        - "layout.init-order: ...in .init, something else lies between"
  relro-starts-after-tbss:
    reason: After a strictly aligned `.tbss`, RELRO starts too late, and what it should protect stays writable.
    signs:
      aligned:.tbss:
        - "structure.relro: ...stays writable after relocation"
  weak-wish-takes-member:
    reason: A library's weak reference takes a member from an archive.
    signs:
      anywhere library-wishes-for-member: any
  called-number-exported-at-stub:
    reason: A library's absolute symbol is exported with the address of its PLT entry.
    signs:
      shared absolute exported R_X86_64_PLT32:
        - "export.attributes: ...the export"
        - "table.symbols: ...has value"
  imported-number-bound:
    reason: A library's absolute symbol is bound at link time, so the program keeps the old value when the library is replaced.
    signs:
      imported absolute: any
  distance-to-preemptible-function:
    reason: In a library, a distance to a function that may be preempted leads to its PLT entry, which is then taken for its address.
    signs:
      shared preemptible function|ifunc R_X86_64_PC32|R_X86_64_PC64:
        - "export.preemptible: ...(R_X86_64_PC"
        - "relocation.value: ...(R_X86_64_PC"
        - "relocation.ifunc: ...(R_X86_64_PC"
  packed-pointer-to-ifunc:
    reason: With packed relocations, a pointer to an IFUNC is relocated twice.
    signs:
      -z:pack-relative-relocs ifunc:
        - "relocation.dynamic-is-valid: ...patch one place differently"
  partial-joins-groups:
    reason: '`-r` joins sections of one name that belong to different groups.'
    signs:
      partial grouped:
        - "partial.keeps-meaning: ...has left its group"
  call-to-number-moves:
    reason: In a module that moves, a call to an absolute symbol goes to the load base plus its value.
    signs:
      pie|shared absolute !imported:
        - "relocation.absolute-stays: ...(R_X86_64_PLT32)"
  interpreter-without-dynamic-section:
    reason: A program whose libraries are all dropped by `--as-needed` names a loader but has no dynamic section, and the loader crashes.
    signs:
      program static libraries:
        - "structure.dynamic: ...there is no PT_DYNAMIC"
  dropped-definition-aborts:
    reason: A use of a name that only a dropped COMDAT group defines aborts the linker, or is accepted.
    signs:
      anywhere rival:dropped undefined|imported:
        - "link.ends-cleanly: the linker died of SIGABRT"
      rival:dropped undefined: any
      unplanned:
        - "link.ends-cleanly: the linker died of SIGABRT ...record_undef_error"
  narrow-fields-unsigned:
    reason: A small negative value is refused for a field of 8 or 16 bits.
    signs:
      anywhere R_X86_64_8|R_X86_64_16:
        - "link.sound-link-succeeds: ...is not in [0, 256)"
        - "link.sound-link-succeeds: ...is not in [0, 65536)"
  one-weak-reference-decides:
    reason: A name that one object refers to weakly and another strongly can end up weak.
    signs:
      undefined !weak-reference:
        - "partial.keeps-meaning: ...has become weak"
        - "import.weak-stays-weak: ...is imported weakly"
      -z:defs undefined !weak-reference:
        - "resolution.no-undefined: the link should have been refused"
  list-overrules-version-script:
    reason: '`--dynamic-list` overrules what the version script says of a name.'
    signs:
      listed script:local|script:global: any
  old-version-beats-default:
    reason: A reference to `f@V` goes to a later library's old version, though an earlier library has `f@@V`.
    signs:
      imported symver rival:versioned: any
  version-behind-plain-name:
    reason: A reference to `f@V` is undefined, if an earlier library has a plain `f`.
    signs:
      anywhere imported shadowed:
        - "link.sound-link-succeeds: ...undefined symbol"
  constant-pointer-to-ifunc:
    reason: Under `-z text`, a fixed program may not have a constant pointer to an IFUNC, though its PLT entry would serve.
    signs:
      program -z:text ifunc R_X86_64_64:
        - "link.sound-link-succeeds: ...R_X86_64_64 relocation...can not be used"
  folding-option-not-undone:
    reason: '`--icf=safe` does not undo an earlier `--icf=all`.'
    signs:
      --icf:twice twin:
        - "icf.folds-equals: ...were folded, though both addresses are taken"
  plain-name-beside-default-version:
    reason: One object may define a name twice, as `f` and as another `f@@V`.
    signs:
      twice-in-one-file:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol"
