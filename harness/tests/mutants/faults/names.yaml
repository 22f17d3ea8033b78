# Faults in deciding which files take part and which definition a name gets.
resolution:
  first-weak-beats-strong:
    fault: A weak definition is not replaced by a strong one that comes later.
    file: link/resolve/precedence.py
    old: winner = _winner(best, dialect)
    new: winner = name.candidates[0][1] if name.candidates[0][0] is Rank.WEAK and ranked[0][0] is Rank.STRONG else _winner(best, dialect)
  weak-beats-common:
    fault: A weak definition wins over a COMMON one.
    file: link/resolve/precedence.py
    old: winner = _winner(best, dialect)
    new: winner = ranked[-1][1] if (ranked[0][0], ranked[-1][0]) == (Rank.COMMON, Rank.WEAK) else _winner(best, dialect)
  common-keeps-first-size:
    fault: Of several COMMON definitions the first gives the size, not the largest.
    file: link/resolve/precedence.py
    old: 'max(equals, key=lambda common: common.size)'
    new: first
  common-alignment-of-largest:
    fault: The largest COMMON definition gives the alignment, not the strictest.
    file: link/resolve/precedence.py
    old: align=max(common.align for common in equals)
    new: align=largest.align
  one-weak-reference-weakens-all:
    fault: An undefined name is let through if any reference is weak, though another is strong.
    file: link/resolve/precedence.py
    old: name.references)) == _ONLY_WEAK
    new: name.references)) >= _ONLY_WEAK
  last-duplicate-wins:
    fault: Under --allow-multiple-definition the last strong definition wins.
    file: link/resolve/precedence.py
    old: first = equals[0]
    new: first = equals[0 if equals[0].bind == STB.WEAK else -1]
archives:
  archive-searched-once:
    fault: An archive is searched in one pass, so a member that needs an earlier member is not served.
    file: link/resolve/extraction/left_to_right.py
    old: "self.on_references(keys)\n"
    new: "self.on_references(keys)\n                    referenced.clear()\n            break\n"
  group-searched-twice:
    fault: The archives of a --start-group are searched twice, not until nothing changes.
    file: link/resolve/extraction/left_to_right.py
    old: while group and size
    new: if group and size
  weak-reference-takes-member:
    fault: A weak reference takes a member from an archive.
    file: link/resolve/extraction/table.py
    old: self.weak_references.add(symbol.name)
    new: self.wanted.setdefault(symbol.name, file.name)
  whole-archive-follows-index:
    fault: --whole-archive misses a member that defines no global name, such as a constructor's.
    file: link/resolve/extraction/left_to_right.py
    old: "for member in file.objects:"
    new: "for member in (each for each in file.objects if each.definitions):"
  library-takes-no-member:
    fault: A shared library's undefined reference takes no archive member.
    file: link/resolve/extraction/as_needed.py
    old: table.wanted.setdefault(name, library.name)
    new: pass
  member-beats-earlier-library:
    fault: A member is taken for a name that an earlier shared library defines.
    file: link/resolve/extraction/table.py
    old: yield mention.library
    new: pass
  members-known-by-name:
    fault: Two members with one name are taken for the same member.
    file: link/inputs/archive.py
    old: self.archive.name, member.part)
    new: self.archive.name, next(m.part for m in self.archive.members if m.name == member.name))
  thin-members-from-working-folder:
    fault: The paths in a thin archive are followed from the working folder, not from the archive's.
    file: link/inputs/search.py
    old: os.path.join(os.path.dirname(path), member)
    new: member
  ignores-undefined-option:
    fault: -u takes no member.
    drops: u undefined
search:
  dependent-libraries-read-once:
    fault: Adds the libraries that objects name, but not those that their members name.
    file: link/inputs/dependent.py
    old: dialect("dependent-libraries") == "ignored"
    new: inputs.dependent
  shared-library-in-any-folder-first:
    fault: -l prefers a shared library in a later -L folder to an archive in an earlier one.
    file: link/inputs/search.py
    old: 'for folder in chain(folders, '
    new: 'for folder in chain((f for f in folders if self.command.find(os.path.join(f, names[0]))), folders, '
  ignores-bstatic:
    fault: -Bstatic does not make -l choose the archive.
    drops: Bstatic
