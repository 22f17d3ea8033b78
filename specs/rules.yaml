# The rule catalogue. Every finding and every shipped spec names one of these ids, which are stable.
# Levels: must (binding), dialect (sound linkers differ), free (only the meaning counts).

object.header:
  level: must
  says: the header gives the file's type, its CPU and where its tables are.
  source: gABI, Contents of the ELF Header

object.stages:
  level: must
  says: a linker's objects come from sources that were preprocessed, compiled and assembled.
  source: GNU ld manual, Overview

object.sections:
  level: must
  says: code, constants, initialised variables and zeroed variables each have their own kind of section.
  source: gABI, Special Sections

object.symbols:
  level: must
  says: a symbol records a name's binding, type, size and section.
  source: gABI, Symbol Table Entry

object.relocations:
  level: must
  says: each field that depends on an address has a relocation, which names a symbol and an addend.
  source: gABI, Relocation

object.mangling:
  level: must
  says: names are compared as strings, so whatever tells two C++ entities apart is spelled into the name.
  source: gABI, Symbol Table Entry

link.sound-link-succeeds:
  level: must
  says: a link that breaks no rule succeeds and writes its output.
  source: GNU ld manual, Overview

link.ends-cleanly:
  level: must
  says: a linker ends by itself, in bounded time and output, and not by a signal.
  source: GNU ld manual, Invocation

link.error-names-symbol:
  level: must
  says: a refused link names the symbol at fault, in any words.
  source: GNU ld manual, Invocation

link.input-exists:
  level: must
  says: an input that cannot be found is an error.
  source: GNU ld manual, Command-line Options (-l, -L)

link.library-search:
  level: must
  says: "-l tries the folders of -L in order, each for a shared library and then for an archive."
  source: GNU ld manual, Command-line Options (-l, -L)

link.dependent-libraries:
  level: dialect
  says: a library that an object names in an SHT_LLVM_DEPENDENT_LIBRARIES section may or may not join the link.
  source: ld.lld options, --dependent-libraries

link.input-is-valid:
  level: must
  says: an input that is damaged, is for another CPU or is of the wrong kind is an error.
  source: gABI, File Format

link.static-takes-no-library:
  level: must
  says: under -static no shared library is linked.
  source: GNU ld manual, Command-line Options (-static)

link.dialect-is-sound:
  level: must
  says: where linkers may differ, a linker gives one of the sound answers.
  source: GNU ld manual, Overview

resolution.only-definition:
  level: must
  says: a global definition in one file serves the references of all the others.
  source: gABI, Symbol Binding

resolution.local-stays-local:
  level: must
  says: a local symbol serves its own file only, and clashes with nothing.
  source: gABI, Symbol Binding

resolution.strong-beats-weak:
  level: must
  says: a global definition replaces a weak one, in any order.
  source: gABI, Symbol Binding

resolution.strong-beats-common:
  level: must
  says: an initialised global definition replaces COMMON ones, in any order.
  source: GNU ld manual, Command-line Options (--warn-common)

resolution.common-beats-weak:
  level: must
  says: a COMMON symbol replaces a weak definition, in any order.
  source: gABI, Symbol Binding

resolution.common-largest:
  level: must
  says: COMMON symbols of one name are one variable, as large as the largest.
  source: GNU ld manual, Command-line Options (--warn-common)

resolution.common-alignment:
  level: must
  says: a COMMON variable has the strictest alignment that any file asks for.
  source: gABI, Section Index

resolution.weak-vs-weak:
  level: dialect
  says: of several weak definitions one serves all references, whatever their sizes.
  source: gABI, Symbol Binding

resolution.no-duplicates:
  level: must
  says: two global definitions of one name are an error.
  source: gABI, Symbol Binding

resolution.first-duplicate-wins:
  level: must
  says: where duplicates are allowed, the first one serves.
  source: GNU ld manual, Command-line Options (--allow-multiple-definition)

resolution.equal-absolutes:
  level: dialect
  says: two absolute definitions with one value may pass as one.
  source: gABI, Symbol Binding

resolution.no-undefined:
  level: must
  says: a reference that nothing defines is an error in a program, and under -z defs, unless an option allows it.
  source: GNU ld manual, Command-line Options (--no-undefined, --unresolved-symbols)

