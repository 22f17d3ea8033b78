# The bugs of gold. harness/tests/bug_list.py describes the keys.

stack-sizes-gc:
  what: >-
    `--gc-sections` refuses a link in which an unloaded section, such as `.stack_sizes` or a probe's
    note, refers to collected code.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [gc/unloaded-reference-to-dropped]

hidden-weak-is-not-zero:
  what: A hidden weak name that nothing defines does not come out as zero.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [reach/undefined-weak]
  generated: [hidden-weak-is-not-zero]

hidden-reference-meets-library:
  what: >-
    A hidden reference is refused if a library defines the name, though it is weak or a member would
    serve.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [visibility/weak-hidden-ignores-library]
  generated: [hidden-reference-meets-library]

unlisted-names-preemptible:
  what: In a library, the names that `--dynamic-list` leaves out can still be preempted.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [exports/dynamic-list-in-library]
  generated: [unlisted-names-preemptible]

defsym-is-absolute:
  what: >-
    A pointer to a name that `--defsym` sets to another symbol, or a script to `.`, does not move
    with its module, though a distance to it does.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [resolution/defsym-alias, scripts/headers-and-loader]
  generated: [defsym-is-absolute]

stack-option-not-undone:
  what: >-
    `-z noexecstack` does not undo an earlier `-z execstack`.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  generated: [stack-option-not-undone]

ctors-not-reversed:
  what: >-
    In a module that moves, the entries of `.ctors` are relocated as if they had not been turned
    round.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  generated: [ctors-not-reversed]

weak-reference-keeps-member-out:
  what: >-
    A library's reference takes no member from an archive, if the program or an earlier library
    refers to the name weakly.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  generated: [weak-reference-keeps-member-out]

wrap-diverts-library:
  what: >-
    `--wrap` diverts a library's reference too, so the name that the library goes on asking for is
    not exported.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  generated: [wrap-diverts-library]

partial-link-clears-retain:
  what: >-
    `-r` clears `SHF_GNU_RETAIN`, so a later link with `--gc-sections` drops the section.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [partial/retained]

lto-init-function:
  what: LTO removes a function that only `-init` names, and `DT_INIT` does not call it.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [lto/init-function]

lto-exclude-libs:
  what: >-
    `--exclude-libs` does not hide what an LTO member defines.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [lto/exclude-libs]

lto-wrap:
  what: >-
    Under gcc's LTO, a wrapped function that IR reaches only as `__real_NAME` is removed, and the
    link is refused.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [lto/wrap]

number-in-got-moves:
  what: A GOT load of an absolute symbol has the load base added to it.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [reach/absolute-symbol]
  generated: [number-in-got-moves]

distance-to-number:
  what: A distance to an absolute symbol is accepted in a module that moves.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [reach/refused]
  generated: [distance-to-number]

relaxed-out-of-reach:
  what: >-
    A GOT load is relaxed though the variable or absolute symbol is more than 2 GiB away, and the
    distance is cut short with no error.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [relocations/relaxation-out-of-reach]
  generated: [far-number-relaxed]

pointer-to-imported-number:
  what: >-
    A library's absolute symbol is not imported as other names are: a direct reference to it is
    zero.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [pointer-to-imported-number]

called-number-has-stub-address:
  what: >-
    In a library that calls its own absolute symbol, a pointer to that symbol holds the PLT entry's
    link-time address.
  cpus: [x86_64]
  newest: "1.16"
  reach: assembly
  generated: [called-number-has-stub-address]

equal-number-stays-weak:
  what: An absolute symbol does not replace a weak one, or a library's, that has the same value.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [equal-number-stays-weak]

distance-to-imported-function:
  what: A PLT entry whose distance is taken is not made the function's one address.
  cpus: [x86_64]
  newest: "1.16"
  reach: assembly
  specs: [reach/one-address]
  generated: [distance-to-imported-function]

got-offset-of-import:
  what: >-
    `R_X86_64_GOTOFF64` against a name that the loader binds is accepted, and is wrong.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [got-offset-of-import]

plt-offset-of-local:
  what: >-
    `R_X86_64_PLTOFF64` against a local function ends in an internal error.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [plt-offset-of-local]

ifunc-two-addresses:
  what: >-
    An IFUNC has two addresses: code takes its PLT entry, while data, the GOT or other modules get
    the resolver's result.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [ifunc-two-addresses, exported-ifunc-address]

safe-folding-of-ifuncs:
  what: >-
    `--icf=safe` folds IFUNCs whose addresses are taken.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [safe-folding-of-ifuncs]