comdat:
  group-dropped-in-part:
    fault: Only the first section of a duplicate COMDAT group is dropped.
    file: link/resolve/comdat.py
    old: .append(group.sections)
    new: .append(group.sections[:1])
  plain-groups-deduplicated:
    fault: A group without the GRP_COMDAT flag is dropped as a duplicate too.
    file: link/resolve/comdat.py
    old: ' if group.is_comdat)'
    new: )
  group-known-by-section-name:
    fault: COMDAT groups are matched by the name of their section, not by their signature.
    file: link/resolve/comdat.py
    old: copies.setdefault(group.signature, [])
    new: copies.setdefault(group.sections[0].name, [])
visibility:
  reference-visibility-ignored:
    fault: A hidden reference does not hide the definition.
    file: link/resolve/precedence.py
    old: max(name.visibility, symbol.visibility,
    new: max(name.visibility, symbol.visibility * is_defined,
  visibility-by-number:
    fault: The highest number counts as the strictest visibility, so protected beats hidden.
    file: link/resolve/precedence.py
    old: ', key=_BY_STRICTNESS.index'
    new: ''
  internal-is-exported:
    fault: A name of internal visibility is exported.
    file: link/resolve/exports.py
    old: _HIDDEN = (STV.HIDDEN, STV.INTERNAL)
    new: _HIDDEN = (STV.HIDDEN,)
  hidden-reference-binds-to-library:
    fault: A shared library serves a hidden reference.
    file: link/resolve/imports.py
    old: 'if target.visibility != STV.DEFAULT:'
    new: 'if False:'
  ignores-exclude-libs:
    fault: --exclude-libs hides nothing.
    drops: exclude-libs
exports:
  interposer-not-exported:
    fault: A program does not export a name that its library defines too, so there is no interposition.
    file: link/inputs/library.py
    old: frozenset(replaceable | needed)
    new: frozenset(needed)
  weakly-wanted-not-exported:
    fault: A program does not export a name to which its library has only a weak reference.
    file: link/inputs/library.py
    old: if not symbol.version}
    new: if not symbol.version and symbol.bind != STB.WEAK}
  symbolic-functions-binds-data:
    fault: -Bsymbolic-functions binds variables too.
    file: link/resolve/exports.py
    old: '"functions" and is_function'
    new: '"functions"'
  import-takes-library-binding:
    fault: A weak import is as strong as the library's definition.
    file: link/emit/tables/symbol_table.py
    old: bind = STB.WEAK if resolved.weak_reference else STB.GLOBAL
    new: bind = definition.bind if definition.kind is Kind.SHARED else STB.WEAK if resolved.weak_reference else STB.GLOBAL
  hash-wrong-above-ascii:
    fault: The SysV hash table is wrong for odd names with UTF-8 bytes, as with a signed char.
    file: link/emit/tables/dynamic_symbols.py
    old: write_sysv_hash(names)
    new: write_sysv_hash([name.encode("ascii", "replace").decode() for name in names])
  hash-chain-never-ends:
    fault: The last symbol of a SysV hash chain leads to itself, so a look-up that misses hangs.
    file: formats/elf/hash_tables.py
    old: chains.append(buckets[bucket])
    new: chains.append(buckets[bucket] or index)
  always-symbolic-functions:
    fault: A library's calls to its own functions cannot be interposed.
    adds: -Bsymbolic-functions
  ignores-export-dynamic:
    fault: --export-dynamic exports nothing.
    drops: E export-dynamic
  ignores-dynamic-list:
    fault: --dynamic-list has no effect.
    drops: dynamic-list