resolution.weak-undefined-is-zero:
  level: must
  says: a weak reference that nothing defines has the value zero.
  source: gABI, Symbol Binding

resolution.weak-left-to-loader:
  level: dialect
  says: a program's weak reference that nothing defines may or may not be looked up at load time.
  source: GNU ld manual, Command-line Options (-z dynamic-undefined-weak)

resolution.object-beats-library:
  level: must
  says: a definition in an object, even a weak one, beats a shared library's.
  source: gABI, Shared Object Dependencies

resolution.common-vs-library:
  level: dialect
  says: a COMMON name that a shared library initialises is either the library's variable or the program's.
  source: GNU ld manual, Command-line Options (--warn-common)

resolution.tls-matches:
  level: free
  says: thread-local relocations and thread-local symbols go only with each other, and a linker may refuse a mixture.
  source: gABI, Symbol Type

resolution.wrap:
  level: must
  says: under --wrap=f, an undefined f means __wrap_f and an undefined __real_f means f.
  source: GNU ld manual, Command-line Options (--wrap)

resolution.defsym:
  level: must
  says: "--defsym defines a name as a number, or as a distance from another symbol."
  source: GNU ld manual, Command-line Options (--defsym)

resolution.linker-made:
  level: must
  says: the linker defines names such as _end and __init_array_start where they are used and no object does.
  source: GNU ld manual, PROVIDE

archive.needed-member:
  level: must
  says: an archive gives the members that define a name that is still undefined, and no others.
  source: GNU ld manual, Command-line Options (-l)

archive.whole-member:
  level: must
  says: a member that is taken joins the link whole, like any object.
  source: GNU ld manual, Command-line Options (-l)

archive.weak-takes-nothing:
  level: must
  says: a weak reference takes no member.
  source: gABI, Symbol Binding

archive.first-wins:
  level: must
  says: of the archives and libraries after a reference, the first that defines the name serves it.
  source: GNU ld manual, Command-line Options (-l)

archive.search-order:
  level: dialect
  says: an archive may or may not serve references that come after it.
  source: GNU ld manual, Command-line Options (-l)

archive.group:
  level: must
  says: the archives of a group are searched until none has more to give.
  source: GNU ld manual, Command-line Options (--start-group)

archive.whole-archive:
  level: must
  says: under --whole-archive every member is taken.
  source: GNU ld manual, Command-line Options (--whole-archive)

archive.index:
  level: dialect
  says: a linker may demand that an archive has an index.
  source: gABI, Symbol Binding

archive.common:
  level: dialect
  says: a member that initialises a COMMON name may or may not be taken.
  source: GNU ld manual, Command-line Options (--warn-common)

comdat.one-group-kept:
  level: must
  says: of the COMDAT groups with one signature one is kept whole, and the rest are dropped whole.
  source: gABI, Section Groups

comdat.no-reference-to-dropped:
  level: must
  says: what a dropped group defines serves no reference from outside it.
  source: gABI, Section Groups

visibility.strictest-wins:
  level: must
  says: a name has the strictest visibility that any object gives it.
  source: gABI, Symbol Visibility

visibility.hidden-not-exported:
  level: must
  says: a hidden or local name is not exported.
  source: gABI, Symbol Visibility

visibility.hidden-is-defined-here:
  level: must
  says: a hidden or protected reference is met within its own module, or is weak and zero.
  source: gABI, Symbol Visibility

visibility.protected:
  level: must
  says: a module's references to its own protected name stay in that module, so no program may copy it.
  source: gABI, Symbol Visibility

library.serves-references:
  level: must
  says: a name that only a shared library defines is imported from it.
  source: gABI, Shared Object Dependencies

library.may-leave-undefined:
  level: must
  says: a shared library may leave a name for the loader to find.
  source: GNU ld manual, Command-line Options (--no-undefined)

library.undefined-in-library:
  level: dialect
  says: a program's link may be refused when one of its libraries has a reference that nothing meets.
  source: GNU ld manual, Command-line Options (--allow-shlib-undefined)

library.needed:
  level: must
  says: DT_NEEDED lists the libraries of the link in order, each once, by its SONAME if it has one.
  source: gABI, Shared Object Dependencies

