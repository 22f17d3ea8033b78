# The bugs of GNU ld. harness/tests/bug_list.py describes the keys.

second-weak-alias:
  what: A copy relocation does not move a second weak alias, so stores through it are lost.
  cpus: [x86_64, i386, aarch64, arm, riscv64]
  newest: "2.47.50"
  reach: c
  specs: [copies/aliases]
  generated: [second-weak-alias]

weak-import-made-strong-by-alias:
  what: A weak import becomes strong if the program refers strongly to a weak alias of it.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [weak-import-made-strong-by-alias]

weak-wanted-by-library:
  what: >-
    A weak reference is refused as undefined if a library of the link has a strong one to the same
    name.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [hidden-weak-wanted-by-library]

wrap-diverts-library:
  what: >-
    `--wrap` diverts a library's reference too, so the name that the library still asks for is not
    exported.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [wrap-diverts-library]

duplicate-visibility-ignored:
  what: >-
    Under `--allow-multiple-definition`, the visibility of the definition that loses is not applied.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [duplicate-visibility-ignored]

common-after-library:
  what: >-
    A COMMON variable that comes after a library's definition is still partly treated as the
    library's. A version script does not make it local, `--gc-sections` loses its export, and its
    size or alignment can be wrong.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [local-common-exported, collected-common-not-exported, copy-of-common-size]

common-weak-and-library:
  what: >-
    A name that is weak in one object, COMMON in the next and initialised in a library crashes the
    linker.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [common-weak-and-library]

common-taken-for-reference:
  what: >-
    A COMMON symbol is refused as undefined if a library that only another library needs has the
    name in a version.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [common-taken-for-reference]

own-bound-taken-for-import:
  what: >-
    A PIE that patches the address of its own `__stop_` symbol into code is refused if a library
    exports that name too.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [own-bound-taken-for-import]

patched-code-and-copy:
  what: >-
    A PIE that both copies a variable and has its address patched into code is refused with `error
    6`.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [patched-code-and-copy]

nocopyreloc-truncates-address:
  what: >-
    Under `-z nocopyreloc`, a 32-bit reference to a library's variable is left to the loader, where
    it overflows.
  cpus: [x86_64]
  newest: "2.46"
  reach: c
  generated: [nocopyreloc-truncates-address]

none-in-plt-relocations:
  what: >-
    Under `-z undefs`, a call to an undefined function leaves an `R_X86_64_NONE` in `DT_JMPREL`, and
    the loader refuses the program.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c

none-against-import:
  what: >-
    `R_X86_64_NONE` is refused against a library's symbol or an IFUNC. clang 22 emits it for
    `modular_format`.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [none-against-import, none-against-ifunc]

defsym-of-end:
  what: >-
    `--defsym heap=_end` gives `heap` another value than `_end` has.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c

size-warning-aborts:
  what: A warning about the size of a name that `--defsym` assigns ends in an internal error.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [size-warning-aborts]

versions-clash-with-library:
  what: An object's `f@V1` and `f@@V2` are taken for duplicates of an earlier library's `f@@V1`.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [versions-clash-with-library]

versioned-name-not-listed:
  what: A dynamic list does not make a name preemptible that `.symver` has given a version.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [versioned-name-not-listed]

version-behind-plain-name:
  what: >-
    A reference to `f@V` spoils the dynamic symbol table, fails an assertion or crashes the linker
    if an earlier library has a plain `f`.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [version-behind-plain-name]

provide-replaces-common:
  what: >-
    `PROVIDE` takes the place of a COMMON variable if an earlier `--defsym` uses its name. The manual
    says that a COMMON symbol counts as defined.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [provide-replaces-common]

needless-text-relocations:
  what: >-
    A fixed program gets `DT_TEXTREL`, and `-z text` refuses it, if an undefined weak name is used
    both through the GOT and by a constant pointer. No text relocation is written.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [needless-text-relocations]

assigned-symbol-not-hashed:
  what: >-
    A symbol such as `_edata`, which a script assigns and only a needed library uses, is exported
    but left out of `DT_GNU_HASH`.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  deliberate: It harms nothing. The loader behaves as if the name were not exported, as in 2.40.

defsym-to-import-crashes:
  what: A GOT load of a name that `--defsym` sets to a library's variable crashes the linker.
  cpus: [x86_64]
  newest: "2.46"
  reach: untried

