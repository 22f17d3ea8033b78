# Symbol resolution

weak-reference-keeps-member-out:
  what: >-
    A library's reference extracts no member from an archive, if the program refers to the name
    weakly.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [weak-reference-keeps-member-out]

hidden-weak-reference-wins:
  what: >-
    After a library that defines a name, a hidden weak reference makes an earlier strong one weak,
    and it becomes zero.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [hidden-weak-reference-wins]

weak-name-of-dropped-library:
  what: >-
    A weak name is zero if `--as-needed` drops the first library that has it, though a needed one
    has it too.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [weak-name-of-dropped-library]

strong-undefined-not-imported:
  what: >-
    Under `-z nodynamic-undefined-weak`, a library's strong references are not imported either, and
    its calls go to address 0.
  cpus: [x86_64]
  newest: "22"
  reach: c

large-common:
  what: >-
    `SHN_X86_64_LCOMMON`, which gcc gives a large COMMON array in the medium code model, is taken
    for `SHN_ABS`, with or without `-r`.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [large-common]

common-takes-library-version:
  what: >-
    A COMMON variable that replaces an earlier library's versioned symbol keeps that version's
    index, and is exported under an unrelated version.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [common-takes-library-version]

real-name-alone:
  what: '`--wrap=f` does not divert `__real_f` if nothing mentions `f`.'
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [real-name-alone]

real-name-takes-no-member:
  what: Under `--wrap=f`, `__real_f` extracts no member from an archive if `f` has a weak reference.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [real-name-takes-no-member]

real-name-changes-binding:
  what: Under `--wrap=f`, the definition of `f` takes the binding of the reference to `__real_f`.
  cpus: [x86_64, riscv32, riscv64]
  newest: "22"
  reach: c
  specs: [riscv64/symbols-follow-code]
  generated: [real-name-changes-binding]

wrapper-takes-definition-binding:
  what: >-
    Under `--wrap=f`, the reference to `__wrap_f` takes the binding of `f`'s definition. A strong
    one can become weak, and a weak one strong.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [wrapped-weak-reference, wrapped-strong-reference]

dropped-weak-definition:
  what: A weak definition in a dropped COMDAT group makes other files' strong references weak.
  cpus: [x86_64]
  newest: "22"
  reach: assembly
  generated: [dropped-weak-definition]

dropped-strong-definition:
  what: >-
    A strong definition in a dropped COMDAT group does not become a reference to the kept group's
    weak one, and the link is refused.
  cpus: [x86_64, i386, aarch64, arm, riscv32, riscv64]
  newest: "22"
  reach: assembly
  deliberate: lld's error message says that mixing such groups is not supported.
  specs: [comdat/dropped-strong-definition]
  generated: [dropped-strong-definition]

hidden-definition-serves-library:
  what: >-
    `--no-allow-shlib-undefined` lets a hidden definition pass for a library's reference.
  cpus: [x86_64, i386, aarch64, arm, riscv32, riscv64]
  newest: "18"
  fixed: "19"
  reach: untried
  specs: [visibility/hidden-does-not-serve-library]

# Relocations

fixed-address-of-copy:
  what: >-
    In a PIE, a field that needs a fixed address is accepted against a library's symbol. It gets the
    link-time address of the copy, the PLT entry or the GOT entry.
  cpus: [x86_64, i386, aarch64, arm, riscv32, riscv64]
  newest: "22"
  reach: c
  specs: [reach/refused]
  generated: [fixed-address-of-copy]

copy-ignores-versions:
  what: >-
    A copied variable's aliases are looked up without their versions. The copy of `f@V1` also stands
    for another `f@@V2`, and `f` and `f@V2` get two copies.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [copy-takes-namesake, two-copies-of-one-variable]

symbolic-module-index:
  what: >-
    Under `--dynamic-list`, a thread-local variable that a library binds itself gets its offset from
    the linker and its module from the loader's search.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [symbolic-module-index]