library.as-needed:
  level: must
  says: an --as-needed library is listed only if it meets a reference.
  source: GNU ld manual, Command-line Options (--as-needed)

library.soname:
  level: must
  says: "-soname sets DT_SONAME, and -rpath sets DT_RUNPATH or DT_RPATH."
  source: GNU ld manual, Command-line Options (-soname)

export.defined:
  level: must
  says: a library exports its visible globals, and a program those that a library mentions or an option names.
  source: gABI, Symbol Visibility

export.attributes:
  level: must
  says: an export has its definition's address, size, type and binding.
  source: gABI, Symbol Table Entry

export.hashed:
  level: must
  says: each hash table leads to every export, and each of its chains ends within it.
  source: gABI, Hash Table

export.preemptible:
  level: must
  says: a library reaches its own default-visibility globals through the loader, which may choose another module's.
  source: gABI, Shared Object Dependencies

export.symbolic:
  level: must
  says: "-Bsymbolic, or a dynamic list that leaves a name out, binds a library's references to its own definition."
  source: GNU ld manual, Command-line Options (-Bsymbolic, --dynamic-list)

import.weak-stays-weak:
  level: must
  says: an import is weak exactly if every reference to it is weak.
  source: gABI, Symbol Binding

version.script:
  level: must
  says: a version script gives each name a version or makes it local, and an exact name beats a pattern.
  source: GNU ld manual, VERSION Command

version.import:
  level: must
  says: an import records the version that it was linked against, and a file demands the versions that its loader insists on.
  source: GNU ld manual, VERSION Command

version.is-defined:
  level: must
  says: a definition's version must be one that the version script declares.
  source: GNU ld manual, VERSION Command

relocation.value:
  level: must
  says: a relocated field holds what its type's formula gives for the symbol and the addend.
  source: x86-64 psABI, Relocation Types

relocation.interworking:
  level: must
  says: on Arm, a branch arrives in the state of its target function, by BLX or by a veneer, and uses only instructions that the objects' architecture has. The address of a Thumb function has bit 0 set.
  source: AAELF32, Call and Jump relocations, and Symbol Values

relocation.overflow:
  level: must
  says: a value that does not fit its field is an error.
  source: x86-64 psABI, Relocation Types

relocation.needs-pic:
  level: must
  says: a field that the loader cannot make right at every load address is an error.
  source: x86-64 psABI, Data Objects

relocation.absolute-stays:
  level: must
  says: an absolute symbol has the same value wherever its module is loaded.
  source: gABI, Section Index

relocation.moves-with-base:
  level: must
  says: an address stored in a position-independent module has the load base added, once.
  source: gABI, Base Address

relocation.one-address:
  level: must
  says: a symbol has one address, however it is reached.
  source: x86-64 psABI, Function Addresses

relocation.relaxation:
  level: must
  says: a rewritten instruction does what the original would have done, whichever way control comes to it.
  source: x86-64 psABI, Optimize GOTPCRELX Relocations

relocation.copy:
  level: must
  says: a library's variable that a program reaches directly is copied into the program, whole, aligned and with all its names.
  source: x86-64 psABI, Relocation Types

relocation.text:
  level: dialect
  says: a linker may refuse to have the loader patch read-only sections.
  source: gABI, Dynamic Section

relocation.text-is-marked:
  level: must
  says: the loader patches only writable memory, unless DT_TEXTREL says otherwise, which -z text forbids.
  source: gABI, Dynamic Section

relocation.dynamic-is-valid:
  level: must
  says: each dynamic relocation has a known type, and patches a place that the link asks to have patched.
  source: gABI, Dynamic Section

relocation.ifunc:
  level: must
  says: a reference to an IFUNC leads to what its resolver returns.
  source: x86-64 psABI, Relocation Types

relocation.tls:
  level: must
  says: every access sequence, relaxed or not, reaches the thread's own copy of the variable.
  source: gABI, Thread-Local Storage

got.slot:
  level: must
  says: a GOT slot comes to hold the address of the definition that the loader finds first.
  source: x86-64 psABI, Global Offset Table (GOT)

