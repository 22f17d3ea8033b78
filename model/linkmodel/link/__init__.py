"""The linker: from a command line to a plan, and from a plan to an output file.

A compiler turns each source file into an *object*, which holds three things:

    sections      runs of bytes, such as code in .text and variables in .data
    symbols       the names that it defines, each at an offset in a section, and those that it uses
    relocations   the places in its sections that need a symbol's address

A linker joins objects into a program or a shared library. This one works in two halves.

The first half decides what the link *means*: which files take part, which definition each name
refers to, and which sections are kept. The result is a `Plan`, which has no addresses, so it holds
for any correct linker. `planner.py` makes it, with the help of `inputs/` and `resolve/`.

The second half, `emit/`, carries the plan out. It gives each section an address, fills in the
relocations, and adds the tables that the loader needs. Here linkers are free to differ.

linkspec also uses the plan to judge other linkers. That is what `variance/` and most of `check/`
are for, and a first reading can skip them. Try `linkspec explain static/freestanding`.
"""
