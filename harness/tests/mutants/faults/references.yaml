# Faults in making a reference reach its target.
relocations:
  signed-32-takes-unsigned:
    fault: R_X86_64_32S does not overflow until 2**32.
    file: arch/x86_64/__init__.py
    old: 'ABS32S = 11, 4, Operand.SYMBOL, Base.ZERO, Range.SIGNED'
    new: 'ABS32S = 11, 4, Operand.SYMBOL, Base.ZERO, Range.EITHER'
  unsigned-32-takes-negative:
    fault: A negative value does not overflow R_X86_64_32.
    file: arch/x86_64/__init__.py
    old: 'ABS32 = 10, 4, Operand.SYMBOL, Base.ZERO, Range.UNSIGNED'
    new: 'ABS32 = 10, 4, Operand.SYMBOL, Base.ZERO, Range.EITHER'
  call-overflow-unchecked:
    fault: A call whose distance overflows R_X86_64_PLT32 is cut short without a word.
    file: arch/x86_64/__init__.py
    old: 'PLT32 = 4, 4, Operand.CALL, Base.PLACE, Range.SIGNED'
    new: 'PLT32 = 4, 4, Operand.CALL, Base.PLACE, Range.WRAPS'
  word-16-written-as-byte:
    fault: R_X86_64_16 is handled as R_X86_64_8, so its boundary values do not fit.
    file: arch/x86_64/__init__.py
    old: 'ABS16 = 12, 2,'
    new: 'ABS16 = 12, 1,'
  distance-64-written-as-32:
    fault: R_X86_64_PC64 fills half of its field, which is wrong for a negative distance.
    file: arch/x86_64/__init__.py
    old: 'PC64 = 24, 8,'
    new: 'PC64 = 24, 4,'
  got-offsets-from-wrong-table:
    fault: The large code model's GOTOFF64 and GOT64 count from .got, and the GOT's address is .got.plt.
    file: link/emit/relocate/apply.py
    old: got = link.got.value
    new: got = link.tables.get(".got", link.tables[".got.plt"]).address
  size-is-address:
    fault: R_X86_64_SIZE32 and SIZE64 give a symbol's offset, not its size.
    file: link/emit/relocate/scan.py
    old: constant(target.definition.size)
    new: constant(target.definition.value)
  dynamic-addend-lost:
    fault: A pointer into the middle of a library's variable loses its addend.
    file: link/emit/relocate/words.py
    old: types.word, target, addend)
    new: types.word, target)
  absolute-symbol-moves:
    fault: A pointer to an absolute symbol moves with the load base.
    file: link/emit/relocate/words.py
    old: "elif needs_resolver(link, target):  # Rule relocation.ifunc."
    new: |-
      elif link.plan.command.is_position_independent and target.definition.kind is Kind.ABSOLUTE:
              link.add_dynamic_relocation(place, types.relative, link.address_of(target).plus(addend))
          elif needs_resolver(link, target):
  packed-bitmap-one-too-long:
    fault: A packed RELR bitmap is taken to cover 64 words, not 63.
    file: link/emit/tables/dynamic_relocations.py
    old: span = (8 * word - 1) * word
    new: span = 8 * word * word
  text-relocation-unmarked:
    fault: An allowed text relocation does not set DT_TEXTREL.
    file: link/emit/relocate/scan.py
    old: link.has_text_relocations = True
    new: pass
relaxation:
  relaxes-ifunc-load:
    fault: A GOT load of an IFUNC is relaxed to the address of its resolver.
    file: link/emit/relocate/relax.py
    old: '    if target.preemptible or target.definition.type == STT.GNU_IFUNC or'
    new: "    if target.definition.type == STT.GNU_IFUNC and not target.preemptible:\n        link.allocated[target] = link.definition_of(target)\n        return True\n    if target.preemptible or"
  relaxes-any-addend:
    fault: A load of the high half of a GOT slot, with another addend, is relaxed too.
    file: arch/byte_patterns.py
    old: if whole and start >= 0
    new: if start >= 0
  relaxed-jump-is-call:
    fault: A tail jump through the GOT is relaxed to the form for a call.
    file: arch/x86_64/rewrites.py
    old: '"e9 @ 90"'
    new: '"67 e8 @"'