got.reserved:
  level: must
  says: the words at DT_PLTGOT are the dynamic section's address and two for the lazy resolver.
  source: x86-64 psABI, Procedure Linkage Table

plt.call:
  level: must
  says: a call through the PLT jumps through a slot that is bound to the function.
  source: x86-64 psABI, Procedure Linkage Table

plt.lazy:
  level: must
  says: a lazy slot first leads to the resolver with its own relocation's index, and is bound by the first call.
  source: x86-64 psABI, Procedure Linkage Table

plt.bind-now:
  level: must
  says: under -z now or LD_BIND_NOW every slot is bound before the program starts.
  source: GNU ld manual, Command-line Options (-z now)

plt.landing-pads:
  level: must
  says: where the output claims IBT or BTI, an indirect branch to a PLT entry, through a lazy slot or from a thunk lands on a landing pad.
  source: AArch64 System V ABI, Sample PLT sequences

plt.shape:
  level: free
  says: the PLT's instructions and the order of the slots are the linker's choice.
  source: x86-64 psABI, Procedure Linkage Table

layout.contents:
  level: must
  says: every live section is loaded, with its bytes unchanged outside its relocations.
  source: gABI, Segment Contents

layout.alignment:
  level: must
  says: a section is loaded at a multiple of its alignment.
  source: gABI, Section Header Table Entry

layout.no-overlap:
  level: must
  says: no two sections share memory, unless they are soundly merged or folded.
  source: gABI, Sections

layout.permissions:
  level: must
  says: a section's pages allow what its flags ask for.
  source: gABI, Segment Permissions

layout.least-permissions:
  level: must
  says: a segment is writable or executable only as far as its sections and the options call for. Constants may lie with the code, unless -z separate-code is given.
  source: GNU ld manual, Command-line Options (-z separate-code, --warn-rwx-segments)

layout.bss:
  level: must
  says: zero-initialised data is loaded whole, and as zeros.
  source: gABI, Program Header Entry

layout.merged:
  level: must
  says: a reference into a mergeable section reaches an equal string or constant.
  source: gABI, Section Flags

layout.late-priority:
  level: dialect
  says: an entry of an init or fini array with a priority above 65535 may come before or after those with none.
  source: GNU ld manual, Input Section Wildcard Patterns (SORT_BY_INIT_PRIORITY)

layout.init-order:
  level: must
  says: the init and fini arrays hold every entry once, by priority and then in link order.
  source: gABI, Initialization and Termination Functions

layout.ctors:
  level: dialect
  says: the entries of .ctors and .dtors may or may not join the init and fini arrays.
  source: GNU ld manual, Output Section Keywords

layout.start-stop:
  level: must
  says: __start_x and __stop_x enclose exactly the sections named x.
  source: GNU ld manual, Input Section Example

layout.order:
  level: free
  says: addresses, the order of sections and the number of segments are the linker's choice.
  source: GNU ld manual, Orphan Sections

unwind.frames:
  level: must
  says: each live function keeps its unwind record, and the record points at it. A record for the PLT covers just the PLT.
  source: x86-64 psABI, EH_FRAME sections

unwind.index:
  level: must
  says: Arm's index table is sorted, and has its program header and its bounds. At each address of live code it gives what that code's own entry says, or forbids unwinding if the code has none.
  source: EHABI32, The binary searched index table, and Index table entries

unwind.search-table:
  level: must
  says: the search table is in order of address, and a search for any address finds the unwind record that covers it.
  source: GNU ld manual, Command-line Options (--eh-frame-hdr)

unwind.sframe:
  level: must
  says: an SFrame table that the linker makes has each live function's record, at its address, and is sorted if it says so.
  source: GNU binutils, The SFrame Format

gc.keeps-reachable:
  level: must
  says: "--gc-sections keeps every section that the entry point, an export or another root reaches."
  source: GNU ld manual, Command-line Options (--gc-sections)

gc.drops-unreachable:
  level: must
  says: "--gc-sections drops the sections that nothing reaches."
  source: GNU ld manual, Command-line Options (--gc-sections)

gc.start-stop:
  level: dialect
  says: a reference to __start_x or __stop_x may or may not keep the sections named x.
  source: GNU ld manual, Command-line Options (-z start-stop-gc)

