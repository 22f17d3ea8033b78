# The rule catalogue. Every finding and every shipped spec names one of these ids, which are stable.
#
# level:    must (binding), dialect (sound linkers differ) or free (only the meaning counts).
# cites:    the sections that state the rule. Each is a document and a section of documents.toml,
#           and then any options or keywords to look for there.
# practice: for what no cited section states, the linkers or loaders that do it all the same.
#           `part` names what that is, if the rule has citations too.

object.header:
  level: must
  says: the header gives the file's type, its CPU and where its tables are.
  cites: [gabi 2.1]

object.stages:
  level: must
  says: a linker's objects come from sources that were preprocessed, compiled and assembled.
  cites: [gcc output]

object.sections:
  level: must
  says: code, constants, initialised variables and zeroed variables each have their own kind of section.
  cites: [gabi 3.10]

object.symbols:
  level: must
  says: a symbol records a name's binding, type, size and section.
  cites: [gabi 5.1]

object.relocations:
  level: must
  says: each field that depends on an address has a relocation, which names a symbol and an addend.
  cites: [gabi 6]

object.mangling:
  level: must
  says: a linker compares only names, so whatever tells two C++ entities apart is spelled into the name.
  cites: [cxx 5.1]

link.sound-link-succeeds:
  level: must
  says: a link that breaks no rule succeeds and writes its output.
  cites: [ld bugs, arm relocation]

link.ends-cleanly:
  level: must
  says: a linker ends by itself, in bounded time and output, and not by a signal.
  cites: [ld bugs]
  practice:
    part: Bounded time and output
    by: [GNU ld, gold, lld, mold]

link.error-names-symbol:
  level: must
  says: a refused link names the symbol at fault, in any words.
  practice: {by: [GNU ld, gold, lld, mold]}

link.input-exists:
  level: must
  says: an input that cannot be found is an error.
  practice: {by: [GNU ld, gold, lld, mold]}

link.library-search:
  level: must
  says: -l tries the folders of -L in order, each for a shared library and then for an archive.
  cites: ["ld options -l, -L"]

link.dependent-libraries:
  level: dialect
  says: a library that an object names in an SHT_LLVM_DEPENDENT_LIBRARIES section may or may not join the link.
  cites: [llvm dependent-libraries]
  practice:
    part: Ignoring the section
    by: [GNU ld, gold, mold]

link.input-is-valid:
  level: must
  says: an input that is damaged, is for another CPU or is of the wrong kind is an error, and so is a script that breaks the rules of its language.
  cites: [ld options --no-warn-mismatch, ld implicit-scripts, lld classes, riscv attributes]
  practice:
    part: Refusing a damaged file or a syntax error
    by: [GNU ld, gold, lld, mold]

link.fatal-warnings:
  level: must
  says: under --fatal-warnings, a warning that an option asks for is an error.
  cites: ["ld options --fatal-warnings, --warn-common, --warn-unresolved-symbols, --orphan-handling, -z cet-report"]

link.static-takes-no-library:
  level: must
  says: under -static no shared library is linked.
  cites: [ld options -static]
  practice:
    part: Refusing a library that is given by its path
    by: [GNU ld, gold, lld]

link.dialect-is-sound:
  level: must
  says: where linkers may differ, a linker gives one of the sound answers.
  practice: {by: [GNU ld, gold, lld, mold]}

resolution.only-definition:
  level: must
  says: a global definition in one file serves the references of all the others.
  cites: [gabi 5.2]

resolution.local-stays-local:
  level: must
  says: a local symbol serves its own file only, and clashes with nothing.
  cites: [gabi 5.2]

resolution.strong-beats-weak:
  level: must
  says: a global definition replaces a weak one, in any order.
  cites: [gabi 5.2]

resolution.strong-beats-common:
  level: must
  says: an initialised global definition replaces COMMON ones, in any order.
  cites: [ld options --warn-common]

resolution.common-beats-weak:
  level: must
  says: a COMMON symbol replaces a weak definition, in any order.
  cites: [gabi 5.2]

resolution.common-largest:
  level: must
  says: COMMON symbols of one name are one variable, as large as the largest.
  cites: [ld options --warn-common]

resolution.common-alignment:
  level: must
  says: a COMMON variable has the strictest alignment that any file asks for.
  cites: [gabi 5.5]

resolution.weak-vs-weak:
  level: dialect
  says: of several weak definitions one serves all references, whatever their sizes.
  practice: {by: [GNU ld, gold, lld, mold]}

resolution.no-duplicates:
  level: must
  says: two global definitions of one name are an error.
  cites: [gabi 5.2]
  practice:
    part: Taking f@V and f@@V for one name
    by: [GNU ld, gold, lld]

resolution.first-duplicate-wins:
  level: must
  says: where duplicates are allowed, the first one serves.
  cites: [ld options --allow-multiple-definition]