got:
  slots-known-by-name:
    fault: Local symbols of two files share a GOT slot if they share a name.
    file: link/emit/relocate/got.py
    old: TLS_MODULE_SLOTS else target
    new: TLS_MODULE_SLOTS else (target.name, target.version)
  weak-zero-slot-moves:
    fault: The GOT slot of an undefined weak name holds the load base, not zero.
    file: link/emit/relocate/words.py
    old: "elif needs_resolver(link, target):  # Rule relocation.ifunc."
    new: |-
      elif link.plan.command.is_position_independent and target.definition.kind is Kind.UNDEFINED:
              link.add_dynamic_relocation(place, types.relative, link.address_of(target).plus(addend))
          elif needs_resolver(link, target):
  first-word-not-dynamic:
    fault: The first of the GOT's reserved words does not hold _DYNAMIC.
    file: link/emit/relocate/plt.py
    old: link.store_later(reserved, link.linker_symbol("_DYNAMIC"))
    new: pass
plt:
  lazy-index-is-a-byte:
    fault: With many PLT entries, the index that each pushes for lazy binding wraps at 256.
    file: arch/x86_64/plt.py
    old: at.number.to_bytes(4, "little")
    new: (at.number % 256).to_bytes(4, "little")
  lazy-path-without-landing-pad:
    fault: Under IBT, a lazy slot points at code that does not start with ENDBR.
    file: arch/x86_64/plt.py
    old: unbound.after(pad)
    new: unbound
  entries-known-by-name:
    fault: Calls to two versions of one function share a PLT entry.
    file: link/emit/relocate/plt.py
    old: '        if key_of(target) not in self._entries:'
    new: "        key_of = lambda target: target.name\n        if key_of(target) not in self._entries:"
  canonical-entry-not-hashed:
    fault: The GNU hash table leaves out a canonical PLT entry, so a function has more than one address.
    file: link/emit/tables/dynamic_symbols.py
    old: ' or not symbol.place.is_absolute'
    new: ''
  ignores-z-now:
    fault: -z now does not make the loader bind at start.
    drops: z:now
copies:
  copy-leaves-aliases:
    fault: A copy relocation moves one name of a variable and not its aliases.
    file: link/emit/relocate/copies.py
    old: if _is_unclaimed(link, a, symbol)]
    new: if a.name in link.plan.symbols and _is_unclaimed(link, a, symbol)]
  copy-alignment-capped:
    fault: A copied variable has an alignment of at most 16.
    file: link/emit/relocate/copies.py
    old: gcd(address, max(segment.align, 1))
    new: gcd(address, 16)
  copied-constant-is-writable:
    fault: The copy of a library's read-only constant stays writable.
    file: link/emit/relocate/copies.py
    old: 'if segment.flags & PF.W and not _is_relro(library.image, address):'
    new: 'if True:'
ifunc:
  static-resolvers-never-run:
    fault: In a static program __rela_iplt_end is at the table's start, so no IFUNC is resolved.
    file: link/emit/layout/linker_defined_symbols.py
    old: _edge(link.tables[table], edge)
    new: _edge(link.tables[table], "start" if table == ".rela.iplt" else edge)
  ifunc-has-two-addresses:
    fault: A pointer to an IFUNC gets the resolver's result, while code takes the address of a stub.
    file: link/emit/relocate/words.py
    old: 'elif needs_resolver(link, target):'
    new: 'elif target.definition.type == STT.GNU_IFUNC and not target.preemptible:'
  exported-stub-is-ifunc:
    fault: The stub of an IFUNC that a program exports keeps the type IFUNC, and is run as a resolver.
    file: link/emit/tables/symbol_table.py
    old: (is_imported or resolved in link.allocated)
    new: is_imported
