linker: mold
tried: ["1.10", "2.40", "2.42"]
versions: "1.10"
arch: x86_64
bugs:
  weak-beats-common:
    reason: A weak definition is chosen over a COMMON symbol, and is even taken from an archive for it.
    versions: ">=1.10, <=2.42"
    case: common/after-weak
    signatures:
      common|loser:common loser:weak loser:in-section:
        - "relocation.value: ...should 0x... the size of"
        - "resolution.common-beats-weak|resolution.common-vs-library: ...reaches 0x... in ... weak should"
        - "table.symbols|export.attributes|partial.keeps-meaning: ...has binding WEAK, not GLOBAL"
        - "resolution.common-beats-weak|layout.bss: ...runs past its segment's end"
        - "layout.bss: ...is not loaded as zeros"
        - "resolution.common-alignment: ...no multiple of"
      imported loser:common loser:weak loser:in-section:
        - "layout.contents: ...is not in the output"
        - "relocation.copy: ...no copy relocation fills"
        - "export.attributes: ...is exported, though no object of the link defines it"
      imported loser:common loser:weak loser:zeros:
        - "resolution.common-vs-library: ...reaches 0x... in ... common should"
      common member loser:weak loser:in-section:
        - "layout.contents: ....a(...is not in the output"
        - "layout.contents: ...no place in the output holds ....a("
      common member-defines-weakly:
        - "layout.bss: ...is not loaded as zeros"
        - "archive.needed-member: ...was taken, but nothing needs it"
        - "archive.needed-member|archive.first-wins: ...reaches 0x... in ....a(... weak should"
        - "table.symbols|export.attributes: ...has binding WEAK, not GLOBAL"
        - "layout.bss: ...runs past its segment's end"
        - "relocation.value: ...should 0x... the size of"
      anywhere common loser:weak loser:zeros:
        - "layout.bss: ...there is no room for"
  first-common-decides:
    reason: Of several COMMON symbols with one name, the first gives the size and the alignment.
    versions: ">=1.10, <=2.42"
    arch: &every [x86_64, i386, aarch64, arm, riscv32, riscv64]
    case: common/largest-comes-last
    signatures:
      common loser:common loser:smaller:
        - "resolution.common-largest: ...runs past its segment's end"
        - "resolution.common-largest: ...bytes, and needs"
        - "resolution.common-largest: ...there is no room for"
        - "table.symbols|export.attributes: ...has size"
        - "relocation.value: ...should 0x... the size of"
      common loser:common:
        - "resolution.common-alignment: ...no multiple of"
  common-yields-to-library:
    reason: A COMMON variable gives way to a library's symbol that is smaller, or that its visibility shuts out.
    versions: ">=1.10, <=2.42"
    case: common/smaller-in-library+initialised
    signatures:
      common library-smaller:
        - "version.script: ...@... is exported, and should be"
        - "resolution.object-beats-library: ...bytes, and needs"
        - "structure.relro: ...is made read-only by RELRO"
        - "library.as-needed: ...meets no reference"
        - "visibility.hidden-not-exported: ...it goes through the loader"
        - "export.defined: ...is not exported"
        - "export.attributes: ...has size"
        - "export.attributes: ...has binding WEAK, not GLOBAL"
        - "resolution.object-beats-library: ...it is imported, though the program defines it"
        - "resolution.object-beats-library: ...runs past its segment's end"
        - "resolution.object-beats-library: ...there is no room for"
        - "relocation.copy: ...a copy relocation at 0x... overwrites COMMON"
        - "relocation.value: ...should 0x... the size of"
        - "relocation.value|export.preemptible: ...(R_X86_64_GOTOFF64) reaches 0x... nothing that is loaded"
        - "layout.bss: ...lies in no segment's p_memsz"
        - "link.sound-link-succeeds: ...cannot make copy relocation for protected symbol"
      common library-defines hidden|internal|protected:
        - "export.defined: ...is not exported"
        - "link.sound-link-succeeds: ...undefined symbol"
  partial-common:
    reason: "`-r` turns a COMMON symbol into an absolute one."
    versions: ">=1.10, <=2.40"
    arch: *every
    case: partial/keeps+common
    signatures:
      partial common:
        - "partial.keeps-meaning: ...is no longer COMMON"
        - "partial.keeps-meaning: ...has size"
  partial-merged:
    reason: After `-r`, relocations into merged sections lead to other entries.
    case: partial/debug-strings
    signatures:
      partial merged:
        - "partial.keeps-meaning: ...which is something else"
  partial-accepts-duplicates:
    reason: Two strong definitions are accepted under `-r`.
    versions: ">=1.10, <=2.42"
    case: resolution/duplicates+partial
    signatures:
      partial loser:strong:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol"
  duplicates-accepted:
    reason: Two strong definitions are accepted under `--gc-sections` and `--icf`.
    case: resolution/duplicates+gc-unused
    signatures:
      --gc-sections|--icf loser:strong:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol"
  defsym-base-collected:
    reason: "`--gc-sections` drops the section that a `--defsym` name stands for."
    case: resolution/defsym-alias+collected
    signatures:
      --gc-sections assigned|assigned-from in-section:
        - "gc.keeps-reachable: ...is not in the output"
  weak-import-made-strong:
    reason: A weak reference that a library serves at link time is imported as a strong one.
    case: exports/weak-import+function
    signatures:
      imported weak-reference:
        - "import.weak-stays-weak: ...is imported strongly"
  listed-names-bound:
    reason: In a library, the names that `--dynamic-list` lists cannot be preempted.
    case: exports/dynamic-list-in-library+function
    signatures:
      shared listed preemptible:
        - "export.preemptible: ...it does not go through the loader"
  imported-ifunc-stub:
    reason: The PLT entry that stands for a library's IFUNC is exported as an IFUNC itself.
    case: reach/one-address+immediate+fixed+ifunc
    signatures:
      imported ifunc:
        - "relocation.one-address: ...calls its PLT entry an IFUNC resolver"
  pie-ifunc-two-addresses:
    reason: In a PIE or a library, code takes an IFUNC's PLT entry for its address, while data and the GOT get the resolver's result.
    versions: ">=1.10, <=2.42"
    arch: *every
    signatures:
      pie|shared ifunc !preemptible:
        - "relocation.one-address: ...has 2 addresses"
        - "relocation.one-address: ...other modules are given another address"
  ifunc-two-addresses:
    reason: In a fixed program, code takes an IFUNC's PLT entry for its address, while data and the GOT get the resolver's result.
    case: ifunc/one-address+got-slot
    signatures:
      program ifunc !preemptible:
        - "relocation.one-address: ...has 2 addresses"
        - "relocation.one-address: ...other modules are given another address"
  own-ifunc-pointer-bound:
    reason: A library's pointers to its own exported IFUNC are bound within it.
    versions: ">=1.10, <=2.42"
    arch: *every
    case: reach/own-ifunc+pointer+shared+global
    signatures:
      shared ifunc in-section preemptible:
        - "export.preemptible: ...(R_X86_64_64)...it does not go through the loader"
  protected-function-two-addresses:
    reason: A program may fix the address of a library's protected function at its own PLT entry.
    versions: ">=1.10, <=2.42"
    case: reach/refused-protected+function+absolute
    signatures:
      canonical protected:
        - "visibility.protected: the link should have been refused: ...a second address"
  local-exec-of-import:
    reason: A local-exec access to a library's thread-local variable is accepted.
    versions: ">=1.10, <=2.42"
    case: reach/refused-local-exec+from-program
    signatures:
      program|pie imported tls:
        - "relocation.needs-pic: the link should have been refused: ...R_X86_64_TPOFF32 against ...cannot be made right"
  half-of-a-slot:
    reason: A GOT load with an addend, which reads half of a slot, is refused.
    case: relocations/relaxed-forms+upper-half+pie
    signatures:
      anywhere R_X86_64_GOTPCRELX:
        - "link.sound-link-succeeds: ...bad r_addend for R_X86_64_GOTPCRELX"
  folding-loses-alignment:
    reason: A function that survives folding does not take the strictest alignment of its copies.
    versions: ">=1.10, <=2.40"
    case: icf/alignment
    signatures:
      --icf identical|loser:identical:
        - "layout.alignment: ...which is no multiple of"
        - "layout.alignment: ...needs alignment"
      --icf aligned:.text identical|loser:identical:
        - "layout.contents: ....text...is not in the output"
  relro-over-hole:
    reason: RELRO covers the unmapped memory before a section that is aligned above a page.
    case: segments/relro-leaves-the-rest+after-tbss
    signatures:
      above-page:.tbss|above-page:.tdata|above-page:.data.rel.ro:
        - "structure.relro: ...which is not mapped"
        - "structure.relro: ...is made read-only by RELRO"
      anywhere imported above-page:
        - "structure.relro: ...which is not mapped"
  static-takes-library:
    reason: A shared library that is given under `-static` is accepted.
    versions: ">=1.10, <=2.40"
    case: search/static-refuses-library+by-path
    signatures:
      -static|-Bstatic:
        - "link.static-takes-no-library: the link should have been refused: ...is a shared library"
  hidden-reference-meets-library:
    reason: A hidden reference is refused if a library defines the name, though it is weak or a member would serve.
    case: visibility/weak-hidden-ignores-library
    signatures:
      hidden|internal|protected loser:imported undefined|member:
        - "link.sound-link-succeeds: ...undefined symbol"
  first-pattern-wins:
    reason: In a version script, a pattern beats an exact name that comes after it.
    case: versions/precedence+exact-after-pattern
    signatures:
      script:several script:glob:
        - "version.script: ...is exported, and should be"
      script:several script:glob script:local script:global:
        - "export.defined: ...is not exported"
        - "version.script: ...is exported, though the link makes it local"
        - "export.preemptible: ...it does not go through the loader"
        - "visibility.hidden-not-exported: ...it goes through the loader"
        - "relocation.value: ...(R_X86_64_PC...) reaches 0x... no part of any input"
        - "link.sound-link-succeeds: ...can not be used; recompile with -fPIC"
        - "relocation.needs-pic: the link should have been refused: ...cannot be made right at load time"
  cxx-names-stay-global:
    reason: An `extern "C++"` block under `local:` hides nothing.
    case: versions/cxx-names+local
    signatures:
      script:c++ script:local:
        - "version.script: ...is exported,"
  defsym-offset-crashes:
    reason: "`--defsym` with a symbol and an offset crashes the linker."
    case: resolution/defsym-offset+after
    signatures:
      --defsym:offset:
        - "link.ends-cleanly: the linker died of SIGSEGV"
  defsym-to-nothing:
    reason: "`--defsym` to a name that no object defines crashes the linker."
    signatures:
      --defsym unplanned:
        - "link.ends-cleanly: the linker died of SIGSEGV"
  set-split-by-flags:
    reason: Constant and writable sections of one name go to two output sections.
    case: start-stop/constant-and-writable
    signatures:
      mixed:set:
        - "layout.start-stop: ...the set set"
  weak-in-merged-section:
    reason: A weak definition in a mergeable section keeps its own file's references from the winner.
    versions: ">=1.10, <=2.40"
    signatures:
      loser:merged loser:weak:
        - "resolution.strong-beats-weak|resolution.weak-vs-weak|resolution.common-beats-weak: ...reaches 0x... in ... weak should"
        - "table.symbols|export.attributes: ...has value"
  protected-tls-export:
    reason: An export loses its protected visibility.
    versions: ">=1.10, <=2.42"
    arch: *every
    signatures:
      shared protected exported:
        - "export.attributes: ...has visibility DEFAULT, not PROTECTED"
  partial-default-version:
    reason: "`-r` loses a name's version."
    versions: ">=1.10, <=2.42"
    arch: *every
    signatures:
      partial symver:
        - "partial.keeps-meaning: ...@...is no longer"
  partial-internal:
    reason: "`-r` loses the visibility of internal, thread-local, absolute and undefined names."
    versions: ">=1.10, <=2.42"
    arch: *every
    signatures:
      partial internal|tls|undefined|absolute|common:
        - "partial.keeps-meaning: ...has visibility ..., not"
  got-offset-of-import:
    reason: "`R_X86_64_GOTOFF64` against a name that the loader binds is accepted, and is wrong."
    versions: ">=1.10, <=2.42"
    signatures:
      R_X86_64_GOTOFF64 preemptible:
        - "relocation.one-address: ...does not give ... as its address ...(R_X86_64_GOTOFF64) takes the PLT"
        - "export.preemptible: ...(R_X86_64_GOTOFF64)...it does not go through the loader"
        - "relocation.value|relocation.copy|relocation.ifunc: ...(R_X86_64_GOTOFF64) reaches 0x...should ... in lib"
        - "relocation.value: ...(R_X86_64_GOTOFF64) reaches 0x0 the ELF header"
  version-of-no-library:
    reason: A reference to a version that no library has is accepted.
    versions: ">=1.10, <=2.42"
    signatures:
      shared undefined versioned:
        - "resolution.no-undefined: the link should have been refused: undefined symbol"
  distance-to-imported-function:
    reason: A PIE takes a PLT entry for a function's address, and does not tell the loader.
    signatures:
      pie canonical:
        - "relocation.one-address: ...does not give ... as its address ...(R_X86_64_PC...) takes the PLT"
  protected-undefined:
    reason: A library may leave a protected name undefined, for the loader to find.
    versions: ">=1.10, <=2.42"
    signatures:
      shared undefined protected:
        - "visibility.hidden-is-defined-here: the link should have been refused: undefined hidden symbol"
        - "resolution.weak-undefined-is-zero: ...as the loader finds it should 0x...it is not zero"
      undefined protected library-defines:
        - "visibility.hidden-is-defined-here: the link should have been refused: undefined hidden symbol"
  versioned-reference-not-imported:
    reason: A reference to `f@V` is bound to the address that `f` has within its library.
    signatures:
      imported symver:
        - "relocation.value|relocation.copy|got.slot|plt.call|relocation.relaxation|relocation.ifunc: ...reaches 0x...should ...@... in ...as the loader finds it"
        - "relocation.tls: ...reaches TLS...should ...@... in ...as the loader finds it"
        - "relocation.tls: ...reaches a value that depends on: thread pointer"
        - "import.weak-stays-weak: ...is local, so it is never looked up"
        - "library.needed: ...DT_NEEDED lacks"
        - "relocation.needs-pic: the link should have been refused: ...cannot be made right at load time"
  symbolic-descriptor:
    reason: A TLS descriptor goes through the loader's search, though the library binds the name itself.
    signatures:
      shared tls exported !preemptible:
        - "export.symbolic|visibility.protected: ...(R_X86_64_GOTPC32_TLSDESC)...it goes through the loader"
  static-descriptor:
    reason: Under `--no-relax`, a program without a loader is left with a TLS descriptor that nothing fills.
    versions: ">=1.10, <=2.42"
    signatures:
      static --no-relax tls:
        - "relocation.tls: ...which is no TLS descriptor"
  traps-in-init:
    reason: The padding between fragments of `.init` is not code that does nothing.
    versions: ">=1.10, <=2.42"
    signatures:
      has:.init:
        - "layout.init-order: ...in .init, something else lies between"
  relro-starts-after-tbss:
    reason: After a strictly aligned `.tbss`, RELRO starts too late, and what it should protect stays writable.
    signatures:
      aligned:.tbss:
        - "structure.relro: ...stays writable after relocation"
  weak-wish-takes-member:
    reason: A library's weak reference takes a member from an archive.
    signatures:
      library-uses-weakly member-defines:
        - "archive.needed-member|archive.weak-takes-nothing: ...was taken, but nothing needs it"
        - "archive.needed-member: ...reaches 0x... in ....a("
        - "export.attributes: ...is exported, though no object of the link defines it"
  called-number-exported-at-stub:
    reason: A library's absolute symbol is exported with the address of its PLT entry.
    versions: ">=1.10, <=2.42"
    signatures:
      shared absolute exported R_X86_64_PLT32:
        - "table.symbols|export.attributes: ...has value"
  imported-number-bound:
    reason: A library's absolute symbol is bound at link time, so the program keeps the old value when the library is replaced.
    signatures:
      imported absolute:
        - "relocation.value|relocation.copy|got.slot|plt.call: ...reaches 0x... nothing that is loaded"
        - "relocation.value|relocation.copy|got.slot|plt.call: ...reaches 0x... wherever the module is loaded"
  distance-to-preemptible-function:
    reason: In a library, a distance to a function that may be preempted leads to its PLT entry, which is then taken for its address.
    versions: ">=1.10, <=2.42"
    signatures:
      shared preemptible function|ifunc R_X86_64_PC32|R_X86_64_PC64:
        - "export.preemptible|relocation.value|relocation.ifunc: ...(R_X86_64_PC...) reaches 0x... no part of any input"
  packed-pointer-to-ifunc:
    reason: With packed relocations, a pointer to an IFUNC is relocated twice.
    signatures:
      -z:pack-relative-relocs ifunc:
        - "relocation.dynamic-is-valid: ...patch one place differently"
  partial-joins-groups:
    reason: '`-r` joins sections of one name that belong to different groups.'
    signatures:
      partial grouped:
        - "partial.keeps-meaning: ...has left its group"
  call-to-number-moves:
    reason: In a module that moves, a call to an absolute symbol goes to the load base plus its value.
    versions: ">=1.10, <=2.42"
    signatures:
      pie|shared absolute !imported:
        - "relocation.absolute-stays: ...(R_X86_64_PLT32)...it moves with the load base"
  interpreter-without-dynamic-section:
    reason: A program whose libraries are all dropped by `--as-needed` names a loader but has no dynamic section, and the loader crashes.
    versions: ">=1.10, <=2.42"
    signatures:
      program static libraries:
        - "structure.dynamic: ...there is no PT_DYNAMIC"
  dropped-definition-aborts:
    reason: A use of a name that only a dropped COMDAT group defines aborts the linker.
    signatures:
      anywhere loser:discarded undefined|imported:
        - "link.ends-cleanly: the linker died of SIGABRT ...record_undef_error"
      unplanned:
        - "link.ends-cleanly: the linker died of SIGABRT ...record_undef_error"
  one-weak-reference-decides:
    reason: A name that one object refers to weakly and another strongly can end up weak.
    versions: ">=1.10, <=2.42"
    signatures:
      undefined !weak-reference:
        - "partial.keeps-meaning: ...has become weak"
        - "import.weak-stays-weak: ...is imported weakly"
      -z:defs undefined !weak-reference:
        - "resolution.no-undefined: the link should have been refused: undefined symbol"
  list-overrules-version-script:
    reason: '`--dynamic-list` overrules what the version script says of a name.'
    signatures:
      listed script:local|script:global:
        - "version.script: ...is exported, though the link makes it local"
        - "version.script: ...is exported, and should be"
  old-version-beats-default:
    reason: A reference to `f@V` goes to a later library's old version, though an earlier library has `f@@V`.
    signatures:
      imported symver loser:versioned:
        - "version.import: ...is demanded of ..., not of"
  version-behind-plain-name:
    reason: A reference to `f@V` is undefined, if an earlier library has a plain `f`.
    signatures:
      imported shadowed:
        - "link.sound-link-succeeds: ...undefined symbol"
  constant-pointer-to-ifunc:
    reason: Under `-z text`, a fixed program may not have a constant pointer to an IFUNC, though its PLT entry would serve.
    signatures:
      program -z:text ifunc R_X86_64_64:
        - "link.sound-link-succeeds: ...R_X86_64_64 relocation...can not be used"
  folding-option-not-undone:
    reason: '`--icf=safe` does not undo an earlier `--icf=all`.'
    versions: ">=1.10, <=2.42"
    signatures:
      --icf:twice identical:
        - "icf.folds-equals: ...were folded, though both addresses are taken"
  plain-name-beside-default-version:
    reason: One object may define a name twice, as `f` and as another `f@@V`.
    versions: ">=1.10, <=2.42"
    signatures:
      twice-in-one-file:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol"
  duplicate-in-merged-section:
    reason: Two strong definitions are accepted if one of them is in a mergeable section.
    versions: ">=1.10, <=2.42"
    signatures:
      merged|loser:merged loser:strong:
        - "resolution.no-duplicates: the link should have been refused: duplicate symbol"
  plain-and-versioned-reference:
    reason: If one object refers to both `f` and `f@V`, the plain name is imported without its version, and `f@V` is bound to it.
    versions: ">=1.10, <=2.42"
    signatures:
      imported symver shadowed:
        - "version.import: ...is imported, and should be"
        - "relocation.value|relocation.tls|got.slot: ...reaches ... as the loader finds it should ...@... in"
  versioned-reference-takes-member:
    reason: A library's reference to `f@V` takes a member that defines a plain `f` from an archive.
    versions: ">=1.10, <=2.42"
    signatures:
      library-uses-version member-defines:
        - "archive.needed-member: ...was taken, but nothing needs it"
  link-order-section-collected:
    reason: "`--gc-sections` drops an `SHF_LINK_ORDER` section that describes live code."
    versions: ">=1.10, <=2.42"
    arch: *every
    case: dialect/link-order-gc
    signatures:
      --gc-sections:
        - "gc.link-order: ...is not in the output"
  safe-folding-of-exports:
    reason: '`--icf=safe` folds exported functions, whose addresses other modules may compare.'
    versions: ">=2.40, <=2.42"
    arch: *every
    case: icf/exported-addresses-differ
    signatures:
      --icf:
        - "icf.folds-equals: ...were folded, though both addresses can be compared"
  hidden-undefined-accepted:
    reason: A library may use a hidden name that nothing defines.
    versions: ">=2.40, <=2.42"
    case: visibility/hidden-reference-left-open
    signatures:
      shared undefined hidden|internal:
        - "visibility.hidden-is-defined-here: the link should have been refused: undefined hidden symbol"
  own-ifunc-call-bound:
    reason: A library's calls and GOT loads of its own exported IFUNC are bound within it.
    versions: ">=2.40, <=2.42"
    arch: *every
    case: reach/own-ifunc+call+shared+global
    signatures:
      shared ifunc in-section preemptible:
        - "export.preemptible: ...with R_..._IRELATIVE...it does not go through the loader"
  unused-ifunc-export:
    reason: An IFUNC that a fixed program exports and does not use is exported at a PLT entry that does not exist.
    versions: "2.40"
    arch: *every
    case: ifunc/exported-by-program+unused
    signatures:
      program ifunc exported:
        - "relocation.ifunc: ...is exported as a plain function at 0x..., which does not lead to its choice"
  partial-drops-retain:
    reason: "`-r` clears `SHF_GNU_RETAIN`."
    versions: ">=2.40, <=2.42"
    arch: *every
    case: partial/retained
    signatures:
      partial:
        - "partial.keeps-meaning: ...has lost SHF_GNU_RETAIN"

  # Programs in C and C++ show these. harness/tests/generate/test_programs.py has one for each.
  partial-ifunc-crash:
    reason: "`-r` crashes on an object that defines an IFUNC."
    versions: "2.40"
    arch: *every
    signatures:
      partial anywhere ifunc:
        - "link.ends-cleanly: the linker died of SIGSEGV"
  relro-end-unprotected:
    reason: "Under `-z separate-loadable-segments`, the last page of RELRO stays writable."
    versions: ">=1.10, <=2.40"
    arch: *every
    signatures:
      -z:separate-loadable-segments:
        - "structure.relro: ...stays writable after relocation"
  partial-unwind-relocations-unsorted:
    reason: "The linker misreads the `.eh_frame` that its own `-r` wrote."
    versions: ">=1.10, <=2.42"
    arch: *every
    signatures:
      reads-partial has:.gcc_except_table:
        - "unwind.frames: ...personality_v0 ... reaches ... should"
        - "unwind.frames: ...is not that of"
        - "unwind.frames: ...no FDE describes"
        - "unwind.frames: ...does not point at a CIE like"
        - "unwind.search-table: ...which is not that function's FDE"
  riscv-partial-loses-alignment:
    reason: "`-r` clears the addend of `R_RISCV_ALIGN`."
    versions: ">=2.40, <=2.42"
    arch: [riscv32, riscv64]
    signatures:
      partial:
        - "partial.keeps-meaning: ...(R_RISCV_ALIGN) became +0x0, which is something else"
  emitted-record-of-folded-function:
    reason: "The record of `--emit-relocs` against a folded function has no symbol."
    versions: ">=2.40, <=2.42"
    arch: *every
    signatures:
      --icf --emit-relocs:
        - "table.emitted-relocations: ...its record is R_... against +0x0 at"
  ifunc-entry-lacks-endbr:
    reason: "A `.plt.got` entry that stands for a function has no `endbr64`."
    versions: ">=2.40, <=2.42"
    arch: [x86_64, i386]
    signatures:
      ifunc|canonical:
        - "plt.landing-pads: ...the PLT entry of ... is no landing pad, though the output claims IBT"
  assigned-name-not-preemptible:
    reason: "A library binds its own uses of a name that `--defsym` sets."
    versions: ">=2.40, <=2.42"
    arch: *every
    signatures:
      shared assigned:
        - "export.preemptible: ...it does not go through the loader"
  aarch64-tiny-got-load:
    reason: "`R_AARCH64_GOT_LD_PREL19` is refused."
    versions: ">=1.10, <=2.42"
    arch: aarch64
    signatures:
      aarch64:
        - "link.sound-link-succeeds: ...unknown relocation: unknown (0x135)"
  i386-got-without-base:
    reason: "An instruction with no base register gets a GOT entry's offset for its address."
    versions: ">=1.10, <=2.42"
    arch: i386
    signatures:
      program R_386_GOT32|R_386_GOT32X:
        - "relocation.value: ...it reads the word at 0x..., which is not loaded"
        - "layout.start-stop: ...is placed by ... lea ...(R_386_GOT32X)"
        - "layout.bss: ... lea ...(R_386_GOT32X) puts it at"
  riscv-emitted-offsets:
    reason: "The records of `--emit-relocs` keep their offsets from before relaxation."
    versions: ">=1.10, <=2.40"
    arch: [riscv32, riscv64]
    signatures:
      --emit-relocs:
        - "table.emitted-relocations: ...it has no record, despite --emit-relocs"
        - "table.emitted-relocations: ...no input has a relocation for"
        - "table.emitted-relocations: ...its record is"
        - "table.emitted-relocations: ...lies outside that section"
  riscv-wrapped-symbol-moves-twice:
    reason: "A wrapper's symbol is misplaced once the calls before it are shortened."
    versions: ">=1.10, <=2.42"
    arch: [riscv32, riscv64]
    signatures:
      wrapped:
        - "relocation.relaxation|relocation.value|resolution.wrap: ...reaches 0x... should 0x... in "
        - "table.symbols|export.defined|export.attributes: ...__wrap_... has value"
  arm-code-without-unwind-entry:
    reason: "Code with no unwind entry is unwound as the function before it."
    versions: ">=1.10, <=2.42"
    arch: arm
    signatures:
      has:.ARM:
        - "unwind.index: ...has no unwind entry, and is unwound as other code is"
  folding-ignores-exidx:
    reason: "`--icf` folds Arm functions that catch different types."
    versions: ">=1.10, <=2.42"
    arch: arm
    signatures:
      --icf has:.ARM:
        - "icf.folds-equals: ...typeinfo for ... should typeinfo for"
        - "icf.folds-equals: ...typeinfo for ... should 0x... typeinfo for"
  folding-ignores-catch-types:
    reason: "`--icf` folds functions that catch different types."
    versions: "2.40"
    arch: *every
    signatures:
      --icf has:.gcc_except_table:
        - "icf.folds-equals: ...:.gcc_except_table... reaches 0x"
        - "table.symbols: ...GCC_except_table... has value"
  partial-link-order-lost:
    reason: "`-r` clears `sh_link` of an `SHF_LINK_ORDER` section."
    versions: ">=2.40, <=2.42"
    arch: *every
    signatures:
      partial:
        - "partial.keeps-meaning: ...sh_link of ... no longer leads to"