gc.groups:
  level: dialect
  says: a live member of a section group may or may not save the other members from --gc-sections.
  source: gABI, Section Groups

gc.personality:
  level: dialect
  says: a personality routine that only dropped code uses may or may not be kept by --gc-sections.
  source: GNU ld manual, Command-line Options (--gc-sections)

gc.link-order:
  level: dialect
  says: an SHF_LINK_ORDER section that nothing refers to may or may not be kept with the code that it describes.
  source: gABI, Section Flags

icf.folds-equals:
  level: must
  says: sections are folded only on request, and only if bytes, targets and unwind data are equal.
  source: x86-64 psABI, Function Addresses

structure.header:
  level: must
  says: the output is an ELF file with a well-formed header, of the kind that was asked for and for its inputs' CPU.
  source: gABI, Contents of the ELF Header

structure.entry:
  level: must
  says: a program starts at _start, or at the symbol that -e names.
  source: GNU ld manual, Setting the Entry Point

structure.segments:
  level: must
  says: the program headers describe the file truly. Loadable segments ascend, do not overlap and have addresses congruent to their offsets, and others such as PT_PHDR have the offset from which they are loaded.
  source: gABI, Program Header Entry

structure.interpreter:
  level: must
  says: a dynamic program names its interpreter, and a static one has none.
  source: gABI, Program Interpreter

structure.dynamic:
  level: must
  says: the dynamic section is loaded, and its tables are whole.
  source: gABI, Dynamic Section

structure.dynamic-tags:
  level: must
  says: a dynamic tag or flag that changes how a file is loaded is there only if an option or an input calls for it, and a library with initial-exec TLS has DF_STATIC_TLS.
  source: gABI, Dynamic Section

structure.notes:
  level: must
  says: each loaded note of the inputs reaches the output whole, where a reader of PT_NOTE finds it. A build id has its style's length, and is not zero.
  source: gABI, Note Section

structure.properties:
  level: must
  says: the output has at most one note of GNU properties, under PT_GNU_PROPERTY. It claims a protection only if every object has it or an option forces it, and it needs what any object needs.
  source: Linux, fs/binfmt_elf.c (parse_elf_properties); glibc, sysdeps/x86/dl-prop.h; GNU ld manual, Command-line Options (-z ibt, -z shstk)

structure.tls:
  level: must
  says: PT_TLS covers the thread-local sections, with their strictest alignment.
  source: gABI, Thread-Local Storage

structure.relro:
  level: must
  says: RELRO makes read-only what is constant after relocation, and nothing else.
  source: GNU ld manual, Command-line Options (-z relro)

structure.stack:
  level: must
  says: the stack is executable only if an option or an object asks for it.
  source: GNU ld manual, Command-line Options (-z execstack, -z noexecstack)

structure.stack-from-objects:
  level: dialect
  says: without an option, an object that asks for an executable stack, or says nothing of it, may or may not get one.
  source: GNU ld manual, Command-line Options (-z execstack, --warn-execstack)

structure.options:
  level: must
  says: what an option asks of the output, such as a flag, a base, a build id, an order of sections or the mending of an erratum, is done.
  source: GNU ld manual, Command-line Options (-z, --build-id); ld.lld(1)

table.sections:
  level: must
  says: section headers, if there are any, describe the output truly.
  source: gABI, Section Header Table Entry

table.symbols:
  level: must
  says: a symbol table, if there is one, describes the output truly.
  source: gABI, Symbol Value

table.unloaded:
  level: must
  says: a section that is not loaded, if it is kept, keeps its bytes, and its relocations lead where they did.
  source: gABI, Relocation

table.emitted-relocations:
  level: must
  says: under --emit-relocs, each relocation of a live section has a record at its place that denotes its target, and there is no other record.
  source: GNU ld manual, Command-line Options (--emit-relocs)

partial.keeps-meaning:
  level: must
  says: the output of -r means in a later link what its inputs would have meant.
  source: GNU ld manual, Command-line Options (-r)

load.behaviour:
  level: must
  says: the linked program does what its sources say.
  source: gABI, Program Loading

load.from-reset:
  level: must
  says: firmware works from only what its sections store at their load addresses, once its own start-up code has copied and cleared the rest.
  source: GNU ld manual, Output Section LMA