export-takes-library-size:
  what: An export gets the size of a library's versioned symbol that it replaces.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [export-takes-library-size]

ifunc-two-addresses:
  what: >-
    Code takes an IFUNC's PLT entry for its address, while data or the GOT get the resolver's
    result.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [ifunc-two-addresses]

weak-ifunc-takes-library-type:
  what: >-
    A weak IFUNC that replaces an earlier library's function is taken for a plain function, so its
    resolver is called in its place.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c++
  generated: [weak-ifunc-takes-library-type]

large-model-ifunc-refused:
  what: >-
    The large code model's call or GOT load of an IFUNC, such as a function with target clones, is
    refused.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [large-model-ifunc-refused]

i386-got-offset-of-ifunc:
  what: >-
    In a static program, `R_386_GOTOFF` against an IFUNC misses its PLT entry, and a call through
    the pointer crashes.
  cpus: [i386]
  newest: "2.47.50"
  reach: c

exported-ifunc-thumb-bit:
  what: >-
    A program that is not a PIE and takes the address of its own IFUNC exports the PLT entry with
    the Thumb bit set, though that is Arm code. A library's call of it dies of SIGILL.
  cpus: [arm]
  newest: "2.47.50"
  reach: c
  specs: [exemptions/exported-ifunc]

symbolic-tls:
  what: >-
    Under `--dynamic-list`, a thread-local variable that is not listed can still be preempted,
    through `R_X86_64_TPOFF64` or `R_X86_64_DTPMOD64`.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [symbolic-tls]

unrelaxed-call-through-got:
  what: >-
    Under `--no-relax`, a general-dynamic sequence that calls through the GOT fails an assertion in
    a program that defines `__tls_get_addr`.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [unrelaxed-call-through-got]

padded-call-relaxed:
  what: >-
    Where a library binds `__tls_get_addr` itself, the padded call through the GOT is relaxed with a
    prefix after its padding. AMD's CPUs take that for a 16-bit call.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [padded-call-relaxed]

relro-over-tbss:
  what: >-
    RELRO covers unmapped memory beside thread-local data that is aligned above a page, and the
    loader refuses the program.
  cpus: [x86_64, riscv64]
  newest: "2.47.50"
  reach: c
  specs: [riscv64/thread-pointer-reach]
  generated: [relro-over-tbss]

local-exec-in-library:
  what: >-
    A local-exec access is accepted in a library, which then reads the program's thread-local
    storage.
  cpus: [aarch64]
  newest: "2.47.50"
  reach: c
  specs: [reach/refused-local-exec]

distance-to-preemptible-variable:
  what: >-
    A library may take the distance to a variable that can be preempted, and so misses the program's
    copy.
  cpus: [riscv64]
  newest: "2.47.50"
  reach: c
  specs: [reach/refused]

got-offset-of-export:
  what: >-
    In a library, `R_X86_64_GOTOFF64` against a name that may be preempted is accepted, and binds
    it.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [got-offset-of-export]

distance-to-number:
  what: A distance to an absolute symbol is accepted in a module that moves.
  cpus: [aarch64, riscv64]
  newest: "2.47.50"
  reach: c
  specs: [reach/refused]

distance-to-imported-function:
  what: >-
    When a program that is not a PIE takes the distance to a library's function, the PLT entry is
    not made canonical. Pointers to the function then compare unequal. On x86-64 that needs
    assembly.
  cpus: [arm, x86_64]
  newest: "2.47.50"
  reach: c
  specs: [reach/one-address]
  generated: [distance-to-imported-function]

packed-pointer-into-string:
  what: With packed relocations, an unaligned pointer into a merged string leads elsewhere.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [packed-pointer-into-string]

packed-pointer-to-header:
  what: With packed relocations, a weak pointer to `__ehdr_start` is not relocated.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [packed-pointer-to-header]

exported-number-moves:
  what: In a PIE, the GOT slot of an exported absolute symbol has the load base added to it.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [exported-number-moves]

number-in-got-moves:
  what: >-
    The GOT slot of an absolute symbol has the load base added to it. On Arm so has a pointer in
    data. On RISC-V only a hidden symbol's slot still has.
  cpus: [aarch64, arm, riscv64]
  newest: "2.47.50"
  reach: c
  specs: [reach/absolute-symbol, static/static-pie]
  generated: [number-in-got-moves]