resolution.equal-absolutes:
  level: dialect
  says: two absolute definitions with one value may pass as one.
  cites: [gabi 5.2]
  practice:
    part: Accepting them, for which the gABI makes no exception
    by: [GNU ld, gold, lld]

resolution.no-undefined:
  level: must
  says: a reference that nothing defines is an error in a program, and under -z defs, unless an option allows it.
  cites: ["ld options --unresolved-symbols, --no-undefined"]

resolution.weak-undefined-is-zero:
  level: must
  says: a weak reference that nothing defines has the value zero.
  cites: [gabi 5.2]

resolution.weak-left-to-loader:
  level: dialect
  says: a program's weak reference that nothing defines may or may not be looked up at load time.
  cites: [ld options -z dynamic-undefined-weak]

resolution.object-beats-library:
  level: must
  says: a definition in an object, even a weak one, beats a shared library's.
  practice: {by: [GNU ld, gold, lld, mold]}

resolution.common-vs-library:
  level: dialect
  says: a COMMON name that a shared library initialises is either the library's variable or the program's.
  practice: {by: [GNU ld, gold, lld, mold]}

resolution.tls-matches:
  level: free
  says: thread-local relocations and thread-local symbols go only with each other, and a linker may refuse a mixture.
  cites: [gabi 5.3]

resolution.wrap:
  level: must
  says: under --wrap=f, an undefined f means __wrap_f and an undefined __real_f means f.
  cites: [ld options --wrap]

resolution.defsym:
  level: must
  says: --defsym defines a name as a number, or as an alias of another symbol. A linker need not take an expression, but one that does gives the name its value.
  cites: [ld options --defsym, lld options --defsym, mold options --defsym]
  practice:
    part: Moving an alias with its symbol, though GNU ld's manual calls the address absolute
    by: [GNU ld, lld, mold]

resolution.linker-made:
  level: must
  says: the linker defines names such as _end and __init_array_start where they are used and no object does.
  cites: [man end, ld provide]
  practice:
    part: The other names, such as __init_array_start
    by: [GNU ld, gold, lld, mold]

archive.needed-member:
  level: must
  says: an archive gives the members that define a name that is still undefined, and no others.
  cites: [gabi 5.2, ld options -l]

archive.whole-member:
  level: must
  says: a member that is taken joins the link whole, like any object.
  cites: [gabi 8.4]

archive.weak-takes-nothing:
  level: must
  says: a weak reference takes no member.
  cites: [gabi 5.2]

archive.first-wins:
  level: must
  says: of the archives and libraries after a reference, the first that defines the name serves it.
  cites: [ld options -l]
  practice:
    part: Searching shared libraries in the same order
    by: [GNU ld, gold, lld, mold]

archive.search-order:
  level: dialect
  says: an archive may or may not serve references that come after it.
  cites: [ld options -l, lld notes, mold archives]

archive.group:
  level: must
  says: the archives of a group are searched until none has more to give.
  cites: [ld options --start-group]

archive.whole-archive:
  level: must
  says: under --whole-archive every member is taken.
  cites: [ld options --whole-archive]

archive.index:
  level: dialect
  says: a linker may demand that an archive has an index.
  practice: {by: [GNU ld, gold]}

archive.common:
  level: dialect
  says: a member that initialises a COMMON name may or may not be taken.
  cites: [lld options --no-fortran-common]
  practice:
    part: Taking the member
    by: [GNU ld, mold]

comdat.one-group-kept:
  level: must
  says: of the COMDAT groups with one signature one is kept whole, and the rest are dropped whole.
  cites: [gabi 3.9]

comdat.no-reference-to-dropped:
  level: must
  says: what a dropped group defines serves no reference from outside it.
  cites: [gabi 3.9]

visibility.strictest-wins:
  level: must
  says: a name has the strictest visibility that any object gives it.
  cites: [gabi 5.4]

visibility.hidden-not-exported:
  level: must
  says: a hidden or local name is not exported.
  cites: [gabi 5.4]

visibility.hidden-is-defined-here:
  level: must
  says: a hidden or protected reference needs a definition in its own module, unless it is weak, when it is zero.
  cites: [gabi 5.4]

visibility.protected:
  level: must
  says: a module's references to its own protected name reach its own definition. So a program may not give that name a second address, by a copy or a canonical PLT entry.
  cites: [gabi 5.4]
  practice:
    part: Refusing a second address, with which pointers would silently differ and stores be lost
    by: [GNU ld, lld]

library.serves-references:
  level: must
  says: a name that only a shared library defines is imported from it.
  cites: [gabi 8.4]

library.may-leave-undefined:
  level: must
  says: a shared library may leave a name for the loader to find.
  cites: ["ld options --no-undefined, --allow-shlib-undefined"]

library.undefined-in-library:
  level: dialect
  says: a program's link may be refused when one of its libraries has a reference that nothing meets.
  cites: [ld options --allow-shlib-undefined, mold options --allow-shlib-undefined]