load.search:
  level: must
  says: glibc looks for a library along DT_RPATH, LD_LIBRARY_PATH, DT_RUNPATH and then the system's folders; musl puts LD_LIBRARY_PATH first.
  source: ld.so(8), Description

load.scope:
  level: must
  says: the loader takes the first definition in the program, the preloaded libraries and then the needed ones, breadth first.
  source: gABI, Shared Object Dependencies

load.libraries-at-start:
  level: must
  says: every needed library is loaded before the program starts, in whatever version is found then.
  source: gABI, Shared Object Dependencies

load.symbol:
  level: must
  says: a reference that no loaded module meets stops the program when it is bound, unless it is weak.
  source: gABI, Shared Object Dependencies

load.version:
  level: must
  says: glibc binds a reference to the version that it was linked against, and refuses a library that lacks it; musl takes the default version.
  source: GNU ld manual, VERSION Command

load.dlopen:
  level: must
  says: a library that is opened at run time is bound and initialised like any other, and offers just its exports.
  source: GNU ld manual, Command-line Options (--export-dynamic, -z nodelete, -z nodlopen)

load.init-order:
  level: must
  says: a library's initialisers run before those of the modules that need it.
  source: gABI, Initialization and Termination Functions

pages.shared:
  level: must
  says: processes share the pages of a file that none of them writes.
  source: gABI, Program Loading

pages.on-demand:
  level: must
  says: a page gets memory of its own only when it is first written.
  source: gABI, Program Loading

lto.prevailing:
  level: must
  says: the compiler is told of each definition in an LTO object whether it wins, by the rules of any other link.
  source: plugin-api.h, ld_plugin_symbol_resolution; LLVM reference, lto::SymbolResolution

lto.visible:
  level: must
  says: the compiler is told to keep a definition that an ordinary object, an option, a script or another module needs.
  source: plugin-api.h, ld_plugin_symbol_resolution; LLVM reference, lto::SymbolResolution

script.entry:
  level: must
  says: a script's ENTRY names the entry point, unless -e does.
  source: GNU ld manual, Setting the Entry Point

script.inputs:
  level: must
  says: the files that a script's INPUT and GROUP list are linked where the script stands, and its EXTERN calls for a name.
  source: GNU ld manual, Commands Dealing with Files

script.placement:
  level: must
  says: an input section goes where the first pattern that matches it stands, and those of one pattern keep the order of the link.
  source: GNU ld manual, Input Section Wildcard Patterns

script.sort:
  level: must
  says: the sections of a SORT pattern are ordered by name, by alignment or by priority, as it asks.
  source: GNU ld manual, Input Section Wildcard Patterns

script.orphan:
  level: free
  says: a section that no pattern matches is still in the output, at a place of the linker's choice.
  source: GNU ld manual, Orphan Sections

script.keep:
  level: must
  says: a section that KEEP matches survives garbage collection, with all that it refers to.
  source: GNU ld manual, Input Section and Garbage Collection

script.discard:
  level: must
  says: a section that /DISCARD/ matches is not in the output, and a program that refers to it does not link.
  source: GNU ld manual, Output Section Discarding

script.address:
  level: must
  says: an output section starts at its stated address, or else at the location counter, aligned as it and its inputs ask.
  source: GNU ld manual, Output Section Address

script.location-counter:
  level: must
  says: an assignment to the location counter leaves a gap, and inside a section it cannot move backwards.
  source: GNU ld manual, The Location Counter

script.data:
  level: must
  says: BYTE, SHORT, LONG and QUAD store a value where they stand, with no padding.
  source: GNU ld manual, Output Section Data

script.noload:
  level: must
  says: a NOLOAD section has addresses, and its contents are not loaded.
  source: GNU ld manual, Output Section Type

script.assignment:
  level: must
  says: an assignment defines a symbol with its expression's value, and HIDDEN keeps it from being exported.
  source: GNU ld manual, Assigning Values to Symbols

script.provide:
  level: must
  says: PROVIDE defines a symbol only if something refers to it and no object defines it.
  source: GNU ld manual, PROVIDE

script.expression:
  level: must
  says: an expression is worked out as in C, from numbers, defined symbols and the built-in functions.
  source: GNU ld manual, Expressions in Linker Scripts