large-model-tls-corrupted:
  what: >-
    The large code model's general-dynamic sequence is relaxed as if it were the small model's,
    which breaks the code.
  cpus: [x86_64]
  newest: "22"
  reach: c

late-got-entry-overruns-dynamic:
  what: >-
    Where a GOT load that is out of reach needs a PIE's only dynamic relocation, the dynamic section
    is too small for its tags.
  cpus: [x86_64]
  newest: "22"
  reach: c
  specs: [relocations/relaxation-out-of-reach]

padded-call-relaxed:
  what: >-
    Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a
    prefix after its padding. AMD's CPUs take that for a 16-bit call.
  cpus: [x86_64]
  newest: "22"
  reach: c
  generated: [padded-call-relaxed]

i386-ifunc-pointer-needs-ebx:
  what: >-
    In a position-independent output, a pointer to its own IFUNC is a PLT entry that needs its GOT
    in `%ebx`, which the caller of a pointer need not set.
  cpus: [i386]
  newest: "22"
  reach: c
  specs: [ifunc/resolver-reads-pointers, reach/own-ifunc]
  generated: [i386-ifunc-pointer-needs-ebx]

aarch64-tls-size-12:
  what: >-
    `R_AARCH64_TLSLE_ADD_TPREL_LO12`, which gcc emits for `-mtls-size=12`, is refused as unknown.
  cpus: [aarch64]
  newest: "22"
  reach: c
  specs: [aarch64/rare-forms]

aarch64-traditional-tls:
  what: The relocations that gcc emits for `-mtls-dialect=trad` are refused as unknown.
  cpus: [aarch64]
  newest: "22"
  reach: c
  specs: [aarch64/rare-forms]
  generated: [aarch64-traditional-tls]

riscv-local-exec-relaxed-early:
  what: >-
    A local-exec access is shortened by an offset that a strictly aligned `.tbss` later changes, and
    reaches other memory.
  cpus: [riscv64, riscv32]
  newest: "22"
  reach: c
  specs: [riscv64/thread-pointer-reach]

gotpcrel64-unknown:
  what: '`R_X86_64_GOTPCREL64`, which the psABI defines, is refused as unknown.'
  cpus: [x86_64]
  newest: "22"
  reach: assembly
  specs: [relocations/far-got-slot]

apx-high-register:
  what: >-
    When `R_X86_64_CODE_6_GOTTPOFF` is relaxed, a source register from `%r24` to `%r31` becomes the
    one eight below it.
  cpus: [x86_64]
  newest: "22"
  reach: assembly
  specs: [relocations/apx]

arm-backward-load:
  what: >-
    `R_ARM_THM_PC12` never clears the bit for adding, so a load can read after itself where it
    should read before.
  cpus: [arm]
  newest: "22"
  reach: assembly

arm-odd-addend:
  what: An odd addend is added to a Thumb function's bit, where the ABI has `(S + A) | T`.
  cpus: [arm]
  newest: "22"
  reach: c
  deliberate: From C it harms nothing, as the result is what pointer arithmetic gives.
  specs: [arm/thumb-bit]

fixed-address-of-global:
  what: >-
    In a PIE, a field that needs a fixed address is accepted against the program's own global
    variable.
  cpus: [x86_64, aarch64, arm, riscv32, riscv64]
  newest: "17"
  fixed: "18"
  reach: untried
  specs: [reach/refused]

fixed-address-of-hidden:
  what: >-
    In a PIE, `R_X86_64_32` and `R_X86_64_32S` are accepted against the program's own hidden
    variable, and the field keeps the link-time address.
  cpus: [x86_64]
  newest: "17"
  fixed: "18"
  reach: untried
  specs: [reach/refused]

relaxation-out-of-reach:
  what: >-
    A GOT load is relaxed though the variable is more than 2 GiB away, and the link is then refused.
  cpus: [x86_64]
  newest: "17"
  fixed: "18"
  reach: untried
  specs: [relocations/relaxation-out-of-reach]

