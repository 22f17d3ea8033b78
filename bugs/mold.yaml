# Symbol resolution

first-common-decides:
  what: Of several COMMON symbols with one name, the first gives the size and the alignment.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [common/largest-comes-last, common/strictest-alignment]
  generated: [first-common-decides]

large-common:
  what: >-
    `SHN_X86_64_LCOMMON`, which gcc gives a large COMMON array in the medium code model, is taken
    for a section's index.
  cpus: [x86_64]
  newest: "2.42"
  reach: c

common-ranks-last:
  what: >-
    A COMMON symbol loses to a weak definition, even one in an archive, and to a library's symbol,
    even a smaller one.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  deliberate: >-
    mold's source lists this order of precedence, and says that it was chosen from experience.
  specs:
    - common/after-weak
    - common/before-weak
    - common/keeps-a-library
    - common/member-does-not-replace
    - common/smaller-in-library
  generated: [weak-beats-common, common-yields-to-library]

weak-in-merged-section:
  what: A weak definition in a mergeable section takes the place of the strong one that won.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  generated: [weak-in-merged-section]

duplicate-in-merged-section:
  what: Two strong definitions are accepted if the second is in a mergeable section.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [duplicate-in-merged-section]

hidden-undefined-accepted:
  what: A library may call a hidden function that nothing defines. The call goes to its ELF header.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [visibility/hidden-reference-left-open]
  generated: [hidden-undefined-accepted]

protected-undefined-imported:
  what: >-
    A protected reference may be left undefined or bound to a library, for the loader to find in
    another module.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [protected-undefined]

hidden-definition-serves-library:
  what: >-
    `--no-allow-shlib-undefined` lets a hidden definition pass for a library's reference. The loader
    then fails to find it.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [visibility/hidden-does-not-serve-library]

library-needs-linker-symbol:
  what: >-
    A library's reference to a name that the linker defines, such as `__stop_set`, is refused as
    undefined.
  cpus: [x86_64]
  newest: "2.42"
  reach: c

visibility-not-written:
  what: >-
    Thread-local, undefined, absolute and linker-defined symbols are written with default
    visibility. So `-r` unhides them, and `-z start-stop-visibility=protected` gives plain exports.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [partial-internal, protected-tls-export]

duplicates-checked-late:
  what: Two strong definitions are accepted under `--gc-sections` and `--icf`.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [resolution/duplicates]
  generated: [duplicates-accepted]

weak-import-made-strong:
  what: A weak reference that a library serves at link time is imported as a strong one.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs:
    - exports/weak-import
    - loader/weak-import-gone
    - loader/musl-binds-at-start
    - loader/musl-init-order
    - pages/musl-code-stays-shared
  generated: [weak-import-made-strong]

weak-wish-takes-member:
  what: A library's weak reference extracts a member from an archive.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated: [weak-wish-takes-member]

needless-member-extracted:
  what: >-
    A member of an earlier archive is extracted for a name that a later object defines. Its
    definition is then refused as a duplicate, or its copy of a COMDAT group wins.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: untried

hidden-reference-meets-library:
  what: >-
    A hidden reference is refused if a library defines the name, though it is weak or a member would
    serve.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [visibility/weak-hidden-ignores-library]
  generated: [hidden-reference-meets-library]

library-undefined-ignored:
  what: '`--no-allow-shlib-undefined` is accepted and has no effect.'
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [exports/unmet-in-library]

dropped-definition-aborts:
  what: A use of a name that only a dropped COMDAT group defines aborts the linker.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated: [dropped-definition-aborts]

listed-names-bound:
  what: In a library, the names that `--dynamic-list` lists cannot be preempted.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [exports/dynamic-list-in-library]
  generated: [listed-names-bound]

imported-number-bound:
  what: >-
    A library's absolute symbol is bound at link time, so the program keeps the old value when the
    library is replaced.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated: [imported-number-bound]

defsym-base-collected:
  what: '`--gc-sections` drops the section that a `--defsym` name stands for.'
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [resolution/defsym-alias]
  generated: [defsym-base-collected]

