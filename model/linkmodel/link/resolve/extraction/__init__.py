"""Archives: which members of a static library join the link.

An archive, such as libc.a, is a file that holds many objects, its *members*, with an index of the
names that they define. A program needs only a few of them. So the linker *extracts* a member only
if it defines a name that is used and still undefined. The member joins the link whole, like any
object, and its own references may extract more members:

    main.o   uses f
    libx.a   f.o defines f and uses g;  g.o defines g;  h.o defines h

`ld main.o libx.a` extracts f.o for `f`, and then g.o for `g`. It leaves h.o out. Two things follow
from the rule (archive.needed-member). If an earlier object defines `f`, then f.o stays out and
there is no duplicate, which is how a program can replace a library's function. And a weak reference
does not count as a need, so it extracts nothing.

The order matters too. A traditional linker visits its inputs once, from left to right. With
`ld libx.a main.o`, nothing is undefined when it reaches the archive, so it extracts nothing, and
`f` stays undefined. That is why libraries go last. Archives that need each other go between
`--start-group` and `--end-group`, which the linker searches until no more members are extracted.

`table.py` has the symbol table and the rule, and `left_to_right.py` has the traditional search.
Try `linkspec explain archives/archive-members`, and then `linkspec explain archives/group`.

Newer linkers relax the order. Each strategy builds on the one before it, and `collect.py` follows
the one that a dialect selects. A first reading needs only the first:

    left_to_right.py       GNU ld and gold. An archive satisfies only earlier references.
    lazy_symbols.py        lld. A member that was passed stays available to later references.
    whole_command_line.py  mold. Every definition is ranked first, and only a winner is extracted.
"""