crel-ignored:
  what: CREL sections are ignored in silence, so no relocation of the object is applied.
  cpus: [x86_64, i386, aarch64, riscv32, riscv64]
  newest: "18"
  fixed: "19"
  reach: untried
  specs: [relocations/compact]

ifunc-without-reserved-got:
  what: >-
    With IFUNCs and no other PLT entry, `DT_PLTGOT` has no reserved words, and glibc stores two
    pointers over whatever follows.
  cpus: [x86_64, aarch64, arm, riscv32, riscv64]
  newest: "18"
  fixed: "19"
  reach: untried
  specs: [ifunc/resolver-reads-pointers, ifunc/one-address, reach/own-ifunc]

android-packing-breaks-static-ifunc:
  what: >-
    Under `--pack-dyn-relocs=android`, `__rela_iplt_start` and `__rela_iplt_end` do not bound a
    static program's IRELATIVE records.
  cpus: [x86_64]
  newest: "19"
  fixed: "20"
  reach: untried
  specs: [ifunc/static-with-android-packing]

i386-tls-call-through-got:
  what: >-
    A dynamic TLS sequence that calls through the GOT is rewritten as if it called through the PLT.
  cpus: [i386]
  newest: "14"
  fixed: "22"
  reach: untried
  specs: [reach/thread-local]

aarch64-tiny-got:
  what: '`R_AARCH64_GOT_LD_PREL19`, which gcc emits for the tiny code model, is refused as unknown.'
  cpus: [aarch64]
  newest: "14"
  fixed: "22"
  reach: untried
  specs: [aarch64/rare-forms]

aarch64-absolute-relaxed:
  what: A GOT load of an absolute symbol is relaxed to `adr`, which moves with the load base.
  cpus: [aarch64]
  newest: "14"
  fixed: "22"
  reach: untried
  specs: [reach/absolute-symbol]

arm-blx-on-v4t:
  what: >-
    A call between Arm and Thumb code becomes `BLX` even for Armv4T, which lacks that instruction.
  cpus: [arm]
  newest: "14"
  fixed: "22"
  reach: untried
  specs: [arm/interworking]

riscv-align-refused:
  what: '`R_RISCV_ALIGN`, which the start files of glibc have, is refused as unimplemented.'
  cpus: [riscv64, riscv32]
  newest: "14"
  fixed: "19"
  reach: untried
  specs: [riscv64/alignment]

riscv-wrapper-moves-too-far:
  what: >-
    When relaxation shortens the code before a `__wrap_` function, its symbol is moved too far, and
    calls land before it.
  cpus: [riscv64, riscv32]
  newest: "16"
  fixed: "17"
  reach: untried
  specs: [riscv64/symbols-follow-code]

riscv-partial-misaligns:
  what: >-
    `-r` joins code that has no `R_RISCV_ALIGN` to code that may shrink, so a later link misaligns
    it.
  cpus: [riscv64, riscv32]
  newest: "19"
  fixed: "22"
  reach: untried
  specs: [riscv64/alignment-without-padding]

# Folding, unwinding and LTO

folding-ignores-implicit-addends:
  what: >-
    `--icf` ignores the addends of REL relocations when it compares merged strings, so it folds
    functions that use different strings.
  cpus: [i386]
  newest: "22"
  reach: c

folding-loses-frame:
  what: >-
    `--icf` does not compare FDEs. A function is folded into a twin whose unwind record differs or
    is missing.
  cpus: [x86_64]
  newest: "22"
  reach: c++
  generated: [folding-loses-frame]

folding-ignores-exidx:
  what: '`--icf` folds Arm functions whose tables in `.ARM.extab` catch different types.'
  cpus: [arm]
  newest: "22"
  reach: c++
  specs: [icf/exception-tables]
  generated: [folding-ignores-exidx]