defsym-to-nothing:
  what: >-
    `--defsym` to a name that nothing defines crashes the linker. A symbol with an offset is read as
    such a name.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [resolution/defsym-offset]
  generated: [defsym-to-nothing, defsym-offset-crashes]

# Symbol versions

default-version-follows-plain-name:
  what: >-
    A reference to a library's default version `f@V` is bound to whatever defines the plain `f`,
    even an earlier library without that version.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [plain-and-versioned-reference]

library-reference-loses-version:
  what: >-
    The version of a library's reference is ignored, so `f@V` extracts a member that defines a plain
    `f`.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [versioned-reference-takes-member]

version-of-no-library:
  what: A reference to a version that no library has is accepted, and loses its version.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [version-of-no-library]

plain-name-beside-default-version:
  what: One object may define a name twice, as `f` and as another `f@@V`. One of the two is dropped.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [plain-name-beside-default-version]

base-version-hidden:
  what: '`local: *` in a version script hides a name that is defined as `name@@`.'
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [versions/base-version]

quoted-name-is-pattern:
  what: >-
    A quoted name in a version script is taken for a pattern, so `"take(int*)"` exports other
    overloads too.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c++

version-defined-twice:
  what: '`f@@V` and `f@V` may both be defined.'
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  deliberate: A comment in mold's source says that the default version then takes precedence.
  specs: [versions/defined-twice]

first-pattern-wins:
  what: In a version script, a pattern beats an exact name that comes after it.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [versions/precedence]
  generated: [first-pattern-wins]

cxx-names-stay-global:
  what: An `extern "C++"` block under `local:` hides nothing.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [versions/cxx-names]
  generated: [cxx-names-stay-global]

list-overrules-version-script:
  what: '`--dynamic-list` overrules what the version script says of a name.'
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated: [list-overrules-version-script]

default-version-not-found:
  what: >-
    A reference to `f@V` does not resolve to a library's `f@@V` as other names do. It is bound to an
    address within that library, goes to a later library, or stays undefined.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated:
    - versioned-reference-not-imported
    - old-version-beats-default
    - version-behind-plain-name

# Relocations

own-ifunc-not-preemptible:
  what: >-
    A library binds the uses of its own exported IFUNC with IRELATIVE, so it cannot be preempted.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [reach/own-ifunc, reach/one-address]
  generated: [own-ifunc-pointer-bound, own-ifunc-call-bound]

pie-ifunc-two-addresses:
  what: >-
    In a PIE, code takes an IFUNC's PLT entry for its address, while data gets the resolver's
    result.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [pie-ifunc-two-addresses]

unused-ifunc-export:
  what: >-
    An IFUNC that a fixed program exports and does not use is exported at a PLT entry that does not
    exist.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [ifunc/exported-by-program]
  generated: [unused-ifunc-export]

protected-function-two-addresses:
  what: >-
    A program may fix the address of a library's protected function at its own PLT entry, and the
    two pointers compare unequal.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  deliberate: No ABI demands the refusal. It is a policy of GNU ld and lld.
  specs: [reach/refused-protected]
  generated: [protected-function-two-addresses]

local-exec-of-import:
  what: >-
    A local-exec access to a library's thread-local variable is accepted, and reads other memory.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [reach/refused-local-exec]
  generated: [local-exec-of-import]

got-offset-of-import:
  what: >-
    `R_X86_64_GOTOFF64` against a name that the loader binds is accepted. Against a library's
    variable it gets no copy, and leads to other memory.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [got-offset-of-import]

copy-of-number:
  what: >-
    A library's absolute symbol that a program reaches directly is copied as if it were a variable.
    That crashes the linker or gives another value.
  cpus: [x86_64]
  newest: "2.42"
  reach: c

padded-call-relaxed:
  what: >-
    Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a
    prefix after its padding. AMD's CPUs take that for a 16-bit call.
  cpus: [x86_64]
  newest: "2.42"
  reach: c

negative-got-offset:
  what: >-
    `R_X86_64_GOT32` is refused as out of range, as the linker's own layout makes the offset
    negative.
  cpus: [x86_64]
  newest: "2.42"
  reach: assembly
  specs: [reach/own-variable]

