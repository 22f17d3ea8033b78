# Which references does an archive serve: those before it, or all? (earlier | all)
archive-search: earlier

# Must an archive have an index? (required | optional)
archive-index: required

# In which order do archive members join the link? (taken | command-line)
member-order: taken

# Is a member taken for a name that a later object defines? (member | object)
archive-vs-later-object: member

# An archive, then a shared library, offer a name that only a later object uses. Who wins? (library | member)
archive-vs-later-library: library

# A member that was taken defines a name. Is an earlier member taken for that name too? (taken | earlier)
member-vs-earlier-member: taken

# One object uses a name and another defines it weakly. Is a strong member taken? (weak | member)
weak-vs-archive: weak

# A member or library offers a name weakly, and a later one strongly. Who wins? (first | strong)
weak-offer: first

# Is a member taken because it initialises a COMMON name? (member | common)
common-vs-archive: member

# A name is COMMON in an object and initialised in a shared library. Who wins? (library | common)
common-vs-library: library

# A name is COMMON in an object and in the .bss of a shared library. Who wins? (common | library)
common-vs-library-bss: common

# Which of two weak definitions wins? (first | last)
weak-vs-weak: first

# Which of two COMDAT groups with one signature is kept? (first | last)
comdat: first

# May an absolute symbol be defined twice with one value? (accepted | refused)
equal-absolutes: accepted

# Does a weak reference keep an --as-needed library? (dropped | kept)
as-needed-weak: dropped

# Does an --as-needed library serve an object that comes after it? (dropped | kept)
as-needed-before-use: dropped

# Is an --as-needed library kept for another library that uses it but does not list it? (kept | dropped)
as-needed-indirect: kept

# Does a reference that --gc-sections drops keep an --as-needed library? (kept | dropped)
as-needed-gc: kept

# May a program link to a library with a reference that nothing meets? (refused | accepted)
library-undefined: refused

# May a program hide a name that one of its libraries needs? (refused | accepted)
library-needs-hidden: refused

# May the loader be asked to patch code, with no option that says so? (accepted | refused)
text-relocations: accepted

# Does a reference to __start_x or __stop_x save section x from --gc-sections? (kept | dropped)
start-stop-gc: kept

# Does live code save an SHF_LINK_ORDER section that describes it from --gc-sections? (kept | dropped)
link-order-gc: kept

# Does -Bsymbolic-functions bind a name that has no type? (bound | preemptible)
symbolic-untyped: bound

# Does -Bsymbolic-functions bind calls to an IFUNC? (preemptible | bound)
symbolic-ifunc: preemptible

# Does --wrap also divert the references of the file that defines the name? (direct | wrapped)
wrap-own-references: direct

# Does a reference that --wrap diverts still take the member that defines the name? (left | taken)
wrap-takes-original: left

# Does a reference to a name that --defsym assigns still take the member that defines it? (left | taken)
defsym-vs-archive: left

# Do the entries of .ctors and .dtors run? (run | ignored)
ctors: run

# A program with libraries loads a weak, undefined name from the GOT. Who fills the slot? (loader | zero)
undefined-weak: loader

# What is the stack if an object has no .note.GNU-stack? (executable | protected)
stack-unmarked: executable

# What comes of an object's request for an executable stack? (granted | ignored | refused)
stack-request: granted

# Which tag does -rpath write? (runpath | rpath)
rpath-tag: runpath