folding-nobits-crash:
  what: '`--icf` crashes on an `SHT_NOBITS` section that is read-only or RELRO.'
  cpus: [x86_64]
  newest: "22"
  reach: c

folding-splits-got-load:
  what: >-
    `--icf` folds the second halves of two GOT loads whose first halves stay apart and lead to
    different pages.
  cpus: [aarch64]
  newest: "22"
  reach: c

empty-function-hides-frame:
  what: >-
    Of two FDEs that start at one address, `.eh_frame_hdr` lists only the first, even if it is
    empty. An exception that passes through the other function is never caught.
  cpus: [x86_64]
  newest: "22"
  reach: c++
  specs: [unwind/empty-function]
  generated: [empty-function-hides-frame]

lto-drops-wrapper-of-libcall:
  what: >-
    Under LTO, the wrapper of a function that only generated code calls is removed, and the link is
    refused.
  cpus: [x86_64]
  newest: "22"
  reach: c
  specs: [lto/wrap-library-call]

lto-late-bitcode-member:
  what: >-
    A bitcode member that is extracted after LTO, by a runtime function that generated code calls,
    is never compiled. Its symbols get address 0.
  cpus: [x86_64, arm]
  newest: "22"
  reach: c

# Emitted relocations and debug information

emitted-records-zeroed:
  what: >-
    For RISC-V, and under `-O2`, `--emit-relocs` writes all-zero records for debug sections and for
    relocations that became dynamic ones.
  cpus: [x86_64, riscv64]
  newest: "22"
  reach: c
  generated: [emitted-records-zeroed]

emitted-internal-types:
  what: >-
    `--emit-relocs` with `--relax-gp` writes the linker's internal relocation types, 256 and 257.
  cpus: [riscv64]
  newest: "22"
  reach: c

emitted-offsets-after-alignment:
  what: >-
    Under `--emit-relocs --no-relax`, the records after an `R_RISCV_ALIGN` keep their old offsets.
  cpus: [riscv64]
  newest: "22"
  reach: c

debug-names-emit-relocs-crash:
  what: '`--debug-names` crashes the linker together with `--gc-sections` and `--emit-relocs`.'
  cpus: [x86_64]
  newest: "22"
  reach: c

gdb-index-last-unit-only:
  what: >-
    Of an object's several `.debug_info` sections, `--gdb-index` lists only the units of the last.
  cpus: [x86_64]
  newest: "22"
  reach: c

# Segments and scripts

interpreter-without-dynamic-section:
  what: >-
    A fixed program that needs no library names the loader but has no dynamic section. So `musl-gcc
    -static` gives a program that crashes.
  cpus: [x86_64]
  newest: "22"
  reach: c

text-overwrites-header:
  what: >-
    With `--no-rosegment` and `-Ttext` at the image base, the code is written over the ELF header.
  cpus: [x86_64]
  newest: "22"
  reach: c

image-base-below-page-size:
  what: >-
    With `-z max-page-size` above 64 KiB, no segment's address and offset agree modulo its
    alignment.
  cpus: [riscv64, riscv32, arm]
  newest: "22"
  reach: c
  specs: [segments/options]

binary-ignores-load-address:
  what: '`--oformat binary` puts a section at its run address, and ignores its `AT`.'
  cpus: [x86_64]
  newest: "22"
  reach: c
  specs: [scripts/binary-output]

data-among-zeros-lost:
  what: >-
    `LONG` and the other data commands are lost in a section whose inputs are all `SHT_NOBITS`.
  cpus: [x86_64]
  newest: "22"
  reach: c
  specs: [scripts/data-among-zeros]

traps-in-init:
  what: The padding between fragments of `.init` is made of traps.
  cpus: [x86_64]
  newest: "22"
  reach: assembly
  generated: [traps-in-init]

unallocated-section-at-zero:
  what: >-
    The symbols in an `INFO`, `COPY` or `OVERLAY` section count from zero, and not from its stated
    address.
  cpus: [x86_64]
  newest: "22"
  reach: c
  deliberate: lld's source gives every section that is not allocated the address 0 on purpose.
  specs: [scripts/unallocated]