local-number-in-got:
  what: >-
    A GOT load of a local absolute symbol, in a library with no other dynamic relocation, is refused
    or crashes the linker.
  cpus: [x86_64, i386]
  newest: "2.47.50"
  reach: c
  specs: [reach/absolute-symbol]
  generated: [hidden-number-crashes]

number-relaxed-then-refused:
  what: >-
    In a PIE, a `mov` with plain `R_X86_64_GOTPCREL` against an absolute symbol is relaxed to
    `R_X86_64_PC32`, which is then refused.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c

large-model-number-refused:
  what: >-
    In a PIE, `R_X86_64_GOT64` against an absolute symbol is refused, though the other GOT loads are
    allowed.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [large-model-number-refused]

imported-number-exported:
  what: >-
    A library's absolute symbol is not imported as other names are. The module exports it as its
    own, and a direct use gets the address of an empty copy or, if the symbol is protected, crashes
    the linker.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [imported-number-exported, imported-number-copied, protected-number-crashes]

number-clashes-with-library:
  what: >-
    An object's absolute symbol does not replace one in an earlier library. It is taken for a
    duplicate, loses, or moves with the load base.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [number-clashes-with-library]

orphan-tbss-first:
  what: Under a script, an orphan `.tbss` is put before an orphan `.tdata`, and they overlap.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [orphan-tbss-first]

script-without-rela-plt:
  what: >-
    Under a script that does not name `.rela.plt`, `DT_JMPREL` covers other relocations too, and the
    loader refuses the program.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [script-without-rela-plt]

script-loses-search-table:
  what: >-
    Under a script that does not name `.eh_frame_hdr`, the output can lack it despite
    `--eh-frame-hdr`, so no exception is caught.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c++
  generated: [script-loses-search-table]

emitted-unwind-offsets:
  what: >-
    `--emit-relocs` gives the entries that the linker adds to `.ARM.exidx` relocations with offsets
    outside that section.
  cpus: [arm]
  newest: "2.47.50"
  reach: c
  specs: [exemptions/emitted-unwind]
  generated: [emitted-unwind-offsets]

partial-link-loses-alignment:
  what: >-
    `-r` joins code that has no `R_RISCV_ALIGN` to code that may shrink, so a later link misaligns
    it.
  cpus: [riscv64]
  newest: "2.47.50"
  reach: c
  specs: [riscv64/alignment-without-padding]

lto-first-member:
  what: >-
    The first member of an archive of bitcode that `-l` finds is given to the compiler, and its
    constructors run, though nothing needs it.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  specs: [lto/first-member]

lto-init-function:
  what: LTO removes a function that only `-init` names, and `DT_INIT` does not call it.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  specs: [lto/init-function]

lto-defsym-replaces:
  what: >-
    When `--defsym` sets a name to another of the same LTO object, the compiler is told that the old
    definition prevails, and calls reach that.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  specs: [lto/defsym-replaces]

distance-to-preemptible-ifunc:
  what: >-
    In a library, a distance to an IFUNC that may be preempted leads to its PLT entry, which is then
    taken for its address.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: assembly
  generated: [distance-to-preemptible-ifunc]

untyped-keeps-ifunc-type:
  what: A definition with no type that replaces a weak IFUNC is still taken for an IFUNC.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: assembly
  generated: [untyped-keeps-ifunc-type]

dropped-definition-not-a-reference:
  what: >-
    A definition in a dropped COMDAT group, of a name that the kept group lacks, does not become a
    reference for the loader.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: untried
  generated: [dropped-definition-not-a-reference]

narrow-pointer-to-import:
  what: >-
    `R_AARCH64_ABS32` in read-only data against a library's variable is refused in a program that is
    not a PIE, where a copy would serve.
  cpus: [aarch64]
  newest: "2.47.50"
  reach: assembly
  specs: [reach/library-variable]

i386-local-number-moves:
  what: >-
    In a PIE, the GOT slot of an absolute symbol with local binding has the load base added to it.
  cpus: [i386]
  newest: "2.47.50"
  reach: assembly

veneer-ignores-addend:
  what: >-
    Two far branches to one symbol with different addends can share one veneer, so one lands in the
    wrong place.
  cpus: [aarch64]
  newest: "2.47.50"
  reach: assembly

thumb-short-branch:
  what: >-
    `R_ARM_THM_JUMP6` is refused from 64 bytes on, though the field reaches 126.
  cpus: [arm]
  newest: "2.47.50"
  reach: assembly

