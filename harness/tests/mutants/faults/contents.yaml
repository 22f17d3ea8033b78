# Faults in what the output holds, and where.
init:
  priorities-sorted-as-text:
    fault: Constructor priorities are compared as text, so .init_array.1000 runs before .init_array.200.
    file: link/resolve/init_arrays.py
    old: sorted(sections, key=priority)
    new: 'sorted(sections, key=lambda s: (priority(s) == _NO_PRIORITY, f"{priority(s):05}" if is_reversed(s) else s.name.rpartition("_array")[2]))'
  no-priority-runs-first:
    fault: Constructors without a priority run before those that have one.
    file: link/resolve/init_arrays.py
    old: return _NO_PRIORITY
    new: return -1
  ctors-not-reversed:
    fault: The entries of one .ctors section join .init_array without being reversed.
    file: link/emit/contents/copy.py
    old: 'if is_reversed(section):'
    new: 'if False:'
  preinit-array-not-announced:
    fault: The dynamic section lacks DT_PREINIT_ARRAY.
    file: link/emit/tables/dynamic_section.py
    old: '".preinit_array": (DT.PREINIT_ARRAY, DT.PREINIT_ARRAYSZ),'
    new: ''
gc:
  group-members-not-followed:
    fault: A live member of a group keeps the other members, but not what they refer to.
    file: link/resolve/liveness.py
    old: work += _rest_of_groups(groups, sections, live, reached, dialect)
    new: live.update(_rest_of_groups(groups, sections, live, reached, dialect))
  link-order-section-collected:
    fault: --gc-sections drops an SHF_LINK_ORDER section that describes live code.
    file: link/resolve/liveness.py
    old: work += followers.get(item, ())
    new: pass
  retain-flag-ignored:
    fault: SHF_GNU_RETAIN does not make a section a root.
    file: link/resolve/liveness.py
    old: or section.flags & SHF.GNU_RETAIN
    new: ''
  exports-are-not-roots:
    fault: --gc-sections drops what a program exports for its library's references.
    file: link/planner.py
    old: symbols.values() if t.exported]
    new: symbols.values() if t.exported and not command.is_program]
  none-relocation-keeps-nothing:
    fault: --gc-sections does not follow R_X86_64_NONE.
    file: link/resolve/liveness.py
    old: "        functions, unwinding ="
    new: "        sites = sites[inputs.sites.type[sites] != 0]\n        functions, unwinding ="
  exception-tables-dropped:
    fault: --gc-sections does not keep the exception table and personality that an FDE refers to.
    file: link/resolve/liveness.py
    old: is_other = sites != frames.function[owner]
    new: is_other = sites == frames.function[owner]
  ignores-gc-sections:
    fault: Unused sections stay under --gc-sections.
    drops: gc-sections
  always-gc-sections:
    fault: Unused sections are dropped though nobody asked.
    adds: --gc-sections
icf:
  folds-despite-addends:
    fault: --icf folds functions whose relocations differ only in their addends.
    file: link/emit/fold.py
    old: r.type, r.addend,
    new: r.type,
  folds-compared-addresses:
    fault: --icf=safe folds functions whose addresses are taken.
    file: link/emit/fold.py
    old: if plan.command.icf == "safe" else
    new: if False else
  folds-despite-exception-tables:
    fault: --icf folds functions that differ only in their exception tables.
    file: link/emit/fold.py
    old: _fingerprint(plan, section, labels), *frames[section]
    new: _fingerprint(plan, section, labels)
merging:
  section-addend-picks-no-string:
    fault: A reference to a merged section plus an addend is counted from the section's first string.
    file: link/emit/state.py
    old: known.type[targets] == STT.SECTION.value
    new: 'False'
  symbol-addend-picks-string:
    fault: The addend of a reference to a named string chooses among the merged strings.
    file: link/emit/state.py
    old: known.type[targets] == STT.SECTION.value
    new: 'True'
  merged-copy-keeps-first-alignment:
    fault: A merged constant has the alignment of its first copy, not the strictest.
    file: link/emit/contents/merge.py
    old: np.maximum.at(alignments, copy_of_entry, had)
    new: 'alignments[copy_of_entry[::-1]] = had[::-1]'
  debug-strings-not-remapped:
    fault: Debug information's offsets into .debug_str are not adjusted for merging.
    file: link/emit/relocate/unloaded.py
    old: '    others = chosen[~is_direct]'
    new: "    debug = link.plan.inputs.among(s for s in link.plan.live if s.name.startswith('.debug'))\n    stale = chosen[is_direct & debug[references.section[chosen]]]\n    link.patch(stale, link.definitions_of(references.target[stale]))\n    others = chosen[~is_direct]"
