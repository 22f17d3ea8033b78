"""Archive extraction: which members of the archives join the link.

Linkers follow one of three strategies. Each builds on the one before it, so read them in order:

    left_to_right       GNU ld and gold. An archive serves only the references made before it.
    lazy_symbols        lld. A member that was passed stays available to later references.
    whole_command_line  mold. Every definition is ranked first, and only a winner is extracted.

`table` holds the symbol table that they share, and `collect` follows the strategy that a
dialect's answers select.
"""
