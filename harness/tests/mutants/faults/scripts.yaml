# Faults in linker scripts, and in the options that go with them.
scripts:
  keep-ignored:
    fault: KEEP does not save a section from --gc-sections.
    file: link/script/planning.py
    old: if match.rule.keeps)
    new: if False)
  provide-overrides:
    fault: PROVIDE replaces an object's definition.
    file: link/script/symbols.py
    old: taken = {*own, *(
    new: taken = {*(
  sort-ignored:
    fault: SORT leaves the sections in the order of the link.
    file: link/script/ordering.py
    old: ordered = sorted(members, key=key)
    new: ordered = members
  exclude-file-ignored:
    fault: EXCLUDE_FILE excludes nothing.
    file: link/script/matching.py
    old: for each in excluded)
    new: for each in ())
  full-region-overflows:
    fault: A section that fills a MEMORY region exactly is refused.
    file: link/script/regions.py
    old: truth(apply("<=", end,
    new: truth(apply("<", end,
  load-address-not-written:
    fault: A segment's physical address ignores the load address that AT gives.
    file: link/emit/layout/script_segments.py
    old: first.file_offset, first.address, first.load_address
    new: first.file_offset, first.address, first.address
  loadaddr-is-run-address:
    fault: LOADADDR gives the address at which a section runs, so start-up code copies garbage.
    file: link/script/walk.py
    old: Value(extent.load_address, ABSOLUTE)
    new: Value(extent.start, ABSOLUTE)
  load-region-not-used-up:
    fault: AT> takes no room in its region, so two sections are stored at one place in flash.
    file: link/script/regions.py
    old: 'if load_region and load_region != region:'
    new: 'if False:'
  assert-ignored:
    fault: A false ASSERT is no error.
    file: link/script/walk.py
    old: 'if not holds:'
    new: 'if False:'
  fill-little-endian:
    fault: A fill pattern is stored little-endian.
    file: link/script/walk.py
    old: return self.choices.choose("script-fill-width", fill.where, digits, word)
    new: return word[::-1]
  fill-statement-ignored:
    fault: FILL changes nothing.
    file: link/script/walk.py
    old: self._fill = self._pattern(statement)
    new: pass
  subalign-only-raises:
    fault: SUBALIGN does not lower an input's alignment.
    file: link/script/adapt.py
    old: max(align, 1)
    new: max(align, section.align)
  only-if-ignored:
    fault: ONLY_IF_RO and ONLY_IF_RW hold for any inputs.
    file: link/script/planning.py
    old: self._matcher.apply_constraints(matches)
    new: pass
  info-is-allocated:
    fault: An INFO or COPY section is allocated like any other.
    file: formats/script/sections.py
    old: '"unallocated"),'
    new: '"plain"),'
  readonly-ignored:
    fault: A READONLY section stays writable.
    file: link/script/adapt.py
    old: flags &= ~SHF.WRITE
    new: pass
  type-ignored:
    fault: TYPE does not set a section's type.
    file: link/emit/layout/scripted.py
    old: (output.type or whole.type)
    new: whole.type
  overlay-loaded-at-one-address:
    fault: The later sections of an OVERLAY are loaded where they run.
    file: formats/script/sections.py
    old: None if rule.load_region else stop
    new: Query("ADDR", name)
  overlay-ends-with-last:
    fault: After an OVERLAY the counter is at the end of its last section, not of its largest.
    file: formats/script/sections.py
    old: Operation("MAX", (one, other))
    new: other
  overlay-stop-is-start:
    fault: An overlay's __load_stop_ symbol is its __load_start_.
    file: formats/script/sections.py
    old: ("stop", stop)
    new: ("stop", start)
  segment-flags-ignored:
    fault: FLAGS in PHDRS is ignored.
    file: link/emit/layout/declared_segments.py
    old: 'if flags is not None:'
    new: 'if False:'
  segment-address-ignored:
    fault: AT in PHDRS is ignored.
    file: link/emit/layout/declared_segments.py
    old: 'if load_address is not None:'
    new: 'if False:'
  segment-lacks-headers:
    fault: FILEHDR and PHDRS do not put the headers in their segment.
    file: link/emit/layout/declared_segments.py
    old: 'if rule.has_file_header or rule.has_program_headers:'
    new: 'if False:'
  insert-always-after:
    fault: INSERT BEFORE inserts after.
    file: link/emit/layout/built_in.py
    old: + insertion.is_after
    new: + 1
  include-ignored:
    fault: INCLUDE reads nothing.
    file: formats/script/tokens.py
    old: self._text = decode_name(data)
    new: self._text = ""
  version-command-ignored:
    fault: VERSION in a linker script is ignored.
    file: link/script/prepare.py
    old: tuple(script.versions)
    new: ()
  alias-is-a-new-region:
    fault: A REGION_ALIAS starts again at its region's origin.
    file: link/script/prepare.py
    old: region=aliases.get(output.region or "", output.region)
    new: region=output.region
  region-attributes-ignored:
    fault: A section that names no region goes to the first.
    file: link/script/regions.py
    old: if _accepts(each.attributes, has)
    new: if True
  align-with-input-ignored:
    fault: ALIGN_WITH_INPUT does not pad the load address.
    file: link/script/regions.py
    old: 'if output.aligns_with_input:'
    new: 'if False:'
  section-flags-not-negated:
    fault: INPUT_SECTION_FLAGS ignores the flags that a section must lack.
    file: link/script/matching.py
    old: (rule.with_flags | rule.without_flags)
    new: rule.with_flags
  cross-references-allowed:
    fault: NOCROSSREFS forbids nothing.
    file: link/script/precheck.py
    old: if is_placed and (home
    new: if False and (home
  cross-references-wrong-way:
    fault: NOCROSSREFS_TO forbids references from its first section, and not to it.
    file: formats/script/commands.py
    old: names[:1] if command
    new: names[1:] if command
  constructors-is-a-file:
    fault: CONSTRUCTORS is taken for the name of a file.
    file: formats/script/patterns.py
    old: 'if file == "CONSTRUCTORS":'
    new: 'if False:'
  log2ceil-rounds-down:
    fault: LOG2CEIL rounds down.
    file: link/script/ranges.py
    old: max(a - 1, 0).bit_length()
    new: a.bit_length() - 1
  alignof-is-size:
    fault: ALIGNOF gives a section's size.
    file: link/script/walk.py
    old: extent.size if function == "SIZEOF" else extent.align
    new: extent.size
  squad-is-short:
    fault: SQUAD stores four bytes.
    file: formats/script/sections.py
    old: '"SQUAD": 8'
    new: '"SQUAD": 4'
  segment-start-ignores-option:
    fault: SEGMENT_START gives its default despite -Ttext-segment.
    file: link/script/walk.py
    old: if texts == ["text-segment"] and
    new: if False and
  relro-end-not-aligned:
    fault: DATA_SEGMENT_RELRO_END does not go on to a new page, so RELRO covers the data.
    file: link/script/walk.py
    old: rest[0] if command.relro is False else end
    new: rest[0]
  partial-link-skips-data:
    fault: Under -r a script's data statements store zeros.
    file: link/emit/layout/script_object.py
    old: join_parts(whole)
    new: whole.parts = arrangement.parts_of(output); join_parts(whole)
  files-not-sorted:
    fault: SORT round a file pattern is ignored.
    file: link/script/ordering.py
    old: if rule.sorts_files else
    new: if False else
  sort-none-ignored:
    fault: --sort-section sorts a pattern despite SORT_NONE.
    file: link/script/ordering.py
    old: 'return own[: own.index("none")]'
    new: return (default,)
  reverse-ignored:
    fault: REVERSE sorts upwards.
    file: link/script/ordering.py
    old: int(one < other) - int(one > other)
    new: int(one > other) - int(one < other)
  startup-comes-last:
    fault: The file of STARTUP is the last input.
    file: link/inputs/search.py
    old: self.found[:0] = self._open
    new: self.found += self._open
  class-matches-where-placed:
    fault: A CLASS matches its sections only where it is placed.
    file: formats/script/patterns.py
    old: replace(rule) for rule in tokens.classes
    new: replace(rule, rank=10**6) for rule in tokens.classes
  overwrite-ignored:
    fault: OVERWRITE_SECTIONS does not replace a description.
    file: link/script/prepare.py
    old: overwrites.get(statement.name, statement)
    new: statement
  default-script-always-read:
    fault: The script of -dT is read beside that of -T.
    file: link/options/command.py
    old: 'or any(given.is_script for given in self.inputs):'
    new: ':'
  orphan-error-ignored:
    fault: --orphan-handling=error refuses nothing.
    file: link/script/precheck.py
    old: 'if plan.command.orphan_handling == "error":'
    new: 'if False:'
  orphan-discard-ignored:
    fault: --orphan-handling=discard keeps the orphans.
    file: link/script/prepare.py
    old: 'if command.orphan_handling == "discard":'
    new: 'if False:'
  omagic-is-paged:
    fault: -N changes nothing.
    file: link/options/table.py
    old: magic="writable"
    new: magic="paged"
  blob-ends-early:
    fault: The end symbol of a file of -b binary is at its last byte.
    file: link/inputs/blob.py
    old: '"end": (_DATA, len(data))'
    new: '"end": (_DATA, len(data) - 1)'
  flat-image-has-no-gaps:
    fault: --oformat binary leaves out the gaps between sections.
    file: link/emit/file.py
    old: bytes(section.load_address - base - len(image)) + section.data
    new: section.data
