"""The generator of realistic programs: C and C++ that real compilers build, and that checks itself.

`tables` reads the features and settings in corpus/generator/. `program` is one choice among them,
`draw` makes such choices, and `steering` prefers those that cover something new. `render` writes a
program as a spec, and `toolchain` asks the compiler what it supports.
"""