headers-not-loaded:
  what: >-
    If a script's first section is aligned past the page that holds the headers, they are not
    loaded, and a dynamic program cannot start.
  cpus: [x86_64]
  newest: "22"
  reach: c
  deliberate: >-
    lld loads the headers only where they fit below the first section, and the script can say
    otherwise.
  generated: [headers-not-loaded]

discarded-but-used:
  what: A reference to a global symbol in a section that a script discards is accepted.
  cpus: [x86_64, i386, aarch64, arm, riscv32, riscv64]
  newest: "17"
  fixed: "18"
  reach: untried
  specs: [scripts/discarded-but-used]

conditional-binds-tightly:
  what: In a script, `?:` binds tighter than `&&`, against the manual's table.
  cpus: [x86_64, i386, aarch64, arm, riscv32, riscv64]
  newest: "14"
  fixed: "15"
  reach: untried
  specs: [scripts/operators]

reverse-matches-nothing:
  what: >-
    `REVERSE` is taken for a section's name, so the rule silently matches nothing.
  cpus: [x86_64]
  newest: "16"
  fixed: "17"
  reach: untried
  specs: [scripts/sort-reverse]

signed-hash:
  what: >-
    `DT_HASH` takes a name's bytes as signed, so the loader cannot find a name that is not ASCII.
  cpus: [x86_64, i386, aarch64, arm, riscv32, riscv64]
  newest: "16"
  fixed: "17"
  reach: untried
  specs: [exports/names-above-ascii]

arm-relro-over-empty-got:
  what: With an empty GOT, `PT_GNU_RELRO` covers a page that no segment maps.
  cpus: [arm]
  newest: "14"
  fixed: "22"
  reach: untried
  specs: [reach/own-variable]

# Mach-O and PE

macho-absolute-rebased:
  what: For Mach-O, a pointer to an absolute symbol is rebased.
  cpus: [x86_64, aarch64]
  newest: "22"
  reach: assembly
  specs: [macho/absolute]

macho-flat-lazy-pointer:
  what: >-
    For Mach-O, under `-flat_namespace`, the lazy pointer for a library's own function starts at
    that function and not at the stub helper. Only the model of dyld has run such a library.
  cpus: [x86_64, aarch64]
  newest: "22"
  reach: untried
  specs: [macho/interposition]

macho-flat-direct-call:
  what: For Mach-O, under `-flat_namespace`, a library calls its own exported functions directly.
  cpus: [x86_64, aarch64]
  newest: "14"
  fixed: "15"
  reach: untried
  specs: [macho/interposition]

pe-delay-load-home-space:
  what: >-
    lld-link's delay-load stub saves `xmm0` and `xmm1` in the helper's home space, where the helper
    may destroy them.
  cpus: [x86_64]
  newest: "20"
  fixed: "21"
  reach: untried
  specs: [pe/delay-load-home-space]

# Found by generated programs

search-table-wraps:
  what: >-
    `.eh_frame_hdr` is sorted by unsigned distance, so code that lies before it, such as `.ltext`,
    comes last and its exceptions are not caught.
  cpus: [x86_64, i386]
  newest: "22"
  reach: c++
  generated: [search-table-wraps]

i386-static-pie-reads-got:
  what: >-
    `R_386_GOT32X` is not relaxed, so glibc's start-up code reads the GOT of a static PIE before
    relocating it, and crashes.
  cpus: [i386]
  newest: "22"
  reach: c
  generated: [i386-static-pie-reads-got]

arm-ifunc-got-offset:
  what: >-
    `R_ARM_GOT_BREL` against an IFUNC that cannot be preempted gives another GOT entry's offset, so
    a pointer to the function is wrong.
  cpus: [arm]
  newest: "22"
  reach: c
  generated: [arm-ifunc-got-offset]