thumb-load-backwards:
  what: >-
    `R_ARM_THM_PC12` is refused if its target lies before the load.
  cpus: [arm]
  newest: "2.47.50"
  reach: assembly
  specs: [arm/fields]

call-to-untyped-thumb-label:
  what: >-
    A `BLX` in Arm code to an untyped Thumb label loses the bit that selects the halfword, and lands
    two bytes early.
  cpus: [arm]
  newest: "2.47.50"
  reach: assembly
  specs: [arm/labels]

rival-versions-hang:
  what: The linker never ends when an object's weak `f@@V` meets a library's.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.46"
  reach: untried
  generated: [rival-versions-hang]

call-through-plain-got:
  what: >-
    A dynamic TLS sequence that calls `__tls_get_addr` through plain `R_X86_64_GOTPCREL` is refused.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.46"
  reach: untried
  specs: [tls/call-through-plain-got]

descriptors-without-pltgot:
  what: >-
    A library whose only lazy relocations are TLS descriptors gets no `DT_PLTGOT`, and the loader
    crashes.
  cpus: [i386]
  newest: "2.40"
  fixed: "2.46"
  reach: untried
  specs: [reach/thread-local]

large-page-at-zero:
  what: >-
    With `-z max-page-size` above 64 KiB, the program is placed at address zero and cannot start.
  cpus: [arm, riscv64]
  newest: "2.40"
  fixed: "2.47.50"
  reach: untried
  specs: [segments/options]

got-outside-relro:
  what: The GOT stays writable under `-z now -z relro`.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.47.50"
  reach: untried
  specs: [got/rebind-refused-by-relro]
  generated: [got-outside-relro]

narrow-pointer-accepted:
  what: >-
    `R_RISCV_32` is accepted in a module that moves, where an address needs 64 bits.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.47.50"
  reach: assembly
  specs: [reach/refused]

local-exec-of-import:
  what: A local-exec access to a library's thread-local variable is accepted.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.47.50"
  reach: untried
  specs: [reach/refused-local-exec]

plt-relocations-first:
  what: >-
    If a script puts `.rela.plt` first, `DT_RELA` starts there, and `DT_RELACOUNT` has the loader
    take a jump slot for a relative relocation.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.47.50"
  reach: untried
  specs: [scripts/headers-and-loader]

descriptors-left-undone:
  what: The relocations of TLS descriptors are accepted and left undone, and the program crashes.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.47.50"
  reach: untried
  specs: [riscv64/tls-descriptor]

local-tls-slots:
  what: >-
    A local thread-local variable with both general-dynamic and initial-exec accesses gets two GOT
    slots where it needs three, and so shares one with another variable.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.47.50"
  reach: assembly

pe-section-offset-rebased:
  what: >-
    For PE, a field that holds an offset within a section (`SECREL`) gets a base relocation, and so
    is wrong once the image is moved.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.47"
  reach: untried
  specs: [pe/base-section-offset]

common-yields-to-smaller:
  what: >-
    A COMMON variable gives way to a smaller one that a library initialises, and the program writes
    past its end.
  cpus: [x86_64, i386, aarch64, arm, riscv64]
  newest: "2.47.50"
  reach: c
  deliberate: The two declarations conflict, and the linker warns that the size has changed.
  specs: [common/smaller-in-library]
  generated: [common-yields-to-smaller]

defsym-offset-is-absolute:
  what: >-
    A pointer to a name that `--defsym` sets to a symbol plus a number does not move with its
    module.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: untried
  deliberate: The manual says that `--defsym` gives an absolute address.
  generated: [defsym-offset-is-absolute]

defsym-number-moves:
  what: >-
    In a PIE, a GOT load of a name that `--defsym` sets to a number is relaxed to `lea`, so the load
    base is added.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  deliberate: A comment in the x86 back end says that it treats no symbol of a script as absolute.

symbolic-ifunc-two-ways:
  what: >-
    A library that is to bind its own IFUNC binds either the calls to it or its address, and leaves
    the other to the loader.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: untried
  deliberate: It does no harm unless another module preempts the IFUNC.
  generated: [symbolic-ifunc-two-ways]