library.needed:
  level: must
  says: DT_NEEDED lists the libraries of the link in order, each once, by its SONAME if it has one.
  cites: [gabi 8.4, ld options --as-needed]
  practice:
    part: Keeping the order of the command line, and listing each once
    by: [GNU ld, gold, lld, mold]

library.as-needed:
  level: must
  says: an --as-needed library is listed only if it meets a reference.
  cites: [ld options --as-needed]

library.soname:
  level: must
  says: -soname sets DT_SONAME, and -rpath sets DT_RUNPATH or DT_RPATH.
  cites: ["ld options -soname, -rpath, --enable-new-dtags"]

export.defined:
  level: must
  says: a library exports its visible globals, and a program those that a library mentions or an option names.
  cites: [gabi 5.4, ld options --export-dynamic]

export.attributes:
  level: must
  says: an export has its definition's address, size, type and binding.
  cites: [gabi 5.1, gabi 5.7]

export.hashed:
  level: must
  says: each hash table leads to every export, and each of its chains ends within it.
  cites: [gabi 8.5]
  practice:
    part: The format of DT_GNU_HASH
    by: [GNU ld, gold, lld, mold]

export.preemptible:
  level: must
  says: a library reaches its own default-visibility globals through the loader, which may choose another module's.
  cites: [gabi 5.4]

export.symbolic:
  level: must
  says: -Bsymbolic, or a dynamic list that leaves a name out, binds a library's references to its own definition.
  cites: ["ld options -Bsymbolic, --dynamic-list", lld options --dynamic-list]

import.weak-stays-weak:
  level: must
  says: an import is weak exactly if every reference to it is weak.
  practice: {by: [GNU ld, gold, lld]}

version.script:
  level: must
  says: a version script gives each name a version or makes it local, and an exact name beats a pattern.
  cites: [ld version]
  practice:
    part: An exact name beating a pattern
    by: [GNU ld, gold, lld, mold]

version.import:
  level: must
  says: an import records the version that it was linked against, and a file lists each version that its loader demands, such as GLIBC_ABI_DT_RELR.
  cites: [ld version, ld options -z pack-relative-relocs]

version.is-defined:
  level: must
  says: a definition's version must be one that the version script declares.
  practice: {by: [GNU ld, gold, lld, mold]}

relocation.value:
  level: must
  says: a relocated field holds what its type's formula gives for the symbol and the addend.
  cites: [gabi 6, x86-64 4.4.1, arm relocation, riscv relocations]

relocation.interworking:
  level: must
  says: on Arm, a branch arrives in the state of its target function, by BLX or by a veneer, and uses only instructions that the objects' architecture has. The address of a Thumb function has bit 0 set.
  cites: [arm calls, arm symbol-values]

relocation.overflow:
  level: must
  says: a value that does not fit its field is an error. But x86's absolute fields of 8 and 16 bits, and R_RISCV_32, may be truncated.
  cites: [x86-64 4.4.1, arm data-relocations]
  practice:
    part: Checking x86's distances and RISC-V's instructions, for which the ABIs demand no check
    by: [GNU ld, lld]

relocation.needs-pic:
  level: must
  says: a field that the loader cannot make right at every load address is an error.
  cites: [x86-64 3.5.4]
  practice:
    part: Refusing the link
    by: [GNU ld, gold, lld, mold]

relocation.absolute-stays:
  level: must
  says: an absolute symbol has the same value wherever its module is loaded.
  cites: [gabi 5.5]

relocation.moves-with-base:
  level: must
  says: an address stored in a position-independent module has the load base added, once.
  cites: [gabi 7.3, gabi 8.2]

relocation.one-address:
  level: must
  says: a symbol has one address, however it is reached.
  cites: [x86-64 function-addresses]
  practice:
    part: The same for variables and IFUNCs
    by: [lld, mold]

relocation.relaxation:
  level: must
  says: a rewritten instruction does what the original would have done, whichever way control comes to it.
  cites: [x86-64 B.2, riscv relaxation]
  practice:
    part: Leaving an instruction alone if its target is out of reach
    by: [GNU ld, lld, mold]

relocation.copy:
  level: must
  says: a library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names.
  cites: [arm dynamic-relocations]
  practice:
    part: Keeping the alignment, and moving all the names
    by: [gold, lld, mold]

relocation.text:
  level: dialect
  says: a linker may refuse to have the loader patch read-only sections.
  cites: [ld options -z text, lld options -z text]

relocation.text-is-marked:
  level: must
  says: the loader patches only writable memory, unless DT_TEXTREL says otherwise, which -z text forbids.
  cites: [gabi 8.3, ld options -z text]

relocation.dynamic-is-valid:
  level: must
  says: each dynamic relocation has a known type, and patches a place that the link asks to have patched.
  cites: [gabi 6, arm relocation]
  practice:
    part: Writing none that the link does not call for
    by: [GNU ld, gold, lld, mold]

relocation.ifunc:
  level: must
  says: a reference to an IFUNC leads to what its resolver returns.
  cites: [x86-64 4.3, linux-abi ifunc]