unwind:
  search-table-unsorted:
    fault: The table in .eh_frame_hdr is in the order of the inputs, not sorted.
    file: link/emit/contents/frames.py
    old: np.lexsort((code_size.view(np.uint64), function.view(np.uint64)))
    new: np.arange(len(function))
  empty-fde-hides-function:
    fault: In .eh_frame_hdr an empty function comes after the one that starts at its address.
    file: link/emit/contents/frames.py
    old: (code_size.view(np.uint64), function
    new: (-code_size, function
  cie-pointer-stale:
    fault: An FDE's pointer to its CIE is not adjusted when frames between them are dropped.
    file: link/emit/contents/frames.py
    old: write_words(output.data, cie_pointers, WORD.size, cie_pointers - placed[records.cie[fdes]])
    new: pass
  ignores-eh-frame-hdr:
    fault: --eh-frame-hdr makes no table, so no exception is caught.
    drops: eh-frame-hdr
  sframe-not-sorted:
    fault: .sframe says that it is sorted, and is in the order of the inputs.
    file: link/emit/contents/sframe.py
    old: in_order = sorted(
    new: in_order = list(
segments:
  no-pie-flag:
    fault: A position-independent program gets no DF_1_PIE.
    file: link/emit/tables/dynamic_section.py
    old: 'DF_1.PIE: command.output is Output.PIE'
    new: 'DF_1.PIE: False'
  segment-aligned-to-page-only:
    fault: A segment's p_align is a page, though a section's alignment is above a page.
    file: link/emit/layout/default.py
    old: max([link.page_size, *(section.align for section in run[1])])
    new: link.page_size
  zeros-swallow-bytes:
    fault: An output section that starts with zeros is SHT_NOBITS, and loses later inputs' bytes.
    file: link/emit/sections.py
    old: kind = first.type if all(s.type == first.type for s in members) else SHT.PROGBITS
    new: kind = first.type
  link-order-ignored:
    fault: SHF_LINK_ORDER sections stay in input order.
    file: link/emit/sections.py
    old: _in_link_order(link, members))
    new: members)
  data-is-executable:
    fault: Writable data is mapped as code too.
    file: link/emit/layout/segments.py
    old: writable = PF.W if
    new: writable = PF.W | PF.X if
  constants-are-writable:
    fault: Every segment that is not code is writable.
    file: link/emit/layout/segments.py
    old: writable = PF.W if section.flags & SHF.WRITE else 0
    new: writable = 0 if section.flags & SHF.EXECINSTR else PF.W
  notes-have-no-segment:
    fault: The inputs' notes are loaded, but no PT_NOTE leads to them.
    file: link/emit/layout/segments.py
    old: s.is_loaded and s.type == SHT.NOTE]
    new: s.is_loaded and s.name.startswith(".note.gnu")]
  protections-are-ored:
    fault: The output claims IBT and SHSTK if any object does.
    file: link/properties.py
    old: and_ if rule is Merge.AND else or_
    new: or_
  programs-interpose:
    fault: Every PIE is marked DF_1_INTERPOSE.
    file: link/emit/tables/dynamic_section.py
    old: "DF_1.PIE: command.output"
    new: "DF_1.PIE | DF_1.INTERPOSE: command.output"
  ignores-z-noexecstack:
    fault: -z noexecstack does not overrule an object that asks for an executable stack.
    drops: z:noexecstack
  ignores-max-page-size:
    fault: The option -z max-page-size has no effect.
    drops: z:max-page-size
  ignores-entry:
    fault: The entry option, -e, has no effect.
    drops: e entry
relro:
  relro-ends-inside-a-page:
    fault: PT_GNU_RELRO is not padded to a page, so the loader protects none of its last page.
    file: link/emit/layout/segments.py
    old: align_up(relro.end, link.page_size) - relro.vaddr
    new: relro.end - relro.vaddr
  bound-slots-stay-writable:
    fault: Under -z now -z relro, .got.plt is not protected.
    file: link/emit/layout/order.py
    old: and link.plan.command.bind_now
    new: and False
  init-array-stays-writable:
    fault: RELRO does not protect .init_array and .fini_array.
    file: link/emit/layout/order.py
    old: '".preinit_array", ".init_array", ".fini_array", ".ctors"'
    new: '".preinit_array", ".ctors"'
  never-relro:
    fault: -z relro protects nothing.
    adds: -z norelro
tables:
  first-global-index-wrong:
    fault: The sh_info of a table of symbols does not count the hidden names that became local.
    file: link/emit/tables/symbol_table.py
    old: np.count_nonzero(bind == STB.LOCAL.value)
    new: np.count_nonzero((bind == STB.LOCAL.value) & (entries["other"] & 3 == 0))
  excluded-section-kept:
    fault: A section with SHF_EXCLUDE is copied to the output.
    file: link/resolve/liveness.py
    old: section.flags & _EXCLUDE and
    new: False and
  ignores-strip-debug:
    fault: --strip-debug leaves the debug sections.
    drops: S strip-debug
  emitted-addend-not-moved:
    fault: --emit-relocs does not add an input section's offset to a record against its section symbol.
    file: link/emit/tables/emitted_relocations.py
    old: addend[unnamed] += link.anchors.values(meant) - starts[symbol[unnamed]]
    new: pass
  zstd-marked-as-zlib:
    fault: A section that is compressed with zstd says that it is compressed with zlib.
    file: formats/elf/compressed.py
    old: elf.chdr.pack(method,
    new: elf.chdr.pack(ELFCOMPRESS_ZLIB,
partial:
  partial-drops-retain:
    fault: -r clears SHF_GNU_RETAIN, so that a later link collects the section.
    file: link/emit/relocatable.py
    old: ~(SHF.COMPRESSED | SHF.GROUP)
    new: ~(SHF.COMPRESSED | SHF.GROUP | SHF.GNU_RETAIN)
  partial-addend-not-moved:
    fault: -r does not add an input section's new offset to a relocation against its section symbol.
    file: link/emit/relocatable.py
    old: addend[unnamed] += meant.offset
    new: pass
  partial-groups-lose-comdat:
    fault: -r writes groups without GRP_COMDAT.
    file: link/emit/relocatable.py
    old: GRP_COMDAT if group.is_comdat else 0
    new: '0'
  partial-makes-hidden-local:
    fault: -r makes hidden names local, so that a later link cannot use them.
    file: link/emit/relocatable.py
    old: symbol._replace(bind=definition.bind)
    new: symbol._replace(bind=STB.LOCAL if resolved.visibility == 2 else definition.bind)
  partial-allocates-common:
    fault: -r turns COMMON names into definitions.
    adds: -d