versions:
  pattern-beats-exact-name:
    fault: In a version script a wildcard has precedence over an exact name.
    file: link/resolve/versions.py
    old: rule = self.exact.get(target.name) or
    new: rule = next((r for r in self.patterns if r[0].text != "*" and r[0].matches(target.name)), None) or self.exact.get(target.name) or
  base-version-made-local:
    fault: A version script applies to a name that .symver has defined as name@@.
    file: link/resolve/versions.py
    old: " or target.definition.has_base_version:"
    new: ":"
  relr-version-not-demanded:
    fault: A file with DT_RELR does not demand GLIBC_ABI_DT_RELR.
    file: link/emit/tables/versions.py
    old: if ".relr.dyn" in link.tables
    new: if False
  old-version-not-hidden:
    fault: A retired name@VERSION is exported as a default version.
    file: link/emit/tables/versions.py
    old: abi.VERSYM_HIDDEN if symbol.hidden_version else 0
    new: '0'
  reference-binds-to-old-version:
    fault: A plain reference binds to a library's first version of the name, though it is retired.
    file: link/inputs/library.py
    old: 'if not symbol.is_hidden_version:'
    new: 'if True:'
  versions-known-by-name:
    fault: Two libraries that use one version name get one version index.
    file: link/emit/tables/versions.py
    old: return numbers[symbol.library, symbol.version]
    new: return next(n for (_, name), n in numbers.items() if name == symbol.version)
  cxx-patterns-ignored:
    fault: The extern "C++" names of a version script match nothing.
    file: link/resolve/versions.py
    old: if p.is_glob or p.is_cxx)
    new: if p.is_glob and not p.is_cxx)
libraries:
  needed-sorted-by-name:
    fault: DT_NEEDED is in the order of the alphabet, not of the command line.
    file: link/resolve/imports.py
    old: return tuple(needed.values())
    new: 'return tuple(needed[name] for name in sorted(needed, key=lambda name: (name == "libc.so.6", name)))'
  needed-name-has-folder:
    fault: A library without a SONAME that -l found is needed under its whole path.
    file: link/inputs/search.py
    old: os.path.basename(path) if given.is_library else path
    new: path
  last-rpath-only:
    fault: Each -rpath replaces the folders before it.
    file: link/emit/tables/dynamic_section.py
    old: '":".join(dict.fromkeys(command.rpath))'
    new: command.rpath[-1]
  ignores-as-needed:
    fault: An unused --as-needed library is needed.
    drops: as-needed
  ignores-no-as-needed:
    fault: --no-as-needed does not keep an unused library.
    drops: no-as-needed
  ignores-soname:
    fault: -soname is not recorded.
    drops: soname h
made-names:
  real-name-is-wrapped:
    fault: Under --wrap, __real_f leads to the wrapper.
    file: link/inputs/objects.py
    old: return name.removeprefix("__real_")
    new: return "__wrap_" + name.removeprefix("__real_")
  defsym-loses-offset:
    fault: --defsym a=b+4 makes a plain alias.
    file: link/resolve/linker_defined.py
    old: (base.value + number)
    new: (base.value if symbol else number)
  start-stop-split-by-flags:
    fault: __start_x and __stop_x miss the constant entries of a table that has writable ones too.
    file: link/emit/sections.py
    old: return section.name, section.flags & (SHF.ALLOC | SHF.TLS)
    new: return section.name, section.flags & _ACCESS
  end-before-bss:
    fault: The linker-made name _end marks the end of the data, before .bss.
    file: link/emit/layout/linker_defined_symbols.py
    old: end_of(Region.LARGE_DATA)
    new: end_of(Region.DATA)
refusals:
  undefined-error-names-nothing:
    fault: The error for an undefined symbol does not name it.
    file: link/check/undefined.py
    old: undefined {what} {target.name}, used by
    new: undefined {what}, used by
  unequal-absolutes-accepted:
    fault: An absolute symbol may be defined twice with two values.
    file: link/resolve/precedence.py
    old: 'if is_accepted and strong[0].value:'
    new: 'if strong[0].kind is Kind.ABSOLUTE:'
  protected-variable-copied:
    fault: A copy relocation of a library's protected variable is not refused.
    file: link/check/relocation_scan.py
    old: 'if definition.visibility == STV.PROTECTED:'
    new: 'if is_function and definition.visibility == STV.PROTECTED:'
  fatal-warning-ignored:
    fault: A warning of --warn-common does not fail the link under --fatal-warnings.
    file: link/check/warnings.py
    old: 'if command.warn_common:'
    new: 'if False:'
  duplicates-accepted:
    fault: Two strong definitions are no error.
    adds: -z muldefs
  undefined-only-warns:
    fault: An undefined function is only a warning.
    adds: --warn-unresolved-symbols
  ignores-z-defs:
    fault: -z defs lets a library leave a name undefined.
    drops: z:defs no-undefined
  ignores-z-text:
    fault: -z text does not forbid a text relocation.
    drops: z:text