relocation.tls:
  level: must
  says: every access sequence, relaxed or not, reaches the thread's own copy of the variable.
  cites: [x86-64 4.4.1, arm tls-relaxation]

got.slot:
  level: must
  says: a GOT slot comes to hold the address of the definition that the loader finds first.
  cites: [x86-64 got, gabi 8.4]

got.reserved:
  level: must
  says: the words that the CPU's ABI reserves at DT_PLTGOT are there. On x86 they are the dynamic section's address and two for the lazy resolver.
  cites: [x86-64 got, x86-64 plt]

plt.call:
  level: must
  says: a call through the PLT jumps through a slot that is bound to the function.
  cites: [x86-64 plt]

plt.lazy:
  level: must
  says: a lazy slot first leads to the resolver with its own relocation's index, and is bound by the first call.
  cites: [x86-64 plt]

plt.bind-now:
  level: must
  says: under -z now or LD_BIND_NOW every slot is bound before the program starts.
  cites: [gabi 8.2, ld options -z now]

plt.landing-pads:
  level: must
  says: where the output claims IBT or BTI, an indirect branch to a PLT entry, through a lazy slot or from a thunk lands on a landing pad.
  cites: [arm bti, ld options -z ibt]

plt.shape:
  level: free
  says: the PLT's instructions and the order of the slots are the linker's choice.
  cites: [x86-64 B.1]
  practice:
    part: Using other instructions than the psABI shows
    by: [mold]

layout.contents:
  level: must
  says: every live section is loaded, with its bytes unchanged outside its relocations.
  cites: [gabi 3.4, gabi 3.8]

layout.alignment:
  level: must
  says: a section is loaded at a multiple of its alignment.
  cites: [gabi 3.2, gabi 3.8]

layout.no-overlap:
  level: must
  says: no two sections share memory, unless they are soundly merged or folded.
  cites: [gabi 3, ld options --check-sections]

layout.permissions:
  level: must
  says: a section's pages allow what its flags ask for.
  cites: [gabi 3.4, gabi 7.4]

layout.least-permissions:
  level: must
  says: a segment is writable or executable only as far as its sections and the options call for. Constants may lie with the code, unless -z separate-code is given.
  cites: [ld options -z separate-code]
  practice:
    part: Granting no more than is called for
    by: [GNU ld, gold, lld, mold]

layout.bss:
  level: must
  says: zero-initialised data is loaded whole, and as zeros.
  cites: [gabi 3.10, gabi 7.2]

layout.merged:
  level: must
  says: a reference into a mergeable section reaches an equal string or constant.
  cites: [gabi 3.4]

layout.late-priority:
  level: dialect
  says: an entry of an init or fini array with a priority above 65535 may come before or after those with none.
  practice: {by: [GNU ld, lld]}

layout.init-order:
  level: must
  says: the init and fini arrays hold every entry once, by priority and then in link order.
  cites: [gabi 3.10, ld wildcards SORT_BY_INIT_PRIORITY]
  practice:
    part: Sorting by priority where no script asks for it
    by: [GNU ld, gold, lld, mold]

layout.link-order:
  level: must
  says: SHF_LINK_ORDER sections that are joined lie in the order of the sections that they describe.
  cites: [gabi 3.4]

layout.ctors:
  level: dialect
  says: the entries of .ctors and .dtors may or may not join the init and fini arrays.
  practice: {by: [GNU ld, gold, lld, mold]}

layout.start-stop:
  level: must
  says: __start_x and __stop_x enclose exactly the sections named x.
  cites: [ld input-example]

layout.order:
  level: free
  says: addresses, the order of sections and the number of segments are the linker's choice.
  cites: [gabi 7.5]
  practice:
    part: Choosing the addresses and the segments
    by: [GNU ld, gold, lld, mold]

unwind.frames:
  level: must
  says: each live function keeps its unwind record, and the record points at it. A record for the PLT covers just the PLT.
  cites: [x86-64 4.2.4]
  practice:
    part: Keeping the records of just the live functions
    by: [GNU ld, gold, lld, mold]

unwind.index:
  level: must
  says: Arm's index table is sorted, and has its program header and its bounds. At each address of live code it gives what that code's own entry says, or forbids unwinding if the code has none.
  cites: [arm index-table, arm index-entries]
  practice:
    part: The program header, the bounds and the entries for code that has none
    by: [GNU ld, lld]

unwind.search-table:
  level: must
  says: the search table is in order of address, and a search for any address finds the unwind record that covers it.
  cites: [linux-abi eh-frame-hdr]

unwind.sframe:
  level: must
  says: an SFrame table that the linker makes has each live function's record, at its address, and is sorted if it says so.
  cites: [sframe fde, sframe flags]

gc.keeps-reachable:
  level: must
  says: --gc-sections keeps every section that the entry point, an export or another root reaches.
  cites: [ld options --gc-sections]
  practice:
    part: Taking constructors and notes for roots
    by: [GNU ld, gold, lld, mold]