script.assert:
  level: must
  says: a link fails if the expression of an ASSERT is zero.
  source: GNU ld manual, Other Linker Script Commands

script.memory:
  level: must
  says: the sections of a region follow one another from its origin, and a link fails if they do not fit.
  source: GNU ld manual, MEMORY Command

script.load-address:
  level: must
  says: AT gives a section a load address apart from the one at which it runs, and its segment's p_paddr records it.
  source: GNU ld manual, Output Section LMA

script.fill:
  level: must
  says: the gaps in a section hold the pattern of its FILL, or of the = after it.
  source: GNU ld manual, Output Section Fill

script.subalign:
  level: must
  says: SUBALIGN replaces the alignment of each input of a section.
  source: GNU ld manual, Forced Input Alignment

script.constraint:
  level: must
  says: a section with ONLY_IF_RO or ONLY_IF_RW exists only if its inputs are read-only, or writable.
  source: GNU ld manual, Output Section Constraint

script.section-type:
  level: must
  says: a COPY, INFO, DSECT or OVERLAY section is not allocated, a READONLY one is not writable, and TYPE sets a section's type.
  source: GNU ld manual, Output Section Type

script.overlay:
  level: must
  says: the sections of an OVERLAY run at one address and are loaded one after another.
  source: GNU ld manual, Overlay Description

script.segments:
  level: must
  says: with PHDRS the output has the listed program headers, and each holds the sections that name it.
  source: GNU ld manual, PHDRS Command

script.insert:
  level: must
  says: INSERT puts a script's sections before or after a section of the built-in layout.
  source: GNU ld manual, Other Linker Script Commands

script.include:
  level: must
  says: INCLUDE reads another script in its place.
  source: GNU ld manual, Commands Dealing with Files

script.cross-references:
  level: must
  says: a link fails if a reference crosses between sections that NOCROSSREFS or NOCROSSREFS_TO keeps apart.
  source: GNU ld manual, Other Linker Script Commands

script.data-segment:
  level: must
  says: DATA_SEGMENT_ALIGN starts the data on a new page, and RELRO covers what stands between it and DATA_SEGMENT_RELRO_END.
  source: GNU ld manual, Builtin Functions

script.segment-start:
  level: must
  says: SEGMENT_START gives the address that an option states for a segment, or else its default.
  source: GNU ld manual, Builtin Functions

script.orphan-handling:
  level: must
  says: under --orphan-handling a section that no pattern matches fails the link, or is discarded.
  source: GNU ld manual, Command-line Options

layout.magic:
  level: must
  says: under -n and -N sections need not start a page, and under -N code is writable.
  source: GNU ld manual, Command-line Options

link.binary-input:
  level: must
  says: a file of -b binary is linked as data, with symbols for its start, its end and its size.
  source: GNU ld manual, Command-line Options

link.binary-output:
  level: must
  says: the output of --oformat binary holds each section at its load address, counted from the lowest, and no headers.
  source: GNU ld manual, Command-line Options

pe.structure:
  level: must
  says: an image has the kind, base and entry point that were asked for, and aligned, adjacent sections that a loader can map.
  source: PE Format, Optional Header (Image Only)

pe.weak-external:
  level: must
  says: references to a weak external that nothing defines lead to its fallback.
  source: "PE Format, Auxiliary Format 3: Weak Externals"

pe.comdat-selection:
  level: must
  says: a COMDAT section's selection says which one is kept, and whether its rivals must have its size or its bytes.
  source: PE Format, COMDAT Sections (Object Only)

pe.grouped-sections:
  level: must
  says: sections whose names agree up to a $ lie together, in the order of their whole names.
  source: PE Format, Grouped Sections (Object Only)

pe.function-table:
  level: must
  says: the image's table of functions has the .pdata entries of all live code, sorted by address.
  source: PE Format, The .pdata Section

pe.export:
  level: must
  says: an image exports what is asked for and nothing else, at the definitions' addresses, with the names sorted.
  source: PE Format, The .edata Section (Image Only)

pe.export-ordinal:
  level: must
  says: an export has the ordinal that is asked for, which no other has, and under NONAME no name.
  source: PE Format, The .edata Section (Image Only)