call-to-number-moves:
  what: >-
    In a position-independent output, a call to an absolute symbol goes to the load base plus its
    value.
  cpus: [x86_64]
  newest: "2.42"
  reach: assembly
  generated: [call-to-number-moves]

called-number-exported-at-stub:
  what: A library that calls its own absolute symbol exports it with the address of its PLT entry.
  cpus: [x86_64]
  newest: "2.42"
  reach: assembly
  generated: [called-number-exported-at-stub]

distance-to-preemptible-function:
  what: >-
    In a library, a distance to a function that may be preempted leads to its PLT entry, which is
    then taken for its address.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  deliberate: The table of actions in mold's source chooses a PLT entry for this case.
  generated: [distance-to-preemptible-function]

riscv-descriptor-distance:
  what: >-
    Where a TLS descriptor becomes an initial-exec load, the distance to the GOT entry is counted
    from the wrong instruction.
  cpus: [riscv64]
  newest: "2.42"
  reach: c
  specs: [riscv64/tls-descriptor]

riscv-wrapped-symbol-moves-twice:
  what: >-
    Under `--wrap=f`, if one object defines `f` and calls `__real_f`, the symbol is moved twice for
    the bytes that relaxation deletes.
  cpus: [riscv64]
  newest: "2.42"
  reach: c
  generated: [riscv-wrapped-symbol-moves-twice]

riscv-align-four:
  what: An `R_RISCV_ALIGN` with 2 bytes of padding is taken to ask for an alignment of 2, and not 4.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.42"
  reach: c

riscv-add8:
  what: '`R_RISCV_ADD8` and `R_RISCV_SUB8` are not applied in loaded sections.'
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.42"
  reach: c

riscv-emitted-offsets:
  what: The records of `--emit-relocs` keep the offsets that they had before relaxation.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  generated: [riscv-emitted-offsets]

arm-code-without-unwind-entry:
  what: >-
    Code with no unwind entry gets no `EXIDX_CANTUNWIND`, and is unwound as the function before it.
  cpus: [arm]
  newest: "2.42"
  reach: c++
  specs: [arm/unwind-index]
  generated: [arm-code-without-unwind-entry]

imported-ifunc-stub:
  what: The PLT entry that stands for a library's IFUNC is exported as an IFUNC itself.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [dlopen/finds-canonical-address, reach/library-function, reach/one-address]
  generated: [imported-ifunc-stub]

fixed-ifunc-two-addresses:
  what: >-
    A fixed program's IFUNC has no canonical PLT entry. Code takes the PLT entry for its address,
    while data and the GOT get the resolver's result, even in read-only memory.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [ifunc/one-address, ifunc/static-program]
  generated: [ifunc-two-addresses, constant-pointer-to-ifunc]

packed-pointer-to-ifunc:
  what: With packed relocations, a pointer to an IFUNC is relocated twice.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated: [packed-pointer-to-ifunc]

packed-without-version:
  what: >-
    Packed relative relocations come without a demand for `GLIBC_ABI_DT_RELR`, so glibc refuses the
    program.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [relocations/packed]

distance-to-imported-function:
  what: A PIE takes a PLT entry for a function's address, and does not tell the loader.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated: [distance-to-imported-function]

symbolic-descriptor:
  what: A TLS descriptor goes through the loader's search, though the library binds the name itself.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated: [symbolic-descriptor]

half-of-a-slot:
  what: A GOT load with an addend, which reads half of an entry, is refused.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [relocations/relaxed-forms]
  generated: [half-of-a-slot]

relaxation-out-of-reach:
  what: >-
    A GOT load is relaxed though the variable is more than 2 GiB away, and the link is then refused.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [relocations/relaxation-out-of-reach]

crel-ignored:
  what: CREL sections are ignored in silence, so no relocation of the object is applied.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [relocations/compact]

# Garbage collection, folding and LTO

init-function-dropped:
  what: '`--gc-sections` and LTO remove a function that only `-init` names.'
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [lto/init-function]