gc.drops-unreachable:
  level: must
  says: --gc-sections drops the sections that nothing reaches.
  cites: [ld options --gc-sections]

gc.start-stop:
  level: dialect
  says: a reference to __start_x or __stop_x may or may not keep the sections named x.
  cites: [ld options -z start-stop-gc, lld options -z start-stop-gc]

gc.groups:
  level: dialect
  says: a live member of a section group saves the other members from --gc-sections. A linker may drop one that the program cannot reach, either by a reference or through __start_x and __stop_x.
  cites: [gabi 3.9]
  practice:
    part: Dropping a member that the program cannot reach, though the gABI keeps a group whole
    by: [gold, mold]

gc.personality:
  level: dialect
  says: a personality routine that only dropped code uses may or may not be kept by --gc-sections.
  practice: {by: [GNU ld, lld]}

gc.link-order:
  level: must
  says: --gc-sections keeps an SHF_LINK_ORDER section for as long as it keeps the section that this describes.
  cites: [llvm associated]
  practice:
    part: Keeping it, though the gABI speaks only of its order
    by: [GNU ld, lld]

icf.folds-equals:
  level: must
  says: sections are folded only on request, and only if bytes, targets and unwind data are equal.
  cites: [mold options --icf]
  practice:
    part: Comparing the targets and the unwind data
    by: [gold, lld]

structure.header:
  level: must
  says: the output is an ELF file with a well-formed header, of the kind that was asked for and for its inputs' CPU.
  cites: [gabi 2.1, "ld options -shared, -pie, -r"]

structure.entry:
  level: must
  says: a program starts at _start, or at the symbol that -e names.
  cites: [ld entry, mold options --entry]

structure.segments:
  level: must
  says: the program headers describe the file truly. Loadable segments ascend, do not overlap and have addresses congruent to their offsets. Any other, such as PT_PHDR, has the offset from which it is loaded.
  cites: [gabi 7.1, gabi 7.2]
  practice:
    part: Not letting loadable segments overlap
    by: [GNU ld, gold, lld, mold]

structure.interpreter:
  level: must
  says: a dynamic program names its interpreter, and a static one has none.
  cites: [gabi 8.1]
  practice:
    part: Leaving it out of a static program
    by: [GNU ld, gold, lld, mold]

structure.dynamic:
  level: must
  says: the dynamic section is loaded, and its tables are whole.
  cites: [gabi 8.2, gabi 8.3]

structure.dynamic-tags:
  level: must
  says: a dynamic tag or flag that changes how a file is loaded is there only if an option or an input calls for it, and a library with initial-exec TLS has DF_STATIC_TLS.
  cites: [gabi 8.3]
  practice:
    part: Writing no tag that nothing calls for
    by: [GNU ld, gold, lld, mold]

structure.pie-flag:
  level: must
  says: a position-independent program has DF_1_PIE, by which loaders and linkers tell it from a shared library.
  practice: {by: [GNU ld, gold, lld, mold]}

structure.notes:
  level: must
  says: each loaded note of the inputs reaches the output whole, where a reader of PT_NOTE finds it. A build id has its style's length, and is not zero.
  cites: [gabi 7.6, linux-abi notes, ld options --build-id]
  practice:
    part: Passing on the inputs' notes
    by: [GNU ld, gold, lld, mold]

structure.properties:
  level: must
  says: the output has at most one note of GNU properties, under PT_GNU_PROPERTY. It claims a protection only if every object has it or an option forces it, and it needs what any object needs.
  cites: [arm properties, linux-abi program-header, "ld options -z ibt, -z shstk"]
  practice:
    part: Merging x86's protections as AArch64's are merged
    by: [GNU ld, lld, mold]

structure.tls:
  level: must
  says: PT_TLS covers the thread-local sections, with their strictest alignment.
  cites: [gabi 7.7]

structure.relro:
  level: must
  says: RELRO makes read-only what is constant after relocation, and nothing else.
  cites: [ld options -z relro, arm relro]
  practice:
    part: Protecting the same sections on other CPUs
    by: [GNU ld, gold, lld, mold]

structure.stack:
  level: must
  says: the stack is executable only if an option or an object asks for it.
  cites: ["ld options -z execstack, --warn-execstack"]

structure.stack-from-objects:
  level: dialect
  says: without an option, an object that asks for an executable stack, or says nothing of it, may or may not get one.
  cites: [ld options --warn-execstack, mold options -z execstack]

structure.options:
  level: must
  says: an option that a linker takes has its documented effect on the output, such as a flag, a base address, a build id, an order of sections or the mending of an erratum.
  cites: [ld options, lld options, mold options]

table.sections:
  level: must
  says: section headers, if there are any, describe the output truly.
  cites: [gabi 3.2]

table.symbols:
  level: must
  says: a symbol table, if there is one, describes the output truly.
  cites: [gabi 5.1, gabi 5.7]