safe-folding-of-exports:
  what: >-
    `--icf=safe` folds exported functions, whose addresses other modules may compare.
  cpus: [x86_64]
  newest: "1.16"
  reach: c
  specs: [icf/exported-addresses-differ]
  generated: [safe-folding-of-exports]

version-of-no-library:
  what: A reference to a version that no library has is accepted.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [version-of-no-library]

local-name-exported:
  what: A name that the version script makes local is exported, if a library wants a version of it.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [local-name-exported]

version-hidden-by-library:
  what: >-
    A name that an earlier library has in another default version is exported in a version that is
    not the default.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [version-hidden-by-library]

version-behind-plain-name:
  what: >-
    A reference to `f@V` is not imported in that version, if an earlier library has a plain `f`.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [version-behind-plain-name]

internal-reference-meets-library:
  what: A library is allowed to serve a reference that is hidden, internal or protected.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [internal-reference-meets-library]

later-weak-reference-decides:
  what: A weak reference after the library makes an import weak, though an earlier one is strong.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [later-weak-reference-decides]

library-makes-import-strong:
  what: A weak import becomes strong if an earlier library refers strongly to the name.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [library-makes-import-strong]

dropped-definition-not-a-reference:
  what: >-
    A definition in a dropped COMDAT group, of a name that the kept group lacks, does not become a
    reference for the loader.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [dropped-definition-not-a-reference]

set-collected-beside-library:
  what: >-
    `--gc-sections` drops a set whose bounds the program uses, if a library exports bounds of the
    same name.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [set-collected-beside-library]

link-order-section-collected:
  what: >-
    `SHF_LINK_ORDER` is not honoured. Such sections stay in input order, and `--gc-sections` drops
    one that describes live code.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [dialect/link-order-gc, start-stop/link-order]
  generated: [link-order-section-collected]

hidden-definition-serves-library:
  what: >-
    `--no-allow-shlib-undefined` lets a hidden definition pass for a library's reference. The loader
    then fails to find it.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [visibility/hidden-does-not-serve-library]

local-exec-of-import:
  what: A local-exec access to a library's thread-local variable is accepted.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [local-exec-of-import]

local-thread-variable-unnamed:
  what: >-
    Of two local thread-local variables, the one that an initial-exec access uses gets a null
    dynamic symbol.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [local-thread-variable-unnamed]

padded-call-relaxed:
  what: >-
    Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a
    prefix after its padding. AMD's CPUs take that for a 16-bit call.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [padded-call-relaxed]

aligned-thread-data:
  what: >-
    In a static program, `.tdata` whose later part is aligned more strictly than its first ends in
    an internal error.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [aligned-thread-data]

only-large-data:
  what: A program whose only writable section is a large one ends in an internal error.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [only-large-data]

end-without-data:
  what: In a program with no writable segment, `_end` and its like are zero.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [end-without-data]

zeros-before-bytes:
  what: >-
    An output section whose first input is SHT_NOBITS, and a later one is not, can end in an
    internal error.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [zeros-before-bytes]

merged-constant-misaligned:
  what: A mergeable constant keeps only the alignment of its size, not that of its section.
  cpus: [x86_64]
  newest: "1.16"
  reach: assembly
  generated: [merged-constant-misaligned]

merged-constants-explode:
  what: >-
    Every entry of a mergeable section is padded to the section's alignment, so 64 KiB of input
    gives 512 MiB of output.
  cpus: [x86_64]
  newest: "1.16"
  reach: assembly
  generated: [merged-constants-explode]

no-property-segment:
  what: A note that claims IBT or a shadow stack has no `PT_GNU_PROPERTY`.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [segments/properties, plt/branch-tracking]

static-unwind-records:
  what: A static program does not register all its unwind records, and `pthread_exit` aborts.
  cpus: [aarch64]
  newest: "1.16"
  reach: untried

entry-option-loses:
  what: A script's `ENTRY` overrules an `-e` that came before `-T`.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/entry-option-wins]
  generated: [entry-option-loses]

subalign-crashes:
  what: >-
    `SUBALIGN` in a script crashes the linker under `--gc-sections`.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [subalign-crashes]

stated-address-aligned:
  what: A section's stated address is rounded up to the alignment of its inputs.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  generated: [stated-address-aligned]

bss-takes-common:
  what: >-
    `*(.bss)` in a script also takes the COMMON variables, so a later `*(COMMON)` gets none.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/common]

script-inputs-abort:
  what: >-
    `INPUT` and `GROUP` in a `-T` script end in an internal error.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/inputs-and-extern]