link-order-section-collected:
  what: >-
    `SHF_LINK_ORDER` is not honoured. Such sections stay in input order, and `--gc-sections` drops
    one that describes live code, such as `.kcfi_traps`.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [dialect/link-order-gc, start-stop/link-order]
  generated: [link-order-section-collected]

safe-folding-of-exports:
  what: '`--icf=safe` folds exported functions, whose addresses other modules may compare.'
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [icf/exported-addresses-differ]
  generated: [safe-folding-of-exports]

folding-option-not-undone:
  what: '`--icf=safe` does not undo an earlier `--icf=all`.'
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [folding-option-not-undone]

folding-ignores-exidx:
  what: '`--icf` folds Arm functions whose tables in `.ARM.extab` catch different types.'
  cpus: [arm]
  newest: "2.42"
  reach: c++
  specs: [icf/exception-tables]
  generated: [folding-ignores-exidx]

folding-ignores-catch-types:
  what: >-
    `--icf` folds functions whose tables in `.gcc_except_table` catch different types, if each table
    has a section of its own.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c++
  generated: [folding-ignores-catch-types]

folding-ignores-imports:
  what: >-
    `--icf` compares imported and preemptible symbols by value, so it folds calls to different
    functions.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [icf/preemptible-callees]

folding-loses-alignment:
  what: A function that survives folding does not take the strictest alignment of its copies.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [icf/alignment]
  generated: [folding-loses-alignment]

lto-partial-link:
  what: Under `-r`, LTO removes the global definitions that nothing in the partial link uses.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [lto/partial-link]

safe-folding-across-objects:
  what: With clang's objects, `--icf=safe` folds functions whose addresses another object takes.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [icf/addresses-differ]

lto-drops-named-symbols:
  what: LTO removes a definition that only `-u` or `-e` names.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [lto/asked-for, lto/entry]

lto-accepts-duplicates:
  what: Two strong definitions in LTO objects are accepted.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [lto/duplicate]

lto-version-in-name:
  what: >-
    A name that an LTO object gives a hidden version is exported with that version in its name as
    well.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [lto/symver]

folding-splits-got-load:
  what: >-
    `--icf` folds the second halves of two GOT loads whose first halves stay apart and lead to
    different pages.
  cpus: [aarch64]
  newest: "2.42"
  reach: c

# Partial links

partial-common:
  what: '`-r` turns a COMMON symbol into an absolute one, whose value is its alignment.'
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [partial/keeps]
  generated: [partial-common]

partial-accepts-duplicates:
  what: '`-r` accepts two strong definitions, and keeps the first.'
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [resolution/duplicates]
  generated: [partial-accepts-duplicates]

partial-weak-reference-wins:
  what: >-
    After `-r`, an undefined name has the binding of the first object's reference, so a strong one
    can become weak.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [one-weak-reference-decides]

partial-loses-versions:
  what: '`-r` drops the version from a name that `.symver` has given one.'
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [partial-default-version]

partial-drops-retain:
  what: '`-r` clears `SHF_GNU_RETAIN`, so a later link with `--gc-sections` drops the section.'
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [partial/retained]
  generated: [partial-drops-retain]

partial-discards-used-locals:
  what: >-
    `-r -x` discards local symbols that relocations use, and those relocations lose their targets.
  cpus: [x86_64]
  newest: "2.42"
  reach: c

partial-link-order-lost:
  what: "`-r` sets `sh_link` of an `SHF_LINK_ORDER` section, such as Arm's unwind index, to 0."
  cpus: [x86_64, arm]
  newest: "2.42"
  reach: c
  specs: [arm/unwind-index, unwind/frames]
  generated: [partial-link-order-lost]

partial-macro-groups:
  what: >-
    `-r` drops the groups of gcc's `.debug_macro` sections, but leaves `SHF_GROUP` on them.
  cpus: [x86_64]
  newest: "2.42"
  reach: c

riscv-partial-misaligns:
  what: >-
    `-r` joins code that has no `R_RISCV_ALIGN` to code that may shrink, so a later link misaligns
    it.
  cpus: [riscv64]
  newest: "2.42"
  reach: c
  specs: [riscv64/alignment-without-padding]