table.attributes:
  level: must
  says: build attributes, if the output has any, cover every input. On Arm that is the architecture, its profile and the convention for floating-point arguments, and on RISC-V each extension.
  cites: [arm attributes, riscv attributes]

table.unloaded:
  level: must
  says: a section that is not loaded, if it is kept, keeps its bytes, and its relocations lead where they did.
  cites: [gabi 3.8, gabi 6]

table.emitted-relocations:
  level: must
  says: under --emit-relocs, each relocation of a live section has a record at its place that denotes its target, and there is no other record.
  cites: [ld options --emit-relocs]
  practice:
    part: Adjusting each record to the output, and adding no other
    by: [GNU ld, lld]

partial.keeps-meaning:
  level: must
  says: the output of -r means in a later link what its inputs would have meant.
  cites: [ld options -r]
  practice:
    part: Keeping every attribute on which a later link depends
    by: [GNU ld, lld]

load.behaviour:
  level: must
  says: the linked program does what its sources say.
  practice: {by: [GNU ld, gold, lld, mold]}

load.from-reset:
  level: must
  says: firmware works from only what its sections store at their load addresses, once its own start-up code has copied and cleared the rest.
  cites: [ld lma]

load.search:
  level: must
  says: glibc looks for a library along DT_RPATH, LD_LIBRARY_PATH, DT_RUNPATH and then the system's folders; musl puts LD_LIBRARY_PATH first.
  cites: [man ld.so]
  practice:
    part: Searching LD_LIBRARY_PATH first
    by: [musl]

load.scope:
  level: must
  says: the loader takes the first definition in the program, the preloaded libraries and then the needed ones, breadth first.
  cites: [gabi 8.4, man ld.so-environment LD_PRELOAD]

load.libraries-at-start:
  level: must
  says: every needed library is loaded before the program starts, in whatever version is found then.
  cites: [gabi 8.2, gabi 8.4]

load.symbol:
  level: must
  says: a reference that no loaded module meets stops the program when it is bound, unless it is weak.
  practice: {by: [glibc, musl]}

load.version:
  level: must
  says: glibc binds a reference to the version that it was linked against, and refuses a library that lacks it; musl takes the default version.
  cites: [ld version]
  practice:
    part: Taking the default version
    by: [musl]

load.dlopen:
  level: must
  says: a library that is opened at run time is bound and initialised like any other, and offers just its exports.
  cites: [man dlopen]

load.init-order:
  level: must
  says: a library's initialisers run before those of the modules that need it.
  cites: [gabi 8.6]

pages.shared:
  level: must
  says: processes share the pages of a file that none of them writes.
  cites: [man mmap MAP_PRIVATE]
  practice:
    part: Mapping a file's segments privately
    by: [Linux, glibc, musl]

pages.on-demand:
  level: must
  says: a page gets memory of its own only when it is first written.
  cites: [man mmap MAP_PRIVATE]
  practice:
    part: Mapping a file's segments privately
    by: [Linux, glibc, musl]

lto.prevailing:
  level: must
  says: the compiler is told of each definition in an LTO object whether it wins, by the rules of any other link.
  cites: [plugin-api resolution, llvm resolution]

lto.visible:
  level: must
  says: the compiler is told to keep a definition that an ordinary object, an option, a script or another module needs.
  cites: [plugin-api resolution, llvm resolution]
  practice:
    part: Counting what options and scripts need
    by: [GNU ld, lld]

script.entry:
  level: must
  says: a script's ENTRY names the entry point, unless -e does.
  cites: [ld entry]

script.inputs:
  level: must
  says: the files that a script's INPUT and GROUP list are linked where the script stands, and its EXTERN calls for a name.
  cites: [ld files, ld other-commands EXTERN]

script.placement:
  level: must
  says: an input section goes where the first pattern that matches it stands, and those of one pattern keep the order of the link.
  cites: [ld wildcards]

script.sort:
  level: must
  says: the sections of a SORT pattern are ordered by name, by alignment or by priority, as it asks.
  cites: [ld wildcards]

script.orphan:
  level: free
  says: a section that no pattern matches is still in the output, at a place of the linker's choice.
  cites: [ld orphans]

script.keep:
  level: must
  says: a section that KEEP matches survives garbage collection, with all that it refers to.
  cites: [ld keep]

script.discard:
  level: must
  says: a section that /DISCARD/ matches is not in the output, and a program that refers to it does not link.
  cites: [ld discarding]
  practice:
    part: Refusing a reference to it
    by: [GNU ld, gold, lld]

script.address:
  level: must
  says: an output section starts at its stated address, or else at the location counter, aligned as it and its inputs ask. A link fails if the section does not fit in the address space or in an ELF file.
  cites: [ld address]
  practice:
    part: Refusing a section that does not fit
    by: [GNU ld, lld]

script.location-counter:
  level: must
  says: an assignment to the location counter leaves a gap, and inside a section it cannot move backwards.
  cites: [ld location-counter]

script.data:
  level: must
  says: BYTE, SHORT, LONG and QUAD store a value where they stand, with no padding.
  cites: [ld data]