tls:
  block-size-not-rounded:
    fault: Thread-local offsets ignore the padding that rounds the block's size to its alignment.
    file: link/emit/layout/linker_defined_symbols.py
    old: thread_pointer(tls.memsz, tls.align)
    new: thread_pointer(tls.memsz, 1)
  block-aligned-as-data:
    fault: The layout of the TLS segment takes its alignment from .tdata, and ignores that of .tbss.
    file: link/emit/layout/segments.py
    old: tls[0].align = max(section.align for section in tls)
    new: pass
  local-initial-exec-at-zero:
    fault: A library's initial-exec slot for a hidden thread-local variable lacks its offset.
    file: link/emit/relocate/tls.py
    old: link.add_dynamic_relocation(place, type, tls_offset(link, target, TLS_START, addend))
    new: link.add_dynamic_relocation(place, type, constant(addend))
  models-share-a-slot:
    fault: General-dynamic and initial-exec models of one thread-local variable share a GOT slot.
    file: link/emit/relocate/got.py
    old: key = kind, None if
    new: key = Operand.TLS_INDEX_SLOTS if kind is Operand.TP_OFFSET_SLOT else kind, None if
  interposed-offset-bound-early:
    fault: A library fixes the DTPOFF of its own thread-local variable, which another may interpose.
    file: link/emit/relocate/tls.py
    old: "if target.preemptible:\n        import_symbol(link, place, link.plan.arch.dynamic.tls_dtp_offset"
    new: "if not target.definition.is_in_output:\n        import_symbol(link, place, link.plan.arch.dynamic.tls_dtp_offset"
  descriptor-loses-high-register:
    fault: Relaxing a TLS descriptor that is loaded into %r8 to %r15 does not move REX.R to REX.B.
    file: arch/x86_64/rewrites.py
    old: rex & 0x48 | rex >> 2 & 1
    new: rex
arm:
  secure-entry-is-collected:
    fault: --gc-sections drops a secure entry function that only non-secure code calls.
    file: link/secure_gateways.py
    old: for name in self._entries for key in (name, PREFIX + name)
    new: for key in ()
  jump-keeps-its-state:
    fault: A branch that cannot change state gets no veneer unless its target is also too far.
    file: link/emit/contents/thunks.py
    old: is_far |= ~row.is_aligned(distances)
    new: pass
  veneer-loses-thumb-bit:
    fault: A veneer jumps to a Thumb function's address without its low bit.
    file: arch/arm/plt.py
    old: return code + _arm(target if is_fixed else target - (start + 12))
    new: return code + _arm((target if is_fixed else target - (start + 12)) & ~1)
  thumb-2-veneer-on-cortex-m0:
    fault: A veneer for Armv6-M uses a load that only Thumb-2 has.
    file: arch/arm/plt.py
    old: "if profile.has_thumb2:  #"
    new: "if True:  #"
  oldest-architecture-wins:
    fault: The merged attributes name the oldest architecture of any input, not the newest.
    file: arch/arm/attributes.py
    old: return _merge_versions(values)
    new: return min(values)
  veneer-marked-as-arm:
    fault: The mapping symbol of a Thumb veneer says that it is Arm code.
    file: arch/arm/plt.py
    old: (0, "$t" if state == THUMB else "$a")
    new: (0, "$a")
  index-in-link-order:
    fault: The unwind index is in the order of the inputs, not of their addresses.
    file: link/emit/contents/unwind_index.py
    old: "code.sort(key=lambda section: link.placements[section].first.value)"
    new: pass
  no-cantunwind-entries:
    fault: Code that has no unwind entry gets none, and so is unwound as the function before it.
    file: link/emit/contents/unwind_index.py
    old: entries.get(section) or [Entry(0, CANNOT_UNWIND)]
    new: entries.get(section, ())