protected-second-address:
  what: A program may give a library's protected symbol a second address, at a copy or a PLT entry.
  cpus: [riscv64]
  newest: "2.47.50"
  reach: untried
  deliberate: No ABI demands the refusal. It is a policy of the other back ends and of lld.
  specs: [reach/refused-protected]

weak-call-not-left-open:
  what: >-
    In a PIE with text relocations, a call to an undefined weak function goes through a slot that
    the loader never fills.
  cpus: [i386]
  newest: "2.40"
  reach: assembly
  deliberate: GNU ld's own tests expect this.

crel-ignored:
  what: CREL sections are passed over in silence, so no relocation of the object is applied.
  cpus: [i386, riscv64]
  newest: "2.47.50"
  reach: untried
  deliberate: CREL is an experimental format that GNU ld does not claim to read.
  specs: [relocations/compact]

pe-comdat-sizes:
  what: >-
    For PE, COMDAT sections that must have the same size and do not draw only a warning, and the
    first is kept.
  cpus: [x86_64]
  newest: "2.47"
  reach: untried
  deliberate: The linker checks the sizes and chooses to warn.
  specs: [pe/comdat-disagreeing]

arm-cortex-a8-after-nop:
  what: >-
    `--fix-cortex-a8` takes `nop.w` for a branch, and so leaves a harmful branch that follows one.
  cpus: [arm]
  newest: "2.40"
  reach: assembly

# Found by generated programs

nocombreloc-loses-relro:
  what: >-
    With `-z nocombreloc`, `-z now` no longer puts the PLT's GOT entries under RELRO.
  cpus: [x86_64, aarch64]
  newest: "2.47.50"
  reach: c
  generated: [nocombreloc-loses-relro]

resolver-runs-too-early:
  what: >-
    With `-z nocombreloc`, a library's resolver is called before the GOT entries that it reads are
    filled, and the program crashes.
  cpus: [x86_64, i386]
  newest: "2.47.50"
  reach: c
  generated: [resolver-runs-too-early]

listed-data-collected:
  what: >-
    `--gc-sections` drops the variables that `--dynamic-list-data` is to export.
  cpus: [x86_64, i386, aarch64, arm, riscv64]
  newest: "2.47.50"
  reach: c
  generated: [listed-data-collected]

sframe-of-plt-got:
  what: >-
    The SFrame record for `.plt.got` puts the frame at `sp+16`, though its entries push nothing.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  generated: [sframe-of-plt-got]

i386-data-pointer-not-canonical:
  what: >-
    If a program that is not a PIE both calls a library's function and has a pointer to it in data,
    the pointer is a PLT entry that is not made canonical.
  cpus: [i386]
  newest: "2.47.50"
  reach: c
  generated: [i386-data-pointer-not-canonical]

riscv-symbolic-functions-binds-tls:
  what: >-
    `-Bsymbolic-functions` binds a library's thread-local variables too.
  cpus: [riscv64]
  newest: "2.40"
  fixed: "2.47.50"
  reach: c
  generated: [riscv-symbolic-functions-binds-tls]

partial-link-order-joined:
  what: >-
    `-r` joins `SHF_LINK_ORDER` sections that have one name and describe different functions.
  cpus: [x86_64, aarch64, arm]
  newest: "2.40"
  fixed: "2.46"
  reach: c
  generated: [partial-link-order-joined]

weak-import-not-canonical:
  what: >-
    A program that is not a PIE takes a PLT entry for the address of a weak import, and does not
    make it canonical.
  cpus: [aarch64, arm, riscv64]
  newest: "2.40"
  reach: c
  deliberate: >-
    A comment in the source says that the value is cleared so that the PLT entry does not define a
    name that nothing else does.
  generated: [weak-import-not-canonical]

weak-pointer-not-left-open:
  what: >-
    Despite `-z dynamic-undefined-weak`, a PIE's pointer to an undefined weak name is fixed at zero
    if only data refers to that name.
  cpus: [x86_64]
  newest: "2.47.50"
  reach: c
  deliberate: A comment in the source says that a name with no GOT or PLT relocation is set to zero.
  generated: [weak-pointer-not-left-open]

orphan-note-starts-next-segment:
  what: >-
    Under `PHDRS`, an orphan `.note.gnu.property` is put behind `.text` but in the segment of the
    next note section. That segment then lacks its own sections, and the linker still exits with 0.
  cpus: [x86_64]
  newest: "2.40"
  fixed: "2.46"
  reach: untried