script.noload:
  level: must
  says: a NOLOAD section has addresses, and its contents are not loaded.
  cites: [ld type]

script.assignment:
  level: must
  says: an assignment defines a symbol with its expression's value, and HIDDEN keeps it from being exported.
  cites: [ld assignments, ld hidden]

script.provide:
  level: must
  says: PROVIDE defines a symbol only if something refers to it and no object defines it.
  cites: [ld provide]

script.expression:
  level: must
  says: an expression is worked out as in C, from numbers, defined symbols and the built-in functions.
  cites: [ld expressions]

script.assert:
  level: must
  says: a link fails if the expression of an ASSERT is zero.
  cites: [ld other-commands ASSERT]

script.memory:
  level: must
  says: the sections of a region follow one another from its origin, and a link fails if they do not fit.
  cites: [ld memory]

script.load-address:
  level: must
  says: AT gives a section a load address apart from the one at which it runs, and its segment's p_paddr records it.
  cites: [ld lma]
  practice:
    part: Recording it in p_paddr
    by: [GNU ld, gold, lld]

script.fill:
  level: must
  says: the gaps in a section hold the pattern of its FILL, or of the = after it.
  cites: [ld fill, ld data FILL]

script.subalign:
  level: must
  says: SUBALIGN replaces the alignment of each input of a section.
  cites: [ld subalign]

script.constraint:
  level: must
  says: a section with ONLY_IF_RO or ONLY_IF_RW exists only if its inputs are read-only, or writable.
  cites: [ld constraint]

script.section-type:
  level: must
  says: a COPY, INFO, DSECT or OVERLAY section is not allocated, a READONLY one is not writable, and TYPE sets a section's type.
  cites: [ld type]

script.overlay:
  level: must
  says: the sections of an OVERLAY run at one address and are loaded one after another.
  cites: [ld overlay]

script.segments:
  level: must
  says: with PHDRS the output has the listed program headers, and each holds the sections that name it.
  cites: [ld phdrs]

script.insert:
  level: must
  says: INSERT puts a script's sections before or after a section of the built-in layout.
  cites: [ld other-commands INSERT]

script.include:
  level: must
  says: INCLUDE reads another script in its place.
  cites: [ld files INCLUDE]

script.cross-references:
  level: must
  says: a link fails if a reference crosses between sections that NOCROSSREFS or NOCROSSREFS_TO keeps apart.
  cites: [ld other-commands NOCROSSREFS]

script.data-segment:
  level: must
  says: DATA_SEGMENT_ALIGN starts the data on a new page, and RELRO covers what stands between it and DATA_SEGMENT_RELRO_END.
  cites: [ld functions DATA_SEGMENT_ALIGN, lld functions]

script.segment-start:
  level: must
  says: SEGMENT_START gives the address that an option states for a segment, or else its default.
  cites: [ld functions SEGMENT_START]

script.orphan-handling:
  level: must
  says: under --orphan-handling a section that no pattern matches fails the link, or is discarded.
  cites: [ld options --orphan-handling]

layout.magic:
  level: must
  says: under -n and -N sections need not start a page, and under -N code is writable.
  cites: ["ld options -n, -N"]

link.secure-gateways:
  level: must
  says: on Armv8-M, each secure entry function gets a veneer of SG and a branch to the function, in .gnu.sgstubs, and its name moves to the veneer. Both of its names must be global or weak Thumb functions.
  cites: [cmse veneers, ld arm]
  practice:
    part: The refusal of a wrong symbol, architecture or import library
    by: [GNU ld, lld]

link.binary-input:
  level: must
  says: a file of -b binary is linked as data, with symbols for its start, its end and its size.
  cites: [ld options -b]
  practice:
    part: The three symbols
    by: [GNU ld, gold, lld]

link.binary-output:
  level: must
  says: the output of --oformat binary holds each section at its load address, counted from the lowest, and no headers.
  cites: [lld options --oformat]
  practice:
    part: Placing each section at its load address, counted from the lowest
    by: [GNU ld]

pe.structure:
  level: must
  says: an image has the kind, base and entry point that were asked for, and aligned, adjacent sections that a loader can map.
  cites: [pe optional-header, pe section-table]

pe.weak-external:
  level: must
  says: references to a weak external that nothing defines lead to its fallback.
  cites: [pe weak]

pe.comdat-selection:
  level: must
  says: a COMDAT section's selection says which copy is kept, and whether the other copies must have its size or its bytes.
  cites: [pe comdat]

pe.grouped-sections:
  level: must
  says: sections whose names agree up to a $ lie together, in the order of their whole names.
  cites: [pe grouped]

pe.function-table:
  level: must
  says: the image's table of functions has the .pdata entries of all live code, sorted by address.
  cites: [pe pdata]

pe.export:
  level: must
  says: an image exports what is asked for and nothing else, at the definitions' addresses, with the names sorted.
  cites: [pe edata, ld win32]