offset-follows-load-address:
  what: >-
    With `AT>region` the file offset follows the load address. It then differs from the address
    within a page, and the program cannot start.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/load-region]

noload:
  what: >-
    A `NOLOAD` section is loaded, and does not advance the location counter, so the next one may lie
    on top of it.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/noload]

sort-by-alignment:
  what: >-
    `SORT_BY_ALIGNMENT` sorts upwards. The manual says downwards.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/sort-by-alignment]

binary-starts-at-zero:
  what: >-
    `--oformat binary` starts the image at address zero, and not at the lowest load address.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/binary-output]

script-without-relro:
  what: Under a script there is no `PT_GNU_RELRO`, despite `-z relro` and `DATA_SEGMENT_RELRO_END`.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/data-segment]

default-script-read:
  what: The script of `-dT` is read even if there is a `-T`.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/default-script]

segment-start:
  what: >-
    `SEGMENT_START("text-segment", ...)` ignores `-Ttext-segment`.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/segment-start]

script-end-is-zero:
  what: Under `SECTIONS`, `_end` is defined as zero.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [dialect/script-end-names]

data-among-zeros:
  what: >-
    `LONG` and the other data commands are silently lost in a section whose inputs are all zeros.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  specs: [scripts/data-among-zeros]

byte-distance-cut-short:
  what: >-
    A distance that is too large for `R_X86_64_PC8` is cut short in silence, so a branch goes
    astray.
  cpus: [x86_64]
  newest: "1.16"
  reach: assembly
  deliberate: The psABI demands an overflow check only for `R_X86_64_32` and `R_X86_64_32S`.
  specs: [relocations/boundary-overflows]

protected-function-two-addresses:
  what: A program may give a library's protected symbol a second address, at a copy or a PLT entry.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  deliberate: No ABI demands the refusal. It is a policy of GNU ld and lld.
  specs: [reach/refused-protected]
  generated: [protected-function-two-addresses]

symbolic-ifunc-two-ways:
  what: >-
    A library that is to bind its own IFUNC binds either the calls to it or its address, and leaves
    the other to the loader.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  deliberate: It does no harm unless another module preempts the IFUNC.
  generated: [symbolic-ifunc-two-ways]

crel-ignored:
  what: CREL sections are passed over in silence, so no relocation of the object is applied.
  cpus: [x86_64]
  newest: "1.16"
  reach: untried
  deliberate: CREL is an experimental format that gold does not claim to read.
  specs: [relocations/compact]

arm-conditional-branch-refused:
  what: A conditional Thumb branch to Arm code is refused, where it needs a veneer.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [arm/conditional-veneer]

arm-v8m-veneer-crashes:
  what: It crashes on an Armv8-M link that needs a veneer.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [arm/cortex-m-veneers]

arm-short-load-addend:
  what: The usual addend of `R_ARM_THM_PC8`, which is -4, is read as 1020, and the link is refused.
  cpus: [arm]
  newest: "1.16"
  reach: assembly
  specs: [arm/fields]

arm-label-changes-state:
  what: A BL to a label that is not typed as a function becomes BLX.
  cpus: [arm]
  newest: "1.16"
  reach: assembly
  specs: [arm/labels]

arm-partial-call-addend:
  what: >-
    `-r` writes a wrong addend into a Thumb call that refers to a section's symbol.
  cpus: [arm]
  newest: "1.16"
  reach: assembly
  specs: [arm/partial-addends]

arm-emitted-index-crashes:
  what: >-
    `--emit-relocs` ends in an internal error if an object has an unwind index.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [exemptions/emitted-unwind]

arm-emitted-offsets:
  what: >-
    `--emit-relocs` puts some records at the wrong offsets.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [tables/emitted-relocations]

arm-script-segment-alignment:
  what: >-
    Under a script, segments claim an alignment of 64 KiB, and their file offsets have only one of 4
    KiB.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [exemptions/script-layouts]

arm-icf-ignores-exception-tables:
  what: >-
    `--icf` folds functions whose `.ARM.extab` entries differ.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [icf/exception-tables]

arm-ifunc-pointer:
  what: A pointer to a module's own IFUNC gets the address of the PLT entry as its resolver.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [reach/own-ifunc]

arm-ifunc-jump:
  what: A Thumb jump to a local IFUNC goes to the resolver itself, or ends in an internal error.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [reach/own-ifunc]

unpaged-data-misaligned:
  what: Under `-n`, the data that follows the code is not aligned.
  cpus: [arm]
  newest: "1.16"
  reach: untried
  specs: [scripts/unpaged]