partial-ifunc-crash:
  what: '`-r` crashes on an object that defines an IFUNC, as `target_clones` does.'
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  generated: [partial-ifunc-crash]

partial-ignores-compression:
  what: '`-r` ignores `--compress-debug-sections`.'
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  deliberate: The output is larger, and means the same.

partial-merged:
  what: After `-r`, relocations into merged sections lead to other entries.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [partial/debug-strings]
  generated: [partial-merged]

partial-joins-groups:
  what: '`-r` joins sections of one name that belong to different groups.'
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  generated: [partial-joins-groups]

# Segments and notes

interpreter-without-dynamic-section:
  what: >-
    A fixed program that needs no library names the loader but has no dynamic section, and the
    loader crashes.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [interpreter-without-dynamic-section]

static-without-option:
  what: >-
    A program without a loader is treated as static only under `-static`. Without it, nothing
    resolves its IFUNCs, or under `--no-relax` its TLS descriptors.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [static-descriptor]

android-packing-breaks-static-ifunc:
  what: >-
    Under `--pack-dyn-relocs=android`, a static program's IRELATIVE records are packed too, and it
    crashes at start-up.
  cpus: [x86_64]
  since: "2.42"
  newest: "2.42"
  reach: c
  specs: [ifunc/static-with-android-packing]

tombstone-wraps-around:
  what: >-
    An empty FDE gets a row in `.eh_frame_hdr` with the highest offset. On a 32-bit CPU its address
    wraps around in a library that is loaded above 2 GiB, and no exception can pass through that
    library.
  cpus: [i386]
  since: "2.42"
  newest: "2.42"
  reach: c++

relro-end-unprotected:
  what: >-
    Under `-z separate-loadable-segments`, RELRO does not end on a page boundary, and its last page
    stays writable.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [segments/relro-protects]
  generated: [relro-end-unprotected]

notes-of-mixed-alignment:
  what: >-
    Notes that are padded to 4 bytes share a `PT_NOTE` whose `p_align` is 8, so a reader of the
    segment misses the package note or Go's build id.
  cpus: [x86_64]
  newest: "2.42"
  reach: c

text-at-image-base:
  what: The linker crashes if `-Ttext` puts the code at the default image base.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [exemptions/text-at-base]

traps-in-init:
  what: The padding between fragments of `.init` is made of traps.
  cpus: [x86_64]
  newest: "2.42"
  reach: assembly
  generated: [traps-in-init]

relro-misplaced-by-tbss:
  what: >-
    Beside a strictly aligned `.tbss` or constant, RELRO covers unmapped memory, or starts too late.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [segments/relro-leaves-the-rest]
  generated: [relro-over-hole, relro-starts-after-tbss]

set-split-by-flags:
  what: >-
    Constant and writable sections of one name go to two output sections, and `__start_x` and
    `__stop_x` enclose only one.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [start-stop/constant-and-writable]
  generated: [set-split-by-flags]

no-property-segment:
  what: A note that claims IBT or a shadow stack has no `PT_GNU_PROPERTY`.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [segments/properties, plt/branch-tracking]

# The command line and inputs

dynamic-list-data-takes-argument:
  what: '`--dynamic-list-data` consumes the next word of the command line, which may be an input.'
  cpus: [x86_64]
  newest: "2.42"
  reach: c

repeated-library-ignored:
  what: A second `-l` of one library is ignored, even under `--whole-archive`.
  cpus: [x86_64]
  newest: "2.42"
  reach: c

script-library-needed-by-path:
  what: >-
    A library with no SONAME that a script names with `-l` is needed under its path at link time.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  specs: [search/needed-name]

static-takes-library:
  what: A shared library that is given under `-static` is accepted, and the program crashes.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [search/static-refuses-library]
  generated: [static-takes-library]

pop-state-stays-static:
  what: >-
    `--pop-state` does not wholly undo `-Bstatic`. The program gets no interpreter or dynamic
    section, and crashes.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.42"
  reach: c
  specs: [search/which-file]

whole-archive-twice:
  what: >-
    An archive that is named twice under `--whole-archive` is linked once, so its duplicate symbols
    are not reported.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: untried
  specs: [archives/whole-archive-twice]