pe.forwarder:
  level: must
  says: a forwarded export holds the name of another DLL's export, to which the loader goes on.
  source: PE Format, Export Address Table

pe.import-library:
  level: must
  says: an import library offers a slot for each export that is not private, and a thunk too unless it is data.
  source: PE Format, Import Library Format

pe.import:
  level: must
  says: an import has a slot, which the loader fills from the DLL that it names; __imp_x means the slot, and x a thunk that jumps through it.
  source: PE Format, The .idata Section

pe.delay-load:
  level: must
  says: a delay-loaded slot first leads to a stub, which calls the helper for that slot and goes on to the function.
  source: PE Format, Delay-Load Import Tables (Image Only)

pe.base-relocation:
  level: must
  says: each stored address that moves with the image has one base relocation, and nothing else has any.
  source: PE Format, The .reloc Section (Image Only)

load.rebind:
  level: must
  says: calls to an import go through its slot, so writing the slot diverts that module's later calls and no other's.
  source: x86-64 psABI, Procedure Linkage Table

macho.structure:
  level: must
  says: an image has the kind and the platform that were asked for, and load commands whose segments hold their sections and can be mapped.
  source: ld64 manual, Options that control the kind of output

macho.symbols:
  level: must
  says: a name of C or C++ has an underscore in front, and its nlist gives its section and scope or, for an import, its library.
  source: ld64 manual, Two-level namespace

macho.weak-beats-common:
  level: must
  says: any definition replaces a COMMON symbol, even a weak one.
  source: ld64 source, SymbolTable.cpp

macho.first-weak-wins:
  level: must
  says: of several weak definitions that are alike in scope and alignment, the first serves all references.
  source: ld64 source, SymbolTable.cpp

macho.archives:
  level: must
  says: an archive serves references wherever they stand on the command line, and weak ones too.
  source: ld64 manual, Libraries

macho.dylibs:
  level: must
  says: an image names the dylibs that it was linked with, in order, each as needed, weak or re-exported.
  source: ld64 manual, Options that control libraries

macho.install-name:
  level: must
  says: a dylib records the name by which dyld will find it and its versions, and its clients copy them.
  source: ld64 manual, Options when creating a dynamic library (dylib)

macho.two-level-namespace:
  level: must
  says: an import names the library that served it at link time, and dyld looks in no other.
  source: ld64 manual, Two-level namespace

macho.flat-namespace:
  level: must
  says: a flat look-up takes the first image that exports the name, even for a library's own definition.
  source: ld64 manual, Two-level namespace

macho.weak-import:
  level: must
  says: a weak import must be defined at link time, and is zero if it is missing at run time.
  source: ld64 manual, Options that control libraries

macho.weak-coalescing:
  level: must
  says: all images share one definition of an exported weak name, a strong one if there is any.
  source: mach-o/loader.h, dyld_info_command

macho.exports:
  level: must
  says: the export trie has the visible names that the command line allows, at their definitions, and no other.
  source: mach-o/loader.h, dyld_info_command

macho.rebase:
  level: must
  says: each stored address that moves with the image has one rebase, and nothing else has any.
  source: mach-o/loader.h, dyld_info_command

macho.bind:
  level: must
  says: each pointer to an import has a bind with its name and addend, and nothing else has any.
  source: mach-o/loader.h, dyld_info_command

macho.lazy-pointer:
  level: must
  says: a lazy pointer first leads to the stub helper, which has dyld bind that very pointer, once.
  source: mach-o/loader.h, dyld_info_command

macho.chained-fixups:
  level: must
  says: under -fixup_chains the pointers themselves list the rebases and binds, and none is lazy.
  source: ld64.lld options, -fixup_chains

macho.indirect-symbols:
  level: must
  says: from a section's reserved1 on, the indirect symbol table names each of its stubs or symbol pointers.
  source: mach-o/loader.h, dysymtab_command

macho.initialisers:
  level: must
  says: an image lists each initialiser once, in the order of the files.
  source: ld64 manual, Layout

macho.code-signature:
  level: must
  says: an arm64 image is signed, and a signature has the hash of every page before it.
  source: xnu source, CS_CodeDirectory