pe.export-ordinal:
  level: must
  says: an export has the ordinal that is asked for, which no other has, and under NONAME no name.
  cites: [pe export-addresses, ld win32 NONAME]

pe.forwarder:
  level: must
  says: a forwarded export holds the name of another DLL's export, to which the loader goes on.
  cites: [pe export-addresses]

pe.import-library:
  level: must
  says: an import library offers a slot for each export that is not private, and a thunk too unless it is data.
  cites: [pe import-library, "ld win32 DATA, PRIVATE"]

pe.import:
  level: must
  says: an import has a slot, which the loader fills from the DLL that it names; __imp_x means the slot, and x a thunk that jumps through it.
  cites: [pe import-addresses]
  practice:
    part: The names of the slot and the thunk
    by: [lld-link, GNU ld]

pe.delay-load:
  level: must
  says: a delay-loaded slot first leads to a stub, which calls the helper for that slot and goes on to the function.
  cites: [pe delay-load]
  practice:
    part: The stub's work
    by: [lld-link]

pe.base-relocation:
  level: must
  says: each stored address that moves with the image has one base relocation, and nothing else has any.
  cites: [pe reloc]
  practice:
    part: Having none for any other field
    by: [lld-link]

load.rebind:
  level: must
  says: calls to an import go through its slot, so writing the slot diverts that module's later calls and no other's.
  cites: [x86-64 plt]

macho.structure:
  level: must
  says: an image has the kind and the platform that were asked for, and load commands whose segments hold their sections and can be mapped.
  cites: [ld64 output-options, macho segment]

macho.symbols:
  level: must
  says: a name of C or C++ has an underscore in front, and its nlist gives its section and scope or, for an import, its library.
  cites: [macho library-ordinal]
  practice:
    part: The underscore, which the compiler adds
    by: [ld64.lld]

macho.weak-beats-common:
  level: must
  says: any definition replaces a COMMON symbol, even a weak one.
  practice: {by: [ld64, ld64.lld]}

macho.first-weak-wins:
  level: must
  says: of several weak definitions that are alike in scope and alignment, the first serves all references.
  practice: {by: [ld64, ld64.lld]}

macho.archives:
  level: must
  says: an archive serves references wherever they stand on the command line, and weak ones too.
  cites: [ld64 libraries]
  practice:
    part: Serving weak references
    by: [ld64.lld]

macho.dylibs:
  level: must
  says: an image names the dylibs that it was linked with, in order, each as needed, weak or re-exported.
  cites: [macho dylib, ld64 library-options]
  practice:
    part: Keeping the order of the command line
    by: [ld64.lld]

macho.install-name:
  level: must
  says: a dylib records the name by which dyld will find it and its versions, and its clients copy them.
  cites: [ld64 dylib-options]

macho.two-level-namespace:
  level: must
  says: an import names the library that served it at link time, and dyld looks in no other.
  cites: [ld64 namespace]

macho.flat-namespace:
  level: must
  says: a flat look-up takes the first image that exports the name, even for a library's own definition.
  cites: [ld64 resolution-options -flat_namespace]
  practice:
    part: Looking up a library's own definitions
    by: [ld64]

macho.weak-import:
  level: must
  says: a weak import must be defined at link time, and is zero if it is missing at run time.
  cites: [macho weak-reference]
  practice:
    part: Demanding a definition at link time
    by: [ld64.lld]

macho.weak-coalescing:
  level: must
  says: all images share one definition of an exported weak name, a strong one if there is any.
  cites: [macho dyld-info]

macho.exports:
  level: must
  says: the export trie has the visible names that the command line allows, at their definitions, and no other.
  cites: [macho dyld-info, ld64 resolution-options -exported_symbols_list]

macho.rebase:
  level: must
  says: each stored address that moves with the image has one rebase, and nothing else has any.
  cites: [macho dyld-info]

macho.bind:
  level: must
  says: each pointer to an import has a bind with its name and addend, and nothing else has any.
  cites: [macho dyld-info]

macho.lazy-pointer:
  level: must
  says: a lazy pointer first leads to the stub helper, which has dyld bind that very pointer, once.
  cites: [macho dyld-info]

macho.chained-fixups:
  level: must
  says: under -fixup_chains the pointers themselves list the rebases and binds, and none is lazy.
  cites: [macho chains]
  practice:
    part: The option, and binding nothing lazily
    by: [ld64.lld]

macho.indirect-symbols:
  level: must
  says: from a section's reserved1 on, the indirect symbol table names each of its stubs or symbol pointers.
  cites: [macho symbol-pointers]

macho.initialisers:
  level: must
  says: an image lists each initialiser once, in the order of the files.
  cites: [ld64 layout]
  practice:
    part: Keeping that order in the list
    by: [ld64.lld]

macho.code-signature:
  level: must
  says: an arm64 image is signed, and a signature has the hash of every page before it.
  cites: [ld64 rare-options -adhoc_codesign, macho code-directory]