short-object-aborts:
  what: An object that ends inside its header aborts the linker.
  cpus: [x86_64]
  newest: "1.10"
  fixed: "2.40"
  reach: assembly
  specs: [search/damaged-input]

short-object-crashes:
  what: An object that ends inside its header makes the linker die of SIGSEGV.
  cpus: [x86_64]
  since: "2.42"
  newest: "2.42"
  reach: assembly
  specs: [search/damaged-input]

arm-partial-link-drops-attributes:
  what: >-
    `-r` leaves out `.ARM.attributes`.
  cpus: [arm]
  newest: "2.42"
  reach: c
  audit_misses: The audit lets an output have no build attributes, as no loader reads them.
  specs: [arm/attributes]

arm-architecture-ignored:
  what: >-
    The objects' architecture is ignored. Calls become BLX, which Armv4T lacks, and veneers change
    state by an ADD, which does so only from Armv7 on.
  cpus: [arm]
  newest: "2.42"
  reach: c
  specs: [arm/interworking]

arm-conditional-branch-keeps-state:
  what: A conditional Thumb branch to Arm code gets no veneer, and so arrives in the wrong state.
  cpus: [arm]
  newest: "2.42"
  reach: untried
  specs: [arm/conditional-veneer]

arm-unknown-types:
  what: >-
    The group relocations, Thumb's literal loads and ADR, and the types that count from the static
    base are refused as unknown.
  cpus: [arm]
  newest: "2.42"
  reach: untried
  specs: [arm/fields, dialect/static-base]

arm-label-changes-state:
  what: A call to a label that is not typed as a function is changed between BL and BLX.
  cpus: [arm]
  newest: "2.42"
  reach: assembly
  specs: [arm/labels, arm/partial-addends]

arm-odd-addend:
  what: An odd addend is added to a Thumb function's bit, where the ABI has `(S + A) | T`.
  cpus: [arm]
  newest: "2.42"
  reach: untried
  specs: [arm/thumb-bit]

arm-distance-to-import:
  what: >-
    `R_ARM_REL32` against a library's symbol gets no copy and no PLT entry, and counts to the
    symbol's address within the library.
  cpus: [arm]
  newest: "2.42"
  reach: assembly
  specs: [reach/one-address]

# Found by generated programs

partial-unwind-relocations-unsorted:
  what: >-
    `-r` writes the relocations of `.eh_frame` out of order, and the linker then misreads its own
    output, so that no exception is caught.
  cpus: [x86_64]
  newest: "2.42"
  reach: c++
  generated: [partial-unwind-relocations-unsorted]

riscv-partial-loses-alignment:
  what: >-
    `-r` clears the addend of `R_RISCV_ALIGN`, so the last link misaligns the code.
  cpus: [riscv64]
  newest: "2.42"
  reach: c
  generated: [riscv-partial-loses-alignment]

emitted-record-of-folded-function:
  what: >-
    Under `--icf`, the records of `--emit-relocs` against a folded function have no symbol.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [emitted-record-of-folded-function]

ifunc-entry-lacks-endbr:
  what: >-
    A `.plt.got` entry that stands for an IFUNC or an import has no `endbr64`, even under IBT.
  cpus: [x86_64]
  newest: "2.42"
  reach: c
  generated: [ifunc-entry-lacks-endbr]

assigned-name-not-preemptible:
  what: >-
    A library binds its own uses of a name that `--defsym` sets, though it exports that name.
  cpus: [x86_64, i386, aarch64, riscv64]
  newest: "2.42"
  reach: c
  generated: [assigned-name-not-preemptible]

aarch64-tiny-got-load:
  what: >-
    `R_AARCH64_GOT_LD_PREL19`, which the tiny code model needs, is refused as unknown.
  cpus: [aarch64]
  newest: "2.42"
  reach: c
  generated: [aarch64-tiny-got-load]

i386-got-without-base:
  what: >-
    An instruction with no base register, as under `-fno-pic -fno-plt`, gets a GOT entry's offset in
    place of its address, and the program crashes.
  cpus: [i386]
  newest: "2.42"
  reach: c
  generated: [i386-got-without-base]
